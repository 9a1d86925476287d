// Degenerate soups and unusual environments, tested through the program.
#include "cli/shell.h"

#include "mbsoup/experiment.h"

#include <glib/gstdio.h>
#include <jansson.h>

#ifdef __linux__
#include <linux/capability.h>
#include <sys/prctl.h>
#endif

#define SMALL                                                                                                          \
    " --set soup.particles=32 --set time.frames=24 --set blanket.window=8"                                             \
    " --set blanket.internal=1 --set lesion.frames=4 --set lesion.replicates=1"                                        \
    " --set inference.after=4 "

static void assert_degenerate_soup(const char *settings, const char *expected_outcome) {
    g_autofree char *arguments =
        g_strconcat("run --force --out odd --json --set experiment.stages=all" SMALL, settings, nullptr);
    const char *printed = assert_succeeds("", arguments).out;
    json_auto_t *result = json_loads(printed, 0, nullptr);
    ck_assert_str_eq(json_string_value(json_object_get(json_object_get(result, "blanket"), "outcome")),
                     expected_outcome);
    ck_assert(strcmp(assert_succeeds("", "analyze odd --force --out again --json").out, printed) == 0);
    assert_succeeds("", "export odd/run.h5 --force --out odd.csv");
    assert_succeeds("", "analyze odd.csv --force --out again");
    assert_succeeds("", "render odd/run.h5 --force --out odd.png --size 320x180");
}

START_TEST(degenerate_soups_give_results) {
    assert_degenerate_soup("--set soup.particles=1", "too_few_particles");
    assert_degenerate_soup("--set soup.particles=2 --set soup.closed=0 --set soup.spread=0.1", "no_external");
    assert_degenerate_soup("--set soup.particles=6 --set soup.spread=0 --set soup.noise=0", "no_external");
    assert_degenerate_soup("--set soup.closed=1", "no_edges");
    assert_degenerate_soup("--set time.frames=0", "no_edges");
    assert_degenerate_soup("--set blanket.window=1000000", "found");
}

// At their maxima these only take long, or are rejected because of another setting.
static bool scales_run_time(const char *key) {
    return g_strv_contains((const char *const[]){"soup.particles", "time.frames", "time.substeps", "lesion.frames",
                                                 "lesion.replicates", "decode.null_soups", "inference.after",
                                                 "blanket.internal", "soup.density", "behaviour.frames",
                                                 "behaviour.lesion_frames", "behaviour.repair_frames", "cells.frames",
                                                 "discovery.nulls", "discovery.resamples", "dmbd.starts",
                                                 "dmbd.iterations", "dmbd.nulls", nullptr},
                           key);
}

// A setting of the dynamics runs only the blanket stage; any other runs its own stage.
static char *format_sweep_arguments(const mbs_param *param, double value) {
    g_autofree char *section = g_strndup(param->key, strcspn(param->key, "."));
    const bool has_stage =
        !g_strv_contains((const char *const[]){"soup", "chemistry", "force", "time", nullptr}, section);
    const char *prerequisite = strcmp(param->key, "soup.density") == 0
                                   ? "--set soup.boundary=periodic --set soup.particles=1600 --set time.frames=1"
                               : strcmp(param->key, "discovery.alpha") == 0      ? "--set discovery.nulls=9999"
                               : g_str_has_prefix(param->key, "chemistry.rate_") ? "--set chemistry.rates=uniform"
                                                                                 : "";
    return g_strdup_printf("sweep one.ini --json --out %s-%g" SMALL "--set time.frames=130 --set decode.null_soups=7 "
                           "--set decode.before=1 --set decode.after=1 --set experiment.stages=%s --set %s=%.17g %s",
                           param->key, value, has_stage ? section : "blanket", param->key, value, prerequisite);
}

// A sweep of one row draws the fewest figures. It records divergence as a result.
START_TEST(every_setting_works_at_both_bounds) {
    write_file("one.ini", "[sweep]\nseeds = 1\n[show]\nblanket.found = Found\n");
    mbs_param param;
    for (size_t i = 0; mbs_params_get_row(mbs_setup_params, i, &param); i++) {
        const int bound_count = param.type > MBS_PARAM_REAL || g_str_has_prefix(param.key, "tracks.") ? 0
                                : scales_run_time(param.key)                                          ? 1
                                                                                                      : 2;
        for (int bound = 0; bound < bound_count; bound++) {
            g_autofree char *arguments = format_sweep_arguments(&param, bound == 0 ? param.min : param.max);
            assert_succeeds("", arguments);
        }
    }
}

