// The held-out test on soups. Most are small and short, to keep the tests quick.
#include "support/support.h"

#include "analysis/decode/decode.h"
#include "analysis/decode/null_simulation.h"
#include "analysis/stage.h"
#include "core/parallel.h"
#include "engine/soups.h"
#include "experiment/small.h"
#include "mbsoup/lesion.h"

#define FAST_SETTINGS                                                                                                  \
    "soup.particles=48", "time.frames=160", "decode.frames=120", "blanket.window=16", "blanket.internal=3",            \
        "decode.modes=8", "decode.method=heldout", "experiment.stages=decode"

static mbs_decode_input get_decode_input(const mbs_experiment *experiment) {
    return (mbs_decode_input){experiment->history, &experiment->blanket.partition};
}

START_TEST(null_simulation_reproduces_the_experiment) {
    static const char *const lengths[][2] = {{"time.frames=160", "blanket.window=16"},
                                             {"time.frames=160", "blanket.window=140"},
                                             {"time.frames=119", "blanket.window=257"}};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        mbs_error error;
        mbs_experiment *experiment = run_experiment(5, FAST_SETTINGS, "decode.null=none", lengths[i][0], lengths[i][1]);
        const mbs_simulation_spec spec = {&experiment->setup.soup, &experiment->setup.blanket};
        mbs_null_simulation simulation;
        assert_ok(mbs_null_simulation_run(&spec, 5, experiment->setup.soup.frames, 120, &simulation, &error));
        ck_assert_mem_eq(simulation.blanket.partition.score, experiment->blanket.partition.score, 48 * sizeof(double));
        double r = NAN;
        assert_ok(mbs_decode_score(mbs_null_simulation_get_input(&simulation), &experiment->setup.decode, &r, &error));
        ck_assert_double_eq_tol(r, experiment->decoding.heldout.score.r, 1e-12);
        mbs_null_simulation_free(&simulation);
        mbs_experiment_destroy(experiment);
    }
}

START_TEST(false_positive_rate_is_nominal_for_independent_soups) {
    constexpr int CASE_COUNT = 100;
    mbs_setup setup = make_test_setup(FAST_SETTINGS, "decode.null_soups=7", "decode.stop_early=on");
    int false_positives = 0;
    int below_half = 0;
    for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
        mbs_error error;
        mbs_decoding decoding;
        const mbs_simulation_spec spec = {&setup.soup, &setup.blanket, seed};
        assert_ok(mbs_decode_independent_soups(&spec, &setup.decode, &decoding, &error));
        false_positives += decoding.heldout.detected;
        below_half += decoding.heldout.p <= 0.5;
        mbs_decoding_free(&decoding);
    }
    // Three standard deviations of an exact test.
    ck_assert_int_le(false_positives, 11);
    ck_assert_double_eq_tol(below_half, 50, 15.5);
}

START_TEST(detection_is_independent_of_threads_probes_and_early_stopping) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        mbs_set_thread_count(1);
        mbs_experiment *baseline = run_experiment(seed, FAST_SETTINGS);
        mbs_experiment *early = run_experiment(seed, FAST_SETTINGS, "decode.stop_early=on");
        mbs_set_thread_count(3);
        mbs_experiment *probed = run_experiment(seed, FAST_SETTINGS, "decode.lead=on");
        const mbs_heldout *full = &baseline->decoding.heldout;
        const mbs_heldout *stopped = &early->decoding.heldout;
        ck_assert_uint_eq(full->null_count, 99);
        ck_assert_mem_eq(full->null_scores, probed->decoding.heldout.null_scores, 99 * sizeof(double));
        for (size_t i = 0; i < stopped->null_count; i++) {
            size_t match = 0;
            while (match < full->null_count && full->null_scores[match] != stopped->null_scores[i]) {
                match++;
            }
            ck_assert_uint_lt(match, full->null_count);
        }
        mbs_experiment *parallel = run_experiment(seed, FAST_SETTINGS, "decode.stop_early=on");
        ck_assert_uint_eq(parallel->decoding.heldout.null_count, stopped->null_count);
        ck_assert_double_eq(parallel->decoding.heldout.p, stopped->p);
        mbs_experiment_destroy(parallel);
        ck_assert(stopped->detected == full->detected);
        ck_assert(full->p < 0.2 || stopped->null_soup_count < full->null_soup_count);
        mbs_experiment_destroy(baseline);
        mbs_experiment_destroy(early);
        mbs_experiment_destroy(probed);
    }
}

static mbs_experiment *run_preset(const char *name, const char *setting) {
    mbs_setup setup = make_test_setup("experiment.stages=decode", "decode.method=heldout", "decode.null_soups=7",
                                      "decode.frames=640", setting);
    setup.soup = load_preset_config(name);
    setup.soup.frames = 1024;
    return run_test_setup(setup, 1);
}

