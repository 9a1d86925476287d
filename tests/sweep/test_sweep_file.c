#include "io/builtins.h"
#include "support/support.h"
#include "sweep/sweep_file.h"

#include <glib/gstdio.h>

#define SEEDS "[sweep]\nseeds = 1..2\n"
#define STEPS "[vary]\nstep = default, fine\n[step.fine]\ntime.substeps = 64\ntime.frames = 9\n"

// `override` is a key and a value, as from --set.
static mbs_status read_text(mbs_sweep_plan *plan, const char *text, const char *const override[2], mbs_error *error) {
    write_file("s.ini", text);
    g_autoptr(json_t) overrides = override[0] != nullptr ? json_pack("{s:s}", override[0], override[1]) : nullptr;
    return mbs_sweep_plan_load(plan, "s.ini", overrides, error);
}

static void assert_values(const char *text, const char *const override[2], const char *key, const char *expected) {
    mbs_error error;
    g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
    assert_ok(read_text(plan, text, override, &error));
    g_autoptr(GString) found = g_string_new(nullptr);
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
        mbs_param param;
        char value[MBS_PARAM_TEXT_SIZE];
        assert_ok(mbs_params_find(config.table, key, &param, &error));
        mbs_param_format(&param, config.values, value);
        g_string_append_printf(found, "%s%s", condition > 0 ? " " : "", value);
        g_free(config.values);
    }
    ck_assert_str_eq(found->str, expected);
}

