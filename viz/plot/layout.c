#include "plot/layout.h"

#include "plot/legend.h"

constexpr double PADDING = 4;
constexpr double GUTTER = 12;
constexpr double MIN_PLOT_SIZE = 8;

const mbs_font mbs_title_font = {12, MBS_COLOUR_FOREGROUND, MBS_ALIGN_LEFT, .bold = true};

typedef struct margins {
    double left, right, top, bottom;
} margins;

// The total weight of the first `index` columns or rows. Each has the weight of its first panel.
static double sum_weights_before(const mbs_figure *figure, size_t index, bool rows) {
    double sum = 0;
    for (size_t i = 0; i < index; i++) {
        const size_t first = rows ? i * figure->spec.columns : i;
        sum += rows                          ? mbs_figure_get_panel(figure, first)->spec.height
               : first < figure->panels->len ? mbs_figure_get_panel(figure, first)->spec.width
                                             : 1;
    }
    return sum;
}

static mbs_rect compute_cell(const mbs_figure *figure, size_t index, mbs_rect bounds) {
    const size_t column = index % figure->spec.columns;
    const size_t row = index / figure->spec.columns;
    const double x_scale = (bounds.width + GUTTER) / sum_weights_before(figure, figure->spec.columns, false);
    const double y_scale = (bounds.height + GUTTER) / sum_weights_before(figure, mbs_figure_count_rows(figure), true);
    const double left = x_scale * sum_weights_before(figure, column, false);
    const double top = y_scale * sum_weights_before(figure, row, true);
    return (mbs_rect){bounds.x + left, bounds.y + top,
                      x_scale * sum_weights_before(figure, column + 1, false) - left - GUTTER,
                      y_scale * sum_weights_before(figure, row + 1, true) - top - GUTTER};
}

static bool is_range_automatic(const mbs_plot_axis *axis, const mbs_extent *extent) {
    return axis->min == 0 && axis->max == 0 && axis->categories == nullptr && extent->tight_low > extent->tight_high;
}

// Gives an axis the scale `data_per_unit`, by widening an automatic range or else by shortening the
// axis.
static void match_scale(mbs_scale *scale, bool automatic, double data_per_unit, double *start, double *length) {
    if (automatic) {
        const double extra = (*length * data_per_unit - (scale->high - scale->low)) / 2;
        scale->low -= extra;
        scale->high += extra;
    } else {
        const double required = (scale->high - scale->low) / data_per_unit;
        *start += (*length - required) / 2;
        *length = required;
    }
}

static void set_output_range(mbs_scale *scale, double from, double to, bool reversed) {
    scale->from = reversed ? to : from;
    scale->to = reversed ? from : to;
}

static mbs_plot_area compute_plot_area(const mbs_panel *panel, mbs_rect box) {
    const mbs_panel_spec *spec = &panel->spec;
    mbs_scale x = mbs_make_axis_scale(&spec->x, &panel->x);
    const mbs_extent *y_extent = panel->figure->spec.shared_y ? &panel->figure->y : &panel->y;
    mbs_scale y = mbs_make_axis_scale(&spec->y, y_extent);
    if (spec->equal_scales) {
        const double data_per_unit = fmax((x.high - x.low) / box.width, (y.high - y.low) / box.height);
        match_scale(&x, is_range_automatic(&spec->x, &panel->x), data_per_unit, &box.x, &box.width);
        const double top = box.y;
        match_scale(&y, is_range_automatic(&spec->y, &panel->y), data_per_unit, &box.y, &box.height);
        // Keeps the titles of adjacent panels aligned.
        box.y = panel->figure->spec.columns > 1 ? top : box.y;
    }
    set_output_range(&x, box.x, box.x + box.width, spec->x.reversed);
    set_output_range(&y, box.y + box.height, box.y, spec->y.reversed);
    return (mbs_plot_area){box, x, y, mbs_make_colour_scale(panel), spec->colours.map};
}

static double measure_widest_label(const mbs_canvas *canvas, const mbs_font *font, const mbs_ticks *ticks) {
    double width = 0;
    for (size_t i = 0; i < ticks->count; i++) {
        width = fmax(width, mbs_canvas_measure_text(canvas, font, mbs_tick_get_label(&ticks->items[i])));
    }
    return width;
}

static bool labels_overlap(const mbs_ticks *ticks, double width) {
    return ticks->count > 1 && fabs(ticks->items[1].position - ticks->items[0].position) < width + 5;
}

// Computes the x ticks and returns the width of the widest label.
static double compute_x_ticks(const mbs_canvas *canvas, const mbs_plot_axis *axis, mbs_panel_layout *layout) {
    mbs_ticks *ticks = &layout->x_ticks;
    mbs_ticks_compute(axis, &layout->area.x, 70, ticks);
    const double width = measure_widest_label(canvas, &layout->tick_font, ticks);
    layout->rotate_x_labels = axis->categories != nullptr && labels_overlap(ticks, width);
    while (axis->categories == nullptr && labels_overlap(ticks, width)) {
        ticks->count = (ticks->count + 1) / 2;
        for (size_t i = 1; i < ticks->count; i++) {
            ticks->items[i] = ticks->items[2 * i];
        }
    }
    layout->x_depth =
        ticks->count == 0 ? 0 : MBS_TICK_GAP + 12 + (layout->rotate_x_labels ? width * sin(MBS_TICK_LABEL_ANGLE) : 0);
    return width;
}

// Rounded up, so that the axes of an animated panel do not move when its tick labels change.
static double measure_vertical_ticks(const mbs_canvas *canvas, const mbs_font *font, const mbs_ticks *ticks) {
    return ticks->count == 0 ? 0 : MBS_TICK_GAP + 7 * ceil(measure_widest_label(canvas, font, ticks) / 7);
}

