// From stored runs, tracks and graphs to experiments. `settings` is a nullptr-terminated list of
// KEY=VALUE, which override the defaults that depend on the input.
#pragma once

#include "mbsoup/data_file.h"

// The default setup, named after the file at `path`, with settings from `table`.
mbs_status mbs_setup_create_for_input(const char *path, const mbs_param_group *table, const char *const *settings,
                                      mbs_setup *setup, mbs_error *error);

// Whether `path` is one of our run files, and not tracks.
bool mbs_is_stored_run(const char *path);

mbs_status mbs_experiment_create_from_run(const char *path, const char *const *settings, mbs_experiment **experiment,
                                          mbs_error *error);

// These two move the frames or the graph into the experiment, which borrows the names.
mbs_status mbs_experiment_create_from_tracks(mbs_setup setup, const char *const *settings, mbs_tracks *tracks,
                                             mbs_experiment **experiment, mbs_error *error);
mbs_status mbs_experiment_create_from_graph(mbs_setup setup, const char *const *settings, mbs_graph_file *file,
                                            mbs_experiment **experiment, mbs_error *error);
