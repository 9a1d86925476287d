// Creates the trials of a lesion experiment.
#include "analysis/lesion/design.h"

#include "analysis/lesion/targets.h"
#include "core/fail.h"

#include <glib.h>

constexpr int MAX_INTERVALS = 128;

// A trial's random streams depend only on its lesion, group and index, so that adding replicates,
// doses or shams does not change the other trials.
constexpr uint32_t GROUP_FIRST_DOSE = MBS_ARM_COUNT;

static mbs_particle_set get_role_particles(const mbs_lesion_design *design, mbs_role role) {
    const mbs_partition *partition = design->context.input->partition;
    return (mbs_particle_set){partition->members[role], partition->count[role]};
}

static mbs_lesion_trial *add_trials(mbs_lesion_design *design, uint32_t group, uint32_t count,
                                    mbs_particle_set candidates, uint32_t requested_count) {
    mbs_lesion_trial *trials = design->trials + design->count;
    design->count += count;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t id = (uint64_t)design->lesions->count << 48 | (uint64_t)group << 32 | i;
        // Sham i of every lesion has the same noise, as does replicate i, so that under the null
        // hypothesis the runs are exchangeable jointly over the lesions.
        const uint64_t noise = group == MBS_ARM_SHAM ? (uint64_t)group << 32 | i : i;
        trials[i] = (mbs_lesion_trial){candidates, requested_count, id, noise};
        if (group < MBS_ARM_COUNT) {
            trials[i].retention = MBS_NEW(&design->scratch, double, design->lesions->sample_count);
        }
    }
    return trials;
}

static void add_trajectory(mbs_lesion_design *design, mbs_lesion_trajectory *trajectory, mbs_lesion_trial *trial) {
    const size_t particles = design->context.input->snapshot->particle_count;
    const size_t points = design->lesions->sample_count * design->lesions->cluster.member_count;
    *trajectory = (mbs_lesion_trajectory){MBS_NEW(&design->results, float, 2 * points),
                                          MBS_NEW(&design->results, float, 2 * particles),
                                          MBS_NEW(&design->results, uint8_t, particles)};
    trial->trajectory = trajectory;
}

static void add_lesion_trials(mbs_lesion_design *design, mbs_particle_set targets, uint32_t lesion_size,
                              mbs_lesion *lesion, mbs_lesion_trials *trials) {
    const mbs_lesions *lesions = design->lesions;
    const mbs_particle_set candidates[MBS_ARM_COUNT] = {
        [MBS_ARM_LESION] = targets,
        [MBS_ARM_SHAM] = get_role_particles(design, MBS_ROLE_EXTERNAL),
        [MBS_ARM_INSIDE_SHAM] = {lesions->cluster.members, lesions->cluster.member_count}};
    for (uint32_t arm = 0; arm < MBS_ARM_COUNT; arm++) {
        const uint32_t open_count =
            mbs_lesion_count_open(design->context.input->snapshot, candidates[arm].particles, candidates[arm].count);
        lesion->closed_count[arm] = MIN(open_count, lesion_size);
        lesion->retention[arm] = MBS_NEW(&design->results, double, lesions->sample_count);
        trials->arm[arm] =
            arm == MBS_ARM_INTACT
                ? design->intact
                : add_trials(design, arm, mbs_lesions_count_runs(lesions, (mbs_arm)arm), candidates[arm], lesion_size);
    }
    add_trajectory(design, &lesion->trajectory, trials->arm[MBS_ARM_LESION]);
    trials->partial = design->trials + design->count;
    for (uint32_t dose = 1; dose < lesions->dose_count; dose++) {
        const uint32_t dose_size = (uint32_t)round((double)lesion_size * dose / lesions->dose_count);
        add_trials(design, GROUP_FIRST_DOSE + dose, lesions->replicate_count, targets, dose_size);
    }
    for (size_t measure = 0; measure < MBS_MEASURE_COUNT; measure++) {
        lesion->effect[measure].dose = MBS_NEW(&design->results, mbs_estimate, lesions->dose_count + 1);
    }
}

