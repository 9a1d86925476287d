// Compares the engine with the oracle, and checks its internal consistency.
#include "support/support.h"

#include "core/params.h"
#include "engine/oracle.h"
#include "engine/soups.h"
#include "mbsoup/setup_file.h"
#include "model/config.h"

static void assert_flow_matches_oracle(mbs_soup *soup) {
    mbs_error error;
    mbs_soup_state state = save_state(soup);
    const size_t count = ORACLE_STATE_COUNT * state.particle_count;
    g_autofree double *variables = oracle_pack_state(&state);
    g_autofree double *expected = g_new(double, count);
    g_autofree float *flow = g_new(float, count);
    oracle_compute_flow(mbs_soup_get_config(soup), &state, variables, expected);
    assert_ok(mbs_soup_compute_flow(soup, flow, &error));
    for (size_t k = 0; k < count; k++) {
        // Terms of several hundred cancel in single precision; a missed neighbour contributes
        // about 30.
        if (!(fabs(flow[k] - expected[k]) < 2e-3 + 1e-4 * fabs(expected[k]))) {
            ck_abort_msg("particle %zu, state %zu: %g, not %g", k / ORACLE_STATE_COUNT, k % ORACLE_STATE_COUNT, flow[k],
                         expected[k]);
        }
    }
    mbs_soup_state_free(&state);
}

static void assert_trajectory_matches_oracle(const mbs_soup_config *config, int check_count) {
    mbs_error error;
    mbs_soup *soup = create_advanced_soup(config, 5, 0);
    for (int check = 0; check < check_count; check++) {
        assert_flow_matches_oracle(soup);
        assert_ok(mbs_soup_run(soup, 1 + check, nullptr, nullptr, &error));
    }
    mbs_soup_destroy(soup);
}

START_TEST(presets_match_oracle_under_both_closures) {
    for (size_t p = 0; mbs_preset_get_name(p) != nullptr; p++) {
        mbs_soup_config config = load_preset_config(mbs_preset_get_name(p));
        // The oracle has only the built-in equations; test_interpreter.c covers the others.
        g_autofree char *equations = mbs_params_format_model(mbs_soup_table, &config);
        if (equations != nullptr) {
            continue;
        }
        config.particles = MIN(config.particles, 200);
        config.closed_fraction = 0.3;
        for (config.closure = 0; config.closure <= MBS_CLOSURE_CHEMISTRY; config.closure++) {
            assert_trajectory_matches_oracle(&config, 10);
        }
    }
}

START_TEST(neighbour_search_is_complete_for_all_sizes_and_boundaries) {
    static const int32_t sizes[] = {1, 2, 17, 100, 512, 513, 1500};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        mbs_soup_config config = load_preset_config("friston2019");
        config.particles = sizes[s];
        config.light = 8;
        assert_trajectory_matches_oracle(&config, 6);
        config.boundary = MBS_BOUNDARY_PERIODIC;
        config.density = fmin(1, sizes[s] / 16.5);
        assert_trajectory_matches_oracle(&config, 6);
    }
}

START_TEST(coincident_particles_stay_finite) {
    mbs_soup_config config = load_preset_config("friston2019");
    config.particles = 600;
    config.spread = 0;
    config.noise = 0;
    config.drive1 = 0;
    mbs_soup *soup = create_advanced_soup(&config, 1, 1);
    ck_assert_float_eq(mbs_soup_get_frame(soup)->position[0], 0);
    mbs_soup_destroy(soup);
}

static void mark_influences(const mbs_soup *soup, bool *influence) {
    const mbs_soup_config *config = mbs_soup_get_config(soup);
    const double box = mbs_soup_get_box_size(config);
    mbs_soup_state state = save_state(soup);
    const size_t n = state.particle_count;
    for (size_t k = 0; k < n * n; k++) {
        const double *target = state.position + 2 * (k / n);
        const double *source = state.position + 2 * (k % n);
        const float dx = mbs_apply_minimum_image(box, source[0] - target[0]);
        const float dy = mbs_apply_minimum_image(box, source[1] - target[1]);
        influence[k] |= target != source && dx * dx + dy * dy < 1 &&
                        (!state.closed[k % n] || config->closure == MBS_CLOSURE_CHEMISTRY);
    }
    mbs_soup_state_free(&state);
}

static mbs_status discard_frame(void *, const mbs_frame *, mbs_error *) {
    return MBS_OK;
}

