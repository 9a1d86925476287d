// Files that a release wrote must open in every later release, and a seed must keep its soup.
#include "support/support.h"

#include <jansson.h>

#define RELEASED DATA_DIR "/released/0.1.0/"

static const char *require_success(program_result result) {
    ck_assert_msg(result.status == 0, "status %d: %s", result.status, result.err);
    return result.err;
}

static void copy_released(const char *path) {
    require_success(run_command((const char *const[]){"cp", "-r", path, ".", nullptr}));
}

// Compares the rows, and ignores `#` lines of metadata.
static void assert_same_rows(const char *actual_path, const char *expected_path) {
    g_autoptr(GRegex) comment = g_regex_new("^#.*\n", G_REGEX_MULTILINE, 0, nullptr);
    g_autofree char *actual = g_regex_replace(comment, read_file(actual_path), -1, 0, "", 0, nullptr);
    ck_assert_msg(strcmp(actual, read_file(expected_path)) == 0, "%s differs from %s", actual_path, expected_path);
}

START_TEST(run_file_is_analysed_rendered_and_exported) {
    require_success(run_program("analyze", RELEASED "run.h5", "--out", "analysis"));
    json_t *actual = json_load_file("analysis/result.json", 0, nullptr);
    json_t *expected = json_load_file(RELEASED "result.json", 0, nullptr);
    const char *const fields[][2] = {{"soup", "speed"},    {"soup", "radius"},      {"soup", "contacts"},
                                     {"blanket", "edges"}, {"blanket", "internal"}, {"blanket", "eigenvalue"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        ck_assert_msg(json_equal(json_object_get(json_object_get(actual, fields[i][0]), fields[i][1]),
                                 json_object_get(json_object_get(expected, fields[i][0]), fields[i][1])),
                      "%s.%s differs", fields[i][0], fields[i][1]);
    }
    json_decref(actual);
    json_decref(expected);

    require_success(run_program("render", RELEASED "run.h5", "--out", "run.png"));
    require_success(run_program("export", RELEASED "run.h5", "--format", "state", "--out", "state.csv"));
    assert_same_rows("state.csv", RELEASED "run-final-state.csv");
}

// Columns are matched by name, so a release may add some.
static void assert_contains_columns(const char *actual_path, const char *expected_path) {
    g_auto(GStrv) actual_lines = g_strsplit(read_file(actual_path), "\n", -1);
    g_auto(GStrv) expected_lines = g_strsplit(read_file(expected_path), "\n", -1);
    ck_assert_uint_eq(g_strv_length(actual_lines), g_strv_length(expected_lines));
    g_auto(GStrv) actual_names = g_strsplit(actual_lines[0], ",", -1);
    g_auto(GStrv) expected_names = g_strsplit(expected_lines[0], ",", -1);
    for (size_t row = 1; expected_lines[row][0] != '\0'; row++) {
        g_auto(GStrv) actual = g_strsplit(actual_lines[row], ",", -1);
        g_auto(GStrv) expected = g_strsplit(expected_lines[row], ",", -1);
        for (size_t column = 0; expected_names[column] != nullptr; column++) {
            size_t index = 0;
            while (actual_names[index] != nullptr && strcmp(actual_names[index], expected_names[column]) != 0) {
                index++;
            }
            ck_assert_msg(actual_names[index] != nullptr, "no column %s", expected_names[column]);
            ck_assert_str_eq(actual[index], expected[column]);
        }
    }
}

START_TEST(partial_sweep_resumes) {
    copy_released(RELEASED "sweep-partial");
    const char *messages = require_success(run_program("sweep", RELEASED "sweep.ini", "--out", "sweep-partial"));
    assert_contains(messages, "4 of 8");
    assert_contains_columns("sweep-partial/results.csv", RELEASED "sweep-results.csv");
}

START_TEST(checkpoint_resumes) {
    copy_released(RELEASED "final.csv.checkpoint");
    const char *messages = require_success(run_program("simulate", "--seed", "11", "--set", "soup.particles=32",
                                                       "--set", "time.frames=400000", "--final-state", "final.csv"));
    assert_contains(messages, "from frame 65544");
    assert_same_rows("final.csv", RELEASED "checkpoint-expected.csv");
}

START_TEST(setup_gives_the_same_soup) {
    require_success(run_program("simulate", RELEASED "setup.ini", "--seed", "11", "--set", "time.frames=512",
                                "--final-state", "state.csv"));
    assert_same_rows("state.csv", RELEASED "setup-final-state.csv");
}

START_TEST(presets_give_the_same_soups) {
    const char *const presets[] = {"archipelago", "friston2013", "friston2013-text", "friston2019", "huygens",
                                   "lantern",     "quench"};
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++) {
        g_autofree char *actual = g_strconcat(presets[i], ".csv", nullptr);
        g_autofree char *expected = g_strconcat(RELEASED "final-states/", actual, nullptr);
        require_success(run_program("simulate", presets[i], "--seed", "11", "--set", "soup.particles=128", "--set",
                                    "time.frames=512", "--final-state", actual));
        assert_same_rows(actual, expected);
    }
}

START_TEST(action_log_replays) {
    require_success(run_program("render", RELEASED "actions.log", "--do", "save state", "--out", "end.png"));
    assert_same_rows("lantern-seed1-frame2373.csv", RELEASED "actions-final-state.csv");
}

// Runs `mbsoup COMMAND OPTION FILE` on each file of a directory.
static void open_each(const char *directory, const char *command, const char *option, const char *output) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(entries)) != nullptr; count++) {
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        require_success(run_program(command, "--force", "--out", output, option, path));
    }
    ck_assert_uint_gt(count, 0);
}

START_TEST(lessons_open) {
    open_each(RELEASED "lessons", "render", "--lesson", "lesson.png");
}

START_TEST(agent_models_run) {
    open_each(RELEASED "models", "agent", "--json", "agent");
}

START_TEST(example_program_runs) {
    const program_result result = run_command((const char *const[]){RELEASED_EXAMPLE, "lantern", "7", nullptr});
    require_success(result);
    assert_contains(result.out, "internal: 8 particles");
    assert_contains(result.out, "held-out r = 0.");
    assert_contains(result.out, "sensory lesion: keeps");
}

DEFINE_SUITE(released, run_file_is_analysed_rendered_and_exported, partial_sweep_resumes, checkpoint_resumes,
             setup_gives_the_same_soup, presets_give_the_same_soups, action_log_replays, lessons_open, agent_models_run,
             example_program_runs)
