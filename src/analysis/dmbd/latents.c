// The latents' posterior, whose precision is block tridiagonal: forward elimination, then back
// substitution. Between the passes, a frame's `moments` holds its covariance and mean conditional on
// the next frame being zero, and `gains` the regression on that frame.
#include "analysis/dmbd/model.h"

#include "numerics/conjugate.h"
#include "numerics/vectors.h"

// Writes the matrix M for which the frame's own terms of the log density are −uᵀ M u / 2.
static void build_potential(const mbs_dmbd_model *model, size_t frame, double *potential) {
    const size_t size = model->latent_count, stride = size + 1;
    const size_t state_count = model->data->state_count, width = model->block_size + 1;
    const bool is_start = model->data->is_start[frame];
    mbs_vector_fill(potential, stride * stride, 0);
    if (!model->data->is_start[frame + 1]) {
        mbs_vector_copy(potential, model->dynamics_quadratic, stride * stride);
    }
    double linear[MBS_DMBD_MAX_U] = {};
    linear[size] = is_start ? 0 : model->dynamics_log_normalizer;
    for (size_t j = 0; j < size; j++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): mbs_vector_fill covers it
        potential[j * (stride + 1)] += is_start ? 1 : model->noise_precision[j];
        linear[j] = is_start ? 0 : model->weighted_dynamics[j * stride + size];
    }
    for (size_t role = 0; role < model->role_count; role++) {
        const mbs_dmbd_emission *emission = &model->emissions[role];
        const double *sums = mbs_dmbd_get_role_sums(model, frame, role);
        const size_t first = mbs_dmbd_get_latent_index(model, role, 0);
        for (size_t a = 0; a < width; a++) {
            const size_t row = a + 1 < width ? first + a : size;
            for (size_t b = 0; b < width; b++) {
                // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): mbs_vector_fill covers it
                potential[row * stride + (b + 1 < width ? first + b : size)] +=
                    sums[state_count] * emission->quadratic[a * width + b];
            }
            for (size_t i = 0; i < state_count; i++) {
                linear[row] += sums[i] * emission->linear[i * width + a];
            }
        }
    }
    for (size_t j = 0; j < stride; j++) {
        potential[j * stride + size] -= linear[j];
        potential[size * stride + j] -= linear[j];
    }
}

// Integrates out a frame, and returns its term of the log normaliser.
static double eliminate_frame(const mbs_dmbd_model *model, size_t frame) {
    const size_t size = model->latent_count, stride = size + 1;
    const double *coupling = model->weighted_dynamics;
    double potential[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U], linear[MBS_DMBD_MAX_U];
    build_potential(model, frame, potential);
    double *covariance = mbs_dmbd_get_moments(model, frame), *mean = covariance + size * size;
    for (size_t i = 0; i < size; i++) {
        mbs_vector_copy(covariance + i * size, potential + i * stride, size);
        linear[i] = -potential[i * stride + size];
        if (!model->data->is_start[frame]) {
            linear[i] +=
                mbs_vector_dot(coupling + i * stride, mbs_dmbd_get_moments(model, frame - 1) + size * size, size);
            for (size_t k = 0; k < size; k++) {
                mbs_vector_add_scaled(covariance + i * size, -coupling[i * stride + k],
                                      model->gains + ((frame - 1) * size + k) * size, size);
            }
        }
    }
    const double log_determinant = mbs_invert_small_matrix(covariance, size);
    for (size_t i = 0; i < size; i++) {
        mean[i] = mbs_vector_dot(covariance + i * size, linear, size);
        for (size_t j = 0; j < size; j++) {
            model->gains[(frame * size + i) * size + j] =
                mbs_vector_dot(covariance + i * size, coupling + j * stride, size);
        }
    }
    return (mbs_vector_dot(linear, mean, size) - log_determinant - potential[stride * stride - 1]) / 2;
}

// Writes E[u uᵀ] for a frame, and adds the products of its mean and the next frame's to `lag_moments`.
static void store_moments(mbs_dmbd_model *model, size_t frame, double *mean, const double *covariance) {
    const size_t size = model->latent_count, stride = size + 1;
    double *moments = mbs_dmbd_get_moments(model, frame);
    mean[size] = 1;
    for (size_t i = 0; i < stride; i++) {
        for (size_t j = 0; j < stride; j++) {
            moments[i * stride + j] = mean[i] * mean[j] + (i < size && j < size ? covariance[i * size + j] : 0);
        }
        if (!model->data->is_start[frame + 1]) {
            mbs_vector_add_scaled(model->lag_moments + i * stride,
                                  mbs_dmbd_get_moments(model, frame + 1)[size * stride + i], mean, stride);
        }
    }
}

double mbs_dmbd_update_latents(mbs_dmbd_model *model) {
    const size_t size = model->latent_count, stride = size + 1;
    double log_normalizer = 0;
    for (size_t frame = 0; frame < model->data->frame_count; frame++) {
        log_normalizer += eliminate_frame(model, frame);
    }
    memset(model->lag_moments, 0, sizeof model->lag_moments);
    double covariance[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U] = {}, next[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U] = {};
    for (size_t frame = model->data->frame_count; frame-- > 0;) {
        mbs_vector_copy(next, covariance, size * (size + 1));
        mbs_vector_copy(covariance, mbs_dmbd_get_moments(model, frame), size * (size + 1));
        double *mean = covariance + size * size;
        const double *gain = model->gains + frame * size * size;
        for (size_t i = 0; i < size && !model->data->is_start[frame + 1]; i++) {
            double cross[MBS_DMBD_MAX_U]; // cov(x[frame][i], x[frame + 1])
            mean[i] += mbs_vector_dot(gain + i * size, next + size * size, size);
            for (size_t j = 0; j < size; j++) {
                cross[j] = mbs_vector_dot(gain + i * size, next + j * size, size);
                model->lag_moments[j * stride + i] += cross[j];
            }
            for (size_t j = 0; j < size; j++) {
                covariance[i * size + j] += mbs_vector_dot(cross, gain + j * size, size);
            }
        }
        store_moments(model, frame, mean, covariance);
    }
    return log_normalizer;
}

void mbs_dmbd_set_latents(mbs_dmbd_model *model, double variance) {
    const size_t size = model->latent_count;
    double covariance[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U] = {}, mean[MBS_DMBD_MAX_U];
    for (size_t j = 0; j < size; j++) {
        covariance[j * (size + 1)] = variance;
    }
    memset(model->lag_moments, 0, sizeof model->lag_moments);
    for (size_t frame = model->data->frame_count; frame-- > 0;) {
        mbs_vector_copy(mean, model->gains + frame * size, size);
        store_moments(model, frame, mean, covariance);
    }
}
