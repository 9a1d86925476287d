#include "numerics/conjugate.h"

#include "numerics/vectors.h"

#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>

// Gauss–Jordan elimination, which needs no pivoting for a positive definite matrix.
double mbs_invert_small_matrix(double *matrix, size_t size) {
    double determinant = 1;
    for (size_t k = 0; k < size; k++) {
        double *pivot_row = matrix + k * size;
        const double reciprocal = 1 / pivot_row[k];
        determinant *= pivot_row[k] > 0 ? pivot_row[k] : NAN;
        pivot_row[k] = 1;
        for (size_t j = 0; j < size; j++) {
            pivot_row[j] *= reciprocal;
        }
        for (size_t i = 0; i < size; i++) {
            if (i != k) {
                const double factor = matrix[i * size + k];
                matrix[i * size + k] = 0;
                mbs_vector_add_scaled(matrix + i * size, -factor, pivot_row, size);
            }
        }
    }
    return log(determinant);
}

double mbs_update_dirichlet(const double *prior, const double *counts, size_t size, double *expected_logs) {
    double prior_total = 0, total = 0;
    for (size_t k = 0; k < size; k++) {
        prior_total += prior[k];
        total += prior[k] > 0 ? prior[k] + counts[k] : 0;
    }
    double divergence = gsl_sf_lngamma(total) - gsl_sf_lngamma(prior_total);
    for (size_t k = 0; k < size; k++) {
        expected_logs[k] = -INFINITY;
        if (prior[k] > 0) {
            expected_logs[k] = gsl_sf_psi(prior[k] + counts[k]) - gsl_sf_psi(total);
            divergence +=
                counts[k] * expected_logs[k] + gsl_sf_lngamma(prior[k]) - gsl_sf_lngamma(prior[k] + counts[k]);
        }
    }
    return divergence;
}

// The multivariate digamma or log-gamma function at degrees_of_freedom / 2, without its constant.
static double sum_over_dimensions(double (*function)(double), double degrees_of_freedom, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += function((degrees_of_freedom - (double)i) / 2);
    }
    return sum;
}

double mbs_wishart_expect_log_determinant(const mbs_wishart *posterior) {
    return sum_over_dimensions(gsl_sf_psi, posterior->degrees_of_freedom, posterior->size) +
           (double)posterior->size * M_LN2 - posterior->log_determinant;
}

double mbs_wishart_compute_divergence(const mbs_wishart *posterior, double prior_degrees_of_freedom,
                                      double prior_scale) {
    const size_t size = posterior->size;
    const double degrees_of_freedom = posterior->degrees_of_freedom;
    return (degrees_of_freedom - prior_degrees_of_freedom) / 2 *
               sum_over_dimensions(gsl_sf_psi, degrees_of_freedom, size) -
           sum_over_dimensions(gsl_sf_lngamma, degrees_of_freedom, size) +
           sum_over_dimensions(gsl_sf_lngamma, prior_degrees_of_freedom, size) +
           prior_degrees_of_freedom / 2 * (posterior->log_determinant - (double)size * log(prior_scale)) +
           degrees_of_freedom / 2 * (prior_scale * posterior->inverse_trace - (double)size);
}
