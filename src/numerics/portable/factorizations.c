// Cholesky, LU, QR and singular value decompositions, and least squares.
#include "numerics/portable/dense.h"

// NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name): LAPACKE's
// signatures

int LAPACKE_dpotrf_work(int layout, char uplo, int n, double *a, int lda) {
    const mbs_lapack_array array = MBS_LAPACK_ARRAY(layout, a, lda);
    const mbs_lapack_array lower = uplo == 'L' ? array : mbs_lapack_transpose(array);
    if (n == 0) {
        return 0;
    }
    g_autoptr(gsl_matrix) matrix = mbs_lapack_load(lower, n, n);
    const int status = gsl_linalg_cholesky_decomp1(matrix);
    mbs_lapack_store(lower, matrix, true);
    return status != 0;
}

// Factors the array as if it were row-major, which gives the same inverse.
int LAPACKE_dgetrf_work(int, int m, int n, double *a, int lda, int *ipiv) {
    if (n == 0) {
        return 0;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array_with_tda(a, (size_t)m, (size_t)n, (size_t)lda);
    g_autoptr(gsl_permutation) permutation = gsl_permutation_alloc((size_t)m);
    int sign = 0;
    int info = gsl_linalg_LU_decomp(&matrix.matrix, permutation, &sign);
    for (int i = 0; i < m; i++) {
        ipiv[i] = (int)permutation->data[i];
        info = info == 0 && a[i * (lda + 1)] == 0 ? i + 1 : info;
    }
    return info;
}

int LAPACKE_dgetri_work(int, int n, double *a, int lda, const int *ipiv, double *, int) {
    if (n == 0) {
        return 0;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array_with_tda(a, (size_t)n, (size_t)n, (size_t)lda);
    g_autoptr(gsl_permutation) permutation = gsl_permutation_alloc((size_t)n);
    for (int i = 0; i < n; i++) {
        permutation->data[i] = (size_t)ipiv[i];
    }
    return gsl_linalg_LU_invx(&matrix.matrix, permutation);
}

int LAPACKE_sgeqrf(int layout, int m, int n, float *a, int lda, float *tau) {
    g_autoptr(gsl_matrix) matrix = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, a, lda), m, n);
    g_autoptr(gsl_vector) coefficients = gsl_vector_alloc((size_t)MIN(m, n));
    const int status = gsl_linalg_QR_decomp(matrix, coefficients);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, a, lda), matrix, false);
    for (size_t i = 0; i < coefficients->size; i++) {
        tau[i] = (float)coefficients->data[i];
    }
    return status;
}

int LAPACKE_sorgqr(int layout, int m, int n, int k, float *a, int lda, const float *tau) {
    const mbs_lapack_array transposed = mbs_lapack_transpose(MBS_LAPACK_ARRAY(layout, a, lda));
    g_autoptr(gsl_matrix) reflectors = mbs_lapack_load(transposed, n, m);
    g_autoptr(gsl_matrix) basis = gsl_matrix_alloc((size_t)n, (size_t)m);
    gsl_matrix_set_identity(basis);
    for (size_t i = (size_t)k; i-- > 0;) {
        const gsl_vector_view reflector = gsl_matrix_subrow(reflectors, i, i, (size_t)m - i);
        for (size_t j = i; j < (size_t)n; j++) {
            gsl_vector_view column = gsl_matrix_subrow(basis, j, i, (size_t)m - i);
            gsl_linalg_householder_hv(tau[i], &reflector.vector, &column.vector);
        }
    }
    mbs_lapack_store(transposed, basis, false);
    return 0;
}

// The thin decomposition a = left diag(s) rightᵀ. The caller frees both factors.
static int decompose_svd(mbs_lapack_array a, int m, int n, double *s, gsl_matrix **left, gsl_matrix **right) {
    if (m < n) {
        return decompose_svd(mbs_lapack_transpose(a), n, m, s, right, left);
    }
    *left = mbs_lapack_load(a, m, n);
    *right = gsl_matrix_calloc((size_t)n, (size_t)n);
    if (n == 0 || !mbs_lapack_is_finite(*left, false)) {
        return n > 0;
    }
    g_autoptr(gsl_vector) workspace = gsl_vector_alloc((size_t)n);
    gsl_vector_view values = gsl_vector_view_array(s, (size_t)n);
    return gsl_linalg_SV_decomp(*left, *right, &values.vector, workspace);
}

int LAPACKE_dgesdd(int layout, char jobz, int m, int n, double *a, int lda, double *s, double *u, int ldu, double *vt,
                   int ldvt) {
    g_autoptr(gsl_matrix) left = nullptr;
    g_autoptr(gsl_matrix) right = nullptr;
    const int status = decompose_svd(MBS_LAPACK_ARRAY(layout, a, lda), m, n, s, &left, &right);
    if (jobz == 'S') {
        mbs_lapack_store(MBS_LAPACK_ARRAY(layout, u, ldu), left, false);
        mbs_lapack_store(mbs_lapack_transpose(MBS_LAPACK_ARRAY(layout, vt, ldvt)), right, false);
    }
    return status;
}

int LAPACKE_dgelsd(int layout, int m, int n, int nrhs, double *a, int lda, double *b, int ldb, double *s, double rcond,
                   int *rank) {
    g_autoptr(gsl_matrix) left = nullptr;
    g_autoptr(gsl_matrix) right = nullptr;
    const int status = decompose_svd(MBS_LAPACK_ARRAY(layout, a, lda), m, n, s, &left, &right);
    *rank = 0;
    if (status != 0 || MIN(m, MIN(n, nrhs)) == 0) {
        return status;
    }
    g_autoptr(gsl_matrix) targets = mbs_lapack_load(MBS_LAPACK_ARRAY(layout, b, ldb), m, nrhs);
    g_autoptr(gsl_matrix) scores = gsl_matrix_alloc(left->size2, (size_t)nrhs);
    g_autoptr(gsl_matrix) solution = gsl_matrix_alloc((size_t)n, (size_t)nrhs);
    gsl_blas_dgemm(CblasTrans, CblasNoTrans, 1, left, targets, 0, scores);
    for (size_t i = 0; i < scores->size1; i++) {
        const bool is_retained = s[i] > (rcond >= 0 ? rcond : GSL_DBL_EPSILON) * s[0];
        gsl_vector_view row = gsl_matrix_row(scores, i);
        gsl_vector_scale(&row.vector, is_retained ? 1 / s[i] : 0);
        *rank += is_retained;
    }
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, right, scores, 0, solution);
    mbs_lapack_store(MBS_LAPACK_ARRAY(layout, b, ldb), solution, false);
    return 0;
}

// The same minimum-norm solution, by the singular value decomposition.
int LAPACKE_dgelsy(int layout, int m, int n, int nrhs, double *a, int lda, double *b, int ldb, int *, double rcond,
                   int *rank) {
    g_autofree double *singular_values = g_new0(double, (size_t)n + 1);
    return LAPACKE_dgelsd(layout, m, n, nrhs, a, lda, b, ldb, singular_values, rcond, rank);
}

// NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
