// The rejection rate of the conditional independence test on linear systems with known answers.
//
// Usage: OPENBLAS_NUM_THREADS=1 independence_calibration CASES [FIRST_SEED]
//
// Prints a Markdown row for each family of systems. Each case is a new random system.
#include "../tests/blanket/linear_systems.h"
#include "bench.h"
#include "mbsoup/gaussian.h"

typedef struct system_family {
    const char *name;     // also seeds the random stream, so renaming changes the results
    linear_config config; // zero sizes select the unidirectional chain
    size_t frames;
    bool heavy_tails;
} system_family;

static const system_family families[] = {
    {"nearly white", {{{8, 4, 4}}, 0.5, 0.5}, 1024},
    {"memory of 4 frames", {{{8, 4, 4}}, 4, 4}, 1024},
    {"memory of 16 frames", {{{8, 4, 4}}, 16, 16}, 1024},
    {"memory of 64 frames", {{{8, 4, 4}}, 64, 64}, 1024},
    {"nearly random walks", {{{8, 4, 4}}, 2000, 2000}, 1024},
    {"memories of 1 to 100 frames", {{{8, 4, 4}}, 100, 1}, 1024},
    {"circulating", {{{8, 4, 4}}, 8, 8, 0.3}, 1024},
    {"ringing", {{{8, 4, 4}}, 40, 40, 0.3}, 1024},
    {"ringing longer", {{{8, 4, 4}}, 80, 80, 0.3}, 1024},
    {"nearly periodic", {{{8, 4, 4}}, 200, 200, 0.3}, 1024},
    {"periodic, one state each", {{{2, 1, 1}}, 200, 200, 0.3}, 1024},
    {"heavy tails", {{{8, 4, 4}}, 4, 4, 0.1}, 1024, true},
    {"one state each", {{{1, 1, 1}}, 8, 8, 0.1}, 1024},
    {"one state each, nearly random walks", {{{1, 1, 1}}, 2000, 2000}, 1024},
    {"short", {{{8, 4, 4}}, 2, 2, 0.1}, 200},
    {"as wide as a soup's blanket", {{{96, 24, 24}}, 30, 3, 0.2}, 1024},
    {"long", {{{8, 4, 4}}, 8, 8, 0.1}, 8192},
    {"a leak", {{{8, 4, 4}}, 4, 4, 0.1, 0.5}, 1024},
    {"a leak, long", {{{8, 4, 4}}, 4, 4, 0.1, 0.15}, 8192},
    {"a leak, wide", {{{96, 4, 4}}, 4, 4, 0.1, 1}, 1024},
    {"a one-way chain", {{{0}}}, 8192},
};

static double compute_exact_information(const linear_system *system) {
    g_autofree double *covariance = g_new(double, system->size * system->size);
    mbs_gaussian density = {};
    require(create_stationary_density(system, covariance, &density, &bench_error));
    const double information = density.information;
    mbs_gaussian_free(&density);
    return information;
}

static void measure_family(const system_family *family, uint64_t first_seed, int case_count) {
    int tested = 0;
    int rejected = 0;
    double exact = 0;
    double estimated = 0;
    for (int i = 0; i < case_count; i++) {
        mbs_random random = mbs_random_create_stream(first_seed + (uint64_t)i, family->name, 0);
        linear_system system = mbs_sizes_get_total(family->config.sizes) > 0
                                   ? sample_linear_system(&family->config, &random)
                                   : create_chain_system(2, 0, 0.25);
        mbs_samples samples;
        mbs_dependence dependence;
        require(simulate_linear_system(&system, family->frames, family->heavy_tails, &random, &samples, &bench_error));
        require(mbs_dependence_test(&samples, 4, true, &dependence, &bench_error));
        tested += dependence.outcome == MBS_DEPENDENCE_TESTED;
        rejected += dependence.p <= MBS_INDEPENDENCE_LEVEL;
        exact += compute_exact_information(&system);
        estimated += dependence.information;
        mbs_samples_free(&samples);
        free_linear_system(&system);
    }
    printf("| %s | %zu | %.3f | %.3f | %.1f%% | %.1f%% |\n", family->name, family->frames, exact / case_count,
           estimated / case_count, 100.0 * (case_count - tested) / case_count, 100.0 * rejected / case_count);
    fflush(stdout);
}

int main(int argc, char **argv) {
    const int case_count = argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 0;
    if (case_count < 1) {
        fputs("usage: independence_calibration CASES [FIRST_SEED]\n", stderr);
        return EXIT_FAILURE;
    }
    puts("| system | frames | exact nats | estimated | declined | rejected "
         "|\n|---|---|---|---|---|---|");
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        measure_family(&families[i], argc > 2 ? strtoull(argv[2], nullptr, 10) : 1, case_count);
    }
    return EXIT_SUCCESS;
}
