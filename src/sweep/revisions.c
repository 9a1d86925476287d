#include "sweep/revisions.h"

#include "core/fail.h"
#include "core/params.h"
#include "io/released_settings.h"

#include <string.h>

static json_t *get_setups(const mbs_sweep_plan *plan) {
    return json_object_get(plan->json, "setups");
}

// Returns {preset: settings} for each setup of `plan`.
static json_t *collect_defaults(const mbs_sweep_plan *plan, json_t *(*load_settings)(const char *preset)) {
    json_t *defaults = json_object();
    const char *name = nullptr;
    json_t *setup = nullptr;
    json_object_foreach(get_setups(plan), name, setup) {
        const char *preset = mbs_sweep_get_string(setup, "preset");
        json_object_set_new(defaults, preset, load_settings(preset));
    }
    return defaults;
}

mbs_sweep_revision *mbs_sweep_revision_create(json_t *record) {
    g_autofree char *checksum = mbs_sweep_hash_plan(json_object_get(record, "plan"));
    mbs_sweep_plan *plan = strcmp(checksum, mbs_sweep_get_string(record, "checksum")) == 0
                               ? mbs_sweep_plan_restore(json_object_get(record, "plan"))
                               : nullptr;
    if (plan == nullptr) {
        return nullptr;
    }
    json_t *numbers = json_object_get(record, "numbers");
    if (json_array_size(numbers) == plan->condition_count) {
        plan->condition_numbers = json_incref(numbers);
    }
    plan->defaults = json_object_get(record, "defaults") != nullptr
                         ? json_incref(json_object_get(record, "defaults"))
                         : collect_defaults(plan, mbs_load_released_settings);
    mbs_sweep_revision *revision = g_new(mbs_sweep_revision, 1);
    *revision = (mbs_sweep_revision){json_incref(record), plan, g_new0(size_t, plan->condition_count)};
    return revision;
}

void mbs_sweep_revision_destroy(void *revision) {
    mbs_sweep_revision *stored = revision;
    json_decref(stored->record);
    mbs_sweep_plan_destroy(stored->plan);
    g_free(stored->conditions);
    g_free(stored);
}

static json_t *pack_record(const json_t *plan_json, json_t *metadata) {
    g_autofree char *checksum = mbs_sweep_hash_plan(plan_json);
    return json_pack("{s:s, s:s, s:O, s:o}", "version", MBS_VERSION, "checksum", checksum, "about", metadata, "plan",
                     json_deep_copy(plan_json));
}

json_t *mbs_sweep_create_record(const mbs_sweep_plan *plan, size_t revision_number) {
    json_t *record = pack_record(plan->json, plan->metadata);
    json_object_set_new(record, "revision", json_integer((json_int_t)revision_number));
    json_object_set_new(record, "defaults", collect_defaults(plan, mbs_sweep_load_preset_settings));
    json_object_set(record, "numbers", plan->condition_numbers);
    return record;
}

json_t *mbs_sweep_create_released_record(const mbs_sweep_plan *plan) {
    g_autoptr(json_t) released = json_deep_copy(plan->json);
    const char *name = nullptr, *key = nullptr;
    json_t *setup = nullptr, *value = nullptr;
    json_object_foreach(json_object_get(released, "setups"), name, setup) {
        const char *preset = mbs_sweep_get_string(setup, "preset");
        g_autoptr(json_t) defaults = mbs_sweep_load_preset_settings(preset);
        json_t *settings = mbs_load_released_settings(preset);
        json_object_foreach(json_object_get(setup, "settings"), key, value) {
            if (json_object_get(settings, key) != nullptr && (!json_equal(value, json_object_get(defaults, key)) ||
                                                              json_object_get(plan->fixed_keys, key) != nullptr)) {
                json_object_set(settings, key, value);
            }
        }
        json_object_set_new(setup, "settings", settings);
    }
    return pack_record(released, plan->metadata);
}

// A setting that both plans leave at a default that has changed retains its stored value, so that
// new rows are comparable with the old.
static void adopt_stored_defaults(mbs_sweep_plan *plan, const mbs_sweep_plan *stored) {
    const char *name = nullptr, *key = nullptr;
    json_t *setup = nullptr, *value = nullptr;
    json_object_foreach(get_setups(plan), name, setup) {
        const char *preset = mbs_sweep_get_string(setup, "preset");
        const json_t *stored_defaults = json_object_get(stored->defaults, preset);
        const json_t *stored_setup = json_object_get(get_setups(stored), name);
        const mbs_sweep_config *config = g_hash_table_lookup(plan->setups, name);
        json_t *settings = json_object_get(setup, "settings");
        json_object_foreach(json_object_get(stored_setup, "settings"), key, value) {
            const json_t *current = json_object_get(settings, key);
            if (json_is_string(value) && !json_equal(value, current) &&
                json_object_get(plan->fixed_keys, key) == nullptr &&
                json_equal(value, json_object_get(stored_defaults, key)) &&
                json_equal(current, json_object_get(json_object_get(plan->defaults, preset), key)) &&
                mbs_params_set(config->table, config->values, key, json_string_value(value), nullptr) == MBS_OK) {
                json_object_set(settings, key, value);
            }
        }
    }
}

