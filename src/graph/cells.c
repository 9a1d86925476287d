// Grows a set from each locally strongest particle, always adding the particle with the most weight
// to the set. A pronounced minimum of the set's conductance is a cluster,
// and a cluster is a cell if the Markov blankets of some of its members lie within it.
#include "graph/cells.h"

#include "core/fail.h"
#include "core/sort.h"
#include "graph/graph_internal.h"
#include "graph/ranking.h"

#include <glib.h>
#include <stdlib.h>

// The factor by which conductance must exceed a minimum on both sides. In a lattice it decreases
// steadily, so a patch of crystal is not a cluster.
constexpr double MIN_PROMINENCE = 1.1;
constexpr uint32_t MIN_INTERNAL_COUNT = 2;
// A cluster with no internal particles may be the core of a cell up to this many times its size.
constexpr uint32_t MAX_CELL_TO_CORE_RATIO = 6;
// To bound the total cost, a long search that fails rules out as seeds the first
// 1 / SEED_EXCLUSION_DIVISOR of its particles.
constexpr uint32_t MIN_LONG_SEARCH_SIZE = 512;
constexpr uint32_t SEED_EXCLUSION_DIVISOR = 8;

typedef struct cell_search {
    const mbs_graph *rows[2]; // parents and children
    const mbs_blanket_config *config;
    mbs_cells *result;
    double *strength;   // per particle: the total weight of its edges
    double *attachment; // per particle: the weight of its edges to the set
    uint8_t *excluded;  // per particle: whether it is ruled out as a seed
    uint8_t *role;      // per particle: its role in the cluster being tested
    uint8_t *emitting;  // per particle: whether it influences the outside of that cluster
    uint32_t *order;    // the set, in order of addition
    uint32_t *rank;     // per particle: its index in `order`, or MBS_INVALID_INDEX
    uint32_t *heap;     // the set's neighbours, as a max-heap on attachment
    uint32_t *heap_index;
    uint32_t size, heap_size;
    double median_strength; // of the particles that have edges
} cell_search;

static bool has_priority(const cell_search *search, uint32_t a, uint32_t b) {
    if (search->attachment[a] != search->attachment[b]) {
        return search->attachment[a] > search->attachment[b];
    }
    return search->strength[a] != search->strength[b] ? search->strength[a] > search->strength[b] : a < b;
}

static void store_in_heap(const cell_search *search, uint32_t index, uint32_t particle) {
    search->heap[index] = particle;
    search->heap_index[particle] = index;
}

static void sift_up(const cell_search *search, uint32_t index, uint32_t particle) {
    for (; index > 0 && has_priority(search, particle, search->heap[(index - 1) / 2]); index = (index - 1) / 2) {
        store_in_heap(search, index, search->heap[(index - 1) / 2]);
    }
    store_in_heap(search, index, particle);
}

static uint32_t pop_heap(cell_search *search) {
    const uint32_t top = search->heap[0], last = search->heap[--search->heap_size];
    uint32_t index = 0;
    for (uint32_t child = 1; child < search->heap_size; child = 2 * index + 1) {
        child += child + 1 < search->heap_size && has_priority(search, search->heap[child + 1], search->heap[child]);
        store_in_heap(search, index, search->heap[child]);
        index = child;
    }
    sift_up(search, index, last);
    return top;
}

static void add_to_set(cell_search *search, uint32_t particle) {
    search->rank[particle] = search->size;
    search->order[search->size++] = particle;
    for (size_t direction = 0; direction < 2; direction++) {
        const mbs_graph *rows = search->rows[direction];
        for (size_t e = rows->row_offsets[particle]; e < rows->row_offsets[particle + 1]; e++) {
            const uint32_t other = rows->source[e];
            if (search->rank[other] == MBS_INVALID_INDEX) {
                const uint32_t index = search->attachment[other] > 0 ? search->heap_index[other] : search->heap_size++;
                search->attachment[other] += mbs_graph_get_weight(rows, e);
                sift_up(search, index, other);
            }
        }
    }
}

static void clear_set(cell_search *search) {
    for (; search->size > 0; search->size--) {
        search->rank[search->order[search->size - 1]] = MBS_INVALID_INDEX;
        search->attachment[search->order[search->size - 1]] = 0;
    }
    for (; search->heap_size > 0; search->heap_size--) {
        search->attachment[search->heap[search->heap_size - 1]] = 0;
    }
}

