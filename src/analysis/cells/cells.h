// The stage `cells`: how many cells form, how long they last, and whether their blankets hold.
// docs/protocell.md defines each measure. An undefined measure is NaN.
#pragma once

#include "analysis/cells/series.h"

// mbs_cells_params describes each field.
typedef struct mbs_cells_config {
    int32_t frames, min_count;
} mbs_cells_config;

// A cell is long-lived if its lifetime is at least this multiple of the frame at which it formed.
constexpr int64_t MBS_LIFETIME_RATIO = 10;

typedef struct mbs_cell_statistics {
    mbs_cell_series series;
    double *frame, *count;  // per sample; only cells with all roles are counted
    double formation_frame; // of the first sample with cells.min_count cells
    uint32_t early_count;   // cells that formed early enough to be observed as long-lived
    uint32_t long_lived_count;
    uint32_t fusion_count, division_count;
    // These are averages over the second half of the samples.
    double role_agreement, layer_recall, exposure;
    double turnover[MBS_ROLE_EXTERNAL]; // by role, between the middle sample and the last
} mbs_cell_statistics;
