#include "analysis/decode/regression.h"

#include "analysis/decode/score.h"
#include "core/fail.h"
#include "numerics/statistics.h"

#include <stdlib.h>
#include <string.h>

mbs_status mbs_regression_fit(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                              const mbs_lags *split_lags, mbs_regression *regression, mbs_error *error) {
    *regression = (mbs_regression){.outcome = MBS_DECODE_TOO_SHORT};
    if (target->frame_count < MBS_HELDOUT_MIN_FRAMES) {
        return MBS_OK;
    }
    regression->outcome = MBS_DECODE_NO_SERIES;
    if (source->column_count == 0 || target->column_count == 0) {
        return MBS_OK;
    }
    const mbs_split split = mbs_split_frames(0, target->frame_count, split_lags != nullptr ? *split_lags : plan->lags);
    MBS_TRY(mbs_design_create(source, plan, split, &regression->arena, &regression->design, error));
    MBS_TRY(mbs_response_create(target, split, &regression->arena, &regression->response, error));
    regression->outcome = MBS_DECODE_CONSTANT;
    if (regression->design.basis_count == 0 || regression->response.varying_count == 0) {
        return MBS_OK;
    }
    MBS_TRY(mbs_fit_create(&regression->design, &regression->response, &regression->arena, &regression->fit, error));
    regression->outcome = MBS_DECODE_UNTESTED;
    return MBS_OK;
}

void mbs_regression_free(mbs_regression *regression) {
    mbs_arena_free(&regression->arena);
}

double mbs_regression_get_mean_r(const mbs_regression *regression) {
    return regression->outcome == MBS_DECODE_UNTESTED
               ? mbs_response_average(&regression->response, regression->fit.r, 0, regression->response.columns)
               : NAN;
}

static mbs_status unstandardise(const mbs_response *response, mbs_float_matrix standardised, int64_t first_frame,
                                mbs_series *series, mbs_error *error) {
    MBS_TRY(mbs_series_create(standardised.rows, response->columns, series, error));
    series->first_frame = first_frame + (int64_t)mbs_split_get_frame(response->split, response->split.train);
    series->signal_count = response->signal_count;
    memcpy(series->signals, response->signals, sizeof(mbs_signal) * response->signal_count);
    for (uint32_t c = 0; c < response->columns; c++) {
        const mbs_scaler scaler = response->scalers[c];
        const float *input = mbs_float_matrix_get_column(standardised, c);
        double *output = mbs_series_get_column(series, c);
        for (size_t t = 0; t < standardised.rows; t++) {
            output[t] = scaler.mean + scaler.standard_deviation * input[t];
        }
    }
    return MBS_OK;
}

static mbs_status score_signals(const mbs_regression *regression, mbs_heldout *heldout, mbs_error *error) {
    const mbs_response *response = &regression->response;
    MBS_AUTO_ARENA arena = {};
    double *training_r = MBS_NEW(&arena, double, response->columns);
    mbs_float_matrix cross_validated;
    MBS_TRY(mbs_fit_cross_validate(&regression->fit, response, &arena, &cross_validated, error));
    mbs_correlate_columns(cross_validated, mbs_response_get_training_rows(response), training_r);
    heldout->signals = calloc(response->signal_count, sizeof *heldout->signals);
    if (heldout->signals == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    heldout->signal_count = response->signal_count;
    double max_r = -INFINITY;
    for (uint32_t s = 0; s < response->signal_count; s++) {
        const mbs_signal signal = response->signals[s];
        heldout->signals[s] = (mbs_signal_score){
            signal.id, mbs_response_average(response, regression->fit.r, signal.first_column, signal.width), NAN, NAN};
        const double r = mbs_response_average(response, training_r, signal.first_column, signal.width);
        if (r > max_r && r != 0) {
            max_r = r;
            heldout->best_index = s;
        }
    }
    return MBS_OK;
}

mbs_status mbs_regression_fill_result(mbs_regression *regression, int64_t first_frame, mbs_heldout *heldout,
                                      mbs_error *error) {
    *heldout = mbs_heldout_make_empty(regression->outcome);
    if (regression->outcome != MBS_DECODE_UNTESTED) {
        return MBS_OK;
    }
    const mbs_fit *fit = &regression->fit;
    const mbs_float_matrix truth = mbs_response_get_test_rows(&regression->response);
    heldout->score = mbs_score_prediction(fit->predicted, truth, &regression->response);
    heldout->train_frames = regression->design.split.train;
    heldout->before = -fit->basis->embedding.lags.first;
    heldout->after = fit->basis->embedding.lags.last;
    heldout->mode_count = fit->basis->embedding.mode_count;
    heldout->penalty = fit->penalty;
    MBS_TRY(unstandardise(&regression->response, truth, first_frame, &heldout->truth, error));
    MBS_TRY(unstandardise(&regression->response, fit->predicted, first_frame, &heldout->predicted, error));
    return score_signals(regression, heldout, error);
}

mbs_heldout mbs_heldout_make_empty(mbs_decode_outcome outcome) {
    return (mbs_heldout){.outcome = outcome,
                         .score = MBS_NO_SCORE,
                         .p = NAN,
                         .null = MBS_NULL_NONE,
                         .statistic = NAN,
                         .penalty = NAN,
                         .excess = MBS_NO_SCORE};
}

// The test rejects if and only if the statistic exceeds the k-th largest null score. Reorders `null_scores`.
static mbs_score compute_excess(double statistic, double *null_scores, size_t count) {
    const size_t k = (size_t)(MBS_DECODE_ALPHA * (double)(count + 1) + 1e-9);
    if (k == 0) {
        return MBS_NO_SCORE;
    }
    mbs_sort_doubles(null_scores, count);
    return (mbs_score){statistic - (null_scores[(count - 1) / 2] + null_scores[count / 2]) / 2,
                       statistic - null_scores[count - k], statistic - null_scores[k - 1]};
}

mbs_status mbs_heldout_finalize(mbs_heldout *heldout, double statistic, double p, const double *null_scores,
                                size_t count, mbs_error *error) {
    heldout->null_scores = calloc(count + 1, sizeof(double));
    if (heldout->null_scores == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++) {
        heldout->null_scores[finite_count] = null_scores[i];
        finite_count += isnan(null_scores[i]) ? 0 : 1;
    }
    heldout->excess = compute_excess(statistic, heldout->null_scores, finite_count);
    memcpy(heldout->null_scores, null_scores, sizeof(double) * count);
    heldout->null_count = count;
    heldout->outcome = MBS_DECODE_DONE;
    heldout->statistic = statistic;
    heldout->p = p;
    heldout->detected = p <= MBS_DECODE_ALPHA;
    return MBS_OK;
}

void mbs_heldout_test_signal(mbs_heldout *heldout, uint32_t signal, double statistic, const double *null_maxima,
                             size_t count) {
    heldout->signals[signal].p = mbs_compute_rank_p(statistic, null_maxima, count);
    heldout->significant_count += heldout->signals[signal].p <= MBS_DECODE_ALPHA;
}

void mbs_heldout_free(mbs_heldout *heldout) {
    free(heldout->null_scores);
    free(heldout->signals);
    mbs_series_free(&heldout->truth);
    mbs_series_free(&heldout->predicted);
    *heldout = mbs_heldout_make_empty(MBS_DECODE_SKIPPED);
}
