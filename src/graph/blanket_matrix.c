#include "graph/blanket_matrix.h"

#include "graph/graph_internal.h"

#include <string.h>

static void multiply_unweighted(const mbs_graph *graph, const double *restrict x, double *restrict product) {
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        const uint32_t *start = graph->source + graph->row_offsets[target];
        const uint32_t *end = graph->source + graph->row_offsets[target + 1];
        double parent_sum = 0;
        for (const uint32_t *source = start; source < end; source++) {
            parent_sum += x[*source];
        }
        product[target] += parent_sum;
        for (const uint32_t *source = start; source < end; source++) {
            product[*source] += x[target] + (parent_sum - x[*source]);
        }
    }
}

// Uses prefix and suffix sums over the co-parents. Subtracting a parent's term from the total would
// cancel catastrophically if its weight were dominant.
static void multiply_weighted(const mbs_graph *graph, const double *restrict x, double *restrict product) {
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        double prefix_sum = 0;
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            product[graph->source[e]] += graph->weight[e] * (x[target] + prefix_sum);
            prefix_sum += graph->weight[e] * x[graph->source[e]];
        }
        product[target] += prefix_sum;
        double suffix_sum = 0;
        for (size_t e = graph->row_offsets[target + 1]; e-- > graph->row_offsets[target];) {
            product[graph->source[e]] += graph->weight[e] * suffix_sum;
            suffix_sum += graph->weight[e] * x[graph->source[e]];
        }
    }
}

static void multiply_neighbours(const mbs_graph *graph, const double *restrict x, double *restrict product) {
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            product[target] += mbs_graph_get_weight(graph, e) * x[graph->source[e]];
            product[graph->source[e]] += mbs_graph_get_weight(graph, e) * x[target];
        }
    }
}

void mbs_blanket_matrix_multiply(const mbs_graph *graph, mbs_blanket_rule rule, const double *x, double *product) {
    memset(product, 0, graph->particle_count * sizeof *product);
    (rule == MBS_RULE_NEIGHBOURS ? multiply_neighbours
     : graph->weight != nullptr  ? multiply_weighted
                                 : multiply_unweighted)(graph, x, product);
}
