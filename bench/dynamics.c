// Measures the cost of a particle-step through the library, for bench/speed.
//
//   dynamics SETUP SEED BURN_IN FRAMES THREADS... [KEY=VALUE]...
//
// Prints nanoseconds per particle-step for the first BURN_IN frames, and then for FRAMES more at
// each thread count (the minimum of seven interleaved runs from the same state).
#include "bench.h"

#include "core/parallel.h"
#include "mbsoup/setup_file.h"

#include <gsl/gsl_statistics.h>

// Returns nanoseconds per particle-step from `state`. Saves the final state to `end` unless it is
// null.
static double time_steps(const mbs_soup_config *config, const mbs_soup_state *state, int frame_count,
                         mbs_soup_state *end) {
    mbs_soup *soup = nullptr;
    require(mbs_soup_restore(config, state, &soup, &bench_error));
    const int64_t start = g_get_monotonic_time();
    require(mbs_soup_run(soup, frame_count, nullptr, nullptr, &bench_error));
    const double seconds = 1e-6 * (double)(g_get_monotonic_time() - start);
    if (end != nullptr) {
        mbs_soup_save(soup, end);
    }
    mbs_soup_destroy(soup);
    return 1e9 * seconds / frame_count / config->substeps / config->particles;
}

int main(int argc, char **argv) {
    if (argc < 6) {
        fputs("usage: dynamics SETUP SEED BURN_IN FRAMES THREADS... [KEY=VALUE]...\n", stderr);
        return EXIT_FAILURE;
    }
    mbs_setup setup;
    require(mbs_setup_load(argv[1], &setup, &bench_error));
    for (; strchr(argv[argc - 1], '=') != nullptr; argc--) {
        g_auto(GStrv) parts = g_strsplit(argv[argc - 1], "=", 2);
        require(mbs_params_set(mbs_setup_params, &setup, parts[0], parts[1], &bench_error));
    }
    mbs_soup_state state;
    require(mbs_soup_state_sample(&setup.soup, strtoull(argv[2], nullptr, 10), &state, &bench_error));
    mbs_set_thread_count(1);
    printf("%.3f", time_steps(&setup.soup, &state, (int32_t)strtol(argv[3], nullptr, 10), &state));
    constexpr int run_count = 7;
    constexpr int first_thread_argument = 5;
    const size_t variant_count = (size_t)(argc - first_thread_argument);
    double *times = g_new(double, run_count *variant_count);
    for (size_t run = 0; run < variant_count * run_count; run++) {
        mbs_set_thread_count((int32_t)strtol(argv[first_thread_argument + run % variant_count], nullptr, 10));
        times[run] = time_steps(&setup.soup, &state, (int32_t)strtol(argv[4], nullptr, 10), nullptr);
    }
    for (size_t variant = 0; variant < variant_count; variant++) {
        printf(" %.3f", gsl_stats_min(times + variant, variant_count, run_count));
    }
    g_free(times);
    putchar('\n');
    mbs_soup_state_free(&state);
    return EXIT_SUCCESS;
}
