// The stepping loop of an experiment's main simulation.
#pragma once

#include "mbsoup/core.h"
#include "mbsoup/soup.h"

// Every field may be zero.
typedef struct mbs_simulation_hooks {
    const mbs_progress *progress;
    void *context;
    mbs_frame_callback on_frame; // receives the frames whose index is at least `first_frame`
    int64_t first_frame;
    // Called between chunks of frames, where the soup can be checkpointed.
    mbs_status (*on_chunk)(void *context, const mbs_soup *soup, mbs_error *error);
} mbs_simulation_hooks;

// Advances `state` to config->frames, and appends the last frames to `history`, which may be null.
// After cancellation by `progress`, `state` and `history` end at the same frame.
mbs_status mbs_simulation_run(const mbs_soup_config *config, mbs_soup_state *state, mbs_history *history,
                              const mbs_simulation_hooks *hooks, mbs_error *error);
