// Figures and prose of the stage `nesting`.
#include "analysis/nesting/nesting.h"
#include "numerics/statistics.h"
#include "numerics/vectors.h"
#include "report/soup_figures.h"
#include "report/stage.h"

constexpr uint32_t MAX_MAPS = 6;
constexpr guint MAX_COMPARED_GROUPS = 2048;
constexpr uint32_t MAX_TREE_PARTICLES = 2000;

typedef struct group_style {
    const float *position; // of the member with the innermost role
    mbs_role role;
    mbs_colour colour;
} group_style;

// Assigns each group the hue whose nearest previous use is farthest away.
static void assign_colours(group_style *groups, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const float *position = groups[i].position;
        double nearest[MBS_HUE_COUNT];
        mbs_vector_fill(nearest, MBS_HUE_COUNT, INFINITY);
        for (const group_style *other = &groups[i - MIN(i, MAX_COMPARED_GROUPS)]; other < &groups[i]; other++) {
            double *distance = &nearest[other->colour - MBS_COLOUR_BLUE];
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every group has a member, so a position
            *distance = fmin(*distance, hypotf(other->position[0] - position[0], other->position[1] - position[1]));
        }
        groups[i].colour = (mbs_colour)(MBS_COLOUR_BLUE + mbs_find_max_index(nearest, 1, MBS_HUE_COUNT));
    }
}

static void plot_members(mbs_figure *figure, mbs_panel *panel, const mbs_nesting_level *level, uint32_t particle_count,
                         const float *positions, const group_style *groups, bool internal) {
    g_autoptr(GArray) rows = mbs_create_rows(3);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (size_t i = 0; i < particle_count; i++) {
        const uint32_t index = level->creatures.group[level->unit[i]];
        if ((level->creatures.role[level->unit[i]] == MBS_ROLE_INTERNAL) == internal) {
            const double row[] = {positions[2 * i], positions[2 * i + 1],
                                  index < level->creatures.creature_count ? groups[index].colour : MBS_COLOUR_FAINT};
            g_array_append_vals(rows, row, 1);
            g_ptr_array_add(texts, (gpointer)mbs_figure_format_text(figure, "group %u", index));
        }
    }
    mbs_plot_rows(panel, rows,
                  (mbs_layer){MBS_POINTS, .texts = (const char *const *)texts->pdata,
                              .name = internal ? "internal" : "other",
                              .shape = internal ? MBS_SHAPE_INTERNAL : MBS_SHAPE_CIRCLE,
                              .width = mbs_choose_marker_radius(particle_count, internal ? 380 : 260)});
}

static void add_map_panel(mbs_figure *figure, const char *title, const mbs_frame *frame,
                          const mbs_nesting_level *level) {
    g_autofree float *positions = mbs_frame_project_positions(frame);
    g_autofree group_style *groups = g_new0(group_style, (size_t)level->creatures.group_count + 1);
    for (size_t i = 0; i < frame->particle_count; i++) {
        group_style *style = &groups[level->creatures.group[level->unit[i]]];
        const mbs_role role = level->creatures.role[level->unit[i]];
        if (style->position == nullptr || role < style->role) {
            style->position = positions + 2 * i;
            style->role = role;
        }
    }
    assign_colours(groups, level->creatures.creature_count);
    mbs_panel_spec spec = mbs_bounds_make_panel_spec(mbs_compute_bounds(positions, frame->particle_count), title);
    spec.x.label = spec.y.label = nullptr;
    spec.x.hidden = spec.y.hidden = true;
    spec.colours.map = MBS_MAP_PALETTE;
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    plot_members(figure, panel, level, frame->particle_count, positions, groups, false);
    plot_members(figure, panel, level, frame->particle_count, positions, groups, true);
}

