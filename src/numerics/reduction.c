#include "numerics/reduction.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/gaussian_blocks.h"
#include "numerics/statistics.h"

#include <glib.h>

// Converts a covariance to correlations, and writes each state's scale factor.
static void convert_to_correlation(uint32_t count, double *covariance, double *scale) {
    for (size_t i = 0; i < count; i++) {
        const double variance = covariance[i * count + i];
        scale[i] = variance > 0 ? 1 / sqrt(variance) : 0;
        for (size_t j = 0; j <= i; j++) {
            covariance[i * count + j] *= scale[i] * scale[j];
        }
    }
}

static mbs_status fit_part(const mbs_samples *samples, size_t frame_count, mbs_part part, uint32_t max_modes,
                           double tolerance, mbs_reduction *reduction, mbs_error *error) {
    const uint32_t count = samples->sizes.by_part[part];
    const size_t start = mbs_sizes_get_offset(samples->sizes, part);
    const size_t total = mbs_sizes_get_total(samples->sizes);
    MBS_AUTO_ARENA arena = {};
    double *eigenvectors = MBS_NEW(&arena, double, (size_t)count *count);
    double *variances = MBS_NEW(&arena, double, count);
    double *scale = MBS_NEW(&arena, double, count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_compute_moments(mbs_view_row_major(samples->values + start, frame_count, count, total),
                                reduction->mean + start, eigenvectors, error));
    convert_to_correlation(count, eigenvectors, scale);
    if (mbs_matrix_decompose_symmetric(mbs_view_matrix(eigenvectors, count, count), MBS_EIGENSOLVER_DIVIDE_AND_CONQUER,
                                       variances, nullptr) != MBS_OK) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "principal component analysis of %u states over %zu frames failed; all "
                        "samples must be finite",
                        count, frame_count);
    }
    double total_variance = 0;
    double retained_variance = 0;
    for (size_t mode = count; mode-- > 0;) {
        total_variance += variances[mode];
        if (reduction->modes.by_part[part] < max_modes && variances[mode] > tolerance * variances[count - 1]) {
            double *weights = reduction->weights + mbs_sizes_get_total(reduction->modes) * total + start;
            const double *eigenvector = eigenvectors + mode * count;
            // An eigenvector's sign is arbitrary; fixing it makes results platform-independent.
            const double gain = copysign(1 / sqrt(variances[mode]), mbs_vector_find_dominant(eigenvector, 1, count));
            for (size_t j = 0; j < count; j++) {
                weights[j] = gain * eigenvector[j] * scale[j];
            }
            retained_variance += variances[mode];
            reduction->modes.by_part[part]++;
        }
    }
    reduction->variance_fraction[part] = total_variance > 0 ? retained_variance / total_variance : 0;
    return MBS_OK;
}

mbs_status mbs_reduction_fit(const mbs_samples *samples, size_t frame_count, mbs_sizes max_modes, double tolerance,
                             mbs_reduction *reduction, mbs_error *error) {
    const size_t total = mbs_sizes_get_total(samples->sizes);
    *reduction =
        (mbs_reduction){samples->sizes, .mean = calloc(total + 1, sizeof(double)),
                        .weights = calloc(MIN(mbs_sizes_get_total(max_modes), total) * total + 1, sizeof(double))};
    mbs_status status = reduction->mean && reduction->weights ? MBS_OK : MBS_OUT_OF_MEMORY(error);
    for (mbs_part part = 0; status == MBS_OK && part <= MBS_PART_EXTERNAL; part++) {
        if (max_modes.by_part[part] > 0 && samples->sizes.by_part[part] > 0) {
            status = fit_part(samples, frame_count, part, max_modes.by_part[part], tolerance, reduction, error);
        }
    }
    if (status != MBS_OK) {
        mbs_reduction_free(reduction);
    }
    return status;
}

mbs_status mbs_reduction_apply(const mbs_reduction *reduction, const mbs_samples *samples, mbs_samples *reduced,
                               mbs_error *error) {
    const size_t state_count = mbs_sizes_get_total(reduction->states);
    const size_t mode_count = mbs_sizes_get_total(reduction->modes);
    MBS_TRY(mbs_samples_create(samples->frame_count, reduction->modes, reduced, error));
    if (mode_count == 0) {
        return MBS_OK;
    }
    const mbs_matrix weights = mbs_view_matrix(reduction->weights, mode_count, state_count);
    mbs_matrix_multiply(1, mbs_view_samples(samples), mbs_view_transpose(weights), 0, mbs_view_samples(reduced));
    for (size_t mode = 0; mode < mode_count; mode++) {
        const double mean = mbs_vector_dot_blas(weights.values + mode * state_count, reduction->mean, state_count);
        for (size_t t = 0; t < samples->frame_count; t++) {
            mbs_samples_get_row(reduced, t)[mode] -= mean;
        }
    }
    return MBS_OK;
}

void mbs_reduction_free(mbs_reduction *reduction) {
    free(reduction->mean);
    free(reduction->weights);
    *reduction = (mbs_reduction){};
}
