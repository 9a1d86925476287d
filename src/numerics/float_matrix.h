// Linear algebra in single precision.
#pragma once

#include "core/arena.h"
#include "mbsoup/core.h"

#include <stdint.h>

// The dot product (sdot).
float mbs_float_vector_dot(const float *x, const float *y, size_t count);

// y += alpha x (saxpy).
void mbs_float_vector_add_scaled(float *y, float alpha, const float *x, size_t count);

// y += a x, for a contiguous row-major `a` (sgemv).
void mbs_float_add_matrix_vector_product(float *y, const float *a, const float *x, size_t rows, size_t columns);

// a += x yᵀ, for a contiguous row-major `a` (sger).
void mbs_float_add_outer_product(float *a, const float *x, const float *y, size_t rows, size_t columns);

// A column-major view whose columns are `stride` apart.
typedef struct mbs_float_matrix {
    float *values;
    size_t rows, columns, stride;
} mbs_float_matrix;

// Allocates a zero matrix. The caller checks the arena.
mbs_float_matrix mbs_float_matrix_allocate(mbs_arena *arena, size_t rows, size_t columns);

static inline float *mbs_float_matrix_get_column(mbs_float_matrix matrix, size_t column) {
    return matrix.values + column * matrix.stride;
}

static inline mbs_float_matrix mbs_float_matrix_view_rows(mbs_float_matrix matrix, size_t first, size_t count) {
    return (mbs_float_matrix){matrix.values + first, count, matrix.columns, matrix.stride};
}

// product = a b
void mbs_float_matrix_multiply(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix product);

// product = aᵀ b
void mbs_float_matrix_multiply_transposed(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix product);

// product = a aᵀ, in the lower triangle only.
void mbs_float_matrix_compute_gram(mbs_float_matrix a, mbs_float_matrix product);

// difference = a − b; it may alias either operand.
void mbs_float_matrix_subtract(mbs_float_matrix a, mbs_float_matrix b, mbs_float_matrix difference);

// Replaces a symmetric matrix by its eigenvectors, in ascending order of `eigenvalues`.
mbs_status mbs_float_matrix_decompose_symmetric(mbs_float_matrix matrix, float *eigenvalues, mbs_error *error);

// Fills `axes` with orthonormal columns that approximately span the leading principal components
// of `data`, by randomised subspace iteration, in time linear in its size.
mbs_status mbs_float_matrix_find_principal_subspace(mbs_float_matrix data, mbs_float_matrix axes, mbs_error *error);
