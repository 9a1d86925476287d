#include "report/flow_figures.h"

#include "report/soup_figures.h"

// The lower left corner and the side length of the plotted square.
constexpr double X_MIN = -3.2;
constexpr double Y_MIN = -2.7;
constexpr double SIDE_LENGTH = 6.4;

static void get_cell_centre(size_t cell, size_t grid_size, double point[2]) {
    const size_t row = cell / grid_size;
    point[0] = X_MIN + SIDE_LENGTH * ((double)(cell % grid_size) + 0.5) / (double)grid_size;
    point[1] = Y_MIN + SIDE_LENGTH * ((double)row + 0.5) / (double)grid_size;
}

mbs_panel *mbs_add_density_panel(mbs_figure *figure, const char *title, const mbs_flow_config *config) {
    constexpr size_t GRID_SIZE = 48;
    double density[GRID_SIZE * GRID_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(density); i++) {
        double point[2];
        get_cell_centre(i, GRID_SIZE, point);
        density[i] = exp(-mbs_flow_compute_surprisal(config, point));
    }
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){title,
                                                                  {nullptr, X_MIN, X_MIN + SIDE_LENGTH, .hidden = true},
                                                                  {nullptr, Y_MIN, Y_MIN + SIDE_LENGTH, .hidden = true},
                                                                  {nullptr, 0, 0.4, MBS_MAP_SHADE},
                                                                  .equal_scales = true});
    const double cell = SIDE_LENGTH / GRID_SIZE;
    mbs_plot(panel,
             &(mbs_layer){MBS_HEATMAP, nullptr, G_N_ELEMENTS(density), mbs_linear_sequence(X_MIN + cell / 2, cell),
                          mbs_linear_sequence(Y_MIN + cell / 2, cell), .value = mbs_doubles(density),
                          .columns = GRID_SIZE, .colour = MBS_COLOUR_BLUE, .smooth = true});
    return panel;
}

static void add_component_panel(mbs_figure *figure, const mbs_flow_config *config, bool solenoidal) {
    constexpr size_t GRID_SIZE = 13;
    const bool is_zero = (solenoidal ? config->circulation : config->gradient) == 0;
    g_autoptr(GArray) arrows = mbs_create_rows(4);
    for (size_t i = 0; !is_zero && i < GRID_SIZE * GRID_SIZE; i++) {
        double point[2];
        get_cell_centre(i, GRID_SIZE, point);
        const mbs_flow_velocity parts = mbs_flow_compute_velocity(config, point);
        const double *velocity = solenoidal ? parts.circulation : parts.gradient;
        // Arrow length saturates, so that each arrow stays within its cell. Cells of negligible
        // density get no arrow.
        const double half_length =
            mbs_flow_compute_surprisal(config, point) < 9 ? 0.26 / (0.4 + hypot(velocity[0], velocity[1])) : NAN;
        const double dx = half_length * velocity[0];
        const double dy = half_length * velocity[1];
        g_array_append_vals(arrows, ((const double[]){point[0] - dx, point[1] - dy, point[0] + dx, point[1] + dy}), 1);
    }
    const char *title =
        mbs_figure_format_text(figure, "%s flow%s", solenoidal ? "Solenoidal" : "Gradient", is_zero ? " (off)" : "");
    mbs_plot_rows(mbs_add_density_panel(figure, title, config), arrows, (mbs_layer){MBS_ARROWS, .width = 1.2});
}

mbs_figure *mbs_create_flow_components_figure(const mbs_flow_config *config) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2});
    add_component_panel(figure, config, false);
    add_component_panel(figure, config, true);
    return figure;
}
