// Synthetic systems with known blankets, for the tests and for bench/discovery.c.
#pragma once

#include "analysis/dmbd/dmbd.h"
#include "core/random.h"
#include "numerics/linear_algebra.h"

#include <glib.h>

typedef enum wiring {
    WIRING_BLANKET, // 8 : 3 : 3 : 16 internal, active, sensory and external, with three parents each
    WIRING_INDEPENDENT,
    WIRING_DENSE,
    WIRING_RANDOM,    // three parents each
    WIRING_SYMMETRIC, // reciprocal edges between random pairs
} wiring;

typedef struct linear_system {
    uint32_t size;
    double *drift; // [target][source], with unit decay
    uint8_t *roles;
} linear_system;

static inline void free_system(linear_system *system) {
    g_free(system->drift);
    g_free(system->roles);
}

static inline double sample_weight(mbs_random *random) {
    const double magnitude = 0.3 + 0.3 * mbs_random_next_uniform(random);
    return mbs_random_next_below(random, 2) == 0 ? magnitude : -magnitude;
}

static inline void wire_row(const linear_system *system, wiring kind, size_t target, mbs_random *random) {
    const size_t size = system->size;
    double *row = system->drift + target * size;
    const mbs_role excluded = system->roles[target] <= MBS_ROLE_ACTIVE ? MBS_ROLE_EXTERNAL : MBS_ROLE_INTERNAL;
    for (size_t source = 0; source < size && kind == WIRING_DENSE; source++) {
        row[source] = 0.8 * mbs_random_next_normal(random) / sqrt((double)size);
    }
    row[target] = -1;
    for (int count = kind == WIRING_SYMMETRIC                          ? 2
                     : kind == WIRING_BLANKET || kind == WIRING_RANDOM ? 3
                                                                       : 0;
         count > 0;) {
        const size_t source = mbs_random_next_below(random, system->size);
        if (row[source] == 0 && (kind != WIRING_BLANKET || system->roles[source] != excluded)) {
            row[source] = sample_weight(random);
            system->drift[source * size + target] += kind == WIRING_SYMMETRIC ? sample_weight(random) * 0.9 : 0;
            count--;
        }
    }
}

static inline bool is_stable(const linear_system *system) {
    const size_t size = system->size;
    g_autofree double *values = g_new(double, 2 * size * (size + 1));
    const mbs_schur schur = {mbs_view_matrix(values, size, size), values + size * size, values + 2 * size * size,
                             values + size * (2 * size + 1)};
    mbs_vector_copy(values, system->drift, size * size);
    bool stable = mbs_schur_decompose(&schur, nullptr) == MBS_OK;
    for (size_t i = 0; i < size; i++) {
        stable &= schur.real[i] < -0.1;
    }
    return stable;
}

// Roles are assigned to random indices, so that no result can depend on their order.
static inline linear_system create_system(wiring kind, uint32_t size, mbs_random *random) {
    linear_system system = {size, g_new(double, (size_t)size *size), g_new(uint8_t, size)};
    g_autofree uint32_t *ranks = g_new(uint32_t, size);
    for (uint32_t i = 0; i < size; i++) {
        ranks[i] = i;
    }
    mbs_random_shuffle(random, ranks, size);
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t rank = 30 * ranks[i] / size;
        system.roles[i] = rank < 8    ? MBS_ROLE_INTERNAL
                          : rank < 11 ? MBS_ROLE_ACTIVE
                          : rank < 14 ? MBS_ROLE_SENSORY
                                      : MBS_ROLE_EXTERNAL;
    }
    do {
        mbs_vector_fill(system.drift, (size_t)size * size, 0);
        for (size_t target = 0; target < size; target++) {
            wire_row(&system, kind, target, random);
        }
    } while (!is_stable(&system));
    return system;
}

// Exact samples of the Ornstein–Uhlenbeck process with unit noise, after a transient. The transition
// and its noise covariance come from repeated doubling of a tiny step. Free with g_free.
static inline double *sample_system(const linear_system *system, double interval, size_t sample_count,
                                    mbs_random *random) {
    constexpr int DOUBLINGS = 20;
    const size_t size = system->size, transient = (size_t)(30 / interval);
    g_autofree double *matrices = g_new0(double, 3 * size * size + size);
    const mbs_matrix transition = mbs_view_matrix(matrices, size, size),
                     noise = mbs_view_matrix(matrices + size * size, size, size);
    const mbs_matrix product = mbs_view_matrix(matrices + 2 * size * size, size, size);
    mbs_vector_add_scaled(matrices, ldexp(interval, -DOUBLINGS), system->drift, size * size);
    for (size_t i = 0; i < size; i++) {
        transition.values[i * (size + 1)] += 1;
        noise.values[i * (size + 1)] = ldexp(interval, -DOUBLINGS);
    }
    for (int i = 0; i < DOUBLINGS; i++) {
        mbs_matrix_multiply(1, transition, noise, 0, product);
        mbs_matrix_multiply(1, product, mbs_view_transpose(transition), 1, noise);
        mbs_matrix_multiply(1, transition, transition, 0, product);
        mbs_matrix_copy(transition, product);
    }
    g_assert(mbs_matrix_factor_cholesky(noise, nullptr) == MBS_OK);
    double *values = g_new0(double, (transient + sample_count) * size), *normals = matrices + 3 * size * size;
    for (double *row = values + size; row < values + (transient + sample_count) * size; row += size) {
        for (size_t i = 0; i < size; i++) {
            normals[i] = mbs_random_next_normal(random);
            row[i] = mbs_vector_dot(noise.values + i * size, normals, i + 1);
        }
        mbs_matrix_multiply_vector(1, transition, row - size, 1, row);
    }
    return memmove(values, values + transient * size, sample_count * size * sizeof *values);
}

