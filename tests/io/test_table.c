#include "support/support.h"

#include "io/csv_writer.h"
#include "io/output.h"
#include "io/table.h"

#include <math.h>
#include <unistd.h>

static const char *const header_hints[] = {"x", "y", nullptr};

static mbs_table *parse_table(const char *text, const char *const *hints) {
    mbs_error error;
    mbs_table *table = nullptr;
    write_file("t.csv", text);
    ck_assert_msg(mbs_table_read("t.csv", hints, &table, &error) == MBS_OK, "%s in:\n%s", error.message, text);
    return table;
}

static void assert_column(const mbs_table *table, const char *name, const double expected[3], const char *text) {
    mbs_error error;
    size_t column = 0;
    double values[3];
    ck_assert_msg(mbs_table_get_row_count(table) == 3, "%zu rows in:\n%s", mbs_table_get_row_count(table), text);
    ck_assert_msg(mbs_table_require_column(table, name, &column, &error) == MBS_OK &&
                      mbs_table_parse_column(table, column, values, 1, &error) == MBS_OK,
                  "%s in:\n%s", error.message, text);
    for (size_t row = 0; row < 3; row++) {
        ck_assert_msg(values[row] == expected[row], "%g in:\n%s", values[row], text);
    }
}

static const double expected_x[] = {1.5, -2, 0.001}, expected_y[] = {1.234, 40, 6.25};

START_TEST(dialects_parse_identically) {
    static const char *const texts[] = {
        "x,y\n1.5,1.234\n-2,40\n1e-3,6.25\n",
        "x;y\n1,5;1,234\n-2;40\n1E-03;6,25",
        "x\ty\r\n1,5\t1,234\r\n-2\t40\r\n0,001\t6,25\r\n",
        "\xef\xbb\xbf\"X\",\"Y\"\r\"1,5\",\"1,234\"\r\"-2\",\"40\"\r\"0,001\",\"6,25\"\r",
        "y, x\n1.234, 1.5\n\n40, \u22122\n,\n 6.25 , .001\xc2\xa0\n\n",
        "Tracks of day 3\n\nx,y\n1.5,1.234\n-2,40\n1e-3,6.25\n",
        "Tracks; day 3, dish 2, as counted\n\nx,y\n1.5,1.234\n-2,40\n1e-3,6.25\n",
        "Results,,\nDate,3 May,\n,,\nx,y,\n1.5,1.234,\n-2,40,\n1e-3,6.25,\n",
        ",x,y\n0,1.5,1.234\n1,-2,40\n2,1e-3,6.25\n",
        ",Unnamed: 0,x,y\n0,0,1.5,1.234\n1,1,-2,40\n2,2,1e-3,6.25\n",
        "sep=;\nx;y\n1.5;1.234\n-2;40\n1e-3;6.25\n",
        "# made by numpy\n# x y\n  1.5  1.234\n   -2     40\n# halfway\n1e-3   6.25\n",
        "x (\xc2\xb5m),,y [s]\n1.5,,1.234\n-2,,40\n1e-3,,6.25\n",
        "x,y\n(\xc2\xb5m),[s]\n1.5,1.234\n-2,40\n1e-3,6.25\n",
        "#x y\n1.5 1.234\n-2 40\n1e-3 6.25\n",
        "\"x\" \"y\"\n\"1\" 1.5 1.234\n\"2\" -2 40\n\"5\" 1e-3 6.25\n",
        "x\ty\n1\t1.5\t1.234\n2\t-2\t40\n3\t1e-3\t6.25\n",
        "x (\xb5m),y\n1.5,1.234\n-2,40\n1e-3,6.25\n",
        "x|y\n1.5|1.234\n-2|40\n1e-3|6.25\n",
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(texts); i++) {
        mbs_table *table = parse_table(texts[i / 2], i % 2 ? header_hints : nullptr);
        ck_assert_msg(mbs_table_get_column_count(table) == 2, "%s", texts[i / 2]);
        assert_column(table, "x", expected_x, texts[i / 2]);
        assert_column(table, "y", expected_y, texts[i / 2]);
        mbs_table_destroy(table);
    }
}

