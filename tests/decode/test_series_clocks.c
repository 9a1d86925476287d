// Clocks, counters and shared columns in tables of series.
#include "decode/clocked_tables.h"
#include "support/support.h"

#include "io/series/dates.h"
#include "io/series_file.h"
#include "mbsoup/data_file.h"

static mbs_series_files read_texts(const char *source_text, const char *target_text) {
    mbs_error error;
    mbs_series_files files;
    write_file("in.csv", source_text);
    write_file("out.csv", target_text);
    assert_ok(mbs_series_files_read("in.csv", "out.csv", &files, &error));
    return files;
}

static mbs_decoding decode_files(const mbs_series_files *files) {
    mbs_error error;
    mbs_decoding decoding;
    const mbs_decode_config config = mbs_decode_get_default_config();
    assert_ok(mbs_decode_series(&files->source, &files->target, &config, &decoding, &error));
    return decoding;
}

// Both series follow a steep trend, which an irregular clock would make predictable.
START_TEST(shared_clocks_give_no_false_positives) {
    constexpr int CASE_COUNT = 8;
    const synthetic_process process = {TRENDING, 0.5, 10, 0, 0.05};
    mbs_random random = mbs_random_create_stream(1, "clocks", 0);
    int detected_count = 0;
    for (int i = 0; i < CASE_COUNT * CLOCK_KIND_COUNT; i++) {
        mbs_error error;
        [[gnu::cleanup(mbs_series_free)]] mbs_series source = {}, target = {};
        assert_ok(synthetic_create_series(&process, &random, 300, 1, &source, &error));
        assert_ok(synthetic_create_series(&process, &random, 300, 1, &target, &error));
        g_autofree char *source_text = format_clocked_table(&source, "a", i % CLOCK_KIND_COUNT, random);
        g_autofree char *target_text = format_clocked_table(&target, "b", i % CLOCK_KIND_COUNT, random);
        [[gnu::cleanup(mbs_series_files_free)]] mbs_series_files files = read_texts(source_text, target_text);
        ck_assert(files.source.column_count == 1 && files.target.column_count == 1);
        [[gnu::cleanup(mbs_decoding_free)]] mbs_decoding decoding = decode_files(&files);
        const mbs_heldout *heldout = &decoding.heldout;
        ck_assert(heldout->outcome != MBS_DECODE_DONE || heldout->detected == (heldout->excess.low > 0));
        detected_count += heldout->detected;
    }
    // The 99.7th percentile of a binomial with 40 trials at 5%.
    ck_assert_int_le(detected_count, 6);
}

START_TEST(rows_are_joined_on_time) {
    static const char *const targets[] = {
        "timestamp,b\n2020-01-13,30\n2020-01-14,10\n2020-01-15,20\n2020-01-16,90\n",
        ",b\n2020-01-13,30\n2020-01-14,10\n2020-01-15,20\n",
        "date,b\n1/15/2020,20\n1/14/2020,10\n1/13/2020,30\n",
        "Datum;b\n13.01.20;30\n14.01.20;10\n15.01.20;20\n",
        "date,b\n20200113,30\n20200114,10\n20200115,20\n",
        "date,b\n43843,30\n43844,10\n43845,20\n",
        "year,month,day,b\n2020,1,13,30\n2020,1,14,10\n2020,1,15,20\n",
        "when,b\n2020-01-13T01:00:00+01:00,30\n2020-01-14T01:00:00+01:00,10\n2020-01-15T01:00:00+01:00,20\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        [[gnu::cleanup(mbs_series_files_free)]] mbs_series_files files =
            read_texts("date,a\n2020-01-12,7\n2020-01-13,3\n2020-01-14,1\n2020-01-15,2\n", targets[i]);
        ck_assert_msg(files.target.frame_count == 3 && files.target.column_count == 1, "%s", targets[i]);
        for (size_t t = 0; t < 3; t++) {
            ck_assert_double_eq(files.target.values[t], 10 * files.source.values[t]);
        }
    }
}

START_TEST(date_formats_agree) {
    static const char *const texts[] = {"2020-04-01",
                                        "2020/4/1",
                                        "4/1/20",
                                        "1-Apr-2020",
                                        "April 1, 2020",
                                        "2020Q2",
                                        "2020-04",
                                        "Apr 2020",
                                        "Wed 1 Apr 2020 12:00 AM",
                                        "2020-03-31T22:00:00-02:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        ck_assert_msg(mbs_parse_date(texts[i], false) == 1585699200, "%s", texts[i]);
    }
    ck_assert_double_eq(mbs_parse_date("1:02:03.5 PM", false), 46923.5);
    ck_assert(isnan(mbs_parse_date("2020-02-30", false)) && isnan(mbs_parse_date("12.5", false)));
}

START_TEST(one_table_gives_even_frames_and_an_interval) {
    static const struct {
        const char *text;
        double interval;
    } cases[] = {
        {"date,a\n2024-01-04,5\n2024-01-05,1\n2024-01-08,2\n2024-01-09,3\n2024-01-10,0\n2024-01-11,4\n", 86400},
        {"time_s,a,subject\n0,5,S1\n0.5,1,S1\n1.5,3,S1\n2,0,S1\n2.5,4,S1\n", 0.5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        [[gnu::cleanup(mbs_series_table_free)]] mbs_series_table table = {};
        write_file("t.csv", cases[i].text);
        assert_ok(mbs_series_table_read("t.csv", &table, &error));
        ck_assert(table.series.frame_count == 6 && table.series.column_count == 1);
        ck_assert_double_eq(table.series.values[2], 2);
        ck_assert_double_eq(table.sampling_interval, cases[i].interval);
        ck_assert_str_eq(table.names[0], "a");
    }
}

START_TEST(shared_columns_are_excluded_but_namesakes_are_not) {
    [[gnu::cleanup(mbs_series_files_free)]] mbs_series_files files =
        read_texts("dose,value\n5,1.5\n2,0.1\n7,3\n", "dose,value\n5,9\n2,4.5\n7,1\n");
    ck_assert(files.source.column_count == 1 && files.target.column_count == 1);
    ck_assert_str_eq(files.names[0], "value");
}

START_TEST(the_span_of_lags_is_selected_before_the_split) {
    const synthetic_process process = {WHITE};
    mbs_random random = mbs_random_create_stream(1, "lags", 0);
    for (size_t lag = 0; lag <= 6; lag += 6) {
        mbs_error error;
        [[gnu::cleanup(mbs_series_files_free)]] mbs_series_files files = {};
        assert_ok(synthetic_create_series(&process, &random, 200, 2, &files.source, &error));
        assert_ok(synthetic_create_series(&process, &random, 200, 1, &files.target, &error));
        synthetic_couple(&files.source, 1.5, lag, &files.target);
        [[gnu::cleanup(mbs_decoding_free)]] mbs_decoding decoding = decode_files(&files);
        const mbs_heldout *heldout = &decoding.heldout;
        ck_assert(heldout->detected && heldout->excess.low > 0);
        ck_assert_int_eq(heldout->before, lag == 0 ? 0 : 8);
        ck_assert_uint_eq(heldout->train_frames + heldout->truth.frame_count, lag == 0 ? 198 : 166);
    }
}

DEFINE_SUITE(series_clocks, shared_clocks_give_no_false_positives, rows_are_joined_on_time, date_formats_agree,
             one_table_gives_even_frames_and_an_interval, shared_columns_are_excluded_but_namesakes_are_not,
             the_span_of_lags_is_selected_before_the_split)
