#include "support/support.h"

#include "analysis/inference/manifold.h"
#include "blanket/linear_systems.h"
#include "mbsoup/gaussian.h"
#include "numerics/statistics.h"
#include "numerics/steady_flow.h"

#include <jansson.h>

static mbs_gaussian create_density(const linear_system *system, double *covariance) {
    mbs_error error;
    mbs_gaussian density = {};
    assert_ok(create_stationary_density(system, covariance, &density, &error));
    return density;
}

START_TEST(map_relates_internal_and_external_expectations) {
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    linear_system system = sample_linear_system(&(linear_config){{{2, 3, 2}}, 2, 2}, &random);
    double covariance[7][7];
    mbs_gaussian density = create_density(&system, covariance[0]);
    ck_assert_double_eq_tol(density.map_variance_fraction, 1, 1e-10);
    for (int i = 0; i < 2; i++) {
        for (int b = 0; b < 2; b++) {
            ck_assert_double_eq_tol(mbs_vector_dot(density.map + 3 * i, &covariance[b][2], 3), covariance[5 + i][b],
                                    1e-10);
        }
    }
    mbs_gaussian_free(&density);
    free_linear_system(&system);
}

START_TEST(rank_deficient_internal_states_have_no_exact_map) {
    // μ = b1 + noise, and η = 2 b1 + b2 + noise.
    const double covariance[] = {1, 0, 1, 2, 0, 1, 0, 1, 1, 0, 2, 2, 2, 1, 2, 6};
    mbs_error error;
    mbs_gaussian density;
    assert_ok(mbs_gaussian_create((mbs_sizes){{2, 1, 1}}, nullptr, covariance, &density, &error));
    ck_assert_double_eq_tol(density.map[0], 2, 1e-12);
    ck_assert_double_eq_tol(density.map_variance_fraction, 0.8, 1e-12);
    mbs_gaussian_free(&density);
    ck_assert_int_eq(
        mbs_gaussian_create((mbs_sizes){{0, 1, 1}}, nullptr, (const double[]){1, 2, 2, 1}, &density, &error),
        MBS_BAD_INPUT);
}

static mbs_energy compute_energy(const mbs_gaussian *density, double blanket, double internal) {
    mbs_error error;
    mbs_energy energy;
    const mbs_samples sample = {1, density->sizes, (double[]){blanket, internal, 99}};
    assert_ok(mbs_gaussian_compute_energy(density, &sample, &energy, &error));
    return energy;
}

START_TEST(free_energy_matches_its_definition) {
    for (int direct_precision = 0; direct_precision < 2; direct_precision++) {
        mbs_random random = mbs_random_create_stream(2, "test", 0);
        linear_system system =
            sample_linear_system(&(linear_config){{{1, 1, 1}}, 2, 2, 0.3, direct_precision}, &random);
        double c[3][3];
        mbs_gaussian density = create_density(&system, c[0]);
        const double *precision = system.precision;
        const double x[] = {0.7, -1.2, c[2][0] / c[1][0] * -1.2};
        const double conditional_variance = c[2][2] - c[2][0] * c[2][0] / c[0][0];
        const double determinant = c[0][0] * c[1][1] - c[0][1] * c[0][1];
        double square = precision[8] * conditional_variance;
        for (int i = 0; i < 9; i++) {
            square += x[i / 3] * precision[i] * x[i % 3];
        }
        const double expected_energy = (square + log(pow(2 * G_PI, 3) * determinant / precision[8])) / 2;
        const double entropy = log(2 * G_PI * G_E * conditional_variance) / 2;
        const mbs_energy energy = compute_energy(&density, x[0], x[1]);
        ck_assert_double_eq_tol(energy.free_energy, expected_energy - entropy, 1e-9);
        ck_assert_double_eq_tol(energy.surprisal,
                                (c[1][1] * x[0] * x[0] - 2 * c[0][1] * x[0] * x[1] + c[0][0] * x[1] * x[1]) /
                                        determinant / 2 +
                                    log(2 * G_PI * sqrt(determinant)),
                                1e-9);
        // The bound is tight at the expected internal state only if the blanket is exact.
        const mbs_energy at_expectation = compute_energy(&density, x[0], c[1][0] / c[0][0] * x[0]);
        ck_assert(direct_precision ? at_expectation.free_energy > at_expectation.surprisal + 1e-3
                                   : fabs(at_expectation.free_energy - at_expectation.surprisal) < 1e-10);
        mbs_gaussian_free(&density);
        free_linear_system(&system);
    }
}

