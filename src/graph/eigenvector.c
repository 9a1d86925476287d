// Connected components are solved separately, because the eigenvectors of components with equal or
// nearly equal eigenvalues would otherwise mix.
#include "graph/eigenvector.h"

#include "core/arena.h"
#include "core/fail.h"
#include "graph/blanket_matrix.h"
#include "graph/graph_internal.h"

// Entries below this fraction of the largest are too close to the solver's absolute error to rank.
constexpr double TAIL_THRESHOLD = 1e-5;
constexpr int MAX_TAIL_ITERATIONS = 256;

typedef struct workspace {
    mbs_blanket_rule rule;
    uint32_t *root;    // union-find parent; a root is its component's lowest index
    uint32_t *next;    // next higher index in the same component
    uint32_t *members; // of one component
    uint32_t *scratch;
    double *row_sum, *temporary;
} workspace;

static uint32_t find_root(uint32_t *root, uint32_t particle) {
    while (root[particle] != particle) {
        particle = root[particle] = root[root[particle]];
    }
    return particle;
}

static void find_components(const mbs_graph *graph, const workspace *work) {
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        work->root[i] = i;
        work->next[i] = MBS_INVALID_INDEX;
    }
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const uint32_t a = find_root(work->root, target);
            const uint32_t b = find_root(work->root, graph->source[e]);
            work->root[a > b ? a : b] = a > b ? b : a;
        }
    }
    for (uint32_t i = graph->particle_count; i-- > 0;) {
        const uint32_t root = find_root(work->root, i);
        if (root != i) {
            work->next[i] = work->next[root];
            work->next[root] = i;
        }
    }
}

// Solves the component of `root` if its eigenvalue could exceed `best`, and replaces `best` if it
// does.
static mbs_status solve_component(const mbs_graph *graph, const workspace *work, uint32_t root, double *vector,
                                  uint32_t *best_root, mbs_eigenvalue *best, mbs_error *error) {
    uint32_t count = 0;
    double max_row_sum = 0;
    for (uint32_t i = root; i != MBS_INVALID_INDEX; i = work->next[i]) {
        work->members[count++] = i;
        max_row_sum = fmax(max_row_sum, work->row_sum[i]);
    }
    if (max_row_sum <= best->value * (1 - MBS_TIE_TOLERANCE)) {
        return MBS_OK;
    }
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph component = {};
    MBS_TRY(mbs_graph_restrict(graph, work->members, count, work->scratch, &component, error));
    mbs_eigenvalue candidate;
    MBS_TRY(mbs_lanczos_solve(&component, work->rule, max_row_sum, work->temporary, &candidate, error));
    if (candidate.value <= best->value * (1 + MBS_TIE_TOLERANCE)) {
        best->tied |= candidate.value > best->value * (1 - MBS_TIE_TOLERANCE);
        return MBS_OK;
    }
    for (uint32_t i = *best_root; i != MBS_INVALID_INDEX; i = work->next[i]) {
        vector[i] = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        vector[work->members[i]] = fmax(work->temporary[i], 0);
    }
    *best = candidate;
    *best_root = root;
    return MBS_OK;
}

// The eigenvector can decay steeply. If entries below TAIL_THRESHOLD must be ranked, recomputes
// them by iterating x = Bx / eigenvalue, whose terms are positive and so retain relative precision.
static void refine_tail(const mbs_graph *graph, const workspace *work, uint32_t requested_count, double eigenvalue,
                        double *vector) {
    double largest = 0;
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        largest = fmax(largest, vector[i]);
    }
    uint32_t tail_count = 0;
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (vector[i] < TAIL_THRESHOLD * largest) {
            work->members[tail_count++] = i;
        }
    }
    if (graph->particle_count - tail_count >= requested_count) {
        return;
    }
    for (uint32_t i = 0; i < tail_count; i++) {
        vector[work->members[i]] = 0;
    }
    bool is_changing = true;
    for (int iteration = 0; is_changing && iteration < MAX_TAIL_ITERATIONS; iteration++) {
        mbs_blanket_matrix_multiply(graph, work->rule, vector, work->temporary);
        is_changing = false;
        for (uint32_t i = 0; i < tail_count; i++) {
            const uint32_t particle = work->members[i];
            const double entry = work->temporary[particle] / eigenvalue;
            is_changing |= entry > vector[particle] * (1 + MBS_TIE_TOLERANCE);
            vector[particle] = entry;
        }
    }
}

mbs_status mbs_find_principal_eigenvector(const mbs_graph *graph, mbs_blanket_rule rule, uint32_t requested_count,
                                          double *vector, mbs_eigenvalue *eigenvalue, mbs_error *error) {
    *eigenvalue = (mbs_eigenvalue){};
    MBS_AUTO_ARENA arena = {};
    const workspace work = {
        .rule = rule,
        .root = MBS_NEW(&arena, uint32_t, graph->particle_count),
        .next = MBS_NEW(&arena, uint32_t, graph->particle_count),
        .members = MBS_NEW(&arena, uint32_t, graph->particle_count),
        .scratch = MBS_NEW(&arena, uint32_t, graph->particle_count),
        .row_sum = MBS_NEW(&arena, double, graph->particle_count),
        .temporary = MBS_NEW(&arena, double, graph->particle_count),
    };
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        work.temporary[i] = 1;
        vector[i] = 0;
    }
    mbs_blanket_matrix_multiply(graph, rule, work.temporary, work.row_sum);
    find_components(graph, &work);
    uint32_t best_root = MBS_INVALID_INDEX;
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (work.root[i] == i) {
            MBS_TRY(solve_component(graph, &work, i, vector, &best_root, eigenvalue, error));
        }
    }
    refine_tail(graph, &work, requested_count, eigenvalue->value, vector);
    return MBS_OK;
}
