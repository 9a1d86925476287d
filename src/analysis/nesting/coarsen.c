#include "analysis/nesting/coarsen.h"

#include "core/arena.h"
#include "core/fail.h"
#include "engine/batch.h"
#include "graph/graph_internal.h"
#include "numerics/linear_algebra.h"

#include <string.h>

typedef struct coarsening_context {
    const mbs_level_system *fine;
    const mbs_creatures *creatures;
    const mbs_nesting_config *config;
    mbs_level_system *coarse;
    uint32_t *offset;       // of each unit's states within its group's blanket states
    double *loading;        // one matrix per unit, from its group's modes to its states
    double *half_projected; // workspace of one block
} coarsening_context;

static double *get_block(double *blocks, size_t index, size_t rows, size_t columns) {
    return blocks + index * rows * columns;
}

static mbs_matrix view_block(double *blocks, size_t index, size_t rows, size_t columns) {
    return mbs_view_matrix(get_block(blocks, index, rows, columns), rows, columns);
}

static uint32_t count_unit_blanket_states(const mbs_level_system *system, const mbs_creatures *creatures,
                                          uint32_t unit) {
    return creatures->role[unit] != MBS_ROLE_INTERNAL ? system->jacobian.state_counts[unit] : 0;
}

static size_t count_group_blanket_states(const mbs_level_system *system, const mbs_creatures *creatures,
                                         uint32_t group) {
    size_t size = 0;
    for (uint32_t i = creatures->group_offsets[group]; i < creatures->group_offsets[group + 1]; i++) {
        size += count_unit_blanket_states(system, creatures, creatures->members[i]);
    }
    return size;
}

bool mbs_can_coarsen_system(const mbs_level_system *system, const mbs_creatures *creatures) {
    for (uint32_t group = 0; system->jacobian.width > 0 && group < creatures->group_count; group++) {
        if (count_group_blanket_states(system, creatures, group) > MBS_MAX_BLANKET_STATES) {
            return false;
        }
    }
    return true;
}

static void copy_block(const coarsening_context *context, const double *block, uint32_t target, uint32_t source,
                       double *matrix, size_t size) {
    const size_t width = context->fine->jacobian.width;
    for (size_t a = 0; a < count_unit_blanket_states(context->fine, context->creatures, target); a++) {
        for (size_t b = 0; b < count_unit_blanket_states(context->fine, context->creatures, source); b++) {
            matrix[context->offset[target] + a + size * (context->offset[source] + b)] = block[a * width + b];
        }
    }
}

// Writes the Jacobian of a group's blanket states, in column-major order.
static void assemble_blanket_jacobian(const coarsening_context *context, uint32_t group, double *matrix) {
    const mbs_creatures *creatures = context->creatures;
    const mbs_graph *graph = &context->fine->graph;
    const mbs_jacobian *jacobian = &context->fine->jacobian;
    const size_t width = jacobian->width;
    uint32_t size = 0;
    for (uint32_t i = creatures->group_offsets[group]; i < creatures->group_offsets[group + 1]; i++) {
        context->offset[creatures->members[i]] = size;
        size += count_unit_blanket_states(context->fine, creatures, creatures->members[i]);
    }
    for (uint32_t i = creatures->group_offsets[group]; i < creatures->group_offsets[group + 1]; i++) {
        const uint32_t unit = creatures->members[i];
        copy_block(context, get_block(jacobian->diagonal, unit, width, width), unit, unit, matrix, size);
        for (size_t e = graph->row_offsets[unit]; e < graph->row_offsets[unit + 1]; e++) {
            if (creatures->group[graph->source[e]] == group) {
                copy_block(context, get_block(jacobian->coupling, e, width, width), unit, graph->source[e], matrix,
                           size);
            }
        }
    }
}

static void store_modes(const coarsening_context *context, uint32_t group, const double *matrix, const double *basis,
                        size_t size) {
    const mbs_creatures *creatures = context->creatures;
    const mbs_jacobian *coarse = &context->coarse->jacobian;
    double *diagonal = get_block(coarse->diagonal, group, coarse->width, coarse->width);
    for (size_t mode = 0; mode < coarse->state_counts[group]; mode++) {
        for (size_t a = 0; a < coarse->state_counts[group]; a++) {
            diagonal[a * coarse->width + mode] = matrix[a + size * mode];
        }
        for (uint32_t i = creatures->group_offsets[group]; i < creatures->group_offsets[group + 1]; i++) {
            const uint32_t unit = creatures->members[i];
            double *loading = get_block(context->loading, unit, context->fine->jacobian.width, coarse->width);
            for (size_t a = 0; a < count_unit_blanket_states(context->fine, creatures, unit); a++) {
                loading[a * coarse->width + mode] = basis[context->offset[unit] + a + size * mode];
            }
        }
    }
}

static void select_slowest_modes(const mbs_nesting_config *config, const double *real, int size, int *selected) {
    // Friction gives many modes a rate exactly at the default limit; the margin excludes all of
    // them.
    const double min_rate = -config->decay * (1 - 1e-6);
    for (int32_t selected_count = 0; selected_count < config->modes; selected_count++) {
        int slowest = -1;
        for (int i = 0; i < size; i++) {
            if (!selected[i] && real[i] > (slowest < 0 ? min_rate : real[slowest])) {
                slowest = i;
            }
        }
        if (slowest >= 0) {
            selected[slowest] = 1;
        }
    }
}

