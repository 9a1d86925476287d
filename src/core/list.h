// A dynamic array. Allocation failure is sticky, so inner loops need not report it.
#pragma once

#include <stddef.h>

// Initialize with {}, and release with free(items).
typedef struct mbs_list {
    void *items;
    size_t count, capacity;
    bool failed;
} mbs_list;

bool mbs_list_grow(mbs_list *list, size_t extra_count, size_t item_size);

// Ensures capacity for `extra_count` more items. On failure, sets `failed` and returns false.
static inline bool mbs_list_reserve(mbs_list *list, size_t extra_count, size_t item_size) {
    return extra_count <= list->capacity - list->count || mbs_list_grow(list, extra_count, item_size);
}
