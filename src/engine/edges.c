// Converts the contacts recorded by the kernel to a frame's sorted list of edges.
#include "engine/engine.h"

#include <string.h>

// The generation occupies the bits above the 24-bit slot index.
constexpr uint32_t GENERATION_INCREMENT = 1 << 24;

void mbs_edges_allocate(mbs_soup *soup) {
    // More ways filter more duplicates, until the entries no longer fit in the processor's cache.
    const uint32_t way_count = soup->particle_count <= 1024 ? 64 : 16;
    soup->contact_cache = (mbs_contact_cache){MBS_NEW(&soup->arena, uint32_t, (size_t)way_count * soup->particle_count),
                                              way_count, GENERATION_INCREMENT};
}

static void invalidate_contact_cache(mbs_soup *soup) {
    mbs_contact_cache *cache = &soup->contact_cache;
    cache->generation += GENERATION_INCREMENT;
    if (cache->generation == 0) {
        memset(cache->entries, 0, sizeof(uint32_t) * cache->way_count * soup->particle_count);
        cache->generation = GENERATION_INCREMENT;
    }
}

static void collect_listed_contacts(mbs_soup *soup) {
    mbs_list *recorded = &soup->workers->contacts;
    mbs_pair_block *blocks = soup->pair_list.blocks.items;
    const size_t block_count = soup->pair_list.blocks.count;
    if (!mbs_list_reserve(recorded, block_count * MBS_BLOCK_SIZE, sizeof(mbs_contact))) {
        return;
    }
    mbs_contact *contacts = recorded->items;
    for (size_t k = 0; k < block_count; k++) {
        for (uint64_t lanes = blocks[k].contact_mask; lanes != 0; lanes &= lanes - 1) {
            const int lane = __builtin_ctzll(lanes);
            contacts[recorded->count++] =
                (mbs_contact){blocks[k].a[lane] / MBS_SLOT_STRIDE, blocks[k].b[lane] / MBS_SLOT_STRIDE};
        }
        blocks[k].contact_mask = 0;
    }
}

void mbs_edges_collect(mbs_soup *soup) {
    collect_listed_contacts(soup);
    const uint32_t *id = soup->slots.id;
    const uint32_t *flags = soup->slots.flags;
    size_t contact_count = 0;
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        mbs_list *recorded = &soup->workers[w].contacts;
        if (mbs_list_reserve(&soup->edges, 2 * recorded->count, sizeof(mbs_edge))) {
            const mbs_contact *contacts = recorded->items;
            mbs_edge *edges = soup->edges.items;
            size_t count = soup->edges.count;
            for (size_t n = 0; n < recorded->count; n++) {
                const mbs_contact contact = contacts[n];
                edges[count] = (mbs_edge){id[contact.a], id[contact.b]};
                count += (flags[contact.a] & MBS_FLAG_EXERTS_FORCE) != 0;
                edges[count] = (mbs_edge){id[contact.b], id[contact.a]};
                count += (flags[contact.b] & MBS_FLAG_EXERTS_FORCE) != 0;
            }
            soup->edges.count = count;
        }
        contact_count += recorded->count;
        recorded->count = 0;
    }
    if (contact_count > 0) {
        invalidate_contact_cache(soup);
    }
}

// One stable pass of a radix sort whose digits are particle ids.
static inline void sort_edges(const mbs_soup *soup, bool by_target, const mbs_edge *input, mbs_edge *output) {
    uint32_t *start = soup->edge_start;
    const size_t count = soup->edges.count;
    const uint32_t particle_count = soup->particle_count;
    memset(start, 0, sizeof *start * (particle_count + 1));
    for (size_t n = 0; n < count; n++) {
        start[(by_target ? input[n].target : input[n].source) + 1]++;
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i <= particle_count; i++) {
        total += start[i];
        start[i] = total;
    }
    for (size_t n = 0; n < count; n++) {
        output[start[by_target ? input[n].target : input[n].source]++] = input[n];
    }
}

void mbs_edges_finalize(mbs_soup *soup) {
    if (soup->interpreter == nullptr) {
        mbs_edges_collect(soup);
    }
    const size_t count = soup->edges.count;
    if (count == 0 || !mbs_list_reserve(&soup->edge_scratch, count, sizeof(mbs_edge))) {
        return;
    }
    mbs_edge *edges = soup->edges.items;
    sort_edges(soup, false, edges, soup->edge_scratch.items);
    sort_edges(soup, true, soup->edge_scratch.items, edges);
    size_t unique_count = 1;
    mbs_edge previous = edges[0];
    for (size_t n = 1; n < count; n++) {
        const mbs_edge edge = edges[n];
        edges[unique_count] = edge;
        unique_count += memcmp(&edge, &previous, sizeof edge) != 0;
        previous = edge;
    }
    soup->edges.count = unique_count;
}
