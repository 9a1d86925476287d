// Dynamic Markov blanket detection, after Beck and Ramstead (2025): each element switches between
// roles that observe the internal, blanket or external block of a latent linear system.
// docs/discovery.md has the method.
#pragma once

#include "analysis/common/observations.h"

constexpr int MBS_DMBD_MAX_STATES = 16;
constexpr int MBS_DMBD_MAX_LATENTS = 4;       // per block
constexpr int MBS_DMBD_MAX_BLOCK_ROLES = 8;   // per block
constexpr int MBS_DMBD_MAX_SAMPLES = 2000000; // elements × frames × dmbd.roles
constexpr int MBS_DMBD_MIN_FRAMES = 50;

// mbs_dmbd_params describes each field.
typedef struct mbs_dmbd_config {
    int32_t latents, roles, starts, iterations, nulls, frames;
    mbs_observables observables;
} mbs_dmbd_config;

typedef enum mbs_dmbd_block : uint8_t {
    MBS_DMBD_INTERNAL,
    MBS_DMBD_BLANKET,
    MBS_DMBD_EXTERNAL,
} mbs_dmbd_block;

constexpr size_t MBS_DMBD_BLOCK_COUNT = 3;

// The blanket block depends on the external one, so its elements are sensory.
static inline mbs_role mbs_dmbd_get_role(mbs_dmbd_block block) {
    return block == MBS_DMBD_INTERNAL  ? MBS_ROLE_INTERNAL
           : block == MBS_DMBD_BLANKET ? MBS_ROLE_SENSORY
                                       : MBS_ROLE_EXTERNAL;
}

// "internal", "blanket" and "external", terminated by null.
extern const char *const mbs_dmbd_block_names[];

typedef enum mbs_dmbd_outcome {
    MBS_DMBD_FOUND,
    MBS_DMBD_DIRECT_COUPLING, // the model without the blanket constraint has the higher bound
    MBS_DMBD_EMPTY_BLOCK,
    MBS_DMBD_NOT_SIGNIFICANT, // time-shifted data fit about as well
    MBS_DMBD_TOO_SHORT,       // nothing is fitted
} mbs_dmbd_outcome;

typedef struct mbs_dmbd {
    mbs_dmbd_outcome outcome;
    uint32_t element_count, state_count;
    size_t frame_count, recording_count;
    size_t *frame_counts;                   // per recording
    uint8_t *blocks;                        // [frame][element]: the most probable mbs_dmbd_block
    float *confidence;                      // [frame][element]: its posterior probability
    uint8_t *modal_blocks;                  // per element: its most frequent block
    double occupancy[MBS_DMBD_BLOCK_COUNT]; // the fraction of `blocks` with each value

    // Evidence lower bounds, in nats.
    double bound, unmasked_bound;
    double candidate_bounds[MBS_DMBD_BLOCK_COUNT]; // with each class as the blanket, in descending order
    size_t iteration_count;                        // of the selected fit
    double *bounds;                                // after each of its iterations
    double max_bound_decrease;                     // in one iteration of any fit; only rounding error

    // The null test compares one short fit of the data with the same fit of time-shifted copies.
    size_t null_count;
    double statistic, *null_statistics;
    double gain; // of `statistic` over the best null, per element and frame
    double p;
    mbs_arena arena;
} mbs_dmbd;

// The least `gain` of a significant result. Shifting adds a discontinuity to each element, which
// costs autocorrelated noise a little even if the elements are independent.
constexpr double MBS_DMBD_MIN_GAIN = 0.1;

// Whether the elements share dynamics, so that `blocks` is meaningful.
static inline bool mbs_dmbd_has_roles(const mbs_dmbd *dmbd) {
    return dmbd->outcome < MBS_DMBD_NOT_SIGNIFICANT;
}

// A one-sentence description of the outcome, as stored in JSON results.
const char *mbs_dmbd_outcome_get_description(mbs_dmbd_outcome outcome);

// Free dmbd->arena even on failure.
mbs_status mbs_dmbd_run(const mbs_observations *observations, const mbs_dmbd_config *config, uint64_t seed,
                        const mbs_progress *progress, mbs_dmbd *dmbd, mbs_error *error);
