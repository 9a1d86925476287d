// Fits the Gaussian model, and evaluates free energy under it.
#include "analysis/inference/inference.h"

#include "analysis/common/selection.h"
#include "analysis/inference/manifold.h"
#include "analysis/stage.h"
#include "core/arena.h"
#include "numerics/gaussian_blocks.h"
#include "numerics/reduction.h"
#include "numerics/statistics.h"

#include <stdlib.h>

#define INT(field) MBS_PARAM_FIELD(INT, mbs_inference_config, field)

const mbs_param mbs_inference_params[] = {
    {"inference.frames", INT(frames), 1024, 1, 1e6,
     "Number of most recent frames on which the Gaussian model is fitted and evaluated"},
    {"inference.modes", INT(modes), 3, 1, 16,
     "Number of principal modes modelled, of the internal and of the external states"},
    {"inference.blanket_modes", INT(blanket_modes), 12, 1, 48,
     "Number of principal modes of the blanket states that are modelled"},
    {"inference.states", MBS_PARAM_FIELD(CHOICE, mbs_inference_config, states), MBS_STATES_CHEMISTRY, 0, 0,
     "States of each particle that are modelled", mbs_states_names},
    {"inference.resolution", MBS_PARAM_FIELD(REAL, mbs_inference_config, resolution), 0.01, 1e-10, 0.5,
     "Fraction of variance below which modes are omitted, and by which the covariance is "
     "regularised"},
    {"inference.width", MBS_PARAM_FIELD(REAL, mbs_inference_config, width), 128, 0.01, 1e4,
     "Kernel width: frames whose blanket states are d apart are averaged with weight exp(-d^2 / "
     "width)"},
    {"inference.after", INT(after), 384, 0, 1e6,
     "Number of frames over which free energy is evaluated after each lesion"},
    {},
};

constexpr mbs_sizes MAX_STATES = {{384, 256, 64}};

// The caller frees `series`, even after a failure.
static mbs_status compute_energy_series(const mbs_gaussian *model, const mbs_samples *modes, mbs_energy_series *series,
                                        mbs_error *error) {
    const size_t count = modes->frame_count;
    *series = (mbs_energy_series){count, calloc(count + 1, sizeof(mbs_energy)), {NAN, NAN}};
    MBS_AUTO_ARENA arena = {};
    double *workspace = MBS_NEW(&arena, double, 2 * count);
    if (series->energy == nullptr || workspace == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_gaussian_compute_energy(model, modes, series->energy, error));
    if (count > 0) {
        memcpy(workspace, series->energy, count * sizeof(mbs_energy));
        series->median =
            (mbs_energy){mbs_select_median(workspace, 2, count), mbs_select_median(workspace + 1, 2, count)};
    }
    return MBS_OK;
}

void mbs_energy_series_free(mbs_energy_series *series) {
    free(series->energy);
    series->energy = nullptr;
    series->frame_count = 0;
}

