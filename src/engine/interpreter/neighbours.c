// Maintains the grid and the groups' lists, and collects the influences recorded in them.
#include "engine/interpreter/interpreter.h"

#include "core/parallel.h"

#include <glib.h>
#include <string.h>

// Further travel, in ranges, could bring a stale list entry within range modulo the period.
constexpr double MAX_TRAVEL = MBS_PERIOD_RANGES / 8;

// The cost of rebuilding, per particle, relative to that of moving one reference position.
constexpr double REBUILD_COST = 0.05;

typedef struct worker_job {
    const mbs_interpreter *interpreter;
    mbs_interpreter_job *run;
} worker_job;

static void run_job(void *context, size_t index) {
    const worker_job *job = context;
    job->run(job->interpreter, &job->interpreter->workers[index]);
}

void mbs_interpreter_run_workers(const mbs_interpreter *self, mbs_interpreter_job *job) {
    if (self->worker_count == 1) {
        job(self, self->workers);
    } else {
        mbs_parallel_for_static(self->worker_count, run_job, &(worker_job){self, job});
    }
}

static void collect_group_edges(mbs_interpreter *self, uint32_t group_index) {
    const mbs_group *group = &self->groups[group_index];
    uint32_t *sources = mbs_group_get_sources(self, group);
    uint32_t *masks = sources + group->capacity;
    mbs_list *edges = &self->soup->edges;
    if (!mbs_list_reserve(edges, (size_t)group->count * self->lane_count, sizeof(mbs_edge))) {
        return;
    }
    mbs_edge *edge = (mbs_edge *)edges->items + edges->count;
    const uint32_t *id = self->id;
    for (uint32_t first = 0; first < group->count; first += MBS_CHUNK_SIZE) {
        for (uint32_t lane = 0; lane < self->lane_count; lane++, masks++) {
            for (uint32_t bits = *masks; bits != 0; bits &= bits - 1) {
                *edge++ = (mbs_edge){id[sources[first + (uint32_t)__builtin_ctz(bits)]],
                                     id[group_index * self->lane_count + lane]};
            }
            *masks = 0;
        }
    }
    edges->count = (size_t)(edge - (mbs_edge *)edges->items);
}

void mbs_interpreter_collect_edges(mbs_interpreter *self) {
    for (uint32_t group = 0; self->has_recorded && group * self->lane_count < self->particle_count; group++) {
        if (self->groups[group].count > 0) {
            collect_group_edges(self, group);
        }
    }
    self->has_recorded = false;
}

static void choose_axes(mbs_interpreter *self) {
    mbs_wrapped_grid *grid = &self->grid;
    const double cell_size = (self->range + self->skin) * 1.0001;
    const double capacity = (double)grid->cell_capacity;
    const double max_count = floor(self->dimension_count == 2 ? sqrt(capacity) : cbrt(capacity));
    grid->is_wide = false;
    grid->axes[2] = (mbs_grid_axis){.cell_count = 1};
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        double low = -self->box_size / 2;
        double high = self->box_size / 2;
        for (uint32_t slot = 0; self->box_size == 0 && slot < self->particle_count; slot++) {
            low = MIN(low, self->position[axis][slot]);
            high = MAX(high, self->position[axis][slot]);
        }
        const double count = fmin(floor((high - low) / cell_size) + (self->box_size > 0 ? 0 : 3), max_count);
        // A grid that wraps around is centred on the origin, where a well holds most particles.
        const double origin = count < max_count ? low - cell_size : -count * cell_size / 2;
        grid->axes[axis] = self->box_size > 0
                               ? (mbs_grid_axis){low, count / self->box_size, count >= 3 ? (int32_t)count : 1}
                               : (mbs_grid_axis){origin, 1 / cell_size, (int32_t)count};
        grid->is_wide |= high - low > self->range * (self->box_size > 0 ? MBS_PERIOD_RANGES : MBS_PERIOD_RANGES / 2);
    }
}

static inline uint32_t find_axis_cell(const mbs_interpreter *self, uint32_t axis, uint32_t slot) {
    const mbs_grid_axis *grid_axis = &self->grid.axes[axis];
    return mbs_grid_axis_wrap_cell(grid_axis, mbs_grid_axis_find_cell(grid_axis, 1, self->position[axis][slot]));
}

