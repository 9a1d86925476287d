// Runs the stage `independence` on a history.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/gaussian.h"

// mbs_independence_params describes each field.
typedef struct mbs_independence_config {
    int32_t frames;
    int32_t modes;
    mbs_states states;
} mbs_independence_config;

// Graph separation and statistical independence for one system.
typedef struct mbs_independence {
    size_t frame_count; // The number tested.
    mbs_states states;
    mbs_sizes particles;               // The numbers sampled; the external ones are adjacent to the blanket.
    size_t window;                     // The number of frames from which the roles were found.
    mbs_separation window_separation;  // Against the graph of those frames.
    mbs_separation overall_separation; // Against the graph of all the frames tested.
    mbs_dependence marginal, given_blanket;
} mbs_independence;

// Analyses a blanket that was found in `history`. With no frames, only its graph is checked.
mbs_status mbs_independence_run(const mbs_history *history, const mbs_blanket *blanket,
                                const mbs_independence_config *config, mbs_independence *independence,
                                mbs_error *error);
