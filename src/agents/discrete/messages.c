// SPM's scheme: marginal message passing over each policy's past and future, and a precision that
// rises when the evidence favours the policies that were expected to be good.
#include "agents/discrete/work.h"
#include "numerics/vectors.h"

constexpr int SWEEPS = 16;
constexpr int PRECISION_UPDATES = 16;

// Writes the outer product of the marginals, with ones for `excluded_factor`.
static void multiply_marginals(const mbs_planner *planner, const double *marginals, size_t excluded_factor,
                               double *joint) {
    const mbs_discrete_model *model = planner->model;
    size_t count = 1;
    joint[0] = 1;
    for (size_t f = 0; f < model->factors; f++) {
        count = mbs_joint_extend(joint, count, f == excluded_factor ? nullptr : marginals + planner->work->offset[f],
                                 model->shape.states[f]);
    }
}

static void start_trial(mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    for (size_t f = 0; f < model->factors; f++) {
        const size_t size = model->shape.states[f];
        for (size_t i = 0; i < model->shape.policies * model->shape.steps; i++) {
            double *belief = mbs_planner_get_history(planner, 0, i) + planner->work->offset[f];
            mbs_vector_fill(belief, size, 1 / (double)size);
            if (i % model->shape.steps == 0) {
                mbs_vector_copy(belief, model->D[f].probability, size);
            }
        }
    }
    planner->precision = planner->config.precision;
}

static void reverse_transitions(const mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    for (size_t f = 0; f < model->factors; f++) {
        const size_t size = model->shape.states[f];
        for (size_t action = 0; action < model->shape.actions[f]; action++) {
            const double *forward = model->B[f].probability + action * size * size;
            double *backward = planner->work->backward[f] + action * size * size;
            for (size_t i = 0; i < size * size; i++) {
                backward[i] = forward[i % size * size + i / size];
            }
            mbs_normalize_probability_columns(backward, size, size);
        }
    }
}

static void prune_unlikely_policies(const mbs_planner *planner) {
    const size_t count = planner->model->shape.policies;
    const double *posterior = planner->policy_posterior;
    const double threshold = exp(-3) * posterior[mbs_vector_find_argmax(posterior, count)];
    for (size_t k = 0; k < count; k++) {
        planner->scores[k].active &= posterior[k] >= threshold;
    }
}

static void temper_beliefs(const mbs_planner *planner, size_t policy) {
    const mbs_discrete_model *model = planner->model;
    for (size_t step = 0; step < model->shape.steps; step++) {
        double *marginals = mbs_planner_get_history(planner, policy, step);
        for (size_t i = 0; i < planner->work->marginal_size; i++) {
            marginals[i] = sqrt(sqrt(marginals[i] + MBS_MIN_PROBABILITY));
        }
        for (size_t f = 0; f < model->factors; f++) {
            mbs_normalize_probabilities(marginals + planner->work->offset[f], model->shape.states[f]);
        }
    }
}

// The log likelihood of a step's outcomes for each state of a factor, averaged over the others.
static const double *compute_log_evidence(const mbs_planner *planner, const double *marginals, size_t step,
                                          size_t factor) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    double *evidence = work->evidence + work->offset[factor];
    if (step >= planner->time) {
        mbs_vector_fill(evidence, model->shape.states[factor], 0);
        return evidence;
    }
    multiply_marginals(planner, marginals, factor, work->joint);
    for (size_t s = 0; s < model->states; s++) {
        work->joint[s] *= work->observed_likelihood[step * model->states + s];
    }
    mbs_discrete_marginals(model, work->joint, work->evidence);
    for (size_t i = 0; i < model->shape.states[factor]; i++) {
        evidence[i] = mbs_compute_log_probability(evidence[i]);
    }
    return evidence;
}

// A factor's matrix, among `matrices`, for the action that a policy takes after `step`.
static const double *get_transition_matrix(const mbs_discrete_model *model, const double *matrices, size_t policy,
                                           size_t step, size_t factor) {
    const size_t action = model->policies[policy * model->shape.depth + step];
    const size_t size = model->shape.states[factor];
    return matrices + mbs_discrete_unravel_index(model->shape.actions, action, factor) * size * size;
}

