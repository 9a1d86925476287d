// Expectations and Kullback–Leibler divergences of conjugate posteriors, for variational inference.
#pragma once

#include <stddef.h>

// Inverts a row-major positive definite matrix in place, and returns the logarithm of its original
// determinant, or NaN. For a few rows it is several times faster than LAPACK.
double mbs_invert_small_matrix(double *matrix, size_t size);

// Writes E[log p] under Dirichlet(prior + counts), and returns the divergence from Dirichlet(prior).
// A category with a prior of 0 is impossible, and gets −∞.
double mbs_update_dirichlet(const double *prior, const double *counts, size_t size, double *expected_logs);

// A Wishart distribution with density ∝ |Λ|^((degrees_of_freedom − size − 1) / 2) exp(−tr(Ψ Λ) / 2).
// With size 1 it is Gamma(degrees_of_freedom / 2, rate Ψ / 2).
typedef struct mbs_wishart {
    size_t size;
    double degrees_of_freedom;
    double log_determinant; // of Ψ
    double inverse_trace;   // tr Ψ⁻¹
} mbs_wishart;

// E[log det Λ].
double mbs_wishart_expect_log_determinant(const mbs_wishart *posterior);

// The divergence from the Wishart distribution whose Ψ is `prior_scale` times the identity.
double mbs_wishart_compute_divergence(const mbs_wishart *posterior, double prior_degrees_of_freedom,
                                      double prior_scale);
