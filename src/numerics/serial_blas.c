#include "numerics/serial_blas.h"

#include "core/parallel.h"
#include "numerics/linear_algebra.h"

#include <cblas.h>

static bool uses_openmp;

// In an OpenMP build of OpenBLAS, openblas_set_num_threads would also limit the whole program.
static void configure_blas(void) {
    uses_openmp = openblas_get_parallel() == OPENBLAS_OPENMP;
    if (!uses_openmp) {
        openblas_set_num_threads(1);
    }
}

void mbs_configure_numerics(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_blas);
}

int mbs_blas_limit_threads(void) {
    mbs_configure_numerics();
    return uses_openmp ? mbs_set_thread_count(1) : 0;
}

void mbs_blas_restore_threads(const int *previous_thread_count) {
    if (*previous_thread_count > 0) {
        mbs_set_thread_count(*previous_thread_count);
    }
}