static void add_map_figure(mbs_report *report, const mbs_nesting *nesting, const mbs_frame *frame) {
    const uint32_t count = MIN(nesting->level_count, MAX_MAPS);
    const uint32_t columns = count == 4 ? 2 : CLAMP(count, 1, 3);
    const uint32_t rows = (count + columns - 1) / columns;
    const double side = columns < 3 ? 360 : 240;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){columns, side * columns, (side + 20) * rows});
    for (uint32_t i = 0; i < count; i++) {
        add_map_panel(figure, mbs_figure_format_text(figure, "Level %u", i + 1), frame, &nesting->levels[i]);
    }
    mbs_report_figure(report, figure, "levels", "Nested Markov blankets",
                      "Particles at each level of the hierarchy, coloured by the cluster that "
                      "contains them, or grey if none does; colours repeat. Squares are internal "
                      "to their cluster. Clusters are defined by interactions over a window of "
                      "frames, so a member may have since separated from its cluster.");
}

// Orders particles so that every unit of every level is contiguous.
static gint compare_ancestry(gconstpointer a, gconstpointer b, gpointer context) {
    const mbs_nesting *nesting = context;
    for (uint32_t i = nesting->level_count; i-- > 0;) {
        const mbs_nesting_level *level = &nesting->levels[i];
        const uint32_t units[] = {level->unit[*(const uint32_t *)a], level->unit[*(const uint32_t *)b]};
        const uint32_t *groups = level->creatures.group;
        if (groups[units[0]] != groups[units[1]]) {
            return groups[units[0]] < groups[units[1]] ? -1 : 1;
        }
        if (level->creatures.role[units[0]] != level->creatures.role[units[1]]) {
            return level->creatures.role[units[0]] - level->creatures.role[units[1]];
        }
    }
    return 0;
}

// Appends a box for each run of one cluster's particles that have `role`. MBS_ROLE_EXTERNAL selects
// all of its particles.
static void append_run_boxes(const mbs_nesting_level *level, double height, const uint32_t *order, uint32_t shown_count,
                             mbs_role role, GArray *boxes) {
    const mbs_creatures *creatures = &level->creatures;
    const bool is_outline = role == MBS_ROLE_EXTERNAL;
    for (uint32_t from = 0, to = 0; from < shown_count; from = to) {
        const uint32_t unit = level->unit[order[from]];
        while (to < shown_count && creatures->group[level->unit[order[to]]] == creatures->group[unit] &&
               (is_outline || creatures->role[level->unit[order[to]]] == creatures->role[unit])) {
            to++;
        }
        if (creatures->group[unit] < creatures->creature_count && (is_outline || creatures->role[unit] == role)) {
            g_array_append_vals(boxes, (const double[]){from, height - 0.4, to, height + 0.4}, 1);
        }
    }
}

