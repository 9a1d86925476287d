// Reads the input of discovery: recordings of series or tracks, and a partition to test.
#pragma once

#include "analysis/common/observations.h"
#include "core/list.h"

#include <glib.h>

typedef struct mbs_observation_files {
    mbs_observations observations; // points into the fields below
    bool are_tracks;               // or fields
    char **names;                  // sorted, so that the order of the columns does not matter
    mbs_list values;               // double
    GArray *sample_counts;
    uint8_t *roles;
    GString *notes;
} mbs_observation_files;

// Appends each file's recordings; all must have the same variables. `observables` applies to tracks.
// Free `files` even on failure.
mbs_status mbs_observation_files_read(const char *const *paths, const mbs_tracks_config *tracks_config,
                                      mbs_observables observables, mbs_observation_files *files, mbs_error *error);

// Reads a table with the columns `particle` and `role`, and a row for each variable.
mbs_status mbs_observation_files_read_roles(const char *path, mbs_observation_files *files, mbs_error *error);

// Accepts a zeroed struct.
void mbs_observation_files_free(mbs_observation_files *files);
