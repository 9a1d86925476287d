// A planner coupled to a simulated discrete world, over repeated trials.
#pragma once

#include "agents/demos/demo.h"
#include "core/random.h"

// With more policies than this, only the actions' scores are recorded.
constexpr int MBS_MAX_RECORDED_POLICIES = 64;

typedef struct mbs_player {
    const mbs_discrete_model *world;
    mbs_discrete_model *model; // the agent's generative model
    mbs_planner *planner;
    mbs_random random;
    bool stochastic; // sample events; otherwise take the most probable
    size_t state;    // the world's, joint
    size_t action;   // the last that was taken, joint
    int32_t outcomes[MBS_DISCRETE_MAX_PARTS];
} mbs_player;

// Returns the 0-based index of the next step within its trial.
static inline size_t mbs_player_get_trial_step(const mbs_player *player) {
    return player->planner->time % player->world->shape.steps;
}

// Starts a trial from the world's D, or applies the selected action. Then generates the outcomes.
// Records the world's state of each factor.
void mbs_player_step_world(mbs_agent *agent, mbs_player *player);

// Passes the outcomes to the planner and records its state. Recorded indices are 1-based.
void mbs_player_perceive(mbs_agent *agent, const mbs_player *player);

// Destroys the planner and the model of the mbs_player at `state`.
void mbs_player_free(void *state);
