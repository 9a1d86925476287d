// A soup's particles as a table, whose columns are its model's variables and `closed`. The setup that
// produced it is in a file beside it, so that the table remains plain CSV.
#pragma once

#include "mbsoup/experiment.h"

// Reads a state at frame 0 with `seed`, and calls mbs_state_select_stream. Sets `config->particles`
// to the row count.
mbs_status mbs_state_file_read(const char *path, mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                               mbs_error *error);

// Also writes `setup`, unless it is nullptr or `path` is a stream.
mbs_status mbs_state_file_write(const char *path, const mbs_soup_state *state, const mbs_setup *setup,
                                mbs_error *error);

// Returns the path of the setup beside a state file. Free with g_free.
char *mbs_state_file_get_setup_path(const char *path);

// Loads that setup, with the name that it had when it was written.
mbs_status mbs_state_file_read_setup(const char *setup_path, mbs_setup *setup, mbs_error *error);

// A hash of the particles' values.
uint64_t mbs_state_compute_hash(const mbs_soup_state *state);

// Restarts `state` at frame 0 with `seed`. Its noise and light are selected by a hash of its
// particles, so that no leg of a chain repeats another's. The seed's own initial state is unaffected.
mbs_status mbs_state_select_stream(const mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                                   mbs_error *error);
