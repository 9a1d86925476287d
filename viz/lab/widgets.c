// Widgets: labels, figures, buttons and sliders. Each is one tile.
#include "lab/screen.h"

#include "lab/thumbnails.h"

#include <math.h>
#include <string.h>

// Margin for the knob at each end of a slider's track.
constexpr int KNOB_MARGIN = 8;

mbs_rect mbs_ui_get_bounds(const mbs_canvas *canvas) {
    return (mbs_rect){0, 0, canvas->width, canvas->height};
}

void mbs_ui_draw_marker(const mbs_canvas *canvas, mbs_rect rect, mbs_shape shape, mbs_colour colour, double radius,
                        bool hollow) {
    mbs_theme_set_source(canvas->cr, canvas->theme, colour, 1);
    mbs_append_shape_path(canvas->cr, shape, rect.x + rect.width / 2, rect.y + rect.height / 2,
                          radius - (hollow ? 0.8 : 0));
    cairo_set_line_width(canvas->cr, 1.5);
    (hollow ? cairo_stroke : cairo_fill)(canvas->cr);
}

static double get_anchor_x(mbs_rect rect, mbs_align align) {
    return rect.x + rect.width * (align == MBS_ALIGN_LEFT ? 0 : align == MBS_ALIGN_RIGHT ? 1 : 0.5);
}

double mbs_ui_draw_text(const mbs_canvas *canvas, mbs_rect rect, mbs_font font, const char *text) {
    if (text == nullptr || rect.width < 1) {
        return 0;
    }
    // Invalid UTF-8 would put the cairo context into a permanent error state.
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    font.max_width = rect.width;
    mbs_canvas_draw_text(canvas, &font, get_anchor_x(rect, font.align), rect.y + rect.height / 2, valid);
    return mbs_canvas_measure_text(canvas, &font, valid);
}

void mbs_ui_draw_paragraph(const mbs_canvas *canvas, mbs_rect rect, mbs_font font, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    while (font.size > 8) {
        // Wrapping wastes about half a long word per line.
        const double width = mbs_canvas_measure_text(canvas, &font, valid);
        const double lines = width <= rect.width ? 1 : ceil(width / (rect.width - 3 * font.size));
        if (lines * 1.4 * font.size <= rect.height + 0.2 * font.size) {
            break;
        }
        font.size--;
    }
    font.max_width = rect.width;
    mbs_canvas_draw_paragraph(canvas, &font, get_anchor_x(rect, font.align), rect.y + rect.height / 2, valid);
}

void mbs_ui_add_label(mbs_ui *ui, mbs_rect rect, mbs_font font, const char *text) {
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_PLAIN, mbs_version_hash_text(font.colour, text));
    if (canvas != nullptr) {
        mbs_ui_draw_text(canvas, mbs_ui_get_bounds(canvas), font, text);
    }
}

mbs_ui_style mbs_ui_get_style(const mbs_ui *ui) {
    return ui->style;
}

mbs_viewport mbs_ui_get_viewport(const mbs_ui *ui, mbs_rect rect) {
    const mbs_rect inside = mbs_rect_inset(rect, 4, 4);
    const double max_scale = ui->style == MBS_STYLE_NORMAL ? 1.4 : 2;
    const double scale = fmin(rect.width / 250, rect.height / 140);
    return (mbs_viewport){inside.x, inside.y, inside.width, inside.height, CLAMP(scale, 1, max_scale), ui->theme};
}

void mbs_ui_add_figure(mbs_ui *ui, mbs_rect rect, mbs_tile_kind kind, uint64_t version,
                       mbs_figure_factory create_figure, const void *context) {
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, kind, version);
    if (canvas != nullptr) {
        const mbs_viewport viewport = mbs_ui_get_viewport(ui, (mbs_rect){0, 0, rect.width, rect.height});
        mbs_figure *figure = create_figure(context);
        mbs_figure_draw(figure, canvas->cr, &viewport);
        mbs_figure_free(figure);
    }
}

