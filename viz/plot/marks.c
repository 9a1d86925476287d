#include "plot/marks.h"

#include <stdint.h>

typedef struct mbs_point {
    double x, y;
} mbs_point;

typedef struct draw_context {
    const mbs_canvas *canvas;
    cairo_t *cr;
    const mbs_plot_area *area;
    const mbs_stored_layer *layer;
    const mbs_layer *style;
} draw_context;

static double map_coordinate(const mbs_scale *scale, const double *column, size_t row, double fallback) {
    return column != nullptr ? mbs_scale_map_value(scale, column[row]) : fallback;
}

static mbs_point get_start_point(const draw_context *ctx, size_t row) {
    return (mbs_point){map_coordinate(&ctx->area->x, ctx->layer->x, row, ctx->area->x.from),
                       map_coordinate(&ctx->area->y, ctx->layer->y, row, ctx->area->y.from)};
}

// A missing x2 or y2 defaults to x or y, or to the end of the axis if that is also missing.
static mbs_point get_end_point(const draw_context *ctx, size_t row) {
    const mbs_stored_layer *layer = ctx->layer;
    return (mbs_point){map_coordinate(&ctx->area->x, layer->x2 ? layer->x2 : layer->x, row, ctx->area->x.to),
                       map_coordinate(&ctx->area->y, layer->y2 ? layer->y2 : layer->y, row, ctx->area->y.to)};
}

static bool is_valid(mbs_point point) {
    return !isnan(point.x) && !isnan(point.y);
}

static mbs_rgb map_colour(const draw_context *ctx, double value) {
    const mbs_theme theme = ctx->canvas->theme;
    if (ctx->area->map == MBS_MAP_PALETTE) {
        return mbs_theme_get_rgb(theme, (mbs_colour)CLAMP(value, 0, MBS_COLOUR_COUNT - 1));
    }
    return mbs_theme_sample_map(theme, ctx->area->map, ctx->style->colour,
                                mbs_scale_map_value(&ctx->area->colours, value));
}

// Sets the source colour from the row's `value`, if the layer has that column. Returns false for
// NaN.
static bool set_row_colour(const draw_context *ctx, size_t row) {
    if (ctx->layer->value == nullptr) {
        return true;
    }
    if (isnan(ctx->layer->value[row])) {
        return false;
    }
    const mbs_rgb rgb = map_colour(ctx, ctx->layer->value[row]);
    cairo_set_source_rgba(ctx->cr, rgb.r, rgb.g, rgb.b, ctx->style->opacity);
    return true;
}

static void stroke_or_fill(const draw_context *ctx) {
    if (ctx->style->hollow) {
        cairo_stroke(ctx->cr);
    } else {
        cairo_fill(ctx->cr);
    }
}

// M4 decimation: retains the first, minimum, maximum and last point of each run in one pixel
// column, which cover the same pixels as the full run. Returns the number of points retained.
static size_t decimate_points(mbs_point *points, size_t count, double pixel) {
    size_t retained = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const double column = floor(points[first].x / pixel);
        size_t low = first;
        size_t high = first;
        while (end < count && floor(points[end].x / pixel) == column && !isnan(points[end].y + points[first].y)) {
            low = points[end].y < points[low].y ? end : low;
            high = points[end].y > points[high].y ? end : high;
            end++;
        }
        const size_t indices[] = {first, MIN(low, high), MAX(low, high), end - 1};
        for (size_t i = 0; i < 4; i++) {
            if (i == 0 || indices[i] != indices[i - 1]) {
                points[retained++] = points[indices[i]];
            }
        }
    }
    return retained;
}

