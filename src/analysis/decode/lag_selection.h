// The choice of a table's lag range.
#pragma once

#include "analysis/decode/plan.h"

// Narrows `plan->lags`, down to none, unless the wider range predicts the prewhitened training frames
// significantly better. The split of a narrower range wastes fewer frames on margins, and its test
// frames still start after the frames used here.
mbs_status mbs_select_lags(const mbs_series *source, const mbs_series *target, mbs_decode_plan *plan, mbs_error *error);