// Returns whether the pointer is over the control.
static bool add_control(mbs_ui *ui, mbs_control control) {
    control.command = g_string_chunk_insert(ui->strings, control.command);
    control.help = g_string_chunk_insert(ui->strings, control.help != nullptr ? control.help : "");
    g_array_append_val(ui->controls, control);
    return mbs_rect_contains(control.rect, ui->pointer[0], ui->pointer[1]);
}

static void fill_rounded(const mbs_canvas *canvas, mbs_rect rect, double radius, mbs_colour colour, double opacity) {
    mbs_theme_set_source(canvas->cr, canvas->theme, colour, opacity);
    mbs_append_rounded_rect(canvas->cr, rect, radius);
    cairo_fill(canvas->cr);
}

// The browser's cairo has no PNG decoder; the page shows thumbnails as image elements.
#if CAIRO_HAS_PNG_FUNCTIONS
static cairo_status_t read_png_bytes(void *context, unsigned char *data, unsigned length) {
    mbs_thumbnail *remaining = context;
    if (length > remaining->size) {
        return CAIRO_STATUS_READ_ERROR;
    }
    memcpy(data, remaining->png, length);
    remaining->png += length;
    remaining->size -= length;
    return CAIRO_STATUS_SUCCESS;
}

static void draw_thumbnail(const mbs_canvas *canvas, mbs_rect rect, mbs_thumbnail thumbnail) {
    cairo_surface_t *image = cairo_image_surface_create_from_png_stream(read_png_bytes, &thumbnail);
    const double scale = rect.width / cairo_image_surface_get_width(image);
    cairo_save(canvas->cr);
    mbs_append_rounded_rect(canvas->cr, rect, 3);
    cairo_clip(canvas->cr);
    cairo_translate(canvas->cr, rect.x, rect.y + (rect.height - scale * cairo_image_surface_get_height(image)) / 2);
    cairo_scale(canvas->cr, scale, scale);
    cairo_set_source_surface(canvas->cr, image, 0, 0);
    cairo_paint(canvas->cr);
    cairo_restore(canvas->cr);
    cairo_surface_destroy(image);
}
#else
static void draw_thumbnail(const mbs_canvas *, mbs_rect, mbs_thumbnail) {}
#endif

void mbs_ui_add_button(mbs_ui *ui, mbs_rect rect, const mbs_button *button) {
    const bool hovered = add_control(ui, (mbs_control){rect, button->command, button->help});
    uint64_t version = mbs_version_hash_text(2U * button->on + hovered, button->label);
    version = mbs_version_hash_text(mbs_version_hash_text(version, button->key), button->detail);
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_PLAIN, version);
    if (canvas == nullptr) {
        return;
    }
    const bool dark = canvas->theme == MBS_THEME_DARK;
    fill_rounded(canvas, mbs_ui_get_bounds(canvas), 5, dark ? MBS_COLOUR_GRID : MBS_COLOUR_BACKGROUND, 1);
    if (button->on || hovered) {
        fill_rounded(canvas, mbs_ui_get_bounds(canvas), 5, MBS_COLOUR_BLUE,
                     !button->on ? 0.16 : (dark ? 0.5 : 0.92) + 0.08 * hovered);
    }
    const mbs_colour text_colour = button->on && !dark ? MBS_COLOUR_BACKGROUND : MBS_COLOUR_FOREGROUND;
    const mbs_colour secondary_colour = button->on ? text_colour : MBS_COLOUR_MUTED;
    mbs_rect content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 7, 0);
    mbs_font font = {rect.height >= 30 && button->detail == nullptr ? 15 : 12, text_colour, MBS_ALIGN_LEFT};
    if (button->thumbnail != nullptr) {
        mbs_rect image_rect = mbs_rect_inset(mbs_ui_get_bounds(canvas), 3, 3);
        content = mbs_rect_inset(mbs_rect_cut(&image_rect, MBS_BOTTOM, 18, 1), 4, 0);
        draw_thumbnail(canvas, image_rect, *mbs_thumbnail_find(button->thumbnail));
        font.bold = true;
    } else if (button->key == nullptr && button->detail == nullptr) {
        content = mbs_rect_inset(mbs_ui_get_bounds(canvas), 2, 0);
        font.align = MBS_ALIGN_CENTRE;
    } else if (button->detail != nullptr) {
        content = mbs_rect_inset(content, 3, 4);
        mbs_ui_draw_text(canvas, mbs_rect_cut(&content, MBS_BOTTOM, content.height / 2, 0),
                         (mbs_font){11, secondary_colour, MBS_ALIGN_LEFT}, button->detail);
        font.bold = true;
    }
    content.width -= mbs_ui_draw_text(canvas, content, (mbs_font){10, secondary_colour, MBS_ALIGN_RIGHT}, button->key);
    content.width -= 3;
    mbs_ui_draw_text(canvas, content, font, button->label);
}

