#include "mbsoup/decode.h"

#include "core/fail.h"

#include <glib.h>
#include <stdckdint.h>
#include <stdlib.h>

// Frames are copied in blocks, so that each column is written a cache line at a time.
constexpr int BLOCK_FRAMES = 16;

mbs_status mbs_series_create(size_t frames, uint32_t columns, mbs_series *series, mbs_error *error) {
    *series = (mbs_series){.frame_count = frames, .column_count = columns, .signal_count = columns};
    size_t rows = 0;
    series->values = ckd_add(&rows, frames, 1) ? nullptr : calloc(rows, sizeof(double) * ((size_t)columns + 1));
    series->signals = calloc((size_t)columns + 1, sizeof(mbs_signal));
    if (series->values == nullptr || series->signals == nullptr) {
        mbs_series_free(series);
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < columns; i++) {
        series->signals[i] = (mbs_signal){.id = i, .first_column = i, .width = 1};
    }
    return MBS_OK;
}

void mbs_series_free(mbs_series *series) {
    free(series->values);
    free(series->signals);
    *series = (mbs_series){};
}

double *mbs_series_get_column(const mbs_series *series, uint32_t column) {
    return series->values + column * series->frame_count;
}

static void add_signal(mbs_series *series, uint32_t id, uint32_t width, bool position, bool is_observable) {
    if (width > 0) {
        const uint32_t count = series->signal_count++;
        const uint32_t first =
            count > 0 ? series->signals[count - 1].first_column + series->signals[count - 1].width : 0;
        series->signals[count] = (mbs_signal){id, first, width, position, is_observable};
    }
}

static void copy_block(const mbs_history *history, size_t begin, size_t row, size_t rows, const mbs_series *series) {
    const mbs_frame *frames[BLOCK_FRAMES];
    for (size_t t = 0; t < rows; t++) {
        frames[t] = mbs_history_get_frame(history, begin + row + t);
    }
    for (uint32_t s = 0; s < series->signal_count; s++) {
        const mbs_signal signal = series->signals[s];
        for (uint32_t k = 0; k < signal.width; k++) {
            double *column = mbs_series_get_column(series, signal.first_column + k) + row;
            const size_t offset = (size_t)signal.id * signal.width + k;
            for (size_t t = 0; t < rows; t++) {
                const float *states = signal.is_observable ? frames[t]->observables : frames[t]->chemistry;
                column[t] = (signal.is_position ? frames[t]->position : states)[offset];
            }
        }
    }
}

mbs_status mbs_series_create_from_history(const mbs_history *history, size_t end, size_t frames,
                                          const uint32_t *particles, uint32_t count, mbs_quantity quantity,
                                          mbs_series *series, mbs_error *error) {
    frames = MIN(frames, end);
    if (frames == 0) {
        return mbs_series_create(0, 0, series, error);
    }
    const mbs_frame *first = mbs_history_get_frame(history, end - frames);
    const bool is_observable = quantity == MBS_QUANTITY_OBSERVABLES;
    if (is_observable && first->observable_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "decoding observables requires a [model] with a statement 'observe NAME = ...'");
    }
    const uint32_t available_states = is_observable ? first->observable_count : first->state_count;
    const uint32_t states = quantity != MBS_QUANTITY_MOTION ? available_states : 0;
    const uint32_t dimensions = quantity == MBS_QUANTITY_BOTH || states == 0 ? first->dimension_count : 0;
    MBS_TRY(mbs_series_create(frames, count * (states + dimensions), series, error));
    series->first_frame = first->index;
    series->signal_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_signal(series, particles[i], states, false, is_observable);
        add_signal(series, particles[i], dimensions, true, false);
    }
    for (size_t row = 0; row < frames; row += BLOCK_FRAMES) {
        copy_block(history, end - frames, row, MIN(frames - row, BLOCK_FRAMES), series);
    }
    return MBS_OK;
}
