// The planner's private state. "Marginals" are one belief per factor, concatenated.
#pragma once

#include "core/arena.h"
#include "mbsoup/agent.h"

typedef struct mbs_planner_work {
    mbs_arena arena;
    size_t marginal_size;
    size_t offset[MBS_DISCRETE_MAX_PARTS]; // of each factor among the marginals
    int32_t *outcomes;                     // [step][modality]
    uint32_t *actions;                     // between the steps

    double *likelihood;                      // of joint outcomes: [outcome][state]
    double *ambiguity, *preference;          // of each state
    double *novelty[MBS_DISCRETE_MAX_PARTS]; // of each modality's A

    // SPM's scheme keeps a history for each policy, and the plain one a single history.
    double *histories;                        // [policy][step][marginal]
    double *observed_likelihood;              // the outcomes' likelihood: [step][state]
    double *backward[MBS_DISCRETE_MAX_PARTS]; // each B, transposed and normalised
    double *policy_prior;

    double *joint, *probabilities, *message, *evidence; // scratch
} mbs_planner_work;

static inline double *mbs_planner_get_history(const mbs_planner *planner, size_t policy, size_t step) {
    return planner->work->histories + (policy * planner->model->shape.steps + step) * planner->work->marginal_size;
}

static inline bool mbs_policies_span_trial(const mbs_discrete_model *model) {
    return model->shape.depth + 1 == model->shape.steps;
}

// inference.c

// Multiplies a joint belief of `count` states by one more factor (nullptr for ones). Returns its
// size.
size_t mbs_joint_extend(double *joint, size_t count, const double *factor, size_t size);

// value.c

// Recomputes the per-state likelihood, ambiguity, preference and novelty from the model.
void mbs_planner_tabulate(const mbs_planner *planner);

// Starts a policy's score, from its marginals at the trial's first step.
void mbs_score_begin(const mbs_planner *planner, const double *first, mbs_policy_score *score);

// Adds the expected free energy of one step, given its joint belief.
void mbs_score_add(const mbs_planner *planner, size_t step, const double *belief, mbs_policy_score *score);

// Writes the posterior over active policies; `use_evidence` includes their free energies.
void mbs_planner_infer_policies(const mbs_planner *planner, double precision, bool use_evidence, double *posterior);

// The two schemes. Given the filtered belief at the current step and its surprise, each sets the beliefs, scores,
// posterior, precision and energies.
void mbs_plan_by_filtering(mbs_planner *planner);
void mbs_plan_by_messages(mbs_planner *planner);

// learn.c

void mbs_planner_learn(const mbs_planner *planner);
