// T-maze: a mouse can enter an arm directly, or first visit a cue that indicates the rewarded arm.
#include "agents/demos/tmaze.h"

#include "agents/demos/player.h"

constexpr int STATES = TMAZE_LOCATIONS * TMAZE_SIDES;
constexpr int POLICIES = 10;

// An arm cannot be left, so a policy that starts with one stays in it.
static const uint32_t policies[POLICIES][2] = {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 1},
                                               {2, 2}, {3, 0}, {3, 1}, {3, 2}, {3, 3}};

static const char *const food_names[] = {"published", "left", "right", "random", nullptr};

const mbs_param mbs_tmaze_params[] = {
    {"tmaze.trials", MBS_AGENT_PARAM(INT, tmaze.trials), 32, 1, 1e4, "Number of trials"},
    {"tmaze.food", MBS_AGENT_PARAM(CHOICE, tmaze.food), MBS_FOOD_PUBLISHED, 0, 0,
     "Where the food is; as published, it is on the left except in trials 1 and 3", food_names},
    {"tmaze.scheme", MBS_AGENT_PARAM(CHOICE, tmaze.scheme), MBS_SCHEME_SPM, 0, 0,
     "Exact filtering as in pymdp, or message passing as in SPM", mbs_scheme_names},
    {"tmaze.chance", MBS_AGENT_PARAM(CHOICE, tmaze.chance), MBS_OFF, 0, 0,
     "Sample outcomes and near-tied actions from the seed, instead of taking the most probable", mbs_switch_names},
    {"tmaze.reward", MBS_AGENT_PARAM(REAL, tmaze.reward), 6, 0, 16, "Log preference for food, and against a loss",
     nullptr, 0, 8},
    {"tmaze.cue", MBS_AGENT_PARAM(REAL, tmaze.cue), 1, 0.5, 1,
     "Cue validity: the probability that it is correct, which the mouse knows", nullptr, 0.5, 1},
    {"tmaze.precision", MBS_AGENT_PARAM(REAL, tmaze.precision), 1, 0.01, 100,
     "The precision of policies, or under SPM's scheme its prior expectation"},
    {},
};

typedef struct tmaze {
    mbs_discrete_model *world;
    mbs_player player;
    mbs_random food_random;
} tmaze;

static void set_outcome_model(const mbs_agent_config *config, const mbs_discrete_model *model) {
    double (*visual)[STATES] = (double (*)[STATES])model->A[0].probability;
    double (*reward)[STATES] = (double (*)[STATES])model->A[1].probability;
    for (size_t state = 0; state < STATES; state++) {
        const size_t location = state / TMAZE_SIDES;
        const size_t side = state % TMAZE_SIDES;
        const bool arm = location == TMAZE_LEFT || location == TMAZE_RIGHT;
        const double food = location == TMAZE_LEFT + side ? 0.98 : 0.02;
        if (location == TMAZE_CUE) {
            visual[TMAZE_CUE + side][state] = config->tmaze.cue;
            visual[TMAZE_CUE + 1 - side][state] = 1 - config->tmaze.cue;
        } else {
            visual[location][state] = 1;
        }
        reward[TMAZE_NOTHING][state] = !arm;
        reward[TMAZE_FOOD][state] = arm * food;
        reward[TMAZE_LOSS][state] = arm * (1 - food);
    }
    model->C[0][TMAZE_CENTRE] = -1;
    model->C[1][TMAZE_FOOD] = config->tmaze.reward;
    model->C[1][TMAZE_LOSS] = -config->tmaze.reward;
}

static void set_transitions(const mbs_discrete_model *model) {
    for (size_t action = 0; action < TMAZE_LOCATIONS; action++) {
        for (size_t from = 0; from < TMAZE_LOCATIONS; from++) {
            const size_t to = from == TMAZE_LEFT || from == TMAZE_RIGHT ? from : action;
            model->B[0].probability[(action * TMAZE_LOCATIONS + to) * TMAZE_LOCATIONS + from] = 1;
        }
    }
    mbs_vector_copy(model->B[1].probability, (const double[]){1, 0, 0, 1}, TMAZE_SIDES * TMAZE_SIDES);
    model->D[0].probability[TMAZE_CENTRE] = 1;
    memcpy(model->policies, policies, sizeof policies);
}

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    tmaze *self = state;
    const mbs_agent_config *config = &agent->setup.config;
    const bool spm = config->tmaze.scheme == MBS_SCHEME_SPM;
    const mbs_discrete_shape shape = {{TMAZE_LOCATIONS, TMAZE_SIDES},
                                      {TMAZE_LOCATIONS},
                                      {TMAZE_VISUAL_OUTCOMES, TMAZE_REWARD_OUTCOMES},
                                      TMAZE_STEPS,
                                      TMAZE_STEPS - 1,
                                      POLICIES};
    MBS_TRY(mbs_discrete_create(&shape, &self->world, error));
    set_transitions(self->world);
    self->player = (mbs_player){self->world, .random = mbs_random_create_stream(agent->setup.seed, "tmaze", 0)};
    MBS_TRY(mbs_discrete_copy(self->world, &self->player.model, error));
    mbs_dirichlet *D = self->player.model->D;
    mbs_vector_copy(D[0].count, (const double[]){128, spm, spm, spm}, TMAZE_LOCATIONS);
    mbs_vector_fill(D[1].count, TMAZE_SIDES, 2);
    mbs_dirichlet_apply_counts(&D[0]);
    mbs_dirichlet_apply_counts(&D[1]);
    self->food_random = mbs_random_create_stream(agent->setup.seed, "food", 0);
    const mbs_planner_config planner_config = {config->tmaze.scheme, config->tmaze.precision, 12, spm};
    return mbs_planner_create(self->player.model, &planner_config, &self->player.planner, error);
}

