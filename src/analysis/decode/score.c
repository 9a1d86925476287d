#include "analysis/decode/score.h"
#include "numerics/statistics.h"

constexpr int JACKKNIFE_BLOCKS = 8;

typedef struct moment_sums {
    double count, a, b, aa, bb, ab;
} moment_sums;

static moment_sums sum_rows(const float *a, const float *b, size_t first, size_t end) {
    double sa = 0;
    double sb = 0;
    double aa = 0;
    double bb = 0;
    double ab = 0;
#pragma omp simd reduction(+ : sa, sb, aa, bb, ab)
    for (size_t i = first; i < end; i++) {
        // Relative to the first row, so that a constant column's sums are exactly 0.
        const double x = a[i] - a[0];
        const double y = b[i] - b[0];
        sa += x;
        sb += y;
        aa += x * x;
        bb += y * y;
        ab += x * y;
    }
    return (moment_sums){(double)(end - first), sa, sb, aa, bb, ab};
}

static double compute_correlation(moment_sums s) {
    const double aa = s.aa - s.a * s.a / s.count;
    const double bb = s.bb - s.b * s.b / s.count;
    const bool varies = aa > 1e-12 * s.aa && bb > 1e-12 * s.bb;
    return varies ? fmax(-1, fmin(1, (s.ab - s.a * s.b / s.count) / sqrt(aa * bb))) : 0;
}

void mbs_correlate_columns(mbs_float_matrix a, mbs_float_matrix b, double *r) {
    for (size_t c = 0; c < a.columns; c++) {
        r[c] = compute_correlation(
            sum_rows(mbs_float_matrix_get_column(a, c), mbs_float_matrix_get_column(b, c), 0, a.rows));
    }
}

static moment_sums merge_sums(moment_sums s, moment_sums t) {
    return (moment_sums){s.count + t.count, s.a + t.a, s.b + t.b, s.aa + t.aa, s.bb + t.bb, s.ab + t.ab};
}

mbs_score mbs_score_prediction(mbs_float_matrix predicted, mbs_float_matrix truth, const mbs_response *response) {
    double total = 0;
    double jackknife_r[JACKKNIFE_BLOCKS] = {};
    for (size_t c = 0; c < truth.columns; c++) {
        if (response->scalers[c].standard_deviation == 0) {
            continue;
        }
        const float *a = mbs_float_matrix_get_column(predicted, c);
        const float *b = mbs_float_matrix_get_column(truth, c);
        total += compute_correlation(sum_rows(a, b, 0, truth.rows));
        for (size_t k = 0; k < JACKKNIFE_BLOCKS; k++) {
            const moment_sums before = sum_rows(a, b, 0, k * truth.rows / JACKKNIFE_BLOCKS);
            const moment_sums after = sum_rows(a, b, (k + 1) * truth.rows / JACKKNIFE_BLOCKS, truth.rows);
            jackknife_r[k] += compute_correlation(merge_sums(before, after)) / response->varying_count;
        }
    }
    const double r = total / response->varying_count;
    const double standard_error = mbs_compute_standard_deviation(jackknife_r, 1, JACKKNIFE_BLOCKS) *
                                  (JACKKNIFE_BLOCKS - 1) / sqrt(JACKKNIFE_BLOCKS);
    const double margin = mbs_compute_t_quantile(0.975, JACKKNIFE_BLOCKS - 1) * standard_error;
    return (mbs_score){r, fmax(-1, r - margin), fmin(1, r + margin)};
}

void mbs_normalise_columns(mbs_float_matrix matrix) {
    for (size_t c = 0; c < matrix.columns; c++) {
        float *column = mbs_float_matrix_get_column(matrix, c);
        const moment_sums s = sum_rows(column, column, 0, matrix.rows);
        const double mean = column[0] + s.a / s.count;
        const double sum_of_squares = s.aa - s.a * s.a / s.count;
        const double scale = sum_of_squares > 0 ? 1 / sqrt(sum_of_squares) : 0;
        for (size_t i = 0; i < matrix.rows; i++) {
            column[i] = (float)((column[i] - mean) * scale);
        }
    }
}

double mbs_correlate_shifted(const float *a, const float *b, size_t rows, size_t shift) {
    return (double)mbs_float_vector_dot(a, b + shift, rows - shift) + mbs_float_vector_dot(a + rows - shift, b, shift);
}

double mbs_compute_rank_p(double observed, const double *null_scores, size_t count) {
    size_t rank = 1;
    for (size_t i = 0; i < count; i++) {
        rank += !(null_scores[i] < observed);
    }
    return (double)rank / (double)(count + 1);
}
