// The calls whose result is an mbs_experiment.
#include "binding.h"

#include "analysis/discovery/discovery.h"
#include "analysis/dmbd/dmbd.h"
#include "analysis/stage.h"
#include "experiment/result.h"
#include "io/graph/builder.h"
#include "pipeline/inputs.h"
#include "report/experiment.h"
#include "report/finding.h"

static mbs_status write_report(const mbs_py_object *object, const char *directory, mbs_error *error) {
    return mbs_experiment_report_write(object->experiment, directory, error);
}

static mbs_status publish_experiment(mbs_py_object *object, const char *notes) {
    const mbs_experiment *experiment = object->experiment;
    json_t *findings = json_array();
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        mbs_finding finding;
        if (mbs_stage_write_finding(experiment, stage, &finding)) {
            json_array_append_new(findings, json_pack("[s, o, o]", mbs_stage_get_title(stage),
                                                      mbs_json_encode_text(finding.headline),
                                                      mbs_json_encode_text(finding.detail)));
        }
    }
    mbs_py_set_json(object, "findings", findings);
    mbs_py_set_json(object, "json", mbs_experiment_to_json(experiment));
    mbs_py_set_text(object, "notes", notes);
    mbs_array array;
    for (size_t index = 0; mbs_experiment_get_array(experiment, index, &array); index++) {
        mbs_py_add_array(object, array);
    }
    object->write_report = write_report;
    return MBS_OK;
}

static mbs_status run_and_publish(mbs_py_call *call, mbs_py_object *object, const char *notes) {
    MBS_TRY(mbs_experiment_run(object->experiment, &(mbs_experiment_hooks){mbs_py_get_progress(call)}, &call->error));
    return publish_experiment(object, notes);
}

static mbs_status stage_report(void *, const mbs_experiment *experiment, const char *directory, mbs_error *error) {
    return mbs_experiment_report_write(experiment, directory, error);
}

mbs_status mbs_py_run(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                      uint64_t seed, const char *output_directory, uint64_t overwrite) {
    mbs_setup setup;
    MBS_TRY(mbs_py_load_setup(source, settings, &setup, &call->error));
    const char *const inputs[] = {source, nullptr};
    mbs_run_options options = mbs_run_get_default_options();
    options.seed = seed;
    options.output_directory = output_directory;
    options.overwrite = overwrite != 0;
    options.input_paths = inputs;
    options.progress = mbs_py_get_progress(call);
    options.on_result = stage_report;
    MBS_TRY(mbs_run_execute(&setup, &options, &object->experiment, &call->error));
    return publish_experiment(object, "");
}

mbs_status mbs_py_analyze(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, const char *path,
                          const double *positions, const double *states, const uint64_t shape[4],
                          mbs_py_strings names) {
    mbs_error *error = &call->error;
    const bool is_directory = path != nullptr && g_file_test(path, G_FILE_TEST_IS_DIR);
    if (is_directory || (path != nullptr && mbs_is_stored_run(path))) {
        g_autofree char *run_path = g_build_filename(path, is_directory ? MBS_RUN_FILE_NAME : nullptr, nullptr);
        object->run_path = g_canonicalize_filename(run_path, nullptr);
        MBS_TRY(mbs_experiment_create_from_run(run_path, settings, &object->experiment, error));
        return run_and_publish(call, object, "");
    }
    mbs_setup setup;
    MBS_TRY(mbs_setup_create_for_input(path != nullptr ? path : "tracks", mbs_setup_params_for_tracks, settings, &setup,
                                       error));
    if (path != nullptr) {
        MBS_TRY(mbs_tracks_read(path, &setup.tracks, &object->tracks, error));
    } else {
        const mbs_track_arrays arrays = {
            shape[0], (uint32_t)shape[1], (uint32_t)shape[2], (uint32_t)shape[3], positions, states, names};
        MBS_TRY(mbs_tracks_create(&arrays, &setup.tracks, &object->tracks, error));
    }
    MBS_TRY(mbs_experiment_create_from_tracks(setup, settings, &object->tracks, &object->experiment, error));
    return run_and_publish(call, object, object->tracks.notes);
}

