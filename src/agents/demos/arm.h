// A two-jointed arm, whose state is two angles and their velocities.
#pragma once

#include "agents/demos/demo.h"
#include "mbsoup/agent.h"

constexpr int MBS_ARM_STATES = 4;

// Writes the elbow's position, then the hand's.
void mbs_arm_compute_joints(const double *state, double joints[4]);

// The generative process: the arm under two torques.
void mbs_arm_compute_flow(const double *state, const double torque[2], double *flow);

// The generative model: one fictive spring pulls the hand to `point`, and another pulls the joints
// to their rest angles. Action realises the predicted motion.
void mbs_arm_compute_model_flow(const double *state, const double point[2], double stiffness, double rest_stiffness,
                                double *flow);

// Sets the true and the estimated arm at rest, with a high precision of motion.
void mbs_arm_init_filter(mbs_filter *filter);

// Sets the log precision of `count` channels from `first`, or -8 if not `enabled`.
void mbs_set_sensory_precision(mbs_filter *filter, size_t first, size_t count, mbs_switch enabled, double log_precision,
                               bool drives_action);

// Records a step. The first `joint_channel_count` channels are proprioceptive, the rest visual.
void mbs_arm_record(mbs_agent *agent, const mbs_filter *filter, size_t joint_channel_count);
