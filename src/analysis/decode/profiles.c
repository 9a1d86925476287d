#include "analysis/decode/profiles.h"

#include "analysis/decode/score.h"
#include "core/fail.h"
#include "numerics/statistics.h"

mbs_status mbs_profile_lags(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                            mbs_decoding *decoding, mbs_error *error) {
    const int32_t half_count = MBS_LAG_POINTS / 2;
    const int32_t half_span = (plan->lags.last - plan->lags.first) / 2;
    const int32_t step = half_span > half_count ? half_span / half_count : 1;
    // One split for every lag, so that all are scored on the same frames.
    const mbs_lags lag_range = {-half_count * step, half_count * step};
    for (int32_t i = 0; i < MBS_LAG_POINTS; i++) {
        const int32_t lag = (i - half_count) * step;
        mbs_decode_plan single_lag = *plan;
        single_lag.lags = (mbs_lags){-lag, -lag};
        [[gnu::cleanup(mbs_regression_free)]] mbs_regression regression = {};
        MBS_TRY(mbs_regression_fit(source, target, &single_lag, &lag_range, &regression, error));
        decoding->by_lag[i] = (mbs_decode_point){lag, mbs_regression_get_mean_r(&regression)};
    }
    decoding->lag_count = MBS_LAG_POINTS;
    return MBS_OK;
}

mbs_status mbs_profile_distances(mbs_decode_input input, size_t frames, mbs_decoding *decoding, mbs_error *error) {
    const mbs_heldout *heldout = &decoding->heldout;
    const size_t count = heldout->signal_count;
    if (input.partition->count[MBS_ROLE_INTERNAL] == 0) {
        return MBS_OK;
    }
    MBS_AUTO_ARENA arena = {};
    double *particle_distances = MBS_NEW(&arena, double, input.partition->particle_count);
    double *distances = MBS_NEW(&arena, double, count);
    double *r = MBS_NEW(&arena, double, count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_decode_measure_distances(input, frames, particle_distances);
    for (uint32_t s = 0; s < count; s++) {
        distances[s] = heldout->signals[s].distance = particle_distances[heldout->signals[s].id];
        r[s] = heldout->signals[s].r;
    }
    mbs_sort_by_key(distances, r, count);
    const size_t bins = count < MBS_DISTANCE_POINTS ? count : MBS_DISTANCE_POINTS;
    for (size_t bin = 0; bin < bins; bin++) {
        const size_t first = bin * count / bins;
        const size_t end = (bin + 1) * count / bins;
        for (size_t i = first; i < end; i++) {
            decoding->by_distance[bin].x += distances[i] / (double)(end - first);
            decoding->by_distance[bin].r += r[i] / (double)(end - first);
        }
    }
    decoding->distance_count = (uint32_t)bins;
    return MBS_OK;
}

mbs_status mbs_profile_added_value(mbs_decode_input input, const mbs_decode_task *task, mbs_added_value *added,
                                   mbs_error *error) {
    const mbs_response *response = &task->regression.response;
    mbs_decode_config config = task->config;
    config.source = MBS_GROUP_BLANKET;
    config.source_states = MBS_QUANTITY_BOTH;
    MBS_AUTO_ARENA arena = {};
    [[gnu::cleanup(mbs_series_free)]] mbs_series blanket = {};
    mbs_design design = {};
    mbs_fit blanket_fit, residual_fit;
    MBS_TRY(mbs_decode_extract_series(input, &config, MBS_SOURCE, &blanket, error));
    if (blanket.column_count > 0) {
        MBS_TRY(mbs_design_create(&blanket, &task->plan, response->split, &arena, &design, error));
    }
    if (design.basis_count == 0) {
        added->outcome = MBS_DECODE_NO_SERIES;
        return MBS_OK;
    }
    MBS_TRY(mbs_fit_create(&design, response, &arena, &blanket_fit, error));

    // Cross-validated training residuals have the same scale as the test residuals.
    mbs_response residual = *response;
    residual.values = MBS_NEW(&arena, float, mbs_split_count_rows(response->split) * response->columns);
    mbs_float_matrix cross_validated;
    MBS_TRY(mbs_fit_cross_validate(&blanket_fit, response, &arena, &cross_validated, error));
    const mbs_float_matrix truth = mbs_response_get_test_rows(response);
    mbs_float_matrix_subtract(mbs_response_get_training_rows(response), cross_validated,
                              mbs_response_get_training_rows(&residual));
    mbs_float_matrix_subtract(truth, blanket_fit.predicted, mbs_response_get_test_rows(&residual));
    MBS_TRY(mbs_fit_create(&task->regression.design, &residual, &arena, &residual_fit, error));

    added->blanket_r = mbs_response_average(response, blanket_fit.r, 0, response->columns);
    added->partial = mbs_score_prediction(residual_fit.predicted, mbs_response_get_test_rows(&residual), response);
    for (size_t i = 0; i < truth.rows * truth.columns; i++) {
        blanket_fit.predicted.values[i] += residual_fit.predicted.values[i];
    }
    added->both_r = mbs_score_prediction(blanket_fit.predicted, truth, response).r;
    added->outcome = MBS_DECODE_UNTESTED;
    return MBS_OK;
}
