#include "analysis/decode/task.h"

#include "core/fail.h"
#include "core/random.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <string.h>

constexpr int PARTICLE_MODES = 64;
constexpr int TABLE_MODES = 256;
constexpr int FRAMES_PER_LAG = 12;
constexpr int DISTANCE_SAMPLES = 32;
constexpr uint32_t BLOCK_PARTICLES = 64;

mbs_decode_task mbs_decode_make_task(const mbs_decode_config *config, size_t frames, bool is_table) {
    const double max_lag_span = (double)frames / FRAMES_PER_LAG;
    const double scale = fmin(1, max_lag_span / fmax(1, config->before + config->after));
    const uint32_t particle_modes = config->decoder == MBS_DECODER_LINEAR ? PARTICLE_MODES : 2 * PARTICLE_MODES;
    const uint32_t mode_count = is_table ? TABLE_MODES : particle_modes;
    const mbs_decode_plan plan = {
        .lags = {-(int32_t)(config->before * scale), (int32_t)(config->after * scale)},
        .mode_count = config->modes > 0 ? (uint32_t)config->modes : mode_count,
        .decoder = config->decoder,
        .select_lags = is_table,
    };
    return (mbs_decode_task){.config = *config, .plan = plan};
}

bool mbs_decode_init_probe_task(const mbs_decode_config *config, size_t frames, bool is_table, mbs_probe_kind kind,
                                mbs_decode_task *task) {
    mbs_decode_config probe_config = *config;
    probe_config.target = kind == MBS_PROBE_DISTANT      ? MBS_GROUP_DISTANT
                          : kind == MBS_PROBE_OF_BLANKET ? MBS_GROUP_BLANKET
                                                         : config->target;
    probe_config.source = kind == MBS_PROBE_RANDOM         ? MBS_GROUP_RANDOM
                          : kind == MBS_PROBE_FROM_BLANKET ? MBS_GROUP_BLANKET
                                                           : config->source;
    probe_config.source_states = kind == MBS_PROBE_FROM_MOTION ? MBS_QUANTITY_MOTION : config->source_states;
    probe_config.target_states = kind == MBS_PROBE_OF_CHEMISTRY ? MBS_QUANTITY_CHEMISTRY : config->target_states;
    probe_config.decoder = kind == MBS_PROBE_NONLINEAR ? MBS_DECODER_NONLINEAR : config->decoder;
    *task = mbs_decode_make_task(&probe_config, frames, is_table);

    mbs_lags *lags = &task->plan.lags;
    const int32_t span = MAX(MAX(-lags->first, lags->last), 1);
    if (kind == MBS_PROBE_PAST || kind == MBS_PROBE_FUTURE) {
        *lags = kind == MBS_PROBE_PAST ? (mbs_lags){-span, -1} : (mbs_lags){1, span};
        return config->lead;
    }
    return (kind == MBS_PROBE_DISTANT ? config->lead : config->controls) && (!is_table || kind == MBS_PROBE_NONLINEAR);
}

size_t mbs_decode_count_used_frames(const mbs_history *history, const mbs_decode_config *config) {
    return MIN(mbs_history_get_count(history), (size_t)config->frames);
}

// One coordinate of the internal particles' centroid, under the minimum-image convention.
static double compute_centroid(const mbs_frame *frame, const mbs_partition *partition, uint32_t axis) {
    const uint32_t *internal = partition->members[MBS_ROLE_INTERNAL];
    const uint32_t count = partition->count[MBS_ROLE_INTERNAL];
    const double reference = frame->position[(size_t)internal[0] * frame->dimension_count + axis];
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += mbs_apply_minimum_image(
            frame->box_size, frame->position[(size_t)internal[i] * frame->dimension_count + axis] - reference);
    }
    return reference + sum / count;
}

void mbs_decode_measure_distances(mbs_decode_input input, size_t frames, double *distances) {
    const size_t last_index = mbs_history_get_count(input.history) - 1;
    memset(distances, 0, sizeof(double) * input.partition->particle_count);
    for (size_t k = 0; k < DISTANCE_SAMPLES; k++) {
        const mbs_frame *frame = mbs_history_get_frame(input.history, last_index - k * frames / DISTANCE_SAMPLES);
        double centre[3] = {};
        const uint32_t axes = MIN(frame->dimension_count, 3);
        for (uint32_t axis = 0; axis < axes; axis++) {
            centre[axis] = compute_centroid(frame, input.partition, axis);
        }
        for (size_t i = 0; i < frame->particle_count; i++) {
            double squared_distance = 0;
            for (uint32_t axis = 0; axis < axes; axis++) {
                const double offset = mbs_apply_minimum_image(
                    frame->box_size, frame->position[i * frame->dimension_count + axis] - centre[axis]);
                squared_distance += offset * offset;
            }
            distances[i] += sqrt(squared_distance) / DISTANCE_SAMPLES;
        }
    }
}

typedef struct particle_selection {
    mbs_decode_input input;
    size_t frames;
    uint8_t *selected;
    uint32_t *indices;
    double *distances, *sorted;
} particle_selection;