static mbs_status score_map(const mbs_gaussian *model, const mbs_samples *heldout, double *r, mbs_error *error) {
    const mbs_matrix internal = mbs_view_part(heldout, MBS_PART_INTERNAL);
    const mbs_matrix external = mbs_view_part(heldout, MBS_PART_EXTERNAL);
    MBS_AUTO_ARENA arena = {};
    double *estimate = MBS_NEW(&arena, double, heldout->frame_count);
    if (estimate == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    *r = 0;
    for (size_t i = 0; i < external.columns; i++) {
        mbs_matrix_multiply_vector(1, internal, model->map + i * internal.columns, 0, estimate);
        *r += mbs_compute_correlation(estimate, 1, external.values + i, external.stride, heldout->frame_count) /
              (double)external.columns;
    }
    return MBS_OK;
}

static mbs_status fit_model(const mbs_samples *samples, const mbs_inference_config *config, mbs_inference *inference,
                            mbs_error *error) {
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_inference_params, 0}, {}}, config, error));
    if (samples->frame_count < MBS_INFERENCE_MIN_FRAMES) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "%zu frames are available (inference.frames=%d); fitting and evaluating "
                        "the model requires at least %d",
                        samples->frame_count, config->frames, MBS_INFERENCE_MIN_FRAMES);
    }
    const mbs_sizes max_modes = {{(uint32_t)config->blanket_modes, (uint32_t)config->modes, (uint32_t)config->modes}};
    MBS_TRY(mbs_reduction_fit(samples, inference->train_frame_count, max_modes, config->resolution,
                              &inference->reduction, error));
    const mbs_sizes found = inference->reduction.modes;
    if (found.by_part[MBS_PART_INTERNAL] == 0 || found.by_part[MBS_PART_BLANKET] == 0 ||
        found.by_part[MBS_PART_EXTERNAL] == 0) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "the states have %u internal, %u blanket and %u external modes of nonzero "
                        "variance (inference.states=%s); each part requires at least 1",
                        found.by_part[MBS_PART_INTERNAL], found.by_part[MBS_PART_BLANKET],
                        found.by_part[MBS_PART_EXTERNAL], mbs_states_names[config->states]);
    }
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples modes = {};
    MBS_TRY(mbs_reduction_apply(&inference->reduction, samples, &modes, error));
    const size_t train_count = inference->train_frame_count;
    const mbs_samples heldout = {modes.frame_count - train_count, modes.sizes,
                                 mbs_samples_get_row(&modes, train_count)};
    MBS_TRY(mbs_gaussian_fit(&modes, train_count, config->resolution, &inference->model, error));
    MBS_TRY(score_map(&inference->model, &heldout, &inference->map_r, error));
    MBS_TRY(mbs_manifold_fit(&modes, train_count, config->width, &inference->manifold, error));
    inference->evoked = mbs_compute_evoked_response(&inference->manifold.heldout);
    return compute_energy_series(&inference->model, &heldout, &inference->heldout, error);
}

mbs_status mbs_inference_fit(const mbs_samples *samples, const mbs_inference_config *config, mbs_inference *inference,
                             mbs_error *error) {
    *inference = (mbs_inference){.train_frame_count = 2 * samples->frame_count / 3};
    const mbs_status status = fit_model(samples, config, inference, error);
    if (status != MBS_OK) {
        mbs_inference_free(inference);
    }
    return status;
}

mbs_status mbs_inference_run(const mbs_history *history, const mbs_blanket *blanket, const mbs_inference_config *config,
                             mbs_inference *inference, mbs_error *error) {
    *inference = (mbs_inference){};
    if (mbs_history_get_count(history) == 0) {
        return mbs_inference_fit(&(mbs_samples){}, config, inference, error);
    }
    [[gnu::cleanup(mbs_selection_free)]] mbs_selection selection = {};
    MBS_TRY(mbs_selection_create(blanket, mbs_history_get_last_frame(history), config->states, MAX_STATES, &selection,
                                 error));
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples samples = {};
    MBS_TRY(mbs_samples_read_history(history, mbs_history_get_count(history), (size_t)config->frames, &selection,
                                     &samples, error));
    MBS_TRY(mbs_inference_fit(&samples, config, inference, error));
    inference->selection = selection;
    selection = (mbs_selection){};
    return MBS_OK;
}

mbs_status mbs_inference_compute_energy(const mbs_inference *inference, const mbs_samples *samples,
                                        mbs_energy_series *series, mbs_error *error) {
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples modes = {};
    MBS_TRY(mbs_reduction_apply(&inference->reduction, samples, &modes, error));
    const mbs_status status = compute_energy_series(&inference->model, &modes, series, error);
    if (status != MBS_OK) {
        mbs_energy_series_free(series);
    }
    return status;
}

void mbs_inference_free(mbs_inference *inference) {
    mbs_selection_free(&inference->selection);
    mbs_reduction_free(&inference->reduction);
    mbs_gaussian_free(&inference->model);
    mbs_manifold_free(&inference->manifold);
    mbs_energy_series_free(&inference->heldout);
    mbs_energy_series_free(&inference->intact);
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        mbs_energy_series_free(&inference->lesioned[role]);
    }
    *inference = (mbs_inference){};
}
