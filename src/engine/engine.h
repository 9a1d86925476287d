// The engine's data structures, shared by the scalar code and the vector kernel.
//
// Particles are stored in slots sorted by grid row and then by x. A slot's neighbours therefore lie
// at small, nearly constant index shifts, and one unaligned load per shift screens a whole vector
// of slots. A particle that has moved more than MBS_MAX_DISPLACEMENT from its reference position
// (its position at the last sort) is "displaced", and gets its own neighbour search until the next
// sort; the others are "indexed". Sums over neighbours are exact, so the result is independent of
// the sort order, the vector width and the thread count.
#pragma once

#include "core/arena.h"
#include "core/list.h"
#include "core/random.h"
#include "mbsoup/soup.h"

constexpr int MBS_MAX_LANES = 16;   // lane count of the widest kernel
constexpr int MBS_PADDING = 64;     // extra elements after an array, for full-vector access
constexpr int MBS_TILE_SIZE = 512;  // slots screened, summed and integrated while in cache
constexpr int MBS_SHIFT_COUNT = 16; // consecutive slots described by one word of `flags`
constexpr int MBS_NOISE_KEY_COUNT = 8;
constexpr int MBS_MAX_BRUTE_FORCE_DISPLACED = 128; // above this, displaced particles get a grid

constexpr double MBS_MAX_DISPLACEMENT = 0.4;

// In flags[slot], bit b is set if slot + b is indexed, and bit 16 + b if it exerts a force.
constexpr uint32_t MBS_FLAG_INDEXED = 1;
constexpr uint32_t MBS_FLAG_EXERTS_FORCE = MBS_FLAG_INDEXED << MBS_SHIFT_COUNT;

// Divergence limits on |q1 + q2 + q3| and on the distance moved in one step.
constexpr float MBS_MAX_CHEMISTRY = 1e6F;
constexpr float MBS_MAX_STEP_DISTANCE = 1e6F;

// Rounds a float or vector to a multiple of 2^-23, so that double-precision sums of it are exact.
#define MBS_QUANTIZE(q) (((q) + 1.0F) - 1.0F)

constexpr mbs_soup_shape MBS_FRISTON_SHAPE = {.dimension_count = 2, .state_count = 3, .constant_count = 1};

// Constants derived from mbs_soup_config, in the kernel's precision.
typedef struct mbs_kernel_params {
    float base, mix, rayleigh, drive1, drive23, diffusion;
    float sigma, beta, friction, motility, well;
    uint32_t component; // zero-based

    bool has_mixing, has_drive, has_diffusion; // the kernel skips terms whose coefficients are zero
    bool closed_exert_force, leapfrog;
    float time_step;
    float noise_scale; // standard deviation of one step's noise increment
    double box_size;
    double packing_scale;              // packed units per unit length
    double search_range;               // within which screening reports pairs
    int32_t range2, max_displacement2; // squared, in packed units, with a rounding margin
} mbs_kernel_params;

// Particle state as a structure of arrays, in sorted order.
typedef struct mbs_slots {
    double *x, *y; // single precision would lose one step's motion in a large soup
    float *vx, *vy, *q[3], *rate;
    float *open; // 1 for an open particle, 0 for a closed one
    uint32_t *id;
    uint32_t *packed_position;    // two 16-bit coordinates modulo 2^16, for screening
    uint32_t *reference_position; // packed_position at the last sort
    uint32_t *flags;
} mbs_slots;

// The shifts at which a vector of slots can have neighbours: [1, same_row_count] and
// [next_row_first, next_row_first + next_row_count).
typedef struct mbs_shift_range {
    uint32_t same_row_count, next_row_first, next_row_count;
} mbs_shift_range;

// One axis of a grid. Without a periodic box, outside coordinates are clamped to the end cells.
typedef struct mbs_grid_axis {
    double origin, inverse_cell_size;
    int32_t cell_count;
} mbs_grid_axis;

// Items sorted by cell, in row-major order.
typedef struct mbs_cell_list {
    mbs_grid_axis rows, columns;
    uint32_t *start;        // index of each cell's first item
    uint32_t *cell, *order; // scratch for sorting
} mbs_cell_list;

typedef struct mbs_neighbour_grid {
    mbs_cell_list cells;           // the slots, by reference position
    mbs_shift_range *shift_ranges; // one per vector of slots
    const void *gather_source;     // the array being reordered
    void *gather_buffer;
} mbs_neighbour_grid;

