// The descriptor of the stage `inference`.
#include "analysis/stage.h"

#include "analysis/common/parts_json.h"
#include "analysis/common/selection.h"
#include "analysis/inference/inference.h"
#include "engine/batch.h"

#include <glib.h>

static_assert(sizeof(mbs_inference_config) <= sizeof(mbs_stage_config));

typedef struct sample_recorder {
    const mbs_selection *selection;
    const mbs_progress *progress;
    mbs_samples *samples;
    size_t count;
} sample_recorder;

static mbs_status record_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    sample_recorder *recorder = context;
    mbs_selection_read_row(recorder->selection, frame, nullptr,
                           mbs_samples_get_row(recorder->samples, recorder->count++));
    return mbs_progress_report(recorder->progress, "free energy", 0, error);
}

typedef struct continuation_input {
    const mbs_experiment *experiment;
    mbs_inference *inference;
} continuation_input;

// Continues the soup with the particles of role task->index closed, or intact for the external
// role.
static mbs_status run_continuation(void *context, mbs_batch_task *task, mbs_error *error) {
    const continuation_input *input = context;
    const mbs_experiment *experiment = input->experiment;
    mbs_inference *inference = input->inference;
    const mbs_role role = (mbs_role)task->index;
    const bool intact = role == MBS_ROLE_EXTERNAL;

    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_clone(&experiment->state, &state, error));
    const mbs_partition *partition = &experiment->blanket.partition;
    const uint32_t count = partition->count[role];
    if (!intact && mbs_lesion_close_particles(&state, partition->members[role], count, count, 0) == 0) {
        return MBS_OK;
    }

    const int32_t frame_count = MBS_STAGE_CONFIG(&experiment->setup, inference)->after;
    [[gnu::cleanup(mbs_samples_free)]] mbs_samples samples = {};
    MBS_TRY(mbs_samples_create((size_t)frame_count, inference->selection.sizes, &samples, error));
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_restore(&experiment->setup.soup, &state, &soup, error));
    sample_recorder recorder = {&inference->selection, task->progress, &samples};
    const mbs_status status = mbs_soup_run(soup, frame_count, record_frame, &recorder, error);
    mbs_soup_destroy(soup);
    MBS_TRY(status);
    return mbs_inference_compute_energy(inference, &samples, intact ? &inference->intact : &inference->lesioned[role],
                                        error);
}

static json_t *serialize_energy_series(const mbs_energy_series *series) {
    return series->frame_count == 0
               ? json_null()
               : json_pack("{s:o, s:o}", "free_energy", mbs_json_encode_number(series->median.free_energy), "surprisal",
                           mbs_json_encode_number(series->median.surprisal));
}

static json_t *serialize_map(const mbs_inference *inference) {
    const mbs_gaussian *model = &inference->model;
    const size_t internal_count = model->sizes.by_part[MBS_PART_INTERNAL];
    json_t *rows = json_array();
    for (size_t i = 0; i < model->sizes.by_part[MBS_PART_EXTERNAL]; i++) {
        json_array_append_new(rows, mbs_json_encode_numbers(model->map + i * internal_count, internal_count));
    }
    return json_pack("{s:o, s:o, s:o}", "matrix", rows, "share", mbs_json_encode_number(model->map_variance_fraction),
                     "heldout_r", mbs_json_encode_number(inference->map_r));
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_inference *inference = experiment->stage[MBS_STAGE_INFERENCE].result;
    const mbs_manifold *manifold = &inference->manifold;
    const mbs_evoked_response *evoked = &inference->evoked;
    json_t *energy = json_pack("{s:o, s:o}", "heldout", serialize_energy_series(&inference->heldout), "intact",
                               serialize_energy_series(&inference->intact));
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        json_object_set_new(energy, mbs_role_name(role), serialize_energy_series(&inference->lesioned[role]));
    }
    return json_pack(
        "{s:s, s:I, s:o, s:o, s:o, s:{s:o, s:o, s:o}, s:{s:i, s:o, s:o}, s:o}", "states",
        mbs_states_names[inference->selection.states], "fitted_frames", (json_int_t)inference->train_frame_count,
        "modes", mbs_serialize_part_sizes(inference->reduction.modes), "variance_kept",
        mbs_serialize_part_fractions(inference->reduction.variance_fraction), "map", serialize_map(inference),
        "manifold", "expected_r", mbs_json_encode_number(manifold->expected_r), "heldout_r",
        mbs_json_encode_number(manifold->heldout_r), "polynomial",
        mbs_json_encode_numbers(manifold->polynomial, G_N_ELEMENTS(manifold->polynomial)), "evoked", "peaks",
        (int)evoked->peak_count, "outside", mbs_json_encode_numbers(evoked->external, G_N_ELEMENTS(evoked->external)),
        "inside", mbs_json_encode_numbers(evoked->internal, G_N_ELEMENTS(evoked->internal)), "energy", energy);
}

