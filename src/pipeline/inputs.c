#include "pipeline/inputs.h"

#include "core/fail.h"
#include "core/settings.h"
#include "hdf5/h5md.h"
#include "io/text_file.h"
#include "mbsoup/run_file.h"

#include <glib.h>

mbs_status mbs_setup_create_for_input(const char *path, const mbs_param_group *table, const char *const *settings,
                                      mbs_setup *setup, mbs_error *error) {
    *setup = mbs_setup_get_default();
    g_autofree char *name = mbs_path_get_stem(path);
    g_strlcpy(setup->name, name, sizeof setup->name);
    MBS_TRY(mbs_params_apply(table, setup, settings, error));
    return mbs_setup_check(setup, error);
}

bool mbs_is_stored_run(const char *path) {
    return mbs_is_run_file(path) && !mbs_is_foreign_hdf5(path);
}

mbs_status mbs_experiment_create_from_run(const char *path, const char *const *settings, mbs_experiment **experiment,
                                          mbs_error *error) {
    mbs_run_file *file = nullptr;
    MBS_TRY(mbs_run_file_open(path, &file, error));
    mbs_setup setup = mbs_run_file_get_info(file)->setup;
    mbs_status status = mbs_params_apply(mbs_setup_params, &setup, settings, error);
    if (status == MBS_OK) {
        status = mbs_run_file_load_experiment(file, &setup, experiment, error);
    }
    mbs_run_file_close(file);
    return status;
}

mbs_status mbs_experiment_create_from_tracks(mbs_setup setup, const char *const *settings, mbs_tracks *tracks,
                                             mbs_experiment **experiment, mbs_error *error) {
    mbs_tracks_adapt_setup(tracks, &setup);
    MBS_TRY(mbs_params_apply(mbs_setup_params_for_tracks, &setup, settings, error));
    setup.tracks.range = tracks->range;
    MBS_TRY(mbs_experiment_resume(&setup, g_steal_pointer(&tracks->history), nullptr, experiment, error));
    (*experiment)->names = (const char *const *)tracks->names;
    (*experiment)->state_name = tracks->state_names[0];
    return MBS_OK;
}

mbs_status mbs_experiment_create_from_graph(mbs_setup setup, const char *const *settings, mbs_graph_file *file,
                                            mbs_experiment **experiment, mbs_error *error) {
    if (file->is_undirected) {
        setup.blanket.rule = MBS_RULE_NEIGHBOURS;
        MBS_TRY(mbs_params_apply(mbs_setup_params_for_graph, &setup, settings, error));
    }
    mbs_history *history = nullptr;
    MBS_TRY(mbs_history_create(1, &history, error));
    MBS_TRY(mbs_experiment_resume(&setup, history, nullptr, experiment, error));
    (*experiment)->names = (const char *const *)file->names;
    (*experiment)->blanket.graph = file->graph;
    file->graph = (mbs_graph){};
    return MBS_OK;
}
