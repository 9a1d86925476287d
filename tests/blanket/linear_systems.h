// Linear stochastic systems with exactly known stationary densities, for tests and for the
// calibration in bench/. A frame lasts one unit of time.
#pragma once

#include "core/fail.h"
#include "core/random.h"
#include "mbsoup/gaussian.h"
#include "numerics/linear_algebra.h"

#include <glib.h>
#include <gsl/gsl_linalg.h>

// dx/dt = J x + noise of covariance 2Γ.
typedef struct linear_system {
    mbs_sizes sizes;
    size_t size;
    double *jacobian, *gamma, *precision;
} linear_system;

typedef struct linear_config {
    mbs_sizes sizes;
    double max_time_constant, min_time_constant; // in frames
    double circulation;      // the strength of the solenoidal flow, which couples all pairs of states
    double direct_precision; // the precision between one internal and one external state
} linear_config;

static inline linear_system allocate_linear_system(mbs_sizes sizes) {
    const size_t size = mbs_sizes_get_total(sizes);
    double *values = g_new0(double, 3 * size * size);
    return (linear_system){sizes, size, values, values + size * size, values + 2 * size * size};
}

static inline void free_linear_system(linear_system *system) {
    g_free(system->jacobian);
}

static inline void add_to_precision(double weight, const double *vector, const linear_system *system) {
    const mbs_matrix column = mbs_view_matrix(vector, system->size, 1);
    mbs_matrix_multiply(weight, column, mbs_view_transpose(column), 1,
                        mbs_view_matrix(system->precision, system->size, system->size));
}

// A random precision Π whose only internal-external element is `direct_precision`.
static inline void sample_precision(double direct_precision, mbs_random *random, linear_system *system) {
    const size_t size = system->size;
    const size_t internal_start = mbs_sizes_get_offset(system->sizes, MBS_PART_INTERNAL);
    const size_t external_start = mbs_sizes_get_offset(system->sizes, MBS_PART_EXTERNAL);
    double *vector = g_new0(double, size);
    vector[internal_start] = vector[external_start] = 1;
    add_to_precision(direct_precision, vector, system);
    for (size_t k = 0; k < size; k++) {
        for (size_t i = 0; i < size; i++) {
            const bool in_support = i < internal_start || (i < external_start) == (k % 2 == 0);
            vector[i] = in_support ? mbs_random_next_normal(random) : 0;
        }
        add_to_precision(1 / (double)size, vector, system);
        system->precision[k * size + k] += 0.25;
    }
    g_free(vector);
}

// J = −(Γ + Q) Π has the stationary covariance Π⁻¹ for any antisymmetric Q.
static inline linear_system sample_linear_system(const linear_config *config, mbs_random *random) {
    linear_system system = allocate_linear_system(config->sizes);
    const size_t size = system.size;
    sample_precision(config->direct_precision, random, &system);
    double *flow = g_new0(double, size *size);
    for (size_t i = 0; i < size; i++) {
        const double time_constant =
            config->min_time_constant *
            pow(config->max_time_constant / config->min_time_constant, mbs_random_next_uniform(random));
        flow[i * size + i] = system.gamma[i * size + i] = 1 / time_constant;
        for (size_t j = 0; j < i; j++) {
            flow[i * size + j] = config->circulation * mbs_random_next_normal(random) / sqrt((double)size);
            flow[j * size + i] = -flow[i * size + j];
        }
    }
    mbs_matrix_multiply(-1, mbs_view_matrix(flow, size, size), mbs_view_matrix(system.precision, size, size), 0,
                        mbs_view_matrix(system.jacobian, size, size));
    g_free(flow);
    return system;
}

// Exact samples of the stationary process. With `heavy_tails` the noise keeps its covariance, but
// has a common log-normal amplitude.
static inline mbs_status simulate_linear_system(const linear_system *system, size_t frames, bool heavy_tails,
                                                mbs_random *random, mbs_samples *samples, mbs_error *error) {
    const size_t size = system->size;
    g_autofree double *values = g_new0(double, 4 * size * size + size);
    const mbs_matrix stationary = mbs_view_matrix(values, size, size);
    const mbs_matrix transition = mbs_view_matrix(values + size * size, size, size);
    const mbs_matrix product = mbs_view_matrix(values + 2 * size * size, size, size);
    const mbs_matrix innovation = mbs_view_matrix(values + 3 * size * size, size, size);
    double *noise = values + 4 * size * size;
    MBS_TRY(
        mbs_compute_stationary_covariance((uint32_t)size, system->jacobian, system->gamma, stationary.values, error));
    gsl_matrix_view jacobian = gsl_matrix_view_array(system->jacobian, size, size);
    gsl_matrix_view exponential = gsl_matrix_view_array(transition.values, size, size);
    gsl_linalg_exponential_ss(&jacobian.matrix, &exponential.matrix, GSL_PREC_DOUBLE);
    mbs_matrix_copy(innovation, stationary);
    mbs_matrix_multiply(1, transition, stationary, 0, product);
    mbs_matrix_multiply(-1, product, mbs_view_transpose(transition), 1, innovation);
    MBS_TRY(mbs_matrix_factor_cholesky(stationary, error));
    MBS_TRY(mbs_matrix_factor_cholesky(innovation, error));
    MBS_TRY(mbs_samples_create(frames, system->sizes, samples, error));
    double amplitude = 1;
    for (size_t t = 0; t < frames; t++) {
        double *row = mbs_samples_get_row(samples, t);
        amplitude = heavy_tails && t % 16 == 15 ? exp(mbs_random_next_normal(random) - 1) : amplitude;
        for (size_t i = 0; i < size; i++) {
            noise[i] = amplitude * mbs_random_next_normal(random);
            row[i] = mbs_vector_dot((t == 0 ? stationary : innovation).values + i * size, noise, i + 1);
        }
        if (t > 0) {
            mbs_matrix_multiply_vector(1, transition, row - size, 1, row);
        }
    }
    return MBS_OK;
}

// A chain, internal - blanket - external, with nearest-neighbour coupling and independent noise.
// Its graph has a blanket; its density has one if `backward` equals `forward`.
static inline linear_system create_chain_system(double forward, double backward, double rate) {
    linear_system system = allocate_linear_system((mbs_sizes){{1, 1, 1}});
    const double jacobian[] = {-1, backward, forward, forward, -1, 0, backward, 0, -1};
    mbs_vector_add_scaled(system.jacobian, rate, jacobian, 9);
    system.gamma[0] = system.gamma[4] = system.gamma[8] = rate;
    return system;
}

// Writes the stationary covariance, and creates the density that has it.
static inline mbs_status create_stationary_density(const linear_system *system, double *covariance,
                                                   mbs_gaussian *density, mbs_error *error) {
    MBS_TRY(
        mbs_compute_stationary_covariance((uint32_t)system->size, system->jacobian, system->gamma, covariance, error));
    return mbs_gaussian_create(system->sizes, nullptr, covariance, density, error);
}
