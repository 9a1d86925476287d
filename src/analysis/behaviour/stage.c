// The descriptor of the stage `behaviour`.
#include "analysis/behaviour/behaviour.h"

#include <glib.h>

static_assert(sizeof(mbs_behaviour_config) <= sizeof(mbs_stage_config));

const mbs_param mbs_behaviour_params[] = {
    {"behaviour.frames", MBS_PARAM_FIELD(INT, mbs_behaviour_config, frames), 550, 1, 1e7,
     "Number of most recent frames in which chemotaxis and nutrient decoding are measured"},
    {"behaviour.lesion_frames", MBS_PARAM_FIELD(INT, mbs_behaviour_config, lesion_frames), 288, 0, 1e7,
     "Frames simulated after each lesion of the cells; 0 skips the lesions"},
    {"behaviour.repair_frames", MBS_PARAM_FIELD(INT, mbs_behaviour_config, repair_frames), 128, 0, 1e7,
     "Frames simulated after a third of each cell's blanket is cut away; 0 skips the cuts"},
    {},
};

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, behaviour)->frames;
}

static bool has_observable(const mbs_experiment *experiment, const char *name) {
    return mbs_soup_compute_observable(&experiment->setup.soup, &experiment->state, name, nullptr, 0, nullptr,
                                       nullptr) == MBS_OK;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_blanket_config *config = &experiment->setup.blanket;
    const mbs_soup_shape shape = experiment->state.shape;
    if (!has_observable(experiment, "nutrient") || !has_observable(experiment, "preference") ||
        shape.dimension_count != 2 || shape.state_count == 0) {
        return MBS_FAIL(
            error, MBS_NOT_APPLICABLE,
            "It requires a two-dimensional model with a state and the observables nutrient and preference.");
    }
    [[gnu::cleanup(mbs_cell_series_free)]] mbs_cell_series series = {};
    MBS_TRY(mbs_cell_series_find(experiment->history, config, count_frames(&experiment->setup), 1, &series, error));
    const mbs_cells *cells = &series.samples[series.sample_count - 1].cells;
    if (cells->cell_count < (uint32_t)MAX(config->cell, 1)) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "The final window has %u cells, and it requires %d.",
                        cells->cell_count, MAX(config->cell, 1));
    }
    mbs_behaviour *behaviour = result;
    behaviour->cell_count = config->cell > 0 ? 1 : cells->cell_count;
    MBS_TRY(mbs_behaviour_observe(experiment, &series, behaviour, error));
    return mbs_behaviour_run_assays(experiment, cells, context->progress, behaviour, error);
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    static const char *const sources[] = {"internal", "external", "smoothed_external"};
    const mbs_behaviour *behaviour = experiment->stage[MBS_STAGE_BEHAVIOUR].result;
    json_t *object = json_pack("{s:i}", "cells", (int)behaviour->cell_count), *decoding = json_object();
    mbs_json_set_number(object, "chemotaxis_index", behaviour->chemotaxis_index);
    for (size_t source = 0; source < MBS_NUTRIENT_SOURCE_COUNT; source++) {
        json_object_set_new(decoding, sources[source],
                            json_pack("{s:o}", "r", mbs_json_encode_number(behaviour->decoding.r[source])));
    }
    mbs_json_set_number(decoding, "advantage",
                        behaviour->decoding.r[MBS_SOURCE_INSIDE] - behaviour->decoding.r[MBS_SOURCE_NEIGHBOURS]);
    json_object_set_new(object, "nutrient", decoding);
    mbs_json_set_number(object, "motion_r", behaviour->decoding.motion_r);
    mbs_json_set_number(object, "repaired", behaviour->assays[MBS_ASSAY_CUT].repaired_fraction);
    mbs_json_set_number(object, "repaired_with_active_lesion",
                        behaviour->assays[MBS_ASSAY_CUT_WITH_LESION].repaired_fraction);
    return object;
}

// The lesions' indices stand beside the results of the stage `lesion`, if it ran.
static void add_lesion_fields(const mbs_experiment *experiment, json_t *result) {
    const mbs_assay_result *assays = ((const mbs_behaviour *)experiment->stage[MBS_STAGE_BEHAVIOUR].result)->assays;
    json_auto_t *addition = json_pack("{s:{}}", "lesions");
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        json_t *object = json_object();
        mbs_json_set_number(object, "chemotaxis_index", assays[role].chemotaxis_index);
        mbs_json_set_number(object, "intact_chemotaxis_index", assays[MBS_ASSAY_INTACT].chemotaxis_index);
        mbs_json_set_number(object, "sham_chemotaxis_index", assays[MBS_ASSAY_SHAM].chemotaxis_index);
        json_object_set_new(json_object_get(addition, "lesions"), mbs_role_name(role), object);
    }
    json_object_update_recursive(result, addition);
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_nutrient_decoding *decoding =
        &((const mbs_behaviour *)experiment->stage[MBS_STAGE_BEHAVIOUR].result)->decoding;
    const size_t first = decoding->training_count, count = decoding->row_count - first;
    arrays[0] = (mbs_array){"nutrient", MBS_FLOAT64, decoding->nutrient + first, 1, {count}};
    arrays[1] = (mbs_array){"predicted", MBS_FLOAT64, decoding->predicted[MBS_SOURCE_INSIDE] + first, 1, {count}};
    return 2;
}

static void free_result(void *result) {
    mbs_arena_free(&((mbs_behaviour *)result)->arena);
}

const mbs_stage_descriptor mbs_behaviour_stage = {
    .name = "behaviour",
    .json_key = "behaviour",
    .flags = MBS_STAGE_NEEDS_SOUP | MBS_STAGE_EXPLICIT,
    .result_size = sizeof(mbs_behaviour),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .add_fields = add_lesion_fields,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
