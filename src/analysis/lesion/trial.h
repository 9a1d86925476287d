// One continuation of the snapshot, and its measurements.
#pragma once

#include "mbsoup/lesion.h"

typedef struct mbs_particle_set {
    const uint32_t *particles;
    uint32_t count;
} mbs_particle_set;

typedef struct mbs_lesion_trial {
    mbs_particle_set candidates;
    uint32_t requested_count; // of the candidates, to close
    uint64_t stream_index;    // selects the random subset
    uint64_t noise;           // trials with equal values share their noise
    double measure[MBS_MEASURE_COUNT];
    double spared[MBS_MAX_LESIONS];          // MBS_MEASURE_SPARED, which depends on the lesion
    double *retention;                       // at each sample; may be nullptr
    const mbs_lesion_trajectory *trajectory; // may be nullptr
} mbs_lesion_trial;

// Shared by all trials of a snapshot.
typedef struct mbs_lesion_context {
    const mbs_lesion_input *input;
    const mbs_lesion_config *config;
    const mbs_lesions *lesions;            // provides the cluster and the sample times
    mbs_integrity spared[MBS_MAX_LESIONS]; // for each lesion, only the pairs that it spares
} mbs_lesion_context;

// Fills the trial's measures, and its retention and trajectory unless they are nullptr.
mbs_status mbs_lesion_trial_run(const mbs_lesion_context *context, mbs_lesion_trial *trial, mbs_error *error);
