// Discrete active inference, against SPM, pymdp and sums that can be done by hand.
#include "agents/agents.h"
#include "numerics/vectors.h"

START_TEST(weather_filters_smooths_predicts_and_descends) {
    mbs_agent *agent = run_agent("weather", 1);
    assert_near(get_step_row(agent, "filtered", 1), 1e-4, 0.8615, 0.7613, 0.2254, 0.5215, 0.1649);
    assert_near(get_step_row(agent, "smoothed", 1), 1e-4, 0.8901, 0.6930, 0.2697, 0.4208, 0.1649);
    assert_near(get_step_row(agent, "forecast", 1), 1e-4, 0.2659, 0.3064);
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "total_surprise"), 3.303712, 1e-6);
    assert_near(get_step_row(agent, "free_energy", 1), 1e-6, 0.800735, 0.620862);
    assert_near(get_step_row(agent, "free_energy", 17), 1e-6, 0.430803);
    assert_near(get_step_row(agent, "surprise", 1), 1e-6, 0.430783);
    assert_near(get_step_row(agent, "descent", 17), 1e-4, 0.8593);

    // Two touches turn a wet observation into a missing one, which leaves the prior unchanged.
    mbs_error error;
    assert_ok(mbs_agent_touch(agent, 2, 0, false, &error));
    assert_ok(mbs_agent_touch(agent, 2, 0, false, &error));
    ck_assert_str_eq(agent->setup.config.weather.lawn, "wet ? dry wet dry");
    assert_near(get_step_row(agent, "filtered", 2), 1e-12, *get_step_row(agent, "predicted", 2));
    mbs_agent_destroy(agent);
}
END_TEST

// SPM's table lists the policies 11, 12, 13, 14, 22, 33, 41, 42, 43, 44.
#define BY_POLICY(a, b, c, d, e, f, g) a, b, b, c, d, d, e, f, f, g

START_TEST(the_tmaze_matches_spm) {
    mbs_agent *agent = run_agent("tmaze", 1);
    assert_near(get_step_row(agent, "expected_free_energy", 1), 1e-4,
                BY_POLICY(25.3025, 23.7088, 23.6098, 22.1137, 23.6094, 22.0157, 21.9166));
    assert_near(get_step_row(agent, "policy_free_energy", 1), 1e-4,
                BY_POLICY(0.7073, 0.9089, 0.7073, 1.1117, 0.7073, 0.9089, 0.7073));
    assert_near(get_step_row(agent, "policy_posterior", 1), 1e-4,
                BY_POLICY(0.0085, 0.0330, 0.0444, 0.1285, 0.0444, 0.1732, 0.2335));
    assert_near(get_step_row(agent, "precision", 1), 1e-4, 0.9800);
    assert_near(get_step_row(agent, "first_choice", 1) + 3, 1e-3, 0.624);
    assert_near(get_step_row(agent, "policy_posterior", 2) + 8, 1e-4, 0.9941);
    assert_near(get_step_row(agent, "fed", 1), 0, 1);
    assert_near(get_step_row(agent, "side_counts", 1), 1e-3, 2, 3);
    assert_near(get_step_row(agent, "first_choice", 19) + 1, 1e-5, 0.44231);
    assert_near(get_step_row(agent, "first_choice", 19) + 3, 1e-5, 0.43974);
    assert_near(get_step_row(agent, "side_counts", 32), 0.005, 31.66, 4.34);
    ck_assert_double_eq(mbs_agent_get_measure(agent, "cue_visits"), 18);
    ck_assert_double_eq(mbs_agent_get_measure(agent, "exploits_from"), 19);
    mbs_agent_destroy(agent);
}
END_TEST