// Updates one marginal from its temporal neighbours, and returns its term of the free energy.
static double update_marginal(const mbs_planner *planner, size_t policy, size_t step, size_t factor) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    const size_t size = model->shape.states[factor];
    double *marginals = mbs_planner_get_history(planner, policy, step);
    double *belief = marginals + work->offset[factor];
    const double *evidence = compute_log_evidence(planner, marginals, step, factor);
    const double *forward =
        step > 0 ? get_transition_matrix(model, model->B[factor].probability, policy, step - 1, factor) : nullptr;
    const double *backward = step + 1 < model->shape.steps
                                 ? get_transition_matrix(model, work->backward[factor], policy, step, factor)
                                 : nullptr;
    // Every factor counts the evidence, so a step with two neighbours corrects for the excess.
    const double excess = forward != nullptr && backward != nullptr ? 1 - 1 / (double)model->factors : 0;
    double energy = 0;
    for (size_t i = 0; i < size; i++) {
        const double log_belief = mbs_compute_log_probability(belief[i]);
        const double past = forward != nullptr ? mbs_vector_dot(forward + i * size, belief - work->marginal_size, size)
                                               : model->D[factor].probability[i];
        const double future =
            backward != nullptr ? mbs_vector_dot(backward + i * size, belief + work->marginal_size, size) : 1;
        const double error = log((past + MBS_MIN_PROBABILITY) * (future + MBS_MIN_PROBABILITY)) +
                             (backward != nullptr ? 2 : 1) * (evidence[i] - log_belief);
        energy += belief[i] * (excess * evidence[i] - error / 2);
        work->message[i] = log_belief + error / planner->config.tau;
    }
    mbs_apply_softmax(work->message, size);
    mbs_vector_copy(belief, work->message, size);
    return energy;
}

static double pass_messages(const mbs_planner *planner, size_t policy) {
    const mbs_discrete_model *model = planner->model;
    double energy = 0;
    double decrease = 0;
    for (int sweep = 1; sweep <= SWEEPS; sweep++) {
        // Matches SPM. The sweeps stop before convergence, so skipping affects the result.
        if ((sweep == 3 || sweep == 4) && decrease <= exp(-8)) {
            continue;
        }
        const double previous = energy;
        energy = 0;
        for (size_t step = 0; step < model->shape.steps; step++) {
            for (size_t f = 0; f < model->factors; f++) {
                energy += update_marginal(planner, policy, step, f);
            }
        }
        decrease = previous - energy;
    }
    return energy;
}

static void score_policy(const mbs_planner *planner, size_t policy) {
    const mbs_discrete_model *model = planner->model;
    mbs_policy_score *score = &planner->scores[policy];
    temper_beliefs(planner, policy);
    score->free_energy = pass_messages(planner, policy);
    mbs_score_begin(planner, mbs_planner_get_history(planner, policy, 0), score);
    for (size_t step = planner->time - 1; step < model->shape.steps; step++) {
        multiply_marginals(planner, mbs_planner_get_history(planner, policy, step), model->factors,
                           planner->work->joint);
        mbs_score_add(planner, step, planner->work->joint, score);
    }
}

static void infer_precision(mbs_planner *planner) {
    const double prior_beta = 1 / planner->config.precision;
    double *prior = planner->work->policy_prior;
    double beta = 1 / planner->precision;
    for (int i = 0; i < PRECISION_UPDATES; i++) {
        mbs_planner_infer_policies(planner, 1 / beta, true, planner->policy_posterior);
        mbs_planner_infer_policies(planner, 1 / beta, false, prior);
        double target = prior_beta;
        for (size_t k = 0; k < planner->model->shape.policies; k++) {
            target += (planner->policy_posterior[k] - prior[k]) * planner->scores[k].expected_free_energy;
        }
        // A negative precision would invert the ranking of the policies.
        beta = fmax((beta + target) / 2, prior_beta / 64);
    }
    planner->precision = 1 / beta;
}

static void average_policies(mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    for (size_t step = 0; step < model->shape.steps; step++) {
        mbs_vector_fill(work->evidence, work->marginal_size, 0);
        for (size_t k = 0; k < model->shape.policies; k++) {
            mbs_vector_add_scaled(work->evidence, planner->policy_posterior[k],
                                  mbs_planner_get_history(planner, k, step), work->marginal_size);
        }
        multiply_marginals(planner, work->evidence, model->factors, planner->beliefs + step * model->states);
    }
    planner->free_energy = 0;
    for (size_t k = 0; k < model->shape.policies; k++) {
        planner->free_energy += planner->policy_posterior[k] * planner->scores[k].free_energy;
    }
}

void mbs_plan_by_messages(mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    const mbs_planner_work *work = planner->work;
    const size_t current_step = planner->time - 1;
    const int32_t *outcomes = work->outcomes + current_step * model->modalities;
    if (current_step == 0) {
        start_trial(planner);

    } else {
        prune_unlikely_policies(planner);
    }
    mbs_discrete_likelihood(model, outcomes, work->observed_likelihood + current_step * model->states);
    reverse_transitions(planner);
    for (size_t k = 0; k < model->shape.policies; k++) {
        if (planner->scores[k].active) {
            score_policy(planner, k);
        }
    }
    infer_precision(planner);
    average_policies(planner);
}
