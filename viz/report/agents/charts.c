#include "report/agents/charts.h"

#include "numerics/statistics.h"

mbs_series_window mbs_get_series_window(const mbs_agent_view *view, const char *name) {
    const mbs_agent_series *series = mbs_agent_find_series(view->agent, name);
    const size_t skipped = view->span > 0 && series->rows > view->span ? series->rows - view->span : 0;
    return (mbs_series_window){mbs_agent_row(view->agent, name, (int64_t)skipped), series->rows - skipped,
                               series->width, (double)(series->dropped + skipped + 1)};
}

double mbs_interpolate_series(const mbs_agent_view *view, const char *name, size_t column) {
    const double last = mbs_agent_row(view->agent, name, -1)[column];
    const double *previous = mbs_agent_row(view->agent, name, -2);
    return previous != nullptr ? previous[column] + view->blend * (last - previous[column]) : last;
}

mbs_panel *mbs_add_time_panel(mbs_figure *figure, const mbs_agent_view *view, const char *name, const char *unit,
                              mbs_panel_spec spec) {
    const mbs_series_window window = mbs_get_series_window(view, name);
    const double length = (double)MAX(window.rows, view->span);
    spec.title = view->title;
    spec.x = (mbs_plot_axis){unit, window.first - 0.5, window.first + length - 0.5, .integer_ticks = true};
    return mbs_figure_panel(figure, &spec);
}

void mbs_plot_series(mbs_panel *panel, const mbs_agent_view *view, const char *name, size_t column, mbs_layer layer) {
    const mbs_series_window window = mbs_get_series_window(view, name);
    const bool is_single = window.rows == 1 && (view->span == 0 || view->agent->steps > 1);
    layer.mark = layer.mark == MBS_LINE && is_single ? MBS_POINTS : layer.mark;
    layer.count = window.rows;
    layer.name = layer.label == nullptr ? name : nullptr;
    layer.x = mbs_linear_sequence(window.first, 1);
    layer.y = mbs_get_window_column(&window, column);
    mbs_plot(panel, &layer);
}

void mbs_extend_y_axis(mbs_panel *panel, const mbs_agent_view *view, double y) {
    if (view->title != nullptr) {
        mbs_plot_mark(panel, (double)view->agent->steps, y, (mbs_layer){MBS_LINE});
    }
}

void mbs_plot_raster(mbs_panel *panel, const mbs_series_window *window, const double *values, mbs_colour colour) {
    const size_t count = window->rows * window->width;
    g_autofree double *transposed = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        transposed[i % window->width * window->rows + i / window->width] = values[i];
    }
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, count, mbs_linear_sequence(window->first, 1),
                                 .value = mbs_doubles(transposed), .columns = window->rows, .colour = colour});
}

mbs_panel_spec mbs_make_scene_spec(const char *title, double left, double right, double bottom, double top) {
    return (mbs_panel_spec){title,
                            {nullptr, left, right, .hidden = true},
                            {nullptr, fmin(bottom, top), fmax(bottom, top), .reversed = bottom > top, .hidden = true},
                            .equal_scales = true};
}

mbs_panel *mbs_add_image_panel(mbs_figure *figure, const mbs_agent_series *image, const char *title, double half_width,
                               double zoom, mbs_colour_scale colours, mbs_layer layer) {
    const double cell = 2 * half_width / (double)MAX(image->width - 1, 1);
    const double edge = (half_width + cell / 2) / zoom;
    mbs_panel_spec spec = mbs_make_scene_spec(title, -edge, edge, edge, -edge);
    spec.colours = colours;
    spec.note = image->rows == 0 ? "No data yet." : nullptr;
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    layer.mark = MBS_HEATMAP;
    layer.name = image->name;
    layer.count = image->rows * image->width;
    layer.columns = image->width;
    layer.x = layer.y = mbs_linear_sequence(-half_width, cell);
    layer.value = mbs_doubles(image->values);
    if (image->rows > 0) {
        mbs_plot(panel, &layer);
    }
    return panel;
}

void mbs_plot_mark(mbs_panel *panel, double x, double y, mbs_layer layer) {
    layer.count = 1;
    layer.x = mbs_constant(x);
    layer.y = mbs_constant(y);
    mbs_plot(panel, &layer);
}

