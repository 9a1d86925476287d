// Puts rows on an evenly spaced grid of frames. Two independent series that share an irregular clock
// would otherwise predict each other, because both change more over its longer steps.
#pragma once

#include "io/series/columns.h"

typedef struct mbs_frame_grid {
    size_t row_count, frame_count;
    size_t *frames;    // of each row
    bool *is_missing;  // of each frame
    double *offsets;   // each frame's sampling delay, in frames; nullptr if the clock is even
    double *workspace; // for imputation and jitter removal
    double interval;   // NaN if there is no clock
} mbs_frame_grid;

// Rejects gaps that are too long to impute. Allocates from the table's arena.
mbs_status mbs_frame_grid_create(mbs_timed_table *timed, mbs_frame_grid *sampling, GString *notes, mbs_error *error);

// Writes `frame_count` values, given one per row.
void mbs_frame_grid_apply(const mbs_frame_grid *sampling, const double *row_values, double *frame_values);
