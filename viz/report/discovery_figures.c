#include "report/discovery_figures.h"

#include "numerics/vectors.h"
#include "report/soup_figures.h"

constexpr uint32_t MAX_LABELLED_VARIABLES = 48;
constexpr int MAX_NAME_LENGTH = 24;
constexpr size_t MAX_DRAWN_EDGES = 3000;
constexpr double SIDE_OFFSET = 1.6; // from the blanket to the centre of each side's unit circle

char *mbs_format_variable_name(const char *const *names, uint32_t variable) {
    if (names == nullptr) {
        return g_strdup_printf("%u", variable);
    }
    g_autofree char *valid = g_utf8_make_valid(names[variable], -1);
    for (char *cursor = valid; *cursor != '\0'; cursor++) {
        *cursor = g_ascii_iscntrl(*cursor) ? ' ' : *cursor;
    }
    if (g_utf8_strlen(valid, -1) <= MAX_NAME_LENGTH) {
        return g_steal_pointer(&valid);
    }
    g_autofree char *head = g_utf8_substring(valid, 0, MAX_NAME_LENGTH / 2);
    return g_strconcat(head, "…", g_utf8_offset_to_pointer(valid + strlen(valid), 1 - MAX_NAME_LENGTH / 2), nullptr);
}

// In the order of the partition. Null if there are too many to show.
static GStrv create_labels(const mbs_partition *partition, const char *const *names) {
    GStrv labels =
        partition->particle_count <= MAX_LABELLED_VARIABLES ? g_new0(char *, partition->particle_count + 1) : nullptr;
    for (uint32_t i = 0; labels != nullptr && i < partition->particle_count; i++) {
        labels[i] = mbs_format_variable_name(names, partition->order[i]);
    }
    return labels;
}

// Puts each side on an arc that opens towards the blanket, and the blanket in a column between them.
// Without roles, the variables are on one circle. Writes each label's offset from its variable.
static void lay_out_variables(const mbs_partition *partition, float *positions, double *label_offsets) {
    const uint32_t blanket_count = partition->count[MBS_ROLE_ACTIVE] + partition->count[MBS_ROLE_SENSORY];
    const bool has_roles = partition->count[MBS_ROLE_INTERNAL] > 0;
    for (uint32_t rank = 0; rank < partition->particle_count; rank++) {
        const size_t variable = partition->order[rank];
        const mbs_role role = partition->role[variable];
        double x = 0, y = 0, *offset = label_offsets + 2 * variable;
        if (role == MBS_ROLE_ACTIVE || role == MBS_ROLE_SENSORY) {
            const uint32_t index = rank - partition->count[MBS_ROLE_INTERNAL];
            x = (role == MBS_ROLE_ACTIVE ? -0.1 : 0.1) + (index % 2 == 0 ? -0.2 : 0.2);
            y = 1.1 - 2.2 * (index + 0.5) / blanket_count;
            offset[1] = 0.11;
        } else {
            const double side = role == MBS_ROLE_INTERNAL ? -1 : 1;
            const double index = (double)(partition->order + rank - partition->members[role]);
            const double angle = (has_roles ? 1.3 : 2) * G_PI * (0.5 - (index + 0.5) / partition->count[role]);
            x = side * ((has_roles ? SIDE_OFFSET - 0.2 : 0) + cos(angle));
            y = sin(angle);
            offset[0] = 0.17 * side * cos(angle);
            offset[1] = 0.12 * y;
        }
        positions[2 * variable] = (float)x;
        positions[2 * variable + 1] = (float)y;
    }
}

static void plot_arrows(mbs_panel *panel, const mbs_discovery *discovery, const float *positions, double margin) {
    const size_t edge_count = discovery->blanket.graph.edge_count;
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        g_autoptr(GArray) arrows = mbs_create_rows(4);
        for (size_t e = 0; e < edge_count; e += (edge_count - 1) / MAX_DRAWN_EDGES + 1) {
            const float *from = positions + 2 * (size_t)discovery->edges[e].source;
            const float *to = positions + 2 * (size_t)discovery->edges[e].target;
            const double dx = to[0] - from[0], dy = to[1] - from[1], inset = fmin(margin / hypot(dx, dy), 0.4);
            if (discovery->blanket.partition.role[discovery->edges[e].source] == role) {
                g_array_append_vals(arrows,
                                    ((const double[]){from[0] + inset * dx, from[1] + inset * dy, to[0] - inset * dx,
                                                      to[1] - inset * dy}),
                                    1);
            }
        }
        mbs_plot_rows(panel, arrows,
                      (mbs_layer){MBS_ARROWS, .name = "edge", .colour = mbs_role_get_colour(role),
                                  .opacity = edge_count > 300 ? 0.2 : 0.6, .width = edge_count > 300 ? 0.5 : 1});
    }
}

