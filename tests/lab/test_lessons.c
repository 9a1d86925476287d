// Built-in lessons run and their captions match the results; custom lessons are validated.
#include "lab/lab_helpers.h"

#include <glib/gstdio.h>

// Returns the held-out r of a decoder fitted to the frames up to the current one.
static double compute_heldout_r(const mbs_lab *lab, size_t soup) {
    const mbs_soup_scene *scene = lab_get_soup_scene(lab);
    mbs_error error;
    mbs_forecast *forecast = nullptr;
    ck_assert_int_eq(lab->scene->current_frame, lab->scene->last_frame);
    assert_ok(
        mbs_forecast_create((mbs_decode_input){scene->timelines[soup].history, &scene->analyses.blanket.partition},
                            &scene->setup.decode, &forecast, &error));
    const double r = mbs_forecast_get_heldout(forecast)->score.r;
    mbs_forecast_destroy(forecast);
    return r;
}

static double compute_retention(const mbs_lab *lab, size_t soup) {
    return mbs_integrity_measure_retention(&lab_get_soup_scene(lab)->integrity,
                                           mbs_soup_scene_get_frame(lab_get_soup_scene(lab), soup));
}

START_TEST(every_step_of_every_lesson_runs) {
    mbs_lab *lab = lab_open("lantern");
    lab->options.synchronous = false;
    size_t count = 0;
    for (; mbs_lesson_get_builtin_name(count) != nullptr; count++) {
        mbs_error error;
        assert_ok(mbs_lab_start_lesson(lab, mbs_lesson_get_builtin_name(count), 1, &error));
        for (size_t step = 0; step < lab->lesson.step_count; step++) {
            lab_run(lab, step > 0 ? "next" : "");
            ck_assert_uint_eq(lab->step_index, step);
            const glong length = g_utf8_strlen(mbs_lab_get_status(lab).caption, -1);
            ck_assert_msg(length > 0 && length <= 240, "%s: caption %zu has %ld characters",
                          mbs_lesson_get_builtin_name(count), step + 1, length);
        }
    }
    ck_assert_uint_ge(count, 5);
    mbs_lab_free(lab);
}

START_TEST(prediction_captions_match_results) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "lesson 3 4");
    ck_assert_double_gt(compute_heldout_r(lab, MBS_PRIMARY_SOUP), 0.7);
    lab_run(lab, "lesson 3 7");
    ck_assert_double_lt(compute_heldout_r(lab, MBS_PRIMARY_SOUP), 0.1);
    lab_run(lab, "lesson 4 2");
    ck_assert_double_gt(compute_heldout_r(lab, MBS_TWIN_SOUP), 0.7);
    ck_assert_double_lt(compute_heldout_r(lab, MBS_PRIMARY_SOUP), 0.2);
    ck_assert_double_gt(compute_retention(lab, MBS_PRIMARY_SOUP), 0.8);
    lab_run(lab, "next");
    ck_assert_double_gt(compute_heldout_r(lab, MBS_PRIMARY_SOUP), 0.7);
    mbs_lab_free(lab);
}

START_TEST(lesion_captions_match_results) {
    mbs_lab *lab = lab_open("lantern");
    lab_run(lab, "lesson 4 5");
    ck_assert_str_eq(lab->scene->credit, "Friston's soup (2013)");
    ck_assert_double_lt(compute_retention(lab, MBS_PRIMARY_SOUP), compute_retention(lab, MBS_TWIN_SOUP) - 0.2);
    lab_run(lab, "next");
    ck_assert_double_gt(compute_retention(lab, MBS_PRIMARY_SOUP), compute_retention(lab, MBS_TWIN_SOUP) - 0.05);
    mbs_lab_free(lab);
}

static const char custom_lesson[] = "\xEF\xBB\xBF[Lesson]\r\nTitle = Mine\r\n"
                                    "[one]\r\nsay = Start; then wait.\r\ndo = open small.ini seed=3,\r\n"
                                    "    play 30\r\n"
                                    "[two]\r\nsay = Go on.\r\ndo = move 1 2 3, play 10\r\n"
                                    "[three]\r\nsay = Look.\r\n";

