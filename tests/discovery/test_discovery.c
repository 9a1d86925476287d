// The graph method, through mbs_discover.
#include "analysis/discovery/discovery.h"
#include "analysis/discovery/separator.h"
#include "discovery/systems.h"
#include "numerics/matrix_logarithm.h"
#include "numerics/significance.h"
#include "support/support.h"

constexpr uint32_t SIZE = 30;
constexpr size_t SAMPLE_COUNT = 3000;
constexpr double INTERVAL = 0.5;

static mbs_error error;
static linear_system planted;
static double *values;
static mbs_observations observations;
static mbs_experiment *experiment;

static void simulate_system(wiring kind) {
    mbs_random random = mbs_random_create_stream(1, "test", kind);
    planted = create_system(kind, SIZE, &random);
    values = sample_system(&planted, INTERVAL, SAMPLE_COUNT, &random);
    observations = (mbs_observations){SIZE, 1, 1, &SAMPLE_COUNT, values, nullptr, INTERVAL};
}

// The result is valid until the next call.
static const mbs_discovery *run_discovery(void) {
    mbs_setup setup = mbs_setup_get_default();
    assert_ok(mbs_setup_set_value(&setup, "discovery.nulls", "39", &error));
    assert_ok(mbs_setup_set_value(&setup, "discovery.resamples", "10", &error));
    mbs_experiment_destroy(experiment);
    assert_ok(mbs_discover(&setup, &observations, 1, nullptr, &experiment, &error));
    return experiment->stage[MBS_STAGE_DISCOVERY].result;
}

static void assert_recovers_system(const mbs_discovery *discovery) {
    ck_assert_int_eq(discovery->outcome, MBS_DISCOVERY_FOUND);
    size_t true_count = 0, correct_roles = 0;
    for (size_t e = 0; e < discovery->blanket.graph.edge_count; e++) {
        const mbs_edge_estimate *edge = &discovery->edges[e];
        const double expected = planted.drift[edge->target * SIZE + edge->source];
        true_count += expected != 0;
        ck_assert(expected == 0 || fabs(edge->drift - expected) < 5 * edge->standard_error);
    }
    for (size_t i = 0; i < SIZE; i++) {
        correct_roles += experiment->blanket.partition.role[i] == planted.roles[i];
    }
    ck_assert_uint_ge(true_count, 86);
    ck_assert_uint_le(discovery->blanket.graph.edge_count, true_count + 1);
    ck_assert_uint_ge(correct_roles, 27);
}

START_TEST(recovers_edges_strengths_and_roles) {
    simulate_system(WIRING_BLANKET);
    assert_recovers_system(run_discovery());
}

START_TEST(tolerates_offsets_between_recordings_and_spikes) {
    simulate_system(WIRING_BLANKET);
    observations.recording_count = 2;
    observations.sample_counts = (const size_t[]){SAMPLE_COUNT / 2, SAMPLE_COUNT / 2};
    ck_assert(!run_discovery()->centred_separately);
    for (size_t k = 0; k < SAMPLE_COUNT / 2 * SIZE; k++) {
        values[k] += (double)(k % SIZE) + (k / SIZE == 100 ? 1000 : 0);
    }
    const mbs_discovery *discovery = run_discovery();
    ck_assert(discovery->centred_separately);
    ck_assert_uint_eq(discovery->spike_count, SIZE);
    assert_recovers_system(discovery);
}

START_TEST(finds_no_blanket_without_one) {
    for (wiring kind = WIRING_INDEPENDENT; kind <= WIRING_SYMMETRIC; kind++) {
        free_system(&planted);
        g_free(values);
        simulate_system(kind);
        const mbs_discovery *discovery = run_discovery();
        ck_assert(mbs_discovery_has_graph(discovery));
        ck_assert_double_gt(discovery->p, 0.05);
        ck_assert_uint_eq(experiment->blanket.partition.count[MBS_ROLE_EXTERNAL], SIZE);
    }
}

START_TEST(declines_unsuitable_data) {
    simulate_system(WIRING_BLANKET);
    observations.sample_counts = &(const size_t){100};
    ck_assert_int_eq(run_discovery()->outcome, MBS_DISCOVERY_TOO_SHORT);
    observations.sample_counts = &SAMPLE_COUNT;
    for (size_t t = SAMPLE_COUNT / 2; t < SAMPLE_COUNT; t++) {
        values[t * SIZE + 7] += 3;
    }
    const mbs_discovery *discovery = run_discovery();
    ck_assert_int_eq(discovery->outcome, MBS_DISCOVERY_NOT_STATIONARY);
    ck_assert_uint_eq(discovery->offending_variable, 7);
    for (size_t t = 0; t < SAMPLE_COUNT; t++) {
        values[t * SIZE + 7] = values[t * SIZE] - values[t * SIZE + 1];
    }
    ck_assert_int_eq(run_discovery()->outcome, MBS_DISCOVERY_COLLINEAR);
    mbs_random random = mbs_random_create_stream(1, "slow", 0);
    g_autofree double *slow_values = sample_system(&planted, 10, SAMPLE_COUNT, &random);
    observations.values = slow_values;
    ck_assert_int_eq(run_discovery()->outcome, MBS_DISCOVERY_UNDERSAMPLED);
}