static mbs_integrity find_spared_pairs(mbs_lesion_design *design, mbs_particle_set targets) {
    const mbs_integrity *cluster = &design->lesions->cluster;
    mbs_arena *scratch = &design->scratch;
    uint8_t *targeted = MBS_NEW(scratch, uint8_t, design->context.input->snapshot->particle_count);
    mbs_integrity spared = {.pairs = MBS_NEW(scratch, mbs_edge, cluster->pair_count),
                            .pair_distance = MBS_NEW(scratch, double, cluster->pair_count),
                            .range = cluster->range};
    if (scratch->failed) {
        return spared;
    }
    for (uint32_t i = 0; i < targets.count; i++) {
        targeted[targets.particles[i]] = 1;
    }
    for (size_t i = 0; i < cluster->pair_count; i++) {
        if (!targeted[cluster->pairs[i].source] && !targeted[cluster->pairs[i].target]) {
            spared.pair_distance[spared.pair_count] = cluster->pair_distance[i];
            spared.pairs[spared.pair_count++] = cluster->pairs[i];
        }
    }
    return spared;
}

static void add_lesion(mbs_lesion_design *design, const char *name, mbs_particle_set targets) {
    mbs_lesions *lesions = design->lesions;
    mbs_lesion *lesion = &lesions->lesion[lesions->count];
    const uint32_t lesion_size =
        mbs_lesion_count_open(design->context.input->snapshot, targets.particles, targets.count);
    lesion->name = name;
    if (targets.count == 0) {
        lesion->skipped = "The target set is empty.";
    } else if (lesion_size == 0) {
        lesion->skipped = "All target particles are already closed.";
    } else {
        design->context.spared[lesions->count] = find_spared_pairs(design, targets);
        add_lesion_trials(design, targets, lesion_size, lesion, &design->lesion[lesions->count]);
    }
    lesions->count++;
}

static mbs_status add_listed_lesion(mbs_lesion_design *design, mbs_error *error) {
    const mbs_lesion_context *context = &design->context;
    const uint32_t particles = context->input->snapshot->particle_count;
    uint8_t *listed = MBS_NEW(&design->scratch, uint8_t, particles);
    uint32_t *targets = MBS_NEW(&design->scratch, uint32_t, particles);
    if (design->scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_lesion_parse_particles(context->config->particles, particles, listed, error));
    uint32_t count = 0;
    for (uint32_t i = 0; i < particles; i++) {
        if (listed[i]) {
            targets[count++] = i;
        }
    }
    add_lesion(design, "listed", (mbs_particle_set){targets, count});
    return MBS_OK;
}

mbs_status mbs_lesion_design_create_trials(mbs_lesion_design *design, mbs_error *error) {
    const mbs_lesion_config *config = design->context.config;
    mbs_lesions *lesions = design->lesions;
    mbs_arena *results = &design->results;
    const size_t frames = (size_t)config->frames;
    const size_t intervals = MIN(frames, MAX_INTERVALS);
    lesions->replicate_count = (uint32_t)config->replicates;
    lesions->dose_count = (uint32_t)config->doses;
    lesions->sham_count = ((uint32_t)config->null_shams + 1) * lesions->replicate_count;
    lesions->sample_count = intervals + 1;
    lesions->sample_frame = MBS_NEW(results, double, lesions->sample_count);
    lesions->intact_retention = MBS_NEW(results, double, lesions->sample_count);
    const size_t trials_per_lesion =
        (size_t)lesions->replicate_count * (MBS_ARM_COUNT + lesions->dose_count) + lesions->sham_count;
    design->trials = MBS_NEW(&design->scratch, mbs_lesion_trial, MBS_MAX_LESIONS * trials_per_lesion);
    if (results->failed || design->scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t sample = 0; sample <= intervals; sample++) {
        lesions->sample_frame[sample] = floor((double)(sample * frames) / (double)intervals);
    }

    design->intact = add_trials(design, MBS_ARM_INTACT, lesions->replicate_count, (mbs_particle_set){}, 0);
    add_trajectory(design, &lesions->intact_trajectory, design->intact);
    static const mbs_role roles[] = {MBS_ROLE_ACTIVE, MBS_ROLE_SENSORY, MBS_ROLE_INTERNAL};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        add_lesion(design, mbs_role_name(roles[i]), get_role_particles(design, roles[i]));
    }
    if (config->particles[0] != '\0') {
        MBS_TRY(add_listed_lesion(design, error));
    }
    return results->failed || design->scratch.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}
