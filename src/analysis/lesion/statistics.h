// Confidence intervals and significance tests.
#pragma once

#include "mbsoup/lesion.h"

// The mean with Student's 95% interval.
mbs_estimate mbs_estimate_mean(const double *values, size_t count);

// A one-sided two-sample permutation test that the treated runs have lower values than the others.
// The results are NaN if a value is NaN.
typedef struct mbs_permutation_test {
    const double *values; // one per run, the treated runs first
    double p;
    double p_corrected; // for the whole family of tests
    // The difference of the means. Its interval holds the shifts that neither one-sided test rejects
    // at MBS_LESION_ALPHA, so `high` is negative if and only if p is at most that level.
    mbs_estimate difference;
} mbs_permutation_test;

// Runs a family of tests on the same independent runs, with the step-down max-T correction of
// Westfall and Young (1993). Requires 0 < treated_count < run_count.
mbs_status mbs_run_permutation_tests(mbs_permutation_test *tests, size_t test_count, size_t treated_count,
                                     size_t run_count, mbs_error *error);
