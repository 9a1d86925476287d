// Accuracy, error rates and speed of `mbsoup discover` on synthetic systems, as in docs/discovery.md.
//
//   discovery STUDY [COUNT [FIRST_SEED]]    STUDY is accuracy, variants, null, dynamic, noise or speed
#include "analysis/discovery/discovery.h"
#include "../tests/discovery/systems.h"
#include "analysis/dmbd/model.h"
#include "analysis/stage.h"
#include "bench.h"
#include "numerics/statistics.h"

constexpr size_t SAMPLE_COUNT = 5000;

typedef struct condition {
    const char *name;
    wiring wiring;
    double interval;
    double measurement_noise; // relative to each variable's standard deviation
    double saturation;        // if positive, the coupling is tanh(saturation × x) / saturation
    uint32_t hidden_count;
    size_t recording_count;
} condition;

// Euler–Maruyama with 10 steps a sample. Free with g_free.
static double *sample_nonlinear_system(const linear_system *system, const condition *variant, mbs_random *random) {
    const size_t size = system->size;
    const double step = variant->interval / 10;
    double *values = g_new(double, SAMPLE_COUNT *size);
    g_autofree double *state = g_new0(double, 2 * size);
    for (size_t t = 0; t < 10 * (SAMPLE_COUNT + 300); t++) {
        for (size_t i = 0; i < size; i++) {
            state[size + i] = tanh(variant->saturation * state[i]) / variant->saturation;
        }
        for (size_t i = 0; i < size; i++) {
            const double coupling = mbs_vector_dot(system->drift + i * size, state + size, size) + state[size + i];
            state[i] += step * (coupling - state[i]) + sqrt(step) * mbs_random_next_normal(random);
        }
        mbs_vector_copy(values + (MAX(t / 10, 300) - 300) * size, state, size);
    }
    return values;
}

// The hidden variables are the last, whose roles are random. Free with g_free.
static double *observe_system(const linear_system *system, const condition *variant, mbs_random *random) {
    const size_t size = system->size, count = size - variant->hidden_count;
    g_autofree double *states = variant->saturation > 0
                                    ? sample_nonlinear_system(system, variant, random)
                                    : sample_system(system, variant->interval, SAMPLE_COUNT, random);
    double *values = g_new(double, SAMPLE_COUNT *count);
    for (size_t i = 0; i < count; i++) {
        const double noise =
            variant->measurement_noise * mbs_compute_standard_deviation(states + i, size, SAMPLE_COUNT);
        for (size_t t = 0; t < SAMPLE_COUNT; t++) {
            values[t * count + i] = states[t * size + i] + (noise > 0 ? noise * mbs_random_next_normal(random) : 0);
        }
    }
    return values;
}

static mbs_experiment *discover(const char *stages, const mbs_observations *observations, uint64_t seed,
                                const char *resamples) {
    mbs_setup setup = mbs_setup_get_default();
    require(mbs_setup_set_value(&setup, "experiment.stages", stages, &bench_error));
    require(mbs_setup_set_value(&setup, "discovery.resamples", resamples, &bench_error));
    mbs_experiment *experiment = nullptr;
    require(mbs_discover(&setup, observations, seed, nullptr, &experiment, &bench_error));
    return experiment;
}

