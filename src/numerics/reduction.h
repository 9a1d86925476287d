// Principal component analysis of each part of a table of samples.
#pragma once

#include "mbsoup/gaussian.h"

// Fits at most `max_modes` modes to the first `frame_count` (at least 2) frames. Modes with at most
// `tolerance` times the variance of their part's first mode are omitted.
mbs_status mbs_reduction_fit(const mbs_samples *samples, size_t frame_count, mbs_sizes max_modes, double tolerance,
                             mbs_reduction *reduction, mbs_error *error);

// Projects samples of the states onto the modes. The caller frees `reduced`.
mbs_status mbs_reduction_apply(const mbs_reduction *reduction, const mbs_samples *samples, mbs_samples *reduced,
                               mbs_error *error);

// Accepts a zeroed struct.
void mbs_reduction_free(mbs_reduction *reduction);
