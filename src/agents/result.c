#include "agents/result.h"

#include "agents/demos/demo.h"
#include "core/json.h"
#include "mbsoup/core.h"

#include <glib.h>

static json_t *series_to_json(const mbs_agent_series *series) {
    if (series->width == 1) {
        return mbs_json_encode_numbers(series->values, series->rows);
    }
    json_t *rows = json_array();
    for (size_t row = 0; row < series->rows; row++) {
        json_array_append_new(rows, mbs_json_encode_numbers(series->values + row * series->width, series->width));
    }
    return rows;
}

static json_t *names_to_json(char *const *names) {
    json_t *list = json_array();
    for (; *names != nullptr; names++) {
        json_array_append_new(list, mbs_json_encode_text(*names));
    }
    return list;
}

json_t *mbs_agent_build_json(const mbs_agent *agent, const char *name, bool include_series) {
    const mbs_agent_setup *setup = &agent->setup;
    json_t *fields = json_pack("{s:o}", "summary", mbs_json_encode_text(agent->headline));
    for (size_t i = 0; i < agent->measure_count; i++) {
        mbs_json_set_number(fields, agent->measures[i].name, agent->measures[i].value);
    }
    if (setup->task != nullptr) {
        json_object_set_new(fields, "states", names_to_json(setup->task->states));
        json_object_set_new(fields, "outcomes", names_to_json(setup->task->outcomes));
        json_object_set_new(fields, "actions", names_to_json(setup->task->actions));
    }
    for (size_t i = 0; i < agent->series_count && include_series; i++) {
        if (!agent->series[i].display_only) {
            json_object_set_new(fields, agent->series[i].name, series_to_json(&agent->series[i]));
        }
    }
    return json_pack("{s:s, s:o, s:I, s:o, s:o}", "version", MBS_VERSION, "name", mbs_json_encode_text(name), "seed",
                     (json_int_t)setup->seed, "agent", fields, "setup",
                     mbs_json_encode_settings(setup->kind->table, &setup->config));
}

mbs_status mbs_agent_format_json(const mbs_agent *agent, char **text, mbs_error *error) {
    const char *name = agent->work->name != nullptr ? agent->work->name : agent->setup.kind->name;
    json_auto_t *result = mbs_agent_build_json(agent, name, true);
    *text = json_dumps(result, JSON_COMPACT);
    return *text != nullptr ? MBS_OK : MBS_OUT_OF_MEMORY(error);
}

bool mbs_agent_get_array(const mbs_agent *agent, size_t index, mbs_array *array) {
    for (size_t i = 0; i < agent->series_count; i++) {
        const mbs_agent_series *series = &agent->series[i];
        if (!series->display_only && index-- == 0) {
            *array = (mbs_array){.name = series->name,
                                 .type = MBS_FLOAT64,
                                 .data = series->values,
                                 .rank = series->width == 1 ? 1 : 2,
                                 .shape = {series->rows, series->width}};
            return true;
        }
    }
    return false;
}

mbs_status mbs_agent_find_array(const mbs_agent *agent, const char *name, mbs_array *array, mbs_error *error) {
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; mbs_agent_get_array(agent, i, array); i++) {
        if (strcmp(array->name, name) == 0) {
            return MBS_OK;
        }
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", array->name);
    }
    *array = (mbs_array){};
    return MBS_FAIL(error, MBS_BAD_INPUT, "there is no array '%.64s'; the arrays are [%s]", name, names->str);
}
