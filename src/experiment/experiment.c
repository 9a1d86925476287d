#include "mbsoup/experiment.h"

#include "core/fail.h"
#include "experiment/registry.h"
#include "graph/graph_internal.h"
#include "mbsoup/discover.h"

#include <glib.h>
#include <stdlib.h>

size_t mbs_experiment_count_required_frames(const mbs_setup *setup) {
    bool selected[MBS_STAGE_COUNT];
    (void)mbs_select_stages(setup, selected, nullptr);
    size_t frame_count = 1;
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        if (selected[stage] && mbs_stages[stage]->count_frames != nullptr) {
            frame_count = MAX(frame_count, mbs_stages[stage]->count_frames(setup));
        }
    }
    return frame_count;
}

static mbs_status init_experiment(mbs_experiment *experiment, const mbs_soup_state *state, mbs_error *error) {
    MBS_TRY(mbs_setup_check(&experiment->setup, error));
    if (state != nullptr) {
        MBS_TRY(mbs_soup_state_clone(state, &experiment->state, error));
        experiment->seed = state->seed;
    }
    return MBS_OK;
}

mbs_status mbs_experiment_resume(const mbs_setup *setup, mbs_history *history, const mbs_soup_state *state,
                                 mbs_experiment **experiment, mbs_error *error) {
    *experiment = calloc(1, sizeof **experiment);
    if (*experiment == nullptr) {
        mbs_history_destroy(history);
        return MBS_OUT_OF_MEMORY(error);
    }
    (*experiment)->setup = *setup;
    (*experiment)->history = history;
    const mbs_status status = init_experiment(*experiment, state, error);
    if (status != MBS_OK) {
        g_clear_pointer(experiment, mbs_experiment_destroy);
    }
    return status;
}

static size_t count_retained_frames(const mbs_setup *setup) {
    return MIN(mbs_experiment_count_required_frames(setup), (size_t)setup->soup.frames + 1);
}

mbs_status mbs_experiment_check(const mbs_setup *setup, mbs_error *error) {
    MBS_TRY(mbs_setup_check(setup, error));
    bool selected[MBS_STAGE_COUNT];
    MBS_TRY(mbs_select_stages(setup, selected, error));
    if (selected[MBS_STAGE_BLANKET]) {
        MBS_TRY(mbs_check_internal_set(&setup->blanket, (uint32_t)setup->soup.particles, error));
    }
    const size_t frames = count_retained_frames(setup);
    if (frames > (size_t)(MBS_MAX_HISTORY_PARTICLE_FRAMES / setup->soup.particles)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the analyses would keep %zu frames of %d particles, and the limit is %d "
                        "for that particle count; lower soup.particles, decode.frames or blanket.window, or "
                        "choose fewer experiment.stages",
                        frames, setup->soup.particles, MBS_MAX_HISTORY_PARTICLE_FRAMES / setup->soup.particles);
    }
    // A dense start in a well may disperse, but the density of a box is constant.
    const double edge_count = (double)frames * mbs_soup_estimate_influence_count(&setup->soup);
    if (setup->soup.boundary == MBS_BOUNDARY_PERIODIC && edge_count > MBS_MAX_HISTORY_INFLUENCES) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the analyses would keep about %.2g influences, and the limit is %.0g; lower "
                        "soup.particles, soup.density, decode.frames or blanket.window",
                        edge_count, (double)MBS_MAX_HISTORY_INFLUENCES);
    }
    return MBS_OK;
}

mbs_status mbs_experiment_create(const mbs_setup *setup, uint64_t seed, mbs_experiment **experiment, mbs_error *error) {
    *experiment = nullptr;
    MBS_TRY(mbs_experiment_check(setup, error));
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_sample(&setup->soup, seed, &state, error));
    mbs_history *history = nullptr;
    MBS_TRY(mbs_history_create(count_retained_frames(setup), &history, error));
    return mbs_experiment_resume(setup, history, &state, experiment, error);
}

