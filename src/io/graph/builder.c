#include "io/graph/builder.h"

#include "core/arena.h"
#include "io/ids.h"

#include <float.h>
#include <math.h>

constexpr int MAX_NUMBERED_NODES = 10'000'000;

// Allows for rounding in a correlation matrix.
constexpr double SYMMETRY_TOLERANCE = 1e-9;
constexpr double ROUNDING_TOLERANCE = 1e-12;

void mbs_graph_builder_init(mbs_graph_builder *builder) {
    builder->index_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    builder->ids = g_ptr_array_new_with_free_func(g_free);
    builder->labels = g_ptr_array_new_with_free_func(g_free);
}

void mbs_graph_builder_free(mbs_graph_builder *builder) {
    g_hash_table_unref(builder->index_by_id);
    g_ptr_array_unref(builder->ids);
    g_ptr_array_unref(builder->labels);
    free(builder->directed.edges.items);
    free(builder->directed.weights.items);
    free(builder->undirected.edges.items);
    free(builder->undirected.weights.items);
}

uint32_t mbs_graph_builder_add_node(mbs_graph_builder *builder, const char *id) {
    guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(builder->index_by_id, id));
    if (ordinal == 0) {
        char *copy = g_strdup(id);
        g_ptr_array_add(builder->ids, copy);
        ordinal = builder->ids->len;
        g_hash_table_insert(builder->index_by_id, copy, GUINT_TO_POINTER(ordinal));
    }
    return ordinal - 1;
}

mbs_status mbs_graph_builder_add_numbered_nodes(mbs_graph_builder *builder, const char *count, mbs_error *error) {
    guint64 node_count = 0;
    if (count == nullptr || !g_ascii_string_to_unsigned(count, 10, 1, MAX_NUMBERED_NODES, &node_count, nullptr)) {
        return MBS_GRAPH_FAIL(builder, error, "the node count must be an integer from 1 to %d", MAX_NUMBERED_NODES);
    }
    for (guint number = 1; number <= node_count; number++) {
        g_ptr_array_add(builder->ids, g_strdup_printf("%u", number));
    }
    builder->has_sorted_ids = true;
    return MBS_OK;
}

mbs_status mbs_graph_builder_parse_index(const mbs_graph_builder *builder, const char *token, uint32_t *index,
                                         mbs_error *error) {
    guint64 number = 0;
    if (token == nullptr || builder->ids->len == 0 ||
        !g_ascii_string_to_unsigned(token, 10, 1, builder->ids->len, &number, nullptr)) {
        return MBS_GRAPH_FAIL(builder, error, "expected a node number from 1 to %u, not '%.40s'", builder->ids->len,
                              token != nullptr ? token : "");
    }
    *index = (uint32_t)number - 1;
    return MBS_OK;
}

void mbs_graph_builder_set_label(mbs_graph_builder *builder, uint32_t index, const char *label) {
    g_ptr_array_set_size(builder->labels, (int)MAX(builder->labels->len, index + 1));
    g_free(builder->labels->pdata[index]);
    builder->labels->pdata[index] = g_strdup(label);
}

mbs_status mbs_graph_builder_parse_weight(const mbs_graph_builder *builder, const char *token, double *weight,
                                          mbs_error *error) {
    char *end = nullptr;
    *weight = token != nullptr ? g_ascii_strtod(token, &end) : 1;
    if (token != nullptr && (end == token || *end != '\0' || !(fabs(*weight) <= MBS_MAX_WEIGHT))) {
        return MBS_GRAPH_FAIL(builder, error, "a weight must be a number of magnitude at most %g, not '%.40s'",
                              MBS_MAX_WEIGHT, token);
    }
    return MBS_OK;
}

static void append_edge(mbs_edge_list *list, mbs_edge edge, double weight) {
    if (mbs_list_reserve(&list->edges, 1, sizeof edge) && mbs_list_reserve(&list->weights, 1, sizeof weight)) {
        ((mbs_edge *)list->edges.items)[list->edges.count++] = edge;
        ((double *)list->weights.items)[list->weights.count++] = weight;
    }
}

void mbs_graph_builder_add_edge(mbs_graph_builder *builder, mbs_edge edge, double weight, bool is_undirected) {
    builder->is_weighted |= weight != 1;
    append_edge(is_undirected || builder->forces_undirected ? &builder->undirected : &builder->directed, edge, weight);
}

static void append_count_note(GString *notes, size_t count, const char *label) {
    if (count > 0) {
        g_string_append_printf(notes, "%s: %zu.\n", label, count);
    }
}