static void add_tree_figure(mbs_report *report, const mbs_nesting *nesting) {
    g_autofree uint32_t *order = g_new(uint32_t, nesting->particle_count);
    for (uint32_t i = 0; i < nesting->particle_count; i++) {
        order[i] = i;
    }
    g_qsort_with_data(order, (gint)nesting->particle_count, sizeof *order, compare_ancestry, (gpointer)nesting);
    const uint32_t shown_count = MIN(nesting->particle_count, MAX_TREE_PARTICLES);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.height = 110 + 34 * nesting->level_count});
    mbs_panel *panel =
        mbs_figure_panel(figure, &(mbs_panel_spec){nullptr,
                                                   {"particle (sorted)", 0, shown_count, .integer_ticks = true},
                                                   {"level", 0.5, nesting->level_count + 0.5, .integer_ticks = true}});
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        g_autoptr(GArray) boxes = mbs_create_rows(4);
        for (uint32_t i = 0; i < nesting->level_count; i++) {
            append_run_boxes(&nesting->levels[i], i + 1, order, shown_count, role, boxes);
        }
        const bool is_outline = role == MBS_ROLE_EXTERNAL;
        mbs_plot_rows(panel, boxes,
                      (mbs_layer){MBS_BOXES, is_outline ? "cluster" : mbs_role_name(role),
                                  .colour = is_outline ? MBS_COLOUR_FOREGROUND : mbs_role_get_colour(role),
                                  .opacity = 1, .width = 0.8, .hollow = is_outline});
    }
    mbs_report_figure(
        report, figure, "nesting", "Cluster hierarchy",
        "Particles%s are ordered along the horizontal axis so that each cluster is "
        "contiguous. Each box is a cluster, coloured by the roles of its units.",
        shown_count < nesting->particle_count ? mbs_figure_format_text(figure, " (the first %u)", shown_count) : "");
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const mbs_nesting *nesting = experiment->stage[MBS_STAGE_NESTING].result;
    const bool has_modes = nesting->levels[0].state_count > 0;
    mbs_report_add_text(report, "%s",
                        has_modes
                            ? "A cluster interacts with other clusters only through its blanket. Its internal "
                              "states are therefore eliminated, and the slowest eigenmodes of its blanket's "
                              "Jacobian become the states of one unit at the next level. The rate is the mean real "
                              "part of the units' eigenvalues; values nearer to zero indicate slower dynamics."
                            : "Each cluster becomes one unit at the next level. No Jacobian is available, so the "
                              "coupling between two units is the sum of the edge weights between them.");
    mbs_report_add_table(report, nullptr,
                         (const char *const[]){"Level", "Units", "Edges", "Clusters", "Unassigned units",
                                               has_modes ? "States" : nullptr, "Rate", nullptr});
    for (uint32_t i = 0; i < nesting->level_count; i++) {
        const mbs_nesting_level *level = &nesting->levels[i];
        mbs_report_add_cell(report, "%u", i + 1);
        mbs_report_add_cell(report, "%u", level->creatures.particle_count);
        mbs_report_add_cell(report, "%zu", level->edge_count);
        mbs_report_add_cell(report, "%u", level->creatures.creature_count);
        mbs_report_add_cell(report, "%u", level->creatures.group_count - level->creatures.creature_count);
        if (has_modes) {
            mbs_report_add_cell(report, "%zu", level->state_count);
            mbs_report_add_cell(report, "%.2f", level->rate);
        }
    }
    if (experiment->blanket.frame_count > 0) {
        add_map_figure(report, nesting, mbs_history_get_last_frame(experiment->history));
    }
    add_tree_figure(report, nesting);
}

static uint32_t count_without_blanket(const mbs_creatures *creatures) {
    uint32_t without_blanket = 0;
    for (uint32_t index = 0; index < creatures->creature_count; index++) {
        bool has_blanket = false;
        for (uint32_t i = creatures->group_offsets[index]; i < creatures->group_offsets[index + 1]; i++) {
            has_blanket |= creatures->role[creatures->members[i]] != MBS_ROLE_INTERNAL;
        }
        without_blanket += !has_blanket;
    }
    return without_blanket;
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_nesting *nesting = experiment->stage[MBS_STAGE_NESTING].result;
    const mbs_creatures *first = &nesting->levels[0].creatures;
    mbs_finding_set_headline(finding, MBS_VERDICT_NONE, "%u of the %u particles form %u cluster%s.",
                             first->group_offsets[first->creature_count], first->particle_count, first->creature_count,
                             first->creature_count == 1 ? "" : "s");
    const uint32_t without_blanket = count_without_blanket(first);
    if (without_blanket > 0) {
        mbs_finding_append_detail(finding, "Of these, %u %s only internal particles and no blanket. ", without_blanket,
                                  without_blanket == 1 ? "has" : "have");
    }
    for (uint32_t i = 1; i < nesting->level_count; i++) {
        const mbs_creatures *creatures = &nesting->levels[i].creatures;
        mbs_finding_append_detail(finding, "%s%u at level %u", i == 1 ? "Higher-level clusters: " : ", ",
                                  creatures->creature_count, i + 1);
    }
    mbs_finding_append_detail(finding, "%s", nesting->level_count > 1 ? ". " : "");
    if (nesting->termination == MBS_NESTING_TOO_LARGE) {
        mbs_finding_append_detail(finding, "The recursion ends at a blanket with more than %d states.",
                                  MBS_MAX_BLANKET_STATES);
    } else {
        mbs_finding_append_detail(finding, nesting->termination == MBS_NESTING_COMPLETE
                                               ? "The top-level clusters have no further coupling."
                                               : "The recursion ends at the limit nesting.levels.");
    }
}

const mbs_stage_report mbs_nesting_report = {"Hierarchy", "Hierarchical decomposition", write_finding, add_details};
