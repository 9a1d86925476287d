// Running mean and variance (Welford's method), with a 95% confidence interval.
#pragma once

#include <stdint.h>

// Zero-initialize.
typedef struct mbs_sweep_accumulator {
    uint64_t count;
    double mean, sum_squares; // sum_squares is of deviations from the mean
    double min, max;
} mbs_sweep_accumulator;

// A field is NaN if `count` is too small to define it.
typedef struct mbs_sweep_statistic {
    uint64_t count;
    double mean, low, high, sd, min, max;
} mbs_sweep_statistic;

void mbs_sweep_accumulate(mbs_sweep_accumulator *accumulator, double value);

// Uses Wilson's interval for a proportion of 0/1 values, and otherwise Student's.
mbs_sweep_statistic mbs_sweep_compute_statistic(const mbs_sweep_accumulator *accumulator, bool is_proportion);
