// The descriptor of the stage `choices`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/choices/choices.h"

#include <glib.h>

static json_t *serialize_scan(const mbs_choice_scan *scan) {
    json_t *list = json_array();
    for (size_t i = 0; i < scan->count; i++) {
        json_t *row = json_pack("{s:I}", "value", (json_int_t)scan->value[i]);
        for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
            json_object_set_new(row, mbs_role_name(role), json_integer(scan->role_counts[i][role]));
        }
        json_array_append_new(list, row);
    }
    return list;
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    json_t *means = json_object();
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        json_object_set_new(means, mbs_role_name(role), mbs_json_encode_number(choices->mean_confidence[role]));
    }
    return json_pack("{s:o, s:f, s:b, s:I, s:I, s:o, s:o, s:o, s:o, s:o}", "suggested_internal",
                     choices->suggested_internal > 0 ? json_integer(choices->suggested_internal) : json_null(), "drop",
                     choices->score_gap, "clear", choices->gap_is_dominant, "open_internal",
                     (json_int_t)choices->open_internal_count, "alternatives", (json_int_t)choices->alternative_count,
                     "mean_confidence", means, "ids", mbs_ids_to_json(experiment->names, choices->particle_count),
                     "confidence", mbs_json_encode_numbers(choices->confidence, choices->particle_count), "by_internal",
                     serialize_scan(&choices->sizes), "by_window", serialize_scan(&choices->windows));
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_choices *result = experiment->stage[MBS_STAGE_CHOICES].result;
    const mbs_choice_scan *sizes = &result->sizes;
    const mbs_choice_scan *windows = &result->windows;
    const mbs_array table[] = {
        {"confidence", MBS_FLOAT64, result->confidence, 1, {result->particle_count}},
        {"internal_values", MBS_UINT32, sizes->value, 1, {sizes->count}},
        {"score_by_internal", MBS_FLOAT64, result->score, 1, {sizes->count}},
        {"role_by_internal", MBS_UINT8, sizes->role, 2, {sizes->count, result->particle_count}},
        {"window_values", MBS_UINT32, windows->value, 1, {windows->count}},
        {"role_by_window", MBS_UINT8, windows->role, 2, {windows->count, result->particle_count}},
    };
    memcpy(arrays, table, sizeof table);
    return G_N_ELEMENTS(table);
}

static size_t count_frames(const mbs_setup *setup) {
    return mbs_choices_count_frames(&setup->blanket);
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    if (setup->blanket.method == MBS_METHOD_CELLS) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "It varies blanket.internal, which blanket.method=cells does not use.");
    }
    if (setup->blanket.internal_ids[0] != '\0') {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "blanket.internal_ids fixes the internal set.");
    }
    const mbs_blanket_outcome outcome = experiment->blanket.partition.outcome;
    if (outcome != MBS_BLANKET_FOUND && experiment->blanket.partition.count[MBS_ROLE_INTERNAL] == 0) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "It needs internal particles.");
    }
    return mbs_choices_find(experiment->history, &experiment->blanket, &setup->blanket, result, error);
}

static void free_result(void *result) {
    mbs_choices_free(result);
}

const mbs_param mbs_choices_params[] = {{}};

// Version 2 discounts a gap in the scores that is due to closed particles.
static uint32_t get_version(const mbs_setup *setup) {
    return setup->soup.closed_fraction > 0 ? 2 : 1;
}

const mbs_stage_descriptor mbs_choices_stage = {
    .name = "choices",
    .json_key = "choices",
    .flags = MBS_STAGE_DEFAULT | MBS_STAGE_NEEDS_EDGES,
    .result_size = sizeof(mbs_choices),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
    .free_result = free_result,
    .get_version = get_version,
};
