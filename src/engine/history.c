#include "mbsoup/soup.h"

#include "core/fail.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct history_entry {
    mbs_frame frame;
    char *storage;
    size_t storage_size;
} history_entry;

struct mbs_history {
    size_t capacity, oldest_index, count;
    history_entry *entries;
};

mbs_status mbs_history_create(size_t capacity, mbs_history **history, mbs_error *error) {
    *history = nullptr;
    if (capacity == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "history capacity must be at least 1, not 0");
    }
    mbs_history *result = calloc(1, sizeof *result);
    history_entry *entries = calloc(capacity, sizeof *entries);
    if (result == nullptr || entries == nullptr) {
        free(result);
        free(entries);
        return MBS_OUT_OF_MEMORY(error);
    }
    *result = (mbs_history){.capacity = capacity, .entries = entries};
    *history = result;
    return MBS_OK;
}

void mbs_history_destroy(mbs_history *history) {
    if (history == nullptr) {
        return;
    }
    for (size_t i = 0; i < history->capacity; i++) {
        free(history->entries[i].storage);
    }
    free(history->entries);
    free(history);
}

static const void *copy_array(char **cursor, const void *array, size_t bytes) {
    if (array == nullptr) {
        return nullptr;
    }
    *cursor += bytes;
    return memcpy(*cursor - bytes, array, bytes);
}

mbs_status mbs_history_append(void *context, const mbs_frame *frame, mbs_error *error) {
    mbs_history *history = context;
    const mbs_frame *last = history->count > 0 ? mbs_history_get_last_frame(history) : frame;
    if (frame->particle_count != last->particle_count || frame->dimension_count != last->dimension_count ||
        frame->state_count != last->state_count || (frame->velocity == nullptr) != (last->velocity == nullptr) ||
        (frame->chemistry == nullptr) != (last->chemistry == nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "a frame with particle_count=%u, dimension_count=%u and state_count=%u does not have the "
                        "arrays of the history's frames (%u, %u and %u)",
                        frame->particle_count, frame->dimension_count, frame->state_count, last->particle_count,
                        last->dimension_count, last->state_count);
    }
    history_entry *entry = &history->entries[(history->oldest_index + history->count) % history->capacity];
    size_t vector_bytes = 0;
    size_t chemistry_bytes = 0;
    size_t observable_bytes = 0;
    size_t edge_bytes = 0;
    size_t bytes = 0;
    if (ckd_mul(&vector_bytes, sizeof(float) * frame->particle_count, frame->dimension_count) ||
        ckd_mul(&chemistry_bytes, sizeof(float) * frame->particle_count, frame->state_count) ||
        ckd_mul(&observable_bytes, sizeof(float) * frame->particle_count, frame->observable_count) ||
        ckd_mul(&edge_bytes, sizeof(mbs_edge), frame->edge_count) ||
        ckd_mul(&bytes, vector_bytes, frame->velocity != nullptr ? 2 : 1) || ckd_add(&bytes, bytes, chemistry_bytes) ||
        ckd_add(&bytes, bytes, observable_bytes) || ckd_add(&bytes, bytes, edge_bytes) ||
        ckd_add(&bytes, bytes, frame->particle_count) || bytes > PTRDIFF_MAX) {
        return MBS_OUT_OF_MEMORY(error);
    }
    if (bytes >= entry->storage_size) {
        const size_t storage_size = bytes + edge_bytes / 4 + 1;
        char *storage = realloc(entry->storage, storage_size);
        if (storage == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
        entry->storage = storage;
        entry->storage_size = storage_size;
    }
    char *cursor = entry->storage;
    entry->frame = *frame;
    entry->frame.position = copy_array(&cursor, frame->position, vector_bytes);
    entry->frame.velocity = copy_array(&cursor, frame->velocity, vector_bytes);
    entry->frame.chemistry = copy_array(&cursor, frame->chemistry, chemistry_bytes);
    entry->frame.observables = copy_array(&cursor, frame->observables, observable_bytes);
    entry->frame.edges = copy_array(&cursor, frame->edges, edge_bytes);
    entry->frame.closed = copy_array(&cursor, frame->closed, frame->particle_count);
    if (history->count < history->capacity) {
        history->count++;
    } else {
        history->oldest_index = (history->oldest_index + 1) % history->capacity;
    }
    return MBS_OK;
}

void mbs_history_truncate(mbs_history *history, size_t count) {
    if (count < history->count) {
        history->count = count;
    }
}

size_t mbs_history_get_count(const mbs_history *history) {
    return history->count;
}

const mbs_frame *mbs_history_get_frame(const mbs_history *history, size_t index) {
    return &history->entries[(history->oldest_index + index) % history->capacity].frame;
}

const mbs_frame *mbs_history_get_last_frame(const mbs_history *history) {
    return mbs_history_get_frame(history, history->count - 1);
}

size_t mbs_history_get_capacity(const mbs_history *history) {
    return history->capacity;
}
