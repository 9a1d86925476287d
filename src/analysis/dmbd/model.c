#include "analysis/dmbd/model.h"

#include "core/fail.h"
#include "numerics/statistics.h"

mbs_status mbs_dmbd_model_create(const mbs_dmbd_data *data, const mbs_dmbd_config *config, mbs_dmbd_model *model,
                                 mbs_error *error) {
    const size_t size = MBS_DMBD_BLOCK_COUNT * (size_t)config->latents;
    const size_t role_count = MBS_DMBD_BLOCK_COUNT * (size_t)config->roles, frame_count = data->frame_count;
    *model =
        (mbs_dmbd_model){data, (size_t)config->latents, size, (size_t)config->roles, role_count, .bound = -INFINITY};
    model->emissions = MBS_NEW(&model->arena, mbs_dmbd_emission, role_count);
    model->probabilities = MBS_NEW(&model->arena, double, (frame_count * role_count * data->element_count));
    model->likelihoods = MBS_NEW(&model->arena, double, (frame_count * role_count * data->element_count));
    model->role_sums = MBS_NEW(&model->arena, double, (frame_count * role_count * (data->state_count + 1)));
    model->moments = MBS_NEW(&model->arena, double, (frame_count * (size + 1) * (size + 1)));
    model->gains = MBS_NEW(&model->arena, double, (frame_count * size * size));
    model->workspace = MBS_NEW(&model->arena, double, 2 * data->element_count + frame_count * data->state_count);
    return model->arena.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

void mbs_dmbd_start_randomly(mbs_dmbd_model *model, mbs_random *random) {
    mbs_dmbd_randomize_parameters(model, random);
    for (size_t k = 0; k < model->data->frame_count * model->latent_count; k++) {
        model->gains[k] = mbs_random_next_normal(random);
    }
    mbs_dmbd_set_latents(model, 1);
    mbs_dmbd_update_roles(model);
    mbs_dmbd_update_latents(model);
}

// Writes to `gains` the unit-variance principal components of a block's mean observation.
static mbs_status project_block_means(const mbs_dmbd_model *model, size_t block, mbs_error *error) {
    const size_t frame_count = model->data->frame_count, state_count = model->data->state_count;
    double *rows = model->workspace;
    for (size_t t = 0; t < frame_count; t++) {
        double sums[MBS_DMBD_MAX_STATES + 1] = {};
        for (size_t role = block * model->roles_per_block; role < (block + 1) * model->roles_per_block; role++) {
            mbs_vector_add_scaled(sums, 1, mbs_dmbd_get_role_sums(model, t, role), state_count + 1);
        }
        for (size_t a = 0; a < state_count; a++) {
            rows[t * state_count + a] = sums[a] / sums[state_count];
        }
    }
    double mean[MBS_DMBD_MAX_STATES], variances[MBS_DMBD_MAX_STATES];
    double axes[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_STATES] = {};
    MBS_TRY(mbs_compute_moments(mbs_view_matrix(rows, frame_count, state_count), mean, axes, error));
    MBS_TRY(mbs_matrix_decompose_symmetric(mbs_view_matrix(axes, state_count, state_count), MBS_EIGENSOLVER_QR,
                                           variances, error));
    for (size_t j = 0; j < model->block_size && j < state_count; j++) {
        const size_t component = state_count - 1 - j;
        const double *axis = axes + component * state_count;
        const double offset = mbs_vector_dot(axis, mean, state_count);
        for (size_t t = 0; t < frame_count; t++) {
            model->gains[t * model->latent_count + block * model->block_size + j] =
                (mbs_vector_dot(axis, rows + t * state_count, state_count) - offset) /
                sqrt(fmax(variances[component], MBS_VARIANCE_EPSILON));
        }
    }
    return MBS_OK;
}

mbs_status mbs_dmbd_start_from_roles(mbs_dmbd_model *model, const double *probabilities, size_t blanket_block,
                                     mbs_error *error) {
    constexpr double SMOOTHING = 0.01;
    const size_t block_length = model->roles_per_block * model->data->element_count;
    const size_t frame_length = MBS_DMBD_BLOCK_COUNT * block_length;
    const size_t rotation = (blanket_block + MBS_DMBD_BLOCK_COUNT - MBS_DMBD_BLANKET) * block_length;
    for (size_t start = 0; start < model->data->frame_count * frame_length; start += frame_length) {
        for (size_t k = 0; k < frame_length; k++) {
            model->probabilities[start + k] = (1 - SMOOTHING) * probabilities[start + (k + rotation) % frame_length] +
                                              SMOOTHING / (double)model->role_count;
        }
    }
    model->masks_dynamics = model->masks_transitions = true;
    mbs_dmbd_summarize_roles(model);
    for (size_t block = 0; block < MBS_DMBD_BLOCK_COUNT; block++) {
        MBS_TRY(project_block_means(model, block, error));
    }
    mbs_dmbd_set_latents(model, 0.01);
    return MBS_OK;
}

double mbs_dmbd_iterate(mbs_dmbd_model *model) {
    const double previous = model->bound;
    model->bound = -mbs_dmbd_update_parameters(model);
    model->bound += mbs_dmbd_update_roles(model);
    model->bound += mbs_dmbd_update_latents(model);
    model->max_bound_decrease = fmax(model->max_bound_decrease, previous - model->bound);
    return model->bound - previous;
}
