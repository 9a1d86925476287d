// Duet: two birds with one model of song take turns to sing and to listen. In each, a slow Lorenz
// attractor sets the Rayleigh number of a fast one, which predicts loudness and pitch.
#include "agents/demos/demo.h"
#include "core/random.h"
#include "mbsoup/agent.h"

// Per bird: syrinx states; fast then slow hidden states; proprioceptive then auditory channels.
constexpr int BIRDS = 2;
constexpr int SYRINX = 2;
constexpr int STATES = 6;
constexpr int SLOW = 3;
constexpr int SENSES = 2 * SYRINX;
// The world's causes are the noise on every flow, and then on every sense.
constexpr int FLOWS = BIRDS * SYRINX;
constexpr int NOISE_COUNT = FLOWS + BIRDS * SENSES;

static const char *const start_names[] = {"published", "random", nullptr};

const mbs_param mbs_duet_params[] = {
    {"duet.turns", MBS_AGENT_PARAM(INT, duet.turns), 4, 1, 256, "Number of turns"},
    {"duet.turn_steps", MBS_AGENT_PARAM(INT, duet.turn_steps), 128, 4, 512, "The length of a turn, in steps of 1/64 s"},
    {"duet.hearing", MBS_AGENT_PARAM(CHOICE, duet.hearing), MBS_ON, 0, 0,
     "Whether the birds can hear each other, or only themselves", mbs_switch_names},
    {"duet.start", MBS_AGENT_PARAM(CHOICE, duet.start), MBS_START_PUBLISHED, 0, 0,
     "Where the slow states start: as published, or at points of their attractor set by the seed", start_names},
    {"duet.noise", MBS_AGENT_PARAM(REAL, duet.noise), 1, 0, 100,
     "The world's noise, relative to a precision of exp(8)"},
    {},
};

// White noise, smoothed over neighbouring steps as the agents assume.
static void generate_causes(void *context, int64_t step, double *cause) {
    const mbs_agent_setup *setup = &((const mbs_agent *)context)->setup;
    const double lag_weight = exp(-2);
    const double scale = setup->config.duet.noise * exp(-4) / sqrt(1 + 2 * lag_weight * lag_weight);
    for (int64_t lag = -1; lag <= 1; lag++) {
        mbs_random random = mbs_random_create_stream(setup->seed, "duet", (uint64_t)(step + lag));
        for (size_t i = 0; i < NOISE_COUNT; i++) {
            cause[i] += scale * (lag == 0 ? 1 : lag_weight) * mbs_random_next_normal(&random);
        }
    }
}

static void evaluate_world(void *context, const mbs_filter_point *point) {
    const mbs_agent *agent = context;
    const double *syrinx = agent->work->filter->world;
    // Uses the unperturbed state, so that a finite difference cannot switch birds.
    const size_t louder = fabs(syrinx[SYRINX]) > fabs(syrinx[0]);
    for (size_t i = 0; i < FLOWS; i++) {
        point->flow[i] = point->action[i] - point->state[i] / 8 + point->cause[i];
    }
    for (size_t bird = 0; bird < BIRDS; bird++) {
        const size_t heard = agent->setup.config.duet.hearing == MBS_ON ? louder : bird;
        mbs_vector_copy(point->sensation + bird * SENSES, point->state + bird * SYRINX, SYRINX);
        mbs_vector_copy(point->sensation + bird * SENSES + SYRINX, point->state + heard * SYRINX, SYRINX);
    }
    mbs_vector_add_scaled(point->sensation, 1, point->cause + FLOWS, BIRDS * SENSES);
}

static void compute_lorenz_flow(const double *x, double rayleigh, double time_constant, double *flow) {
    const double rates[] = {10 * (x[1] - x[0]), (rayleigh - x[2]) * x[0] - x[1], x[0] * x[1] - 8 * x[2] / 3};
    for (size_t i = 0; i < 3; i++) {
        flow[i] = fmax(-32, fmin(rates[i] / time_constant, 32));
    }
}

static void evaluate_model(void *, const mbs_filter_point *point) {
    for (size_t bird = 0; bird < BIRDS; bird++) {
        const double *fast = point->state + bird * STATES;
        compute_lorenz_flow(fast, point->cause[bird] - 8, 16, point->flow + bird * STATES);
        compute_lorenz_flow(fast + SLOW, 32, 128, point->flow + bird * STATES + SLOW);
        point->expected_cause[bird] = fast[SLOW + 2];
        mbs_vector_copy(point->sensation + bird * SENSES, fast + 1, SYRINX);
        mbs_vector_copy(point->sensation + bird * SENSES + SYRINX, fast + 1, SYRINX);
    }
}

// Integrates from a random state for a random time, to sample the attractor.
static void sample_attractor(double *slow, mbs_random random) {
    for (size_t i = 0; i < 3; i++) {
        slow[i] = 4 * mbs_random_next_normal(&random);
    }
    for (uint32_t remaining = 20000 + mbs_random_next_below(&random, 20000); remaining > 0; remaining--) {
        double flow[3];
        compute_lorenz_flow(slow, 32, 1024, flow);
        mbs_vector_add_scaled(slow, 1, flow, 3);
    }
}

