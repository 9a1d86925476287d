// `analyze` and `export` on stored runs.
#include "support/support.h"

#include "mbsoup/run_file.h"

#include <jansson.h>

#define SMALL "--set", "soup.particles=48", "--set", "time.frames=260"
#define FEW_STAGES "--set", "experiment.stages=blanket,lesion", "--set", "lesion.frames=16"

static const char *require_output(program_result result) {
    ck_assert_msg(result.status == 0, "%s", result.err);
    return result.out;
}

static void assert_fails(program_result result, const char *message) {
    ck_assert_int_eq(result.status, 2);
    assert_contains(result.err, message);
}

START_TEST(stored_run_analysis_equals_new_run) {
    require_output(run_program("simulate", SMALL, "--seed", "3", "--out", "a"));
    const char *expected =
        require_output(run_program("run", SMALL, FEW_STAGES, "--seed", "3", "--set", "blanket.internal=4", "--json"));
    const char *actual =
        require_output(run_program("analyze", "a", FEW_STAGES, "--set", "blanket.internal=4", "--json"));
    assert_contains(expected, "sham_retention");
    ck_assert(strcmp(actual, expected) == 0);
    ck_assert(g_file_test("runs/out/friston2013-seed3-analysis/report.html", G_FILE_TEST_EXISTS));
}

START_TEST(incompatible_analysis_is_rejected) {
    require_output(run_program("simulate", SMALL, "--keep", "10", "--out", "a"));
    assert_fails(run_program("analyze", "a/run.h5"), "stored with only 10");
    assert_fails(run_program("analyze", "a/run.h5", "--set", "soup.noise=2"), "was simulated with soup.noise = 1");
    assert_fails(run_program("run", "--keep", "10"), "(--keep) must be at least");
    ck_assert(!g_file_test("runs", G_FILE_TEST_EXISTS));
}

START_TEST(exports_contain_stored_values) {
    write_file("in.csv", "x,y,vx,vy,q1,q2,q3,rate,closed\n"
                         "0.25,-1,0,0,0,0,0,0,0\n"
                         "0.5,-1,0,0,0,0,0,0,1\n");
    require_output(run_program("simulate", "--state", "in.csv", "--set", "time.frames=0", "--out", "."));
    require_output(run_program("export", "run.h5", "--out", "t.csv"));
    ck_assert_str_eq(read_file("t.csv"), "frame,particle,x,y,q1,q2,q3\n0,0,0.25,-1,0,0,0\n0,1,0.5,-1,0,0,0\n");
    require_output(run_program("export", "run.h5", "--out", "t.XYZ"));
    assert_contains(read_file("t.XYZ"), "\nX 0.5 -1 0 0 0 0 0 0 0 1\n");
    require_output(run_program("export", "run.h5", "--out", "s", "--format", "state"));
    ck_assert_str_eq(read_file("s"), read_file("in.csv"));
    assert_fails(run_program("export", "run.h5", "--out", "t.csv"), "exists already");
    assert_fails(run_program("export", "run.h5", "--out", "t.doc"), "give --format");

    require_output(run_program("simulate", "--state", "in.csv", "--set", "time.frames=5", "--set", "time.frame=1e-6",
                               "--out", "b"));
    ck_assert_str_eq(require_output(run_program("export", "b/run.h5", "--out", "/dev/stdout", "--format", "influences",
                                                "--last", "4", "--every", "2")),
                     "frame,source,target\n3,0,1\n5,0,1\n");
}

static json_t *parse_blanket(program_result result) {
    json_t *json = json_loads(require_output(result), 0, nullptr);
    json_t *blanket = json_incref(json_object_get(json, "blanket"));
    json_decref(json);
    return blanket;
}

// With one step a frame and none closed, a frame's influences are the previous frame's contacts.
START_TEST(exported_tracks_have_the_partition_of_their_soup) {
#define OPEN_SOUP "--set", "soup.closed=0", "--set", "time.substeps=1", "--set", "time.frame=1/512"
#define BLANKET_ONLY "--set", "experiment.stages=blanket", "--json"
    require_output(run_program("simulate", OPEN_SOUP, "--set", "time.frames=40", "--out", "a"));
    require_output(run_program("export", "a/run.h5", "--out", "tracks.csv"));
    json_t *tracks = parse_blanket(run_program("analyze", "tracks.csv", "--set", "tracks.range=1", BLANKET_ONLY));
    json_t *soup = parse_blanket(run_program("run", OPEN_SOUP, "--set", "time.frames=41", BLANKET_ONLY));
    for (unsigned role = 0; role < MBS_ROLE_COUNT; role++) {
        const json_t *members = json_object_get(soup, mbs_role_name(role));
        ck_assert_uint_gt(json_array_size(members), 0);
        ck_assert(json_equal(members, json_object_get(tracks, mbs_role_name(role))));
    }
    json_decref(tracks);
    json_decref(soup);
}

// Users' files must stay readable, so never regenerate this one.
START_TEST(format_1_is_read) {
    mbs_error error;
    mbs_run_file *file = nullptr;
    mbs_history *history = nullptr;
    assert_ok(mbs_run_file_open(DATA_DIR "/released/0.1.0/periodic-run.h5", &file, &error));
    assert_ok(mbs_run_file_load_history(file, 8, &history, &error));
    const mbs_run_info *info = mbs_run_file_get_info(file);
    const mbs_frame *last = mbs_history_get_last_frame(history);
    ck_assert_str_eq(info->version, "0.1.0");
    ck_assert_uint_eq(info->state.seed, 5);
    ck_assert_double_eq(info->setup.soup.density, 0.75);
    ck_assert_int_eq(info->frame_count, 5);
    ck_assert_int_eq(last->index, 4);
    ck_assert_int_eq(info->roles[11], MBS_ROLE_ACTIVE);
    ck_assert_float_eq(last->position[2 * 11 + 1], -0.9444947F);
    ck_assert_float_eq(last->chemistry[3 * 11 + 2], -0.0038763285F);
    ck_assert_uint_eq(last->edge_count, 42);
    mbs_history_destroy(history);
    mbs_run_file_close(file);
}

DEFINE_SUITE(stored, stored_run_analysis_equals_new_run, incompatible_analysis_is_rejected,
             exports_contain_stored_values, exported_tracks_have_the_partition_of_their_soup, format_1_is_read)
