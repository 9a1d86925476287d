// Writing: a sequence of hidden states guides the hand through a letter.
#include "agents/demos/writer.h"

static const char *const sequence_names[] = {"cycle", "switching", nullptr};

const mbs_param mbs_writing_params[] = {
    {"writing.steps", MBS_AGENT_PARAM(INT, writing.steps), 256, 1, 1e5, "Number of steps"},
    {"writing.sequence", MBS_AGENT_PARAM(CHOICE, writing.sequence), MBS_SEQUENCE_CYCLE, 0, 0,
     "A heteroclinic cycle of six units, or eight that switch as the hand arrives", sequence_names},
    {},
};

static mbs_status init_state(mbs_agent *agent, void *state, mbs_error *error) {
    return mbs_writer_init(state, agent->setup.config.writing.sequence, error);
}

static void free_state(void *state) {
    mbs_filter_destroy(((mbs_writer *)state)->filter);
}

static mbs_status run_step(mbs_agent *agent, void *state, mbs_error *error) {
    const mbs_agent_config *config = &agent->setup.config;
    mbs_writer *writer = state;
    MBS_TRY(mbs_writer_step(writer, config->proprioception, config->vision, error));
    mbs_writer_record(agent, writer);
    agent->progress = (double)agent->steps / config->writing.steps;
    return MBS_OK;
}

static mbs_status refresh_series(mbs_agent *agent, void *state, mbs_error *) {
    const mbs_writer *writer = state;
    mbs_agent_set_series(agent, "points", writer->units, 2, (const double *)writer->points);
    return MBS_OK;
}

static void handle_touch(mbs_agent *, void *state, double x, double y, bool is_drag) {
    mbs_writer *writer = state;
    double negative_distance[MBS_WRITER_MAX_UNITS] = {};
    for (size_t i = 0; i < writer->units; i++) {
        negative_distance[i] = -hypot(writer->points[i][0] - x, writer->points[i][1] - y);
    }
    writer->dragged_point = is_drag ? writer->dragged_point : mbs_vector_find_argmax(negative_distance, writer->units);
    const double scale = fmin(1, 1.9 / hypot(x, y));
    writer->points[writer->dragged_point][0] = x * scale;
    writer->points[writer->dragged_point][1] = y * scale;
}

static void finalize_run(mbs_agent *agent, void *state) {
    const mbs_writer *writer = state;
    const mbs_agent_series *leader = mbs_agent_find_series(agent, "leader");
    const mbs_agent_series *hand = mbs_agent_find_series(agent, "hand");
    size_t transition_count = 0;
    size_t cycle_count = 0;
    size_t first_cycle_step = 0;
    size_t last_cycle_step = 0;
    double length = 0;
    for (size_t i = 1; i < leader->rows; i++) {
        const double *position = hand->values + 2 * i;
        length += hypot(position[0] - position[-2], position[1] - position[-1]);
        transition_count += leader->values[i] != leader->values[i - 1];
        if (leader->values[i] == 2 && leader->values[i - 1] != 2) {
            first_cycle_step = cycle_count++ == 0 ? i : first_cycle_step;
            last_cycle_step = i;
        }
    }
    mbs_agent_add_measure(agent, "handovers", (double)transition_count);
    mbs_agent_add_measure(agent, "stroke_length", length);
    mbs_agent_set_headline(agent, "The dominant unit changed %zu times among %zu units, and the hand %s.",
                           transition_count, writer->units, length > 0.05 ? "wrote" : "stayed still");
    mbs_agent_append_detail(agent,
                            "Each unit encodes an attractor point for the hand in the generative "
                            "model. The hand travelled %.2f limb lengths.",
                            length);
    const double period =
        cycle_count > 1 ? (double)(last_cycle_step - first_cycle_step) / (double)(cycle_count - 1) : NAN;
    if (isfinite(mbs_agent_add_measure(agent, "period", period))) {
        mbs_agent_append_detail(agent, " The period of the cycle was %.0f steps.", period);
    }
}

const mbs_agent_kind mbs_writing_agent = {
    .name = "writing",
    .summary = "A cycle of hidden states generates handwriting",
    .credit = "after SPM's ADEM_observe and ADEM_writing",
    .table = (const mbs_param_group[]){{mbs_writing_params}, {mbs_vision_params}, {mbs_proprioception_params}, {}},
    .creation_only_keys = (const char *const[]){"writing.sequence", nullptr},
    .ops = &(const mbs_agent_ops){.state_size = sizeof(mbs_writer),
                                  .init = init_state,
                                  .destroy = free_state,

                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .refresh = refresh_series,
                                  .touch = handle_touch},
};