static inline uint32_t find_cell(const mbs_interpreter *self, uint32_t slot) {
    const mbs_grid_axis *axes = self->grid.axes;
    const uint32_t layer = self->dimension_count == 3 ? find_axis_cell(self, 2, slot) : 0;
    return (layer * (uint32_t)axes[1].cell_count + find_axis_cell(self, 1, slot)) * (uint32_t)axes[0].cell_count +
           find_axis_cell(self, 0, slot);
}

static inline void reorder_array(const mbs_interpreter *self, void *array, size_t item_size) {
    const uint32_t *order = self->grid.order;
    char *buffer = self->reorder_buffer;
    const uint32_t slot_count = self->slot_count;
    for (size_t slot = 0; slot < slot_count; slot++) {
        memcpy(buffer + slot * item_size, (char *)array + order[slot] * item_size, item_size);
    }
    memcpy(array, buffer, slot_count * item_size);
}

// A counting sort by cell. Padding slots become copies of slot 0, and never interact.
static void sort_slots(mbs_interpreter *self) {
    mbs_wrapped_grid *grid = &self->grid;
    const size_t cell_count =
        (size_t)grid->axes[0].cell_count * (size_t)grid->axes[1].cell_count * (size_t)grid->axes[2].cell_count;
    memset(grid->start, 0, (cell_count + 2) * sizeof *grid->start);
    memset(grid->moved_head, 0, cell_count * sizeof *grid->moved_head);
    grid->moved.count = 0;
    for (uint32_t slot = 0; slot < self->particle_count; slot++) {
        grid->cell[slot] = find_cell(self, slot);
        grid->start[grid->cell[slot] + 2]++;
    }
    uint32_t total = 0;
    for (size_t cell = 2; cell < cell_count + 2; cell++) {
        total += grid->start[cell];
        grid->start[cell] = total;
    }
    for (uint32_t slot = 0; slot < self->particle_count; slot++) {
        grid->order[grid->start[grid->cell[slot] + 1]++] = slot;
    }
    reorder_array(self, grid->cell, sizeof(uint32_t));
    reorder_array(self, self->id, sizeof(uint32_t));
    for (size_t column = 0; column < MBS_COLUMN_COUNT; column++) {
        if (self->columns[column] != nullptr) {
            reorder_array(self, self->columns[column], sizeof(float));
        }
    }
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        reorder_array(self, self->position[axis], sizeof(double));
        memcpy(self->reference[axis], self->position[axis], self->slot_count * sizeof(double));
    }
    memset(self->travel, 0, self->slot_count * sizeof *self->travel);
}

void mbs_interpreter_rebuild(mbs_interpreter *self) {
    mbs_interpreter_collect_edges(self);
    choose_axes(self);
    sort_slots(self);
    mbs_interpreter_run_workers(self, self->soup->kernel->interpreter->prepare);
    mbs_interpreter_run_workers(self, self->soup->kernel->interpreter->build_lists);
    self->steps_since_rebuild = 0;
}

static bool grow_list(mbs_interpreter *self, mbs_group *group) {
    mbs_list *pool = &self->workers[group->worker].pool;
    const uint32_t capacity = 2 * group->capacity + MBS_CHUNK_SIZE;
    const size_t word_count = mbs_group_count_words(self, capacity);
    if (!mbs_list_reserve(pool, word_count, sizeof(uint32_t))) {
        return false;
    }
    uint32_t *words = (uint32_t *)pool->items + pool->count;
    memset(words, 0, word_count * sizeof *words);
    memcpy(words, mbs_group_get_sources(self, group), group->count * sizeof *words);
    group->offset = pool->count;
    group->capacity = capacity;
    pool->count += word_count;
    return true;
}

// Adds `source` to the list of the group of `target`, unless it is there already.
static void insert_source(mbs_interpreter *self, uint32_t target, uint32_t source) {
    const uint32_t group_index = target / self->lane_count;
    mbs_group *group = &self->groups[group_index];
    uint32_t *sources = mbs_group_get_sources(self, group);
    uint32_t index = 0;
    for (uint32_t count = group->count; count > 0; count /= 2) {
        index += self->id[sources[index + count / 2]] < self->id[source] ? count - count / 2 : 0;
    }
    if (!mbs_interpreter_is_source(self, source) || (index < group->count && sources[index] == source)) {
        return;
    }
    if (self->has_recorded && group->count > 0) {
        collect_group_edges(self, group_index);
    }
    if (group->count == group->capacity && !grow_list(self, group)) {
        return;
    }
    sources = mbs_group_get_sources(self, group);
    memmove(sources + index + 1, sources + index, (group->count++ - index) * sizeof *sources);
    sources[index] = source;
    uint32_t *self_index = self->self_index + (size_t)group_index * self->lane_count;
    for (uint32_t lane = 0; lane < self->lane_count; lane++) {
        self_index[lane] += self_index[lane] >= index && self_index[lane] != UINT32_MAX;
    }
    if (source - group_index * self->lane_count < self->lane_count) {
        self->self_index[source] = index;
    }
}

