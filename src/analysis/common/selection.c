#include "analysis/common/selection.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <stdlib.h>

const char *const mbs_states_names[] = {"chemistry", "motion", "both", nullptr};

static mbs_part get_part(const mbs_partition *partition, uint32_t particle) {
    const mbs_role role = partition->role[particle];
    return role == MBS_ROLE_INTERNAL   ? MBS_PART_INTERNAL
           : role == MBS_ROLE_EXTERNAL ? MBS_PART_EXTERNAL
                                       : MBS_PART_BLANKET;
}

// Sorts particles by descending count of edges to and from other parts, and then by index.
static void rank_particles(const mbs_blanket *blanket, double *keys, size_t *order) {
    const mbs_graph *graph = &blanket->graph;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        keys[target] += target / (double)graph->particle_count;
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            if (get_part(&blanket->partition, graph->source[e]) != get_part(&blanket->partition, target)) {
                keys[graph->source[e]]--;
                keys[target]--;
            }
        }
    }
    mbs_sort_indices(order, keys, graph->particle_count);
}

mbs_status mbs_selection_create(const mbs_blanket *blanket, const mbs_frame *frame, mbs_states states,
                                mbs_sizes max_states, mbs_selection *selection, mbs_error *error) {
    const uint32_t particle_count = blanket->partition.particle_count;
    MBS_AUTO_ARENA arena = {};
    double *keys = MBS_NEW(&arena, double, particle_count);
    size_t *order = MBS_NEW(&arena, size_t, particle_count);
    *selection = (mbs_selection){frame->state_count > 0 ? states : MBS_STATES_MOTION,
                                 .particles = calloc((size_t)particle_count + 1, sizeof(uint32_t))};
    if (arena.failed || selection->particles == nullptr) {
        mbs_selection_free(selection);
        return MBS_OUT_OF_MEMORY(error);
    }
    rank_particles(blanket, keys, order);
    const uint32_t width = (selection->states != MBS_STATES_MOTION ? frame->state_count : 0) +
                           (selection->states != MBS_STATES_CHEMISTRY ? frame->dimension_count : 0);
    uint32_t *next = selection->particles;
    for (mbs_part part = 0; part <= MBS_PART_EXTERNAL; part++) {
        for (uint32_t i = 0; i < particle_count && selection->sizes.by_part[part] + width <= max_states.by_part[part];
             i++) {
            if (get_part(&blanket->partition, (uint32_t)order[i]) == part) {
                *next++ = (uint32_t)order[i];
                selection->particle_counts.by_part[part]++;
                selection->sizes.by_part[part] += width;
            }
        }
    }
    return MBS_OK;
}

void mbs_selection_free(mbs_selection *selection) {
    free(selection->particles);
    *selection = (mbs_selection){};
}

void mbs_selection_read_row(const mbs_selection *selection, const mbs_frame *frame, const mbs_frame *previous,
                            double *row) {
    const uint32_t states = selection->states != MBS_STATES_MOTION ? frame->state_count : 0;
    const uint32_t axis_count = selection->states != MBS_STATES_CHEMISTRY ? frame->dimension_count : 0;
    for (uint32_t i = 0; i < mbs_sizes_get_total(selection->particle_counts); i++) {
        const size_t particle = selection->particles[i];
        for (size_t index = particle * states; index < (particle + 1) * states; index++) {
            *row++ = frame->chemistry[index];
        }
        for (size_t index = particle * axis_count; index < (particle + 1) * axis_count; index++) {
            *row++ = frame->velocity != nullptr ? frame->velocity[index]
                                                : frame->position[index] - previous->position[index];
        }
    }
}

mbs_status mbs_samples_read_history(const mbs_history *history, size_t end, size_t frame_count,
                                    const mbs_selection *selection, mbs_samples *samples, mbs_error *error) {
    const bool uses_differences = end > 0 && selection->states != MBS_STATES_CHEMISTRY &&
                                  mbs_history_get_last_frame(history)->velocity == nullptr;
    const size_t count = MIN(frame_count, end - uses_differences);
    MBS_TRY(mbs_samples_create(count, selection->sizes, samples, error));
    for (size_t t = 0; t < count; t++) {
        const size_t index = end - count + t;
        mbs_selection_read_row(selection, mbs_history_get_frame(history, index),
                               mbs_history_get_frame(history, index - uses_differences),
                               mbs_samples_get_row(samples, t));
    }
    return MBS_OK;
}