START_TEST(lists_and_ranges_expand) {
    static const char *const cases[][2] = {
        {"2, 1/2, 1,", "0.5 1 2"},      {"0.5,1,2", "0.5 1 2"},
        {"-2..1, 8", "-2 -1 0 1 8"},    {"-0.3..0.3 by 0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"},
        {"0 .. 1 BY 0.4", "0 0.4 0.8"}, {"0.001..1 times 10", "0.001 0.01 0.1 1"},
        {"1,\n  2 ; a comment", "1 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(SEEDS "[vary]\nforce.gain = ", cases[i][0], nullptr);
        assert_values(text, (const char *[2]){}, "force.gain", cases[i][1]);
    }
    assert_values(SEEDS "[vary]\nsoup.well = 1, auto", (const char *[2]){}, "soup.well", "1 auto");
}

START_TEST(overrides_follow_precedence) {
    const char *text = SEEDS "[set]\ntime.substeps = 8\n" STEPS "[vary]\nsoup.noise = 1, 2\n";
    assert_values(text, (const char *[2]){}, "time.substeps", "8 8 64 64");
    assert_values(text, (const char *[2]){}, "soup.noise", "1 2 1 2");
    assert_values(text, (const char *[]){"time.frames", "5"}, "time.frames", "5 5 5 5");
    assert_values(text, (const char *[]){"vary.step", "fine"}, "time.frames", "9 9");
    assert_values(SEEDS "stages = decode\n" STEPS "experiment.stages = all\n",
                  (const char *[]){"sweep.stages", "blanket"}, "experiment.stages", "blanket blanket");
}

START_TEST(seeds_sort_and_setup_path_is_relative_to_the_file) {
    g_mkdir("study", 0777);
    write_file("study/mine.ini", "[soup]\nnoise = 3\n");
    write_file("study/s.ini", "[sweep]\nsetup = mine.ini\nseeds = 9223372036854775807, 7, 0..2\n");
    mbs_error error;
    g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
    assert_ok(mbs_sweep_plan_load(plan, "study/s.ini", nullptr, &error));
    ck_assert_uint_eq(plan->row_count, 5);
    ck_assert_uint_eq(mbs_sweep_plan_get_seed(plan, 2), 2);
    ck_assert_uint_eq(mbs_sweep_plan_get_seed(plan, 3), 7);
    ck_assert_uint_eq(mbs_sweep_plan_get_seed(plan, 4), INT64_MAX);
    g_autofree char *command = mbs_sweep_plan_format_command(plan, 0);
    ck_assert_str_eq(command, "mbsoup run friston2013 --set soup.noise=3 --set decode.stop_early=on");
}

START_TEST(errors_name_the_cause) {
    static const struct {
        const char *text, *message, *override[2];
    } cases[] = {
        {"[vary]\nsoup.noise = 1", "sweep.seeds is missing"},
        {"[sweep]\nseeds = 5..1", "line 2: seeds must be non-negative integers"},
        {"[sweep]\nseeds = 1..5, 5", "seed 5 is listed twice"},
        {"[sweep]\nseeds = 1..1,000", "comma inside a number"},
        {"[sweep]\nseeds = 0..9223372036854775807", "at most 10000000 experiments"},
        {SEEDS "setup = friston", "friston2013, "},
        {SEEDS "stages = blanker", "blanker"},
        {SEEDS "keep_runs = maybe", "on or off"},
        {SEEDS "soup.noise = 1", "go under [set] or [vary]"},
        {SEEDS "[set]\nsoup.noise = 1, 2", "line 4: a list of values goes under [vary]"},
        {SEEDS, "goes in --set vary.KEY=LIST", {"soup.noise", "1..3"}},
        {SEEDS "[soup]\nnoise = 1", "not [soup]"},
        {SEEDS "[vary]\nnoise = 1, 2", "line 4: unknown key 'noise'; did you mean 'soup.noise'"},
        {SEEDS "[vary]\nseed = 1, 2", "list the seeds under [sweep]"},
        {SEEDS "[vary]\nsoup.noise =", "empty"},
        {SEEDS "[vary]\nsoup.noise = 0,5, 1,5", "comma inside a number"},
        {SEEDS "[vary]\nsoup.noise = 0.5, 1/2", "0.5 is listed twice"},
        {SEEDS "[vary]\nsoup.noise = 1, -1", "between 0 and"},
        {SEEDS "[vary]\nsoup.noise = 0..0.5", "not a range"},
        {SEEDS "[vary]\nsoup.noise = 0...5", "not a range"},
        {SEEDS "[vary]\nsoup.noise = 0..1 by 0", "must be increasing"},
        {SEEDS "[vary]\nsoup.noise = 0..8 times 2", "must be increasing"},
        {SEEDS "[vary]\nsoup.noise = 0..1 by 1e-300", "at most 10000 values"},
        {SEEDS "[vary]\nsoup.noise = 0..100\nforce.gain = 0..100", "at most 10000 combinations"},
        {SEEDS "[vary]\nsoup.particles = 4, 400\n[set]\nsoup.boundary = periodic",
         "with soup.particles = 4: a periodic box"},
        {SEEDS STEPS "[step.fien]\ntime.frames = 1", "[step.fien] is not used"},
        {SEEDS STEPS "[vary]\ntime.frames = 1, 2", "time.frames is varied twice"},
        {SEEDS STEPS, "must be among default, fine", {"vary.step", "fien"}},
        {SEEDS "[vary]\nsoup.noise = 1, 2", "cannot also be fixed", {"soup.noise", "3"}},
        {SEEDS "setup = huygens\n[vary]\nsetup = lantern", "cannot also be fixed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error = {};
        g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
        const mbs_status status = read_text(plan, cases[i].text, cases[i].override, &error);
        assert_contains(error.message, cases[i].message);
        ck_assert_int_eq(status, MBS_BAD_INPUT);
    }
}

START_TEST(built_in_sweeps_load) {
    size_t count = 0;
    for (const mbs_builtin *builtin = mbs_builtins; builtin->name != nullptr; builtin++) {
        if (strcmp(builtin->directory, "sweeps") == 0) {
            mbs_error error;
            g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
            assert_ok(mbs_sweep_plan_load(plan, builtin->name, nullptr, &error));
            count++;
        }
    }
    ck_assert_uint_ge(count, 2);
}

DEFINE_SUITE(sweep_file, lists_and_ranges_expand, overrides_follow_precedence,
             seeds_sort_and_setup_path_is_relative_to_the_file, errors_name_the_cause, built_in_sweeps_load)
