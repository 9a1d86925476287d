// The drift matrix and its standard errors, by the delta method.
#include "analysis/discovery/autoregression.h"

#include "core/fail.h"
#include "core/parallel.h"
#include "numerics/matrix_logarithm.h"
#include "numerics/significance.h"
#include "numerics/statistics.h"

// The recordings must span this many time constants of the slowest mode. It is about the 1% point of
// the Dickey–Fuller statistic T (1 − λ), whose mean grows by 3 with each further fitted mean.
constexpr double MIN_TIME_CONSTANTS = 20;
// Every eigenvalue must be this many standard errors from 0, where the logarithm is singular.
constexpr double MIN_EIGENVALUE_Z = 3;

// The score that a coefficient must exceed at a Bonferroni-corrected level of 5%.
static double compute_critical_z(size_t size) {
    return -mbs_compute_normal_quantile(0.025 / (double)(size * size));
}

// Replaces the variances in drift->standard_errors by standard errors, and computes drift->z.
// The regressors are not exogenous, which inflates the scores by about the number of columns over the
// number of independent samples. The degrees of freedom account for that only for white noise.
static void compute_scores(const mbs_autoregression *fit, const mbs_drift_estimate *drift) {
    double correction = 1;
    for (size_t j = 0; j < fit->size; j++) {
        const double unexplained =
            fmax(fit->noise_covariance[j * (fit->size + 1)], 1 - pow(fit->coefficients[j * (fit->size + 1)], 2));
        correction += fmax(1 / unexplained - 1, 0) / (double)fit->transition_count;
    }
    for (size_t k = 0; k < fit->size * fit->size; k++) {
        drift->standard_errors[k] = sqrt(drift->standard_errors[k] * fit->variance_inflation[k] * correction);
        drift->z[k] =
            mbs_convert_t_to_z(drift->values[k] / drift->standard_errors[k], mbs_count_degrees_of_freedom(fit));
    }
}

static mbs_status allocate_drift(mbs_autoregression *fit, mbs_discovery_model model, mbs_drift_estimate *drift,
                                 mbs_error *error) {
    const size_t entry_count = fit->size * fit->size;
    *drift =
        (mbs_drift_estimate){model, .values = MBS_NEW(&fit->arena, double, entry_count),
                             .standard_errors = MBS_NEW(&fit->arena, double, entry_count),
                             .z = MBS_NEW(&fit->arena, double, entry_count), .block_influences = fit->block_influences};
    return fit->arena.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

static mbs_status estimate_discrete(mbs_autoregression *fit, mbs_drift_estimate *drift, mbs_error *error) {
    MBS_TRY(allocate_drift(fit, MBS_DISCOVERY_MODEL_DISCRETE, drift, error));
    const size_t size = fit->size;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            drift->values[i * size + j] = fit->coefficients[i * size + j] - (i == j);
            drift->standard_errors[i * size + j] =
                fit->noise_covariance[i * (size + 1)] * fit->inverse_gram[j * (size + 1)];
        }
    }
    compute_scores(fit, drift);
    return MBS_OK;
}

// A column of uncoupled white noise, or a constant, has an eigenvalue near 0 that says nothing about
// the sampling of the others. This moves it to 1/2, unless most columns are of that kind.
// Returns the number of such columns.
static size_t shift_memoryless_columns(const mbs_autoregression *fit, const mbs_drift_estimate *discrete,
                                       double *transition) {
    const size_t size = fit->size;
    const double critical_z = compute_critical_z(size) + 1; // so that white noise almost always qualifies
    size_t shifted_count = 0;
    mbs_vector_copy(transition, fit->coefficients, size * size);
    for (size_t i = 0; i < size; i++) {
        const size_t diagonal = i * (size + 1);
        bool is_memoryless = fabs(transition[diagonal]) < critical_z * discrete->standard_errors[diagonal];
        for (size_t j = 0; j < size && is_memoryless; j++) {
            is_memoryless =
                j == i || fmax(fabs(discrete->z[i * size + j]), fabs(discrete->z[j * size + i])) < critical_z;
        }
        transition[diagonal] = is_memoryless ? 0.5 : transition[diagonal];
        shifted_count += is_memoryless;
    }
    if (2 * shifted_count > size) {
        mbs_vector_copy(transition, fit->coefficients, size * size);
    }
    return shifted_count;
}