static const char *get_preset(const mbs_sweep_plan *plan, const json_t *settings) {
    return mbs_sweep_get_string(json_object_get(get_setups(plan), mbs_sweep_get_string(settings, "setup")), "preset");
}

// Returns a key of `settings` with another value in `other`. A key that `other` lacks, because its
// build had no such setting, must have its default.
static const char *find_changed_key(const mbs_sweep_plan *plan, json_t *settings, const json_t *other) {
    const json_t *defaults = json_object_get(plan->defaults, get_preset(plan, settings));
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(settings, key, value) {
        const json_t *expected = json_object_get(other, key);
        expected = expected != nullptr ? expected : json_object_get(defaults, key);
        if (strchr(key, '.') != nullptr && !json_equal(value, expected)) {
            return g_intern_string(key);
        }
    }
    return nullptr;
}

// The model comes first, because it determines which settings exist.
static mbs_status load_model(const json_t *settings, const mbs_sweep_config *config, mbs_error *error) {
    const char *text = json_string_value(json_object_get(settings, MBS_PARAM_MODEL_KEY));
    return text != nullptr ? mbs_params_set(config->table, config->values, MBS_PARAM_MODEL_KEY, text, error) : MBS_OK;
}

// A model's text includes its parameters' values, so the texts are compared at the condition's values.
static bool has_same_equations(const mbs_sweep_plan *plan, size_t condition, json_t *actual, const json_t *expected) {
    const char *expected_text = mbs_sweep_get_string(expected, MBS_PARAM_MODEL_KEY);
    if (strcmp(mbs_sweep_get_string(actual, MBS_PARAM_MODEL_KEY), expected_text) == 0) {
        return true;
    }
    const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
    g_autofree void *values = config.values;
    g_autofree char *actual_model = mbs_params_format_model(config.table, values);
    bool is_loaded = expected_text[0] != '\0' && load_model(expected, &config, nullptr) == MBS_OK;
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(actual, key, value) {
        if (is_loaded && g_str_has_prefix(key, MBS_PARAM_MODEL_KEY ".")) {
            is_loaded = mbs_params_set(config.table, values, key, mbs_sweep_get_string(actual, key), nullptr) == MBS_OK;
        }
    }
    g_autofree char *expected_model = mbs_params_format_model(config.table, values);
    return is_loaded && g_strcmp0(actual_model, expected_model) == 0;
}

// Returns the name of a setting in which two conditions differ, or nullptr.
static const char *compare_conditions(const mbs_sweep_plan *plan, size_t condition, const mbs_sweep_plan *stored,
                                      size_t stored_condition) {
    g_autoptr(json_t) actual = mbs_sweep_plan_get_settings(plan, condition);
    g_autoptr(json_t) expected = mbs_sweep_plan_get_settings(stored, stored_condition);
    if (strcmp(get_preset(plan, actual), get_preset(stored, expected)) != 0) {
        return "setup";
    }
    if (!has_same_equations(plan, condition, actual, expected)) {
        return "the text of [model]";
    }
    const char *key = find_changed_key(plan, actual, expected);
    return key != nullptr ? key : find_changed_key(stored, expected, actual);
}

// Joins the labels of a condition on the axes that `other` also has, in a canonical order.
static char *format_shared_labels(const mbs_sweep_plan *plan, size_t condition, const mbs_sweep_plan *other) {
    g_autoptr(json_t) labels = json_object();
    for (const mbs_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        for (size_t a = 0; a < other->axis_count; a++) {
            if (strcmp(axis->name, other->axes[a].name) == 0) {
                const char *label = mbs_sweep_axis_get_label(axis, mbs_sweep_axis_get_level(axis, condition));
                json_object_set_new(labels, axis->name, json_string(label));
            }
        }
    }
    return mbs_sweep_hash_plan(labels);
}

