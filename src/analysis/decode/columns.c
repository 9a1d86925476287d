#include "analysis/decode/columns.h"

#include "core/fail.h"

// Test frames are clamped so that their squares fit a float.
constexpr double MAX_Z_SCORE = 1e9;

static mbs_scaler fit_column(const double *column, bool position, size_t begin, size_t count) {
    // Sums are relative to the first value and the range, to avoid overflow and cancellation.
    const double reference = mbs_get_sample(column, position, begin);
    double range = 0;
    for (size_t t = begin; t < begin + count; t++) {
        const double magnitude = fabs(mbs_get_sample(column, position, t) - reference);
        range = magnitude > range ? magnitude : range;
    }
    if (!isnormal(range) || range <= 1e-14 * fabs(column[begin])) {
        return (mbs_scaler){reference, 0};
    }
    const double inverse = 1 / range;
    double sum = 0;
    double sum_of_squares = 0;
    for (size_t t = begin; t < begin + count; t++) {
        const double value = (mbs_get_sample(column, position, t) - reference) * inverse;
        sum += value;
        sum_of_squares += value * value;
    }
    const double mean = sum / (double)count;
    return (mbs_scaler){reference + range * mean, range * sqrt(sum_of_squares / (double)count - mean * mean)};
}

uint32_t mbs_scaler_fit(const mbs_series *series, size_t begin, size_t count, mbs_scaler *scalers) {
    uint32_t varying_count = 0;
    for (uint32_t s = 0; s < series->signal_count; s++) {
        const mbs_signal signal = series->signals[s];
        for (uint32_t c = signal.first_column; c < signal.first_column + signal.width; c++) {
            scalers[c] = fit_column(mbs_series_get_column(series, c), signal.is_position, begin, count);
            varying_count += scalers[c].standard_deviation > 0;
        }
    }
    return varying_count;
}

void mbs_scaler_apply(const mbs_series *series, const mbs_scaler *scalers, mbs_split split, float *matrix) {
    const size_t rows = mbs_split_count_rows(split);
    for (uint32_t s = 0; s < series->signal_count; s++) {
        const mbs_signal signal = series->signals[s];
        for (uint32_t c = signal.first_column; c < signal.first_column + signal.width; c++) {
            const double *column = mbs_series_get_column(series, c);
            const double scale = scalers[c].standard_deviation > 0 ? 1 / scalers[c].standard_deviation : 0;
            for (size_t row = 0; row < rows; row++) {
                const double raw = mbs_get_sample(column, signal.is_position, mbs_split_get_frame(split, row));
                const double value = (raw - scalers[c].mean) * scale;
                matrix[c * rows + row] = (float)(fabs(value) < MAX_Z_SCORE ? value : copysign(MAX_Z_SCORE, value));
            }
        }
    }
}

mbs_status mbs_response_allocate(mbs_split split, uint32_t column_capacity, uint32_t signal_capacity, mbs_arena *arena,
                                 mbs_response *response, mbs_error *error) {
    *response = (mbs_response){.split = split};
    response->signals = MBS_NEW(arena, mbs_signal, signal_capacity);
    response->scalers = MBS_NEW(arena, mbs_scaler, column_capacity);
    response->values = MBS_NEW(arena, float, mbs_split_count_rows(split) * column_capacity);
    return arena->failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

void mbs_response_append(mbs_response *response, const mbs_series *target) {
    const mbs_split split = response->split;
    for (uint32_t s = 0; s < target->signal_count; s++) {
        mbs_signal *signal = &response->signals[response->signal_count++];
        *signal = target->signals[s];
        signal->first_column += response->columns;
    }
    mbs_scaler *scalers = response->scalers + response->columns;
    response->varying_count += mbs_scaler_fit(target, split.begin, split.train, scalers);
    mbs_scaler_apply(target, scalers, split, response->values + mbs_split_count_rows(split) * response->columns);
    response->columns += target->column_count;
}

mbs_status mbs_response_create(const mbs_series *target, mbs_split split, mbs_arena *arena, mbs_response *response,
                               mbs_error *error) {
    MBS_TRY(mbs_response_allocate(split, target->column_count, target->signal_count, arena, response, error));
    mbs_response_append(response, target);
    return MBS_OK;
}

double mbs_response_average(const mbs_response *response, const double *column_values, uint32_t first, uint32_t count) {
    double sum = 0;
    uint32_t varying_count = 0;
    for (uint32_t c = first; c < first + count; c++) {
        if (response->scalers[c].standard_deviation > 0) {
            sum += column_values[c];
            varying_count++;
        }
    }
    return varying_count > 0 ? sum / varying_count : 0;
}
