/// Gaussian models of a partition: conditional independence and free energy.
#pragma once

#include "mbsoup/blanket.h"

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// Time series of blanket, internal and external states.

/// The three sets of states, in their order within a row.
typedef enum mbs_part { MBS_PART_BLANKET, MBS_PART_INTERNAL, MBS_PART_EXTERNAL } mbs_part;

/// The number of parts.
enum { MBS_PART_COUNT = 3 };

/// A count for each part.
typedef struct mbs_sizes {
    uint32_t by_part[MBS_PART_COUNT];
} mbs_sizes;

/// Returns the offset of `part` within a row.
MBS_API uint32_t mbs_sizes_get_offset(mbs_sizes sizes, mbs_part part);

/// Returns the length of a row.
MBS_API uint32_t mbs_sizes_get_total(mbs_sizes sizes);

/// States at evenly spaced frames.
typedef struct mbs_samples {
    size_t frame_count;
    mbs_sizes sizes;
    double *values; ///< A row per frame.
} mbs_samples;

/// Allocates zeroed samples.
MBS_API mbs_status mbs_samples_create(size_t frame_count, mbs_sizes sizes, mbs_samples *samples, mbs_error *error);

/// Returns the row of `frame`.
MBS_API double *mbs_samples_get_row(const mbs_samples *samples, size_t frame);

/// Frees the values. Accepts a zeroed struct.
MBS_API void mbs_samples_free(mbs_samples *samples);

/// The states of a particle that are sampled. Motion is its velocity if known, else its
/// displacement.
typedef enum mbs_states : int32_t {
    MBS_STATES_CHEMISTRY, ///< Falls back to motion for tracks that have no other states.
    MBS_STATES_MOTION,
    MBS_STATES_BOTH,
} mbs_states;

/// "chemistry", "motion", "both", and NULL.
MBS_API extern const char *const mbs_states_names[];

/// The particles and states that form a row.
typedef struct mbs_selection {
    mbs_states states;         ///< After any fallback.
    mbs_sizes sizes;           ///< The state count of each part.
    mbs_sizes particle_counts; ///< The particle count of each part.
    uint32_t *particles;       ///< Their indices, grouped by part.
} mbs_selection;

/// The leading principal modes of each part's standardised states. Over the training frames, a
/// part's modes have mean 0 and variance 1, and are uncorrelated.
typedef struct mbs_reduction {
    mbs_sizes states;
    mbs_sizes modes;                          ///< Fewer than requested if a part has a lower rank.
    double variance_fraction[MBS_PART_COUNT]; ///< The fraction of each part's variance that is
                                              ///< retained.
    double *mean;                             ///< Of each state.
    double *weights;                          ///< A row per mode, with a weight per state.
} mbs_reduction;

// -------------------------------------------------------------------------------------------------
// A Gaussian density over blanket (b), internal (μ) and external (η) states, and its exact derived
// quantities. Information and energy are in nats. docs/inference.md has the formulas.

/// Matrices are row-major, with the states in the order of mbs_part.
typedef struct mbs_gaussian {
    mbs_sizes sizes;
    double *mean;
    double *factor;     ///< The lower Cholesky factor of the covariance.
    double information; ///< I(μ; η | b), which is 0 if and only if b is a statistical blanket.
    /// The synchronisation map σ, with a row per η: E[η | b] = σ E[μ | b], relative to the means.
    double *map;
    /// The fraction of the variance of E[η | b] that the map explains. Below 1 no exact map exists,
    /// because E[μ | b] omits part of what b predicts about η; σ is then the least-squares fit.
    double map_variance_fraction;
    double min_divergence; ///< Free energy minus surprisal where σμ is the true posterior mean.
} mbs_gaussian;

/// Creates a density with at least one internal and one external state.
/// @param mean NULL for a zero mean.
/// @param covariance Only the lower triangle is read.
/// @return MBS_BAD_INPUT if `covariance` is not positive definite.
MBS_API mbs_status mbs_gaussian_create(mbs_sizes sizes, const double *mean, const double *covariance,
                                       mbs_gaussian *gaussian, mbs_error *error);

