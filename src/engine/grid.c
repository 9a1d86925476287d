// Sorts the slots by grid cell and computes the shifts that the kernel must screen.
#include "engine/engine.h"

#include "core/sort.h"

#include <string.h>

// Two indexed particles can interact only if their reference positions are closer than this.
constexpr double SEARCH_RADIUS = 1.001 + 2 * MBS_MAX_DISPLACEMENT;

constexpr int COLUMNS_PER_RADIUS = 3;

static int32_t get_max_row_count(const mbs_soup *soup) {
    return (int32_t)(1.5 * sqrt(soup->particle_count)) + 1;
}

void mbs_neighbour_grid_allocate(mbs_soup *soup) {
    mbs_arena *arena = &soup->arena;
    const size_t capacity = soup->slot_count + MBS_PADDING;
    const size_t row_count = (size_t)get_max_row_count(soup);
    soup->grid = (mbs_neighbour_grid){
        .cells.start = MBS_NEW(arena, uint32_t, (row_count + 1) * row_count * COLUMNS_PER_RADIUS + MBS_PADDING),
        .cells.cell = MBS_NEW(arena, uint32_t, capacity),
        .cells.order = MBS_NEW(arena, uint32_t, capacity),
        .shift_ranges = MBS_NEW(arena, mbs_shift_range, capacity / soup->kernel->lane_count),
        .gather_buffer = MBS_NEW(arena, double, capacity),
    };
}

// The side of a square that contains all particles except outliers ejected by close collisions.
static double estimate_extent(const mbs_soup *soup) {
    const double max_distance = 4 * sqrt(soup->particle_count) + 4 * fmax(soup->config.spread, 0);
    const uint32_t stride = soup->particle_count / 1024 * 2 + 1;
    double sum = 0;
    double count = 0;
    for (uint32_t slot = 0; slot < soup->particle_count; slot += stride) {
        const double distance = fabs(soup->slots.x[slot]) + fabs(soup->slots.y[slot]);
        sum += distance < max_distance ? distance : max_distance;
        count++;
    }
    return 3.4 * sum / count + SEARCH_RADIUS;
}

static void configure_axes(mbs_soup *soup) {
    const double extent = soup->params.box_size > 0 ? soup->params.box_size : estimate_extent(soup);
    const int32_t row_count = (int32_t)fmin(fmax(extent / SEARCH_RADIUS, 1), get_max_row_count(soup));
    // Without a periodic box, the grid shrinks so that each row has the minimum height.
    const double grid_size =
        soup->params.box_size > 0 || row_count == get_max_row_count(soup) ? extent : row_count * SEARCH_RADIUS;
    const int32_t column_count = row_count * COLUMNS_PER_RADIUS;
    soup->grid.cells.rows = (mbs_grid_axis){-grid_size / 2, row_count / grid_size, row_count};
    soup->grid.cells.columns = (mbs_grid_axis){-grid_size / 2, column_count / grid_size, column_count};
}

static uint32_t get_particle_end(const mbs_soup *soup, const mbs_worker *worker) {
    return worker->end < soup->particle_count ? worker->end : soup->particle_count;
}

static void find_cells(const mbs_soup *soup, mbs_worker *worker) {
    const mbs_cell_list cells = soup->grid.cells;
    const double box_size = soup->params.box_size;
    const uint32_t end = get_particle_end(soup, worker);
    for (uint32_t slot = worker->begin; slot < end; slot++) {
        cells.cell[slot] = mbs_cell_list_find_cell(&cells, box_size, soup->slots.x[slot], soup->slots.y[slot]);
    }
}

static inline void gather_elements(const mbs_soup *soup, const mbs_worker *worker, size_t element_size) {
    char *destination = soup->grid.gather_buffer;
    const char *source = soup->grid.gather_source;
    const uint32_t *order = soup->grid.cells.order;
    const size_t end = get_particle_end(soup, worker);
#pragma GCC unroll 4
    for (size_t slot = worker->begin; slot < end; slot++) {
        memcpy(destination + element_size * slot, source + element_size * order[slot], element_size);
    }
}

static void gather_32_bit(const mbs_soup *soup, mbs_worker *worker) {
    gather_elements(soup, worker, sizeof(float));
}

static void gather_64_bit(const mbs_soup *soup, mbs_worker *worker) {
    gather_elements(soup, worker, sizeof(double));
}

static void reorder_array(mbs_soup *soup, void *array, size_t element_size) {
    soup->grid.gather_source = array;
    mbs_workers_run(soup, element_size == sizeof(double) ? gather_64_bit : gather_32_bit);
    memcpy(array, soup->grid.gather_buffer, element_size * soup->particle_count);
}

static void reorder_slots(mbs_soup *soup) {
    const mbs_slots *slots = &soup->slots;
    void *const arrays_32_bit[] = {slots->vx,
                                   slots->vy,
                                   slots->q[0],
                                   slots->q[1],
                                   slots->q[2],
                                   slots->rate,
                                   slots->open,
                                   slots->id,
                                   slots->packed_position,
                                   soup->grid.cells.cell};
    reorder_array(soup, slots->x, sizeof(double));
    reorder_array(soup, slots->y, sizeof(double));
    for (size_t i = 0; i < sizeof arrays_32_bit / sizeof *arrays_32_bit; i++) {
        reorder_array(soup, arrays_32_bit[i], sizeof(float));
    }
    memcpy(slots->reference_position, slots->packed_position, sizeof(uint32_t) * soup->particle_count);
}

static int32_t max_i32(int32_t a, int32_t b) {
    return a > b ? a : b;
}