START_TEST(huygens_is_decoded_and_quench_reaches_a_fixed_point) {
    mbs_experiment *huygens = run_preset("huygens", nullptr);
    ck_assert(huygens->decoding.heldout.detected);
    ck_assert_double_gt(huygens->decoding.heldout.score.r, 0.8);
    mbs_experiment_destroy(huygens);

    // A Lorenz system at rest has q3 = R - 1.
    mbs_soup_config config = load_preset_config("quench");
    for (int coupled = 1; coupled >= 0; coupled--) {
        config.diffusion *= coupled;
        mbs_soup *soup = create_advanced_soup(&config, 1, config.frames);
        const mbs_frame *frame = mbs_soup_get_frame(soup);
        int resting = 0;
        for (size_t i = 0; i < frame->particle_count; i++) {
            resting += fabs(frame->chemistry[3 * i + 2] - (config.base - 1)) < 0.5;
        }
        ck_assert(coupled ? resting == 128 : resting < 20);
        mbs_soup_destroy(soup);
    }
}

// Strong diffusion is stiffest while the soup condenses, and too long a step fails in a few seeds.
START_TEST(presets_do_not_diverge_during_condensation) {
    static const char *const names[] = {"huygens", "lantern", "quench"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const mbs_soup_config config = load_preset_config(names[i]);
        for (uint64_t seed = 1; seed <= 100; seed++) {
            mbs_soup_destroy(create_advanced_soup(&config, seed, 48));
        }
    }
}

static double score_after_lesion(const mbs_experiment *lantern, mbs_role role) {
    mbs_error error;
    const mbs_partition *partition = &lantern->blanket.partition;
    mbs_soup_state state;
    mbs_soup *soup = nullptr;
    mbs_history *history = nullptr;
    assert_ok(mbs_soup_state_create(partition->particle_count, &state, &error));
    mbs_soup_state_copy(&lantern->state, &state);
    mbs_lesion_close_particles(&state, partition->members[role], partition->count[role],
                               partition->count[MBS_ROLE_SENSORY], 0);
    assert_ok(mbs_soup_restore(&lantern->setup.soup, &state, &soup, &error));
    assert_ok(mbs_history_create(640, &history, &error));
    assert_ok(mbs_soup_run(soup, 640, mbs_history_append, history, &error));
    double r = NAN;
    assert_ok(mbs_decode_score((mbs_decode_input){history, partition}, &lantern->setup.decode, &r, &error));
    mbs_history_destroy(history);
    mbs_soup_destroy(soup);
    mbs_soup_state_free(&state);
    return r;
}

START_TEST(sensory_lesion_reduces_lantern_decoding) {
    mbs_experiment *lantern = run_preset("lantern", nullptr);
    const mbs_heldout *heldout = &lantern->decoding.heldout;
    ck_assert(heldout->detected && heldout->score.r > 0.7);
    ck_assert_uint_gt(heldout->significant_count, heldout->signal_count / 2);
    ck_assert_double_lt(score_after_lesion(lantern, MBS_ROLE_SENSORY), heldout->score.r / 2);
    ck_assert_double_gt(score_after_lesion(lantern, MBS_ROLE_EXTERNAL), heldout->score.r / 2);
    mbs_experiment_destroy(lantern);
}

START_TEST(a_forecast_repeats_its_held_out_prediction_frame_by_frame) {
    mbs_error error;
    mbs_experiment *lantern = run_preset("lantern", "decode.null=none");
    mbs_forecast *forecast = nullptr;
    assert_ok(mbs_forecast_create(get_decode_input(lantern), &lantern->setup.decode, &forecast, &error));
    const mbs_heldout *heldout = mbs_forecast_get_heldout(forecast);
    ck_assert_double_gt(heldout->score.r, mbs_forecast_get_null_r(forecast) + 0.2);
    double truth[256];
    double predicted[256];
    const size_t last_index = mbs_history_get_count(lantern->history) - 1;
    assert_ok(mbs_forecast_predict(forecast, lantern->history, last_index, truth, predicted, &error));
    for (uint32_t c = 0; c < heldout->truth.column_count; c++) {
        const size_t row = heldout->truth.frame_count - 1;
        ck_assert_double_eq_tol(truth[c], mbs_series_get_column(&heldout->truth, c)[row], 1e-7);
        ck_assert_double_eq_tol(predicted[c], mbs_series_get_column(&heldout->predicted, c)[row], 1e-5);
    }
    ck_assert_int_eq(mbs_forecast_predict(forecast, lantern->history, 3, truth, predicted, &error), MBS_BAD_INPUT);
    mbs_forecast_destroy(forecast);
    mbs_experiment_destroy(lantern);
}