// A row per frame: surprisal, then free energy.
static mbs_array view_energy_series(const char *name, const mbs_energy_series *series) {
    return (mbs_array){name, MBS_FLOAT64, series->energy, 2, {series->frame_count, 2}};
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_inference *result = experiment->stage[MBS_STAGE_INFERENCE].result;
    const mbs_gaussian *model = &result->model;
    const mbs_variates *expected = &result->manifold.expected;
    const mbs_variates *heldout = &result->manifold.heldout;
    constexpr size_t LAG_COUNT = G_N_ELEMENTS(result->evoked.internal);
    const mbs_array table[] = {
        {"map",
         MBS_FLOAT64,
         model->map,
         2,
         {model->sizes.by_part[MBS_PART_EXTERNAL], model->sizes.by_part[MBS_PART_INTERNAL]}},
        {"expected_internal", MBS_FLOAT64, expected->internal, 1, {expected->count}},
        {"expected_external", MBS_FLOAT64, expected->external, 1, {expected->count}},
        {"heldout_internal", MBS_FLOAT64, heldout->internal, 1, {heldout->count}},
        {"heldout_external", MBS_FLOAT64, heldout->external, 1, {heldout->count}},
        {"evoked_internal", MBS_FLOAT64, result->evoked.internal, 1, {LAG_COUNT}},
        {"evoked_internal_standard_error", MBS_FLOAT64, result->evoked.internal_standard_error, 1, {LAG_COUNT}},
        {"evoked_external", MBS_FLOAT64, result->evoked.external, 1, {LAG_COUNT}},
        view_energy_series("heldout_energy", &result->heldout),
        view_energy_series("intact_energy", &result->intact),
        view_energy_series("internal_lesion_energy", &result->lesioned[MBS_ROLE_INTERNAL]),
        view_energy_series("active_lesion_energy", &result->lesioned[MBS_ROLE_ACTIVE]),
        view_energy_series("sensory_lesion_energy", &result->lesioned[MBS_ROLE_SENSORY]),
    };
    memcpy(arrays, table, sizeof table);
    return G_N_ELEMENTS(table);
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, inference)->frames;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_inference_config *config = MBS_STAGE_CONFIG(&experiment->setup, inference);
    MBS_TRY(mbs_inference_run(experiment->history, &experiment->blanket, config, result, error));
    if (experiment->state.particle_count == 0 || config->after == 0) {
        return MBS_OK;
    }
    const mbs_batch batch = {
        .task_count = MBS_ROLE_COUNT,
        .run_task = run_continuation,
        .context = &(continuation_input){experiment, result},
        .progress = context->progress,
        .label = "free energy",
    };
    return mbs_batch_run(&batch, error);
}

static void free_result(void *result) {
    mbs_inference_free(result);
}

const mbs_stage_descriptor mbs_inference_stage = {
    .name = "inference",
    .json_key = "inference",
    .flags = MBS_STAGE_NEEDS_BLANKET,
    .result_size = sizeof(mbs_inference),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