static mbs_status add_entries(mbs_graph_builder *builder, const mbs_edge *entries, const double *weights,
                              size_t entry_count, mbs_py_strings names, mbs_error *error) {
    uint32_t node_count = 0;
    for (; names[node_count] != nullptr; node_count++) {
        if (mbs_graph_builder_add_node(builder, names[node_count]) != node_count) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "the node name '%.80s' is repeated", names[node_count]);
        }
    }
    for (size_t i = 0; i < entry_count; i++) {
        const mbs_edge entry = entries[i];
        if (entry.source >= node_count || entry.target >= node_count || !isfinite(weights[i])) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "the entry at (%u, %u) is out of range or not finite", entry.source,
                            entry.target);
        }
        const bool is_transposed = builder->layout == MBS_LAYOUT_TARGET_ROWS;
        mbs_graph_builder_add_edge(builder, is_transposed ? (mbs_edge){entry.target, entry.source} : entry, weights[i],
                                   false);
    }
    return MBS_OK;
}

mbs_status mbs_py_partition(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, uint64_t layout,
                            uint64_t is_undirected, const char *path, const mbs_edge *entries, const double *weights,
                            uint64_t entry_count, mbs_py_strings names) {
    mbs_error *error = &call->error;
    mbs_setup setup;
    MBS_TRY(mbs_setup_create_for_input(path != nullptr ? path : "graph", mbs_setup_params_for_graph, settings, &setup,
                                       error));
    if (path != nullptr) {
        MBS_TRY((is_undirected ? mbs_graph_file_read_undirected : mbs_graph_file_read)(path, (mbs_graph_layout)layout,
                                                                                       &object->graph, error));
    } else {
        [[gnu::cleanup(mbs_graph_builder_free)]] mbs_graph_builder builder = {
            "graph", (mbs_graph_layout)layout, is_undirected != 0, g_string_new(nullptr), .is_matrix = true};
        mbs_graph_builder_init(&builder);
        mbs_status status = add_entries(&builder, entries, weights, entry_count, names, error);
        status = status == MBS_OK ? mbs_graph_builder_finish(&builder, &object->graph, error) : status;
        object->graph.notes = g_string_free(builder.notes, FALSE);
        MBS_TRY(status);
    }
    g_strlcpy(setup.stages, "blanket", sizeof setup.stages);
    MBS_TRY(mbs_experiment_create_from_graph(setup, settings, &object->graph, &object->experiment, error));
    return run_and_publish(call, object, object->graph.notes);
}

mbs_status mbs_py_discover(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, uint64_t seed,
                           double interval, const char *roles_path, mbs_py_strings paths, const double *values,
                           const size_t *sample_counts, const uint64_t shape[2], mbs_py_strings names) {
    mbs_error *error = &call->error;
    mbs_setup setup;
    MBS_TRY(mbs_setup_create_for_input(paths != nullptr ? paths[0] : "series", mbs_setup_params_for_recordings,
                                       settings, &setup, error));
    mbs_observation_files *files = &object->recordings;
    const bool requires_graph = roles_path != nullptr || setup.blanket.internal_ids[0] != '\0';
    if (paths != nullptr) {
        MBS_TRY(mbs_observation_files_read(paths, &setup.tracks,
                                           requires_graph ? MBS_STAGE_CONFIG(&setup, discovery)->observables
                                                          : MBS_STAGE_CONFIG(&setup, dmbd)->observables,
                                           files, error));
    } else {
        files->names = g_strdupv((char **)names);
        files->are_tracks = shape[1] > 1;
        files->observations =
            (mbs_observations){g_strv_length(files->names),      (uint32_t)shape[1], shape[0], sample_counts, values,
                               (const char *const *)files->names};
    }
    if (interval != 0) {
        files->observations.interval = interval;
    }
    MBS_TRY(roles_path != nullptr ? mbs_observation_files_read_roles(roles_path, files, error) : MBS_OK);
    if (setup.stages[0] == '\0' && files->are_tracks && !requires_graph) {
        g_strlcpy(setup.stages, "dmbd", sizeof setup.stages);
    }
    MBS_TRY(mbs_discover(&setup, &files->observations, seed, &(mbs_experiment_hooks){mbs_py_get_progress(call)},
                         &object->experiment, error));
    return publish_experiment(object, files->notes != nullptr ? files->notes->str : "");
}
