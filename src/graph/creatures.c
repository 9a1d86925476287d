// Greedily finds a blanket, removes it and repeats. A particle may be internal only if no particle
// in its blanket is assigned, so creatures never share a blanket particle. One eigenvector of the
// full graph per creature would cost O(N^2), so all but the first use a patch around a dense seed.
#include "graph/creatures.h"

#include "core/arena.h"
#include "core/fail.h"
#include "core/sort.h"
#include "graph/blanket_matrix.h"
#include "graph/graph_internal.h"
#include "graph/ranking.h"

#include <stdlib.h>

constexpr uint32_t PATCH_SIZE_PER_INTERNAL = 8;
constexpr uint32_t MIN_PATCH_SIZE = 32;

constexpr uint8_t EXCLUDED = 1;           // assigned, or in the blanket of an assigned particle
constexpr uint8_t COPARENTS_EXCLUDED = 2; // this particle's parents are already excluded
constexpr uint8_t IN_PATCH = 4;

typedef struct creature_search {
    const mbs_graph *graph;
    const mbs_blanket_config *config;
    // Row i lists the children or parents of particle i. The two are swapped under MBS_RULE_SPM.
    const mbs_graph *children, *parents;
    mbs_creatures *result;
    uint8_t *flags;
    uint32_t *list, *scratch;
} creature_search;

static void assign_row(const creature_search *search, const mbs_graph *rows, uint32_t row, uint32_t *count) {
    for (size_t e = rows->row_offsets[row]; e < rows->row_offsets[row + 1]; e++) {
        const uint32_t particle = rows->source[e];
        if (search->result->group[particle] == MBS_INVALID_INDEX) {
            search->result->group[particle] = search->result->creature_count;
            search->list[(*count)++] = particle;
        }
    }
}

static void exclude_row(const creature_search *search, const mbs_graph *rows, uint32_t row) {
    for (size_t e = rows->row_offsets[row]; e < rows->row_offsets[row + 1]; e++) {
        search->flags[rows->source[e]] |= EXCLUDED;
    }
}

static void exclude_blanket(const creature_search *search, uint32_t particle) {
    search->flags[particle] |= EXCLUDED;
    exclude_row(search, search->parents, particle);
    if (search->config->rule == MBS_RULE_NEIGHBOURS) {
        exclude_row(search, search->children, particle);
        return;
    }
    for (size_t e = search->children->row_offsets[particle]; e < search->children->row_offsets[particle + 1]; e++) {
        const uint32_t child = search->children->source[e];
        if (!(search->flags[child] & COPARENTS_EXCLUDED)) {
            search->flags[child] |= EXCLUDED | COPARENTS_EXCLUDED;
            exclude_row(search, search->parents, child);
        }
    }
}

static mbs_role classify_blanket_particle(const creature_search *search, uint32_t particle) {
    for (size_t e = search->graph->row_offsets[particle]; e < search->graph->row_offsets[particle + 1]; e++) {
        if (search->result->group[search->graph->source[e]] != search->result->creature_count) {
            return MBS_ROLE_SENSORY;
        }
    }
    return mbs_graph_has_flag(search->graph, particle, MBS_PARTICLE_STIMULATED) ? MBS_ROLE_SENSORY : MBS_ROLE_ACTIVE;
}

// Adds the creature whose internal particles are the first `internal_count` entries of `list`.
static void add_creature(const creature_search *search, uint32_t internal_count) {
    for (uint32_t i = 0; i < internal_count; i++) {
        search->result->group[search->list[i]] = search->result->creature_count;
    }
    uint32_t count = internal_count;
    for (uint32_t i = 0; i < internal_count; i++) {
        assign_row(search, search->children, search->list[i], &count);
    }
    const uint32_t row_count = search->config->rule == MBS_RULE_NEIGHBOURS ? internal_count : count;
    for (uint32_t i = 0; i < row_count; i++) {
        assign_row(search, search->parents, search->list[i], &count);
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t particle = search->list[i];
        search->result->role[particle] =
            (uint8_t)(i < internal_count ? MBS_ROLE_INTERNAL : classify_blanket_particle(search, particle));
        exclude_blanket(search, particle);
    }
    search->result->creature_count++;
}

static void extend_patch(const creature_search *search, const mbs_graph *rows, uint32_t row, uint32_t max_count,
                         uint32_t *count) {
    for (size_t e = rows->row_offsets[row]; e < rows->row_offsets[row + 1] && *count < max_count; e++) {
        if (!(search->flags[rows->source[e]] & (EXCLUDED | IN_PATCH))) {
            search->flags[rows->source[e]] |= IN_PATCH;
            search->list[(*count)++] = rows->source[e];
        }
    }
}

