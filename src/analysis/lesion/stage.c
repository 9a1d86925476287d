// The descriptor of the stage `lesion`.
#include "analysis/stage.h"

#include "core/arena.h"

#include <glib.h>
#include <math.h>

// Contiguous copies of the lesions' results, for list_arrays. A skipped lesion's entries are NaN.
typedef struct lesion_arrays {
    // An estimate is exported as a last axis of length 3: mean, low, high.
    mbs_estimate values[MBS_MAX_LESIONS][MBS_MEASURE_COUNT][MBS_ARM_COUNT];
    mbs_estimate differences[MBS_MAX_LESIONS][MBS_MEASURE_COUNT][MBS_ARM_COUNT];
    double p[MBS_MAX_LESIONS][MBS_MEASURE_COUNT], p_corrected[MBS_MAX_LESIONS][MBS_MEASURE_COUNT];
    mbs_estimate *dose_response; // lesions by measures by doses
    double *retention;           // lesions by arms by samples
    mbs_arena arena;
} lesion_arrays;

static void pack_estimates(const mbs_lesion *lesion, const mbs_estimate *estimates, size_t count,
                           mbs_estimate *packed) {
    for (size_t i = 0; i < count; i++) {
        packed[i] = lesion->skipped == nullptr ? estimates[i] : (mbs_estimate){NAN, NAN, NAN};
    }
}

static void free_result(void *result) {
    lesion_arrays *packed = result;
    mbs_arena_free(&packed->arena);
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    const mbs_lesion_input input = {&setup->soup, &experiment->state, &experiment->blanket.partition, &setup->decode,
                                    experiment->decoding.heldout.detected};
    MBS_TRY(mbs_lesions_run(&input, &setup->lesion, context->progress, &experiment->lesions, error));

    const mbs_lesions *lesions = &experiment->lesions;
    lesion_arrays *packed = result;
    const size_t dose_points = (size_t)lesions->dose_count + 1;
    packed->dose_response = MBS_NEW(&packed->arena, mbs_estimate, lesions->count * MBS_MEASURE_COUNT * dose_points);
    packed->retention = MBS_NEW(&packed->arena, double, lesions->count * MBS_ARM_COUNT * lesions->sample_count);
    if (packed->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    double *retention = packed->retention;
    for (size_t i = 0; i < lesions->count; i++) {
        const mbs_lesion *lesion = &lesions->lesion[i];
        const bool ran = lesion->skipped == nullptr;
        for (size_t measure = 0; measure < MBS_MEASURE_COUNT; measure++) {
            const mbs_lesion_effect *effect = &lesion->effect[measure];
            pack_estimates(lesion, effect->value, MBS_ARM_COUNT, packed->values[i][measure]);
            pack_estimates(lesion, effect->difference, MBS_ARM_COUNT, packed->differences[i][measure]);
            pack_estimates(lesion, effect->dose, dose_points,
                           packed->dose_response + (i * MBS_MEASURE_COUNT + measure) * dose_points);
            packed->p[i][measure] = effect->p;
            packed->p_corrected[i][measure] = effect->p_corrected;
        }
        for (size_t arm = 0; arm < MBS_ARM_COUNT; arm++) {
            for (size_t sample = 0; sample < lesions->sample_count; sample++) {
                *retention++ = ran ? lesion->retention[arm][sample] : NAN;
            }
        }
    }
    return MBS_OK;
}

static void set_number(json_t *object, const char *prefix, const char *name, const char *suffix, double number) {
    g_autofree char *key = g_strconcat(prefix, name, suffix, nullptr);
    mbs_json_set_number(object, key, number);
}

// A lesion that was skipped has the same fields, as nulls.
static void add_scalars(json_t *object, const mbs_lesion *lesion, mbs_measure measure) {
    static const char *const prefixes[MBS_ARM_COUNT] = {"", "intact_", "sham_", "inside_sham_"};
    const char *name = mbs_measure_get_name(measure);
    const mbs_lesion_effect *effect = &lesion->effect[measure];
    const double mask = lesion->skipped == nullptr ? 1 : NAN;
    for (size_t arm = 0; arm < MBS_ARM_COUNT; arm++) {
        set_number(object, prefixes[arm], name, "", mask * effect->value[arm].mean);
    }
    set_number(object, "", name, "_effect", mask * effect->difference[MBS_ARM_SHAM].mean);
    set_number(object, "", measure == MBS_MEASURE_RETENTION ? "" : name, measure == MBS_MEASURE_RETENTION ? "p" : "_p",
               effect->p);
    set_number(object, "", name, "_p_corrected", effect->p_corrected);
}

static void add_row(json_t *rows, mbs_measure measure, const char *key, json_t *value, mbs_estimate estimate) {
    json_array_append_new(rows, json_pack("{s:s, s:o, s:o, s:o, s:o}", "measure", mbs_measure_get_name(measure), key,
                                          value, "mean", mbs_json_encode_number(estimate.mean), "low",
                                          mbs_json_encode_number(estimate.low), "high",
                                          mbs_json_encode_number(estimate.high)));
}

static json_t *lesion_to_json(const mbs_lesion *lesion, uint32_t doses) {
    json_t *object = json_pack("{s:s?, s:i, s:i, s:b}", "skipped", lesion->skipped, "closed",
                               (int)lesion->closed_count[MBS_ARM_LESION], "sham_closed",
                               (int)lesion->closed_count[MBS_ARM_SHAM], "harmful", mbs_lesion_has_harm(lesion));
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        add_scalars(object, lesion, measure);
    }
    json_t *effects = json_array(), *curves = json_array(), *harmed = json_array();
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        const mbs_lesion_effect *effect = &lesion->effect[measure];
        if (!mbs_lesion_measured(lesion, measure)) {
            continue;
        }
        if (mbs_lesion_is_harmful(lesion, measure)) {
            json_array_append_new(harmed, json_string(mbs_measure_get_name(measure)));
        }
        for (mbs_arm arm = MBS_ARM_INTACT; (int)arm < MBS_ARM_COUNT; arm++) {
            add_row(effects, measure, "against", json_string(mbs_arm_get_name(arm)), effect->difference[arm]);
        }
        for (uint32_t dose = 0; dose <= doses; dose++) {
            add_row(curves, measure, "dose", json_real((double)dose / doses), effect->dose[dose]);
        }
    }
    json_object_set_new(object, "harmed_measures", harmed);
    json_object_set_new(object, "effects", effects);
    json_object_set_new(object, "doses", curves);
    return object;
}

