// The input of the stages that use states alone, and no contacts.
#pragma once

#include "core/arena.h"
#include "mbsoup/discover.h"

// The values that a frame provides for each particle.
typedef enum mbs_observables : int32_t {
    MBS_OBSERVABLES_AUTO,     // its states, or its motion if it has none
    MBS_OBSERVABLES_MOTION,   // its displacement since the previous frame
    MBS_OBSERVABLES_POSITION, // its coordinates
    MBS_OBSERVABLES_BOTH,     // its states and its motion
} mbs_observables;

extern const char *const mbs_observables_names[];

// Resolves MBS_OBSERVABLES_AUTO for tracks whose extra columns were not chosen as states. A few may be
// measurements; many are a tracker's diagnostics.
static inline mbs_observables mbs_choose_observables_for_unnamed_states(size_t state_count) {
    return state_count <= 4 ? MBS_OBSERVABLES_BOTH : MBS_OBSERVABLES_MOTION;
}

size_t mbs_observations_count_samples(const mbs_observations *observations);

// Validates the counts, values, interval and roles.
mbs_status mbs_observations_check(const mbs_observations *observations, mbs_error *error);

// Reads up to `max_frame_count` of the most recent frames as one recording, which `arena` owns.
// MBS_NOT_APPLICABLE if there are no frames or too many values.
mbs_status mbs_observations_read_history(const mbs_history *history, size_t max_frame_count,
                                         mbs_observables observables, mbs_arena *arena, mbs_observations *observations,
                                         mbs_error *error);

// The experiment's observations, or else its frames. Of a simulated soup, only the last
// `soup_frame_count` frames are read.
mbs_status mbs_experiment_read_observations(const mbs_experiment *experiment, size_t soup_frame_count,
                                            mbs_observables observables, mbs_arena *arena,
                                            mbs_observations *observations, mbs_error *error);
