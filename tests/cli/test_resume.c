// An interrupted run that the same command resumes writes identical files.
#include "support/process.h"

#include <unistd.h>

// Eleven chunks of 65 frames, with little data to store.
#define SOUP "--set", "soup.particles=64", "--set", "time.substeps=256", "--set", "time.frames=700", "--threads", "1"
#define ARGV(...) ((const char *const[]){__VA_ARGS__, nullptr})

static bool has_part(const char *directory) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        if (g_str_has_prefix(name, "part-")) {
            return true;
        }
    }
    return false;
}

static void assert_resumes(const char *const *command) {
    const program_result result = run_command(command);
    ck_assert_msg(result.status == 0, "%s", result.err);
    assert_contains(result.err, "Resuming from frame");
}

static void assert_same_files(const char *expected_path, const char *actual_path) {
    const program_result result = run_command(ARGV("diff", "-rq", expected_path, actual_path));
    ck_assert_msg(result.status == 0, "%s%s", result.out, result.err);
}

START_TEST(resumes_after_sigkill) {
    run_program("simulate", SOUP, "--out", "expected");
    const char *const *command = ARGV(PROGRAM, "simulate", SOUP, "--out", "a", "--checkpoint", "0");
    const GPid child = pause_command(command, has_part, "a/checkpoint");
    assert_contains(run_command(command).err, "locked by another mbsoup process");
    ck_assert(WIFSIGNALED(end_command(child, SIGKILL)));

    const program_result other = run_program("simulate", SOUP, "--out", "a", "--seed", "2");
    ck_assert_int_eq(other.status, 2);
    assert_contains(other.err, "holds a different run");

    assert_resumes(command);
    assert_same_files("expected", "a");
}

START_TEST(resumes_after_sigint_without_output_directory) {
    run_program("simulate", SOUP, "--final-state", "expected/end.csv");
    const char *const *command = ARGV(PROGRAM, "simulate", SOUP, "--final-state", "a/end.csv", "--checkpoint", "0");
    const int status = end_command(pause_command(command, has_part, "a/end.csv.checkpoint"), SIGINT);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 1);
    assert_resumes(command);
    assert_same_files("expected", "a");
}

// With no --out, too, and with the last frames split between checkpoints.
START_TEST(experiment_resumes_after_sigkill) {
#define EXPERIMENT "run", SOUP, "--set", "experiment.stages=blanket", "--set", "blanket.window=600", "--keep", "600"
    ck_assert_int_eq(run_program(EXPERIMENT, "--out", "expected").status, 0);
    const char *const *command = ARGV(PROGRAM, EXPERIMENT, "--checkpoint", "0");
    end_command(pause_command(command, has_part, "runs/out/friston2013-seed1/checkpoint"), SIGKILL);
    assert_resumes(command);
    assert_same_files("expected/run.h5", "runs/out/friston2013-seed1/run.h5");
    assert_same_files("expected/result.json", "runs/out/friston2013-seed1/result.json");
}

// A file size limit simulates a full disk: each part fits, and the merged file does not.
START_TEST(resumes_after_full_disk_and_damaged_checkpoint) {
    run_program("simulate", SOUP, "--out", "expected");
    const char *const *limited = ARGV("bash", "-c", "ulimit -f 1400; exec \"$@\"", "-", PROGRAM, "simulate", SOUP,
                                      "--out", "a", "--checkpoint", "0");
    const program_result full = run_command(limited);
    ck_assert_int_eq(full.status, 1);
    assert_contains(full.err, "File too large; the same command resumes from frame 700");
    ck_assert_int_eq(truncate("a/checkpoint/part-000000000520.h5", 5000), 0);
    assert_resumes(limited + 4);
    assert_same_files("expected", "a");
}

DEFINE_SUITE(resume, resumes_after_sigkill, resumes_after_sigint_without_output_directory,
             experiment_resumes_after_sigkill, resumes_after_full_disk_and_damaged_checkpoint)
