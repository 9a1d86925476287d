#include "plot/document.h"

#include "core/fail.h"
#include "core/parallel.h"
#include "io/output.h"
#include "plot/document_style.h"

#include <glib.h>

typedef struct figure_entry {
    mbs_figure *figure;
    char *name;
    size_t offset; // in `body`, at which the encoded image is inserted
} figure_entry;

struct mbs_report {
    GString *head, *contents, *body;
    GArray *figures;
    unsigned section_count;
    size_t column_count, cell_count; // of the open table; column_count is 0 if none is open
    bool collapsed;
    bool pdf;
};

// Appends `text`, escaped, between the markup `prefix` and `suffix`.
static void append_text(GString *html, const char *prefix, const char *text, const char *suffix) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append_printf(html, "%s%s%s", prefix, escaped, suffix);
}

// Appends the calling function's format and arguments as text.
#define APPEND_FORMATTED(html, prefix, format, suffix)                                                                 \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        g_autofree char *formatted = g_strdup_vprintf(format, arguments);                                              \
        va_end(arguments);                                                                                             \
        append_text(html, prefix, formatted, suffix);                                                                  \
    } while (0)

static const char *get_table_closing_tags(const mbs_report *report) {
    return report->column_count == 0 ? "" : report->collapsed ? "</table></div></details>\n" : "</table></div>\n";
}

// Closes any open table and returns the body.
static GString *begin_block(mbs_report *report) {
    g_string_append(report->body, get_table_closing_tags(report));
    report->column_count = 0;
    return report->body;
}

mbs_report *mbs_report_new(const char *title, const char *subtitle) {
    mbs_report *report = g_new(mbs_report, 1);
    *report =
        (mbs_report){g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"),
                     g_string_new(nullptr), g_string_new(nullptr), g_array_new(FALSE, FALSE, sizeof(figure_entry))};
    append_text(report->head, "<title>", title, "</title>\n");
    g_string_append_printf(report->head, "<style>\n%s</style>\n<main>\n<header>\n", report_style);
    append_text(report->head, "<h1>", title, "</h1>\n");
    if (subtitle != nullptr) {
        append_text(report->head, "<p>", subtitle, "</p>\n");
    }
    g_string_append(report->head, "</header>\n");
    return report;
}

void mbs_report_free(mbs_report *report) {
    if (report == nullptr) {
        return;
    }
    for (size_t i = 0; i < report->figures->len; i++) {
        const figure_entry *entry = &g_array_index(report->figures, figure_entry, i);
        mbs_figure_free(entry->figure);
        g_free(entry->name);
    }
    g_array_unref(report->figures);
    g_string_free(report->head, TRUE);
    g_string_free(report->contents, TRUE);
    g_string_free(report->body, TRUE);
    g_free(report);
}

void mbs_report_add_section(mbs_report *report, const char *heading) {
    report->section_count++;
    g_string_append_printf(report->contents, "<a href=\"#section-%u\"", report->section_count);
    append_text(report->contents, ">", heading, "</a>\n");
    g_string_append_printf(begin_block(report), "<h2 id=\"section-%u\"", report->section_count);
    append_text(report->body, ">", heading, "</h2>\n");
}

void mbs_report_add_text(mbs_report *report, const char *format, ...) {
    APPEND_FORMATTED(begin_block(report), "<p>", format, "</p>\n");
}

void mbs_report_add_finding(mbs_report *report, mbs_tone tone, const char *headline, const char *format, ...) {
    static const char *const classes[] = {"neutral", "positive", "caution"};
    g_string_append_printf(begin_block(report), "<p class=\"finding %s\">", classes[tone]);
    append_text(report->body, "<b>", headline, "</b>");
    APPEND_FORMATTED(report->body, "", format, "</p>\n");
}

void mbs_report_add_table(mbs_report *report, const char *summary, const char *const *headings) {
    GString *html = begin_block(report);
    report->collapsed = summary != nullptr;
    report->cell_count = 0;
    if (report->collapsed) {
        append_text(html, "<details><summary>", summary, "</summary>\n");
    }
    g_string_append(html, "<div class=\"table\"><table>\n<tr>");
    for (; headings[report->column_count] != nullptr; report->column_count++) {
        append_text(html, "<th>", headings[report->column_count], "</th>\n");
    }
}

void mbs_report_add_cell(mbs_report *report, const char *format, ...) {
    const bool starts_row = report->cell_count++ % report->column_count == 0;
    APPEND_FORMATTED(report->body, starts_row ? "\n<tr><td>" : "<td>", format, "</td>");
}

static const mbs_figure_format saved_formats[] = {MBS_FORMAT_SVG, MBS_FORMAT_PNG, MBS_FORMAT_CSV, MBS_FORMAT_PDF};

static size_t count_formats(const mbs_report *report) {
    return G_N_ELEMENTS(saved_formats) - (report->pdf ? 0 : 1);
}

void mbs_report_set_pdf_output(mbs_report *report, bool enabled) {
    report->pdf = enabled;
}

