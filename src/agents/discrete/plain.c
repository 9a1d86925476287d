// The plain scheme: filter exactly, and roll the belief forward under each policy.
#include "agents/discrete/work.h"
#include "numerics/vectors.h"

// Prunes the policies that contradict the last action, unless none would remain.
static void prune_inconsistent_policies(const mbs_planner *planner, size_t current_step) {
    const mbs_discrete_model *model = planner->model;
    const uint32_t action = planner->work->actions[current_step - 1];
    const uint32_t *planned = model->policies + current_step - 1;
    bool any_consistent = false;
    for (size_t k = 0; k < model->shape.policies; k++) {
        any_consistent |= planner->scores[k].active && planned[k * model->shape.depth] == action;
    }
    for (size_t k = 0; k < model->shape.policies && any_consistent; k++) {
        planner->scores[k].active &= planned[k * model->shape.depth] == action;
    }
}

static void roll_out_policy(const mbs_planner *planner, size_t current_step, size_t policy) {
    const mbs_discrete_model *model = planner->model;
    const size_t remaining_steps = model->shape.steps - 1 - current_step;
    const uint32_t *actions = mbs_planner_actions(planner, policy);
    double *belief = planner->work->joint;
    mbs_vector_copy(belief, planner->beliefs + current_step * model->states, model->states);
    mbs_score_begin(planner, mbs_planner_get_history(planner, 0, 0), &planner->scores[policy]);
    for (size_t i = 0; i < remaining_steps && i < model->shape.depth; i++) {
        mbs_discrete_predict(model, actions[i], belief);
        mbs_score_add(planner, current_step + 1 + i, belief, &planner->scores[policy]);
    }
}

static void smooth_trial(const mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    mbs_discrete_smooth(model, model->shape.steps, planner->work->outcomes, planner->work->actions, planner->beliefs);
    for (size_t step = 0; step < model->shape.steps; step++) {
        mbs_discrete_marginals(model, planner->beliefs + step * model->states,
                               mbs_planner_get_history(planner, 0, step));
    }
}

void mbs_plan_by_filtering(mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    const size_t current_step = planner->time - 1;
    planner->free_energy = (current_step > 0 ? planner->free_energy : 0) + planner->surprise;
    mbs_discrete_marginals(model, planner->beliefs + current_step * model->states,
                           mbs_planner_get_history(planner, 0, current_step));
    if (current_step > 0 && mbs_policies_span_trial(model)) {
        prune_inconsistent_policies(planner, current_step);
    }
    for (size_t k = 0; k < model->shape.policies; k++) {
        if (planner->scores[k].active) {
            roll_out_policy(planner, current_step, k);
        }
    }
    planner->precision = planner->config.precision;
    mbs_planner_infer_policies(planner, planner->precision, false, planner->policy_posterior);
    if (planner->time == model->shape.steps) {
        smooth_trial(planner);
    }
}
