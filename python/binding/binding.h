// The C side of the Python package: one object type that holds any input and its result.
// python/mbsoup/_native.py passes integers as uint64_t and lists as nullptr-terminated string arrays.
#pragma once

#include "core/arena.h"
#include "core/fail.h"
#include "core/json.h"
#include "core/settings.h"
#include "mbsoup/mbsoup.h"
#include "pipeline/observations_file.h"

#include <glib.h>

// Python polls this while the call runs on another thread. _native.py mirrors it.
typedef struct mbs_py_call {
    _Atomic double fraction;
    _Atomic int32_t cancelled;
    char label[64];
    mbs_error error;
} mbs_py_call;

typedef struct mbs_py_object mbs_py_object;

struct mbs_py_object {
    GHashTable *texts; // "json", "findings", "notes", "table" and "names"
    GArray *arrays;    // of mbs_array
    mbs_arena arena;
    mbs_status (*write_report)(const mbs_py_object *object, const char *directory, mbs_error *error);

    // The fields that the constructor did not set are zero.
    char **names;
    char *run_path;
    mbs_tracks tracks;
    mbs_graph_file graph;
    mbs_series_files series;
    mbs_observation_files recordings;
    mbs_experiment *experiment;
    mbs_decode_config decode_config;
    mbs_decoding decoding;
    mbs_sweep *sweep;
    mbs_agent *agent;
    mbs_soup *soup;
    mbs_soup_state state;
};

typedef const char *const *mbs_py_strings;

// object.c
mbs_progress mbs_py_get_progress(mbs_py_call *call);
void mbs_py_set_text(mbs_py_object *object, const char *name, const char *text);
void mbs_py_set_json(mbs_py_object *object, const char *name, json_t *json); // takes the reference
void mbs_py_add_array(mbs_py_object *object, mbs_array array);
mbs_status mbs_py_load_setup(const char *source, mbs_py_strings settings, mbs_setup *setup, mbs_error *error);
MBS_API const char *mbs_py_get_version(void);
MBS_API const char *mbs_py_get_preset_name(size_t index);
MBS_API mbs_status mbs_py_create(mbs_py_call *call, mbs_py_object **object);
MBS_API void mbs_py_destroy(mbs_py_object *object);
MBS_API const char *mbs_py_get_text(const mbs_py_object *object, const char *name);
MBS_API bool mbs_py_get_array(const mbs_py_object *object, size_t index, mbs_array *array);
MBS_API mbs_status mbs_py_write_report(mbs_py_call *call, const mbs_py_object *object, const char *directory);

// experiments.c. Each takes either a path or the arrays that follow it.
MBS_API mbs_status mbs_py_run(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                              uint64_t seed, const char *output_directory, uint64_t overwrite);
// `shape` is frames, particles, dimensions and states.
MBS_API mbs_status mbs_py_analyze(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, const char *path,
                                  const double *positions, const double *states, const uint64_t shape[4],
                                  mbs_py_strings names);
// `entries` are a matrix's rows and columns.
MBS_API mbs_status mbs_py_partition(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, uint64_t layout,
                                    uint64_t is_undirected, const char *path, const mbs_edge *entries,
                                    const double *weights, uint64_t entry_count, mbs_py_strings names);
// `shape` is recordings and states.
MBS_API mbs_status mbs_py_discover(mbs_py_call *call, mbs_py_object *object, mbs_py_strings settings, uint64_t seed,
                                   double interval, const char *roles_path, mbs_py_strings paths, const double *values,
                                   const size_t *sample_counts, const uint64_t shape[2], mbs_py_strings names);

// results.c
MBS_API mbs_status mbs_py_decode(mbs_py_call *call, mbs_py_object *object, const char *source_path,
                                 const char *target_path, mbs_py_strings settings);
MBS_API mbs_status mbs_py_sweep(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                                const char *output_directory);
MBS_API mbs_status mbs_py_run_agent(mbs_py_call *call, mbs_py_object *object, const char *source,
                                    mbs_py_strings settings, uint64_t seed);

// frames.c: adds the arrays frames.indices, frames.positions and frames.states.
MBS_API mbs_status mbs_py_load_frames(mbs_py_call *call, mbs_py_object *object);

// soup.c
MBS_API mbs_status mbs_py_create_soup(mbs_py_call *call, mbs_py_object *object, const char *source,
                                      mbs_py_strings settings, uint64_t seed);
MBS_API mbs_status mbs_py_step_soup(mbs_py_call *call, mbs_py_object *object, uint64_t frame_count);
