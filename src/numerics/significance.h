// Normal scores, and corrections for multiple tests.
#pragma once

#include <stddef.h>

// The standard normal score with the tail probability of Student's `t` (Wallace's approximation).
double mbs_convert_t_to_z(double t, double degrees_of_freedom);

// The standard normal score of a chi-squared variate, given as its `ratio` to the degrees of freedom
// (the Wilson–Hilferty approximation).
double mbs_convert_chi_squared_to_z(double ratio, double degrees_of_freedom);

// The two-sided p-value of `z` as the most extreme of `test_count` normal scores. By Šidák's
// inequality it is valid for any correlation between them.
double mbs_compute_familywise_p(double z, size_t test_count);

// The value of |z| that a score must exceed in Holm's two-sided procedure at the family-wise level
// `alpha`. Overwrites `scores`.
double mbs_find_holm_threshold(double *scores, size_t count, double alpha);
