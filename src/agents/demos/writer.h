// An arm whose hand is attracted to successive points by a sequence of hidden units. The same
// generative model produces and recognises writing.
#pragma once

#include "agents/demos/arm.h"

// Proprioception senses the arm's state, and vision the elbow and the hand.
constexpr int MBS_WRITER_JOINT_CHANNELS = 4;
constexpr int MBS_WRITER_VISUAL_CHANNELS = 4;
constexpr int MBS_WRITER_MAX_UNITS = 8;
constexpr int MBS_WRITER_BUFFER_STEPS = 5;

typedef struct mbs_writer {
    mbs_sequence sequence;
    size_t units;
    double points[MBS_WRITER_MAX_UNITS][2];
    double torques[MBS_WRITER_BUFFER_STEPS][2]; // external; a ring buffer indexed by step
    size_t dragged_point;                       // the index of the point under the pointer
    mbs_filter *filter;
} mbs_writer;

// `writer` must not be moved afterwards. The caller destroys its filter.
mbs_status mbs_writer_init(mbs_writer *writer, mbs_sequence sequence, mbs_error *error);

// Takes one step with action enabled.
mbs_status mbs_writer_step(mbs_writer *writer, mbs_switch proprioception, mbs_switch vision, mbs_error *error);

static inline double *mbs_writer_get_units(const mbs_writer *writer) {
    return writer->filter->belief + MBS_ARM_STATES;
}

// Records the arm, the units, and the 1-based index of the dominant unit.
void mbs_writer_record(mbs_agent *agent, const mbs_writer *writer);
