// Decoding tasks (the main one and its probes), and the selection of their particles.
#pragma once

#include "analysis/decode/regression.h"

typedef struct mbs_decode_task {
    mbs_decode_config config; // selects the particles and states
    mbs_decode_plan plan;
    mbs_regression regression;
    mbs_heldout result;
} mbs_decode_task;

// Returns the main task for series of `frames` frames. Series from files get more modes and lag
// selection, at a cost in time. Lags are reduced for short series.
mbs_decode_task mbs_decode_make_task(const mbs_decode_config *config, size_t frames, bool is_table);

// Initialises a probe's task. Returns false if it is disabled, or needs particles and `is_table`.
bool mbs_decode_init_probe_task(const mbs_decode_config *config, size_t frames, bool is_table, mbs_probe_kind kind,
                                mbs_decode_task *task);

// Returns the number of a history's frames that the held-out test uses.
size_t mbs_decode_count_used_frames(const mbs_history *history, const mbs_decode_config *config);

typedef enum mbs_decode_side { MBS_SOURCE, MBS_TARGET } mbs_decode_side;

// Extracts the source or target over the last `config->frames` frames.
mbs_status mbs_decode_extract_series(mbs_decode_input input, const mbs_decode_config *config, mbs_decode_side side,
                                     mbs_series *series, mbs_error *error);

// Extracts and standardises the target in blocks of particles, so that its series is never held whole.
mbs_status mbs_decode_extract_response(mbs_decode_input input, const mbs_decode_config *config, mbs_split split,
                                       mbs_arena *arena, mbs_response *response, mbs_error *error);

// Writes each particle's mean distance from the internal centroid over the last `frames` frames.
// The internal set must not be empty.
void mbs_decode_measure_distances(mbs_decode_input input, size_t frames, double *distances);
