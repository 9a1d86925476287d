// A causal decoder that is retained to predict new frames.
#include "mbsoup/decode.h"

#include "analysis/decode/score.h"
#include "analysis/decode/task.h"
#include "core/fail.h"

#include <stdlib.h>

constexpr int SHIFT_COUNT = 64;

struct mbs_forecast {
    mbs_arena arena;
    mbs_decode_task task;
    double null_r;
    uint32_t particles;
    uint32_t *members[2]; // of the source and the target
    uint32_t count[2];
};

// Shifts start at 1/8 of the length, since a nearly aligned prediction is not a valid null.
static double find_max_shifted_r(const mbs_regression *regression) {
    const mbs_float_matrix truth = mbs_response_get_test_rows(&regression->response);
    mbs_normalise_columns(truth);
    mbs_normalise_columns(regression->fit.predicted);
    double max_r = -1;
    for (size_t i = 0; i < SHIFT_COUNT; i++) {
        const size_t shift = truth.rows / 8 + i * (3 * truth.rows / 4) / SHIFT_COUNT;
        double sum = 0;
        for (size_t c = 0; c < truth.columns; c++) {
            sum += mbs_correlate_shifted(mbs_float_matrix_get_column(regression->fit.predicted, c),
                                         mbs_float_matrix_get_column(truth, c), truth.rows, shift);
        }
        max_r = fmax(max_r, sum / regression->response.varying_count);
    }
    return max_r;
}

static mbs_status train_forecast(mbs_forecast *forecast, mbs_decode_input input, mbs_error *error) {
    mbs_decode_task *task = &forecast->task;
    [[gnu::cleanup(mbs_series_free)]] mbs_series source = {}, target = {};
    for (mbs_decode_side side = MBS_SOURCE; side <= MBS_TARGET; side++) {
        mbs_series *series = side == MBS_SOURCE ? &source : &target;
        MBS_TRY(mbs_decode_extract_series(input, &task->config, side, series, error));
        forecast->members[side] = MBS_NEW(&forecast->arena, uint32_t, series->signal_count);
        if (forecast->arena.failed) {
            return MBS_OUT_OF_MEMORY(error);
        }
        const mbs_signal *signals = series->signals;
        for (uint32_t s = 0; s < series->signal_count; s++) {
            if (s == 0 || signals[s].id != signals[s - 1].id) {
                forecast->members[side][forecast->count[side]++] = signals[s].id;
            }
        }
    }
    MBS_TRY(mbs_regression_fit(&source, &target, &task->plan, nullptr, &task->regression, error));
    MBS_TRY(mbs_regression_fill_result(&task->regression, target.first_frame, &task->result, error));
    forecast->null_r = task->result.signals != nullptr ? find_max_shifted_r(&task->regression) : NAN;
    return MBS_OK;
}

mbs_status mbs_forecast_create(mbs_decode_input input, const mbs_decode_config *config, mbs_forecast **result,
                               mbs_error *error) {
    mbs_forecast *forecast = calloc(1, sizeof *forecast);
    *result = nullptr;
    if (forecast == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_decode_config causal = *config;
    causal.before += causal.after;
    causal.after = 0;
    forecast->task = mbs_decode_make_task(&causal, mbs_decode_count_used_frames(input.history, config), false);
    forecast->particles = input.partition->particle_count;
    const mbs_status status = train_forecast(forecast, input, error);
    if (status != MBS_OK) {
        mbs_forecast_destroy(forecast);
        return status;
    }
    *result = forecast;
    return MBS_OK;
}

void mbs_forecast_destroy(mbs_forecast *forecast) {
    if (forecast != nullptr) {
        mbs_regression_free(&forecast->task.regression);
        mbs_heldout_free(&forecast->task.result);
        mbs_arena_free(&forecast->arena);
        free(forecast);
    }
}

const mbs_heldout *mbs_forecast_get_heldout(const mbs_forecast *forecast) {
    return &forecast->task.result;
}

double mbs_forecast_get_null_r(const mbs_forecast *forecast) {
    return forecast->null_r;
}

mbs_status mbs_forecast_predict(const mbs_forecast *forecast, const mbs_history *history, size_t index, double *truth,
                                double *predicted, mbs_error *error) {
    const mbs_decode_task *task = &forecast->task;
    const size_t frames = (size_t)task->result.before + 2;
    if (task->result.signals == nullptr || index + 1 < frames || index >= mbs_history_get_count(history) ||
        mbs_history_get_last_frame(history)->particle_count != forecast->particles) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "cannot predict frame index=%zu: it needs a trained forecast, %zu <= index "
                        "< %zu and %u particles",
                        index, frames - 1, mbs_history_get_count(history), forecast->particles);
    }
    [[gnu::cleanup(mbs_series_free)]] mbs_series source = {}, target = {};
    MBS_TRY(mbs_series_create_from_history(history, index + 1, frames, forecast->members[MBS_SOURCE],
                                           forecast->count[MBS_SOURCE], task->config.source_states, &source, error));
    MBS_TRY(mbs_series_create_from_history(history, index + 1, 2, forecast->members[MBS_TARGET],
                                           forecast->count[MBS_TARGET], task->config.target_states, &target, error));

    MBS_AUTO_ARENA arena = {};
    const mbs_regression *regression = &task->regression;
    const mbs_split last_frame = {.begin = source.frame_count - 1, .train = 1};
    const mbs_float_matrix standardised = mbs_float_matrix_allocate(&arena, 1, target.column_count);
    mbs_float_matrix modes;
    MBS_TRY(mbs_embedding_apply(&regression->fit.basis->embedding, &source, last_frame, &arena, &modes, error));
    mbs_float_matrix_multiply(modes, regression->fit.weights, standardised);
    for (uint32_t s = 0; s < target.signal_count; s++) {
        const mbs_signal signal = target.signals[s];
        for (uint32_t c = signal.first_column; c < signal.first_column + signal.width; c++) {
            const mbs_scaler scaler = regression->response.scalers[c];
            truth[c] = mbs_get_sample(mbs_series_get_column(&target, c), signal.is_position, 1);
            predicted[c] = scaler.mean + scaler.standard_deviation * standardised.values[c];
        }
    }
    return MBS_OK;
}
