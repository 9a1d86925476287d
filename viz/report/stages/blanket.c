// Figures and prose of the stage `blanket`.
#include "report/stages/blanket.h"

#include "graph/graph_internal.h"
#include "mbsoup/soup.h"
#include "report/soup_figures.h"
#include "report/stage.h"

// Draws the frame's edges whose endpoints are both within `bounds`.
static void plot_edges(mbs_panel *panel, const mbs_frame *frame, const float *positions, mbs_bounds bounds) {
    g_autoptr(GArray) segments = mbs_create_rows(4);
    for (size_t e = 0; e < frame->edge_count; e++) {
        const float *from = positions + 2 * (size_t)frame->edges[e].source;
        const float *to = positions + 2 * (size_t)frame->edges[e].target;
        const double segment[] = {from[0], from[1], from[0] + mbs_apply_minimum_image(frame->box_size, to[0] - from[0]),
                                  from[1] + mbs_apply_minimum_image(frame->box_size, to[1] - from[1])};
        if (mbs_bounds_count_outside(bounds, from, 1) + mbs_bounds_count_outside(bounds, to, 1) == 0) {
            g_array_append_vals(segments, segment, 1);
        }
    }
    mbs_plot_rows(
        panel, segments,
        (mbs_layer){MBS_SEGMENTS, "interaction", .colour = MBS_COLOUR_FAINT, .width = 1.3, .decoration = true});
}

// Adds a panel over `bounds`, with the illuminated region if there is one.
static mbs_panel *add_soup_panel(mbs_figure *figure, const char *title, mbs_bounds bounds,
                                 const mbs_experiment *experiment) {
    const mbs_panel_spec spec = mbs_bounds_make_panel_spec(bounds, title);
    mbs_panel *panel = mbs_figure_panel(figure, &spec);
    if (experiment->state.particle_count > 0 && experiment->setup.soup.light > 0) {
        mbs_plot(panel, &(mbs_layer){MBS_BOXES, "illuminated region", bounds.right > MBS_LIGHT_EDGE ? 1 : 0,
                                     mbs_constant(MBS_LIGHT_EDGE), .x2 = mbs_constant(bounds.right),
                                     .colour = MBS_COLOUR_LIGHT, .decoration = true});
    }
    return panel;
}

void mbs_report_add_soup(mbs_report *report, const mbs_experiment *experiment) {
    if (mbs_history_get_count(experiment->history) == 0) {
        return;
    }
    const mbs_partition *partition = mbs_find_partition(experiment);
    const mbs_frame *frame = mbs_history_get_last_frame(experiment->history);
    const uint32_t count = frame->particle_count;
    g_autofree float *positions = mbs_frame_project_positions(frame);
    const mbs_bounds bounds = mbs_compute_bounds(positions, count);
    const bool has_cluster = partition != nullptr && partition->count[MBS_ROLE_EXTERNAL] < count;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){has_cluster ? 2 : 1, has_cluster ? 720 : 460, 384, true});
    mbs_panel *panel = add_soup_panel(figure, mbs_figure_format_text(figure, "Frame %" G_GINT64_FORMAT, frame->index),
                                      bounds, experiment);
    mbs_particle_layer particles = {count,
                                    positions,
                                    partition != nullptr ? partition->role : nullptr,
                                    frame->closed,
                                    mbs_choose_marker_radius(count, 300),
                                    .show_counts = true};
    mbs_plot_particles(panel, &particles);
    g_autoptr(GString) caption = g_string_new("Particle positions in the final frame.");
    if (has_cluster) {
        const mbs_bounds detail = mbs_compute_cluster_bounds(positions, partition);
        mbs_plot_bounds(panel, detail,
                        (mbs_layer){.colour = MBS_COLOUR_MUTED, .width = 0.8, .hollow = true, .dashed = true});
        panel = add_soup_panel(figure, "Cluster (detail)", detail, experiment);
        plot_edges(panel, frame, positions, detail);
        particles.radius = mbs_choose_marker_radius(count - mbs_bounds_count_outside(detail, positions, count), 320);
        particles.decoration = true;
        mbs_plot_particles(panel, &particles);
        g_string_append(caption, " The cluster comprises the internal particles and their Markov blanket (the "
                                 "active and sensory particles). Roles are assigned from interactions over a "
                                 "window of frames, so a member may have since separated from the cluster. "
                                 "Grey lines in the detail panel join particles that interact in this frame.");
    }
    if (frame->closed != nullptr && memchr(frame->closed, 1, count) != nullptr) {
        g_string_append(caption, " Functionally closed particles (open symbols) are influenced by "
                                 "their neighbours but do not transmit their chemical states.");
    }
    if (frame->dimension_count > 2) {
        g_string_append(caption, " Positions are projected along z.");
    }
    const size_t outlier_count = mbs_bounds_count_outside(bounds, positions, count);
    if (outlier_count > 0) {
        g_string_append_printf(caption, " Outliers beyond the axis limits: %zu.", outlier_count);
    }
    mbs_report_figure(report, figure, "soup",
                      partition != nullptr ? "Particle positions and roles" : "Particle positions", "%s", caption->str);
}