static void draw_line(const draw_context *ctx) {
    g_autofree mbs_point *points = g_new(mbs_point, ctx->style->count);
    for (size_t i = 0; i < ctx->style->count; i++) {
        points[i] = get_start_point(ctx, i);
    }
    // Long lines dominate drawing time.
    const size_t retained_count = decimate_points(points, ctx->style->count, ctx->canvas->pixel_size);
    if (!ctx->canvas->is_vector && retained_count > 100) {
        cairo_set_line_join(ctx->cr, CAIRO_LINE_JOIN_BEVEL);
        cairo_set_antialias(ctx->cr, CAIRO_ANTIALIAS_FAST);
    }
    for (size_t i = 0; i < retained_count; i++) {
        if (isnan(points[i].x + points[i].y)) {
            cairo_new_sub_path(ctx->cr);
        } else {
            cairo_line_to(ctx->cr, points[i].x, points[i].y);
        }
    }
    cairo_stroke(ctx->cr);
}

static void draw_points(const draw_context *ctx) {
    const mbs_rect box = ctx->area->box;
    for (size_t i = 0; i < ctx->style->count; i++) {
        const mbs_point point = get_start_point(ctx, i);
        const double radius = ctx->style->width * (ctx->layer->size ? ctx->layer->size[i] : 1);
        const bool visible = radius > 0 && point.x > box.x - radius && point.y > box.y - radius &&
                             point.x < box.x + box.width + radius && point.y < box.y + box.height + radius;
        if (visible && set_row_colour(ctx, i)) {
            const double outline = ctx->style->hollow ? fmin(0.4 * radius, 1.6) : 0;
            cairo_set_line_width(ctx->cr, outline);
            mbs_append_shape_path(ctx->cr, ctx->style->shape, point.x, point.y, radius - outline / 3);
            stroke_or_fill(ctx);
        }
    }
}

static void draw_band(const draw_context *ctx) {
    size_t first = 0;
    for (size_t i = 0; i <= ctx->style->count; i++) {
        if (i < ctx->style->count && is_valid(get_start_point(ctx, i)) && is_valid(get_end_point(ctx, i))) {
            const mbs_point point = get_start_point(ctx, i);
            cairo_line_to(ctx->cr, point.x, point.y);
            continue;
        }
        for (size_t j = i; j > first; j--) {
            const mbs_point point = get_end_point(ctx, j - 1);
            cairo_line_to(ctx->cr, point.x, point.y);
        }
        cairo_fill(ctx->cr);
        first = i + 1;
    }
}

static void draw_polygon(const draw_context *ctx) {
    for (size_t i = 0; i < ctx->style->count; i++) {
        const mbs_point point = get_start_point(ctx, i);
        if (is_valid(point)) {
            cairo_line_to(ctx->cr, point.x, point.y);
        } else {
            cairo_close_path(ctx->cr);
            cairo_new_sub_path(ctx->cr);
        }
    }
    cairo_close_path(ctx->cr);
    stroke_or_fill(ctx);
}

static void add_segment(cairo_t *cr, mbs_point from, mbs_point to) {
    cairo_move_to(cr, from.x, from.y);
    cairo_line_to(cr, to.x, to.y);
}

static void add_caps(cairo_t *cr, mbs_point from, mbs_point to, bool vertical) {
    const double x = vertical ? 3.5 : 0;
    const double y = 3.5 - x;
    add_segment(cr, (mbs_point){from.x - x, from.y - y}, (mbs_point){from.x + x, from.y + y});
    add_segment(cr, (mbs_point){to.x - x, to.y - y}, (mbs_point){to.x + x, to.y + y});
}

// Fills an arrowhead and returns the end point of the shaft.
static mbs_point draw_arrowhead(const draw_context *ctx, mbs_point from, mbs_point to) {
    const double length = hypot(to.x - from.x, to.y - from.y);
    const double fraction = fmin((3 + 2.5 * ctx->style->width) / length, 0.6);
    const mbs_point offset = {fraction * (from.x - to.x), fraction * (from.y - to.y)};
    const mbs_point head_base = {to.x + offset.x, to.y + offset.y};
    cairo_move_to(ctx->cr, to.x, to.y);
    cairo_line_to(ctx->cr, head_base.x + 0.42 * offset.y, head_base.y - 0.42 * offset.x);
    cairo_line_to(ctx->cr, head_base.x - 0.42 * offset.y, head_base.y + 0.42 * offset.x);
    cairo_fill(ctx->cr);
    return head_base;
}

