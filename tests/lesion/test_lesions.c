#include "support/support.h"

#include "analysis/stage.h"
#include "core/parallel.h"
#include "experiment/small.h"
#include "mbsoup/setup_file.h"

static const mbs_lesion_effect *get_retention_effect(const mbs_experiment *experiment, size_t lesion) {
    return &experiment->lesions.lesion[lesion].effect[MBS_MEASURE_RETENTION];
}

START_TEST(closing_samples_open_particles_uniformly) {
    constexpr int DRAW_COUNT = 3000;
    static const uint32_t candidates[] = {0, 1, 2, 3, 4};
    int closed_counts[6] = {};
    for (uint64_t draw = 0; draw < DRAW_COUNT; draw++) {
        mbs_soup_state state = {.particle_count = 6, .closed = (uint8_t[]){0, 1, 0, 0, 0, 0}};
        ck_assert_uint_eq(mbs_lesion_close_particles(&state, candidates, 5, 2, draw), 2);
        for (size_t i = 0; i < 6; i++) {
            closed_counts[i] += state.closed[i];
        }
        ck_assert_uint_eq(mbs_lesion_close_particles(&state, candidates, 5, 9, draw), 2);
    }
    const double expected[] = {0.5, 1, 0.5, 0.5, 0.5, 0};
    for (size_t i = 0; i < 6; i++) {
        ck_assert_double_eq_tol((double)closed_counts[i] / DRAW_COUNT, expected[i], 0.035);
    }
}

START_TEST(lesion_closes_its_role_and_sham_matches_its_size) {
    mbs_experiment *experiment = run_experiment(1, SMALL);
    const mbs_partition *partition = &experiment->blanket.partition;
    const mbs_lesion *internal = &experiment->lesions.lesion[2];
    ck_assert_str_eq(internal->name, "internal");
    for (uint32_t i = 0; i < partition->particle_count; i++) {
        ck_assert_int_eq(internal->trajectory.closed[i],
                         experiment->state.closed[i] || partition->role[i] == MBS_ROLE_INTERNAL);
    }
    ck_assert_uint_eq(internal->closed_count[MBS_ARM_LESION], 4);
    ck_assert_uint_eq(internal->closed_count[MBS_ARM_SHAM], 4);
    ck_assert_double_eq(internal->retention[MBS_ARM_LESION][0], 1);
    mbs_experiment_destroy(experiment);
}

START_TEST(lesions_reduce_retention_by_dose) {
    int harmful = 0;
    double by_dose[3] = {};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        mbs_experiment *experiment =
            run_experiment(seed, "experiment.stages=lesion", "lesion.frames=128", "lesion.doses=2");
        for (size_t i = 0; i < 3; i++) {
            harmful += mbs_lesion_is_harmful(&experiment->lesions.lesion[i], MBS_MEASURE_RETENTION);
            for (size_t dose = 0; dose < 3; dose++) {
                by_dose[dose] += get_retention_effect(experiment, i)->dose[dose].mean / 12;
            }
        }
        mbs_experiment_destroy(experiment);
    }
    ck_assert_int_ge(harmful, 6);
    ck_assert_double_lt(by_dose[1], by_dose[0] - 0.05);
    ck_assert_double_lt(by_dose[2], by_dose[0] - 0.05);
    ck_assert(by_dose[1] != by_dose[2]);
}

// With these settings chemistry exerts no force, so a lesion has no effect on the structure.
#define NO_EFFECT "soup.closure=chemistry", "force.decay=0", "force.gain=3"

