// The regression of each standardised sample on its predecessor, and the drift that it implies.
// Matrices are row-major, with a row for each target column.
#pragma once

#include "analysis/discovery/discovery.h"
#include "numerics/linear_algebra.h"

// The number of contiguous blocks of transitions, for resampling and the stationarity tests.
constexpr size_t MBS_BLOCK_COUNT = 20;

typedef struct mbs_autoregression {
    size_t size, transition_count;
    double *scales;                 // each column's standard deviation; 0 if it is constant
    double *regressors, *residuals; // a row per transition
    double *gram_factor;            // the Cholesky factor of XᵀX
    double *inverse_gram;
    double *coefficients, *noise_covariance;
    double *block_influences;   // per block, its term in the estimation error of `coefficients`
    double *variance_inflation; // per coefficient, due to heteroscedasticity; at least 1
    size_t mean_count;          // 1, or the number of recordings if each is centred separately
    size_t collinear_column;    // or SIZE_MAX; if there is one, only `regressors` is valid
    mbs_arena arena;
} mbs_autoregression;

static inline size_t mbs_get_block_start(const mbs_autoregression *fit, size_t block) {
    return block * fit->transition_count / MBS_BLOCK_COUNT;
}

// The rows of a block in an array with a row per transition.
static inline mbs_matrix mbs_view_block(const mbs_autoregression *fit, const double *rows, size_t block) {
    const size_t start = mbs_get_block_start(fit, block);
    return mbs_view_matrix(rows + start * fit->size, mbs_get_block_start(fit, block + 1) - start, fit->size);
}

static inline double mbs_count_degrees_of_freedom(const mbs_autoregression *fit) {
    return fmax((double)fit->transition_count - (double)(fit->size + fit->mean_count), 1);
}

// spikes.c. If there are isolated spikes, points `observations` to a copy in `arena` without them.
mbs_status mbs_remove_spikes(mbs_observations *observations, mbs_arena *arena, size_t *spike_count, mbs_error *error);

// autoregression.c. Free fit->arena even on failure.
mbs_status mbs_autoregression_fit(const mbs_observations *observations, mbs_autoregression *fit, mbs_error *error);

// Whether the residuals' mean lag-one autocorrelation is both significant and substantial.
bool mbs_has_autocorrelated_residuals(const mbs_autoregression *fit);

// stationarity.c. Tests for changes in the means, noise variances and coefficients. `column` receives
// the column that changed, if it is a single one.
mbs_status mbs_find_nonstationarity(const mbs_autoregression *fit, size_t recording_count, mbs_nonstationarity *kind,
                                    size_t *column, mbs_error *error);

// drift.c. The arrays are in fit->arena, and the unit of time is the sampling interval.
typedef struct mbs_drift_estimate {
    mbs_discovery_model model;
    bool has_unit_root, is_undersampled; // if either is set, the arrays are null
    bool is_memoryless;                  // nearly every column is serially independent
    double *values, *standard_errors, *z;
    double *block_influences;
} mbs_drift_estimate;

// Consumes fit->block_influences.
mbs_status mbs_estimate_drift(mbs_autoregression *fit, mbs_discovery_model model, mbs_drift_estimate *drift,
                              mbs_error *error);

// The statistics of the most significant entry from one variable to another. `test_count` is the
// size of the family.
mbs_edge_estimate mbs_get_edge_estimate(const mbs_discovery *discovery, const mbs_drift_estimate *drift,
                                        uint32_t source, uint32_t target, size_t test_count);

// refit.c. Sharpens the estimate in place, if the graph appears to be sparse.
mbs_status mbs_refit_sparse_drift(const mbs_autoregression *fit, const mbs_drift_estimate *drift, mbs_error *error);

// hypothesis.c. Fills in the two partition tests. The dynamic one requires drift->z.
mbs_status mbs_test_partition(const mbs_autoregression *fit, const mbs_drift_estimate *drift, const uint8_t *roles,
                              double alpha, mbs_discovery *discovery, mbs_error *error);
