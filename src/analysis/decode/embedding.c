#include "analysis/decode/embedding.h"

#include "core/fail.h"
#include "core/random.h"

#include <string.h>

constexpr int MAX_LINEAR_FEATURES = 216;
constexpr int MIN_TAPS = 5;
constexpr int RECTIFIED_PAIRS = 128;

static uint32_t select_min(size_t a, size_t b) {
    return (uint32_t)(a < b ? a : b);
}

// Projects `data` on `axes`, or copies it if `axes` is empty.
static mbs_status project(mbs_float_matrix data, mbs_float_matrix axes, mbs_arena *arena, mbs_float_matrix *reduced,
                          mbs_error *error) {
    *reduced = mbs_float_matrix_allocate(arena, data.rows, axes.values != nullptr ? axes.columns : data.columns);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    if (axes.values != nullptr) {
        mbs_float_matrix_multiply(data, axes, *reduced);
    } else {
        memcpy(reduced->values, data.values, sizeof(float) * data.rows * data.columns);
    }
    return MBS_OK;
}

static mbs_status fit_axes(mbs_float_matrix training, uint32_t count, mbs_arena *arena, mbs_float_matrix *axes,
                           mbs_error *error) {
    if (count == training.columns) {
        return MBS_OK;
    }
    *axes = mbs_float_matrix_allocate(arena, training.columns, count);
    return arena->failed ? MBS_OUT_OF_MEMORY(error) : mbs_float_matrix_find_principal_subspace(training, *axes, error);
}

static mbs_status standardise(const mbs_embedding *embedding, const mbs_series *source, mbs_arena *scratch,
                              mbs_float_matrix *standardised, mbs_error *error) {
    *standardised = mbs_float_matrix_allocate(scratch, source->frame_count, source->column_count);
    if (scratch->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_scaler_apply(source, embedding->scalers, (mbs_split){.train = source->frame_count}, standardised->values);
    return MBS_OK;
}

static void add_scaled(const float *x, float weight, size_t count, float *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        y[i] += weight * x[i];
    }
}

static void add_lags(const mbs_embedding *embedding, mbs_float_matrix channels, mbs_split split,
                     mbs_float_matrix features) {
    const uint32_t span = (uint32_t)(embedding->lags.last - embedding->lags.first) + 1;
    const size_t earliest = (size_t)((ptrdiff_t)split.begin + embedding->lags.first);
    for (uint32_t tap = 0; tap < embedding->tap_count; tap++) {
        const uint32_t lag_begin = (tap * span + embedding->tap_count / 2) / embedding->tap_count;
        const uint32_t lag_end = ((tap + 1) * span + embedding->tap_count / 2) / embedding->tap_count;
        const float weight = 1 / (float)(lag_end - lag_begin);
        for (uint32_t c = 0; c < embedding->channel_count; c++) {
            float *feature = mbs_float_matrix_get_column(features, tap * embedding->channel_count + c);
            for (uint32_t lag = lag_begin; lag < lag_end; lag++) {
                const float *lagged = mbs_float_matrix_get_column(channels, c) + earliest + lag;
                add_scaled(lagged, weight, split.train, feature);
                add_scaled(lagged + split.train + split.gap, weight, split.test, feature + split.train);
            }
        }
    }
}

// |a| approximates a square, and |a + b| with |a - b| a product of two channels at one lag.
static void add_rectified(const mbs_embedding *embedding, mbs_float_matrix features) {
    const uint32_t linear = embedding->tap_count * embedding->channel_count;
    mbs_random random = mbs_random_create_stream(0, "rectified", 0);
    uint32_t a = 0;
    uint32_t b = 0;
    for (uint32_t unit = 0; unit < embedding->feature_count - linear; unit++) {
        const float sign = unit < linear ? 0 : (unit - linear) % 2 == 0 ? 1 : -1;
        if (sign == 0) {
            a = unit;
        } else if (sign > 0) {
            a = mbs_random_next_below(&random, linear);
            b = a - a % embedding->channel_count + mbs_random_next_below(&random, embedding->channel_count);
        }
        const float *first = mbs_float_matrix_get_column(features, a);
        const float *second = mbs_float_matrix_get_column(features, b);
        float *feature = mbs_float_matrix_get_column(features, linear + unit);
        for (size_t i = 0; i < features.rows; i++) {
            feature[i] = fabsf(first[i] + sign * second[i]);
        }
    }
}

