#include "mbsoup/discover.h"

#include "analysis/common/observations.h"
#include "experiment/registry.h"

#include <glib.h>

static mbs_status check_stages(const mbs_setup *setup, const mbs_observations *observations, mbs_error *error) {
    bool selected[MBS_STAGE_COUNT];
    MBS_TRY(mbs_select_stages(setup, selected, error));
    for (size_t stage = MBS_STAGE_DECODE; stage < MBS_STAGE_COUNT; stage++) {
        if (selected[stage] && stage != MBS_STAGE_DISCOVERY && stage != MBS_STAGE_DMBD && stage != MBS_STAGE_NESTING) {
            return MBS_FAIL(
                error, MBS_BAD_INPUT,
                "the stage %s does not apply to recordings; experiment.stages may list discovery, dmbd and nesting",
                mbs_stages[stage]->name);
        }
    }
    const bool requires_graph = !selected[MBS_STAGE_DMBD] || selected[MBS_STAGE_NESTING] ||
                                observations->roles != nullptr || setup->blanket.internal_ids[0] != '\0';
    if (requires_graph && !selected[MBS_STAGE_DISCOVERY]) {
        return MBS_FAIL(
            error, MBS_BAD_INPUT,
            "experiment.stages=%s must include discovery, which nesting, given roles and blanket.internal_ids require",
            setup->stages);
    }
    return MBS_OK;
}

static mbs_status run_stages(mbs_experiment *experiment, const mbs_experiment_hooks *hooks, mbs_error *error) {
    MBS_TRY(mbs_experiment_run(experiment, hooks, error));
    // A soup's experiment would skip a stage whose limit is exceeded, but here it is the whole result.
    for (size_t stage = MBS_STAGE_DISCOVERY; stage <= MBS_STAGE_DMBD; stage++) {
        if (experiment->stage[stage].skipped[0] != '\0') {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s", experiment->stage[stage].skipped);
        }
    }
    return MBS_OK;
}

mbs_status mbs_discover(const mbs_setup *setup, const mbs_observations *observations, uint64_t seed,
                        const mbs_experiment_hooks *hooks, mbs_experiment **experiment, mbs_error *error) {
    *experiment = nullptr;
    mbs_setup effective = *setup;
    if (effective.stages[0] == '\0') {
        g_strlcpy(effective.stages, mbs_discovery_stage.name, sizeof effective.stages);
    }
    MBS_TRY(check_stages(&effective, observations, error));
    MBS_TRY(mbs_observations_check(observations, error));
    mbs_history *history = nullptr;
    MBS_TRY(mbs_history_create(1, &history, error));
    MBS_TRY(mbs_experiment_resume(&effective, history, nullptr, experiment, error));
    (*experiment)->seed = seed;
    (*experiment)->names = observations->names;
    (*experiment)->observations = observations;
    const mbs_status status = run_stages(*experiment, hooks, error);
    (*experiment)->observations = nullptr;
    if (status != MBS_OK) {
        g_clear_pointer(experiment, mbs_experiment_destroy);
    }
    return status;
}
