// The soup scene's state, shared by the files in this directory.
#pragma once

#include "experiment/credit.h"
#include "graph/creatures.h"
#include "lab/job.h"
#include "lab/raster.h"
#include "lab/scene.h"
#include "lab/soup/timeline.h"
#include "lab/soup/view_plugin.h"
#include "mbsoup/data_file.h"

// The primary soup and, during a lesion, its intact twin.
enum { MBS_PRIMARY_SOUP, MBS_TWIN_SOUP, MBS_MAX_SCENE_SOUPS };

// Panels need a timeline with at least this capacity.
constexpr int MBS_MIN_PANEL_FRAMES = 256;

typedef enum mbs_tool { MBS_TOOL_DRAG, MBS_TOOL_STIR, MBS_TOOL_BRUSH, MBS_TOOL_INSIDE } mbs_tool;

typedef enum mbs_overlay {
    MBS_SHOW_ROLES,
    MBS_SHOW_OUTLINE,
    MBS_SHOW_EDGES,
    MBS_SHOW_TRAILS,
    MBS_SHOW_CREATURES,
    MBS_SHOW_SIGNAL,
    MBS_SHOW_GHOSTS,
    MBS_OVERLAY_COUNT,
} mbs_overlay;

typedef struct mbs_camera {
    double x, y, half_extent; // centre and half the side of the visible square
    double yaw, pitch;        // for three-dimensional tracks
    bool following;           // tracks the particles automatically
    bool initialised;         // so later updates are smoothed
    int64_t frame;            // of the last update
} mbs_camera;

// The latest result of one background analysis for one soup.
typedef struct mbs_analysis_slot {
    void *result;
    int64_t frame;
    bool valid; // not invalidated by an edit or seek
} mbs_analysis_slot;

typedef struct mbs_analyses {
    mbs_blanket blanket;     // the displayed roles
    mbs_creatures creatures; // of the same graph; empty unless requested
    int64_t roles_frame;
    bool roles_valid;    // not invalidated by an edit or seek
    bool use_hysteresis; // the next partition favours the current internal set
    uint64_t generation; // incremented to discard the job in progress
    int64_t last_update_frame;
    mbs_job *roles_job, *plugin_job; // nullptr when idle
    mbs_analysis_slot slots[MBS_MAX_VIEW_PLUGINS][MBS_MAX_SCENE_SOUPS];
} mbs_analyses;

typedef struct mbs_soup_scene {
    mbs_scene scene;
    mbs_setup setup, original_setup;
    char *path;       // of a stored run or of tracks; nullptr for a live soup
    char *state_path; // of the saved state from which a live soup starts, or nullptr
    mbs_run_file *file;
    mbs_tracks tracks;
    mbs_soup_layout layout; // zero for tracks
    const char *state_names[MBS_MAX_STATES + 1];
    double interaction_range;
    GArray *actions;
    GStringChunk *strings;

    mbs_timeline timelines[MBS_MAX_SCENE_SOUPS];
    mbs_analyses analyses;

    uint8_t *initially_closed; // per particle, for a live soup
    int64_t lesion_frame;
    mbs_integrity integrity;
    const char *lesion_name;

    bool overlays[MBS_OVERLAY_COUNT];
    bool panels[MBS_MAX_VIEW_PLUGINS]; // by view plugin index
    int last_panel;                    // the view plugin whose panel was opened last
    bool panels_chosen;                // by a command; until then, a lesion opens the panel that shows its effect
    int colouring;                     // view plugin index, or -1
    double emphasis;                   // factor for line widths and labels
    mbs_camera camera;
    mbs_rect viewports[MBS_MAX_SCENE_SOUPS]; // where each soup was last drawn
    mbs_sprite sprites[MBS_ROLE_COUNT][2], ghost_sprite;

    mbs_tool tool;
    uint32_t selected, dragged, pressed; // particle indices, or MBS_INVALID_INDEX
    double drag_target[2];
    double pointer[2];
    size_t active_soup;    // the soup under the last press
    double pointer_travel; // since that press; negative if outside the viewports
    uint8_t *brushed;      // per-particle flags during a brush stroke, else nullptr
} mbs_soup_scene;

static inline size_t mbs_soup_scene_count_soups(const mbs_soup_scene *self) {
    return self->timelines[MBS_TWIN_SOUP].history != nullptr ? 2 : 1;
}

static inline const mbs_frame *mbs_soup_scene_get_frame(const mbs_soup_scene *self, size_t soup) {
    return mbs_timeline_get_frame(&self->timelines[soup], self->scene.current_frame);
}

