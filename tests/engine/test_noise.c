// The noise as the engine applies it. Bounds are five standard errors, unless they say otherwise.
#include "support/support.h"

#include "engine/oracle.h"
#include "engine/soups.h"

#include <gsl/gsl_cdf.h>

constexpr int N = 1024;
constexpr int STEP_COUNT = 1024;
constexpr int ROW_SIZE = N * ORACLE_STATE_COUNT;
constexpr int SAMPLE_COUNT = STEP_COUNT * ROW_SIZE;

// Each step starts from non-interacting particles at rest with zero chemistry, so its increment is
// pure noise.
static float *sample_noise(uint64_t seed, uint64_t stream, size_t step_count) {
    mbs_error error;
    mbs_soup_config config = mbs_soup_get_default_config();
    config.particles = N;
    config.well = 0;
    config.noise = 512; // a step's noise then has unit variance
    config.frame = 1.0 / 512;
    config.substeps = 1;
    mbs_soup_state initial;
    assert_ok(mbs_soup_state_create(N, &initial, &error));
    initial.seed = seed;
    initial.stream = stream;
    for (size_t i = 0; i < N; i++) {
        const size_t row = i / 32;
        initial.position[2 * i] = 2.0 * (i % 32) - 32;
        initial.position[2 * i + 1] = 2.0 * row - 32;
    }
    mbs_soup *soup = create_advanced_soup(&config, seed, 0);
    g_autofree double *before = oracle_pack_state(&initial);
    float *noise = g_new(float, step_count *ROW_SIZE);
    for (size_t step = 0; step < step_count; step++, initial.frame++) {
        assert_ok(mbs_soup_load(soup, &initial, &error));
        assert_ok(mbs_soup_run(soup, 1, nullptr, nullptr, &error));
        mbs_soup_state state = save_state(soup);
        g_autofree double *after = oracle_pack_state(&state);
        for (size_t k = 0; k < ROW_SIZE; k++) {
            noise[step * ROW_SIZE + k] = after[k] - before[k];
        }
        mbs_soup_state_free(&state);
    }
    mbs_soup_destroy(soup);
    mbs_soup_state_free(&initial);
    return noise;
}

START_TEST(moments_match_standard_normal) {
    // The mean and variance of x^k, for k = 1 .. 6.
    static const double mean[] = {0, 1, 0, 3, 0, 15};
    static const double variance[] = {1, 2, 15, 96, 945, 10170};
    g_autofree float *noise = sample_noise(1, 0, STEP_COUNT);
    for (size_t state = 0; state < ORACLE_STATE_COUNT; state++) {
        double sum[6] = {};
        for (size_t k = state; k < SAMPLE_COUNT; k += ORACLE_STATE_COUNT) {
            double power = 1;
            for (size_t p = 0; p < 6; p++) {
                power *= noise[k];
                sum[p] += power;
            }
        }
        for (size_t p = 0; p < 6; p++) {
            ck_assert_double_eq_tol(sum[p] / (N * STEP_COUNT), mean[p], 5 * sqrt(variance[p] / (N * STEP_COUNT)));
        }
    }
}

START_TEST(histogram_matches_standard_normal) {
    constexpr int BIN_COUNT = 38; // of width 0.25; the outer two are unbounded beyond 4.5
    g_autofree float *noise = sample_noise(2, 0, STEP_COUNT);
    double counts[BIN_COUNT] = {};
    for (size_t k = 0; k < SAMPLE_COUNT; k++) {
        counts[(size_t)CLAMP(4.0 * noise[k] + BIN_COUNT / 2.0, 0, BIN_COUNT - 1)]++;
    }
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        const double low = bin > 0 ? gsl_cdf_ugaussian_P((bin - BIN_COUNT / 2.0) / 4) : 0;
        const double high = bin < BIN_COUNT - 1 ? gsl_cdf_ugaussian_P((bin + 1 - BIN_COUNT / 2.0) / 4) : 1;
        const double expected = SAMPLE_COUNT * (high - low);
        ck_assert_double_eq_tol(counts[bin], expected, 4.5 * sqrt(expected));
    }
}

// Checks the correlation of the values and of their squares; the latter detects a shared radius.
static void assert_independent(const float *a, const float *b, size_t stride, size_t count) {
    double linear = 0;
    double squares = 0;
    for (size_t k = 0; k < count * stride; k += stride) {
        linear += a[k] * b[k];
        squares += (a[k] * a[k] - 1) * (b[k] * b[k] - 1) / 2;
    }
    ck_assert_double_lt(fabs(linear), 5 * sqrt(count));
    ck_assert_double_lt(fabs(squares), 5 * sqrt(count));
}

