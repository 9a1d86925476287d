// A sweep gains seeds and values, resumes across releases, and leaves the user's files alone.
#include "sweep/sweeps.h"

#include "io/table.h"

#define SWEEP "[sweep]\nseeds = 1..2\nstages = blanket\n" SMALL_SOUP ONE_PANEL "[vary]\nsoup.noise = 1, 2\n"
#define RELEASED DATA_DIR "/released/0.1.0/"

static long count_journal_rows(void) {
    return strtol(run_shell("cat a/journal/*.log | wc -l").out, nullptr, 10);
}

START_TEST(only_missing_rows_run_and_conditions_keep_their_numbers) {
    write_file("s.ini", SWEEP "[sweep]\nkeep_runs = on\n");
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    const char *before = read_file("a/results.csv");
#define GROWN                                                                                                          \
    "sweep", "s.ini", "--set", "sweep.seeds=0..2", "--set", "vary.soup.noise=0.5,1,2", "--set", "vary.force.gain=7,8"
    assert_contains(assert_program_succeeds(GROWN, "--out", "a").err, "4 of 18");
    ck_assert_int_eq(count_journal_rows(), 18);
    assert_contains(before, "\n2,2,1,ok");
    assert_contains(read_file("a/results.csv"), "\n2,2,8,1,ok");
    assert_contains(read_file("a/conditions.csv"), "\n3,0.5,7,");
    assert_program_succeeds(GROWN, "--out", "fresh");
    check_success(run_shell("diff <(cut -d, -f2- a/results.csv | sort) <(cut -d, -f2- fresh/results.csv | sort)"));
    assert_program_succeeds("analyze", "a", "--out", "again");
    assert_same_tables("a", "again");
    assert_program_rejects("differ in seeds", "sweep", "s.ini", "--out", "a");
}

START_TEST(user_files_survive) {
    write_file("s.ini", SWEEP);
    assert_program_succeeds("sweep", "s.ini", "--out", "a", "--so-far");
    write_file("a/partial/notes.txt", "notes");
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    ck_assert(path_exists("a/partial/notes.txt") && !path_exists("a/partial/results.csv"));
    check_success(run_shell("echo added-row >> a/results.csv"));
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    assert_contains(read_file("a/results.csv"), "added-row");
    assert_program_succeeds("sweep", "s.ini", "--out", "a", "--set", "sweep.seeds=1..3");
    assert_contains(read_file("a/results.saved-1.csv"), "added-row");
    assert_contains(read_file("a/results.csv"), "\n1,1,3,ok");
}

START_TEST(damaged_plan_is_recovered) {
    write_file("s.ini", SWEEP);
    assert_program_succeeds("sweep", "s.ini", "--out", "a", "--shard", "1/2");
    check_success(run_shell("truncate -s 100 a/journal/plan*.json"));
    assert_program_rejects("not from this sweep", "sweep", "s.ini", "--out", "a", "--set", "force.gain=7");
    assert_program_succeeds("sweep", "s.ini", "--out", "a");
    ck_assert_int_eq(count_journal_rows(), 4);

    check_success(run_shell("cp -r '" RELEASED "sweep-partial' old; : > old/journal/plan.json"));
    assert_contains(assert_program_succeeds("sweep", RELEASED "sweep.ini", "--out", "old").err, "4 of 8");
}

static mbs_table *read_table(const char *path) {
    mbs_table *table = nullptr;
    mbs_error error;
    assert_ok(mbs_table_read(path, (const char *const[]){"seed", "status", nullptr}, &table, &error));
    return table;
}

// Returns "" for a missing column.
static const char *get_cell(const mbs_table *table, size_t row, const char *name) {
    const size_t column = mbs_table_find_column(table, name);
    return column != MBS_NO_COLUMN ? mbs_table_get_text(table, row, column) : "";
}

START_TEST(released_rows_are_retained_and_definitions_never_mix) {
    check_success(run_shell("cp -r '" RELEASED "analyses-sweep' a"));
    assert_program_succeeds("sweep", RELEASED "analyses.ini", "--out", "a");
    ck_assert_str_eq(read_file("a/results.csv"), read_file(RELEASED "analyses-sweep/results.csv"));
    ck_assert(path_exists("a/report.html"));
    assert_program_succeeds("sweep", RELEASED "analyses.ini", "--out", "a", "--set", "sweep.seeds=1..3");
    ck_assert_int_eq(count_journal_rows(), 3);
    // These are the defaults of release 0.1.0, which the resumed sweep retains.
    assert_program_succeeds("sweep", RELEASED "analyses.ini", "--out", "fresh", "--set", "sweep.seeds=1..3", "--set",
                            "lesion.null_shams=3", "--set", "lesion.decode=off", "--set", "decode.stop_early=off");
    mbs_table *released = read_table(RELEASED "analyses-sweep/results.csv");
    mbs_table *resumed = read_table("a/results.csv"), *fresh = read_table("fresh/results.csv");
    for (size_t column = 0; column + 1 < mbs_table_get_column_count(released); column++) {
        const char *name = mbs_table_get_column_name(released, column);
        g_autofree char *versioned = g_strconcat(name, "@v1", nullptr);
        const bool is_superseded = mbs_table_find_column(resumed, versioned) != MBS_NO_COLUMN;
        for (size_t row = 0; row < 2; row++) {
            const char *stored = mbs_table_get_text(released, row, column);
            ck_assert_str_eq(get_cell(resumed, row, is_superseded ? versioned : name), stored);
            if (is_superseded) {
                ck_assert_str_eq(get_cell(resumed, row, name), "");
            } else if (stored[0] != '\0') {
                const double expected = g_ascii_strtod(get_cell(fresh, row, name), nullptr);
                ck_assert_double_eq_tol(g_ascii_strtod(stored, nullptr), expected, 1e-3 * (1 + fabs(expected)));
            }
        }
        ck_assert_str_eq(get_cell(resumed, 2, name), get_cell(fresh, 2, name));
    }
    mbs_table_destroy(released);
    mbs_table_destroy(resumed);
    mbs_table_destroy(fresh);
}

START_TEST(varied_setting_must_have_an_effect) {
    write_file("s.ini", SWEEP);
    assert_program_rejects("soup.density has no effect", "sweep", "s.ini", "--set", "vary.soup.density=0.5,1");
    assert_program_rejects("lesion.frames has no effect", "sweep", "s.ini", "--set", "vary.lesion.frames=4,8");
    assert_program_succeeds("sweep", "s.ini", "--set", "vary.soup.density=0.5,1", "--set",
                            "vary.soup.boundary=well,periodic", "--shard", "1/16");
}

START_TEST(slurm_retry_keeps_the_shard_count) {
#define RETRY                                                                                                          \
    "MBSOUP=echo SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_MIN=3 SLURM_ARRAY_TASK_MAX=3 SLURM_ARRAY_TASK_COUNT=1 "        \
    "bash '" SOURCE_DIR "/scripts/sweep.sbatch' noise"
    assert_contains(run_shell("SHARDS=16 " RETRY).out, "--shard 3/16");
    check_rejection(run_shell(RETRY), "SHARDS");
}

DEFINE_SUITE(sweep_growth, only_missing_rows_run_and_conditions_keep_their_numbers, user_files_survive,
             damaged_plan_is_recovered, released_rows_are_retained_and_definitions_never_mix,
             varied_setting_must_have_an_effect, slurm_retry_keeps_the_shard_count)
