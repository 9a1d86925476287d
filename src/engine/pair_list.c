// Maintains the Verlet list of a dense soup, and decides when it is faster than screening each step.
#include "engine/engine.h"

// A list holds the pairs within 1 + SKIN, and is valid until a particle has moved SKIN / 2.
constexpr double SKIN = 0.14;

// A larger soup's sums do not stay in the cache without tiling.
constexpr uint32_t MAX_SLOT_COUNT = 16384;

// A list saves time in proportion to its pairs per particle above BREAK_EVEN_PAIRS. Over its lifetime
// in steps, the saving must cover REBUILD_COST.
constexpr double BREAK_EVEN_PAIRS = 1.5;
constexpr double REBUILD_COST = 6;
constexpr double INITIAL_LIFETIME = 16;

constexpr int64_t RETRY_INTERVAL = 64; // in frames

void mbs_pair_list_allocate(mbs_soup *soup) {
    if (soup->worker_count == 1 && soup->slot_count <= MAX_SLOT_COUNT) {
        soup->pair_list.geometry = mbs_arena_alloc(&soup->arena, soup->slot_count, sizeof *soup->pair_list.geometry);
        soup->pair_list.chemistry = mbs_arena_alloc(&soup->arena, soup->slot_count, sizeof *soup->pair_list.chemistry);
    }
}

void mbs_pair_list_reset(mbs_soup *soup) {
    soup->pair_list.is_active = false;
    soup->pair_list.blocks.count = 0;
    soup->pair_list.retry_frame = 0;
    mbs_kernel_params_set_ranges(&soup->params, 1, MBS_MAX_DISPLACEMENT);
}

void mbs_pair_list_rebuild(mbs_soup *soup) {
    mbs_pair_list *list = &soup->pair_list;
    list->mean_lifetime = list->is_active ? 0.9 * list->mean_lifetime + 0.1 * list->age : INITIAL_LIFETIME;
    list->age = 0;
    mbs_edges_collect(soup);
    mbs_neighbour_grid_rebuild(soup);
    mbs_displaced_sort(soup);
    list->blocks.count = 0;
    list->pair_count = 0;
    mbs_kernel_params_set_ranges(&soup->params, 1 + SKIN, SKIN / 2);
    soup->kernel->list_pairs(soup, soup->workers, list);
    const double saving = (double)list->pair_count / soup->particle_count - BREAK_EVEN_PAIRS;
    list->is_active = !list->blocks.failed && saving * list->mean_lifetime >= REBUILD_COST;
    if (!list->is_active) {
        mbs_pair_list_reset(soup);
        list->retry_frame = soup->frame + RETRY_INTERVAL;
        return;
    }
    mbs_worker_reserve_ring(soup->workers, soup->slot_count);
    // The kernel reports the displacement of indexed particles only.
    for (uint32_t n = 0; n < soup->displaced.count; n++) {
        soup->slots.flags[soup->displaced.slot[n]] |= MBS_FLAG_INDEXED;
    }
}
