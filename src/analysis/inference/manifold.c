#include "analysis/inference/manifold.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/gaussian_blocks.h"
#include "numerics/statistics.h"

#include <glib.h>

// Kernel regression is quadratic in the point count, so longer runs are subsampled.
constexpr size_t MAX_POINT_COUNT = 1024;
constexpr size_t TERM_COUNT = MBS_MANIFOLD_DEGREE + 1;

// Writes the expected internal and external states given the blanket, at every `step`th frame.
static void compute_expectations(const mbs_samples *modes, size_t step, double width, double *weight_sums,
                                 mbs_samples *expected) {
    const size_t blanket_count = modes->sizes.by_part[MBS_PART_BLANKET];
    const size_t count = mbs_sizes_get_total(expected->sizes);
    const size_t stride = step * (blanket_count + count);
    for (size_t i = 0; i < expected->frame_count; i++) {
        const double *row_i = modes->values + i * stride;
        for (size_t j = 0; j <= i; j++) {
            const double *row_j = modes->values + j * stride;
            double squared_distance = 0;
            for (size_t k = 0; k < blanket_count; k++) {
                squared_distance += (row_i[k] - row_j[k]) * (row_i[k] - row_j[k]);
            }
            // Each pair updates both frames, so the diagonal term has half weight.
            const double weight = i == j ? 0.5 : exp(-squared_distance / width);
            for (size_t k = 0; k < count; k++) {
                expected->values[i * count + k] += weight * row_j[blanket_count + k];
                expected->values[j * count + k] += weight * row_i[blanket_count + k];
            }
            weight_sums[i] += weight;
            weight_sums[j] += weight;
        }
    }
    for (size_t i = 0; i < expected->frame_count; i++) {
        mbs_vector_scale(mbs_samples_get_row(expected, i), 1 / weight_sums[i], count);
    }
}

// Writes the first canonical pair: the internal weights, followed by the external weights.
static mbs_status compute_canonical_weights(const mbs_gaussian *density, mbs_arena *arena, double *weights,
                                            mbs_error *error) {
    const mbs_sizes sizes = density->sizes;
    const size_t internal_count = sizes.by_part[MBS_PART_INTERNAL];
    const size_t external_count = sizes.by_part[MBS_PART_EXTERNAL];
    const size_t rank = MIN(internal_count, external_count);
    double *workspace = MBS_NEW(arena, double, internal_count *external_count);
    double *u = MBS_NEW(arena, double, external_count *rank);
    double *vt = MBS_NEW(arena, double, rank *internal_count);
    double *singular_values = MBS_NEW(arena, double, rank);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_matrix coupling = mbs_gaussian_compute_coupling(density, workspace);
    MBS_TRY(mbs_matrix_decompose_svd(coupling, singular_values, u, vt, error));
    const double sign = copysign(1, mbs_vector_find_dominant(u, rank, external_count));
    mbs_vector_add_scaled(weights, sign, vt, internal_count);
    for (size_t i = 0; i < external_count; i++) {
        weights[internal_count + i] += sign * u[i * rank];
    }
    for (mbs_part part = MBS_PART_INTERNAL; part <= MBS_PART_EXTERNAL; part++) {
        mbs_matrix_solve_transposed_triangular(mbs_view_block(density->factor, sizes, part, part),
                                               weights + mbs_sizes_get_offset(sizes, part));
    }
    return MBS_OK;
}

