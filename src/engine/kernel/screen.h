// The broad phase: finds each pair that may be in range exactly once, from the packed positions.
#pragma once

#include "engine/kernel/pairs.h"

// Slots that have candidate neighbours. The high bits of a tag hold the slot's offset from
// `origin`. In its low MBS_SHIFT_COUNT bits, bit b marks a candidate in slot first_candidate + b.
typedef struct hit_queue {
    alignas(64) uint32_t tag[PAIR_BATCH_SIZE + 2 * LANES];
    uint32_t first_candidate[PAIR_BATCH_SIZE + 2 * LANES];
    uint32_t origin;
} hit_queue;

constexpr uint32_t HIT_MASK = (1 << MBS_SHIFT_COUNT) - 1;

INLINE uint32_t enqueue_hits(hit_queue *queue, uint32_t count, vuint tag, vuint first_candidate, uint32_t lanes) {
    store_compressed(queue->tag + count, tag, lanes);
    store_compressed(queue->first_candidate + count, first_candidate, lanes);
    return count + count_lanes(lanes);
}

// Converts one hit per entry to a pair in each pass, until the queue is empty.
static void drain_hits(const mbs_soup *soup, mbs_worker *worker, hit_queue *queue, uint32_t count, pair_batch *pairs) {
    while (count > 0) {
        uint32_t remaining_count = 0;
        for (uint32_t n = 0; n < count; n += LANES) {
            const uint32_t lanes = make_prefix_mask(count - n);
            const vuint tag = load_vuint(queue->tag + n);
            const vuint first_candidate = load_vuint(queue->first_candidate + n);
            const vuint remaining_hits = tag & (tag - 1);
            const vuint shift = ((vuint)convert_to_float((vint)(tag ^ remaining_hits)) >> 23) - 127;
            remaining_count = enqueue_hits(queue, remaining_count, remaining_hits, first_candidate,
                                           test_bits(remaining_hits, broadcast_uint(HIT_MASK)) & lanes);
            append_pairs(soup, worker, pairs, queue->origin + (tag >> MBS_SHIFT_COUNT), first_candidate + shift, lanes);
        }
        count = remaining_count;
    }
}

// Sets bit b in each lane whose candidate at shift b is in range, for b < count <= MBS_SHIFT_COUNT.
INLINE vuint find_hits(vuint position, const uint32_t *candidates, uint32_t count, int32_t range2) {
    vuint hits = {};
#pragma GCC unroll 16
    for (uint32_t shift = 0; shift < MBS_SHIFT_COUNT; shift++) {
        if (shift % 4 == 0 && shift >= count) {
            break;
        }
        hits = set_bit_if_less(hits, 1U << shift, compute_packed_distance2(position, load_vuint(candidates + shift)),
                               range2);
    }
    return hits & ((1U << count) - 1);
}

// Screens pairs of indexed particles whose first slot is in [begin, end), at most one tile.
static void screen_indexed(const mbs_soup *soup, mbs_worker *worker, uint32_t begin, uint32_t end, pair_batch *pairs) {
    const uint32_t *packed_position = soup->slots.packed_position;
    const uint32_t *slot_flags = soup->slots.flags;
    const mbs_shift_range *shift_ranges = soup->grid.shift_ranges;
    const int32_t range2 = soup->params.range2;
    hit_queue queue;
    queue.origin = begin;
    uint32_t queued_count = 0;
    for (uint32_t base = begin; base < end; base += LANES) {
        const mbs_shift_range shifts = shift_ranges[base / LANES];
        const vuint position = load_vuint(packed_position + base);
        const vuint flags = load_vuint(slot_flags + base);
        const vuint is_indexed = (vuint)((flags & MBS_FLAG_INDEXED) != 0);
        const vuint exerts_force = (vuint)((flags & MBS_FLAG_EXERTS_FORCE) != 0);
        const vuint slot = base + get_lane_indices();
#pragma GCC unroll 2
        for (uint32_t row = 0; row < 2; row++) {
            const uint32_t first = row == 0 ? 1 : shifts.next_row_first;
            const uint32_t stop = first + (row == 0 ? shifts.same_row_count : shifts.next_row_count);
            for (uint32_t shift = first; shift < stop; shift += MBS_SHIFT_COUNT) {
                const uint32_t count = min_u32(stop - shift, MBS_SHIFT_COUNT);
                // Both particles must be indexed, and at least one must exert a force.
                const vuint candidate_flags = load_vuint(slot_flags + base + shift);
                const vuint allowed =
                    candidate_flags & is_indexed & (exerts_force | (candidate_flags >> MBS_SHIFT_COUNT));
                const vuint hits = find_hits(position, packed_position + base + shift, count, range2) & allowed;
                queued_count = enqueue_hits(&queue, queued_count, hits | ((slot - begin) << MBS_SHIFT_COUNT),
                                            slot + shift, test_bits(hits, hits));
                if (queued_count >= PAIR_BATCH_SIZE) {
                    drain_hits(soup, worker, &queue, queued_count, pairs);
                    queued_count = 0;
                }
            }
        }
    }
    drain_hits(soup, worker, &queue, queued_count, pairs);
}

