// The hyperparameters of a held-out decoder, and its train/test split.
#pragma once

#include "mbsoup/decode.h"

// The target at frame t is predicted from the source at frames t + first .. t + last.
typedef struct mbs_lags {
    int32_t first, last;
} mbs_lags;

// Matrices are column-major, with the training rows followed by the test rows.
typedef struct mbs_split {
    size_t begin;            // the first training frame
    size_t train, gap, test; // the gap prevents leakage of lagged source frames
} mbs_split;

typedef struct mbs_decode_plan {
    mbs_lags lags;
    uint32_t mode_count;
    mbs_decoder decoder;
    bool select_lags;   // whether cross-validation also tries narrower lag ranges
    double min_z_score; // by which a wider range must improve on a narrower one
} mbs_decode_plan;

// Splits the frames [begin, end), excluding the margins that the lags need.
mbs_split mbs_split_frames(size_t begin, size_t end, mbs_lags lags);

static inline size_t mbs_split_count_rows(mbs_split split) {
    return split.train + split.test;
}

static inline size_t mbs_split_get_frame(mbs_split split, size_t row) {
    return split.begin + row + (row < split.train ? 0 : split.gap);
}
