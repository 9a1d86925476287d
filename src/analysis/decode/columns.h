// Preprocessing of the decoder's columns: positions are differenced, and all are standardised.
#pragma once

#include "analysis/decode/plan.h"
#include "core/arena.h"

// A column's mean and standard deviation on the training frames; the latter is 0 for a constant.
typedef struct mbs_scaler {
    double mean, standard_deviation;
} mbs_scaler;

// Returns the value at frame `t`, or for a position its first difference (0 at t = 0).
static inline double mbs_get_sample(const double *column, bool position, size_t t) {
    return position ? column[t] - column[t - (t > 0)] : column[t];
}

// Fits a scaler per column on `count` frames from `begin`. Returns the non-constant column count.
uint32_t mbs_scaler_fit(const mbs_series *series, size_t begin, size_t count, mbs_scaler *scalers);

// Writes the z-scores of the rows of `split`.
void mbs_scaler_apply(const mbs_series *series, const mbs_scaler *scalers, mbs_split split, float *matrix);

// A standardised target.
typedef struct mbs_response {
    mbs_split split;
    uint32_t columns, varying_count, signal_count;
    mbs_signal *signals;
    mbs_scaler *scalers;
    float *values;
} mbs_response;

// Creates a response with no columns, and the given capacity for mbs_response_append.
mbs_status mbs_response_allocate(mbs_split split, uint32_t column_capacity, uint32_t signal_capacity, mbs_arena *arena,
                                 mbs_response *response, mbs_error *error);

void mbs_response_append(mbs_response *response, const mbs_series *target);

mbs_status mbs_response_create(const mbs_series *target, mbs_split split, mbs_arena *arena, mbs_response *response,
                               mbs_error *error);

// Averages `column_values` over the non-constant columns in [first, first + count); 0 if none.
double mbs_response_average(const mbs_response *response, const double *column_values, uint32_t first, uint32_t count);
