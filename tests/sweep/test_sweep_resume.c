// A sweep's tables do not depend on interruptions, sharding or the thread count.
#include "support/process.h"
#include "sweep/directory.h"
#include "sweep/runner.h"
#include "sweep/sweep_file.h"
#include "sweep/sweeps.h"

// Half of its 96 rows blow up, so rows finish out of order.
#define SWEEP                                                                                                          \
    "[sweep]\nseeds = 1..24\nstages = blanket\n" SMALL_SOUP ONE_PANEL                                                  \
    "[vary]\nsoup.noise = 0.5, 2\ntime.frame = 1/32, 64\n"
#define COMMAND(...) ((const char *const[]){PROGRAM, "sweep", "s.ini", __VA_ARGS__, nullptr})

static void run_reference(const char *text) {
    write_file("s.ini", text);
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "reference", "--threads", "1").out,
                    "48 diverged");
}

static size_t expected_row_count;

static bool has_enough_rows(const char *journal) {
    g_autoptr(GDir) files = g_dir_open(journal, 0, nullptr);
    size_t rows = 0;
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *path = g_build_filename(journal, name, nullptr);
        for (const char *c = read_file(path); g_str_has_suffix(name, ".log") && *c != '\0'; c++) {
            rows += *c == '\n';
        }
    }
    return rows >= expected_row_count;
}

static int signal_after_rows(size_t rows, int signal) {
    expected_row_count = rows;
    return end_command(pause_command(COMMAND("--out", "a", "--threads", "2"), has_enough_rows, "a/journal"), signal);
}

START_TEST(results_are_independent_of_threads_and_shards) {
    run_reference(SWEEP);
    assert_program_succeeds("sweep", "s.ini", "--out", "threads", "--threads", "5");
    assert_same_tables("reference", "threads");

    // Concurrent shards in a new directory: one runs twice, and one is omitted.
    const char *const shards[] = {"1/4", "2/4", "2/4", "0/4"};
    GPid children[G_N_ELEMENTS(shards)];
    for (size_t i = 0; i < G_N_ELEMENTS(shards); i++) {
        children[i] = start_command(COMMAND("--out", "a", "--shard", shards[i], "--threads", "1"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shards); i++) {
        ck_assert_int_eq(end_command(children[i], 0), 0);
    }
    ck_assert(!path_exists("a/results.csv"));
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "a").err, "72 of 96");
    assert_same_tables("reference", "a");
}

START_TEST(shards_balance_rows_and_conditions) {
    constexpr int SHARDS = 6;
    constexpr int CONDITIONS = 6;
    constexpr int ROWS = 3600;
    size_t counts[SHARDS][CONDITIONS] = {};
    for (uint64_t row = 0; row < ROWS; row++) {
        size_t owner_count = 0;
        for (uint64_t shard = 0; shard < SHARDS; shard++) {
            const bool contains = mbs_shard_contains((mbs_shard){shard, SHARDS}, row);
            counts[shard][row % CONDITIONS] += contains;
            owner_count += contains;
        }
        ck_assert_uint_eq(owner_count, 1);
    }
    for (size_t shard = 0; shard < SHARDS; shard++) {
        size_t total = 0;
        for (size_t condition = 0; condition < CONDITIONS; condition++) {
            ck_assert_uint_gt(counts[shard][condition], 60); // mean 100, standard deviation 9
            total += counts[shard][condition];
        }
        ck_assert_uint_eq(total, ROWS / SHARDS);
    }
}

START_TEST(resumes_after_sigint_and_sigkill) {
    run_reference(SWEEP "[set]\ntime.substeps = 192\n"); // slow enough to interrupt

    const int status = signal_after_rows(8, SIGINT);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    ck_assert(!path_exists("a/results.csv"));
    assert_contains(read_file("a/partial/report.html"), "Unfinished");
    assert_contains(read_file("a/partial/results.csv"),
                    "\n4,2,64,1,blew up,"); // the last condition

    ck_assert(WIFSIGNALED(signal_after_rows(24, SIGKILL)));
    ck_assert(WIFSIGNALED(signal_after_rows(40, SIGKILL)));
    check_success(run_shell("touch -t 202001010000 a/.unfinished-merge.csv"));
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    assert_same_tables("reference", "a");
    ck_assert(!path_exists("a/partial") && !path_exists("a/.unfinished-merge.csv"));
}

