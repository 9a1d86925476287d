// Finds the separate recordings in one table of series.
#pragma once

#include "io/series/columns.h"

// Splits the rows by columns such as `trial` and `subject`, or else wherever the time restarts, and
// sorts each recording by time. Returns each recording's row count (size_t) in `row_counts`.
// MBS_NOT_APPLICABLE if a recording repeats a time, or the table has a row per particle.
mbs_status mbs_timed_table_split(mbs_timed_table *timed, GArray *row_counts, mbs_error *error);
