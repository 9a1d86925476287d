#include "numerics/float_matrix.h"

#include "core/fail.h"
#include "core/random.h"
#include "numerics/linear_algebra.h"
#include "numerics/serial_blas.h"

#include <cblas.h>
#include <lapacke.h>

float mbs_float_vector_dot(const float *x, const float *y, size_t count) {
    MBS_SERIAL_BLAS();
    return cblas_sdot((int)count, x, 1, y, 1);
}

void mbs_float_vector_add_scaled(float *y, float alpha, const float *x, size_t count) {
    MBS_SERIAL_BLAS();
    cblas_saxpy((int)count, alpha, x, 1, y, 1);
}

void mbs_float_add_matrix_vector_product(float *y, const float *a, const float *x, size_t rows, size_t columns) {
    MBS_SERIAL_BLAS();
    cblas_sgemv(CblasRowMajor, CblasNoTrans, (int)rows, (int)columns, 1, a, (int)columns, x, 1, 1, y, 1);
}

void mbs_float_add_outer_product(float *a, const float *x, const float *y, size_t rows, size_t columns) {
    MBS_SERIAL_BLAS();
    cblas_sger(CblasRowMajor, (int)rows, (int)columns, 1, x, 1, y, 1, a, (int)columns);
}

mbs_float_matrix mbs_float_matrix_allocate(mbs_arena *arena, size_t rows, size_t columns) {
    return (mbs_float_matrix){MBS_NEW(arena, float, rows *columns), rows, columns, rows};
}

static void multiply_matrices(CBLAS_TRANSPOSE transposition, mbs_float_matrix a, mbs_float_matrix b,
                              mbs_float_matrix product) {
    MBS_SERIAL_BLAS();
    cblas_sgemm(CblasColMajor, transposition, CblasNoTrans, (int)product.rows, (int)product.columns, (int)b.rows, 1,
                a.values, (int)a.stride, b.values, (int)b.stride, 0, product.values, (int)product.stride);
}

void mbs_float_matrix_multiply(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix product) {
    multiply_matrices(CblasNoTrans, a, b, product);
}

void mbs_float_matrix_multiply_transposed(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix product) {
    multiply_matrices(CblasTrans, a, b, product);
}

void mbs_float_matrix_compute_gram(mbs_float_matrix a, mbs_float_matrix product) {
    MBS_SERIAL_BLAS();
    cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)a.rows, (int)a.columns, 1, a.values, (int)a.stride, 0,
                product.values, (int)product.stride);
}

void mbs_float_matrix_subtract(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix difference) {
    for (size_t c = 0; c < a.columns; c++) {
        const float *minuend = mbs_float_matrix_get_column(a, c);
        const float *subtrahend = mbs_float_matrix_get_column(b, c);
        float *result = mbs_float_matrix_get_column(difference, c);
#pragma omp simd
        for (size_t i = 0; i < a.rows; i++) {
            result[i] = minuend[i] - subtrahend[i];
        }
    }
}

mbs_status mbs_float_matrix_decompose_symmetric(mbs_float_matrix matrix, float *eigenvalues, mbs_error *error) {
    MBS_SERIAL_BLAS();
    if (LAPACKE_ssyevd(LAPACK_COL_MAJOR, 'V', 'L', (int)matrix.rows, matrix.values, (int)matrix.stride, eigenvalues) !=
        0) {
        return MBS_FAIL(error, MBS_FAILURE, "eigendecomposition of a %zux%zu matrix failed", matrix.rows, matrix.rows);
    }
    return MBS_OK;
}

// Sets `axes` to an orthonormal basis of dataᵀ scores.
static mbs_status update_axes(mbs_float_matrix data, mbs_float_matrix scores, mbs_float_matrix axes, float *reflectors,
                              mbs_error *error) {
    MBS_SERIAL_BLAS();
    mbs_float_matrix_multiply_transposed(data, scores, axes);
    const int rows = (int)axes.rows;
    const int columns = (int)axes.columns;
    int info = LAPACKE_sgeqrf(LAPACK_COL_MAJOR, rows, columns, axes.values, (int)axes.stride, reflectors);
    if (info == 0) {
        info = LAPACKE_sorgqr(LAPACK_COL_MAJOR, rows, columns, columns, axes.values, (int)axes.stride, reflectors);
    }
    return mbs_lapack_check_info(info, "QR decomposition", axes.rows, axes.columns, error);
}

mbs_status mbs_float_matrix_find_principal_subspace(mbs_float_matrix data, mbs_float_matrix axes, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    const mbs_float_matrix scores = mbs_float_matrix_allocate(&arena, data.rows, axes.columns);
    float *reflectors = MBS_NEW(&arena, float, axes.columns);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    // Starting from random combinations of rows makes the order of the columns irrelevant.
    mbs_random random = mbs_random_create_stream(0, "leading", 0);
    for (size_t i = 0; i < scores.rows * scores.columns; i++) {
        scores.values[i] = (float)(mbs_random_next_bits(&random) >> 40) * 0x1p-23F - 1;
    }
    MBS_TRY(update_axes(data, scores, axes, reflectors, error));
    mbs_float_matrix_multiply(data, axes, scores);
    return update_axes(data, scores, axes, reflectors, error);
}
