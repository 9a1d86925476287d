#include "report/sweep_figures.h"

#include <string.h>

constexpr int MAX_CURVES = 8;
constexpr int MAX_DIAGRAMS = 12;
constexpr int MAX_INTERVALS = 48;
constexpr int MAX_MARKERS = 24;
constexpr int MAX_NAMED_CELLS = 10;

typedef struct figure_context {
    const mbs_sweep_plan *plan;
    // The axes with several levels: numeric ones first, then by descending level count.
    const mbs_sweep_axis *axes[MBS_SWEEP_MAX_AXES];
    size_t axis_count;
    const mbs_sweep_measure *measures[MBS_SWEEP_MAX_MEASURES + 1]; // those with at least one value
    size_t measure_count;
} figure_context;

static mbs_plot_axis make_value_axis(const mbs_sweep_measure *measure) {
    return measure->is_proportion ? (mbs_plot_axis){"proportion of seeds", -0.03, 1.03}
                                  : (mbs_plot_axis){measure->name};
}

static const char *get_axis_title(const figure_context *context, const mbs_sweep_axis *axis) {
    const char *title = mbs_sweep_get_string(json_object_get(context->plan->metadata, "show"), axis->name);
    return title[0] != '\0' ? title : axis->name;
}

// A signed measure is an effect size, so it gets a zero line. `zero` supplies x or y.
static void add_zero_line(mbs_panel *panel, const mbs_sweep_measure *measure, mbs_layer zero) {
    if (measure->total.min < 0) {
        mbs_plot(panel, &(mbs_layer){MBS_RULE, nullptr, 1, zero.x, zero.y, .name = "zero", .colour = MBS_COLOUR_MUTED,
                                     .dashed = true});
    }
}

static mbs_figure *create_grid_figure(size_t panels, double row_height) {
    const size_t columns = MIN(panels, 2), rows = (panels + 1) / 2;
    return mbs_figure_new(
        &(mbs_figure_spec){.columns = columns, .height = (double)rows * row_height, .shared_legend = true});
}

// A slice is a curve or a diagram along the first `axes` axes; it starts at their first levels.
static bool starts_slice(const figure_context *context, size_t condition, size_t axes) {
    for (size_t i = 0; i < axes; i++) {
        if (mbs_sweep_axis_get_level(context->axes[i], condition) != 0) {
            return false;
        }
    }
    return true;
}

static const char *format_slice_name(mbs_figure *figure, const figure_context *context, size_t condition, size_t axes) {
    unsigned omitted_axes = 0;
    for (size_t i = 0; i < axes; i++) {
        omitted_axes |= 1U << (context->axes[i] - context->plan->axes);
    }
    g_autofree char *name = mbs_sweep_plan_format_condition(context->plan, condition, omitted_axes);
    return name[0] != '\0' ? mbs_figure_format_text(figure, "%s", name) : nullptr;
}

static void add_histograms(mbs_report *report, const figure_context *context) {
    mbs_figure *figure = create_grid_figure(context->measure_count, 220);
    for (size_t m = 0; m < context->measure_count; m++) {
        static const char *const outcome_names[] = {"no", "yes", nullptr};
        const mbs_sweep_measure *measure = context->measures[m];
        mbs_panel *panel = mbs_figure_panel(
            figure, &(mbs_panel_spec){measure->label, .x.categories = measure->is_proportion ? outcome_names : nullptr,
                                      .y = {"seeds", .integer_ticks = true}});
        const double rows = (double)measure->total.count, successes = round(rows * measure->total.mean);
        const double outcome_counts[] = {rows - successes, successes};
        const double width = measure->bin_width;
        mbs_layer bars = {MBS_BARS, .count = 2, .y = mbs_doubles(outcome_counts), .name = measure->name,
                          .colour = MBS_COLOUR_BLUE};
        if (!measure->is_proportion) {
            bars.count = measure->bin_count;
            bars.x = mbs_linear_sequence(measure->bin_start + width / 2, width);
            bars.y = mbs_doubles(measure->histogram);
            bars.width = 0.9 * width;
        }
        mbs_plot(panel, &bars);
    }
    mbs_report_figure(report, figure, "histograms", "Distribution over seeds", "The number of seeds with each value.");
}

