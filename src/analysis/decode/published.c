// The decoding of Friston (2013), as SPM runs it and as the paper's text describes it.
#include "analysis/decode/published.h"

#include "analysis/decode/canonical.h"
#include "core/arena.h"
#include "core/fail.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t SAMPLE_COUNT = 512;
constexpr size_t MODE_COUNT = 32;

typedef struct lag_config {
    size_t lag_count;
    size_t offset;      // of the target's frames within the lags
    size_t differenced; // 1 or 0
} lag_config;

static const lag_config lag_configs[] = {[MBS_VARIANT_SPM] = {128, 63, 1}, [MBS_VARIANT_PAPER] = {33, 16, 0}};

typedef struct cva_state {
    mbs_arena *arena;
    lag_config lag_config;
    mbs_row_counts rows;
    size_t start; // the first frame used
    double *modes, *basis;
    size_t mode_count, basis_count;
    double *motion, *scratch;
    mbs_canonical pair;
} cva_state;

static void scale_to_unit_norm(const double *input, size_t train, size_t count, double *output) {
    const double norm = mbs_vector_compute_norm(input, train);
    const double scale = isnormal(norm) ? 1 / norm : 0;
    for (size_t t = 0; t < count; t++) {
        output[t] = input[t] * scale;
    }
}

static void take_differences(double *values, size_t count) {
    for (size_t t = 0; t + 1 < count; t++) {
        values[t] = values[t + 1] - values[t];
    }
}