typedef struct mbs_displaced_set {
    uint32_t count;
    uint32_t boundary_count; // displaced by the sort itself, at the edges of a periodic box
    uint64_t search_cost;    // searches for the other particles since the last sort
    uint32_t *slot;
    mbs_cell_list cells; // by current position; unused up to MBS_MAX_BRUTE_FORCE_DISPLACED
    uint32_t *sorted_slot, *sorted_position;
} mbs_displaced_set;

// A ring buffer of sums over neighbours, indexed by slot & mask. It covers one tile plus the
// largest shift.
typedef struct mbs_sum_ring {
    double (*force)[2];
    double (*chemistry)[4]; // q1, q2, q3 of the open neighbours, and their count
    uint32_t mask;
} mbs_sum_ring;

// One neighbour's terms, computed before any slot is integrated and added with the target's tile.
typedef struct mbs_deferred_contribution {
    uint32_t target;
    uint32_t next; // one-based index of the tile's next contribution, or 0
    float force[2], chemistry[4];
} mbs_deferred_contribution;

// Two slots within interaction range.
typedef struct mbs_contact {
    uint32_t a, b;
} mbs_contact;

// One thread's range of slots, [begin, end), and its buffers.
typedef struct mbs_worker {
    alignas(64) uint32_t begin;
    uint32_t end;
    // Slots at or above halo_begin interact with the next worker's range; their contributions are
    // deferred.
    uint32_t halo_begin;
    mbs_sum_ring ring;
    mbs_arena ring_arena;
    mbs_list deferred;       // of mbs_deferred_contribution
    uint32_t *deferred_head; // per tile: one-based index into `deferred`, or 0
    mbs_list contacts;       // of mbs_contact, since the last sort or frame
    uint32_t *new_displaced, new_displaced_count;
    uint32_t diverged_id; // lowest id of a diverged particle, or UINT32_MAX
} mbs_worker;

constexpr int MBS_BLOCK_SIZE = 64;

// A listed pair holds byte offsets into an array of force sums, which saves a shift at each access.
constexpr uint32_t MBS_SLOT_STRIDE = 2 * sizeof(double);

typedef struct mbs_pair_block {
    uint32_t a[MBS_BLOCK_SIZE], b[MBS_BLOCK_SIZE]; // slot * MBS_SLOT_STRIDE
    uint64_t contact_mask;                         // bit n: pair n was in range since the last collection
} mbs_pair_block;

// In a dense soup that moves slowly, one screening with a skin serves many steps.
typedef struct mbs_pair_list {
    bool is_active;
    mbs_list blocks; // of mbs_pair_block
    size_t pair_count;
    double (*geometry)[4];  // per slot: x, y, the bond's component, q3; null if the soup is too large
    double (*chemistry)[4]; // per slot: q1, q2, q3 and 1, or zeros if it is closed
    uint32_t age;           // in steps
    double mean_lifetime;
    int64_t retry_frame; // when an inactive list is next tried
} mbs_pair_list;

typedef struct mbs_step_input {
    uint32_t noise_keys[MBS_NOISE_KEY_COUNT];
    float lit_rayleigh; // the base Rayleigh number at x > MBS_LIGHT_EDGE
    bool record_contacts;
    float *flow; // if not null, the kernel writes the time derivative here and does not integrate
} mbs_step_input;

typedef struct mbs_kernel {
    const struct mbs_interpreter_kernel *interpreter;
    uint32_t lane_count;
    void (*pack_positions)(const mbs_soup *soup);
    // Computes the contributions of a worker's halo and of its part of the displaced particles,
    // without modifying any slot. Not needed for a soup of one tile.
    void (*compute_deferred_pairs)(const mbs_soup *soup, mbs_worker *worker);
    // Advances a worker's slots by one step.
    void (*step_tiles)(const mbs_soup *soup, mbs_worker *worker);
    void (*list_pairs)(const mbs_soup *soup, mbs_worker *worker, mbs_pair_list *list);
    // Advances a soup whose pair list is active by one step.
    void (*step_listed)(const mbs_soup *soup, mbs_worker *worker);
} mbs_kernel;

extern const mbs_kernel mbs_kernel_baseline, mbs_kernel_avx2, mbs_kernel_avx512;

// Contacts already recorded: for contact (a, b), entry b % way_count of slot a holds
// generation | b. Changing `generation` invalidates every entry.
typedef struct mbs_contact_cache {
    uint32_t *entries;
    uint32_t way_count, generation;
} mbs_contact_cache;

