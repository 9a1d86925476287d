// Operations on vectors of doubles, including categorical distributions.
#pragma once

#include <math.h>
#include <stddef.h>
#include <string.h>

static inline void mbs_vector_fill(double *vector, size_t count, double value) {
    for (size_t i = 0; i < count; i++) {
        vector[i] = value;
    }
}

static inline void mbs_vector_copy(double *destination, const double *source, size_t count) {
    memcpy(destination, source, count * sizeof *destination);
}

// y += alpha x, inlined for short vectors.
static inline void mbs_vector_add_scaled(double *restrict y, double alpha, const double *restrict x, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        y[i] += alpha * x[i];
    }
}

// The dot product summed in index order, inlined for short vectors.
static inline double mbs_vector_dot(const double *x, const double *y, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}

// The same two operations by BLAS (daxpy, ddot), for long vectors. They round differently.
void mbs_vector_add_scaled_blas(double *y, double alpha, const double *x, size_t count);
double mbs_vector_dot_blas(const double *x, const double *y, size_t count);

// The Euclidean norm (dnrm2).
double mbs_vector_compute_norm(const double *vector, size_t count);

// vector *= alpha (dscal).
void mbs_vector_scale(double *vector, double alpha, size_t count);

// The first element of the largest magnitude, among `count` that are `stride` apart (idamax).
double mbs_vector_find_dominant(const double *vector, size_t stride, size_t count);

// The index of the maximum. Elements equal up to rounding are ties, which go to the first.
size_t mbs_vector_find_argmax(const double *vector, size_t count);

constexpr double MBS_MIN_PROBABILITY = 1e-16;

// The logarithm of a probability that may be zero.
static inline double mbs_compute_log_probability(double probability) {
    return log(probability + MBS_MIN_PROBABILITY);
}

// Scales a vector to sum to one, or makes it uniform if it is zero. Returns the original sum.
double mbs_normalize_probabilities(double *vector, size_t count);

// The same for each column of a row-major matrix.
void mbs_normalize_probability_columns(double *matrix, size_t rows, size_t columns);

// Applies softmax in place. Returns the logarithm of the normalising constant.
double mbs_apply_softmax(double *vector, size_t count);

double mbs_compute_entropy(const double *probabilities, size_t count);

// Samples an index in proportion to unnormalised `weights`, given a `uniform` variate in (0, 1).
size_t mbs_sample_categorical(const double *weights, size_t count, double uniform);