// Whether more than the tolerated fraction of a row's weight is on particles that are outside the
// first `size` of the set, or whose entry in `marks` (which may be null) equals `mark`.
static bool is_exposed(const cell_search *search, const mbs_graph *rows, uint32_t particle, uint32_t size,
                       const uint8_t *marks, uint8_t mark) {
    double total = 0, exposed = 0;
    for (size_t e = rows->row_offsets[particle]; e < rows->row_offsets[particle + 1]; e++) {
        const uint32_t other = rows->source[e];
        total += mbs_graph_get_weight(rows, e);
        if (search->rank[other] >= size || (marks != nullptr && marks[other] == mark)) {
            exposed += mbs_graph_get_weight(rows, e);
        }
    }
    return exposed > search->config->tolerance * total;
}

// Whether the co-parents or siblings that the rule includes extend outside the cluster.
static bool has_external_relatives(const cell_search *search, uint32_t particle, uint32_t size) {
    if (search->config->rule == MBS_RULE_COPARENTS) {
        return is_exposed(search, search->rows[1], particle, size, search->role, MBS_ROLE_SENSORY);
    }
    return search->config->rule == MBS_RULE_SPM &&
           is_exposed(search, search->rows[0], particle, size, search->emitting, true);
}

// Assigns roles to the first `size` particles of the set, and returns whether they are a cell.
static bool classify_cluster(const cell_search *search, uint32_t size) {
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t particle = search->order[i];
        const bool is_sensory = mbs_graph_has_flag(search->rows[0], particle, MBS_PARTICLE_STIMULATED) ||
                                is_exposed(search, search->rows[0], particle, size, nullptr, 0);
        search->role[particle] = is_sensory ? MBS_ROLE_SENSORY : MBS_ROLE_ACTIVE;
        search->emitting[particle] = is_exposed(search, search->rows[1], particle, size, nullptr, 0);
    }
    uint32_t internal_count = 0;
    double internal_strength = 0;
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t particle = search->order[i];
        if (search->role[particle] == MBS_ROLE_ACTIVE && !search->emitting[particle] &&
            !has_external_relatives(search, particle, size)) {
            search->role[particle] = MBS_ROLE_INTERNAL;
            internal_count++;
            internal_strength += search->strength[particle];
        }
    }
    // The medium between cells is also bounded by a narrow cut, but it is weakly coupled.
    return internal_count >= MIN_INTERNAL_COUNT && internal_count < size &&
           internal_strength >= search->median_strength * internal_count;
}

// Whether the first `size` particles of the set are a cell's core, and not a cluster beside a cell.
static bool is_mostly_internal(const cell_search *search, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++) {
        count += search->role[search->order[i]] == MBS_ROLE_INTERNAL;
    }
    return 2 * count >= size;
}

// Returns the size of the cell that the set starts with, or 0 if there is none.
static uint32_t grow_cell(cell_search *search, uint32_t seed) {
    double cut = search->strength[seed], volume = cut, extremum = 1;
    uint32_t max_size = MIN(MBS_MAX_CELL_SIZE, search->result->particle_count / 2);
    uint32_t minimum_size = 0; // minimum_size is 0 while conductance rises
    uint32_t core_size = 0;    // of the last cluster that was not a cell
    // A blanket lowers its core's conductance, whereas the medium around a bare cluster raises it.
    double core_conductance = 1;
    bool overlaps = search->result->cell[seed] != MBS_INVALID_INDEX;
    add_to_set(search, seed);
    while (search->heap_size > 0 && search->size < 2 * max_size) {
        const uint32_t particle = pop_heap(search);
        overlaps |= search->result->cell[particle] != MBS_INVALID_INDEX;
        cut += search->strength[particle] - 2 * search->attachment[particle];
        volume += search->strength[particle];
        add_to_set(search, particle);
        const double conductance = cut / volume;
        if (conductance * (minimum_size > 0 ? 1 : MIN_PROMINENCE) < extremum) {
            if (overlaps || search->size > max_size) {
                break;
            }
            minimum_size = search->size;
            extremum = conductance;
        } else if (minimum_size == 0) {
            extremum = MAX(extremum, conductance);
        } else if (conductance > MIN_PROMINENCE * extremum) {
            if (extremum < core_conductance && classify_cluster(search, minimum_size) &&
                is_mostly_internal(search, core_size)) {
                return minimum_size;
            }
            core_size = minimum_size;
            core_conductance = MIN(core_conductance, extremum);
            max_size = MIN(max_size, MAX_CELL_TO_CORE_RATIO * MAX(minimum_size, 16U));
            minimum_size = 0;
            extremum = conductance;
        }
    }
    return 0;
}

