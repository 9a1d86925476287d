// The lifetime and accessors of mbs_py_object.
#include "binding.h"

#include "experiment/credit.h"

static bool record_progress(void *context, const char *task, double fraction) {
    mbs_py_call *call = context;
    g_strlcpy(call->label, task, sizeof call->label);
    call->fraction = fraction;
    return call->cancelled == 0;
}

mbs_progress mbs_py_get_progress(mbs_py_call *call) {
    return (mbs_progress){record_progress, call};
}

void mbs_py_set_text(mbs_py_object *object, const char *name, const char *text) {
    g_hash_table_insert(object->texts, g_strdup(name), g_strdup(text));
}

void mbs_py_set_json(mbs_py_object *object, const char *name, json_t *json) {
    g_hash_table_insert(object->texts, g_strdup(name), json_dumps(json, JSON_COMPACT));
    json_decref(json);
}

void mbs_py_add_array(mbs_py_object *object, mbs_array array) {
    g_array_append_val(object->arrays, array);
}

mbs_status mbs_py_load_setup(const char *source, mbs_py_strings settings, mbs_setup *setup, mbs_error *error) {
    MBS_TRY(mbs_setup_load(source, setup, error));
    const mbs_setup original = *setup;
    MBS_TRY(mbs_params_apply(mbs_setup_params, setup, settings, error));
    mbs_setup_update_credit(setup, &original);
    return mbs_setup_check(setup, error);
}

const char *mbs_py_get_version(void) {
    return MBS_VERSION;
}

const char *mbs_py_get_preset_name(size_t index) {
    return mbs_preset_get_name(index);
}

mbs_status mbs_py_create(mbs_py_call *call, mbs_py_object **object) {
    *object = calloc(1, sizeof **object);
    if (*object == nullptr) {
        return MBS_OUT_OF_MEMORY(&call->error);
    }
    (*object)->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    (*object)->arrays = g_array_new(FALSE, FALSE, sizeof(mbs_array));
    return MBS_OK;
}

void mbs_py_destroy(mbs_py_object *object) {
    if (object == nullptr) {
        return;
    }
    mbs_experiment_destroy(object->experiment);
    mbs_decoding_free(&object->decoding);
    mbs_sweep_destroy(object->sweep);
    mbs_agent_destroy(object->agent);
    mbs_soup_destroy(object->soup);
    mbs_soup_state_free(&object->state);
    mbs_tracks_free(&object->tracks);
    mbs_graph_file_free(&object->graph);
    mbs_series_files_free(&object->series);
    mbs_observation_files_free(&object->recordings);
    g_strfreev(object->names);
    g_free(object->run_path);
    g_hash_table_unref(object->texts);
    g_array_unref(object->arrays);
    mbs_arena_free(&object->arena);
    free(object);
}

const char *mbs_py_get_text(const mbs_py_object *object, const char *name) {
    return g_hash_table_lookup(object->texts, name);
}

bool mbs_py_get_array(const mbs_py_object *object, size_t index, mbs_array *array) {
    if (index >= object->arrays->len) {
        return false;
    }
    *array = g_array_index(object->arrays, mbs_array, index);
    return true;
}

mbs_status mbs_py_write_report(mbs_py_call *call, const mbs_py_object *object, const char *directory) {
    return object->write_report(object, directory, &call->error);
}