START_TEST(step_state_is_independent_of_navigation) {
    ck_assert_int_eq(g_mkdir("class", 0700), 0);
    write_file("class/small.ini", "[soup]\nparticles = 20\n");
    write_file("class/mine.ini", custom_lesson);
    mbs_lab *direct = lab_open("lantern");
    lab_run(direct, "lesson class/mine.ini 2");
    ck_assert_int_eq(direct->scene->current_frame, 40);

    mbs_lab *lab = lab_open("class/mine.ini");
    ck_assert_str_eq(mbs_lab_get_status(lab).caption, "Start; then wait.");
    static const char *const key_sequences[][4] = {{"PageDown"}, {"Right", "Left"}, {"Left", "n", "Right"}, {"r"}};
    for (size_t i = 0; i < G_N_ELEMENTS(key_sequences); i++) {
        for (const char *const *key = key_sequences[i]; *key != nullptr; key++) {
            mbs_lab_handle_key(lab, *key);
        }
        lab_run(lab, "");
        assert_same_state(lab_get_state(lab, MBS_PRIMARY_SOUP), lab_get_state(direct, MBS_PRIMARY_SOUP));
    }
    mbs_lab_free(lab);
    mbs_lab_free(direct);
}

START_TEST(lesson_and_log_errors_report_location) {
    static const char *const cases[][3] = {
        {"a.ini", "[lesson]\ntitle = A\n[one]\nsay = x\n", "first step must open a scene"},
        {"b.ini", "[lesson]\ntitle = A\n[one]\nsays = x\n", "line 4: unknown key 'says'"},
        {"c.ini", "[lesson]\ntitle = A\n[one]\ndo = open lantern, show edgs\n", "line 4: there is no command"},
        {"d.ini", "[lesson]\ntitle = A\n[one]\ndo = open d.ini\n", "cannot open another"},
        {"e.ini", "[lesson]\ntitle = A\n[one]\ndo = open lantern, save setup\n", "is interactive"},
        {"f.log", "play 3\n", "line 1: the first command must open a scene"},
        {"g.log", "# nothing\n", "has no commands"},
        {"h.log", "open lantern\r\n\r\nplay 2\r\nlesion 500\r\n", "line 4: expected an integer"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(cases[i][0], cases[i][1]);
        const program_result result = run_program("render", cases[i][0], "--out", "out.png");
        ck_assert_int_eq(result.status, 2);
        assert_contains(result.err, cases[i][0]);
        assert_contains(result.err, cases[i][2]);
    }
}

START_TEST(later_steps_are_validated_at_start) {
#define START "[lesson]\ntitle = A\n[one]\ndo = open lantern, play\n[two]\ndo = "
    mbs_lab *lab = lab_open("lantern");
    write_file("a.ini", START "lesoin sensory\n");
    assert_contains(lab_expect_error(lab, "lesson a.ini"), "a.ini, line 6: there is no command");
    write_file("a.ini", START "set soup.nois=2\n");
    assert_contains(lab_expect_error(lab, "lesson a.ini"), "line 6: unknown key 'soup.nois'");
    write_file("a.ini", START "set soup.noise=2, set force.gain = -3\n[three]\n"
                              "do = open flow, stop noise\n");
    lab_run(lab, "lesson a.ini,next");
    ck_assert_double_eq(lab_get_soup_scene(lab)->setup.soup.noise, 2);
    ck_assert_double_eq(lab_get_soup_scene(lab)->setup.soup.gain, -3);
    mbs_lab_free(lab);
}

DEFINE_SUITE(lessons, every_step_of_every_lesson_runs, prediction_captions_match_results, lesion_captions_match_results,
             step_state_is_independent_of_navigation, lesson_and_log_errors_report_location,
             later_steps_are_validated_at_start)
