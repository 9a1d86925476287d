// Effect sizes and significance tests from completed trials.
#include "analysis/lesion/design.h"

#include "analysis/lesion/statistics.h"
#include "core/fail.h"
#include "numerics/statistics.h"
#include "numerics/vectors.h"

// Returns 1 if higher values of the measure are better, else -1.
static double get_direction(mbs_measure measure) {
    return measure == MBS_MEASURE_DISPERSION ? -1 : 1;
}

// One measure of one lesion. `values` has capacity for a value per trial.
typedef struct effect_query {
    const mbs_lesions *lesions;
    const mbs_lesion_trials *trials;
    size_t lesion;
    mbs_measure measure;
    double *values;
} effect_query;

static double get_value(const effect_query *query, const mbs_lesion_trial *trial) {
    return query->measure == MBS_MEASURE_SPARED ? trial->spared[query->lesion] : trial->measure[query->measure];
}

// The mean over `trials`, or of the paired differences if `controls` is not nullptr.
static mbs_estimate estimate_over_runs(const effect_query *query, const mbs_lesion_trial *trials,
                                       const mbs_lesion_trial *controls, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        query->values[i] = get_value(query, &trials[i]) - (controls != nullptr ? get_value(query, &controls[i]) : 0);
    }
    return mbs_estimate_mean(query->values, count);
}

// Leaves the input of the permutation test in `query->values`.
static void compute_effect(const effect_query *query, mbs_lesion_effect *effect) {
    mbs_lesion_trial *const *arms = query->trials->arm;
    const uint32_t replicates = query->lesions->replicate_count;
    for (mbs_arm arm = 0; (int)arm < MBS_ARM_COUNT; arm++) {
        effect->value[arm] = estimate_over_runs(query, arms[arm], nullptr, mbs_lesions_count_runs(query->lesions, arm));
        if (arm != MBS_ARM_SHAM) {
            effect->difference[arm] = estimate_over_runs(query, arms[MBS_ARM_LESION], arms[arm], replicates);
        }
    }
    effect->dose[0] = effect->value[MBS_ARM_INTACT];
    effect->dose[query->lesions->dose_count] = effect->value[MBS_ARM_LESION];
    for (size_t dose = 1; dose < query->lesions->dose_count; dose++) {
        effect->dose[dose] =
            estimate_over_runs(query, query->trials->partial + (dose - 1) * replicates, nullptr, replicates);
    }
    for (uint32_t i = 0; i < replicates + query->lesions->sham_count; i++) {
        const mbs_lesion_trial *trial = i < replicates ? &arms[MBS_ARM_LESION][i] : &arms[MBS_ARM_SHAM][i - replicates];
        query->values[i] = get_direction(query->measure) * get_value(query, trial);
    }
}

static void store_test(const mbs_permutation_test *test, mbs_measure measure, mbs_lesion_effect *effect) {
    const mbs_estimate shift = test->difference;
    effect->p = test->p;
    effect->p_corrected = test->p_corrected;
    effect->difference[MBS_ARM_SHAM] =
        get_direction(measure) > 0 ? shift : (mbs_estimate){0 - shift.mean, 0 - shift.high, 0 - shift.low};
}

static void average_curves(const mbs_lesions *lesions, const mbs_lesion_trial *trials, mbs_arm arm, double *mean) {
    const uint32_t count = mbs_lesions_count_runs(lesions, arm);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t sample = 0; sample < lesions->sample_count; sample++) {
            mean[sample] += trials[i].retention[sample] / count;
        }
    }
}

mbs_status mbs_lesion_design_compute_effects(mbs_lesion_design *design, mbs_error *error) {
    mbs_lesions *lesions = design->lesions;
    const size_t run_count = lesions->replicate_count + lesions->sham_count;
    const size_t test_count = lesions->count * MBS_MEASURE_COUNT;
    double *values = MBS_NEW(&design->scratch, double, test_count *run_count);
    if (values == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_vector_fill(values, test_count * run_count, NAN); // a skipped lesion is not tested
    mbs_permutation_test tests[MBS_MAX_LESIONS * MBS_MEASURE_COUNT];
    for (size_t t = 0; t < test_count; t++) {
        const size_t i = t / MBS_MEASURE_COUNT;
        const effect_query query = {lesions, &design->lesion[i], i, t % MBS_MEASURE_COUNT, values + t * run_count};
        tests[t].values = query.values;
        if (lesions->lesion[i].skipped == nullptr) {
            compute_effect(&query, &lesions->lesion[i].effect[query.measure]);
        }
    }
    MBS_TRY(mbs_run_permutation_tests(tests, test_count, lesions->replicate_count, run_count, error));
    for (size_t i = 0; i < lesions->count; i++) {
        mbs_lesion *lesion = &lesions->lesion[i];
        for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
            store_test(&tests[i * MBS_MEASURE_COUNT + measure], measure, &lesion->effect[measure]);
        }
        for (mbs_arm arm = 0; lesion->skipped == nullptr && (int)arm < MBS_ARM_COUNT; arm++) {
            average_curves(lesions, design->lesion[i].arm[arm], arm, lesion->retention[arm]);
        }
    }
    average_curves(lesions, design->intact, MBS_ARM_INTACT, lesions->intact_retention);
    return MBS_OK;
}

bool mbs_lesion_measured(const mbs_lesion *lesion, mbs_measure measure) {
    return lesion->skipped == nullptr && !isnan(lesion->effect[measure].value[MBS_ARM_LESION].mean);
}

static bool is_worse_than(const mbs_lesion_effect *effect, mbs_measure measure, mbs_arm control) {
    const bool is_absolute = measure == MBS_MEASURE_SYNCHRONY || measure == MBS_MEASURE_DECODING;
    const double scale = is_absolute ? 1 : fabs(effect->value[control].mean);
    return -get_direction(measure) * effect->difference[control].mean >= MBS_LESION_MIN_EFFECT * scale;
}

bool mbs_lesion_is_harmful(const mbs_lesion *lesion, mbs_measure measure) {
    const mbs_lesion_effect *effect = &lesion->effect[measure];
    return effect->p_corrected <= MBS_LESION_ALPHA && is_worse_than(effect, measure, MBS_ARM_INTACT) &&
           is_worse_than(effect, measure, MBS_ARM_SHAM);
}

bool mbs_lesion_has_harm(const mbs_lesion *lesion) {
    bool has_harm = false;
    for (mbs_measure measure = 0; (int)measure < MBS_MEASURE_COUNT; measure++) {
        has_harm |= mbs_lesion_is_harmful(lesion, measure);
    }
    return has_harm;
}

bool mbs_lesions_can_detect(const mbs_lesions *lesions) {
    const unsigned run_count = lesions->replicate_count + lesions->sham_count;
    return 1 / mbs_count_combinations(run_count, lesions->replicate_count) <= MBS_LESION_ALPHA;
}
