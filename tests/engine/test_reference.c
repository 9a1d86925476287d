// Compares the engine with reference output from SPM.
#include "support/support.h"

#include "engine/oracle.h"
#include "engine/soups.h"
#include "io/table.h"

#include <gsl/gsl_statistics.h>

static const char *const presets[] = {"friston2013", "friston2019"};
constexpr int N = 128;

static mbs_table *read_reference(const char *directory, const char *name) {
    mbs_error error;
    g_autofree char *path = g_build_filename(DATA_DIR, "spm", directory, name, nullptr);
    mbs_table *table = nullptr;
    assert_ok(mbs_table_read(path, nullptr, &table, &error));
    return table;
}

static double read_cell(const mbs_table *table, size_t row, size_t column) {
    mbs_error error;
    double number = 0;
    assert_ok(mbs_table_parse_number(table, row, column, &number, &error));
    return number;
}

static mbs_soup *create_reference_soup(const char *preset, const mbs_soup_config *config) {
    mbs_error error;
    mbs_table *table = read_reference(preset, "state.csv");
    mbs_soup_state state;
    assert_ok(mbs_soup_state_create(N, &state, &error));
    for (size_t i = 0; i < N; i++) {
        for (size_t d = 0; d < 2; d++) {
            state.position[2 * i + d] = read_cell(table, i, d);
            state.velocity[2 * i + d] = read_cell(table, i, 2 + d);
        }
        for (size_t c = 0; c < 3; c++) {
            state.chemistry[3 * i + c] = read_cell(table, i, 4 + c);
        }
        state.rate[i] = read_cell(table, i, 7);
        state.closed[i] = read_cell(table, i, 8) != 0;
    }
    mbs_soup *soup = nullptr;
    assert_ok(mbs_soup_restore(config, &state, &soup, &error));
    mbs_soup_state_free(&state);
    mbs_table_destroy(table);
    return soup;
}

static double compute_max_error(const char *preset, const char *name, const double *values) {
    mbs_table *table = read_reference(preset, name);
    double max_error = 0;
    for (size_t k = 0; k < N * ORACLE_STATE_COUNT; k++) {
        ck_assert(isfinite(values[k]));
        max_error = fmax(max_error, fabs(values[k] - read_cell(table, k / ORACLE_STATE_COUNT, k % ORACLE_STATE_COUNT)));
    }
    mbs_table_destroy(table);
    return max_error;
}

// Cases 0 and 1 use the built-in kernel, and 2 and 3 the same equations in the model language.
static mbs_soup_config load_case(size_t index) {
    mbs_error error;
    mbs_soup_config config = load_preset_config(presets[index % 2]);
    assert_ok(mbs_soup_config_set_model(&config, index < 2 ? "" : "extends friston", &error));
    return config;
}

START_TEST(flow_matches_spm) {
    for (size_t p = 0; p < 2 * G_N_ELEMENTS(presets); p++) {
        mbs_error error;
        const mbs_soup_config config = load_case(p);
        mbs_soup *soup = create_reference_soup(presets[p % 2], &config);
        float float_flow[N * ORACLE_STATE_COUNT];
        double flow[N * ORACLE_STATE_COUNT];
        assert_ok(mbs_soup_compute_flow(soup, float_flow, &error));
        for (size_t k = 0; k < N * ORACLE_STATE_COUNT; k++) {
            flow[k] = float_flow[k];
        }
        ck_assert_double_lt(compute_max_error(presets[p % 2], "flow.csv", flow), 1e-4);

        mbs_soup_state state = save_state(soup);
        g_autofree double *variables = oracle_pack_state(&state);
        oracle_compute_flow(&config, &state, variables, flow);
        ck_assert_double_lt(compute_max_error(presets[p % 2], "flow.csv", flow), 1e-6);
        mbs_soup_state_free(&state);
        mbs_soup_destroy(soup);
    }
}

