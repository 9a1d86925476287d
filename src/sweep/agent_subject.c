// The built-in agents, as subjects of a sweep.
#include "sweep/subject.h"

#include "agents/result.h"
#include "core/fail.h"

#include <glib.h>

static const char *get_preset_name(size_t index) {
    return mbs_agent_kinds[index] != nullptr ? mbs_agent_kinds[index]->name : nullptr;
}

static mbs_status load_config(const char *name, mbs_sweep_config *config, mbs_error *) {
    const mbs_agent_kind *kind = mbs_agent_kind_find(name);
    const mbs_agent_config values = mbs_agent_default_config();
    config->preset = kind->name;
    config->table = kind->table;
    config->values = g_memdup2(&values, sizeof values);
    config->size = sizeof values;
    return MBS_OK;
}

static mbs_status create_agent(const mbs_sweep_config *config, uint64_t seed, mbs_agent **agent, mbs_error *error) {
    const mbs_agent_config *values = config->values;
    return mbs_agent_create(&(mbs_agent_setup){mbs_agent_kind_find(config->preset), *values, seed}, agent, error);
}

static mbs_status check_config(const mbs_sweep_config *config, mbs_error *error) {
    mbs_agent *agent = nullptr;
    const mbs_status status = create_agent(config, 1, &agent, error);
    mbs_agent_destroy(agent);
    return status;
}

static mbs_status run_job(const mbs_sweep_config *config, const mbs_sweep_job *job, json_t **result, mbs_error *error) {
    mbs_agent *agent = nullptr;
    MBS_TRY(create_agent(config, job->seed, &agent, error));
    const mbs_status status = mbs_agent_run(agent, &job->progress, error);
    if (status == MBS_OK) {
        *result = mbs_agent_build_json(agent, config->preset, false);
    }
    mbs_agent_destroy(agent);
    return status;
}

static const mbs_sweep_column default_measures[] = {
    {"agent.closest", "Closest approach to the target"},
    {"agent.period", "Period (steps)"},
    {"agent.stroke_length", "Stroke length"},
    {"agent.least_correlation", "Minimum correlation of observation with action"},
    {"agent.final_belief", "Final belief in the face shown"},
    {"agent.synchrony", "Correlation of the birds' slow states"},
    {"agent.late_synchrony", "Correlation of the slow states, second half"},
    {"agent.total_surprise", "Surprise"},
    {"agent.cue_visits", "Trials that start at the cue"},
    {"agent.fed_share", "Proportion of rewarded trials"},
    {"agent.left_late_success", "Late success, left-biased prior"},
    {"agent.even_early_success", "Early success, uniform prior"},
    {"agent.even_late_success", "Late success, uniform prior"},
    {"agent.right_late_success", "Late success, right-biased prior"},
    {},
};

const mbs_sweep_subject mbs_agent_subject = {
    .command = "agent",
    .get_preset_name = get_preset_name,
    .load = load_config,
    .check = check_config,
    .run = run_job,
    .default_measures = default_measures,
};
