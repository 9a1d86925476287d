// The conditional independence test.
//
// Time shifts are not a valid null: a true blanket leaves internal and external states correlated
// at other lags, and regression on many slow states consumes most degrees of freedom. Instead, a
// block jackknife estimates the sampling variability of the partial correlations, and a wild
// bootstrap of the studentised statistic, over the blocks' signs, gives the null distribution.
#include "core/arena.h"
#include "core/fail.h"
#include "mbsoup/gaussian.h"
#include "numerics/gaussian_blocks.h"
#include "numerics/reduction.h"
#include "numerics/statistics.h"

#include <glib.h>

constexpr int BLOCK_COUNT = MBS_DEPENDENCE_BLOCK_COUNT;
constexpr uint32_t MIN_BLOCK_FRAMES = 16;
constexpr uint32_t MIN_FRAMES_PER_STATE = 4;

// Above this the blocks are too correlated for the correction to be reliable.
constexpr double MAX_VARIANCE_INFLATION = 1.25;

const char *mbs_dependence_outcome_get_name(mbs_dependence_outcome outcome) {
    static const char *const names[] = {"too_short", "too_wide", "constant", "too_slow", "tested"};
    return names[outcome];
}

// Writes the sum of a part's autocovariances at each lag.
static void sum_autocovariances(const mbs_samples *whitened, mbs_part part, size_t lag_count, double *workspace,
                                double *autocovariances) {
    const size_t width = whitened->sizes.by_part[part];
    mbs_matrix_copy(mbs_view_matrix(workspace, whitened->frame_count, width), mbs_view_part(whitened, part));
    for (size_t lag = 0; lag < lag_count; lag++) {
        autocovariances[lag] =
            mbs_vector_dot_blas(workspace, workspace + lag * width, (whitened->frame_count - lag) * width);
    }
}

// The factor by which the correlations' variance exceeds that implied by independent blocks: the
// ratio of Bartlett's variance over all short lags to that over the lags within one block.
static mbs_status estimate_variance_inflation(const mbs_samples *whitened, double *ratio, mbs_error *error) {
    const double block_length = (double)whitened->frame_count / BLOCK_COUNT;
    const size_t lag_count = (size_t)(3 * block_length);
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double,
                                whitened->frame_count *MAX(whitened->sizes.by_part[MBS_PART_INTERNAL],
                                                           whitened->sizes.by_part[MBS_PART_EXTERNAL]));
    double *internal = MBS_NEW(&arena, double, lag_count);
    double *external = MBS_NEW(&arena, double, lag_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    sum_autocovariances(whitened, MBS_PART_INTERNAL, lag_count, workspace, internal);
    sum_autocovariances(whitened, MBS_PART_EXTERNAL, lag_count, workspace, external);
    double within = 0;
    double overall = 0;
    for (size_t lag = 0; lag < lag_count; lag++) {
        // Absolute values, since the beats of two persistent oscillations could cancel.
        const double product = (lag > 0 ? 2 : 1) * fabs(internal[lag] * external[lag]);
        within += fmax(1 - (double)lag / block_length, 0) * product;
        overall += fmin((3 - (double)lag / block_length) / 2, 1) * product;
    }
    *ratio = overall / within;
    return MBS_OK;
}

// Whitens each part, but preserves the dependence of internal and external states given the
// blanket. The covariance over all frames is then the identity except for the partial correlations.
static mbs_status whiten_parts(const mbs_gaussian *density, mbs_samples *whitened, mbs_error *error) {
    const size_t internal_count = whitened->sizes.by_part[MBS_PART_INTERNAL];
    const size_t external_count = whitened->sizes.by_part[MBS_PART_EXTERNAL];
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double, internal_count *external_count);
    const mbs_matrix factor =
        mbs_view_matrix(MBS_NEW(&arena, double, external_count *external_count), external_count, external_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_gaussian_whiten(density, whitened);
    const mbs_matrix coupling = mbs_gaussian_compute_coupling(density, workspace);
    const mbs_matrix external = mbs_view_part(whitened, MBS_PART_EXTERNAL);
    mbs_matrix_multiply(1, mbs_view_part(whitened, MBS_PART_INTERNAL), mbs_view_transpose(coupling), 1, external);
    for (size_t i = 0; i < external_count; i++) {
        factor.values[i * external_count + i] = 1;
    }
    mbs_matrix_update_gram(1, coupling, 1, factor);
    MBS_TRY(mbs_matrix_factor_cholesky(factor, error));
    mbs_matrix_solve_triangular(factor, mbs_view_transpose(external));
    return MBS_OK;
}

