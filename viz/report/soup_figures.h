// Layers and panels that show particles and their roles. Functions that add a panel return it, so
// that the caller can add further layers. A title may be nullptr.
#pragma once

#include "mbsoup/blanket.h"
#include "plot/figure.h"

mbs_colour mbs_role_get_colour(mbs_role role);

mbs_shape mbs_role_get_shape(mbs_role role);

// Creates an empty array whose elements are rows of `width` doubles: (x, y), (x, y, value) or
// (x, y, x2, y2).
GArray *mbs_create_rows(guint width);

// Plots such an array in the given style.
void mbs_plot_rows(mbs_panel *panel, GArray *rows, mbs_layer style);

// A rectangle in data coordinates.
typedef struct mbs_bounds {
    double left, right, bottom, top;
} mbs_bounds;

// Returns (x, y) for each particle, wrapped into the periodic box if there is one. Free with
// g_free.
float *mbs_frame_project_positions(const mbs_frame *frame);

// Returns the positions of the listed particles. Free with g_free.
float *mbs_gather_positions(const float *positions, const uint32_t *particles, size_t count);

// Square bounds that contain `count` positions (x, y), excluding outliers.
mbs_bounds mbs_compute_bounds(const float *positions, size_t count);

// As above, for the particles that are not external.
mbs_bounds mbs_compute_cluster_bounds(const float *positions, const mbs_partition *partition);

size_t mbs_bounds_count_outside(mbs_bounds bounds, const float *positions, size_t count);

// A panel specification with equal x and y scales over `bounds`.
mbs_panel_spec mbs_bounds_make_panel_spec(mbs_bounds bounds, const char *title);

// Plots `bounds` as a decorative box in the given style.
void mbs_plot_bounds(mbs_panel *panel, mbs_bounds bounds, mbs_layer style);

// The marker radius for `count` particles in a panel that is `panel_size` units wide.
double mbs_choose_marker_radius(size_t count, double panel_size);

typedef struct mbs_particle_layer {
    uint32_t count;
    const float *positions; // x, y
    const uint8_t *role;    // nullptr if there is no partition
    const uint8_t *closed;  // nullptr if none is closed; closed particles are drawn hollow
    double radius;
    bool show_counts; // whether the legend gives the count of each role
    bool decoration;  // see mbs_layer
} mbs_particle_layer;

// Adds a layer of markers for each role. The CSV's `text` column is the particle index.
void mbs_plot_particles(mbs_panel *panel, const mbs_particle_layer *particles);

// Adds the adjacency matrix, sorted by role and coloured by the source's role. For a large graph it
// shows only the cluster and the external particles nearest to it.
mbs_panel *mbs_add_adjacency_panel(mbs_figure *figure, const char *title, const mbs_graph *graph,
                                   const mbs_partition *partition);

// The number of particles that the adjacency matrix shows.
uint32_t mbs_count_adjacency_rows(const mbs_partition *partition);

typedef struct mbs_traces_spec {
    const char *title;
    const mbs_history *history;
    size_t first, count; // range of history indices
    const mbs_partition *partition;
    uint32_t max_particles[MBS_ROLE_COUNT]; // maximum number of particles of each role
    bool velocity;                          // plot velocity instead of chemistry; the frames must contain it
    uint32_t component;                     // zero-based
    bool legend;
    const char *x_label;
    const char *y_label; // nullptr for the state's name, such as q1
} mbs_traces_spec;

// Adds the time series of one state for selected particles, coloured by role.
mbs_panel *mbs_add_traces_panel(mbs_figure *figure, const mbs_traces_spec *traces);

// Adds an observed series, overlaid with its prediction.
mbs_panel *mbs_add_prediction_panel(mbs_figure *figure, const mbs_panel_spec *spec, size_t count, mbs_values x,
                                    mbs_values observed, mbs_values predicted);

// The colours repeat after the eighth species.
mbs_colour mbs_species_get_colour(uint32_t species);