mbs_figure *mbs_create_influence_figure(const mbs_discovery *discovery, const char *const *names) {
    const mbs_partition *partition = &discovery->blanket.partition;
    const uint32_t count = partition->particle_count;
    const bool has_roles = partition->count[MBS_ROLE_INTERNAL] > 0;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 400});
    g_autofree float *positions = g_new(float, 2 * (size_t)count);
    double *label_offsets = mbs_figure_alloc_doubles(figure, 2 * (size_t)count);
    lay_out_variables(partition, positions, label_offsets);
    mbs_panel *panel = mbs_figure_panel(figure, &(mbs_panel_spec){nullptr,
                                                                  {nullptr, -2.9, 2.9, .hidden = true},
                                                                  {nullptr, -1.3, 1.3, .hidden = true},
                                                                  .equal_scales = true});
    g_auto(GStrv) labels = create_labels(partition, names);
    plot_arrows(panel, discovery, positions, labels != nullptr ? 0.06 : 0.02);
    mbs_plot_particles(panel, &(mbs_particle_layer){count, positions, has_roles ? partition->role : nullptr,
                                                    .radius = labels != nullptr ? 5.5 : 2, .show_counts = true});
    for (uint32_t rank = 0; labels != nullptr && rank < count; rank++) {
        const size_t k = 2 * (size_t)partition->order[rank];
        mbs_plot(panel, &(mbs_layer){MBS_TEXT, nullptr, 1, mbs_constant(positions[k] + label_offsets[k]),
                                     mbs_constant(positions[k + 1] + label_offsets[k + 1]),
                                     .texts = (const char *const *)labels + rank, .width = 10, .decoration = true});
    }
    return figure;
}

// The standardised coefficient of the largest magnitude from one variable's states to another's.
static double find_strongest_coefficient(const mbs_discovery *discovery, const mbs_edge_estimate *edge) {
    const size_t width = discovery->state_count, size = discovery->variable_count * width;
    double strongest = 0;
    for (size_t row = edge->target * width; row < (edge->target + 1) * width; row++) {
        const double value = mbs_vector_find_dominant(discovery->drift + row * size + edge->source * width, 1, width);
        strongest = fabs(value) > fabs(strongest) ? value : strongest;
    }
    return strongest;
}

static void plot_role_blocks(mbs_panel *panel, const mbs_partition *partition) {
    const double end = partition->particle_count - 0.5, internal_end = partition->count[MBS_ROLE_INTERNAL] - 0.5;
    const double external_start = end - partition->count[MBS_ROLE_EXTERNAL];
    const mbs_layer forbidden = {.colour = MBS_COLOUR_GREEN, .opacity = 0.12};
    mbs_plot_bounds(panel, (mbs_bounds){-0.5, internal_end, external_start, end}, forbidden);
    mbs_plot_bounds(panel, (mbs_bounds){external_start, end, -0.5, internal_end}, forbidden);
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        const double from = (double)(partition->members[role] - partition->order) - 0.5,
                     to = from + partition->count[role];
        const mbs_colour colour = mbs_role_get_colour(role);
        mbs_plot_bounds(panel, (mbs_bounds){from, to, from, to},
                        (mbs_layer){.colour = colour, .opacity = 1, .width = 1.5, .hollow = true});
        mbs_plot(panel, &(mbs_layer){MBS_LINE, mbs_role_name(role), .colour = colour});
    }
}

mbs_figure *mbs_create_drift_figure(const mbs_discovery *discovery, const char *const *names) {
    const mbs_partition *partition = &discovery->blanket.partition;
    const size_t count = partition->particle_count;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 640});
    g_autofree size_t *ranks = g_new(size_t, count);
    for (size_t rank = 0; rank < count; rank++) {
        ranks[partition->order[rank]] = rank;
    }
    double *cells = mbs_figure_alloc_doubles(figure, count * count);
    mbs_vector_fill(cells, count * count, NAN);
    for (const mbs_edge_estimate *edge = discovery->edges;
         edge < discovery->edges + discovery->blanket.graph.edge_count; edge++) {
        cells[ranks[edge->target] * count + ranks[edge->source]] = find_strongest_coefficient(discovery, edge);
    }
    g_auto(GStrv) labels = create_labels(partition, names);
    const double end = (double)count - 0.5;
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){nullptr,
                                                   {"source, in the same order", -0.5, end, .hidden = true},
                                                   {"target", -0.5, end, .reversed = true, .hidden = labels == nullptr,
                                                    .categories = (const char *const *)labels},
                                                   {"drift per unit time", .map = MBS_MAP_DIVERGING},
                                                   .equal_scales = true});
    mbs_plot(panel, &(mbs_layer){MBS_HEATMAP, nullptr, count * count, .value = mbs_doubles(cells), .columns = count,
                                 .name = "drift"});
    if (partition->count[MBS_ROLE_INTERNAL] > 0) {
        plot_role_blocks(panel, partition);
    }
    return figure;
}

mbs_figure *mbs_create_null_figure(const double *null_values, size_t count, double observed, const char *axis_label,
                                   const char *null_label) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 260});
    double *finite_values = mbs_figure_alloc_doubles(figure, count);
    double min = observed, max = observed;
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(null_values[i])) {
            finite_values[finite_count++] = null_values[i];
            min = fmin(min, null_values[i]);
            max = fmax(max, null_values[i]);
        }
    }
    const double margin = max > min ? 0.05 * (max - min) : 0.5;
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){nullptr, {axis_label, min - margin, max + margin}, {"count", .integer_ticks = true}});
    mbs_plot_histogram(
        panel, &(mbs_layer){MBS_BARS, null_label, finite_count, mbs_doubles(finite_values), .colour = MBS_COLOUR_MUTED},
        44, min - margin, max + margin);
    mbs_plot(panel, &(mbs_layer){MBS_RULE, "data", 1, mbs_constant(observed), .colour = MBS_COLOUR_BLUE, .width = 2});
    return figure;
}
