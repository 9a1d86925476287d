#include "sweep/sweep_file.h"

#include "core/fail.h"
#include "core/json.h"
#include "core/text.h"
#include "io/ini_file.h"
#include "sweep/lists.h"

#include <string.h>

typedef struct sweep_reader {
    mbs_sweep_plan *plan;
    const mbs_ini *ini;
    json_t *axis_by_key; // setting key -> name of the axis that varies it
} sweep_reader;

typedef mbs_status (*entry_reader)(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error);

static bool is_in_section(const mbs_ini_entry *entry, const char *section) {
    return strcmp(entry->section, section) == 0;
}

static bool is_named(const mbs_ini_entry *entry, const char *name) {
    return strcmp(entry->name, name) == 0;
}

static bool is_override(const mbs_ini_entry *entry) {
    return entry->line == 0;
}

// Whether the entry is in a level's section, such as [step.converged].
static bool is_in_level(const mbs_ini_entry *entry) {
    return strchr(entry->section, '.') != nullptr;
}

// Overrides of sweep.* and vary.* replace the file's entries; the others are added under [set].
static void add_override(mbs_ini *ini, const char *key, const char *text) {
    const bool is_stages = g_ascii_strcasecmp(key, "sweep.stages") == 0;
    char *lower = g_ascii_strdown(is_stages ? "experiment.stages" : key, -1);
    const bool is_sweep_key = g_str_has_prefix(lower, "sweep.") || g_str_has_prefix(lower, "vary.");
    const size_t dot = strcspn(lower, ".");
    const mbs_ini_entry *existing = is_sweep_key ? mbs_ini_find(ini, lower) : nullptr;
    if (existing != nullptr) {
        mbs_ini_entry *entry = &ini->entries[existing - ini->entries];
        g_free(entry->value);
        g_free(lower);
        entry->value = g_strdup(text);
        entry->line = 0;
        return;
    }
    ini->entries = g_renew(mbs_ini_entry, ini->entries, ini->count + 1);
    ini->entries[ini->count++] =
        (mbs_ini_entry){is_sweep_key ? g_strndup(lower, dot) : g_strdup("set"),
                        g_strdup(is_sweep_key ? lower + dot + 1 : lower), lower, g_strdup(text), 0};
}

static mbs_status read_each(const sweep_reader *reader, entry_reader read_entry, mbs_error *error) {
    for (size_t i = 0; i < reader->ini->count; i++) {
        const mbs_ini_entry *entry = &reader->ini->entries[i];
        const mbs_status status = read_entry(reader, entry, error);
        if (status != MBS_OK && !is_override(entry)) {
            mbs_ini_prefix_error(reader->ini, entry, error);
        }
        MBS_TRY(status);
    }
    return MBS_OK;
}

static mbs_status add_setup(const sweep_reader *reader, const char *name, const mbs_ini_entry *entry,
                            mbs_error *error) {
    const char *directory = is_override(entry) ? nullptr : reader->ini->directory;
    return mbs_sweep_plan_add_setup(reader->plan, name, name, directory, error);
}

static mbs_status read_default_setup(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error) {
    if (!is_in_section(entry, "sweep") || !is_named(entry, "setup")) {
        return MBS_OK;
    }
    if (mbs_ini_find(reader->ini, "vary.setup") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the setup is varied, so it cannot also be fixed");
    }
    return add_setup(reader, entry->value, entry, error);
}

