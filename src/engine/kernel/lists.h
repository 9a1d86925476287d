// Builds the interpreter's Verlet lists, and screens their sources against a group.
#pragma once

#include "engine/interpreter/interpreter.h"
#include "engine/kernel/vector.h"

#include <stdlib.h>

// The squared `length` in packed units, with a margin for their rounding.
INLINE int32_t compute_packed_limit(const mbs_interpreter *self, double length) {
    const double packed = length * self->units_per_length * 0x1p-16 + 2;
    return packed * packed < INT32_MAX ? (int32_t)(packed * packed) : INT32_MAX;
}

// A group's packed positions. Overflow makes a squared distance negative, which passes the screen.
typedef struct packed_group {
    const uint32_t *all[2];
    vuint own[2];
} packed_group;

INLINE packed_group load_packed_group(const mbs_interpreter *self, uint32_t base, uint32_t dimension_count) {
    return (packed_group){{self->packed_position[0], self->packed_position[1]},
                          {load_vuint(self->packed_position[0] + base),
                           dimension_count == 3 ? load_vuint(self->packed_position[1] + base) : (vuint){}}};
}

INLINE vint measure_source(const packed_group *group, uint32_t source, uint32_t dimension_count) {
    vuint distance2 = (vuint)compute_packed_distance2(group->own[0], broadcast_uint(group->all[0][source]));
    if (dimension_count == 3) {
        distance2 += (vuint)compute_packed_distance2(group->own[1], broadcast_uint(group->all[1][source]));
    }
    return (vint)distance2;
}

typedef struct list_builder {
    const mbs_interpreter *interpreter;
    mbs_interpreter_worker *worker;
    packed_group group;
    uint32_t stamp, member_lanes;
    int32_t limit;
} list_builder;

INLINE void add_candidates(list_builder *builder, uint32_t begin, uint32_t end, uint32_t dimension_count) {
    mbs_list *list = &builder->worker->candidates;
    if (begin == end || !mbs_list_reserve(list, 2 * (list->count + end - begin) + MBS_PADDING, sizeof(uint32_t))) {
        return;
    }
    uint32_t *candidates = list->items;
    size_t count = list->count;
    const packed_group group = builder->group;
    const uint32_t member_lanes = builder->member_lanes;
    const int32_t limit = builder->limit;
    for (uint32_t source = begin; source < end; source++) {
        candidates[count] = source;
        count += (compare_less_int(measure_source(&group, source, dimension_count), limit) & member_lanes) != 0;
    }
    list->count = count;
}

// Adds the slots of cells [first, last] along x of one row, which may wrap around.
INLINE void add_row(list_builder *builder, uint32_t row, int32_t first, int32_t last, uint32_t dimension_count) {
    const mbs_wrapped_grid *grid = &builder->interpreter->grid;
    const int32_t width = grid->axes[0].cell_count;
    const uint32_t *start = grid->start + (size_t)row * (size_t)width;
    if (last - first + 1 >= width) {
        first = 0;
        last = width - 1;
    }
    if (first < 0 || last >= width) {
        const int32_t wrapped = first < 0 ? width - 1 : 0;
        add_candidates(builder, start[wrapped], start[wrapped + 1], dimension_count);
    }
    add_candidates(builder, start[first < 0 ? 0 : first], start[last >= width ? width : last + 1], dimension_count);
}

// Searches around each run of members whose cells are close together in one row.
INLINE void find_candidates(list_builder *builder, uint32_t base, uint32_t end, uint32_t dimension_count) {
    const mbs_wrapped_grid *grid = &builder->interpreter->grid;
    const mbs_grid_axis *axes = grid->axes;
    const uint32_t width = (uint32_t)axes[0].cell_count;
    const uint32_t height = (uint32_t)axes[1].cell_count;
    const int64_t reach_y = height > 1;
    const int64_t reach_z = axes[2].cell_count > 1;
    for (uint32_t slot = base; slot < end;) {
        const uint32_t row = grid->cell[slot] / width;
        const uint32_t first = grid->cell[slot] - row * width;
        for (slot++;
             slot < end && grid->cell[slot] < (row + 1) * width && grid->cell[slot] <= grid->cell[slot - 1] + 8;) {
            slot++;
        }
        const uint32_t last = grid->cell[slot - 1] - row * width;
        const int64_t z = dimension_count == 3 ? row / height : 0;
        const int64_t y = row - z * height;
        for (int64_t dz = -reach_z; dz <= reach_z; dz++) {
            for (int64_t dy = -reach_y; dy <= reach_y; dy++) {
                add_row(builder,
                        mbs_grid_axis_wrap_cell(&axes[2], z + dz) * height + mbs_grid_axis_wrap_cell(&axes[1], y + dy),
                        (int32_t)first - 1, (int32_t)last + 1, dimension_count);
            }
        }
    }
}

// Removes duplicates, and particles that cannot be sources.
static uint32_t filter_candidates(const list_builder *builder) {
    uint32_t *candidates = builder->worker->candidates.items;
    uint32_t *last_group = builder->worker->last_group;
    const size_t candidate_count = builder->worker->candidates.count;
    const float *closed = builder->interpreter->columns[MBS_COLUMN_CLOSED];
    const float max_closed = builder->interpreter->bytecode.closed_word != 0;
    const uint32_t stamp = builder->stamp;
    uint32_t count = 0;
    for (size_t n = 0; n < candidate_count; n++) {
        const uint32_t source = candidates[n];
        candidates[count] = source;
        count += (uint32_t)(last_group[source] != stamp) & (uint32_t)(closed[source] <= max_closed);
        last_group[source] = stamp;
    }
    return count;
}

