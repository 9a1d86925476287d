#include "experiment/result.h"

#include "core/json.h"
#include "experiment/registry.h"
#include "mbsoup/core.h"

#include <glib.h>

#include <string.h>

json_t *mbs_experiment_to_json(const mbs_experiment *experiment) {
    const bool simulated = experiment->state.particle_count > 0;
    json_t *result =
        json_pack("{s:s, s:o, s:o}", "version", MBS_VERSION, "name", mbs_json_encode_text(experiment->setup.name),
                  "seed", simulated ? json_integer((json_int_t)experiment->seed) : json_null());
    json_t *skipped = json_object();
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        const mbs_stage_outcome *outcome = &experiment->stage[stage];
        const mbs_stage_descriptor *descriptor = mbs_stages[stage];
        if (outcome->ran) {
            json_object_set_new(result, descriptor->json_key, descriptor->to_json(experiment));
        } else if (outcome->skipped[0] != '\0') {
            json_object_set_new(skipped, descriptor->json_key, mbs_json_encode_text(outcome->skipped));
        }
    }
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        if (experiment->stage[stage].ran && mbs_stages[stage]->add_fields != nullptr) {
            mbs_stages[stage]->add_fields(experiment, result);
        }
    }
    json_object_set_new(result, "skipped", skipped);
    json_object_set_new(result, "setup",
                        mbs_json_encode_settings(mbs_experiment_get_params(experiment), &experiment->setup));
    return result;
}

mbs_status mbs_experiment_format_json(const mbs_experiment *experiment, char **text, mbs_error *error) {
    json_auto_t *result = mbs_experiment_to_json(experiment);
    *text = json_dumps(result, JSON_INDENT(2));
    return *text != nullptr ? MBS_OK : MBS_OUT_OF_MEMORY(error);
}

bool mbs_experiment_get_array(const mbs_experiment *experiment, size_t index, mbs_array *array) {
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        const mbs_stage_descriptor *descriptor = mbs_stages[stage];
        if (!experiment->stage[stage].ran || descriptor->list_arrays == nullptr) {
            continue;
        }
        mbs_array arrays[MBS_MAX_STAGE_ARRAYS];
        const size_t count = descriptor->list_arrays(experiment, arrays);
        if (index < count) {
            *array = arrays[index];
            g_autofree char *name = g_strconcat(descriptor->name, ".", array->name, nullptr);
            array->name = g_intern_string(name);
            return true;
        }
        index -= count;
    }
    return false;
}

mbs_status mbs_experiment_find_array(const mbs_experiment *experiment, const char *name, mbs_array *array,
                                     mbs_error *error) {
    g_autoptr(GString) names = g_string_new(nullptr);
    mbs_array candidate;
    for (size_t i = 0; mbs_experiment_get_array(experiment, i, &candidate); i++) {
        if (strcmp(candidate.name, name) == 0) {
            *array = candidate;
            return MBS_OK;
        }
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", candidate.name);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "the result has no array '%.80s'; it has %s", name,
                    names->len > 0 ? names->str : "none");
}
