// The held-out test on synthetic series.
#include "support/support.h"

#include "decode/synthetic.h"
#include "mbsoup/decode.h"
#include "numerics/statistics.h"

typedef struct fixture {
    mbs_series source, target;
    mbs_decode_config config;
    mbs_decoding result;
} fixture;

static fixture create_fixture(synthetic_kind kind, uint64_t seed, size_t frames, uint32_t source_columns,
                              uint32_t target_columns) {
    mbs_error error;
    mbs_random random = mbs_random_create_stream(seed, "test", kind);
    const synthetic_process process = synthetic_draw_process(kind, &random);
    fixture result = {.config = mbs_decode_get_default_config()};
    assert_ok(synthetic_create_series(&process, &random, frames, source_columns, &result.source, &error));
    assert_ok(synthetic_create_series(&process, &random, frames, target_columns, &result.target, &error));
    return result;
}

static const mbs_heldout *run_decoding(fixture *data) {
    mbs_error error;
    mbs_decoding_free(&data->result);
    assert_ok(mbs_decode_series(&data->source, &data->target, &data->config, &data->result, &error));
    return &data->result.heldout;
}

static void free_fixture(fixture *data) {
    mbs_decoding_free(&data->result);
    mbs_series_free(&data->source);
    mbs_series_free(&data->target);
}

START_TEST(false_positive_rate_is_nominal_for_independent_series) {
    constexpr int CASE_COUNT = 60;
    unsigned total = 0;
    for (synthetic_kind kind = 0; kind < SYNTHETIC_KIND_COUNT; kind++) {
        unsigned false_positives = 0;
        for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
            fixture data = create_fixture(kind, seed, 300, 1, 1);
            false_positives += run_decoding(&data)->detected;
            free_fixture(&data);
        }
        ck_assert_msg(mbs_compute_binomial_survival(false_positives, MBS_DECODE_ALPHA, CASE_COUNT) > 1e-4, "%s: %u",
                      synthetic_get_name(kind), false_positives);
        total += false_positives;
    }
    ck_assert_double_le(total, 0.07 * CASE_COUNT * SYNTHETIC_KIND_COUNT);
}

START_TEST(coupled_series_are_detected) {
    const synthetic_kind kinds[] = {WHITE, AUTOREGRESSIVE, RANDOM_WALK, SMOOTH_WALK};
    for (size_t i = 0; i < 5 * G_N_ELEMENTS(kinds); i++) {
        fixture data = create_fixture(kinds[i / 5], i, 600, 2, 2);
        synthetic_couple(&data.source, 0.7, i % 5, &data.target);
        ck_assert(run_decoding(&data)->detected);
        free_fixture(&data);
    }
}

START_TEST(a_known_correlation_is_measured_and_its_interval_covers) {
    int covered = 0;
    double mean = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        fixture data = create_fixture(WHITE, seed, 1500, 1, 1);
        data.config.null = MBS_NULL_NONE;
        synthetic_couple(&data.source, 0.75, 0, &data.target);
        const mbs_score score = run_decoding(&data)->score;
        covered += score.low < 0.6 && 0.6 < score.high;
        mean += score.r / 100;
        ck_assert_double_lt(score.high - score.low, 0.3);
        free_fixture(&data);
    }
    ck_assert_double_eq_tol(mean, 0.6, 0.015);
    ck_assert_int_ge(covered, 88);
}

START_TEST(model_selection_ignores_test_frames) {
    fixture data = create_fixture(AUTOREGRESSIVE, 1, 600, 3, 4);
    synthetic_couple(&data.source, 0.5, 2, &data.target);
    const mbs_heldout before = *run_decoding(&data);
    const double predicted = before.predicted.values[7];
    for (size_t t = before.truth.first_frame; t < data.target.frame_count; t++) {
        for (uint32_t c = 0; c < 4; c++) {
            mbs_series_get_column(&data.target, c)[t] *= c == before.best_index ? -50 : 1;
        }
    }
    const mbs_heldout *after = run_decoding(&data);
    ck_assert_double_lt(after->signals[before.best_index].r, 0);
    ck_assert_uint_eq(after->best_index, before.best_index);
    ck_assert_double_eq(after->penalty, before.penalty);
    ck_assert_double_eq(after->predicted.values[7], predicted);
    free_fixture(&data);
}

