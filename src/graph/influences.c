// The union of influences over a sliding window: a sorted list of edges, each with the frame in
// which it was last seen, into which every new frame's sorted edges are merged.
#include "graph/graph_internal.h"

#include "core/fail.h"

#include <stdlib.h>

typedef struct edge_record {
    uint64_t key;
    size_t frame;
} edge_record;

// The last frames in which a particle was stimulated and open; 0 if there is none.
typedef struct particle_record {
    size_t stimulus_frame, open_frame;
} particle_record;

struct mbs_influences {
    size_t window;
    size_t appended_count; // frames since the last clear; also the newest frame's number
    uint32_t particle_count;
    edge_record *records, *merge_buffer;
    size_t count, capacity;
    particle_record *particles;
};

static uint64_t encode_edge(mbs_edge edge) {
    return (uint64_t)edge.target << 32 | edge.source;
}

mbs_status mbs_influences_create(size_t window, mbs_influences **influences, mbs_error *error) {
    *influences = nullptr;
    if (window == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "window must be at least 1 frame, not 0");
    }
    *influences = calloc(1, sizeof **influences);
    if (*influences == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    (*influences)->window = window;
    return MBS_OK;
}

void mbs_influences_destroy(mbs_influences *influences) {
    if (influences != nullptr) {
        free(influences->particles);
        free(influences->records);
        free(influences->merge_buffer);
        free(influences);
    }
}

void mbs_influences_clear(mbs_influences *influences) {
    influences->appended_count = influences->count = 0;
    influences->particle_count = 0;
    free(influences->particles);
    influences->particles = nullptr;
}

size_t mbs_influences_get_frame_count(const mbs_influences *influences) {
    return influences->appended_count < influences->window ? influences->appended_count : influences->window;
}

static mbs_status check_frame(const mbs_influences *state, const mbs_frame *frame, mbs_error *error) {
    if (state->appended_count > 0 && frame->particle_count != state->particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the frame has %u particles, but earlier frames have %u",
                        frame->particle_count, state->particle_count);
    }
    for (size_t e = 0; e < frame->edge_count; e++) {
        const mbs_edge edge = frame->edges[e];
        MBS_TRY(mbs_edge_check(edge, frame->particle_count, error));
        if (edge.source == edge.target || (e > 0 && encode_edge(frame->edges[e - 1]) >= encode_edge(edge))) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "edges[%zu] = (%u, %u) is a self-loop, a duplicate, or not sorted by "
                            "target and then source",
                            e, edge.source, edge.target);
        }
    }
    return MBS_OK;
}

static mbs_status reserve_records(mbs_influences *state, size_t count, mbs_error *error) {
    if (count < state->capacity) {
        return MBS_OK;
    }
    const size_t capacity = count + count / 2 + 1;
    edge_record **lists[] = {&state->records, &state->merge_buffer};
    for (size_t i = 0; i < 2; i++) {
        edge_record *resized = realloc(*lists[i], capacity * sizeof(edge_record));
        if (resized == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
        *lists[i] = resized;
    }
    state->capacity = capacity;
    return MBS_OK;
}

static mbs_status record_particles(mbs_influences *state, const mbs_frame *frame, mbs_error *error) {
    if (state->particles == nullptr) {
        state->particles = calloc((size_t)frame->particle_count + 1, sizeof *state->particles);
        if (state->particles == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
    }
    const size_t frame_number = state->appended_count + 1;
    for (size_t i = 0; i < frame->particle_count; i++) {
        if (frame->closed == nullptr || !frame->closed[i]) {
            state->particles[i].open_frame = frame_number;
        }
        if (frame->has_stimulus &&
            mbs_apply_minimum_image(frame->box_size, frame->position[i * frame->dimension_count]) > MBS_LIGHT_EDGE) {
            state->particles[i].stimulus_frame = frame_number;
        }
    }
    return MBS_OK;
}

static bool is_in_window(const mbs_influences *influences, size_t frame_number, size_t window) {
    return frame_number > 0 && influences->appended_count - frame_number < window;
}

mbs_status mbs_influences_append(void *influences, const mbs_frame *frame, mbs_error *error) {
    mbs_influences *state = influences;
    MBS_TRY(check_frame(state, frame, error));
    MBS_TRY(reserve_records(state, state->count + frame->edge_count, error));
    MBS_TRY(record_particles(state, frame, error));
    state->particle_count = frame->particle_count;
    const size_t frame_number = ++state->appended_count;
    const size_t window = state->window;
    const edge_record *old = state->records;
    edge_record *merged = state->merge_buffer;
    const edge_record *end = old + state->count;
    // The extra iteration, with a sentinel key, copies the records after the last edge.
    for (size_t e = 0; e <= frame->edge_count; e++) {
        const uint64_t key = e < frame->edge_count ? encode_edge(frame->edges[e]) : UINT64_MAX;
        for (; old < end && old->key < key; old++) {
            *merged = *old;
            merged += frame_number - old->frame < window;
        }
        old += old < end && old->key == key;
        *merged++ = (edge_record){key, frame_number};
    }
    state->count = (size_t)(merged - state->merge_buffer) - 1;
    merged = state->merge_buffer;
    state->merge_buffer = state->records;
    state->records = merged;
    return MBS_OK;
}

mbs_status mbs_influences_build_graph(const mbs_influences *influences, size_t window, mbs_graph *graph,
                                      mbs_error *error) {
    MBS_TRY(mbs_graph_allocate(influences->particle_count, influences->count, false, graph, error));
    size_t edge_count = 0;
    size_t next = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (; next < influences->count && influences->records[next].key >> 32 == target; next++) {
            graph->source[edge_count] = (uint32_t)influences->records[next].key;
            edge_count += influences->appended_count - influences->records[next].frame < window;
        }
        graph->row_offsets[target + 1] = edge_count;
    }
    graph->edge_count = edge_count;
    for (uint32_t i = 0; influences->particles != nullptr && i < graph->particle_count; i++) {
        const particle_record record = influences->particles[i];
        graph->flags[i] = (is_in_window(influences, record.stimulus_frame, window) ? MBS_PARTICLE_STIMULATED : 0) |
                          (is_in_window(influences, record.open_frame, window) ? 0 : MBS_PARTICLE_CLOSED);
    }
    return MBS_OK;
}

mbs_status mbs_influences_append_history(mbs_influences *influences, const mbs_history *history, size_t start,
                                         size_t end, mbs_error *error) {
    if (end - start > influences->window) {
        start = end - influences->window;
    }
    for (size_t index = start; index < end; index++) {
        MBS_TRY(mbs_influences_append(influences, mbs_history_get_frame(history, index), error));
    }
    return MBS_OK;
}

mbs_status mbs_graph_create_from_history(const mbs_history *history, size_t end, size_t window, mbs_graph *graph,
                                         mbs_error *error) {
    *graph = (mbs_graph){};
    mbs_influences *influences = nullptr;
    MBS_TRY(mbs_influences_create(window, &influences, error));
    mbs_status status = mbs_influences_append_history(influences, history, 0, end, error);
    if (status == MBS_OK) {
        status = mbs_influences_build_graph(influences, window, graph, error);
    }
    mbs_influences_destroy(influences);
    return status;
}
