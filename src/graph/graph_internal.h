// Graph operations that are not part of the public API.
#pragma once

#include "mbsoup/blanket.h"

static inline size_t mbs_graph_get_in_degree(const mbs_graph *graph, uint32_t target) {
    return graph->row_offsets[target + 1] - graph->row_offsets[target];
}

static inline double mbs_graph_get_weight(const mbs_graph *graph, size_t edge) {
    return graph->weight != nullptr ? graph->weight[edge] : 1;
}

static inline bool mbs_graph_has_flag(const mbs_graph *graph, uint32_t particle, mbs_particle_flag flag) {
    return graph->flags != nullptr && (graph->flags[particle] & flag);
}

// Compares two uint32_t values, for qsort and bsearch.
int mbs_compare_indices(const void *a, const void *b);

mbs_status mbs_edge_check(mbs_edge edge, uint32_t particle_count, mbs_error *error);

// Allocates zeroed arrays for the caller to fill.
mbs_status mbs_graph_allocate(uint32_t particle_count, size_t edge_count, bool weighted, mbs_graph *graph,
                              mbs_error *error);

// Builds the subgraph induced by `members` (in ascending order), with particles renumbered by their
// index in that list. The cost is independent of the rest of the graph. `scratch` has one element
// per particle of `graph`, with arbitrary contents.
mbs_status mbs_graph_restrict(const mbs_graph *graph, const uint32_t *members, uint32_t count, uint32_t *scratch,
                              mbs_graph *subgraph, mbs_error *error);

// Counts the particles of each role that have `flag`, and returns their total.
uint32_t mbs_count_flagged_by_role(const mbs_blanket *blanket, mbs_particle_flag flag, uint32_t count[MBS_ROLE_COUNT]);

// Rejects a requested internal set that leaves no particle outside it. An input too small for the
// default size has the outcome MBS_BLANKET_TOO_FEW instead, unless a larger size was requested.
mbs_status mbs_check_internal_set(const mbs_blanket_config *config, uint32_t particle_count, mbs_error *error);

// Replaces the `count` candidates with the internal particles of the subgraph that they induce;
// there are none if it has no edges. blanket.internal_ids is ignored. `scratch` is as for mbs_graph_restrict.
mbs_status mbs_select_internal_subset(const mbs_graph *graph, const mbs_blanket_config *config, uint32_t *scratch,
                                      uint32_t *candidates, uint32_t *count, mbs_error *error);
