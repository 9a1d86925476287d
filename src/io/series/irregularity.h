// Removes the traces of an irregular clock from a series, with an autoregressive model of it.
#pragma once

#include <stddef.h>

// A `workspace` has this many numbers per frame.
constexpr size_t MBS_IRREGULARITY_WORKSPACE_FACTOR = 4;

// Replaces the interpolated frames with one draw from their conditional distribution. Interpolation
// errors would occur at the same frames in every series, and so predict each other. The draw depends
// only on the values.
void mbs_impute_missing_frames(double *values, const bool *is_missing, size_t count, double *workspace);

// `offsets` are each sample's delay, in frames. A delay may be real, which adds slope times delay to the
// value, or only in the recorded time. That term is therefore regressed out, if it is significant.
void mbs_remove_jitter(double *values, const double *offsets, size_t count, double *workspace);
