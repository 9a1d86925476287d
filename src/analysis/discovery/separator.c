#include "analysis/discovery/separator.h"

#include "core/arena.h"
#include "core/fail.h"
#include "numerics/statistics.h"

constexpr size_t MAX_SEED_COUNT = 32;
constexpr size_t SWAPS_PER_EDGE = 10;

typedef enum node_side : uint8_t { SIDE_BLANKET, SIDE_NEAR, SIDE_FAR } node_side;

// A sweep adds nodes to a near set one at a time. The far side is whatever is neither in nor joined
// to that set, and the near side is whatever is neither in nor joined to the far side.
typedef struct separator_search {
    size_t size;
    uint8_t *joined;     // the symmetric blanket relation, with a unit diagonal
    int16_t *degrees;    // row sums of `joined`
    int16_t *far_counts; // per node, the far nodes that it is joined to
    uint8_t *is_far, *best_sides;
    size_t far_count;
    double best_score;
} separator_search;

static void merge_row(uint8_t *restrict destination, const uint8_t *restrict source, size_t size) {
#pragma omp simd
    for (size_t k = 0; k < size; k++) {
        destination[k] |= source[k];
    }
}

static void build_blanket_relation(const uint8_t *adjacency, size_t size, mbs_blanket_rule rule, uint8_t *joined,
                                   uint8_t *group) {
    for (size_t i = 0; i < size; i++) {
        // The node's parents are joined to each other, or its children under SPM's rule.
        for (size_t j = 0; j < size; j++) {
            group[j] = rule == MBS_RULE_SPM ? adjacency[j * size + i] : adjacency[i * size + j];
            joined[i * size + j] |= adjacency[i * size + j] | adjacency[j * size + i] | (i == j);
        }
        for (size_t j = 0; j < size && rule != MBS_RULE_NEIGHBOURS; j++) {
            if (group[j]) {
                merge_row(joined + j * size, group, size);
            }
        }
    }
}

// Lists the components consecutively in `queue`. Returns the largest one, and its size in `count`.
static const uint32_t *find_largest_component(const uint8_t *joined, uint32_t size, uint32_t *queue, bool *is_visited,
                                              size_t *count) {
    const uint32_t *largest = queue;
    size_t end = 0;
    *count = 0;
    for (uint32_t root = 0; root < size; root++) {
        const size_t start = end;
        if (!is_visited[root]) {
            is_visited[root] = true;
            queue[end++] = root;
        }
        for (size_t head = start; head < end; head++) {
            for (uint32_t j = 0; j < size; j++) {
                if (joined[(size_t)queue[head] * size + j] && !is_visited[j]) {
                    is_visited[j] = true;
                    queue[end++] = j;
                }
            }
        }
        if (end - start > *count) {
            *count = end - start;
            largest = queue + start;
        }
    }
    return largest;
}

static void start_sweep(separator_search *search) {
    memcpy(search->far_counts, search->degrees, search->size * sizeof *search->degrees);
    memset(search->is_far, 1, search->size);
    search->far_count = search->size;
}

static void add_node(separator_search *search, size_t node) {
    const size_t size = search->size;
    int16_t *restrict far_counts = search->far_counts;
    for (size_t j = 0; far_counts[node] > 0; j++) {
        if (search->joined[node * size + j] & search->is_far[j]) {
            search->is_far[j] = 0;
            search->far_count--;
            const uint8_t *restrict row = search->joined + j * size;
#pragma omp simd
            for (size_t k = 0; k < size; k++) {
                far_counts[k] = (int16_t)(far_counts[k] - row[k]);
            }
        }
    }
    size_t near_count = 0;
    for (size_t j = 0; j < size; j++) {
        near_count += far_counts[j] == 0;
    }
    if (search->far_count == 0) {
        return;
    }
    const double score = (double)(size - near_count - search->far_count) / (double)(near_count * search->far_count);
    if (score < search->best_score) {
        search->best_score = score;
        for (size_t j = 0; j < size; j++) {
            search->best_sides[j] = search->is_far[j] ? SIDE_FAR : far_counts[j] == 0 ? SIDE_NEAR : SIDE_BLANKET;
        }
    }
}

