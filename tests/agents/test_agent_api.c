// The public calls for users of the library and for language bindings.
#include "agents/agents.h"
#include "mbsoup/agent.h"
#include "support/process.h"

#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

// Verbatim from docs/library.md of release 0.1.0. It must compile and run unchanged.
static void run_released_snippet(void) {
    // clang-format off
mbs_error error;
mbs_agent *agent = NULL;
mbs_agent_setup setup = {mbs_agent_kind_find("reaching"), mbs_agent_default_config(), 1};
if (mbs_agent_create(&setup, &agent, &error) == MBS_OK &&
    mbs_agent_run(agent, NULL, &error) == MBS_OK) {
    printf("the hand ends at x = %.3f\n", mbs_agent_row(agent, "hand", -1)[0]);
}
mbs_agent_destroy(agent);
    // clang-format on
}

START_TEST(released_snippet_runs_unchanged) {
    const int saved_stdout = dup(STDOUT_FILENO);
    ck_assert_int_ge(saved_stdout, 0);
    ck_assert_ptr_nonnull(freopen("stdout.txt", "w", stdout));
    run_released_snippet();
    ck_assert_int_eq(fflush(stdout), 0);
    ck_assert_int_eq(dup2(saved_stdout, STDOUT_FILENO), STDOUT_FILENO);
    close(saved_stdout);
    assert_contains(read_file("stdout.txt"), "the hand ends at x = 0.626\n");
}
END_TEST

static void assert_array_matches_json(const mbs_array *array, json_t *rows) {
    const size_t width = array->rank == 2 ? array->shape[1] : 1;
    ck_assert_int_eq(array->type, MBS_FLOAT64);
    ck_assert_uint_eq(json_array_size(rows), array->shape[0]);
    for (size_t i = 0; i < array->shape[0] * width; i++) {
        json_t *row = json_array_get(rows, i / width);
        json_t *item = array->rank == 2 ? json_array_get(row, i % width) : row;
        const double value = ((const double *)array->data)[i];
        ck_assert(isfinite(value) ? fabs(json_number_value(item) - value) <= 1e-9 * fabs(value) : json_is_null(item));
    }
}

START_TEST(json_and_arrays_match_the_command) {
    static const char *const cases[][2] = {{"saccades", "saccades.fixations=1"},
                                           {SOURCE_DIR "/runs/models/pymdp-tmaze.json", "model.trials=2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_agent *agent = nullptr;
        char *text = nullptr;
        assert_ok(mbs_agent_load(cases[i][0], 7, (const char *const[]){cases[i][1], nullptr}, &agent, &error));
        assert_ok(mbs_agent_format_json(finish_agent(agent), &text, &error));
        json_auto_t *actual = json_loads(text, 0, nullptr);
        mbs_string_free(text);
        const program_result run =
            run_program("agent", cases[i][0], "--seed", "7", "--set", cases[i][1], "--json", "--out", "out", "--force");
        json_auto_t *expected = json_loads(run.out, 0, nullptr);
        ck_assert(json_equal(actual, expected));

        mbs_array array;
        for (size_t index = 0; mbs_agent_get_array(agent, index, &array); index++) {
            assert_array_matches_json(&array, json_object_get(json_object_get(actual, "agent"), array.name));
        }
        assert_ok(mbs_agent_find_array(agent, "belief", &array, &error));
        ck_assert_uint_eq(array.shape[0], agent->steps);
        ck_assert_int_eq(mbs_agent_find_array(agent, "retina", &array, &error), MBS_BAD_INPUT);
        assert_contains(error.message, "belief");
        mbs_agent_destroy(agent);
    }
}
END_TEST

START_TEST(invalid_settings_are_rejected) {
    static const char *const settings[] = {"model.trials", "model.trials=0", "duet.turns=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        mbs_error error;
        mbs_agent *agent = nullptr;
        ck_assert_int_eq(mbs_agent_load(SOURCE_DIR "/runs/models/lawn.json", 1,
                                        (const char *const[]){settings[i], nullptr}, &agent, &error),
                         MBS_BAD_INPUT);
        ck_assert_ptr_null(agent);
    }
}
END_TEST

DEFINE_SUITE(agent_api, released_snippet_runs_unchanged, json_and_arrays_match_the_command,
             invalid_settings_are_rejected)
