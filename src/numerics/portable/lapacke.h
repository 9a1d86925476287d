// The LAPACKE routines that src/numerics calls, for the browser build, which has no Fortran compiler.
// They are implemented on GSL, for the options that src/numerics passes. Pivots and Householder
// reflectors are meaningful only to the paired routine.
#pragma once

enum {
    LAPACK_ROW_MAJOR = 101,
    LAPACK_COL_MAJOR = 102,
    LAPACK_WORK_MEMORY_ERROR = -1010,
    LAPACK_TRANSPOSE_MEMORY_ERROR = -1011,
};

typedef int (*LAPACK_D_SELECT2)(const double *, const double *);

// factorizations.c
int LAPACKE_dpotrf_work(int layout, char uplo, int n, double *a, int lda);
int LAPACKE_dgetrf_work(int layout, int m, int n, double *a, int lda, int *ipiv);
int LAPACKE_dgetri_work(int layout, int n, double *a, int lda, const int *ipiv, double *work, int lwork);
int LAPACKE_sgeqrf(int layout, int m, int n, float *a, int lda, float *tau);
int LAPACKE_sorgqr(int layout, int m, int n, int k, float *a, int lda, const float *tau);
int LAPACKE_dgesdd(int layout, char jobz, int m, int n, double *a, int lda, double *s, double *u, int ldu, double *vt,
                   int ldvt);
int LAPACKE_dgelsd(int layout, int m, int n, int nrhs, double *a, int lda, double *b, int ldb, double *s, double rcond,
                   int *rank);
int LAPACKE_dgelsy(int layout, int m, int n, int nrhs, double *a, int lda, double *b, int ldb, int *jpvt, double rcond,
                   int *rank);

// eigenproblems.c
int LAPACKE_dsyev(int layout, char jobz, char uplo, int n, double *a, int lda, double *w);
int LAPACKE_dsyevd(int layout, char jobz, char uplo, int n, double *a, int lda, double *w);
int LAPACKE_ssyevd(int layout, char jobz, char uplo, int n, float *a, int lda, float *w);
int LAPACKE_dsyevr(int layout, char jobz, char range, char uplo, int n, double *a, int lda, double vl, double vu,
                   int il, int iu, double abstol, int *m, double *w, double *z, int ldz, int *isuppz);
int LAPACKE_dgees(int layout, char jobvs, char sort, LAPACK_D_SELECT2 select, int n, double *a, int lda, int *sdim,
                  double *wr, double *wi, double *vs, int ldvs);
int LAPACKE_dtrsen_work(int layout, char job, char compq, const int *select, int n, double *t, int ldt, double *q,
                        int ldq, double *wr, double *wi, int *m, double *s, double *sep, double *work, int lwork,
                        int *iwork, int liwork);
int LAPACKE_dtrsyl(int layout, char trana, char tranb, int isgn, int m, int n, const double *a, int lda,
                   const double *b, int ldb, double *c, int ldc, double *scale);
