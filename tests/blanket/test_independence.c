#include "support/support.h"

#include "analysis/independence/independence.h"
#include "blanket/linear_systems.h"

static double compute_exact_information(const linear_system *system) {
    mbs_error error;
    g_autofree double *covariance = g_new(double, system->size * system->size);
    mbs_gaussian density = {};
    assert_ok(create_stationary_density(system, covariance, &density, &error));
    const double information = density.information;
    mbs_gaussian_free(&density);
    return information;
}

static mbs_dependence simulate_and_test(const linear_system *system, size_t frames, bool given_blanket,
                                        mbs_random *random) {
    mbs_error error;
    mbs_samples samples;
    mbs_dependence dependence;
    assert_ok(simulate_linear_system(system, frames, false, random, &samples, &error));
    assert_ok(mbs_dependence_test(&samples, 4, given_blanket, &dependence, &error));
    mbs_samples_free(&samples);
    return dependence;
}

START_TEST(stationary_covariance_is_inverse_precision) {
    mbs_error error;
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    linear_system system = sample_linear_system(&(linear_config){{{3, 2, 4}}, 20, 1, 0.5}, &random);
    double covariance[81];
    double product[81];
    assert_ok(mbs_compute_stationary_covariance(9, system.jacobian, system.gamma, covariance, &error));
    mbs_matrix_multiply(1, mbs_view_matrix(covariance, 9, 9), mbs_view_matrix(system.precision, 9, 9), 0,
                        mbs_view_matrix(product, 9, 9));
    for (int i = 0; i < 81; i++) {
        ck_assert_double_eq_tol(product[i], i % 10 == 0, 1e-10);
    }
    // The solenoidal flow couples internal and external states, yet the density has a blanket.
    ck_assert_double_gt(fabs(system.jacobian[3 * 9 + 8]), 1e-3);
    ck_assert_double_eq_tol(compute_exact_information(&system), 0, 1e-12);
    free_linear_system(&system);
    ck_assert_int_eq(
        mbs_compute_stationary_covariance(1, (const double[]){0.1}, (const double[]){1}, covariance, &error),
        MBS_BAD_INPUT);
}

START_TEST(information_matches_partial_correlation) {
    mbs_random random = mbs_random_create_stream(2, "test", 0);
    linear_system system = sample_linear_system(&(linear_config){{{2, 1, 1}}, 2, 2, 0.2, 0.7}, &random);
    const double *precision = system.precision;
    const double square = precision[11] * precision[11] / (precision[10] * precision[15]);
    ck_assert_double_eq_tol(compute_exact_information(&system), -log(1 - square) / 2, 1e-12);
    free_linear_system(&system);
}

START_TEST(sparse_system_can_lack_statistical_blanket) {
    // Solved analytically for the flow external → blanket → internal: the covariance of (b, μ, η)
    // is (3 4 1; 4 9 1; 1 1 1), so the squared partial correlation is 1/22.
    linear_system unidirectional = create_chain_system(2, 0, 0.25);
    linear_system bidirectional = create_chain_system(0.6, 0.6, 0.25);
    const double exact = log(22.0 / 21) / 2;
    ck_assert_double_eq_tol(compute_exact_information(&unidirectional), exact, 1e-12);
    ck_assert_double_eq_tol(compute_exact_information(&bidirectional), 0, 1e-12);

    mbs_random random = mbs_random_create_stream(3, "test", 0);
    const mbs_dependence dependence = simulate_and_test(&unidirectional, 30000, true, &random);
    ck_assert_double_eq_tol(dependence.information, exact, 0.008);
    ck_assert_double_eq_tol(dependence.statistic, exact, 0.008);
    ck_assert_double_lt(dependence.p, 0.01);
    ck_assert_double_lt(simulate_and_test(&bidirectional, 30000, true, &random).information, 0.001);
    ck_assert_double_lt(simulate_and_test(&bidirectional, 8000, false, &random).p, 0.01);
    free_linear_system(&unidirectional);
    free_linear_system(&bidirectional);
}

START_TEST(rejection_rates_match_level_and_power) {
    static const struct {
        linear_config config;
        int min, max; // rejections in 60; at the 5% level, P(more than 9) = 0.001
    } cases[] = {
        {{{{4, 2, 2}}, 2, 2, 0.3}, 0, 9},
        {{{{12, 4, 4}}, 24, 24}, 0, 9},
        {{{{4, 4, 4}}, 2000, 2000}, 0, 9},
        {{{{4, 2, 2}}, 2, 2, 0.1, 1}, 54, 60},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        mbs_random random = mbs_random_create_stream(4, "test", c);
        int rejected = 0;
        for (int i = 0; i < 60; i++) {
            linear_system system = sample_linear_system(&cases[c].config, &random);
            rejected += simulate_and_test(&system, 480, true, &random).p <= MBS_INDEPENDENCE_LEVEL;
            free_linear_system(&system);
        }
        ck_assert_msg(rejected >= cases[c].min && rejected <= cases[c].max, "case %zu: %d", c, rejected);
    }
}