// SPM's own run drew the cue at the near tie, and the likeliest of everything else. So does this
// seed.
START_TEST(the_tmaze_ends_as_spm_did_after_the_same_draws) {
    mbs_agent *agent = run_agent("tmaze", 159, "tmaze.chance=on");
    ck_assert_double_eq(mbs_agent_get_measure(agent, "cue_visits"), 19);
    ck_assert_double_eq(mbs_agent_get_measure(agent, "exploits_from"), 20);
    assert_near(get_step_row(agent, "side_counts", 32), 0.005, 31.69, 4.31);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(plain_scheme_exploits_earlier) {
    mbs_agent *agent = run_agent("tmaze", 1, "tmaze.scheme=plain");
    assert_near(get_step_row(agent, "expected_free_energy", 1), 1e-4,
                BY_POLICY(16.9535, 15.3584, 15.2604, 13.7633, 15.2604, 13.6653, 13.5672));
    assert_near(get_step_row(agent, "policy_posterior", 1), 1e-4,
                BY_POLICY(0.0065, 0.0321, 0.0354, 0.1583, 0.0354, 0.1746, 0.1926));
    assert_near(get_step_row(agent, "moves", 1), 0, 4, 3, 3, 3, 4, 3, 3, 3, 4, 2, 4, 2, 2, 2);
    ck_assert_double_eq(mbs_agent_get_measure(agent, "exploits_from"), 7);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(moving_the_reward_restores_exploration) {
    mbs_error error;
    mbs_agent *agent = create_live_agent("tmaze", 1);
    step_agent(agent, 3 * 22);
    assert_near(mbs_agent_row(agent, "moves", -1), 0, 2, 2);
    assert_ok(mbs_agent_touch(agent, 1, 1, false, &error));
    step_agent(agent, 3 * 6);
    assert_near(mbs_agent_row(agent, "moves", -1), 0, 4, 3);
    mbs_agent_destroy(agent);
}
END_TEST

// One factor of two constant states, with noisy observations, over three steps.
static mbs_discrete_model *create_two_state_model(void) {
    mbs_error error;
    mbs_discrete_model *model = nullptr;
    assert_ok(mbs_discrete_create(&(mbs_discrete_shape){{2}, {1}, {2}, 3, 2}, &model, &error));
    mbs_vector_copy(model->A[0].count, (const double[]){3, 1, 1, 3}, 4);
    mbs_vector_copy(model->B[0].count, (const double[]){5, 0, 0, 5}, 4);
    mbs_vector_copy(model->D[0].count, (const double[]){1, 1}, 2);
    mbs_dirichlet_apply_counts(&model->A[0]);
    mbs_dirichlet_apply_counts(&model->B[0]);
    mbs_dirichlet_apply_counts(&model->D[0]);
    return model;
}

START_TEST(learning_uses_smoothed_beliefs) {
    for (mbs_scheme scheme = MBS_SCHEME_PLAIN; scheme <= MBS_SCHEME_SPM; scheme++) {
        mbs_error error;
        mbs_discrete_model *model = create_two_state_model();
        mbs_planner *planner = nullptr;
        assert_ok(mbs_planner_create(model, &(mbs_planner_config){scheme, 1, 4, true}, &planner, &error));
        mbs_planner_observe(planner, 0, (const int32_t[]){0});
        if (scheme == MBS_SCHEME_PLAIN) {
            // The belief is (3/4, 1/4), so outcomes are expected at (5/8, 3/8). A count of 3 in 4
            // has novelty 1/24, and 1 in 4 has 3/8; D's counts have 1/4.
            const double step = 5.0 / 8 * (0.75 / 24 + 0.25 * 3 / 8) + 3.0 / 8 * (0.75 * 3 / 8 + 0.25 / 24);
            ck_assert_double_eq_tol(planner->scores[0].novelty, 2 * step + 0.25, 1e-12);
        }
        mbs_planner_observe(planner, 0, (const int32_t[]){0});
        mbs_planner_observe(planner, 0, (const int32_t[]){MBS_DISCRETE_UNOBSERVED});
        // Two equal outcomes give exact odds of 9 to 1. Message passing is less confident.
        const double tolerance = scheme == MBS_SCHEME_PLAIN ? 1e-12 : 0.3;
        assert_near(model->A[0].count, tolerance, 3 + 1.8, 1 + 0.2, 1, 3);
        assert_near(model->B[0].count, 2 * tolerance, 5 + 2 * 0.81, 0, 0, 5 + 2 * 0.01);
        assert_near(model->D[0].count, tolerance, 1.9, 1.1);
        ck_assert_double_eq_tol(model->D[0].probability[0], model->D[0].count[0] / 3, 1e-12);
        mbs_planner_destroy(planner);
        mbs_discrete_destroy(model);
    }
}
END_TEST

DEFINE_SUITE(discrete, weather_filters_smooths_predicts_and_descends, the_tmaze_matches_spm,
             the_tmaze_ends_as_spm_did_after_the_same_draws, plain_scheme_exploits_earlier,
             moving_the_reward_restores_exploration, learning_uses_smoothed_beliefs)