// The variates from frame `first` onwards, standardised over the first `train_count` frames.
static mbs_status compute_variates(const mbs_samples *samples, const double *weights, size_t train_count, size_t first,
                                   mbs_variates *variates, mbs_error *error) {
    double *values = malloc(2 * samples->frame_count * sizeof *values);
    if (values == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    *variates = (mbs_variates){samples->frame_count - first, values, values + samples->frame_count};
    for (mbs_part part = MBS_PART_INTERNAL; part <= MBS_PART_EXTERNAL; part++) {
        mbs_matrix_multiply_vector(1, mbs_view_part(samples, part), weights, 0, values);
        const double mean = mbs_compute_mean(values, 1, train_count);
        const double deviation = mbs_compute_standard_deviation(values, 1, train_count);
        for (size_t t = 0; t < variates->count; t++) {
            values[t] = (values[first + t] - mean) / deviation;
        }
        weights += samples->sizes.by_part[part];
        values += samples->frame_count;
    }
    return MBS_OK;
}

static mbs_status fit_polynomial(mbs_manifold *manifold, mbs_arena *arena, mbs_error *error) {
    const mbs_variates *expected = &manifold->expected;
    const size_t count = expected->count;
    double *vandermonde = MBS_NEW(arena, double, TERM_COUNT *count);
    double *solution = MBS_NEW(arena, double, count);
    double *predicted = MBS_NEW(arena, double, manifold->heldout.count);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < TERM_COUNT * count; i++) {
        vandermonde[i] = i < count ? 1 : vandermonde[i - count] * expected->internal[i % count];
    }
    mbs_vector_copy(solution, expected->external, count);
    MBS_TRY(mbs_matrix_solve_least_squares_qr(mbs_view_column_major(vandermonde, count, TERM_COUNT, count),
                                              mbs_view_column_major(solution, count, 1, count), 1e-12, error));
    mbs_vector_copy(manifold->polynomial, solution, TERM_COUNT);
    manifold->internal_min = mbs_find_min(expected->internal, 1, count);
    manifold->internal_max = mbs_find_max(expected->internal, 1, count);
    for (size_t t = 0; t < manifold->heldout.count; t++) {
        predicted[t] = mbs_manifold_evaluate(manifold, manifold->heldout.internal[t]);
    }
    manifold->expected_r = mbs_compute_correlation(expected->internal, 1, expected->external, 1, count);
    manifold->heldout_r = mbs_compute_correlation(predicted, 1, manifold->heldout.external, 1, manifold->heldout.count);
    return MBS_OK;
}

mbs_status mbs_manifold_fit(const mbs_samples *modes, size_t train_count, double width, mbs_manifold *manifold,
                            mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    const size_t step = (train_count + MAX_POINT_COUNT - 1) / MAX_POINT_COUNT;
    mbs_samples expected = {train_count / step, modes->sizes};
    expected.sizes.by_part[MBS_PART_BLANKET] = 0;
    expected.values = MBS_NEW(&arena, double, expected.frame_count *mbs_sizes_get_total(expected.sizes));
    double *weight_sums = MBS_NEW(&arena, double, expected.frame_count);
    double *weights = MBS_NEW(&arena, double, mbs_sizes_get_total(expected.sizes));
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    compute_expectations(modes, step, width, weight_sums, &expected);
    [[gnu::cleanup(mbs_gaussian_free)]] mbs_gaussian density = {};
    MBS_TRY(mbs_gaussian_fit(&expected, expected.frame_count, MBS_VARIANCE_EPSILON, &density, error));
    MBS_TRY(compute_canonical_weights(&density, &arena, weights, error));
    MBS_TRY(compute_variates(&expected, weights, expected.frame_count, 0, &manifold->expected, error));
    MBS_TRY(compute_variates(modes, weights, train_count, train_count, &manifold->heldout, error));
    return fit_polynomial(manifold, &arena, error);
}

void mbs_manifold_free(mbs_manifold *manifold) {
    // Each pair of variates is one allocation.
    free(manifold->expected.internal);
    free(manifold->heldout.internal);
    *manifold = (mbs_manifold){};
}

double mbs_manifold_evaluate(const mbs_manifold *manifold, double internal) {
    return mbs_evaluate_polynomial(manifold->polynomial, TERM_COUNT,
                                   CLAMP(internal, manifold->internal_min, manifold->internal_max));
}

mbs_evoked_response mbs_compute_evoked_response(const mbs_variates *variates) {
    constexpr size_t MAX_LAG = MBS_EVOKED_MAX_LAG;
    constexpr size_t LAG_COUNT = 2 * MAX_LAG + 1;
    mbs_evoked_response evoked = {};
    double squares[LAG_COUNT] = {};
    for (size_t t = MAX_LAG; t + MAX_LAG < variates->count; t++) {
        const double *neighborhood = variates->external + t - MAX_LAG / 2;
        if (variates->external[t] > 0 && mbs_find_max_index(neighborhood, 1, MAX_LAG + 1) == MAX_LAG / 2) {
            evoked.peak_count++;
            for (size_t lag = 0; lag < LAG_COUNT; lag++) {
                const double internal = variates->internal[t - MAX_LAG + lag];
                evoked.external[lag] += variates->external[t - MAX_LAG + lag];
                evoked.internal[lag] += internal;
                squares[lag] += internal * internal;
            }
        }
    }
    const double peak_count = evoked.peak_count > 0 ? (double)evoked.peak_count : NAN;
    for (size_t lag = 0; lag < LAG_COUNT; lag++) {
        evoked.external[lag] /= peak_count;
        evoked.internal[lag] /= peak_count;
        const double variance = fmax(squares[lag] / peak_count - evoked.internal[lag] * evoked.internal[lag], 0);
        evoked.internal_standard_error[lag] = peak_count > 1 ? sqrt(variance / (peak_count - 1)) : NAN;
    }
    return evoked;
}
