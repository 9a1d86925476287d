// Descriptive statistics: r against lag and distance, and the value added to the blanket's states.
#pragma once

#include "analysis/decode/task.h"

// Fills `by_lag` with the scores of single-lag decoders.
mbs_status mbs_profile_lags(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                            mbs_decoding *decoding, mbs_error *error);

// Fills the distance of each held-out signal, and `by_distance`.
mbs_status mbs_profile_distances(mbs_decode_input input, size_t frames, mbs_decoding *decoding, mbs_error *error);

// Predicts the task's target from the blanket, then the residuals from the task's source.
mbs_status mbs_profile_added_value(mbs_decode_input input, const mbs_decode_task *task, mbs_added_value *added,
                                   mbs_error *error);