START_TEST(only_the_coupled_signal_is_significant) {
    fixture data = create_fixture(WHITE, 2, 900, 60, 30);
    for (size_t t = 0; t < 900; t++) {
        for (uint32_t c = 1; c < 20; c++) {
            mbs_series_get_column(&data.source, c)[t] += data.source.values[t];
        }
        mbs_series_get_column(&data.target, 17)[t] += data.source.values[t];
    }
    const mbs_heldout *heldout = run_decoding(&data);
    ck_assert_uint_eq(heldout->best_index, 17);
    ck_assert_double_le(heldout->signals[17].p, 0.01);
    ck_assert_uint_eq(heldout->significant_count, 1);
    free_fixture(&data);
}

START_TEST(score_is_invariant_to_scale_and_offset) {
    fixture data = create_fixture(AUTOREGRESSIVE, 3, 400, 2, 1);
    synthetic_couple(&data.source, 0.2, 1, &data.target);
    const mbs_heldout unscaled = *run_decoding(&data);
    for (size_t t = 0; t < 400; t++) {
        data.source.values[t] += 1e9;
        mbs_series_get_column(&data.source, 1)[t] *= 1e-200;
        data.target.values[t] *= -1e200;
    }
    ck_assert_double_eq_tol(run_decoding(&data)->score.r, unscaled.score.r, 1e-3);
    ck_assert_double_eq_tol(data.result.heldout.statistic, unscaled.statistic, 1e-3);
    free_fixture(&data);
}

START_TEST(probes_detect_lead_and_nonlinearity) {
    fixture data = create_fixture(WHITE, 4, 900, 2, 1);
    data.config.lead = MBS_DECODE_ON;
    synthetic_couple(&data.source, 2, 6, &data.target);
    run_decoding(&data);
    const mbs_probe *probes = data.result.probes;
    ck_assert(probes[MBS_PROBE_PAST].score.r > 0.8 && probes[MBS_PROBE_PAST].p < 0.01);
    ck_assert_double_lt(probes[MBS_PROBE_FUTURE].score.r, 0.2);
    ck_assert_uint_eq(data.result.lag_count, MBS_LAG_POINTS);
    for (size_t i = 0; i < MBS_LAG_POINTS; i++) {
        ck_assert((data.result.by_lag[i].r > 0.5) == (data.result.by_lag[i].x == 6));
    }

    data.config.lead = MBS_DECODE_OFF;
    data.config.controls = MBS_DECODE_ON;
    for (size_t t = 0; t < 900; t++) {
        data.target.values[t] = data.source.values[t] * mbs_series_get_column(&data.source, 1)[t];
    }
    ck_assert_double_lt(run_decoding(&data)->score.r, 0.3);
    ck_assert(probes[MBS_PROBE_NONLINEAR].score.r > 0.8 && probes[MBS_PROBE_NONLINEAR].p < 0.01);
    free_fixture(&data);
}

START_TEST(untestable_series_have_no_p_value) {
    fixture data = create_fixture(WHITE, 5, MBS_HELDOUT_MIN_FRAMES - 1, 1, 1);
    ck_assert_int_eq(run_decoding(&data)->outcome, MBS_DECODE_TOO_SHORT);
    ck_assert_double_nan(data.result.heldout.p);
    free_fixture(&data);

    data = create_fixture(WHITE, 5, MBS_HELDOUT_MIN_FRAMES, 300, 1);
    data.config.before = data.config.after = 4096;
    data.config.lead = MBS_DECODE_ON;
    ck_assert_int_eq(run_decoding(&data)->outcome, MBS_DECODE_DONE);
    memset(data.target.values, 0, sizeof(double) * data.target.frame_count);
    ck_assert_int_eq(run_decoding(&data)->outcome, MBS_DECODE_CONSTANT);
    free_fixture(&data);

    data = create_fixture(WHITE, 5, 1000, 1, 1);
    for (size_t t = 0; t < 1000; t++) {
        data.source.values[t] = sin(0.21 * t);
        data.target.values[t] = sin(0.21 * t + 1);
    }
    const mbs_heldout *periodic = run_decoding(&data);
    ck_assert_int_eq(periodic->outcome, MBS_DECODE_TOO_REGULAR);
    ck_assert(periodic->score.r > 0.99 && isnan(periodic->p) && !periodic->detected);
    free_fixture(&data);
}

DEFINE_SUITE(heldout, false_positive_rate_is_nominal_for_independent_series, coupled_series_are_detected,
             a_known_correlation_is_measured_and_its_interval_covers, model_selection_ignores_test_frames,
             only_the_coupled_signal_is_significant, score_is_invariant_to_scale_and_offset,
             probes_detect_lead_and_nonlinearity, untestable_series_have_no_p_value)
