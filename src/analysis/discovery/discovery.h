// A Markov blanket from time series: the influence graph of a linear stochastic model, its best
// separator, and a test against rewired graphs. docs/discovery.md has the method.
#pragma once

#include "analysis/common/observations.h"

typedef enum mbs_discovery_model : int32_t {
    MBS_DISCOVERY_MODEL_AUTO,       // the one with the sparser graph
    MBS_DISCOVERY_MODEL_CONTINUOUS, // the drift is log(F) / interval, with F the lag-one regression
    MBS_DISCOVERY_MODEL_DISCRETE,   // the drift is (F − I) / interval
} mbs_discovery_model;

extern const char *const mbs_discovery_model_names[];

// mbs_discovery_params describes each field.
typedef struct mbs_discovery_config {
    double alpha;
    mbs_discovery_model model;
    int32_t nulls, resamples, frames;
    mbs_observables observables;
} mbs_discovery_config;

typedef enum mbs_discovery_outcome {
    MBS_DISCOVERY_FOUND,
    MBS_DISCOVERY_GIVEN, // blanket.internal_ids
    MBS_DISCOVERY_NOT_SIGNIFICANT,
    MBS_DISCOVERY_NO_SEPARATOR,
    MBS_DISCOVERY_NO_EDGES,
    // With these, no graph is estimated.
    MBS_DISCOVERY_TOO_SHORT,
    MBS_DISCOVERY_UNDERSAMPLED,
    MBS_DISCOVERY_NOT_STATIONARY,
    MBS_DISCOVERY_COLLINEAR,
} mbs_discovery_outcome;

// The reason for MBS_DISCOVERY_NOT_STATIONARY.
typedef enum mbs_nonstationarity {
    MBS_NONSTATIONARITY_NONE,
    MBS_NONSTATIONARITY_UNIT_ROOT,
    MBS_NONSTATIONARITY_MEAN,
    MBS_NONSTATIONARITY_VARIANCE,
    MBS_NONSTATIONARITY_COUPLING,
} mbs_nonstationarity;

// An edge's statistics. For variables with several states, those of its most significant entry.
typedef struct mbs_edge_estimate {
    uint32_t source, target;
    double drift, standard_error; // in the data's units, per unit of time
    double z, p;                  // `p` is family-wise
    double stability;             // the fraction of resamples that contain it
} mbs_edge_estimate;

// A test that no internal variable depends directly on an external one, or conversely.
typedef struct mbs_partition_test {
    size_t pair_count; // 0 if it was not run
    double p;
    size_t leak_count;
    mbs_edge_estimate *leaks; // by descending |z|
} mbs_partition_test;

typedef struct mbs_discovery {
    mbs_discovery_outcome outcome;
    mbs_nonstationarity nonstationarity;
    uint32_t offending_variable; // the cause of a rejection of the data, or MBS_INVALID_INDEX
    uint32_t variable_count, state_count;
    size_t recording_count, sample_count, required_sample_count;
    double interval;
    size_t spike_count;            // values that were replaced as artefacts
    bool centred_separately;       // the recordings' means differ
    bool residuals_autocorrelated; // which indicates measurement noise or hidden variables

    mbs_discovery_model model;
    double *drift;            // [target column][source column] of the standardised columns, or null
    double *scales;           // each column's standard deviation
    mbs_blanket blanket;      // every variable is external unless the outcome is FOUND or GIVEN
    mbs_edge_estimate *edges; // in the order of blanket.graph
    mbs_partition candidate;  // the best partition, significant or not; zeroed if there is none
    double *stability;        // per variable: the fraction of resamples with its role in `candidate`
    double score, p;
    size_t null_count;
    double *null_scores;

    bool has_hypothesis;
    bool is_memoryless; // the samples are serially independent, so only equal-time dependence can be tested
    mbs_partition_test dynamic_test, equal_time_test;

    mbs_arena arena;
} mbs_discovery;

static inline bool mbs_discovery_has_graph(const mbs_discovery *discovery) {
    return discovery->outcome < MBS_DISCOVERY_TOO_SHORT;
}

// The experiment's discovery if it supplies the experiment's blanket, because the stage `blanket` did not
// run. Otherwise null.
static inline const mbs_discovery *mbs_get_primary_discovery(const mbs_experiment *experiment) {
    const mbs_stage_outcome *outcome = &experiment->stage[MBS_STAGE_DISCOVERY];
    return outcome->ran && !experiment->stage[MBS_STAGE_BLANKET].ran ? outcome->result : nullptr;
}

// A one-sentence description of the outcome, as stored in JSON results.
const char *mbs_discovery_outcome_get_description(mbs_discovery_outcome outcome);

// The dynamic test, unless the data have no dynamics.
static inline const mbs_partition_test *mbs_discovery_get_main_test(const mbs_discovery *discovery) {
    return discovery->is_memoryless ? &discovery->equal_time_test : &discovery->dynamic_test;
}

// Free `discovery` even on failure.
mbs_status mbs_discovery_run(const mbs_observations *observations, const mbs_discovery_config *config,
                             const mbs_blanket_config *blanket_config, uint64_t seed, const mbs_progress *progress,
                             mbs_discovery *discovery, mbs_error *error);

void mbs_discovery_free(mbs_discovery *discovery);

// Replaces `blanket` with a copy of the discovered one.
mbs_status mbs_discovery_copy_blanket(const mbs_discovery *discovery, mbs_blanket *blanket, mbs_error *error);