// A search that starts outside a cell includes its path there, so it is repeated from the inside.
static uint32_t grow_centred_cell(cell_search *search, uint32_t seed) {
    const uint32_t size = grow_cell(search, seed);
    if (size == 0 || search->role[seed] == MBS_ROLE_INTERNAL) {
        return size;
    }
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t particle = search->order[i];
        if (search->role[particle] == MBS_ROLE_INTERNAL &&
            (search->role[seed] != MBS_ROLE_INTERNAL || search->strength[particle] > search->strength[seed])) {
            seed = particle;
        }
    }
    clear_set(search);
    return grow_cell(search, seed);
}

static bool is_seed(const cell_search *search, uint32_t particle) {
    for (size_t direction = 0; direction < 2; direction++) {
        const mbs_graph *rows = search->rows[direction];
        for (size_t e = rows->row_offsets[particle]; e < rows->row_offsets[particle + 1]; e++) {
            if (!search->excluded[rows->source[e]] && search->strength[rows->source[e]] > search->strength[particle]) {
                return false;
            }
        }
    }
    return true;
}

// Writes the size of each cell found to `sizes`.
static mbs_status search_from_seeds(cell_search *search, double *sizes, mbs_error *error) {
    mbs_cells *result = search->result;
    mbs_ranking seeds;
    MBS_TRY(mbs_rank_scores(search->strength, result->particle_count, result->particle_count, &seeds, error));
    search->median_strength = seeds.count > 0 ? search->strength[seeds.indices[seeds.count / 2]] : 0;
    for (uint32_t s = 0; s < seeds.count && search->strength[seeds.indices[s]] >= search->median_strength; s++) {
        const uint32_t seed = seeds.indices[s];
        if (search->excluded[seed] || !is_seed(search, seed)) {
            continue;
        }
        const uint32_t size = grow_centred_cell(search, seed);
        const uint32_t excluded_count = search->size < MIN_LONG_SEARCH_SIZE ? 1 : search->size / SEED_EXCLUSION_DIVISOR;
        for (uint32_t i = 0; i < (size > 0 ? size : excluded_count); i++) {
            search->excluded[search->order[i]] = true;
        }
        for (uint32_t i = 0; i < size; i++) {
            result->cell[search->order[i]] = result->cell_count;
            result->role[search->order[i]] = search->role[search->order[i]];
        }
        if (size > 0) {
            sizes[result->cell_count++] = size;
        }
        clear_set(search);
    }
    free(seeds.indices);
    return MBS_OK;
}

