// Compares the Verlet list with screening at every step.
#include "support/support.h"

#include "engine/engine.h"
#include "engine/soups.h"

static mbs_status ignore_frame(void *, const mbs_frame *, mbs_error *) {
    return MBS_OK;
}

static void assert_list_matches_screening(const mbs_soup_config *config, const mbs_soup_state *start) {
    mbs_error error;
    mbs_soup *listed = nullptr;
    mbs_soup *screened = nullptr;
    assert_ok(mbs_soup_restore(config, start, &listed, &error));
    assert_ok(mbs_soup_restore(config, start, &screened, &error));
    screened->pair_list.retry_frame = INT64_MAX;
    int active_frame_count = 0;
    for (int frame = 0; frame < 24; frame++) {
        assert_ok(mbs_soup_run(listed, 1, ignore_frame, nullptr, &error));
        assert_ok(mbs_soup_run(screened, 1, ignore_frame, nullptr, &error));
        ck_assert(!screened->pair_list.is_active);
        active_frame_count += listed->pair_list.is_active;
        ck_assert_uint_eq(listed->edges.count, screened->edges.count);
        ck_assert_mem_eq(listed->edges.items, screened->edges.items, listed->edges.count * sizeof(mbs_edge));
    }
    ck_assert_int_gt(active_frame_count, 0);
    mbs_soup_state actual = save_state(listed);
    mbs_soup_state expected = save_state(screened);
    ck_assert(states_are_identical(&actual, &expected));
    mbs_soup_state_free(&actual);
    mbs_soup_state_free(&expected);
    mbs_soup_destroy(listed);
    mbs_soup_destroy(screened);
}

START_TEST(list_matches_screening_with_closed_particles) {
    static const char *const presets[] = {"lantern", "huygens", "archipelago"};
    for (size_t p = 0; p < G_N_ELEMENTS(presets); p++) {
        mbs_soup_config config = load_preset_config(presets[p]);
        config.particles = MIN(config.particles, 601);
        mbs_soup *soup = create_advanced_soup(&config, 3, 200);
        mbs_soup_state state = save_state(soup);
        for (size_t i = 0; i < state.particle_count; i += 5) {
            state.closed[i] = 1;
        }
        for (config.closure = 0; config.closure <= MBS_CLOSURE_CHEMISTRY; config.closure++) {
            assert_list_matches_screening(&config, &state);
        }
        mbs_soup_state_free(&state);
        mbs_soup_destroy(soup);
    }
}

DEFINE_SUITE(pair_list, list_matches_screening_with_closed_particles)