static bool has_distinct_labels(const mbs_graph_builder *builder) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < builder->labels->len; i++) {
        char *label = builder->labels->pdata[i];
        if (label != nullptr && label[0] != '\0') {
            g_hash_table_add(seen, label);
        }
    }
    return g_hash_table_size(seen) == builder->ids->len;
}

static void sort_nodes(mbs_graph_builder *builder, mbs_graph_file *file) {
    const bool uses_labels = has_distinct_labels(builder);
    if (!uses_labels && builder->labels->len > 0) {
        g_string_append(builder->notes, "Some labels are missing or repeated, so nodes are named by id.\n");
    }
    if (builder->has_sorted_ids && !uses_labels) {
        g_ptr_array_add(builder->ids, nullptr);
        file->names = (char **)g_ptr_array_steal(builder->ids, nullptr);
        return;
    }
    g_autofree uint32_t *indices = g_new(uint32_t, builder->ids->len);
    const GPtrArray *names = uses_labels ? builder->labels : builder->ids;
    file->names = mbs_ids_sort((const char *const *)names->pdata, names->len, indices);
    const mbs_list *lists[] = {&builder->directed.edges, &builder->undirected.edges};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        mbs_edge *edges = lists[i]->items;
        for (size_t e = 0; e < lists[i]->count; e++) {
            edges[e] = (mbs_edge){.source = indices[edges[e].source], .target = indices[edges[e].target]};
        }
    }
}

typedef struct edge_counts {
    size_t self_loops, zero_weights, negative_weights, repeats;
} edge_counts;

// Repeated edges add their magnitudes, so that excitation and inhibition do not cancel.
static mbs_status merge_edges(const mbs_graph_builder *builder, const mbs_edge_list *list, uint32_t node_count,
                              mbs_graph *graph, edge_counts *counts, mbs_error *error) {
    const mbs_edge *edges = list->edges.items;
    const double *weights = list->weights.items;
    if (list->edges.failed || list->weights.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(
        mbs_graph_create(node_count, edges, builder->is_weighted ? weights : nullptr, list->edges.count, graph, error));
    size_t used_count = 0;
    for (size_t e = 0; e < list->edges.count; e++) {
        const bool is_loop = edges[e].source == edges[e].target, is_zero = fabs(weights[e]) < DBL_MIN;
        counts->self_loops += is_loop;
        counts->zero_weights += !is_loop && is_zero;
        counts->negative_weights += !is_loop && weights[e] < 0;
        used_count += !is_loop && !is_zero;
    }
    counts->repeats += used_count - graph->edge_count;
    if (graph->weight != nullptr && used_count > graph->edge_count) {
        memset(graph->weight, 0, graph->edge_count * sizeof *graph->weight);
        for (size_t e = 0; e < list->edges.count; e++) {
            const size_t index = mbs_graph_find_edge(graph, edges[e].source, edges[e].target);
            if (index != SIZE_MAX) {
                graph->weight[index] = fmin(graph->weight[index] + fabs(weights[e]), MBS_MAX_WEIGHT);
            }
        }
    }
    return MBS_OK;
}

static double get_weight(const mbs_graph *graph, size_t edge) {
    return edge == SIZE_MAX ? 0 : graph->weight != nullptr ? graph->weight[edge] : 1;
}

static bool are_equal(double a, double b) {
    return fabs(a - b) <= SYMMETRY_TOLERANCE * a;
}

// Counts the edges whose reverse exists, and those whose reverse has the same weight.
static void count_reciprocal_edges(const mbs_graph *graph, size_t *reciprocal_count, size_t *symmetric_count) {
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const double reverse_weight = get_weight(graph, mbs_graph_find_edge(graph, target, graph->source[e]));
            *reciprocal_count += reverse_weight > 0;
            *symmetric_count += are_equal(get_weight(graph, e), reverse_weight);
        }
    }
}

// Adds each undirected edge to the directed ones, both ways. A pair that is listed both ways with one
// weight is a single edge.
static mbs_status expand_undirected_edges(mbs_graph_builder *builder, uint32_t node_count, edge_counts *counts,
                                          mbs_error *error) {
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph listed = {};
    MBS_TRY(merge_edges(builder, &builder->undirected, node_count, &listed, counts, error));
    size_t pair_count = 0;
    for (uint32_t target = 0; target < node_count; target++) {
        for (size_t e = listed.row_offsets[target]; e < listed.row_offsets[target + 1]; e++) {
            const uint32_t source = listed.source[e];
            const double weight = get_weight(&listed, e);
            const double reverse_weight = get_weight(&listed, mbs_graph_find_edge(&listed, target, source));
            if (reverse_weight > 0 && source > target) {
                continue;
            }
            const bool is_summed = reverse_weight > 0 && !are_equal(weight, reverse_weight);
            const double total = is_summed ? fmin(weight + reverse_weight, MBS_MAX_WEIGHT) : weight;
            append_edge(&builder->directed, (mbs_edge){.source = source, .target = target}, total);
            append_edge(&builder->directed, (mbs_edge){.source = target, .target = source}, total);
            counts->repeats += is_summed;
            pair_count++;
        }
    }
    append_count_note(builder->notes, pair_count, "Undirected edges, which count both ways");
    return MBS_OK;
}

