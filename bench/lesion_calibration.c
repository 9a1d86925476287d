// How often the lesion test rejects: lesion_calibration SETUP FIRST_SEED SEEDS [KEY=VALUE ...]
// Besides the three roles it lesions a fixed random set of external particles.
#include "bench.h"
#include "mbsoup/experiment.h"
#include "mbsoup/setup_file.h"

constexpr int PLACEBO_SIZE = 12;

typedef struct accumulator {
    unsigned soups, significant_soups, harmed_soups;
    unsigned tests[MBS_MAX_LESIONS], small_shams[MBS_MAX_LESIONS];
    unsigned retention[MBS_MAX_LESIONS], dispersion[MBS_MAX_LESIONS], harmful[MBS_MAX_LESIONS];
} accumulator;

static void list_placebo(const mbs_experiment *experiment, mbs_lesion_config *config) {
    const mbs_partition *partition = &experiment->blanket.partition;
    mbs_soup_state state;
    require(mbs_soup_state_create(partition->particle_count, &state, &bench_error));
    mbs_soup_state_copy(&experiment->state, &state);
    mbs_lesion_close_particles(&state, partition->members[MBS_ROLE_EXTERNAL], partition->count[MBS_ROLE_EXTERNAL],
                               PLACEBO_SIZE, UINT64_MAX);
    g_autoptr(GString) list = g_string_new("");
    for (uint32_t i = 0; i < state.particle_count; i++) {
        if (state.closed[i] != experiment->state.closed[i]) {
            g_string_append_printf(list, "%u ", i);
        }
    }
    g_strlcpy(config->particles, list->str, sizeof config->particles);
    mbs_soup_state_free(&state);
}

static void lesion_and_count(mbs_experiment *experiment, accumulator *counts) {
    require(mbs_experiment_run(experiment, nullptr, &bench_error));
    if (experiment->blanket.partition.outcome != MBS_BLANKET_FOUND) {
        return;
    }
    mbs_setup *setup = &experiment->setup;
    list_placebo(experiment, &setup->lesion);
    const mbs_lesion_input input = {&setup->soup, &experiment->state, &experiment->blanket.partition, &setup->decode};
    require(mbs_lesions_run(&input, &setup->lesion, nullptr, &experiment->lesions, &bench_error));
    bool harmed = false, significant = false;
    for (size_t i = 0; i < experiment->lesions.count; i++) {
        const mbs_lesion *lesion = &experiment->lesions.lesion[i];
        if (mbs_lesion_measured(lesion, MBS_MEASURE_RETENTION)) {
            counts->tests[i]++;
            counts->retention[i] += lesion->effect[MBS_MEASURE_RETENTION].p <= MBS_LESION_ALPHA;
            counts->dispersion[i] += lesion->effect[MBS_MEASURE_DISPERSION].p <= MBS_LESION_ALPHA;
            counts->small_shams[i] += lesion->closed_count[MBS_ARM_SHAM] < lesion->closed_count[MBS_ARM_LESION];
            counts->harmful[i] += mbs_lesion_has_harm(lesion);
            harmed |= mbs_lesion_has_harm(lesion);
        }
        for (size_t measure = 0; measure < MBS_MEASURE_COUNT; measure++) {
            significant |= lesion->effect[measure].p_corrected <= MBS_LESION_ALPHA;
        }
    }
    counts->soups++;
    counts->significant_soups += significant;
    counts->harmed_soups += harmed;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        (void)fputs("usage: lesion_calibration SETUP FIRST_SEED SEEDS [KEY=VALUE ...]\n", stderr);
        return 2;
    }
    mbs_setup setup;
    require(mbs_setup_load(argv[1], &setup, &bench_error));
    g_strlcpy(setup.stages, "blanket", sizeof setup.stages);
    for (int i = 4; i < argc; i++) {
        g_auto(GStrv) parts = g_strsplit(argv[i], "=", 2);
        require(mbs_params_set(mbs_setup_params, &setup, parts[0], parts[1] ? parts[1] : "", &bench_error));
    }
    accumulator counts = {};
    const uint64_t first = strtoull(argv[2], nullptr, 10), seeds = strtoull(argv[3], nullptr, 10);
    for (uint64_t seed = first; seed < first + seeds; seed++) {
        mbs_experiment *experiment = nullptr;
        require(mbs_experiment_create(&setup, seed, &experiment, &bench_error));
        lesion_and_count(experiment, &counts);
        mbs_experiment_destroy(experiment);
    }
    static const char *const names[] = {"active", "sensory", "internal", "random external set"};
    for (size_t i = 0; i < MBS_MAX_LESIONS; i++) {
        printf("%-19s of %u tests, retention rejects in %u and dispersion in %u; harm in %u; sham too small in "
               "%u\n",
               names[i], counts.tests[i], counts.retention[i], counts.dispersion[i], counts.harmful[i],
               counts.small_shams[i]);
    }
    printf("of %u soups, a corrected p rejects in %u and harm is reported in %u\n", counts.soups,
           counts.significant_soups, counts.harmed_soups);
    return 0;
}
