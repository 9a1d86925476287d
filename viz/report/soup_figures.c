#include "report/soup_figures.h"

#include "numerics/statistics.h"

#include <math.h>

mbs_colour mbs_role_get_colour(mbs_role role) {
    static const mbs_colour colours[] = {MBS_COLOUR_INTERNAL, MBS_COLOUR_ACTIVE, MBS_COLOUR_SENSORY,
                                         MBS_COLOUR_EXTERNAL};
    return colours[role];
}

mbs_shape mbs_role_get_shape(mbs_role role) {
    static const mbs_shape shapes[] = {MBS_SHAPE_INTERNAL, MBS_SHAPE_ACTIVE, MBS_SHAPE_SENSORY, MBS_SHAPE_EXTERNAL};
    return shapes[role];
}

GArray *mbs_create_rows(guint width) {
    return g_array_sized_new(FALSE, FALSE, width * sizeof(double), 1);
}

void mbs_plot_rows(mbs_panel *panel, GArray *rows, mbs_layer style) {
    const size_t width = g_array_get_element_size(rows) / sizeof(double);
    mbs_values *columns[] = {&style.x, &style.y, width == 3 ? &style.value : &style.x2, &style.y2};
    for (size_t i = 0; i < MIN(width, G_N_ELEMENTS(columns)); i++) {
        *columns[i] = mbs_strided_doubles(&g_array_index(rows, double, i), width);
    }
    style.count = rows->len;
    mbs_plot(panel, &style);
}

float *mbs_frame_project_positions(const mbs_frame *frame) {
    float *positions = g_new0(float, 2 * (size_t)frame->particle_count + 2);
    for (size_t i = 0; i < frame->particle_count; i++) {
        for (size_t axis = 0; axis < MIN(frame->dimension_count, 2); axis++) {
            positions[2 * i + axis] =
                (float)mbs_apply_minimum_image(frame->box_size, frame->position[i * frame->dimension_count + axis]);
        }
    }
    return positions;
}

float *mbs_gather_positions(const float *positions, const uint32_t *particles, size_t count) {
    float *selected = g_new0(float, 2 * count + 2);
    for (size_t i = 0; i < count; i++) {
        memcpy(selected + 2 * i, positions + 2 * (size_t)particles[i], 2 * sizeof *positions);
    }
    return selected;
}

// The range of one coordinate, excluding values far outside the 5th to 95th percentiles.
static void compute_inlier_range(const float *coordinates, size_t count, double *low, double *high) {
    g_autofree double *values = g_new0(double, count + 1);
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(coordinates[2 * i])) {
            values[finite_count++] = coordinates[2 * i];
        }
    }
    finite_count = MAX(finite_count, 1);
    *low = mbs_select_order_statistic(values, 1, finite_count, finite_count / 20);
    *high = mbs_select_order_statistic(values, 1, finite_count, finite_count - 1 - finite_count / 20);
    const double margin = 0.5 * (*high - *low);
    const double fences[] = {*low - margin, *high + margin};
    for (size_t i = 0; i < finite_count; i++) {
        if (values[i] >= fences[0] && values[i] <= fences[1]) {
            *low = fmin(*low, values[i]);
            *high = fmax(*high, values[i]);
        }
    }
}

mbs_bounds mbs_compute_bounds(const float *positions, size_t count) {
    mbs_bounds bounds;
    compute_inlier_range(positions, count, &bounds.left, &bounds.right);
    compute_inlier_range(positions + 1, count, &bounds.bottom, &bounds.top);
    const double side = fmax(bounds.right - bounds.left, bounds.top - bounds.bottom);
    const double half_side = side > 0 ? 0.55 * side : 1;
    const double x = (bounds.left + bounds.right) / 2;
    const double y = (bounds.bottom + bounds.top) / 2;
    return (mbs_bounds){x - half_side, x + half_side, y - half_side, y + half_side};
}

mbs_bounds mbs_compute_cluster_bounds(const float *positions, const mbs_partition *partition) {
    const size_t count = partition->particle_count - partition->count[MBS_ROLE_EXTERNAL];
    g_autofree float *members = mbs_gather_positions(positions, partition->order, count);
    return mbs_compute_bounds(members, count);
}

size_t mbs_bounds_count_outside(mbs_bounds bounds, const float *positions, size_t count) {
    size_t outside_count = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = positions[2 * i];
        const double y = positions[2 * i + 1];
        outside_count += x < bounds.left || x > bounds.right || y < bounds.bottom || y > bounds.top;
    }
    return outside_count;
}

mbs_panel_spec mbs_bounds_make_panel_spec(mbs_bounds bounds, const char *title) {
    return (mbs_panel_spec){
        title, {"x", bounds.left, bounds.right}, {"y", bounds.bottom, bounds.top}, .equal_scales = true};
}

void mbs_plot_bounds(mbs_panel *panel, mbs_bounds bounds, mbs_layer style) {
    style.mark = MBS_BOXES;
    style.count = 1;
    style.x = mbs_constant(bounds.left);
    style.x2 = mbs_constant(bounds.right);
    style.y = mbs_constant(bounds.bottom);
    style.y2 = mbs_constant(bounds.top);
    style.decoration = true;
    mbs_plot(panel, &style);
}

double mbs_choose_marker_radius(size_t count, double panel_size) {
    return CLAMP(0.15 * panel_size / sqrt((double)count + 1), 0.8, 6);
}