// Renumbers the cells by size and lists their members. `scratch` has two elements per particle.
static mbs_status index_cells(mbs_cells *cells, const double *sizes, uint32_t *scratch, mbs_error *error) {
    const size_t key_count = MBS_ROLE_COUNT * ((size_t)cells->cell_count + 1);
    cells->role_offsets = MBS_NEW(&cells->arena, uint32_t, key_count + 1);
    if (cells->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    uint32_t *new_index = scratch, *keys = scratch + cells->particle_count;
    mbs_ranking ranking;
    MBS_TRY(mbs_rank_scores(sizes, cells->cell_count, cells->cell_count, &ranking, error));
    for (uint32_t i = 0; i < ranking.count; i++) {
        new_index[ranking.indices[i]] = i;
    }
    free(ranking.indices);
    for (uint32_t i = 0; i < cells->particle_count; i++) {
        cells->cell[i] = cells->cell[i] == MBS_INVALID_INDEX ? cells->cell_count : new_index[cells->cell[i]];
        keys[i] = MBS_ROLE_COUNT * cells->cell[i] + cells->role[i];
    }
    mbs_counting_sort(keys, cells->particle_count, cells->role_offsets, key_count, cells->members);
    return MBS_OK;
}

static mbs_status find_cells(const mbs_graph *graph, const mbs_blanket_config *config, mbs_cells *cells,
                             mbs_error *error) {
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph reversed = {};
    MBS_TRY(mbs_graph_reverse(graph, &reversed, error));
    const size_t count = graph->particle_count;
    MBS_AUTO_ARENA arena = {};
    cell_search search = {.rows = {graph, &reversed},
                          .config = config,
                          .result = cells,
                          .strength = MBS_NEW(&arena, double, count),
                          .attachment = MBS_NEW(&arena, double, count),
                          .excluded = MBS_NEW(&arena, uint8_t, count),
                          .role = MBS_NEW(&arena, uint8_t, count),
                          .emitting = MBS_NEW(&arena, uint8_t, count),
                          .order = MBS_NEW(&arena, uint32_t, 2 * count),
                          .rank = MBS_NEW(&arena, uint32_t, count),
                          .heap = MBS_NEW(&arena, uint32_t, count),
                          .heap_index = MBS_NEW(&arena, uint32_t, count)};
    double *sizes = MBS_NEW(&arena, double, count);
    cells->cell = MBS_NEW(&cells->arena, uint32_t, count);
    cells->role = MBS_NEW(&cells->arena, uint8_t, count);
    cells->members = MBS_NEW(&cells->arena, uint32_t, count);
    if (arena.failed || cells->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        cells->cell[i] = search.rank[i] = MBS_INVALID_INDEX;
        cells->role[i] = MBS_ROLE_EXTERNAL;
        for (size_t e = graph->row_offsets[i]; e < graph->row_offsets[i + 1]; e++) {
            search.strength[i] += mbs_graph_get_weight(graph, e);
            search.strength[graph->source[e]] += mbs_graph_get_weight(graph, e);
        }
    }
    MBS_TRY(search_from_seeds(&search, sizes, error));
    return index_cells(cells, sizes, search.order, error);
}

mbs_status mbs_cells_find(const mbs_graph *graph, const mbs_blanket_config *config, mbs_cells *cells,
                          mbs_error *error) {
    *cells = (mbs_cells){.particle_count = graph->particle_count};
    const mbs_status status = find_cells(graph, config, cells, error);
    if (status != MBS_OK) {
        mbs_cells_free(cells);
    }
    return status;
}

static mbs_status create_frequency_graph(const mbs_history *history, size_t end, size_t window, mbs_graph *graph,
                                         mbs_error *error) {
    MBS_TRY(mbs_graph_create_from_history(history, end, window, graph, error));
    graph->weight = calloc(graph->edge_count + 1, sizeof *graph->weight);
    if (graph->weight == nullptr) {
        mbs_graph_free(graph);
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t index = end - MIN(end, window); index < end; index++) {
        const mbs_frame *frame = mbs_history_get_frame(history, index);
        size_t position = 0; // A frame's edges are a subsequence of the graph's.
        for (size_t e = 0; e < frame->edge_count; e++) {
            position = MAX(position, graph->row_offsets[frame->edges[e].target]);
            while (graph->source[position] != frame->edges[e].source) {
                position++;
            }
            graph->weight[position]++;
        }
    }
    return MBS_OK;
}

mbs_status mbs_graph_create_for_method(const mbs_history *history, size_t end, const mbs_blanket_config *config,
                                       mbs_graph *graph, mbs_error *error) {
    return config->method == MBS_METHOD_CELLS
               ? create_frequency_graph(history, end, (size_t)config->window, graph, error)
               : mbs_graph_create_from_history(history, end, (size_t)config->window, graph, error);
}

mbs_status mbs_cells_find_in_history(const mbs_history *history, size_t end, const mbs_blanket_config *config,
                                     mbs_cells *cells, mbs_error *error) {
    *cells = (mbs_cells){};
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph graph = {};
    MBS_TRY(create_frequency_graph(history, end, (size_t)config->window, &graph, error));
    return mbs_cells_find(&graph, config, cells, error);
}

void mbs_cells_free(mbs_cells *cells) {
    mbs_arena_free(&cells->arena);
    *cells = (mbs_cells){};
}
