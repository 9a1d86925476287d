// The interface that the browser page uses: descriptions, links and sessions.
#include "lab/lab_helpers.h"

#include "lab/front_end.h"

static mbs_lab *create_lab(void) {
    return mbs_lab_new(&(mbs_lab_options){.synchronous = true, .scene_only = true});
}

static mbs_lab *open_link(const char *link) {
    mbs_lab *lab = create_lab();
    mbs_error error;
    ck_assert_msg(mbs_lab_open_link(lab, link, "linked", &error) == MBS_OK, "%s", error.message);
    return lab;
}

static char *format_link(const mbs_lab *lab) {
    char *link = nullptr;
    ck_assert_int_eq(mbs_lab_format_link(lab, &link, nullptr), MBS_OK);
    return link;
}

START_TEST(links_round_trip) {
    static const char *const links[] = {"preset=lantern&seed=7", "preset=lantern&seed=7&soup.noise=0.125",
                                        "lesson=2&step=3", "lesson=agent-tmaze&step=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        mbs_lab *lab = open_link(links[i]);
        g_autofree char *actual = format_link(lab);
        ck_assert_str_eq(actual, links[i]);
        mbs_lab_free(lab);
    }
}

START_TEST(link_holds_changes_to_a_lesson_step) {
    mbs_lab *lab = open_link("lesson=1");
    mbs_lab_execute_command(lab, "seed 9");
    mbs_lab_execute_command(lab, "set soup.noise 0.25");
    g_autofree char *expected = format_link(lab);
    ck_assert_str_eq(expected, "lesson=1&step=1&seed=9&soup.noise=0.25");
    mbs_lab *copy = open_link(expected);
    ck_assert_int_eq(mbs_lab_advance(copy, 0, nullptr), MBS_OK);
    g_autofree char *actual = format_link(copy);
    ck_assert_str_eq(actual, expected);
    mbs_lab_free(copy);
    mbs_lab_free(lab);
}

START_TEST(link_holds_an_edited_setup) {
    static const char setup[] = "# Größe <b>\n[soup]\nparticles = 24\n";
    mbs_lab *lab = open_link("seed=5");
    ck_assert_int_eq(mbs_lab_open_setup_text(lab, setup, "own.ini", nullptr), MBS_OK);
    ck_assert_int_eq(mbs_lab_open_setup_text(lab, "[soup]\nparticles = x\n", "own.ini", nullptr), MBS_BAD_INPUT);
    g_autofree char *link = format_link(lab);
    mbs_lab *copy = open_link(link);
    g_autofree char *text = mbs_lab_format_setup(copy);
    ck_assert_str_eq(text, setup);
    ck_assert_uint_eq(copy->scene->seed, 5);
    assert_same_state(lab_get_state(copy, 0), lab_get_state(lab, 0));

    mbs_error error;
    strstr(link, "&seed")[-6] = '\0';
    ck_assert_int_eq(mbs_lab_open_link(copy, link, "linked", &error), MBS_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "truncated or corrupt"));
    mbs_lab_free(copy);
    mbs_lab_free(lab);
}

START_TEST(damaged_links_name_the_cause) {
    static const char *const cases[][2] = {{"preset=lanter", "lanter"},       {"preset=lantern&soup.noi", "KEY=VALUE"},
                                           {"preset=%ff", "KEY=VALUE"},       {"preset=lantern&seed=-1", "seed"},
                                           {"lesson=2&step=99", "steps"},     {"lesson=2&soup.nois=3", "soup.noise"},
                                           {"step=2", "requires 'lesson'"},   {"file=a.ini", "whole link"},
                                           {"file=a.ini&data=", "truncated"}, {"lesson=1&preset=lantern", "only one"},
                                           {"lesson=1&lesson=2", "twice"}};
    mbs_lab *lab = create_lab();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        ck_assert_int_eq(mbs_lab_open_link(lab, cases[i][0], "linked", &error), MBS_BAD_INPUT);
        ck_assert_msg(strstr(error.message, cases[i][1]) != nullptr, "%s: %s", cases[i][0], error.message);
    }
    mbs_lab_free(lab);
}

static mbs_lab *copy_session(mbs_lab *lab) {
    json_t *session = mbs_lab_save_session(lab);
    mbs_lab *copy = create_lab();
    ck_assert_int_eq(mbs_lab_restore_session(copy, session, nullptr), MBS_OK);
    json_decref(session);
    return copy;
}

START_TEST(session_restores_the_same_state) {
    mbs_lab *lab = open_link("lesson=1&step=1");
    lab_run(lab, "pause, play 9, set soup.noise 0.5, next seed, play 20, lesion 1 2 3, play 7, tool stir, theme light");
    // The second session is saved while the first is still being replayed.
    mbs_lab *replaying = copy_session(lab);
    mbs_lab *copy = copy_session(replaying);
    ck_assert_int_eq(mbs_lab_advance(copy, 0, nullptr), MBS_OK);
    assert_same_state(lab_get_state(copy, 0), lab_get_state(lab, 0));
    assert_same_state(lab_get_state(copy, 1), lab_get_state(lab, 1));
    ck_assert_int_eq(lab_get_soup_scene(copy)->tool, MBS_TOOL_STIR);
    ck_assert_int_eq(copy->theme, MBS_THEME_LIGHT);
    ck_assert_uint_eq(mbs_lab_get_status(copy).step, 1);
    ck_assert(!copy->playing);
    mbs_lab_free(copy);
    mbs_lab_free(replaying);
    mbs_lab_free(lab);
}

START_TEST(description_lists_every_button) {
    mbs_lab *lab = open_link("lesson=1");
    json_t *state = mbs_lab_describe(lab);
    ck_assert_str_eq(json_string_value(json_object_get(json_object_get(state, "lesson"), "caption")),
                     mbs_lab_get_status(lab).caption);
    char *text = json_dumps(state, JSON_COMPACT);
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound); i++) {
        g_autofree char *field = g_strdup_printf("\"action\":\"%s\"", bound.action->command);
        ck_assert_msg(bound.action->label == nullptr || strstr(text, field) != nullptr, "%s is missing", field);
    }
    free(text);
    json_decref(state);
    mbs_lab_free(lab);
}

DEFINE_SUITE(front_end, links_round_trip, link_holds_changes_to_a_lesson_step, link_holds_an_edited_setup,
             damaged_links_name_the_cause, session_restores_the_same_state, description_lists_every_button)
