// Correlations between a prediction and the truth.
#pragma once

#include "analysis/decode/columns.h"
#include "numerics/float_matrix.h"

#define MBS_NO_SCORE ((mbs_score){NAN, NAN, NAN})

// Pearson's r of each pair of columns; 0 where either is constant.
void mbs_correlate_columns(mbs_float_matrix a, mbs_float_matrix b, double *r);

// The mean r over the response's non-constant columns, with a block jackknife interval.
mbs_score mbs_score_prediction(mbs_float_matrix predicted, mbs_float_matrix truth, const mbs_response *response);

// Centres each column and scales it to length 1, or to 0 if it is constant.
void mbs_normalise_columns(mbs_float_matrix matrix);

// The r of two normalised columns, with `b` circularly shifted by `shift` rows.
double mbs_correlate_shifted(const float *a, const float *b, size_t rows, size_t shift);

// The permutation p-value: (1 + null scores at least `observed`) / (1 + count).
double mbs_compute_rank_p(double observed, const double *null_scores, size_t count);
