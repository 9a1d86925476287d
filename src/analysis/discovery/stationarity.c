// Tests for change over the blocks of a recording. A rejection withholds the whole result, so the
// thresholds are far beyond the usual significance level.
#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "numerics/significance.h"
#include "numerics/statistics.h"

constexpr double MIN_CHANGE_T = 8;       // with MBS_BLOCK_COUNT − 2 degrees of freedom
constexpr double MIN_VARIANCE_RATIO = 4; // between the noisiest and the quietest block
constexpr double MIN_COUPLING_Z = 5;
constexpr double MIN_COUPLING_RATIO = 1.4;
constexpr size_t MIN_SEGMENT_BLOCKS = 3;

// Whether a linear trend or a single step explains one value per block.
static bool has_trend_or_step(const double values[MBS_BLOCK_COUNT]) {
    constexpr double count = MBS_BLOCK_COUNT;
    const double mean = mbs_compute_mean(values, 1, MBS_BLOCK_COUNT);
    double total = 0, moment = 0, partial_sum = 0, explained = 0;
    for (size_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        const double deviation = values[block] - mean, left = (double)block + 1;
        total += deviation * deviation;
        moment += deviation * (double)block;
        partial_sum += deviation;
        if (block >= 1 && block + 2 < MBS_BLOCK_COUNT) {
            explained = fmax(explained, partial_sum * partial_sum * count / (left * (count - left)));
        }
    }
    explained = fmax(explained, moment * moment * 12 / (count * (count * count - 1)));
    return explained * (count - 2) > MIN_CHANGE_T * MIN_CHANGE_T * (total - explained);
}

static mbs_nonstationarity test_column(const mbs_autoregression *fit, size_t column, bool test_variance) {
    double means[MBS_BLOCK_COUNT], log_variances[MBS_BLOCK_COUNT];
    for (size_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        const mbs_matrix rows = mbs_view_block(fit, fit->regressors, block);
        const double *residuals = mbs_view_block(fit, fit->residuals, block).values;
        double sum = 0, sum_of_squares = 1e-12;
        for (size_t k = column; k < rows.rows * fit->size; k += fit->size) {
            sum += rows.values[k];
            sum_of_squares += residuals[k] * residuals[k];
        }
        means[block] = sum / (double)rows.rows;
        log_variances[block] = log(sum_of_squares / (double)rows.rows);
    }
    if (has_trend_or_step(means)) {
        return MBS_NONSTATIONARITY_MEAN;
    }
    const double range =
        mbs_find_max(log_variances, 1, MBS_BLOCK_COUNT) - mbs_find_min(log_variances, 1, MBS_BLOCK_COUNT);
    return test_variance && range > log(MIN_VARIANCE_RATIO) && has_trend_or_step(log_variances)
               ? MBS_NONSTATIONARITY_VARIANCE
               : MBS_NONSTATIONARITY_NONE;
}

// A CUSUM test of the whitened regression scores. It is normalised by their observed variance, so
// that heavy tails and autocorrelated residuals do not trigger it.
static mbs_status test_coupling(const mbs_autoregression *fit, bool *has_changed, mbs_error *error) {
    const size_t size = fit->size, entry_count = size * size;
    MBS_AUTO_ARENA arena = {};
    const mbs_matrix noise_factor = mbs_view_matrix(MBS_NEW(&arena, double, entry_count), size, size);
    const mbs_matrix scores = mbs_view_matrix(MBS_NEW(&arena, double, entry_count), size, size);
    double *partial_sum = MBS_NEW(&arena, double, entry_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_vector_copy(noise_factor.values, fit->noise_covariance, entry_count);
    MBS_TRY(mbs_matrix_factor_cholesky(noise_factor, error));
    double total = 0, peak = 0;
    for (size_t block = 0; block < MBS_BLOCK_COUNT; block++) {
        mbs_matrix_multiply(1, mbs_view_matrix(fit->block_influences + block * entry_count, size, size),
                            mbs_view_matrix(fit->gram_factor, size, size), 0, scores);
        mbs_matrix_solve_triangular(noise_factor, scores);
        total += mbs_vector_dot_blas(scores.values, scores.values, entry_count);
        mbs_vector_add_scaled(partial_sum, 1, scores.values, entry_count);
        const double fraction = (double)(block + 1) / MBS_BLOCK_COUNT;
        if (block + 1 >= MIN_SEGMENT_BLOCKS && block + MIN_SEGMENT_BLOCKS < MBS_BLOCK_COUNT) {
            peak = fmax(peak, mbs_vector_dot_blas(partial_sum, partial_sum, entry_count) / (fraction * (1 - fraction)));
        }
    }
    const double ratio = peak / total * (MBS_BLOCK_COUNT - 1) / MBS_BLOCK_COUNT;
    *has_changed =
        ratio > MIN_COUPLING_RATIO && mbs_convert_chi_squared_to_z(ratio, (double)entry_count) > MIN_COUPLING_Z;
    return MBS_OK;
}

mbs_status mbs_find_nonstationarity(const mbs_autoregression *fit, size_t recording_count, mbs_nonstationarity *kind,
                                    size_t *column, mbs_error *error) {
    for (size_t j = 0; j < fit->size; j++) {
        // Separate recordings may have different noise levels.
        *kind = fit->scales[j] > 0 ? test_column(fit, j, recording_count == 1) : MBS_NONSTATIONARITY_NONE;
        if (*kind != MBS_NONSTATIONARITY_NONE) {
            *column = j;
            return MBS_OK;
        }
    }
    bool has_changed = false;
    MBS_TRY(test_coupling(fit, &has_changed, error));
    *kind = has_changed ? MBS_NONSTATIONARITY_COUPLING : MBS_NONSTATIONARITY_NONE;
    return MBS_OK;
}
