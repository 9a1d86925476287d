// Generalised filtering. The arms' figures were measured in SPM, with its world's noise off.
#include "agents/agents.h"
#include "agents/filter/exponential.h"
#include "mbsoup/agent.h"
#include "numerics/linear_algebra.h"

// The figures have five decimals, and SPM's reach is matched to about 1e-5.
constexpr double ARM_TOLERANCE = 5e-5;

constexpr int SIZE = 4;

// Stiff, not symmetric, and with a slow oscillation.
static const double stiff[SIZE * SIZE] = {-9000, 8000, 1, 0, 300, -400, 0, 1, 0.5, 0, 0, 1, 0, 0.2, -1.5, -0.1};

static void apply_stiff_resolvent(void *, double *z) {
    double shifted[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++) {
        shifted[i] = (i % (SIZE + 1) == 0) - MBS_EXPONENTIAL_SHIFT * stiff[i];
    }
    int pivots[SIZE];
    double buffer[SIZE];
    const mbs_matrix matrix = mbs_view_matrix(shifted, SIZE, SIZE);
    ck_assert_int_eq(mbs_matrix_invert(matrix, pivots, buffer, nullptr), MBS_OK);
    mbs_vector_copy(buffer, z, SIZE);
    mbs_matrix_multiply_vector(1, matrix, buffer, 0, z);
}

// The reference: a Taylor series of exp(stiff / 2^SQUARINGS), squared repeatedly.
static void compute_reference_exponential(double result[SIZE * SIZE]) {
    constexpr int SQUARINGS = 16;
    double product[SIZE * SIZE];
    const mbs_matrix current = mbs_view_matrix(result, SIZE, SIZE);
    const mbs_matrix next = mbs_view_matrix(product, SIZE, SIZE);
    mbs_vector_fill(result, SIZE * SIZE, 0);
    for (int term = 20; term > 0; term--) {
        mbs_matrix_multiply(ldexp(1, -SQUARINGS) / term, mbs_view_matrix(stiff, SIZE, SIZE), current, 0, next);
        for (int i = 0; i < SIZE * SIZE; i++) {
            result[i] = (i % (SIZE + 1) == 0) + product[i];
        }
    }
    for (int i = 0; i < SQUARINGS; i++) {
        mbs_matrix_multiply(1, current, current, 0, next);
        mbs_matrix_copy(current, next);
    }
}

START_TEST(the_exponential_matches_scaling_and_squaring) {
    double expected[SIZE * SIZE];
    compute_reference_exponential(expected);
    for (int column = 0; column < SIZE; column++) {
        double z[SIZE] = {};
        double scratch[2 * SIZE];
        z[column] = 1;
        mbs_exponential_apply(SIZE, z, apply_stiff_resolvent, nullptr, scratch);
        assert_near(z, 1e-7, expected[column], expected[SIZE + column], expected[2 * SIZE + column],
                    expected[3 * SIZE + column]);
    }
}
END_TEST

static void apply_decay_resolvent(void *rate, double *z) {
    *z /= 1 + MBS_EXPONENTIAL_SHIFT * *(const double *)rate;
}

// The error peaks at rates of a few hundred, between the accurate and the well damped.
START_TEST(exponential_is_accurate_for_all_decay_rates) {
    for (int power = -20; power <= 100; power++) {
        double rate = pow(10, power / 10.0);
        double z = 1;
        double scratch[2];
        mbs_exponential_apply(1, &z, apply_decay_resolvent, &rate, scratch);
        ck_assert_double_eq_tol(z, exp(-rate), 1e-7);
    }
}
END_TEST