// Continues a sweep with whichever blanket node is joined to the fewest far nodes.
static void grow_greedily(separator_search *search) {
    while (search->far_count > 0) {
        size_t best = 0;
        int best_count = INT16_MAX;
        for (size_t j = 0; j < search->size; j++) {
            if (!search->is_far[j] && search->far_counts[j] > 0 && search->far_counts[j] < best_count) {
                best_count = search->far_counts[j];
                best = j;
            }
        }
        add_node(search, best);
    }
}

// Sweeps from both ends of the normalised Laplacian's Fiedler vector.
static mbs_status sweep_fiedler_order(separator_search *search, mbs_arena *arena, mbs_error *error) {
    const size_t size = search->size;
    double *matrix = MBS_NEW(arena, double, (size * size));
    double *eigenvalues = MBS_NEW(arena, double, size);
    double *factors = MBS_NEW(arena, double, size);
    double *vectors = MBS_NEW(arena, double, 2 * size);
    size_t *order = MBS_NEW(arena, size_t, size);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < size; i++) {
        factors[i] = 1 / sqrt(search->degrees[i] - 1);
        for (size_t j = 0; j < i; j++) {
            matrix[j * size + i] = search->joined[i * size + j] * factors[i] * factors[j];
        }
    }
    MBS_TRY(mbs_matrix_find_largest_eigenpairs(mbs_view_column_major(matrix, size, size, size), eigenvalues,
                                               mbs_view_column_major(vectors, size, 2, size), error));
    for (size_t i = 0; i < size; i++) {
        vectors[i] *= factors[i];
    }
    mbs_sort_indices(order, vectors, size);
    for (int direction = 0; direction < 2; direction++) {
        start_sweep(search);
        for (size_t i = 0; search->far_count > 0; i++) {
            add_node(search, order[direction == 0 ? i : size - 1 - i]);
        }
    }
    return MBS_OK;
}

// Grows each side of the best partition until
// the score stops falling.
static void refine_partition(separator_search *search, uint8_t *sides) {
    for (double previous_score = INFINITY; search->best_score < previous_score;) {
        previous_score = search->best_score;
        memcpy(sides, search->best_sides, search->size);
        for (node_side side = SIDE_NEAR; side <= SIDE_FAR; side++) {
            start_sweep(search);
            for (size_t j = 0; j < search->size; j++) {
                if (sides[j] == side) {
                    add_node(search, j);
                }
            }
            grow_greedily(search);
        }
    }
}

static void list_smaller_side(const separator_search *search, const uint32_t *members, mbs_separator *separator) {
    size_t counts[3] = {};
    node_side first_side = SIDE_BLANKET;
    for (size_t i = 0; i < search->size; i++) {
        counts[search->best_sides[i]]++;
        first_side = first_side == SIDE_BLANKET ? search->best_sides[i] : first_side;
    }
    const node_side side = counts[SIDE_NEAR] == counts[SIDE_FAR]  ? first_side
                           : counts[SIDE_NEAR] < counts[SIDE_FAR] ? SIDE_NEAR
                                                                  : SIDE_FAR;
    for (size_t i = 0; i < search->size; i++) {
        if (search->best_sides[i] == side) {
            separator->internal[separator->internal_count++] = members[i];
        }
    }
}