static bool is_log_spaced(const double *x, size_t count) {
    return count >= 4 && x[0] > 0 && x[count - 1] >= 16 * x[0] && x[count - 1] - x[count - 2] >= 4 * (x[1] - x[0]);
}

// Adds a margin for the markers at both ends.
static mbs_plot_axis make_curve_axis(const char *title, const double *x, size_t count) {
    const double first = x[0], last = x[count - 1], margin = 0.03;
    if (is_log_spaced(x, count)) {
        const double factor = pow(last / first, margin);
        return (mbs_plot_axis){title, first / factor, last * factor, .log = true};
    }
    return (mbs_plot_axis){title, first - margin * (last - first), last + margin * (last - first)};
}

// `layer` has its x, and a row for each of the conditions `stride` apart from `first`.
static void plot_curve(mbs_panel *panel, mbs_layer layer, const mbs_sweep_statistic *first, size_t stride,
                       size_t curves) {
    const size_t value_stride = stride * (sizeof *first / sizeof(double));
    layer.y = mbs_strided_doubles(&first->mean, value_stride);
    mbs_plot(panel,
             &(mbs_layer){MBS_BAND, nullptr, layer.count, layer.x, mbs_strided_doubles(&first->low, value_stride),
                          .y2 = mbs_strided_doubles(&first->high, value_stride), .name = "95% interval",
                          .colour = layer.colour, .opacity = 0.24 / sqrt((double)curves)});
    mbs_plot(panel, &layer);
    layer.mark = MBS_POINTS;
    layer.width = layer.count <= MAX_MARKERS ? 3 : 1;
    layer.decoration = true;
    mbs_plot(panel, &layer);
}

static void add_curves(mbs_report *report, const figure_context *context) {
    const mbs_sweep_axis *axis = context->axes[0];
    g_autofree double *x = g_new0(double, axis->level_count);
    for (size_t level = 0; level < axis->level_count; level++) {
        x[level] = mbs_sweep_axis_get_number(axis, level);
    }
    mbs_figure *figure = create_grid_figure(context->measure_count, 250);
    for (size_t m = 0; m < context->measure_count; m++) {
        const mbs_sweep_measure *measure = context->measures[m];
        mbs_panel *panel = mbs_figure_panel(
            figure,
            &(mbs_panel_spec){measure->label, make_curve_axis(get_axis_title(context, axis), x, axis->level_count),
                              make_value_axis(measure)});
        add_zero_line(panel, measure, (mbs_layer){.y = mbs_constant(0)});
        for (size_t first = 0, drawn = 0; first < context->plan->condition_count; first++) {
            if (starts_slice(context, first, 1)) {
                plot_curve(panel,
                           (mbs_layer){MBS_LINE, format_slice_name(figure, context, first, 1), axis->level_count,
                                       mbs_doubles(x), .colour = mbs_get_series_colour(drawn),
                                       .shape = (mbs_shape)(drawn % 4)},
                           &measure->statistics[first], axis->stride,
                           context->plan->condition_count / axis->level_count);
                drawn++;
            }
        }
    }
    mbs_report_figure(report, figure, "curves",
                      mbs_figure_format_text(figure, "Dependence on %s", get_axis_title(context, axis)),
                      "Each point is the mean or proportion over the seeds, and the band joins their "
                      "95%% confidence intervals.");
}

// Only the levels, since the names of several axes would not fit beside a figure.
static const char *format_level_names(mbs_figure *figure, const mbs_sweep_plan *plan, size_t condition) {
    const char *names = nullptr;
    for (const mbs_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        const char *label = mbs_sweep_axis_get_short_label(axis, mbs_sweep_axis_get_level(axis, condition));
        if (axis->level_count > 1) {
            names = names != nullptr ? mbs_figure_format_text(figure, "%s, %s", names, label) : label;
        }
    }
    return names;
}

