// Exports a stored run as text.
#pragma once

#include "mbsoup/core.h"
#include "mbsoup/run_file.h"

typedef enum mbs_export_format {
    MBS_EXPORT_TRACKS,     // CSV: frame, particle, x, y, q1, q2, q3
    MBS_EXPORT_XYZ,        // extended XYZ
    MBS_EXPORT_INFLUENCES, // CSV: frame, source, target
    MBS_EXPORT_SETUP,      // INI
    MBS_EXPORT_STATE,      // CSV, as state_file.h writes it
} mbs_export_format;

typedef struct mbs_export_options {
    mbs_export_format format;
    int64_t frame_count; // the number of most recent frames to cover
    int64_t stride;      // counted back from the final frame
} mbs_export_options;

mbs_status mbs_export_write(mbs_run_file *file, mbs_export_options options, const char *path,
                            const mbs_progress *progress, mbs_error *error);
