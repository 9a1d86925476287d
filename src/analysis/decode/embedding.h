// The lag embedding of a source: standardisation, lags, nonlinear features, principal components.
#pragma once

#include "analysis/decode/columns.h"
#include "numerics/float_matrix.h"

// Fitted on the training frames only.
typedef struct mbs_embedding {
    mbs_lags lags;
    uint32_t varying_count; // non-constant source columns; if 0, later fields are unset
    mbs_scaler *scalers;
    uint32_t channel_count; // the source's columns, or the leading components of a wide source
    uint32_t tap_count;     // each tap averages a range of lags
    uint32_t feature_count, mode_count;
    mbs_float_matrix channel_axes, mode_axes; // empty if there is no reduction
    float *feature_means;
} mbs_embedding;

// Fits an embedding and computes the modes at the rows of `split`. Allocates both from `arena`.
mbs_status mbs_embedding_fit(const mbs_series *source, const mbs_decode_plan *plan, mbs_split split, mbs_arena *arena,
                             mbs_embedding *embedding, mbs_float_matrix *modes, mbs_error *error);

// Computes the modes of other series with the same columns. Allocates them from `arena`.
mbs_status mbs_embedding_apply(const mbs_embedding *embedding, const mbs_series *source, mbs_split split,
                               mbs_arena *arena, mbs_float_matrix *modes, mbs_error *error);
