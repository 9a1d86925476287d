#include "support/support.h"

#include "mbsoup/data_file.h"

#include <jansson.h>

static const char spending_path[] = SOURCE_DIR "/examples/data/us-spending.csv";
static const char people_path[] = SOURCE_DIR "/examples/data/us-people.csv";

static mbs_status read_series_texts(const char *source_text, const char *target_text, mbs_series_files *files,
                                    mbs_error *error) {
    write_file("in.csv", source_text);
    write_file("out.csv", target_text);
    return mbs_series_files_read("in.csv", "out.csv", files, error);
}

START_TEST(coordinates_are_grouped_and_rows_sorted_by_time) {
    mbs_error error;
    mbs_series_files files;
    assert_ok(read_series_texts("Time;a_x;a_y\r\n0,5;2;0\r\n0;1,5;0\r\n1;3;0\r\n",
                                "B_Y,lone_x,time,b_x,c_x,c_z,c_y\n6,0,1,3,0,9,0\n4,0,0,1,0,7,0\n5,0,0.5,2,0,8,0\n",
                                &files, &error));
    ck_assert_uint_eq(files.source.signal_count, 2);
    static const double sorted[] = {1.5, 2, 3}, paired[] = {1, 2, 3, 4, 5, 6};
    for (size_t t = 0; t < 3; t++) {
        ck_assert_double_eq(files.source.values[t], sorted[t]);
    }
    const mbs_signal *signals = files.target.signals;
    ck_assert_uint_eq(files.target.signal_count, 3);
    ck_assert(!signals[0].is_position && signals[1].is_position && signals[2].width == 3);
    ck_assert_str_eq(files.names[0], "lone_x");
    ck_assert_str_eq(files.names[1], "b");
    for (size_t i = 0; i < 6; i++) {
        ck_assert_double_eq(mbs_series_get_column(&files.target, 1)[i], paired[i]);
    }
    ck_assert_double_eq(mbs_series_get_column(&files.target, 5)[0], 7);
    assert_contains(files.notes, "column 'Time' is the time");
    mbs_series_files_free(&files);
}

START_TEST(temperature_column_is_not_parsed_as_time) {
    mbs_error error;
    mbs_series_files files;
    assert_ok(read_series_texts("T,a\n20.5,1\n20.1,2\n27,3\n", "t,b\n0,1\n1,2\n2,3\n", &files, &error));
    ck_assert_uint_eq(files.source.column_count, 2);
    ck_assert_uint_eq(files.target.column_count, 1);
    mbs_series_files_free(&files);
}

START_TEST(text_columns_are_ignored_with_a_note) {
    mbs_error error;
    mbs_series_files files;
    assert_ok(read_series_texts("a,Remarks\n1,checked\n2,\n", "Cell X,Cell Y\n0,1\n1,2\n", &files, &error));
    ck_assert_uint_eq(files.source.column_count, 1);
    ck_assert(files.target.signal_count == 1 && files.target.signals[0].is_position);
    assert_contains(files.notes, "'Remarks' holds no numbers");
    mbs_series_files_free(&files);
}

START_TEST(misaligned_tables_are_rejected) {
    static const char *const cases[][3] = {
        {"a\n1\n2\n", "b\n1\n", "in.csv has 2 rows but out.csv has 1"},
        {"a,b\n1,2\n2,NA\n", "b\n1\n2\n", "in.csv, line 3"},
        {"frame,a\n0,1\n1,1\n2,1\n3,1\n50,1\n", "b\n1\n2\n3\n4\n5\n", "line 6: frame 50 follows 3"},
        {"frame,a\n0,1\n0,2\n", "b\n1\n2\n", "frame 0 occurs twice"},
        {"frame,a\n0,1\n1,2\n", "frame,b\n5,1\n6,2\n", "only 0 times in common"},
        {"date,a\nspring,1\nautumn,2\n", "date,b\nautumn,1\nspring,2\n", "date is autumn here"},
        {"date,a\n2024-01-02,1\n2024-01-01,2\n", "b\n1\n2\n", "out.csv has no time column"},
        {"a\n1\n2\n", "a\n1\n2\n", "also in the other table"},
        {"date,a\n2024-01-01,1\n2024-01-02,2\nTotal,3\n", "b\n1\n5\n2\n", "'Total' in column date is not a time"},
        {"frame\n0\n1\n", "b\n1\n2\n", "no series"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_series_files files;
        ck_assert_int_eq(read_series_texts(cases[i][0], cases[i][1], &files, &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
    }
}

START_TEST(the_worked_example_gives_a_result_and_a_report) {
    const program_result run = run_program("decode", spending_path, people_path, "--json", "--out", "result", "--set",
                                           "decode.lead=on", "--set", "decode.before=0", "--set", "decode.after=0");
    ck_assert_int_eq(run.status, 0);
    json_auto_t *result = json_loads(run.out, 0, nullptr);
    double p[2];
    double population_r = 0;
    double ignored = 0;
    ck_assert_int_eq(json_unpack(result, "{s:{s:f, s:f, s:{s:[f, f], s:[f, f]}}}", "decoding", "heldout_r", &ignored,
                                 "p", &ignored, "targets", "p", &p[0], &p[1], "r", &ignored, &population_r),
                     0);
    ck_assert(p[0] <= 0.05 && p[1] > 0.05 && population_r > 0.9);
    assert_contains(read_file("result/report.html"), "unemployment");
    assert_contains(read_file("result/figures/probes.csv"), "90% CI");
    ck_assert_int_eq(run_program("decode", spending_path, people_path, "--out", "result").status, 2);
}

START_TEST(short_series_report_an_outcome) {
    write_file("short.csv", "a\n1\n2\n");
    write_file("target.csv", "b\n3\n1\n");
    const program_result run = run_program("decode", "short.csv", "target.csv", "--out", "result");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "too short");
    assert_contains(read_file("result/result.json"), "\"p\": null");
}

DEFINE_SUITE(decode_command, coordinates_are_grouped_and_rows_sorted_by_time, temperature_column_is_not_parsed_as_time,
             text_columns_are_ignored_with_a_note, misaligned_tables_are_rejected,
             the_worked_example_gives_a_result_and_a_report, short_series_report_an_outcome)
