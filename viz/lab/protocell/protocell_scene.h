// The protocell scene's state, shared by the files in this directory.
#pragma once

#include "analysis/behaviour/anatomy.h"
#include "lab/scene.h"
#include "mbsoup/experiment.h"

constexpr size_t MBS_INDEX_TRACE_FRAMES = 600;

// One running soup, with what is drawn of its current frame.
typedef struct mbs_cell_world {
    mbs_soup *soup;
    mbs_history *history; // one blanket.window
    mbs_cells cells;
    float *nutrient;                            // per particle
    double index_trace[MBS_INDEX_TRACE_FRAMES]; // the chemotaxis index, oldest first; NaN without cells
    mbs_rect viewport;                          // where it was last drawn
} mbs_cell_world;

typedef struct mbs_protocell_scene {
    mbs_scene scene;
    mbs_setup setup, original_setup;
    mbs_soup_state state;     // scratch for edits; its constants give the species
    mbs_cell_world worlds[2]; // the second is the lesioned copy, if there is one
    size_t world_count;
    mbs_role lesion_role; // MBS_ROLE_EXTERNAL for the sham
    double food_speed;    // of the running soups
    bool hides_inference, is_dragging_food;
} mbs_protocell_scene;

// The columns of the preset's states.
enum { MBS_STATE_SIGNAL, MBS_STATE_ERROR };

// Gets the position of the nutrient's maximum in the current frame.
void mbs_protocell_scene_locate_food(const mbs_protocell_scene *self, double position[2]);
double mbs_protocell_scene_compute_food_travel(const mbs_protocell_scene *self);
double mbs_protocell_scene_get_parameter(const mbs_protocell_scene *self, const char *key);
extern const char *const mbs_protocell_food_keys[2];

void mbs_protocell_scene_draw(mbs_scene *scene, mbs_ui *ui, mbs_rect area);