static void add_member_cell(mbs_report *report, const mbs_partition *partition, mbs_role role,
                            const char *const *names) {
    const uint32_t count = partition->count[role];
    const uint32_t listed_count = MIN(count, role == MBS_ROLE_EXTERNAL ? 8U : 40U);
    g_autoptr(GString) list = g_string_new(nullptr);
    for (uint32_t i = 0; i < listed_count; i++) {
        const uint32_t particle = partition->members[role][i];
        g_string_append(list, i > 0 ? ", " : "");
        if (names != nullptr) {
            g_string_append(list, names[particle]);
        } else {
            g_string_append_printf(list, "%u", particle);
        }
    }
    if (listed_count < count) {
        g_string_append_printf(list, " and %u more", count - listed_count);
    }
    mbs_report_add_cell(report, "%s", list->str);
}

// Adds the table of roles and the adjacency matrix. `names` may be nullptr.
static void add_roles(mbs_report *report, const mbs_blanket *blanket, const char *const *names, bool has_cells) {
    static const char *const definitions[] = {"The most densely coupled particles",
                                              "Blanket particles with no external parent",
                                              "Blanket particles with an external parent", "All other particles"};
    const mbs_partition *partition = &blanket->partition;
    mbs_report_add_table(report, nullptr, (const char *const[]){"Role", "Count", "Definition", "Members", nullptr});
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        mbs_report_add_cell(report, "%s", mbs_role_name(role));
        mbs_report_add_cell(report, "%u", partition->count[role]);
        mbs_report_add_cell(report, "%s",
                            has_cells && role == MBS_ROLE_INTERNAL
                                ? "Particles whose Markov blanket lies within their cell"
                                : definitions[role]);
        add_member_cell(report, partition, role, names);
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.width = 480, .height = 500});
    mbs_add_adjacency_panel(figure, nullptr, &blanket->graph, partition);
    const uint32_t shown_count = mbs_count_adjacency_rows(partition);
    mbs_report_figure(
        report, figure, "adjacency", "Adjacency matrix",
        "Rows and columns are particles, sorted by role. An entry indicates that the column's "
        "particle influenced the row's%s. The green blocks correspond to direct coupling between "
        "internal and external particles. %s%s",
        blanket->frame_count > 0
            ? mbs_figure_format_text(figure, " at least once in the last %zu frames", blanket->frame_count)
            : "",
        has_cells ? "They hold only the rare contacts that blanket.tolerance ignores."
                  : "They are empty by construction: every path between the two sets passes through the blanket.",
        shown_count < partition->particle_count
            ? mbs_figure_format_text(figure, " The %u particles nearest to the internal set are shown, of %u.",
                                     shown_count, partition->particle_count)
            : "");
}