static void add_intervals(mbs_report *report, const figure_context *context, const mbs_sweep_measure *measure,
                          const char *name) {
    size_t conditions[MAX_INTERVALS] = {}, count = 0;
    for (size_t condition = 0; condition < context->plan->condition_count; condition++) {
        if (measure->statistics[condition].count > 0) {
            conditions[count++] = condition;
        }
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 92 + 22 * (double)count});
    const char *names[MAX_INTERVALS + 1] = {};
    double mean[MAX_INTERVALS], low[MAX_INTERVALS], high[MAX_INTERVALS];
    for (size_t i = 0; i < count; i++) {
        names[i] = format_level_names(figure, context->plan, conditions[i]);
        mean[i] = measure->statistics[conditions[i]].mean;
        low[i] = measure->statistics[conditions[i]].low;
        high[i] = measure->statistics[conditions[i]].high;
    }
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){measure->label, .x = make_value_axis(measure),
                                                                  .y = {.reversed = true, .categories = names}});
    add_zero_line(panel, measure, (mbs_layer){.x = mbs_constant(0)});
    mbs_plot(panel, &(mbs_layer){MBS_ERROR_BARS, nullptr, count, mbs_doubles(low), mbs_linear_sequence(0, 1),
                                 mbs_doubles(high), .name = "95% interval", .colour = MBS_COLOUR_BLUE});
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, count, mbs_doubles(mean), mbs_linear_sequence(0, 1),
                                 .name = measure->name, .colour = MBS_COLOUR_BLUE});
    mbs_report_figure(report, figure, name, measure->label,
                      "The %s in each condition, with its 95%% confidence interval. The first is %s.",
                      measure->is_proportion ? "proportion of seeds" : "mean",
                      format_slice_name(figure, context, conditions[0], 0));
}

// Evenly spaced numeric levels get a scale, and others get categories, which the caller frees.
static mbs_plot_axis make_cell_axis(const figure_context *context, const mbs_sweep_axis *axis, mbs_values *centres) {
    const double first = mbs_sweep_axis_get_number(axis, 0), step = mbs_sweep_axis_get_number(axis, 1) - first;
    bool is_uniform = axis->is_numeric && axis->level_count > MAX_NAMED_CELLS;
    for (size_t level = 0; level < axis->level_count; level++) {
        is_uniform &= fabs(mbs_sweep_axis_get_number(axis, level) - first - (double)level * step) < 1e-6 * step;
    }
    *centres = is_uniform ? mbs_linear_sequence(first, step) : mbs_linear_sequence(0, 1);
    const char **names = is_uniform ? nullptr : g_new0(const char *, axis->level_count + 1);
    for (size_t level = 0; !is_uniform && level < axis->level_count; level++) {
        names[level] = mbs_sweep_axis_get_short_label(axis, level);
    }
    return (mbs_plot_axis){get_axis_title(context, axis), .categories = names};
}

static mbs_colour_scale make_colour_scale(const figure_context *context, const mbs_sweep_measure *measure) {
    if (measure->is_proportion) {
        return (mbs_colour_scale){"proportion of seeds", 0, 1};
    }
    double min = NAN, max = NAN;
    for (size_t condition = 0; condition < context->plan->condition_count; condition++) {
        min = fmin(min, measure->statistics[condition].mean);
        max = fmax(max, measure->statistics[condition].mean);
    }
    const double limit = fmax(-min, max);
    return fmin(-min, max) > limit / 4 ? (mbs_colour_scale){measure->name, -limit, limit, MBS_MAP_DIVERGING}
                                       : (mbs_colour_scale){measure->name, min, max};
}

static void add_diagram(mbs_figure *figure, const figure_context *context, const mbs_sweep_measure *measure,
                        size_t first, const char *title) {
    const mbs_sweep_axis *x_axis = context->axes[0], *y_axis = context->axes[1];
    mbs_layer cells = {MBS_HEATMAP, .count = x_axis->level_count * y_axis->level_count, .columns = x_axis->level_count,
                       .name = measure->name};
    g_autofree double *means = g_new(double, cells.count);
    for (size_t i = 0; i < cells.count; i++) {
        const size_t x = i % x_axis->level_count, y = i / x_axis->level_count;
        means[i] = measure->statistics[first + x * x_axis->stride + y * y_axis->stride].mean;
    }
    cells.value = mbs_doubles(means);
    const mbs_panel_spec spec = {title, make_cell_axis(context, x_axis, &cells.x),
                                 make_cell_axis(context, y_axis, &cells.y), make_colour_scale(context, measure)};
    mbs_plot(mbs_figure_panel(figure, &spec), &cells);
    g_free((void *)spec.x.categories);
    g_free((void *)spec.y.categories);
}