// Adds `weight` times the covariance of external and internal states given the blanket to `sum`.
// Destroys `covariance`.
static mbs_status add_partial_covariance(mbs_sizes sizes, double *covariance, double weight, double *sum,
                                         mbs_error *error) {
    const size_t total = mbs_sizes_get_total(sizes);
    for (size_t i = 0; i < total; i++) {
        covariance[i * total + i] += 1e3 * MBS_VARIANCE_EPSILON;
    }
    if (mbs_matrix_factor_cholesky(mbs_view_matrix(covariance, total, total), nullptr) != MBS_OK) {
        return MBS_FAIL(error, MBS_FAILURE, "a jackknife covariance of %zu modes is not positive definite", total);
    }
    const mbs_matrix cross = mbs_view_block(covariance, sizes, MBS_PART_EXTERNAL, MBS_PART_INTERNAL);
    const mbs_matrix internal = mbs_view_block(covariance, sizes, MBS_PART_INTERNAL, MBS_PART_INTERNAL);
    mbs_matrix_multiply(weight, cross, mbs_view_transpose(internal), 1,
                        mbs_view_matrix(sum, cross.rows, cross.columns));
    return MBS_OK;
}

// Subtracts the pseudovalues' mean, and returns its squared norm.
static double center_pseudovalues(double *pseudovalues, size_t pair_count) {
    double square = 0;
    for (size_t j = 0; j < pair_count; j++) {
        const double mean = mbs_compute_mean(pseudovalues + j, pair_count, BLOCK_COUNT);
        for (size_t k = 0; k < BLOCK_COUNT; k++) {
            pseudovalues[k * pair_count + j] -= mean;
        }
        square += mean * mean;
    }
    return square;
}

// The squared norm of the pseudovalues' mean under `signs`, from their inner products.
static double compute_flipped_square(double products[BLOCK_COUNT][BLOCK_COUNT], unsigned signs) {
    double sum = 0;
    for (unsigned i = 0; i < BLOCK_COUNT; i++) {
        for (unsigned j = 0; j < BLOCK_COUNT; j++) {
            sum += ((signs >> i ^ signs >> j) & 1) != 0 ? -products[i][j] : products[i][j];
        }
    }
    return sum / (BLOCK_COUNT * BLOCK_COUNT);
}

static void run_wild_bootstrap(double *estimate, size_t pair_count, double inflation, mbs_dependence *dependence) {
    double *pseudovalues = estimate + pair_count;
    // The plug-in estimate is biased and the jackknife estimate is noisier, so use the smaller.
    dependence->statistic =
        fmin(mbs_vector_dot_blas(estimate, estimate, pair_count), center_pseudovalues(pseudovalues, pair_count)) / 2;
    double products[BLOCK_COUNT][BLOCK_COUNT];
    const mbs_matrix centered = mbs_view_matrix(pseudovalues, BLOCK_COUNT, pair_count);
    mbs_matrix_multiply(1, centered, mbs_view_transpose(centered), 0,
                        mbs_view_matrix(products[0], BLOCK_COUNT, BLOCK_COUNT));
    const double variance = mbs_vector_dot_blas(pseudovalues, pseudovalues, BLOCK_COUNT * pair_count) / BLOCK_COUNT;
    size_t exceedance_count = 1;
    for (unsigned signs = 0; signs < MBS_DEPENDENCE_NULL_COUNT; signs++) {
        // Studentise: rescale from the variance under these signs to the observed variance.
        const double square = compute_flipped_square(products, signs);
        const double null = variance > square ? inflation * square * variance / (variance - square) / 2 : variance;
        exceedance_count += null >= dependence->statistic;
        dependence->null[signs] = (float)null;
    }
    mbs_sort_floats(dependence->null, MBS_DEPENDENCE_NULL_COUNT);
    dependence->threshold = dependence->null[(size_t)((1 - MBS_INDEPENDENCE_LEVEL) * MBS_DEPENDENCE_NULL_COUNT)];
    dependence->p = (double)exceedance_count / (MBS_DEPENDENCE_NULL_COUNT + 1);
    dependence->outcome = MBS_DEPENDENCE_TESTED;
}

