// The targets for tables: graphs, tracks, series and states.
#include "core/fail.h"
#include "experiment/result.h"
#include "fuzz/targets.h"
#include "io/state_file.h"
#include "mbsoup/data_file.h"

#include <glib.h>
#include <string.h>

// Takes ownership of `history`, and of `graph` unless it is nullptr.
static mbs_status run_partition(mbs_history *history, mbs_graph *graph, char **names, mbs_error *error) {
    mbs_setup setup = mbs_setup_get_default();
    setup.blanket.internal = 1;
    g_strlcpy(setup.stages, "blanket, nesting", sizeof setup.stages);
    mbs_experiment *experiment = nullptr;
    MBS_TRY(mbs_experiment_resume(&setup, history, nullptr, &experiment, error));
    experiment->names = (const char *const *)names;
    if (graph != nullptr) {
        experiment->blanket.graph = *graph;
        *graph = (mbs_graph){};
    }
    const mbs_status status = mbs_experiment_run(experiment, nullptr, error);
    if (status == MBS_OK) {
        const mbs_partition *roles = &experiment->blanket.partition;
        g_assert_cmpuint(roles->particle_count, ==, g_strv_length(names));
        for (uint32_t i = 0; i < roles->particle_count; i++) {
            g_assert_true(isfinite(roles->score[i]));
        }
        json_decref(mbs_experiment_to_json(experiment));
    }
    mbs_experiment_destroy(experiment);
    return status;
}

static mbs_status read_graph(const char *path, mbs_graph_layout layout, mbs_error *error) {
    mbs_graph_file file;
    MBS_TRY(mbs_graph_file_read(path, layout, &file, error));
    mbs_history *history = nullptr;
    g_assert_true(mbs_history_create(1, &history, error) == MBS_OK);
    const mbs_status status = run_partition(history, &file.graph, file.names, error);
    mbs_graph_file_free(&file);
    return status;
}

mbs_status fuzz_graph(const char *path, mbs_error *error) {
    (void)read_graph(path, MBS_LAYOUT_EDGES, error);
    (void)read_graph(path, MBS_LAYOUT_SOURCE_ROWS, error);
    return read_graph(path, MBS_LAYOUT_AUTO, error);
}

static mbs_status read_tracks(const char *path, mbs_tracks_config config, mbs_error *error) {
    mbs_tracks tracks = {};
    MBS_TRY(mbs_tracks_read(path, &config, &tracks, error));
    const mbs_status status = run_partition(g_steal_pointer(&tracks.history), nullptr, tracks.names, error);
    mbs_tracks_free(&tracks);
    return status;
}

mbs_status fuzz_tracks(const char *path, mbs_error *error) {
    (void)read_tracks(path, (mbs_tracks_config){1, "8", MBS_ABSENCE_REJECT, .keypoint = "all"}, error);
    return read_tracks(path, mbs_setup_get_default().tracks, error);
}

// A form feed separates source and target; without one, the file is both.
mbs_status fuzz_series(const char *path, mbs_error *error) {
    g_autofree char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    const char *separator = strchr(text, '\f');
    if (separator != nullptr) {
        g_assert_true(g_file_set_contents(path, text, separator - text, nullptr));
        g_assert_true(g_file_set_contents("target.csv", separator + 1, -1, nullptr));
    }
    mbs_series_files files;
    MBS_TRY(mbs_series_files_read(path, separator != nullptr ? "target.csv" : path, &files, error));
    g_assert_cmpuint(files.source.frame_count, ==, files.target.frame_count);
    mbs_decode_config config = mbs_decode_get_default_config();
    config.before = config.after = 1;
    config.method = MBS_DECODE_BOTH;
    mbs_decoding decoding;
    const mbs_status status = mbs_decode_series(&files.source, &files.target, &config, &decoding, error);
    if (status == MBS_OK) {
        mbs_decoding_free(&decoding);
    }
    mbs_series_files_free(&files);
    return status;
}

mbs_status fuzz_state(const char *path, mbs_error *error) {
    mbs_soup_config config = mbs_soup_get_default_config();
    mbs_soup_state state;
    mbs_soup_state loaded;
    MBS_TRY(mbs_state_file_read(path, &config, 1, &state, error));
    g_assert_true(mbs_state_file_write("saved.csv", &state, nullptr, error) == MBS_OK);
    g_assert_true(mbs_state_file_read("saved.csv", &config, 1, &loaded, error) == MBS_OK);
    g_assert_cmpuint(loaded.particle_count, ==, state.particle_count);
    for (size_t i = 0; i < 2 * (size_t)state.particle_count; i++) {
        g_assert_cmpfloat(loaded.position[i], ==, state.position[i]);
        g_assert_cmpfloat(loaded.velocity[i], ==, state.velocity[i]);
    }
    mbs_soup *soup = nullptr;
    mbs_status status = mbs_soup_restore(&config, &state, &soup, error);
    if (status == MBS_OK) {
        status = mbs_soup_run(soup, 1, nullptr, nullptr, error);
    }
    mbs_soup_destroy(soup);
    mbs_soup_state_free(&loaded);
    mbs_soup_state_free(&state);
    return status;
}