static void mark_particles(const particle_selection *selection, const uint32_t *particles, uint32_t count,
                           uint8_t value) {
    for (uint32_t i = 0; i < count; i++) {
        selection->selected[particles[i]] = value;
    }
}

static void mark_group(const particle_selection *selection, mbs_group group, uint8_t value) {
    const mbs_partition *partition = selection->input.partition;
    const uint32_t internal_count = partition->count[MBS_ROLE_INTERNAL];
    const uint32_t *external = partition->members[MBS_ROLE_EXTERNAL];
    const uint32_t external_count = partition->count[MBS_ROLE_EXTERNAL];
    if (group == MBS_GROUP_BLANKET) {
        mark_group(selection, MBS_GROUP_ACTIVE, value);
        mark_group(selection, MBS_GROUP_SENSORY, value);
    } else if (group != MBS_GROUP_RANDOM && group != MBS_GROUP_DISTANT) {
        mark_particles(selection, partition->members[group], partition->count[group], value);
    } else if (internal_count == 0 || external_count == 0) {
        return;
    } else if (group == MBS_GROUP_RANDOM) {
        mbs_random random = mbs_random_create_stream(0, "random group", 0);
        memcpy(selection->indices, external, sizeof(uint32_t) * external_count);
        mbs_random_shuffle(&random, selection->indices, external_count);
        mark_particles(selection, selection->indices, MIN(internal_count, external_count), value);
    } else {
        mbs_decode_measure_distances(selection->input, selection->frames, selection->distances);
        for (uint32_t i = 0; i < external_count; i++) {
            selection->sorted[i] = selection->distances[external[i]];
        }
        const double median = mbs_select_median(selection->sorted, 1, external_count);
        for (uint32_t i = 0; i < external_count; i++) {
            mark_particles(selection, &external[i], selection->distances[external[i]] >= median, value);
        }
    }
}

static_assert((uint32_t)MBS_GROUP_EXTERNAL == (int32_t)MBS_ROLE_EXTERNAL,
              "the first mbs_group values must equal the mbs_role values");

// Lists the particles of one side in `*indices`, which is allocated from `arena`.
static mbs_status select_particles(mbs_decode_input input, const mbs_decode_config *config, mbs_decode_side side,
                                   mbs_arena *arena, const uint32_t **indices, uint32_t *count, mbs_error *error) {
    const size_t frames = mbs_decode_count_used_frames(input.history, config);
    const uint32_t particles = frames > 0 ? input.partition->particle_count : 0;
    const particle_selection selection = {input,
                                          frames,
                                          MBS_NEW(arena, uint8_t, particles),
                                          MBS_NEW(arena, uint32_t, particles),
                                          MBS_NEW(arena, double, particles),
                                          MBS_NEW(arena, double, particles)};
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    if (particles > 0) {
        if (side == MBS_TARGET) {
            mark_group(&selection, config->target, 1);
        }
        mark_group(&selection, config->source, side == MBS_SOURCE);
    }
    *indices = selection.indices;
    *count = 0;
    for (uint32_t i = 0; i < particles; i++) {
        selection.indices[*count] = i;
        *count += selection.selected[i];
    }
    return MBS_OK;
}

static mbs_status copy_series(mbs_decode_input input, const mbs_decode_config *config, mbs_decode_side side,
                              const uint32_t *indices, uint32_t count, mbs_series *series, mbs_error *error) {
    return mbs_series_create_from_history(
        input.history, mbs_history_get_count(input.history), mbs_decode_count_used_frames(input.history, config),
        indices, count, side == MBS_SOURCE ? config->source_states : config->target_states, series, error);
}

mbs_status mbs_decode_extract_series(mbs_decode_input input, const mbs_decode_config *config, mbs_decode_side side,
                                     mbs_series *series, mbs_error *error) {
    *series = (mbs_series){};
    MBS_AUTO_ARENA arena = {};
    const uint32_t *indices = nullptr;
    uint32_t count = 0;
    MBS_TRY(select_particles(input, config, side, &arena, &indices, &count, error));
    return copy_series(input, config, side, indices, count, series, error);
}

mbs_status mbs_decode_extract_response(mbs_decode_input input, const mbs_decode_config *config, mbs_split split,
                                       mbs_arena *arena, mbs_response *response, mbs_error *error) {
    *response = (mbs_response){};
    MBS_AUTO_ARENA scratch = {};
    const uint32_t *indices = nullptr;
    uint32_t count = 0;
    MBS_TRY(select_particles(input, config, MBS_TARGET, &scratch, &indices, &count, error));
    for (uint32_t first = 0; first < count; first += BLOCK_PARTICLES) {
        const uint32_t block_count = MIN(count - first, BLOCK_PARTICLES);
        [[gnu::cleanup(mbs_series_free)]] mbs_series block = {};
        MBS_TRY(copy_series(input, config, MBS_TARGET, indices + first, block_count, &block, error));
        if (first == 0) {
            MBS_TRY(mbs_response_allocate(split, block.column_count / block_count * count,
                                          block.signal_count / block_count * count, arena, response, error));
        }
        mbs_response_append(response, &block);
    }
    return MBS_OK;
}