// Writes the `count` candidates to `sorted` in order of id. The candidates' array has capacity for
// as many more, and padding.
static void sort_candidates(const uint32_t *id, uint32_t *candidates, uint32_t count, uint32_t *sorted) {
    uint32_t *keys = candidates + count;
    if (count > 32 * LANES) { // a radix sort; ids have at most 24 bits
        uint32_t *const buffers[] = {candidates, keys, candidates, sorted};
        for (uint32_t pass = 0; pass < 3; pass++) {
            uint32_t start[257] = {};
            for (uint32_t n = 0; n < count; n++) {
                start[(id[buffers[pass][n]] >> 8 * pass & 255) + 1]++;
            }
            for (uint32_t digit = 0; digit < 256; digit++) {
                start[digit + 1] += start[digit];
            }
            for (uint32_t n = 0; n < count; n++) {
                buffers[pass + 1][start[id[buffers[pass][n]] >> 8 * pass & 255]++] = buffers[pass][n];
            }
        }
        return;
    }
    for (uint32_t n = 0; n < count; n++) {
        keys[n] = id[candidates[n]];
    }
    store_vuint(keys + count, (vuint){});
    store_vuint(keys + count + LANES, (vuint){});
    for (uint32_t first = 0; first < count; first += 2 * LANES) {
        const vint own[2] = {(vint)load_vuint(keys + first), (vint)load_vuint(keys + first + LANES)};
        vint rank[2] = {};
        for (uint32_t n = 0; n < count; n++) {
            rank[0] -= own[0] > (int32_t)keys[n];
            rank[1] -= own[1] > (int32_t)keys[n];
        }
        uint32_t ranks[2 * LANES];
        memcpy(ranks, rank, sizeof ranks);
        for (uint32_t n = first; n < min_u32(first + 2 * LANES, count); n++) {
            sorted[ranks[n - first]] = candidates[n];
        }
    }
}

static bool is_group_wide(const mbs_interpreter *self, uint32_t base, uint32_t end, const uint32_t *sources,
                          uint32_t count) {
    const double limit = self->range * (MBS_PERIOD_RANGES * 3 / 16);
    bool is_wide = false;
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        for (uint32_t slot = base + 1; slot < end; slot++) {
            is_wide |= fabs(mbs_interpreter_subtract_references(self, axis, base, slot)) > limit;
        }
        for (uint32_t n = 0; n < count; n++) {
            is_wide |= fabs(mbs_interpreter_subtract_references(self, axis, base, sources[n])) > limit;
        }
    }
    return is_wide;
}

INLINE void build_group(const mbs_interpreter *self, mbs_interpreter_worker *worker, uint32_t base,
                        uint32_t dimension_count) {
    const uint32_t end = min_u32(base + LANES, self->particle_count);
    list_builder builder = {self,
                            worker,
                            load_packed_group(self, base, dimension_count),
                            base / LANES + 1,
                            make_prefix_mask(end - base),
                            compute_packed_limit(self, self->range + self->skin)};
    worker->candidates.count = 0;
    find_candidates(&builder, base, end, dimension_count);
    const uint32_t count = filter_candidates(&builder);
    const uint32_t capacity = (count + 4 + MBS_CHUNK_SIZE - 1) / MBS_CHUNK_SIZE * MBS_CHUNK_SIZE;
    const size_t word_count = mbs_group_count_words(self, capacity);
    mbs_group *group = &self->groups[base / LANES];
    *group = (mbs_group){.worker = (uint16_t)(worker - self->workers)};
    if (worker->candidates.failed || !mbs_list_reserve(&worker->pool, word_count, sizeof(uint32_t))) {
        return;
    }
    *group = (mbs_group){worker->pool.count, count, capacity, group->worker};
    worker->pool.count += word_count;
    uint32_t *sources = mbs_group_get_sources(self, group);
    for (size_t n = capacity; n < word_count; n += LANES) {
        store_vuint(sources + n, (vuint){});
    }
    sort_candidates(self->id, worker->candidates.items, count, sources);
    const vuint own_slots = get_lane_indices() + base;
    vuint self_index = {}; // one-based
    for (uint32_t n = 0; n < count; n++) {
        self_index |= (vuint)(own_slots == sources[n]) & (n + 1);
    }
    store_vuint(self->self_index + base, self_index - 1);
    group->is_wide = self->grid.is_wide && is_group_wide(self, base, end, sources, count);
}

static void build_lists(const mbs_interpreter *self, mbs_interpreter_worker *worker) {
    worker->pool.count = 0;
    memset(worker->last_group, 0, self->slot_count * sizeof *worker->last_group);
    for (uint32_t base = worker->begin; base < min_u32(worker->end, self->particle_count); base += LANES) {
        if (self->dimension_count == 2) {
            build_group(self, worker, base, 2);
        } else {
            build_group(self, worker, base, 3);
        }
    }
}
