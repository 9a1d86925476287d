// The descriptor of the stage `finer`.
#include "analysis/stage.h"

#include "analysis/census/census.h"
#include "analysis/finer/finer.h"
#include "analysis/lesion/statistics.h"
#include "core/random.h"

#include <glib.h>

static mbs_setup select_stages(mbs_setup setup, const char *stages) {
    g_strlcpy(setup.stages, stages, sizeof setup.stages);
    return setup;
}

static void add_conclusion(mbs_finer *finer, const char *name, bool original, bool rerun) {
    mbs_conclusion *conclusion = &finer->conclusions[finer->conclusion_count++];
    *conclusion = (mbs_conclusion){.original = original, .finer = rerun};
    g_strlcpy(conclusion->name, name, sizeof conclusion->name);
    finer->holds &= original == rerun;
}

static bool has_blanket(const mbs_experiment *experiment) {
    return experiment->blanket.partition.outcome == MBS_BLANKET_FOUND;
}

static mbs_status repeat_analyses(const mbs_stage_context *context, mbs_finer *finer, const mbs_setup *fine_setup,
                                  mbs_error *error) {
    const mbs_experiment *original = context->experiment;
    const bool decoded = original->stage[MBS_STAGE_DECODE].ran && original->decoding.heldout.outcome == MBS_DECODE_DONE;
    const mbs_setup setup = select_stages(*fine_setup, decoded ? "decode" : "blanket");
    mbs_experiment *rerun = nullptr;
    const mbs_status status = context->run_experiment(&setup, original->seed, context->progress, &rerun, error);
    if (status == MBS_OK) {
        add_conclusion(finer, "blanket", has_blanket(original), has_blanket(rerun));
    }
    if (status == MBS_OK && decoded) {
        add_conclusion(finer, "decoding", original->decoding.heldout.detected, rerun->decoding.heldout.detected);
    }
    context->destroy_experiment(rerun);
    return status;
}

static void compare_lesions(mbs_finer *finer, const mbs_lesion *original, const mbs_lesion *rerun) {
    if (original->skipped == nullptr) {
        g_autofree char *name = g_strconcat(original->name, "_damages", nullptr);
        add_conclusion(finer, name, mbs_lesion_has_harm(original), mbs_lesion_has_harm(rerun));
    }
    if (mbs_lesion_measured(original, MBS_MEASURE_DECODING)) {
        g_autofree char *name = g_strconcat(original->name, "_blinds", nullptr);
        add_conclusion(finer, name, mbs_lesion_is_harmful(original, MBS_MEASURE_DECODING),
                       mbs_lesion_is_harmful(rerun, MBS_MEASURE_DECODING));
    }
}

// Uses the original snapshot: the rerun forms another cluster, which would confound the comparison.
static mbs_status repeat_lesions(const mbs_stage_context *context, mbs_finer *finer, const mbs_setup *fine_setup,
                                 mbs_error *error) {
    const mbs_experiment *original = context->experiment;
    const mbs_lesion_input input = {&fine_setup->soup, &original->state, &original->blanket.partition,
                                    &fine_setup->decode, original->decoding.heldout.detected};
    mbs_lesions rerun;
    MBS_TRY(mbs_lesions_run(&input, &fine_setup->lesion, context->progress, &rerun, error));
    for (size_t i = 0; i < rerun.count; i++) {
        compare_lesions(finer, &original->lesions.lesion[i], &rerun.lesion[i]);
    }
    mbs_lesions_free(&rerun);
    return MBS_OK;
}

static mbs_status simulate_motion(const mbs_setup *setup, uint64_t seed, const mbs_stage_context *context,
                                  mbs_motion *motion, mbs_error *error) {
    const mbs_setup simulation_setup = select_stages(*setup, "simulate");
    mbs_experiment *experiment = nullptr;
    const mbs_status status = context->run_experiment(&simulation_setup, seed, context->progress, &experiment, error);
    if (status == MBS_OK) {
        *motion = *(const mbs_motion *)experiment->stage[MBS_STAGE_SIMULATE].result;
    }
    context->destroy_experiment(experiment);
    return status;
}

