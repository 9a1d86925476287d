// The internal representation of a figure. Private to viz/plot.
#pragma once

#include "plot/figure.h"

// The data range of an axis, in log10 units on a logarithmic axis. Empty if low > high.
typedef struct mbs_extent {
    double low, high;             // padded with a margin
    double tight_low, tight_high; // not padded
} mbs_extent;

// A layer with defaults applied and an owned copy of each column; absent columns are nullptr.
typedef struct mbs_stored_layer {
    mbs_layer style;
    double *x, *y, *x2, *y2, *value, *size;
    const char **texts;
} mbs_stored_layer;

struct mbs_panel {
    mbs_figure *figure;
    mbs_panel_spec spec;
    GArray *layers;
    mbs_extent x, y, colours;
};

struct mbs_figure {
    mbs_figure_spec spec;
    GPtrArray *panels;
    GPtrArray *memory; // owns the panels, strings and columns
    mbs_extent y;      // union over all panels
};

static inline const mbs_panel *mbs_figure_get_panel(const mbs_figure *figure, size_t index) {
    return g_ptr_array_index(figure->panels, index);
}

static inline const mbs_stored_layer *mbs_panel_get_layer(const mbs_panel *panel, size_t index) {
    return &g_array_index(panel->layers, mbs_stored_layer, index);
}

static inline size_t mbs_figure_count_rows(const mbs_figure *figure) {
    return (figure->panels->len + figure->spec.columns - 1) / figure->spec.columns;
}

static inline size_t mbs_count_categories(const mbs_plot_axis *axis) {
    return axis->categories != nullptr ? g_strv_length((char **)axis->categories) : 0;
}

// Writes one CSV row for each row of each layer.
mbs_status mbs_figure_save_csv(const mbs_figure *figure, const char *path, mbs_error *error);
