#include "plot/canvas.h"

#include "plot/text.h"

#include <math.h>

mbs_canvas mbs_canvas_begin(cairo_t *cr, const mbs_viewport *viewport) {
    const double scale = viewport->scale > 0 ? viewport->scale : 1;
    cairo_save(cr);
    cairo_new_path(cr);
    cairo_translate(cr, viewport->x, viewport->y);
    cairo_scale(cr, scale, scale);
    cairo_surface_t *target = cairo_get_target(cr);
    const cairo_surface_type_t type = cairo_surface_get_type(target);
    mbs_canvas canvas = {cr,
                         viewport->theme,
                         viewport->width / scale,
                         viewport->height / scale,
                         type == CAIRO_SURFACE_TYPE_SVG || type == CAIRO_SURFACE_TYPE_PDF,
                         0.5};
    if (!canvas.is_vector) {
        double dx = 1;
        double dy = 0;
        double device_scale[2];
        cairo_user_to_device_distance(cr, &dx, &dy);
        cairo_surface_get_device_scale(target, &device_scale[0], &device_scale[1]);
        canvas.pixel_size = 1 / (hypot(dx, dy) * device_scale[0]);
    }
    mbs_canvas_clip_rect(&canvas, (mbs_rect){0, 0, canvas.width, canvas.height});

    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    // Cairo caches a font with the hinting that any thread first requested, so a report's SVGs and
    // PNGs must request the same. The PNGs' resolution is high enough to need none.
    const bool high_resolution = canvas.is_vector || canvas.pixel_size <= 0.5;
    cairo_font_options_set_hint_style(options, high_resolution ? CAIRO_HINT_STYLE_NONE : CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);
    cairo_set_dash(cr, nullptr, 0, 0);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_BUTT);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    return canvas;
}

void mbs_canvas_end(const mbs_canvas *canvas) {
    cairo_restore(canvas->cr);
}

mbs_rect mbs_canvas_snap_rect(const mbs_canvas *canvas, mbs_rect rect) {
    if (canvas->is_vector) {
        return rect;
    }
    const double pixel = canvas->pixel_size;
    double left = 0;
    double top = 0;
    cairo_device_to_user(canvas->cr, &left, &top);
    const double x = left + round((rect.x - left) / pixel) * pixel;
    const double y = top + round((rect.y - top) / pixel) * pixel;
    return (mbs_rect){x, y, round((rect.x + rect.width - x) / pixel) * pixel,
                      round((rect.y + rect.height - y) / pixel) * pixel};
}

void mbs_canvas_clip_rect(const mbs_canvas *canvas, mbs_rect rect) {
    const mbs_rect clip = mbs_canvas_snap_rect(canvas, rect);
    cairo_rectangle(canvas->cr, clip.x, clip.y, clip.width, clip.height);
    cairo_clip(canvas->cr);
}

void mbs_canvas_draw_hairline(const mbs_canvas *canvas, mbs_colour colour, double x, double y, double x2, double y2) {
    const double pixel = canvas->pixel_size;
    const double thickness = canvas->is_vector ? 0.8 : fmax(round(0.8 / pixel), 1) * pixel;
    const mbs_rect line =
        mbs_canvas_snap_rect(canvas, (mbs_rect){fmin(x, x2) - thickness / 2, fmin(y, y2) - thickness / 2,
                                                fabs(x2 - x) + thickness, fabs(y2 - y) + thickness});
    mbs_theme_set_source(canvas->cr, canvas->theme, colour, 1);
    cairo_rectangle(canvas->cr, line.x, line.y, line.width, line.height);
    cairo_fill(canvas->cr);
}

// Latin, Greek, Cyrillic and the symbols in these ranges need no shaping, and DejaVu Sans has them.
// Drawing them directly saves setting up a shaper for every tick label.
static bool needs_shaping(const char *text) {
    static const gunichar simple_ranges[][2] = {{0, 0x24f},       {0x391, 0x3ce},   {0x400, 0x45f},  {0x2010, 0x2027},
                                                {0x2070, 0x208e}, {0x2190, 0x22ff}, {0x25a0, 0x25ff}};
    for (const bool is_valid = g_utf8_validate(text, -1, nullptr); is_valid && *text != '\0';
         text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        size_t range = 0;
        while (range < G_N_ELEMENTS(simple_ranges) && character > simple_ranges[range][1]) {
            range++;
        }
        if (range == G_N_ELEMENTS(simple_ranges) || character < simple_ranges[range][0]) {
            return true;
        }
    }
    return false;
}