constexpr size_t MAX_TRACE_FRAMES = 256;
constexpr int MAX_TRACES_PER_ROLE = 3;

static mbs_figure *create_traces_figure(const mbs_history *history, const mbs_partition *partition, bool velocity,
                                        const char *state_name) {
    static const char *const titles[] = {"Internal", "Active", "Sensory", "External"};
    const size_t count = MIN(mbs_history_get_count(history), MAX_TRACE_FRAMES);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){.columns = 2, .height = 380, .shared_y = true});
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        mbs_traces_spec traces = {titles[role],
                                  history,
                                  mbs_history_get_count(history) - count,
                                  count,
                                  partition,
                                  .velocity = velocity,
                                  .x_label = role >= MBS_ROLE_SENSORY ? "frame" : nullptr,
                                  .y_label = state_name};
        traces.max_particles[role] = MAX_TRACES_PER_ROLE;
        mbs_add_traces_panel(figure, &traces);
    }
    return figure;
}

// `state_name` names the first state of imported tracks or of a model, and is nullptr for Friston's soup.
static void add_traces(mbs_report *report, const mbs_history *history, const mbs_partition *partition,
                       const char *state_name) {
    if (mbs_history_get_count(history) < 2) {
        return;
    }
    const mbs_frame *frame = mbs_history_get_last_frame(history);
    if (frame->state_count > 0) {
        mbs_report_figure(report, create_traces_figure(history, partition, false, state_name), "chemistry",
                          state_name != nullptr ? "State time series" : "Chemical state time series",
                          "The first state, %s, of up to %d particles of each role; the first particle is drawn "
                          "in bold. Coincident oscillations indicate synchronisation.",
                          state_name != nullptr ? state_name : "q1", MAX_TRACES_PER_ROLE);
    }
    if (frame->velocity != nullptr) {
        mbs_report_figure(report, create_traces_figure(history, partition, true, nullptr), "velocity",
                          "Velocity time series",
                          "The x component of velocity for up to %d particles of each role. Spikes "
                          "correspond to close encounters between particles.",
                          MAX_TRACES_PER_ROLE);
    }
}

const mbs_partition *mbs_find_partition(const mbs_experiment *experiment) {
    return experiment->stage[MBS_STAGE_BLANKET].ran ? &experiment->blanket.partition : nullptr;
}

static void add_species(mbs_report *report, const mbs_experiment *experiment, const mbs_soup_layout *layout) {
    const mbs_frame *frame = mbs_history_get_last_frame(experiment->history);
    g_autofree float *positions = mbs_frame_project_positions(frame);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){1, 460, 384, true});
    mbs_panel *panel =
        add_soup_panel(figure, nullptr, mbs_compute_bounds(positions, frame->particle_count), experiment);
    mbs_report_add_table(report, nullptr,
                         (const char *const[]){"Species", "Internal", "Active", "Sensory", "External", nullptr});
    for (uint32_t species = 0; species < layout->species_count; species++) {
        g_autoptr(GArray) points = mbs_create_rows(2);
        uint32_t counts[MBS_ROLE_COUNT] = {};
        for (size_t i = 0; i < frame->particle_count; i++) {
            if (mbs_soup_state_get_species(&experiment->state, layout, i) == species) {
                g_array_append_vals(points, (const double[]){positions[2 * i], positions[2 * i + 1]}, 1);
                counts[experiment->blanket.partition.role[i]]++;
            }
        }
        mbs_plot_rows(panel, points,
                      (mbs_layer){MBS_POINTS, layout->species_names[species], .colour = mbs_species_get_colour(species),
                                  .width = mbs_choose_marker_radius(frame->particle_count, 300)});
        mbs_report_add_cell(report, "%s", layout->species_names[species]);
        for (size_t role = 0; role < MBS_ROLE_COUNT; role++) {
            mbs_report_add_cell(report, "%u", counts[role]);
        }
    }
    mbs_report_figure(report, figure, "species", "Particle positions by species",
                      "Particle positions in the final frame%s.",
                      frame->dimension_count > 2 ? ", projected along z" : "");
}

