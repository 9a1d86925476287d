// Outputs never replace inputs or foreign files, a directory holds one result, and input is used.
#include "cli/shell.h"

#include "io/result_directory.h"
#include "mbsoup/run_file.h"

#define SOUP " --set soup.particles=32 --set time.frames=24 "
#define SMALL SOUP "--set blanket.internal=2 --set experiment.stages=blanket "

static bool exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *run_script(const char *script) {
    const program_result result = run_command((const char *const[]){"sh", "-c", script, nullptr});
    ck_assert_msg(result.status == 0, "%s: %s%s", script, result.out, result.err);
    return result.out;
}

START_TEST(outputs_never_replace_inputs_or_each_other) {
    assert_fails("", "simulate --force --out d --final-state d/../d/run.h5" SOUP, 2, "another output");
    assert_succeeds("", "simulate --out d --final-state s.csv" SOUP);
    assert_fails("ln -s d/run.h5 link.h5;", "export d/run.h5 --format tracks --out link.h5 --force", 2, "the input");
    assert_fails("", "simulate --state s.csv --final-state ./s.csv --force", 2, "the input");
    write_file("d/roles.csv", "from,to\na,b\nb,c\n");
    assert_fails("", "blanket d/roles.csv --out d --force", 2, "the input");
    assert_succeeds("", "analyze d --out d" SMALL);
    assert_succeeds("", "analyze d/run.h5 --out d --force" SMALL);
    ck_assert(exists("d/run.h5") && exists("d/result.json") && exists("d/roles.csv"));
}

START_TEST(directory_holds_one_result) {
    assert_succeeds("", "run --out d" SMALL);
    write_file("d/figures/user.png", "user");
    run_script("cp -r d before");
    assert_fails("ulimit -f 40;", "analyze before --out d --force --set blanket.internal=3", 1, "File too large");
    run_script("diff -r before d");

    mbs_error error;
    g_autoptr(mbs_result_directory) held = nullptr;
    assert_ok(mbs_result_directory_open("d", (mbs_result_options){.overwrite = true}, &held, &error));
    assert_fails("", "analyze before --out d --force", 2, "locked by another");
    g_clear_pointer(&held, mbs_result_directory_close);

    assert_succeeds("", "simulate --out d --force" SOUP);
    ck_assert_str_eq(run_script("find d -type f ! -name '.mbsoup*' | sort"), "d/figures/user.png\nd/run.h5\n");
    assert_fails("", "agent weather --out d", 2, "exists already");
    assert_succeeds("", "agent weather --out d --force");
    ck_assert(!exists("d/run.h5") && exists("d/figures/user.png"));
}

START_TEST(result_without_manifest_is_replaced) {
    assert_succeeds("", "run --out d" SMALL);
    write_file("d/figures/user.png", "user");
    assert_succeeds("rm d/.mbsoup-files.json;", "simulate --out d --force" SOUP);
    ck_assert_str_eq(run_script("find d -type f ! -name '.mbsoup*' | sort"), "d/figures/user.png\nd/run.h5\n");
}

START_TEST(interrupted_commit_is_completed) {
    assert_succeeds("", "run --out d" SMALL);
    assert_succeeds("", "agent weather --out new");
    assert_fails("rm d/result.json; cp -r new d/.unfinished-result-killed;", "agent weather --out d", 2, "exists");
    run_script("diff -r new d");
}

#define VIDEO "render --size 320x180 --seconds 0.2 --force" SOUP

START_TEST(video_failures_are_reported_and_colours_tagged) {
    write_file(".unfinished-killed.mp4", "abandoned");
    assert_succeeds("", VIDEO "--out a.mp4");
    ck_assert(!exists(".unfinished-killed.mp4"));
    ck_assert_str_eq(run_script("ffprobe -v error -show_entries stream=codec_name,color_space -of csv=p=0 a.mp4"),
                     "h264,bt709\n");
    assert_fails("ulimit -f 2;", VIDEO "--out b.webm", 1, "ffmpeg could not write");
    // On a full disk, ffmpeg prints this and exits with 0.
    write_file("ffmpeg", "#!/bin/sh\ncat >/dev/null\necho 'Error writing trailer: No space left on device' >&2\n");
    assert_fails("chmod +x ffmpeg; PATH=$PWD:$PATH", VIDEO "--out c.mp4", 1, "libx264: Error writing trailer");
    ck_assert(!exists("b.webm") && !exists("c.mp4"));
}

START_TEST(state_chain_has_fresh_noise_its_setup_and_provenance) {
    assert_succeeds("", "simulate lantern --out first --final-state 1.csv" SOUP);
    assert_succeeds("", "run --state 1.csv --out second" SMALL);
    assert_contains(read_file("second/result.json"), "\"name\": \"lantern\"");
    assert_contains(read_file("second/result.json"), "1.csv (hash ");
    assert_succeeds("", "simulate --state second/run.h5 --out third");
    assert_succeeds("", "simulate --state 1.csv --final-state 2.csv");
    assert_succeeds("", "simulate --state first/run.h5 --final-state same.csv");
    ck_assert_str_eq(read_file("2.csv"), read_file("same.csv"));
    assert_contains(assert_succeeds("", "simulate friston2013 --state 1.csv").err, "chemistry.light from");

    const char *const paths[] = {"first/run.h5", "second/run.h5", "third/run.h5"};
    mbs_soup_state previous = {.stream = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        mbs_error error;
        mbs_run_file *file = nullptr;
        assert_ok(mbs_run_file_open(paths[i], &file, &error));
        const mbs_soup_state *state = &mbs_run_file_get_info(file)->state;
        ck_assert(state->stream != previous.stream && state->light[1] != previous.light[1]);
        previous = *state;
        mbs_run_file_close(file);
    }
}

START_TEST(input_is_used_or_rejected) {
    write_file("line.ini", "[soup] noise = 0.25 ; comment\n[time] ; frames = 1\n");
    assert_contains(assert_succeeds("", "parameters line.ini").out, "noise = 0.25");
    assert_fails("", "simulate --set soup.density=2", 2, "no effect with soup.boundary = well");
    write_file("rates.ini", "[chemistry]\nrate_min = 0.2\n");
    assert_contains(run_program("simulate", "rates.ini").err, "chemistry.rate_min has no effect");
    write_file("s.csv", "x,y,vx,vy,q1,q2,q3,rate,closed,species\n0,0,0,0,0,0,0,1,0,2\n");
    assert_fails("", "simulate --state s.csv", 2, "'species'");
    write_file("s.csv", "x,y,vx,vy,q1,q2,q3,rate,closed\n0,0,0,0,1e30,-1e30,0,1,0\n");
    assert_fails("", "simulate --state s.csv", 2, "chemistry");
    assert_fails("", "simulate --state s.csv --set soup.closed=0", 2, "no effect with --state");
    assert_fails("", "simulate --set soup.friction=1", 2, "did you mean 'force.friction'");
    assert_fails("", "simulate --set soup.viscosity=1", 2, "lists the keys");
    write_file("long.ini", "[aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff]\nx = 1\n");
    assert_fails("", "simulate long.ini", 2, "ffffffffff.x");
}

DEFINE_SUITE(data_safety, outputs_never_replace_inputs_or_each_other, directory_holds_one_result,
             result_without_manifest_is_replaced, interrupted_commit_is_completed,
             video_failures_are_reported_and_colours_tagged, state_chain_has_fresh_noise_its_setup_and_provenance,
             input_is_used_or_rejected)