// Returns nullptr, or what prevents a stored condition from being found in `plan`.
static const char *map_conditions(const mbs_sweep_plan *plan, const mbs_sweep_revision *revision) {
    const mbs_sweep_plan *stored = revision->plan;
    if (json_equal(plan->json, stored->json)) {
        for (size_t condition = 0; condition < stored->condition_count; condition++) {
            revision->conditions[condition] = condition;
        }
        return nullptr;
    }
    g_autoptr(json_t) candidates_by_labels = json_object();
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        g_autofree char *labels = format_shared_labels(plan, condition, stored);
        if (json_object_get(candidates_by_labels, labels) == nullptr) {
            json_object_set_new(candidates_by_labels, labels, json_array());
        }
        json_array_append_new(json_object_get(candidates_by_labels, labels), json_integer((json_int_t)condition));
    }
    for (size_t condition = 0; condition < stored->condition_count; condition++) {
        g_autofree char *labels = format_shared_labels(stored, condition, plan);
        json_t *candidates = json_object_get(candidates_by_labels, labels);
        const char *difference = "[vary]";
        for (size_t i = 0; i < json_array_size(candidates) && difference != nullptr; i++) {
            revision->conditions[condition] = (size_t)json_integer_value(json_array_get(candidates, i));
            difference = compare_conditions(plan, revision->conditions[condition], stored, condition);
            if (difference == nullptr) {
                json_array_remove(candidates, i);
            }
        }
        if (difference != nullptr) {
            return difference;
        }
    }
    return nullptr;
}

static const char *find_difference(const mbs_sweep_plan *plan, const mbs_sweep_revision *revision) {
    if (plan->keep_runs != revision->plan->keep_runs) {
        return "keep_runs";
    }
    return mbs_sweep_plan_contains_seeds(plan, revision->plan) ? map_conditions(plan, revision) : "seeds";
}

// Stored conditions retain their numbers, and the others follow in order.
static void number_conditions(mbs_sweep_plan *plan, const mbs_sweep_revision *latest) {
    g_autofree size_t *numbers = g_new0(size_t, plan->condition_count);
    size_t max_number = 0;
    for (size_t condition = 0; condition < latest->plan->condition_count; condition++) {
        const size_t number = mbs_sweep_plan_get_condition_number(latest->plan, condition);
        numbers[latest->conditions[condition]] = number;
        max_number = MAX(max_number, number);
    }
    json_decref(plan->condition_numbers);
    plan->condition_numbers = json_array();
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        const size_t number = numbers[condition] > 0 ? numbers[condition] : ++max_number;
        json_array_append_new(plan->condition_numbers, json_integer((json_int_t)number));
    }
}

mbs_status mbs_sweep_merge_revisions(mbs_sweep_plan *plan, const GPtrArray *revisions, mbs_error *error) {
    json_decref(plan->defaults);
    plan->defaults = collect_defaults(plan, mbs_sweep_load_preset_settings);
    for (guint i = 0; i < revisions->len; i++) {
        adopt_stored_defaults(plan, ((const mbs_sweep_revision *)revisions->pdata[i])->plan);
    }
    for (guint i = 0; i < revisions->len; i++) {
        const char *difference = find_difference(plan, revisions->pdata[i]);
        if (difference != nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "holds a different sweep (they differ in %s); a sweep may only gain seeds and values, "
                            "so list the stored ones too, or choose another output directory",
                            difference);
        }
    }
    if (revisions->len > 0) {
        number_conditions(plan, revisions->pdata[revisions->len - 1]);
    }
    return MBS_OK;
}

uint64_t mbs_sweep_revision_map_row(const mbs_sweep_revision *revision, const mbs_sweep_plan *plan, uint64_t row) {
    const mbs_sweep_plan *stored = revision->plan;
    if (row >= stored->row_count) {
        return UINT64_MAX;
    }
    const uint64_t seed = mbs_sweep_plan_get_seed(stored, row / stored->condition_count);
    return mbs_sweep_plan_find_seed(plan, seed) * plan->condition_count +
           revision->conditions[row % stored->condition_count];
}

mbs_status mbs_sweep_revision_load_setups(const mbs_sweep_revision *revision, mbs_sweep_plan *plan, mbs_error *error) {
    const char *name = nullptr, *key = nullptr;
    json_t *setup = nullptr, *text = nullptr;
    json_object_foreach(get_setups(revision->plan), name, setup) {
        const char *preset = mbs_sweep_get_string(setup, "preset");
        MBS_TRY(mbs_sweep_plan_add_setup(plan, name, preset, nullptr, error));
        const mbs_sweep_config *config = g_hash_table_lookup(plan->setups, name);
        json_t *settings = json_object_get(setup, "settings");
        MBS_TRY(load_model(settings, config, error));
        json_object_foreach(settings, key, text) {
            MBS_TRY(mbs_params_set(config->table, config->values, key, mbs_sweep_get_string(settings, key), error));
        }
    }
    return MBS_OK;
}
