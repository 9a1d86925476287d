// Ridge regression with cross-validated penalty and lags. A source is factorised once and then fits
// any number of targets cheaply. Results are allocated from `arena`.
#pragma once

#include "analysis/decode/embedding.h"

constexpr int MBS_FOLD_COUNT = 3;
constexpr int MBS_LAG_RANGE_COUNT = 3;

// The training rows without one validation block, in the eigenbasis of their Gram matrix.
typedef struct mbs_fold {
    size_t first, count; // the validation rows
    mbs_float_matrix axes;
    float *variance;             // along each axis
    mbs_float_matrix validation; // the Gram matrix of the validation rows, in the eigenbasis
} mbs_fold;

// The source's modes for one lag range.
typedef struct mbs_basis {
    mbs_embedding embedding;
    mbs_float_matrix modes;
    double variance;                    // total, times the number of training rows
    mbs_fold folds[MBS_FOLD_COUNT + 1]; // the last has no validation rows
} mbs_basis;

typedef struct mbs_design {
    mbs_split split;
    double min_z_score; // as in the plan
    mbs_basis bases[MBS_LAG_RANGE_COUNT];
    uint32_t basis_count; // 0 if the source is constant
} mbs_design;

// `source` must have at least one column.
mbs_status mbs_design_create(const mbs_series *source, const mbs_decode_plan *plan, mbs_split split, mbs_arena *arena,
                             mbs_design *design, mbs_error *error);

typedef struct mbs_fit {
    const mbs_basis *basis;
    double penalty;
    mbs_float_matrix weights;   // from the modes to the response's columns
    mbs_float_matrix predicted; // on the test rows
    double *r;                  // of each column, on the test rows
} mbs_fit;

// `response` has the design's row count but may cover other frames.
mbs_status mbs_fit_create(const mbs_design *design, const mbs_response *response, mbs_arena *arena, mbs_fit *fit,
                          mbs_error *error);

// Computes out-of-fold predictions of the training rows.
mbs_status mbs_fit_cross_validate(const mbs_fit *fit, const mbs_response *response, mbs_arena *arena,
                                  mbs_float_matrix *predicted, mbs_error *error);

mbs_float_matrix mbs_response_get_training_rows(const mbs_response *response);
mbs_float_matrix mbs_response_get_test_rows(const mbs_response *response);