static void study_condition(const condition *variant, int count, uint64_t first_seed) {
    double reported = 0, correct = 0, actual = 0, correct_roles = 0;
    int found = 0, declined = 0, false_edge = 0, rejected = 0, autocorrelated = 0;
    const uint32_t size = 30 - variant->hidden_count;
    size_t sample_counts[SAMPLE_COUNT];
    const size_t recording_count = MAX(variant->recording_count, 1);
    for (size_t i = 0; i < recording_count; i++) {
        sample_counts[i] = SAMPLE_COUNT / recording_count;
    }
    for (uint64_t seed = first_seed; seed < first_seed + (uint64_t)count; seed++) {
        mbs_random random = mbs_random_create_stream(seed, variant->name, 0);
        [[gnu::cleanup(free_system)]] linear_system system = create_system(variant->wiring, 30, &random);
        g_autofree double *values = observe_system(&system, variant, &random);
        const mbs_observations observations = {size,   1,       recording_count,   sample_counts,
                                               values, nullptr, variant->interval, system.roles};
        mbs_experiment *experiment = discover("discovery", &observations, seed, "0");
        const mbs_discovery *result = experiment->stage[MBS_STAGE_DISCOVERY].result;
        double hits = 0;
        for (uint32_t target = 0; target < size; target++) {
            correct_roles += result->blanket.partition.role[target] == system.roles[target];
            for (uint32_t source = 0; source < size; source++) {
                const bool is_edge = source != target && system.drift[target * 30 + source] != 0;
                actual += is_edge;
                hits += is_edge && mbs_graph_has_edge(&result->blanket.graph, source, target);
            }
        }
        correct += hits;
        reported += (double)result->blanket.graph.edge_count;
        false_edge += hits < (double)result->blanket.graph.edge_count;
        found += result->outcome == MBS_DISCOVERY_FOUND;
        declined += !mbs_discovery_has_graph(result);
        rejected += mbs_discovery_get_main_test(result)->leak_count > 0;
        autocorrelated += result->residuals_autocorrelated;
        mbs_experiment_destroy(experiment);
    }
    printf(
        "%-22s n=%d precision %.3f recall %.3f roles %.3f | blanket %d, no result %d, any false edge %d, given roles "
        "rejected %d, residual warning %d\n",
        variant->name, count, correct / reported, correct / actual, correct_roles / (count * (double)size), found,
        declined, false_edge, rejected, autocorrelated);
    fflush(stdout);
}

static void study_dynamic(const char *name, double direct_coupling, double autocorrelation, int count,
                          uint64_t first_seed) {
    int outcomes[MBS_DMBD_TOO_SHORT + 1] = {}, recovered = 0;
    double max_decrease = 0, min_gain = INFINITY, max_gain = -INFINITY;
    g_autofree double *accuracies = g_new(double, (size_t)count);
    for (int i = 0; i < count; i++) {
        mbs_random random = mbs_random_create_stream(first_seed + (uint64_t)i, name, 0);
        g_autofree planted_system *system = autocorrelation > 0 ? create_noise_system(autocorrelation, &random)
                                                                : create_planted_system(direct_coupling, &random);
        const mbs_observations observations = view_planted_system(system);
        mbs_experiment *experiment = discover("dmbd", &observations, first_seed + (uint64_t)i, "0");
        const mbs_dmbd *result = experiment->stage[MBS_STAGE_DMBD].result;
        accuracies[i] = measure_planted_accuracy(system, result->blocks);
        outcomes[result->outcome]++;
        if (direct_coupling == 0 && autocorrelation == 0 &&
            (result->outcome != MBS_DMBD_FOUND || accuracies[i] < 0.75)) {
            printf("  seed %" G_GUINT64_FORMAT ": accuracy %.2f, masked minus unmasked bound %.1f\n",
                   first_seed + (uint64_t)i, accuracies[i], result->bound - result->unmasked_bound);
        }
        recovered += result->outcome == MBS_DMBD_FOUND && accuracies[i] >= 0.75;
        max_decrease = fmax(max_decrease, result->max_bound_decrease);
        min_gain = fmin(min_gain, result->gain);
        max_gain = fmax(max_gain, result->gain);
        mbs_experiment_destroy(experiment);
    }
    printf("%-16s n=%d found %d (%d with accuracy >= 0.75), direct coupling %d, empty role %d, not significant %d | "
           "median "
           "accuracy %.3f, gain %.3f to %.3f, largest decrease of the bound %.1g\n",
           name, count, outcomes[MBS_DMBD_FOUND], recovered, outcomes[MBS_DMBD_DIRECT_COUPLING],
           outcomes[MBS_DMBD_EMPTY_BLOCK], outcomes[MBS_DMBD_NOT_SIGNIFICANT],
           mbs_select_median(accuracies, 1, (size_t)count), min_gain, max_gain, max_decrease);
    fflush(stdout);
}

static void time_discovery(const char *stages, const mbs_observations *observations) {
    const int64_t start = g_get_monotonic_time();
    mbs_experiment *experiment = discover(stages, observations, 1, "100");
    const mbs_discovery *result = experiment->stage[MBS_STAGE_DISCOVERY].result;
    printf("%s, %u x %zu: %.3f s. %s\n", stages, observations->variable_count, observations->sample_counts[0],
           (double)(g_get_monotonic_time() - start) / 1e6,
           result != nullptr ? mbs_discovery_outcome_get_description(result->outcome) : "");
    mbs_experiment_destroy(experiment);
}

