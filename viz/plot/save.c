// Encodes and saves figures.
#include "core/fail.h"
#include "io/output.h"
#include "plot/model.h"
#include "plot/png.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

// At the default width, a figure is 7.5 inches wide and its PNG has 192 pixels per inch.
constexpr double POINTS_PER_UNIT = 0.75;
constexpr double PIXELS_PER_UNIT = 2;

const char *mbs_get_format_extension(mbs_figure_format format) {
    static const char *const extensions[] = {"png", "svg", "pdf", "csv"};
    return extensions[format];
}

mbs_viewport mbs_figure_get_page(const mbs_figure *figure, double scale) {
    const double rows = (double)mbs_figure_count_rows(figure);
    const double default_height = rows <= 1 ? 320 : rows * (figure->spec.columns == 1 ? 170 : 250);
    const double height = figure->spec.height > 0 ? figure->spec.height : default_height;
    return (mbs_viewport){0, 0, ceil(figure->spec.width * scale), ceil(height * scale), scale};
}

static cairo_status_t paint_page(const mbs_figure *figure, cairo_surface_t *surface, const mbs_viewport *page) {
    cairo_t *cr = cairo_create(surface);
    mbs_theme_set_source(cr, page->theme, MBS_COLOUR_BACKGROUND, 1);
    cairo_paint(cr);
    mbs_figure_draw(figure, cr, page);
    const cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    return status;
}

static cairo_status_t encode_png(const mbs_figure *figure, GBytes **bytes) {
    const mbs_viewport page = mbs_figure_get_page(figure, PIXELS_PER_UNIT);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)page.width, (int)page.height);
    const cairo_status_t status = paint_page(figure, image, &page);
    *bytes = status == CAIRO_STATUS_SUCCESS ? mbs_png_encode(image) : nullptr;
    cairo_surface_destroy(image);
    return status;
}

static cairo_status_t append_bytes(void *file, const unsigned char *data, unsigned int length) {
    g_string_append_len(file, (const char *)data, length);
    return CAIRO_STATUS_SUCCESS;
}

static gboolean renumber_id(const GMatchInfo *match, GString *result, gpointer numbers) {
    char *id = g_match_info_fetch(match, 0);
    const guint existing = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, id));
    const guint number = existing > 0 ? existing : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, id, GUINT_TO_POINTER(number));
    g_string_append_printf(result, "%u", number);
    return FALSE;
}

// Cairo draws surface ids from a process-wide counter, so they must be renumbered for reproducible
// output.
static void normalize_svg_ids(GString *svg) {
    g_autoptr(GRegex) ids = g_regex_new("[\"#](?:surface|image|source)-?\\K\\d+", G_REGEX_RAW, 0, nullptr);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *normalized =
        g_regex_replace_eval(ids, svg->str, (gssize)svg->len, 0, 0, renumber_id, numbers, nullptr);
    g_string_assign(svg, normalized);
}

static cairo_status_t encode_vector(const mbs_figure *figure, mbs_figure_format format, GBytes **bytes) {
    const mbs_viewport page = mbs_figure_get_page(figure, POINTS_PER_UNIT);
    GString *file = g_string_new(nullptr);
    cairo_surface_t *surface = format == MBS_FORMAT_SVG
                                   ? cairo_svg_surface_create_for_stream(append_bytes, file, page.width, page.height)
                                   : cairo_pdf_surface_create_for_stream(append_bytes, file, page.width, page.height);
    if (format == MBS_FORMAT_SVG) {
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    }
    cairo_status_t status = paint_page(figure, surface, &page);
    cairo_surface_finish(surface);
    status = status == CAIRO_STATUS_SUCCESS ? cairo_surface_status(surface) : status;
    cairo_surface_destroy(surface);
    if (format == MBS_FORMAT_SVG) {
        normalize_svg_ids(file);
    }
    *bytes = g_string_free_to_bytes(file);
    return status;
}

mbs_status mbs_figure_encode(const mbs_figure *figure, mbs_figure_format format, GBytes **bytes, mbs_error *error) {
    const cairo_status_t status =
        format == MBS_FORMAT_PNG ? encode_png(figure, bytes) : encode_vector(figure, format, bytes);
    if (status != CAIRO_STATUS_SUCCESS) {
        g_clear_pointer(bytes, g_bytes_unref);
        return MBS_FAIL(error, MBS_FAILURE, "cannot draw a figure: %s", cairo_status_to_string(status));
    }
    return MBS_OK;
}

mbs_status mbs_figure_save(const mbs_figure *figure, const char *path, mbs_error *error) {
    const char *dot = strrchr(path, '.');
    for (mbs_figure_format format = 0; dot != nullptr && format < MBS_FORMAT_COUNT; format++) {
        if (g_ascii_strcasecmp(dot + 1, mbs_get_format_extension(format)) != 0) {
            continue;
        }
        if (format == MBS_FORMAT_CSV) {
            return mbs_figure_save_csv(figure, path, error);
        }
        g_autoptr(GBytes) bytes = nullptr;
        MBS_TRY(mbs_figure_encode(figure, format, &bytes, error));
        return mbs_output_write(path, g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), error);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "'%s' must end in .png, .svg, .pdf or .csv", path);
}
