// A sweep's plan: its conditions, its seeds and each experiment's settings. See docs/sweeps.md.
#pragma once

#include "sweep/subject.h"

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

constexpr int MBS_SWEEP_MAX_AXES = 8;
constexpr int MBS_SWEEP_MAX_SETUPS = 64;
constexpr int MBS_SWEEP_MAX_MEASURES = 64;
constexpr int MBS_SWEEP_MAX_CONDITIONS = 10'000;
constexpr int MBS_SWEEP_MAX_ROWS = 10'000'000;

// One entry of [vary].
typedef struct mbs_sweep_axis {
    const char *name;
    const json_t *levels; // each {"label": text, "set": {key: text}}; the key may be "setup"
    size_t level_count;
    size_t stride;   // conditions from one level to the next
    bool is_numeric; // the labels are numbers, in ascending order
} mbs_sweep_axis;

// A row is one experiment: row = seed_index * condition_count + condition.
typedef struct mbs_sweep_plan {
    // Everything that determines the results: {"seeds": [[first, last]], "keep_runs", "axes":
    // [{"name", "numeric", "levels"}], "setups": {name: {"preset", "settings"}}}.
    json_t *json;
    json_t *metadata;          // {"name", "summary", "show": {column: label}}
    GHashTable *setups;        // name -> mbs_sweep_config
    char *source_directory;    // of the sweep whose stored runs are reanalysed, or nullptr
    json_t *fixed_keys;        // its keys are the settings that [set] or an override assigns
    json_t *defaults;          // {preset: settings} in the plan's build; set when it meets a directory
    json_t *condition_numbers; // by condition, or nullptr to number them in order
    // mbs_sweep_plan_finalize derives the remaining fields from `json`.
    mbs_sweep_axis axes[MBS_SWEEP_MAX_AXES];
    size_t axis_count, condition_count;
    uint64_t seed_count, row_count;
    bool keep_runs;
} mbs_sweep_plan;

mbs_sweep_plan *mbs_sweep_plan_create(void);
void mbs_sweep_plan_destroy(mbs_sweep_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_sweep_plan, mbs_sweep_plan_destroy)

// Creates a plan with no `setups` from stored JSON. Returns nullptr if that is invalid.
mbs_sweep_plan *mbs_sweep_plan_restore(json_t *json);

// Returns a new object with every setting of a built-in preset, as strings.
json_t *mbs_sweep_load_preset_settings(const char *preset);

// Loads a setup with mbs_sweep_config_load and adds it as `name`. Rows use the first setup unless
// a level selects another.
mbs_status mbs_sweep_plan_add_setup(mbs_sweep_plan *plan, const char *name, const char *name_or_path,
                                    const char *directory, mbs_error *error);

// Validates a setting against every setup, and adds it to `settings` in canonical form.
mbs_status mbs_sweep_plan_normalize_setting(const mbs_sweep_plan *plan, const char *key, const char *text,
                                            json_t *settings, mbs_error *error);

// Sets `key` in every setup. With `override_levels`, also removes it from every named level.
mbs_status mbs_sweep_plan_set(mbs_sweep_plan *plan, const char *key, const char *text, bool override_levels,
                              mbs_error *error);

// Computes the derived fields, and validates the limits and every condition.
mbs_status mbs_sweep_plan_finalize(mbs_sweep_plan *plan, mbs_error *error);

uint64_t mbs_sweep_plan_get_seed(const mbs_sweep_plan *plan, uint64_t index);

// Returns the index of `seed`, or UINT64_MAX.
uint64_t mbs_sweep_plan_find_seed(const mbs_sweep_plan *plan, uint64_t seed);

// Whether `plan` has every seed of `other`.
bool mbs_sweep_plan_contains_seeds(const mbs_sweep_plan *plan, const mbs_sweep_plan *other);

// The number in tables and paths, from 1. It does not change when a sweep gains values.
size_t mbs_sweep_plan_get_condition_number(const mbs_sweep_plan *plan, size_t condition);

// Free the result's `values` with g_free.
mbs_sweep_config mbs_sweep_plan_create_config(const mbs_sweep_plan *plan, size_t condition);

// Returns a new object from the subject's get_definitions.
json_t *mbs_sweep_plan_get_definitions(const mbs_sweep_plan *plan, size_t condition);

// Rejects a fixed or varied setting that no condition uses.
mbs_status mbs_sweep_plan_check_settings_used(const mbs_sweep_plan *plan, mbs_error *error);

// Returns a new object with every setting of a condition and every axis's label, as strings.
json_t *mbs_sweep_plan_get_settings(const mbs_sweep_plan *plan, size_t condition);

// For example, "soup.noise = 2, lantern". Skips axes with one level or with their bit set in
// `omitted_axes`. Free with g_free.
char *mbs_sweep_plan_format_condition(const mbs_sweep_plan *plan, size_t condition, unsigned omitted_axes);

// Returns the command that runs one condition, without --seed. Free with g_free.
char *mbs_sweep_plan_format_command(const mbs_sweep_plan *plan, size_t condition);

size_t mbs_sweep_axis_get_level(const mbs_sweep_axis *axis, size_t condition);
const char *mbs_sweep_axis_get_label(const mbs_sweep_axis *axis, size_t level);

// Returns the label's value, or 0 if it is not a number.
double mbs_sweep_axis_get_number(const mbs_sweep_axis *axis, size_t level);

// Rounds a long numeric label to four figures, unless it would then equal an adjacent level's.
const char *mbs_sweep_axis_get_short_label(const mbs_sweep_axis *axis, size_t level);

// Returns the checksum of a plan's `json`. Free with g_free.
char *mbs_sweep_hash_plan(const json_t *json);

// Returns the string at `key`, or "".
const char *mbs_sweep_get_string(const json_t *object, const char *key);
