// The interface to what a sweep runs. To add a subject, implement it and list it in subject.c.
#pragma once

#include "mbsoup/core.h"

#include <jansson.h>
#include <stdint.h>

typedef struct mbs_sweep_subject mbs_sweep_subject;

// Every setting of one experiment.
typedef struct mbs_sweep_config {
    const mbs_sweep_subject *subject;
    const char *preset; // a built-in with the same parameter table; static storage
    const mbs_param_group *table;
    void *values; // from g_malloc; trivially copyable
    size_t size;
} mbs_sweep_config;

// One experiment to run.
typedef struct mbs_sweep_job {
    uint64_t seed;
    mbs_progress progress;
    const char *output_run_path; // where to store the run, or nullptr
    const char *input_run_path;  // a run file to analyse instead of simulating, or nullptr
} mbs_sweep_job;

// A result column and its display label.
typedef struct mbs_sweep_column {
    const char *name, *label;
} mbs_sweep_column;

struct mbs_sweep_subject {
    const char *command;     // the subcommand that runs one experiment from a preset, --set and --seed
    bool supports_run_files; // whether `run` uses the job's run paths
    // Returns the name of preset `index`, or nullptr if `index` is out of range.
    const char *(*get_preset_name)(size_t index);
    // Sets every field of `config` except `subject`.
    mbs_status (*load)(const char *name, mbs_sweep_config *config, mbs_error *error);
    // Optional. Replaces automatic values with those that they have in a sweep, so that a condition's
    // command states them.
    void (*resolve_defaults)(const mbs_sweep_config *config);
    // Validates constraints between settings.
    mbs_status (*check)(const mbs_sweep_config *config, mbs_error *error);
    // Called concurrently. Scalars of `result`, at any depth, become columns, except "version",
    // "name", "seed", "setup" and any "summary". A "note" string explains missing values.
    // MBS_BLOWUP is recorded as a row; any other failure stops the sweep.
    mbs_status (*run)(const mbs_sweep_config *config, const mbs_sweep_job *job, json_t **result, mbs_error *error);
    // Returns {member of `result`: the version of its definitions}, without versions of 1. Optional.
    json_t *(*get_definitions)(const mbs_sweep_config *config);
    // Returns the condition under which the run ignores `key`, or nullptr if it uses it. Optional.
    const char *(*explain_unused)(const mbs_sweep_config *config, const char *key, bool is_varied);
    // The measures to summarize if the sweep has no [show] section; terminated by {}.
    const mbs_sweep_column *default_measures;
};

extern const mbs_sweep_subject mbs_soup_subject;
extern const mbs_sweep_subject mbs_agent_subject;

// Loads a preset of any subject, or else a soup setup file relative to `directory` (may be
// nullptr).
mbs_status mbs_sweep_config_load(const char *name, const char *directory, mbs_sweep_config *config, mbs_error *error);