static mbs_status init_state(mbs_agent *agent, void *, mbs_error *error) {
    const mbs_filter_model model = {FLOWS, NOISE_COUNT,    FLOWS,          BIRDS * SENSES,  BIRDS * STATES,
                                    BIRDS, evaluate_world, evaluate_model, generate_causes, agent};
    MBS_TRY(mbs_filter_create(&model, &agent->work->filter, error));
    mbs_filter *filter = agent->work->filter;
    mbs_vector_fill(filter->world, FLOWS, 1);
    mbs_vector_fill(filter->belief, BIRDS * STATES, 1);
    filter->belief[SLOW + 2] = 30;
    for (size_t bird = 0; bird < BIRDS; bird++) {
        double *slow = filter->belief + bird * STATES + SLOW;
        if (agent->setup.config.duet.start == MBS_START_RANDOM) {
            sample_attractor(slow, mbs_random_create_stream(agent->setup.seed, "duet start", bird));
        }
        filter->belief[BIRDS * STATES + bird] = slow[2];
        mbs_vector_fill(filter->motion_precision + bird * STATES, SLOW, exp(2));
        mbs_vector_fill(filter->motion_precision + bird * STATES + SLOW, SLOW, exp(4));
        filter->cause_precision[bird] = exp(4);
    }
    return MBS_OK;
}

// Sensory attenuation: the singer lowers its auditory precision, or the evidence that it is silent
// would prevent it from starting.
static void set_role_precisions(mbs_filter *filter, size_t singer) {
    mbs_vector_fill(filter->sense_precision, BIRDS * SENSES, exp(-8));
    mbs_vector_fill(filter->action_gain, BIRDS * SENSES, exp(-8));
    mbs_vector_fill(filter->action_gain + singer * SENSES, SYRINX, 1);
    for (size_t bird = 0; bird < BIRDS; bird++) {
        mbs_vector_fill(filter->sense_precision + bird * SENSES + SYRINX, SYRINX, exp(bird == singer ? -2 : 2));
    }
}

static mbs_status run_step(mbs_agent *agent, void *, mbs_error *error) {
    mbs_filter *filter = agent->work->filter;
    const mbs_agent_config *config = &agent->setup.config;
    const size_t singer = (size_t)((agent->steps - 1) / config->duet.turn_steps % BIRDS);
    set_role_precisions(filter, singer);
    MBS_TRY(mbs_filter_step(filter, error));
    double slow[BIRDS];
    double slow_x[BIRDS];
    double errors[BIRDS];
    for (size_t bird = 0; bird < BIRDS; bird++) {
        slow[bird] = filter->belief[bird * STATES + SLOW + 2];
        slow_x[bird] = filter->belief[bird * STATES + SLOW];
        errors[bird] = mbs_filter_get_error_norm(filter, bird * SENSES + SYRINX, SYRINX);
    }
    mbs_agent_append_value(agent, "singer", (double)singer + 1);
    mbs_agent_append_row(agent, "song", FLOWS, filter->world);
    mbs_agent_append_row(agent, "slow_state", BIRDS, slow);
    mbs_agent_append_row(agent, "slow_swing", BIRDS, slow_x);
    mbs_agent_append_row(agent, "prediction_error", BIRDS, errors);
    mbs_agent_append_value(agent, "free_energy", filter->free_energy);
    if (agent->steps % config->duet.turn_steps == 0) {
        const double *turn = mbs_agent_row(agent, "slow_state", -config->duet.turn_steps);
        mbs_agent_append_value(
            agent, "turn_synchrony",
            turn != nullptr ? mbs_agent_correlate(turn, turn + 1, BIRDS, (size_t)config->duet.turn_steps) : NAN);
        mbs_filter_reset_derivatives(filter);
    }
    agent->progress = (double)agent->steps / (config->duet.turns * config->duet.turn_steps);
    return MBS_OK;
}

static void finalize_run(mbs_agent *agent, void *) {
    const mbs_agent_series *slow = mbs_agent_find_series(agent, "slow_state");
    const size_t half = slow->rows / 2;
    const double *late = slow->values + (slow->rows - half) * BIRDS;
    double mean_square_difference = 0;
    for (size_t i = 0; i < half; i++) {
        mean_square_difference += pow(late[i * BIRDS] - late[i * BIRDS + 1], 2) / (double)half;
    }
    const double overall = mbs_agent_add_measure(
        agent, "synchrony", mbs_agent_correlate(slow->values, slow->values + 1, BIRDS, slow->rows));

    const double late_correlation =
        mbs_agent_add_measure(agent, "late_synchrony", mbs_agent_correlate(late, late + 1, BIRDS, half));
    mbs_agent_add_measure(agent, "late_gap", sqrt(mean_square_difference));
    mbs_agent_set_headline(agent, "The birds %s each other; the correlation of their slow states was %.2f.",
                           agent->setup.config.duet.hearing == MBS_ON ? "heard" : "could not hear", overall);
    if (isfinite(late_correlation)) {
        mbs_agent_append_detail(agent, "Over the second half it was %.2f. ", late_correlation);
    }
    mbs_agent_append_detail(agent, "Chaotic trajectories can correlate by chance in a single run: 'mbsoup "
                                   "sweep duet-hearing' compares hearing on and off over many seeds.");
}

const mbs_agent_kind mbs_duet_agent = {
    .name = "duet",
    .summary = "Two birds take turns at one song",
    .credit = "after SPM's DEM_demo_duet",
    .table = (const mbs_param_group[]){{mbs_duet_params}, {}},
    .creation_only_keys = (const char *const[]){"duet.start", "duet.turn_steps", nullptr},
    .ops = &(const mbs_agent_ops){.init = init_state,

                                  .step = run_step,
                                  .finalize = finalize_run},
    .seeded = true,
};
