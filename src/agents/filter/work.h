// The filter's private state. A quantity "in orders" is in generalised coordinates: stacked with
// its time derivatives.
#pragma once

#include "core/arena.h"
#include "mbsoup/agent.h"

constexpr int MBS_ORDERS = 5;
constexpr int MBS_CAUSE_ORDERS = 3;

// The precision among the orders of smooth noise, whose autocorrelation is exp(-h^2).
extern const double mbs_order_precision[MBS_ORDERS][MBS_ORDERS];

// The value and Jacobian of a set of equations at one point.
typedef struct mbs_linearisation {
    size_t inputs, outputs;
    double *value;
    double *jacobian; // [input][output]
    double *perturbed;
} mbs_linearisation;

typedef struct mbs_filter_work {
    mbs_arena arena;
    size_t belief_size; // in orders
    size_t agent_size;  // the agent block: beliefs, then actions
    size_t source_size; // X, then c
    bool has_increment; // `increment` is yet to be applied

    mbs_linearisation world; // (X, c, a) to (F, G)
    mbs_linearisation agent; // (x, v) to (f, g, eta - v)
    double *world_inputs;    // (X, c, a) in orders
    double *sensation;       // in orders
    double *belief;          // in orders; see mbs_get_order_offset
    double *error;           // of the agent's outputs, in orders
    double *precision, *weighted;
    double *past_actions; // two steps ago, then one
    double *samples;      // of c or a, at five steps

    double *weighted_jacobian, *gram;
    double *curvature, *cholesky; // [belief][belief]

    double *action_jacobian; // d sensation / d action: [action][order][sense]
    double *gain;            // from sensory error to the agent block: [row][order][sense]
    double *drift;           // of the agent block at the start of the step
    double *steady_drive;    // the sensations' motion, through the gain
    double *source_drive;    // the same per source: [row][order - 1][source]
    double *world_inverse;   // of I - shift dF/dX
    double *agent_inverse;   // of I - shift (the agent block's Jacobian)
    double *increment;       // 1, the sources in orders, the drive, the agent block
    double *scratch, *temporary;
    int *pivots;
} mbs_filter_work;

// Returns the offset of an order in the belief. Low orders hold x and v, the others only x.
static inline size_t mbs_get_order_offset(const mbs_filter_model *model, size_t order) {
    return order * model->states + (order < MBS_CAUSE_ORDERS ? order : MBS_CAUSE_ORDERS) * model->causes;
}

static inline size_t mbs_get_order_size(const mbs_filter_model *model, size_t order) {
    return mbs_get_order_offset(model, order + 1) - mbs_get_order_offset(model, order);
}

static inline size_t mbs_get_increment_size(const mbs_filter_work *work) {
    return 1 + MBS_ORDERS * work->source_size + 2 * work->agent_size;
}

// perceive.c

// Sets the world's and the sensations' higher orders.
void mbs_filter_sense(mbs_filter *filter);

// Sets the errors, the curvature, the free energy and the beliefs' drift.
void mbs_filter_perceive(mbs_filter *filter);

// advance.c

// Computes the increment of the next step. Returns false if it is not finite.
bool mbs_filter_compute_increment(mbs_filter *filter);

void mbs_filter_apply_increment(mbs_filter *filter);
