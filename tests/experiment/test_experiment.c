#include "analysis/census/census.h"
#include "analysis/finer/finer.h"
#include "support/support.h"

#include "core/parallel.h"
#include "experiment/credit.h"
#include "experiment/result.h"
#include "experiment/small.h"

#define MANY_STAGES                                                                                                    \
    SMALL, "time.frames=256", "decode.frames=128", "decode.null_soups=7", "experiment.stages=usual, census"

static void assert_same_result(mbs_experiment *actual, mbs_experiment *expected) {
    json_t *first = mbs_experiment_to_json(actual), *second = mbs_experiment_to_json(expected);
    ck_assert(json_equal(first, second));
    json_decref(first);
    json_decref(second);
    mbs_experiment_destroy(actual);
    mbs_experiment_destroy(expected);
}

START_TEST(selecting_a_stage_selects_its_dependencies) {
    mbs_experiment *experiment = run_experiment(1, SMALL, "experiment.stages= LESION,");
    for (mbs_stage stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        ck_assert_int_eq(experiment->stage[stage].ran, stage <= MBS_STAGE_BLANKET || stage == MBS_STAGE_LESION);
    }
    mbs_experiment_destroy(experiment);

    mbs_error error;
    const mbs_setup setup = make_test_setup("experiment.stages=blanket, lesions!");
    ck_assert_int_eq(mbs_experiment_create(&setup, 1, &experiment, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "no stage 'lesions!'; choose from usual, all, simulate");
}

START_TEST(history_is_bounded) {
    mbs_experiment *experiment = run_experiment(1, SMALL, "time.frames=3000", "lesion.replicates=0");
    ck_assert_uint_eq(mbs_history_get_count(experiment->history), 32);
    ck_assert_int_eq(mbs_history_get_last_frame(experiment->history)->index, 3000);
    ck_assert(!experiment->stage[MBS_STAGE_LESION].ran);
    mbs_experiment_destroy(experiment);
}

static mbs_status count_frame(void *count, const mbs_frame *frame, mbs_error *) {
    ck_assert_int_eq(frame->index, (*(int64_t *)count)++);
    return MBS_OK;
}

START_TEST(result_is_independent_of_hooks_and_threads) {
    mbs_error error;
    const mbs_setup setup = make_test_setup(SMALL, "experiment.stages=lesion, census");
    int64_t frames = 0;
    const mbs_experiment_hooks hooks = {.context = &frames, .on_frame = count_frame};
    mbs_experiment *observed = nullptr;
    mbs_set_thread_count(1);
    assert_ok(mbs_experiment_create(&setup, 3, &observed, &error));
    assert_ok(mbs_experiment_run(observed, &hooks, &error));
    ck_assert_int_eq(frames, 129);
    mbs_set_thread_count(3);
    assert_same_result(observed, run_test_setup(setup, 3));
}

static bool continue_until_task(void *cancelled_task, const char *task, double) {
    return strstr(task, cancelled_task) == nullptr;
}

START_TEST(cancelled_experiment_resumes_to_same_result) {
    char tasks[][16] = {"simulating", "decoding", "lesioning", "twin"};
    const mbs_setup setup = make_test_setup(MANY_STAGES);
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        mbs_error error;
        mbs_experiment *stopped = nullptr, *resumed = nullptr;
        assert_ok(mbs_experiment_create(&setup, 3, &stopped, &error));
        const mbs_experiment_hooks hooks = {{continue_until_task, tasks[i]}};
        ck_assert_int_eq(mbs_experiment_run(stopped, &hooks, &error), MBS_CANCELLED);
        assert_ok(mbs_experiment_resume(&setup, g_steal_pointer(&stopped->history), &stopped->state, &resumed, &error));
        mbs_experiment_destroy(stopped);
        assert_ok(mbs_experiment_run(resumed, nullptr, &error));
        assert_same_result(resumed, run_test_setup(setup, 3));
    }
}

START_TEST(frames_without_a_soup_are_partitioned_but_not_lesioned) {
    mbs_error error;
    mbs_experiment *soup = run_experiment(1, SMALL), *tracks = nullptr;
    assert_ok(mbs_experiment_resume(&soup->setup, g_steal_pointer(&soup->history), nullptr, &tracks, &error));
    assert_ok(mbs_experiment_run(tracks, nullptr, &error));
    ck_assert_mem_eq(tracks->blanket.partition.role, soup->blanket.partition.role, 64);
    assert_contains(tracks->stage[MBS_STAGE_LESION].skipped, "no soup");
    mbs_experiment_destroy(soup);
    mbs_experiment_destroy(tracks);
}

START_TEST(census_distinguishes_frozen_from_mixing_soups) {
    // With no forces, noise stirs the particles of a steep well, and barely moves those of none.
#define GAS SMALL, "experiment.stages=census", "time.frames=1024", "soup.closed=1"
    mbs_experiment *mixing = run_experiment(1, GAS, "soup.well=16");
    mbs_experiment *frozen = run_experiment(1, GAS, "soup.well=0");
    ck_assert_double_eq_tol(((const mbs_census *)mixing->stage[MBS_STAGE_CENSUS].result)->position_memory, 1, 0.35);
    ck_assert_double_eq_tol(((const mbs_census *)mixing->stage[MBS_STAGE_CENSUS].result)->radius_drift, 0, 0.1);
    ck_assert_double_gt(((const mbs_census *)frozen->stage[MBS_STAGE_CENSUS].result)->position_memory, 10);
    ck_assert_double_eq(((const mbs_census *)frozen->stage[MBS_STAGE_CENSUS].result)->closed_outer, 0.5);
    ck_assert_double_eq(((const mbs_motion *)frozen->stage[MBS_STAGE_SIMULATE].result)->contacts, 0);
    mbs_experiment_destroy(mixing);
    mbs_experiment_destroy(frozen);
}

