#include "analysis/decode/ridge.h"

#include "analysis/decode/score.h"
#include "core/fail.h"

#include <glib.h>

// Penalties run from 10 times the total variance down to 1e-6 of it, in half decades.
constexpr int PENALTY_COUNT = 15;

static double get_penalty(int index) {
    return pow(10, 1 - 0.5 * index);
}

mbs_float_matrix mbs_response_get_training_rows(const mbs_response *response) {
    return (mbs_float_matrix){response->values, response->split.train, response->columns,
                              mbs_split_count_rows(response->split)};
}

mbs_float_matrix mbs_response_get_test_rows(const mbs_response *response) {
    return mbs_float_matrix_view_rows(mbs_response_get_training_rows(response), response->split.train,
                                      response->split.test);
}

static mbs_status prepare_folds(mbs_basis *basis, size_t train, mbs_arena *arena, mbs_error *error) {
    const size_t modes = basis->modes.columns;
    const mbs_float_matrix gram = mbs_float_matrix_allocate(arena, modes, modes);
    const mbs_float_matrix half_rotated = mbs_float_matrix_allocate(arena, modes, modes);
    for (size_t f = 0; f <= MBS_FOLD_COUNT; f++) {
        const size_t first = f * train / MBS_FOLD_COUNT;
        basis->folds[f] = (mbs_fold){first, f < MBS_FOLD_COUNT ? (f + 1) * train / MBS_FOLD_COUNT - first : 0,
                                     mbs_float_matrix_allocate(arena, modes, modes), MBS_NEW(arena, float, modes),
                                     mbs_float_matrix_allocate(arena, modes, modes)};
    }
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_float_matrix training = mbs_float_matrix_view_rows(basis->modes, 0, train);
    mbs_float_matrix_multiply_transposed(training, training, gram);
    for (size_t i = 0; i < modes; i++) {
        basis->variance += mbs_float_matrix_get_column(gram, i)[i];
    }
    for (size_t f = 0; f <= MBS_FOLD_COUNT; f++) {
        const mbs_fold *fold = &basis->folds[f];
        const mbs_float_matrix rows = mbs_float_matrix_view_rows(basis->modes, fold->first, fold->count);
        mbs_float_matrix_multiply_transposed(rows, rows, fold->validation);
        mbs_float_matrix_subtract(gram, fold->validation, fold->axes);
        MBS_TRY(mbs_float_matrix_decompose_symmetric(fold->axes, fold->variance, error));
        mbs_float_matrix_multiply(fold->validation, fold->axes, half_rotated);
        mbs_float_matrix_multiply_transposed(fold->axes, half_rotated, fold->validation);
    }
    return MBS_OK;
}

// Returns the lags within `radius` of the lag nearest to 0.
static mbs_lags narrow_lags(mbs_lags lags, int32_t radius) {
    const int32_t centre = CLAMP(0, lags.first, lags.last);
    return (mbs_lags){MAX(lags.first, centre - radius), MIN(lags.last, centre + radius)};
}

mbs_status mbs_design_create(const mbs_series *source, const mbs_decode_plan *plan, mbs_split split, mbs_arena *arena,
                             mbs_design *design, mbs_error *error) {
    *design = (mbs_design){.split = split, .min_z_score = plan->min_z_score};
    const int32_t width = plan->lags.last - plan->lags.first;
    const int32_t radii[MBS_LAG_RANGE_COUNT] = {width, (width + 7) / 8, 0};
    for (size_t i = 0; i < (plan->select_lags && width > 0 ? MBS_LAG_RANGE_COUNT : 1); i++) {
        mbs_basis *basis = &design->bases[i];
        mbs_decode_plan narrower = *plan;
        narrower.lags = narrow_lags(plan->lags, radii[i]);
        MBS_TRY(mbs_embedding_fit(source, &narrower, split, arena, &basis->embedding, &basis->modes, error));
        if (basis->embedding.varying_count == 0) {
            break;
        }
        MBS_TRY(prepare_folds(basis, split.train, arena, error));
        design->basis_count++;
    }
    return MBS_OK;
}

