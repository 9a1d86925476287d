// A soup with another seed, simulated and partitioned like the decoded one.
#pragma once

#include "mbsoup/decode.h"

typedef struct mbs_null_simulation {
    mbs_history *history;
    mbs_blanket blanket;
} mbs_null_simulation;

// Simulates `frame_count` frames, and appends their positions and chemistry to `history`.
mbs_status mbs_record_decoder_frames(mbs_soup *soup, int64_t frame_count, mbs_history *history, mbs_error *error);

// Runs to `last_frame` and retains the final `retained_frames`. Free it even on failure.
mbs_status mbs_null_simulation_run(const mbs_simulation_spec *spec, uint64_t seed, int64_t last_frame,
                                   size_t retained_frames, mbs_null_simulation *simulation, mbs_error *error);

// Runs the two soups of mbs_decode_independent_soups. Free both even on failure.
mbs_status mbs_null_simulation_run_pair(const mbs_simulation_spec *spec, size_t retained_frames,
                                        mbs_null_simulation *source, mbs_null_simulation *target, mbs_error *error);

void mbs_null_simulation_free(mbs_null_simulation *simulation);

static inline mbs_decode_input mbs_null_simulation_get_input(const mbs_null_simulation *simulation) {
    return (mbs_decode_input){simulation->history, &simulation->blanket.partition};
}
