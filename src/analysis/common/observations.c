#include "analysis/common/observations.h"

#include "core/fail.h"

#include <glib.h>

const char *const mbs_observables_names[] = {"auto", "motion", "position", "both", nullptr};

// Sums of squares of larger values could overflow.
constexpr double MAX_MAGNITUDE = 1e100;

size_t mbs_observations_count_samples(const mbs_observations *observations) {
    size_t count = 0;
    for (size_t recording = 0; recording < observations->recording_count; recording++) {
        count += observations->sample_counts[recording];
    }
    return count;
}

static mbs_status check_value_count(double count, mbs_status status, mbs_error *error) {
    return count <= MBS_MAX_OBSERVATION_VALUES
               ? MBS_OK
               : MBS_FAIL(error, status, "The recordings have %.0f values, and the limit is %d", count,
                          MBS_MAX_OBSERVATION_VALUES);
}

static mbs_status check_roles(const mbs_observations *observations, mbs_error *error) {
    uint32_t counts[MBS_ROLE_COUNT] = {};
    for (uint32_t i = 0; i < observations->variable_count; i++) {
        if (observations->roles[i] >= MBS_ROLE_COUNT) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "roles[%u] is %u, which is not an mbs_role", i,
                            observations->roles[i]);
        }
        counts[observations->roles[i]]++;
    }
    if (counts[MBS_ROLE_INTERNAL] == 0 || counts[MBS_ROLE_EXTERNAL] == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the roles have %u internal and %u external variables; the test requires at least 1 of each",
                        counts[MBS_ROLE_INTERNAL], counts[MBS_ROLE_EXTERNAL]);
    }
    return MBS_OK;
}

mbs_status mbs_observations_check(const mbs_observations *observations, mbs_error *error) {
    if (observations->variable_count < 3 || observations->state_count == 0 || observations->recording_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "a blanket requires at least 3 variables, 1 state and 1 recording; there are %u, %u and %zu",
                        observations->variable_count, observations->state_count, observations->recording_count);
    }
    if (!(observations->interval >= 0 && isfinite(observations->interval))) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the sampling interval must be positive, not %g", observations->interval);
    }
    const size_t width = (size_t)observations->variable_count * observations->state_count;
    double value_count = 0;
    for (size_t recording = 0; recording < observations->recording_count; recording++) {
        if (observations->sample_counts[recording] == 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "recording %zu has no samples", recording);
        }
        value_count += (double)observations->sample_counts[recording] * (double)width;
    }
    MBS_TRY(check_value_count(value_count, MBS_BAD_INPUT, error));
    for (size_t i = 0; i < (size_t)value_count; i++) {
        if (!(fabs(observations->values[i]) <= MAX_MAGNITUDE)) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "sample %zu of variable %zu is %g; values must be finite, with a magnitude of at most %g",
                            i / width, i % width / observations->state_count, observations->values[i], MAX_MAGNITUDE);
        }
    }
    return observations->roles != nullptr ? check_roles(observations, error) : MBS_OK;
}

mbs_status mbs_observations_read_history(const mbs_history *history, size_t max_frame_count,
                                         mbs_observables observables, mbs_arena *arena, mbs_observations *observations,
                                         mbs_error *error) {
    const size_t end = mbs_history_get_count(history);
    if (end < 2 || mbs_history_get_last_frame(history)->particle_count < 3) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "It requires at least 2 frames of at least 3 particles");
    }
    const mbs_frame *last = mbs_history_get_last_frame(history);
    const size_t states =
        observables == MBS_OBSERVABLES_AUTO || observables == MBS_OBSERVABLES_BOTH ? last->state_count : 0;
    const size_t axes = observables != MBS_OBSERVABLES_AUTO || states == 0 ? last->dimension_count : 0;
    const size_t sample_count = MIN(end, max_frame_count);
    const size_t value_count = sample_count * last->particle_count * (states + axes);
    MBS_TRY(check_value_count((double)value_count, MBS_NOT_APPLICABLE, error));
    double *value = MBS_NEW(arena, double, value_count);
    size_t *sample_counts = MBS_NEW(arena, size_t, 1);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    *sample_counts = sample_count;
    *observations = (mbs_observations){last->particle_count, (uint32_t)(states + axes), 1, sample_counts, value};
    for (size_t index = end - sample_count; index < end; index++) {
        const mbs_frame *frame = mbs_history_get_frame(history, index);
        // The first frame has no predecessor, and takes the displacement of the second.
        const float *before = mbs_history_get_frame(history, MAX(index, 1) - 1)->position;
        const float *after = mbs_history_get_frame(history, MAX(index, 1))->position;
        for (size_t i = 0; i < frame->particle_count; i++) {
            for (size_t k = i * states; k < (i + 1) * states; k++) {
                *value++ = frame->chemistry[k];
            }
            for (size_t k = i * axes; k < (i + 1) * axes; k++) {
                *value++ = observables == MBS_OBSERVABLES_POSITION ? frame->position[k] : (double)after[k] - before[k];
            }
        }
    }
    return MBS_OK;
}

mbs_status mbs_experiment_read_observations(const mbs_experiment *experiment, size_t soup_frame_count,
                                            mbs_observables observables, mbs_arena *arena,
                                            mbs_observations *observations, mbs_error *error) {
    if (experiment->observations != nullptr) {
        *observations = *experiment->observations;
        return MBS_OK;
    }
    const size_t frame_count = experiment->state.particle_count > 0 ? soup_frame_count : SIZE_MAX;
    return mbs_observations_read_history(experiment->history, frame_count, observables, arena, observations, error);
}
