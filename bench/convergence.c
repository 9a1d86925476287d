// Compares integrators with Euler at 1024 steps per frame, on the same seeds.
//
//   convergence SETUP SEEDS INTEGRATOR:SUBSTEPS...
//
// Prints a Markdown row for each: median speed, influences per step and median radius over the
// second half of a run, as differences from the reference with their standard errors, and the time.
#include "bench.h"

#include "mbsoup/setup_file.h"

#include <gsl/gsl_statistics.h>
#include <time.h>

constexpr int MEASURE_COUNT = 3;
constexpr int SAMPLE_INTERVAL = 4; // in frames

typedef struct sample_set {
    GArray *speed, *radius;
    double influences;
} sample_set;

static mbs_status sample_frame(void *context, const mbs_frame *frame, mbs_error *) {
    sample_set *samples = context;
    samples->influences += (double)frame->edge_count;
    for (size_t i = 0; frame->index % SAMPLE_INTERVAL == 0 && i < frame->particle_count; i++) {
        const double speed = hypotf(frame->velocity[2 * i], frame->velocity[2 * i + 1]);
        const double radius = hypotf(frame->position[2 * i], frame->position[2 * i + 1]);
        g_array_append_val(samples->speed, speed);
        g_array_append_val(samples->radius, radius);
    }
    return MBS_OK;
}

static double consume_median(GArray *values) {
    const double median = gsl_stats_median(&g_array_index(values, double, 0), 1, values->len);
    g_array_unref(values);
    return median;
}

// Writes MEASURE_COUNT values per seed, and returns the processor time of one run in seconds.
static double measure_runs(mbs_soup_config config, size_t seed_count, double *measures) {
    config.sampling = MBS_SAMPLING_LAST_STEP;
    const int32_t half = config.frames / 2;
    clock_t ticks = 0;
    for (size_t seed = 0; seed < seed_count; seed++) {
        mbs_soup *soup = nullptr;
        sample_set samples = {g_array_new(FALSE, FALSE, sizeof(double)), g_array_new(FALSE, FALSE, sizeof(double)), 0};
        require(mbs_soup_create(&config, 101 + seed, &soup, &bench_error));
        ticks -= clock();
        require(mbs_soup_run(soup, half, nullptr, nullptr, &bench_error));
        ticks += clock();
        require(mbs_soup_run(soup, half, sample_frame, &samples, &bench_error));
        mbs_soup_destroy(soup);
        measures[MEASURE_COUNT * seed] = consume_median(samples.speed);
        measures[MEASURE_COUNT * seed + 1] = samples.influences / half;
        measures[MEASURE_COUNT * seed + 2] = consume_median(samples.radius);
    }
    return 2.0 * (double)ticks / CLOCKS_PER_SEC / (double)seed_count;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: convergence SETUP SEEDS INTEGRATOR:SUBSTEPS...\n", stderr);
        return EXIT_FAILURE;
    }
    mbs_setup setup;
    require(mbs_setup_load(argv[1], &setup, &bench_error));
    const size_t seed_count = strtoul(argv[2], nullptr, 10);
    g_autofree double *reference = g_new(double, MEASURE_COUNT *seed_count);
    g_autofree double *candidate = g_new(double, MEASURE_COUNT *seed_count);
    setup.soup.integrator = MBS_INTEGRATOR_EULER;
    setup.soup.substeps = 1024;
    measure_runs(setup.soup, seed_count, reference);
    for (int argument = 3; argument < argc; argument++) {
        g_auto(GStrv) parts = g_strsplit(argv[argument], ":", 2);
        const char *substeps = parts[1] != nullptr ? parts[1] : "";
        require(mbs_params_set(mbs_setup_params, &setup, "time.integrator", parts[0], &bench_error));
        require(mbs_params_set(mbs_setup_params, &setup, "time.substeps", substeps, &bench_error));
        const double seconds = measure_runs(setup.soup, seed_count, candidate);
        printf("| `%s` | %s, %s |", argv[1], parts[0], substeps);
        for (size_t m = 0; m < MEASURE_COUNT; m++) {
            const double percent = 100 / gsl_stats_mean(reference + m, MEASURE_COUNT, seed_count);
            for (size_t seed = 0; seed < seed_count; seed++) {
                candidate[MEASURE_COUNT * seed + m] -= reference[MEASURE_COUNT * seed + m];
            }
            printf(" %+.1f ± %.1f%% |", percent * gsl_stats_mean(candidate + m, MEASURE_COUNT, seed_count),
                   percent * gsl_stats_sd(candidate + m, MEASURE_COUNT, seed_count) / sqrt((double)seed_count));
        }
        printf(" %.0f ms |\n", 1000 * seconds);
    }
    return EXIT_SUCCESS;
}