// Screens a displaced particle against the indexed particles in slots [begin, end).
INLINE void screen_indexed_range(const mbs_soup *soup, mbs_worker *worker, uint32_t displaced_slot, uint32_t begin,
                                 uint32_t end, pair_batch *pairs) {
    const uint32_t *packed_position = soup->slots.packed_position;
    const uint32_t *slot_flags = soup->slots.flags;
    const int32_t range2 = soup->params.range2;
    const vuint position = broadcast_uint(packed_position[displaced_slot]);
    // At least one of the two must exert a force.
    const uint32_t exerts_force = (slot_flags[displaced_slot] & MBS_FLAG_EXERTS_FORCE) != 0 ? UINT32_MAX : 0;
    uint32_t base = begin;
    do {
        const uint32_t flags = slot_flags[base];
        const uint32_t in_range =
            compare_less_int(compute_packed_distance2(position, load_vuint(packed_position + base)), range2);
        append_pairs(soup, worker, pairs, broadcast_uint(displaced_slot), base + get_lane_indices(),
                     in_range & flags & (exerts_force | (flags >> MBS_SHIFT_COUNT)) & make_prefix_mask(end - base));
        base += LANES;
    } while (base < end);
}

// Screens sorted displaced particle `index` against those with a higher index in [begin, end).
INLINE void screen_displaced_range(const mbs_soup *soup, mbs_worker *worker, uint32_t index, uint32_t begin,
                                   uint32_t end, pair_batch *pairs) {
    const mbs_displaced_set *displaced = &soup->displaced;
    const vuint position = broadcast_uint(displaced->sorted_position[index]);
    for (uint32_t base = begin > index ? begin : index + 1; base < end; base += LANES) {
        const vint distance2 = compute_packed_distance2(position, load_vuint(displaced->sorted_position + base));
        append_pairs(soup, worker, pairs, broadcast_uint(displaced->sorted_slot[index]),
                     load_vuint(displaced->sorted_slot + base),
                     compare_less_int(distance2, soup->params.range2) & make_prefix_mask(end - base));
    }
}

// Returns the first cell within `range` of `coordinate`, and sets `count` to their number.
INLINE uint32_t find_cell_span(const mbs_grid_axis *axis, double box_size, double coordinate, double range,
                               uint32_t *count) {
    const int64_t first = mbs_grid_axis_find_cell(axis, box_size, coordinate - range);
    const int64_t span = mbs_grid_axis_find_cell(axis, box_size, coordinate + range) - first + 1;
    *count = (uint32_t)(span < axis->cell_count ? span : axis->cell_count);
    return mbs_grid_axis_wrap_cell(axis, first);
}

// Screens sorted displaced particle `index` against nearby displaced or indexed particles.
INLINE void screen_nearby_cells(const mbs_soup *soup, mbs_worker *worker, uint32_t index, bool among_displaced,
                                pair_batch *pairs) {
    const mbs_cell_list *cells = among_displaced ? &soup->displaced.cells : &soup->grid.cells;
    const double range = among_displaced ? 0.001 + soup->params.search_range : 1.001 + MBS_MAX_DISPLACEMENT;
    const uint32_t slot = soup->displaced.sorted_slot[index];
    const uint32_t width = (uint32_t)cells->columns.cell_count;
    uint32_t row_count = 0;
    uint32_t column_count = 0;
    const uint32_t first_row =
        find_cell_span(&cells->rows, soup->params.box_size, soup->slots.y[slot], range, &row_count);
    const uint32_t left =
        find_cell_span(&cells->columns, soup->params.box_size, soup->slots.x[slot], range, &column_count);
    const uint32_t right = left + column_count;
    const uint32_t segment_count = right > width ? 2 : 1; // the span may wrap around
    for (uint32_t segment = 0; segment < segment_count; segment++) {
        const uint32_t column_begin = segment == 0 ? left : 0;
        const uint32_t column_end = segment == 0 ? min_u32(right, width) : right - width;
        for (uint32_t row = first_row; row < first_row + row_count; row++) {
            const uint32_t *start = cells->start + (size_t)mbs_grid_axis_wrap_cell(&cells->rows, row) * width;
            if (among_displaced) {
                screen_displaced_range(soup, worker, index, start[column_begin], start[column_end], pairs);
            } else {
                screen_indexed_range(soup, worker, slot, start[column_begin], start[column_end], pairs);
            }
        }
    }
}

// Screens every pair that includes one of the sorted displaced particles [begin, end). For small
// counts, brute force is faster than cell lookup.
static void screen_displaced(const mbs_soup *soup, mbs_worker *worker, uint32_t begin, uint32_t end,
                             pair_batch *pairs) {
    const mbs_displaced_set *displaced = &soup->displaced;
    for (uint32_t index = begin; index < end; index++) {
        if (soup->slot_count <= 8 * LANES) {
            screen_indexed_range(soup, worker, displaced->sorted_slot[index], 0, soup->slot_count, pairs);
        } else {
            screen_nearby_cells(soup, worker, index, false, pairs);
        }
        if (displaced->count <= MBS_MAX_BRUTE_FORCE_DISPLACED) {
            screen_displaced_range(soup, worker, index, 0, displaced->count, pairs);
        } else {
            screen_nearby_cells(soup, worker, index, true, pairs);
        }
    }
}
