// Tracks a creature, the internal particles and their blanket, over time.
// docs/blankets-in-depth.md has the definitions.
#pragma once

#include "core/arena.h"
#include "mbsoup/blanket.h"

// mbs_tracking_params describes each field.
typedef struct mbs_tracking_config {
    int32_t frames, stride;
} mbs_tracking_config;

// A run of consecutive samples that contain the same creature.
typedef struct mbs_lifespan {
    size_t first, last; // Sample indices. If `first` is 0 the creature may be older.
    int64_t duration;   // From the first sample to the last.
} mbs_lifespan;

// Partitions of a sliding window, oldest first. The last is that of mbs_blanket_find.
typedef struct mbs_tracking {
    uint32_t particle_count;
    size_t sample_count;     // 0 if the history is shorter than one window.
    size_t window;           // Frames per window.
    int64_t *frame;          // The index of each window's last frame.
    uint8_t *role;           // A row per sample, with an mbs_role per particle.
    double *member_overlap;  // Per sample, the fraction of the final members that are members.
    mbs_lifespan *lifespans; // Newest first.
    size_t lifespan_count;
    bool alive; // Whether the last sample has a creature, which is then that of lifespans[0].
    // The fraction of that creature's members, and of its internal particles, that lose that
    // status one window later, averaged over its lifespan; NaN if that is shorter than a window.
    double member_turnover, internal_turnover;
    mbs_arena arena; // Owns the arrays.
} mbs_tracking;

// The number of most recent frames that tracking reads.
size_t mbs_tracking_count_frames(const mbs_blanket_config *blanket, const mbs_tracking_config *config);

// Tracks the creature of the last window back to its formation, then the most strongly connected
// creature of the preceding sample, and so on.
mbs_status mbs_tracking_find(const mbs_history *history, const mbs_blanket_config *blanket,
                             const mbs_tracking_config *config, mbs_tracking *tracking, mbs_error *error);

// Accepts a zeroed struct.
void mbs_tracking_free(mbs_tracking *tracking);