static void plot_group(mbs_panel *panel, const mbs_particle_layer *particles, mbs_role role, bool closed) {
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(float));
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < particles->count; i++) {
        if ((particles->role != nullptr ? particles->role[i] : MBS_ROLE_EXTERNAL) == role &&
            (particles->closed != nullptr && particles->closed[i] != 0) == closed) {
            g_array_append_vals(positions, particles->positions + 2 * (size_t)i, 2);
            g_ptr_array_add(ids, g_strdup_printf("%u", i));
        }
    }
    if (ids->len == 0) {
        return;
    }
    const float *xy = &g_array_index(positions, float, 0);
    g_autofree char *name =
        g_strconcat(particles->role != nullptr ? mbs_role_name(role) : "particle", closed ? " closed" : "", nullptr);
    mbs_plot(panel, &(mbs_layer){MBS_POINTS, nullptr, ids->len, mbs_strided_floats(xy, 2),
                                 mbs_strided_floats(xy + 1, 2), .texts = (const char *const *)ids->pdata, .name = name,
                                 .colour = mbs_role_get_colour(role), .shape = mbs_role_get_shape(role),
                                 .width = particles->radius, .hollow = closed, .decoration = particles->decoration});
}

static void plot_particle_legend(mbs_panel *panel, const mbs_particle_layer *particles) {
    uint32_t count[MBS_ROLE_COUNT] = {};
    bool any_closed = false;
    for (uint32_t i = 0; i < particles->count; i++) {
        count[particles->role != nullptr ? particles->role[i] : 0]++;
        any_closed = any_closed || (particles->closed != nullptr && particles->closed[i] != 0);
    }
    for (mbs_role role = 0; particles->role != nullptr && role <= MBS_ROLE_EXTERNAL; role++) {
        const char *name = mbs_role_name(role);
        g_autofree char *counted_name = g_strdup_printf("%s (%u)", name, count[role]);
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, particles->show_counts ? counted_name : name,
                                     .colour = mbs_role_get_colour(role), .shape = mbs_role_get_shape(role)});
    }
    if (any_closed) {
        mbs_plot(panel, &(mbs_layer){MBS_POINTS, "functionally closed", .colour = MBS_COLOUR_MUTED, .hollow = true});
    }
}

void mbs_plot_particles(mbs_panel *panel, const mbs_particle_layer *particles) {
    plot_particle_legend(panel, particles);
    for (int role = MBS_ROLE_EXTERNAL; role >= 0; role--) {
        plot_group(panel, particles, (mbs_role)role, true);
        plot_group(panel, particles, (mbs_role)role, false);
    }
}

static void plot_trace(mbs_panel *panel, const mbs_traces_spec *traces, mbs_role role, uint32_t rank) {
    const uint32_t particle = traces->partition->members[role][rank];
    g_autofree char *name = g_strdup_printf("particle %u", particle);
    g_autofree double *frames = g_new(double, traces->count);
    g_autofree float *values = g_new(float, traces->count);
    for (size_t t = 0; t < traces->count; t++) {
        const mbs_frame *frame = mbs_history_get_frame(traces->history, traces->first + t);
        frames[t] = (double)frame->index;
        values[t] = traces->velocity ? frame->velocity[(size_t)particle * frame->dimension_count + traces->component]
                                     : frame->chemistry[(size_t)particle * frame->state_count + traces->component];
    }
    mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, traces->count, mbs_doubles(frames), mbs_floats(values),
                                 .name = name, .colour = mbs_role_get_colour(role), .width = rank == 0 ? 1.4 : 1,
                                 .opacity = rank == 0 ? 1 : 0.45});
}

mbs_panel *mbs_add_traces_panel(mbs_figure *figure, const mbs_traces_spec *traces) {
    const char *state = traces->velocity ? mbs_figure_format_text(figure, "v%c", 'x' + (int)traces->component)
                                         : mbs_figure_format_text(figure, "q%u", traces->component + 1);
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){traces->title,
                                                   {traces->x_label, .integer_ticks = true},
                                                   {traces->y_label != nullptr ? traces->y_label : state}});
    for (mbs_role role = 0; traces->legend && role <= MBS_ROLE_EXTERNAL; role++) {
        if (traces->max_particles[role] > 0) {
            mbs_plot(panel, &(mbs_layer){MBS_LINE, mbs_role_name(role), .colour = mbs_role_get_colour(role)});
        }
    }
    for (int role = MBS_ROLE_EXTERNAL; role >= 0; role--) {
        for (uint32_t rank = MIN(traces->max_particles[role], traces->partition->count[role]); rank > 0; rank--) {
            plot_trace(panel, traces, (mbs_role)role, rank - 1);
        }
    }
    return panel;
}

mbs_panel *mbs_add_prediction_panel(mbs_figure *figure, const mbs_panel_spec *spec, size_t count, mbs_values x,
                                    mbs_values observed, mbs_values predicted) {
    mbs_panel *panel = mbs_figure_panel(figure, spec);
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "observed", count, x, observed, .colour = MBS_COLOUR_EXTERNAL});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, "predicted", count, x, predicted, .colour = MBS_COLOUR_INTERNAL});
    return panel;
}

mbs_colour mbs_species_get_colour(uint32_t species) {
    static const mbs_colour colours[] = {MBS_COLOUR_RED,    MBS_COLOUR_GREEN, MBS_COLOUR_SKY,   MBS_COLOUR_AMBER,
                                         MBS_COLOUR_PURPLE, MBS_COLOUR_BLUE,  MBS_COLOUR_MUTED, MBS_COLOUR_FOREGROUND};
    return colours[species % G_N_ELEMENTS(colours)];
}
