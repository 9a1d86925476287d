// The decoding procedure of Friston (2013).
#pragma once

#include "mbsoup/decode.h"

typedef enum mbs_published_variant {
    MBS_VARIANT_SPM,   // the code: 128 lags, differenced, the motion's first principal component
    MBS_VARIANT_PAPER, // the text: lags of ±16, not differenced, both coordinates
} mbs_published_variant;

// Runs the procedure on the last frames of two series of equal length.
mbs_status mbs_published_run(const mbs_series *source, const mbs_series *target, mbs_published_variant variant,
                             mbs_published *published, mbs_error *error);

void mbs_published_free(mbs_published *published);

#define MBS_SKIPPED_PUBLISHED                                                                                          \
    ((mbs_published){.outcome = MBS_DECODE_SKIPPED, .p = NAN, .p_at_least = NAN, .fitted_r = NAN, .heldout_r = NAN})

// Fits the same procedure on two thirds of its rows, and sets `heldout_r` from the rest.
mbs_status mbs_published_score_heldout(const mbs_series *source, const mbs_series *target,
                                       mbs_published_variant variant, mbs_published *published, mbs_error *error);