START_TEST(names_the_pair_that_leaks) {
    simulate_system(WIRING_BLANKET);
    observations.roles = planted.roles;
    ck_assert_double_gt(run_discovery()->dynamic_test.p, 0.05);
    const size_t target = (size_t)((uint8_t *)memchr(planted.roles, MBS_ROLE_INTERNAL, SIZE) - planted.roles);
    const size_t source = (size_t)((uint8_t *)memchr(planted.roles, MBS_ROLE_EXTERNAL, SIZE) - planted.roles);
    planted.drift[target * SIZE + source] = 0.4;
    mbs_random random = mbs_random_create_stream(1, "leak", 0);
    g_autofree double *leaking_values = sample_system(&planted, INTERVAL, SAMPLE_COUNT, &random);
    observations.values = leaking_values;
    const mbs_partition_test *test = mbs_discovery_get_main_test(run_discovery());
    ck_assert_double_lt(test->p, 1e-3);
    ck_assert_uint_eq(test->leaks[0].source, source);
    ck_assert_uint_eq(test->leaks[0].target, target);
}

// Independent samples of the chain 0 – 1 – 2 have a blanket at 1, and none at 2.
START_TEST(tests_independent_samples_at_equal_times) {
    mbs_random random = mbs_random_create_stream(1, "chain", 0);
    values = g_new(double, 3 * SAMPLE_COUNT);
    for (size_t k = 0; k < 3 * SAMPLE_COUNT; k++) {
        values[k] = (k % 3 > 0 ? values[k - 1] : 0) + mbs_random_next_normal(&random);
    }
    observations =
        (mbs_observations){3,      1,
                           1,      &SAMPLE_COUNT,
                           values, .roles = (const uint8_t[]){MBS_ROLE_INTERNAL, MBS_ROLE_ACTIVE, MBS_ROLE_EXTERNAL}};
    ck_assert_double_gt(mbs_discovery_get_main_test(run_discovery())->p, 0.05);
    observations.roles = (const uint8_t[]){MBS_ROLE_INTERNAL, MBS_ROLE_EXTERNAL, MBS_ROLE_ACTIVE};
    ck_assert_uint_eq(mbs_discovery_get_main_test(run_discovery())->leak_count, 1);
}

// log [[a, b], [0, a]] = [[log a, b / a], [0, log a]], although the matrix has only one eigenvector.
START_TEST(logarithm_of_a_defective_matrix) {
    MBS_AUTO_ARENA arena = {};
    mbs_logarithm logarithm;
    const size_t node_count = mbs_logarithm_count_nodes((const double[]){0.2}, (const double[]){0}, 1);
    assert_ok(mbs_logarithm_create((const double[]){0.2, 0.1, 0, 0.2}, 2, node_count, &arena, &logarithm, &error));
    ck_assert_double_eq_tol(logarithm.value[0], log(0.2), 1e-5);
    ck_assert_double_eq_tol(logarithm.value[1], 0.5, 1e-5);
    // With independent unit errors, the variance is the sum of the squared derivatives.
    double expected[4] = {}, actual[4], workspace[8];
    for (size_t k = 0; k < 4; k++) {
        double perturbation[4] = {};
        perturbation[k] = 1;
        mbs_logarithm_differentiate(&logarithm, perturbation, workspace);
        for (size_t j = 0; j < 4; j++) {
            expected[j] += perturbation[j] * perturbation[j];
        }
    }
    const double identity[] = {1, 0, 0, 1};
    assert_ok(mbs_logarithm_propagate_variance(&logarithm, identity, identity, actual, &error));
    ck_assert_double_eq_tol(actual[2], 25, 1e-3);
    ck_assert_double_eq_tol(actual[1], expected[1], 1e-9);
    ck_assert_uint_eq(mbs_logarithm_count_nodes((const double[]){-0.5}, (const double[]){0}, 1), 0);
}

// The p-values are 0.0027, 0.021, 0.036 and 0.5, so Holm's procedure stops at the second.
START_TEST(holm_threshold) {
    ck_assert_double_eq_tol(mbs_find_holm_threshold((double[]){0.67, -3, 2.1, 2.3}, 4, 0.05), 2.394, 1e-3);
}

START_TEST(rewiring_preserves_degrees_and_reciprocity) {
    mbs_random random = mbs_random_create_stream(1, "rewiring", 0);
    uint8_t graphs[2][SIZE * SIZE];
    for (size_t k = 0; k < (size_t)SIZE * SIZE; k++) {
        graphs[0][k] = graphs[1][k] = k % (SIZE + 1) != 0 && mbs_random_next_below(&random, 4) == 0;
    }
    assert_ok(mbs_rewire_graph(graphs[1], SIZE, &random, &error));
    ck_assert_mem_ne(graphs[0], graphs[1], sizeof graphs[0]);
    for (size_t i = 0; i < SIZE; i++) {
        int counts[2][4] = {};
        for (size_t k = 0; k < 2 * (size_t)SIZE; k++) {
            counts[k % 2][graphs[k % 2][i * SIZE + k / 2] + 2 * graphs[k % 2][k / 2 * SIZE + i]]++;
        }
        ck_assert_mem_eq(counts[0], counts[1], sizeof counts[0]);
    }
}

DEFINE_SUITE(discovery, recovers_edges_strengths_and_roles, tolerates_offsets_between_recordings_and_spikes,
             finds_no_blanket_without_one, declines_unsuitable_data, names_the_pair_that_leaks,
             tests_independent_samples_at_equal_times, logarithm_of_a_defective_matrix, holm_threshold,
             rewiring_preserves_degrees_and_reciprocity)
