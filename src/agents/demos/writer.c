#include "agents/demos/writer.h"

constexpr int CYCLE_UNITS = 6;

static const double cycle_points[][2] = {{1, 1}, {1.1, 1.2}, {1, 0.4}, {1, 1}, {1.4, 0.9}, {0.9, 1}};
static const double switching_points[][2] = {{1, 1},     {1.1, 1.2}, {1, 0.4},   {1, 1},
                                             {1.2, 0.9}, {1, 0.7},   {0.9, 0.8}, {1.3, 1}};

static void compute_sensation(const mbs_filter_point *point) {
    mbs_vector_copy(point->sensation, point->state, MBS_WRITER_JOINT_CHANNELS);
    mbs_arm_compute_joints(point->state, point->sensation + MBS_WRITER_JOINT_CHANNELS);
}

static void generate_causes(void *context, int64_t step, double *cause) {
    mbs_vector_copy(cause, ((const mbs_writer *)context)->torques[step % MBS_WRITER_BUFFER_STEPS], 2);
}

static void evaluate_world(void *, const mbs_filter_point *point) {
    const double torque[] = {point->action[0] + point->cause[0], point->action[1] + point->cause[1]};
    mbs_arm_compute_flow(point->state, torque, point->flow);
    compute_sensation(point);
}

// Winnerless competition: every unit inhibits the others, but its successor least.
static void evaluate_cycle_model(void *context, const mbs_filter_point *point) {
    const mbs_writer *writer = context;
    const double *units = point->state + MBS_ARM_STATES;
    double rates[CYCLE_UNITS];
    double weights[CYCLE_UNITS];
    double total = 0;
    for (size_t i = 0; i < CYCLE_UNITS; i++) {
        total += rates[i] = 1 / (1 + exp(-units[i]));
        weights[i] = 2 * units[i];
    }
    mbs_apply_softmax(weights, CYCLE_UNITS);
    double goal[2] = {};
    for (size_t i = 0; i < CYCLE_UNITS; i++) {
        const double lead = rates[(i + CYCLE_UNITS - 1) % CYCLE_UNITS] - rates[(i + 1) % CYCLE_UNITS];
        point->flow[MBS_ARM_STATES + i] = 0.8 * (1 - units[i] / 8 - (total - rates[i]) + lead / 2);
        mbs_vector_add_scaled(goal, weights[i], writer->points[i], 2);
    }
    mbs_arm_compute_model_flow(point->state, goal, 0.5, 1.0 / 16, point->flow);
    compute_sensation(point);
}

// The dominant unit passes its activity to the next once the hand is near its point.
static void evaluate_switching_model(void *context, const mbs_filter_point *point) {
    const mbs_writer *writer = context;
    const double *units = point->state + MBS_ARM_STATES;
    const size_t leader = mbs_vector_find_argmax(units, writer->units);
    const double *goal = writer->points[leader];
    compute_sensation(point);
    const double *hand = point->sensation + MBS_WRITER_JOINT_CHANNELS + 2;
    const bool arrived = hypot(hand[0] - goal[0], hand[1] - goal[1]) < 0.125;
    double total = 0;
    for (size_t i = 0; i < writer->units; i++) {
        total += units[i];
    }
    for (size_t i = 0; i < writer->units; i++) {
        const double transfer = (i == leader + 1) / 16.0 - (i == leader);
        point->flow[MBS_ARM_STATES + i] = (6 * arrived * transfer - total) / 4;
    }
    mbs_arm_compute_model_flow(point->state, goal, 2, 0, point->flow);
}

mbs_status mbs_writer_init(mbs_writer *writer, mbs_sequence sequence, mbs_error *error) {
    const bool cycle = sequence == MBS_SEQUENCE_CYCLE;
    *writer = (mbs_writer){sequence, cycle ? CYCLE_UNITS : MBS_WRITER_MAX_UNITS};
    memcpy(writer->points, cycle ? cycle_points : switching_points, writer->units * sizeof writer->points[0]);
    const mbs_filter_model model = {.world_states = MBS_ARM_STATES,
                                    .world_causes = 2,
                                    .actions = 2,
                                    .senses = MBS_WRITER_JOINT_CHANNELS + MBS_WRITER_VISUAL_CHANNELS,
                                    .states = MBS_ARM_STATES + writer->units,
                                    .world = evaluate_world,
                                    .agent = cycle ? evaluate_cycle_model : evaluate_switching_model,
                                    .script = generate_causes,
                                    .context = writer};
    MBS_TRY(mbs_filter_create(&model, &writer->filter, error));
    mbs_arm_init_filter(writer->filter);
    for (size_t i = 0; i < writer->units; i++) {
        mbs_writer_get_units(writer)[i] = !cycle ? -(double)(i + 1) / 64 : i == 0 ? -1 : -4;
    }
    return MBS_OK;
}

mbs_status mbs_writer_step(mbs_writer *writer, mbs_switch proprioception, mbs_switch vision, mbs_error *error) {
    const double precision = writer->sequence == MBS_SEQUENCE_CYCLE ? 4 : 8;
    mbs_set_sensory_precision(writer->filter, 0, MBS_WRITER_JOINT_CHANNELS, proprioception, precision, true);
    mbs_set_sensory_precision(writer->filter, MBS_WRITER_JOINT_CHANNELS, MBS_WRITER_VISUAL_CHANNELS, vision, precision,
                              false);
    return mbs_filter_step(writer->filter, error);
}

void mbs_writer_record(mbs_agent *agent, const mbs_writer *writer) {
    const double *units = mbs_writer_get_units(writer);
    mbs_arm_record(agent, writer->filter, MBS_WRITER_JOINT_CHANNELS);
    mbs_agent_append_row(agent, "units", writer->units, units);
    mbs_agent_append_value(agent, "leader", (double)mbs_vector_find_argmax(units, writer->units) + 1);
}
