// The kernel's entry points. The build compiles this once for each instruction set.
#include "engine/kernel/advance.h"
#include "engine/kernel/listed_pairs.h"
#include "engine/kernel/screen.h"

static void pack_positions(const mbs_soup *soup) {
    const mbs_slots *slots = &soup->slots;
    for (uint32_t base = 0; base < soup->slot_count; base += LANES) {
        const vwide position[2] = {load_vwide(slots->x + base), load_vwide(slots->y + base)};
        store_vuint(slots->packed_position + base, pack_position(position, soup->params.packing_scale));
    }
}

static void compute_deferred_pairs(const mbs_soup *soup, mbs_worker *worker) {
    const uint64_t worker_index = (uint64_t)(worker - soup->workers);
    const uint64_t displaced_count = soup->displaced.count;
    memset(worker->deferred_head, 0, (soup->slot_count / MBS_TILE_SIZE + 1) * sizeof(uint32_t));
    worker->deferred.count = 0;
    pair_batch pairs;
    pairs.count = 0;
    pairs.list = nullptr;
    pairs.is_deferred = true;
    screen_displaced(soup, worker, (uint32_t)(displaced_count * worker_index / soup->worker_count),
                     (uint32_t)(displaced_count * (worker_index + 1) / soup->worker_count), &pairs);
    for (uint32_t begin = worker->halo_begin; begin < worker->end; begin += MBS_TILE_SIZE) {
        screen_indexed(soup, worker, begin, min_u32(begin + MBS_TILE_SIZE, worker->end), &pairs);
    }
    flush_pairs(soup, worker, &pairs);
}

static void advance_slots(const mbs_soup *soup, mbs_worker *worker, uint32_t begin, uint32_t end) {
    if (soup->step.flow != nullptr) {
        write_flow(soup, worker, begin, end);
    } else {
        for (uint32_t base = begin; base < end; base += NOISE_BATCH_SIZE * LANES) {
            integrate_slots(soup, worker, base, min_u32(base + NOISE_BATCH_SIZE * LANES, end));
        }
    }
}

// A pair's second slot is above its first. Once a tile is screened, its sums are therefore complete
// and no later pair reads it, so it can be integrated in place.
static void step_tiles(const mbs_soup *soup, mbs_worker *worker) {
    pair_batch pairs;
    pairs.count = 0;
    pairs.list = nullptr;
    pairs.is_deferred = false;
    for (uint32_t begin = worker->begin; begin < worker->end; begin += MBS_TILE_SIZE) {
        const uint32_t end = min_u32(begin + MBS_TILE_SIZE, worker->end);
        if (soup->slot_count <= MBS_TILE_SIZE) {
            screen_displaced(soup, worker, 0, soup->displaced.count, &pairs);
        } else {
            accumulate_deferred(soup, worker, begin / MBS_TILE_SIZE);
        }
        screen_indexed(soup, worker, begin, min_u32(end, worker->halo_begin), &pairs);
        flush_pairs(soup, worker, &pairs);
        advance_slots(soup, worker, begin, end);
    }
}

static void list_pairs(const mbs_soup *soup, mbs_worker *worker, mbs_pair_list *list) {
    pair_batch pairs = {.list = list};
    screen_displaced(soup, worker, 0, soup->displaced.count, &pairs);
    for (uint32_t begin = 0; begin < soup->slot_count; begin += MBS_TILE_SIZE) {
        screen_indexed(soup, worker, begin, min_u32(begin + MBS_TILE_SIZE, soup->slot_count), &pairs);
    }
    flush_pairs(soup, worker, &pairs);
}

static void step_listed(const mbs_soup *soup, mbs_worker *worker) {
    sum_listed_pairs(soup, worker);
    advance_slots(soup, worker, 0, soup->slot_count);
}

extern const struct mbs_interpreter_kernel MBS_INTERPRETER_NAME;
const mbs_kernel MBS_KERNEL_NAME = {
    &MBS_INTERPRETER_NAME, LANES, pack_positions, compute_deferred_pairs, step_tiles, list_pairs, step_listed};
