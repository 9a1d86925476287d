// Coarse-graining of one level into the next.
#pragma once

#include "analysis/nesting/nesting.h"

// The graph of a level's units. A Jacobian of width 0 is absent.
typedef struct mbs_level_system {
    mbs_graph graph;
    mbs_jacobian jacobian;
} mbs_level_system;

// Whether every blanket has at most MBS_MAX_BLANKET_STATES states.
bool mbs_can_coarsen_system(const mbs_level_system *system, const mbs_creatures *creatures);

// Merges each group into one unit. Edge weights are the norms of the new Jacobian blocks.
// The caller frees `coarse`, even after a failure.
mbs_status mbs_coarsen_system(const mbs_level_system *fine, const mbs_creatures *creatures,
                              const mbs_nesting_config *config, const mbs_progress *progress, mbs_level_system *coarse,
                              mbs_error *error);

void mbs_level_system_free(mbs_level_system *system);
