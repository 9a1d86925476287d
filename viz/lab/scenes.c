// The registry of scene kinds, and opening a scene by name. Register a new kind here.
#include "core/fail.h"
#include "io/setup_seed.h"
#include "lab/alarms_scene.h"

#include <string.h>

extern const mbs_scene_kind mbs_protocell_scene_kind, mbs_soup_scene_kind, mbs_agent_scene_kind, mbs_flow_scene_kind;

const mbs_scene_kind *const mbs_scene_kinds[] = {
    &mbs_protocell_scene_kind, &mbs_soup_scene_kind, &mbs_alarms_scene_kind,
    &mbs_agent_scene_kind,     &mbs_flow_scene_kind, nullptr,
};

static mbs_status find_kind(const char *name, const mbs_scene_kind **found, mbs_error *error) {
    g_autoptr(GString) known_names = g_string_new(nullptr);
    for (const mbs_scene_kind *const *kind = mbs_scene_kinds; *kind != nullptr; kind++) {
        mbs_scene_info info;
        for (size_t i = 0; (*kind)->get_info(i, &info); i++) {
            if (strcmp(info.name, name) == 0) {
                *found = *kind;
                return MBS_OK;
            }
            g_string_append_printf(known_names, "%s%s", known_names->len > 0 ? ", " : "", info.name);
        }
    }
    if (!g_file_test(name, G_FILE_TEST_EXISTS)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "there is no scene or file '%s'; the scenes are %s", name,
                        known_names->str);
    }
    *found = &mbs_soup_scene_kind;
    for (const mbs_scene_kind *const *kind = mbs_scene_kinds; *kind != nullptr; kind++) {
        if ((*kind)->extension != nullptr && mbs_has_extension(name, (*kind)->extension)) {
            *found = *kind;
        }
    }
    return MBS_OK;
}

static mbs_status apply_settings(mbs_scene *scene, const char *const *settings, mbs_error *error) {
    for (; *settings != nullptr; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (g_strv_length(parts) != 2) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "a setting is KEY=VALUE, not '%s'", *settings);
        }
        const char *key = g_strstrip(parts[0]);
        g_autofree char *value =
            strcmp(key, MBS_PARAM_MODEL_KEY) == 0 ? g_strcompress(parts[1]) : g_strdup(g_strstrip(parts[1]));
        MBS_TRY(strcmp(key, "seed") == 0 ? mbs_token_parse_seed(value, &scene->seed, error)
                                         : mbs_params_set(scene->params, scene->values, key, value, error));
    }
    return MBS_OK;
}

mbs_status mbs_scene_open(const char *name, const char *const *settings, mbs_scene **scene, mbs_error *error) {
    const mbs_scene_kind *kind = nullptr;
    mbs_scene *result = nullptr;
    *scene = nullptr;
    MBS_TRY(find_kind(name, &kind, error));
    MBS_TRY(kind->create(name, &result, error));
    result->kind = kind;
    result->name = g_path_get_basename(name);
    result->source = g_strdup(name);
    result->seed = result->seedless ? result->seed : mbs_setup_read_seed(name, 1);
    mbs_status status = apply_settings(result, settings, error);
    if (status == MBS_OK) {
        status = kind->restart(result, error);
    }
    if (status != MBS_OK) {
        mbs_scene_close(result);
        return status;
    }
    *scene = result;
    return MBS_OK;
}

void mbs_scene_close(mbs_scene *scene) {
    if (scene != nullptr) {
        g_free(scene->name);
        g_free(scene->source);
        scene->kind->destroy(scene);
    }
}
