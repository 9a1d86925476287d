// Sensitivity analysis: the dependence of a partition on blanket.internal and blanket.window.
// docs/blankets-in-depth.md has the definitions.
#pragma once

#include "core/arena.h"
#include "mbsoup/blanket.h"

// The maximum number of values of blanket.internal that are evaluated.
constexpr uint32_t MBS_MAX_SCANNED_SIZES = 256;

// The partitions at ascending values of one setting.
typedef struct mbs_choice_scan {
    size_t count;
    uint32_t *value;
    uint32_t (*role_counts)[MBS_ROLE_COUNT]; // The particle count of each role.
    uint8_t *role;                           // A row per value, with an mbs_role per particle.
} mbs_choice_scan;

typedef struct mbs_choices {
    uint32_t particle_count;
    mbs_choice_scan sizes;   // Over blanket.internal.
    mbs_choice_scan windows; // Over blanket.window; empty for a graph with no frames.

    // The number of alternative settings within a factor of 2 of both configured values.
    uint32_t alternative_count;
    // Per particle, the fraction of those under which its role is unchanged; NaN if there are
    // none. It measures stability and is not a probability.
    double *confidence;
    // Its mean over the particles of each role; NaN for an empty role.
    double mean_confidence[MBS_ROLE_COUNT];

    // For each of `sizes`, the score of its last internal particle, as a fraction of the highest.
    double score[MBS_MAX_SCANNED_SIZES];
    // The internal count after which `score` decreases most; 0 if it never decreases.
    uint32_t suggested_internal;
    double score_gap;      // The size of that decrease.
    bool gap_is_dominant;  // Whether it exceeds MBS_MIN_DOMINANT_GAP, and does so without the edges of closed particles
                           // too.
    bool gap_needs_closed; // Whether it is dominant only with those edges.
    // The number of internal particles that are also internal under blanket.ranking = open.
    uint32_t open_internal_count;
    mbs_arena arena; // Owns the arrays.
} mbs_choices;

// A decrease above this is larger than all others combined.
constexpr double MBS_MIN_DOMINANT_GAP = 0.5;

// The number of most recent frames that the scans read.
size_t mbs_choices_count_frames(const mbs_blanket_config *config);

// Varies the settings in `config`, which produced `blanket`. `history` is read only if the blanket
// was found from frames.
mbs_status mbs_choices_find(const mbs_history *history, const mbs_blanket *blanket, const mbs_blanket_config *config,
                            mbs_choices *choices, mbs_error *error);

// Accepts a zeroed struct.
void mbs_choices_free(mbs_choices *choices);
