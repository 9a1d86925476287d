// Draws each panel's grid lines, layers, axes, colour bar and header.
#include "plot/layout.h"
#include "plot/legend.h"
#include "plot/png.h"

static const mbs_font label_font = {11.5, MBS_COLOUR_FOREGROUND};

// In vector output, viewers blur low-resolution images, and thousands of paths are slow to render.
static bool needs_rasterization(const mbs_stored_layer *layer) {
    const mbs_layer *style = &layer->style;
    const bool is_single_path = style->mark == MBS_LINE || style->mark == MBS_BAND || style->mark == MBS_POLYGON;
    return style->mark == MBS_HEATMAP || (!is_single_path && style->count > 2000);
}

static void draw_rasterized(const mbs_canvas *canvas, const mbs_plot_area *area, const mbs_stored_layer *layer) {
    const mbs_rect box = area->box;
    const int width = (int)ceil(box.width / canvas->pixel_size);
    const int height = (int)ceil(box.height / canvas->pixel_size);
    cairo_surface_t *image = mbs_image_new(CAIRO_FORMAT_ARGB32, width, height);
    mbs_canvas raster = *canvas;
    raster.cr = cairo_create(image);
    raster.is_vector = false;
    cairo_scale(raster.cr, 1 / canvas->pixel_size, 1 / canvas->pixel_size);
    cairo_translate(raster.cr, -box.x, -box.y);
    mbs_marks_draw(&raster, area, layer);
    cairo_destroy(raster.cr);

    if (cairo_surface_get_type(cairo_get_target(canvas->cr)) == CAIRO_SURFACE_TYPE_SVG) {
        gsize size = 0;
        unsigned char *png = g_bytes_unref_to_data(mbs_png_encode(image), &size);
        cairo_surface_set_mime_data(image, CAIRO_MIME_TYPE_PNG, png, size, g_free, png);
    }
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, box.x, box.y);
    cairo_scale(canvas->cr, canvas->pixel_size, canvas->pixel_size);
    cairo_set_source_surface(canvas->cr, image, 0, 0);
    cairo_paint(canvas->cr);
    cairo_restore(canvas->cr);
    cairo_surface_destroy(image);
}

static void draw_layers(const mbs_canvas *canvas, const mbs_panel *panel, const mbs_plot_area *area) {
    cairo_save(canvas->cr);
    mbs_canvas_clip_rect(canvas, area->box);
    for (size_t i = 0; i < panel->layers->len; i++) {
        const mbs_stored_layer *layer = mbs_panel_get_layer(panel, i);
        if (layer->style.csv_only || layer->style.count == 0) {
            continue;
        }
        if (canvas->is_vector && needs_rasterization(layer)) {
            draw_rasterized(canvas, area, layer);
        } else {
            mbs_marks_draw(canvas, area, layer);
        }
    }
    cairo_restore(canvas->cr);
}

static void draw_x_axis(const mbs_canvas *canvas, const mbs_plot_axis *axis, const mbs_panel_layout *layout) {
    const mbs_rect box = layout->area.box;
    const double y = box.y + box.height;
    if (!axis->hidden) {
        mbs_canvas_draw_hairline(canvas, MBS_COLOUR_MUTED, box.x, y, box.x + box.width, y);
    }
    mbs_font font = layout->tick_font;
    font.angle = layout->rotate_x_labels ? MBS_TICK_LABEL_ANGLE : 0;
    font.align = layout->rotate_x_labels ? MBS_ALIGN_RIGHT : MBS_ALIGN_CENTRE;
    for (size_t i = 0; i < layout->x_ticks.count; i++) {
        const mbs_tick *tick = &layout->x_ticks.items[i];
        mbs_canvas_draw_hairline(canvas, MBS_COLOUR_MUTED, tick->position, y, tick->position, y + MBS_TICK_LENGTH);
        mbs_canvas_draw_text(canvas, &font, tick->position, y + MBS_TICK_GAP + 5, mbs_tick_get_label(tick));
    }
    const double middle = box.x + box.width / 2;
    font = label_font;
    font.max_width = 2 * fmin(middle - layout->cell.x, layout->cell.x + layout->cell.width - middle);
    mbs_canvas_draw_text(canvas, &font, middle, y + layout->x_depth + MBS_LABEL_HEIGHT / 2.0 + 1, axis->label);
}

// Draws the ticks and label of a vertical axis at `x`: to its left if `direction` is -1 (the y
// axis), to its right if 1 (the colour bar).
static void draw_vertical_axis(const mbs_canvas *canvas, const mbs_panel_layout *layout, double x, double direction,
                               const char *label) {
    const mbs_ticks *ticks = direction < 0 ? &layout->y_ticks : &layout->colour_ticks;
    const double depth = direction < 0 ? layout->y_depth : layout->colour_depth;
    mbs_font font = layout->tick_font;
    font.align = direction < 0 ? MBS_ALIGN_RIGHT : MBS_ALIGN_LEFT;
    for (size_t i = 0; i < ticks->count; i++) {
        const double y = ticks->items[i].position;
        mbs_canvas_draw_hairline(canvas, MBS_COLOUR_MUTED, x, y, x + direction * MBS_TICK_LENGTH, y);
        mbs_canvas_draw_text(canvas, &font, x + direction * MBS_TICK_GAP, y, mbs_tick_get_label(&ticks->items[i]));
    }
    font = label_font;
    font.angle = G_PI / 2;
    font.max_width = layout->area.box.height + 12;
    mbs_canvas_draw_text(canvas, &font, x + direction * (depth + MBS_LABEL_HEIGHT / 2.0 + 1),
                         layout->area.box.y + layout->area.box.height / 2, label);
}