// A computed precision matrix has rounding errors in place of zeros, which would join every pair of
// nodes. An entry is compared with the geometric mean of its two diagonal entries, so units do not matter.
static mbs_status remove_rounding_errors(mbs_graph_builder *builder, uint32_t node_count, mbs_error *error) {
    mbs_edge_list *list = builder->undirected.edges.count > 0 ? &builder->undirected : &builder->directed;
    MBS_AUTO_ARENA scratch = {};
    double *scales = MBS_NEW(&scratch, double, node_count);
    if (scratch.failed || list->edges.failed || list->weights.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_edge *edges = list->edges.items;
    double *weights = list->weights.items;
    for (size_t e = 0; e < list->edges.count; e++) {
        if (edges[e].source == edges[e].target) {
            scales[edges[e].source] = sqrt(fabs(weights[e]));
        }
    }
    size_t count = 0;
    for (size_t e = 0; e < list->edges.count; e++) {
        if (fabs(weights[e]) >= ROUNDING_TOLERANCE * scales[edges[e].source] * scales[edges[e].target]) {
            edges[count] = edges[e];
            weights[count++] = weights[e];
        }
    }
    append_count_note(builder->notes, list->edges.count - count,
                      "Entries below 1e-12 of their diagonal entries, which are ignored as rounding errors");
    list->edges.count = list->weights.count = count;
    return MBS_OK;
}

static mbs_status check_direction(const mbs_graph_builder *builder, mbs_graph_file *file, mbs_error *error) {
    size_t reciprocal_count = 0, symmetric_count = 0;
    count_reciprocal_edges(&file->graph, &reciprocal_count, &symmetric_count);
    const bool is_symmetric = symmetric_count == file->graph.edge_count;
    // Both conventions are common, and the wrong one gives another blanket.
    if (builder->is_matrix && !is_symmetric) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s is an asymmetric matrix with ambiguous orientation; give --layout "
                        "source-rows if each row influences the columns, as from NetworkX or "
                        "igraph, --layout target-rows if each column influences the rows, as in "
                        "a Jacobian, or --undirected",
                        builder->path);
    }
    file->is_undirected = builder->is_matrix;
    if (!builder->is_matrix && file->graph.edge_count > 0 && (reciprocal_count == 0 || is_symmetric)) {
        g_string_append_printf(
            builder->notes,
            "%s edge has a reverse edge. The graph is read as directed; if it is not, give --undirected.\n",
            is_symmetric ? "Every" : "No");
    }
    return MBS_OK;
}

mbs_status mbs_graph_builder_finish(mbs_graph_builder *builder, mbs_graph_file *file, mbs_error *error) {
    if (builder->ids->len == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no nodes", builder->path);
    }
    sort_nodes(builder, file);
    mbs_ids_report_near_duplicates(file->names, builder->notes);
    const uint32_t node_count = g_strv_length(file->names);
    const bool has_orientation = builder->is_matrix && builder->layout != MBS_LAYOUT_AUTO;
    MBS_TRY(builder->is_matrix && !has_orientation ? remove_rounding_errors(builder, node_count, error) : MBS_OK);
    const bool has_undirected = builder->undirected.edges.count > 0 || builder->undirected.edges.failed;
    file->is_undirected =
        builder->forces_undirected || (has_undirected && builder->directed.edges.count == 0 && !has_orientation);
    edge_counts counts = {};
    MBS_TRY(has_undirected ? expand_undirected_edges(builder, node_count, &counts, error) : MBS_OK);
    MBS_TRY(merge_edges(builder, &builder->directed, node_count, &file->graph, &counts, error));
    append_count_note(builder->notes, counts.self_loops, "Self-loops, which do not affect a blanket");
    append_count_note(builder->notes, counts.zero_weights, "Edges of weight 0, which are ignored");
    append_count_note(builder->notes, counts.negative_weights, "Negative weights, which count by magnitude");
    append_count_note(builder->notes, counts.repeats,
                      builder->is_weighted ? "Repeated edges, whose weights are summed"
                                           : "Repeated edges, which count once");
    return has_undirected || has_orientation ? MBS_OK : check_direction(builder, file, error);
}
