#include "core/sort.h"

#include <string.h>

void mbs_counting_sort(const uint32_t *keys, uint32_t count, uint32_t *start, size_t bucket_count, uint32_t *order) {
    memset(start, 0, (bucket_count + 1) * sizeof *start);
    for (uint32_t item = 0; item < count; item++) {
        start[keys[item]]++;
    }
    uint32_t total = 0;
#pragma GCC unroll 4
    for (size_t bucket = 0; bucket <= bucket_count; bucket++) {
        total += start[bucket];
        start[bucket] = total;
    }
    for (uint32_t item = count; item-- > 0;) {
        order[--start[keys[item]]] = item;
    }
}
