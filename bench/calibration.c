// The false positive rate and the power of the held-out test.
//
//   calibration series CASES [FRAMES]               synthetic series of each kind
//   calibration clocks CASES                        the same, read from tables with each kind of clock
//   calibration fresh CASES SETUP [KEY=VALUE...]    the source and target from independent soups
//   calibration pooled CASES SETUP [KEY=VALUE...]   the same among 100 soups, and each on its own
//
// Prints Markdown rows.
#include "bench.h"

#include "../tests/decode/clocked_tables.h"
#include "analysis/decode/decode.h"
#include "mbsoup/data_file.h"
#include "mbsoup/experiment.h"
#include "mbsoup/setup_file.h"
#include "numerics/linear_algebra.h"

#include <glib/gstdio.h>

// Nothing was tuned on seeds from here on.
constexpr int FIRST_SEED = 10001;
constexpr int COUPLED_CASES = 200;
constexpr int POOL_SIZE = 100;

typedef struct accumulator {
    int cases, detected, untested;
} accumulator;

static void count_result(accumulator *counts, const mbs_heldout *heldout) {
    counts->cases++;
    counts->detected += heldout->detected;
    counts->untested += heldout->outcome != MBS_DECODE_DONE;
}

static void print_rates(accumulator counts) {
    printf(" %.1f%% | %.1f%% |", 100.0 * counts.detected / counts.cases, 100.0 * counts.untested / counts.cases);
}

static void decode_tables(const mbs_series *source, const mbs_series *target, clock_kind clock, mbs_random random,
                          mbs_decoding *decoding) {
    g_autofree char *directory = g_dir_make_tmp(nullptr, nullptr);
    g_autofree char *source_path = g_build_filename(directory, "source.csv", nullptr);
    g_autofree char *target_path = g_build_filename(directory, "target.csv", nullptr);
    g_autofree char *source_text = format_clocked_table(source, "a", clock, random);
    g_autofree char *target_text = format_clocked_table(target, "b", clock, random);
    g_file_set_contents(source_path, source_text, -1, nullptr);
    g_file_set_contents(target_path, target_text, -1, nullptr);
    mbs_series_files files;
    const mbs_status status = mbs_series_files_read(source_path, target_path, &files, &bench_error);
    g_remove(source_path);
    g_remove(target_path);
    g_rmdir(directory);
    // Rejected tables count as untested.
    *decoding = (mbs_decoding){};
    if (status != MBS_BAD_INPUT) {
        require(status);
        const mbs_decode_config config = mbs_decode_get_default_config();
        require(mbs_decode_series(&files.source, &files.target, &config, decoding, &bench_error));
    }
    mbs_series_files_free(&files);
}

// `clock` is CLOCK_KIND_COUNT for series in memory.
// Unless they are given, the length and the widths vary from case to case.
static void run_series_case(synthetic_kind kind, clock_kind clock, int index, size_t frames, accumulator *independent,
                            accumulator *coupled) {
    const mbs_decode_config config = mbs_decode_get_default_config();
    mbs_random random = mbs_random_create_stream(FIRST_SEED + (uint64_t)index, "calibration", kind);
    const synthetic_process process = synthetic_draw_process(kind, &random);
    frames = frames > 0 ? frames : (size_t)draw_log_uniform(&random, 200, 2000);
    mbs_series source;
    mbs_series target;
    require(synthetic_create_series(&process, &random, frames, 1 + mbs_random_next_below(&random, 4), &source,
                                    &bench_error));
    require(synthetic_create_series(&process, &random, frames, 1 + mbs_random_next_below(&random, 4), &target,
                                    &bench_error));
    for (int pass = 0; pass < (index < COUPLED_CASES ? 2 : 1); pass++) {
        mbs_decoding decoding;
        if (clock == CLOCK_KIND_COUNT) {
            require(mbs_decode_series(&source, &target, &config, &decoding, &bench_error));
        } else {
            decode_tables(&source, &target, clock, random, &decoding);
        }
        count_result(pass == 0 ? independent : coupled, &decoding.heldout);
        mbs_decoding_free(&decoding);
        synthetic_couple(&source, 0.5, mbs_random_next_below(&random, 4), &target);
    }
    mbs_series_free(&source);
    mbs_series_free(&target);
}

