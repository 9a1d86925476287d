#include "analysis/decode/whiten.h"

#include "core/fail.h"

#include <string.h>

constexpr int FRAMES_PER_ORDER = 12;
constexpr int TREND_ORDER = 2;

// A smooth series is predictable down to rounding error, which carries no signal. Beyond
// TREND_ORDER, the fit therefore stops at this fraction of residual variance.
constexpr double MIN_RESIDUAL_FRACTION = 0.01;

// One stage of Burg's lattice: raises the order of the errors in frames `order` to `end` - 1.
static void raise_order(double reflection, size_t order, size_t end, double *forward, double *backward) {
    for (size_t t = end - 1; t >= order; t--) {
        backward[t] = backward[t - 1] - reflection * forward[t];
        forward[t] -= reflection * backward[t - 1];
    }
}

size_t mbs_fit_lattice(size_t count, double min_residual_fraction, double *forward, double *backward,
                       double reflections[MBS_MAX_LATTICE_ORDER]) {
    size_t best_order = 0;
    double min_criterion = 0;
    double residual_fraction = 1;
    for (size_t order = 1; order <= MBS_MAX_LATTICE_ORDER && order * FRAMES_PER_ORDER <= count &&
                           (order <= TREND_ORDER || residual_fraction > min_residual_fraction);
         order++) {
        double product = 0;
        double sum_of_squares = 0;
        for (size_t t = order; t < count; t++) {
            product += forward[t] * backward[t - 1];
            sum_of_squares += forward[t] * forward[t] + backward[t - 1] * backward[t - 1];
        }
        const double reflection = sum_of_squares > 0 ? 2 * product / sum_of_squares : 0;
        reflections[order - 1] = reflection;
        raise_order(reflection, order, count, forward, backward);
        residual_fraction *= fmax(1 - reflection * reflection, 1e-12);
        const double criterion = (double)count * log(residual_fraction) + (double)order * log((double)count);
        if (criterion < min_criterion) {
            min_criterion = criterion;
            best_order = order;
        }
    }
    return best_order;
}

static void whiten_column(double *column, size_t frames, mbs_split split, double *forward, double *backward) {
    double reflections[MBS_MAX_LATTICE_ORDER];
    memcpy(forward, column + split.begin, sizeof(double) * split.train);
    memcpy(backward, forward, sizeof(double) * split.train);
    const size_t best_order = mbs_fit_lattice(split.train, MIN_RESIDUAL_FRACTION, forward, backward, reflections);
    memcpy(backward, column, sizeof(double) * frames);
    for (size_t order = 1; order <= best_order; order++) {
        raise_order(reflections[order - 1], order, frames, column, backward);
    }
    // These frames have too few predecessors.
    memset(column, 0, sizeof(double) * (best_order + 1));
}

mbs_status mbs_prewhiten(const mbs_series *series, mbs_split split, mbs_series *residuals, mbs_error *error) {
    MBS_TRY(mbs_series_create(series->frame_count, series->column_count, residuals, error));
    MBS_AUTO_ARENA arena = {};
    mbs_scaler *scalers = MBS_NEW(&arena, mbs_scaler, series->column_count);
    double *forward = MBS_NEW(&arena, double, series->frame_count);
    double *backward = MBS_NEW(&arena, double, series->frame_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_scaler_fit(series, split.begin, split.train, scalers);
    residuals->signal_count = series->signal_count;
    for (uint32_t s = 0; s < series->signal_count; s++) {
        const mbs_signal signal = series->signals[s];
        residuals->signals[s] = (mbs_signal){signal.id, signal.first_column, signal.width, false};
        for (uint32_t c = signal.first_column; c < signal.first_column + signal.width; c++) {
            double *column = mbs_series_get_column(residuals, c);
            for (size_t t = 0; t < series->frame_count && scalers[c].standard_deviation > 0; t++) {
                const double value = mbs_get_sample(mbs_series_get_column(series, c), signal.is_position, t);
                column[t] = (value - scalers[c].mean) / scalers[c].standard_deviation;
            }
            whiten_column(column, series->frame_count, split, forward, backward);
        }
    }
    return MBS_OK;
}