/// Fits a density to the first `frame_count` frames, over which every state must vary.
/// @param regularization The fraction added to each variance, so that collinear states have a
/// density.
MBS_API mbs_status mbs_gaussian_fit(const mbs_samples *samples, size_t frame_count, double regularization,
                                    mbs_gaussian *gaussian, mbs_error *error);

/// Frees the arrays. Accepts a zeroed struct.
MBS_API void mbs_gaussian_free(mbs_gaussian *gaussian);

/// Computes the stationary covariance Σ of dx/dt = J x + noise of covariance 2Γ, by solving JΣ +
/// ΣJᵀ + 2Γ = 0. All three matrices are `size` by `size`.
/// @return MBS_BAD_INPUT if `jacobian` is not stable.
MBS_API mbs_status mbs_compute_stationary_covariance(uint32_t size, const double *jacobian, const double *gamma,
                                                     double *covariance, mbs_error *error);

/// The surprisal of one frame, and its variational upper bound.
typedef struct mbs_energy {
    double surprisal;   ///< −ln p(b, μ)
    double free_energy; ///< E_q[ln q(η) − ln p(η, b, μ)] for q = N(σμ, Σ_η|b).
} mbs_energy;

/// Writes one mbs_energy per frame of `samples`, whose external states are ignored.
MBS_API mbs_status mbs_gaussian_compute_energy(const mbs_gaussian *gaussian, const mbs_samples *samples,
                                               mbs_energy *energy, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// A test of the conditional independence of internal and external states given the blanket.
// docs/inference.md has the method and its calibration.

/// The significance level.
#define MBS_INDEPENDENCE_LEVEL 0.05

/// Whether the test was run, or why not.
typedef enum mbs_dependence_outcome {
    MBS_DEPENDENCE_TOO_SHORT, ///< Too few frames for the state count; nothing is estimated.
    MBS_DEPENDENCE_TOO_WIDE,  ///< The blanket has over 2,048 states; nothing is estimated.
    MBS_DEPENDENCE_CONSTANT,  ///< The internal or external states are constant; no estimate.
    MBS_DEPENDENCE_TOO_SLOW,  ///< Estimated but not tested: the autocorrelation is too long.
    MBS_DEPENDENCE_TESTED,
} mbs_dependence_outcome;

/// Returns "too_short", "too_wide", "constant", "too_slow" or "tested".
MBS_API const char *mbs_dependence_outcome_get_name(mbs_dependence_outcome outcome);

/// The number of jackknife blocks, and the size of the null distribution: one value per sign
/// pattern.
enum { MBS_DEPENDENCE_BLOCK_COUNT = 12, MBS_DEPENDENCE_NULL_COUNT = 1 << (MBS_DEPENDENCE_BLOCK_COUNT - 1) };

/// The dependence between internal and external states. Values that were not computed are NaN.
typedef struct mbs_dependence {
    mbs_dependence_outcome outcome;
    size_t min_frame_count;                   ///< The minimum for this state count.
    mbs_sizes modes;                          ///< The number used from each part.
    double variance_fraction[MBS_PART_COUNT]; ///< The fraction of each part's variance that is
                                              ///< retained.
    double information;                       ///< The Gaussian I(internal; external | blanket) in nats; biased upwards.
    double statistic;                         ///< Its leading term: half the sum of the squared partial correlations.
    double threshold;                         ///< The critical value at MBS_INDEPENDENCE_LEVEL.
    double p;
    float null[MBS_DEPENDENCE_NULL_COUNT]; ///< In ascending order.
} mbs_dependence;

/// Tests whether the leading `mode_count` internal and external modes are independent at lag 0.
/// @param given_blanket Whether to condition on all blanket states, or to test marginal
/// independence.
/// @return MBS_OK also if the test cannot be run; see `dependence->outcome`.
MBS_API mbs_status mbs_dependence_test(const mbs_samples *samples, uint32_t mode_count, bool given_blanket,
                                       mbs_dependence *dependence, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// Internal states as a model of external states: the synchronisation map and manifold, the evoked
// response, and free energy. Models are fitted to the first two thirds of the frames and evaluated
// on the remainder. docs/inference.md has the methods.

/// The settings of the section `inference`; docs/parameters.md describes each.
typedef struct mbs_inference_config {
    int32_t frames;
    int32_t modes, blanket_modes;
    mbs_states states;
    double resolution, width;
    int32_t after;
} mbs_inference_config;

/// The minimum frame count, the manifold's polynomial degree, and the evoked response's maximum
/// lag.
enum { MBS_INFERENCE_MIN_FRAMES = 240, MBS_MANIFOLD_DEGREE = 5, MBS_EVOKED_MAX_LAG = 24 };

/// An internal and an external canonical variate, each with variance 1 over the training frames.
typedef struct mbs_variates {
    size_t count;
    double *internal, *external;
} mbs_variates;

/// The expected external variate as a function of the expected internal variate.
typedef struct mbs_manifold {
    mbs_variates expected;                      ///< Conditional on the blanket, at training frames.
    double expected_r;                          ///< High even under the null, since both are functions of the blanket.
    double polynomial[MBS_MANIFOLD_DEGREE + 1]; ///< Fitted to `expected`; constant term first.
    double internal_min, internal_max;          ///< The training range of the internal variate.
    mbs_variates heldout;                       ///< The same weights applied to the observed held-out states.
    double heldout_r;                           ///< Between the predicted and observed external variate; or NaN.
} mbs_manifold;

/// Evaluates the polynomial, with `internal` clamped to the training range.
MBS_API double mbs_manifold_evaluate(const mbs_manifold *manifold, double internal);

/// The variates averaged around peaks of the external one, starting at lag -MBS_EVOKED_MAX_LAG.
typedef struct mbs_evoked_response {
    uint32_t peak_count; ///< If 0 the means are NaN; if 1 the standard errors are.
    double external[2 * MBS_EVOKED_MAX_LAG + 1], internal[2 * MBS_EVOKED_MAX_LAG + 1];
    double internal_standard_error[2 * MBS_EVOKED_MAX_LAG + 1];
} mbs_evoked_response;

/// Energy over consecutive frames.
typedef struct mbs_energy_series {
    size_t frame_count;
    mbs_energy *energy;
    mbs_energy median;
} mbs_energy_series;

/// A fitted model and its evaluation.
typedef struct mbs_inference {
    size_t train_frame_count;
    mbs_selection selection; ///< Zeroed by mbs_inference_fit.
    mbs_reduction reduction;
    mbs_gaussian model; ///< Over the modes.
    double map_r;       ///< The mean correlation of σμ with η on the held-out frames; or NaN.
    mbs_manifold manifold;
    mbs_evoked_response evoked; ///< On the held-out frames.
    mbs_energy_series heldout;
    /// Continuations of a soup from its last frame with identical noise: intact, and with the
    /// particles of each role closed. A series that was not run has no frames.
    mbs_energy_series intact, lesioned[MBS_ROLE_EXTERNAL];
} mbs_inference;

/// Fits a model to `samples`. On success the caller frees it with mbs_inference_free.
/// @return MBS_NOT_APPLICABLE if there are fewer than MBS_INFERENCE_MIN_FRAMES frames, or if all
/// states of a part are constant.
MBS_API mbs_status mbs_inference_fit(const mbs_samples *samples, const mbs_inference_config *config,
                                     mbs_inference *inference, mbs_error *error);

/// Frees the arrays. Accepts a zeroed struct.
MBS_API void mbs_inference_free(mbs_inference *inference);

#ifdef __cplusplus
}
#endif