static mbs_dependence_outcome get_test_outcome(const mbs_samples *samples) {
    mbs_error error;
    mbs_dependence dependence;
    assert_ok(mbs_dependence_test(samples, 4, true, &dependence, &error));
    ck_assert(isnan(dependence.p) == (dependence.outcome != MBS_DEPENDENCE_TESTED));
    return dependence.outcome;
}

START_TEST(untestable_samples_have_no_p_value) {
    mbs_error error;
    mbs_samples samples;
    assert_ok(mbs_samples_create(600, (mbs_sizes){{2, 1, 1}}, &samples, &error));
    ck_assert_int_eq(get_test_outcome(&samples), MBS_DEPENDENCE_CONSTANT);
    mbs_random random = mbs_random_create_stream(5, "test", 0);
    for (size_t t = 0; t < samples.frame_count; t++) {
        double *row = mbs_samples_get_row(&samples, t);
        row[0] = row[1] = mbs_random_next_normal(&random);
        row[2] = sin(0.3 * t);
        row[3] = sin(0.301 * t);
    }
    ck_assert_int_eq(get_test_outcome(&samples), MBS_DEPENDENCE_TOO_SLOW);
    // A state that duplicates the blanket, or varies in only one block, must not cause a failure.
    for (size_t t = 0; t < samples.frame_count; t++) {
        double *row = mbs_samples_get_row(&samples, t);
        row[1] = t == 7;
        row[2] = mbs_random_next_normal(&random);
        row[3] = row[0];
    }
    ck_assert_int_eq(get_test_outcome(&samples), MBS_DEPENDENCE_TESTED);
    samples.frame_count = 191;
    ck_assert_int_eq(get_test_outcome(&samples), MBS_DEPENDENCE_TOO_SHORT);
    mbs_samples_free(&samples);
}

START_TEST(violations_in_earlier_frames_are_counted_separately) {
    // A chain 0 - 1 - 2 - 3 with particle 0 internal. The earlier frame has 3→0, 3→1 and 0→2.
    static const mbs_edge early[] = {{3, 0}, {3, 1}, {0, 2}};
    static const mbs_edge late[] = {{1, 0}, {0, 1}, {2, 1}, {1, 2}, {3, 2}};
    const float position[8] = {};
    mbs_error error;
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(2, &history, &error));
    assert_ok(mbs_history_append(history, &(mbs_frame){0, 4, 2, .position = position, .edges = early, .edge_count = 3},
                                 &error));
    assert_ok(mbs_history_append(history, &(mbs_frame){1, 4, 2, .position = position, .edges = late, .edge_count = 5},
                                 &error));
    mbs_blanket blanket = {.frame_count = 1};
    assert_ok(mbs_graph_create_from_history(history, 2, 1, &blanket.graph, &error));
    assert_ok(
        mbs_partition_around(&blanket.graph, MBS_RULE_COPARENTS, (const uint32_t[]){0}, 1, &blanket.partition, &error));
    mbs_independence result;
    assert_ok(mbs_independence_run(history, &blanket, &(mbs_independence_config){100, 4}, &result, &error));
    ck_assert_uint_eq(result.window_separation.direct_count + result.window_separation.pattern_count, 0);
    ck_assert_uint_eq(result.overall_separation.direct_count, 1);
    ck_assert_uint_eq(result.overall_separation.pattern_count, 2);
    ck_assert_int_eq(memcmp(result.overall_separation.examples, early, sizeof early), 0);
    ck_assert_uint_eq(result.overall_separation.influence_counts[MBS_ROLE_EXTERNAL][MBS_ROLE_SENSORY], 1);
    ck_assert_int_eq(result.states, MBS_STATES_MOTION);
    ck_assert_int_eq(result.given_blanket.outcome, MBS_DEPENDENCE_TOO_SHORT);
    mbs_blanket_free(&blanket);
    mbs_history_destroy(history);
}

DEFINE_SUITE(independence, stationary_covariance_is_inverse_precision, information_matches_partial_correlation,
             sparse_system_can_lack_statistical_blanket, rejection_rates_match_level_and_power,
             untestable_samples_have_no_p_value, violations_in_earlier_frames_are_counted_separately)
