// The part of `sweep` that `analyze` uses.
#pragma once

#include "cli/command.h"

// Reanalyses the stored runs of the sweep in `source`, using --set, --out and --json.
mbs_status cli_analyze_sweep(const cli_args *args, const char *source, mbs_error *error);
