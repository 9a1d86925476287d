#include "support/support.h"

#include "plot/document.h"

static mbs_figure *create_small_figure(const char *label) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.width = 120, .height = 100});
    mbs_plot(mbs_figure_panel(figure, &(mbs_panel_spec){label}),
             &(mbs_layer){MBS_LINE, label, 2, .y = mbs_linear_sequence(0, 1)});
    return figure;
}

START_TEST(user_text_is_escaped) {
    const char *name = "\"><script>&\xff";
    mbs_report *report = mbs_report_new(name, name);
    for (int i = 0; i < 3; i++) {
        mbs_report_add_section(report, name);
    }
    mbs_report_add_text(report, "%s", name);
    mbs_report_add_finding(report, MBS_TONE_CAUTION, name, "%s", name);
    mbs_report_figure(report, create_small_figure(name), "../up", name, "%s", name);
    mbs_report_add_table(report, name, (const char *const[]){name, nullptr});
    mbs_report_add_cell(report, "%s", name);
    mbs_error error;
    assert_ok(mbs_report_write(report, ".", &error));
    const char *page = read_file("report.html");
    ck_assert(g_utf8_validate(page, -1, nullptr));
    ck_assert_ptr_null(strstr(page, "<script"));
    assert_contains(page, "alt=\"&quot;&gt;&lt;script&gt;&amp;");
    assert_contains(page, "</table></div></details>");
    ck_assert_ptr_null(strstr(read_file("figures/---up.svg"), "<script"));
    mbs_report_free(report);
}

START_TEST(figures_are_embedded_and_saved_with_unique_names) {
    mbs_report *report = mbs_report_new("title", nullptr);
    mbs_report_figure(report, create_small_figure("first"), "same", "One", "caption");
    mbs_report_figure(report, nullptr, "none", "None", "caption");
    mbs_report_figure(report, create_small_figure("second"), "Same", "Two", "caption");
    mbs_error error;
    assert_ok(mbs_report_write(report, ".", &error));
    assert_contains(read_file("figures/same.csv"), "first,first,1,1");
    assert_contains(read_file("figures/same-2.csv"), "second,second,1,1");
    ck_assert(g_str_has_prefix(read_file("figures/same-2.png"), "\x89PNG"));
    const char *svg = read_file("figures/same-2.svg");
    g_autofree char *encoded = g_base64_encode((const guchar *)svg, strlen(svg));
    g_autofree char *expected = g_strconcat(",", encoded, "\">\n<figcaption><b>Figure 2. Two.", nullptr);
    ck_assert_ptr_nonnull(strstr(read_file("report.html"), expected));
    mbs_report_free(report);
}

START_TEST(write_fails_if_figure_cannot_be_saved) {
    write_file("figures", "a regular file at the directory's path");
    mbs_report *report = mbs_report_new("title", nullptr);
    mbs_report_figure(report, create_small_figure("a"), "a", "A", "caption");
    mbs_error error;
    ck_assert_int_eq(mbs_report_write(report, ".", &error), MBS_BAD_INPUT);
    assert_contains(error.message, "figures");
    ck_assert(!g_file_test("report.html", G_FILE_TEST_EXISTS));
    mbs_report_free(report);
}

DEFINE_SUITE(report, user_text_is_escaped, figures_are_embedded_and_saved_with_unique_names,
             write_fails_if_figure_cannot_be_saved)
