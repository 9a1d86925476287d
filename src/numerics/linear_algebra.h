// Dense linear algebra. Only the sources in this directory call BLAS, LAPACK and GSL.
// Vector operations are in vectors.h, and single precision is in float_matrix.h.
#pragma once

#include "mbsoup/core.h"
#include "numerics/float_matrix.h"
#include "numerics/vectors.h"

// Configures BLAS now instead of at its first use. Idempotent and thread-safe.
void mbs_configure_numerics(void);

// Converts the `info` of a LAPACKE call on a matrix of the given size.
mbs_status mbs_lapack_check_info(int info, const char *operation, size_t rows, size_t columns, mbs_error *error);

// Whether the BLAS library starts a thread pool of its own when it is loaded.
bool mbs_blas_has_thread_pool(void);

// A view that owns nothing. `stride` separates consecutive rows, or columns if `column_major`.
typedef struct mbs_matrix {
    double *values;
    size_t rows, columns, stride;
    bool column_major;
} mbs_matrix;

// Like strchr, these drop const; a view of constant values must only be read.
static inline mbs_matrix mbs_view_row_major(const double *values, size_t rows, size_t columns, size_t stride) {
    return (mbs_matrix){(double *)(uintptr_t)values, rows, columns, stride, false};
}

static inline mbs_matrix mbs_view_column_major(const double *values, size_t rows, size_t columns, size_t stride) {
    return (mbs_matrix){(double *)(uintptr_t)values, rows, columns, stride, true};
}

// A contiguous row-major view.
static inline mbs_matrix mbs_view_matrix(const double *values, size_t rows, size_t columns) {
    return mbs_view_row_major(values, rows, columns, columns);
}

static inline mbs_matrix mbs_view_transpose(mbs_matrix a) {
    return (mbs_matrix){a.values, a.columns, a.rows, a.stride, !a.column_major};
}

// Both views have the same shape and layout.
void mbs_matrix_copy(mbs_matrix destination, mbs_matrix source);

// c = alpha a b + beta c (dgemm).
void mbs_matrix_multiply(double alpha, mbs_matrix a, mbs_matrix b, double beta, mbs_matrix c);

// y = alpha a x + beta y (dgemv).
void mbs_matrix_multiply_vector(double alpha, mbs_matrix a, const double *x, double beta, double *y);

// Symmetric matrices below are read and written in their lower triangle only.

// c = alpha a aᵀ + beta c (dsyrk).
void mbs_matrix_update_gram(double alpha, mbs_matrix a, double beta, mbs_matrix c);

// c += alpha x xᵀ (dsyr).
void mbs_matrix_add_outer_product(double alpha, const double *x, mbs_matrix c);

// Replaces symmetric `a` by its lower Cholesky factor (dpotrf). Does not allocate.
// MBS_BAD_INPUT if it is not positive definite or contains NaN.
mbs_status mbs_matrix_factor_cholesky(mbs_matrix a, mbs_error *error);

// b = lower⁻¹ b (dtrsm).
void mbs_matrix_solve_triangular(mbs_matrix lower, mbs_matrix b);

// x = lower⁻ᵀ x (dtrsv).
void mbs_matrix_solve_transposed_triangular(mbs_matrix lower, double *x);

// Inverts `a` in place (dgetrf, dgetri). Does not allocate: `pivots` and `workspace` have a.rows
// elements each. MBS_BAD_INPUT if it is singular.
mbs_status mbs_matrix_invert(mbs_matrix a, int *pivots, double *workspace, mbs_error *error);

// The algorithms agree up to rounding. Divide and conquer is faster for large matrices.
typedef enum mbs_eigensolver {
    MBS_EIGENSOLVER_QR,                 // dsyev
    MBS_EIGENSOLVER_DIVIDE_AND_CONQUER, // dsyevd
} mbs_eigensolver;

// Replaces symmetric `a` by its eigenvectors, in ascending order of `eigenvalues`. Each is
// contiguous: a column of a column-major view, or a row of a row-major one.
mbs_status mbs_matrix_decompose_symmetric(mbs_matrix a, mbs_eigensolver solver, double *eigenvalues, mbs_error *error);

// Finds the eigenvectors.columns largest eigenpairs of symmetric `a`, in ascending order, and
// destroys `a` (dsyevr). Both views are column-major. `eigenvalues` has a.rows elements.
mbs_status mbs_matrix_find_largest_eigenpairs(mbs_matrix a, double *eigenvalues, mbs_matrix eigenvectors,
                                              mbs_error *error);

// The thin decomposition a = u diag(singular_values) vt, which destroys `a` (dgesdd). `u` and `vt`
// are contiguous in the layout of `a`; both are null to compute only the singular values.
mbs_status mbs_matrix_decompose_svd(mbs_matrix a, double *singular_values, double *u, double *vt, mbs_error *error);

// Both minimise |a x − b|, destroy `a`, and write x over the first a.columns rows of `b`. The views
// are column-major, with b.stride ≥ max(a.rows, a.columns). `tolerance` is the reciprocal condition
// number that determines the rank. The first is dgelsd, and the second dgelsy.
mbs_status mbs_matrix_solve_least_squares_svd(mbs_matrix a, mbs_matrix b, double tolerance, mbs_error *error);
mbs_status mbs_matrix_solve_least_squares_qr(mbs_matrix a, mbs_matrix b, double tolerance, mbs_error *error);

// A real Schur decomposition, basis form basisᵀ. `basis` has the layout and stride of `form`.
typedef struct mbs_schur {
    mbs_matrix form;
    double *basis;
    double *real, *imaginary; // the eigenvalues
} mbs_schur;

// Replaces the matrix in schur->form by its Schur form, and fills the other arrays (dgees).
mbs_status mbs_schur_decompose(const mbs_schur *schur, mbs_error *error);

// Moves the eigenvalues with nonzero `selected`, and their conjugates, to the leading `count`
// positions of a column-major decomposition (dtrsen).
mbs_status mbs_schur_reorder(const mbs_schur *schur, const int *selected, uint32_t *count, mbs_error *error);

// Solves form x + x formᵀ = scale c, and writes x over `c` (dtrsyl). `scale` prevents overflow.
mbs_status mbs_schur_solve_lyapunov(const mbs_schur *schur, mbs_matrix c, double *scale, mbs_error *error);