static mbs_status find_modes(cva_state *cva, const mbs_series *source, mbs_error *error) {
    const mbs_row_counts rows = cva->rows;
    double *lagged = MBS_NEW(cva->arena, double, SAMPLE_COUNT * cva->lag_config.lag_count);
    double *gram = MBS_NEW(cva->arena, double, SAMPLE_COUNT *SAMPLE_COUNT);
    if (cva->arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    // Accumulate the Gram matrix of the lagged source's rows, one source column at a time.
    const size_t frames = SAMPLE_COUNT + cva->lag_config.lag_count - 1;
    for (uint32_t c = 0; c < source->column_count; c++) {
        double column[MBS_PUBLISHED_FRAMES];
        memcpy(column, mbs_series_get_column(source, c) + cva->start, sizeof(double) * frames);
        if (cva->lag_config.differenced) {
            take_differences(column, frames);
        }
        for (size_t lag = 0; lag < cva->lag_config.lag_count; lag++) {
            scale_to_unit_norm(column + lag, rows.train, rows.total, lagged + lag * rows.total);
        }
        mbs_matrix_update_gram(1, mbs_view_column_major(lagged, rows.total, cva->lag_config.lag_count, rows.total), 1,
                               mbs_view_column_major(gram, rows.total, rows.total, rows.total));
    }
    double values[SAMPLE_COUNT];
    MBS_TRY(mbs_matrix_find_largest_eigenpairs(mbs_view_column_major(gram, rows.train, rows.train, rows.total), values,
                                               mbs_view_column_major(lagged, rows.train, MODE_COUNT, rows.total),
                                               error));
    for (size_t k = MODE_COUNT; k-- > 0;) {
        if (!(values[k] > 1e-12 * values[MODE_COUNT - 1])) {
            break;
        }
        double *mode = cva->modes + cva->mode_count++ * rows.total;
        memcpy(mode, lagged + k * rows.total, sizeof(double) * rows.train);
        // Later rows are projected on the same directions of the lagged source.
        mbs_matrix_multiply_vector(
            1 / values[k], mbs_view_column_major(gram + rows.train, rows.total - rows.train, rows.train, rows.total),
            mode, 0, mode + rows.train);
    }
    memcpy(cva->basis, cva->modes, sizeof(double) * SAMPLE_COUNT * MODE_COUNT);
    cva->basis_count = mbs_canonical_orthonormalise(rows, cva->basis, cva->mode_count);
    return MBS_OK;
}

// Sets `outcome` to MBS_DECODE_DONE if the source has at least one mode.
static mbs_status prepare_cva(cva_state *cva, const mbs_series *source, const mbs_series *target,
                              mbs_decode_outcome *outcome, mbs_error *error) {
    const size_t frames = SAMPLE_COUNT + cva->lag_config.lag_count - 1;
    *outcome = source->frame_count < frames ? MBS_DECODE_TOO_SHORT : MBS_DECODE_NO_SERIES;
    if (source->frame_count < frames || source->column_count == 0 || target->column_count == 0) {
        return MBS_OK;
    }
    size_t max_width = 0;
    for (uint32_t s = 0; s < target->signal_count; s++) {
        max_width = MAX(max_width, target->signals[s].width);
    }
    cva->start = source->frame_count - frames;
    cva->modes = MBS_NEW(cva->arena, double, SAMPLE_COUNT *MODE_COUNT);
    cva->basis = MBS_NEW(cva->arena, double, SAMPLE_COUNT *MODE_COUNT);
    cva->motion = MBS_NEW(cva->arena, double, SAMPLE_COUNT *max_width);
    cva->scratch = MBS_NEW(cva->arena, double, (MODE_COUNT + max_width + 1) * (max_width + 1) + SAMPLE_COUNT);
    cva->pair.target = MBS_NEW(cva->arena, double, SAMPLE_COUNT);
    cva->pair.fitted = MBS_NEW(cva->arena, double, SAMPLE_COUNT);
    MBS_TRY(find_modes(cva, source, error));
    *outcome = cva->basis_count > 0 ? MBS_DECODE_DONE : MBS_DECODE_CONSTANT;
    return MBS_OK;
}

// Fills `pair` for one signal; its chi2 and r are 0 if the signal is constant.
static mbs_status correlate_signal(cva_state *cva, const mbs_series *target, mbs_signal signal, bool reversed,
                                   mbs_error *error) {
    const mbs_row_counts rows = cva->rows;
    const size_t differenced = cva->lag_config.differenced;
    size_t width = signal.width;
    for (size_t k = 0; k < width; k++) {
        const double *column =
            mbs_series_get_column(target, signal.first_column + (uint32_t)k) + cva->start + cva->lag_config.offset;
        double samples[SAMPLE_COUNT];
        for (size_t t = 0; t < SAMPLE_COUNT; t++) {
            samples[t] = column[reversed ? SAMPLE_COUNT - 1 - t : t];
        }
        scale_to_unit_norm(samples, rows.train + differenced, SAMPLE_COUNT, samples);
        if (differenced && signal.is_position) {
            take_differences(samples, SAMPLE_COUNT);
        }
        memcpy(cva->motion + k * rows.total, samples, sizeof(double) * rows.total);
    }
    if (differenced) {
        MBS_TRY(mbs_canonical_extract_component(rows, cva->motion, width, cva->scratch, error));
        width = 1;
    }
    width = mbs_canonical_orthonormalise(rows, cva->motion, width);
    cva->pair.chi2 = cva->pair.r = 0;
    return width == 0 ? MBS_OK
                      : mbs_canonical_correlate(rows, cva->basis, cva->basis_count, cva->motion, width, cva->scratch,
                                                &cva->pair, error);
}

static void count_exceeding(mbs_published *published) {
    const uint32_t count = published->signal_count;
    const double threshold = mbs_find_max(published->chi2_reversed, 1, count);
    for (uint32_t s = 0; s < count; s++) {
        published->exceed_count += published->chi2[s] > threshold;
    }
    published->best_index = (uint32_t)mbs_find_max_index(published->chi2, 1, count);
    published->p = mbs_compute_binomial_survival(published->exceed_count, 1.0 / count, count);
    published->p_at_least = published->exceed_count > 0
                                ? mbs_compute_binomial_survival(published->exceed_count - 1, 1.0 / count, count)
                                : 1;
}

static mbs_status store_traces(cva_state *cva, const mbs_series *target, mbs_published *published, mbs_error *error) {
    const size_t rows = cva->rows.total;
    MBS_TRY(correlate_signal(cva, target, target->signals[published->best_index], false, error));
    MBS_TRY(mbs_series_create(rows, (uint32_t)cva->mode_count, &published->modes, error));
    MBS_TRY(mbs_series_create(rows, 2, &published->motion, error));
    memcpy(published->modes.values, cva->modes, sizeof(double) * rows * published->modes.column_count);
    // A singular vector's sign depends on the eigensolver, so the trace is given a positive skew.
    double third_moment = 0;
    for (size_t t = 0; t < rows; t++) {
        third_moment += cva->pair.target[t] * cva->pair.target[t] * cva->pair.target[t];
    }
    const double sign = third_moment < 0 ? -1 : 1;
    for (size_t t = 0; t < rows; t++) {
        mbs_series_get_column(&published->motion, 0)[t] = sign * cva->pair.target[t];
        mbs_series_get_column(&published->motion, 1)[t] = sign * cva->pair.fitted[t];
    }
    published->modes.first_frame = published->motion.first_frame =
        target->first_frame + (int64_t)(cva->start + cva->lag_config.offset + cva->lag_config.differenced);
    return MBS_OK;
}

static mbs_status test_signals(cva_state *cva, const mbs_series *target, mbs_published *published, mbs_error *error) {
    const uint32_t count = target->signal_count;
    published->id = calloc(count, sizeof(uint32_t));
    published->chi2 = calloc(count, sizeof(double));
    published->chi2_reversed = calloc(count, sizeof(double));
    if (published->id == nullptr || published->chi2 == nullptr || published->chi2_reversed == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    published->signal_count = count;
    published->fitted_r = 0;
    for (uint32_t s = 0; s < count; s++) {
        published->id[s] = target->signals[s].id;
        MBS_TRY(correlate_signal(cva, target, target->signals[s], false, error));
        published->chi2[s] = cva->pair.chi2;
        published->fitted_r += cva->pair.r / count;
        MBS_TRY(correlate_signal(cva, target, target->signals[s], true, error));
        published->chi2_reversed[s] = cva->pair.chi2;
    }
    if (published->fitted_r == 0) {
        mbs_published_free(published);
        published->outcome = MBS_DECODE_CONSTANT;
        return MBS_OK;
    }
    count_exceeding(published);
    return store_traces(cva, target, published, error);
}

mbs_status mbs_published_run(const mbs_series *source, const mbs_series *target, mbs_published_variant variant,
                             mbs_published *published, mbs_error *error) {
    const size_t rows = SAMPLE_COUNT - lag_configs[variant].differenced;
    MBS_AUTO_ARENA arena = {};
    cva_state cva = {.arena = &arena, .lag_config = lag_configs[variant], .rows = {rows, rows}};
    *published = MBS_SKIPPED_PUBLISHED;
    mbs_status status = prepare_cva(&cva, source, target, &published->outcome, error);
    if (status == MBS_OK && published->outcome == MBS_DECODE_DONE) {
        status = test_signals(&cva, target, published, error);
    }
    if (status != MBS_OK) {
        mbs_published_free(published);
    }
    return status;
}

mbs_status mbs_published_score_heldout(const mbs_series *source, const mbs_series *target,
                                       mbs_published_variant variant, mbs_published *published, mbs_error *error) {
    const size_t rows = SAMPLE_COUNT - lag_configs[variant].differenced;
    const size_t train = 2 * rows / 3;
    MBS_AUTO_ARENA arena = {};
    cva_state cva = {.arena = &arena, .lag_config = lag_configs[variant], .rows = {rows, train}};
    mbs_decode_outcome outcome = MBS_DECODE_SKIPPED;
    MBS_TRY(prepare_cva(&cva, source, target, &outcome, error));
    if (outcome != MBS_DECODE_DONE) {
        return MBS_OK;
    }
    published->heldout_r = 0;
    for (uint32_t s = 0; s < target->signal_count; s++) {
        MBS_TRY(correlate_signal(&cva, target, target->signals[s], false, error));
        const double r = mbs_compute_correlation(cva.pair.target + train, 1, cva.pair.fitted + train, 1, rows - train);
        published->heldout_r += cva.pair.r > 0 && isfinite(r) ? r / target->signal_count : 0;
    }
    return MBS_OK;
}

void mbs_published_free(mbs_published *published) {
    free(published->id);
    free(published->chi2);
    free(published->chi2_reversed);
    mbs_series_free(&published->modes);
    mbs_series_free(&published->motion);
    *published = MBS_SKIPPED_PUBLISHED;
}