static mbs_estimate estimate_ratio(const double log_ratios[MBS_FINER_SOUP_COUNT]) {
    const mbs_estimate mean = mbs_estimate_mean(log_ratios, MBS_FINER_SOUP_COUNT);
    return (mbs_estimate){exp(mean.mean), exp(mean.low), exp(mean.high)};
}

static mbs_status compare_motion(const mbs_stage_context *context, mbs_finer *finer, const mbs_setup *fine_setup,
                                 mbs_error *error) {
    const mbs_experiment *original = context->experiment;
    double speed[MBS_FINER_SOUP_COUNT], radius[MBS_FINER_SOUP_COUNT], contacts[MBS_FINER_SOUP_COUNT];
    mbs_random seeds = mbs_random_create_stream(original->seed, "finer", 0);
    for (size_t i = 0; i < MBS_FINER_SOUP_COUNT; i++) {
        const uint64_t seed = mbs_random_next_bits(&seeds);
        mbs_motion coarse, fine;
        MBS_TRY(simulate_motion(&original->setup, seed, context, &coarse, error));
        MBS_TRY(simulate_motion(fine_setup, seed, context, &fine, error));
        speed[i] = log(fine.speed / coarse.speed);
        radius[i] = log(fine.radius / coarse.radius);
        contacts[i] = log(fine.contacts / coarse.contacts);
    }
    finer->speed = estimate_ratio(speed);
    finer->radius = estimate_ratio(radius);
    finer->contacts = estimate_ratio(contacts);
    return MBS_OK;
}

static json_t *ratio_to_json(mbs_estimate ratio) {
    return json_pack("{s:o, s:o, s:o}", "ratio", mbs_json_encode_number(ratio.mean), "low",
                     mbs_json_encode_number(ratio.low), "high", mbs_json_encode_number(ratio.high));
}

static json_t *to_json(const mbs_experiment *experiment) {
    const mbs_finer *finer = experiment->stage[MBS_STAGE_FINER].result;
    json_t *conclusions = json_object();
    for (size_t i = 0; i < finer->conclusion_count; i++) {
        const mbs_conclusion *conclusion = &finer->conclusions[i];
        json_object_set_new(conclusions, conclusion->name,
                            json_pack("{s:b, s:b}", "first", conclusion->original, "finer", conclusion->finer));
    }
    return json_pack("{s:i, s:b, s:o, s:o, s:o, s:o}", "substeps", finer->substeps, "holds", finer->holds,
                     "conclusions", conclusions, "speed", ratio_to_json(finer->speed), "radius",
                     ratio_to_json(finer->radius), "contacts", ratio_to_json(finer->contacts));
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    if (setup->about.state[0] != '\0') {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "the run started from a stored state, so its seed cannot repeat it");
    }
    mbs_setup fine_setup = *setup;
    fine_setup.soup.integrator = MBS_INTEGRATOR_LEAPFROG;
    fine_setup.soup.substeps *= 2;
    if (mbs_soup_config_check(&fine_setup.soup, nullptr) != MBS_OK) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "time.substeps=%d cannot be doubled; the maximum is 65536.",
                        setup->soup.substeps);
    }
    mbs_finer *finer = result;
    *finer = (mbs_finer){.substeps = fine_setup.soup.substeps, .holds = true};
    MBS_TRY(repeat_analyses(context, finer, &fine_setup, error));
    if (experiment->stage[MBS_STAGE_LESION].ran && mbs_lesions_can_detect(&experiment->lesions)) {
        MBS_TRY(repeat_lesions(context, finer, &fine_setup, error));
    }
    return compare_motion(context, finer, &fine_setup, error);
}

const mbs_param mbs_finer_params[] = {{}};

// Version 2 compares the lesion verdicts of version 2.
static uint32_t get_version(const mbs_setup *) {
    return 2;
}

const mbs_stage_descriptor mbs_finer_stage = {
    .name = "finer",
    .json_key = "finer",
    .flags = MBS_STAGE_NEEDS_PARTITION | MBS_STAGE_NEEDS_SOUP,
    .result_size = sizeof(mbs_finer),
    .run = run_stage,
    .to_json = to_json,
    .get_version = get_version,
};