static void draw_segments(const draw_context *ctx) {
    for (size_t i = 0; i < ctx->style->count; i++) {
        const mbs_point from = get_start_point(ctx, i);
        mbs_point to = get_end_point(ctx, i);
        if (!is_valid(from) || !is_valid(to) || !set_row_colour(ctx, i)) {
            continue;
        }
        if (ctx->style->mark == MBS_ARROWS) {
            to = draw_arrowhead(ctx, from, to);
        } else if (ctx->style->mark == MBS_ERROR_BARS) {
            add_caps(ctx->cr, from, to, ctx->layer->y2 != nullptr);
        }
        add_segment(ctx->cr, from, to);
        cairo_stroke(ctx->cr);
    }
}

static void draw_box(const draw_context *ctx, size_t row, mbs_point from, mbs_point to) {
    if (!is_valid(from) || !is_valid(to) || !set_row_colour(ctx, row)) {
        return;
    }
    const mbs_rect exact = {fmin(from.x, to.x), fmin(from.y, to.y), fabs(to.x - from.x), fabs(to.y - from.y)};
    const bool thin = fmin(exact.width, exact.height) < 2 * ctx->canvas->pixel_size;
    const mbs_rect box = thin ? exact : mbs_canvas_snap_rect(ctx->canvas, exact);
    cairo_rectangle(ctx->cr, box.x, box.y, box.width, box.height);
    stroke_or_fill(ctx);
}

static void draw_boxes(const draw_context *ctx) {
    for (size_t i = 0; i < ctx->style->count; i++) {
        draw_box(ctx, i, get_start_point(ctx, i), get_end_point(ctx, i));
    }
}

static void draw_bars(const draw_context *ctx) {
    const mbs_plot_area *area = ctx->area;
    const double half_width = ctx->style->width / 2;
    cairo_set_line_width(ctx->cr, 1.2);
    for (size_t i = 0; i < ctx->style->count; i++) {
        const double x = ctx->layer->x[i];
        const double base = map_coordinate(&area->y, ctx->layer->y2, i, mbs_scale_map_value(&area->y, 0));
        draw_box(ctx, i, (mbs_point){mbs_scale_map_value(&area->x, x - half_width), base},
                 (mbs_point){mbs_scale_map_value(&area->x, x + half_width), get_start_point(ctx, i).y});
    }
}

static void draw_texts(const draw_context *ctx) {
    const mbs_font font = {ctx->style->width, ctx->style->colour, ctx->style->align};
    for (size_t i = 0; i < ctx->style->count; i++) {
        const mbs_point point = get_start_point(ctx, i);
        if (is_valid(point)) {
            mbs_canvas_draw_text(ctx->canvas, &font, point.x, point.y, ctx->layer->texts[i]);
        }
    }
}

static uint32_t pack_argb(mbs_rgb rgb) {
    return 0xff000000U | (uint32_t)lrint(255 * rgb.r) << 16 | (uint32_t)lrint(255 * rgb.g) << 8 |
           (uint32_t)lrint(255 * rgb.b);
}

// Renders the cells as ARGB pixels, subsampled to `columns` by `rows`. Free with g_free.
static uint32_t *render_heatmap(const draw_context *ctx, size_t columns, size_t rows) {
    constexpr int LEVEL_COUNT = 256;
    const bool palette = ctx->area->map == MBS_MAP_PALETTE;
    const double low = palette ? 0 : ctx->area->colours.low;
    const double step = palette ? 1 : (ctx->area->colours.high - low) / (LEVEL_COUNT - 1);
    uint32_t lookup[LEVEL_COUNT];
    for (int level = 0; level < LEVEL_COUNT; level++) {
        lookup[level] = pack_argb(map_colour(ctx, low + level * step));
    }
    const size_t source_columns = ctx->style->columns;
    uint32_t *pixels = g_new(uint32_t, (columns * rows));
    for (size_t row = 0; row < rows; row++) {
        const double *values = ctx->layer->value + row * (ctx->style->count / source_columns) / rows * source_columns;
        for (size_t i = 0; i < columns; i++) {
            const double level = (values[i * source_columns / columns] - low) / step;
            pixels[row * columns + i] = isnan(level) ? 0 : lookup[lrint(CLAMP(level, 0, LEVEL_COUNT - 1))];
        }
    }
    return pixels;
}