START_TEST(the_arms_of_a_replicate_share_their_noise) {
    mbs_experiment *experiment = run_experiment(1, SMALL, NO_EFFECT);
    const mbs_lesion *internal = &experiment->lesions.lesion[2];
    const mbs_lesion_effect *dispersion = &internal->effect[MBS_MEASURE_DISPERSION];
    for (size_t arm = 0; arm < MBS_ARM_COUNT; arm++) {
        const bool is_paired = arm != MBS_ARM_SHAM;
        ck_assert_int_eq(dispersion->difference[arm].high == 0, is_paired);
        ck_assert_int_eq(dispersion->difference[arm].low == 0, is_paired);
    }
    ck_assert_double_lt(dispersion->value[MBS_ARM_INTACT].low, dispersion->value[MBS_ARM_INTACT].high);
    ck_assert(internal->effect[MBS_MEASURE_AMPLITUDE].difference[MBS_ARM_INTACT].mean != 0);
    mbs_experiment_destroy(experiment);
}

START_TEST(false_positive_rate_is_nominal_without_an_effect) {
    int tests = 0, below_level = 0, below_half = 0;
    for (uint64_t seed = 1; seed <= 80; seed++) {
        mbs_experiment *experiment = run_experiment(seed, SMALL, NO_EFFECT, "lesion.frames=4");
        for (size_t i = 0; i < experiment->lesions.count; i++) {
            const mbs_lesion *lesion = &experiment->lesions.lesion[i];
            if (mbs_lesion_measured(lesion, MBS_MEASURE_DISPERSION)) {
                tests++;
                below_level += lesion->effect[MBS_MEASURE_DISPERSION].p <= 0.05;
                below_half += lesion->effect[MBS_MEASURE_DISPERSION].p <= 0.5;
            }
        }
        mbs_experiment_destroy(experiment);
    }
    // Three standard errors either way.
    ck_assert_int_ge(tests, 150);
    ck_assert_double_eq_tol((double)below_level / tests, 0.05, 3 * sqrt(0.05 * 0.95 / tests));
    ck_assert_double_eq_tol((double)below_half / tests, 0.5, 3 * sqrt(0.25 / tests));
}

START_TEST(results_are_independent_of_threads_and_extra_trials) {
    mbs_set_thread_count(1);
    mbs_experiment *serial = run_experiment(2, SMALL);
    mbs_set_thread_count(3);
    mbs_experiment *parallel = run_experiment(2, SMALL, "lesion.doses=3", "lesion.particles=0..9");
    ck_assert_mem_eq(get_retention_effect(serial, 2)->value, get_retention_effect(parallel, 2)->value,
                     sizeof get_retention_effect(serial, 2)->value);
    ck_assert_double_gt(get_retention_effect(serial, 2)->p, 0);
    ck_assert_double_eq(get_retention_effect(serial, 2)->p, get_retention_effect(parallel, 2)->p);
    mbs_experiment_destroy(serial);
    mbs_experiment_destroy(parallel);
}

START_TEST(listed_particles_are_closed) {
    mbs_experiment *experiment = run_experiment(1, SMALL, "soup.closed=0", "lesion.particles=3, 7 20..22,7");
    const mbs_lesion *listed = &experiment->lesions.lesion[3];
    ck_assert_uint_eq(listed->closed_count[MBS_ARM_LESION], 5);
    for (uint32_t i = 0; i < experiment->state.particle_count; i++) {
        ck_assert_int_eq(listed->trajectory.closed[i], i == 3 || i == 7 || (i >= 20 && i <= 22));
    }
    mbs_experiment_destroy(experiment);
}

START_TEST(spared_measure_excludes_targets) {
    mbs_experiment *all = run_experiment(1, SMALL, "soup.closed=0", "lesion.particles=0..63");
    ck_assert(!mbs_lesion_measured(&all->lesions.lesion[3], MBS_MEASURE_SPARED));
    const uint32_t external_particle = all->blanket.partition.members[MBS_ROLE_EXTERNAL][0];
    g_autofree char *listed = g_strdup_printf("lesion.particles=%u", external_particle);
    mbs_experiment *none = run_experiment(1, SMALL, "soup.closed=0", listed);
    ck_assert_mem_eq(none->lesions.lesion[3].effect[MBS_MEASURE_SPARED].value, get_retention_effect(none, 3)->value,
                     sizeof get_retention_effect(none, 3)->value);
    ck_assert_double_gt(get_retention_effect(none, 3)->value[MBS_ARM_LESION].mean, 0);
    mbs_experiment_destroy(all);
    mbs_experiment_destroy(none);
}

