// OpenBLAS's interface on GSL's reference BLAS and products.c, for the browser build.
#pragma once

#include <gsl/gsl_cblas.h>

typedef enum CBLAS_ORDER CBLAS_ORDER;
typedef enum CBLAS_TRANSPOSE CBLAS_TRANSPOSE;

enum { OPENBLAS_SEQUENTIAL, OPENBLAS_THREAD, OPENBLAS_OPENMP };

static inline int openblas_get_parallel(void) {
    return OPENBLAS_SEQUENTIAL;
}

static inline void openblas_set_num_threads(int) {}
