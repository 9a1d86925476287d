#include "sweep/plan.h"

#include "core/fail.h"
#include "core/params.h"
#include "core/text.h"

#include <string.h>

static void free_config(void *config) {
    g_free(((mbs_sweep_config *)config)->values);
    g_free(config);
}

mbs_sweep_plan *mbs_sweep_plan_create(void) {
    mbs_sweep_plan *plan = g_new0(mbs_sweep_plan, 1);
    plan->json = json_pack("{s:[], s:b, s:[], s:{}}", "seeds", "keep_runs", 0, "axes", "setups");
    plan->metadata = json_pack("{s:{}}", "show");
    plan->fixed_keys = json_object();
    plan->setups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_config);
    return plan;
}

void mbs_sweep_plan_destroy(mbs_sweep_plan *plan) {
    json_decref(plan->json);
    json_decref(plan->metadata);
    json_decref(plan->fixed_keys);
    json_decref(plan->defaults);
    json_decref(plan->condition_numbers);
    g_hash_table_unref(plan->setups);
    g_free(plan->source_directory);
    g_free(plan);
}

const char *mbs_sweep_get_string(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text != nullptr ? text : "";
}

char *mbs_sweep_hash_plan(const json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text != nullptr ? text : "", -1);
    free(text);
    return checksum;
}

mbs_status mbs_sweep_plan_add_setup(mbs_sweep_plan *plan, const char *name, const char *name_or_path,
                                    const char *directory, mbs_error *error) {
    if (g_hash_table_contains(plan->setups, name)) {
        return MBS_OK;
    }
    if (g_hash_table_size(plan->setups) == MBS_SWEEP_MAX_SETUPS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a sweep can have at most %d setups", MBS_SWEEP_MAX_SETUPS);
    }
    mbs_sweep_config config = {};
    MBS_TRY(mbs_sweep_config_load(name_or_path, directory, &config, error));
    g_hash_table_insert(plan->setups, g_strdup(name), g_memdup2(&config, sizeof config));
    json_object_set_new(json_object_get(plan->json, "setups"), name, json_pack("{s:s}", "preset", config.preset));
    return MBS_OK;
}

// Free the copy's `values` with g_free.
static mbs_sweep_config copy_setup(const mbs_sweep_plan *plan, const char *name) {
    mbs_sweep_config copy = *(const mbs_sweep_config *)g_hash_table_lookup(plan->setups, name);
    copy.values = g_memdup2(copy.values, copy.size);
    return copy;
}

static void add_formatted_setting(const mbs_param *param, const void *values, json_t *settings) {
    char text[MBS_PARAM_TEXT_SIZE];
    mbs_param_format(param, values, text);
    json_object_set_new(settings, param->key, json_string(text));
}

mbs_status mbs_sweep_plan_normalize_setting(const mbs_sweep_plan *plan, const char *key, const char *text,
                                            json_t *settings, mbs_error *error) {
    const char *name = nullptr;
    json_t *setup_json = nullptr;
    json_object_foreach(json_object_get(plan->json, "setups"), name, setup_json) {
        const mbs_sweep_config trial = copy_setup(plan, name);
        g_autofree void *values = trial.values;
        mbs_param param;
        MBS_TRY(mbs_params_find_active(trial.table, values, key, &param, error));
        MBS_TRY(mbs_params_set(trial.table, values, key, text, error));
        add_formatted_setting(&param, values, settings);
    }
    return MBS_OK;
}

mbs_status mbs_sweep_plan_set(mbs_sweep_plan *plan, const char *key, const char *text, bool override_levels,
                              mbs_error *error) {
    g_autofree char *lower = g_ascii_strdown(key, -1);
    json_object_set_new(plan->fixed_keys, lower, json_true());
    size_t index = 0;
    json_t *member = nullptr;
    json_array_foreach(json_object_get(plan->json, "axes"), index, member) {
        if (strcmp(mbs_sweep_get_string(member, "name"), lower) == 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is varied, so it cannot also be fixed", lower);
        }
        const json_t *levels = json_object_get(member, "levels");
        for (size_t level = 0; override_levels && level < json_array_size(levels); level++) {
            json_object_del(json_object_get(json_array_get(levels, level), "set"), lower);
        }
    }
    const char *name = nullptr;
    json_object_foreach(json_object_get(plan->json, "setups"), name, member) {
        const mbs_sweep_config *config = g_hash_table_lookup(plan->setups, name);
        MBS_TRY(mbs_params_set(config->table, config->values, key, text, error));
    }
    return MBS_OK;
}

