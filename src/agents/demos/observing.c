// Action observation: the writer's generative model infers another agent's movement from vision.
#include "agents/demos/writer.h"

// The observer's filter needs the torques two steps ahead, so the actor runs ahead by that much.
// Agreement is measured after a burn-in.
constexpr int LOOKAHEAD_STEPS = 2;
constexpr int BURN_IN_STEPS = 64;

const mbs_param mbs_observing_params[] = {
    {"observing.steps", MBS_AGENT_PARAM(INT, observing.steps), 256, 1, 1e5, "Number of steps"},
    {"observing.reversed", MBS_AGENT_PARAM(CHOICE, observing.reversed), MBS_OFF, 0, 0,
     "Reverse the torques on the observed arm, which violates the observer's model", mbs_switch_names},
    {"observing.reverse_at", MBS_AGENT_PARAM(INT, observing.reverse_at), 0, 0, 1e5,
     "The step from which the torques are reversed; 0 for never"},
    {},
};

typedef struct observing {
    mbs_writer actor, observer;
    double actor_units[MBS_WRITER_BUFFER_STEPS][MBS_WRITER_MAX_UNITS]; // by step, as the torques are
} observing;

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    observing *self = state;
    MBS_TRY(mbs_writer_init(&self->actor, MBS_SEQUENCE_CYCLE, error));
    MBS_TRY(mbs_writer_init(&self->observer, MBS_SEQUENCE_CYCLE, error));
    mbs_vector_fill(mbs_writer_get_units(&self->observer), self->observer.units, 0);
    mbs_agent_set_series(agent, "points", self->actor.units, 2, (const double *)self->actor.points);
    return MBS_OK;
}

static void free_state(void *state) {
    mbs_filter_destroy(((observing *)state)->actor.filter);
    mbs_filter_destroy(((observing *)state)->observer.filter);
}

// Copies the actor's torques at `step` to the observed arm. After the last step they are held.
static mbs_status replay_actor(const mbs_agent *agent, observing *self, int64_t step, mbs_error *error) {
    const mbs_agent_config *config = &agent->setup.config;
    if (agent->setup.live || step <= config->observing.steps) {
        MBS_TRY(mbs_writer_step(&self->actor, MBS_ON, MBS_ON, error));
    }
    const bool reversed = config->observing.reversed == MBS_ON ||
                          (config->observing.reverse_at > 0 && step >= config->observing.reverse_at);
    const int64_t slot = step % MBS_WRITER_BUFFER_STEPS;
    for (size_t i = 0; i < 2; i++) {
        self->observer.torques[slot][i] = (reversed ? -1 : 1) * self->actor.filter->action[i];
    }
    mbs_vector_copy(self->actor_units[slot], mbs_writer_get_units(&self->actor), self->actor.units);
    return MBS_OK;
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *error) {
    observing *self = state;
    mbs_filter *filter = self->observer.filter;
    for (int64_t ahead = agent->steps == 1 ? 0 : LOOKAHEAD_STEPS; ahead <= LOOKAHEAD_STEPS; ahead++) {
        MBS_TRY(replay_actor(agent, self, agent->steps + ahead, error));
    }
    mbs_set_sensory_precision(filter, 0, MBS_WRITER_JOINT_CHANNELS, MBS_OFF, 0, false);
    mbs_set_sensory_precision(filter, MBS_WRITER_JOINT_CHANNELS, MBS_WRITER_VISUAL_CHANNELS, agent->setup.config.vision,
                              8, false);
    MBS_TRY(mbs_filter_step(filter, error));
    mbs_writer_record(agent, &self->observer);
    mbs_agent_append_row(agent, "actor_units", self->actor.units,
                         self->actor_units[agent->steps % MBS_WRITER_BUFFER_STEPS]);
    agent->progress = (double)agent->steps / agent->setup.config.observing.steps;
    return MBS_OK;
}

static void finalize_run(mbs_agent *agent, void *state) {
    const size_t units = ((observing *)state)->actor.units;
    const int64_t rows = (int64_t)mbs_agent_find_series(agent, "units")->rows - BURN_IN_STEPS;
    double minimum = NAN;
    double maximum = NAN;
    double peak = NAN;
    double agreement = 0;
    for (size_t i = 0; i < units && rows > 0; i++) {
        const double r = mbs_agent_correlate(mbs_agent_row(agent, "units", -rows) + i,
                                             mbs_agent_row(agent, "actor_units", -rows) + i, units, (size_t)rows);
        minimum = fmin(minimum, r);
        maximum = fmax(maximum, r);
    }
    for (int64_t row = -rows; row < 0; row++) {
        agreement += mbs_vector_find_argmax(mbs_agent_row(agent, "units", row), units) ==
                     mbs_vector_find_argmax(mbs_agent_row(agent, "actor_units", row), units);
        peak = fmax(peak, mbs_agent_row(agent, "prediction_error", row)[1]);
    }
    mbs_agent_add_measure(agent, "least_correlation", minimum);
    mbs_agent_add_measure(agent, "most_correlation", maximum);
    mbs_agent_add_measure(agent, "peak_error", peak);
    agreement = mbs_agent_add_measure(agent, "agreement", rows > 0 ? agreement / (double)rows : NAN);
    if (isnan(minimum)) {
        mbs_agent_set_headline(agent, "The run was too short to compare observation with action.");
        mbs_agent_append_detail(agent, "The comparison starts after step %d.", BURN_IN_STEPS);
        return;
    }
    mbs_agent_set_headline(agent, "The observer's units %s the writer's.",
                           minimum > 0.9 ? "mirrored" : "did not mirror");
    mbs_agent_append_detail(agent,
                            "After step %d each unit correlated at %.3f to %.3f with its time series during writing, "
                            "and the dominant unit agreed on %.0f%% of steps. The largest visual prediction error was "
                            "%.2g standard deviations. The observer has the writer's generative model, without "
                            "proprioception or action.",
                            BURN_IN_STEPS, minimum, maximum, 100 * agreement, peak);
}

const mbs_agent_kind mbs_observing_agent = {
    .name = "observing",
    .summary = "Action observation with the model that writes",
    .credit = "after SPM's ADEM_observe",
    .table = (const mbs_param_group[]){{mbs_observing_params}, {mbs_vision_params}, {}},
    .creation_only_keys = (const char *const[]){nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(observing),
                                  .init = init_state,
                                  .destroy = free_state,
                                  .step = run_step,
                                  .finalize = finalize_run},
};