// Returns a lower-case stem that is safe in paths and URLs and unique within the report.
static char *make_file_stem(const mbs_report *report, const char *name) {
    char *stem = g_strcanon(g_ascii_strdown(name, -1), G_CSET_a_2_z G_CSET_DIGITS, '-');
    for (size_t i = 0; i < report->figures->len; i++) {
        if (strcmp(stem, g_array_index(report->figures, figure_entry, i).name) == 0) {
            g_autofree char *duplicate = stem;
            g_autofree char *numbered = g_strdup_printf("%s-%u", duplicate, report->figures->len + 1);
            return make_file_stem(report, numbered);
        }
    }
    return stem;
}

void mbs_report_figure(mbs_report *report, mbs_figure *figure, const char *name, const char *title,
                       const char *caption_format, ...) {
    if (figure == nullptr) {
        return;
    }
    GString *html = begin_block(report);
    const mbs_viewport page = mbs_figure_get_page(figure, 1.2);
    g_string_append_printf(html, "<figure><img width=\"%.0f\" height=\"%.0f\"", page.width, page.height);
    append_text(html, " alt=\"", title, "\" src=\"data:image/svg+xml;base64,");
    const figure_entry entry = {figure, make_file_stem(report, name), html->len};
    g_array_append_val(report->figures, entry);
    g_string_append_printf(html, "\">\n<figcaption><b>Figure %u. ", report->figures->len);
    append_text(html, "", title, g_str_has_suffix(title, "?") || g_str_has_suffix(title, ".") ? "</b> " : ".</b> ");
    APPEND_FORMATTED(html, "", caption_format, " <span class=\"files\">");
    for (size_t i = 0; i < count_formats(report); i++) {
        const char *extension = mbs_get_format_extension(saved_formats[i]);
        g_string_append_printf(html, "<a href=\"figures/%s.%s\">%s</a>", entry.name, extension, extension);
    }
    g_string_append(html, "</span></figcaption></figure>\n");
}

// The result of saving one figure in one format.
typedef struct save_result {
    mbs_error error;
    char *embedded; // base64 of the SVG; nullptr for other formats
} save_result;

static mbs_status save_figure(const figure_entry *entry, mbs_figure_format format, const char *directory,
                              save_result *result) {
    g_autofree char *path =
        g_strdup_printf("%s/figures/%s.%s", directory, entry->name, mbs_get_format_extension(format));
    if (format != MBS_FORMAT_SVG) {
        return mbs_figure_save(entry->figure, path, &result->error);
    }
    g_autoptr(GBytes) bytes = nullptr;
    MBS_TRY(mbs_figure_encode(entry->figure, format, &bytes, &result->error));
    gsize size = 0;
    const guchar *data = g_bytes_get_data(bytes, &size);
    result->embedded = g_base64_encode(data, size);
    return mbs_output_write(path, data, size, &result->error);
}

// The first elements of `results` are those of each figure's SVG.
static mbs_status write_page(const mbs_report *report, const save_result *results, const char *directory,
                             mbs_error *error) {
    g_autofree char *path = g_build_filename(directory, "report.html", nullptr);
    mbs_output page;
    MBS_TRY(mbs_output_open(path, &page, error));
    fputs(report->head->str, page.file);
    if (report->section_count > 2) {
        fprintf(page.file, "<nav>\n%s</nav>\n", report->contents->str);
    }
    size_t written = 0;
    for (size_t i = 0; i < report->figures->len; i++) {
        const size_t offset = g_array_index(report->figures, figure_entry, i).offset;
        fwrite(report->body->str + written, 1, offset - written, page.file);
        fputs(results[i].embedded, page.file);
        written = offset;
    }
    fprintf(page.file, "%s%s<footer>Generated by mbsoup " MBS_VERSION ".</footer>\n</main>\n</html>\n",
            report->body->str + written, get_table_closing_tags(report));
    return mbs_output_commit(&page, error);
}

typedef struct save_context {
    const mbs_report *report;
    const char *directory;
    save_result *results; // [format][figure]
} save_context;

static void run_save_task(void *data, size_t index) {
    const save_context *context = data;
    const GArray *figures = context->report->figures;
    save_result *result = &context->results[index];
    result->error.status = save_figure(&g_array_index(figures, figure_entry, index % figures->len),
                                       saved_formats[index / figures->len], context->directory, result);
}

mbs_status mbs_report_write(const mbs_report *report, const char *directory, mbs_error *error) {
    const size_t figure_count = report->figures->len;
    const size_t count = figure_count * count_formats(report);
    g_autofree save_result *results = g_new0(save_result, count + 1);
    mbs_parallel_for(count, run_save_task, &(save_context){report, directory, results});
    size_t first_failure = 0;
    while (first_failure < count && results[first_failure].error.status == MBS_OK) {
        first_failure++;
    }
    const mbs_error *cause = &results[first_failure].error;
    const mbs_status status = first_failure < count ? MBS_FAIL(error, cause->status, "%s", cause->message)
                                                    : write_page(report, results, directory, error);
    for (size_t i = 0; i < figure_count; i++) {
        g_free(results[i].embedded);
    }
    return status;
}
