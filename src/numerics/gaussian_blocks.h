// Block views of samples and covariances. With the states in the order b, μ, η, the Cholesky factor
// of the covariance has these blocks, where the z are independent and standard normal:
//
//   b = Lbb zb
//   μ = Lμb zb + Lμμ zμ
//   η = Lηb zb + Lημ zμ + Lηη zη
#pragma once

#include "mbsoup/gaussian.h"
#include "numerics/linear_algebra.h"

// A row per frame and a column per state.
static inline mbs_matrix mbs_view_samples(const mbs_samples *samples) {
    return mbs_view_matrix(samples->values, samples->frame_count, mbs_sizes_get_total(samples->sizes));
}

// The columns of one part.
static inline mbs_matrix mbs_view_part(const mbs_samples *samples, mbs_part part) {
    return mbs_view_row_major(samples->values + mbs_sizes_get_offset(samples->sizes, part), samples->frame_count,
                              samples->sizes.by_part[part], mbs_sizes_get_total(samples->sizes));
}

// One block of a square matrix over all states.
static inline mbs_matrix mbs_view_block(const double *matrix, mbs_sizes sizes, mbs_part row, mbs_part column) {
    const size_t stride = mbs_sizes_get_total(sizes);
    return mbs_view_row_major(matrix + mbs_sizes_get_offset(sizes, row) * stride + mbs_sizes_get_offset(sizes, column),
                              sizes.by_part[row], sizes.by_part[column], stride);
}

// Writes Lηη⁻¹ Lημ to `values` and returns a view of it. Its singular values are ρ / sqrt(1 − ρ²)
// for the canonical correlations ρ of μ and η given b.
mbs_matrix mbs_gaussian_compute_coupling(const mbs_gaussian *gaussian, double *values);

// Replaces each row of states by its z.
void mbs_gaussian_whiten(const mbs_gaussian *gaussian, mbs_samples *samples);