static mbs_status read_varied_setups(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error) {
    if (is_named(entry, "setup") && is_in_level(entry)) {
        return add_setup(reader, entry->value, entry, error);
    }
    if (!is_named(entry, "setup") || !is_in_section(entry, "vary")) {
        return MBS_OK;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    MBS_TRY(mbs_sweep_split_list(entry->value, names, error));
    for (size_t i = 0; i < names->len; i++) {
        MBS_TRY(add_setup(reader, names->pdata[i], entry, error));
    }
    return MBS_OK;
}

static mbs_status add_to_level(const sweep_reader *reader, const char *key, const char *text, json_t *settings,
                               mbs_error *error) {
    if (strcmp(key, "setup") == 0) {
        json_object_set_new(settings, key, mbs_json_encode_text(text));
        return MBS_OK;
    }
    return mbs_sweep_plan_normalize_setting(reader->plan, key, text, settings, error);
}

static mbs_status claim_key(const sweep_reader *reader, const char *key, const char *axis, mbs_error *error) {
    const char *owner = mbs_sweep_get_string(reader->axis_by_key, key);
    if (owner[0] != '\0' && strcmp(owner, axis) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%.80s is varied twice, by %.80s and by %.80s", key, owner, axis);
    }
    json_object_set_new(reader->axis_by_key, key, json_string(axis));
    return MBS_OK;
}

static bool has_named_levels(const mbs_ini *ini, const char *axis) {
    g_autofree char *prefix = g_strconcat(axis, ".", nullptr);
    for (size_t i = 0; i < ini->count && strchr(axis, '.') == nullptr; i++) {
        if (g_str_has_prefix(ini->entries[i].section, prefix)) {
            return true;
        }
    }
    return false;
}

static double parse_label(const char *label) {
    double number = 0;
    return mbs_parse_number(label, &number) ? number : NAN;
}

static int compare_numbers(const void *a, const void *b) {
    const double left = parse_label(*(char *const *)a), right = parse_label(*(char *const *)b);
    return (left > right) - (left < right);
}

static bool sort_if_numeric(GPtrArray *items) {
    for (size_t i = 0; i < items->len; i++) {
        if (isnan(parse_label(items->pdata[i]))) {
            return false;
        }
    }
    g_ptr_array_sort(items, compare_numbers);
    return true;
}

static mbs_status read_axis(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error) {
    if (!is_in_section(entry, "vary")) {
        return MBS_OK;
    }
    static const char *const reserved[] = {"condition", "seed", "seeds", "status", "note", nullptr};
    if (g_strv_contains(reserved, entry->name)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "'%s' cannot be varied%s", entry->name,
                        entry->name[1] == 'e' ? "; list the seeds under [sweep]" : "");
    }
    const bool is_setup = is_named(entry, "setup");
    const bool has_sections = !is_setup && has_named_levels(reader->ini, entry->name);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    MBS_TRY((is_setup ? mbs_sweep_split_list : mbs_sweep_expand_list)(entry->value, items, error));
    json_t *levels = json_array();
    json_array_append_new(
        json_object_get(reader->plan->json, "axes"),
        json_pack("{s:s, s:b, s:o}", "name", entry->name, "numeric", sort_if_numeric(items), "levels", levels));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < items->len; i++) {
        g_autoptr(json_t) settings = json_object();
        if (!has_sections) {
            MBS_TRY(add_to_level(reader, entry->name, items->pdata[i], settings, error));
        }
        const char *label = has_sections ? items->pdata[i] : mbs_sweep_get_string(settings, entry->name);
        if (!g_hash_table_add(seen, g_ascii_strdown(label, -1))) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%.80s is listed twice", label);
        }
        json_array_append_new(levels, json_pack("{s:s, s:O}", "label", label, "set", settings));
    }
    return has_sections ? MBS_OK : claim_key(reader, entry->name, entry->name, error);
}

static mbs_status read_level_setting(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error) {
    g_auto(GStrv) section_parts = g_strsplit(entry->section, ".", 2);
    size_t a = 0, l = 0;
    json_t *axis = nullptr, *level = nullptr;
    json_array_foreach(json_object_get(reader->plan->json, "axes"), a, axis) {
        if (strcmp(mbs_sweep_get_string(axis, "name"), section_parts[0]) != 0) {
            continue;
        }
        json_array_foreach(json_object_get(axis, "levels"), l, level) {
            if (g_ascii_strcasecmp(mbs_sweep_get_string(level, "label"), section_parts[1]) == 0) {
                MBS_TRY(claim_key(reader, entry->name, section_parts[0], error));
                return add_to_level(reader, entry->name, entry->value, json_object_get(level, "set"), error);
            }
        }
        g_autofree char *key = g_strconcat("vary.", section_parts[0], nullptr);
        if (is_override(mbs_ini_find(reader->ini, key))) {
            return MBS_OK; // an override has selected a subset of the levels
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "[%s] is not used: [vary] does not list %s under %s", entry->section,
                    section_parts[1], section_parts[0]);
}

static mbs_status read_boolean(const mbs_ini_entry *entry, json_t *object, mbs_error *error) {
    static const char *const on[] = {"on", "yes", "true", "1", nullptr};
    static const char *const off[] = {"off", "no", "false", "0", nullptr};
    g_autofree char *token = g_ascii_strdown(entry->value, -1);
    if (!g_strv_contains(on, token) && !g_strv_contains(off, token)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be on or off, not '%.80s'", entry->name, entry->value);
    }
    json_object_set_new(object, entry->name, json_boolean(g_strv_contains(on, token)));
    return MBS_OK;
}

static mbs_status read_sweep_entry(mbs_sweep_plan *plan, const mbs_ini_entry *entry, mbs_error *error) {
    if (is_named(entry, "seeds")) {
        return mbs_sweep_parse_seeds(entry->value, json_object_get(plan->json, "seeds"), error);
    }
    if (is_named(entry, "stages")) {
        return mbs_sweep_plan_set(plan, "experiment.stages", entry->value, false, error);
    }
    if (is_named(entry, "keep_runs")) {
        return read_boolean(entry, plan->json, error);
    }
    if (is_named(entry, "summary")) {
        json_object_set_new(plan->metadata, "summary", json_string(entry->value));
    } else if (!is_named(entry, "setup")) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "[sweep] takes setup, seeds, stages, keep_runs and summary, not '%.80s'; "
                        "settings go under [set] or [vary]",
                        entry->name);
    }
    return MBS_OK;
}