START_TEST(census_finds_closed_particles_at_periphery) {
    mbs_experiment *experiment = run_experiment(1, "experiment.stages=census");
    ck_assert_double_gt(((const mbs_census *)experiment->stage[MBS_STAGE_CENSUS].result)->closed_outer, 0.8);
    ck_assert_uint_eq(
        ((const mbs_census *)experiment->stage[MBS_STAGE_CENSUS].result)->closed_internal[MBS_RULE_COPARENTS], 0);
    ck_assert_double_gt(((const mbs_census *)experiment->stage[MBS_STAGE_CENSUS].result)->internal_screened, 0.5);
    mbs_experiment_destroy(experiment);
}

START_TEST(finer_step_shows_euler_speed_bias) {
    mbs_experiment *experiment = run_experiment(1, SMALL, "time.frames=512", "experiment.stages=lesion, finer");
    const mbs_finer *finer = experiment->stage[MBS_STAGE_FINER].result;
    ck_assert_int_eq(finer->substeps, 32);
    ck_assert_double_lt(finer->speed.high, 1);
    ck_assert_str_eq(finer->conclusions[finer->conclusion_count - 1].name, "internal_damages");
    bool same = true;
    for (size_t i = 0; i < finer->conclusion_count; i++) {
        same &= finer->conclusions[i].original == finer->conclusions[i].finer;
    }
    ck_assert_int_eq(finer->holds, same);
    mbs_experiment_destroy(experiment);
}

START_TEST(setup_is_accessed_by_key) {
    mbs_error error;
    mbs_setup *setup = nullptr;
    char value[MBS_PARAM_TEXT_SIZE];
    assert_ok(mbs_setup_create(&setup, &error));
    assert_ok(mbs_setup_set_value(setup, "soup.noise", "1/4", &error));
    ck_assert_int_eq(mbs_setup_set_value(setup, "soup.noise", "-1", &error), MBS_BAD_INPUT);
    assert_ok(mbs_setup_get_value(setup, "soup.noise", value, &error));
    ck_assert_str_eq(value, "0.25");
    ck_assert_int_eq(mbs_setup_get_value(setup, "soup.nois", value, &error), MBS_BAD_INPUT);
    size_t index = 0;
    for (const char *key; (key = mbs_setup_get_key(index)) != nullptr; index++) {
        assert_ok(mbs_setup_get_value(setup, key, value, &error));
        assert_ok(mbs_setup_set_value(setup, key, value, &error));
    }
    ck_assert_uint_gt(index, 50);
    mbs_setup_destroy(setup);
}

START_TEST(results_are_accessed_as_json_and_arrays) {
    mbs_error error;
    mbs_experiment *experiment = run_experiment(1, MANY_STAGES, "experiment.stages=all");
    char *text = nullptr;
    assert_ok(mbs_experiment_format_json(experiment, &text, &error));
    json_auto_t *actual = json_loads(text, 0, nullptr);
    json_auto_t *expected = mbs_experiment_to_json(experiment);
    ck_assert(json_equal(actual, expected));
    mbs_string_free(text);

    mbs_array array, found;
    for (size_t i = 0; mbs_experiment_get_array(experiment, i, &array); i++) {
        assert_ok(mbs_experiment_find_array(experiment, array.name, &found, &error));
        ck_assert_ptr_eq(found.data, array.data);
    }
    assert_ok(mbs_experiment_find_array(experiment, "blanket.roles", &array, &error));
    ck_assert_ptr_eq(array.data, experiment->blanket.partition.role);
    assert_ok(mbs_experiment_find_array(experiment, "simulate.position", &array, &error));
    ck_assert(array.type == MBS_FLOAT64 && array.rank == 2 && array.shape[0] == 64);
    ck_assert_ptr_eq(array.data, experiment->state.position);
    ck_assert_int_eq(mbs_experiment_find_array(experiment, "position", &array, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "simulate.position");
    mbs_experiment_destroy(experiment);
}

START_TEST(credit_suffix_of_release_0_1_0_is_recognised) {
    const mbs_setup original = make_test_setup("about.credit=A, B");
    const mbs_setup released = make_test_setup("about.credit=A, B, altered", "soup.noise=2");
    mbs_setup setup = released;
    setup.soup.noise = 3;
    mbs_setup_update_credit(&setup, &released);
    ck_assert_str_eq(setup.about.credit, "A, B, altered");
    mbs_setup_update_credit(&setup, &original);
    ck_assert_str_eq(setup.about.credit, "A, B, modified");
    setup.soup = original.soup;
    mbs_setup_update_credit(&setup, &original);
    ck_assert_str_eq(setup.about.credit, "A, B");
}

DEFINE_SUITE(experiment, setup_is_accessed_by_key, results_are_accessed_as_json_and_arrays,
             credit_suffix_of_release_0_1_0_is_recognised, selecting_a_stage_selects_its_dependencies,
             history_is_bounded, result_is_independent_of_hooks_and_threads,
             cancelled_experiment_resumes_to_same_result, frames_without_a_soup_are_partitioned_but_not_lesioned,
             census_distinguishes_frozen_from_mixing_soups, census_finds_closed_particles_at_periphery,
             finer_step_shows_euler_speed_bias)
