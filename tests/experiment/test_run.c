#include "support/support.h"

#include <jansson.h>

#define QUICK "--set", "time.frames=700", "--set", "lesion.frames=32", "--set", "decode.null_soups=7"

static void assert_numbers(const json_t *object, const char *const *keys) {
    for (; *keys != nullptr; keys++) {
        ck_assert_msg(json_is_number(json_object_get(object, *keys)), "%s is no number", *keys);
    }
}

START_TEST(writes_documented_files_and_fields) {
    const program_result process = run_program("run", QUICK, "--json", "--out", "out");
    ck_assert_msg(process.status == 0, "%s", process.err);
    ck_assert_str_eq(process.out, read_file("out/result.json"));
    json_t *result = json_loads(process.out, 0, nullptr);
    ck_assert_uint_eq(json_array_size(json_object_get(json_object_get(result, "blanket"), "internal")), 8);
    assert_numbers(json_object_get(result, "decoding"), (const char *[]){"heldout_r", "p", nullptr});
    static const char *const lesions[] = {"active", "sensory", "internal"};
    for (size_t i = 0; i < 3; i++) {
        assert_numbers(json_object_get(json_object_get(result, "lesions"), lesions[i]),
                       (const char *[]){"retention", "intact_retention", "sham_retention", "p", nullptr});
    }
    json_decref(result);
    assert_contains(read_file("out/report.html"), "Intact");
    assert_contains(read_file("out/figures/lesions.csv"), "Sensory lesion");
    ck_assert(g_file_test("out/run.h5", G_FILE_TEST_IS_REGULAR));
}

START_TEST(existing_result_is_not_overwritten) {
    g_mkdir_with_parents("out", 0700);
    write_file("out/result.json", "mine");
    const program_result process = run_program("run", QUICK, "--out", "out");
    ck_assert_int_eq(process.status, 2);
    assert_contains(process.err, "--force");
    ck_assert_str_eq(read_file("out/result.json"), "mine");
}

START_TEST(oversized_history_is_rejected) {
    const program_result process = run_program("run", "--set", "soup.particles=1e6", "--out", "out");
    ck_assert_int_eq(process.status, 2);
    assert_contains(process.err, "frames of 1000000 particles, and the limit is 150");
    ck_assert(!g_file_test("out", G_FILE_TEST_EXISTS));
}

START_TEST(report_explains_skipped_analyses) {
    static const char *const cases[][2] = {
        {"soup.particles=1", "too few particles"},
        {"time.frames=0", "no particle influences another"},
        {"soup.closed=1", "It needs a blanket"},
        {"lesion.replicates=1", "too few runs to reach significance"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const program_result process = run_program("run", "--set", "time.frames=100", "--set", "lesion.frames=2",
                                                   "--set", cases[i][0], "--force", "--out", "out");
        ck_assert_msg(process.status == 0, "%s: %s", cases[i][0], process.err);
        assert_contains(read_file("out/report.html"), cases[i][1]);
    }
}

START_TEST(finer_adds_its_verdict) {
    const program_result process =
        run_program("run", "--finer", "--set", "time.frames=64", "--set", "experiment.stages=blanket");
    ck_assert_msg(process.status == 0, "%s", process.err);
    assert_contains(process.out, "blanket forms: supported at both time steps");
}

START_TEST(modified_dynamics_mark_the_credit) {
#define SHORT_RUN "--set", "time.frames=8", "--set", "experiment.stages=simulate"
    assert_contains(run_program("run", SHORT_RUN, "--out", "a").out, "Friston's soup (2013)\n");
    assert_contains(run_program("run", SHORT_RUN, "--out", "b", "--set", "soup.noise=2").out,
                    "Friston's soup (2013), modified\n");
    assert_contains(read_file("b/report.html"), "(2013), modified");
    run_program("sweep", "noise", SHORT_RUN, "--out", "c", "--set", "sweep.seeds=1", "--set", "vary.soup.noise=1,2",
                "--set", "sweep.keep_runs=on");
    assert_contains(run_program("analyze", "c/runs/condition-1/seed-1.h5", "--out", "d").out, "(2013)\n");
    assert_contains(run_program("analyze", "c/runs/condition-2/seed-1.h5", "--out", "e").out, "(2013), modified\n");
}

DEFINE_SUITE(run, modified_dynamics_mark_the_credit, writes_documented_files_and_fields,
             existing_result_is_not_overwritten, oversized_history_is_rejected, report_explains_skipped_analyses,
             finer_adds_its_verdict)