// Rounding to a power of ten gives 100 to 1000 steps with short decimal representations.
double mbs_slider_get_resolution(double min, double max, bool is_integer) {
    return is_integer ? 1 : pow(10, 2 - floor(log10(max - min)));
}

double mbs_control_get_value(const mbs_control *slider, double x) {
    const mbs_rect track = mbs_rect_inset(slider->rect, KNOB_MARGIN, 0);
    const double range = slider->max - slider->min;
    const double value = slider->min + range * (x - track.x) / track.width;
    const double resolution = mbs_slider_get_resolution(slider->min, slider->max, slider->is_integer);
    return CLAMP(round(value * resolution) / resolution, slider->min, slider->max);
}

void mbs_ui_add_slider(mbs_ui *ui, mbs_rect rect, const mbs_slider *slider) {
    const double range = slider->max - slider->min;
    const bool movable = slider->command != nullptr && range > 0;
    const bool hovered = movable && add_control(ui, (mbs_control){rect, slider->command, slider->help, slider->min,
                                                                  slider->max, slider->is_integer});
    const double fraction = range > 0 ? CLAMP((slider->value - slider->min) / range, 0, 1) : 0;
    const bool has_value = !isnan(slider->value);
    uint64_t version = 8 * (has_value ? (uint64_t)(4000 * fraction) : 0) + 4U * has_value + 2U * movable + hovered;
    version = mbs_version_hash_text(mbs_version_hash_text(version, slider->label), slider->value_text);
    for (size_t i = 0; i < slider->mark_count && range > 0; i++) {
        version =
            mbs_version_hash_text(version + (uint64_t)lround(4000 * (slider->marks[i] - slider->min) / range), "");
    }
    const mbs_canvas *canvas = mbs_ui_begin_tile(ui, rect, MBS_TILE_PLAIN, version);
    if (canvas == nullptr) {
        return;
    }
    mbs_rect content = mbs_ui_get_bounds(canvas);
    if (slider->label != nullptr) {
        mbs_rect line = mbs_rect_inset(mbs_rect_cut(&content, MBS_TOP, 16, 0), 4, 0);
        line.width -=
            6 + mbs_ui_draw_text(canvas, line, (mbs_font){12, MBS_COLOUR_MUTED, MBS_ALIGN_RIGHT}, slider->value_text);
        mbs_ui_draw_text(canvas, line, (mbs_font){12, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT}, slider->label);
    }
    mbs_rect track = mbs_rect_inset(content, KNOB_MARGIN - 2, content.height / 2 - 2);
    fill_rounded(canvas, track, 2, MBS_COLOUR_FAINT, 1);
    for (size_t i = 0; i < slider->mark_count && range > 0; i++) {
        const double x = track.x + 2 + (track.width - 4) * (slider->marks[i] - slider->min) / range;
        fill_rounded(canvas, (mbs_rect){x - 1.5, track.y - 9, 3, 22}, 1, MBS_COLOUR_PURPLE, 1);
    }
    if (has_value) {
        track.width = 4 + fraction * (track.width - 4);
        fill_rounded(canvas, track, 2, MBS_COLOUR_BLUE, 1);
    }
    if (has_value && movable) {
        cairo_arc(canvas->cr, track.x + track.width - 2, track.y + 2, hovered ? 7 : 5.5, 0, 2 * G_PI);
        cairo_fill(canvas->cr);
    }
}