static void layout_header(const mbs_canvas *canvas, const mbs_figure *figure, size_t index, mbs_panel_layout *layout) {
    const char *title = mbs_figure_get_panel(figure, index)->spec.title;
    const mbs_rect cell = layout->cell;
    mbs_rect header = {};
    if (!figure->spec.shared_legend) {
        header = mbs_layout_legend(canvas, figure, index, 1, (mbs_rect){0, 0, cell.width, cell.height / 3}, false);
    }
    if (title != nullptr) {
        header.width = fmax(header.width, mbs_canvas_measure_text(canvas, &mbs_title_font, title));
        header.height += MBS_TITLE_HEIGHT;
    }
    // Aligns the header with the axes if it fits.
    header.width = fmin(header.width + 0.01, cell.width);
    header.x = fmin(layout->area.box.x, cell.x + cell.width - header.width);
    header.y = layout->area.box.y - header.height - 5;
    layout->header = header;
}

// Lays out a panel within the `applied` margins and returns the margins that it requires.
static margins layout_panel(const mbs_canvas *canvas, const mbs_figure *figure, size_t index, margins applied,
                            mbs_panel_layout *layout) {
    const mbs_panel *panel = mbs_figure_get_panel(figure, index);
    const mbs_panel_spec *spec = &panel->spec;
    const mbs_rect cell = layout->cell;
    layout->tick_font = (mbs_font){10.5, MBS_COLOUR_MUTED, .max_width = CLAMP(0.45 * cell.width, 60, 280)};
    layout->area =
        compute_plot_area(panel, (mbs_rect){cell.x + applied.left, cell.y + applied.top,
                                            fmax(cell.width - applied.left - applied.right, MIN_PLOT_SIZE),
                                            fmax(cell.height - applied.top - applied.bottom, MIN_PLOT_SIZE)});
    const mbs_rect box = layout->area.box;
    const double x_width = compute_x_ticks(canvas, &spec->x, layout);
    mbs_ticks_compute(&spec->y, &layout->area.y, spec->equal_scales ? 70 : 45, &layout->y_ticks);
    if (spec->note != nullptr && panel->layers->len == 0) {
        layout->x_ticks.count = layout->y_ticks.count = 0;
    }
    layout->y_depth = measure_vertical_ticks(canvas, &layout->tick_font, &layout->y_ticks);
    layout_header(canvas, figure, index, layout);

    const double overhang = spec->x.categories == nullptr ? 4 * ceil(x_width / 8) : 0;
    margins required = {layout->y_depth + (spec->y.label != nullptr ? MBS_LABEL_HEIGHT : 0), overhang + 2,
                        layout->header.height + 6, layout->x_depth + (spec->x.label != nullptr ? MBS_LABEL_HEIGHT : 0)};
    required.left = fmax(required.left, layout->rotate_x_labels ? 0.7 * x_width : overhang);
    required.bottom = fmax(required.bottom, spec->y.hidden ? 1 : 6);
    if (spec->colours.label != nullptr) {
        mbs_scale bar = layout->area.colours;
        set_output_range(&bar, box.y + box.height, box.y, false);
        mbs_ticks_compute(&(mbs_plot_axis){}, &bar, 50, &layout->colour_ticks);
        layout->colour_depth = measure_vertical_ticks(canvas, &layout->tick_font, &layout->colour_ticks);
        required.right = MBS_COLOUR_BAR_GAP + MBS_COLOUR_BAR_WIDTH + layout->colour_depth + MBS_LABEL_HEIGHT;
    }
    return required;
}

// Aligns the axes within each column and each row.
static margins compute_shared_margins(const mbs_figure *figure, const margins *required, size_t index) {
    const size_t columns = figure->spec.columns;
    margins shared = {};
    for (size_t i = 0; i < figure->panels->len; i++) {
        if (i % columns == index % columns) {
            shared.left = fmax(shared.left, required[i].left);
            shared.right = fmax(shared.right, required[i].right);
        }
        if (i / columns == index / columns) {
            shared.top = fmax(shared.top, required[i].top);
            shared.bottom = fmax(shared.bottom, required[i].bottom);
        }
    }
    return shared;
}

mbs_layout mbs_layout_compute(const mbs_canvas *canvas, const mbs_figure *figure) {
    const size_t count = figure->panels->len;
    mbs_layout layout = {.panels = g_new0(mbs_panel_layout, count)};
    mbs_rect bounds = {PADDING, PADDING, canvas->width - 2 * PADDING, canvas->height - 2 * PADDING};
    if (figure->spec.shared_legend) {
        layout.legend = mbs_layout_legend(canvas, figure, 0, count,
                                          (mbs_rect){PADDING, PADDING, bounds.width, bounds.height / 3}, false);
        layout.legend.x = (canvas->width - layout.legend.width) / 2;
        layout.legend.width += 0.01;
        bounds.y += layout.legend.height + PADDING;
        bounds.height -= layout.legend.height + PADDING;
    }
    // Margins and ticks depend on each other, so iterate.
    g_autofree margins *required = g_new0(margins, count);
    g_autofree margins *applied = g_new0(margins, count);
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < count; i++) {
            layout.panels[i].cell = compute_cell(figure, i, bounds);
            const margins next = layout_panel(canvas, figure, i, applied[i], &layout.panels[i]);
            required[i] = (margins){fmax(required[i].left, next.left), fmax(required[i].right, next.right), next.top,
                                    next.bottom};
        }
        for (size_t i = 0; i < count; i++) {
            applied[i] = compute_shared_margins(figure, required, i);
        }
    }
    return layout;
}