void mbs_plot_text(mbs_panel *panel, double x, double y, mbs_colour colour, const char *text) {
    mbs_plot_mark(panel, x, y,
                  (mbs_layer){MBS_TEXT, .texts = &text, .colour = colour, .width = 13, .decoration = true});
}

void mbs_plot_arc(mbs_panel *panel, double x, double y, double radius, double from, double to, mbs_layer layer) {
    constexpr int VERTEX_COUNT = 33;
    double vertices[2][VERTEX_COUNT];
    for (int i = 0; i < VERTEX_COUNT; i++) {
        const double angle = from + (to - from) * i / (VERTEX_COUNT - 1);
        vertices[0][i] = x + radius * cos(angle);
        vertices[1][i] = y + radius * sin(angle);
    }
    layer.count = VERTEX_COUNT;
    layer.x = mbs_doubles(vertices[0]);
    layer.y = mbs_doubles(vertices[1]);
    layer.decoration = true;
    mbs_plot(panel, &layer);
}

// Returns whether two steps had the same senses. `precisions` is empty if they never change.
static bool have_same_senses(const mbs_series_window *precisions, size_t first, size_t second) {
    bool same = true;
    for (size_t column = 0; precisions->rows > 0 && column < precisions->width; column++) {
        same &= precisions->values[first * precisions->width + column] ==
                precisions->values[second * precisions->width + column];
    }
    return same;
}

// The transient after a reset is thousands of times larger than other values, so it is capped.
static double compute_cap(const double *values, size_t count) {
    g_autofree double *sorted = g_memdup2(values, count * sizeof(double));
    mbs_sort_doubles(sorted, count);
    return sorted[0] + fmax(25, 6 * (sorted[count / 2] - sorted[0]));
}

// Free energy omits a constant for each sense, so each run of steps with the same senses is a
// separate line. Capped steps are marked.
static void plot_free_energy(mbs_figure *figure, const mbs_agent_view *view) {
    const mbs_series_window energy = mbs_get_series_window(view, "free_energy");
    const mbs_series_window precisions = mbs_get_series_window(view, "sensory_precision");
    mbs_panel *panel = mbs_add_time_panel(figure, view, "free_energy", "step", (mbs_panel_spec){.y.label = "nats"});
    double *capped = mbs_figure_alloc_doubles(figure, energy.rows);
    double *peaks = mbs_figure_alloc_doubles(figure, energy.rows);
    bool has_peaks = false;
    for (size_t first = 0, end = 0; first < energy.rows; first = end) {
        for (end = first + 1; end < energy.rows && have_same_senses(&precisions, first, end);) {
            end++;
        }
        const double cap = compute_cap(energy.values + first, end - first);
        for (size_t row = first; row < end; row++) {
            capped[row] = fmin(energy.values[row], cap);
            peaks[row] = energy.values[row] > cap ? cap : NAN;
            has_peaks |= energy.values[row] > cap;
        }
        const bool comparable = have_same_senses(&precisions, 0, first);
        mbs_plot(panel, &(mbs_layer){MBS_LINE, comparable ? nullptr : "other senses: not comparable", end - first,
                                     mbs_linear_sequence(energy.first + (double)first, 1), mbs_doubles(capped + first),
                                     .name = "capped free_energy", .width = 2, .dashed = !comparable,
                                     .colour = comparable ? MBS_COLOUR_GREEN : MBS_COLOUR_MUTED});
    }
    mbs_extend_y_axis(panel, view, capped[energy.rows - 1] + 2);
    if (has_peaks) {
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, "higher", energy.rows, mbs_linear_sequence(energy.first, 1),
                                     mbs_doubles(peaks), .colour = MBS_COLOUR_FOREGROUND, .shape = MBS_SHAPE_TRIANGLE,
                                     .width = 2.5, .decoration = true});
    }
    mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, energy.rows, mbs_linear_sequence(energy.first, 1),
                                 mbs_doubles(energy.values), .name = "free_energy", .csv_only = true});
}

const mbs_agent_chart mbs_free_energy_chart = {
    "free-energy", "Free energy",
    "Perception and action both minimise variational free energy. A constant that depends on the "
    "sensory precisions is omitted, so values are comparable only while the same senses are "
    "enabled. Triangles mark steps whose value is above the plotted one.",
    plot_free_energy};

