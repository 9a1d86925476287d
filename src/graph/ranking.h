// Selects the particles with the highest scores.
#pragma once

#include "mbsoup/core.h"

#include <stdint.h>

// The particles with the largest positive scores, in descending order. Scores equal within
// MBS_TIE_TOLERANCE are ordered by index, so the first k do not depend on requested_count.
typedef struct mbs_ranking {
    uint32_t *indices; // release with free()
    uint32_t count;    // requested_count, unless fewer scores are positive
    bool tied;         // the last entry ties with an omitted particle
} mbs_ranking;

mbs_status mbs_rank_scores(const double *score, uint32_t particle_count, uint32_t requested_count, mbs_ranking *ranking,
                           mbs_error *error);
