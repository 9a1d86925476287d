// A user-defined discrete model, in a simulated world or on given observations.
#include "agents/demos/player.h"

// Limits on the multiplications in a run (about one minute) and on the recorded values.
constexpr double MAX_WORK = 5e10;
constexpr double MAX_RECORD = 4e6;

const mbs_param mbs_model_params[] = {
    {"model.trials", MBS_AGENT_PARAM(INT, model.trials), 1, 1, 1e5,
     "Number of trials for a model from a file, with learning after each"},
    {"model.scheme", MBS_AGENT_PARAM(CHOICE, model.scheme), MBS_SCHEME_PLAIN, 0, 0,
     "Exact filtering, or message passing as in SPM", mbs_scheme_names},
    {"model.precision", MBS_AGENT_PARAM(REAL, model.precision), MBS_AUTO, 0.001, 1000,
     "The precision of policies; auto is 16 as in pymdp before 1.0, or 1 under SPM's scheme"},
    {"model.senses", MBS_AGENT_PARAM(CHOICE, model.senses), MBS_ON, 0, 0, "Whether the agent observes its outcomes",
     mbs_switch_names},
    {"model.novelty", MBS_AGENT_PARAM(CHOICE, model.novelty), MBS_ON, 0, 0,
     "Whether policies seek information about the counts a and d: on as in SPM, or off as in pymdp", mbs_switch_names},
    {},
};

static mbs_status check_run_limits(const mbs_agent_setup *setup, mbs_error *error) {
    const mbs_discrete_model *model = setup->task->model;
    const mbs_discrete_shape *shape = &model->shape;
    const double steps = (double)shape->steps * setup->config.model.trials;
    double marginals = 0;
    for (size_t f = 0; f < model->factors; f++) {
        marginals += (double)shape->states[f];
    }
    // A logarithm costs about as much as twenty multiplications.
    const double step_cost = (double)model->states * ((double)model->outcomes + 4 * marginals) + 200;
    const double sweeps = setup->config.model.scheme == MBS_SCHEME_SPM ? 16 : 1;
    const double operation_count = steps * step_cost * (20 + sweeps * (double)(shape->policies * shape->depth));
    const double record_size = steps * (2 * marginals + 3 * (double)model->actions +
                                        3 * fmin((double)shape->policies, MBS_MAX_RECORDED_POLICIES));
    if (operation_count > MAX_WORK || record_size > MAX_RECORD) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "this run would take %.1g operations and record %.1g numbers, past the "
                        "limits of %.1g and %.1g; use fewer trials, steps or policies",
                        operation_count, record_size, MAX_WORK, MAX_RECORD);
    }
    return MBS_OK;
}

static double get_precision(const mbs_agent_config *config) {
    const double default_precision = config->model.scheme == MBS_SCHEME_SPM ? 1 : 16;
    return isnan(config->model.precision) ? default_precision : config->model.precision;
}

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    mbs_player *player = state;
    const mbs_agent_setup *setup = &agent->setup;
    if (setup->task == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "mbs_model_agent requires setup.task");
    }
    MBS_TRY(check_run_limits(setup, error));
    *player = (mbs_player){setup->task->world, .random = mbs_random_create_stream(setup->seed, "model", 0),
                           .stochastic = true};
    MBS_TRY(mbs_discrete_copy(setup->task->model, &player->model, error));
    const mbs_planner_config planner_config = {setup->config.model.scheme, get_precision(&setup->config), 4,
                                               setup->config.model.novelty == MBS_ON};
    return mbs_planner_create(player->model, &planner_config, &player->planner, error);
}

