#include "core/list.h"

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

// Without a limit, the contact list of a large collapsing soup would exhaust system memory.
constexpr uint64_t MAX_BYTES = UINT64_C(1) << 32;

bool mbs_list_grow(mbs_list *list, size_t extra_count, size_t item_size) {
    size_t capacity = 0;
    size_t bytes = 0;
    const bool overflow = ckd_add(&capacity, list->count, extra_count) || ckd_mul(&capacity, capacity / 2, 3) ||
                          ckd_add(&capacity, capacity, 16) || ckd_mul(&bytes, capacity, item_size);
    void *items = overflow || bytes > MAX_BYTES ? nullptr : realloc(list->items, bytes);
    if (items == nullptr) {
        list->failed = true;
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}
