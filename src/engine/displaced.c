// Particles that have moved more than MBS_MAX_DISPLACEMENT since the last sort.
#include "engine/engine.h"

#include "core/sort.h"

void mbs_displaced_allocate(mbs_soup *soup) {
    mbs_arena *arena = &soup->arena;
    const size_t capacity = soup->slot_count + MBS_PADDING;
    soup->displaced = (mbs_displaced_set){
        .slot = MBS_NEW(arena, uint32_t, capacity),
        .cells.start = MBS_NEW(arena, uint32_t, capacity),
        .cells.cell = MBS_NEW(arena, uint32_t, capacity),
        .cells.order = MBS_NEW(arena, uint32_t, capacity),
        .sorted_slot = MBS_NEW(arena, uint32_t, capacity),
        .sorted_position = MBS_NEW(arena, uint32_t, capacity),
    };
}

void mbs_displaced_add(mbs_soup *soup, uint32_t slot) {
    soup->displaced.slot[soup->displaced.count++] = slot;
    for (uint32_t shift = 0; shift < MBS_SHIFT_COUNT && shift <= slot; shift++) {
        soup->slots.flags[slot - shift] &= ~(MBS_FLAG_INDEXED << shift);
    }
}

static mbs_grid_axis resample_axis(const mbs_grid_axis *axis, int32_t cell_count) {
    return (mbs_grid_axis){axis->origin, axis->inverse_cell_size * cell_count / axis->cell_count, cell_count};
}

// Uses square cells over the neighbour grid's extent, with about two particles per cell.
static void sort_by_cell(mbs_soup *soup) {
    mbs_displaced_set *displaced = &soup->displaced;
    const mbs_grid_axis *rows = &soup->grid.cells.rows;
    const int32_t cells_per_side = (int32_t)fmin(sqrt(displaced->count / 2.0), rows->cell_count);
    displaced->cells.rows = displaced->cells.columns = resample_axis(rows, cells_per_side);
    const mbs_cell_list cells = displaced->cells;
    for (uint32_t n = 0; n < displaced->count; n++) {
        const uint32_t slot = displaced->slot[n];
        cells.cell[n] =
            mbs_cell_list_find_cell(&cells, soup->params.box_size, soup->slots.x[slot], soup->slots.y[slot]);
    }
    mbs_counting_sort(cells.cell, displaced->count, cells.start, (size_t)cells_per_side * (size_t)cells_per_side,
                      cells.order);
}

void mbs_displaced_sort(mbs_soup *soup) {
    mbs_displaced_set *displaced = &soup->displaced;
    const bool is_brute_force = displaced->count <= MBS_MAX_BRUTE_FORCE_DISPLACED;
    if (!is_brute_force) {
        sort_by_cell(soup);
    }
    for (uint32_t n = 0; n < displaced->count; n++) {
        const uint32_t slot = displaced->slot[is_brute_force ? n : displaced->cells.order[n]];
        displaced->sorted_slot[n] = slot;
        displaced->sorted_position[n] = soup->slots.packed_position[slot];
    }
}
