// A model file's keys and shape.
#include "agents/demos/demo.h"
#include "core/settings.h"
#include "core/text.h"
#include "io/model/parts.h"
#include "io/text_file.h"

#include <string.h>

constexpr int MAX_MIB = 16;
constexpr int DEFAULT_STEPS = 16;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_agent_task, mbs_agent_task_free)

static const char *const keys[] = {"A",       "B",     "C",     "D",        "E",
                                   "a",       "b",     "d",     "states",   "outcomes",
                                   "actions", "steps", "depth", "policies", "observations",
                                   "taken",   "about", "T",     "V",        "U",
                                   nullptr};

static mbs_status check_keys(json_t *root, mbs_error *error) {
    if (!json_is_object(root)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a model must be a JSON object with the keys A, B, C and D");
    }
    const char *key;
    json_t *value;
    json_object_foreach(root, key, value) {
        if (g_strv_contains(keys, key)) {
            continue;
        }
        g_autofree char *escaped = g_strescape(key, nullptr);
        for (const char *const *known = keys; *known != nullptr; known++) {
            if (mbs_compute_edit_distance(key, *known) <= strlen(*known) / 3) {
                return MBS_FAIL(error, MBS_BAD_INPUT, "unknown key '%.64s'; did you mean '%s'?", escaped, *known);
            }
        }
        g_autofree char *all = g_strjoinv(", ", (char **)keys);
        return MBS_FAIL(error, MBS_BAD_INPUT, "unknown key '%.64s'; the keys are %s", escaped, all);
    }
    return MBS_OK;
}

static mbs_status count_parts(const mbs_model_source *source, const char *key, size_t *count, mbs_error *error) {
    json_t *entry = json_object_get(source->root, key);
    *count = source->factored ? json_array_size(entry) : 1;
    if (json_array_size(entry) == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s %s", key,
                        entry == nullptr ? "is missing" : "must be a list, and not empty");
    }
    if (*count > MBS_DISCRETE_MAX_PARTS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has %zu parts; the limit is %d", key, *count, MBS_DISCRETE_MAX_PARTS);
    }
    return MBS_OK;
}

static mbs_status get_part_length(const mbs_model_source *source, const char *key, size_t index, size_t count,
                                  size_t *length, mbs_error *error) {
    mbs_model_part part;
    MBS_TRY(mbs_model_get_part(source, key, index, count, &part, error));
    *length = json_array_size(part.json);
    return *length > 0 ? MBS_OK : MBS_FAIL(error, MBS_BAD_INPUT, "%s must be a list, and not empty", part.name);
}

// D gives the numbers of states, A those of outcomes, and B those of actions.
static mbs_status infer_sizes(mbs_model_source *source, mbs_error *error) {
    mbs_discrete_shape *shape = &source->shape;
    source->factored = json_is_array(json_array_get(json_object_get(source->root, "D"), 0));
    MBS_TRY(count_parts(source, "A", &source->modalities, error));
    MBS_TRY(count_parts(source, "D", &source->factors, error));
    for (size_t m = 0; m < source->modalities; m++) {
        MBS_TRY(get_part_length(source, "A", m, source->modalities, &shape->outcomes[m], error));
    }
    for (size_t f = 0; f < source->factors; f++) {
        mbs_model_part B;
        MBS_TRY(get_part_length(source, "D", f, source->factors, &shape->states[f], error));
        MBS_TRY(mbs_model_get_part(source, "B", f, source->factors, &B, error));
        json_t *innermost = json_array_get(json_array_get(B.json, 0), 0);
        shape->actions[f] = MAX(json_array_size(innermost), json_object_size(B.json));
    }
    return MBS_OK;
}

// Reads a length from `key`, or infers it from `list`. On entry `length` holds the default.
static mbs_status infer_length(json_t *root, const char *key, json_t *list, const char *list_name, size_t *length,
                               mbs_error *error) {
    json_t *given = json_object_get(root, key);
    const double number = json_number_value(given);
    if (given != nullptr && (number < 1 || number > MBS_DISCRETE_MAX_STEPS || number != floor(number))) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be an integer from 1 to %d", key, MBS_DISCRETE_MAX_STEPS);
    }
    if (list != nullptr && json_array_size(list) == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be a list, and not empty", list_name);
    }
    if (list != nullptr && given != nullptr && (size_t)number != json_array_size(list)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is %.0f, but %s has %zu items", key, number, list_name,
                        json_array_size(list));
    }
    *length = list != nullptr ? json_array_size(list) : given != nullptr ? (size_t)number : *length;
    return MBS_OK;
}

