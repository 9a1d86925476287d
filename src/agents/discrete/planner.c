// Allocation of a planner, and its step.
#include "agents/discrete/work.h"
#include "core/fail.h"
#include "numerics/vectors.h"

static void allocate_work(const mbs_discrete_model *model, size_t histories, mbs_planner_work *work) {
    const mbs_discrete_shape *shape = &model->shape;
    mbs_arena *arena = &work->arena;
    work->outcomes = MBS_NEW(arena, int32_t, shape->steps * model->modalities);
    work->actions = MBS_NEW(arena, uint32_t, shape->steps);
    work->likelihood = MBS_NEW(arena, double, model->outcomes * model->states);
    work->ambiguity = MBS_NEW(arena, double, model->states);
    work->preference = MBS_NEW(arena, double, model->states);
    for (size_t m = 0; m < model->modalities; m++) {
        work->novelty[m] = MBS_NEW(arena, double, shape->outcomes[m] * model->states);
    }
    work->histories = MBS_NEW(arena, double, histories * shape->steps * work->marginal_size);
    work->observed_likelihood = MBS_NEW(arena, double, shape->steps * model->states);
    for (size_t f = 0; f < model->factors; f++) {
        const mbs_dirichlet *B = &model->B[f];
        work->backward[f] = MBS_NEW(arena, double, B->tables * B->rows * B->columns);
    }
    work->policy_prior = MBS_NEW(arena, double, shape->policies);
    work->joint = MBS_NEW(arena, double, model->states);
    work->probabilities = MBS_NEW(arena, double, model->outcomes);
    work->message = MBS_NEW(arena, double, work->marginal_size);
    work->evidence = MBS_NEW(arena, double, work->marginal_size);
}

mbs_status mbs_planner_create(mbs_discrete_model *model, const mbs_planner_config *config, mbs_planner **planner,
                              mbs_error *error) {
    *planner = nullptr;
    const mbs_discrete_shape *shape = &model->shape;
    mbs_planner_work work = {};
    for (size_t f = 0; f < model->factors; f++) {
        work.offset[f] = work.marginal_size;
        work.marginal_size += shape->states[f];
    }
    const bool uses_messages = config->scheme == MBS_SCHEME_SPM;
    if (uses_messages && !mbs_policies_span_trial(model)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "SPM's scheme needs policies that span the trial: %zu actions, not %zu",
                        shape->steps - 1, shape->depth);
    }
    if (uses_messages && shape->policies * shape->steps * work.marginal_size > MBS_DISCRETE_MAX_TABLE) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "SPM's scheme allows at most %d policies times steps times states",
                        MBS_DISCRETE_MAX_TABLE);
    }
    allocate_work(model, uses_messages ? shape->policies : 1, &work);
    const mbs_planner result = {
        .model = model,
        .config = *config,
        .beliefs = MBS_NEW(&work.arena, double, shape->steps * model->states),
        .scores = MBS_NEW(&work.arena, mbs_policy_score, shape->policies),
        .policy_posterior = MBS_NEW(&work.arena, double, shape->policies),
        .action_posterior = MBS_NEW(&work.arena, double, model->actions),
        .work = MBS_NEW(&work.arena, mbs_planner_work, 1),
    };
    mbs_planner *stored = MBS_NEW(&work.arena, mbs_planner, 1);
    if (work.arena.failed) {
        mbs_arena_free(&work.arena);
        return MBS_OUT_OF_MEMORY(error);
    }
    *result.work = work;
    *stored = result;
    *planner = stored;
    return MBS_OK;
}

void mbs_planner_destroy(mbs_planner *planner) {
    if (planner != nullptr) {
        mbs_arena_free(&planner->work->arena);
    }
}

void mbs_planner_observe(mbs_planner *planner, size_t action, const int32_t *outcomes) {
    const mbs_discrete_model *model = planner->model;
    const size_t current_step = planner->time % model->shape.steps;
    if (current_step > 0) {
        planner->work->actions[current_step - 1] = (uint32_t)action;
    }
    for (size_t k = 0; k < model->shape.policies && current_step == 0; k++) {
        planner->scores[k] = (mbs_policy_score){.active = true};
    }
    memcpy(planner->work->outcomes + current_step * model->modalities, outcomes, model->modalities * sizeof *outcomes);
    planner->time = current_step + 1;
    double *belief = planner->beliefs + current_step * model->states;
    if (current_step == 0) {
        mbs_discrete_initial(model, belief);
    } else {
        mbs_vector_copy(belief, belief - model->states, model->states);
        mbs_discrete_predict(model, action, belief);
    }
    planner->surprise = mbs_discrete_observe(model, outcomes, belief);
    mbs_planner_tabulate(planner);
    (planner->config.scheme == MBS_SCHEME_SPM ? mbs_plan_by_messages : mbs_plan_by_filtering)(planner);
    mbs_vector_fill(planner->action_posterior, model->actions, 0);
    if (planner->time == model->shape.steps) {
        mbs_planner_learn(planner);
        return;
    }
    for (size_t k = 0; k < model->shape.policies; k++) {
        planner->action_posterior[*mbs_planner_actions(planner, k)] += planner->policy_posterior[k];
    }
}
