// View plugins: live panels and particle colourings for the soup scene.
//
// To add one, define an mbs_view_plugin in its own file and register it in view_plugins.c. The
// scene generates its button, key and commands ("show NAME" and "hide NAME", or "colour NAME").
#pragma once

#include "mbsoup/experiment.h"
#include "report/soup_figures.h"

// A soup, stored run or tracks at the current frame.
typedef struct mbs_view {
    const mbs_setup *setup;
    const mbs_history *history; // only a few frames for a large soup
    size_t frame_count;         // up to and including the current frame; at least 1
    bool insufficient_capacity; // `history` cannot hold the frames that the analysis needs
    const mbs_blanket *blanket; // the displayed roles
    bool lesioned;              // a lesion is active, so the roles are frozen
    const void *result;         // of the plugin's analysis; may be nullptr or slightly stale

    // The remaining members are not available to a background analysis.
    uint32_t selected;              // particle index, or MBS_INVALID_INDEX
    const char *const *names;       // of the particles, or nullptr
    const char *const *state_names; // of the frames' chemistry
    const mbs_soup_layout *layout;  // zero for tracks
    const mbs_soup_state *state;    // for its constants; nullptr for tracks
    // The views of both soups during a lesion (one is this view); otherwise nullptr.
    const struct mbs_view *intact_view, *lesioned_view;
    const mbs_integrity *integrity; // reference taken at the lesion
    int64_t lesion_frame;
} mbs_view;

// A computation that runs as a background job, on copied data, while its plugin is enabled.
typedef struct mbs_background_analysis {
    size_t (*get_frame_count)(const mbs_setup *setup); // number of recent frames needed
    bool needs_edges;                                  // copy each frame's influences
    int64_t period;                                    // frames between runs
    // Returns a result, or nullptr on failure. `view->result` is the preceding result, or nullptr.
    void *(*run)(const mbs_view *view);
    void (*free)(void *result);
    bool reads_all_frames; // of the history, including those after the current frame
} mbs_background_analysis;

static inline const mbs_frame *mbs_view_get_frame(const mbs_view *view) {
    return mbs_history_get_frame(view->history, view->frame_count - 1);
}

typedef struct mbs_view_plugin {
    const char *name;                        // a single token
    const char *label, *key, *help;          // as in mbs_action
    const mbs_background_analysis *analysis; // may be nullptr

    // Set for a panel. The figure should be legible at 250 by 190 units, and take about 1 ms.
    mbs_figure *(*create_figure)(const mbs_view *view);
    bool paired; // during a lesion, show a panel for the twin too
    // Returns a particle to highlight while the panel is open, or MBS_INVALID_INDEX. May be
    // nullptr.
    uint32_t (*get_focus)(const mbs_view *view);

    // Set for a colouring. Fills in one value per particle (initially NaN, drawn grey) and returns
    // the colour scale. Use MBS_MAP_PALETTE for categorical values.
    mbs_colour_scale (*compute_colours)(const mbs_view *view, float *values);

    bool soups_only; // unavailable for tracks
    bool tracks_only;
    bool needs_species, needs_observable;
} mbs_view_plugin;

// The registry of view plugins, nullptr-terminated.
extern const mbs_view_plugin *const mbs_view_plugins[];

constexpr int MBS_MAX_VIEW_PLUGINS = 32;

// Creates an empty figure with a note that explains the absence of data.
static inline mbs_figure *mbs_create_placeholder_figure(const char *title, const char *note) {
    mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
    mbs_figure_panel(figure, &(mbs_panel_spec){title, {.hidden = true}, {.hidden = true}, .note = note});
    return figure;
}

// Marks the frame of the lesion, if there is one, on a panel whose x axis is the frame.
static inline void mbs_plot_lesion_mark(mbs_panel *panel, const mbs_view *view) {
    if (view->lesioned) {
        mbs_plot(panel, &(mbs_layer){MBS_RULE, nullptr, 1, mbs_constant((double)view->lesion_frame), .width = 2,
                                     .colour = MBS_COLOUR_PURPLE, .decoration = true});
    }
}

// Plots the selected particle's chemical trajectory in the (q1, q3) plane.
mbs_figure *mbs_create_orbit_figure(const mbs_view *view);