static void plot_errors(mbs_figure *figure, const mbs_agent_view *view, bool show_proprioception) {
    mbs_panel *panel =
        mbs_add_time_panel(figure, view, "prediction_error", "step", (mbs_panel_spec){.y = {"error (SD)", 0, NAN}});
    mbs_extend_y_axis(panel, view, 0.3);
    mbs_plot_series(
        panel, view, "prediction_error", 1,
        (mbs_layer){.label = show_proprioception ? "visual" : nullptr, .colour = MBS_COLOUR_SENSORY, .width = 2});
    if (show_proprioception) {
        mbs_plot_series(panel, view, "prediction_error", 0,
                        (mbs_layer){.label = "proprioceptive", .colour = MBS_COLOUR_SENSORY, .dashed = true});
    }
}

static void plot_sensory_errors(mbs_figure *figure, const mbs_agent_view *view) {
    plot_errors(figure, view, true);
}

static void plot_visual_errors(mbs_figure *figure, const mbs_agent_view *view) {
    plot_errors(figure, view, false);
}

static const char error_caption[] =
    "The norm of the sensory prediction error, in standard deviations of the expected noise.";

const mbs_agent_chart mbs_sensory_error_chart = {"errors", "Prediction errors", error_caption, plot_sensory_errors};
const mbs_agent_chart mbs_visual_error_chart = {"errors", "Visual prediction error", error_caption, plot_visual_errors};

static void plot_surprise(mbs_figure *figure, const mbs_agent_view *view) {
    mbs_panel *panel = mbs_add_time_panel(figure, view, "surprise", "step", (mbs_panel_spec){.y = {"nats", 0, NAN}});
    mbs_plot_series(panel, view, "surprise", 0, (mbs_layer){MBS_BARS, "surprise", .colour = MBS_COLOUR_SENSORY});
    mbs_plot_series(panel, view, "free_energy", 0,
                    (mbs_layer){.label = "free energy of the trial", .colour = MBS_COLOUR_GREEN});
}

const mbs_agent_chart mbs_surprise_chart = {
    "surprise", "Surprise and free energy",
    "Surprise is the negative log probability of each outcome under the agent's prediction. The "
    "free energy is accumulated over the trial.",
    plot_surprise};

void mbs_plot_action_scores(mbs_figure *figure, const mbs_agent_view *view, int64_t row, const char *const *names) {
    const double *information = mbs_agent_row(view->agent, "information_gain", row);
    const double *value = mbs_agent_row(view->agent, "value", row);
    const size_t count = mbs_agent_find_series(view->agent, "value")->width;
    if (value == nullptr) {
        mbs_figure_panel(figure, &(mbs_panel_spec){view->title, .x.hidden = true, .y.hidden = true,
                                                   .note = "This model has only one action."});
        return;
    }
    // A bar's total is the log posterior divided by the precision, so the tallest is selected.
    const double *posterior = mbs_agent_row(view->agent, "action_posterior", row);
    const double precision = *mbs_agent_row(view->agent, "precision", row);
    double *tops = mbs_figure_alloc_doubles(figure, 3 * count);
    double min_value = NAN;
    double min_residual = NAN;
    for (size_t i = 0; i < count; i++) {
        const double residual = log(posterior[i]) / precision - value[i] - information[i];
        tops[2 * count + i] = isfinite(residual) ? residual : NAN;
        min_value = fmin(min_value, value[i]);
        min_residual = fmin(min_residual, tops[2 * count + i]);
    }
    for (size_t i = 0; i < count; i++) {
        tops[i] = value[i] - min_value;
        tops[count + i] = tops[i] + information[i];
        tops[2 * count + i] += tops[count + i] - min_residual;
    }
    static const char *const labels[] = {"pragmatic value", "information gain", "other policies"};
    static const mbs_colour colours[] = {MBS_COLOUR_GREEN, MBS_COLOUR_PURPLE, MBS_COLOUR_MUTED};
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){view->title, {.categories = names}, {"relative −G (nats)", 0, NAN}});
    for (size_t part = 0; part < 3; part++) {
        const double *top = tops + part * count;
        mbs_plot(panel, &(mbs_layer){MBS_BARS, labels[part], count, .y = mbs_doubles(top),
                                     .y2 = part > 0 ? mbs_doubles(top - count) : mbs_constant(0),
                                     .colour = colours[part], .width = 0.6});
    }
}
