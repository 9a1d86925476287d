#include "numerics/gaussian_blocks.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/statistics.h"

#include <glib.h>

static mbs_matrix view_factor_block(const mbs_gaussian *gaussian, mbs_part row, mbs_part column) {
    return mbs_view_block(gaussian->factor, gaussian->sizes, row, column);
}

static mbs_matrix copy_factor_block(const mbs_gaussian *gaussian, mbs_part row, mbs_part column, double *values,
                                    size_t stride) {
    const mbs_matrix block = view_factor_block(gaussian, row, column);
    const mbs_matrix copy = mbs_view_row_major(values, block.rows, block.columns, stride);
    mbs_matrix_copy(copy, block);
    return copy;
}

mbs_matrix mbs_gaussian_compute_coupling(const mbs_gaussian *gaussian, double *values) {
    const mbs_matrix coupling = copy_factor_block(gaussian, MBS_PART_EXTERNAL, MBS_PART_INTERNAL, values,
                                                  gaussian->sizes.by_part[MBS_PART_INTERNAL]);
    mbs_matrix_solve_triangular(view_factor_block(gaussian, MBS_PART_EXTERNAL, MBS_PART_EXTERNAL), coupling);
    return coupling;
}

void mbs_gaussian_whiten(const mbs_gaussian *gaussian, mbs_samples *samples) {
    const size_t total = mbs_sizes_get_total(gaussian->sizes);
    for (size_t t = 0; t < samples->frame_count; t++) {
        mbs_vector_add_scaled_blas(mbs_samples_get_row(samples, t), -1, gaussian->mean, total);
    }
    mbs_matrix_solve_triangular(mbs_view_matrix(gaussian->factor, total, total),
                                mbs_view_transpose(mbs_view_samples(samples)));
}

static mbs_status compute_information(mbs_gaussian *gaussian, mbs_error *error) {
    const size_t internal_count = gaussian->sizes.by_part[MBS_PART_INTERNAL];
    const size_t external_count = gaussian->sizes.by_part[MBS_PART_EXTERNAL];
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double, internal_count *external_count);
    double *singular_values = MBS_NEW(&arena, double, internal_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_matrix coupling = mbs_gaussian_compute_coupling(gaussian, workspace);
    MBS_TRY(mbs_matrix_decompose_svd(mbs_view_transpose(coupling), singular_values, nullptr, nullptr, error));
    for (size_t i = 0; i < MIN(internal_count, external_count); i++) {
        const double square = singular_values[i] * singular_values[i];
        gaussian->information += log1p(square) / 2;
        gaussian->min_divergence += (square - log1p(square)) / 2;
    }
    return MBS_OK;
}

// σ = Lηb Lμb⁺, which equals Σηb Σμb⁺ if an exact map exists.
static mbs_status compute_map(mbs_gaussian *gaussian, mbs_error *error) {
    const size_t blanket_count = gaussian->sizes.by_part[MBS_PART_BLANKET];
    const size_t internal_count = gaussian->sizes.by_part[MBS_PART_INTERNAL];
    const size_t external_count = gaussian->sizes.by_part[MBS_PART_EXTERNAL];
    const size_t stride = MAX(blanket_count, internal_count);
    MBS_AUTO_ARENA arena = {};
    double *design_values = MBS_NEW(&arena, double, internal_count *stride);
    double *workspace = MBS_NEW(&arena, double, external_count *stride);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_matrix design = copy_factor_block(gaussian, MBS_PART_INTERNAL, MBS_PART_BLANKET, design_values, stride);
    const mbs_matrix target = copy_factor_block(gaussian, MBS_PART_EXTERNAL, MBS_PART_BLANKET, workspace, stride);
    const double target_norm = mbs_vector_compute_norm(workspace, external_count * stride);
    MBS_TRY(mbs_matrix_solve_least_squares_svd(mbs_view_transpose(design), mbs_view_transpose(target), 1e-9, error));
    const mbs_matrix map = mbs_view_matrix(gaussian->map, external_count, internal_count);
    mbs_matrix_copy(map, mbs_view_row_major(workspace, external_count, internal_count, stride));

    mbs_matrix_multiply(1, map, view_factor_block(gaussian, MBS_PART_INTERNAL, MBS_PART_BLANKET), 0,
                        mbs_view_row_major(workspace, external_count, blanket_count, MAX(blanket_count, 1)));
    const double fitted_norm = mbs_vector_compute_norm(workspace, external_count * blanket_count);
    gaussian->map_variance_fraction = target_norm > 0 ? pow(fitted_norm / target_norm, 2) : 1;
    return MBS_OK;
}