static void add_details(mbs_report *report, const mbs_experiment *experiment) {
    const bool has_cells =
        experiment->setup.blanket.method == MBS_METHOD_CELLS && experiment->setup.blanket.internal_ids[0] == '\0';
    mbs_report_add_text(report,
                        "The Markov blanket of a set of internal particles separates it from the external "
                        "particles in the interaction graph. It consists of sensory particles, which "
                        "external particles influence, and active particles, which they do not. %s "
                        "The internal particles and their blanket together form the cluster.",
                        has_cells ? "The internal particles are those that a cell's boundary shields, ignoring the "
                                    "fraction blanket.tolerance of each particle's influences."
                                  : "Every set has a Markov blanket; unless blanket.internal_ids lists it, the "
                                    "internal set is the most densely coupled one.");
    mbs_report_add_soup(report, experiment);
    add_roles(report, &experiment->blanket, experiment->names, has_cells);
    mbs_soup_layout layout;
    const bool has_model = experiment->state.particle_count > 0 && experiment->setup.soup.model.text[0] != '\0' &&
                           mbs_soup_get_layout(&experiment->setup.soup, &layout, nullptr) == MBS_OK;
    if (has_model && layout.species_count > 0) {
        add_species(report, experiment, &layout);
    }
    add_traces(report, experiment->history, &experiment->blanket.partition,
               has_model ? layout.state_names[0] : experiment->state_name);
}

static void describe_closed_particles(const mbs_blanket *blanket, mbs_finding *finding) {
    uint32_t count[MBS_ROLE_COUNT];
    if (mbs_count_flagged_by_role(blanket, MBS_PARTICLE_CLOSED, count) > 0) {
        mbs_finding_append_detail(
            finding, " Of these, %u internal, %u external, %u sensory and %u active particles are closed.",
            count[MBS_ROLE_INTERNAL], count[MBS_ROLE_EXTERNAL], count[MBS_ROLE_SENSORY], count[MBS_ROLE_ACTIVE]);
    }
}

static void write_finding(const mbs_experiment *experiment, mbs_finding *finding) {
    const mbs_partition *partition = &experiment->blanket.partition;
    const bool found = partition->outcome == MBS_BLANKET_FOUND;
    mbs_finding_set_headline(finding, found ? MBS_VERDICT_DETECTED : MBS_VERDICT_NONE, "%s",
                             mbs_blanket_outcome_get_description(partition->outcome));
    if (found) {
        const uint32_t *count = partition->count;
        mbs_finding_append_detail(
            finding, "The partition has %u internal, %u external, %u sensory and %u active particles.",
            count[MBS_ROLE_INTERNAL], count[MBS_ROLE_EXTERNAL], count[MBS_ROLE_SENSORY], count[MBS_ROLE_ACTIVE]);
        describe_closed_particles(&experiment->blanket, finding);
        uint32_t stimulated_count[MBS_ROLE_COUNT];
        mbs_finding_append_detail(
            finding, " External particles%s influence the sensory particles but not the active ones.",
            mbs_count_flagged_by_role(&experiment->blanket, MBS_PARTICLE_STIMULATED, stimulated_count) > 0
                ? " or the light"
                : "");
        if (stimulated_count[MBS_ROLE_INTERNAL] > 0) {
            mbs_finding_set_headline(
                finding, MBS_VERDICT_NONE,
                "The blanket does not separate the internal particles from the light, which influences %u of them.",
                stimulated_count[MBS_ROLE_INTERNAL]);
        }
    }
}

const mbs_stage_report mbs_blanket_report = {"Blanket", "Markov blanket", write_finding, add_details};