START_TEST(four_steps_match_spm) {
    for (size_t p = 0; p < 2 * G_N_ELEMENTS(presets); p++) {
        mbs_error error;
        mbs_soup_config config = load_case(p);
        config.noise = 0;
        config.frame = 4.0 / 512;
        config.substeps = 4;
        mbs_soup *soup = create_reference_soup(presets[p % 2], &config);
        assert_ok(mbs_soup_run(soup, 1, nullptr, nullptr, &error));
        mbs_soup_state state = save_state(soup);
        g_autofree double *variables = oracle_pack_state(&state);
        ck_assert_double_lt(compute_max_error(presets[p % 2], "after-4-steps.csv", variables), 1e-4);
        mbs_soup_state_free(&state);
        mbs_soup_destroy(soup);
    }
}

constexpr int RUN_COUNT = 8;
constexpr int FRAME_COUNT = 1024;
constexpr int MEASURE_COUNT = 4;

typedef struct sample_set {
    size_t count;
    double influences;
    double speed[FRAME_COUNT * N], radius[FRAME_COUNT * N], q1[FRAME_COUNT * N];
} sample_set;

static mbs_status sample_frame(void *context, const mbs_frame *frame, mbs_error *) {
    sample_set *samples = context;
    samples->influences += frame->edge_count;
    for (size_t i = 0; i < N; i++, samples->count++) {
        samples->speed[samples->count] = hypotf(frame->velocity[2 * i], frame->velocity[2 * i + 1]);
        samples->radius[samples->count] = hypotf(frame->position[2 * i], frame->position[2 * i + 1]);
        samples->q1[samples->count] = frame->chemistry[3 * i];
    }
    return MBS_OK;
}

// The mean over RUN_COUNT seeds must lie within the range of SPM's runs.
START_TEST(ensemble_means_lie_within_spm_range) {
    mbs_table *table = read_reference("", "ensemble.csv");
    for (size_t p = 0; p < G_N_ELEMENTS(presets); p++) {
        mbs_soup_config config = load_preset_config(presets[p]);
        config.sampling = MBS_SAMPLING_LAST_STEP;
        double actual[MEASURE_COUNT][RUN_COUNT];
        double expected[MEASURE_COUNT][RUN_COUNT];
        for (size_t run = 0; run < RUN_COUNT; run++) {
            mbs_error error;
            g_autofree sample_set *samples = g_new0(sample_set, 1);
            mbs_soup *soup = create_advanced_soup(&config, run + 1, FRAME_COUNT);
            assert_ok(mbs_soup_run(soup, FRAME_COUNT, sample_frame, samples, &error));
            mbs_soup_destroy(soup);
            actual[0][run] = samples->influences / FRAME_COUNT;
            actual[1][run] = gsl_stats_median(samples->speed, 1, samples->count);
            actual[2][run] = gsl_stats_median(samples->radius, 1, samples->count);
            actual[3][run] = gsl_stats_sd(samples->q1, 1, samples->count);
            ck_assert_str_eq(mbs_table_get_text(table, RUN_COUNT * p + run, 0), presets[p]);
            for (size_t m = 0; m < MEASURE_COUNT; m++) {
                expected[m][run] = read_cell(table, RUN_COUNT * p + run, 2 + m);
            }
        }
        for (size_t m = 0; m < MEASURE_COUNT; m++) {
            const double mean = gsl_stats_mean(actual[m], 1, RUN_COUNT);
            ck_assert_msg(mean >= gsl_stats_min(expected[m], 1, RUN_COUNT) &&
                              mean <= gsl_stats_max(expected[m], 1, RUN_COUNT),
                          "%s: %s is %g", presets[p], mbs_table_get_column_name(table, 2 + m), mean);
        }
    }
    mbs_table_destroy(table);
}

DEFINE_SUITE(reference, flow_matches_spm, four_steps_match_spm, ensemble_means_lie_within_spm_range)
