// The synchronisation manifold, and the evoked response of its variates.
#pragma once

#include "mbsoup/gaussian.h"

// Fits to the first `train_count` frames of `modes`, over which the blanket modes are white.
// Conditional expectations use the kernel exp(-d² / width) of the distance d between blanket
// states. Call mbs_manifold_free even after a failure.
mbs_status mbs_manifold_fit(const mbs_samples *modes, size_t train_count, double width, mbs_manifold *manifold,
                            mbs_error *error);

void mbs_manifold_free(mbs_manifold *manifold);

// Averages around the peaks of the external variate. A peak is positive, and is the maximum within
// MBS_EVOKED_MAX_LAG / 2 frames.
mbs_evoked_response mbs_compute_evoked_response(const mbs_variates *variates);
