#include "numerics/significance.h"

#include "numerics/statistics.h"

double mbs_convert_t_to_z(double t, double degrees_of_freedom) {
    const double magnitude = sqrt(degrees_of_freedom * log1p(t * t / degrees_of_freedom));
    return copysign(magnitude * (8 * degrees_of_freedom + 1) / (8 * degrees_of_freedom + 3), t);
}

double mbs_convert_chi_squared_to_z(double ratio, double degrees_of_freedom) {
    const double variance = 2 / (9 * degrees_of_freedom);
    return (cbrt(ratio) - 1 + variance) / sqrt(variance);
}

double mbs_compute_familywise_p(double z, size_t test_count) {
    return -expm1((double)test_count * log1p(-erfc(fabs(z) / M_SQRT2)));
}

double mbs_find_holm_threshold(double *scores, size_t count, double alpha) {
    for (size_t i = 0; i < count; i++) {
        scores[i] = fabs(scores[i]);
    }
    mbs_sort_doubles(scores, count);
    size_t remaining = count;
    while (remaining > 1 && erfc(scores[remaining - 1] / M_SQRT2) * (double)remaining <= alpha) {
        remaining--;
    }
    return -mbs_compute_normal_quantile(alpha / (2 * fmax((double)remaining, 1)));
}
