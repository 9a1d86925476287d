// Reaching: the generative model predicts that a lit target attracts the hand, and action fulfils
// the prediction.
#include "agents/demos/arm.h"

// The causes are the target's position and brightness. The senses are the two joint angles, the
// causes and the hand's position.
constexpr int CAUSES = 3;
constexpr int JOINT_CHANNELS = 2;
constexpr int SENSES = 7;
constexpr int PULSE_STEP = 32;

static const char *const cue_names[] = {"pulse", "on", "off", nullptr};

const mbs_param mbs_reaching_params[] = {
    {"reaching.steps", MBS_AGENT_PARAM(INT, reaching.steps), 128, 1, 1e5, "Number of steps"},
    {"reaching.target_x", MBS_AGENT_PARAM(REAL, reaching.target_x), 0.6, -2, 2,
     "The target's x coordinate; the shoulder is at 0, 0 and each limb has length 1"},
    {"reaching.target_y", MBS_AGENT_PARAM(REAL, reaching.target_y), 0.6, -2, 2, "The target's y coordinate"},
    {"reaching.cue", MBS_AGENT_PARAM(CHOICE, reaching.cue), MBS_CUE_PULSE, 0, 0,
     "When the target is lit: around step 32, always or never", cue_names},
    {"reaching.load", MBS_AGENT_PARAM(REAL, reaching.load), 0, -2, 2,
     "An elbow torque that is absent from the agent's model", nullptr, -1, 1},
    {},
};

static void generate_causes(void *context, int64_t step, double *cause) {
    const mbs_agent_config *config = context;
    const double delay = (double)(step - PULSE_STEP);
    cause[0] = config->reaching.target_x;
    cause[1] = config->reaching.target_y;
    cause[2] = config->reaching.cue == MBS_CUE_PULSE ? exp(-delay * delay / 64) : config->reaching.cue == MBS_CUE_ON;
}

static void compute_sensation(const mbs_filter_point *point) {
    double joints[4];
    mbs_arm_compute_joints(point->state, joints);
    mbs_vector_copy(point->sensation, point->state, JOINT_CHANNELS);
    mbs_vector_copy(point->sensation + JOINT_CHANNELS, point->cause, CAUSES);
    mbs_vector_copy(point->sensation + JOINT_CHANNELS + CAUSES, joints + 2, 2);
}

static void evaluate_world(void *context, const mbs_filter_point *point) {
    const double load = ((const mbs_agent_config *)context)->reaching.load;
    mbs_arm_compute_flow(point->state, (const double[]){point->action[0], point->action[1] + load}, point->flow);
    compute_sensation(point);
}

static void evaluate_model(void *, const mbs_filter_point *point) {
    mbs_arm_compute_model_flow(point->state, point->cause, 2 * point->cause[2], 0, point->flow);
    compute_sensation(point);
}

static mbs_status init_state(mbs_agent *agent, void *, mbs_error *error) {
    const mbs_filter_model model = {
        MBS_ARM_STATES,      CAUSES, 2, SENSES, MBS_ARM_STATES, CAUSES, evaluate_world, evaluate_model, generate_causes,
        &agent->setup.config};
    MBS_TRY(mbs_filter_create(&model, &agent->work->filter, error));
    mbs_filter *filter = agent->work->filter;
    mbs_arm_init_filter(filter);
    mbs_vector_fill(filter->cause_precision, CAUSES, 1);
    generate_causes(model.context, 1, filter->belief + MBS_ARM_STATES);
    return MBS_OK;
}

static mbs_status run_step(mbs_agent *agent, void *, mbs_error *error) {
    const mbs_agent_config *config = &agent->setup.config;
    mbs_filter *filter = agent->work->filter;
    mbs_set_sensory_precision(filter, 0, JOINT_CHANNELS, config->proprioception, 8, true);
    mbs_set_sensory_precision(filter, JOINT_CHANNELS, SENSES - JOINT_CHANNELS, config->vision, 8, true);
    MBS_TRY(mbs_filter_step(filter, error));
    mbs_arm_record(agent, filter, JOINT_CHANNELS);
    const double *target = filter->sensation + JOINT_CHANNELS;
    const double *hand = target + CAUSES;
    mbs_agent_append_row(agent, "target", CAUSES, target);
    mbs_agent_append_row(agent, "believed_target", CAUSES, filter->belief + MBS_ARM_STATES);
    mbs_agent_append_value(agent, "distance", hypot(hand[0] - target[0], hand[1] - target[1]));
    agent->progress = (double)agent->steps / config->reaching.steps;
    return MBS_OK;
}

static void handle_touch(mbs_agent *agent, void *, double x, double y, bool) {
    mbs_agent_config *config = &agent->setup.config;
    config->reaching.target_x = fmax(-2, fmin(x, 2));
    config->reaching.target_y = fmax(-2, fmin(y, 2));
    config->reaching.cue = MBS_CUE_ON;
}

static void finalize_run(mbs_agent *agent, void *) {
    const mbs_agent_series *distance = mbs_agent_find_series(agent, "distance");
    size_t best = 0;
    for (size_t i = 0; i < distance->rows; i++) {
        best = distance->values[i] < distance->values[best] ? i : best;
    }
    const double closest = mbs_agent_add_measure(agent, "closest", distance->values[best]);
    const double last = mbs_agent_add_measure(agent, "final_distance", distance->values[distance->rows - 1]);
    mbs_agent_add_measure(agent, "closest_step", (double)best + 1);
    mbs_agent_set_headline(agent, "The hand %s the target.", closest < 0.05 ? "reached" : "did not reach");
    mbs_agent_append_detail(agent,
                            "The distance was %.2f limb lengths at the start, reached a minimum of %.4f at step %zu, "
                            "and was %.4f at the end. The agent has no planner or cost function: its model predicts "
                            "that a lit target attracts the hand, and its torques minimise the prediction errors.",
                            distance->values[0], closest, best + 1, last);
}

const mbs_agent_kind mbs_reaching_agent = {
    .name = "reaching",
    .summary = "An arm reaches a target by active inference",
    .credit = "after SPM's ADEM_reaching",
    .table = (const mbs_param_group[]){{mbs_reaching_params}, {mbs_vision_params}, {mbs_proprioception_params}, {}},
    .creation_only_keys = (const char *const[]){nullptr},
    .ops = &(const mbs_agent_ops){.init = init_state,

                                  .step = run_step,
                                  .finalize = finalize_run,
                                  .touch = handle_touch},
};
