// Re-estimates each row of the drift with its clearly insignificant entries fixed at zero, which
// reduces the standard errors of the others. Omitting a weak true edge would bias them, so this is
// done only where the evidence is that the omitted entries are zero, and the possible bias is small.
#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "numerics/conjugate.h"
#include "numerics/significance.h"
#include "numerics/statistics.h"

constexpr double MIN_RETAINED_Z = 2.5;
constexpr size_t MAX_RETAINED_COUNT = 64;
// An entry whose variance would fall further is nearly collinear with omitted ones, and is unchanged.
constexpr double MIN_VARIANCE_RATIO = 0.5;
// With slower sampling, the logarithm changes the correlations between a row's entries.
constexpr double MIN_MEAN_LOG_DECAY = -0.35;

// Whether more scores lie between 2 and 3 than null entries account for.
static bool has_weak_edges(const mbs_drift_estimate *drift, size_t size) {
    const double probability = erfc(2 / M_SQRT2) - erfc(3 / M_SQRT2);
    double weak_count = 0, expected_count = 0;
    for (size_t k = 0; k < size * size; k++) {
        const double z = k % (size + 1) != 0 ? fabs(drift->z[k]) : INFINITY;
        weak_count += z > 2 && z < 3;
        expected_count += z < 3 ? probability : 0;
    }
    return weak_count > expected_count + 3 * sqrt(expected_count);
}

// `workspace` holds one matrix of the drift's size and one of MAX_RETAINED_COUNT rows and columns.
static void refit_row(const mbs_autoregression *fit, const double *gram, const mbs_drift_estimate *drift, size_t row,
                      double *workspace) {
    const size_t size = fit->size;
    size_t retained[MAX_RETAINED_COUNT], count = 0;
    for (size_t j = 0; j < size; j++) {
        if (j == row || fabs(drift->z[row * size + j]) > MIN_RETAINED_Z) {
            if (count == MAX_RETAINED_COUNT) {
                return;
            }
            retained[count++] = j;
        }
    }
    // The restricted estimate is (XᵀX)[S, S]⁻¹ (XᵀX)[S, :] times the full one.
    double *inverse = workspace + size * size, *projection = workspace;
    for (size_t k = 0; k < count * count; k++) {
        inverse[k] = gram[retained[k / count] * size + retained[k % count]] / (double)fit->transition_count;
    }
    mbs_invert_small_matrix(inverse, count);
    mbs_vector_scale(inverse, 1 / (double)fit->transition_count, count * count);
    mbs_vector_fill(projection, count * size, 0);
    for (size_t k = 0; k < count * count; k++) {
        mbs_vector_add_scaled(projection + k / count * size, inverse[k], gram + retained[k % count] * size, size);
    }
    double ratios[MAX_RETAINED_COUNT], restricted[MAX_RETAINED_COUNT];
    for (size_t a = 0; a < count; a++) {
        ratios[a] = inverse[a * (count + 1)] / fit->inverse_gram[retained[a] * (size + 1)];
    }
    for (size_t block = 0; block <= MBS_BLOCK_COUNT; block++) {
        double *values =
            (block < MBS_BLOCK_COUNT ? drift->block_influences + block * size * size : drift->values) + row * size;
        mbs_matrix_multiply_vector(1, mbs_view_matrix(projection, count, size), values, 0, restricted);
        for (size_t a = 0; a < count; a++) {
            values[retained[a]] = ratios[a] >= MIN_VARIANCE_RATIO ? restricted[a] : values[retained[a]];
        }
    }
    for (size_t a = 0; a < count; a++) {
        const size_t k = row * size + retained[a];
        drift->standard_errors[k] *= ratios[a] >= MIN_VARIANCE_RATIO ? sqrt(ratios[a]) : 1;
        drift->z[k] =
            mbs_convert_t_to_z(drift->values[k] / drift->standard_errors[k], mbs_count_degrees_of_freedom(fit));
    }
}

mbs_status mbs_refit_sparse_drift(const mbs_autoregression *fit, const mbs_drift_estimate *drift, mbs_error *error) {
    const size_t size = fit->size;
    const bool is_slowly_sampled = drift->model == MBS_DISCOVERY_MODEL_CONTINUOUS &&
                                   mbs_compute_mean(drift->values, size + 1, size) < MIN_MEAN_LOG_DECAY;
    if (is_slowly_sampled || has_weak_edges(drift, size)) {
        return MBS_OK;
    }
    MBS_AUTO_ARENA arena = {};
    double *gram = MBS_NEW(&arena, double, (size * size));
    double *workspace = MBS_NEW(&arena, double, (size * size + MAX_RETAINED_COUNT * MAX_RETAINED_COUNT));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_matrix factor = mbs_view_matrix(fit->gram_factor, size, size);
    mbs_matrix_multiply(1, factor, mbs_view_transpose(factor), 0, mbs_view_matrix(gram, size, size));
    for (size_t row = 0; row < size; row++) {
        refit_row(fit, gram, drift, row, workspace);
    }
    return MBS_OK;
}