static void calibrate_series(int cases, size_t frames) {
    printf("| series | false positives | untested | detected when coupled | untested |\n");
    for (synthetic_kind kind = 0; kind < SYNTHETIC_KIND_COUNT; kind++) {
        accumulator independent = {};
        accumulator coupled = {};
        for (int i = 0; i < cases; i++) {
            run_series_case(kind, CLOCK_KIND_COUNT, i, frames, &independent, &coupled);
        }
        printf("| %s |", synthetic_get_name(kind));
        print_rates(independent);
        print_rates(coupled);
        printf("\n");
        (void)fflush(stdout);
    }
}

// The cases cycle through the kinds of series.
static void calibrate_clocks(int cases) {
    printf("| clock | false positives | untested | detected when coupled | untested | worst series |\n");
    for (clock_kind clock = 0; clock < CLOCK_KIND_COUNT; clock++) {
        accumulator independent = {}, coupled = {};
        int detected[SYNTHETIC_KIND_COUNT] = {};
        synthetic_kind worst = 0;
        for (int i = 0; i < cases; i++) {
            const synthetic_kind kind = (synthetic_kind)(i % SYNTHETIC_KIND_COUNT);
            const int previous_count = independent.detected;
            run_series_case(kind, clock, i, 0, &independent, &coupled);
            detected[kind] += independent.detected - previous_count;
            worst = detected[kind] > detected[worst] ? kind : worst;
        }
        printf("| %s |", clock_get_name(clock));
        print_rates(independent);
        print_rates(coupled);
        printf(" %s, %d of %d |\n", synthetic_get_name(worst), detected[worst], cases / SYNTHETIC_KIND_COUNT);
        (void)fflush(stdout);
    }
}

typedef struct simulated_soup {
    mbs_history *history;
    mbs_blanket blanket;
} simulated_soup;

static simulated_soup simulate_soup(const mbs_setup *setup, uint64_t seed) {
    simulated_soup result = {};
    mbs_soup *soup = nullptr;
    require(mbs_history_create(mbs_experiment_count_required_frames(setup), &result.history, &bench_error));
    require(mbs_soup_create(&setup->soup, seed, &soup, &bench_error));
    require(mbs_soup_run(soup, setup->soup.frames, mbs_history_append, result.history, &bench_error));
    require(mbs_blanket_find(result.history, &setup->blanket, &result.blanket, &bench_error));
    mbs_soup_destroy(soup);
    return result;
}

static void free_soup(simulated_soup *result) {
    mbs_history_destroy(result->history);
    mbs_blanket_free(&result->blanket);
}

static mbs_decode_input get_decode_input(const simulated_soup *soup) {
    return (mbs_decode_input){soup->history, &soup->blanket.partition};
}

// Each soup is the source for the next, and every null is simulated.
static void calibrate_fresh(const mbs_setup *setup, int cases) {
    accumulator heldout = {};
    int published = 0;
    simulated_soup previous = simulate_soup(setup, FIRST_SEED - 1);
    for (uint64_t seed = FIRST_SEED; heldout.cases < cases; seed++) {
        simulated_soup current = simulate_soup(setup, seed);
        const mbs_simulation_spec spec = {&setup->soup, &setup->blanket, seed};
        mbs_decoding decoding;
        require(mbs_decode_across(get_decode_input(&previous), get_decode_input(&current), &spec, &setup->decode,
                                  &decoding, &bench_error));
        count_result(&heldout, &decoding.heldout);
        published += decoding.published.p < MBS_DECODE_ALPHA;
        mbs_decoding_free(&decoding);
        free_soup(&previous);
        previous = current;
    }
    free_soup(&previous);
    printf("| setup | false positives | untested | false positives of the published test |\n| `%s` |", setup->name);
    print_rates(heldout);
    if (setup->decode.method != MBS_DECODE_HELDOUT) {
        printf(" %.1f%% |", 100.0 * published / cases);
    }
    printf("\n");
}

