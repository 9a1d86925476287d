// A bounded buffer of displayable frames, from a live soup, a stored run or tracks. A live timeline
// also stores each frame's state, so that the simulation can resume from it.
#pragma once

#include "mbsoup/run_file.h"

typedef struct mbs_timeline {
    mbs_history *history;
    size_t capacity;
    mbs_soup *soup;         // nullptr unless live
    mbs_soup_state *states; // ring buffer indexed by frame % capacity; nullptr unless live
    mbs_run_file *file;     // borrowed; nullptr unless a stored run
    mbs_influences *influences;
    size_t window; // of `influences`, in frames
    int64_t last_influence_frame;
} mbs_timeline;

// Starts a live timeline from `state`, or from the initial state for `seed` if it is nullptr.
mbs_status mbs_timeline_start(const mbs_soup_config *config, uint64_t seed, const mbs_soup_state *state,
                              mbs_timeline *timeline, mbs_error *error);

mbs_status mbs_timeline_read(mbs_run_file *file, mbs_timeline *timeline, mbs_error *error);

// Copies a live timeline.
mbs_status mbs_timeline_copy(const mbs_timeline *source, mbs_timeline *destination, mbs_error *error);

// Accepts a zero-initialised timeline.
void mbs_timeline_free(mbs_timeline *timeline);

// The range of frames that is available without simulating.
int64_t mbs_timeline_get_first_frame(const mbs_timeline *timeline);
int64_t mbs_timeline_get_last_frame(const mbs_timeline *timeline);

// Buffers `frame`. For a live timeline, it may be at most one past the last frame.
mbs_status mbs_timeline_ensure_frame(mbs_timeline *timeline, int64_t frame, mbs_error *error);

// Returns the index in `history` of a buffered frame.
size_t mbs_timeline_get_history_index(const mbs_timeline *timeline, int64_t frame);

const mbs_frame *mbs_timeline_get_frame(const mbs_timeline *timeline, int64_t frame);

// Returns a live timeline's state at a buffered frame. Call mbs_timeline_branch after editing it.
mbs_soup_state *mbs_timeline_get_state(const mbs_timeline *timeline, int64_t frame);

// Discards later frames and resumes from the state at `frame`, with `config` unless it is nullptr.
mbs_status mbs_timeline_branch(mbs_timeline *timeline, int64_t frame, const mbs_soup_config *config, mbs_error *error);

// Builds the union of the influences in the `window` frames that end at the buffered `frame`.
mbs_status mbs_timeline_build_graph(mbs_timeline *timeline, int64_t frame, size_t window, mbs_graph *graph,
                                    mbs_error *error);

// Returns a state that has the particles' constants at `frame`, or nullptr for tracks.
const mbs_soup_state *mbs_timeline_get_constants(const mbs_timeline *timeline, int64_t frame);