// A slow blanket state b, with μ = b + noise and η = b + bend b² + noise.
static mbs_inference fit_synthetic_samples(double bend, double noise, double width) {
    mbs_error error;
    mbs_samples samples;
    mbs_random random = mbs_random_create_stream(3, "test", 0);
    assert_ok(mbs_samples_create(30000, (mbs_sizes){{1, 1, 1}}, &samples, &error));
    double b = 0;
    for (size_t t = 0; t < samples.frame_count; t++) {
        b = 0.8 * b + 0.6 * mbs_random_next_normal(&random);
        double *row = mbs_samples_get_row(&samples, t);
        row[0] = b;
        row[1] = 5 + b + noise * mbs_random_next_normal(&random);
        row[2] = b + bend * b * b + noise * mbs_random_next_normal(&random);
    }
    mbs_inference inference;
    assert_ok(mbs_inference_fit(&samples, &(mbs_inference_config){1, 1, 1, .resolution = 1e-9, .width = width},
                                &inference, &error));
    mbs_samples_free(&samples);
    return inference;
}

START_TEST(gaussian_samples_give_linear_manifold_and_known_score) {
    mbs_inference inference = fit_synthetic_samples(0, 1, 128);
    ck_assert_double_eq_tol(inference.model.map[0], 1, 0.05);
    ck_assert_double_gt(inference.manifold.expected_r, 0.999);
    ck_assert_double_eq_tol(mbs_manifold_evaluate(&inference.manifold, 1.5), 1.5, 0.05);
    ck_assert_double_eq_tol(inference.manifold.heldout_r, 0.5, 0.05);
    ck_assert_double_eq_tol(inference.map_r, 0.5, 0.05);
    // In standardised units: the entropy of (b, μ), and half of var(μ|b) / var(η|b).
    const mbs_energy *energy = inference.heldout.energy;
    const double surprisal = mbs_compute_mean(&energy->surprisal, 2, inference.heldout.frame_count);
    ck_assert_double_eq_tol(surprisal, log(2 * G_PI * G_E * sqrt(0.5)), 0.07);
    ck_assert_double_eq_tol(mbs_compute_mean(&energy->free_energy, 2, inference.heldout.frame_count) - surprisal, 0.5,
                            0.07);
    mbs_inference_free(&inference);
}

START_TEST(manifold_fits_nonlinear_dependence) {
    mbs_inference inference = fit_synthetic_samples(1, 0.01, 0.02);
    ck_assert_double_eq_tol(inference.map_r, 1 / sqrt(3), 0.06);
    ck_assert_double_gt(inference.manifold.heldout_r, 0.97);
    mbs_inference_free(&inference);
}

START_TEST(short_or_constant_samples_are_not_applicable) {
    mbs_error error;
    mbs_samples samples;
    assert_ok(mbs_samples_create(MBS_INFERENCE_MIN_FRAMES, (mbs_sizes){{1, 1, 1}}, &samples, &error));
    const mbs_inference_config config = {1, 1, 1, .resolution = 0.01, .width = 1};
    mbs_inference inference;
    ck_assert_int_eq(mbs_inference_fit(&samples, &config, &inference, &error), MBS_NOT_APPLICABLE);
    assert_contains(error.message, "0 internal, 0 blanket and 0 external modes");
    samples.frame_count--;
    ck_assert_int_eq(mbs_inference_fit(&samples, &config, &inference, &error), MBS_NOT_APPLICABLE);
    assert_contains(error.message, "239 frames");
    mbs_samples_free(&samples);
}

