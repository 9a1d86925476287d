#include "support/support.h"

#include "io/table.h"

#define SPM DATA_DIR "/spm/friston2013/"

static const char *list_directory(void) {
    return run_command((const char *const[]){"ls", "-A", nullptr}).out;
}

START_TEST(writes_only_requested_outputs) {
    const program_result result = run_program("simulate", "--set", "time.frames=4", "--json");
    ck_assert_int_eq(result.status, 0);
    assert_contains(result.out, "\"frames\": 4");
    ck_assert_str_eq(list_directory(), "");
    run_program("simulate", "--set", "time.frames=4", "--final-state", "end.csv");
    ck_assert_str_eq(list_directory(), "end.csv\nend.csv.setup.ini\n");
}

START_TEST(four_steps_from_a_state_match_spm) {
    const char *state_path = SPM "state.csv";
    const program_result result =
        run_program("simulate", "--state", state_path, "--final-state", "end.csv", "--set", "soup.noise=0", "--set",
                    "time.frames=4", "--set", "time.frame=1/512", "--set", "time.substeps=1");
    ck_assert_msg(result.status == 0, "%s", result.err);
    mbs_error error;
    mbs_table *actual_table = nullptr;
    mbs_table *expected_table = nullptr;
    assert_ok(mbs_table_read("end.csv", nullptr, &actual_table, &error));
    assert_ok(mbs_table_read(SPM "after-4-steps.csv", nullptr, &expected_table, &error));
    ck_assert_uint_eq(mbs_table_get_row_count(actual_table), 128);
    for (size_t column = 0; column < mbs_table_get_column_count(expected_table); column++) {
        double actual[128];
        double expected[128];
        ck_assert_str_eq(mbs_table_get_column_name(actual_table, column),
                         mbs_table_get_column_name(expected_table, column));
        assert_ok(mbs_table_parse_column(actual_table, column, actual, 1, &error));
        assert_ok(mbs_table_parse_column(expected_table, column, expected, 1, &error));
        for (size_t row = 0; row < 128; row++) {
            ck_assert_double_eq_tol(actual[row], expected[row], 1e-4);
        }
    }
    mbs_table_destroy(actual_table);
    mbs_table_destroy(expected_table);
}

static program_result round_trip_state(const char *state) {
    write_file("in.csv", state);
    return run_program("simulate", "--state", "in.csv", "--final-state", "out.csv", "--force", "--set",
                       "time.frames=0");
}

START_TEST(state_rows_are_sorted_by_particle_id) {
    round_trip_state("Particle;Closed;rate;q3;q2;q1;vy;vx;y;x\n"
                     "20;TRUE;0,5;7;6;5;4;3;2;1\n"
                     "10;FALSE;1;0;0;0;0;0;-0,25;8\n");
    ck_assert_str_eq(read_file("out.csv"), "x,y,vx,vy,q1,q2,q3,rate,closed\n"
                                           "8,-0.25,0,0,0,0,0,1,0\n"
                                           "1,2,3,4,5,6,7,0.5,1\n");
}

START_TEST(invalid_state_is_rejected) {
    static const char *const cases[][2] = {
        {"x,y\n1,2\n", "in.csv has no column 'vx'"},
        {"x,y,vx,vy,q1,q2,q3,rate,closed\n1,2,3,4,5,6,7,1,2\n", "line 2: closed must be 0 or 1"},
        {"x,y,vx,vy,q1,q2,q3,rate,closed\n1,2,1e60,4,5,6,7,1,0\n", "line 2: vx cannot be 1e+60"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const program_result result = round_trip_state(cases[i][0]);
        ck_assert_int_eq(result.status, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

START_TEST(overwriting_requires_force) {
    write_file("run.h5", "earlier");
    ck_assert_int_eq(run_program("simulate", "--out", ".").status, 2);
    ck_assert_int_eq(run_program("simulate", "--final-state", "run.h5").status, 2);
    ck_assert_str_eq(read_file("run.h5"), "earlier");
    ck_assert_int_eq(run_program("simulate", "--out", ".", "--force", "--set", "time.frames=1").status, 0);
    assert_contains(read_file("run.h5"), "HDF");
    ck_assert_str_eq(read_file("run.saved-1.h5"), "earlier");
}

START_TEST(diverged_run_leaves_no_files) {
    const program_result result =
        run_program("simulate", "--final-state", "end.csv", "--set", "time.frame=8", "--set", "time.substeps=1");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "particle");
    ck_assert_str_eq(list_directory(), "");
}

START_TEST(insufficient_disk_space_is_reported_early) {
    const program_result result =
        run_program("simulate", "--out", ".", "--set", "time.frames=2e9", "--set", "soup.particles=100000");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "--keep");
}

DEFINE_SUITE(simulate, writes_only_requested_outputs, four_steps_from_a_state_match_spm,
             state_rows_are_sorted_by_particle_id, invalid_state_is_rejected, overwriting_requires_force,
             diverged_run_leaves_no_files, insufficient_disk_space_is_reported_early)
