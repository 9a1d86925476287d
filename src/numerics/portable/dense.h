// Copies between LAPACK's arrays and GSL's row-major matrices.
#pragma once

#include <glib.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <lapacke.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_matrix, gsl_matrix_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_vector, gsl_vector_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_permutation, gsl_permutation_free)

// A LAPACK array of doubles or floats.
typedef struct mbs_lapack_array {
    const void *values;
    bool is_float;
    size_t row_stride, column_stride;
} mbs_lapack_array;

#define MBS_LAPACK_ARRAY(layout, values, stride)                                                                       \
    ((mbs_lapack_array){values, sizeof *(values) == sizeof(float),                                                     \
                        (layout) == LAPACK_COL_MAJOR ? 1 : (size_t)(stride),                                           \
                        (layout) == LAPACK_COL_MAJOR ? (size_t)(stride) : 1})

static inline mbs_lapack_array mbs_lapack_transpose(mbs_lapack_array array) {
    return (mbs_lapack_array){array.values, array.is_float, array.column_stride, array.row_stride};
}

static inline double mbs_lapack_get(mbs_lapack_array array, size_t row, size_t column) {
    const size_t index = row * array.row_stride + column * array.column_stride;
    return array.is_float ? ((const float *)array.values)[index] : ((const double *)array.values)[index];
}

static inline void mbs_lapack_set(mbs_lapack_array array, size_t row, size_t column, double value) {
    const size_t index = row * array.row_stride + column * array.column_stride;
    if (array.is_float) {
        ((float *)array.values)[index] = (float)value;
    } else {
        ((double *)array.values)[index] = value;
    }
}

static inline gsl_matrix *mbs_lapack_load(mbs_lapack_array array, int rows, int columns) {
    gsl_matrix *matrix = gsl_matrix_alloc((size_t)rows, (size_t)columns);
    if (matrix == nullptr) {
        g_error("cannot allocate a %dx%d matrix", rows, columns);
    }
    for (size_t i = 0; i < matrix->size1; i++) {
        for (size_t j = 0; j < matrix->size2; j++) {
            matrix->data[i * matrix->tda + j] = mbs_lapack_get(array, i, j);
        }
    }
    return matrix;
}

// With `lower_only`, elements above the diagonal are left unchanged.
static inline void mbs_lapack_store(mbs_lapack_array array, const gsl_matrix *matrix, bool lower_only) {
    for (size_t i = 0; i < matrix->size1; i++) {
        for (size_t j = 0; j < (lower_only ? i + 1 : matrix->size2); j++) {
            mbs_lapack_set(array, i, j, matrix->data[i * matrix->tda + j]);
        }
    }
}

// GSL's iterations do not terminate on NaN. LAPACKE rejects it too.
static inline bool mbs_lapack_is_finite(const gsl_matrix *matrix, bool lower_only) {
    for (size_t i = 0; i < matrix->size1; i++) {
        for (size_t j = 0; j < (lower_only ? i + 1 : matrix->size2); j++) {
            if (!isfinite(matrix->data[i * matrix->tda + j])) {
                return false;
            }
        }
    }
    return true;
}
