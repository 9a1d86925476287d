// Tile layout, caching and damage tracking.
#include "lab/screen.h"

#include "core/random.h"
#include "plot/png.h"

#include <math.h>
#include <string.h>

constexpr int MIN_WIDTH = 1280;
constexpr int MIN_HEIGHT = 720;

// Time budget per image for deferrable tiles. Tiles that miss it go first in the next image.
constexpr int DEFERRABLE_BUDGET_MICROSECONDS = 4000;

mbs_rect mbs_rect_cut(mbs_rect *rect, mbs_rect_side side, double size, double gap) {
    mbs_rect strip = *rect;
    if (side == MBS_LEFT || side == MBS_RIGHT) {
        strip.width = size;
        strip.x += side == MBS_RIGHT ? rect->width - size : 0;
        rect->x += side == MBS_LEFT ? size + gap : 0;
        rect->width -= size + gap;
    } else {
        strip.height = size;
        strip.y += side == MBS_BOTTOM ? rect->height - size : 0;
        rect->y += side == MBS_TOP ? size + gap : 0;
        rect->height -= size + gap;
    }
    return strip;
}

mbs_rect mbs_rect_get_cell(mbs_rect rect, size_t columns, size_t rows, size_t index, double gap) {
    const double dx = (rect.width + gap) / (double)columns;
    const double dy = (rect.height + gap) / (double)rows;
    const size_t row = index / columns;
    return (mbs_rect){rect.x + dx * (double)(index % columns), rect.y + dy * (double)row, dx - gap, dy - gap};
}

mbs_rect mbs_rect_inset(mbs_rect rect, double dx, double dy) {
    return (mbs_rect){rect.x + dx, rect.y + dy, rect.width - 2 * dx, rect.height - 2 * dy};
}

bool mbs_rect_contains(mbs_rect rect, double x, double y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

void mbs_append_rounded_rect(cairo_t *cr, mbs_rect rect, double radius) {
    const mbs_rect centres = mbs_rect_inset(rect, radius, radius);
    const double right = centres.x + centres.width;
    const double bottom = centres.y + centres.height;
    cairo_new_sub_path(cr);
    cairo_arc(cr, right, bottom, radius, 0, G_PI / 2);
    cairo_arc(cr, centres.x, bottom, radius, G_PI / 2, G_PI);
    cairo_arc(cr, centres.x, centres.y, radius, G_PI, 1.5 * G_PI);
    cairo_arc(cr, right, centres.y, radius, 1.5 * G_PI, 2 * G_PI);
    cairo_close_path(cr);
}

uint64_t mbs_version_hash_text(uint64_t version, const char *text) {
    return mbs_random_mix(version + (text != nullptr ? g_str_hash(text) : 0) + MBS_RANDOM_GAMMA);
}

mbs_ui *mbs_ui_new(void) {
    mbs_ui *ui = g_new(mbs_ui, 1);
    *ui = (mbs_ui){.pointer = {-1, -1},
                   .scale = 1,
                   .damage = g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_int_t)),
                   .tiles = g_array_new(FALSE, FALSE, sizeof(mbs_tile)),
                   .controls = g_array_new(FALSE, FALSE, sizeof(mbs_control)),
                   .strings = g_string_chunk_new(4096)};
    return ui;
}

void mbs_ui_free(mbs_ui *ui) {
    cairo_surface_destroy(ui->image);
    g_array_unref(ui->damage);
    g_array_unref(ui->tiles);
    g_array_unref(ui->controls);
    g_string_chunk_free(ui->strings);
    g_free(ui);
}

static void set_background_colour(const mbs_ui *ui) {
    const mbs_rgb rgb =
        ui->theme == MBS_THEME_DARK ? (mbs_rgb){0.035, 0.043, 0.06} : mbs_theme_get_rgb(ui->theme, MBS_COLOUR_GRID);
    cairo_set_source_rgb(ui->cr, rgb.r, rgb.g, rgb.b);
}

static void close_tile(mbs_ui *ui) {
    if (ui->canvas.cr != nullptr) {
        mbs_canvas_end(&ui->canvas);
        cairo_restore(ui->cr);
        ui->canvas.cr = nullptr;
    }
}

static const mbs_canvas *open_tile(mbs_ui *ui, cairo_rectangle_int_t pixels, mbs_tile_kind kind) {
    const mbs_rect box = {pixels.x, pixels.y, pixels.width, pixels.height};
    g_array_append_val(ui->damage, pixels);
    cairo_save(ui->cr);
    set_background_colour(ui);
    if (kind == MBS_TILE_PLAIN) {
        cairo_rectangle(ui->cr, box.x, box.y, box.width, box.height);
        cairo_fill(ui->cr);
    } else {
        const double corner = ceil(6 * ui->scale);
        for (int i = 0; i < 4; i++) {
            cairo_rectangle(ui->cr, box.x + (i % 2 == 0 ? 0 : box.width - corner),
                            box.y + (i < 2 ? 0 : box.height - corner), corner, corner);
        }
        cairo_fill(ui->cr);
        mbs_theme_set_source(ui->cr, ui->theme, MBS_COLOUR_BACKGROUND, 1);
        mbs_append_rounded_rect(ui->cr, box, corner);
        cairo_fill(ui->cr);
    }
    ui->canvas = mbs_canvas_begin(ui->cr, &(mbs_viewport){box.x, box.y, box.width, box.height, ui->scale, ui->theme});
    return &ui->canvas;
}

