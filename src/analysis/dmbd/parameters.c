// The conjugate updates of the emissions, the dynamics and the role transitions.
#include "analysis/dmbd/model.h"

#include "numerics/conjugate.h"
#include "numerics/vectors.h"

// A Bayesian multivariate regression with the prior Λ ~ Wishart, and coefficient columns ~ N(mean, Λ⁻¹).
typedef struct regression {
    size_t output_count, input_count;
    double sample_count;
    double prior_degrees_of_freedom, prior_scale;
    // Sums of products on input, for a prior mean of zero. The first two are overwritten.
    double inputs[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U];
    double outputs[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_STATES]; // becomes E[Λ]
    double cross[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_U];
    // The results: E[Λ C], E[Cᵀ Λ C] and E[log det Λ].
    double linear[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_U], quadratic[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U], log_determinant;
} regression;

// Returns the divergence from a prior whose mean is zero.
static double solve_regression(regression *fit) {
    const size_t rows = fit->output_count, columns = fit->input_count;
    double *covariance = fit->inputs, *precision = fit->outputs;
    for (size_t a = 0; a < columns; a++) {
        covariance[a * (columns + 1)] += 1;
    }
    double divergence = (double)rows / 2 * (mbs_invert_small_matrix(covariance, columns) - (double)columns);
    double mean[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_U];
    for (size_t i = 0; i < rows; i++) {
        for (size_t a = 0; a < columns; a++) {
            mean[i * columns + a] = mbs_vector_dot(fit->cross + i * columns, covariance + a * columns, columns);
        }
        for (size_t j = 0; j <= i; j++) {
            precision[i * rows + j] +=
                (i == j ? fit->prior_scale : 0) - mbs_vector_dot(mean + i * columns, fit->cross + j * columns, columns);
            precision[j * rows + i] = precision[i * rows + j];
        }
    }
    mbs_wishart wishart = {rows, fit->prior_degrees_of_freedom + fit->sample_count,
                           mbs_invert_small_matrix(precision, rows)};
    for (size_t i = 0; i < rows; i++) {
        wishart.inverse_trace += precision[i * (rows + 1)];
        for (size_t j = 0; j < rows; j++) {
            precision[i * rows + j] *= wishart.degrees_of_freedom;
            mbs_vector_add_scaled(fit->linear + i * columns, precision[i * rows + j], mean + j * columns, columns);
        }
    }
    for (size_t a = 0; a < columns; a++) {
        mbs_vector_add_scaled(fit->quadratic + a * columns, (double)rows, covariance + a * columns, columns);
        for (size_t i = 0; i < rows; i++) {
            mbs_vector_add_scaled(fit->quadratic + a * columns, mean[i * columns + a], fit->linear + i * columns,
                                  columns);
        }
        divergence += fit->quadratic[a * (columns + 1)] / 2;
    }
    fit->log_determinant = mbs_wishart_expect_log_determinant(&wishart);
    return divergence + mbs_wishart_compute_divergence(&wishart, fit->prior_degrees_of_freedom, fit->prior_scale);
}

static double update_emission(const mbs_dmbd_model *model, size_t role) {
    const size_t state_count = model->data->state_count, width = model->block_size + 1,
                 stride = model->latent_count + 1;
    mbs_dmbd_emission *emission = &model->emissions[role];
    regression fit = {state_count, width, 0, (double)state_count + 2, 1 / (double)model->role_count};
    mbs_vector_copy(fit.outputs, emission->scatter, state_count * state_count);
    size_t indices[MBS_DMBD_MAX_V];
    for (size_t a = 0; a < width; a++) {
        indices[a] = mbs_dmbd_get_latent_index(model, role, a);
    }
    for (size_t t = 0; t < model->data->frame_count; t++) {
        const double *sums = mbs_dmbd_get_role_sums(model, t, role);
        fit.sample_count += sums[state_count];
        for (size_t a = 0; a < width; a++) {
            const double *moments = mbs_dmbd_get_moments(model, t) + indices[a] * stride;
            for (size_t b = 0; b < width; b++) {
                fit.inputs[a * width + b] += sums[state_count] * moments[indices[b]];
            }
            for (size_t i = 0; i < state_count; i++) {
                fit.cross[i * width + a] += sums[i] * moments[stride - 1];
            }
        }
    }
    const double divergence = solve_regression(&fit);
    mbs_vector_copy(emission->precision, fit.outputs, state_count * state_count);
    mbs_vector_copy(emission->linear, fit.linear, state_count * width);
    mbs_vector_copy(emission->quadratic, fit.quadratic, width * width);
    emission->log_normalizer = (fit.log_determinant - (double)state_count * log(2 * M_PI)) / 2;
    return divergence;
}

