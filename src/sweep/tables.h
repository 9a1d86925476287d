// Merges a journal into results.csv, summary.csv and conditions.csv.
#pragma once

#include "sweep/journal.h"
#include "sweep/summary.h"

// Writes the tables into `directory`, and fills `summary`, of which only `plan` must be set. The
// output does not depend on the order of the journal's rows.
mbs_status mbs_sweep_write_tables(mbs_journal *journal, const char *directory, const mbs_progress *progress,
                                  mbs_sweep_summary *summary, mbs_error *error);
