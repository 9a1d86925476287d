#include "numerics/vectors.h"
#include "numerics/serial_blas.h"

#include <cblas.h>

void mbs_vector_add_scaled_blas(double *y, double alpha, const double *x, size_t count) {
    MBS_SERIAL_BLAS();
    cblas_daxpy((int)count, alpha, x, 1, y, 1);
}

double mbs_vector_dot_blas(const double *x, const double *y, size_t count) {
    MBS_SERIAL_BLAS();
    return cblas_ddot((int)count, x, 1, y, 1);
}

double mbs_vector_compute_norm(const double *vector, size_t count) {
    MBS_SERIAL_BLAS();
    return cblas_dnrm2((int)count, vector, 1);
}

void mbs_vector_scale(double *vector, double alpha, size_t count) {
    MBS_SERIAL_BLAS();
    cblas_dscal((int)count, alpha, vector, 1);
}

double mbs_vector_find_dominant(const double *vector, size_t stride, size_t count) {
    MBS_SERIAL_BLAS();
    return vector[cblas_idamax((int)count, vector, (int)stride) * stride];
}

size_t mbs_vector_find_argmax(const double *vector, size_t count) {
    size_t max_index = 0;
    for (size_t i = 1; i < count; i++) {
        if (vector[i] - vector[max_index] > 1e-12 * fabs(vector[i])) {
            max_index = i;
        }
    }
    return max_index;
}

static double normalize_strided(double *vector, size_t count, size_t stride) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += vector[i * stride];
    }
    for (size_t i = 0; i < count; i++) {
        vector[i * stride] = sum > 0 ? vector[i * stride] / sum : 1 / (double)count;
    }
    return sum;
}

double mbs_normalize_probabilities(double *vector, size_t count) {
    return normalize_strided(vector, count, 1);
}

void mbs_normalize_probability_columns(double *matrix, size_t rows, size_t columns) {
    for (size_t column = 0; column < columns; column++) {
        normalize_strided(matrix + column, rows, columns);
    }
}

double mbs_apply_softmax(double *vector, size_t count) {
    const double maximum = vector[mbs_vector_find_argmax(vector, count)];
    for (size_t i = 0; i < count; i++) {
        vector[i] = exp(vector[i] - maximum);
    }
    return maximum + log(mbs_normalize_probabilities(vector, count));
}

double mbs_compute_entropy(const double *probabilities, size_t count) {
    double entropy = 0;
    for (size_t i = 0; i < count; i++) {
        entropy -= probabilities[i] > 0 ? probabilities[i] * log(probabilities[i]) : 0;
    }
    return entropy;
}

size_t mbs_sample_categorical(const double *weights, size_t count, double uniform) {
    double remaining = 0;
    for (size_t i = 0; i < count; i++) {
        remaining += weights[i];
    }
    remaining *= uniform;
    size_t index = 0;
    for (size_t i = 0; i < count && remaining > 0; i++) {
        index = weights[i] > 0 ? i : index;
        remaining -= weights[i];
    }
    return index;
}