#define DIAGRAM_CAPTION                                                                                                \
    "Each cell is the mean or proportion over the seeds, and is blank if every value is missing. "                     \
    "summary.csv has the intervals."

static void add_diagrams(mbs_report *report, const figure_context *context) {
    mbs_figure *figure = create_grid_figure(context->measure_count, 280);
    for (size_t m = 0; m < context->measure_count; m++) {
        add_diagram(figure, context, context->measures[m], 0, context->measures[m]->label);
    }
    mbs_report_figure(report, figure, "phase-diagrams", "Phase diagrams", DIAGRAM_CAPTION);
}

static void add_sliced_diagrams(mbs_report *report, const figure_context *context, const mbs_sweep_measure *measure,
                                const char *name) {
    const size_t slices =
        context->plan->condition_count / (context->axes[0]->level_count * context->axes[1]->level_count);
    const size_t diagram_count = MIN(slices, MAX_DIAGRAMS);
    mbs_figure *figure = create_grid_figure(diagram_count, 280);
    for (size_t first = 0, drawn = 0; drawn < diagram_count; first++) {
        if (starts_slice(context, first, 2)) {
            add_diagram(figure, context, measure, first, format_slice_name(figure, context, first, 2));
            drawn++;
        }
    }
    mbs_report_figure(
        report, figure, name, measure->label, DIAGRAM_CAPTION "%s",
        diagram_count < slices
            ? mbs_figure_format_text(figure, " These are the first %zu of %zu diagrams.", diagram_count, slices)
            : "");
}

static void add_for_each_measure(mbs_report *report, const figure_context *context,
                                 void (*add)(mbs_report *, const figure_context *, const mbs_sweep_measure *,
                                             const char *)) {
    for (size_t m = 0; m < context->measure_count; m++) {
        g_autofree char *name = g_strdup_printf("%zu-%s", m + 1, context->measures[m]->name);
        add(report, context, context->measures[m], g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-'));
    }
}

static int compare_axes(const void *a, const void *b) {
    const mbs_sweep_axis *left = *(const mbs_sweep_axis *const *)a;
    const mbs_sweep_axis *right = *(const mbs_sweep_axis *const *)b;
    if (left->is_numeric != right->is_numeric) {
        return left->is_numeric ? -1 : 1;
    }
    if (left->level_count != right->level_count) {
        return left->level_count > right->level_count ? -1 : 1;
    }
    return left < right ? -1 : 1;
}

void mbs_sweep_add_figures(mbs_report *report, const mbs_sweep_summary *summary) {
    figure_context context = {summary->plan};
    for (size_t a = 0; a < context.plan->axis_count; a++) {
        if (context.plan->axes[a].level_count > 1) {
            context.axes[context.axis_count++] = &context.plan->axes[a];
        }
    }
    qsort(context.axes, context.axis_count, sizeof(const mbs_sweep_axis *), compare_axes);
    for (size_t m = 0; m < summary->measure_count; m++) {
        if (summary->measures[m].total.count > 0) {
            context.measures[context.measure_count++] = &summary->measures[m];
        }
    }
    if (context.measure_count == 0) {
        return;
    }
    mbs_report_add_section(report, "Figures");
    if (context.axis_count == 0) {
        add_histograms(report, &context);
        return;
    }
    const size_t conditions = context.plan->condition_count;
    const bool curves = context.axes[0]->is_numeric && conditions / context.axes[0]->level_count <= MAX_CURVES;
    const bool has_two_numeric_axes = context.axis_count >= 2 && context.axes[1]->is_numeric;
    const bool intervals = !curves && !has_two_numeric_axes && conditions <= MAX_INTERVALS;
    if (context.axis_count == 2 && !intervals) {
        add_diagrams(report, &context);
    } else if (context.axis_count > 2 && (has_two_numeric_axes || !(curves || intervals))) {
        add_for_each_measure(report, &context, add_sliced_diagrams);
    }
    if (curves) {
        add_curves(report, &context);
    } else if (intervals) {
        add_for_each_measure(report, &context, add_intervals);
    } else if (context.axis_count == 1) {
        add_histograms(report, &context);
    }
}