// The cross products of a basis and a response.
typedef struct cross_products {
    mbs_float_matrix cross[MBS_FOLD_COUNT]; // modes' response, over each fold's rows
    mbs_float_matrix total;                 // the same over all training rows
    mbs_float_matrix workspace, training_cross, validation, outer;
    float *gain, *inner; // one value per axis
} cross_products;

static mbs_status compute_cross_products(const mbs_basis *basis, const mbs_response *response, mbs_arena *arena,
                                         cross_products *products, mbs_error *error) {
    const size_t modes = basis->modes.columns;
    products->total = mbs_float_matrix_allocate(arena, modes, response->columns);
    products->workspace = mbs_float_matrix_allocate(arena, modes, response->columns);
    products->training_cross = mbs_float_matrix_allocate(arena, modes, response->columns);
    products->validation = mbs_float_matrix_allocate(arena, modes, response->columns);
    products->outer = mbs_float_matrix_allocate(arena, modes, modes);
    products->gain = MBS_NEW(arena, float, modes);
    products->inner = MBS_NEW(arena, float, modes);
    for (size_t f = 0; f < MBS_FOLD_COUNT; f++) {
        const mbs_fold *fold = &basis->folds[f];
        products->cross[f] = mbs_float_matrix_allocate(arena, modes, response->columns);
        if (arena->failed) {
            return MBS_OUT_OF_MEMORY(error);
        }
        mbs_float_matrix_multiply_transposed(
            mbs_float_matrix_view_rows(basis->modes, fold->first, fold->count),
            mbs_float_matrix_view_rows(mbs_response_get_training_rows(response), fold->first, fold->count),
            products->cross[f]);
#pragma omp simd
        for (size_t i = 0; i < modes * response->columns; i++) {
            products->total.values[i] += products->cross[f].values[i];
        }
    }
    return MBS_OK;
}

// Fills `training_cross` with modes' response over fold `f`'s training rows, in its eigenbasis.
static void rotate_training_cross(const mbs_basis *basis, size_t f, const cross_products *products) {
    if (f < MBS_FOLD_COUNT) {
        mbs_float_matrix_subtract(products->total, products->cross[f], products->workspace);
    }
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): assumes no columns, so that `products` is unset
    mbs_float_matrix_multiply_transposed(
        basis->folds[f].axes, f < MBS_FOLD_COUNT ? products->workspace : products->total, products->training_cross);
}

static void set_gains(const mbs_basis *basis, size_t f, double penalty, float *gain) {
    const double ridge = penalty * basis->variance + 1e-9;
    for (size_t i = 0; i < basis->modes.columns; i++) {
        const float variance = basis->folds[f].variance[i];
        gain[i] = (float)(1 / ((variance > 0 ? variance : 0) + ridge));
    }
}

// The change in validation squared error relative to predicting zero. With weights w = gain *
// training_cross, it is w' G w - 2 w' validation, summed over the response's columns.
static double compute_error_change(const mbs_fold *fold, const cross_products *products) {
    double change = 0;
    for (size_t j = 0; j < products->outer.columns; j++) {
        const float *outer = mbs_float_matrix_get_column(products->outer, j);
        const float *gram = mbs_float_matrix_get_column(fold->validation, j);
        float off_diagonal = 0;
#pragma omp simd reduction(+ : off_diagonal)
        for (size_t i = j + 1; i < products->outer.rows; i++) {
            off_diagonal += products->gain[i] * outer[i] * gram[i];
        }
        change += (double)products->gain[j] *
                  (products->gain[j] * outer[j] * gram[j] + 2 * off_diagonal - 2 * products->inner[j]);
    }
    return change;
}

