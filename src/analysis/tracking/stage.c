// The descriptor of the stage `tracking`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/tracking/tracking.h"

#include <glib.h>

static_assert(sizeof(mbs_tracking_config) <= sizeof(mbs_stage_config));

// One character per sample, for each particle that was ever a member of a creature.
static json_t *serialize_roles(const mbs_tracking *tracking, const char *const *names) {
    json_auto_t *ids = mbs_ids_to_json(names, tracking->particle_count);
    json_t *list = json_array();
    g_autofree char *role_codes = g_malloc0(tracking->sample_count + 1);
    for (uint32_t i = 0; i < tracking->particle_count; i++) {
        for (size_t sample = 0; sample < tracking->sample_count; sample++) {
            role_codes[sample] = mbs_role_name(tracking->role[sample * tracking->particle_count + i])[0];
        }
        if (strpbrk(role_codes, "ias") != nullptr) {
            json_array_append_new(list, json_pack("{s:O, s:s}", "id", json_array_get(ids, i), "roles", role_codes));
        }
    }
    return list;
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_tracking *tracking = experiment->stage[MBS_STAGE_TRACKING].result;
    json_t *frames = json_array();
    for (size_t sample = 0; sample < tracking->sample_count; sample++) {
        json_array_append_new(frames, json_integer(tracking->frame[sample]));
    }
    json_t *lifespans = json_array();
    for (size_t i = 0; i < tracking->lifespan_count; i++) {
        json_array_append_new(lifespans, json_pack("[I, I]", (json_int_t)tracking->frame[tracking->lifespans[i].first],
                                                   (json_int_t)tracking->frame[tracking->lifespans[i].last]));
    }
    return json_pack("{s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "lifetime",
                     tracking->alive ? json_integer(tracking->lifespans[0].duration) : json_null(), "may_be_older",
                     tracking->alive && tracking->lifespans[0].first == 0, "member_turnover",
                     mbs_json_encode_number(tracking->member_turnover), "internal_turnover",
                     mbs_json_encode_number(tracking->internal_turnover), "lives", lifespans, "frames", frames, "kept",
                     mbs_json_encode_numbers(tracking->member_overlap, tracking->sample_count), "particles",
                     serialize_roles(tracking, experiment->names));
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_tracking *result = experiment->stage[MBS_STAGE_TRACKING].result;
    const mbs_array table[] = {
        {"frame", MBS_INT64, result->frame, 1, {result->sample_count}},
        {"role", MBS_UINT8, result->role, 2, {result->sample_count, result->particle_count}},
        {"member_overlap", MBS_FLOAT64, result->member_overlap, 1, {result->sample_count}},
    };
    memcpy(arrays, table, sizeof table);
    return G_N_ELEMENTS(table);
}

static size_t count_frames(const mbs_setup *setup) {
    return mbs_tracking_count_frames(&setup->blanket, MBS_STAGE_CONFIG(setup, tracking));
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    if (setup->blanket.method == MBS_METHOD_CELLS) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "With blanket.method=cells, the stage cells tracks every cell.");
    }
    mbs_tracking *tracking = result;
    if (experiment->blanket.partition.outcome == MBS_BLANKET_NO_BLANKET) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "The internal particles have no blanket to track.");
    }
    MBS_TRY(
        mbs_tracking_find(experiment->history, &setup->blanket, MBS_STAGE_CONFIG(setup, tracking), tracking, error));
    if (tracking->sample_count < 2) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "%zu frames give %zu positions of blanket.window=%d at tracking.stride=%d; "
                        "tracking requires at least 2",
                        mbs_history_get_count(experiment->history), tracking->sample_count, setup->blanket.window,
                        MBS_STAGE_CONFIG(setup, tracking)->stride);
    }
    return MBS_OK;
}

static void free_result(void *result) {
    mbs_tracking_free(result);
}

const mbs_stage_descriptor mbs_tracking_stage = {
    .name = "tracking",
    .json_key = "tracking",
    .flags = MBS_STAGE_DEFAULT | MBS_STAGE_NEEDS_PARTITION,
    .result_size = sizeof(mbs_tracking),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