static json_t *format_settings(const mbs_sweep_config *config) {
    json_t *settings = json_object();
    g_autofree char *model = mbs_params_format_model(config->table, config->values);
    if (model != nullptr) {
        json_object_set_new(settings, MBS_PARAM_MODEL_KEY, json_string(model));
    }
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(config->table, config->values, i, &param); i++) {
        // The about.* settings are documentation, and do not affect results.
        if (!g_str_has_prefix(param.key, "about.")) {
            add_formatted_setting(&param, config->values, settings);
        }
    }
    return settings;
}

json_t *mbs_sweep_load_preset_settings(const char *preset) {
    mbs_sweep_config config = {};
    json_t *settings =
        mbs_sweep_config_load(preset, nullptr, &config, nullptr) == MBS_OK ? format_settings(&config) : json_object();
    g_free(config.values);
    return settings;
}

static mbs_status record_setups(mbs_sweep_plan *plan, mbs_error *error) {
    const char *name = nullptr;
    json_t *setup_json = nullptr;
    json_object_foreach(json_object_get(plan->json, "setups"), name, setup_json) {
        const mbs_sweep_config *config = g_hash_table_lookup(plan->setups, name);
        if (plan->keep_runs && !config->subject->supports_run_files) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "keep_runs is not supported for %s, which has no run files", name);
        }
        json_object_set_new(setup_json, "settings", format_settings(config));
    }
    return MBS_OK;
}

static mbs_status count_conditions(mbs_sweep_plan *plan, mbs_error *error) {
    const json_t *axes = json_object_get(plan->json, "axes");
    if (json_array_size(axes) > MBS_SWEEP_MAX_AXES) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a sweep can have at most %d entries under [vary]", MBS_SWEEP_MAX_AXES);
    }
    plan->axis_count = json_array_size(axes);
    plan->condition_count = 1;
    for (size_t a = plan->axis_count; a-- > 0;) {
        const json_t *axis = json_array_get(axes, a);
        const json_t *levels = json_object_get(axis, "levels");
        plan->axes[a] = (mbs_sweep_axis){mbs_sweep_get_string(axis, "name"), levels, json_array_size(levels),
                                         plan->condition_count, json_is_true(json_object_get(axis, "numeric"))};
        plan->condition_count *= json_array_size(levels);
        if (plan->condition_count == 0 || plan->condition_count > MBS_SWEEP_MAX_CONDITIONS) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "a sweep can have at most %d combinations of values; split it",
                            MBS_SWEEP_MAX_CONDITIONS);
        }
    }
    return MBS_OK;
}

static uint64_t get_range_bound(const json_t *range, size_t bound) {
    return (uint64_t)json_integer_value(json_array_get(range, bound));
}

static mbs_status count_rows(mbs_sweep_plan *plan, mbs_error *error) {
    size_t index = 0;
    json_t *range = nullptr;
    plan->seed_count = 0;
    json_array_foreach(json_object_get(plan->json, "seeds"), index, range) {
        plan->seed_count += get_range_bound(range, 1) - get_range_bound(range, 0) + 1;
    }
    if (plan->seed_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "sweep.seeds is missing; add a line such as 'seeds = 1..100' under [sweep]");
    }
    if (plan->seed_count > MBS_SWEEP_MAX_ROWS / plan->condition_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a sweep can have at most %d experiments, and this has %.10g; split it",
                        MBS_SWEEP_MAX_ROWS, (double)plan->seed_count * (double)plan->condition_count);
    }
    plan->row_count = plan->seed_count * plan->condition_count;
    return MBS_OK;
}

static mbs_status check_conditions(const mbs_sweep_plan *plan, mbs_error *error) {
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
        const mbs_status status = config.subject->check(&config, error);
        g_free(config.values);
        if (status != MBS_OK && plan->condition_count > 1) {
            g_autofree char *description = mbs_sweep_plan_format_condition(plan, condition, 0);
            mbs_error_prefix(error, "with %s", description);
        }
        MBS_TRY(status);
    }
    return MBS_OK;
}

mbs_status mbs_sweep_plan_finalize(mbs_sweep_plan *plan, mbs_error *error) {
    plan->keep_runs = json_is_true(json_object_get(plan->json, "keep_runs"));
    MBS_TRY(count_conditions(plan, error));
    MBS_TRY(count_rows(plan, error));
    MBS_TRY(record_setups(plan, error));
    return check_conditions(plan, error);
}