// Without noise, a reference soup with one step per frame exposes the states within each frame.
static void assert_influences_are_exact(mbs_soup_config config, int frame_count) {
    mbs_error error;
    const size_t n = config.particles;
    config.noise = 0;
    mbs_soup *soup = create_advanced_soup(&config, 3, 0);
    mbs_soup_config single_step = config;
    single_step.frame /= single_step.substeps;
    single_step.substeps = 1;
    mbs_soup *reference = create_advanced_soup(&single_step, 3, 0);
    size_t total = 0;
    for (int f = 0; f < frame_count; f++) {
        g_autofree bool *expected = g_new0(bool, n *n);
        for (int step = 0; step < config.substeps; step++) {
            if (config.sampling == MBS_SAMPLING_EVERY_STEP || step == config.substeps - 1) {
                mark_influences(reference, expected);
            }
            assert_ok(mbs_soup_run(reference, 1, nullptr, nullptr, &error));
        }
        assert_ok(mbs_soup_run(soup, 1, discard_frame, nullptr, &error));
        const mbs_frame *frame = mbs_soup_get_frame(soup);
        size_t next = 0;
        for (size_t k = 0; k < n * n; k++) {
            const mbs_edge *edge = next < frame->edge_count ? &frame->edges[next] : nullptr;
            if (expected[k] && (edge == nullptr || edge->target * n + edge->source != k)) {
                ck_abort_msg("frame %d: %zu should influence %zu", f, k % n, k / n);
            }
            next += expected[k];
        }
        ck_assert_uint_eq(next, frame->edge_count);
        total += next;
    }
    ck_assert_uint_gt(total, (size_t)frame_count);
    mbs_soup_destroy(soup);
    mbs_soup_destroy(reference);
}

START_TEST(frame_edges_are_unique_and_sorted) {
    mbs_soup_config config = load_preset_config("friston2013");
    config.particles = 40;
    config.spread = 2;
    assert_influences_are_exact(config, 300);
    config.closure = MBS_CLOSURE_CHEMISTRY;
    config.sampling = MBS_SAMPLING_LAST_STEP;
    assert_influences_are_exact(config, 10);
    config = load_preset_config("friston2013");
    config.particles = 600;
    config.boundary = MBS_BOUNDARY_PERIODIC;
    assert_influences_are_exact(config, 3);
}

START_TEST(restored_soup_continues_bit_for_bit) {
    mbs_error error;
    const mbs_soup_config config = load_preset_config("lantern");
    mbs_soup *uninterrupted = create_advanced_soup(&config, 9, 60);
    mbs_soup *first = create_advanced_soup(&config, 9, 23);
    mbs_soup_state middle = save_state(first);
    mbs_soup_state expected = save_state(uninterrupted);
    for (middle.stream = 0; middle.stream < 2; middle.stream++) {
        mbs_soup *second = nullptr;
        assert_ok(mbs_soup_restore(&config, &middle, &second, &error));
        assert_ok(mbs_soup_run(second, 37, discard_frame, nullptr, &error));
        mbs_soup_state end = save_state(second);
        ck_assert(states_are_identical(&end, &expected) == (middle.stream == 0));
        mbs_soup_state_free(&end);
        mbs_soup_destroy(second);
    }
    mbs_soup_state_free(&middle);
    mbs_soup_state_free(&expected);
    mbs_soup_destroy(uninterrupted);
    mbs_soup_destroy(first);
}

START_TEST(divergence_error_names_frame_particle_and_setting) {
    mbs_error error;
    mbs_soup_config config = load_preset_config("friston2013");
    config.frame = 4;
    mbs_soup *soup = create_advanced_soup(&config, 1, 0);
    mbs_soup_state start = save_state(soup);
    ck_assert_int_eq(mbs_soup_run(soup, 100, discard_frame, nullptr, &error), MBS_BLOWUP);
    assert_contains(error.message, "in frame 1 ");
    assert_contains(error.message, "at particle ");
    assert_contains(error.message, "raise time.substeps");
    assert_ok(mbs_soup_load(soup, &start, &error));
    assert_flow_matches_oracle(soup);
    start.position[7] = NAN;
    ck_assert_int_eq(mbs_soup_load(soup, &start, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "position of particle 3");
    mbs_soup_state_free(&start);
    mbs_soup_destroy(soup);
}

// Packed positions wrap every 64 units, so this step leaves the packed position unchanged.
START_TEST(step_of_one_packing_period_finds_new_neighbour) {
    mbs_error error;
    mbs_soup_config config = load_preset_config("friston2019");
    config.noise = config.motility = config.well = 0;
    config.frame = 1.0 / 512;
    config.substeps = 1;
    mbs_soup *soup = create_advanced_soup(&config, 1, 0);
    mbs_soup_state state = save_state(soup);
    state.position[2] = state.position[0];
    state.position[3] = state.position[1] + 64.5;
    state.velocity[1] = 64 * 512;
    assert_ok(mbs_soup_load(soup, &state, &error));
    assert_ok(mbs_soup_run(soup, 1, nullptr, nullptr, &error));
    assert_flow_matches_oracle(soup);
    mbs_soup_state_free(&state);
    mbs_soup_destroy(soup);
}

START_TEST(unknown_kernel_is_rejected) {
    mbs_error error;
    const char *name = nullptr;
    g_setenv("MBSOUP_ISA", "sse9", TRUE);
    ck_assert_int_eq(mbs_soup_get_kernel_name(&name, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "baseline, avx2 or avx512");
}

DEFINE_SUITE(engine, presets_match_oracle_under_both_closures,
             neighbour_search_is_complete_for_all_sizes_and_boundaries, coincident_particles_stay_finite,
             frame_edges_are_unique_and_sorted, restored_soup_continues_bit_for_bit,
             divergence_error_names_frame_particle_and_setting, step_of_one_packing_period_finds_new_neighbour,
             unknown_kernel_is_rejected)
