// Both series are prewhitened, so that trends and drift do not contribute. Circular shifts of the
// prediction over the test frames give the score's sampling variance. They miss one case:
// independent oscillators that the decoder aligned on the training frames remain aligned. The
// decoder is therefore also refitted at large offsets, which preserve a periodic match but destroy
// a true dependence, and those scores are added to the null.
#include "analysis/decode/null_tests.h"

#include "analysis/decode/score.h"
#include "analysis/decode/whiten.h"
#include "core/fail.h"
#include "numerics/statistics.h"

#include <glib.h>

constexpr int REFIT_COUNT = 20;
constexpr int MAX_SHIFTS = 999;

// Above this mean r at large offsets, the unshifted score is uninformative.
constexpr double MAX_SHIFTED_R = 0.5;

typedef struct shift_test {
    mbs_series source, target; // prewhitened
    mbs_regression regression;
    double *refit_r; // REFIT_COUNT rows of one value per column
    size_t shift_count;
} shift_test;

// The orthogonal polynomial of degree 1 or 2 on 0 .. count - 1.
static double evaluate_polynomial(int degree, double t, double count) {
    const double centred = t - (count - 1) / 2;
    return degree == 1 ? centred : centred * centred - (count * count - 1) / 12;
}

// An accelerating trend survives prewhitening, and any two trends correlate.
static void remove_quadratic_trend(mbs_float_matrix matrix) {
    const double count = (double)matrix.rows;
    for (size_t c = 0; c < matrix.columns; c++) {
        float *column = mbs_float_matrix_get_column(matrix, c);
        for (int degree = 1; degree <= 2; degree++) {
            double product = 0;
            double sum_of_squares = 0;
            for (size_t t = 0; t < matrix.rows; t++) {
                const double basis = evaluate_polynomial(degree, (double)t, count);
                product += basis * column[t];
                sum_of_squares += basis * basis;
            }
            for (size_t t = 0; t < matrix.rows; t++) {
                column[t] -= (float)(product / sum_of_squares * evaluate_polynomial(degree, (double)t, count));
            }
        }
    }
}

// Leaves the prediction and the test rows normalised.
static void score_detrended(const mbs_fit *fit, const mbs_response *response, double *r) {
    const mbs_float_matrix sides[] = {fit->predicted, mbs_response_get_test_rows(response)};
    for (size_t i = 0; i < 2; i++) {
        mbs_normalise_columns(sides[i]);
        remove_quadratic_trend(sides[i]);
        mbs_normalise_columns(sides[i]);
    }
    mbs_correlate_columns(sides[0], sides[1], r);
}

static mbs_status refit_at_offset(const mbs_design *design, ptrdiff_t offset, const shift_test *test, double *r,
                                  mbs_error *error) {
    mbs_split split = design->split;
    split.begin = (size_t)((ptrdiff_t)split.begin + offset);
    MBS_AUTO_ARENA arena = {};
    mbs_response response;
    mbs_fit fit;
    MBS_TRY(mbs_response_create(&test->target, split, &arena, &response, error));
    MBS_TRY(mbs_fit_create(design, &response, &arena, &fit, error));
    score_detrended(&fit, &response, r);
    return MBS_OK;
}

// Half the refits shift the target forward and half backward. Shifts are not circular: the
// discontinuity would disrupt periodicity and bias the test towards rejection.
static mbs_status refit_shifted(const shift_test *test, const mbs_decode_plan *plan, bool forward, mbs_error *error) {
    const mbs_series *source = &test->source;
    const size_t min_offset = test->regression.design.split.gap;
    const size_t max_offset = source->frame_count / 4;
    const size_t begin = forward ? 0 : max_offset;
    const mbs_split split = mbs_split_frames(begin, begin + source->frame_count - max_offset, plan->lags);
    MBS_AUTO_ARENA arena = {};
    mbs_design design;
    MBS_TRY(mbs_design_create(source, plan, split, &arena, &design, error));
    for (size_t k = forward; k < REFIT_COUNT && design.basis_count > 0; k += 2) {
        // Golden-ratio spacing, so that no period divides all the offsets.
        const double fraction = fmod(0.6180339887 * (double)k, 1);
        const ptrdiff_t offset = (ptrdiff_t)max_offset - (ptrdiff_t)(fraction * (double)(max_offset - min_offset));
        MBS_TRY(refit_at_offset(&design, forward ? offset : -offset, test,
                                test->refit_r + k * test->regression.response.columns, error));
    }
    return MBS_OK;
}

