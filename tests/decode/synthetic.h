// Synthetic series for the tests and bench/calibration. Separate draws are independent.
#pragma once

#include "core/random.h"
#include "mbsoup/decode.h"

#include <math.h>

typedef enum synthetic_kind {
    WHITE,
    AUTOREGRESSIVE,
    RANDOM_WALK,
    SMOOTH_WALK,
    NEARLY_PERIODIC,
    NOISY_SINE,
    SEASONAL,
    HEAVY_TAILED,
    BURSTY,
    TRENDING,
    SYNTHETIC_KIND_COUNT
} synthetic_kind;

static inline const char *synthetic_get_name(synthetic_kind kind) {
    return (const char *const[]){"white noise",        "autoregressive", "random walk",     "twice-summed noise",
                                 "nearly periodic",    "sine in noise",  "seasonal spikes", "heavy-tailed",
                                 "bursts of variance", "curved trend"}[kind];
}

// Both series of a case share these parameters, which is the hardest case for a test.
typedef struct synthetic_process {
    synthetic_kind kind;
    double autocorrelation, period, jitter, noise;
} synthetic_process;

static inline double draw_log_uniform(mbs_random *random, double low, double high) {
    return low * pow(high / low, mbs_random_next_uniform(random));
}

static inline synthetic_process synthetic_draw_process(synthetic_kind kind, mbs_random *random) {
    synthetic_process process = {kind, 1 - draw_log_uniform(random, 0.005, 0.5)};
    process.period = draw_log_uniform(random, 6, 150);
    process.jitter = draw_log_uniform(random, 0.001, 0.1);
    process.noise = draw_log_uniform(random, 0.01, 3);
    return process;
}

static inline void synthetic_fill(const synthetic_process *process, mbs_random *random, double *column, size_t frames) {
    double phase = 2 * M_PI * mbs_random_next_uniform(random);
    double level = mbs_random_next_normal(random) / sqrt(1 - process->autocorrelation * process->autocorrelation);
    double slope = 0;
    for (size_t t = 0; t < frames; t++) {
        const double innovation = mbs_random_next_normal(random);
        const double noise = mbs_random_next_normal(random);
        const double previous = t > 0 ? column[t - 1] : 0;
        level = process->autocorrelation * level + innovation;
        slope += innovation;
        phase += 2 * M_PI / process->period + (process->kind == NEARLY_PERIODIC ? process->jitter * innovation : 0);
        const double sine = sin(phase);
        const double values[SYNTHETIC_KIND_COUNT] = {
            [WHITE] = noise,
            [AUTOREGRESSIVE] = level,
            [RANDOM_WALK] = slope,
            [SMOOTH_WALK] = previous + slope,
            [NEARLY_PERIODIC] = sine + 0.1 * process->noise * noise,
            [NOISY_SINE] = sine + process->noise * noise,
            [SEASONAL] = 4 * exp(8 * (sine - 1)) + process->noise * noise,
            [HEAVY_TAILED] = (2 * process->autocorrelation - 1) * previous + innovation / noise,
            [BURSTY] = noise * exp(level * sqrt(1 - process->autocorrelation * process->autocorrelation)),
            [TRENDING] = 20 * exp(3 * (double)t / (double)frames) + process->noise * level,
        };
        column[t] = values[process->kind];
    }
}

static inline mbs_status synthetic_create_series(const synthetic_process *process, mbs_random *random, size_t frames,
                                                 uint32_t columns, mbs_series *series, mbs_error *error) {
    const mbs_status status = mbs_series_create(frames, columns, series, error);
    for (uint32_t c = 0; c < series->column_count; c++) {
        synthetic_fill(process, random, mbs_series_get_column(series, c), frames);
    }
    return status;
}

// Adds the source's first column, `lag` frames later, to each of the target's.
static inline void synthetic_couple(const mbs_series *source, double weight, size_t lag, const mbs_series *target) {
    for (uint32_t c = 0; c < target->column_count; c++) {
        for (size_t t = 0; t < target->frame_count; t++) {
            mbs_series_get_column(target, c)[t] += weight * source->values[t > lag ? t - lag : 0];
        }
    }
}
