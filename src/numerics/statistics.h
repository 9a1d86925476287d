// Descriptive statistics, sorting and probability distributions.
// Functions of an array read `count` elements that are `stride` elements apart.
#pragma once

#include "numerics/linear_algebra.h"

// The fraction of a variance that is rounding error, for values stored in single precision.
constexpr double MBS_VARIANCE_EPSILON = 1e-10;

double mbs_compute_mean(const double *values, size_t stride, size_t count);

// The sample variance and standard deviation, with denominator count − 1.
double mbs_compute_variance(const double *values, size_t stride, size_t count);
double mbs_compute_standard_deviation(const double *values, size_t stride, size_t count);

// Pearson's r.
double mbs_compute_correlation(const double *x, size_t x_stride, const double *y, size_t y_stride, size_t count);

// The mean of each column of row-major `data`, and the lower triangle of their row-major
// covariance, with denominator data.rows. A constant column has a variance of exactly 0.
mbs_status mbs_compute_moments(mbs_matrix data, double *mean, double *covariance, mbs_error *error);

// The extrema are NaN if any element is. Ties go to the first index.
double mbs_find_min(const double *values, size_t stride, size_t count);
double mbs_find_max(const double *values, size_t stride, size_t count);
size_t mbs_find_max_index(const double *values, size_t stride, size_t count);

// These three reorder `values`. `rank` is 0 for the smallest element.
double mbs_select_median(double *values, size_t stride, size_t count);
double mbs_select_order_statistic(double *values, size_t stride, size_t count, size_t rank);
float mbs_select_float_order_statistic(float *values, size_t stride, size_t count, size_t rank);

// Sorts are ascending and not stable.
void mbs_sort_doubles(double *values, size_t count);
void mbs_sort_floats(float *values, size_t count);
void mbs_sort_by_key(double *keys, double *values, size_t count);
// Writes the permutation that sorts `keys`.
void mbs_sort_indices(size_t *indices, const double *keys, size_t count);

// Inverse cumulative distribution functions.
double mbs_compute_normal_quantile(double probability);
double mbs_compute_t_quantile(double probability, double degrees_of_freedom);

// P(X ≤ successes) and P(X > successes) for a binomial X.
double mbs_compute_binomial_cdf(unsigned successes, double probability, unsigned trials);
double mbs_compute_binomial_survival(unsigned successes, double probability, unsigned trials);

// The binomial coefficient "n choose k", from its logarithm.
double mbs_count_combinations(unsigned n, unsigned k);

// `coefficients` start with the constant term.
double mbs_evaluate_polynomial(const double *coefficients, size_t count, double x);