static inline bool mbs_soup_scene_shows_creatures(const mbs_soup_scene *self) {
    return self->overlays[MBS_SHOW_CREATURES] && self->analyses.creatures.role != nullptr;
}

static inline const uint8_t *mbs_soup_scene_get_roles(const mbs_soup_scene *self) {
    return mbs_soup_scene_shows_creatures(self) ? self->analyses.creatures.role : self->analyses.blanket.partition.role;
}

static inline bool mbs_soup_scene_has_light(const mbs_soup_scene *self) {
    return self->tracks.names == nullptr && self->setup.soup.light != 0;
}

// Returns the index of the view plugin whose panel is called `name`.
static inline int mbs_find_panel_plugin(const char *name) {
    int index = 0;
    while (mbs_view_plugins[index]->create_figure == nullptr || strcmp(mbs_view_plugins[index]->name, name) != 0) {
        index++;
    }
    return index;
}

static inline bool mbs_are_neighbours(const mbs_graph *graph, uint32_t first, uint32_t second) {
    return mbs_graph_has_edge(graph, first, second) || mbs_graph_has_edge(graph, second, first);
}

// analyses.c

// Marks all results for recomputation. `use_hysteresis` retains the hysteresis of the internal set.
void mbs_analyses_invalidate(mbs_analyses *analyses, bool use_hysteresis);

// Discards the view plugins' results for one soup.
void mbs_analyses_clear_results(mbs_analyses *analyses, size_t soup);

void mbs_analyses_free(mbs_analyses *analyses);

bool mbs_analyses_update(mbs_scene *scene, mbs_wait_mode wait_mode);

// Partitions the current frame synchronously. If count > 0, `internal_ids` gives the internal set.
mbs_status mbs_analyses_compute_roles(mbs_soup_scene *self, const uint32_t *internal_ids, uint32_t count,
                                      mbs_error *error);

// Fills one view per soup for view plugin `plugin`, or for no plugin if it is -1.
void mbs_analyses_get_views(const mbs_soup_scene *self, int plugin, mbs_view views[MBS_MAX_SCENE_SOUPS]);

// edits.c

extern const mbs_action mbs_edit_actions[], mbs_light_actions[], mbs_save_state_actions[];

// Updates the scene's first_frame, last_frame, frame_count and finished from its timeline.
void mbs_soup_scene_update_frame_range(mbs_soup_scene *self);

mbs_status mbs_soup_scene_parse_particle(const mbs_soup_scene *self, const char *token, uint32_t *particle,
                                         mbs_error *error);

// Discards later frames and continues from the current one, with `config` unless it is nullptr.
mbs_status mbs_soup_scene_branch(mbs_soup_scene *self, const mbs_soup_config *config, mbs_error *error);

// Steers the dragged particle towards the pointer. Call before each frame.
mbs_status mbs_soup_scene_apply_drag(mbs_soup_scene *self, mbs_error *error);

void mbs_soup_scene_end_lesion(mbs_soup_scene *self);

// display_actions.c

void mbs_soup_scene_build_actions(mbs_soup_scene *self);

// camera.c

// Returns each particle's (x, y) in a viewport of `width` by `height`. Free with g_free.
float *mbs_camera_project(const mbs_camera *camera, const mbs_frame *frame, double width, double height);

// Returns the viewport length of one soup unit.
// Component `axis` of the view's rightward (0) or upward (1) unit vector, in three dimensions.
double mbs_camera_get_basis(const mbs_camera *camera, size_t view_axis, size_t axis);
double mbs_camera_get_scale(const mbs_camera *camera, double width, double height);

void mbs_camera_follow(mbs_camera *camera, const mbs_frame *frame, double range);

// pointer.c

// Radius of the brush and stir tools, in layout units.
constexpr int MBS_TOOL_RADIUS = 30;

// Distance of the light's icon from the top and right edges of a viewport, in layout units.
constexpr int MBS_LAMP_INSET = 34;

bool mbs_soup_scene_handle_pointer(mbs_scene *scene, const mbs_pointer_event *pointer, GString *command);

// cards.c, image.c and outline.c

void mbs_soup_scene_draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area);

// Draws one soup in `rect`. If `values` is not nullptr, particles are coloured by it on `scale`.
void mbs_draw_soup(mbs_soup_scene *self, size_t soup, const mbs_canvas *canvas, mbs_rect rect, const float *values,
                   const mbs_colour_scale *scale);

// Appends a smooth contour that encloses the particles with role <= `outermost` and excludes the
// others, clipped to `size`. `positions` and `kernel_radius` are in path units.
void mbs_append_outline(cairo_t *cr, const float *positions, const uint8_t *role, size_t count, mbs_role outermost,
                        double kernel_radius, const double size[2]);