START_TEST(evoked_response_recovers_delay) {
    constexpr int COUNT = 400;
    constexpr int PERIOD = 40;
    constexpr int DELAY = 5;
    double internal[COUNT];
    double external[COUNT];
    for (int t = 0; t < COUNT; t++) {
        external[t] = cos(2 * G_PI * t / PERIOD);
        internal[t] = 0.5 * cos(2 * G_PI * (t - DELAY) / PERIOD);
    }
    const mbs_evoked_response evoked = mbs_compute_evoked_response(&(mbs_variates){COUNT, internal, external});
    ck_assert_uint_eq(evoked.peak_count, 9);
    ck_assert_double_eq_tol(evoked.external[MBS_EVOKED_MAX_LAG], 1, 1e-12);
    ck_assert_double_eq_tol(evoked.internal[MBS_EVOKED_MAX_LAG + DELAY], 0.5, 1e-12);
    ck_assert_double_eq_tol(evoked.internal_standard_error[0], 0, 1e-6);
    ck_assert(isnan(mbs_compute_evoked_response(&(mbs_variates){30, internal, external}).internal[0]));
}

constexpr size_t POINT_COUNT = 800;

static double compute_mean_surprisal(const mbs_flow_config *config, const double *points) {
    double sum = 0;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        sum += mbs_flow_compute_surprisal(config, points + 2 * i);
    }
    return sum / POINT_COUNT;
}

START_TEST(flow_components_change_surprisal_as_expected) {
    // The change in mean surprisal over 90 frames. Its standard error at steady state is 0.05.
    static const struct {
        mbs_flow_config config;
        double min, max;
    } cases[] = {
        {{0.4, 0.4, 0.6, 0.3}, -0.2, 0.2},
        {{0, 0, 0.6, 0.3}, -0.001, 0.001},
        {{0.4, 0, 0, 0.3}, -1.1, -0.7},
        {{0, 0.4, 0, 0.3}, 2, 20},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        const mbs_flow_config *config = &cases[c].config;
        double points[2 * POINT_COUNT];
        mbs_flow_sample(config, 1, POINT_COUNT, points);
        const double before = compute_mean_surprisal(config, points);
        ck_assert_double_eq_tol(before, mbs_flow_compute_entropy(), 0.15);
        for (uint64_t frame = 0; frame < 90; frame++) {
            mbs_flow_advance(config, 1, frame, POINT_COUNT, points);
        }
        const double change = compute_mean_surprisal(config, points) - before;
        ck_assert_msg(change > cases[c].min && change < cases[c].max, "case %zu: %g", c, change);
    }
}

START_TEST(program_reports_independence_and_inference) {
    const program_result run =
        run_program("run", "lantern", "--json", "--out", "out", "--set", "experiment.stages=independence,inference",
                    "--set", "inference.after=96", "--set", "experiment.pdf=on");
    ck_assert_msg(run.status == 0, "%s", run.err);
    json_t *result = json_loads(run.out, 0, nullptr);
    double marginal = 0;
    double conditional = 0;
    double intact = 0;
    double lesioned = 0;
    ck_assert_int_eq(json_unpack(result, "{s:{s:{s:f}, s:{s:f}}, s:{s:{s:{s:f}, s:{s:f}}}}", "independence", "outright",
                                 "information", &marginal, "given_blanket", "information", &conditional, "inference",
                                 "energy", "intact", "surprisal", &intact, "active", "surprisal", &lesioned),
                     0);
    ck_assert_double_gt(marginal, 5 * conditional);
    ck_assert_double_gt(lesioned, intact + 1);
    assert_contains(read_file("out/figures/free-energy.csv"), "Sensory lesion,free energy,96,");
    assert_contains(read_file("out/figures/manifold.csv"), "fitted manifold");
    assert_contains(read_file("out/figures/evoked.pdf"), "%PDF");
    json_decref(result);
}

DEFINE_SUITE(inference, map_relates_internal_and_external_expectations,
             rank_deficient_internal_states_have_no_exact_map, free_energy_matches_its_definition,
             gaussian_samples_give_linear_manifold_and_known_score, manifold_fits_nonlinear_dependence,
             short_or_constant_samples_are_not_applicable, evoked_response_recovers_delay,
             flow_components_change_surprisal_as_expected, program_reports_independence_and_inference)
