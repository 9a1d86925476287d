// Checks estimated memory before work starts, because some libraries cannot report running out:
// GLib aborts, and OpenBLAS retries forever.
#pragma once

#include "mbsoup/core.h"

// Returns MBS_NO_MEMORY if `data_bytes` exceeds physical memory, or if it exceeds RLIMIT_AS or
// RLIMIT_DATA together with the BLAS work buffers of `blas_thread_count` threads.
mbs_status mbs_memory_check(double data_bytes, int blas_thread_count, mbs_error *error);