START_TEST(reaching_matches_spm) {
    mbs_agent *agent = run_agent("reaching", 1);
    static const double spm[][5] = {{24, 0.91201, 0.89866, 0.23340, -0.29525},
                                    {32, 0.66849, 0.60728, 0.14574, -0.21847},
                                    {40, 0.62394, 0.59600, 0.08843, -0.17199},
                                    {64, 0.62163, 0.59710, 0.07931, -0.16962},
                                    {128, 0.62610, 0.59856, 0.07817, -0.16845}};
    for (size_t i = 0; i < G_N_ELEMENTS(spm); i++) {
        assert_near(get_step_row(agent, "hand", spm[i][0]), ARM_TOLERANCE, spm[i][1], spm[i][2]);
        assert_near(get_step_row(agent, "action", spm[i][0]), ARM_TOLERANCE, spm[i][3], spm[i][4]);
    }
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "closest"), 0.0208, 1e-4);
    ck_assert_double_eq(mbs_agent_get_measure(agent, "closest_step"), 46);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(reaching_tracks_target_only_with_vision) {
    mbs_error error;
    mbs_agent *agent = create_live_agent("reaching", 1, "reaching.load=0.3");
    step_agent(agent, 10);
    assert_ok(mbs_agent_touch(agent, 0.3, 1.4, false, &error));
    step_agent(agent, 100);
    assert_near(mbs_agent_row(agent, "hand", -1), 0.05, 0.3, 1.4);
    agent->setup.config.vision = MBS_OFF;
    assert_ok(mbs_agent_touch(agent, 1.2, 0.4, false, &error));
    step_agent(agent, 1100);
    ck_assert_double_gt(*mbs_agent_row(agent, "distance", -1), 0.3);
    ck_assert(!agent->finished);
    const mbs_agent_series *hand = mbs_agent_find_series(agent, "hand");
    ck_assert_uint_eq(hand->dropped + hand->rows, 1210);
    ck_assert_uint_lt(hand->rows, 1100);
    mbs_agent_destroy(agent);
}
END_TEST

// Each pair is a step, and the unit that becomes dominant at it.
static void assert_transitions(const mbs_agent *agent, size_t count, const int transitions[][2]) {
    for (size_t i = 0; i < count; i++) {
        ck_assert_double_eq(*get_step_row(agent, "leader", transitions[i][0]), transitions[i][1]);
        ck_assert_double_ne(*get_step_row(agent, "leader", transitions[i][0] - 1), transitions[i][1]);
    }
}

START_TEST(the_switching_sequence_matches_spm) {
    mbs_agent *agent = run_agent("writing", 1, "writing.sequence=switching", "writing.steps=64");
    assert_transitions(agent, 8,
                       (const int[][2]){{2, 2}, {6, 3}, {11, 4}, {15, 5}, {21, 6}, {25, 7}, {28, 8}, {35, 2}});
    assert_near(get_step_row(agent, "hand", 8), ARM_TOLERANCE, 1.03156, 0.73696);
    assert_near(get_step_row(agent, "hand", 16), ARM_TOLERANCE, 0.99839, 1.01263);
    assert_near(get_step_row(agent, "hand", 32), ARM_TOLERANCE, 1.17851, 0.88634);
    assert_near(get_step_row(agent, "hand", 64), ARM_TOLERANCE, 1.11597, 0.89785);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(the_heteroclinic_cycle_matches_spm) {
    mbs_agent *agent = run_agent("writing", 1);
    assert_transitions(agent, 6, (const int[][2]){{15, 2}, {30, 3}, {47, 4}, {63, 5}, {79, 6}, {96, 1}});
    assert_near(get_step_row(agent, "hand", 32), ARM_TOLERANCE, 1.10083, 1.02639);
    assert_near(get_step_row(agent, "hand", 64), ARM_TOLERANCE, 1.13311, 1.01513);
    assert_near(get_step_row(agent, "hand", 128), ARM_TOLERANCE, 1.00920, 1.07530);
    assert_near(get_step_row(agent, "hand", 256), ARM_TOLERANCE, 1.03168, 0.94953);
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "period"), 100, 5);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(observing_mirrors_writing_and_detects_reversal) {
    mbs_agent *agent = run_agent("observing", 1);
    assert_transitions(agent, 6, (const int[][2]){{2, 2}, {33, 3}, {49, 4}, {62, 5}, {84, 6}, {98, 1}});
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "least_correlation"), 0.973, 1e-3);
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "most_correlation"), 0.988, 1e-3);
    ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "agreement"), 0.86, 0.005);
    mbs_agent *reversed = run_agent("observing", 1, "observing.reverse_at=132");
    double peak = 0;
    for (int step = 130; step <= 136; step++) {
        peak = fmax(peak, get_step_row(reversed, "prediction_error", step)[1]);
    }
    ck_assert_double_gt(peak, mbs_agent_get_measure(agent, "peak_error"));
    mbs_agent_destroy(agent);
    mbs_agent_destroy(reversed);
}
END_TEST