// Reduces group task->index to its slowest modes whose decay rates are below config->decay: at most
// config->modes, or one more to complete a conjugate pair. Schur vectors replace eigenvectors: they
// span the same modes but are real and orthonormal, so the norms of the next level's blocks do not
// depend on an arbitrary scaling.
static mbs_status reduce_group(void *argument, mbs_batch_task *task, mbs_error *error) {
    const coarsening_context *context = argument;
    const uint32_t group = (uint32_t)task->index;
    const size_t size = count_group_blanket_states(context->fine, context->creatures, group);
    uint32_t *mode_count = &context->coarse->jacobian.state_counts[group];
    *mode_count = 0;
    if (size == 0) {
        return MBS_OK;
    }
    MBS_AUTO_ARENA arena = {};
    const mbs_schur schur = {
        .form = mbs_view_column_major(MBS_NEW(&arena, double, size *size), size, size, size),
        .basis = MBS_NEW(&arena, double, size *size),
        .real = MBS_NEW(&arena, double, size),
        .imaginary = MBS_NEW(&arena, double, size),
    };
    int *selected = MBS_NEW(&arena, int, size);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    assemble_blanket_jacobian(context, group, schur.form.values);
    MBS_TRY(mbs_schur_decompose(&schur, error));
    select_slowest_modes(context->config, schur.real, (int)size, selected);
    MBS_TRY(mbs_schur_reorder(&schur, selected, mode_count, error));
    store_modes(context, group, schur.form.values, schur.basis, size);
    return MBS_OK;
}

// Projects a fine edge's block onto the two groups' modes, and adds it to the coarse edge's block.
static void project_edge(const coarsening_context *context, size_t edge, uint32_t target, size_t coarse_edge) {
    const uint32_t rows = context->fine->jacobian.width;
    const uint32_t modes = context->coarse->jacobian.width;
    const mbs_matrix product = mbs_view_matrix(context->half_projected, rows, modes);
    mbs_matrix_multiply(1, view_block(context->fine->jacobian.coupling, edge, rows, rows),
                        view_block(context->loading, context->fine->graph.source[edge], rows, modes), 0, product);
    mbs_matrix_multiply(1, mbs_view_transpose(view_block(context->loading, target, rows, modes)), product, 1,
                        view_block(context->coarse->jacobian.coupling, coarse_edge, modes, modes));
}

// Sums the blocks of the edges between groups, or their weights if there is no Jacobian.
static void sum_couplings(const coarsening_context *context) {
    const mbs_graph *graph = &context->fine->graph;
    const uint32_t *group = context->creatures->group;
    mbs_graph *coarse = &context->coarse->graph;
    memset(coarse->weight, 0, coarse->edge_count * sizeof *coarse->weight);
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const size_t coarse_edge = mbs_graph_find_edge(coarse, group[graph->source[e]], group[target]);
            if (coarse_edge != SIZE_MAX && context->fine->jacobian.width > 0) {
                project_edge(context, e, target, coarse_edge);
            } else if (coarse_edge != SIZE_MAX) {
                coarse->weight[coarse_edge] += mbs_graph_get_weight(graph, e);
            }
        }
    }
}

// Sets each weight to the norm of its block, and removes edges below `threshold`.
static void prune_edges(mbs_level_system *system, double threshold) {
    mbs_graph *graph = &system->graph;
    const size_t block_size = (size_t)system->jacobian.width * system->jacobian.width;
    size_t retained_count = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        const size_t start = graph->row_offsets[target];
        graph->row_offsets[target] = retained_count;
        for (size_t e = start; e < graph->row_offsets[target + 1]; e++) {
            const double *block = system->jacobian.coupling + e * block_size;
            const double norm = mbs_vector_compute_norm(block, block_size);
            if (norm >= threshold) {
                memmove(system->jacobian.coupling + retained_count * block_size, block, block_size * sizeof *block);
                graph->source[retained_count] = graph->source[e];
                graph->weight[retained_count++] = norm;
            }
        }
    }
    graph->row_offsets[graph->particle_count] = graph->edge_count = retained_count;
}

static mbs_status create_coarse_graph(const mbs_graph *graph, const mbs_creatures *creatures, mbs_graph *coarse,
                                      mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    mbs_edge *edges = MBS_NEW(&arena, mbs_edge, graph->edge_count);
    double *ones = MBS_NEW(&arena, double, graph->edge_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            edges[e] = (mbs_edge){creatures->group[graph->source[e]], creatures->group[target]};
            ones[e] = 1;
        }
    }
    return mbs_graph_create(creatures->group_count, edges, ones, graph->edge_count, coarse, error);
}

mbs_status mbs_coarsen_system(const mbs_level_system *fine, const mbs_creatures *creatures,
                              const mbs_nesting_config *config, const mbs_progress *progress, mbs_level_system *coarse,
                              mbs_error *error) {
    *coarse = (mbs_level_system){};
    MBS_TRY(create_coarse_graph(&fine->graph, creatures, &coarse->graph, error));
    coarsening_context context = {fine, creatures, config, coarse};
    const size_t width = fine->jacobian.width;
    if (width == 0) {
        sum_couplings(&context);
        return MBS_OK;
    }
    const uint32_t modes = (uint32_t)config->modes + 1;
    MBS_TRY(mbs_jacobian_create(&coarse->graph, modes, &coarse->jacobian, error));
    MBS_AUTO_ARENA arena = {};
    context.offset = MBS_NEW(&arena, uint32_t, creatures->particle_count);
    context.loading = MBS_NEW(&arena, double, creatures->particle_count * width * modes);
    context.half_projected = MBS_NEW(&arena, double, width *modes);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_batch batch = {creatures->group_count, reduce_group, .context = &context, .progress = progress,
                             .label = "nesting"};
    MBS_TRY(mbs_batch_run(&batch, error));
    sum_couplings(&context);
    prune_edges(coarse, config->threshold);
    return MBS_OK;
}

void mbs_level_system_free(mbs_level_system *system) {
    mbs_graph_free(&system->graph);
    mbs_jacobian_free(&system->jacobian);
}
