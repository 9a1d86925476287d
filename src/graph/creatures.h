// Decomposes a graph into creatures. docs/blankets-in-depth.md describes the method.
#pragma once

#include "core/arena.h"
#include "mbsoup/blanket.h"

// Disjoint groups that cover a graph. The first creature_count groups are creatures: internal
// particles with their full blanket, as from mbs_partition_around. Every other group is a single
// unassigned particle.
typedef struct mbs_creatures {
    uint32_t particle_count, creature_count, group_count;
    uint32_t *group;         // per particle
    uint8_t *role;           // per particle: its mbs_role in its creature, or external if it has none
    uint32_t *group_offsets; // index of each group's first member, and the total at the end
    uint32_t *members;       // sorted by group, then by index
    mbs_arena arena;         // Owns the arrays.
} mbs_creatures;

// Finds creatures of at most `config->internal` internal particles, in time about linear in the
// edges. Only the particles marked in `eligible` may be internal; if it is nullptr, any may, and
// the first creature is that of mbs_partition_find.
mbs_status mbs_creatures_find(const mbs_graph *graph, const mbs_blanket_config *config, const bool *eligible,
                              mbs_creatures *creatures, mbs_error *error);

// Frees the arrays. Accepts a zeroed struct.
void mbs_creatures_free(mbs_creatures *creatures);
