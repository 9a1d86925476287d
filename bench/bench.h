// Error handling shared by the benchmark programs.
#pragma once

#include "mbsoup/core.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static mbs_error bench_error;

// Exits on failure. For calls whose last argument is &bench_error.
static inline void require(mbs_status status) {
    if (status != MBS_OK) {
        fprintf(stderr, "%s\n", bench_error.message);
        exit(EXIT_FAILURE);
    }
}