static void draw_heatmap(const draw_context *ctx) {
    const mbs_values x = ctx->style->x;
    const mbs_values y = ctx->style->y;
    const size_t source_rows = ctx->style->count / ctx->style->columns;
    // Cairo limits image dimensions, and no page resolves more cells than this.
    const int columns = (int)MIN(ctx->style->columns, 4096);
    const int rows = (int)MIN(source_rows, 4096);
    const double left = mbs_scale_map_value(&ctx->area->x, x.start - x.step / 2);
    const double top = mbs_scale_map_value(&ctx->area->y, y.start - y.step / 2);
    const double width =
        mbs_scale_map_value(&ctx->area->x, x.start + ((double)ctx->style->columns - 0.5) * x.step) - left;
    const double height = mbs_scale_map_value(&ctx->area->y, y.start + ((double)source_rows - 0.5) * y.step) - top;
    if (!isnormal(width * height)) {
        return;
    }
    g_autofree uint32_t *pixels = render_heatmap(ctx, (size_t)columns, (size_t)rows);
    cairo_surface_t *image =
        cairo_image_surface_create_for_data((unsigned char *)pixels, CAIRO_FORMAT_ARGB32, columns, rows, 4 * columns);
    mbs_canvas_clip_rect(ctx->canvas, (mbs_rect){left, top, width, height});
    cairo_translate(ctx->cr, left, top);
    cairo_scale(ctx->cr, width / columns, height / rows);
    cairo_set_source_surface(ctx->cr, image, 0, 0);
    const bool downsampled = fmin(fabs(width) / columns, fabs(height) / rows) < ctx->canvas->pixel_size;
    cairo_pattern_set_filter(cairo_get_source(ctx->cr), ctx->style->smooth ? CAIRO_FILTER_BILINEAR
                                                        : downsampled      ? CAIRO_FILTER_GOOD
                                                                           : CAIRO_FILTER_NEAREST);
    cairo_pattern_set_extend(cairo_get_source(ctx->cr), CAIRO_EXTEND_PAD);
    cairo_paint_with_alpha(ctx->cr, ctx->style->opacity);
    cairo_surface_finish(image);
    cairo_surface_destroy(image);
}

void mbs_marks_draw(const mbs_canvas *canvas, const mbs_plot_area *area, const mbs_stored_layer *layer) {
    static void (*const draw_functions[])(const draw_context *) = {
        [MBS_LINE] = draw_line,           [MBS_POINTS] = draw_points, [MBS_BAND] = draw_band,
        [MBS_ERROR_BARS] = draw_segments, [MBS_BARS] = draw_bars,     [MBS_SEGMENTS] = draw_segments,
        [MBS_ARROWS] = draw_segments,     [MBS_BOXES] = draw_boxes,   [MBS_POLYGON] = draw_polygon,
        [MBS_RULE] = draw_segments,       [MBS_TEXT] = draw_texts,    [MBS_HEATMAP] = draw_heatmap,
    };
    const mbs_layer *style = &layer->style;
    cairo_t *cr = canvas->cr;
    cairo_save(cr);
    mbs_theme_set_source(cr, canvas->theme, style->colour, style->opacity);
    cairo_set_line_width(cr, style->width);
    cairo_set_dash(cr, (const double[]){5, 3.5}, style->dashed ? 2 : 0, 0);
    draw_functions[style->mark](&(draw_context){canvas, cr, area, layer, style});
    cairo_restore(cr);
}
