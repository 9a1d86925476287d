#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "numerics/significance.h"
#include "numerics/statistics.h"

// The fraction of a column's variance that must be unexplained by the preceding columns. It allows
// for the rounding of a table that was written with six digits.
constexpr double MIN_UNEXPLAINED_VARIANCE = 1e-9;

// Subtracting the first sample makes the mean of a constant column exact.
static void compute_means(const double *rows, size_t row_count, size_t size, double *means) {
    mbs_vector_fill(means, size, 0);
    for (size_t t = 0; t < row_count; t++) {
        for (size_t j = 0; j < size; j++) {
            means[j] += rows[t * size + j] - rows[j];
        }
    }
    for (size_t j = 0; j < size; j++) {
        means[j] = rows[j] + means[j] / (double)row_count;
    }
}

// Writes the standardised predecessors to `regressors`, and their successors to `residuals`.
static void load_transitions(const mbs_observations *observations, mbs_autoregression *fit, double *means) {
    const size_t size = fit->size;
    const double *rows = observations->values;
    compute_means(rows, mbs_observations_count_samples(observations), size, means);
    mbs_vector_fill(fit->scales, size, 0);
    size_t offset = 0;
    for (size_t recording = 0; recording < observations->recording_count; recording++) {
        const size_t sample_count = observations->sample_counts[recording];
        if (fit->mean_count > 1) {
            compute_means(rows, sample_count, size, means);
        }
        for (size_t t = 0; t + 1 < sample_count; t++, offset += size) {
            for (size_t j = 0; j < size; j++) {
                fit->regressors[offset + j] = rows[t * size + j] - means[j];
                fit->residuals[offset + j] = rows[(t + 1) * size + j] - means[j];
                fit->scales[j] += fit->regressors[offset + j] * fit->regressors[offset + j];
            }
        }
        rows += sample_count * size;
    }
    double *factors = means;
    for (size_t j = 0; j < size; j++) {
        fit->scales[j] = sqrt(fit->scales[j] / (double)fit->transition_count);
        factors[j] = fit->scales[j] > 0 ? 1 / fit->scales[j] : 0;
    }
    for (size_t t = 0; t < fit->transition_count; t++) {
        for (size_t j = 0; j < size; j++) {
            fit->regressors[t * size + j] *= factors[j];
            fit->residuals[t * size + j] *= factors[j];
        }
    }
}

// `workspace` holds one matrix. A constant column is treated as unit noise with no coupling.
static mbs_status solve_regression(mbs_autoregression *fit, double *workspace, mbs_error *error) {
    const size_t size = fit->size;
    const double count = (double)fit->transition_count;
    const mbs_matrix regressors = mbs_view_matrix(fit->regressors, fit->transition_count, size);
    const mbs_matrix residuals = mbs_view_matrix(fit->residuals, fit->transition_count, size);
    const mbs_matrix factor = mbs_view_matrix(fit->gram_factor, size, size);
    const mbs_matrix scratch = mbs_view_matrix(workspace, size, size);
    const mbs_matrix inverse_gram = mbs_view_matrix(fit->inverse_gram, size, size);
    const mbs_matrix coefficients = mbs_view_matrix(fit->coefficients, size, size);
    mbs_matrix_update_gram(1, mbs_view_transpose(regressors), 0, factor);
    mbs_vector_fill(workspace, size * size, 0);
    for (size_t j = 0; j < size; j++) {
        factor.values[j * (size + 1)] = count * (1 + MIN_UNEXPLAINED_VARIANCE / 100);
        workspace[j * (size + 1)] = 1;
    }
    MBS_TRY(mbs_matrix_factor_cholesky(factor, error));
    for (size_t j = 0; j < size; j++) {
        // The ridge above adds to a dependent column's pivot in proportion to the number of terms.
        if (pow(factor.values[j * (size + 1)], 2) < MIN_UNEXPLAINED_VARIANCE * count * (1 + (double)j / 50)) {
            fit->collinear_column = j;
            return MBS_OK;
        }
    }
    mbs_matrix_solve_triangular(factor, scratch);
    mbs_matrix_multiply(1, mbs_view_transpose(scratch), scratch, 0, inverse_gram);
    mbs_matrix_multiply(1, mbs_view_transpose(residuals), regressors, 0, scratch);
    mbs_matrix_multiply(1, scratch, inverse_gram, 0, coefficients);
    mbs_matrix_multiply(-1, regressors, mbs_view_transpose(coefficients), 1, residuals);
    mbs_matrix_multiply(1 / mbs_count_degrees_of_freedom(fit), mbs_view_transpose(residuals), residuals, 0,
                        mbs_view_matrix(fit->noise_covariance, size, size));
    for (size_t j = 0; j < size; j++) {
        fit->noise_covariance[j * (size + 1)] += fit->scales[j] > 0 ? 1e-12 : 1;
    }
    return MBS_OK;
}

