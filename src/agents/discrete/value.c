// A policy's remaining actions and expected free energy, and the posterior over policies.
#include "agents/discrete/work.h"
#include "numerics/vectors.h"

// Writes the expected information gain from one more count in each cell.
static void compute_novelty(const mbs_dirichlet *table, double *novelty) {
    for (size_t column = 0; column < table->columns; column++) {
        double sum = 0;
        for (size_t row = 0; row < table->rows; row++) {
            sum += table->count[row * table->columns + column];
        }
        for (size_t row = 0; row < table->rows; row++) {
            const double count = table->count[row * table->columns + column];
            novelty[row * table->columns + column] = count > 0 ? (1 / count - 1 / sum) / 2 : 0;
        }
    }
}

static void tabulate_modality(const mbs_planner *planner, size_t modality) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    const mbs_dirichlet *A = &model->A[modality];
    mbs_vector_copy(work->probabilities, model->C[modality], A->rows);
    const double log_normaliser = mbs_apply_softmax(work->probabilities, A->rows);
    for (size_t o = 0; o < A->rows; o++) {
        const double *probability = A->probability + o * model->states;
        if (model->C_by_step[modality] == nullptr) {
            mbs_vector_add_scaled(work->preference, model->C[modality][o] - log_normaliser, probability, model->states);
        }
        for (size_t s = 0; s < model->states; s++) {
            work->ambiguity[s] += mbs_compute_entropy(probability + s, 1);
        }
    }
    if (A->learned) {
        compute_novelty(A, work->novelty[modality]);
    }
}

void mbs_planner_tabulate(const mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    mbs_vector_fill(work->preference, model->states, 0);
    mbs_vector_fill(work->ambiguity, model->states, 0);
    for (size_t m = 0; m < model->modalities; m++) {
        tabulate_modality(planner, m);
    }
    for (size_t o = 0; o < model->outcomes; o++) {
        int32_t outcomes[MBS_DISCRETE_MAX_PARTS] = {};
        for (size_t m = 0; m < model->modalities; m++) {
            outcomes[m] = (int32_t)mbs_discrete_unravel_index(model->shape.outcomes, o, m);
        }
        mbs_discrete_likelihood(model, outcomes, work->likelihood + o * model->states);
    }
}

void mbs_score_begin(const mbs_planner *planner, const double *first, mbs_policy_score *score) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    score->information = score->novelty = score->value = 0;
    for (size_t f = 0; f < model->factors; f++) {
        if (model->D[f].learned && planner->config.novelty) {
            compute_novelty(&model->D[f], work->message);
            score->novelty += mbs_vector_dot(work->message, first + work->offset[f], model->D[f].rows);
        }
    }
    score->expected_free_energy = -score->novelty;
}

// Returns the expected log preference of a modality whose preferences depend on the step.
static double compute_step_value(const mbs_planner *planner, size_t modality, size_t step, const double *belief) {
    const mbs_discrete_model *model = planner->model;
    const size_t count = model->shape.outcomes[modality];
    const double *offsets = model->C_by_step[modality] + step * count;
    double *scratch = planner->work->probabilities;
    mbs_discrete_expect(model, modality, belief, scratch);
    const double value = mbs_vector_dot(scratch, model->C[modality], count) + mbs_vector_dot(scratch, offsets, count);
    mbs_vector_copy(scratch, model->C[modality], count);
    mbs_vector_add_scaled(scratch, 1, offsets, count);
    return value - mbs_apply_softmax(scratch, count);
}

void mbs_score_add(const mbs_planner *planner, size_t step, const double *belief, mbs_policy_score *score) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    const size_t states = model->states;
    for (size_t o = 0; o < model->outcomes; o++) {
        work->probabilities[o] = mbs_vector_dot(work->likelihood + o * states, belief, states);
    }
    score->information +=
        mbs_compute_entropy(work->probabilities, model->outcomes) - mbs_vector_dot(work->ambiguity, belief, states);
    score->value += mbs_vector_dot(work->preference, belief, states);
    for (size_t m = 0; m < model->modalities; m++) {
        if (model->C_by_step[m] != nullptr) {
            score->value += compute_step_value(planner, m, step, belief);
        }
        if (model->A[m].learned && planner->config.novelty) {
            mbs_discrete_expect(model, m, belief, work->probabilities);
            for (size_t o = 0; o < model->A[m].rows; o++) {
                score->novelty +=
                    work->probabilities[o] * mbs_vector_dot(work->novelty[m] + o * states, belief, states);
            }
        }
    }
    score->expected_free_energy = -(score->information + score->novelty + score->value);
}

void mbs_planner_infer_policies(const mbs_planner *planner, double precision, bool use_evidence, double *posterior) {
    const mbs_discrete_model *model = planner->model;
    for (size_t k = 0; k < model->shape.policies; k++) {
        const mbs_policy_score *score = &planner->scores[k];
        posterior[k] = !score->active
                           ? -INFINITY
                           : mbs_compute_log_probability(model->E[k]) - precision * score->expected_free_energy -
                                 (use_evidence ? score->free_energy : 0);
    }
    mbs_apply_softmax(posterior, model->shape.policies);
}

const uint32_t *mbs_planner_actions(const mbs_planner *planner, size_t policy) {
    const mbs_discrete_model *model = planner->model;
    return model->policies + policy * model->shape.depth + (mbs_policies_span_trial(model) ? planner->time - 1 : 0);
}