// Each case draws its soups and its null from one pool, which makes the default null affordable.
static void calibrate_pooled(mbs_setup setup, int cases) {
    simulated_soup pool[POOL_SIZE];
    uint32_t order[POOL_SIZE];
    for (uint32_t i = 0; i < POOL_SIZE; i++) {
        pool[i] = simulate_soup(&setup, FIRST_SEED + i);
        order[i] = i;
    }
    setup.decode.method = MBS_DECODE_HELDOUT;
    mbs_random random = mbs_random_create_stream(FIRST_SEED, setup.name, 0);
    accumulator independent = {};
    accumulator same_soup = {};
    for (int i = 0; i < cases + POOL_SIZE; i++) {
        // The first cases take each soup on its own.
        mbs_random_shuffle(&random, order, POOL_SIZE);
        const uint32_t source_index = i < POOL_SIZE ? (uint32_t)i : order[0];
        const uint32_t target_index = i < POOL_SIZE ? source_index : order[1];
        mbs_decode_input others[POOL_SIZE];
        mbs_simulation_spec spec = {.null_inputs = others};
        for (size_t k = 0; k < POOL_SIZE; k++) {
            if (order[k] != source_index && order[k] != target_index) {
                others[spec.null_input_count++] = get_decode_input(&pool[order[k]]);
            }
        }
        mbs_decoding decoding;
        require(mbs_decode_across(get_decode_input(&pool[source_index]), get_decode_input(&pool[target_index]), &spec,
                                  &setup.decode, &decoding, &bench_error));
        count_result(i < POOL_SIZE ? &same_soup : &independent, &decoding.heldout);
        mbs_decoding_free(&decoding);
    }
    for (size_t i = 0; i < POOL_SIZE; i++) {
        free_soup(&pool[i]);
    }
    printf("| setup | false positives | untested | detected in its own soup | untested |\n| `%s` |", setup.name);
    print_rates(independent);
    print_rates(same_soup);
    printf("\n");
}

static mbs_setup load_setup(char **arguments) {
    mbs_setup setup;
    require(mbs_setup_load(arguments[0], &setup, &bench_error));
    setup.decode.stop_early = MBS_DECODE_ON; // does not change any decision
    for (char **argument = arguments + 1; *argument != nullptr; argument++) {
        g_auto(GStrv) pair = g_strsplit(*argument, "=", 2);
        require(mbs_params_set(mbs_setup_params, &setup, pair[0], pair[1] != nullptr ? pair[1] : "", &bench_error));
    }
    return setup;
}

int main(int argc, char **argv) {
    const int cases = argc > 2 ? (int)strtol(argv[2], nullptr, 10) : 0;
    mbs_configure_numerics();
    if (cases > 0 && strcmp(argv[1], "series") == 0) {
        calibrate_series(cases, argc > 3 ? strtoul(argv[3], nullptr, 10) : 0);
    } else if (cases > 0 && strcmp(argv[1], "clocks") == 0) {
        calibrate_clocks(cases);
    } else if (cases > 0 && argc > 3 && strcmp(argv[1], "pooled") == 0) {
        calibrate_pooled(load_setup(argv + 3), cases);
    } else if (cases > 0 && argc > 3 && strcmp(argv[1], "fresh") == 0) {
        const mbs_setup setup = load_setup(argv + 3);
        calibrate_fresh(&setup, cases);
    } else {
        (void)fputs("usage: calibration series CASES [FRAMES]\n"
                    "       calibration clocks CASES\n"
                    "       calibration fresh|pooled CASES SETUP [KEY=VALUE...]\n",
                    stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