static void record_smoothed_beliefs(mbs_agent *agent, const mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    double marginals[MBS_DISCRETE_MAX_STATES + MBS_DISCRETE_MAX_PARTS];
    double next[MBS_DISCRETE_MAX_STATES];
    for (size_t step = 0; step < model->shape.steps; step++) {
        mbs_vector_copy(next, planner->beliefs + step * model->states, model->states);
        mbs_agent_append_row(agent, "smoothed", mbs_discrete_marginals(model, next, marginals), marginals);
    }
    if (model->actions == 1) {
        mbs_discrete_predict(model, 0, next);
        mbs_agent_append_row(agent, "forecast", mbs_discrete_marginals(model, next, marginals), marginals);
    }
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *error) {
    mbs_player *player = state;
    const mbs_agent_task *task = agent->setup.task;
    const mbs_agent_config *config = &agent->setup.config;
    const size_t modalities = task->world->modalities;
    const size_t trial_step = mbs_player_get_trial_step(player);
    if (task->observations != nullptr) {
        memcpy(player->outcomes, task->observations + trial_step * modalities, modalities * sizeof *player->outcomes);
        player->action = trial_step > 0 ? task->actions_taken[trial_step - 1] : 0;
    } else {
        mbs_player_step_world(agent, player);
    }
    for (size_t m = 0; m < modalities && config->model.senses == MBS_OFF; m++) {
        player->outcomes[m] = MBS_DISCRETE_UNOBSERVED;
    }
    player->planner->config.precision = get_precision(config);
    mbs_player_perceive(agent, player);
    if (task->observations != nullptr && isinf(player->planner->surprise)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "observation %zu has zero probability under the model, given the preceding "
                        "observations",
                        trial_step + 1);
    }
    if (mbs_player_get_trial_step(player) == 0) {
        record_smoothed_beliefs(agent, player->planner);
    }
    agent->progress = (double)agent->steps / ((double)task->world->shape.steps * config->model.trials);
    return MBS_OK;
}

// Records the final Dirichlet counts of the learned tables, concatenated.
static void record_counts(mbs_agent *agent, const char *name, const mbs_dirichlet *tables, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const mbs_dirichlet *table = &tables[i];
        for (size_t k = 0; table->learned && k < table->tables * table->rows * table->columns; k++) {
            mbs_agent_append_value(agent, name, table->count[k]);
        }
    }
}

static void finalize_run(mbs_agent *agent, void *state) {
    const mbs_discrete_model *model = ((const mbs_player *)state)->model;
    const mbs_agent_task *task = agent->setup.task;
    const mbs_agent_series *surprise = mbs_agent_find_series(agent, "surprise");
    const double *belief = mbs_agent_row(agent, "belief", -1);
    const double total = mbs_agent_add_measure(agent, "total_surprise", mbs_agent_sum_series(agent, "surprise"));
    mbs_agent_set_headline(agent, "Over %zu %s, the total surprise was %.4f nats.", surprise->rows,
                           surprise->rows == 1 ? "step" : "steps", total);
    mbs_agent_append_detail(agent, "The most probable final states are");
    for (size_t f = 0, first = 0; f < model->factors; first += model->shape.states[f++]) {
        const size_t best = first + mbs_vector_find_argmax(belief + first, model->shape.states[f]);
        mbs_agent_append_detail(agent, "%s %s (%.2f)", f > 0 ? "," : "", task->states[best], belief[best]);
    }
    const int64_t action_count = model->actions > 1 ? (int64_t)model->shape.steps - 1 : 0;
    for (int64_t i = 0; i < action_count && i < 12; i++) {
        const size_t action = (size_t)*mbs_agent_row(agent, "action", i - action_count) - 1;
        mbs_agent_append_detail(agent, "%s %s", i == 0 ? ". Its actions in the last trial:" : ",",
                                task->actions[action]);
    }
    mbs_agent_append_detail(agent, "%s.", action_count > 12 ? ", and so on" : "");
    record_counts(agent, "a", model->A, model->modalities);
    record_counts(agent, "b", model->B, model->factors);
    record_counts(agent, "d", model->D, model->factors);
}

const mbs_agent_kind mbs_model_agent = {
    .name = "model",
    .summary = "A discrete model from a file",
    .credit = "user-defined model",
    .table = (const mbs_param_group[]){{mbs_model_params}, {}},
    .creation_only_keys = (const char *const[]){"model.scheme", "model.trials", "model.novelty", nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(mbs_player),
                                  .init = init_state,
                                  .destroy = mbs_player_free,
                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .finishes_when_live = true},
    .seeded = true,
};
