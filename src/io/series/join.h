// Pairs the rows of two tables of series.
#pragma once

#include "io/series/columns.h"

// Retains the rows whose times match. Tables without comparable clocks are paired in order, and must
// agree in their row counts and in any counter that both have. Then marks the data columns that the
// tables share.
mbs_status mbs_timed_tables_join(mbs_timed_table *a, mbs_timed_table *b, GString *notes, mbs_error *error);