START_TEST(utf16_reads_like_utf8) {
    mbs_error error;
    gsize size = 0;
    g_autofree char *bytes =
        g_convert("x\ty\r\n1.5\t1.234\r\n-2\t40\r\n0.001\t6.25\r\n", -1, "UTF-16", "UTF-8", nullptr, &size, nullptr);
    assert_ok(mbs_output_write("t.txt", bytes, size, &error));
    mbs_table *table = nullptr;
    assert_ok(mbs_table_read("t.txt", nullptr, &table, &error));
    assert_column(table, "y", expected_y, "UTF-16");
    mbs_table_destroy(table);
}

START_TEST(header_row_is_detected) {
    static const struct {
        const char *text, *first_name;
        size_t rows;
    } cases[] = {
        {"0,1\n1,2\n", "column 1", 2},
        {"0,1,2\n0.5,1,2\n", "0", 1},
        {",0,1\n0,0,1\n1,1,0\n", "0", 2},
        {"a,b,0.5\nb,c,1\n", "column 1", 2},
        {"time,1,2\n0,5,6\n", "time", 1},
        {"a,b\nb,c\n\nc,d\n", "a", 2},
        {"# From To\n1 2\n2 3\n", "From", 2},
        {"my series\n1.5\n2\n", "my series", 2},
        {"#,x\n1,2\n", "#", 1},
        {"from,to\n#one,#two\n", "from", 1},
        {"nan,nan\n1,2\n", "column 1", 2},
        {"a,b\nb,c\n\nc,d\nd,1\n", "a", 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_table *table = parse_table(cases[i].text, nullptr);
        ck_assert_str_eq(mbs_table_get_column_name(table, 0), cases[i].first_name);
        ck_assert_msg(mbs_table_get_row_count(table) == cases[i].rows, "%s", cases[i].text);
        mbs_table_destroy(table);
    }
}

START_TEST(rows_keep_their_labels_and_lines) {
    mbs_table *table = parse_table("Title\n\n,name,x\nr1,\"two\nlines\",1\n\nr2,b,2\n", nullptr);
    ck_assert_str_eq(mbs_table_get_row_label(table, 1), "r2");
    ck_assert_str_eq(mbs_table_get_text(table, 0, 0), "two\nlines");
    ck_assert_uint_eq(mbs_table_get_line_number(table, 0), 4);
    ck_assert_uint_eq(mbs_table_get_line_number(table, 1), 7);
    mbs_table_destroy(table);
}

static mbs_status parse_all_columns(const char *path, mbs_error *error) {
    mbs_table *table = nullptr;
    mbs_status status = mbs_table_read(path, nullptr, &table, error);
    double numbers[8];
    for (size_t column = 0; status == MBS_OK && column < mbs_table_get_column_count(table); column++) {
        status = mbs_table_parse_column(table, column, numbers, 1, error);
    }
    mbs_table_destroy(table);
    return status;
}

START_TEST(errors_report_the_cause_and_line_number) {
    static const char *const cases[][2] = {
        {"", "t.csv, line 1: there are no rows"},
        {"x,y\n", "line 1: there are no rows"},
        {"x,y\n1,2\n3,\n", "t.csv, line 3: column y has no value"},
        {"x,y\n1,2\n\n3,NA\n", "line 4: 'NA' in column y is a missing value"},
        {"x,y\n1,-inf\n", "line 2: '-inf' in column y is not finite"},
        {"x,y\n1,1e999\n", "is not finite"},
        {"x,y\n1,0x10\n", "is not a number"},
        {"x;y\n1;1,234\n", "line 2: '1,234' in column y is ambiguous"},
        {"x;y\n1,5;1.234\n", "'1.234' in column y is ambiguous"},
        {"x;y\n1,5;2.5\n", "one decimal mark"},
        {"x,y\n1,\"1,234.5\"\n", "thousands"},
        {"x,y\n1,2\n1,2\n1,2,3\n", "line 4: there are 3 cells here but 2 on line 1"},
        {"x\n1,5\n2,5\n", "line 2: there are 2 cells here but 1 on line 1"},
        {"1,2\n1,2,3\n4,5,6\n", "line 2: there are 3 cells"},
        {"x,x\n1,2\n", "two columns are named 'x'"},
        {"x,,y\n1,2,3\n", "column 2 has values but no name"},
        {"x,y\n1,2\n\"3,4\n5,6\n", "line 3: a quotation mark is never closed"},
        {"x,y\n1,2\n#N/A,\n", "line 3: '#N/A' in column x is a missing value"},
        {"x,y\n\xc3\xa9,caf\xe9\n", "line 2: this is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        write_file("t.csv", cases[i][0]);
        ck_assert_msg(parse_all_columns("t.csv", &error) == MBS_BAD_INPUT, "%s", cases[i][0]);
        assert_contains(error.message, cases[i][1]);
    }
}

START_TEST(oversized_file_is_rejected_without_reading) {
    mbs_error error;
    write_file("t.csv", "");
    ck_assert_int_eq(truncate("t.csv", (off_t)3 << 30), 0);
    ck_assert_int_eq(parse_all_columns("t.csv", &error), MBS_BAD_INPUT);
    assert_contains(error.message, "limit of 2048 MiB");
}

START_TEST(escaped_text_round_trips) {
    static const char *const texts[] = {"=1+1", "@sum", "-a", "a,\"b\";c", "-3", "# b", nullptr};
    mbs_error error;
    mbs_output output;
    assert_ok(mbs_output_open("t.csv", &output, &error));
    mbs_csv csv = {output.file};
    mbs_csv_write_row(&csv, (const char *const[]){"a", "b", "c", "d", "e", "f", nullptr});
    mbs_csv_write_row(&csv, texts);
    assert_ok(mbs_output_commit(&output, &error));
    assert_contains(read_file("t.csv"), "\n'=1+1,'@sum,'-a,\"a,\"\"b\"\";c\",-3,# b\n");
    mbs_table *table = parse_table(read_file("t.csv"), nullptr);
    for (size_t i = 0; texts[i] != nullptr; i++) {
        ck_assert_str_eq(mbs_table_get_text(table, 0, i), texts[i]);
    }
    mbs_table_destroy(table);
}

START_TEST(numbers_round_trip_exactly) {
    constexpr int ROW_COUNT = 5000;
    mbs_error error;
    mbs_output output;
    assert_ok(mbs_output_open("t.csv", &output, &error));
    mbs_csv csv = {output.file};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static double values[ROW_COUNT];
    for (size_t row = 0; row < ROW_COUNT; row++) {
        values[row] = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -40, 60));
        mbs_csv_write_double(&csv, values[row]);
        mbs_csv_write_float(&csv, (float)values[row]);
        mbs_csv_write_integer(&csv, (int64_t)values[row] + 1);
        mbs_csv_end_row(&csv);
    }
    assert_ok(mbs_output_commit(&output, &error));
    mbs_table *table = parse_table(read_file("t.csv"), nullptr);
    size_t exact_count = 0;
    for (size_t row = 0; row < ROW_COUNT; row++) {
        double as_double = 0;
        double as_float = 0;
        int64_t as_integer = 0;
        ck_assert_int_eq(mbs_table_parse_number(table, row, 0, &as_double, nullptr), MBS_OK);
        ck_assert_int_eq(mbs_table_parse_number(table, row, 1, &as_float, nullptr), MBS_OK);
        ck_assert_int_eq(mbs_table_parse_integer(table, row, 2, &as_integer, nullptr), MBS_OK);
        exact_count +=
            as_double == values[row] && (float)as_float == (float)values[row] && as_integer == (int64_t)values[row] + 1;
    }
    ck_assert_uint_eq(exact_count, ROW_COUNT);
    mbs_table_destroy(table);
}

DEFINE_SUITE(table, dialects_parse_identically, utf16_reads_like_utf8, header_row_is_detected,
             rows_keep_their_labels_and_lines, errors_report_the_cause_and_line_number,
             oversized_file_is_rejected_without_reading, escaped_text_round_trips, numbers_round_trip_exactly)