// Centring short recordings separately biases the coefficients, so it requires evidence that their
// means differ. A pooled fit absorbs large offsets as slow modes, so this examines the residuals of
// the separate fit: the intercepts that a common mean would add must be within their sampling error.
static bool have_different_means(const mbs_observations *observations, const mbs_autoregression *fit, double *means) {
    const size_t size = fit->size;
    double *pooled = means + size, *intercepts = means + 2 * size, *statistics = means + 3 * size;
    const double *rows = observations->values;
    compute_means(rows, mbs_observations_count_samples(observations), size, pooled);
    mbs_vector_fill(statistics, size, 0);
    for (size_t recording = 0; recording < observations->recording_count; recording++) {
        const size_t sample_count = observations->sample_counts[recording];
        compute_means(rows, sample_count, size, means);
        for (size_t j = 0; j < size; j++) {
            intercepts[j] = means[j] = fit->scales[j] > 0 ? (means[j] - pooled[j]) / fit->scales[j] : 0;
        }
        mbs_matrix_multiply_vector(-1, mbs_view_matrix(fit->coefficients, size, size), means, 1, intercepts);
        for (size_t j = 0; j < size; j++) {
            // The separate fit overestimates decay rates by a few times 1 / sample_count.
            const double decay = fmax(1 - fit->coefficients[j * (size + 1)], 1e-6);
            const double intercept = intercepts[j] / (1 + 6 / (decay * (double)sample_count));
            statistics[j] += (double)sample_count * intercept * intercept / fit->noise_covariance[j * (size + 1)];
        }
        rows += sample_count * size;
    }
    const double degrees_of_freedom = (double)observations->recording_count - 1;
    const double max_ratio = mbs_find_max(statistics, 1, size) / degrees_of_freedom;
    const double mean_ratio = mbs_compute_mean(statistics, 1, size) / degrees_of_freedom;
    // Some bias remains in the columns of the slowest modes, so a single column must differ substantially.
    return (max_ratio > 4 && mbs_convert_chi_squared_to_z(max_ratio, degrees_of_freedom) > 4) ||
           mbs_convert_chi_squared_to_z(mean_ratio, degrees_of_freedom * (double)size) > 4;
}

// White's heteroscedasticity-consistent variance replaces the classical one only where it is
// significantly larger, because its own sampling error would otherwise cost power.
static void normalize_inflation(mbs_autoregression *fit) {
    const size_t size = fit->size;
    const double threshold = 1 + 3 * sqrt(8 / (double)fit->transition_count);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            double *ratio = &fit->variance_inflation[i * size + j];
            *ratio /= fit->noise_covariance[i * (size + 1)] * fit->inverse_gram[j * (size + 1)];
            *ratio = *ratio > threshold ? *ratio : 1;
        }
    }
}

static mbs_status compute_influences(mbs_autoregression *fit, mbs_error *error) {
    const size_t size = fit->size;
    const size_t capacity = (fit->transition_count / MBS_BLOCK_COUNT + 1) * size;
    MBS_AUTO_ARENA arena = {};
    double *weights = MBS_NEW(&arena, double, capacity);
    double *squares = MBS_NEW(&arena, double, capacity);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        const mbs_matrix residuals = mbs_view_block(fit, fit->residuals, block);
        const mbs_matrix weight_rows = mbs_view_matrix(weights, residuals.rows, size);
        mbs_matrix_multiply(1, mbs_view_block(fit, fit->regressors, block),
                            mbs_view_matrix(fit->inverse_gram, size, size), 0, weight_rows);
        mbs_matrix_multiply(1, mbs_view_transpose(residuals), weight_rows, 0,
                            mbs_view_matrix(fit->block_influences + block * size * size, size, size));
        for (size_t k = 0; k < residuals.rows * size; k++) {
            weights[k] *= weights[k];
            squares[k] = residuals.values[k] * residuals.values[k];
        }
        mbs_matrix_multiply(1, mbs_view_transpose(mbs_view_matrix(squares, residuals.rows, size)), weight_rows, 1,
                            mbs_view_matrix(fit->variance_inflation, size, size));
    }
    normalize_inflation(fit);
    return MBS_OK;
}

mbs_status mbs_autoregression_fit(const mbs_observations *observations, mbs_autoregression *fit, mbs_error *error) {
    const size_t size = (size_t)observations->variable_count * observations->state_count;
    const size_t count = mbs_observations_count_samples(observations) - observations->recording_count;
    *fit = (mbs_autoregression){size, count, .mean_count = observations->recording_count, .collinear_column = SIZE_MAX};
    fit->scales = MBS_NEW(&fit->arena, double, size);
    fit->regressors = MBS_NEW(&fit->arena, double, (count * size));
    fit->residuals = MBS_NEW(&fit->arena, double, (count * size));
    fit->gram_factor = MBS_NEW(&fit->arena, double, (size * size));
    fit->inverse_gram = MBS_NEW(&fit->arena, double, (size * size));
    fit->coefficients = MBS_NEW(&fit->arena, double, (size * size));
    fit->noise_covariance = MBS_NEW(&fit->arena, double, (size * size));
    fit->variance_inflation = MBS_NEW(&fit->arena, double, (size * size));
    fit->block_influences = MBS_NEW(&fit->arena, double, (MBS_BLOCK_COUNT * size * size));
    if (fit->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    double *workspace = fit->block_influences;
    load_transitions(observations, fit, workspace);
    MBS_TRY(solve_regression(fit, workspace, error));
    if (fit->collinear_column != SIZE_MAX) {
        return MBS_OK;
    }
    if (fit->mean_count > 1 && !have_different_means(observations, fit, workspace)) {
        fit->mean_count = 1;
        load_transitions(observations, fit, workspace);
        MBS_TRY(solve_regression(fit, workspace, error));
    }
    return fit->collinear_column == SIZE_MAX ? compute_influences(fit, error) : MBS_OK;
}

bool mbs_has_autocorrelated_residuals(const mbs_autoregression *fit) {
    const size_t size = fit->size;
    const double count = (double)fit->transition_count;
    double sum = 0;
    for (size_t t = 1; t < fit->transition_count; t++) {
        for (size_t j = 0; j < size; j++) {
            sum += fit->residuals[t * size + j] * fit->residuals[(t - 1) * size + j] /
                   fit->noise_covariance[j * (size + 1)];
        }
    }
    const double correlation = sum / (count * (double)size);
    return fabs(correlation) > fmax(0.02, 4 / sqrt(count * (double)size) + (double)size / count);
}
