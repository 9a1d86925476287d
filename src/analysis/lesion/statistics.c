#include "analysis/lesion/statistics.h"

#include "core/arena.h"
#include "core/fail.h"
#include "core/random.h"
#include "numerics/statistics.h"

#include <stdlib.h>

// The test is exhaustive up to this many subsets, and otherwise samples this many.
constexpr int MAX_PERMUTATIONS = 10000;

// Statistics that differ by less than this many standard deviations are ties, and ties count against
// significance.
constexpr double TIE_TOLERANCE = 1e-9;

mbs_estimate mbs_estimate_mean(const double *values, size_t count) {
    const double mean = count > 0 ? mbs_compute_mean(values, 1, count) : NAN;
    if (count < 2) {
        return (mbs_estimate){mean, NAN, NAN};
    }
    const double margin = mbs_compute_t_quantile(0.975, (double)count - 1) *
                          mbs_compute_standard_deviation(values, 1, count) / sqrt((double)count);
    return (mbs_estimate){mean, mean - margin, mean + margin};
}

typedef struct permutation_table {
    size_t treated_count, run_count, subset_count;
    uint32_t *runs;          // the first `treated_count` entries are the current subset
    uint32_t *control_count; // per subset, its number of untreated runs; subset 0 is the observed one
    double *mean, *scale;    // per test, over all runs
    double *statistic;       // tests by subsets: the subset's sum of standardized values
    double *scratch;         // one per subset
} permutation_table;

// Advances to the next subset in lexicographic order.
static void advance_subset(const permutation_table *table) {
    size_t index = table->treated_count - 1;
    while (table->runs[index] == table->run_count - table->treated_count + index) {
        index--;
    }
    for (uint32_t run = table->runs[index] + 1; index < table->treated_count; index++) {
        table->runs[index] = run++;
    }
}

static void compute_statistics(const permutation_table *table, const mbs_permutation_test *tests, size_t test_count,
                               bool is_exhaustive) {
    for (size_t t = 0; t < test_count; t++) {
        const double deviation = mbs_compute_standard_deviation(tests[t].values, 1, table->run_count);
        table->mean[t] = mbs_compute_mean(tests[t].values, 1, table->run_count);
        table->scale[t] = deviation > 1e-12 * fabs(table->mean[t]) ? deviation : 1;
    }
    for (uint32_t run = 0; run < table->run_count; run++) {
        table->runs[run] = run;
    }
    mbs_random random = mbs_random_create_stream(0, "permutation", 0);
    for (size_t subset = 0; subset < table->subset_count; subset++) {
        if (subset > 0 && is_exhaustive) {
            advance_subset(table);
        } else if (subset > 0) {
            mbs_random_shuffle(&random, table->runs, (uint32_t)table->run_count);
        }
        for (size_t i = 0; i < table->treated_count; i++) {
            table->control_count[subset] += table->runs[i] >= table->treated_count;
            for (size_t t = 0; t < test_count; t++) {
                table->statistic[t * table->subset_count + subset] +=
                    (tests[t].values[table->runs[i]] - table->mean[t]) / table->scale[t];
            }
        }
    }
}

static double compute_lower_tail(const double *statistics, size_t count, double observed) {
    size_t tail_count = 0;
    for (size_t i = 0; i < count; i++) {
        tail_count += statistics[i] <= observed + TIE_TOLERANCE;
    }
    return (double)tail_count / (double)count;
}

static int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// Each subset ties with the observed one at exactly one shift of the treated values, so the interval's
// bounds are order statistics of those shifts.
static mbs_estimate invert_test(const permutation_table *table, const double *statistics, double scale) {
    size_t count = 0;
    for (size_t subset = 0; subset < table->subset_count; subset++) {
        const double excess = statistics[0] - statistics[subset];
        if (table->control_count[subset] > 0) {
            table->scratch[count++] = fabs(excess) > TIE_TOLERANCE ? scale * excess / table->control_count[subset] : 0;
        }
    }
    qsort(table->scratch, count, sizeof(double), compare_doubles);
    const double control_count = (double)(table->run_count - table->treated_count);
    const double mean = statistics[0] * scale * (1 / (double)table->treated_count + 1 / control_count);
    const size_t critical_count = (size_t)(MBS_LESION_ALPHA * (double)table->subset_count + 1e-9);
    const size_t observed_count = table->subset_count - count; // these tie at every shift
    if (critical_count < observed_count) {
        return (mbs_estimate){mean, NAN, NAN};
    }
    const size_t index = critical_count - observed_count;
    return (mbs_estimate){mean, table->scratch[index], table->scratch[count - 1 - index]};
}

// Compares test `t` with the minimum over the tests whose observed statistic is no more extreme.
static double compute_step_p(const permutation_table *table, size_t test_count, size_t t) {
    const size_t count = table->subset_count;
    const double *own = table->statistic + t * count;
    for (size_t subset = 0; subset < count; subset++) {
        table->scratch[subset] = own[subset];
    }
    for (const double *other = table->statistic; other < table->statistic + test_count * count; other += count) {
        for (size_t subset = 0; other[0] >= own[0] && subset < count; subset++) {
            table->scratch[subset] = other[subset] < table->scratch[subset] ? other[subset] : table->scratch[subset];
        }
    }
    return compute_lower_tail(table->scratch, count, own[0]);
}

mbs_status mbs_run_permutation_tests(mbs_permutation_test *tests, size_t test_count, size_t treated_count,
                                     size_t run_count, mbs_error *error) {
    const double combination_count = mbs_count_combinations((unsigned)run_count, (unsigned)treated_count);
    const size_t count = (size_t)fmin(combination_count, MAX_PERMUTATIONS);
    MBS_AUTO_ARENA arena = {};
    const permutation_table table = {treated_count,
                                     run_count,
                                     count,
                                     .runs = MBS_NEW(&arena, uint32_t, run_count),
                                     .control_count = MBS_NEW(&arena, uint32_t, count),
                                     .mean = MBS_NEW(&arena, double, test_count),
                                     .scale = MBS_NEW(&arena, double, test_count),
                                     .statistic = MBS_NEW(&arena, double, count *test_count),
                                     .scratch = MBS_NEW(&arena, double, count)};
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    compute_statistics(&table, tests, test_count, combination_count <= MAX_PERMUTATIONS);
    for (size_t t = 0; t < test_count; t++) {
        const double *statistics = table.statistic + t * count;
        tests[t] = (mbs_permutation_test){tests[t].values, NAN, NAN, {NAN, NAN, NAN}};
        if (!isnan(statistics[0])) {
            tests[t].p = compute_lower_tail(statistics, count, statistics[0]);
            tests[t].p_corrected = compute_step_p(&table, test_count, t);
            tests[t].difference = invert_test(&table, statistics, table.scale[t]);
        }
    }
    // A test cannot be more significant than one with a more extreme statistic.
    for (size_t t = 0; t < test_count; t++) {
        for (size_t other = 0; other < test_count; other++) {
            if (table.statistic[other * count] <= table.statistic[t * count]) {
                tests[t].p_corrected = fmax(tests[t].p_corrected, tests[other].p_corrected);
            }
        }
    }
    return MBS_OK;
}