static mbs_status read_show_entry(mbs_sweep_plan *plan, const mbs_ini_entry *entry, mbs_error *error) {
    json_t *measures = json_object_get(plan->metadata, "show");
    if (json_object_size(measures) == MBS_SWEEP_MAX_MEASURES) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "[show] can list at most %d columns", MBS_SWEEP_MAX_MEASURES);
    }
    json_object_set_new(measures, entry->name, json_string(entry->value[0] != '\0' ? entry->value : entry->name));
    return MBS_OK;
}

static mbs_status read_set_entry(mbs_sweep_plan *plan, const mbs_ini_entry *entry, mbs_error *error) {
    const bool from_override = is_override(entry);
    const mbs_status status = mbs_sweep_plan_set(plan, entry->name, entry->value, from_override, error);
    if (status != MBS_OK && (strchr(entry->value, ',') != nullptr || strstr(entry->value, "..") != nullptr)) {
        mbs_error_prefix(error, "a list of values goes %s", from_override ? "in --set vary.KEY=LIST" : "under [vary]");
    }
    return status;
}

static mbs_status read_other_entry(const sweep_reader *reader, const mbs_ini_entry *entry, mbs_error *error) {
    if (is_in_section(entry, "vary")) {
        return MBS_OK;
    }
    if (is_in_level(entry)) {
        return read_level_setting(reader, entry, error);
    }
    if (is_in_section(entry, "sweep")) {
        return read_sweep_entry(reader->plan, entry, error);
    }
    if (is_in_section(entry, "show")) {
        return read_show_entry(reader->plan, entry, error);
    }
    if (is_in_section(entry, "set")) {
        return read_set_entry(reader->plan, entry, error);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "'%.80s' must come under [sweep], [set], [vary] or [show]%s%s%s", entry->name,
                    is_in_section(entry, "") ? "" : ", not [", entry->section, is_in_section(entry, "") ? "" : "]");
}

// A misspelt level would otherwise be accepted as one with no settings.
static mbs_status check_selected_levels(const mbs_ini *ini, const char *key, const char *text, mbs_error *error) {
    g_autofree char *lower = g_ascii_strdown(key, -1);
    const mbs_ini_entry *axis = mbs_ini_find(ini, lower);
    if (axis == nullptr || !is_in_section(axis, "vary") || !has_named_levels(ini, axis->name)) {
        return MBS_OK;
    }
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) selected = g_ptr_array_new_with_free_func(g_free);
    MBS_TRY(mbs_sweep_expand_list(axis->value, listed, error));
    MBS_TRY(mbs_sweep_expand_list(text, selected, error));
    for (size_t i = 0; i < selected->len; i++) {
        if (!g_ptr_array_find_with_equal_func(listed, selected->pdata[i], g_str_equal, nullptr)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s must be among %.200s, not '%.80s'", axis->name, axis->value,
                            (const char *)selected->pdata[i]);
        }
    }
    return MBS_OK;
}

mbs_status mbs_sweep_plan_read(mbs_sweep_plan *plan, mbs_ini *ini, json_t *overrides, mbs_error *error) {
    json_object_set_new(plan->metadata, "name", mbs_json_encode_text(ini->name));
    const char *key = nullptr;
    json_t *text = nullptr;
    json_object_foreach(overrides, key, text) {
        MBS_TRY(check_selected_levels(ini, key, json_string_value(text), error));
        add_override(ini, key, json_string_value(text));
    }
    if (mbs_ini_find(ini, "sweep.setup") == nullptr && mbs_ini_find(ini, "vary.setup") == nullptr) {
        MBS_TRY(mbs_sweep_plan_add_setup(plan, "friston2013", "friston2013", nullptr, error));
    }
    g_autoptr(json_t) axis_by_key = json_object();
    const sweep_reader reader = {plan, ini, axis_by_key};
    MBS_TRY(read_each(&reader, read_default_setup, error));
    MBS_TRY(read_each(&reader, read_varied_setups, error));
    MBS_TRY(read_each(&reader, read_axis, error));
    MBS_TRY(read_each(&reader, read_other_entry, error));
    const mbs_status status = mbs_sweep_plan_finalize(plan, error);
    if (status != MBS_OK) {
        mbs_error_prefix(error, "%s", ini->origin);
    }
    return status;
}

mbs_status mbs_sweep_plan_load(mbs_sweep_plan *plan, const char *name_or_path, json_t *overrides, mbs_error *error) {
    g_auto(mbs_ini) ini = {};
    MBS_TRY(mbs_ini_load("sweeps", "sweep", name_or_path, &ini, error));
    return mbs_sweep_plan_read(plan, &ini, overrides, error);
}
