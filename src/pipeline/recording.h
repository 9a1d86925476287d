// Writes a run file so that it survives a crash. An open HDF5 file does not, so each checkpoint
// closes one file, a part, in a checkpoint directory. The parts are merged at the end.
#pragma once

#include "mbsoup/core.h"
#include "mbsoup/experiment.h"

typedef struct mbs_recording mbs_recording;

// Identifies a run. Analysis settings are excluded, so they may change before it resumes.
typedef struct mbs_recording_plan {
    const mbs_setup *setup;
    const mbs_soup_state *initial_state;
    int64_t first_frame; // the first to store; past time.frames to store none
} mbs_recording_plan;

// Whether `directory` holds this run, unfinished and not locked by another process.
bool mbs_recording_is_resumable(const char *directory, const mbs_recording_plan *plan);

// Starts or resumes in `directory`. Another run's parts are an error, unless `overwrite`.
mbs_status mbs_recording_open(const char *directory, const mbs_recording_plan *plan, bool overwrite,
                              mbs_recording **recording, mbs_error *error);

// The frame of the last checkpoint, or -1.
int64_t mbs_recording_get_checkpoint_frame(const mbs_recording *recording);

// Restores the state at the last checkpoint, and passes the stored frames from index `first_frame`
// onwards to `callback`.
mbs_status mbs_recording_restore(const mbs_recording *recording, int64_t first_frame, mbs_frame_callback callback,
                                 void *context, mbs_soup_state *state, mbs_error *error);

mbs_status mbs_recording_append(mbs_recording *recording, const mbs_frame *frame, mbs_error *error);

// Syncs the appended frames to disk, with the state after the last of them.
mbs_status mbs_recording_checkpoint(mbs_recording *recording, const mbs_soup_state *state, mbs_error *error);

// Writes the run file, which must be on the same file system. `roles` may be nullptr.
mbs_status mbs_recording_finish(mbs_recording *recording, const char *path, const mbs_soup_state *state,
                                const uint8_t *roles, const mbs_progress *progress, mbs_error *error);

// Removes the directory, unless `retain_parts` is set and there are parts or a finished run file to
// resume from. `recording` may be null.
void mbs_recording_close(mbs_recording *recording, bool retain_parts);
