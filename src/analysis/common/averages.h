// Time averages over a window of frames.
#pragma once

#include "analysis/census/census.h"
#include "core/arena.h"

// Consecutive frames are strongly correlated, so histories are subsampled at this stride.
constexpr int MBS_AVERAGES_STRIDE = 8;

typedef struct mbs_averages {
    size_t frame_count;
    mbs_motion motion;
    double *distance, *last_state; // per particle; the last state is q3 in Friston's soup
    double *scratch;
} mbs_averages;

// Allocates zeroed averages. The caller checks the arena.
mbs_averages mbs_averages_allocate(mbs_arena *arena, uint32_t particles);

void mbs_averages_add_frame(mbs_averages *averages, const mbs_frame *frame);

// Adds up to `frame_count` frames that precede index `end`.
void mbs_averages_add_history(mbs_averages *averages, const mbs_history *history, size_t end, size_t frame_count);