// Particle 0 is internal, 1 and 2 are its blanket, and 3 to 6 are external, at increasing
// distances. Only 3 and 4 are driven by the internal chemistry, which the blanket optionally
// copies.
static mbs_decoding decode_planted(bool blanket_has_signal) {
    mbs_error error;
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(600, &history, &error));
    float position[14] = {0, 0, 1, 0, 2, 0, 100, 0, 200, 0, 300, 0, 400, 0};
    GRand *random = g_rand_new_with_seed(1);
    for (int64_t t = 0; t < 600; t++) {
        float chemistry[7];
        for (size_t i = 0; i < 7; i++) {
            chemistry[i] = g_rand_double_range(random, -1, 1);
        }
        chemistry[1] = blanket_has_signal ? chemistry[0] : chemistry[1];
        for (size_t k = 6; k < 14; k++) {
            position[k] += 0.1 * g_rand_double_range(random, -1, 1) + (k < 10 ? chemistry[0] : 0);
        }
        const mbs_frame frame = {t, 7, 2, 1, .position = position, .chemistry = chemistry};
        assert_ok(mbs_history_append(history, &frame, &error));
    }
    uint32_t order[] = {0, 1, 2, 3, 4, 5, 6};
    const mbs_partition partition = {7, .count = {1, 1, 1, 4}, .members = {order, order + 1, order + 2, order + 3}};
    mbs_decode_config config = mbs_decode_get_default_config();
    config.before = config.after = 0;
    config.lead = config.controls = MBS_DECODE_ON;
    mbs_decoding decoding;
    assert_ok(mbs_decode((mbs_decode_input){history, &partition}, nullptr, &config, &decoding, &error));
    mbs_history_destroy(history);
    g_rand_free(random);
    return decoding;
}

START_TEST(profiles_locate_a_planted_dependence) {
    mbs_decoding unscreened = decode_planted(false);
    mbs_decoding screened = decode_planted(true);
    ck_assert(unscreened.heldout.detected && unscreened.heldout.null == MBS_NULL_SHIFTS);
    ck_assert(unscreened.by_distance[1].r > 0.95 && unscreened.by_distance[2].r < 0.2);
    ck_assert_double_eq_tol(unscreened.by_distance[3].x, 400, 5);
    ck_assert_double_lt(unscreened.probes[MBS_PROBE_DISTANT].score.r, 0.15);
    ck_assert_double_lt(unscreened.probes[MBS_PROBE_RANDOM].score.r, 0.15);
    ck_assert_double_lt(unscreened.probes[MBS_PROBE_FROM_BLANKET].score.r, 0.15);
    ck_assert_double_gt(screened.probes[MBS_PROBE_FROM_BLANKET].score.r, 0.4);
    ck_assert(unscreened.added_value.blanket_r < 0.15 && unscreened.added_value.both_r > 0.4 &&
              unscreened.added_value.partial.r > 0.4);
    ck_assert_double_lt(screened.added_value.both_r - screened.added_value.blanket_r, 0.02);
    ck_assert_double_lt(screened.added_value.partial.r, 0.15);
    mbs_decoding_free(&unscreened);
    mbs_decoding_free(&screened);
}

START_TEST(arrays_match_the_heldout_result) {
    mbs_experiment *experiment = run_experiment(1, FAST_SETTINGS, "decode.null_soups=7");
    const mbs_heldout *heldout = &experiment->decoding.heldout;
    mbs_array arrays[MBS_MAX_STAGE_ARRAYS];
    ck_assert_uint_eq(mbs_decode_stage.list_arrays(experiment, arrays), 7);
    ck_assert_str_eq(arrays[1].name, "target_r");
    const double *r = arrays[1].data;
    for (uint32_t s = 0; s < heldout->signal_count; s++) {
        ck_assert_double_eq(r[s], heldout->signals[s].r);
    }
    ck_assert_uint_eq(arrays[6].shape[0], 19);
    mbs_experiment_destroy(experiment);
}

START_TEST(tiny_soups_and_short_runs_report_an_outcome) {
    static const struct {
        const char *setting;
        mbs_decode_outcome outcome;
    } cases[] = {{"soup.particles=1", MBS_DECODE_NO_SERIES},
                 {"soup.particles=2", MBS_DECODE_NO_SERIES},
                 {"soup.closed=1", MBS_DECODE_NO_SERIES},
                 {"time.frames=0", MBS_DECODE_TOO_SHORT},
                 {"time.frames=100", MBS_DECODE_TOO_SHORT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_experiment *experiment =
            run_experiment(1, FAST_SETTINGS, "experiment.stages=blanket", "blanket.window=120", cases[i].setting);
        mbs_decode_config config = mbs_decode_get_default_config();
        config.lead = config.controls = config.variants = MBS_DECODE_ON;
        const mbs_simulation_spec spec = {&experiment->setup.soup, &experiment->setup.blanket};
        mbs_decoding decoding;
        assert_ok(mbs_decode(get_decode_input(experiment), &spec, &config, &decoding, &error));
        ck_assert_int_eq(decoding.heldout.outcome, cases[i].outcome);
        ck_assert_int_eq(decoding.published.outcome, MBS_DECODE_TOO_SHORT);
        mbs_decoding_free(&decoding);
        mbs_experiment_destroy(experiment);
    }
}

DEFINE_SUITE(soup_decoding, null_simulation_reproduces_the_experiment,
             false_positive_rate_is_nominal_for_independent_soups,
             detection_is_independent_of_threads_probes_and_early_stopping,
             huygens_is_decoded_and_quench_reaches_a_fixed_point, presets_do_not_diverge_during_condensation,
             sensory_lesion_reduces_lantern_decoding, a_forecast_repeats_its_held_out_prediction_frame_by_frame,
             profiles_locate_a_planted_dependence, arrays_match_the_heldout_result,
             tiny_soups_and_short_runs_report_an_outcome)
