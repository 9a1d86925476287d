/// Markov blankets from recorded data alone. docs/discovery.md has the methods.
#pragma once

#include "mbsoup/experiment.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The limits of mbs_discover: columns in the stage `discovery`, and values in all recordings.
enum { MBS_MAX_DISCOVERY_COLUMNS = 1000, MBS_MAX_OBSERVATION_VALUES = 50000000 };

/// The subset of mbs_setup_params that applies to recordings.
MBS_API extern const mbs_param_group mbs_setup_params_for_recordings[];

/// One or more evenly sampled recordings of the same variables.
typedef struct mbs_observations {
    uint32_t variable_count;     ///< Variables, particles or grid cells; each gets a role.
    uint32_t state_count;        ///< The number of values per variable and sample; 1 for series.
    size_t recording_count;      ///< The length of `sample_counts`.
    const size_t *sample_counts; ///< The number of samples in each recording.
    const double *values;        ///< Row-major [sample][variable][state], with the recordings concatenated.
    const char *const *names;    ///< One per variable, or NULL for indices.
    double interval;             ///< The time between samples, which sets the unit of the drift; 0 for 1.
    /// A partition to test, as one mbs_role per variable, or NULL. Active and sensory are equivalent.
    const uint8_t *roles;
} mbs_observations;

/// Runs discovery on recordings. If experiment.stages is empty, it runs the stage `discovery`; the
/// other stages that apply are `dmbd` and `nesting`. Data that are too short, too slowly sampled or
/// not stationary are no error: the JSON field discovery.outcome says so.
/// @param observations Only `names` must outlive the call, until the experiment is destroyed.
/// @param seed Determines the null distributions and resamples.
/// @param hooks May be NULL.
/// @param experiment Receives the result, for mbs_experiment_destroy, or NULL on failure.
MBS_API mbs_status mbs_discover(const mbs_setup *setup, const mbs_observations *observations, uint64_t seed,
                                const mbs_experiment_hooks *hooks, mbs_experiment **experiment, mbs_error *error);

#ifdef __cplusplus
}
#endif
