// A sweep's report.
#pragma once

#include "sweep/summary.h"

// Writes report.html and figures/ into `directory`.
mbs_status mbs_sweep_write_report(const mbs_sweep_summary *summary, const char *directory, mbs_error *error);
