#include "agents/demos/arm.h"

void mbs_arm_compute_joints(const double *state, double joints[4]) {
    joints[0] = cos(state[0]);
    joints[1] = sin(state[0]);
    joints[2] = joints[0] - cos(state[0] + state[1]);
    joints[3] = joints[1] - sin(state[0] + state[1]);
}

static void compute_dynamics(const double *state, const double torque[2], double rest_stiffness, double *flow) {
    flow[0] = state[2];
    flow[1] = state[3];
    flow[2] = (torque[0] - 8 * state[2] - rest_stiffness * (state[0] - M_PI_2)) / 4;
    flow[3] = (torque[1] - 4 * state[3] - rest_stiffness * (state[1] - M_PI_2)) / 2;
}

void mbs_arm_compute_flow(const double *state, const double torque[2], double *flow) {
    compute_dynamics(state, torque, 0.25, flow);
}

static double cross_product(const double *p, const double *q) {
    return p[0] * q[1] - p[1] * q[0];
}

void mbs_arm_compute_model_flow(const double *state, const double point[2], double stiffness, double rest_stiffness,
                                double *flow) {
    double joints[4];
    mbs_arm_compute_joints(state, joints);
    const double forearm[] = {joints[2] - joints[0], joints[3] - joints[1]};
    const double force[] = {stiffness * (point[0] - joints[2]), stiffness * (point[1] - joints[3])};
    const double torque[] = {mbs_vector_dot(force, forearm, 2) * cross_product(joints, forearm),
                             cross_product(forearm, force)};
    compute_dynamics(state, torque, rest_stiffness, flow);
}

void mbs_arm_init_filter(mbs_filter *filter) {
    mbs_vector_fill(filter->world, 2, M_PI_2);
    mbs_vector_fill(filter->belief, 2, M_PI_2);
    mbs_vector_fill(filter->motion_precision, filter->model.states, exp(8));
}

void mbs_set_sensory_precision(mbs_filter *filter, size_t first, size_t count, mbs_switch enabled, double log_precision,
                               bool drives_action) {
    const double precision = exp(enabled == MBS_ON ? log_precision : -8);
    mbs_vector_fill(filter->sense_precision + first, count, precision);
    mbs_vector_fill(filter->action_gain + first, count, enabled == MBS_ON && drives_action ? precision : 0);
}

void mbs_arm_record(mbs_agent *agent, const mbs_filter *filter, size_t joint_channel_count) {
    double joints[4];
    mbs_arm_compute_joints(filter->world, joints);
    mbs_agent_append_row(agent, "hand", 2, joints + 2);
    mbs_agent_append_row(agent, "angles", 2, filter->world);
    mbs_arm_compute_joints(filter->belief, joints);
    mbs_agent_append_row(agent, "believed_hand", 2, joints + 2);
    mbs_agent_append_row(agent, "believed_angles", 2, filter->belief);
    mbs_agent_append_row(agent, "action", 2, filter->action);
    const double errors[] = {
        mbs_filter_get_error_norm(filter, 0, joint_channel_count),
        mbs_filter_get_error_norm(filter, joint_channel_count, filter->model.senses - joint_channel_count)};
    mbs_agent_append_row(agent, "prediction_error", 2, errors);
    mbs_agent_append_row(agent, "sensory_precision", 2,
                         (const double[]){filter->sense_precision[0], filter->sense_precision[joint_channel_count]});
    mbs_agent_append_value(agent, "free_energy", filter->free_energy);
}
