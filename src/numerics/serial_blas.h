// Limits BLAS to the calling thread, so that results do not depend on the thread count.
#pragma once

// Starts every function that calls BLAS or LAPACK.
#define MBS_SERIAL_BLAS()                                                                                              \
    [[maybe_unused, gnu::cleanup(mbs_blas_restore_threads)]] const int previous_thread_count = mbs_blas_limit_threads()

// Returns the caller's thread count if it had to be changed, and otherwise 0.
int mbs_blas_limit_threads(void);

void mbs_blas_restore_threads(const int *previous_thread_count);
