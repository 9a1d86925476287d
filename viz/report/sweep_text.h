// A sweep's summary as text. Free each result with g_free.
#pragma once

#include "sweep/summary.h"

// For example, "600 experiments: 3 conditions with 200 seeds."
char *mbs_sweep_format_headline(const mbs_sweep_summary *summary);

// Says that a measure has no values, and suggests a column if its name looks misspelt.
char *mbs_sweep_format_missing_measure(const mbs_sweep_measure *measure);

// For example, "0.52 (0.48 to 0.56)", followed by the count if some values are missing.
char *mbs_sweep_format_statistic(const mbs_sweep_summary *summary, const mbs_sweep_measure *measure, size_t condition);

// The headline and every measure by condition, for a terminal.
char *mbs_sweep_format_summary(const mbs_sweep_summary *summary);