// A file size limit simulates a full disk, and truncates a line.
START_TEST(resumes_after_a_full_disk_and_corruption) {
    run_reference(SWEEP);
    const program_result full = run_shell("ulimit -f 16; exec \"$0\" sweep s.ini --out a");
    ck_assert_int_eq(full.status, 1);
    assert_contains(full.err, "File too large");
    assert_contains(full.err, "the same command resumes");
    // The row stays valid JSON, but its checksum no longer matches.
    check_success(run_shell("sed -i '0,/\"blanket.edges\":/s//&1/' a/journal/*.log"));
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "a").err, "corrupt journal lines: 2.");
    assert_same_tables("reference", "a");
}

START_TEST(different_plan_is_rejected) {
    write_file("s.ini", SWEEP);
    assert_program_succeeds("sweep", "s.ini", "--out", "a", "--shard", "1/96");
    assert_program_rejects("differ in seeds", "sweep", "s.ini", "--out", "a", "--set", "sweep.seeds=2..25");
    assert_program_rejects("differ in force.gain", "sweep", "s.ini", "--out", "a", "--set", "force.gain=7");
    assert_program_rejects("differ in [vary]", "sweep", "s.ini", "--out", "a", "--set", "vary.soup.noise=1");
    // An equivalent spelling gives the same plan.
    assert_program_succeeds("sweep", "s.ini", "--out", "a", "--shard", "2/96", "--set", "force.gain=8.0", "--set",
                            "vary.soup.noise=2, 1/2", "--set", "sweep.seeds=13..24, 1..12");

    check_success(run_shell("mkdir b; echo mine > b/results.csv"));
    assert_program_rejects("not from this sweep", "sweep", "s.ini", "--out", "b");
    ck_assert_str_eq(read_file("b/results.csv"), "mine\n");

    // Journal lines copied from another sweep are ignored.
    assert_program_succeeds("sweep", "s.ini", "--out", "c", "--shard", "3/96", "--set", "force.gain=7");
    check_success(run_shell("cp c/journal/*.log a/journal"));
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "a", "--shard", "1/96").err, "2 of 96");
}

// The test executable has a different build id from mbsoup.
static void copy_row_as_another_build(const char *from, const char *to, json_int_t extra_edges) {
    mbs_error error;
    g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
    g_autoptr(mbs_journal) source = nullptr;
    g_autoptr(mbs_journal) target = nullptr;
    g_autoptr(json_t) record = nullptr;
    assert_ok(mbs_sweep_plan_load(plan, "s.ini", nullptr, &error));
    g_autoptr(GPtrArray) revisions = nullptr;
    assert_ok(mbs_sweep_claim_directory(plan, to, &revisions, &error));
    assert_ok(mbs_journal_open(plan, revisions, from, &source, &error));
    assert_ok(mbs_journal_open(plan, revisions, to, &target, &error));
    const mbs_journal_line line = mbs_journal_find(source, 2);
    assert_ok(mbs_journal_read(source, &line, &record, &error));
    json_t *edges = json_object_get(record, "blanket.edges");
    ck_assert_int_eq(json_integer_set(edges, json_integer_value(edges) + extra_edges), 0);
    assert_ok(mbs_journal_append(target, 2, record, &error));
}

START_TEST(another_build_must_give_the_same_results) {
    run_reference(SWEEP);
    copy_row_as_another_build("reference", "same", 0);
    assert_contains(assert_program_succeeds("sweep", "s.ini", "--out", "same", "--shard", "1/96").err, "1 of 96");
    copy_row_as_another_build("reference", "other", 1);
    assert_program_rejects("gives other results (blanket.edges differs)", "sweep", "s.ini", "--out", "other");
    ck_assert(path_exists("other/journal/plan.json"));
}

DEFINE_SUITE(sweep_resume, results_are_independent_of_threads_and_shards, shards_balance_rows_and_conditions,
             resumes_after_sigint_and_sigkill, resumes_after_a_full_disk_and_corruption, different_plan_is_rejected,
             another_build_must_give_the_same_results)
