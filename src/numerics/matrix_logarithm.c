#include "numerics/matrix_logarithm.h"

#include "core/fail.h"
#include "numerics/linear_algebra.h"

#include <complex.h>
#include <gsl/gsl_integration.h>

size_t mbs_logarithm_count_nodes(const double *real, const double *imaginary, size_t size) {
    // With m nodes, the error at an eigenvalue λ is proportional to |(1 − √λ) / (1 + √λ)|^2m.
    double ratio = 1e-3;
    for (size_t i = 0; i < size; i++) {
        const double complex root = csqrt(real[i] + imaginary[i] * (double complex)I);
        ratio = fmax(ratio, cabs((1 - root) / (1 + root)));
    }
    const double count = ceil(log(1e-6) / (2 * log(ratio))) + 1;
    return ratio < 1 && count <= MBS_MAX_LOGARITHM_NODES ? (size_t)count : 0;
}

static mbs_matrix view_resolvent(const mbs_logarithm *logarithm, size_t node) {
    const size_t size = logarithm->size;
    return mbs_view_matrix(logarithm->resolvents + node * size * size, size, size);
}

mbs_status mbs_logarithm_create(const double *matrix, size_t size, size_t node_count, mbs_arena *arena,
                                mbs_logarithm *logarithm, mbs_error *error) {
    *logarithm = (mbs_logarithm){size, node_count, .resolvents = MBS_NEW(arena, double, (node_count * size * size)),
                                 .value = MBS_NEW(arena, double, (size * size))};
    int *pivots = MBS_NEW(arena, int, size);
    double *workspace = MBS_NEW(arena, double, size);
    gsl_integration_glfixed_table *table = arena->failed ? nullptr : gsl_integration_glfixed_table_alloc(node_count);
    if (table == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    double nodes[MBS_MAX_LOGARITHM_NODES];
    for (size_t k = 0; k < node_count; k++) {
        gsl_integration_glfixed_point(0, 1, k, &nodes[k], &logarithm->weights[k], table);
    }
    gsl_integration_glfixed_table_free(table);
    for (size_t k = 0; k < node_count; k++) {
        const mbs_matrix resolvent = view_resolvent(logarithm, k);
        mbs_vector_add_scaled(resolvent.values, nodes[k], matrix, size * size);
        for (size_t i = 0; i < size; i++) {
            resolvent.values[i * (size + 1)] += 1 - nodes[k];
        }
        MBS_TRY(mbs_matrix_invert(resolvent, pivots, workspace, error));
        // (F − I) R(s) = (I − R(s)) / s
        const double factor = logarithm->weights[k] / nodes[k];
        mbs_vector_add_scaled(logarithm->value, -factor, resolvent.values, size * size);
        for (size_t i = 0; i < size; i++) {
            logarithm->value[i * (size + 1)] += factor;
        }
    }
    return MBS_OK;
}

void mbs_logarithm_differentiate(const mbs_logarithm *logarithm, double *perturbation, double *workspace) {
    const size_t size = logarithm->size;
    const mbs_matrix input = mbs_view_matrix(workspace, size, size);
    const mbs_matrix product = mbs_view_matrix(workspace + size * size, size, size);
    mbs_vector_copy(input.values, perturbation, size * size);
    for (size_t k = 0; k < logarithm->node_count; k++) {
        mbs_matrix_multiply(1, view_resolvent(logarithm, k), input, 0, product);
        mbs_matrix_multiply(logarithm->weights[k], product, view_resolvent(logarithm, k), k > 0,
                            mbs_view_matrix(perturbation, size, size));
    }
}

// The variance of entry (i, j) is the sum over nodes k and l of w_k w_l (R_k P R_lᵀ)_ii (R_kᵀ C R_l)_jj,
// with P and C the row and column covariances.
mbs_status mbs_logarithm_propagate_variance(const mbs_logarithm *logarithm, const double *row_covariance,
                                            const double *column_covariance, double *variance, mbs_error *error) {
    const size_t size = logarithm->size;
    MBS_AUTO_ARENA arena = {};
    double *left = MBS_NEW(&arena, double, (size * size));
    double *right = MBS_NEW(&arena, double, (size * size));
    double *column_factors = MBS_NEW(&arena, double, size);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_vector_fill(variance, size * size, 0);
    for (size_t k = 0; k < logarithm->node_count; k++) {
        mbs_matrix_multiply(1, view_resolvent(logarithm, k), mbs_view_matrix(row_covariance, size, size), 0,
                            mbs_view_matrix(left, size, size));
        mbs_matrix_multiply(1, mbs_view_matrix(column_covariance, size, size), view_resolvent(logarithm, k), 0,
                            mbs_view_matrix(right, size, size));
        for (size_t l = 0; l <= k; l++) {
            const double *other = view_resolvent(logarithm, l).values;
            const double weight = logarithm->weights[k] * logarithm->weights[l] * (l < k ? 2 : 1);
            mbs_vector_fill(column_factors, size, 0);
            for (size_t i = 0; i < size; i++) {
                for (size_t j = 0; j < size; j++) {
                    column_factors[j] += right[i * size + j] * other[i * size + j];
                }
            }
            for (size_t i = 0; i < size; i++) {
                const double row_factor = mbs_vector_dot_blas(left + i * size, other + i * size, size);
                mbs_vector_add_scaled(variance + i * size, weight * row_factor, column_factors, size);
            }
        }
    }
    return MBS_OK;
}
