// The canonical neural network, against a reference implementation and in its maze. bench/maze.c
// checks the full published learning curve, which takes minutes.
#include "agents/agents.h"
#include "agents/demos/runner.h"
#include "numerics/vectors.h"

// Every layer of the small network has this many units.
constexpr int UNITS = 5;
constexpr int BLOCK = 20;

// [presynaptic value][postsynaptic value][pre][post]
typedef double counts[2][2][UNITS][UNITS];

static double get_probability(const float *rates, size_t unit, int value) {
    return value == 1 ? rates[unit] : 1 - rates[unit];
}

static double compute_log_odds(counts n, const float *pre_rates, size_t k) {
    double sum = 0;
    for (size_t j = 0; j < UNITS; j++) {
        for (int p = 0; p < 2; p++) {
            sum += get_probability(pre_rates, j, p) * (log(n[p][1][j][k] / (n[0][1][j][k] + n[1][1][j][k])) -
                                                       log(n[p][0][j][k] / (n[0][0][j][k] + n[1][0][j][k])));
        }
    }
    return sum;
}

static void count_pairs(counts n, const float *pre_rates, const float *post_rates) {
    for (size_t i = 0; i < UNITS * UNITS; i++) {
        for (int values = 0; values < 4; values++) {
            n[values / 2][values % 2][i / UNITS][i % UNITS] +=
                get_probability(pre_rates, i / UNITS, values / 2) * get_probability(post_rates, i % UNITS, values % 2);
        }
    }
}

typedef struct synapses {
    counts W, K, V;
} synapses;

static const double decision_prior[UNITS] = {0.1, 0.15, 0.2, 0.25, 0.3};

static void check_block(mbs_network *network, synapses *acting, synapses *learning, double risk, mbs_random *random) {
    counts decided = {};
    for (int step = 0; step < BLOCK; step++) {
        float input[UNITS];
        float before[UNITS];
        float decision[UNITS] = {};
        for (size_t j = 0; j < UNITS; j++) {
            input[j] = (float)(j < 2 && mbs_random_next_below(random, 2) == 1);
            before[j] = network->state[j];
        }
        mbs_network_step(network, input, mbs_random_next_uniform(random));
        for (size_t k = 0; k < UNITS; k++) {
            const double drive = compute_log_odds(acting->W, input, k) + compute_log_odds(acting->K, before, k);
            const double odds = exp(compute_log_odds(acting->V, before, k)) / (1 / decision_prior[k] - 1);
            ck_assert_double_eq_tol(network->state[k], 1 / (1 + exp(-drive)), 1e-5);
            ck_assert_double_eq_tol(network->output[k], odds / (1 + odds), 1e-5);
        }
        ck_assert_double_eq_tol(mbs_network_cost(network, risk), mbs_network_free_energy(network, risk), 1e-4);
        decision[network->decision] = 1;
        count_pairs(learning->W, input, network->state);
        count_pairs(learning->K, before, network->state);
        count_pairs(decided, before, decision);
    }
    mbs_network_reinforce(network, risk);
    for (size_t i = 0; i < sizeof(counts) / sizeof(double); i++) {
        double *count = (double *)learning->V + i;
        *count = fmax(1, *count + (1 - 2 * risk) * ((double *)decided)[i]);
    }
}

// The counts start low, so that learning is fast and a high risk drives some down to their floor.
START_TEST(rates_and_plasticity_follow_the_equations_and_cost_is_free_energy) {
    mbs_error error;
    mbs_network *network = nullptr;
    mbs_network_config config = {UNITS, UNITS, UNITS, 4, 4, 4, 4, decision_prior};
    config.matching_count = 30;
    assert_ok(mbs_network_create(&config, &network, &error));
    synapses learning;
    mbs_vector_fill((double *)&learning, sizeof learning / sizeof(double), 4);
    for (size_t k = 0; k < UNITS; k++) {
        learning.W[0][0][k][k] = learning.W[1][1][k][k] = config.matching_count;
    }
    mbs_random random = mbs_random_create_stream(1, "test", 0);
    for (int episode = 0; episode < 3; episode++) {
        synapses acting = learning;
        check_block(network, &acting, &learning, 0.9, &random);
        check_block(network, &acting, &learning, 0, &random);
        check_block(network, &acting, &learning, 0.55, &random);
        mbs_network_begin(network);
    }
    mbs_network_destroy(network);
    config.states = MBS_NETWORK_MAX_UNITS + 1;
    ck_assert_int_eq(mbs_network_create(&config, &network, &error), MBS_BAD_INPUT);
}
END_TEST

START_TEST(untrained_network_follows_input_and_prior) {
    mbs_agent *agent = create_live_agent("maze", 1, "maze.priors=right", "maze.pace=1");
    step_agent(agent, 3);
    const double *input = mbs_agent_find_series(agent, "view")->values;
    const double *believed = mbs_agent_find_series(agent, "believed_view")->values;
    for (size_t i = 0; i < MAZE_VIEW * MAZE_VIEW; i++) {
        ck_assert_double_eq_tol(believed[i], input[i] > 0 ? 0.990099 : 0.009901, 1e-6);
    }
    assert_near(get_step_row(agent, "inclination", 1), 1e-6, 0.25, 0.25, 0.15, 0.35);
    mbs_agent_destroy(agent);
}
END_TEST

START_TEST(priors_are_recovered_from_first_episodes) {
    double fractions[3][MAZE_MOVES] = {};
    for (int seed = 1; seed <= 10; seed++) {
        mbs_agent *agent = run_agent("maze", seed, "maze.episodes=1");
        mbs_vector_add_scaled((double *)fractions, 0.1, get_step_row(agent, "estimated_prior", 1), 3 * MAZE_MOVES);
        ck_assert_double_lt(mbs_agent_get_measure(agent, "cost_gap"), 1e-7);
        mbs_agent_destroy(agent);
    }
    assert_near(fractions[0], 0.01, 0.25, 0.25, 0.35, 0.15);
    assert_near(fractions[1], 0.01, 0.25, 0.25, 0.25, 0.25);
    assert_near(fractions[2], 0.01, 0.25, 0.25, 0.15, 0.35);
}
END_TEST

#ifdef SANITIZED
#define LEARNING nullptr // two million steps, on paths that the tests above already take
#else
#define LEARNING unbiased_network_learns_the_maze
// The published rates are 0.455 in episodes 1 to 10, and 0.71 to 0.88 from 11 to 50.
START_TEST(unbiased_network_learns_the_maze) {
    constexpr int MAZES = 4;
    double early = 0;
    double late = 0;
    for (int seed = 1; seed <= MAZES; seed++) {
        mbs_agent *agent = run_agent("maze", seed, "maze.priors=even", "maze.episodes=40");
        early += mbs_agent_get_measure(agent, "even_early_success") / MAZES;
        late += mbs_agent_get_measure(agent, "even_late_success") / MAZES;
        ck_assert_double_lt(mbs_agent_get_measure(agent, "cost_gap"), 1e-7);
        mbs_agent_destroy(agent);
    }
    ck_assert_double_ge(late, 0.65);
    ck_assert_double_ge(late, early + 0.2);
}
END_TEST
#endif

DEFINE_SUITE(network, rates_and_plasticity_follow_the_equations_and_cost_is_free_energy,
             untrained_network_follows_input_and_prior, priors_are_recovered_from_first_episodes, LEARNING)
