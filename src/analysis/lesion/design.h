// The design of a lesion experiment.
#pragma once

#include "analysis/lesion/trial.h"
#include "core/arena.h"

// One lesion's trials. Each arm has mbs_lesions_count_runs trials; all lesions share the intact arm.
typedef struct mbs_lesion_trials {
    mbs_lesion_trial *arm[MBS_ARM_COUNT];
    mbs_lesion_trial *partial; // intermediate doses by replicates
} mbs_lesion_trials;

typedef struct mbs_lesion_design {
    mbs_lesion_context context;
    mbs_lesions *lesions;
    size_t count;
    mbs_lesion_trial *trials, *intact;
    mbs_lesion_trials lesion[MBS_MAX_LESIONS];
    mbs_arena scratch;
    mbs_arena results; // the arrays of `lesions`
} mbs_lesion_design;

static inline uint32_t mbs_lesions_count_runs(const mbs_lesions *lesions, mbs_arm arm) {
    return arm == MBS_ARM_SHAM ? lesions->sham_count : lesions->replicate_count;
}

// Creates the trials for `design->context`, and allocates the arrays of `design->lesions`.
mbs_status mbs_lesion_design_create_trials(mbs_lesion_design *design, mbs_error *error);

// Computes each lesion's effects and retention curves from its completed trials.
mbs_status mbs_lesion_design_compute_effects(mbs_lesion_design *design, mbs_error *error);