mbs_status mbs_find_separator(const uint8_t *adjacency, uint32_t node_count, mbs_blanket_rule rule,
                              mbs_separator *separator, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    uint8_t *joined = MBS_NEW(&arena, uint8_t, ((size_t)node_count * node_count));
    uint8_t *scratch = MBS_NEW(&arena, uint8_t, node_count);
    uint32_t *queue = MBS_NEW(&arena, uint32_t, node_count);
    bool *is_visited = MBS_NEW(&arena, bool, node_count);
    separator_search search = {.joined = MBS_NEW(&arena, uint8_t, ((size_t)node_count * node_count)),
                               .degrees = MBS_NEW(&arena, int16_t, node_count),
                               .far_counts = MBS_NEW(&arena, int16_t, node_count),
                               .is_far = MBS_NEW(&arena, uint8_t, node_count),
                               .best_sides = MBS_NEW(&arena, uint8_t, node_count),
                               .best_score = INFINITY};
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    *separator = (mbs_separator){INFINITY, 0, separator->internal};
    build_blanket_relation(adjacency, node_count, rule, joined, scratch);
    const uint32_t *members = find_largest_component(joined, node_count, queue, is_visited, &search.size);
    const size_t size = search.size;
    if (size < 3) {
        return MBS_OK;
    }
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            search.joined[i * size + j] = joined[(size_t)members[i] * node_count + members[j]];
            search.degrees[i] = (int16_t)(search.degrees[i] + search.joined[i * size + j]);
        }
    }
    MBS_TRY(sweep_fiedler_order(&search, &arena, error));
    for (size_t seed = 0; seed < size; seed += (size + MAX_SEED_COUNT - 1) / MAX_SEED_COUNT) {
        start_sweep(&search);
        add_node(&search, seed);
        grow_greedily(&search);
    }
    refine_partition(&search, scratch);
    separator->score = search.best_score;
    if (isfinite(search.best_score)) {
        list_smaller_side(&search, members, separator);
    }
    return MBS_OK;
}

static void set_edge(uint8_t *adjacency, size_t size, mbs_edge edge, bool is_reciprocal, uint8_t value) {
    adjacency[edge.target * size + edge.source] = value;
    adjacency[edge.source * size + edge.target] = is_reciprocal ? value : 0;
}

static bool can_add_edge(const uint8_t *adjacency, size_t size, mbs_edge edge) {
    return edge.source != edge.target && !adjacency[edge.target * size + edge.source] &&
           !adjacency[edge.source * size + edge.target];
}

mbs_status mbs_rewire_graph(uint8_t *adjacency, uint32_t node_count, mbs_random *random, mbs_error *error) {
    const size_t size = node_count;
    uint32_t edge_count = 0;
    for (size_t k = 0; k < size * size; k++) {
        edge_count += adjacency[k];
    }
    MBS_AUTO_ARENA arena = {};
    // One-way edges, then reciprocal pairs.
    mbs_edge *lists[2] = {MBS_NEW(&arena, mbs_edge, edge_count), MBS_NEW(&arena, mbs_edge, edge_count)};
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    uint32_t counts[2] = {};
    for (uint32_t target = 0; target < node_count; target++) {
        for (uint32_t source = 0; source < node_count; source++) {
            const uint8_t is_reciprocal = adjacency[source * size + target];
            if (adjacency[target * size + source] && (!is_reciprocal || source < target)) {
                lists[is_reciprocal][counts[is_reciprocal]++] = (mbs_edge){source, target};
            }
        }
    }
    for (size_t attempt = 0; attempt < SWAPS_PER_EDGE * edge_count; attempt++) {
        const bool is_reciprocal = mbs_random_next_below(random, counts[0] + counts[1]) >= counts[0];
        mbs_edge *first = &lists[is_reciprocal][mbs_random_next_below(random, counts[is_reciprocal])];
        mbs_edge *second = &lists[is_reciprocal][mbs_random_next_below(random, counts[is_reciprocal])];
        if (is_reciprocal && mbs_random_next_below(random, 2) == 0) {
            *second = (mbs_edge){second->target, second->source};
        }
        const mbs_edge swapped[] = {{first->source, second->target}, {second->source, first->target}};
        if (can_add_edge(adjacency, size, swapped[0]) && can_add_edge(adjacency, size, swapped[1])) {
            set_edge(adjacency, size, *first, is_reciprocal, 0);
            set_edge(adjacency, size, *second, is_reciprocal, 0);
            set_edge(adjacency, size, *first = swapped[0], is_reciprocal, 1);
            set_edge(adjacency, size, *second = swapped[1], is_reciprocal, 1);
        }
    }
    return MBS_OK;
}
