#include "analysis/decode/canonical.h"

#include "core/fail.h"
#include "numerics/linear_algebra.h"

#include <math.h>
#include <string.h>

size_t mbs_canonical_orthonormalise(mbs_row_counts rows, double *columns, size_t count) {
    size_t rank = 0;
    for (size_t c = 0; c < count; c++) {
        double *column = columns + rank * rows.total;
        memmove(column, columns + c * rows.total, sizeof(double) * rows.total);
        const double original_norm = mbs_vector_compute_norm(column, rows.train);
        double sum = 0;
        for (size_t t = 0; t < rows.train; t++) {
            sum += column[t];
        }
        for (size_t t = 0; t < rows.total; t++) {
            column[t] -= sum / (double)rows.train;
        }
        for (const double *previous = columns; previous < column; previous += rows.total) {
            mbs_vector_add_scaled_blas(column, -mbs_vector_dot_blas(previous, column, rows.train), previous,
                                       rows.total);
        }
        const double norm = mbs_vector_compute_norm(column, rows.train);
        if (norm > 1e-10 * original_norm) {
            mbs_vector_scale(column, 1 / norm, rows.total);
            rank++;
        }
    }
    return rank;
}

// Writes the eigenvectors of a' a, followed by its eigenvalues in ascending order.
static mbs_status decompose_gram(mbs_matrix a, double *vectors, mbs_error *error) {
    const mbs_matrix gram = mbs_view_column_major(vectors, a.columns, a.columns, a.columns);
    mbs_matrix_update_gram(1, mbs_view_transpose(a), 0, gram);
    return mbs_matrix_decompose_symmetric(gram, MBS_EIGENSOLVER_QR, vectors + a.columns * a.columns, error);
}

static void combine_columns(const double *columns, size_t rows, size_t count, const double *weights, double *sum) {
    mbs_matrix_multiply_vector(1, mbs_view_column_major(columns, rows, count, rows), weights, 0, sum);
}

mbs_status mbs_canonical_extract_component(mbs_row_counts rows, double *columns, size_t count, double *scratch,
                                           mbs_error *error) {
    MBS_TRY(decompose_gram(mbs_view_column_major(columns, rows.train, count, rows.total), scratch, error));
    double *component = scratch + count * (count + 1);
    combine_columns(columns, rows.total, count, scratch + count * (count - 1), component);
    memcpy(columns, component, sizeof(double) * rows.total);
    return MBS_OK;
}

mbs_status mbs_canonical_correlate(mbs_row_counts rows, const double *x, size_t x_count, const double *y,
                                   size_t y_count, double *scratch, mbs_canonical *result, mbs_error *error) {
    double *cross = scratch;
    double *weights = cross + x_count * y_count;
    double *vectors = weights + x_count;
    const mbs_matrix product = mbs_view_column_major(cross, x_count, y_count, x_count);
    mbs_matrix_multiply(1, mbs_view_transpose(mbs_view_column_major(x, rows.train, x_count, rows.total)),
                        mbs_view_column_major(y, rows.train, y_count, rows.total), 0, product);
    MBS_TRY(decompose_gram(product, vectors, error));
    const double *squares = vectors + y_count * y_count;
    const double *first = squares - y_count;
    result->r = sqrt(fmin(1, fmax(0, squares[y_count - 1])));
    result->chi2 = 0;
    for (size_t i = 0; i < y_count; i++) {
        result->chi2 -=
            ((double)rows.train - 1 - (double)(x_count + y_count + 1) / 2) * log(fmax(1 - squares[i], 1e-15));
    }
    combine_columns(y, rows.total, y_count, first, result->target);
    combine_columns(cross, x_count, y_count, first, weights);
    combine_columns(x, rows.total, x_count, weights, result->fitted);
    return MBS_OK;
}
