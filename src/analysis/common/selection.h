// Selects particles and reads their states from frames.
#pragma once

#include "mbsoup/gaussian.h"

// Selects as many particles of each part as `max_states` allows, preferring those with the most
// edges to and from the other parts. `frame` is any frame of the system.
mbs_status mbs_selection_create(const mbs_blanket *blanket, const mbs_frame *frame, mbs_states states,
                                mbs_sizes max_states, mbs_selection *selection, mbs_error *error);

// Accepts a zeroed struct.
void mbs_selection_free(mbs_selection *selection);

// Writes a frame's row. `previous` is read only for motion in a frame that has no velocities.
void mbs_selection_read_row(const mbs_selection *selection, const mbs_frame *frame, const mbs_frame *previous,
                            double *row);

// Reads up to `frame_count` frames that precede index `end` of a history.
mbs_status mbs_samples_read_history(const mbs_history *history, size_t end, size_t frame_count,
                                    const mbs_selection *selection, mbs_samples *samples, mbs_error *error);
