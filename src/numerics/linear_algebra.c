#include "numerics/linear_algebra.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/serial_blas.h"

#include <cblas.h>
#include <glib.h>
#include <lapacke.h>
#include <stdlib.h>

bool mbs_blas_has_thread_pool(void) {
    return openblas_get_parallel() == OPENBLAS_THREAD;
}

static CBLAS_ORDER get_blas_layout(mbs_matrix a) {
    return a.column_major ? CblasColMajor : CblasRowMajor;
}

static int get_lapack_layout(mbs_matrix a) {
    return a.column_major ? LAPACK_COL_MAJOR : LAPACK_ROW_MAJOR;
}

// BLAS takes one layout per call, in which an operand of the other layout is a transpose.
static CBLAS_TRANSPOSE get_transposition(mbs_matrix operand, mbs_matrix result) {
    return operand.column_major == result.column_major ? CblasNoTrans : CblasTrans;
}

// Where the lower triangle lies if read as column-major, which saves LAPACKE a transposed copy.
static char get_triangle(mbs_matrix a) {
    return a.column_major ? 'L' : 'U';
}

mbs_status mbs_lapack_check_info(int info, const char *operation, size_t rows, size_t columns, mbs_error *error) {
    if (info == LAPACK_WORK_MEMORY_ERROR || info == LAPACK_TRANSPOSE_MEMORY_ERROR) {
        return MBS_OUT_OF_MEMORY(error);
    }
    return info == 0 ? MBS_OK
                     : MBS_FAIL(error, MBS_FAILURE, "%s of a %zux%zu matrix failed (LAPACK info=%d)", operation, rows,
                                columns, info);
}

static mbs_status check_info(int info, const char *operation, mbs_matrix a, mbs_error *error) {
    return mbs_lapack_check_info(info, operation, a.rows, a.columns, error);
}

void mbs_matrix_copy(mbs_matrix destination, mbs_matrix source) {
    source = source.column_major ? mbs_view_transpose(source) : source;
    for (size_t row = 0; row < source.rows; row++) {
        mbs_vector_copy(destination.values + row * destination.stride, source.values + row * source.stride,
                        source.columns);
    }
}

void mbs_matrix_multiply(double alpha, mbs_matrix a, mbs_matrix b, double beta, mbs_matrix c) {
    MBS_SERIAL_BLAS();
    cblas_dgemm(get_blas_layout(c), get_transposition(a, c), get_transposition(b, c), (int)c.rows, (int)c.columns,
                (int)a.columns, alpha, a.values, (int)a.stride, b.values, (int)b.stride, beta, c.values, (int)c.stride);
}

void mbs_matrix_multiply_vector(double alpha, mbs_matrix a, const double *x, double beta, double *y) {
    MBS_SERIAL_BLAS();
    cblas_dgemv(get_blas_layout(a), CblasNoTrans, (int)a.rows, (int)a.columns, alpha, a.values, (int)a.stride, x, 1,
                beta, y, 1);
}

void mbs_matrix_update_gram(double alpha, mbs_matrix a, double beta, mbs_matrix c) {
    MBS_SERIAL_BLAS();
    cblas_dsyrk(get_blas_layout(c), CblasLower, get_transposition(a, c), (int)a.rows, (int)a.columns, alpha, a.values,
                (int)a.stride, beta, c.values, (int)c.stride);
}

void mbs_matrix_add_outer_product(double alpha, const double *x, mbs_matrix c) {
    MBS_SERIAL_BLAS();
    cblas_dsyr(get_blas_layout(c), CblasLower, (int)c.rows, alpha, x, 1, c.values, (int)c.stride);
}

mbs_status mbs_matrix_factor_cholesky(mbs_matrix a, mbs_error *error) {
    MBS_SERIAL_BLAS();
    const int info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, get_triangle(a), (int)a.rows, a.values, (int)a.stride);
    // A NaN anywhere in the triangle propagates to the last diagonal element.
    if (info != 0 || (a.rows > 0 && isnan(a.values[(a.rows - 1) * (a.stride + 1)]))) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the %zux%zu matrix is not positive definite", a.rows, a.rows);
    }
    return MBS_OK;
}

void mbs_matrix_solve_triangular(mbs_matrix lower, mbs_matrix b) {
    MBS_SERIAL_BLAS();
    const CBLAS_TRANSPOSE transposition = get_transposition(lower, b);
    cblas_dtrsm(get_blas_layout(b), CblasLeft, transposition == CblasNoTrans ? CblasLower : CblasUpper, transposition,
                CblasNonUnit, (int)b.rows, (int)b.columns, 1, lower.values, (int)lower.stride, b.values, (int)b.stride);
}

void mbs_matrix_solve_transposed_triangular(mbs_matrix lower, double *x) {
    MBS_SERIAL_BLAS();
    cblas_dtrsv(get_blas_layout(lower), CblasLower, CblasTrans, CblasNonUnit, (int)lower.rows, lower.values,
                (int)lower.stride, x, 1);
}

mbs_status mbs_matrix_invert(mbs_matrix a, int *pivots, double *workspace, mbs_error *error) {
    MBS_SERIAL_BLAS();
    // Inversion commutes with transposition, so the layout is irrelevant.
    const int size = (int)a.rows;
    const int stride = (int)a.stride;
    if (LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, size, size, a.values, stride, pivots) != 0 ||
        LAPACKE_dgetri_work(LAPACK_COL_MAJOR, size, a.values, stride, pivots, workspace, size) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the %dx%d matrix is singular", size, size);
    }
    return MBS_OK;
}

