#pragma once

#include <stddef.h>
#include <stdint.h>

// Writes the indices [0, count) to `order`, stably sorted by key. Keys must be below
// `bucket_count`. Bucket b then occupies [start[b], start[b + 1]).
void mbs_counting_sort(const uint32_t *keys, uint32_t count, uint32_t *start, size_t bucket_count, uint32_t *order);
