// The regression of one target on one source, and its conversion to an mbs_heldout.
#pragma once

#include "analysis/decode/ridge.h"

typedef struct mbs_regression {
    mbs_decode_outcome outcome; // MBS_DECODE_UNTESTED if fitted, else the reason
    mbs_arena arena;
    mbs_design design;
    mbs_response response;
    mbs_fit fit;
} mbs_regression;

// The split uses `split_lags`, or the plan's lags if that is nullptr. `regression` holds pointers
// into itself, so it must not be moved. Free it even on failure.
mbs_status mbs_regression_fit(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                              const mbs_lags *split_lags, mbs_regression *regression, mbs_error *error);

void mbs_regression_free(mbs_regression *regression);

// The mean held-out r, or NaN.
double mbs_regression_get_mean_r(const mbs_regression *regression);

// Fills every field except those of the significance test. `first_frame` is that of the series.
mbs_status mbs_regression_fill_result(mbs_regression *regression, int64_t first_frame, mbs_heldout *heldout,
                                      mbs_error *error);

void mbs_heldout_free(mbs_heldout *heldout);

// Returns a result whose values are NaN.
mbs_heldout mbs_heldout_make_empty(mbs_decode_outcome outcome);

// Records a test against `count` null scores, which it copies.
mbs_status mbs_heldout_finalize(mbs_heldout *heldout, double statistic, double p, const double *null_scores,
                                size_t count, mbs_error *error);

// Tests one signal against the null distribution of the maximum over signals.
void mbs_heldout_test_signal(mbs_heldout *heldout, uint32_t signal, double statistic, const double *null_maxima,
                             size_t count);