static const char *get_skip_reason(const mbs_experiment *experiment, unsigned flags) {
    if ((flags & MBS_STAGE_NEEDS_SOUP) && experiment->state.particle_count == 0) {
        return "It requires a simulation, and the input has no soup.";
    }
    if ((flags & MBS_STAGE_NEEDS_BLANKET) && experiment->blanket.partition.outcome != MBS_BLANKET_FOUND) {
        return "It needs a blanket with internal and external particles.";
    }
    if ((flags & (MBS_STAGE_NEEDS_EDGES | MBS_STAGE_NEEDS_PARTITION)) &&
        experiment->blanket.partition.outcome == MBS_BLANKET_TOO_FEW) {
        return "It needs more particles than blanket.internal.";
    }
    if ((flags & MBS_STAGE_NEEDS_EDGES) && experiment->blanket.graph.edge_count == 0) {
        return "It needs particles that influence each other.";
    }
    return nullptr;
}

static mbs_status run_nested_experiment(const mbs_setup *setup, uint64_t seed, const mbs_progress *progress,
                                        mbs_experiment **experiment, mbs_error *error) {
    MBS_TRY(mbs_experiment_create(setup, seed, experiment, error));
    return mbs_experiment_run(*experiment, &(mbs_experiment_hooks){*progress}, error);
}

static mbs_status run_stage(mbs_experiment *experiment, mbs_stage stage, const mbs_experiment_hooks *hooks,
                            mbs_error *error) {
    const mbs_stage_descriptor *descriptor = mbs_stages[stage];
    mbs_stage_outcome *outcome = &experiment->stage[stage];
    const char *reason = get_skip_reason(experiment, descriptor->flags);
    if (reason != nullptr) {
        g_strlcpy(outcome->skipped, reason, sizeof outcome->skipped);
        return MBS_OK;
    }
    if (descriptor->result_size > 0) {
        outcome->result = calloc(1, descriptor->result_size);
        if (outcome->result == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
    }
    const mbs_stage_context context = {experiment, hooks, &hooks->progress, run_nested_experiment,
                                       mbs_experiment_destroy};
    mbs_error failure;
    const mbs_status status = descriptor->run(&context, outcome->result, &failure);
    // Divergence of a stage's own simulation does not invalidate the main run.
    if (status == MBS_BLOWUP && stage != MBS_STAGE_SIMULATE) {
        g_snprintf(outcome->skipped, sizeof outcome->skipped, "One of its runs failed: %s.", failure.message);
    } else if (status == MBS_NOT_APPLICABLE) {
        g_strlcpy(outcome->skipped, failure.message, sizeof outcome->skipped);
    } else if (status != MBS_OK) {
        return MBS_FAIL(error, status, "%s", failure.message);
    }
    outcome->ran = status == MBS_OK;
    return MBS_OK;
}

mbs_status mbs_experiment_run(mbs_experiment *experiment, const mbs_experiment_hooks *hooks, mbs_error *error) {
    static const mbs_experiment_hooks no_hooks = {};
    experiment->setup.blanket.names = experiment->names;
    bool selected[MBS_STAGE_COUNT];
    MBS_TRY(mbs_select_stages(&experiment->setup, selected, error));
    // Recordings have no contacts, so the stage `discovery` supplies their blanket.
    selected[MBS_STAGE_SIMULATE] &= experiment->observations == nullptr;
    selected[MBS_STAGE_BLANKET] &= experiment->observations == nullptr;
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        if (selected[stage]) {
            MBS_TRY(run_stage(experiment, (mbs_stage)stage, hooks ? hooks : &no_hooks, error));
        }
    }
    return MBS_OK;
}

const mbs_param_group *mbs_experiment_get_params(const mbs_experiment *experiment) {
    if (experiment->state.particle_count > 0) {
        return mbs_setup_params;
    }
    const bool has_frames = mbs_history_get_count(experiment->history) > 0;
    if (!has_frames && (experiment->stage[MBS_STAGE_DISCOVERY].ran || experiment->stage[MBS_STAGE_DMBD].ran)) {
        return mbs_setup_params_for_recordings;
    }
    return has_frames ? mbs_setup_params_for_tracks : mbs_setup_params_for_graph;
}

void mbs_experiment_destroy(mbs_experiment *experiment) {
    if (experiment == nullptr) {
        return;
    }
    mbs_history_destroy(experiment->history);
    mbs_soup_state_free(&experiment->state);
    mbs_blanket_free(&experiment->blanket);
    mbs_decoding_free(&experiment->decoding);
    mbs_lesions_free(&experiment->lesions);
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        void *result = experiment->stage[stage].result;
        if (result != nullptr && mbs_stages[stage]->free_result != nullptr) {
            mbs_stages[stage]->free_result(result);
        }
        free(result);
    }
    free(experiment);
}