struct mbs_soup {
    mbs_arena arena;
    mbs_soup_config config;
    mbs_kernel_params params;
    const mbs_kernel *kernel;
    // Null if the kernel for Friston's equations is used. Otherwise the slots, the grid and the
    // workers below are unused.
    struct mbs_interpreter *interpreter;
    mbs_soup_shape shape;
    mbs_soup_state saved_state; // for mbs_soup_get_array; allocated on first use
    uint32_t particle_count;
    uint32_t slot_count; // particle_count rounded up to a multiple of MBS_MAX_LANES
    uint64_t seed, stream;
    int64_t frame;
    double light[2];
    bool any_closed;

    mbs_slots slots;
    mbs_neighbour_grid grid;
    mbs_displaced_set displaced;
    mbs_pair_list pair_list;
    mbs_step_input step;
    mbs_worker *workers;
    uint32_t worker_count;
    mbs_contact_cache contact_cache;
    mbs_list edges; // this frame's influences; sorted and unique after mbs_edges_finalize
    mbs_list edge_scratch;
    uint32_t *edge_start;

    mbs_frame view;
    bool is_view_valid;
    float *view_position, *view_velocity, *view_chemistry;
    uint8_t *view_closed;
};

// soup.c. As mbs_soup_restore; see mbs_interpreter_create for `computes_flow`.
mbs_status mbs_soup_construct(const mbs_soup_config *config, const mbs_soup_state *state, bool computes_flow,
                              mbs_soup **soup, mbs_error *error);

// isa.c
mbs_status mbs_kernel_select(const mbs_kernel **kernel, mbs_error *error);

// kernel_params.c
mbs_kernel_params mbs_kernel_params_compute(const mbs_soup_config *config);
void mbs_kernel_params_set_ranges(mbs_kernel_params *params, double search_range, double max_displacement);

// pair_list.c
void mbs_pair_list_allocate(mbs_soup *soup);
void mbs_pair_list_reset(mbs_soup *soup);
// Sorts the slots and lists the pairs. Leaves the list inactive if screening would be faster.
void mbs_pair_list_rebuild(mbs_soup *soup);

// stimulus.c
void mbs_light_initialize(mbs_random *random, double light[2]);
void mbs_light_advance(mbs_random *random, double light[2]);

// grid.c
void mbs_neighbour_grid_allocate(mbs_soup *soup);
void mbs_neighbour_grid_rebuild(mbs_soup *soup);
void mbs_worker_reserve_ring(mbs_worker *worker, uint32_t max_shift);

// The cell index of a coordinate: clamped if box_size is 0, and otherwise not yet wrapped.
static inline int64_t mbs_grid_axis_find_cell(const mbs_grid_axis *axis, double box_size, double coordinate) {
    const double cell = (coordinate - axis->origin) * axis->inverse_cell_size;
    if (box_size > 0) {
        const int64_t truncated = (int64_t)cell;
        return truncated - (cell < (double)truncated);
    }
    const double last = axis->cell_count - 1;
    const double nonnegative = cell > 0 ? cell : 0;
    return (int64_t)(nonnegative < last ? nonnegative : last);
}

static inline uint32_t mbs_grid_axis_wrap_cell(const mbs_grid_axis *axis, int64_t cell) {
    if ((uint64_t)cell < (uint64_t)axis->cell_count) {
        return (uint32_t)cell;
    }
    return (uint32_t)((cell % axis->cell_count + axis->cell_count) % axis->cell_count);
}

static inline uint32_t mbs_cell_list_find_cell(const mbs_cell_list *cells, double box_size, double x, double y) {
    const mbs_grid_axis *rows = &cells->rows;
    const mbs_grid_axis *columns = &cells->columns;
    return mbs_grid_axis_wrap_cell(rows, mbs_grid_axis_find_cell(rows, box_size, y)) * (uint32_t)columns->cell_count +
           mbs_grid_axis_wrap_cell(columns, mbs_grid_axis_find_cell(columns, box_size, x));
}

// displaced.c
void mbs_displaced_allocate(mbs_soup *soup);
void mbs_displaced_add(mbs_soup *soup, uint32_t slot);
void mbs_displaced_sort(mbs_soup *soup);

// workers.c
void mbs_workers_allocate(mbs_soup *soup);
void mbs_workers_free(mbs_soup *soup);
void mbs_workers_run(const mbs_soup *soup, void (*job)(const mbs_soup *, mbs_worker *));
mbs_status mbs_workers_check_memory(const mbs_soup *soup, mbs_error *error);

// edges.c
void mbs_edges_allocate(mbs_soup *soup);
void mbs_edges_collect(mbs_soup *soup); // contacts hold slots, so call it before a rebuild
void mbs_edges_finalize(mbs_soup *soup);
