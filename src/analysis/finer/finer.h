// Convergence check: whether the conclusions hold at half the time step. See docs/experiment.md.
#pragma once

#include "mbsoup/lesion.h"

// The number of soups per step size in the comparison of motion.
constexpr int MBS_FINER_SOUP_COUNT = 8;

// A hypothesis that an experiment tests.
typedef struct mbs_conclusion {
    char name[32];        // "blanket", "decoding", "active_lesion" and so on.
    bool original, finer; // Whether it is supported at each step size.
} mbs_conclusion;

// The comparison of an experiment with its rerun.
typedef struct mbs_finer {
    int32_t substeps; // Of the rerun, which uses the leapfrog integrator.
    size_t conclusion_count;
    mbs_conclusion conclusions[2 + 2 * MBS_MAX_LESIONS];
    bool holds;                           // Whether every conclusion is the same at both steps.
    mbs_estimate speed, radius, contacts; // Ratios of mbs_motion: finer step over original.
} mbs_finer;