static mbs_colour get_shade_colour(const mbs_panel *panel) {
    for (size_t i = 0; i < panel->layers->len; i++) {
        if (mbs_panel_get_layer(panel, i)->value != nullptr) {
            return mbs_panel_get_layer(panel, i)->style.colour;
        }
    }
    return MBS_COLOUR_FOREGROUND;
}

static void draw_colour_bar(const mbs_canvas *canvas, const mbs_panel *panel, const mbs_panel_layout *layout) {
    constexpr int STOP_COUNT = 16;
    const mbs_rect box = layout->area.box;
    const mbs_rect bar = mbs_canvas_snap_rect(
        canvas, (mbs_rect){box.x + box.width + MBS_COLOUR_BAR_GAP, box.y, MBS_COLOUR_BAR_WIDTH, box.height});
    cairo_pattern_t *gradient = cairo_pattern_create_linear(0, bar.y + bar.height, 0, bar.y);
    for (int i = 0; i <= STOP_COUNT; i++) {
        const double fraction = i / (double)STOP_COUNT;
        const mbs_rgb rgb = mbs_theme_sample_map(canvas->theme, layout->area.map, get_shade_colour(panel), fraction);
        cairo_pattern_add_color_stop_rgb(gradient, fraction, rgb.r, rgb.g, rgb.b);
    }
    cairo_set_source(canvas->cr, gradient);
    cairo_rectangle(canvas->cr, bar.x, bar.y, bar.width, bar.height);
    cairo_fill(canvas->cr);
    cairo_pattern_destroy(gradient);
    draw_vertical_axis(canvas, layout, bar.x + bar.width, 1, panel->spec.colours.label);
}

static void draw_header(const mbs_canvas *canvas, const mbs_figure *figure, size_t index, mbs_rect header) {
    const char *title = mbs_figure_get_panel(figure, index)->spec.title;
    if (title != nullptr) {
        mbs_font font = mbs_title_font;
        font.max_width = header.width;
        mbs_canvas_draw_text(canvas, &font, header.x, header.y + MBS_TITLE_HEIGHT / 2.0, title);
        header.y += MBS_TITLE_HEIGHT;
        header.height -= MBS_TITLE_HEIGHT;
    }
    if (!figure->spec.shared_legend) {
        mbs_layout_legend(canvas, figure, index, 1, header, true);
    }
}

static void draw_panel(const mbs_canvas *canvas, const mbs_figure *figure, size_t index,
                       const mbs_panel_layout *layout) {
    const mbs_panel *panel = mbs_figure_get_panel(figure, index);
    const mbs_panel_spec *spec = &panel->spec;
    const mbs_rect box = layout->area.box;
    for (size_t i = 0; spec->y.categories == nullptr && !spec->equal_scales && i < layout->y_ticks.count; i++) {
        const double y = layout->y_ticks.items[i].position;
        mbs_canvas_draw_hairline(canvas, MBS_COLOUR_GRID, box.x, y, box.x + box.width, y);
    }
    draw_layers(canvas, panel, &layout->area);
    draw_x_axis(canvas, &spec->x, layout);
    if (!spec->y.hidden) {
        mbs_canvas_draw_hairline(canvas, MBS_COLOUR_MUTED, box.x, box.y, box.x, box.y + box.height);
    }
    draw_vertical_axis(canvas, layout, box.x, -1, spec->y.label);
    if (spec->colours.label != nullptr) {
        draw_colour_bar(canvas, panel, layout);
    }
    draw_header(canvas, figure, index, layout->header);
    if (spec->note != nullptr) {
        mbs_canvas_draw_paragraph(canvas, &(mbs_font){12, MBS_COLOUR_MUTED, .max_width = 0.9 * box.width},
                                  box.x + box.width / 2, box.y + box.height / 2, spec->note);
    }
}

void mbs_figure_draw(const mbs_figure *figure, cairo_t *cr, const mbs_viewport *viewport) {
    const mbs_canvas canvas = mbs_canvas_begin(cr, viewport);
    const mbs_layout layout = mbs_layout_compute(&canvas, figure);
    if (figure->spec.shared_legend) {
        mbs_layout_legend(&canvas, figure, 0, figure->panels->len, layout.legend, true);
    }
    for (size_t i = 0; i < figure->panels->len; i++) {
        draw_panel(&canvas, figure, i, &layout.panels[i]);
    }
    g_free(layout.panels);
    mbs_canvas_end(&canvas);
}

bool mbs_figure_locate(const mbs_figure *figure, const mbs_viewport *viewport, size_t index, double x, double y,
                       double data[2]) {
    if (index >= figure->panels->len) {
        return false;
    }
    cairo_surface_t *dummy_surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cr = cairo_create(dummy_surface);
    const mbs_canvas canvas = mbs_canvas_begin(cr, viewport);
    const mbs_layout layout = mbs_layout_compute(&canvas, figure);
    const mbs_plot_area area = layout.panels[index].area;
    cairo_device_to_user(cr, &x, &y);
    g_free(layout.panels);
    cairo_destroy(cr);
    cairo_surface_destroy(dummy_surface);
    data[0] = mbs_scale_unmap_position(&area.x, x);
    data[1] = mbs_scale_unmap_position(&area.y, y);
    return x >= area.box.x && x <= area.box.x + area.box.width && y >= area.box.y && y <= area.box.y + area.box.height;
}