START_TEST(states_particles_and_steps_are_independent) {
    g_autofree float *noise = sample_noise(3, 0, STEP_COUNT / 2);
    const size_t rows = (STEP_COUNT / 2 - 2) * N;
    static const size_t lags[] = {0, 1, 2, 16, 512, N, N + 1, 2 * N};
    for (size_t lag = 0; lag < G_N_ELEMENTS(lags); lag++) {
        for (size_t a = 0; a < ORACLE_STATE_COUNT; a++) {
            for (size_t b = lags[lag] == 0 ? a + 1 : a; b < ORACLE_STATE_COUNT; b++) {
                assert_independent(noise + a, noise + lags[lag] * ORACLE_STATE_COUNT + b, ORACLE_STATE_COUNT, rows);
            }
        }
    }
}

// All particles share a step's keys. Correlation through the keys would inflate the variance of
// sums.
START_TEST(sums_over_particles_have_expected_variance) {
    g_autofree float *noise = sample_noise(4, 0, STEP_COUNT);
    for (size_t a = 0; a < ORACLE_STATE_COUNT; a++) {
        for (size_t b = a; b < ORACLE_STATE_COUNT; b++) {
            double variance_sum = 0;
            for (size_t step = 0; step < STEP_COUNT; step++) {
                double sum = 0;
                for (const float *x = noise + step * ROW_SIZE; x < noise + (step + 1) * ROW_SIZE;
                     x += ORACLE_STATE_COUNT) {
                    sum += a == b ? x[a] : x[a] * x[b];
                }
                variance_sum += sum * sum / N;
            }
            ck_assert_double_eq_tol(variance_sum / STEP_COUNT, 1, 5 * sqrt(2.0 / STEP_COUNT));
        }
    }
}

START_TEST(seeds_and_streams_are_independent) {
    constexpr int step_count = 64;
    g_autofree float *first = sample_noise(1, 0, step_count);
    g_autofree float *seed = sample_noise(2, 0, step_count);
    g_autofree float *stream = sample_noise(1, 1, step_count);
    assert_independent(first, seed, 1, step_count * ROW_SIZE);
    assert_independent(first, stream, 1, step_count * ROW_SIZE);
    assert_independent(seed, stream, 1, step_count * ROW_SIZE);
}

// Without forces, the stationary variance of velocity is noise^2 / (512 * 16) for any small step.
START_TEST(velocity_variance_is_independent_of_step_size) {
    for (int32_t substeps = 16; substeps <= 64; substeps *= 4) {
        mbs_soup_config config = mbs_soup_get_default_config();
        config.particles = 4000;
        config.closed_fraction = 1;
        config.well = 0;
        config.substeps = substeps;
        mbs_soup *soup = create_advanced_soup(&config, 6, 16);
        double squares = 0;
        for (size_t k = 0; k < 8000; k++) {
            squares += pow(mbs_soup_get_frame(soup)->velocity[k], 2);
        }
        ck_assert_double_eq_tol(squares / 8000 * 512 * 16, 1, 5 * sqrt(2.0 / 8000));
        mbs_soup_destroy(soup);
    }
}

START_TEST(light_is_stationary_from_frame_zero) {
    constexpr int SEED_COUNT = 4000;
    constexpr int LAG = 16;
    mbs_soup_config config = mbs_soup_get_default_config();
    config.particles = config.substeps = 1;
    double variance = 0;
    double covariance = 0;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        mbs_soup *soup = create_advanced_soup(&config, seed, 0);
        const double first = mbs_soup_get_frame(soup)->light;
        ck_assert_int_eq(mbs_soup_run(soup, LAG, nullptr, nullptr, nullptr), MBS_OK);
        variance += first * first / SEED_COUNT;
        covariance += first * mbs_soup_get_frame(soup)->light / SEED_COUNT;
        mbs_soup_destroy(soup);
    }
    ck_assert_double_eq_tol(variance, 1, 5 * sqrt(2.0 / SEED_COUNT));
    ck_assert_double_eq_tol(covariance, 2 / exp(1), 5 * sqrt(1.55 / SEED_COUNT));
}

DEFINE_SUITE(noise, moments_match_standard_normal, histogram_matches_standard_normal,
             states_particles_and_steps_are_independent, sums_over_particles_have_expected_variance,
             seeds_and_streams_are_independent, velocity_variance_is_independent_of_step_size,
             light_is_stationary_from_frame_zero)