static mbs_status infer_lengths(mbs_model_source *source, mbs_error *error) {
    json_t *root = source->root;
    json_t *policies = source->spm_policies != nullptr ? source->spm_policies : json_object_get(root, "policies");
    mbs_discrete_shape *shape = &source->shape;
    shape->policies = json_array_size(policies);
    if (policies != nullptr && shape->policies == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "policies must be a list of lists of actions");
    }
    shape->steps = DEFAULT_STEPS;
    MBS_TRY(infer_length(root, "steps", json_object_get(root, "observations"), "observations", &shape->steps, error));
    shape->depth = shape->steps > 1;
    return infer_length(root, "depth", json_array_get(policies, 0), "policies[0]", &shape->depth, error);
}

static mbs_status read_task(json_t *root, mbs_agent_task *task, mbs_error *error) {
    mbs_model_source source = {root};
    MBS_TRY(check_keys(root, error));
    MBS_TRY(mbs_model_normalize(&source, error));
    MBS_TRY(infer_sizes(&source, error));
    MBS_TRY(infer_lengths(&source, error));
    MBS_TRY(mbs_discrete_create(&source.shape, &task->world, error));
    MBS_TRY(mbs_discrete_create(&source.shape, &task->model, error));
    MBS_TRY(mbs_model_read_names(&source, task, error));
    MBS_TRY(mbs_model_read_tables(&source, task, error));
    MBS_TRY(mbs_model_read_spm_policies(&source, task->model, error));
    return mbs_model_read_sequences(&source, task, error);
}

mbs_status mbs_model_parse(const char *text, mbs_agent_task **task, mbs_error *error) {
    *task = nullptr;
    json_error_t json_error;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &json_error);
    if (root == nullptr) {
        g_autofree char *cause = g_strescape(json_error.text, "\"");
        return MBS_FAIL(error, MBS_BAD_INPUT, "line %d, column %d is not JSON: %s", json_error.line, json_error.column,
                        cause);
    }
    g_autoptr(mbs_agent_task) result = g_new0(mbs_agent_task, 1);
    MBS_TRY(read_task(root, result, error));
    *task = g_steal_pointer(&result);
    return MBS_OK;
}

mbs_status mbs_model_file_read(const char *path, mbs_agent_task **task, mbs_error *error) {
    *task = nullptr;
    g_autofree char *text = nullptr;
    MBS_TRY(mbs_text_file_read(path, MAX_MIB, &text, error));
    const mbs_status status = mbs_model_parse(text, task, error);
    if (status != MBS_OK) {
        mbs_error_prefix(error, "%s", path);
    }
    return status;
}

mbs_status mbs_agent_setup_load(const char *name_or_path, mbs_agent_setup *setup, mbs_agent_task **task,
                                mbs_error *error) {
    *task = nullptr;
    *setup = (mbs_agent_setup){mbs_agent_kind_find(name_or_path), mbs_agent_default_config(), 1};
    if (setup->kind != nullptr) {
        return MBS_OK;
    }
    if (!g_file_test(name_or_path, G_FILE_TEST_EXISTS)) {
        g_autoptr(GString) known = g_string_new(nullptr);
        for (const mbs_agent_kind *const *kind = mbs_agent_kinds; *kind != nullptr; kind++) {
            g_string_append_printf(known, "%s%s", known->len > 0 ? ", " : "", (*kind)->name);
        }
        return MBS_FAIL(error, MBS_BAD_INPUT, "there is no agent or file '%.200s'; the agents are %s", name_or_path,
                        known->str);
    }
    MBS_TRY(mbs_model_file_read(name_or_path, task, error));
    setup->kind = &mbs_model_agent;
    setup->task = *task;
    return MBS_OK;
}

mbs_status mbs_agent_load(const char *name_or_path, uint64_t seed, const char *const *settings, mbs_agent **agent,
                          mbs_error *error) {
    *agent = nullptr;
    mbs_agent_setup setup;
    g_autoptr(mbs_agent_task) task = nullptr;
    MBS_TRY(mbs_agent_setup_load(name_or_path, &setup, &task, error));
    setup.seed = seed;
    MBS_TRY(mbs_params_apply(setup.kind->table, &setup.config, settings, error));
    MBS_TRY(mbs_agent_create(&setup, agent, error));
    (*agent)->work->name = task != nullptr ? mbs_path_get_stem(name_or_path) : nullptr;
    (*agent)->work->owned_task = g_steal_pointer(&task);
    return MBS_OK;
}
