// Fuzz targets: each reads a file, uses the result, and aborts on a violated invariant.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>

typedef mbs_status fuzz_reader(const char *path, mbs_error *error);

fuzz_reader fuzz_setup, fuzz_equations, fuzz_sweep, fuzz_lesson, fuzz_log, fuzz_model;
fuzz_reader fuzz_graph, fuzz_tracks, fuzz_series, fuzz_state;
fuzz_reader fuzz_run, fuzz_journal;

// Writes `bytes` to a file in the working directory, and runs `target` on it.
mbs_status fuzz_run_target(const char *target, const void *bytes, size_t size, mbs_error *error);
