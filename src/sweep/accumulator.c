#include "sweep/accumulator.h"

#include "numerics/statistics.h"

#include <math.h>

void mbs_sweep_accumulate(mbs_sweep_accumulator *accumulator, double value) {
    accumulator->min = accumulator->count == 0 ? value : fmin(accumulator->min, value);
    accumulator->max = accumulator->count == 0 ? value : fmax(accumulator->max, value);
    const double delta = value - accumulator->mean;
    accumulator->mean += delta / (double)++accumulator->count;
    accumulator->sum_squares += delta * (value - accumulator->mean);
}

static void add_wilson_interval(mbs_sweep_statistic *statistic) {
    const double n = (double)statistic->count, successes = round(statistic->mean * n);
    const double z = mbs_compute_normal_quantile(0.975);
    const double centre = (successes + z * z / 2) / (n + z * z);
    const double margin = z * sqrt(successes * (n - successes) / n + z * z / 4) / (n + z * z);
    statistic->mean = successes / n;
    statistic->low = successes > 0 ? centre - margin : 0;
    statistic->high = successes < n ? centre + margin : 1;
}

mbs_sweep_statistic mbs_sweep_compute_statistic(const mbs_sweep_accumulator *accumulator, bool is_proportion) {
    if (accumulator->count == 0) {
        return (mbs_sweep_statistic){0, NAN, NAN, NAN, NAN, NAN, NAN};
    }
    const double n = (double)accumulator->count;
    mbs_sweep_statistic result = {accumulator->count, accumulator->mean, NAN, NAN, NAN,
                                  accumulator->min,   accumulator->max};
    if (accumulator->count > 1) {
        result.sd = sqrt(accumulator->sum_squares / (n - 1));
        const double margin = mbs_compute_t_quantile(0.975, n - 1) * result.sd / sqrt(n);
        result.low = result.mean - margin;
        result.high = result.mean + margin;
    }
    if (is_proportion) {
        add_wilson_interval(&result);
    }
    return result;
}
