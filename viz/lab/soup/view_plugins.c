// The registry of view plugins, and the plugins that need no background analysis.
#include "lab/soup/view_plugin.h"

constexpr int TRACE_FRAMES = 256;
constexpr int ORBIT_FRAMES = 400;
constexpr int INTEGRITY_FRAMES = 512;
constexpr int INTEGRITY_SAMPLES = 128;

static mbs_figure *create_adjacency_figure(const mbs_view *view) {
    const mbs_blanket *blanket = view->blanket;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_add_adjacency_panel(figure, view->lesioned ? "Adjacency before the lesion" : "Adjacency matrix",
                            &blanket->graph, &blanket->partition);
    return figure;
}

static bool has_lorenz_chemistry(const mbs_view *view) {
    return view->state != nullptr && view->setup->soup.model.text[0] == '\0';
}

static mbs_colour_scale colour_by_species(const mbs_view *view, float *values) {
    for (size_t i = 0; view->state != nullptr && i < view->state->particle_count; i++) {
        values[i] = (float)mbs_species_get_colour(mbs_soup_state_get_species(view->state, view->layout, i));
    }
    return (mbs_colour_scale){"species", .map = MBS_MAP_PALETTE};
}

// Extends a soup's axes to (x, 0), so that noise about a fixed point is not magnified into waves.
static void include_origin(mbs_panel *panel, const mbs_view *view, double x) {
    if (view->names == nullptr) {
        mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, 1, mbs_constant(x), mbs_constant(0)});
    }
}

static mbs_figure *create_chemistry_figure(const mbs_view *view) {
    const uint32_t states = mbs_view_get_frame(view)->state_count;
    const char *title = view->lesioned ? "Chemistry, lesioned" : "Chemistry";
    if (states == 0) {
        return mbs_create_placeholder_figure(title, "These particles have no internal state.");
    }
    const size_t count = MIN(view->frame_count, TRACE_FRAMES);
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_add_traces_panel(
        figure, &(mbs_traces_spec){title, view->history, view->frame_count - count, count, &view->blanket->partition,
                                   .max_particles = {1, 1, 1, 1}, .component = states - 1, .legend = true,
                                   .x_label = "frame", .y_label = view->state_names[states - 1]});
    include_origin(panel, view, (double)mbs_view_get_frame(view)->index);
    mbs_plot_lesion_mark(panel, view);
    return figure;
}

// Colours by the last of `width` columns, over its range in this frame.
static mbs_colour_scale colour_by_column(const char *label, const float *rows, size_t count, size_t width,
                                         float *values) {
    mbs_colour_scale scale = {label, INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        values[i] = rows[(i + 1) * width - 1];
        scale.min = fmin(scale.min, values[i]);
        scale.max = fmax(scale.max, values[i]);
    }
    return scale;
}

static mbs_colour_scale colour_by_observable(const mbs_view *view, float *values) {
    const mbs_frame *frame = mbs_view_get_frame(view);
    return colour_by_column(view->layout->observable_names[frame->observable_count - 1], frame->observables,
                            frame->particle_count, frame->observable_count, values);
}

static mbs_colour_scale colour_by_chemistry(const mbs_view *view, float *values) {
    const mbs_frame *frame = mbs_view_get_frame(view);
    if (frame->state_count == 0) {
        return (mbs_colour_scale){"no chemistry", 0, 1};
    }
    const mbs_colour_scale scale = colour_by_column(view->state_names[frame->state_count - 1], frame->chemistry,
                                                    frame->particle_count, frame->state_count, values);
    if (has_lorenz_chemistry(view)) {
        // In the Lorenz system, q3 stays below about 1.5 times the Rayleigh number.
        const mbs_soup_config *soup = &view->setup->soup;
        return (mbs_colour_scale){"q3", 0, ceil(1.5 * fmax(soup->base + soup->light / 4, 1))};
    }
    return scale;
}

static void plot_retention(mbs_panel *panel, const mbs_view *view, const mbs_integrity *integrity, size_t first,
                           mbs_layer line) {
    double frames[INTEGRITY_SAMPLES];
    double retention[INTEGRITY_SAMPLES];
    // A power-of-two stride samples the same frames as more arrive, which avoids shimmer.
    size_t stride = 1;
    while (view->frame_count - first > stride * INTEGRITY_SAMPLES) {
        stride *= 2;
    }
    for (size_t position = first; position < view->frame_count; position += stride) {
        const mbs_frame *frame = mbs_history_get_frame(view->history, position);
        frames[line.count] = (double)frame->index;
        retention[line.count++] = 100 * mbs_integrity_measure_retention(integrity, frame);
    }
    line.x = mbs_doubles(frames);
    line.y = mbs_doubles(retention);
    mbs_plot(panel, &line);
}

