// Flow at a non-equilibrium steady state in two dimensions. The density p, a curved Gaussian, is
// stationary under dx/dt = (Γ + Q) ∇ln p with noise of covariance 2Γ. Γ gives the gradient flow,
// which balances diffusion, and the antisymmetric Q gives the solenoidal flow.
#pragma once

#include "mbsoup/core.h"

#include <stdint.h>

// mbs_flow_params describes each field.
typedef struct mbs_flow_config {
    double gradient, noise, circulation, bend;
} mbs_flow_config;

// The parameter table of the section `flow`.
extern const mbs_param_group mbs_flow_params[];

// −ln p at a point (x, y).
double mbs_flow_compute_surprisal(const mbs_flow_config *config, const double point[2]);

// The mean surprisal under p.
double mbs_flow_compute_entropy(void);

// The gradient and solenoidal components of a velocity.
typedef struct mbs_flow_velocity {
    double gradient[2], circulation[2];
} mbs_flow_velocity;

mbs_flow_velocity mbs_flow_compute_velocity(const mbs_flow_config *config, const double point[2]);

// Writes `count` points sampled from p.
void mbs_flow_sample(const mbs_flow_config *config, uint64_t seed, size_t count, double *points);

// Advances `points` by one frame, 1/30 of a time unit. `seed` and `frame` determine the noise.
void mbs_flow_advance(const mbs_flow_config *config, uint64_t seed, uint64_t frame, size_t count, double *points);