mbs_sweep_plan *mbs_sweep_plan_restore(json_t *json) {
    g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
    json_decref(plan->json);
    plan->json = json_incref(json);
    plan->keep_runs = json_is_true(json_object_get(json, "keep_runs"));
    const bool is_valid = json_object_size(json_object_get(json, "setups")) > 0 &&
                          count_conditions(plan, nullptr) == MBS_OK && count_rows(plan, nullptr) == MBS_OK;
    return is_valid ? g_steal_pointer(&plan) : nullptr;
}

size_t mbs_sweep_plan_get_condition_number(const mbs_sweep_plan *plan, size_t condition) {
    const json_int_t number = json_integer_value(json_array_get(plan->condition_numbers, condition));
    return number > 0 && number <= MBS_SWEEP_MAX_CONDITIONS ? (size_t)number : condition + 1;
}

uint64_t mbs_sweep_plan_find_seed(const mbs_sweep_plan *plan, uint64_t seed) {
    uint64_t offset = 0;
    size_t index = 0;
    json_t *range = nullptr;
    json_array_foreach(json_object_get(plan->json, "seeds"), index, range) {
        if (seed >= get_range_bound(range, 0) && seed <= get_range_bound(range, 1)) {
            return offset + seed - get_range_bound(range, 0);
        }
        offset += get_range_bound(range, 1) - get_range_bound(range, 0) + 1;
    }
    return UINT64_MAX;
}

// Ranges are sorted and disjoint, so one is contained if the indices of its bounds span its length.
bool mbs_sweep_plan_contains_seeds(const mbs_sweep_plan *plan, const mbs_sweep_plan *other) {
    size_t index = 0;
    json_t *range = nullptr;
    json_array_foreach(json_object_get(other->json, "seeds"), index, range) {
        const uint64_t first = get_range_bound(range, 0), last = get_range_bound(range, 1);
        const uint64_t first_index = mbs_sweep_plan_find_seed(plan, first);
        const uint64_t last_index = mbs_sweep_plan_find_seed(plan, last);
        if (first > last || first_index == UINT64_MAX || last_index == UINT64_MAX ||
            last_index - first_index != last - first) {
            return false;
        }
    }
    return true;
}

uint64_t mbs_sweep_plan_get_seed(const mbs_sweep_plan *plan, uint64_t index) {
    const json_t *ranges = json_object_get(plan->json, "seeds");
    for (size_t r = 0;; r++) {
        const json_t *range = json_array_get(ranges, r);
        const uint64_t length = get_range_bound(range, 1) - get_range_bound(range, 0) + 1;
        if (index < length) {
            return get_range_bound(range, 0) + index;
        }
        index -= length;
    }
}

size_t mbs_sweep_axis_get_level(const mbs_sweep_axis *axis, size_t condition) {
    return condition / axis->stride % axis->level_count;
}

const char *mbs_sweep_axis_get_label(const mbs_sweep_axis *axis, size_t level) {
    return mbs_sweep_get_string(json_array_get(axis->levels, level), "label");
}

double mbs_sweep_axis_get_number(const mbs_sweep_axis *axis, size_t level) {
    double number = 0;
    return mbs_parse_number(mbs_sweep_axis_get_label(axis, level), &number) ? number : 0;
}

