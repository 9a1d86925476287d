// The engine for models written as equations.
//
// Slots are sorted by grid cell, and each vector of slots is a "group". A group has one Verlet list:
// the sources within range + skin of any of its members, in order of particle id. Each lane adds its
// terms in that order, so sums do not depend on the vector width, the thread count or the time of
// the last rebuild. A particle that moves half the skin from its reference position takes a new one,
// and is inserted into the lists around it.
#pragma once

#include "engine/engine.h"
#include "engine/interpreter/bytecode.h"

constexpr uint32_t MBS_BLOCK_VECTORS = 8;   // vectors in the accumulator
constexpr uint32_t MBS_SUM_TILE_SIZE = 512; // slots whose sums are computed together
constexpr uint32_t MBS_CHUNK_SIZE = 32;     // sources described by one bit mask

// Pairs are screened with positions modulo this many ranges, or modulo a smaller periodic box.
constexpr double MBS_PERIOD_RANGES = 256;

// The address of a block is base + (first slot & mask).
typedef struct mbs_operand {
    float *base; // null if there is no operand
    size_t mask;
} mbs_operand;

typedef struct mbs_linked_instruction {
    mbs_opcode code;
    mbs_operator function;
    uint16_t index;
    mbs_operand load, a, b, store;
} mbs_linked_instruction;

// `capacity` source slots at `offset` in the worker's pool, followed by one vector of bit masks for
// each chunk: the sources that have influenced each lane since the masks were last collected.
typedef struct mbs_group {
    size_t offset;
    uint32_t count, capacity;
    uint16_t worker;
    bool is_wide; // its members and sources may be a whole period apart
} mbs_group;

typedef struct mbs_interpreter_worker {
    alignas(64) uint32_t begin;
    uint32_t end;
    mbs_linked_instruction *programs[MBS_PROGRAM_COUNT];
    float *registers, *sums;
    mbs_list pool;        // of uint32_t
    mbs_list candidates;  // of uint32_t; scratch for building lists
    uint32_t *last_group; // by slot: the one-based group whose candidates last included it
    uint32_t *displaced, displaced_count;
    bool has_diverged;
} mbs_interpreter_worker;

// Cells wrap around, so that outliers in open space do not enlarge the grid.
typedef struct mbs_wrapped_grid {
    mbs_grid_axis axes[3];
    size_t cell_capacity;
    uint32_t *start;      // by cell: its first slot
    uint32_t *cell;       // by slot
    uint32_t *order;      // scratch for sorting
    uint32_t *moved_head; // by cell: one-based index into `moved`
    mbs_list moved;       // of mbs_moved_entry: reference positions taken since the rebuild
    bool is_wide;         // particles may be a whole period apart
} mbs_wrapped_grid;

typedef struct mbs_moved_entry {
    uint32_t slot, next;
} mbs_moved_entry;

typedef struct mbs_interpreter mbs_interpreter;
typedef void mbs_interpreter_job(const mbs_interpreter *self, mbs_interpreter_worker *worker);

typedef struct mbs_interpreter_kernel {
    // Runs the prepare program, fills the records and finds the displaced particles.
    mbs_interpreter_job *prepare;
    mbs_interpreter_job *build_lists;
    mbs_interpreter_job *advance;
    mbs_interpreter_job *check_divergence;
} mbs_interpreter_kernel;

struct mbs_interpreter {
    mbs_soup *soup;
    mbs_compiled_model *model;
    mbs_bytecode bytecode;
    uint32_t dimension_count, particle_count, slot_count, lane_count;

    double range, skin, box_size;
    double max_coordinate;   // the divergence limit of a position
    double units_per_length; // of fixed-point positions, which wrap around at 2^32

    // By slot.
    double *position[3], *reference[3];
    float *travel; // the distance between reference positions since the rebuild
    float *columns[MBS_MAX_PROGRAM_COLUMNS];
    uint32_t *id;
    uint32_t *fixed_position[3];
    uint32_t *packed_position[2]; // the high 16 bits of x and y, and of z
    uint32_t *records;            // the fixed-point position and the values that neighbours read
    uint32_t record_shift;        // log2 of the words in a record
    uint32_t *self_index;         // the slot's index in its group's list, or UINT32_MAX
    void *reorder_buffer;

    float *constants, *observables; // by particle id, for frames
    float *table;
    double *uniform_values;     // by node
    mbs_schedule time_schedule; // the uniforms that depend on time
    uint64_t step_key;
    bool is_recording, has_recorded;

    mbs_wrapped_grid grid;
    mbs_group *groups;
    uint32_t steps_since_rebuild;
    mbs_interpreter_worker *workers;
    uint32_t worker_count;
};

static inline uint32_t *mbs_group_get_sources(const mbs_interpreter *self, const mbs_group *group) {
    return (uint32_t *)self->workers[group->worker].pool.items + group->offset;
}

// The pool words of a list of `capacity` sources.
static inline size_t mbs_group_count_words(const mbs_interpreter *self, uint32_t capacity) {
    return capacity + (size_t)capacity / MBS_CHUNK_SIZE * self->lane_count;
}

static inline bool mbs_interpreter_is_source(const mbs_interpreter *self, uint32_t slot) {
    return self->bytecode.closed_word != 0 || self->columns[MBS_COLUMN_CLOSED][slot] == 0;
}

static inline double mbs_interpreter_subtract_references(const mbs_interpreter *self, uint32_t axis, uint32_t a,
                                                         uint32_t b) {
    const double difference = self->reference[axis][a] - self->reference[axis][b];
    return self->box_size > 0 && fabs(difference) > self->box_size / 2
               ? mbs_apply_minimum_image(self->box_size, difference)
               : difference;
}

// The largest difference along any axis between two slots' reference positions.
static inline double mbs_interpreter_measure_separation(const mbs_interpreter *self, uint32_t a, uint32_t b) {
    double separation = 0;
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        const double difference = fabs(mbs_interpreter_subtract_references(self, axis, a, b));
        separation = difference > separation ? difference : separation;
    }
    return separation;
}

// setup.c
// Attaches an interpreter to a soup that has its configuration and kernel.
// @param computes_flow If true, a step replaces each column by its noise-free flow, and adds the
//                      position's flow to the position.
mbs_status mbs_interpreter_create(mbs_soup *soup, bool computes_flow, mbs_error *error);
void mbs_interpreter_destroy(mbs_interpreter *self);
mbs_status mbs_interpreter_check_state(const mbs_interpreter *self, const mbs_soup_state *state, mbs_error *error);
void mbs_interpreter_load(mbs_interpreter *self, const mbs_soup_state *state);
void mbs_interpreter_save(const mbs_interpreter *self, mbs_soup_state *state);
void mbs_interpreter_fill_view(const mbs_interpreter *self);

// step.c
// Advances by one step, whose random numbers derive from `key`.
mbs_status mbs_interpreter_step(mbs_interpreter *self, int32_t substep, uint64_t key, bool is_recording,
                                mbs_error *error);

// Checks for divergence, and appends the frame's influences to the soup's edges.
mbs_status mbs_interpreter_finish_frame(mbs_interpreter *self, mbs_error *error);

// neighbours.c
void mbs_interpreter_run_workers(const mbs_interpreter *self, mbs_interpreter_job *job);

// Sorts the slots, runs the prepare program and builds every list.
void mbs_interpreter_rebuild(mbs_interpreter *self);

// Restores the lists' invariant after the prepare program has found displaced particles.
void mbs_interpreter_update_lists(mbs_interpreter *self);

void mbs_interpreter_collect_edges(mbs_interpreter *self);
