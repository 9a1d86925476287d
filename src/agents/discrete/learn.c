// Dirichlet learning from a finished trial. A zero count is structural, and stays zero.
#include "agents/discrete/work.h"
#include "numerics/vectors.h"

static void add_counts(double *counts, double weight, const double *increments, size_t size) {
    for (size_t i = 0; i < size; i++) {
        counts[i] += counts[i] > 0 ? weight * increments[i] : 0;
    }
}

static void learn_outcomes(const mbs_planner *planner, size_t modality) {
    mbs_discrete_model *model = planner->model;
    for (size_t step = 0; step < model->shape.steps; step++) {
        const int32_t outcome = planner->work->outcomes[step * model->modalities + modality];
        if (outcome != MBS_DISCRETE_UNOBSERVED) {
            add_counts(model->A[modality].count + (size_t)outcome * model->states, 1,
                       planner->beliefs + step * model->states, model->states);
        }
    }
    mbs_dirichlet_apply_counts(&model->A[modality]);
}

static void count_transitions(const mbs_planner *planner, size_t factor, size_t history, const uint32_t *actions,
                              double weight) {
    const mbs_discrete_model *model = planner->model;
    const size_t size = model->shape.states[factor];
    const size_t offset = planner->work->offset[factor];
    for (size_t step = 1; step < model->shape.steps; step++) {
        const size_t action = mbs_discrete_unravel_index(model->shape.actions, actions[step - 1], factor);
        const double *previous = mbs_planner_get_history(planner, history, step - 1) + offset;
        const double *next = mbs_planner_get_history(planner, history, step) + offset;
        for (size_t i = 0; i < size; i++) {
            add_counts(model->B[factor].count + (action * size + i) * size, weight * next[i], previous, size);
        }
    }
}

static void learn_transitions(const mbs_planner *planner, size_t factor) {
    mbs_discrete_model *model = planner->model;
    if (planner->config.scheme == MBS_SCHEME_PLAIN) {
        count_transitions(planner, factor, 0, planner->work->actions, 1);
    } else {
        for (size_t k = 0; k < model->shape.policies; k++) {
            count_transitions(planner, factor, k, model->policies + k * model->shape.depth,
                              planner->policy_posterior[k]);
        }
    }
    mbs_dirichlet_apply_counts(&model->B[factor]);
}

void mbs_planner_learn(const mbs_planner *planner) {
    mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    for (size_t m = 0; m < model->modalities; m++) {
        if (model->A[m].learned) {
            learn_outcomes(planner, m);
        }
    }
    mbs_discrete_marginals(model, planner->beliefs, work->evidence);
    for (size_t f = 0; f < model->factors; f++) {
        if (model->B[f].learned) {
            learn_transitions(planner, f);
        }
        if (model->D[f].learned) {
            add_counts(model->D[f].count, 1, work->evidence + work->offset[f], model->D[f].rows);
            mbs_dirichlet_apply_counts(&model->D[f]);
        }
    }
}
