#include "lab/soup/timeline.h"

#include "core/fail.h"

#include <glib.h>

// Approximate size of a frame, its influences and its state.
constexpr int BYTES_PER_PARTICLE = 140;
constexpr int BUDGET_BYTES = 192 << 20;
constexpr int MAX_FRAMES = 4096;

// Frames read from a stored run after a seek: enough for a partition and a decoder.
constexpr int CONTEXT_FRAMES = 1024;

constexpr int64_t NO_FRAME = INT64_MIN;

static mbs_status allocate_history(int32_t particles, mbs_timeline *timeline, mbs_error *error) {
    const size_t budget_frames = BUDGET_BYTES / BYTES_PER_PARTICLE / (size_t)particles;
    *timeline = (mbs_timeline){.capacity = CLAMP(budget_frames, 2, MAX_FRAMES)};
    return mbs_history_create(timeline->capacity, &timeline->history, error);
}

static int64_t get_oldest_frame(const mbs_timeline *timeline) {
    return mbs_history_get_frame(timeline->history, 0)->index;
}

static int64_t get_newest_frame(const mbs_timeline *timeline) {
    return get_oldest_frame(timeline) + (int64_t)mbs_history_get_count(timeline->history) - 1;
}

int64_t mbs_timeline_get_first_frame(const mbs_timeline *timeline) {
    return timeline->file != nullptr
               ? mbs_timeline_get_last_frame(timeline) - mbs_run_file_get_info(timeline->file)->frame_count + 1
               : get_oldest_frame(timeline);
}

int64_t mbs_timeline_get_last_frame(const mbs_timeline *timeline) {
    return timeline->file != nullptr ? mbs_run_file_get_info(timeline->file)->state.frame : get_newest_frame(timeline);
}

size_t mbs_timeline_get_history_index(const mbs_timeline *timeline, int64_t frame) {
    return (size_t)(frame - get_oldest_frame(timeline));
}

const mbs_frame *mbs_timeline_get_frame(const mbs_timeline *timeline, int64_t frame) {
    return mbs_history_get_frame(timeline->history, mbs_timeline_get_history_index(timeline, frame));
}

mbs_soup_state *mbs_timeline_get_state(const mbs_timeline *timeline, int64_t frame) {
    return &timeline->states[(size_t)frame % timeline->capacity];
}

const mbs_soup_state *mbs_timeline_get_constants(const mbs_timeline *timeline, int64_t frame) {
    if (timeline->file != nullptr) {
        return &mbs_run_file_get_info(timeline->file)->state;
    }
    return timeline->states != nullptr ? mbs_timeline_get_state(timeline, frame) : nullptr;
}

// Appends `frame` to a live timeline, and allocates its state. The caller fills in the state.
static mbs_status append_frame(mbs_timeline *timeline, const mbs_frame *frame, mbs_error *error) {
    mbs_soup_state *state = mbs_timeline_get_state(timeline, frame->index);
    if (state->particle_count == 0) {
        MBS_TRY(mbs_soup_state_allocate(frame->particle_count, mbs_soup_get_shape(timeline->soup), state, error));
    }
    return mbs_history_append(timeline->history, frame, error);
}

static mbs_status store_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    mbs_timeline *timeline = context;
    MBS_TRY(append_frame(timeline, frame, error));
    mbs_soup_save(timeline->soup, mbs_timeline_get_state(timeline, frame->index));
    return MBS_OK;
}

mbs_status mbs_timeline_start(const mbs_soup_config *config, uint64_t seed, const mbs_soup_state *state,
                              mbs_timeline *timeline, mbs_error *error) {
    MBS_TRY(allocate_history(config->particles, timeline, error));
    timeline->states = g_new0(mbs_soup_state, timeline->capacity);
    MBS_TRY(state != nullptr ? mbs_soup_restore(config, state, &timeline->soup, error)
                             : mbs_soup_create(config, seed, &timeline->soup, error));
    return store_frame(timeline, mbs_soup_get_frame(timeline->soup), error);
}

static mbs_status read_up_to(mbs_timeline *timeline, int64_t frame, mbs_error *error) {
    const int64_t context = (int64_t)MIN(timeline->capacity, CONTEXT_FRAMES);
    const int64_t first = mbs_timeline_get_first_frame(timeline);
    int64_t start = MAX(frame - context + 1, first);
    mbs_history *history = timeline->history;
    if (mbs_history_get_count(history) > 0 && frame > get_newest_frame(timeline) &&
        start <= get_newest_frame(timeline)) {
        start = get_newest_frame(timeline) + 1;
        return mbs_run_file_read(timeline->file, start - first, frame - start + 1, mbs_history_append, history, error);
    }
    // Reads into a new history, so that a read error leaves the buffered frames intact.
    MBS_TRY(mbs_history_create(timeline->capacity, &history, error));
    const mbs_status status =
        mbs_run_file_read(timeline->file, start - first, frame - start + 1, mbs_history_append, history, error);
    mbs_history_destroy(status == MBS_OK ? timeline->history : history);
    timeline->history = status == MBS_OK ? history : timeline->history;
    return status;
}

