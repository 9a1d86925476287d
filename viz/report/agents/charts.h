// Plotting functions shared by the agents' charts.
#pragma once

#include "report/agents/view_descriptor.h"

extern const mbs_agent_view_descriptor mbs_reaching_view, mbs_writing_view, mbs_observing_view, mbs_saccades_view,
    mbs_duet_view, mbs_weather_view, mbs_tmaze_view, mbs_maze_view, mbs_model_view;

// Charts that several agents use.
extern const mbs_agent_chart mbs_free_energy_chart, mbs_sensory_error_chart, mbs_visual_error_chart, mbs_surprise_chart;

// The visible rows of a series.
typedef struct mbs_series_window {
    const double *values;
    size_t rows, width;
    double first; // 1-based index of the first row
} mbs_series_window;

mbs_series_window mbs_get_series_window(const mbs_agent_view *view, const char *name);

static inline mbs_values mbs_get_window_column(const mbs_series_window *window, size_t column) {
    return mbs_strided_doubles(window->rows > 0 ? window->values + column : nullptr, window->width);
}

// Interpolates a column between the last two rows of a series, by `view->blend`.
double mbs_interpolate_series(const mbs_agent_view *view, const char *name, size_t column);

// A panel with the rows of a series along x. `unit` is what a row is, such as "step".
mbs_panel *mbs_add_time_panel(mbs_figure *figure, const mbs_agent_view *view, const char *name, const char *unit,
                              mbs_panel_spec spec);

// Plots a column on such a panel, in the layer's style.
void mbs_plot_series(mbs_panel *panel, const mbs_agent_view *view, const char *name, size_t column, mbs_layer layer);

// In the window, extends the y axis to include `y`, so that it does not magnify rounding noise.
void mbs_extend_y_axis(mbs_panel *panel, const mbs_agent_view *view, double y);

// Draws `values`, laid out like `window`, as a heat map with column i at y = i.
void mbs_plot_raster(mbs_panel *panel, const mbs_series_window *window, const double *values, mbs_colour colour);

// Adds a heat map of a square series, first row at the top. The centres of the outer cells are
// `half_width` from the origin, and `zoom` magnifies the centre.
mbs_panel *mbs_add_image_panel(mbs_figure *figure, const mbs_agent_series *image, const char *title, double half_width,
                               double zoom, mbs_colour_scale colours, mbs_layer layer);

// A panel with no axes and equal scales.
mbs_panel_spec mbs_make_scene_spec(const char *title, double left, double right, double bottom, double top);

// One mark at (x, y), in the layer's style.
void mbs_plot_mark(mbs_panel *panel, double x, double y, mbs_layer layer);

void mbs_plot_text(mbs_panel *panel, double x, double y, mbs_colour colour, const char *text);

// An arc about (x, y), with angles in radians, as a line or a polygon.
void mbs_plot_arc(mbs_panel *panel, double x, double y, double radius, double from, double to, mbs_layer layer);

// Draws each action's negative expected free energy at `row` (see mbs_agent_row), as stacked bars.
void mbs_plot_action_scores(mbs_figure *figure, const mbs_agent_view *view, int64_t row, const char *const *names);
