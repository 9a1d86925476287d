// The adjacency matrix, sorted by role.
#include "numerics/vectors.h"
#include "report/soup_figures.h"

constexpr uint32_t MIN_SHOWN_PARTICLES = 160;
constexpr uint32_t MAX_CELLS_PER_SIDE = 256;

uint32_t mbs_count_adjacency_rows(const mbs_partition *partition) {
    const uint32_t cluster_size = partition->particle_count - partition->count[MBS_ROLE_EXTERNAL];
    return MIN(partition->particle_count, MAX(MIN_SHOWN_PARTICLES, 2 * cluster_size));
}

// Writes the displayed particles to `order`, and each particle's row, or MBS_INVALID_INDEX, to
// `row_index`. External particles are in breadth-first order from the cluster, which keeps
// neighbours together.
static void sort_particles(const mbs_graph *graph, const mbs_partition *partition, uint32_t shown_count,
                           uint32_t *order, uint32_t *row_index) {
    const uint32_t cluster_size = partition->particle_count - partition->count[MBS_ROLE_EXTERNAL];
    memset(row_index, 0xff, partition->particle_count * sizeof *row_index);
    uint32_t count = 0;
    uint32_t queue_head = 0;
    for (uint32_t next = 0; count < shown_count; next++) {
        const uint32_t particle = partition->order[next];
        if (row_index[particle] == MBS_INVALID_INDEX) {
            order[count] = particle;
            row_index[particle] = count++;
        }
        for (; count >= cluster_size && queue_head < count; queue_head++) {
            const uint32_t target = order[queue_head];
            for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1] && count < shown_count;
                 e++) {
                if (row_index[graph->source[e]] == MBS_INVALID_INDEX) {
                    order[count] = graph->source[e];
                    row_index[graph->source[e]] = count++;
                }
            }
        }
    }
}

static void plot_edges(mbs_panel *panel, const mbs_graph *graph, const mbs_partition *partition, uint32_t shown_count) {
    g_autofree uint32_t *order = g_new(uint32_t, shown_count);
    g_autofree uint32_t *row_index = g_new(uint32_t, partition->particle_count);
    sort_particles(graph, partition, shown_count, order, row_index);
    const size_t cell_size = (shown_count + MAX_CELLS_PER_SIDE - 1) / MAX_CELLS_PER_SIDE;
    const size_t cells_per_side = (shown_count + cell_size - 1) / cell_size;
    const size_t cell_count = cells_per_side * cells_per_side;
    g_autofree double *cells = g_new(double, cell_count);
    mbs_vector_fill(cells, cell_count, NAN);
    g_autoptr(GArray) pairs = mbs_create_rows(2);
    for (uint32_t r = 0; r < shown_count; r++) {
        for (size_t e = graph->row_offsets[order[r]]; e < graph->row_offsets[order[r] + 1]; e++) {
            const uint32_t source = graph->source[e];
            if (row_index[source] != MBS_INVALID_INDEX) {
                cells[r / cell_size * cells_per_side + row_index[source] / cell_size] =
                    mbs_role_get_colour(partition->role[source]);
                g_array_append_vals(pairs, ((const double[]){source, order[r]}), 1);
            }
        }
    }
    const mbs_values centres = mbs_linear_sequence((double)cell_size / 2, (double)cell_size);
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, cell_count, centres, centres, .value = mbs_doubles(cells),
                                 .columns = cells_per_side, .decoration = true});
    mbs_plot_rows(panel, pairs, (mbs_layer){MBS_POINTS, .name = "x influences y", .csv_only = true});
}

// Outlines each role's block, and marks its rows and columns with a coloured strip.
static void plot_blocks(mbs_panel *panel, const mbs_partition *partition, double shown_count, double strip_width) {
    double boundary[MBS_ROLE_COUNT + 1] = {};
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        boundary[role + 1] = fmin(boundary[role] + partition->count[role], shown_count);
    }
    const mbs_layer forbidden = {.colour = MBS_COLOUR_GREEN, .opacity = 0.12};
    mbs_plot_bounds(panel, (mbs_bounds){0, boundary[1], boundary[MBS_ROLE_EXTERNAL], shown_count}, forbidden);
    mbs_plot_bounds(panel, (mbs_bounds){boundary[MBS_ROLE_EXTERNAL], shown_count, 0, boundary[1]}, forbidden);
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        const double from = boundary[role];
        const double to = boundary[role + 1];
        const mbs_layer outline = {.colour = MBS_COLOUR_FAINT, .width = 0.7, .hollow = true};
        const mbs_layer solid = {.colour = mbs_role_get_colour(role), .opacity = 1};
        mbs_plot_bounds(panel, (mbs_bounds){from, to, 0, shown_count}, outline);
        mbs_plot_bounds(panel, (mbs_bounds){0, shown_count, from, to}, outline);
        mbs_plot_bounds(panel, (mbs_bounds){-strip_width, -0.35 * strip_width, from, to}, solid);
        mbs_plot_bounds(panel, (mbs_bounds){from, to, shown_count + 0.35 * strip_width, shown_count + strip_width},
                        solid);
        mbs_plot(panel, &(mbs_layer){MBS_BARS, mbs_role_name(role), .colour = solid.colour});
    }
}

mbs_panel *mbs_add_adjacency_panel(mbs_figure *figure, const char *title, const mbs_graph *graph,
                                   const mbs_partition *partition) {
    const uint32_t shown_count = mbs_count_adjacency_rows(partition);
    const double strip_width = 0.03 * shown_count;
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){title,
                                  {"source particle", -strip_width, 1.003 * shown_count, .hidden = true},
                                  {"target particle", -0.003 * shown_count, shown_count + strip_width, .reversed = true,
                                   .hidden = true},
                                  {.map = MBS_MAP_PALETTE},
                                  .equal_scales = true});
    if (shown_count > 0) {
        plot_blocks(panel, partition, shown_count, strip_width);
        plot_edges(panel, graph, partition, shown_count);
    }
    return panel;
}