// Each pair is found from its lower slot, so only the same row and the next row are searched.
static mbs_shift_range compute_shift_range(const mbs_cell_list *grid, int32_t begin, int32_t end) {
    int32_t same_row_count = 0;
    int32_t first = INT32_MAX;
    int32_t stop = 0;
    for (int32_t slot = begin; slot < end; slot++) {
        const uint32_t *cell_start = grid->start + grid->cell[slot];
        const int32_t low = (int32_t)cell_start[grid->columns.cell_count - COLUMNS_PER_RADIUS] - slot;
        const int32_t high = (int32_t)cell_start[grid->columns.cell_count + COLUMNS_PER_RADIUS + 1] - slot;
        same_row_count = max_i32(same_row_count, (int32_t)cell_start[COLUMNS_PER_RADIUS + 1] - slot - 1);
        first = low < first ? low : first;
        stop = max_i32(stop, high);
    }
    if (stop <= first) {
        return (mbs_shift_range){(uint32_t)same_row_count, 0, 0};
    }
    if (first <= same_row_count + 1 || stop <= MBS_SHIFT_COUNT + 1) {
        return (mbs_shift_range){(uint32_t)max_i32(same_row_count, stop - 1), 0, 0};
    }
    return (mbs_shift_range){(uint32_t)same_row_count, (uint32_t)first, (uint32_t)(stop - first)};
}

void mbs_worker_reserve_ring(mbs_worker *worker, uint32_t max_shift) {
    const uint32_t slot_count = worker->end - worker->begin;
    const uint32_t required_size = max_shift + MBS_TILE_SIZE < slot_count ? max_shift + MBS_TILE_SIZE : slot_count;
    uint32_t size = MBS_TILE_SIZE;
    while (size < required_size) {
        size *= 2;
    }
    if (size - 1 > worker->ring.mask) {
        mbs_arena_free(&worker->ring_arena);
        worker->ring.force = mbs_arena_alloc(&worker->ring_arena, size, sizeof *worker->ring.force);
        worker->ring.chemistry = mbs_arena_alloc(&worker->ring_arena, size, sizeof *worker->ring.chemistry);
        worker->ring.mask = worker->ring_arena.failed ? 0 : size - 1;
    }
}

static void compute_shift_ranges(const mbs_soup *soup, mbs_worker *worker) {
    const uint32_t lane_count = soup->kernel->lane_count;
    uint32_t max_shift = 0;
    worker->halo_begin = worker->end;
    for (uint32_t base = worker->begin; base < worker->end; base += lane_count) {
        const uint32_t end = base + lane_count < soup->particle_count ? base + lane_count : soup->particle_count;
        const mbs_shift_range shifts = compute_shift_range(&soup->grid.cells, (int32_t)base, (int32_t)end);
        soup->grid.shift_ranges[base / lane_count] = shifts;
        const uint32_t span =
            shifts.next_row_count > 0 ? shifts.next_row_first + shifts.next_row_count : shifts.same_row_count + 1;
        max_shift = span > max_shift ? span : max_shift;
        const bool crosses_boundary = base + lane_count + span + MBS_SHIFT_COUNT > worker->end;
        if (crosses_boundary && worker->end < soup->slot_count && base < worker->halo_begin) {
            worker->halo_begin = base;
        }
    }
    mbs_worker_reserve_ring(worker, max_shift);
}

static void initialize_flags(const mbs_soup *soup, mbs_worker *worker) {
    const uint32_t end = get_particle_end(soup, worker);
    const uint32_t common_flags =
        soup->params.closed_exert_force ? MBS_FLAG_INDEXED | MBS_FLAG_EXERTS_FORCE : MBS_FLAG_INDEXED;
    const uint32_t window_end =
        end + MBS_SHIFT_COUNT < soup->particle_count ? end + MBS_SHIFT_COUNT : soup->particle_count;
    uint32_t flags = 0;
    for (uint32_t slot = window_end; slot-- > worker->begin;) {
        const uint32_t force_flag = soup->slots.open[slot] > 0 ? MBS_FLAG_EXERTS_FORCE : 0;
        flags = ((flags << 1) & ~MBS_FLAG_EXERTS_FORCE) | common_flags | force_flag;
        if (slot < end) {
            soup->slots.flags[slot] = flags;
        }
    }
}

// Shifts do not wrap, so particles on the two low edges of a periodic box count as displaced.
static void displace_boundary_particles(mbs_soup *soup) {
    const mbs_cell_list *grid = &soup->grid.cells;
    for (int32_t row = 0; row < grid->rows.cell_count; row++) {
        const uint32_t *start = grid->start + (size_t)row * (size_t)grid->columns.cell_count;
        const uint32_t end = start[row == 0 ? grid->columns.cell_count : COLUMNS_PER_RADIUS];
        for (uint32_t slot = start[0]; slot < end; slot++) {
            mbs_displaced_add(soup, slot);
        }
    }
}

void mbs_neighbour_grid_rebuild(mbs_soup *soup) {
    const mbs_cell_list *grid = &soup->grid.cells;
    configure_axes(soup);
    mbs_workers_run(soup, find_cells);
    // compute_shift_range reads one row and COLUMNS_PER_RADIUS + 1 cells past the last cell.
    const size_t cell_count =
        (size_t)(grid->rows.cell_count + 1) * (size_t)grid->columns.cell_count + COLUMNS_PER_RADIUS + 1;
    mbs_counting_sort(grid->cell, soup->particle_count, grid->start, cell_count, grid->order);
    reorder_slots(soup);
    mbs_workers_run(soup, compute_shift_ranges);
    mbs_workers_run(soup, initialize_flags);
    soup->displaced.count = 0;
    if (soup->params.box_size > 0) {
        displace_boundary_particles(soup);
    }
    soup->displaced.boundary_count = soup->displaced.count;
    soup->displaced.search_cost = 0;
}