// `estimate` holds the partial covariances, followed by each block's jackknife pseudovalue:
// BLOCK_COUNT times that estimate, minus BLOCK_COUNT − 1 times the estimate without the block. The
// samples have mean 0.
static mbs_status test_partial_covariances(const mbs_samples *whitened, double inflation, mbs_dependence *dependence,
                                           mbs_error *error) {
    const uint32_t total = mbs_sizes_get_total(whitened->sizes);
    const size_t element_count = (size_t)total * total;
    const size_t pair_count =
        (size_t)whitened->sizes.by_part[MBS_PART_INTERNAL] * whitened->sizes.by_part[MBS_PART_EXTERNAL];
    MBS_AUTO_ARENA arena = {};
    double *estimate = MBS_NEW(&arena, double, (BLOCK_COUNT + 1) * pair_count);
    double *full_covariance = MBS_NEW(&arena, double, element_count);
    double *covariance = MBS_NEW(&arena, double, element_count);
    double *mean = MBS_NEW(&arena, double, total);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_compute_moments(mbs_view_samples(whitened), mean, full_covariance, error));
    mbs_vector_copy(covariance, full_covariance, element_count);
    MBS_TRY(add_partial_covariance(whitened->sizes, covariance, 1, estimate, error));
    for (size_t k = 0; k < BLOCK_COUNT; k++) {
        const size_t first = k * whitened->frame_count / BLOCK_COUNT;
        const size_t count = (k + 1) * whitened->frame_count / BLOCK_COUNT - first;
        MBS_TRY(mbs_compute_moments(mbs_view_matrix(mbs_samples_get_row(whitened, first), count, total), mean,
                                    covariance, error));
        const double odds = (double)count / (double)(whitened->frame_count - count);
        for (size_t i = 0; i < element_count; i++) {
            covariance[i] = (1 + odds) * full_covariance[i] - odds * covariance[i];
        }
        mbs_matrix_add_outer_product(-odds * (1 + odds), mean, mbs_view_matrix(covariance, total, total));
        double *pseudovalue = estimate + (k + 1) * pair_count;
        mbs_vector_add_scaled_blas(pseudovalue, BLOCK_COUNT, estimate, pair_count);
        MBS_TRY(add_partial_covariance(whitened->sizes, covariance, 1 - BLOCK_COUNT, pseudovalue, error));
    }
    run_wild_bootstrap(estimate, pair_count, inflation, dependence);
    return MBS_OK;
}

mbs_status mbs_dependence_test(const mbs_samples *samples, uint32_t mode_count, bool given_blanket,
                               mbs_dependence *dependence, mbs_error *error) {
    *dependence = (mbs_dependence){.information = NAN, .statistic = NAN, .threshold = NAN, .p = NAN};
    // Omitting internal or external modes can only hide a dependence. Omitting blanket modes could
    // create one, so all of those are retained.
    const mbs_sizes max_modes = {{given_blanket ? samples->sizes.by_part[MBS_PART_BLANKET] : 0,
                                  MIN(mode_count, samples->sizes.by_part[MBS_PART_INTERNAL]),
                                  MIN(mode_count, samples->sizes.by_part[MBS_PART_EXTERNAL])}};
    dependence->min_frame_count =
        MAX(BLOCK_COUNT * MIN_BLOCK_FRAMES, MIN_FRAMES_PER_STATE * mbs_sizes_get_total(max_modes));
    if (samples->frame_count < dependence->min_frame_count) {
        return MBS_OK;
    }
    [[gnu::cleanup(mbs_reduction_free)]] mbs_reduction reduction = {};
    MBS_TRY(mbs_reduction_fit(samples, samples->frame_count, max_modes, MBS_VARIANCE_EPSILON, &reduction, error));
    dependence->outcome = MBS_DEPENDENCE_CONSTANT;
    dependence->modes = reduction.modes;
    mbs_vector_copy(dependence->variance_fraction, reduction.variance_fraction, MBS_PART_COUNT);
    if (reduction.modes.by_part[MBS_PART_INTERNAL] == 0 || reduction.modes.by_part[MBS_PART_EXTERNAL] == 0) {
        return MBS_OK;
    }
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples reduced = {};
    [[gnu::cleanup(mbs_gaussian_free)]] mbs_gaussian density = {};
    MBS_TRY(mbs_reduction_apply(&reduction, samples, &reduced, error));
    MBS_TRY(mbs_gaussian_fit(&reduced, reduced.frame_count, MBS_VARIANCE_EPSILON, &density, error));
    dependence->information = density.information;
    dependence->outcome = MBS_DEPENDENCE_TOO_SLOW;
    MBS_TRY(whiten_parts(&density, &reduced, error));
    double inflation = 1;
    MBS_TRY(estimate_variance_inflation(&reduced, &inflation, error));
    return inflation <= MAX_VARIANCE_INFLATION ? test_partial_covariances(&reduced, inflation, dependence, error)
                                               : MBS_OK;
}
