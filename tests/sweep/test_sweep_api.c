// Sweeps through the public API only.
#include "mbsoup/sweep.h"
#include "sweep/sweeps.h"

#define SWEEP "[sweep]\nseeds = 1..3\nstages = blanket\n" SMALL_SOUP ONE_PANEL "[vary]\nsoup.noise = 1, 2\n"

static mbs_sweep *open_sweep(const char *setting, const char *directory) {
    mbs_error error;
    mbs_sweep *sweep = nullptr;
    assert_ok(mbs_sweep_parse("s", SWEEP, (const char *const[]){setting, nullptr}, &sweep, &error));
    assert_ok(mbs_sweep_open_directory(sweep, directory, nullptr, &error));
    return sweep;
}

START_TEST(sharded_run_matches_the_command) {
    mbs_error error;
    mbs_sweep *first = open_sweep("sweep.seeds = 1..4", "api");
    mbs_sweep *second = open_sweep("sweep.seeds=1..4", "api");
    ck_assert_str_eq(mbs_sweep_get_name(first), "s");
    ck_assert_uint_eq(mbs_sweep_get_experiment_count(first), 8);
    assert_ok(mbs_sweep_run(first, 0, 2, nullptr, &error));
    assert_ok(mbs_sweep_run(second, 1, 2, nullptr, &error));
    assert_ok(mbs_sweep_merge(first, nullptr, &error));
    ck_assert_str_eq(mbs_sweep_get_results_path(first), "api/partial/results.csv");
    assert_contains(mbs_sweep_get_summary_json(first), "\"finished\": 4");

    assert_ok(mbs_sweep_open_directory(first, "api", nullptr, &error));
    ck_assert_uint_eq(mbs_sweep_get_finished_count(first), 8);
    assert_ok(mbs_sweep_merge(first, nullptr, &error));
    ck_assert_str_eq(mbs_sweep_get_results_path(first), "api/results.csv");

    write_file("s.ini", SWEEP);
    const char *expected =
        assert_program_succeeds("sweep", "s.ini", "--out", "cli", "--set", "sweep.seeds=1..4", "--json").out;
    ck_assert(g_str_has_prefix(expected, mbs_sweep_get_summary_json(first)));
    assert_same_tables("api", "cli");
    mbs_sweep_destroy(first);
    mbs_sweep_destroy(second);
}

static bool cancel_after_first_experiment(void *, const char *, double fraction) {
    return fraction == 0;
}

START_TEST(cancelled_run_resumes_and_stored_runs_reload) {
    mbs_error error;
    mbs_sweep *sweep = open_sweep("sweep.keep_runs=on", "stored");
    const mbs_progress progress = {cancel_after_first_experiment};
    ck_assert_int_eq(mbs_sweep_run(sweep, 0, 1, &progress, &error), MBS_CANCELLED);
    ck_assert_uint_gt(mbs_sweep_get_finished_count(sweep), 0);
    assert_ok(mbs_sweep_run(sweep, 0, 1, nullptr, &error));
    assert_ok(mbs_sweep_merge(sweep, nullptr, &error));
    mbs_sweep_destroy(sweep);

    assert_ok(mbs_sweep_load_runs("stored", nullptr, &sweep, &error));
    assert_ok(mbs_sweep_open_directory(sweep, "reanalysed", nullptr, &error));
    assert_ok(mbs_sweep_run(sweep, 0, 1, nullptr, &error));
    assert_ok(mbs_sweep_merge(sweep, nullptr, &error));
    assert_same_tables("stored", "reanalysed");
    mbs_sweep_destroy(sweep);
}

START_TEST(invalid_arguments_are_rejected) {
    mbs_error error;
    mbs_sweep *sweep = nullptr;
    ck_assert_int_eq(mbs_sweep_load("noise", (const char *const[]){"seeds", nullptr}, &sweep, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "KEY=VALUE");
    ck_assert_int_eq(mbs_sweep_parse("s", "\xff", nullptr, &sweep, nullptr), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_sweep_parse("s", SWEEP "x = 1", nullptr, &sweep, nullptr), MBS_BAD_INPUT);
    ck_assert_ptr_null(sweep);

    assert_ok(mbs_sweep_load("noise", nullptr, &sweep, &error));
    ck_assert_int_eq(mbs_sweep_run(sweep, 0, 1, nullptr, nullptr), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_sweep_merge(sweep, nullptr, nullptr), MBS_BAD_INPUT);
    ck_assert_ptr_null(mbs_sweep_get_summary_json(sweep));
    assert_ok(mbs_sweep_open_directory(sweep, "out", nullptr, &error));
    ck_assert_int_eq(mbs_sweep_run(sweep, 0, 0, nullptr, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "shard_count=0");
    mbs_sweep_destroy(sweep);
}

DEFINE_SUITE(sweep_api, sharded_run_matches_the_command, cancelled_run_resumes_and_stored_runs_reload,
             invalid_arguments_are_rejected)
