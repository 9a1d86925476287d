// mbsoup discover, and dynamic detection.
#include "cli/shell.h"
#include "discovery/systems.h"

#include <jansson.h>

#define EXAMPLE "$SOURCE/examples/data/coupled-series.csv"

static json_t *run_for_json(const char *arguments) {
    json_t *result = json_loads(assert_succeeds("", arguments).out, 0, nullptr);
    ck_assert_ptr_nonnull(result);
    return result;
}

static json_t *get_field(const json_t *result, const char *object, const char *key) {
    return json_object_get(json_object_get(result, object), key);
}

START_TEST(writes_a_report_and_tests_its_own_roles) {
    json_auto_t *result = run_for_json("discover " EXAMPLE " --nesting --out result --json");
    ck_assert_str_eq(json_string_value(get_field(result, "blanket", "outcome")), "found");
    ck_assert_uint_gt(json_array_size(get_field(result, "nesting", "levels")), 0);
    assert_contains(read_file("result/report.html"), "Drift matrix");
    json_auto_t *tested = run_for_json("discover " EXAMPLE " --roles result/roles.csv --json --threads 1");
    ck_assert_double_gt(json_real_value(get_field(tested, "independence", "p")), 0.05);
    ck_assert(json_equal(json_object_get(result, "graph"), json_object_get(tested, "graph")));
    assert_contains(assert_succeeds("", "discover " EXAMPLE " --set blanket.internal_ids=mu1").out, "1 internal");
}

START_TEST(splits_a_table_into_trials) {
    json_auto_t *result =
        json_loads(assert_succeeds("awk -F, -v OFS=, 'NR == 1 {print \"trial\", $0} NR > 1 {$1 = (NR - 2) % 500; print "
                                   "int((NR - 2) / 500), $0}' " EXAMPLE " > trials.csv;",
                                   "discover trials.csv --json")
                       .out,
                   0, nullptr);
    ck_assert_int_eq(json_integer_value(get_field(result, "discovery", "recordings")), 3);
    ck_assert_str_eq(json_string_value(get_field(result, "discovery", "outcome")), "found");
}

// Imaris numbers its rows, which must not be taken for the clock of a table of series.
START_TEST(recognises_tracks_with_a_row_id) {
    write_file(
        "tracks.csv",
        "Position X,Position Y,Time,TrackID,ID\n0,0,1,7,0\n1,0,1,8,1\n0,2,1,9,2\n0,1,2,7,3\n1,1,2,8,4\n0,3,2,9,5\n"
        "0,2,3,7,6\n1,3,3,8,7\n2,3,3,9,8\n");
    json_auto_t *result = run_for_json("discover tracks.csv --json");
    ck_assert_str_eq(json_string_value(get_field(result, "discovery", "method")), "dynamic");
    ck_assert_int_eq(json_integer_value(get_field(result, "blanket", "particles")), 3);
}

START_TEST(rejects_bad_input) {
    write_file("roles.csv", "particle,role\nmu1,internal\n");
    assert_fails("", "discover " EXAMPLE " --roles roles.csv", 2, "gives no role to");
    assert_fails("", "discover " EXAMPLE " --set blanket.internal_ids=absent", 2, "absent");
    write_file("other.csv", "a,b,c\n1,5,2\n3,1,7\n2,2,1\n");
    assert_fails("", "discover " EXAMPLE " other.csv", 2, "same variables");
    assert_contains(assert_succeeds("", "discover other.csv").out, "too short");
    write_file("field.csv", "t,x,u\n0,0,1\n0,1,2\n0,2,1\n1,0,3\n1,2,1\n2,0,1\n");
    assert_fails("", "discover field.csv", 2, "one row for each of its 3 cells");
}

START_TEST(detects_planted_roles_in_a_field) {
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    g_autofree planted_system *system = create_planted_system(0, &random);
    g_autoptr(GString) table = g_string_new("frame,cell,a,b,c,d\n");
    for (size_t k = 0; k < PLANTED_FRAMES * PLANTED_ELEMENTS; k++) {
        const double *states = system->values[k / PLANTED_ELEMENTS][k % PLANTED_ELEMENTS];
        g_string_append_printf(table, "%zu,%zu,%g,%g,%g,%g\n", k / PLANTED_ELEMENTS, k % PLANTED_ELEMENTS, states[0],
                               states[1], states[2], states[3]);
    }
    write_file("field.csv", table->str);
    json_auto_t *result = run_for_json("discover field.csv --json --out result");
    ck_assert_str_eq(json_string_value(get_field(result, "discovery", "outcome")), "found");
    uint8_t blocks[PLANTED_FRAMES * PLANTED_ELEMENTS];
    for (size_t k = 0; k < sizeof blocks; k++) {
        const char letter = json_string_value(
            json_array_get(get_field(result, "dmbd", "roles"), k / PLANTED_ELEMENTS))[k % PLANTED_ELEMENTS];
        blocks[k] = letter == 'i' ? MBS_DMBD_INTERNAL : letter == 'b' ? MBS_DMBD_BLANKET : MBS_DMBD_EXTERNAL;
    }
    ck_assert_double_gt(measure_planted_accuracy(system, blocks), 0.75);
    assert_contains(read_file("result/report.html"), "cannot tell inside from outside");
}

// Several roles a block and two recordings exercise every term of the bound.
START_TEST(noise_has_no_blanket_and_the_bound_never_falls) {
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    g_autofree planted_system *system = create_noise_system(0.9, &random);
    mbs_observations observations = view_planted_system(system);
    observations.recording_count = 2;
    observations.sample_counts = (const size_t[]){30, 30};
    mbs_error error;
    mbs_dmbd result;
    assert_ok(mbs_dmbd_run(&observations, &(mbs_dmbd_config){1, 2, 2, 20, 19}, 1, nullptr, &result, &error));
    ck_assert_int_eq(result.outcome, MBS_DMBD_NOT_SIGNIFICANT);
    ck_assert_uint_gt(result.iteration_count, 1);
    ck_assert_double_lt(result.max_bound_decrease, 1e-6);
    mbs_arena_free(&result.arena);
}

START_TEST(runs_on_a_soup_only_when_named) {
    json_auto_t *result = run_for_json("run --set soup.particles=12 --set time.frames=60 --json --out soup --set "
                                       "experiment.stages=blanket,discovery,dmbd");
    ck_assert_str_eq(json_string_value(get_field(result, "discovery", "outcome")), "too_short");
    ck_assert_ptr_nonnull(get_field(result, "dmbd", "contact_agreement"));
}

DEFINE_SUITE(discover_command, writes_a_report_and_tests_its_own_roles, splits_a_table_into_trials,
             recognises_tracks_with_a_row_id, rejects_bad_input, detects_planted_roles_in_a_field,
             noise_has_no_blanket_and_the_bound_never_falls, runs_on_a_soup_only_when_named)