static mbs_figure *create_integrity_figure(const mbs_view *view) {
    static const char title[] = "Neighbour retention, %";
    // Without a lesion, the reference frame advances every INTEGRITY_FRAMES frames.
    const int64_t oldest = mbs_history_get_frame(view->history, 0)->index;
    const int64_t now = mbs_view_get_frame(view)->index;
    const int64_t reference_frame =
        view->lesioned ? view->lesion_frame : (now - 1) / INTEGRITY_FRAMES * INTEGRITY_FRAMES;
    const size_t first = (size_t)(CLAMP(reference_frame, oldest, MAX(now, oldest)) - oldest);
    mbs_integrity local_integrity = {};
    if (!view->lesioned) {
        (void)mbs_integrity_create(&view->blanket->partition, mbs_history_get_frame(view->history, first),
                                   &local_integrity, nullptr);
    }
    const mbs_integrity *integrity = view->lesioned ? view->integrity : &local_integrity;
    const double start = (double)oldest + (double)first;
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){title,
                                  {"frame", start - 8, fmax((double)now, start + INTEGRITY_FRAMES)},
                                  {nullptr, 0, 104},
                                  .note = integrity->pair_count == 0 ? "No neighbours yet." : nullptr});
    if (view->lesioned) {
        plot_retention(panel, view->intact_view, integrity, first,
                       (mbs_layer){MBS_LINE, "intact", .colour = MBS_COLOUR_GREEN, .width = 2});
    }
    plot_retention(panel, view, integrity, first,
                   (mbs_layer){MBS_LINE, view->lesioned ? "lesioned" : nullptr, .width = 2,
                               .colour = view->lesioned ? MBS_COLOUR_PURPLE : MBS_COLOUR_GREEN,
                               .dashed = view->lesioned});
    mbs_plot_lesion_mark(panel, view);
    mbs_integrity_free(&local_integrity);
    return figure;
}

mbs_figure *mbs_create_orbit_figure(const mbs_view *view) {
    const uint32_t states = mbs_view_get_frame(view)->state_count;
    if (states < 2) {
        return mbs_create_placeholder_figure("Phase portrait", "An orbit needs two states.");
    }
    float path[2 * ORBIT_FRAMES];
    const size_t count = MIN(view->frame_count, ORBIT_FRAMES);
    for (size_t i = 0; i < count; i++) {
        const mbs_frame *frame = mbs_history_get_frame(view->history, view->frame_count - count + i);
        const float *chemistry = frame->chemistry + (size_t)view->selected * states;
        path[2 * i] = chemistry[0];
        path[2 * i + 1] = chemistry[states - 1];
    }
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_panel *panel = mbs_figure_panel(
        figure, &(mbs_panel_spec){has_lorenz_chemistry(view) ? "Lorenz phase portrait" : "Phase portrait",
                                  {view->state_names[0]},
                                  {view->state_names[states - 1]}});
    mbs_plot(panel, &(mbs_layer){MBS_LINE, nullptr, count, mbs_strided_floats(path, 2), mbs_strided_floats(path + 1, 2),
                                 .colour = MBS_COLOUR_SKY, .width = 1});
    include_origin(panel, view, 0);
    mbs_plot(panel,
             &(mbs_layer){MBS_POINTS, nullptr, 1, mbs_floats(path + 2 * count - 2), mbs_floats(path + 2 * count - 1)});
    return figure;
}

static const mbs_view_plugin adjacency_plugin = {"matrix", "Matrix", "1", "The adjacency matrix, sorted by role",
                                                 .create_figure = create_adjacency_figure};
static const mbs_view_plugin traces_plugin = {"chemistry", "Chemistry", "2",
                                              "The chemistry of one particle of each role",
                                              .create_figure = create_chemistry_figure};
static const mbs_view_plugin integrity_plugin = {"integrity",
                                                 "Integrity",
                                                 "4",
                                                 "How many of its neighbours the creature keeps",
                                                 .soups_only = true,
                                                 .create_figure = create_integrity_figure};
static const mbs_view_plugin chemistry_plugin = {"chemistry", "Chemistry", "C", "Colour each particle by its chemistry",
                                                 .compute_colours = colour_by_chemistry};

static const mbs_view_plugin species_plugin = {"species",
                                               "Species",
                                               "Y",
                                               "Colour each particle by its species",
                                               .compute_colours = colour_by_species,
                                               .needs_species = true};

static const mbs_view_plugin observable_plugin = {"observable",
                                                  "Observable",
                                                  "Ctrl+B",
                                                  "Colour by the model's last observable",
                                                  .compute_colours = colour_by_observable,
                                                  .needs_observable = true};

extern const mbs_view_plugin mbs_energy_plugin, mbs_prediction_plugin, mbs_predictability_plugin;
extern const mbs_view_plugin mbs_lifetime_plugin, mbs_confidence_plugin, mbs_nesting_plugin, mbs_dynamic_roles_plugin;

const mbs_view_plugin *const mbs_view_plugins[] = {
    &adjacency_plugin,
    &traces_plugin,
    &mbs_prediction_plugin,
    &integrity_plugin,
    &mbs_energy_plugin,
    &chemistry_plugin,
    &species_plugin,
    &observable_plugin,
    &mbs_predictability_plugin,
    &mbs_lifetime_plugin,
    &mbs_confidence_plugin,
    &mbs_nesting_plugin,
    &mbs_dynamic_roles_plugin,
    nullptr,
};

static_assert(G_N_ELEMENTS(mbs_view_plugins) <= MBS_MAX_VIEW_PLUGINS, "raise MBS_MAX_VIEW_PLUGINS");
