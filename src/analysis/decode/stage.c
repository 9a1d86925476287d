// The descriptor of the stage `decode`.
#include "analysis/stage.h"

#include "analysis/decode/decode.h"
#include "analysis/decode/json.h"
#include "core/arena.h"

// Contiguous copies of mbs_heldout.signals, for list_arrays.
typedef struct target_arrays {
    mbs_arena arena;
    uint32_t *id;
    double *r, *p, *distance;
} target_arrays;

static void free_result(void *result) {
    target_arrays *targets = result;
    mbs_arena_free(&targets->arena);
}

static size_t count_frames(const mbs_setup *setup) {
    return mbs_decode_count_frames(&setup->decode);
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    const mbs_simulation_spec spec = {&setup->soup, &setup->blanket, experiment->seed, context->progress};
    MBS_TRY(mbs_decode((mbs_decode_input){experiment->history, &experiment->blanket.partition},
                       experiment->state.particle_count > 0 ? &spec : nullptr, &setup->decode, &experiment->decoding,
                       error));

    const mbs_heldout *heldout = &experiment->decoding.heldout;
    target_arrays *targets = result;
    const uint32_t count = heldout->signal_count;
    targets->id = MBS_NEW(&targets->arena, uint32_t, count);
    targets->r = MBS_NEW(&targets->arena, double, count);
    targets->p = MBS_NEW(&targets->arena, double, count);
    targets->distance = MBS_NEW(&targets->arena, double, count);
    if (targets->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t s = 0; s < count; s++) {
        targets->id[s] = heldout->signals[s].id;
        targets->r[s] = heldout->signals[s].r;
        targets->p[s] = heldout->signals[s].p;
        targets->distance[s] = heldout->signals[s].distance;
    }
    return MBS_OK;
}

static json_t *to_json(const mbs_experiment *experiment) {
    return mbs_decoding_to_json(&experiment->decoding, experiment->names);
}

static mbs_array view_series(const char *name, const mbs_series *series) {
    return (mbs_array){name, MBS_FLOAT64, series->values, 2, {series->column_count, series->frame_count}};
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const target_arrays *targets = experiment->stage[MBS_STAGE_DECODE].result;
    const mbs_heldout *heldout = &experiment->decoding.heldout;
    const mbs_published *published = &experiment->decoding.published;
    size_t count = 0;
    if (heldout->signals != nullptr) {
        const size_t length = heldout->signal_count;
        arrays[count++] = (mbs_array){"target_ids", MBS_UINT32, targets->id, 1, {length}};
        arrays[count++] = (mbs_array){"target_r", MBS_FLOAT64, targets->r, 1, {length}};
        arrays[count++] = (mbs_array){"target_p", MBS_FLOAT64, targets->p, 1, {length}};
        arrays[count++] = (mbs_array){"target_distance", MBS_FLOAT64, targets->distance, 1, {length}};
        arrays[count++] = view_series("truth", &heldout->truth);
        arrays[count++] = view_series("prediction", &heldout->predicted);
    }
    if (heldout->null_scores != nullptr) {
        arrays[count++] = (mbs_array){"null_scores", MBS_FLOAT64, heldout->null_scores, 1, {heldout->null_count}};
    }
    if (published->outcome == MBS_DECODE_DONE) {
        const size_t length = published->signal_count;
        arrays[count++] = (mbs_array){"published_ids", MBS_UINT32, published->id, 1, {length}};
        arrays[count++] = (mbs_array){"chi2", MBS_FLOAT64, published->chi2, 1, {length}};
        arrays[count++] = (mbs_array){"chi2_reversed", MBS_FLOAT64, published->chi2_reversed, 1, {length}};
        arrays[count++] = view_series("internal_modes", &published->modes);
    }
    return count;
}

// Version 2 adds null soups in another order, which changes a p-value that stopped early.
static uint32_t get_version(const mbs_setup *setup) {
    return setup->decode.stop_early == MBS_DECODE_ON ? 2 : 1;
}

const mbs_stage_descriptor mbs_decode_stage = {
    .name = "decode",
    .json_key = "decoding",
    .flags = MBS_STAGE_DEFAULT | MBS_STAGE_NEEDS_BLANKET,
    .result_size = sizeof(target_arrays),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = to_json,
    .list_arrays = list_arrays,
    .free_result = free_result,
    .get_version = get_version,
};
