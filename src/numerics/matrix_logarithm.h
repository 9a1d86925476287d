// The principal logarithm of a real matrix F and its Fréchet derivative, by Gauss–Legendre quadrature:
//
//   log F = ∫ (F − I) R(s) ds,   L(E) = ∫ R(s) E R(s) ds,   R(s) = (I + s (F − I))⁻¹,   0 ≤ s ≤ 1.
//
// This needs no eigenvectors, so it also applies to defective matrices. All matrices are row-major.
#pragma once

#include "core/arena.h"
#include "mbsoup/core.h"

constexpr size_t MBS_MAX_LOGARITHM_NODES = 48;

typedef struct mbs_logarithm {
    size_t size, node_count;
    double weights[MBS_MAX_LOGARITHM_NODES];
    double *resolvents; // R at each node
    double *value;      // log F
} mbs_logarithm;

// The number of nodes for a relative error of 1e-6, given the eigenvalues of F. It is 0 if one is so
// near the negative real axis or 0 that more than MBS_MAX_LOGARITHM_NODES are required.
size_t mbs_logarithm_count_nodes(const double *real, const double *imaginary, size_t size);

mbs_status mbs_logarithm_create(const double *matrix, size_t size, size_t node_count, mbs_arena *arena,
                                mbs_logarithm *logarithm, mbs_error *error);

// Replaces `perturbation` by L(perturbation). `workspace` holds two matrices.
void mbs_logarithm_differentiate(const mbs_logarithm *logarithm, double *perturbation, double *workspace);

// The variance of each entry of L(E), where cov(E[i][j], E[k][l]) = row_covariance[i][k] ×
// column_covariance[j][l]. Both triangles of each covariance are read.
mbs_status mbs_logarithm_propagate_variance(const mbs_logarithm *logarithm, const double *row_covariance,
                                            const double *column_covariance, double *variance, mbs_error *error);
