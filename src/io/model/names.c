// A model's names, and the sequences that refer to them. Missing names are generated.
#include "io/model/parts.h"

#include <string.h>

constexpr int MAX_NAME_LENGTH = 64;

static mbs_status check_names(const mbs_model_part *part, size_t size, mbs_error *error) {
    if (json_array_size(part->json) != size) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be a list of %zu names, to match the tables", part->name, size);
    }
    for (size_t i = 0; i < size; i++) {
        const char *name = json_string_value(json_array_get(part->json, i));
        bool valid = name != nullptr && name[0] != '\0' && g_utf8_strlen(name, -1) <= MAX_NAME_LENGTH;
        for (const char *cursor = name; valid && *cursor != '\0'; cursor = g_utf8_next_char(cursor)) {
            valid = !g_unichar_iscntrl(g_utf8_get_char(cursor));
        }
        if (!valid) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s[%zu] must be one line of 1 to %d characters", part->name, i,
                            MAX_NAME_LENGTH);
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(name, json_string_value(json_array_get(part->json, earlier))) == 0) {
                return MBS_FAIL(error, MBS_BAD_INPUT, "%s has '%s' twice", part->name, name);
            }
        }
    }
    return MBS_OK;
}

// Reads the names of all parts, concatenated. `key` is a plural, such as "states".
static mbs_status read_names(const mbs_model_source *source, const char *key, const size_t *sizes, size_t parts,
                             char ***names, mbs_error *error) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (size_t index = 0; index < parts; index++) {
        mbs_model_part part;
        MBS_TRY(mbs_model_get_part(source, key, index, parts, &part, error));
        MBS_TRY(part.json != nullptr ? check_names(&part, sizes[index], error) : MBS_OK);
        for (size_t i = 0; i < sizes[index]; i++) {
            const int singular = (int)strlen(key) - 1;
            g_autofree char *numbered = parts > 1 ? g_strdup_printf("%.*s %zu.%zu", singular, key, index + 1, i + 1)
                                                  : g_strdup_printf("%.*s %zu", singular, key, i + 1);
            g_strv_builder_add(list, part.json != nullptr ? json_string_value(json_array_get(part.json, i)) : numbered);
        }
    }
    *names = g_strv_builder_end(list);
    return MBS_OK;
}

mbs_status mbs_model_read_names(const mbs_model_source *source, mbs_agent_task *task, mbs_error *error) {
    const mbs_discrete_model *model = task->world;
    const mbs_discrete_shape *shape = &model->shape;
    g_auto(GStrv) actions = nullptr;
    MBS_TRY(read_names(source, "states", shape->states, model->factors, &task->states, error));
    MBS_TRY(read_names(source, "outcomes", shape->outcomes, model->modalities, &task->outcomes, error));
    MBS_TRY(read_names(source, "actions", shape->actions, model->factors, &actions, error));
    task->actions = g_new0(char *, model->actions + 1);
    for (size_t joint = 0; joint < model->actions; joint++) {
        GString *name = g_string_new(nullptr);
        for (size_t f = 0, first = 0; f < model->factors; first += shape->actions[f++]) {
            if (shape->actions[f] > 1 || (model->actions == 1 && f == 0)) {
                g_string_append_printf(name, "%s%s", name->len > 0 ? " + " : "",
                                       actions[first + mbs_discrete_unravel_index(shape->actions, joint, f)]);
            }
        }
        task->actions[joint] = g_string_free(name, FALSE);
    }
    return MBS_OK;
}

// Finds a name's index. Numbers are rejected as ambiguous: MATLAB is 1-based and Python 0-based.
static mbs_status find_name(json_t *json, char *const *names, size_t count, uint32_t *index, mbs_error *error) {
    const char *name = json_string_value(json);
    for (*index = 0; name != nullptr && *index < count; ++*index) {
        if (strcmp(names[*index], name) == 0) {
            return MBS_OK;
        }
    }
    g_autofree char *given = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT);
    g_autoptr(GString) known = g_string_new(nullptr);
    for (size_t i = 0; i < count && i < 8; i++) {
        g_string_append_printf(known, "%s\"%s\"", i > 0 ? ", " : "", names[i]);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%.64s is not one of the names %s%s", given != nullptr ? given : "nothing",
                    known->str, count > 8 ? " and so on" : "");
}

static mbs_status read_actions(json_t *list, const mbs_agent_task *task, size_t count, uint32_t *actions,
                               mbs_error *error) {
    if (json_array_size(list) != count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "expected a list of %zu actions", count);
    }
    for (size_t i = 0; i < count; i++) {
        MBS_TRY(find_name(json_array_get(list, i), task->actions, task->world->actions, &actions[i], error));
    }
    return MBS_OK;
}

static mbs_status read_outcomes(const mbs_model_source *source, json_t *json, const mbs_agent_task *task,
                                int32_t *outcomes, mbs_error *error) {
    const size_t *sizes = source->shape.outcomes;
    const bool is_list = json_is_array(json) || (source->modalities > 1 && !json_is_null(json));
    if (is_list && json_array_size(json) != source->modalities) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "expected a list of %zu outcomes, one per modality", source->modalities);
    }
    for (size_t m = 0, first = 0; m < source->modalities; first += sizes[m++]) {
        json_t *item = is_list ? json_array_get(json, m) : json;
        uint32_t outcome = 0;
        MBS_TRY(json_is_null(item) ? MBS_OK : find_name(item, task->outcomes + first, sizes[m], &outcome, error));
        outcomes[m] = json_is_null(item) ? MBS_DISCRETE_UNOBSERVED : (int32_t)outcome;
    }
    return MBS_OK;
}

static mbs_status read_observations(const mbs_model_source *source, json_t *observations, mbs_agent_task *task,
                                    mbs_error *error) {
    const size_t steps = source->shape.steps;
    task->observations = g_new0(int32_t, steps * source->modalities);
    task->actions_taken = g_new0(uint32_t, steps);
    for (size_t step = 0; step < steps; step++) {
        if (read_outcomes(source, json_array_get(observations, step), task,
                          task->observations + step * source->modalities, error) != MBS_OK) {
            mbs_error_prefix(error, "observations[%zu]", step);
            return MBS_BAD_INPUT;
        }
    }
    json_t *actions_taken = json_object_get(source->root, "taken");
    if ((actions_taken != nullptr || task->world->actions > 1) &&
        read_actions(actions_taken, task, steps - 1, task->actions_taken, error) != MBS_OK) {
        mbs_error_prefix(error, "taken, the actions between the observations");
        return MBS_BAD_INPUT;
    }
    return MBS_OK;
}

mbs_status mbs_model_read_sequences(const mbs_model_source *source, mbs_agent_task *task, mbs_error *error) {
    json_t *policies = json_object_get(source->root, "policies");
    const size_t depth = source->shape.depth;
    for (size_t k = 0; k < json_array_size(policies); k++) {
        if (read_actions(json_array_get(policies, k), task, depth, task->model->policies + k * depth, error) !=
            MBS_OK) {
            mbs_error_prefix(error, "policies[%zu]", k);
            return MBS_BAD_INPUT;
        }
    }
    json_t *observations = json_object_get(source->root, "observations");
    if (observations == nullptr && json_object_get(source->root, "taken") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "'taken' requires 'observations'");
    }
    return observations != nullptr ? read_observations(source, observations, task, error) : MBS_OK;
}
