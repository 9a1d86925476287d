// Forward–backward over the roles. Elements are the innermost index, so that the loops vectorise.
#include "analysis/dmbd/model.h"

#include "numerics/vectors.h"

// Keeps a path through a forbidden transition's detour representable.
constexpr double MIN_RELATIVE_LOG_LIKELIHOOD = -200;

static void multiply_elements(double *restrict product, const double *a, const double *b, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        product[i] = a[i] * b[i];
    }
}

static double sum_products(const double *a, const double *b, size_t count) {
    double sums[4] = {};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += a[i + lane] * b[i + lane];
        }
    }
    return sums[0] + sums[1] + sums[2] + sums[3] + mbs_vector_dot(a + i, b + i, count - i);
}

// The part of a role's expected log likelihood that depends on the latents is weights · (y, 1).
static void compute_latent_weights(const mbs_dmbd_model *model, size_t frame, size_t role, double *weights) {
    const size_t state_count = model->data->state_count, width = model->block_size + 1,
                 stride = model->latent_count + 1;
    const mbs_dmbd_emission *emission = &model->emissions[role];
    const size_t first = mbs_dmbd_get_latent_index(model, role, 0);
    mbs_vector_fill(weights, state_count + 1, 0);
    for (size_t a = 0; a < width; a++) {
        const double *moments = mbs_dmbd_get_moments(model, frame) + (a + 1 < width ? first + a : stride - 1) * stride;
        for (size_t i = 0; i < state_count; i++) {
            weights[i] += emission->linear[i * width + a] * moments[stride - 1];
        }
        const double *quadratic = emission->quadratic + a * width;
        weights[state_count] -=
            (mbs_vector_dot(quadratic, moments + first, width - 1) + quadratic[width - 1] * moments[stride - 1]) / 2;
    }
}

// Writes a frame's likelihoods relative to each element's largest, and returns the sum of the logarithms
// of the largest. The latent weights are left in `role_sums`.
static double compute_likelihoods(const mbs_dmbd_model *model, size_t frame) {
    const size_t count = model->data->element_count, state_count = model->data->state_count;
    const double *values = model->data->values + frame * state_count * count;
    double *likelihoods = model->likelihoods + frame * model->role_count * count;
    double *restrict factor = model->workspace, *restrict peak = model->workspace + count;
    mbs_vector_fill(peak, count, -INFINITY);
    for (size_t role = 0; role < model->role_count; role++) {
        const double *precision = model->emissions[role].precision;
        double *weights = mbs_dmbd_get_role_sums(model, frame, role);
        double *restrict row = likelihoods + role * count;
        compute_latent_weights(model, frame, role, weights);
        mbs_vector_fill(row, count, model->emissions[role].log_normalizer + weights[state_count]);
        for (size_t a = 0; a < state_count; a++) {
            mbs_vector_fill(factor, count, weights[a]);
            for (size_t b = 0; b <= a; b++) {
                mbs_vector_add_scaled(factor, precision[a * state_count + b] * (a == b ? -0.5 : -1), values + b * count,
                                      count);
            }
#pragma omp simd
            for (size_t i = 0; i < count; i++) {
                row[i] += factor[i] * values[a * count + i];
            }
        }
        for (size_t i = 0; i < count; i++) {
            peak[i] = row[i] > peak[i] ? row[i] : peak[i];
        }
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i; k < model->role_count * count; k += count) {
            const double relative = likelihoods[k] - peak[i];
            likelihoods[k] = exp(relative > MIN_RELATIVE_LOG_LIKELIHOOD ? relative : MIN_RELATIVE_LOG_LIKELIHOOD);
        }
        sum += peak[i];
    }
    return sum;
}

// Writes the filtered probabilities, and divides the likelihoods by the same normalisers. Returns the
// sum of their logarithms.
static double filter_frame(const mbs_dmbd_model *model, size_t frame) {
    const size_t count = model->data->element_count, role_count = model->role_count, size = role_count * count;
    double *filtered = model->probabilities + frame * size, *likelihoods = model->likelihoods + frame * size;
    double *totals = model->workspace;
    const bool is_start = model->data->is_start[frame];
    mbs_vector_fill(totals, count, 0);
    for (size_t to = 0; to < role_count; to++) {
        double *row = filtered + to * count;
        mbs_vector_fill(row, count, is_start ? model->transitions[role_count * role_count + to] : 0);
        for (size_t from = 0; from < role_count && !is_start; from++) {
            mbs_vector_add_scaled(row, model->transitions[from * role_count + to], filtered - size + from * count,
                                  count);
        }
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            row[i] *= likelihoods[to * count + i];
            totals[i] += row[i];
        }
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += log(totals[i]);
        const double reciprocal = 1 / totals[i];
        for (size_t k = i; k < size; k += count) {
            filtered[k] *= reciprocal;
            likelihoods[k] *= reciprocal;
        }
    }
    return sum;
}