static void link_if_near(mbs_interpreter *self, uint32_t a, uint32_t b) {
    double distance2 = 0;
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        const double difference = mbs_interpreter_subtract_references(self, axis, a, b);
        distance2 += difference * difference;
    }
    if (a != b && distance2 < (self->range + self->skin) * (self->range + self->skin)) {
        insert_source(self, a, b);
        insert_source(self, b, a);
    }
}

static void link_cell(mbs_interpreter *self, uint32_t slot, uint32_t cell) {
    const mbs_wrapped_grid *grid = &self->grid;
    for (uint32_t other = grid->start[cell]; other < grid->start[cell + 1]; other++) {
        link_if_near(self, slot, other);
    }
    const mbs_moved_entry *moved = grid->moved.items;
    for (uint32_t entry = grid->moved_head[cell]; entry != 0; entry = moved[entry - 1].next) {
        link_if_near(self, slot, moved[entry - 1].slot);
    }
}

// Returns false if the particle has travelled too far for the lists to be kept.
static bool move_reference(mbs_interpreter *self, uint32_t slot) {
    mbs_wrapped_grid *grid = &self->grid;
    int64_t cell[3] = {};
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        self->travel[slot] += (float)fabs(self->position[axis][slot] - self->reference[axis][slot]);
        self->reference[axis][slot] = self->position[axis][slot];
        cell[axis] = find_axis_cell(self, axis, slot);
    }
    if (self->travel[slot] > MAX_TRAVEL * self->range || !mbs_list_reserve(&grid->moved, 1, sizeof(mbs_moved_entry))) {
        return false;
    }
    const mbs_grid_axis *axes = grid->axes;
    const int64_t reach[3] = {axes[0].cell_count > 1, axes[1].cell_count > 1, axes[2].cell_count > 1};
    for (int64_t z = cell[2] - reach[2]; z <= cell[2] + reach[2]; z++) {
        for (int64_t y = cell[1] - reach[1]; y <= cell[1] + reach[1]; y++) {
            const uint32_t row = mbs_grid_axis_wrap_cell(&axes[2], z) * (uint32_t)axes[1].cell_count +
                                 mbs_grid_axis_wrap_cell(&axes[1], y);
            for (int64_t x = cell[0] - reach[0]; x <= cell[0] + reach[0]; x++) {
                link_cell(self, slot, row * (uint32_t)axes[0].cell_count + mbs_grid_axis_wrap_cell(&axes[0], x));
            }
        }
    }
    uint32_t *head = &grid->moved_head[find_cell(self, slot)];
    ((mbs_moved_entry *)grid->moved.items)[grid->moved.count++] = (mbs_moved_entry){slot, *head};
    *head = (uint32_t)grid->moved.count;
    return true;
}

// A thicker skin makes lists last longer, and a thinner one makes them shorter. No result depends on it.
static void adapt_skin(mbs_interpreter *self) {
    if (self->steps_since_rebuild < 8) {
        self->skin = fmin(self->skin * 1.2, self->range);
    } else if (self->steps_since_rebuild > 32) {
        self->skin = fmax(self->skin / 1.2, self->range / 8);
    }
}

void mbs_interpreter_update_lists(mbs_interpreter *self) {
    size_t moved_count = self->grid.moved.count;
    for (uint32_t w = 0; w < self->worker_count; w++) {
        moved_count += self->workers[w].displaced_count;
    }
    bool are_lists_valid = (double)moved_count <= REBUILD_COST * self->particle_count;
    for (uint32_t w = 0; w < self->worker_count; w++) {
        for (uint32_t n = 0; are_lists_valid && n < self->workers[w].displaced_count; n++) {
            are_lists_valid = move_reference(self, self->workers[w].displaced[n]);
        }
    }
    self->steps_since_rebuild++;
    if (!are_lists_valid) {
        adapt_skin(self);
        mbs_interpreter_rebuild(self);
    }
}
