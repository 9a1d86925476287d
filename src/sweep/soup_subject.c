// The soup's experiment, as the subject of a sweep.
#include "sweep/subject.h"

#include "core/fail.h"
#include "experiment/credit.h"
#include "experiment/registry.h"
#include "experiment/result.h"
#include "experiment/unused.h"
#include "io/builtins.h"
#include "io/system.h"
#include "mbsoup/run_file.h"
#include "mbsoup/setup_file.h"

#include <glib.h>

static mbs_status load_config(const char *name, mbs_sweep_config *config, mbs_error *error) {
    mbs_setup values;
    MBS_TRY(mbs_setup_load(name, &values, error));
    const mbs_builtin *builtin = mbs_builtin_find("", name);
    config->preset = builtin != nullptr ? builtin->name : "friston2013";
    config->table = mbs_setup_params;
    config->values = g_memdup2(&values, sizeof values);
    config->size = sizeof values;
    return MBS_OK;
}

static void resolve_defaults(const mbs_sweep_config *config) {
    mbs_setup *setup = config->values;
    bool selected[MBS_STAGE_COUNT];
    if (setup->decode.stop_early == MBS_DECODE_IN_SWEEPS && mbs_select_stages(setup, selected, nullptr) == MBS_OK &&
        selected[MBS_STAGE_DECODE]) {
        setup->decode.stop_early = MBS_DECODE_ON;
    }
}

static mbs_status check_config(const mbs_sweep_config *config, mbs_error *error) {
    const mbs_setup *values = config->values;
    MBS_TRY(mbs_experiment_check(values, error));
    return mbs_soup_config_check(&values->soup, error);
}

static mbs_status run_experiment(const mbs_sweep_config *config, const mbs_sweep_job *job, mbs_experiment **experiment,
                                 mbs_error *error) {
    if (job->input_run_path != nullptr) {
        mbs_run_file *file = nullptr;
        MBS_TRY(mbs_run_file_open(job->input_run_path, &file, error));
        const mbs_status status = mbs_run_file_load_experiment(file, config->values, experiment, error);
        mbs_run_file_close(file);
        MBS_TRY(status);
        return mbs_experiment_run(*experiment, &(mbs_experiment_hooks){job->progress}, error);
    }
    mbs_setup setup = *(const mbs_setup *)config->values;
    mbs_run_options options = mbs_run_get_default_options();
    options.seed = job->seed;
    options.progress = job->progress;
    if (job->output_run_path == nullptr) {
        return mbs_run_execute(&setup, &options, experiment, error);
    }
    mbs_setup original;
    MBS_TRY(mbs_setup_load(config->preset, &original, error));
    mbs_setup_update_credit(&setup, &original);
    options.run_file_path = job->output_run_path;
    options.overwrite = true;
    MBS_TRY(mbs_run_execute(&setup, &options, experiment, error));
    mbs_file_sync(job->output_run_path); // before the journal records the row
    return MBS_OK;
}

static void add_role_counts(const mbs_partition *partition, json_t *blanket) {
    json_object_set_new(blanket, "found", json_boolean(partition->outcome == MBS_BLANKET_FOUND));
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        g_autofree char *key = g_strconcat(mbs_role_name((mbs_role)role), "_count", nullptr);
        json_object_set_new(blanket, key, json_integer(partition->count[role]));
    }
}

// Skip reasons go in one column, so that they do not change the set of columns.
static void merge_skip_reasons(json_t *result) {
    g_autoptr(GString) note = g_string_new(nullptr);
    const char *stage = nullptr;
    json_t *reason = nullptr;
    json_object_foreach(json_object_get(result, "skipped"), stage, reason) {
        g_string_append_printf(note, "%sNo %s: %s", note->len > 0 ? " " : "", stage, json_string_value(reason));
    }
    json_object_del(result, "skipped");
    json_object_set_new(result, "note", json_string(note->str));
}

// A stage that uses the partition changes with it.
static json_t *get_definitions(const mbs_sweep_config *config) {
    const mbs_setup *setup = config->values;
    json_t *definitions = json_object();
    uint32_t blanket_changes = 0;
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        const mbs_stage_descriptor *descriptor = mbs_stages[stage];
        uint32_t version = descriptor->get_version != nullptr ? descriptor->get_version(setup) : 1;
        if (descriptor->flags & (MBS_STAGE_NEEDS_PARTITION | MBS_STAGE_NEEDS_BLANKET | MBS_STAGE_NEEDS_EDGES)) {
            version += blanket_changes;
        }
        blanket_changes = stage == MBS_STAGE_BLANKET ? version - 1 : blanket_changes;
        if (version > 1) {
            json_object_set_new(definitions, descriptor->json_key, json_integer(version));
        }
    }
    return definitions;
}

// A fixed analysis setting is stored with the runs, for later analyses.
static const char *explain_unused(const mbs_sweep_config *config, const char *key, bool is_varied) {
    return (is_varied ? mbs_experiment_explain_unused : mbs_setup_explain_unused)(config->values, key);
}

static mbs_status run_job(const mbs_sweep_config *config, const mbs_sweep_job *job, json_t **result, mbs_error *error) {
    mbs_experiment *experiment = nullptr;
    const mbs_status status = run_experiment(config, job, &experiment, error);
    if (status == MBS_OK) {
        *result = mbs_experiment_to_json(experiment);
        merge_skip_reasons(*result);
        if (experiment->stage[MBS_STAGE_BLANKET].ran) {
            add_role_counts(&experiment->blanket.partition, json_object_get(*result, "blanket"));
        }
    }
    mbs_experiment_destroy(experiment);
    return status;
}

static const mbs_sweep_column default_measures[] = {
    {"soup.radius", "Soup radius"},
    {"blanket.found", "Blanket found"},
    {"blanket.sensory_count", "Sensory particles"},
    {"blanket.active_count", "Active particles"},
    {"decoding.heldout_r", "Held-out decoding correlation"},
    {"decoding.detected", "Decoding detected"},
    {"lesions.active.retention_effect", "Neighbour retention, active lesion − sham"},
    {"lesions.sensory.retention_effect", "Neighbour retention, sensory lesion − sham"},
    {"lesions.internal.retention_effect", "Neighbour retention, internal lesion − sham"},
    {},
};

const mbs_sweep_subject mbs_soup_subject = {
    .command = "run",
    .supports_run_files = true,
    .get_preset_name = mbs_preset_get_name,
    .load = load_config,
    .resolve_defaults = resolve_defaults,
    .check = check_config,
    .run = run_job,
    .get_definitions = get_definitions,
    .explain_unused = explain_unused,
    .default_measures = default_measures,
};
