// A raster chart of each particle's role against time or a parameter.
#pragma once

#include "plot/figure.h"

#include <stdint.h>

typedef struct mbs_role_chart {
    const char *title;
    mbs_plot_axis x;
    uint32_t particle_count;
    size_t column_count;
    double start, step;       // x of the first column, and the column spacing
    const uint8_t *role;      // [columns][particles] of mbs_role
    size_t reference_column;  // the column whose roles sort the particles
    const char *const *names; // for the CSV; nullptr for particle indices
} mbs_role_chart;

// Adds a panel with a row for each particle that is not always external, up to 300 rows.
mbs_panel *mbs_add_role_chart_panel(mbs_figure *figure, const mbs_role_chart *chart);