// `font` must be selected.
static double measure_text(cairo_t *cr, const mbs_font *font, const char *text) {
    if (needs_shaping(text)) {
        return mbs_text_measure_shaped(cr, font->size, font->bold, text);
    }
    cairo_text_extents_t extents;
    cairo_text_extents(cr, text, &extents);
    return extents.x_advance;
}

double mbs_canvas_measure_text(const mbs_canvas *canvas, const mbs_font *font, const char *text) {
    mbs_text_select_font(canvas->cr, font->size, font->bold);
    const double width = text != nullptr ? measure_text(canvas->cr, font, text) : 0;
    return font->max_width > 0 ? fmin(width, font->max_width) : width;
}

// Returns the longest prefix of `text` that fits in font->max_width with an ellipsis appended.
static char *truncate_text(cairo_t *cr, const mbs_font *font, const char *text) {
    glong length = (glong)((double)g_utf8_strlen(text, -1) * font->max_width / measure_text(cr, font, text));
    for (;; length--) {
        g_autofree char *prefix = g_utf8_substring(text, 0, length);
        char *result = g_strconcat(prefix, "…", nullptr);
        if (length == 0 || measure_text(cr, font, result) <= font->max_width) {
            return result;
        }
        g_free(result);
    }
}

void mbs_canvas_draw_text(const mbs_canvas *canvas, const mbs_font *font, double x, double y, const char *text) {
    if (text == nullptr) {
        return;
    }
    cairo_t *cr = canvas->cr;
    cairo_save(cr);
    cairo_translate(cr, x, y);
    cairo_rotate(cr, -font->angle);
    mbs_text_select_font(cr, font->size, font->bold);
    mbs_font fitted = *font;
    double width = measure_text(cr, &fitted, text);
    while (font->max_width > 0 && width > font->max_width && fitted.size - 1 >= 0.8 * font->size) {
        cairo_set_font_size(cr, --fitted.size);
        width = measure_text(cr, &fitted, text);
    }
    g_autofree char *truncated = nullptr;
    if (font->max_width > 0 && width > font->max_width) {
        truncated = truncate_text(cr, &fitted, text);
        text = truncated;
        width = measure_text(cr, &fitted, text);
    }
    const double left = -width * (font->align == MBS_ALIGN_LEFT ? 0 : font->align == MBS_ALIGN_RIGHT ? 1 : 0.5);
    mbs_theme_set_source(cr, canvas->theme, font->colour, 1);
    if (needs_shaping(text)) {
        mbs_text_draw_shaped(cr, fitted.size, font->bold, left, 0.35 * fitted.size, text);
    } else {
        cairo_move_to(cr, left, 0.35 * fitted.size);
        cairo_show_text(cr, text);
    }
    cairo_new_path(cr);
    cairo_restore(cr);
}

// Returns the next position at which a line may end: a space, the end of `text`, or the boundary
// between an ideograph or kana and anything but punctuation.
static const char *find_line_break(const char *text) {
    while (*text != '\0') {
        const bool is_wide = g_unichar_iswide(g_utf8_get_char(text));
        text = g_utf8_find_next_char(text, nullptr);
        if (*text == ' ' || (is_wide && !g_unichar_ispunct(g_utf8_get_char(text)))) {
            break;
        }
    }
    return text;
}

void mbs_canvas_draw_paragraph(const mbs_canvas *canvas, const mbs_font *font, double x, double y, const char *text) {
    g_autoptr(GString) wrapped = g_string_new(nullptr);
    mbs_text_select_font(canvas->cr, font->size, font->bold);
    size_t line_start = 0;
    for (const char *word = text, *end = nullptr; *word != '\0'; word = end) {
        const size_t word_start = wrapped->len;
        end = find_line_break(word);
        g_string_append_len(wrapped, word, end - word);
        if (word_start > line_start && measure_text(canvas->cr, font, wrapped->str + line_start) > font->max_width) {
            g_string_insert_c(g_string_erase(wrapped, (gssize)word_start, *word == ' '), (gssize)word_start, '\n');
            line_start = word_start + 1;
        }
    }
    g_auto(GStrv) lines = g_strsplit(wrapped->str, "\n", -1);
    const guint count = g_strv_length(lines);
    for (guint i = 0; i < count; i++) {
        mbs_canvas_draw_text(canvas, font, x, y + (i - (count - 1) / 2.0) * 1.4 * font->size, lines[i]);
    }
}