mbs_status mbs_matrix_decompose_symmetric(mbs_matrix a, mbs_eigensolver solver, double *eigenvalues, mbs_error *error) {
    const int info = (solver == MBS_EIGENSOLVER_QR ? LAPACKE_dsyev : LAPACKE_dsyevd)(
        LAPACK_COL_MAJOR, 'V', get_triangle(a), (int)a.rows, a.values, (int)a.stride, eigenvalues);
    return check_info(info, "eigendecomposition", a, error);
}

mbs_status mbs_matrix_find_largest_eigenpairs(mbs_matrix a, double *eigenvalues, mbs_matrix eigenvectors,
                                              mbs_error *error) {
    MBS_SERIAL_BLAS();
    MBS_AUTO_ARENA arena = {};
    int *support = MBS_NEW(&arena, int, 2 * a.rows);
    if (support == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const int size = (int)a.rows;
    int count = 0;
    const int info = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', size, a.values, (int)a.stride, 0, 0,
                                    size - (int)eigenvectors.columns + 1, size, 0, &count, eigenvalues,
                                    eigenvectors.values, (int)eigenvectors.stride, support);
    return check_info(info, "partial eigendecomposition", a, error);
}

mbs_status mbs_matrix_decompose_svd(mbs_matrix a, double *singular_values, double *u, double *vt, mbs_error *error) {
    MBS_SERIAL_BLAS();
    const int rows = (int)a.rows;
    const int columns = (int)a.columns;
    const int rank = MIN(rows, columns);
    const int info =
        LAPACKE_dgesdd(get_lapack_layout(a), u != nullptr ? 'S' : 'N', rows, columns, a.values, (int)a.stride,
                       singular_values, u, a.column_major ? rows : rank, vt, a.column_major ? rank : columns);
    return check_info(info, "singular value decomposition", a, error);
}

mbs_status mbs_matrix_solve_least_squares_svd(mbs_matrix a, mbs_matrix b, double tolerance, mbs_error *error) {
    MBS_SERIAL_BLAS();
    MBS_AUTO_ARENA arena = {};
    double *singular_values = MBS_NEW(&arena, double, a.columns);
    if (singular_values == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    int rank = 0;
    const int info = LAPACKE_dgelsd(LAPACK_COL_MAJOR, (int)a.rows, (int)a.columns, (int)b.columns, a.values,
                                    (int)a.stride, b.values, (int)b.stride, singular_values, tolerance, &rank);
    return check_info(info, "least-squares solution", a, error);
}

mbs_status mbs_matrix_solve_least_squares_qr(mbs_matrix a, mbs_matrix b, double tolerance, mbs_error *error) {
    MBS_SERIAL_BLAS();
    MBS_AUTO_ARENA arena = {};
    int *pivots = MBS_NEW(&arena, int, a.columns);
    if (pivots == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    int rank = 0;
    const int info = LAPACKE_dgelsy(LAPACK_COL_MAJOR, (int)a.rows, (int)a.columns, (int)b.columns, a.values,
                                    (int)a.stride, b.values, (int)b.stride, pivots, tolerance, &rank);
    return check_info(info, "least-squares solution", a, error);
}

mbs_status mbs_schur_decompose(const mbs_schur *schur, mbs_error *error) {
    MBS_SERIAL_BLAS();
    const mbs_matrix form = schur->form;
    int sorted_count = 0;
    const int info =
        LAPACKE_dgees(get_lapack_layout(form), 'V', 'N', nullptr, (int)form.rows, form.values, (int)form.stride,
                      &sorted_count, schur->real, schur->imaginary, schur->basis, (int)form.stride);
    return check_info(info, "Schur decomposition", form, error);
}

mbs_status mbs_schur_reorder(const mbs_schur *schur, const int *selected, uint32_t *count, mbs_error *error) {
    MBS_SERIAL_BLAS();
    const mbs_matrix form = schur->form;
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double, form.rows);
    if (workspace == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    int selected_count = 0;
    int integer_workspace = 0;
    double condition = 0;
    const int info =
        LAPACKE_dtrsen_work(LAPACK_COL_MAJOR, 'N', 'V', selected, (int)form.rows, form.values, (int)form.stride,
                            schur->basis, (int)form.stride, schur->real, schur->imaginary, &selected_count, &condition,
                            &condition, workspace, (int)form.rows, &integer_workspace, 1);
    *count = (uint32_t)selected_count;
    // info=1 reports eigenvalues too close to swap, for which either order is valid.
    return check_info(info == 1 ? 0 : info, "Schur reordering", form, error);
}

mbs_status mbs_schur_solve_lyapunov(const mbs_schur *schur, mbs_matrix c, double *scale, mbs_error *error) {
    MBS_SERIAL_BLAS();
    const mbs_matrix form = schur->form;
    const int info = LAPACKE_dtrsyl(get_lapack_layout(form), 'N', 'T', 1, (int)form.rows, (int)form.rows, form.values,
                                    (int)form.stride, form.values, (int)form.stride, c.values, (int)c.stride, scale);
    return check_info(info, "Lyapunov solution", form, error);
}
