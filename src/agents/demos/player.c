#include "agents/demos/player.h"

// SPM samples actions in proportion to this power of their posterior.
constexpr int ACTION_PRECISION = 512;

static size_t select_index(mbs_player *player, const double *probabilities, size_t count) {
    return player->stochastic ? mbs_sample_categorical(probabilities, count, mbs_random_next_uniform(&player->random))
                              : mbs_vector_find_argmax(probabilities, count);
}

static size_t choose_action(mbs_player *player) {
    const size_t count = player->world->actions;
    double probabilities[MBS_DISCRETE_MAX_STATES];
    for (size_t i = 0; i < count; i++) {
        probabilities[i] = ACTION_PRECISION * mbs_compute_log_probability(player->planner->action_posterior[i]);
    }
    mbs_apply_softmax(probabilities, count);
    return select_index(player, probabilities, count);
}

static void set_one_hot(const mbs_player *player, double *belief) {
    mbs_vector_fill(belief, player->world->states, 0);
    belief[player->state] = 1;
}

void mbs_player_step_world(mbs_agent *agent, mbs_player *player) {
    const mbs_discrete_model *world = player->world;
    double states[MBS_DISCRETE_MAX_STATES];
    double probabilities[MBS_DISCRETE_MAX_STATES];
    if (mbs_player_get_trial_step(player) == 0) {
        mbs_discrete_initial(world, states);
    } else {
        player->action = choose_action(player);
        set_one_hot(player, states);
        mbs_discrete_predict(world, player->action, states);
    }
    player->state = select_index(player, states, world->states);
    set_one_hot(player, states);
    for (size_t m = 0; m < world->modalities; m++) {
        mbs_discrete_expect(world, m, states, probabilities);
        player->outcomes[m] = (int32_t)select_index(player, probabilities, world->shape.outcomes[m]);
    }
    double indices[MBS_DISCRETE_MAX_PARTS];
    for (size_t f = 0; f < world->factors; f++) {
        indices[f] = (double)mbs_discrete_unravel_index(world->shape.states, player->state, f) + 1;
    }
    mbs_agent_append_row(agent, "state", world->factors, indices);
}

// Records each action with the score of the best policy that starts with it.
static void record_actions(mbs_agent *agent, const mbs_planner *planner) {
    const mbs_discrete_model *model = planner->model;
    const size_t count = model->actions;
    double information[MBS_DISCRETE_MAX_STATES];
    double value[MBS_DISCRETE_MAX_STATES];
    mbs_vector_fill(information, count, NAN);
    mbs_vector_fill(value, count, NAN);
    for (size_t k = 0; k < model->shape.policies && planner->time < model->shape.steps; k++) {
        const mbs_policy_score *score = &planner->scores[k];
        const size_t next = *mbs_planner_actions(planner, k);
        if (score->active && !(information[next] + value[next] >= -score->expected_free_energy)) {
            information[next] = score->information + score->novelty;
            value[next] = score->value;
        }
    }
    mbs_agent_append_row(agent, "action_posterior", count, planner->action_posterior);
    mbs_agent_append_row(agent, "information_gain", count, information);
    mbs_agent_append_row(agent, "value", count, value);
}

static void record_policies(mbs_agent *agent, const mbs_planner *planner) {
    const size_t count = planner->model->shape.policies;
    double expected[MBS_MAX_RECORDED_POLICIES];
    double energies[MBS_MAX_RECORDED_POLICIES];
    for (size_t k = 0; k < count; k++) {
        const mbs_policy_score *score = &planner->scores[k];
        expected[k] = score->active ? score->expected_free_energy : NAN;
        energies[k] = score->active ? score->free_energy : NAN;
    }
    mbs_agent_append_row(agent, "policy_posterior", count, planner->policy_posterior);
    mbs_agent_append_row(agent, "expected_free_energy", count, expected);
    mbs_agent_append_row(agent, "policy_free_energy", count, energies);
}

void mbs_player_perceive(mbs_agent *agent, const mbs_player *player) {
    mbs_planner *planner = player->planner;
    const mbs_discrete_model *model = planner->model;
    mbs_planner_observe(planner, player->action, player->outcomes);
    double values[MBS_DISCRETE_MAX_STATES + MBS_DISCRETE_MAX_PARTS];
    for (size_t m = 0; m < model->modalities; m++) {
        const int32_t outcome = player->outcomes[m];
        values[m] = outcome == MBS_DISCRETE_UNOBSERVED ? NAN : (double)outcome + 1;
    }
    mbs_agent_append_row(agent, "outcome", model->modalities, values);
    mbs_agent_append_value(agent, "action", planner->time > 1 ? (double)player->action + 1 : NAN);
    const double *belief = planner->beliefs + (planner->time - 1) * model->states;
    mbs_agent_append_row(agent, "belief", mbs_discrete_marginals(model, belief, values), values);
    mbs_agent_append_value(agent, "surprise", planner->surprise);
    mbs_agent_append_value(agent, "free_energy", planner->free_energy);
    if (model->actions > 1) {
        mbs_agent_append_value(agent, "precision", planner->precision);
        record_actions(agent, planner);
    }
    if (model->actions > 1 && model->shape.policies <= MBS_MAX_RECORDED_POLICIES) {
        record_policies(agent, planner);
    }
}

void mbs_player_free(void *state) {
    const mbs_player *player = state;
    mbs_planner_destroy(player->planner);
    mbs_discrete_destroy(player->model);
}
