// Significance tests of a held-out score.
#pragma once

#include "analysis/decode/task.h"

// The time-shift null, for series that cannot be resimulated.
// Adds the test to a result that mbs_regression_fill_result computed from these series.
mbs_status mbs_test_by_shifts(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                              mbs_heldout *heldout, mbs_error *error);

// The null for a simulated soup: decoding between independent soups.
// Adds the test to the result of each fitted task. The tasks share the null soups, which run to the
// last frame of `history`; sharing does not change any result.
mbs_status mbs_test_by_soups(const mbs_simulation_spec *spec, const mbs_history *history, mbs_decode_task *tasks,
                             size_t count, mbs_error *error);
