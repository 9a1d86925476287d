#include "graph/graph_internal.h"

#include "core/fail.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

mbs_status mbs_graph_allocate(uint32_t particle_count, size_t edge_count, bool weighted, mbs_graph *graph,
                              mbs_error *error) {
    *graph = (mbs_graph){
        .particle_count = particle_count,
        .edge_count = edge_count,
        .row_offsets = calloc((size_t)particle_count + 1, sizeof(size_t)),
        .source = calloc(edge_count + 1, sizeof(uint32_t)),
        .weight = weighted ? calloc(edge_count + 1, sizeof(double)) : nullptr,
        .flags = calloc((size_t)particle_count + 1, sizeof(uint8_t)),
    };
    if (graph->row_offsets == nullptr || graph->source == nullptr || graph->flags == nullptr ||
        (weighted && graph->weight == nullptr)) {
        mbs_graph_free(graph);
        return MBS_OUT_OF_MEMORY(error);
    }
    return MBS_OK;
}

void mbs_graph_free(mbs_graph *graph) {
    free(graph->row_offsets);
    free(graph->source);
    free(graph->weight);
    free(graph->flags);
    *graph = (mbs_graph){};
}

// The second step of a counting sort: rows are counted, the counts become end offsets, and
// prepend_entry fills each row backwards.
static void accumulate_row_counts(mbs_graph *graph) {
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        graph->row_offsets[i + 1] += graph->row_offsets[i];
    }
}

static void prepend_entry(mbs_graph *graph, uint32_t row, uint32_t entry, double weight) {
    const size_t index = --graph->row_offsets[row];
    graph->source[index] = entry;
    if (graph->weight != nullptr) {
        graph->weight[index] = weight;
    }
}

mbs_status mbs_graph_reverse(const mbs_graph *graph, mbs_graph *reversed, mbs_error *error) {
    MBS_TRY(mbs_graph_allocate(graph->particle_count, graph->edge_count, graph->weight != nullptr, reversed, error));
    for (size_t e = 0; e < graph->edge_count; e++) {
        reversed->row_offsets[graph->source[e]]++;
    }
    accumulate_row_counts(reversed);
    for (uint32_t target = graph->particle_count; target-- > 0;) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            prepend_entry(reversed, graph->source[e], target, mbs_graph_get_weight(graph, e));
        }
    }
    if (graph->flags != nullptr) {
        memcpy(reversed->flags, graph->flags, graph->particle_count);
    }
    return MBS_OK;
}

// Merges duplicate edges, and removes self-loops and edges of zero weight.
static void merge_duplicates(mbs_graph *graph) {
    size_t edge_count = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        const size_t start = graph->row_offsets[target];
        graph->row_offsets[target] = edge_count;
        for (size_t e = start; e < graph->row_offsets[target + 1]; e++) {
            const uint32_t source = graph->source[e];
            const double weight = mbs_graph_get_weight(graph, e);
            if (source == target || weight < DBL_MIN) {
                continue;
            }
            const bool is_duplicate =
                edge_count > graph->row_offsets[target] && graph->source[edge_count - 1] == source;
            edge_count += !is_duplicate;
            graph->source[edge_count - 1] = source;
            if (graph->weight != nullptr && (!is_duplicate || weight > graph->weight[edge_count - 1])) {
                graph->weight[edge_count - 1] = weight;
            }
        }
    }
    graph->row_offsets[graph->particle_count] = graph->edge_count = edge_count;
}

mbs_status mbs_edge_check(mbs_edge edge, uint32_t particle_count, mbs_error *error) {
    if (edge.source >= particle_count || edge.target >= particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "edge (%u, %u) is out of range for %u particles", edge.source,
                        edge.target, particle_count);
    }
    return MBS_OK;
}

mbs_status mbs_graph_create(uint32_t particle_count, const mbs_edge *edges, const double *weights, size_t edge_count,
                            mbs_graph *graph, mbs_error *error) {
    *graph = (mbs_graph){};
    for (size_t e = 0; e < edge_count; e++) {
        MBS_TRY(mbs_edge_check(edges[e], particle_count, error));
        if (weights != nullptr && !(fabs(weights[e]) <= MBS_MAX_WEIGHT)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "the magnitude of weights[%zu] must be at most %g, not %g", e,
                            MBS_MAX_WEIGHT, weights[e]);
        }
    }
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph by_source = {};
    MBS_TRY(mbs_graph_allocate(particle_count, edge_count, weights != nullptr, &by_source, error));
    for (size_t e = 0; e < edge_count; e++) {
        by_source.row_offsets[edges[e].source]++;
    }
    accumulate_row_counts(&by_source);
    for (size_t e = 0; e < edge_count; e++) {
        prepend_entry(&by_source, edges[e].source, edges[e].target, weights != nullptr ? fabs(weights[e]) : 1);
    }
    MBS_TRY(mbs_graph_reverse(&by_source, graph, error));
    merge_duplicates(graph);
    return MBS_OK;
}

int mbs_compare_indices(const void *a, const void *b) {
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

size_t mbs_graph_find_edge(const mbs_graph *graph, uint32_t source, uint32_t target) {
    const uint32_t *found = bsearch(&source, graph->source + graph->row_offsets[target],
                                    mbs_graph_get_in_degree(graph, target), sizeof source, mbs_compare_indices);
    return found != nullptr ? (size_t)(found - graph->source) : SIZE_MAX;
}

bool mbs_graph_has_edge(const mbs_graph *graph, uint32_t source, uint32_t target) {
    return mbs_graph_find_edge(graph, source, target) != SIZE_MAX;
}

mbs_status mbs_graph_restrict(const mbs_graph *graph, const uint32_t *members, uint32_t count, uint32_t *scratch,
                              mbs_graph *subgraph, mbs_error *error) {
    size_t max_edge_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        max_edge_count += mbs_graph_get_in_degree(graph, members[i]);
    }
    MBS_TRY(mbs_graph_allocate(count, max_edge_count, graph->weight != nullptr, subgraph, error));
    for (uint32_t i = 0; i < count; i++) {
        scratch[members[i]] = i;
    }
    size_t edge_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (size_t e = graph->row_offsets[members[i]]; e < graph->row_offsets[members[i] + 1]; e++) {
            const uint32_t local_index = scratch[graph->source[e]];
            if (local_index < count && members[local_index] == graph->source[e]) {
                if (subgraph->weight != nullptr) {
                    subgraph->weight[edge_count] = mbs_graph_get_weight(graph, e);
                }
                subgraph->source[edge_count++] = local_index;
            }
        }
        subgraph->row_offsets[i + 1] = edge_count;
    }
    subgraph->edge_count = edge_count;
    for (uint32_t i = 0; graph->flags != nullptr && i < count; i++) {
        subgraph->flags[i] = graph->flags[members[i]];
    }
    return MBS_OK;
}