static mbs_status compute_features(const mbs_embedding *embedding, mbs_float_matrix standardised, mbs_split split,
                                   mbs_arena *scratch, mbs_float_matrix *features, mbs_error *error) {
    mbs_float_matrix channels;
    *features = mbs_float_matrix_allocate(scratch, mbs_split_count_rows(split), embedding->feature_count);
    MBS_TRY(project(standardised, embedding->channel_axes, scratch, &channels, error));
    add_lags(embedding, channels, split, *features);
    add_rectified(embedding, *features);
    return MBS_OK;
}

static void centre_features(const mbs_embedding *embedding, mbs_float_matrix features) {
    for (uint32_t f = 0; f < embedding->feature_count; f++) {
        float *feature = mbs_float_matrix_get_column(features, f);
        const float mean = embedding->feature_means[f];
#pragma omp simd
        for (size_t i = 0; i < features.rows; i++) {
            feature[i] -= mean;
        }
    }
}

static void choose_sizes(mbs_embedding *embedding, uint32_t columns, const mbs_decode_plan *plan, size_t train) {
    const size_t span = (size_t)(plan->lags.last - plan->lags.first) + 1;
    embedding->channel_count = select_min(select_min(columns, train), MAX_LINEAR_FEATURES / select_min(span, MIN_TAPS));
    embedding->tap_count = select_min(span, MAX_LINEAR_FEATURES / embedding->channel_count);
    const uint32_t linear = embedding->channel_count * embedding->tap_count;
    embedding->feature_count = plan->decoder == MBS_DECODER_LINEAR ? linear : 2 * (linear + RECTIFIED_PAIRS);
    embedding->mode_count = select_min(select_min(embedding->feature_count, plan->mode_count), train);
}

mbs_status mbs_embedding_fit(const mbs_series *source, const mbs_decode_plan *plan, mbs_split split, mbs_arena *arena,
                             mbs_embedding *embedding, mbs_float_matrix *modes, mbs_error *error) {
    *embedding = (mbs_embedding){.lags = plan->lags};
    choose_sizes(embedding, source->column_count, plan, split.train);
    embedding->scalers = MBS_NEW(arena, mbs_scaler, source->column_count);
    embedding->feature_means = MBS_NEW(arena, float, embedding->feature_count);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    embedding->varying_count = mbs_scaler_fit(source, split.begin, split.train, embedding->scalers);
    if (embedding->varying_count == 0) {
        return MBS_OK;
    }
    MBS_AUTO_ARENA scratch = {};
    mbs_float_matrix standardised;
    mbs_float_matrix features;
    MBS_TRY(standardise(embedding, source, &scratch, &standardised, error));
    MBS_TRY(fit_axes(mbs_float_matrix_view_rows(standardised, split.begin, split.train), embedding->channel_count,
                     arena, &embedding->channel_axes, error));
    MBS_TRY(compute_features(embedding, standardised, split, &scratch, &features, error));
    for (uint32_t f = 0; f < embedding->feature_count; f++) {
        const float *feature = mbs_float_matrix_get_column(features, f);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < split.train; i++) {
            sum += feature[i];
        }
        embedding->feature_means[f] = (float)(sum / (double)split.train);
    }
    centre_features(embedding, features);
    MBS_TRY(fit_axes(mbs_float_matrix_view_rows(features, 0, split.train), embedding->mode_count, arena,
                     &embedding->mode_axes, error));
    return project(features, embedding->mode_axes, arena, modes, error);
}

mbs_status mbs_embedding_apply(const mbs_embedding *embedding, const mbs_series *source, mbs_split split,
                               mbs_arena *arena, mbs_float_matrix *modes, mbs_error *error) {
    mbs_float_matrix standardised;
    mbs_float_matrix features;
    MBS_TRY(standardise(embedding, source, arena, &standardised, error));
    MBS_TRY(compute_features(embedding, standardised, split, arena, &features, error));
    centre_features(embedding, features);
    return project(features, embedding->mode_axes, arena, modes, error);
}