constexpr size_t PLANTED_ELEMENTS = 30;
constexpr size_t PLANTED_FRAMES = 300;
constexpr size_t PLANTED_STATES = 4;

typedef struct planted_system {
    double values[PLANTED_FRAMES][PLANTED_ELEMENTS][PLANTED_STATES];
    uint8_t blocks[PLANTED_FRAMES][PLANTED_ELEMENTS];
} planted_system;

static inline mbs_observations view_planted_system(const planted_system *system) {
    return (mbs_observations){PLANTED_ELEMENTS, PLANTED_STATES, 1, &PLANTED_FRAMES, (const double *)system->values};
}

// Three damped rotations in a chain. `direct_coupling` also joins the two ends.
static inline void step_latents(double latents[3][2], double direct_coupling, mbs_random *random) {
    double previous[3][2];
    memcpy(previous, latents, sizeof previous);
    for (int block = 0; block < 3; block++) {
        const double angle = 0.5 - 0.2 * block;
        for (int axis = 0; axis < 2; axis++) {
            latents[block][axis] =
                0.85 * (cos(angle) * previous[block][axis] + (2 * axis - 1) * sin(angle) * previous[block][1 - axis]) +
                (block < 2 ? 0.15 * previous[block + 1][axis] : 0) -
                (block > 0 ? 0.15 * previous[block - 1][axis] : 0) +
                direct_coupling * (1 - block) * previous[2 - block][axis] + 0.3 * mbs_random_next_normal(random);
        }
    }
}

// Elements that observe one block each, and move to each adjacent block with probability 0.02 a frame.
static inline planted_system *create_planted_system(double direct_coupling, mbs_random *random) {
    planted_system *system = g_new(planted_system, 1);
    double loadings[3][PLANTED_STATES][2], latents[3][2] = {};
    for (size_t k = 0; k < 3 * PLANTED_STATES * 2; k++) {
        loadings[k % 3][k / 6][k / 3 % 2] = mbs_random_next_normal(random);
        step_latents(latents, direct_coupling, random);
    }
    for (size_t t = 0; t < PLANTED_FRAMES; t++) {
        step_latents(latents, direct_coupling, random);
        for (size_t i = 0; i < PLANTED_ELEMENTS; i++) {
            const double uniform = mbs_random_next_uniform(random);
            const int block =
                t == 0 ? (int)(3 * uniform) : system->blocks[t - 1][i] + (uniform < 0.02) - (uniform > 0.98);
            system->blocks[t][i] = (uint8_t)CLAMP(block, 0, 2);
            for (size_t a = 0; a < PLANTED_STATES; a++) {
                system->values[t][i][a] =
                    mbs_vector_dot(loadings[system->blocks[t][i]][a], latents[system->blocks[t][i]], 2) +
                    0.5 * mbs_random_next_normal(random);
            }
        }
    }
    return system;
}

// Independent autoregressive noise of the same shape.
static inline planted_system *create_noise_system(double autocorrelation, mbs_random *random) {
    planted_system *system = g_new0(planted_system, 1);
    for (size_t t = 0; t < PLANTED_FRAMES; t++) {
        for (size_t k = 0; k < PLANTED_ELEMENTS * PLANTED_STATES; k++) {
            const size_t i = k / PLANTED_STATES, a = k % PLANTED_STATES;
            const double normal = mbs_random_next_normal(random);
            system->values[t][i][a] = t == 0 ? normal
                                             : autocorrelation * system->values[t - 1][i][a] +
                                                   sqrt(1 - autocorrelation * autocorrelation) * normal;
        }
    }
    return system;
}

// The fraction of correct blocks, under the better naming of the two sides.
static inline double measure_planted_accuracy(const planted_system *system, const uint8_t *blocks) {
    double direct = 0, swapped = 0;
    for (size_t k = 0; k < PLANTED_FRAMES * PLANTED_ELEMENTS; k++) {
        direct += blocks[k] == system->blocks[k / PLANTED_ELEMENTS][k % PLANTED_ELEMENTS];
        swapped += 2 - blocks[k] == system->blocks[k / PLANTED_ELEMENTS][k % PLANTED_ELEMENTS];
    }
    return fmax(direct, swapped) / (PLANTED_FRAMES * PLANTED_ELEMENTS);
}
