#include "support/support.h"

#include "analysis/lesion/statistics.h"
#include "core/random.h"

START_TEST(interval_uses_student_t) {
    const mbs_estimate estimate = mbs_estimate_mean((const double[]){1, 2, 3, 6}, 4);
    const double margin = 3.182446 * sqrt(14.0 / 3) / 2;
    ck_assert_double_eq(estimate.mean, 3);
    ck_assert_double_eq_tol(estimate.low, 3 - margin, 1e-5);
    ck_assert_double_eq_tol(estimate.high, 3 + margin, 1e-5);
    ck_assert_double_nan(mbs_estimate_mean((const double[]){1}, 1).low);
}

static mbs_permutation_test run_test(const double *values, size_t treated_count, size_t run_count) {
    mbs_error error;
    mbs_permutation_test test = {values};
    assert_ok(mbs_run_permutation_tests(&test, 1, treated_count, run_count, &error));
    return test;
}

START_TEST(small_permutation_tests_are_exhaustive) {
    ck_assert_double_eq(run_test((double[]){1, 2, 3, 4, 5}, 2, 5).p, 0.1);
    ck_assert_double_eq(run_test((double[]){1, 4, 2, 3, 5}, 2, 5).p, 0.4);
    ck_assert_double_eq(run_test((double[]){0.1, 0.1, 0.1, 0.1, 0.1}, 3, 5).p, 1);
    ck_assert_double_nan(run_test((double[]){1, NAN}, 1, 2).p_corrected);
    // With 20 subsets, only complete separation is significant.
    const mbs_estimate difference = run_test((double[]){1, 2, 3, 5, 7, 9}, 3, 6).difference;
    ck_assert_double_eq_tol(difference.mean, -5, 1e-12);
    ck_assert_double_eq_tol(difference.low, 1 - 9, 1e-12);
    ck_assert_double_eq_tol(difference.high, 3 - 5, 1e-12);
    ck_assert_double_nan(run_test((double[]){1, 2, 3, 4, 5}, 2, 5).difference.high);
}

START_TEST(sampled_permutation_test_matches_exact_p) {
    // Ones and zeros: 2 ones among the 10 treated, and 20 among all 40, is hypergeometric.
    double values[40];
    for (size_t i = 0; i < 40; i++) {
        values[i] = i >= 8 && i < 28;
    }
    ck_assert_double_eq_tol(run_test(values, 10, 40).p, 0.03242, 0.006);
}

// Rounding creates ties, at which the two are most likely to disagree.
START_TEST(interval_excludes_zero_exactly_when_p_is_significant) {
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    int significant_count = 0;
    for (int i = 0; i < 500; i++) {
        double values[12];
        for (size_t j = 0; j < 12; j++) {
            values[j] = round(2 * mbs_random_next_normal(&random) - (j < 4 ? 2 : 0)) / 10;
        }
        const mbs_permutation_test test = run_test(values, 4, 12);
        ck_assert_int_eq(test.p <= 0.05, test.difference.high < 0);
        significant_count += test.p <= 0.05;
    }
    ck_assert(significant_count > 100 && significant_count < 400);
}

START_TEST(skewed_values_are_rejected_at_the_nominal_rate) {
    constexpr int CASE_COUNT = 2000;
    constexpr int TEST_COUNT = 4;
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    mbs_error error;
    int single_count = 0, family_count = 0;
    for (int i = 0; i < CASE_COUNT; i++) {
        double values[TEST_COUNT][10];
        mbs_permutation_test tests[TEST_COUNT];
        for (size_t t = 0; t < TEST_COUNT; t++) {
            tests[t].values = values[t];
            for (size_t j = 0; j < 10; j++) {
                values[t][j] = -exp(2 * mbs_random_next_normal(&random));
            }
        }
        // A true effect must not raise the error rate of the other tests.
        values[0][0] = values[0][1] = values[0][2] = values[0][3] = -1e9;
        assert_ok(mbs_run_permutation_tests(tests, TEST_COUNT, 4, 10, &error));
        ck_assert_double_le(tests[0].p_corrected, 0.05);
        single_count += tests[1].p <= 0.05;
        family_count += fmin(tests[1].p_corrected, fmin(tests[2].p_corrected, tests[3].p_corrected)) <= 0.05;
    }
    ck_assert_double_eq_tol((double)single_count / CASE_COUNT, 0.05, 0.015);
    ck_assert_double_eq_tol((double)family_count / CASE_COUNT, 0.05, 0.015);
}

START_TEST(correction_ignores_duplicate_and_undefined_tests) {
    const double values[] = {1, 4, 2, 3, 5}, undefined[] = {NAN, 0, 0, 0, 0};
    mbs_permutation_test tests[] = {{values}, {undefined}, {values}};
    mbs_error error;
    assert_ok(mbs_run_permutation_tests(tests, 3, 2, 5, &error));
    ck_assert_double_eq(tests[0].p_corrected, 0.4);
    ck_assert_double_nan(tests[1].p_corrected);
}

DEFINE_SUITE(lesion_statistics, interval_uses_student_t, small_permutation_tests_are_exhaustive,
             sampled_permutation_test_matches_exact_p, interval_excludes_zero_exactly_when_p_is_significant,
             skewed_values_are_rejected_at_the_nominal_rate, correction_ignores_duplicate_and_undefined_tests)