static void add_fold_errors(const mbs_basis *basis, size_t f, const cross_products *products,
                            double errors[PENALTY_COUNT]) {
    rotate_training_cross(basis, f, products);
    mbs_float_matrix_multiply_transposed(basis->folds[f].axes, products->cross[f], products->validation);
    mbs_float_matrix_compute_gram(products->training_cross, products->outer);
    for (size_t c = 0; c < products->training_cross.columns; c++) {
        const float *training_cross = mbs_float_matrix_get_column(products->training_cross, c);
        const float *validation = mbs_float_matrix_get_column(products->validation, c);
#pragma omp simd
        for (size_t i = 0; i < products->training_cross.rows; i++) {
            products->inner[i] = (c > 0 ? products->inner[i] : 0) + training_cross[i] * validation[i];
        }
    }
    for (int k = 0; k < PENALTY_COUNT; k++) {
        set_gains(basis, f, get_penalty(k), products->gain);
        errors[k] += compute_error_change(&basis->folds[f], products);
    }
}

// Returns the weights fitted on fold `f`'s training rows, as a view of `workspace`.
static mbs_float_matrix solve_weights(const mbs_fit *fit, size_t f, const cross_products *products) {
    rotate_training_cross(fit->basis, f, products);
    set_gains(fit->basis, f, fit->penalty, products->gain);
    for (size_t c = 0; c < products->training_cross.columns; c++) {
        float *training_cross = mbs_float_matrix_get_column(products->training_cross, c);
#pragma omp simd
        for (size_t i = 0; i < products->training_cross.rows; i++) {
            training_cross[i] *= products->gain[i];
        }
    }
    mbs_float_matrix_multiply(fit->basis->folds[f].axes, products->training_cross, products->workspace);
    return products->workspace;
}

mbs_status mbs_fit_create(const mbs_design *design, const mbs_response *response, mbs_arena *arena, mbs_fit *fit,
                          mbs_error *error) {
    *fit = (mbs_fit){.basis = design->bases, .penalty = get_penalty(0)};
    const mbs_split split = design->split;
    fit->predicted = mbs_float_matrix_allocate(arena, split.test, response->columns);
    fit->r = MBS_NEW(arena, double, response->columns);
    cross_products candidates[MBS_LAG_RANGE_COUNT];
    double min_error = INFINITY;
    for (uint32_t b = design->basis_count; b-- > 0;) {
        MBS_TRY(compute_cross_products(&design->bases[b], response, arena, &candidates[b], error));
        double errors[PENALTY_COUNT] = {};
        for (size_t f = 0; f < MBS_FOLD_COUNT; f++) {
            add_fold_errors(&design->bases[b], f, &candidates[b], errors);
        }
        // Chance reduces the squared error by about z² times the residual variance.
        const double residual_variance =
            fmax(0, 1 + fmin(min_error, 0) / (double)(split.train * response->varying_count));
        const double max_error = min_error - design->min_z_score * design->min_z_score * residual_variance;
        for (int k = 0; k < PENALTY_COUNT; k++) {
            if (errors[k] < fmin(min_error, max_error)) {
                min_error = errors[k];
                fit->basis = &design->bases[b];
                fit->penalty = get_penalty(k);
            }
        }
    }
    fit->weights = solve_weights(fit, MBS_FOLD_COUNT, &candidates[fit->basis - design->bases]);
    mbs_float_matrix_multiply(mbs_float_matrix_view_rows(fit->basis->modes, split.train, split.test), fit->weights,
                              fit->predicted);
    mbs_correlate_columns(fit->predicted, mbs_response_get_test_rows(response), fit->r);
    return MBS_OK;
}

mbs_status mbs_fit_cross_validate(const mbs_fit *fit, const mbs_response *response, mbs_arena *arena,
                                  mbs_float_matrix *predicted, mbs_error *error) {
    cross_products products;
    *predicted = mbs_float_matrix_allocate(arena, response->split.train, response->columns);
    MBS_TRY(compute_cross_products(fit->basis, response, arena, &products, error));
    for (size_t f = 0; f < MBS_FOLD_COUNT; f++) {
        const mbs_fold *fold = &fit->basis->folds[f];
        mbs_float_matrix_multiply(mbs_float_matrix_view_rows(fit->basis->modes, fold->first, fold->count),
                                  solve_weights(fit, f, &products),
                                  mbs_float_matrix_view_rows(*predicted, fold->first, fold->count));
    }
    return MBS_OK;
}