START_TEST(sensory_lesion_reduces_decoding_measure) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load("lantern", &setup, &error));
    g_strlcpy(setup.stages, "lesion", sizeof setup.stages);
    setup.soup.frames = 768;
    setup.lesion.replicates = 1;
    setup.lesion.null_shams = 0;
    setup.lesion.decode = MBS_LESION_DECODING_ON;
    mbs_experiment *experiment = run_test_setup(setup, 1);
    const mbs_estimate *r = experiment->lesions.lesion[1].effect[MBS_MEASURE_DECODING].value;
    ck_assert_double_gt(r[MBS_ARM_INTACT].mean, 0.5);
    ck_assert_double_lt(r[MBS_ARM_LESION].mean, r[MBS_ARM_INTACT].mean / 2);
    ck_assert_double_gt(r[MBS_ARM_SHAM].mean, r[MBS_ARM_INTACT].mean / 2);
    mbs_experiment_destroy(experiment);
}

START_TEST(arrays_match_the_result_structs) {
    mbs_experiment *experiment = run_experiment(1, SMALL, "lesion.doses=2");
    const mbs_lesion *internal = &experiment->lesions.lesion[2];
    const mbs_lesion_effect *effect = &internal->effect[MBS_MEASURE_DISPERSION];
    mbs_array arrays[MBS_MAX_STAGE_ARRAYS];
    ck_assert_uint_eq(mbs_lesion_stage.list_arrays(experiment, arrays), 7);
    const size_t sample_count = arrays[1].shape[2], row = 2 * MBS_MEASURE_COUNT + MBS_MEASURE_DISPERSION;
    const double *retention = arrays[1].data;
    const mbs_estimate *values = arrays[2].data, *dose_response = arrays[4].data;
    ck_assert_mem_eq(retention + (2 * MBS_ARM_COUNT + MBS_ARM_SHAM) * sample_count, internal->retention[MBS_ARM_SHAM],
                     sample_count * sizeof(double));
    ck_assert_mem_eq(values + row * MBS_ARM_COUNT, effect->value, sizeof effect->value);
    ck_assert_mem_eq(dose_response + row * 3, effect->dose, 3 * sizeof(mbs_estimate));
    ck_assert_uint_ge(mbs_blanket_stage.list_arrays(experiment, arrays), 4);
    ck_assert_ptr_eq(arrays[0].data, experiment->blanket.partition.role);
    mbs_experiment_destroy(experiment);
}

START_TEST(invalid_particle_lists_are_rejected) {
    static const char *const lists[] = {"128", "-1", "5..3", "1..", "..", "a", "1.5", "1..2..3"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        mbs_error error;
        mbs_lesion_config config = mbs_lesion_get_default_config();
        g_strlcpy(config.particles, lists[i], sizeof config.particles);
        ck_assert_int_eq(mbs_lesion_config_check(&config, 128, &error), MBS_BAD_INPUT);
        assert_contains(error.message, "from 0 to 127");
    }
}

DEFINE_SUITE(lesions, closing_samples_open_particles_uniformly, lesion_closes_its_role_and_sham_matches_its_size,
             lesions_reduce_retention_by_dose, the_arms_of_a_replicate_share_their_noise,
             false_positive_rate_is_nominal_without_an_effect, results_are_independent_of_threads_and_extra_trials,
             listed_particles_are_closed, spared_measure_excludes_targets, sensory_lesion_reduces_decoding_measure,
             arrays_match_the_result_structs, invalid_particle_lists_are_rejected)
