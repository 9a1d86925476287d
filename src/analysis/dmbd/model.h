// The variational posterior of the switching model, and its coordinate updates.
//
// The latent x has three blocks, and u = (x, 1). x[t] = A u[t − 1] + noise, with diagonal precision
// λ. In role k, an element shows y ~ N(C_k v, Λ_k⁻¹), where v is the role's block of x and the constant.
#pragma once

#include "analysis/dmbd/dmbd.h"
#include "core/random.h"

constexpr size_t MBS_DMBD_MAX_ROLES = MBS_DMBD_BLOCK_COUNT * MBS_DMBD_MAX_BLOCK_ROLES;
constexpr size_t MBS_DMBD_MAX_U = MBS_DMBD_BLOCK_COUNT * MBS_DMBD_MAX_LATENTS + 1;
constexpr size_t MBS_DMBD_MAX_V = MBS_DMBD_MAX_LATENTS + 1;

// Standardised observations.
typedef struct mbs_dmbd_data {
    size_t frame_count, element_count, state_count;
    double *values; // [frame][state][element]
    bool *is_start; // whether each frame starts a recording; true at index frame_count
} mbs_dmbd_data;

// Matrices are row-major and contiguous at their actual size.
typedef struct mbs_dmbd_emission {
    double precision[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_STATES]; // E[Λ]
    double linear[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_V];         // E[Λ C]
    double quadratic[MBS_DMBD_MAX_V * MBS_DMBD_MAX_V];           // E[Cᵀ Λ C]
    double log_normalizer;
    double scatter[MBS_DMBD_MAX_STATES * MBS_DMBD_MAX_STATES]; // Σ γ y yᵀ, in the lower triangle
} mbs_dmbd_emission;

typedef struct mbs_dmbd_model {
    const mbs_dmbd_data *data;
    size_t block_size, latent_count, roles_per_block, role_count;
    bool masks_dynamics, masks_transitions; // whether the internal and external blocks are separated

    // The parameters' expectations.
    mbs_dmbd_emission *emissions;
    double noise_precision[MBS_DMBD_MAX_U];                     // E[λ]
    double weighted_dynamics[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U];  // E[λ A]
    double dynamics_quadratic[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U]; // E[Aᵀ λ A]
    double dynamics_log_normalizer;
    double transitions[(MBS_DMBD_MAX_ROLES + 1) * MBS_DMBD_MAX_ROLES]; // exp E[log P]; the last row is for first roles

    // The roles' posterior γ and its sufficient statistics.
    double *probabilities, *likelihoods; // [frame][role][element]
    double *role_sums;                   // [frame][role]: Σ γ y over the elements, then Σ γ
    double transition_counts[(MBS_DMBD_MAX_ROLES + 1) * MBS_DMBD_MAX_ROLES];

    // The latents' posterior and its sufficient statistics.
    double *moments;                                     // [frame]: E[u uᵀ]
    double lag_moments[MBS_DMBD_MAX_U * MBS_DMBD_MAX_U]; // Σ E[u[t] u[t − 1]ᵀ]

    double *gains, *workspace;
    double bound, max_bound_decrease;
    mbs_arena arena;
} mbs_dmbd_model;

// The index in u of entry `index` of a role's v.
static inline size_t mbs_dmbd_get_latent_index(const mbs_dmbd_model *model, size_t role, size_t index) {
    return index < model->block_size ? role / model->roles_per_block * model->block_size + index : model->latent_count;
}

// Whether one block is internal and the other external.
static inline bool mbs_dmbd_are_separated(size_t first_block, size_t second_block) {
    return first_block != second_block && first_block + second_block == MBS_DMBD_INTERNAL + MBS_DMBD_EXTERNAL;
}

static inline double *mbs_dmbd_get_moments(const mbs_dmbd_model *model, size_t frame) {
    return model->moments + frame * (model->latent_count + 1) * (model->latent_count + 1);
}

static inline double *mbs_dmbd_get_role_sums(const mbs_dmbd_model *model, size_t frame, size_t role) {
    return model->role_sums + (frame * model->role_count + role) * (model->data->state_count + 1);
}

// parameters.c

// Returns the divergence of the parameters' posterior from their prior.
double mbs_dmbd_update_parameters(mbs_dmbd_model *model);

// Sets the parameters to their priors, with small random loadings and transition counts. The model's
// statistics must be zero.
void mbs_dmbd_randomize_parameters(mbs_dmbd_model *model, mbs_random *random);

// roles.c

// Runs forward–backward for every element. Returns the log normaliser, minus the part of the expected
// log likelihood that depends on the latents; the rest of it cancels in the bound.
double mbs_dmbd_update_roles(mbs_dmbd_model *model);

// Recomputes the roles' statistics from `probabilities`, treating frames as independent.
void mbs_dmbd_summarize_roles(mbs_dmbd_model *model);

// latents.c

// Runs a Kalman smoother in information form. Returns the log normaliser of the terms that depend on
// the latents.
double mbs_dmbd_update_latents(mbs_dmbd_model *model);

// Sets the latents' posterior to independent frames with the given variance, and the means
// [frame][latent] that are in `gains`.
void mbs_dmbd_set_latents(mbs_dmbd_model *model, double variance);

// model.c

// Free model->arena even on failure.
mbs_status mbs_dmbd_model_create(const mbs_dmbd_data *data, const mbs_dmbd_config *config, mbs_dmbd_model *model,
                                 mbs_error *error);

// Starts a new model, without masks, from random values.
void mbs_dmbd_start_randomly(mbs_dmbd_model *model, mbs_random *random);

// Starts a new model, with both masks, from another's role probabilities. The roles of
// `blanket_block` become the blanket.
mbs_status mbs_dmbd_start_from_roles(mbs_dmbd_model *model, const double *probabilities, size_t blanket_block,
                                     mbs_error *error);

// Updates every factor once, and returns the increase of the bound.
double mbs_dmbd_iterate(mbs_dmbd_model *model);