// Every command that writes, each into the directory $OUT.
static const char *const writing_commands[] = {
    "run --out \"$OUT/run\"" SMALL,
    "simulate --out \"$OUT/simulated\"" SMALL,
    "simulate --final-state \"$OUT/state.csv\"" SMALL,
    "export stored/run.h5 --out \"$OUT/frames.xyz\"",
    "analyze stored --out \"$OUT/analysis\"",
    "render --frame 1 --size 320x180 --out \"$OUT/picture.png\"",
    "sweep noise --set sweep.seeds=1 --set vary.soup.noise=0.5 --out \"$OUT/sweep\"" SMALL,
    "blanket \"$SOURCE\"/examples/data/chest-clinic.csv --out \"$OUT/blanket\"",
    "decode \"$SOURCE\"/examples/data/us-*.csv --set decode.null=none --out \"$OUT/decoded\"",
    "agent weather --out \"$OUT/agent\"",
};

static void run_writing_commands(const char *directory, const char *shell_prefix, int status, const char *message) {
    assert_succeeds("", "simulate --force --out stored" SMALL);
    g_setenv("OUT", directory, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(writing_commands); i++) {
        if (status == 0) {
            assert_succeeds(shell_prefix, writing_commands[i]);
        } else {
            assert_fails(shell_prefix, writing_commands[i], status, message);
        }
    }
}

START_TEST(read_only_directory_is_reported) {
#ifdef __linux__
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); // root could write anywhere
#endif
    ck_assert_int_eq(g_mkdir("locked", 0555), 0);
    run_writing_commands("locked", "", 2, "Permission denied");
}

// A file size limit fails the same writes as a full disk, and needs no mount.
START_TEST(full_disk_is_reported_and_leaves_no_partial_file) {
    run_writing_commands("full", "ulimit -f 2;", 1, "File too large");
    const char *const find[] = {"find", "full", "-name", ".unfinished*", "-o", "-type", "f", "-size", "1024c", nullptr};
    ck_assert_str_eq(run_command(find).out, "");
}

START_TEST(output_is_independent_of_locale_and_path) {
    write_file("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    run_command((const char *const[]){"localedef", "-c", "-i", "comma.def", "./comma", nullptr});
    // The C library leaks its copy of LOCPATH.
    const char *const comma_locale = "unset LC_ALL; ASAN_OPTIONS=detect_leaks=0 LOCPATH=$PWD LC_NUMERIC=comma";
    ck_assert_str_eq(run_in_shell("unset LC_ALL; LOCPATH=$PWD LC_NUMERIC=comma env printf '%.1f%.0s' 1", "").out,
                     "1,0");
    run_writing_commands("plain", "", 0, nullptr);
    run_writing_commands("l'été à 100%s", comma_locale, 0, nullptr);
    // A journal is named at random, and a PDF has a timestamp, which changes the manifest.
    const program_result difference = run_command((const char *const[]){
        "diff", "-rq", "-x", "journal", "-x", "*.pdf", "-x", ".mbsoup-files.json", "plain", "l'été à 100%s", nullptr});
    ck_assert_msg(difference.status == 0, "%s", difference.out);
    assert_succeeds("", "analyze l*/run --out back");
}

START_TEST(table_is_read_from_a_pipe) {
    assert_contains(assert_succeeds("printf 'from,to\\na,b\\n' |", "blanket /dev/stdin").out, "Influences: 1.");
    assert_fails("printf 'a,b\\nb,c\\n' |", "blanket /dev/stdin", 2, "name the columns");
}

START_TEST(builtin_never_shadows_a_file) {
    write_file("lantern", "[soup]\nparticles = 5\n");
    write_file("noise", "[sweep]\nseeds = 1\n");
    assert_fails("", "simulate lantern", 2, "write ./lantern");
    assert_fails("", "render lantern --out a.png", 2, "write ./lantern");
    assert_fails("", "sweep noise", 2, "write ./noise");
    assert_contains(assert_succeeds("", "simulate ./lantern").err, "5 particles");
}

DEFINE_SUITE(edge_cases, builtin_never_shadows_a_file, degenerate_soups_give_results,
             every_setting_works_at_both_bounds, read_only_directory_is_reported,
             full_disk_is_reported_and_leaves_no_partial_file, output_is_independent_of_locale_and_path,
             table_is_read_from_a_pipe)
