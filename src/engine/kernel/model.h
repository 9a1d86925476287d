// Friston's equations, for a vector of particles. The tests compare them with model/friston.txt.
//
// Use only +, -, *, /, scalar_sqrt and scalar_exp: they give the same bits on every processor.
#pragma once

#include "engine/engine.h"
#include "engine/kernel/vector.h"

// e^x to a relative error of 2e-7 near 0, saturating beyond |x| = 80.
INLINE vfloat scalar_exp(vfloat x) {
    const float rounding_bias = 0x1.8p23F;
    x = clamp_min(clamp_max(x, 80.0F), -80.0F) * 1.44269504F;
    const vfloat biased_exponent = x + rounding_bias;
    const vfloat f = x - (biased_exponent - rounding_bias);
    const vfloat f2 = f * f;
    const vfloat power = (1.0F + f * 0.693146978F) +
                         f2 * ((0.24022242F + f * 0.0555073377F) + f2 * (0.00967151754F + f * 0.00132647352F));
    return (vfloat)((vuint)power + ((vuint)biased_exponent << 23));
}

// Two particles within interaction range. Every field is symmetric in the two.
typedef struct pair_input {
    vfloat distance2;
    vfloat mismatch; // |q_c,i - q_c,j|
    vfloat q3_sum;   // q3_i + q3_j
} pair_input;

// The force on a particle as a multiple of the vector to its neighbour, so a positive result attracts.
INLINE vfloat evaluate_force_law(const mbs_soup_config *config, pair_input pair) {
    vfloat affinity = broadcast_float(1.0F);
    if (config->decay != 0) {
        affinity = scalar_exp(-(float)config->decay * pair.mismatch);
    }
    const vfloat bond = (float)config->gain * affinity - (float)config->offset;
    vfloat repulsion = 1.0F / scalar_sqrt(pair.distance2);
    if (config->swell != 0) {
        repulsion *= scalar_exp((float)config->swell * (pair.q3_sum * (1.0F / 18) - 3.0F));
    }
    return (bond - repulsion) * (1.0F / pair.distance2);
}

// A particle's sums over its neighbours.
typedef struct neighbour_sums {
    vfloat force[2];
    vfloat q[3], count; // over open neighbours only
} neighbour_sums;

// The Lorenz system with neighbour coupling, before multiplication by the particle's rate.
INLINE void compute_reaction(const mbs_kernel_params *params, const vfloat q[3], const neighbour_sums *sum,
                             vfloat base_rayleigh, vfloat derivative[3]) {
    const vfloat *s = sum->q;
    vfloat u1 = q[0];
    vfloat u2 = q[1];
    vfloat u3 = q[2];
    vfloat rayleigh = base_rayleigh;
    if (params->has_mixing) {
        u1 += params->mix * s[0];
        u2 += params->mix * s[1];
        u3 += params->mix * s[2];
        rayleigh += params->rayleigh * s[0];
    }
    derivative[0] = params->sigma * (u2 - u1);
    derivative[1] = (rayleigh - u3) * u1 - u2;
    derivative[2] = u1 * u2 - params->beta * u3;
    if (params->has_drive) {
        derivative[0] += params->drive1 * s[0];
        derivative[1] += params->drive23 * s[1];
        derivative[2] += params->drive23 * s[2];
    }
    if (params->has_diffusion) {
#pragma GCC unroll 3
        for (size_t c = 0; c < 3; c++) {
            derivative[c] += params->diffusion * (s[c] - sum->count * q[c]);
        }
    }
}

INLINE vfloat compute_acceleration(const mbs_kernel_params *params, vfloat force, vfloat velocity, vfloat position) {
    return 32.0F * force - (params->friction * velocity + params->well * position);
}

// The factor m in dx/dt = m v.
INLINE vfloat compute_mobility(const mbs_kernel_params *params, vfloat q3) {
    return 1.0F + params->motility * q3;
}