// These figures are from an independent program, since SPM's faces are photographs.
START_TEST(saccades_recognise_each_face) {
    static const char *const faces[] = {"saccades.face=upright", "saccades.face=sideways", "saccades.face=inverted"};
    static const double first[] = {0.818, 0.848, 0.802};
    for (size_t i = 0; i < 3; i++) {
        mbs_agent *agent = run_agent("saccades", 1, faces[i]);
        ck_assert_double_eq_tol(mbs_agent_get_measure(agent, "first_belief"), first[i], 1e-3);
        ck_assert_double_ge(mbs_agent_get_measure(agent, "least_belief"), 0.79);
        assert_near(get_step_row(agent, "next_target", 1), 1e-3, 2.674, -2.674, -2.674, -2.674);
        mbs_agent_destroy(agent);
    }
    mbs_agent *blind = run_agent("saccades", 1, "senses.vision=off", "saccades.fixations=1");
    assert_near(get_step_row(blind, "fixation_belief", 1), 0.01, 1.0 / 3, 1.0 / 3, 1.0 / 3);
    mbs_agent_destroy(blind);
}
END_TEST

// Tests only the acoustic coupling; the duet-hearing sweep measures synchrony.
START_TEST(duet_is_coupled_only_with_hearing) {
    double listener[2][2];
    for (int hearing = 0; hearing < 2; hearing++) {
        mbs_agent *agent =
            run_agent("duet", 1, "duet.turns=1", "duet.noise=0", hearing ? "duet.hearing=on" : "duet.hearing=off");
        listener[hearing][0] = get_step_row(agent, "slow_state", 128)[1];
        listener[hearing][1] = get_step_row(agent, "song", 128)[3];
        ck_assert_double_gt(get_step_row(agent, "song", 128)[1], 1);
        ck_assert_double_lt(fabs(listener[hearing][1]), 1);
        mbs_agent_destroy(agent);
    }
    ck_assert_double_gt(fabs(listener[0][0] - listener[1][0]), 0.1);
}
END_TEST

static void evaluate_drifting_world(void *context, const mbs_filter_point *point) {
    point->flow[0] = *(const double *)context;
    point->sensation[0] = point->state[0];
}

static void evaluate_velocity_model(void *, const mbs_filter_point *point) {
    point->flow[0] = point->cause[0];
    point->sensation[0] = point->state[0];
}

START_TEST(passive_filter_infers_velocity_and_reports_divergence) {
    mbs_error error;
    double speed = 0.25;
    mbs_filter_model model = {.world_states = 1,
                              .senses = 1,
                              .states = 1,
                              .causes = 1,
                              .world = evaluate_drifting_world,
                              .agent = evaluate_velocity_model,
                              .context = &speed};
    mbs_filter *filter = nullptr;
    assert_ok(mbs_filter_create(&model, &filter, &error));
    filter->sense_precision[0] = filter->motion_precision[0] = 1e4;
    for (int i = 0; i < 20; i++) {
        assert_ok(mbs_filter_step(filter, &error));
    }
    assert_near(filter->belief, 1e-3, 19 * speed, speed);
    speed = INFINITY;
    ck_assert_int_eq(mbs_filter_step(filter, &error), MBS_BLOWUP);
    assert_contains(error.message, "step 21");
    mbs_filter_destroy(filter);
    model.states = 100000;
    ck_assert_int_eq(mbs_filter_create(&model, &filter, &error), MBS_BAD_INPUT);
}
END_TEST

DEFINE_SUITE(filter, the_exponential_matches_scaling_and_squaring, exponential_is_accurate_for_all_decay_rates,
             reaching_matches_spm, reaching_tracks_target_only_with_vision, the_switching_sequence_matches_spm,
             the_heteroclinic_cycle_matches_spm, observing_mirrors_writing_and_detects_reversal,
             saccades_recognise_each_face, duet_is_coupled_only_with_hearing,
             passive_filter_infers_velocity_and_reports_divergence)