// Turns the filtered probabilities into smoothed ones, and multiplies the likelihoods by the backward
// message. The next frame must have been smoothed.
static void smooth_frame(mbs_dmbd_model *model, size_t frame) {
    const size_t count = model->data->element_count, role_count = model->role_count, size = role_count * count;
    double *message = model->workspace;
    const double *next = model->likelihoods + (frame + 1) * size;
    for (size_t from = 0; from < role_count && !model->data->is_start[frame + 1]; from++) {
        double *row = model->probabilities + frame * size + from * count;
        double *likelihoods = model->likelihoods + frame * size + from * count;
        mbs_vector_fill(message, count, 0);
        for (size_t to = 0; to < role_count; to++) {
            const double weight = model->transitions[from * role_count + to];
            mbs_vector_add_scaled(message, weight, next + to * count, count);
            model->transition_counts[from * role_count + to] += weight * sum_products(row, next + to * count, count);
        }
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            row[i] *= message[i];
            likelihoods[i] *= message[i];
        }
    }
}

// Adds a frame to the statistics of a role's emissions and first roles.
static void summarize_frame(mbs_dmbd_model *model, size_t frame, size_t role) {
    const size_t count = model->data->element_count, state_count = model->data->state_count;
    const double *values = model->data->values + frame * state_count * count;
    const double *probabilities = model->probabilities + (frame * model->role_count + role) * count;
    double *sums = mbs_dmbd_get_role_sums(model, frame, role), *weighted = model->workspace;
    for (size_t a = 0; a < state_count; a++) {
        multiply_elements(weighted, probabilities, values + a * count, count);
        sums[a] = sum_products(probabilities, values + a * count, count);
        for (size_t b = 0; b <= a; b++) {
            model->emissions[role].scatter[a * state_count + b] += sum_products(weighted, values + b * count, count);
        }
    }
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += probabilities[i];
    }
    sums[state_count] = total;
    model->transition_counts[model->role_count * model->role_count + role] += model->data->is_start[frame] ? total : 0;
}

static void clear_statistics(mbs_dmbd_model *model) {
    memset(model->transition_counts, 0, sizeof model->transition_counts);
    for (size_t role = 0; role < model->role_count; role++) {
        memset(model->emissions[role].scatter, 0, sizeof model->emissions[role].scatter);
    }
}

double mbs_dmbd_update_roles(mbs_dmbd_model *model) {
    const size_t width = model->data->state_count + 1;
    double result = 0;
    for (size_t frame = 0; frame < model->data->frame_count; frame++) {
        result += compute_likelihoods(model, frame);
        result += filter_frame(model, frame);
    }
    clear_statistics(model);
    for (size_t frame = model->data->frame_count; frame-- > 0;) {
        smooth_frame(model, frame);
        for (size_t role = 0; role < model->role_count; role++) {
            const double *sums = mbs_dmbd_get_role_sums(model, frame, role);
            double weights[MBS_DMBD_MAX_STATES + 1];
            mbs_vector_copy(weights, sums, width);
            summarize_frame(model, frame, role);
            result -= mbs_vector_dot(weights, sums, width);
        }
    }
    return result;
}

void mbs_dmbd_summarize_roles(mbs_dmbd_model *model) {
    const size_t count = model->data->element_count, role_count = model->role_count;
    clear_statistics(model);
    for (size_t frame = 0; frame < model->data->frame_count; frame++) {
        const double *rows = model->probabilities + frame * role_count * count;
        for (size_t from = 0; from < role_count; from++) {
            summarize_frame(model, frame, from);
            for (size_t to = 0; to < role_count && !model->data->is_start[frame + 1]; to++) {
                model->transition_counts[from * role_count + to] +=
                    sum_products(rows + from * count, rows + (role_count + to) * count, count);
            }
        }
    }
}