// docs/lesions.md lists the fields.
static json_t *to_json(const mbs_experiment *experiment) {
    const mbs_lesions *lesions = &experiment->lesions;
    json_t *object = json_object();
    for (size_t i = 0; i < lesions->count; i++) {
        json_object_set_new(object, lesions->lesion[i].name, lesion_to_json(&lesions->lesion[i], lesions->dose_count));
    }
    return object;
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const lesion_arrays *packed = experiment->stage[MBS_STAGE_LESION].result;
    const mbs_lesions *lesions = &experiment->lesions;
    const size_t count = lesions->count, measures = MBS_MEASURE_COUNT, arms = MBS_ARM_COUNT;
    if (count == 0) {
        return 0;
    }
    arrays[0] = (mbs_array){"sample_frames", MBS_FLOAT64, lesions->sample_frame, 1, {lesions->sample_count}};
    arrays[1] = (mbs_array){"retention", MBS_FLOAT64, packed->retention, 3, {count, arms, lesions->sample_count}};
    arrays[2] = (mbs_array){"values", MBS_FLOAT64, packed->values, 4, {count, measures, arms, 3}};
    arrays[3] = (mbs_array){"differences", MBS_FLOAT64, packed->differences, 4, {count, measures, arms, 3}};
    arrays[4] = (mbs_array){
        "dose_response", MBS_FLOAT64, packed->dose_response, 4, {count, measures, (size_t)lesions->dose_count + 1, 3}};
    arrays[5] = (mbs_array){"p", MBS_FLOAT64, packed->p, 2, {count, measures}};
    arrays[6] = (mbs_array){"p_corrected", MBS_FLOAT64, packed->p_corrected, 2, {count, measures}};
    return 7;
}

// Version 2 has independent shams, a joint test of all measures, and no collapsed pairs in retention.
static uint32_t get_version(const mbs_setup *) {
    return 2;
}

const mbs_stage_descriptor mbs_lesion_stage = {
    .name = "lesion",
    .json_key = "lesions",
    .flags = MBS_STAGE_DEFAULT | MBS_STAGE_NEEDS_BLANKET | MBS_STAGE_NEEDS_SOUP,
    .result_size = sizeof(lesion_arrays),
    .run = run_stage,
    .to_json = to_json,
    .list_arrays = list_arrays,
    .free_result = free_result,
    .get_version = get_version,
};
