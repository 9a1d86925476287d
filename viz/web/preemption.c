// The points at which a job can be suspended. Every long computation passes often through a parallel
// loop or the BLAS, so the linker routes these calls here (--wrap in cmake/web.cmake).
#include "web/job.h"

#include "core/parallel.h"

#include <gsl/gsl_cblas.h>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker defines these names

#define WRAP(name, parameters, arguments)                                                                              \
    typeof(name) __real_##name, __wrap_##name;                                                                         \
    void __wrap_##name parameters {                                                                                    \
        mbs_job_yield();                                                                                               \
        __real_##name arguments;                                                                                       \
    }

void __wrap_mbs_parallel_for(size_t count, mbs_loop_body *body, void *context);

void __wrap_mbs_parallel_for(size_t count, mbs_loop_body *body, void *context) {
    for (size_t index = 0; index < count; index++) {
        mbs_job_yield();
        body(context, index);
    }
}

WRAP(mbs_parallel_for_static, (size_t count, mbs_loop_body *body, void *context), (count, body, context))

WRAP(cblas_dgemv,
     (enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE ta, int m, int n, double alpha, const double *a, int lda,
      const double *x, int incx, double beta, double *y, int incy),
     (order, ta, m, n, alpha, a, lda, x, incx, beta, y, incy))

WRAP(cblas_dsymv,
     (enum CBLAS_ORDER order, enum CBLAS_UPLO uplo, int n, double alpha, const double *a, int lda, const double *x,
      int incx, double beta, double *y, int incy),
     (order, uplo, n, alpha, a, lda, x, incx, beta, y, incy))

WRAP(cblas_drot, (int n, double *x, int incx, double *y, int incy, double c, double s), (n, x, incx, y, incy, c, s))

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
