// Tests of a given partition. Each examines every internal–external pair, with family-wise control.
#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "numerics/significance.h"
#include "numerics/statistics.h"

#include <stdlib.h>

static int compare_by_significance(const void *first, const void *second) {
    const mbs_edge_estimate *a = first, *b = second;
    return (fabs(a->z) < fabs(b->z)) - (fabs(a->z) > fabs(b->z));
}

// Given every pair in test->leaks, retains those that are significant.
static void retain_leaks(mbs_partition_test *test, double alpha) {
    qsort(test->leaks, test->pair_count, sizeof *test->leaks, compare_by_significance);
    test->p = test->leaks[0].p;
    while (test->leak_count < test->pair_count && test->leaks[test->leak_count].p <= alpha) {
        test->leak_count++;
    }
}

// Computes the score of each internal–external covariance given the blanket. Its standard error
// comes from the variation between blocks, which allows for autocorrelation. `columns` lists the
// blanket's columns, then the internal and the external ones, and `counts` has the three lengths.
// The arrays of `covariance` are indexed like a drift from internal to external.
static mbs_status score_covariances(const mbs_autoregression *fit, const size_t *columns, const size_t counts[3],
                                    const mbs_drift_estimate *covariance, mbs_error *error) {
    const size_t size = fit->size, row_count = fit->transition_count;
    const size_t pair_count = counts[1] * counts[2], blanket_count = counts[0];
    MBS_AUTO_ARENA arena = {};
    double *rows = MBS_NEW(&arena, double, (row_count * size));
    double *gram = MBS_NEW(&arena, double, (size * size));
    double *products = MBS_NEW(&arena, double, (MBS_BLOCK_COUNT * pair_count));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t t = 0; t < row_count; t++) {
        for (size_t j = 0; j < size; j++) {
            rows[t * size + j] = fit->regressors[t * size + columns[j]];
        }
    }
    if (blanket_count > 0) {
        // Orthonormalise the blanket's columns, and project them out of the others.
        const mbs_matrix basis = mbs_view_transpose(mbs_view_row_major(rows, row_count, blanket_count, size));
        const mbs_matrix others = mbs_view_row_major(rows + blanket_count, row_count, size - blanket_count, size);
        const mbs_matrix factor = mbs_view_matrix(gram, blanket_count, blanket_count);
        mbs_matrix_update_gram(1, basis, 0, factor);
        for (size_t j = 0; j < blanket_count; j++) {
            gram[j * (blanket_count + 1)] = (double)row_count * (1 + 1e-11); // also for a constant column
        }
        MBS_TRY(mbs_matrix_factor_cholesky(factor, error));
        mbs_matrix_solve_triangular(factor, basis);
        const mbs_matrix loadings = mbs_view_matrix(gram, blanket_count, others.columns);
        mbs_matrix_multiply(1, basis, others, 0, loadings);
        mbs_matrix_multiply(-1, mbs_view_transpose(basis), loadings, 1, others);
    }
    for (size_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        const mbs_matrix all = mbs_view_block(fit, rows, block);
        const double *internal = all.values + blanket_count;
        mbs_matrix_multiply(1 / (double)all.rows,
                            mbs_view_transpose(mbs_view_row_major(internal, all.rows, counts[1], size)),
                            mbs_view_row_major(internal + counts[1], all.rows, counts[2], size), 0,
                            mbs_view_matrix(products + block * pair_count, counts[1], counts[2]));
    }
    for (size_t pair = 0; pair < pair_count; pair++) {
        const double mean = mbs_compute_mean(products + pair, pair_count, MBS_BLOCK_COUNT);
        const double variance = mbs_compute_variance(products + pair, pair_count, MBS_BLOCK_COUNT) / MBS_BLOCK_COUNT;
        const size_t source = columns[blanket_count + pair / counts[2]];
        const size_t target = columns[blanket_count + counts[1] + pair % counts[2]];
        covariance->z[target * size + source] =
            variance > 0 ? mbs_convert_t_to_z(mean / sqrt(variance), MBS_BLOCK_COUNT - 1) : 0;
    }
    return MBS_OK;
}

// Tests the entries of `drift` from internal to external variables, and optionally the reverse.
static mbs_status test_pairs(const mbs_drift_estimate *drift, const uint8_t *roles, size_t entry_count,
                             bool is_directed, double alpha, mbs_discovery *discovery, mbs_partition_test *test,
                             mbs_error *error) {
    const size_t test_count = entry_count * (is_directed ? 2 : 1);
    test->leaks = MBS_NEW(&discovery->arena, mbs_edge_estimate, test_count);
    if (test->leaks == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < discovery->variable_count; i++) {
        for (uint32_t j = 0; j < discovery->variable_count && roles[i] == MBS_ROLE_INTERNAL; j++) {
            if (roles[j] == MBS_ROLE_EXTERNAL) {
                test->leaks[test->pair_count++] = mbs_get_edge_estimate(discovery, drift, i, j, test_count);
            }
            if (roles[j] == MBS_ROLE_EXTERNAL && is_directed) {
                test->leaks[test->pair_count++] = mbs_get_edge_estimate(discovery, drift, j, i, test_count);
            }
        }
    }
    retain_leaks(test, alpha);
    return MBS_OK;
}

mbs_status mbs_test_partition(const mbs_autoregression *fit, const mbs_drift_estimate *drift, const uint8_t *roles,
                              double alpha, mbs_discovery *discovery, mbs_error *error) {
    static const size_t role_groups[MBS_ROLE_COUNT] = {1, 0, 0, 2};
    MBS_AUTO_ARENA arena = {};
    size_t *columns = MBS_NEW(&arena, size_t, fit->size);
    double *z = MBS_NEW(&arena, double, (fit->size * fit->size));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    size_t counts[3] = {}, column_count = 0;
    for (size_t group = 0; group < 3; group++) {
        for (size_t j = 0; j < fit->size; j++) {
            if (role_groups[roles[j / discovery->state_count]] == group) {
                columns[column_count++] = j;
                counts[group]++;
            }
        }
    }
    // Only the scores of the equal-time test are reported.
    const mbs_drift_estimate covariance = {.values = z, .standard_errors = z, .z = z};
    MBS_TRY(score_covariances(fit, columns, counts, &covariance, error));
    const size_t entry_count = counts[1] * counts[2];
    MBS_TRY(test_pairs(&covariance, roles, entry_count, false, alpha, discovery, &discovery->equal_time_test, error));
    return drift->z != nullptr
               ? test_pairs(drift, roles, entry_count, true, alpha, discovery, &discovery->dynamic_test, error)
               : MBS_OK;
}
