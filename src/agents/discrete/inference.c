// Exact inference over joint states, and descent on free energy.
#include "agents/discrete/work.h"
#include "numerics/vectors.h"

size_t mbs_discrete_marginals(const mbs_discrete_model *model, const double *belief, double *marginals) {
    size_t offset = 0;
    size_t stride = model->states;
    for (size_t f = 0; f < model->factors; f++) {
        const size_t size = model->shape.states[f];
        stride /= size;
        mbs_vector_fill(marginals + offset, size, 0);
        for (size_t s = 0; s < model->states;) {
            for (size_t i = 0; i < size; i++) {
                for (size_t k = 0; k < stride; k++) {
                    marginals[offset + i] += belief[s++];
                }
            }
        }
        offset += size;
    }
    return offset;
}

size_t mbs_joint_extend(double *joint, size_t count, const double *factor, size_t size) {
    for (size_t s = count; s-- > 0;) {
        const double probability = joint[s];
        for (size_t i = 0; i < size; i++) {
            joint[s * size + i] = probability * (factor != nullptr ? factor[i] : 1);
        }
    }
    return count * size;
}

void mbs_discrete_initial(const mbs_discrete_model *model, double *belief) {
    size_t count = 1;
    belief[0] = 1;
    for (size_t f = 0; f < model->factors; f++) {
        count = mbs_joint_extend(belief, count, model->D[f].probability, model->shape.states[f]);
    }
}

void mbs_discrete_likelihood(const mbs_discrete_model *model, const int32_t *outcomes, double *likelihood) {
    mbs_vector_fill(likelihood, model->states, 1);
    for (size_t m = 0; m < model->modalities; m++) {
        for (size_t s = 0; s < model->states && outcomes[m] != MBS_DISCRETE_UNOBSERVED; s++) {
            likelihood[s] *= model->A[m].probability[(size_t)outcomes[m] * model->states + s];
        }
    }
}

double mbs_discrete_observe(const mbs_discrete_model *model, const int32_t *outcomes, double *belief) {
    double likelihood[MBS_DISCRETE_MAX_STATES];
    mbs_discrete_likelihood(model, outcomes, likelihood);
    const double evidence = mbs_vector_dot(likelihood, belief, model->states);
    for (size_t s = 0; s < model->states; s++) {
        belief[s] = likelihood[s] * (evidence > 0 ? belief[s] : 1);
    }
    mbs_normalize_probabilities(belief, model->states);
    return fmax(0, -log(evidence));
}

// Applies each factor's B in turn, or its transpose, so that no joint matrix is needed.
static void apply_transition(const mbs_discrete_model *model, size_t action, bool backwards, double *vector) {
    double previous[MBS_DISCRETE_MAX_STATES];
    size_t stride = model->states;
    for (size_t f = 0; f < model->factors; f++) {
        const size_t size = model->shape.states[f];
        const double *B =
            model->B[f].probability + mbs_discrete_unravel_index(model->shape.actions, action, f) * size * size;
        stride /= size;
        mbs_vector_copy(previous, vector, model->states);
        for (size_t s = 0; s < model->states; s++) {
            const size_t to = s / stride % size;
            const double *from = previous + s - to * stride;
            vector[s] = 0;
            for (size_t i = 0; i < size; i++) {
                vector[s] += B[backwards ? i * size + to : to * size + i] * from[i * stride];
            }
        }
    }
}

void mbs_discrete_predict(const mbs_discrete_model *model, size_t action, double *belief) {
    apply_transition(model, action, false, belief);
}

void mbs_discrete_expect(const mbs_discrete_model *model, size_t modality, const double *belief,
                         double *probabilities) {
    for (size_t o = 0; o < model->shape.outcomes[modality]; o++) {
        probabilities[o] = mbs_vector_dot(model->A[modality].probability + o * model->states, belief, model->states);
    }
}

void mbs_discrete_smooth(const mbs_discrete_model *model, size_t steps, const int32_t *outcomes,
                         const uint32_t *actions, double *beliefs) {
    double future[MBS_DISCRETE_MAX_STATES];
    mbs_vector_fill(future, model->states, 1);
    for (size_t step = steps; step-- > 1;) {
        mbs_discrete_observe(model, outcomes + step * model->modalities, future);
        apply_transition(model, actions != nullptr ? actions[step - 1] : 0, true, future);
        double *belief = beliefs + (step - 1) * model->states;
        // The product is zero only after an outcome with zero probability.
        if (mbs_vector_dot(belief, future, model->states) > 0) {
            for (size_t s = 0; s < model->states; s++) {
                belief[s] *= future[s];
            }
            mbs_normalize_probabilities(belief, model->states);
        }
    }
}

double mbs_discrete_free_energy(size_t states, const double *prior, const double *likelihood, const double *belief) {
    double energy = 0;
    for (size_t s = 0; s < states; s++) {
        energy -= belief[s] * (mbs_compute_log_probability(likelihood[s]) + mbs_compute_log_probability(prior[s]));
    }
    return energy - mbs_compute_entropy(belief, states);
}

void mbs_discrete_descend(size_t states, const double *prior, const double *likelihood, double rate, double *belief) {
    for (size_t s = 0; s < states; s++) {
        belief[s] = (1 - rate) * mbs_compute_log_probability(belief[s]) +
                    rate * (mbs_compute_log_probability(likelihood[s]) + mbs_compute_log_probability(prior[s]));
    }
    mbs_apply_softmax(belief, states);
}
