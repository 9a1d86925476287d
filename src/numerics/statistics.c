#include "numerics/statistics.h"

#include "core/arena.h"
#include "core/fail.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_poly.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_sort_float.h>
#include <gsl/gsl_statistics_double.h>
#include <gsl/gsl_statistics_float.h>

// GSL's default handler aborts. This runs when the library is loaded, so before any entry point.
[[gnu::constructor]] static void disable_gsl_error_handler(void) {
    gsl_set_error_handler_off();
}

double mbs_compute_mean(const double *values, size_t stride, size_t count) {
    return gsl_stats_mean(values, stride, count);
}

double mbs_compute_variance(const double *values, size_t stride, size_t count) {
    return gsl_stats_variance(values, stride, count);
}

double mbs_compute_standard_deviation(const double *values, size_t stride, size_t count) {
    return gsl_stats_sd(values, stride, count);
}

double mbs_compute_correlation(const double *x, size_t x_stride, const double *y, size_t y_stride, size_t count) {
    return gsl_stats_correlation(x, x_stride, y, y_stride, count);
}

mbs_status mbs_compute_moments(mbs_matrix data, double *mean, double *covariance, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    double *centered = MBS_NEW(&arena, double, data.rows *data.columns);
    if (centered == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t j = 0; j < data.columns; j++) {
        double sum = 0;
        for (size_t i = 0; i < data.rows; i++) {
            sum += data.values[i * data.stride + j] - data.values[j];
        }
        mean[j] = data.values[j] + sum / (double)data.rows;
    }
    for (size_t i = 0; i < data.rows; i++) {
        for (size_t j = 0; j < data.columns; j++) {
            centered[i * data.columns + j] = data.values[i * data.stride + j] - mean[j];
        }
    }
    mbs_matrix_update_gram(1 / (double)data.rows,
                           mbs_view_transpose(mbs_view_matrix(centered, data.rows, data.columns)), 0,
                           mbs_view_matrix(covariance, data.columns, data.columns));
    return MBS_OK;
}

double mbs_find_min(const double *values, size_t stride, size_t count) {
    return gsl_stats_min(values, stride, count);
}

double mbs_find_max(const double *values, size_t stride, size_t count) {
    return gsl_stats_max(values, stride, count);
}

size_t mbs_find_max_index(const double *values, size_t stride, size_t count) {
    return gsl_stats_max_index(values, stride, count);
}

double mbs_select_median(double *values, size_t stride, size_t count) {
    return gsl_stats_median(values, stride, count);
}

double mbs_select_order_statistic(double *values, size_t stride, size_t count, size_t rank) {
    return gsl_stats_select(values, stride, count, rank);
}

float mbs_select_float_order_statistic(float *values, size_t stride, size_t count, size_t rank) {
    return gsl_stats_float_select(values, stride, count, rank);
}

void mbs_sort_doubles(double *values, size_t count) {
    gsl_sort(values, 1, count);
}

void mbs_sort_floats(float *values, size_t count) {
    gsl_sort_float(values, 1, count);
}

void mbs_sort_by_key(double *keys, double *values, size_t count) {
    gsl_sort2(keys, 1, values, 1, count);
}

void mbs_sort_indices(size_t *indices, const double *keys, size_t count) {
    gsl_sort_index(indices, keys, 1, count);
}

double mbs_compute_normal_quantile(double probability) {
    return gsl_cdf_ugaussian_Pinv(probability);
}

double mbs_compute_t_quantile(double probability, double degrees_of_freedom) {
    return gsl_cdf_tdist_Pinv(probability, degrees_of_freedom);
}

double mbs_compute_binomial_cdf(unsigned successes, double probability, unsigned trials) {
    return gsl_cdf_binomial_P(successes, probability, trials);
}

double mbs_compute_binomial_survival(unsigned successes, double probability, unsigned trials) {
    return gsl_cdf_binomial_Q(successes, probability, trials);
}

double mbs_count_combinations(unsigned n, unsigned k) {
    return round(exp(gsl_sf_lnchoose(n, k)));
}

double mbs_evaluate_polynomial(const double *coefficients, size_t count, double x) {
    return gsl_poly_eval(coefficients, (int)count, x);
}