static void time_iteration(const planted_system *system, mbs_random *random) {
    constexpr int ITERATIONS = 200;
    g_autofree double *values = g_new(double, PLANTED_FRAMES * PLANTED_STATES * PLANTED_ELEMENTS);
    for (size_t k = 0; k < PLANTED_FRAMES * PLANTED_STATES * PLANTED_ELEMENTS; k++) {
        values[k] = system->values[k / PLANTED_ELEMENTS / PLANTED_STATES][k % PLANTED_ELEMENTS]
                                  [k / PLANTED_ELEMENTS % PLANTED_STATES];
    }
    bool is_start[PLANTED_FRAMES + 1] = {true, [PLANTED_FRAMES] = true};
    const mbs_dmbd_data data = {PLANTED_FRAMES, PLANTED_ELEMENTS, PLANTED_STATES, values, is_start};
    mbs_dmbd_model model;
    require(mbs_dmbd_model_create(&data, &(mbs_dmbd_config){.latents = 2, .roles = 1}, &model, &bench_error));
    mbs_dmbd_start_randomly(&model, random);
    const int64_t start = g_get_monotonic_time();
    for (int i = 0; i < ITERATIONS; i++) {
        mbs_dmbd_iterate(&model);
    }
    printf("dmbd, one iteration on one thread: %.2f ms\n", (double)(g_get_monotonic_time() - start) / 1e3 / ITERATIONS);
    mbs_arena_free(&model.arena);
}

static void study_speed(uint64_t seed) {
    mbs_random random = mbs_random_create_stream(seed, "speed", 0);
    for (uint32_t size = 30; size <= 300; size *= 10) {
        const size_t sample_count = size == 30 ? SAMPLE_COUNT : 20000;
        [[gnu::cleanup(free_system)]] linear_system system = create_system(WIRING_BLANKET, size, &random);
        g_autofree double *values = sample_system(&system, 0.1, sample_count, &random);
        time_discovery("discovery", &(mbs_observations){size, 1, 1, &sample_count, values});
    }
    g_autofree planted_system *system = create_planted_system(0, &random);
    const mbs_observations observations = view_planted_system(system);
    time_discovery("dmbd", &observations);
    time_iteration(system, &random);
}

int main(int argc, char **argv) {
    static const condition variants[] = {
        {"interval 0.5", WIRING_BLANKET, 0.5},
        {"interval 1", WIRING_BLANKET, 1},
        {"interval 2", WIRING_BLANKET, 2},
        {"interval 0.03", WIRING_BLANKET, 0.03},
        {"100 recordings", WIRING_BLANKET, 0.1, .recording_count = 100},
        {"tanh coupling", WIRING_BLANKET, 0.1, .saturation = 1},
        {"30% measurement noise", WIRING_BLANKET, 0.1, .measurement_noise = 0.3},
        {"3 hidden variables", WIRING_BLANKET, 0.1, .hidden_count = 3},
    };
    static const condition nulls[] = {{"independent", WIRING_INDEPENDENT, 0.1},
                                      {"dense", WIRING_DENSE, 0.1},
                                      {"random", WIRING_RANDOM, 0.1},
                                      {"random reciprocal", WIRING_SYMMETRIC, 0.1}};
    const char *study = argc > 1 ? argv[1] : "accuracy";
    const int count = argc > 2 ? (int)g_ascii_strtoll(argv[2], nullptr, 10) : 100;
    const uint64_t seed = argc > 3 ? g_ascii_strtoull(argv[3], nullptr, 10) : 1;
    mbs_configure_numerics();
    if (strcmp(study, "accuracy") == 0) {
        study_condition(&(condition){"benchmark", WIRING_BLANKET, 0.1}, count, seed);
    } else if (strcmp(study, "variants") == 0) {
        for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            study_condition(&variants[i], count, seed);
        }
    } else if (strcmp(study, "null") == 0) {
        for (size_t i = 0; i < G_N_ELEMENTS(nulls); i++) {
            study_condition(&nulls[i], count, seed);
        }
    } else if (strcmp(study, "dynamic") == 0) {
        study_dynamic("planted", 0, 0, count, seed);
    } else if (strcmp(study, "noise") == 0) {
        study_dynamic("direct coupling", 0.15, 0, count, seed);
        study_dynamic("noise 0.5", 0, 0.5, count, seed);
        study_dynamic("noise 0.9", 0, 0.9, count, seed);
        study_dynamic("noise 0.99", 0, 0.99, count, seed);
    } else if (strcmp(study, "speed") == 0) {
        study_speed(seed);
    } else {
        fprintf(stderr, "unknown study '%s'\n", study);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