// `node_count` receives the quadrature order of the logarithm, or 0 if it cannot be estimated.
static mbs_status examine_spectrum(const mbs_autoregression *fit, const double *transition, bool *has_unit_root,
                                   size_t *node_count, mbs_error *error) {
    const size_t size = fit->size;
    MBS_AUTO_ARENA arena = {};
    const mbs_schur schur = {mbs_view_column_major(MBS_NEW(&arena, double, (size * size)), size, size, size),
                             MBS_NEW(&arena, double, (size * size)), MBS_NEW(&arena, double, size),
                             MBS_NEW(&arena, double, size)};
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_vector_copy(schur.form.values, transition, size * size);
    MBS_TRY(mbs_schur_decompose(&schur, error));
    double min_modulus = INFINITY, max_modulus = 0;
    for (size_t i = 0; i < size; i++) {
        min_modulus = fmin(min_modulus, hypot(schur.real[i], schur.imaginary[i]));
        max_modulus = fmax(max_modulus, hypot(schur.real[i], schur.imaginary[i]));
    }
    const double count = (double)fit->transition_count;
    *has_unit_root = count * (1 - max_modulus) < MIN_TIME_CONSTANTS + 4 * ((double)fit->mean_count - 1);
    *node_count =
        min_modulus * sqrt(count) < MIN_EIGENVALUE_Z ? 0 : mbs_logarithm_count_nodes(schur.real, schur.imaginary, size);
    return MBS_OK;
}

// An information criterion: each entry costs its squared score if omitted, or a constant if retained.
static double compute_model_cost(const mbs_drift_estimate *drift, size_t size) {
    const double critical_z = compute_critical_z(size);
    double cost = 0;
    for (size_t k = 0; k < size * size; k++) {
        cost += k % (size + 1) != 0 ? pow(fmin(fabs(drift->z[k]) / critical_z, 1), 2) : 0;
    }
    return cost;
}

typedef struct influence_task {
    const mbs_logarithm *logarithm;
    double *influences, *workspace;
    size_t worker_count;
} influence_task;

static void transform_influences(void *context, size_t worker) {
    const influence_task *task = context;
    const size_t entry_count = task->logarithm->size * task->logarithm->size;
    for (size_t block = worker; block < MBS_BLOCK_COUNT; block += task->worker_count) {
        mbs_logarithm_differentiate(task->logarithm, task->influences + block * entry_count,
                                    task->workspace + 2 * worker * entry_count);
    }
}

mbs_status mbs_estimate_drift(mbs_autoregression *fit, mbs_discovery_model model, mbs_drift_estimate *drift,
                              mbs_error *error) {
    const size_t size = fit->size;
    const size_t worker_count = (size_t)fmin(mbs_get_thread_count(), MBS_BLOCK_COUNT);
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double, (2 * worker_count * size * size));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_drift_estimate discrete;
    MBS_TRY(estimate_discrete(fit, &discrete, error));
    double *transition = workspace;
    const size_t memoryless_count = shift_memoryless_columns(fit, &discrete, transition);
    size_t node_count = 0;
    *drift = (mbs_drift_estimate){model, .is_memoryless = 10 * memoryless_count >= 9 * size};
    MBS_TRY(examine_spectrum(fit, transition, &drift->has_unit_root, &node_count, error));
    drift->is_undersampled = node_count == 0 && model != MBS_DISCOVERY_MODEL_DISCRETE;
    if (drift->has_unit_root || drift->is_undersampled) {
        return MBS_OK;
    }
    if (model == MBS_DISCOVERY_MODEL_DISCRETE) {
        *drift = discrete;
        return MBS_OK;
    }
    mbs_logarithm logarithm;
    MBS_TRY(mbs_logarithm_create(transition, size, node_count, &arena, &logarithm, error));
    MBS_TRY(allocate_drift(fit, MBS_DISCOVERY_MODEL_CONTINUOUS, drift, error));
    mbs_vector_copy(drift->values, logarithm.value, size * size);
    MBS_TRY(mbs_logarithm_propagate_variance(&logarithm, fit->noise_covariance, fit->inverse_gram,
                                             drift->standard_errors, error));
    compute_scores(fit, drift);
    if (model == MBS_DISCOVERY_MODEL_AUTO &&
        compute_model_cost(&discrete, size) + 1 < compute_model_cost(drift, size)) {
        *drift = discrete;
        return MBS_OK;
    }
    mbs_parallel_for(worker_count, transform_influences,
                     &(influence_task){&logarithm, fit->block_influences, workspace, worker_count});
    return MBS_OK;
}

mbs_edge_estimate mbs_get_edge_estimate(const mbs_discovery *discovery, const mbs_drift_estimate *drift,
                                        uint32_t source, uint32_t target, size_t test_count) {
    const size_t width = discovery->state_count, size = discovery->variable_count * width;
    size_t best = target * width * size + source * width;
    for (size_t row = target * width; row < (target + 1) * width; row++) {
        for (size_t column = source * width; column < (source + 1) * width; column++) {
            best = fabs(drift->z[row * size + column]) > fabs(drift->z[best]) ? row * size + column : best;
        }
    }
    const double factor = discovery->scales[best / size] / discovery->scales[best % size] / discovery->interval;
    return (mbs_edge_estimate){source,
                               target,
                               factor * drift->values[best],
                               factor * drift->standard_errors[best],
                               drift->z[best],
                               mbs_compute_familywise_p(drift->z[best], test_count),
                               NAN};
}