mbs_status mbs_timeline_read(mbs_run_file *file, mbs_timeline *timeline, mbs_error *error) {
    const mbs_run_info *info = mbs_run_file_get_info(file);
    MBS_TRY(allocate_history((int32_t)info->state.particle_count, timeline, error));
    timeline->file = file;
    if (info->frame_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "this run stored no frames to show");
    }
    return read_up_to(timeline, mbs_timeline_get_first_frame(timeline), error);
}

mbs_status mbs_timeline_copy(const mbs_timeline *source, mbs_timeline *destination, mbs_error *error) {
    const mbs_soup_config *config = mbs_soup_get_config(source->soup);
    MBS_TRY(allocate_history(config->particles, destination, error));
    destination->states = g_new0(mbs_soup_state, destination->capacity);
    MBS_TRY(
        mbs_soup_restore(config, mbs_timeline_get_state(source, get_newest_frame(source)), &destination->soup, error));
    for (int64_t index = get_oldest_frame(source); index <= get_newest_frame(source); index++) {
        MBS_TRY(append_frame(destination, mbs_timeline_get_frame(source, index), error));
        mbs_soup_state_copy(mbs_timeline_get_state(source, index), mbs_timeline_get_state(destination, index));
    }
    return MBS_OK;
}

void mbs_timeline_free(mbs_timeline *timeline) {
    for (size_t i = 0; timeline->states != nullptr && i < timeline->capacity; i++) {
        mbs_soup_state_free(&timeline->states[i]);
    }
    g_free(timeline->states);
    mbs_soup_destroy(timeline->soup);
    mbs_history_destroy(timeline->history);
    mbs_influences_destroy(timeline->influences);
    *timeline = (mbs_timeline){};
}

mbs_status mbs_timeline_ensure_frame(mbs_timeline *timeline, int64_t frame, mbs_error *error) {
    if (frame < get_oldest_frame(timeline) || frame > get_newest_frame(timeline)) {
        const mbs_status status = timeline->soup != nullptr
                                      ? mbs_soup_run(timeline->soup, 1, store_frame, timeline, error)
                                      : read_up_to(timeline, frame, error);
        if (status != MBS_OK && timeline->soup != nullptr) {
            (void)mbs_soup_load(timeline->soup, mbs_timeline_get_state(timeline, get_newest_frame(timeline)), nullptr);
        }
        MBS_TRY(status);
    }
    // A large soup buffers fewer frames than the window, so influences accumulate incrementally.
    if (timeline->influences != nullptr && timeline->last_influence_frame == frame - 1) {
        timeline->last_influence_frame = frame;
        return mbs_influences_append(timeline->influences, mbs_timeline_get_frame(timeline, frame), error);
    }
    return MBS_OK;
}

mbs_status mbs_timeline_branch(mbs_timeline *timeline, int64_t frame, const mbs_soup_config *config, mbs_error *error) {
    const mbs_soup_state *state = mbs_timeline_get_state(timeline, frame);
    if (config != nullptr) {
        mbs_soup *soup = nullptr;
        MBS_TRY(mbs_soup_restore(config, state, &soup, error));
        mbs_soup_destroy(timeline->soup);
        timeline->soup = soup;
    } else {
        MBS_TRY(mbs_soup_load(timeline->soup, state, error));
    }
    // The edited frame replaces the original but retains its influences.
    const mbs_frame *old = mbs_timeline_get_frame(timeline, frame);
    g_autofree mbs_edge *edges = g_memdup2(old->edges, old->edge_count * sizeof *edges);
    mbs_frame edited = *mbs_soup_get_frame(timeline->soup);
    edited.edges = edges;
    edited.edge_count = old->edge_count;
    mbs_history_truncate(timeline->history, mbs_timeline_get_history_index(timeline, frame));
    timeline->last_influence_frame = timeline->last_influence_frame > frame ? NO_FRAME : timeline->last_influence_frame;
    return mbs_history_append(timeline->history, &edited, error);
}

mbs_status mbs_timeline_build_graph(mbs_timeline *timeline, int64_t frame, size_t window, mbs_graph *graph,
                                    mbs_error *error) {
    if (timeline->influences == nullptr || timeline->window != window) {
        g_clear_pointer(&timeline->influences, mbs_influences_destroy);
        MBS_TRY(mbs_influences_create(window, &timeline->influences, error));
        timeline->window = window;
        timeline->last_influence_frame = NO_FRAME;
    }
    if (timeline->last_influence_frame != frame) {
        mbs_influences_clear(timeline->influences);
        timeline->last_influence_frame = frame;
        for (int64_t i = MAX(frame - (int64_t)window + 1, get_oldest_frame(timeline)); i <= frame; i++) {
            MBS_TRY(mbs_influences_append(timeline->influences, mbs_timeline_get_frame(timeline, i), error));
        }
    }
    return mbs_influences_build_graph(timeline->influences, window, graph, error);
}