const char *mbs_sweep_axis_get_short_label(const mbs_sweep_axis *axis, size_t level) {
    constexpr int MAX_VERBATIM_LENGTH = 12;
    const char *label = mbs_sweep_axis_get_label(axis, level);
    const double number = mbs_sweep_axis_get_number(axis, level), resolution = 1e-3 * fabs(number);
    if (!axis->is_numeric || strlen(label) <= MAX_VERBATIM_LENGTH ||
        (level > 0 && number - mbs_sweep_axis_get_number(axis, level - 1) < resolution) ||
        (level + 1 < axis->level_count && mbs_sweep_axis_get_number(axis, level + 1) - number < resolution)) {
        return label;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_intern_string(g_ascii_formatd(text, sizeof text, "%.4g", number));
}

char *mbs_sweep_plan_format_condition(const mbs_sweep_plan *plan, size_t condition, unsigned omitted_axes) {
    GString *text = g_string_new(nullptr);
    for (size_t a = 0; a < plan->axis_count; a++) {
        const mbs_sweep_axis *axis = &plan->axes[a];
        if ((omitted_axes >> a & 1) == 0 && axis->level_count > 1) {
            const char *label = mbs_sweep_axis_get_short_label(axis, mbs_sweep_axis_get_level(axis, condition));
            const bool omit_name = strchr(axis->name, '.') == nullptr && g_ascii_isalpha(label[0]);
            g_string_append_printf(text, "%s%s%s%s", text->len > 0 ? ", " : "", omit_name ? "" : axis->name,
                                   omit_name ? "" : " = ", label);
        }
    }
    return g_string_free(text, FALSE);
}

// Returns the settings of a condition's levels, which always include the "setup" name.
static json_t *get_level_settings(const mbs_sweep_plan *plan, size_t condition) {
    void *first = json_object_iter(json_object_get(plan->json, "setups"));
    json_t *settings = json_pack("{s:s}", "setup", json_object_iter_key(first));
    for (size_t a = 0; a < plan->axis_count; a++) {
        const mbs_sweep_axis *axis = &plan->axes[a];
        const json_t *level = json_array_get(axis->levels, mbs_sweep_axis_get_level(axis, condition));
        json_object_update(settings, json_object_get(level, "set"));
    }
    return settings;
}

mbs_sweep_config mbs_sweep_plan_create_config(const mbs_sweep_plan *plan, size_t condition) {
    g_autoptr(json_t) settings = get_level_settings(plan, condition);
    const mbs_sweep_config config = copy_setup(plan, mbs_sweep_get_string(settings, "setup"));
    json_object_del(settings, "setup");
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(settings, key, value) {
        // Cannot fail: mbs_sweep_plan_normalize_setting has validated it against every setup.
        (void)mbs_params_set(config.table, config.values, key, mbs_sweep_get_string(settings, key), nullptr);
    }
    if (config.subject->resolve_defaults != nullptr) {
        config.subject->resolve_defaults(&config);
    }
    return config;
}

json_t *mbs_sweep_plan_get_definitions(const mbs_sweep_plan *plan, size_t condition) {
    const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
    json_t *definitions =
        config.subject->get_definitions != nullptr ? config.subject->get_definitions(&config) : json_object();
    g_free(config.values);
    return definitions;
}

static mbs_status check_setting_used(const mbs_sweep_plan *plan, const char *key, bool is_varied, mbs_error *error) {
    const char *reason = nullptr;
    for (size_t condition = 0; condition < plan->condition_count; condition++) {
        const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
        const mbs_sweep_subject *subject = config.subject;
        reason = subject->explain_unused != nullptr ? subject->explain_unused(&config, key, is_varied) : nullptr;
        g_free(config.values);
        if (reason == nullptr) {
            return MBS_OK;
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no effect with %s", key, reason);
}

mbs_status mbs_sweep_plan_check_settings_used(const mbs_sweep_plan *plan, mbs_error *error) {
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(plan->fixed_keys, key, value) {
        MBS_TRY(check_setting_used(plan, key, false, error));
    }
    for (const mbs_sweep_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        for (size_t level = 0; level < axis->level_count; level++) {
            json_object_foreach(json_object_get(json_array_get(axis->levels, level), "set"), key, value) {
                // The levels of a setting's own axis all have the same key.
                const bool is_own_axis = strcmp(key, axis->name) == 0;
                MBS_TRY(is_own_axis && level > 0 ? MBS_OK : check_setting_used(plan, key, is_own_axis, error));
            }
        }
    }
    return MBS_OK;
}

json_t *mbs_sweep_plan_get_settings(const mbs_sweep_plan *plan, size_t condition) {
    json_t *values = get_level_settings(plan, condition);
    const json_t *setup_json =
        json_object_get(json_object_get(plan->json, "setups"), mbs_sweep_get_string(values, "setup"));
    json_object_update_missing(values, json_object_get(setup_json, "settings"));
    for (size_t a = 0; a < plan->axis_count; a++) {
        const mbs_sweep_axis *axis = &plan->axes[a];
        json_object_set_new(values, axis->name,
                            json_string(mbs_sweep_axis_get_label(axis, mbs_sweep_axis_get_level(axis, condition))));
    }
    return values;
}

char *mbs_sweep_plan_format_command(const mbs_sweep_plan *plan, size_t condition) {
    const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
    g_autoptr(json_t) requested = format_settings(&config);
    g_autoptr(json_t) defaults = mbs_sweep_load_preset_settings(config.preset);
    GString *command = g_string_new(nullptr);
    g_string_printf(command, "mbsoup %s %s", config.subject->command, config.preset);
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(requested, key, value) {
        if (!json_equal(value, json_object_get(defaults, key))) {
            const char *text = json_string_value(value);
            const bool is_shell_safe = text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+")] == '\0';
            g_autofree char *argument = is_shell_safe ? g_strdup(text) : g_shell_quote(text);
            g_string_append_printf(command, " --set %s=%s", key, argument);
        }
    }
    g_free(config.values);
    return g_string_free(command, FALSE);
}