// Fills `list` with the eligible particles nearest to `seed`, by breadth-first search.
static uint32_t collect_patch(const creature_search *search, uint32_t seed) {
    const uint32_t scaled_size = PATCH_SIZE_PER_INTERNAL * (uint32_t)search->config->internal;
    const uint32_t max_count = scaled_size > MIN_PATCH_SIZE ? scaled_size : MIN_PATCH_SIZE;
    uint32_t count = 1;
    search->list[0] = seed;
    search->flags[seed] |= IN_PATCH;
    for (uint32_t i = 0; i < count; i++) {
        extend_patch(search, search->children, search->list[i], max_count, &count);
        extend_patch(search, search->parents, search->list[i], max_count, &count);
    }
    for (uint32_t i = 0; i < count; i++) {
        search->flags[search->list[i]] &= (uint8_t)~IN_PATCH;
    }
    return count;
}

static mbs_status add_seeded_creatures(const creature_search *search, const mbs_ranking *seeds, mbs_error *error) {
    for (uint32_t i = 0; i < seeds->count; i++) {
        while (!(search->flags[seeds->indices[i]] & EXCLUDED)) {
            uint32_t count = collect_patch(search, seeds->indices[i]);
            if (count > 1) {
                MBS_TRY(mbs_select_internal_subset(search->graph, search->config, search->scratch, search->list, &count,
                                                   error));
            }
            add_creature(search, count);
        }
    }
    return MBS_OK;
}

// Ranks particles by local density, estimated with two power iterations.
static mbs_status rank_seeds(const creature_search *search, double *density, double *temporary, mbs_ranking *seeds,
                             mbs_error *error) {
    const uint32_t particle_count = search->graph->particle_count;
    for (uint32_t i = 0; i < particle_count; i++) {
        density[i] = 1;
    }
    mbs_blanket_matrix_multiply(search->parents, search->config->rule, density, temporary);
    for (uint32_t i = 0; i < particle_count; i++) {
        temporary[i] = sqrt(temporary[i]); // prevents overflow with the largest weights
    }
    mbs_blanket_matrix_multiply(search->parents, search->config->rule, temporary, density);
    return mbs_rank_scores(density, particle_count, particle_count, seeds, error);
}

static mbs_status find_creatures(creature_search *search, const bool *eligible, mbs_error *error) {
    mbs_creatures *result = search->result;
    const size_t capacity = (size_t)result->particle_count + 1;
    MBS_AUTO_ARENA arena = {};
    search->flags = MBS_NEW(&arena, uint8_t, capacity);
    search->list = MBS_NEW(&arena, uint32_t, capacity);
    search->scratch = MBS_NEW(&arena, uint32_t, capacity);
    double *density = MBS_NEW(&arena, double, 2 * capacity);
    result->group = MBS_NEW(&result->arena, uint32_t, capacity);
    result->role = MBS_NEW(&result->arena, uint8_t, capacity);
    result->group_offsets = MBS_NEW(&result->arena, uint32_t, capacity);
    result->members = MBS_NEW(&result->arena, uint32_t, capacity);
    if (arena.failed || result->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < result->particle_count; i++) {
        result->group[i] = MBS_INVALID_INDEX;
        result->role[i] = MBS_ROLE_EXTERNAL;
        if ((eligible == nullptr || eligible[i]) && !mbs_graph_has_flag(search->graph, i, MBS_PARTICLE_STIMULATED)) {
            search->list[count++] = i;
        } else {
            search->flags[i] = EXCLUDED;
        }
    }
    if (search->config->internal_ids[0] != '\0') {
        MBS_TRY(mbs_blanket_resolve_internal_ids(search->config, result->particle_count, search->list, &count, error));
    } else {
        MBS_TRY(
            mbs_select_internal_subset(search->graph, search->config, search->scratch, search->list, &count, error));
    }
    if (count > 0) {
        add_creature(search, count);
    }
    mbs_ranking seeds;
    MBS_TRY(rank_seeds(search, density, density + capacity, &seeds, error));
    const mbs_status status = add_seeded_creatures(search, &seeds, error);
    free(seeds.indices);
    MBS_TRY(status);

    // Each unassigned particle is a group of its own.
    result->group_count = result->creature_count;
    for (uint32_t i = 0; i < result->particle_count; i++) {
        if (result->group[i] == MBS_INVALID_INDEX) {
            result->group[i] = result->group_count++;
        }
    }
    mbs_counting_sort(result->group, result->particle_count, result->group_offsets, result->group_count,
                      result->members);
    return MBS_OK;
}

mbs_status mbs_creatures_find(const mbs_graph *graph, const mbs_blanket_config *config, const bool *eligible,
                              mbs_creatures *creatures, mbs_error *error) {
    *creatures = (mbs_creatures){.particle_count = graph->particle_count};
    mbs_graph reversed;
    MBS_TRY(mbs_graph_reverse(graph, &reversed, error));
    const bool is_spm = config->rule == MBS_RULE_SPM;
    creature_search search = {graph, config, is_spm ? graph : &reversed, is_spm ? &reversed : graph, creatures};
    const mbs_status status = find_creatures(&search, eligible, error);
    mbs_graph_free(&reversed);
    if (status != MBS_OK) {
        mbs_creatures_free(creatures);
    }
    return status;
}

void mbs_creatures_free(mbs_creatures *creatures) {
    mbs_arena_free(&creatures->arena);
    *creatures = (mbs_creatures){};
}
