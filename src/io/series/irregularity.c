#include "io/series/irregularity.h"

#include "analysis/decode/whiten.h"
#include "core/random.h"
#include "numerics/statistics.h"

#include <math.h>
#include <string.h>

constexpr size_t MIN_FRAME_COUNT = 48;
constexpr int REFIT_COUNT = 12;
constexpr int SWEEPS_PER_FIT = 6;
constexpr double MIN_JITTER_Z_SCORE = 2;

// The residual at t is the sum of filter[k] * (x[t - k] - mean).
typedef struct autoregression {
    size_t order;
    double mean, filter[MBS_MAX_LATTICE_ORDER + 1];
} autoregression;

// `errors` is workspace for 2 * `count` numbers.
static autoregression fit_autoregression(const double *values, size_t count, double *errors) {
    autoregression model = {.mean = mbs_compute_mean(values, 1, count), .filter = {1}};
    for (size_t t = 0; t < count; t++) {
        errors[t] = errors[count + t] = values[t] - model.mean;
    }
    double reflections[MBS_MAX_LATTICE_ORDER];
    model.order = mbs_fit_lattice(count, 0, errors, errors + count, reflections);
    for (size_t order = 1; order <= model.order; order++) {
        const autoregression previous = model;
        for (size_t k = 1; k <= order; k++) {
            model.filter[k] -= reflections[order - 1] * previous.filter[order - k];
        }
    }
    return model;
}

// A stationary model is reversible, so the first frames are predicted from later ones.
static double compute_residual(const autoregression *model, const double *values, double mean, size_t t,
                               bool is_reversed) {
    double residual = 0;
    for (size_t k = 0; k <= model->order; k++) {
        residual += model->filter[k] * (values[is_reversed ? t + k : t - k] - mean);
    }
    return residual;
}

// One Gibbs update of frame `t`.
static void draw_frame(const autoregression *model, double noise, double *values, size_t t, size_t count) {
    const bool is_reversed = t < model->order;
    double gradient = 0, precision = 0;
    for (size_t k = 0; k <= model->order && (is_reversed ? k <= t : t + k < count); k++) {
        gradient +=
            model->filter[k] * compute_residual(model, values, model->mean, is_reversed ? t - k : t + k, is_reversed);
        precision += model->filter[k] * model->filter[k];
    }
    values[t] += noise / sqrt(precision) - gradient / precision;
}

void mbs_impute_missing_frames(double *values, const bool *is_missing, size_t count, double *workspace) {
    uint64_t seed = 0;
    for (size_t t = 0; t < count; t++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[t], sizeof bits);
        seed = 31 * seed + (bits >> 32);
    }
    mbs_random random = mbs_random_create_stream(seed, "imputation", 0);
    for (int fit = 0; fit < REFIT_COUNT && count >= MIN_FRAME_COUNT; fit++) {
        const autoregression model = fit_autoregression(values, count, workspace);
        double variance = 0;
        for (size_t t = model.order; t < count; t++) {
            const double residual = compute_residual(&model, values, model.mean, t, false);
            variance += residual * residual / (double)(count - model.order);
        }
        for (int sweep = 0; sweep < SWEEPS_PER_FIT && isfinite(variance); sweep++) {
            for (size_t t = 0; t < count; t++) {
                if (is_missing[t]) {
                    draw_frame(&model, sqrt(variance) * mbs_random_next_normal(&random), values, t, count);
                }
            }
        }
    }
}

// Each pass takes the slopes and the model from the previous correction, since jitter distorts both.
void mbs_remove_jitter(double *values, const double *offsets, size_t count, double *workspace) {
    constexpr int PASS_COUNT = 6;
    double *terms = workspace + 2 * count;
    const double *observed = memcpy(terms + count, values, count * sizeof *values);
    for (int pass = 0; pass < PASS_COUNT && count >= MIN_FRAME_COUNT; pass++) {
        const autoregression model = fit_autoregression(values, count, workspace);
        for (size_t t = 0; t < count; t++) {
            const size_t first = t - (t > 0), last = t + (t + 1 < count);
            terms[t] = offsets[t] * (values[last] - values[first]) / (double)(last - first);
        }
        double xx = 0, xy = 0, yy = 0;
        for (size_t t = model.order; t < count; t++) {
            const double x = compute_residual(&model, terms, 0, t, false),
                         y = compute_residual(&model, observed, model.mean, t, false);
            xx += x * x;
            xy += x * y;
            yy += y * y;
        }
        if (!(fabs(xy) * sqrt((double)count) > MIN_JITTER_Z_SCORE * sqrt(xx * yy))) {
            return;
        }
        for (size_t t = 0; t < count; t++) {
            values[t] = observed[t] - xy / xx * terms[t];
        }
    }
}
