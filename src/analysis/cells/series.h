// The cells of a history at regular samples, with their identities.
#pragma once

#include "graph/lineage.h"

typedef struct mbs_cell_sample {
    size_t index; // in the history, of the window's last frame
    mbs_cells cells;
    uint32_t *ids; // per cell
} mbs_cell_sample;

// Samples are half a window apart, oldest first, and the last is that of mbs_blanket_find.
typedef struct mbs_cell_series {
    size_t sample_count, stride;
    mbs_cell_sample *samples;
    mbs_lineage lineage;
    mbs_arena arena;
} mbs_cell_series;

// A cell keeps its identity while it is undetected for up to this many windows.
constexpr int64_t MBS_MAX_GAP_WINDOWS = 2;

// Reads up to `frame_count` of the most recent frames. Returns MBS_NOT_APPLICABLE if they give
// fewer than `min_sample_count` samples. Release the result with mbs_cell_series_free, even on failure.
mbs_status mbs_cell_series_find(const mbs_history *history, const mbs_blanket_config *config, size_t frame_count,
                                size_t min_sample_count, mbs_cell_series *series, mbs_error *error);

void mbs_cell_series_free(mbs_cell_series *series);