static void free_state(void *state) {
    tmaze *self = state;
    mbs_player_free(&self->player);
    mbs_discrete_destroy(self->world);
}

static void set_food_location(tmaze *self, mbs_food food, int64_t trial) {
    const bool right = food == MBS_FOOD_PUBLISHED ? trial == 1 || trial == 3
                       : food == MBS_FOOD_RANDOM  ? mbs_random_next_below(&self->food_random, 2) == 1
                                                  : food == MBS_FOOD_RIGHT;
    mbs_vector_copy(self->world->D[1].probability, (const double[]){!right, right}, TMAZE_SIDES);
}

static void record_trial(mbs_agent *agent, const tmaze *self) {
    const double moves[] = {*mbs_agent_row(agent, "action", -2), *mbs_agent_row(agent, "action", -1)};
    mbs_agent_append_row(agent, "moves", 2, moves);
    mbs_agent_append_value(agent, "fed", self->player.outcomes[1] == TMAZE_FOOD);
    mbs_agent_append_row(agent, "first_choice", TMAZE_LOCATIONS,
                         mbs_agent_row(agent, "action_posterior", -TMAZE_STEPS));
    mbs_agent_append_row(agent, "side_counts", TMAZE_SIDES, self->player.model->D[1].count);
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *) {
    tmaze *self = state;
    const mbs_agent_config *config = &agent->setup.config;
    set_outcome_model(config, self->world);
    set_outcome_model(config, self->player.model);
    // An unreliable cue would never be wrong if the most probable outcome were always taken.
    self->player.stochastic = config->tmaze.chance == MBS_ON || config->tmaze.cue < 1;
    self->player.planner->config.precision = config->tmaze.precision;
    if (mbs_player_get_trial_step(&self->player) == 0) {
        set_food_location(self, config->tmaze.food, agent->steps / TMAZE_STEPS + 1);
    }
    mbs_player_step_world(agent, &self->player);
    mbs_player_perceive(agent, &self->player);
    if (mbs_player_get_trial_step(&self->player) == 0) {
        record_trial(agent, self);
    }
    agent->progress = (double)agent->steps / (TMAZE_STEPS * config->tmaze.trials);
    return MBS_OK;
}

// Takes effect at the next trial, since the model assumes a fixed location within a trial.
static void handle_touch(mbs_agent *agent, void *, double x, double, bool) {
    agent->setup.config.tmaze.food = x < 0 ? MBS_FOOD_LEFT : MBS_FOOD_RIGHT;
}

static void finalize_run(mbs_agent *agent, void *state) {
    const double *counts = ((const tmaze *)state)->player.model->D[1].count;
    const mbs_agent_series *moves = mbs_agent_find_series(agent, "moves");
    size_t visits = 0;
    size_t last_visit = 0;
    const double reward_count = mbs_agent_sum_series(agent, "fed");
    for (size_t trial = 0; trial < moves->rows; trial++) {
        const bool visited = moves->values[2 * trial] == TMAZE_CUE + 1;
        visits += visited;
        last_visit = visited ? trial + 1 : last_visit;
    }
    const bool switched = last_visit < moves->rows;
    mbs_agent_add_measure(agent, "cue_visits", (double)visits);
    mbs_agent_add_measure(agent, "exploits_from", switched ? (double)last_visit + 1 : NAN);
    mbs_agent_add_measure(agent, "fed_share", reward_count / (double)moves->rows);
    if (visits == 0) {
        mbs_agent_set_headline(agent, "The mouse never went to the cue first.");
    } else if (switched) {
        mbs_agent_set_headline(agent, "The mouse switched from exploration to exploitation at trial %zu.",
                               last_visit + 1);
    } else {
        mbs_agent_set_headline(agent, "The mouse was still consulting the cue in its last trial.");
    }
    mbs_agent_append_detail(agent,
                            "It visited the cue first in %zu of %zu trials, and was rewarded in %.0f. Its Dirichlet "
                            "counts for left and right went from 2 and 2 to %.2f and %.2f. The cue's information gain "
                            "falls as the prior over the side sharpens.",
                            visits, moves->rows, reward_count, counts[0], counts[1]);
}

const mbs_agent_kind mbs_tmaze_agent = {
    .name = "tmaze",
    .summary = "A mouse explores, then exploits",
    .credit = "after SPM's DEM_demo_MDP_X",
    .table = (const mbs_param_group[]){{mbs_tmaze_params}, {}},
    .creation_only_keys = (const char *const[]){"tmaze.scheme", nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(tmaze),
                                  .init = init_state,
                                  .destroy = free_state,
                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .touch = handle_touch},
    .seeded = true,
};