// Writes the null distribution of the mean r over a column range. Returns the refits' mean r.
static double compute_null(const shift_test *test, uint32_t first, uint32_t columns, double *scores) {
    const mbs_response *response = &test->regression.response;
    const mbs_float_matrix truth = mbs_response_get_test_rows(response);
    uint32_t varying_count = 0;
    for (uint32_t c = first; c < first + columns; c++) {
        varying_count += response->scalers[c].standard_deviation > 0;
    }
    for (size_t i = 0; i < test->shift_count; i++) {
        const size_t shift = 1 + i * (truth.rows - 1) / test->shift_count;
        scores[i] = 0;
        for (uint32_t c = first; c < first + columns && varying_count > 0; c++) {
            scores[i] += mbs_correlate_shifted(mbs_float_matrix_get_column(test->regression.fit.predicted, c),
                                               mbs_float_matrix_get_column(truth, c), truth.rows, shift) /
                         varying_count;
        }
    }
    double refits[REFIT_COUNT];
    for (size_t k = 0; k < REFIT_COUNT; k++) {
        refits[k] = mbs_response_average(response, test->refit_r + k * response->columns, first, columns);
    }
    // Add only the refits' variance in excess of the sampling variance.
    const double mean = mbs_compute_mean(refits, 1, REFIT_COUNT);
    const double refit_variance = mbs_compute_variance(refits, 1, REFIT_COUNT);
    const double shift_variance = mbs_compute_variance(scores, 1, test->shift_count);
    const double excess = refit_variance > shift_variance ? sqrt(1 - shift_variance / refit_variance) : 0;
    for (size_t i = 0; i < test->shift_count; i++) {
        scores[i] += fmax(mean, 0) + excess * (refits[i % REFIT_COUNT] - mean);
    }
    return mean;
}

static void test_signals(const shift_test *test, mbs_heldout *heldout) {
    const mbs_response *response = &test->regression.response;
    double scores[MAX_SHIFTS];
    double maxima[MAX_SHIFTS];
    for (uint32_t s = 0; s < response->signal_count; s++) {
        compute_null(test, response->signals[s].first_column, response->signals[s].width, scores);
        for (size_t i = 0; i < test->shift_count; i++) {
            maxima[i] = s > 0 ? fmax(maxima[i], scores[i]) : scores[i];
        }
    }
    for (uint32_t s = 0; s < response->signal_count; s++) {
        const mbs_signal signal = response->signals[s];
        const double r = mbs_response_average(response, test->regression.fit.r, signal.first_column, signal.width);
        mbs_heldout_test_signal(heldout, s, r, maxima, test->shift_count);
    }
}

static void free_test(shift_test *test) {
    mbs_regression_free(&test->regression);
    mbs_series_free(&test->source);
    mbs_series_free(&test->target);
}

mbs_status mbs_test_by_shifts(const mbs_series *source, const mbs_series *target, const mbs_decode_plan *plan,
                              mbs_heldout *heldout, mbs_error *error) {
    const mbs_split split = mbs_split_frames(0, target->frame_count, plan->lags);
    MBS_AUTO_ARENA arena = {};
    [[gnu::cleanup(free_test)]] shift_test test = {
        .refit_r = MBS_NEW(&arena, double, (size_t)REFIT_COUNT * target->column_count),
        .shift_count = MIN(split.test - 1, MAX_SHIFTS)};
    mbs_regression *regression = &test.regression;
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_prewhiten(source, split, &test.source, error));
    MBS_TRY(mbs_prewhiten(target, split, &test.target, error));
    MBS_TRY(mbs_regression_fit(&test.source, &test.target, plan, nullptr, regression, error));
    heldout->null = MBS_NULL_SHIFTS;
    heldout->outcome = MBS_DECODE_TOO_REGULAR;
    if (regression->outcome != MBS_DECODE_UNTESTED) {
        return MBS_OK;
    }
    score_detrended(&regression->fit, &regression->response, regression->fit.r);
    MBS_TRY(refit_shifted(&test, plan, false, error));
    MBS_TRY(refit_shifted(&test, plan, true, error));
    double scores[MAX_SHIFTS];
    if (compute_null(&test, 0, target->column_count, scores) > MAX_SHIFTED_R) {
        return MBS_OK;
    }
    test_signals(&test, heldout);
    const double statistic = mbs_regression_get_mean_r(regression);
    return mbs_heldout_finalize(heldout, statistic, mbs_compute_rank_p(statistic, scores, test.shift_count), scores,
                                test.shift_count, error);
}