static bool should_defer(mbs_ui *ui, size_t index) {
    const bool late = ui->deadline != 0 && g_get_monotonic_time() > ui->deadline;
    if (ui->synchronous || (index >= ui->first_eligible_tile && !late)) {
        return false;
    }
    if (late && ui->first_deferred_tile == 0) {
        ui->first_deferred_tile = index;
    }
    ui->has_deferred_tiles = true;
    return true;
}

static cairo_rectangle_int_t convert_to_pixels(const mbs_ui *ui, mbs_rect rect) {
    const int width = cairo_image_surface_get_width(ui->image);
    const int height = cairo_image_surface_get_height(ui->image);
    const int left = CLAMP((int)lround(rect.x * ui->scale), 0, width);
    const int top = CLAMP((int)lround(rect.y * ui->scale), 0, height);
    const int right = CLAMP((int)lround((rect.x + rect.width) * ui->scale), left, width);
    const int bottom = CLAMP((int)lround((rect.y + rect.height) * ui->scale), top, height);
    return (cairo_rectangle_int_t){left, top, right - left, bottom - top};
}

const mbs_canvas *mbs_ui_begin_tile(mbs_ui *ui, mbs_rect rect, mbs_tile_kind kind, uint64_t version) {
    close_tile(ui);
    const mbs_tile requested = {convert_to_pixels(ui, rect), version};
    if (ui->layout_changed || requested.pixels.width == 0 || requested.pixels.height == 0) {
        return nullptr;
    }
    const size_t index = ui->tile_index++;
    if (index == ui->tiles->len) {
        g_array_append_val(ui->tiles, requested);
        return open_tile(ui, requested.pixels, kind);
    }
    mbs_tile *cached = &g_array_index(ui->tiles, mbs_tile, index);
    ui->layout_changed = memcmp(&cached->pixels, &requested.pixels, sizeof requested.pixels) != 0;
    if (ui->layout_changed || cached->version == version) {
        return nullptr;
    }
    if (kind == MBS_TILE_DEFERRABLE) {
        if (should_defer(ui, index)) {
            return nullptr;
        }
        if (ui->deadline == 0) {
            ui->deadline = g_get_monotonic_time() + DEFERRABLE_BUDGET_MICROSECONDS;
        }
    }
    cached->version = version;
    return open_tile(ui, requested.pixels, kind);
}

// Returns whether the layout is unchanged.
static bool paint_tiles(mbs_ui *ui, void (*layout_callback)(void *), void *context) {
    ui->tile_index = 0;
    ui->layout_changed = false;
    ui->has_deferred_tiles = false;
    ui->first_eligible_tile = ui->first_deferred_tile;
    ui->first_deferred_tile = 0;
    ui->deadline = 0;
    g_array_set_size(ui->damage, 0);
    g_array_set_size(ui->controls, 0);
    g_string_chunk_clear(ui->strings);
    layout_callback(context);
    close_tile(ui);
    return !ui->layout_changed && ui->tile_index == ui->tiles->len;
}

void mbs_ui_paint(mbs_ui *ui, int width, int height, mbs_theme theme, void (*layout_callback)(void *context),
                  void *context) {
    const bool resized = ui->image == nullptr || width != cairo_image_surface_get_width(ui->image) ||
                         height != cairo_image_surface_get_height(ui->image);
    const bool full_repaint = resized || theme != ui->theme || ui->invalidated;
    if (resized) {
        cairo_surface_destroy(ui->image);
        ui->image = mbs_image_new(CAIRO_FORMAT_RGB24, width, height);
    }
    ui->scale =
        ui->requested_scale > 0 ? ui->requested_scale : fmin((double)width / MIN_WIDTH, (double)height / MIN_HEIGHT);
    ui->width = width / ui->scale;
    ui->height = height / ui->scale;
    ui->theme = theme;
    ui->invalidated = false;
    ui->cr = cairo_create(ui->image);
    if (full_repaint || !paint_tiles(ui, layout_callback, context)) {
        g_array_set_size(ui->tiles, 0);
        set_background_colour(ui);
        cairo_paint(ui->cr);
        paint_tiles(ui, layout_callback, context);
        g_array_set_size(ui->damage, 1);
        g_array_index(ui->damage, cairo_rectangle_int_t, 0) = (cairo_rectangle_int_t){0, 0, width, height};
    }
    cairo_destroy(ui->cr);
    cairo_surface_flush(ui->image);
}

const mbs_control *mbs_ui_find_control(const mbs_ui *ui, double x, double y) {
    for (guint i = 0; i < ui->controls->len; i++) {
        const mbs_control *control = &g_array_index(ui->controls, mbs_control, i);
        if (mbs_rect_contains(control->rect, x, y)) {
            return control;
        }
    }
    return nullptr;
}