static mbs_status allocate_density(mbs_sizes sizes, mbs_gaussian *gaussian, mbs_error *error) {
    *gaussian = (mbs_gaussian){sizes};
    if (sizes.by_part[MBS_PART_INTERNAL] == 0 || sizes.by_part[MBS_PART_EXTERNAL] == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "sizes has %u internal and %u external states; each must be at least 1",
                        sizes.by_part[MBS_PART_INTERNAL], sizes.by_part[MBS_PART_EXTERNAL]);
    }
    const size_t total = mbs_sizes_get_total(sizes);
    gaussian->mean = calloc(total, sizeof(double));
    gaussian->factor = calloc(total * total, sizeof(double));
    gaussian->map = calloc((size_t)sizes.by_part[MBS_PART_INTERNAL] * sizes.by_part[MBS_PART_EXTERNAL], sizeof(double));
    if (gaussian->mean == nullptr || gaussian->factor == nullptr || gaussian->map == nullptr) {
        mbs_gaussian_free(gaussian);
        return MBS_OUT_OF_MEMORY(error);
    }
    return MBS_OK;
}

// Completes a density whose `factor` holds the lower triangle of its covariance.
static mbs_status finalize_density(mbs_gaussian *gaussian, mbs_error *error) {
    const size_t total = mbs_sizes_get_total(gaussian->sizes);
    if (mbs_matrix_factor_cholesky(mbs_view_matrix(gaussian->factor, total, total), nullptr) != MBS_OK) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the %zux%zu covariance is not positive definite", total, total);
    }
    MBS_TRY(compute_information(gaussian, error));
    return compute_map(gaussian, error);
}

mbs_status mbs_gaussian_create(mbs_sizes sizes, const double *mean, const double *covariance, mbs_gaussian *gaussian,
                               mbs_error *error) {
    MBS_TRY(allocate_density(sizes, gaussian, error));
    const size_t total = mbs_sizes_get_total(sizes);
    for (size_t i = 0; i < total; i++) {
        gaussian->mean[i] = mean != nullptr ? mean[i] : 0;
        mbs_vector_copy(gaussian->factor + i * total, covariance + i * total, i + 1);
    }
    const mbs_status status = finalize_density(gaussian, error);
    if (status != MBS_OK) {
        mbs_gaussian_free(gaussian);
    }
    return status;
}

mbs_status mbs_gaussian_fit(const mbs_samples *samples, size_t frame_count, double regularization,
                            mbs_gaussian *gaussian, mbs_error *error) {
    MBS_TRY(allocate_density(samples->sizes, gaussian, error));
    const size_t total = mbs_sizes_get_total(samples->sizes);
    mbs_status status = mbs_compute_moments(mbs_view_matrix(samples->values, frame_count, total), gaussian->mean,
                                            gaussian->factor, error);
    for (size_t i = 0; i < total; i++) {
        gaussian->factor[i * total + i] *= 1 + regularization;
    }
    status = status == MBS_OK ? finalize_density(gaussian, error) : status;
    if (status != MBS_OK) {
        mbs_gaussian_free(gaussian);
    }
    return status;
}

void mbs_gaussian_free(mbs_gaussian *gaussian) {
    free(gaussian->mean);
    free(gaussian->factor);
    free(gaussian->map);
    *gaussian = (mbs_gaussian){};
}

// With η replaced by the posterior estimate σμ, zη is that estimate's standardised error.
mbs_status mbs_gaussian_compute_energy(const mbs_gaussian *gaussian, const mbs_samples *samples, mbs_energy *energy,
                                       mbs_error *error) {
    const mbs_sizes sizes = gaussian->sizes;
    const size_t total = mbs_sizes_get_total(sizes);
    const size_t internal_start = mbs_sizes_get_offset(sizes, MBS_PART_INTERNAL);
    const size_t external_start = mbs_sizes_get_offset(sizes, MBS_PART_EXTERNAL);
    mbs_samples whitened;
    MBS_TRY(mbs_samples_create(samples->frame_count, sizes, &whitened, error));
    for (size_t t = 0; t < whitened.frame_count; t++) {
        double *row =
            memcpy(mbs_samples_get_row(&whitened, t), mbs_samples_get_row(samples, t), external_start * sizeof(double));
        const double *map = gaussian->map;
        for (size_t i = external_start; i < total; i++) {
            row[i] = gaussian->mean[i];
            for (size_t j = internal_start; j < external_start; j++) {
                row[i] += *map++ * (row[j] - gaussian->mean[j]);
            }
        }
    }
    mbs_gaussian_whiten(gaussian, &whitened);
    double log_normalizer = 0;
    for (size_t i = 0; i < external_start; i++) {
        log_normalizer += log(gaussian->factor[i * total + i] * sqrt(2 * G_PI));
    }
    for (size_t t = 0; t < whitened.frame_count; t++) {
        const double *particular = mbs_samples_get_row(&whitened, t);
        const double *residual = particular + external_start;
        energy[t].surprisal = log_normalizer + mbs_vector_dot_blas(particular, particular, external_start) / 2;
        energy[t].free_energy = energy[t].surprisal + gaussian->min_divergence +
                                mbs_vector_dot_blas(residual, residual, total - external_start) / 2;
    }
    mbs_samples_free(&whitened);
    return MBS_OK;
}
