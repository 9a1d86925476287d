#include "plot/legend.h"

#include "plot/marks.h"

constexpr double ROW_HEIGHT = 17;
constexpr double ENTRY_GAP = 11;

static double get_swatch_width(const mbs_layer *style) {
    const bool compact = style->mark == MBS_POINTS || style->mark == MBS_BARS;
    return compact ? 10 : style->dashed ? 18 : 14;
}

// Draws the layer's own mark with synthetic data.
static void draw_swatch(const mbs_canvas *canvas, const mbs_layer *style, mbs_rect box) {
    const mbs_plot_area area = {box, {0, 1, box.x, box.x + box.width}, {0, 1, box.y + box.height, box.y}};
    double ends[] = {0, 1};
    double middle[] = {0.5, 0.5};
    mbs_stored_layer sample = {*style, .x = ends, .y = middle, .x2 = ends + 1, .y2 = middle};
    sample.style.count = 1;
    sample.style.width = fmin(style->width, 2.5);
    switch (style->mark) {
    case MBS_POINTS:
        sample.x = middle;
        sample.style.width = CLAMP(1.15 * style->width, 2.2, 4);
        break;
    case MBS_LINE:
    case MBS_RULE:
    case MBS_SEGMENTS:
        sample.style.mark = MBS_SEGMENTS;
        sample.style.width = fmax(sample.style.width, 1.5);
        sample.style.opacity = fmax(style->opacity, 0.7);
        break;
    case MBS_ERROR_BARS:
        sample.y2 = nullptr;
        break;
    case MBS_ARROWS:
        break;
    default:
        sample.style.mark = MBS_BOXES;
        sample.y = ends;
        sample.y2 = ends + 1;
    }
    mbs_marks_draw(canvas, &area, &sample);
}

mbs_rect mbs_layout_legend(const mbs_canvas *canvas, const mbs_figure *figure, size_t first, size_t count,
                           mbs_rect bounds, bool draw) {
    const mbs_font font = {11, .align = MBS_ALIGN_LEFT, .max_width = fmax(bounds.width - 24, 1)};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    mbs_rect used = {bounds.x, bounds.y};
    double x = 0;
    for (size_t p = first; p < first + count; p++) {
        const mbs_panel *panel = mbs_figure_get_panel(figure, p);
        for (size_t s = 0; s < panel->layers->len; s++) {
            const mbs_layer *style = &mbs_panel_get_layer(panel, s)->style;
            if (style->label == nullptr || !g_hash_table_add(seen, (gpointer)style->label)) {
                continue;
            }
            const double indent = get_swatch_width(style) + 4;
            const double width = indent + mbs_canvas_measure_text(canvas, &font, style->label);
            if (used.height == 0 || x + width > bounds.width) {
                if (used.height + ROW_HEIGHT > fmax(bounds.height, ROW_HEIGHT)) {
                    return used;
                }
                used.height += ROW_HEIGHT;
                x = 0;
            }
            const double y = bounds.y + used.height - ROW_HEIGHT / 2.0;
            if (draw) {
                draw_swatch(canvas, style, (mbs_rect){bounds.x + x, y - 5, get_swatch_width(style), 10});
                mbs_canvas_draw_text(canvas, &font, bounds.x + x + indent, y, style->label);
            }
            used.width = fmax(used.width, x + width);
            x += width + ENTRY_GAP;
        }
    }
    return used;
}