// Regresses one latent's increment on the permitted entries of the previous u, so that the prior mean
// of A is the identity. `before` and `after` are Σ E[u uᵀ] over the starts and ends of transitions.
static double update_dynamics_row(mbs_dmbd_model *model, size_t row, const double *before, const double *after) {
    const size_t stride = model->latent_count + 1, diagonal = row * (stride + 1);
    size_t indices[MBS_DMBD_MAX_U], width = 0;
    for (size_t j = 0; j < stride; j++) {
        if (!model->masks_dynamics || !mbs_dmbd_are_separated(row / model->block_size, j / model->block_size)) {
            indices[width++] = j;
        }
    }
    regression fit = {1, width, before[stride * stride - 1], .prior_degrees_of_freedom = 4, .prior_scale = 1};
    fit.outputs[0] = after[diagonal] - 2 * model->lag_moments[diagonal] + before[diagonal];
    for (size_t a = 0; a < width; a++) {
        fit.cross[a] = model->lag_moments[row * stride + indices[a]] - before[row * stride + indices[a]];
        for (size_t b = 0; b < width; b++) {
            fit.inputs[a * width + b] = before[indices[a] * stride + indices[b]];
        }
    }
    const double divergence = solve_regression(&fit);
    for (size_t a = 0; a < width; a++) {
        model->weighted_dynamics[row * stride + indices[a]] = fit.linear[a];
        model->dynamics_quadratic[row * stride + indices[a]] += fit.linear[a];
        model->dynamics_quadratic[indices[a] * stride + row] += fit.linear[a];
        for (size_t b = 0; b < width; b++) {
            model->dynamics_quadratic[indices[a] * stride + indices[b]] += fit.quadratic[a * width + b];
        }
    }
    model->noise_precision[row] = fit.outputs[0];
    model->weighted_dynamics[diagonal] += fit.outputs[0];
    model->dynamics_quadratic[diagonal] += fit.outputs[0];
    model->dynamics_log_normalizer += fit.log_determinant / 2;
    return divergence;
}

static double update_dynamics(mbs_dmbd_model *model) {
    const size_t entry_count = (model->latent_count + 1) * (model->latent_count + 1);
    double before[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U] = {}, after[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U] = {};
    for (size_t t = 1; t < model->data->frame_count; t++) {
        if (!model->data->is_start[t]) {
            mbs_vector_add_scaled(before, 1, mbs_dmbd_get_moments(model, t - 1), entry_count);
            mbs_vector_add_scaled(after, 1, mbs_dmbd_get_moments(model, t), entry_count);
        }
    }
    mbs_vector_fill(model->weighted_dynamics, entry_count, 0);
    mbs_vector_fill(model->dynamics_quadratic, entry_count, 0);
    model->dynamics_log_normalizer = 0;
    double divergence = 0;
    for (size_t row = 0; row < model->latent_count; row++) {
        divergence += update_dynamics_row(model, row, before, after);
    }
    return divergence;
}

static double update_transitions(mbs_dmbd_model *model) {
    const size_t count = model->role_count;
    double divergence = 0;
    for (size_t from = 0; from <= count; from++) {
        double prior[MBS_DMBD_MAX_ROLES];
        for (size_t to = 0; to < count; to++) {
            const bool is_forbidden = model->masks_transitions && mbs_dmbd_are_separated(from / model->roles_per_block,
                                                                                         to / model->roles_per_block);
            prior[to] = from == to ? 1 : is_forbidden ? 0 : 0.5;
        }
        double *weights = model->transitions + from * count;
        divergence += mbs_update_dirichlet(prior, model->transition_counts + from * count, count, weights);
        for (size_t to = 0; to < count; to++) {
            weights[to] = exp(weights[to]);
        }
    }
    return divergence;
}

double mbs_dmbd_update_parameters(mbs_dmbd_model *model) {
    double divergence = update_dynamics(model) + update_transitions(model);
    for (size_t role = 0; role < model->role_count; role++) {
        divergence += update_emission(model, role);
    }
    return divergence;
}

void mbs_dmbd_randomize_parameters(mbs_dmbd_model *model, mbs_random *random) {
    const size_t state_count = model->data->state_count, count = model->role_count;
    for (size_t k = 0; k < count * count; k++) {
        model->transition_counts[k] = mbs_random_next_uniform(random) * (k % (count + 1) == 0 ? 2 : 1);
    }
    for (size_t role = 0; role < count; role++) {
        for (size_t i = 0; i < state_count; i++) {
            model->emissions[role].scatter[i * (state_count + 1)] = 1 - 1 / (double)count;
        }
    }
    mbs_dmbd_update_parameters(model);
    const double deviation = 0.1 / sqrt((double)(state_count * (model->latent_count + 1)));
    for (mbs_dmbd_emission *emission = model->emissions; emission < model->emissions + count; emission++) {
        for (size_t k = 0; k < state_count * (model->block_size + 1); k++) {
            emission->linear[k] = emission->precision[0] * deviation * mbs_random_next_normal(random);
        }
    }
}
