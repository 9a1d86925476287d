/// Time series, and decoding one set of them from another.
#pragma once

#include "mbsoup/blanket.h"
#include "mbsoup/core.h"
#include "mbsoup/soup.h"

#ifdef __cplusplus
extern "C" {
#endif

// -------------------------------------------------------------------------------------------------
// Multivariate time series: the input of every decoder, from a history or from a file.

#ifndef __cplusplus
#endif

/// Adjacent columns that form one variable, such as a particle's x and y.
typedef struct mbs_signal {
    uint32_t id;                  ///< The particle's index, or the signal's index in its file.
    uint32_t first_column, width; ///< The first column and the number of columns.
    bool is_position;             ///< Whether it is a position, which is decoded as first differences.
    bool is_observable;           ///< Whether it is a model's observables.
} mbs_signal;

/// Series sampled at the same, evenly spaced frames. The signals cover the columns in order.
typedef struct mbs_series {
    size_t frame_count;
    int64_t first_frame; ///< The number of the first frame.
    uint32_t column_count, signal_count;
    double *values; ///< Column-major: values[column * frame_count + frame].
    mbs_signal *signals;
} mbs_series;

/// Allocates zeroed series with one signal per column. Free them with mbs_series_free.
MBS_API mbs_status mbs_series_create(size_t frames, uint32_t columns, mbs_series *series, mbs_error *error);

/// Frees the arrays. Accepts a zeroed struct.
MBS_API void mbs_series_free(mbs_series *series);

/// Returns a column's values, one per frame.
MBS_API double *mbs_series_get_column(const mbs_series *series, uint32_t column);

/// A selection of a particle's states.
typedef enum mbs_quantity : int32_t {
    MBS_QUANTITY_CHEMISTRY, ///< Falls back to motion for tracks with no other states.
    MBS_QUANTITY_MOTION,
    MBS_QUANTITY_BOTH,        ///< Two signals a particle: its chemistry, then its position.
    MBS_QUANTITY_OBSERVABLES, ///< The values of a model's `observe` statements.
} mbs_quantity;

/// Copies particles' states from a history.
/// @param end The history index after the last frame to copy.
/// @param frames The maximum number of frames to copy.
/// @param particles The indices of `count` particles.
MBS_API mbs_status mbs_series_create_from_history(const mbs_history *history, size_t end, size_t frames,
                                                  const uint32_t *particles, uint32_t count, mbs_quantity quantity,
                                                  mbs_series *series, mbs_error *error);

// -------------------------------------------------------------------------------------------------
// Decoding of external states from internal states: a calibrated held-out test, and the
// uncalibrated procedure of Friston (2013). See docs/decoding.md.

/// The significance level.
#define MBS_DECODE_ALPHA 0.05

/// The minimum frame counts of the held-out test and of the published procedure.
enum { MBS_HELDOUT_MIN_FRAMES = 120, MBS_PUBLISHED_FRAMES = 639 };

/// Which analyses run.
typedef enum mbs_decode_method : int32_t {
    MBS_DECODE_AUTO, ///< Both for a simulated soup, else the held-out test.
    MBS_DECODE_HELDOUT,
    MBS_DECODE_PUBLISHED,
    MBS_DECODE_BOTH,
} mbs_decode_method;

/// How the prediction is formed from the lagged source.
typedef enum mbs_decoder : int32_t {
    MBS_DECODER_LINEAR,
    MBS_DECODER_NONLINEAR, ///< Adds rectified sums and differences of the source's columns.
} mbs_decoder;

/// A set of particles to decode from, or to decode.
typedef enum mbs_group : int32_t {
    MBS_GROUP_INTERNAL,
    MBS_GROUP_ACTIVE,
    MBS_GROUP_SENSORY,
    MBS_GROUP_EXTERNAL,
    MBS_GROUP_BLANKET, ///< Active and sensory.
    MBS_GROUP_DISTANT, ///< The external particles at or beyond their median distance.
    MBS_GROUP_RANDOM,  ///< Random external particles, as many as there are internal ones.
} mbs_group;

/// The null distribution of the held-out score.
typedef enum mbs_null : int32_t {
    MBS_NULL_SOUPS,  ///< Pairs of independent soups; falls back to shifts if not simulated.
    MBS_NULL_SHIFTS, ///< Time-shifted surrogates of the same series.
    MBS_NULL_NONE,   ///< No significance test.
} mbs_null;

/// A boolean setting.
typedef enum mbs_decode_switch : int32_t {
    MBS_DECODE_OFF,
    MBS_DECODE_ON,
    MBS_DECODE_IN_SWEEPS, ///< Only for decode.stop_early: a sweep replaces it with on, and otherwise it is off.
} mbs_decode_switch;

/// The settings of the stage; mbs_decode_params describes each.
typedef struct mbs_decode_config {
    mbs_decode_method method;
    int32_t frames;
    int32_t before, after, modes;
    mbs_decoder decoder;
    mbs_group source, target;
    mbs_quantity source_states, target_states;
    mbs_null null;
    int32_t null_soups;
    mbs_decode_switch stop_early;
    mbs_decode_switch lead, controls, variants;
} mbs_decode_config;

/// The parameter table of the section `decode`.
MBS_API extern const mbs_param mbs_decode_params[];

/// Returns the defaults: external motion from internal chemistry, over 1,024 frames.
MBS_API mbs_decode_config mbs_decode_get_default_config(void);

/// The outcome of an analysis. Values that were not computed are NaN, and arrays NULL.
typedef enum mbs_decode_outcome {
    MBS_DECODE_SKIPPED,     ///< Not requested.
    MBS_DECODE_DONE,        ///< Scored and tested.
    MBS_DECODE_NO_SERIES,   ///< The source or the target has no columns.
    MBS_DECODE_TOO_SHORT,   ///< Too few frames.
    MBS_DECODE_CONSTANT,    ///< The source or the target is constant on the training frames.
    MBS_DECODE_UNTESTED,    ///< Scored, with no p-value: decode.null is none.
    MBS_DECODE_TOO_REGULAR, ///< Scored, with no p-value: shifted series also correlate.
    MBS_DECODE_NO_NULL,     ///< Scored, with no p-value: too few null soups were usable.
} mbs_decode_outcome;

/// Returns the outcome's JSON value, such as "done" or "too_short".
MBS_API const char *mbs_decode_outcome_get_name(mbs_decode_outcome outcome);

/// Returns a one-sentence description of the outcome.
MBS_API const char *mbs_decode_outcome_describe(mbs_decode_outcome outcome);

/// A mean correlation on held-out frames, with its 95% interval.
typedef struct mbs_score {
    double r, low, high;
} mbs_score;

/// How well one target signal, such as an external particle's motion, is predicted.
typedef struct mbs_signal_score {
    uint32_t id;     ///< As in mbs_signal.
    double r;        ///< On held-out frames, averaged over its columns.
    double p;        ///< Corrected for the number of signals.
    double distance; ///< Mean distance from the internal centroid; NaN for plain series.
} mbs_signal_score;

/// A decoder trained on earlier frames and scored on later ones. `signals` is NULL if it was not
/// scored.
typedef struct mbs_heldout {
    mbs_decode_outcome outcome;
    mbs_score score; ///< Averaged over the non-constant target columns.
    double p;
    bool detected; ///< Whether p is at most MBS_DECODE_ALPHA.

    mbs_null null;       ///< The null that was used.
    double statistic;    ///< The value ranked among `null_scores`: score.r under MBS_NULL_SOUPS, else
                         ///< the r of the prewhitened series.
    double *null_scores; ///< `null_count` values.
    size_t null_count;
    uint32_t null_soup_count; ///< The number of null soups used.

    mbs_signal_score *signals; ///< `signal_count` scores, in the target's order.
    uint32_t signal_count;
    uint32_t significant_count; ///< The number whose corrected p is at most MBS_DECODE_ALPHA.
    uint32_t best_index;        ///< The index of the highest cross-validated training score.
    mbs_series truth;           ///< The target on the held-out frames; a position is given as its motion.
    mbs_series predicted;       ///< Its prediction, in the same layout and units.

    size_t train_frames;
    int32_t before, after; ///< The lags used; a short series reduces them.
    uint32_t mode_count;
    double penalty; ///< The selected ridge penalty, as a fraction of the modes' total variance.

    /// `statistic` minus the null's median, with the 90% interval that inverts the one-sided test:
    /// `low` is positive if and only if `detected`.
    mbs_score excess;
} mbs_heldout;

/// Returns the test's result in one sentence: the JSON field `summary`.
MBS_API const char *mbs_heldout_summarise(const mbs_heldout *heldout);

/// The published procedure: in-sample canonical variates analysis, with a time-reversed null.
typedef struct mbs_published {
    mbs_decode_outcome outcome;
    uint32_t signal_count;
    uint32_t *id;                 ///< Of each target signal.
    double *chi2, *chi2_reversed; ///< For each target signal.
    uint32_t exceed_count;        ///< The number of chi2 above the largest chi2_reversed.
    double p;                     ///< As published: P(count > exceed). Not calibrated.
    double p_at_least;            ///< P(count >= exceed) under the same binomial.
    uint32_t best_index;          ///< The index of the largest chi2.
    mbs_series modes;             ///< The internal modes as columns, by decreasing variance.
    mbs_series motion;            ///< The best signal's motion (column 0) and its fit (column 1).
    double fitted_r;              ///< The mean in-sample first canonical correlation.
    double heldout_r;             ///< The same out of sample, on the last third; needs decode.variants.
} mbs_published;

/// Variants of the held-out test that each change one setting.
typedef enum mbs_probe_kind {
    MBS_PROBE_PAST,      ///< decode.lead: from the source's earlier frames alone.
    MBS_PROBE_FUTURE,    ///< decode.lead: from its later frames alone.
    MBS_PROBE_DISTANT,   ///< decode.lead: the farther half of the external particles.
    MBS_PROBE_NONLINEAR, ///< decode.controls, as are all below: the nonlinear decoder.
    MBS_PROBE_RANDOM,    ///< From random external particles.
    MBS_PROBE_FROM_MOTION,
    MBS_PROBE_FROM_BLANKET,
    MBS_PROBE_OF_CHEMISTRY,
    MBS_PROBE_OF_BLANKET,
} mbs_probe_kind;

/// The number of probes, and of points in the lag and distance profiles.
enum { MBS_PROBE_COUNT = 9, MBS_LAG_POINTS = 17, MBS_DISTANCE_POINTS = 5 };

/// Returns the probe's JSON key, such as "past" or "from_motion".
MBS_API const char *mbs_probe_get_name(mbs_probe_kind kind);

/// One probe's result. `p` is not corrected for multiple comparisons.
typedef struct mbs_probe {
    mbs_decode_outcome outcome;
    mbs_score score;
    double p;
    mbs_score excess; ///< As in mbs_heldout.
} mbs_probe;

/// A point of a profile: held-out r against lag or distance.
typedef struct mbs_decode_point {
    double x, r;
} mbs_decode_point;

/// The predictive value of the internal states beyond the blanket's chemistry and motion.
typedef struct mbs_added_value {
    mbs_decode_outcome outcome;
    double blanket_r, both_r;
    mbs_score partial; ///< The score on the residuals of the blanket's prediction.
} mbs_added_value;

/// The result of the stage.
typedef struct mbs_decoding {
    mbs_heldout heldout;
    mbs_published published;
    mbs_published paper; ///< decode.variants
    mbs_probe probes[MBS_PROBE_COUNT];
    mbs_added_value added_value; ///< decode.controls
    /// decode.lead: r from the source `x` frames earlier; a peak at x > 0 means that it leads.
    mbs_decode_point by_lag[MBS_LAG_POINTS];
    /// Mean r and mean distance in equal-count bins of the target particles, nearest first.
    mbs_decode_point by_distance[MBS_DISTANCE_POINTS];
    uint32_t lag_count, distance_count; ///< The lengths of the two profiles.
} mbs_decoding;

/// Frees a decoding's arrays. Accepts a zeroed struct.
MBS_API void mbs_decoding_free(mbs_decoding *decoding);

/// Decodes `target` from `source` over all their frames.
/// @param decoding Receives the result; free it with mbs_decoding_free.
/// @return MBS_BAD_INPUT if the frame counts differ or `config` is out of range.
MBS_API mbs_status mbs_decode_series(const mbs_series *source, const mbs_series *target,
                                     const mbs_decode_config *config, mbs_decoding *decoding, mbs_error *error);

/// A system's most recent frames and its partition.
typedef struct mbs_decode_input {
    const mbs_history *history;
    const mbs_partition *partition;
} mbs_decode_input;

/// How an input was simulated and partitioned, so that null soups can be generated likewise.
typedef struct mbs_simulation_spec {
    const mbs_soup_config *soup;
    const mbs_blanket_config *blanket;
    uint64_t seed;
    const mbs_progress *progress; ///< May be NULL.
    /// Optional precomputed null soups, used in order instead of simulating. They must be generated
    /// like the input and be mutually independent; at least `null_soups` are needed.
    const mbs_decode_input *null_inputs;
    size_t null_input_count;
} mbs_simulation_spec;

/// Decodes a system.
/// @param spec NULL unless the input is a soup that ran unperturbed from its seed. With it, null
/// soups are simulated in parallel; without it, the null uses time shifts.
/// @param decoding Receives the result; free it with mbs_decoding_free.
MBS_API mbs_status mbs_decode(mbs_decode_input input, const mbs_simulation_spec *spec, const mbs_decode_config *config,
                              mbs_decoding *decoding, mbs_error *error);

/// A negative control: simulates two independent soups from `spec->seed`, and decodes the target of
/// one from the source of the other. Any detection is a false positive.
MBS_API mbs_status mbs_decode_independent_soups(const mbs_simulation_spec *spec, const mbs_decode_config *config,
                                                mbs_decoding *decoding, mbs_error *error);

/// A trained causal decoder, for predicting frames of a running system.
typedef struct mbs_forecast mbs_forecast;

/// Trains on the first two thirds of the last `config->frames` frames, and scores on the rest.
/// The forecast retains no pointer to the input.
MBS_API mbs_status mbs_forecast_create(mbs_decode_input input, const mbs_decode_config *config, mbs_forecast **result,
                                       mbs_error *error);

/// Frees a forecast. Accepts NULL.
MBS_API void mbs_forecast_destroy(mbs_forecast *forecast);

/// Returns the scores. The forecast can predict only if their outcome is MBS_DECODE_UNTESTED.
MBS_API const mbs_heldout *mbs_forecast_get_heldout(const mbs_forecast *forecast);

/// Returns the maximum score over circular shifts of the prediction. A score below it may be due to
/// periodicity alone. A higher score is not a significance test: successive forecasts overlap, and
/// independent oscillators can stay in phase.
MBS_API double mbs_forecast_get_null_r(const mbs_forecast *forecast);

/// Predicts one frame of any history of the same particles.
/// @param index The frame's index in `history`; at least `before` + 1.
/// @param truth,predicted Each receives one value per column of the held-out `truth`.
/// @return MBS_BAD_INPUT if the forecast is untrained or the frame cannot be predicted.
MBS_API mbs_status mbs_forecast_predict(const mbs_forecast *forecast, const mbs_history *history, size_t index,
                                        double *truth, double *predicted, mbs_error *error);

#ifdef __cplusplus
}
#endif
