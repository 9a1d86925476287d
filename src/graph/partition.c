// Assigns every particle a role, given the internal particles or the eigenvector that selects them.
#include "mbsoup/blanket.h"

#include "core/fail.h"
#include "graph/cells.h"
#include "graph/eigenvector.h"
#include "graph/graph_internal.h"
#include "graph/ranking.h"

#include <stdlib.h>

void mbs_partition_free(mbs_partition *partition) {
    free(partition->role);
    free(partition->order);
    free(partition->score);
    *partition = (mbs_partition){};
}

static mbs_status allocate_partition(uint32_t particle_count, mbs_blanket_rule rule, mbs_partition *partition,
                                     mbs_error *error) {
    const size_t capacity = (size_t)particle_count + 1;
    *partition = (mbs_partition){
        .particle_count = particle_count,
        .rule = rule,
        .role = calloc(capacity, sizeof(uint8_t)),
        .order = calloc(capacity, sizeof(uint32_t)),
        .score = calloc(capacity, sizeof(double)),
    };
    if (partition->role == nullptr || partition->order == nullptr || partition->score == nullptr) {
        mbs_partition_free(partition);
        return MBS_OUT_OF_MEMORY(error);
    }
    return MBS_OK;
}

// While the blanket is being computed, `role` holds these flags: the relation to the internal set.
constexpr uint8_t INTERNAL = 1;
constexpr uint8_t PARENT = 2;
constexpr uint8_t CHILD = 4;
constexpr uint8_t COPARENT_OR_SIBLING = 8;

static bool has_parent(const mbs_graph *graph, const uint8_t *flags, uint32_t target, uint8_t mask, uint8_t value) {
    for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
        if ((flags[graph->source[e]] & mask) == value) {
            return true;
        }
    }
    return false;
}

static void mark_parents(const mbs_graph *graph, uint8_t *flags, uint32_t target, uint8_t flag) {
    for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
        flags[graph->source[e]] |= flag;
    }
}

static void mark_blanket(const mbs_graph *graph, mbs_blanket_rule rule, uint8_t *flags) {
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (flags[i] & INTERNAL) {
            mark_parents(graph, flags, i, PARENT);
        }
        if (has_parent(graph, flags, i, INTERNAL, INTERNAL)) {
            flags[i] |= CHILD;
        }
    }
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (rule == MBS_RULE_COPARENTS && (flags[i] & CHILD)) {
            mark_parents(graph, flags, i, COPARENT_OR_SIBLING);
        } else if (rule == MBS_RULE_SPM && has_parent(graph, flags, i, PARENT, PARENT)) {
            flags[i] |= COPARENT_OR_SIBLING;
        }
    }
}

static void build_member_lists(mbs_partition *partition) {
    uint32_t *next = partition->order;
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        partition->members[role] = next;
        for (uint32_t i = 0; i < partition->particle_count; i++) {
            *next = i;
            next += partition->role[i] == role;
        }
        partition->count[role] = (uint32_t)(next - partition->members[role]);
    }
}

static mbs_blanket_outcome classify_outcome(const mbs_graph *graph, const mbs_partition *partition,
                                            uint32_t requested_count) {
    const uint32_t *count = partition->count;
    if (graph->particle_count <= requested_count) {
        return MBS_BLANKET_TOO_FEW;
    }
    if (graph->edge_count == 0) {
        return MBS_BLANKET_NO_EDGES;
    }
    if (count[MBS_ROLE_ACTIVE] + count[MBS_ROLE_SENSORY] == 0) {
        return MBS_BLANKET_NO_BLANKET;
    }
    return count[MBS_ROLE_EXTERNAL] == 0 ? MBS_BLANKET_NO_EXTERNAL : MBS_BLANKET_FOUND;
}

static void assign_roles(const mbs_graph *graph, const uint32_t *internal, uint32_t count, mbs_partition *partition) {
    uint8_t *flags = partition->role;
    for (uint32_t i = 0; i < count; i++) {
        flags[internal[i]] = INTERNAL;
    }
    mark_blanket(graph, partition->rule, flags);
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        partition->role[i] = flags[i] & INTERNAL ? MBS_ROLE_INTERNAL
                             : flags[i] != 0     ? MBS_ROLE_ACTIVE
                                                 : MBS_ROLE_EXTERNAL;
    }
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (partition->role[i] == MBS_ROLE_ACTIVE &&
            (mbs_graph_has_flag(graph, i, MBS_PARTICLE_STIMULATED) ||
             has_parent(graph, partition->role, i, UINT8_MAX, MBS_ROLE_EXTERNAL))) {
            partition->role[i] = MBS_ROLE_SENSORY;
        }
    }
    build_member_lists(partition);
}

mbs_status mbs_partition_around(const mbs_graph *graph, mbs_blanket_rule rule, const uint32_t *internal, uint32_t count,
                                mbs_partition *partition, mbs_error *error) {
    *partition = (mbs_partition){};
    for (uint32_t i = 0; i < count; i++) {
        if (internal[i] >= graph->particle_count) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "internal particle %u is out of range for %u particles", internal[i],
                            graph->particle_count);
        }
    }
    MBS_TRY(allocate_partition(graph->particle_count, rule, partition, error));
    assign_roles(graph, internal, count, partition);
    partition->outcome = classify_outcome(graph, partition, partition->count[MBS_ROLE_INTERNAL]);
    return MBS_OK;
}

static void remove_closed_edges(mbs_graph *graph) {
    size_t edge_count = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        const size_t start = graph->row_offsets[target];
        graph->row_offsets[target] = edge_count;
        for (size_t e = start; e < graph->row_offsets[target + 1]; e++) {
            graph->source[edge_count] = graph->source[e];
            if (graph->weight != nullptr) {
                graph->weight[edge_count] = graph->weight[e];
            }
            edge_count += !((graph->flags[target] | graph->flags[graph->source[e]]) & MBS_PARTICLE_CLOSED);
        }
    }
    graph->row_offsets[graph->particle_count] = graph->edge_count = edge_count;
}

static mbs_status find_roles(const mbs_graph *graph, const mbs_blanket_config *config, mbs_partition *partition,
                             mbs_error *error) {
    const uint32_t requested_count = (uint32_t)config->internal;
    [[gnu::cleanup(mbs_graph_free)]] mbs_graph reversed = {}, restored = {};
    const mbs_graph *oriented = graph;
    if (config->rule == MBS_RULE_SPM || config->ranking == MBS_RANKING_OPEN) {
        MBS_TRY(mbs_graph_reverse(graph, &reversed, error));
        if (config->ranking == MBS_RANKING_OPEN) {
            remove_closed_edges(&reversed);
        }
        oriented = &reversed;
        if (config->rule != MBS_RULE_SPM) {
            MBS_TRY(mbs_graph_reverse(&reversed, &restored, error));
            oriented = &restored;
        }
    }
    mbs_eigenvalue eigenvalue;
    MBS_TRY(mbs_find_principal_eigenvector(oriented, partition->rule, requested_count, partition->score, &eigenvalue,
                                           error));
    // No blanket separates a stimulated particle from the outside.
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        partition->score[i] *= !mbs_graph_has_flag(graph, i, MBS_PARTICLE_STIMULATED);
    }
    mbs_ranking ranking;
    MBS_TRY(mbs_rank_scores(partition->score, graph->particle_count, requested_count, &ranking, error));
    assign_roles(graph, ranking.indices, ranking.count, partition);
    free(ranking.indices);
    partition->outcome = classify_outcome(graph, partition, requested_count);
    partition->eigenvalue = eigenvalue.value;
    partition->tied = eigenvalue.tied || ranking.tied;
    partition->unconverged = eigenvalue.unconverged;
    return MBS_OK;
}

static mbs_status find_cell_roles(const mbs_graph *graph, const mbs_blanket_config *config, mbs_partition *partition,
                                  mbs_error *error) {
    [[gnu::cleanup(mbs_cells_free)]] mbs_cells cells = {};
    MBS_TRY(mbs_cells_find(graph, config, &cells, error));
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        partition->role[i] = mbs_cells_is_selected(config, cells.cell[i]) ? cells.role[i] : MBS_ROLE_EXTERNAL;
    }
    build_member_lists(partition);
    partition->outcome = graph->edge_count == 0                     ? MBS_BLANKET_NO_EDGES
                         : partition->count[MBS_ROLE_INTERNAL] == 0 ? MBS_BLANKET_NO_CELLS
                                                                    : classify_outcome(graph, partition, 0);
    return MBS_OK;
}

mbs_status mbs_partition_find(const mbs_graph *graph, const mbs_blanket_config *config, mbs_partition *partition,
                              mbs_error *error) {
    *partition = (mbs_partition){};
    MBS_TRY(mbs_blanket_config_check(config, error));
    if (config->internal_ids[0] != '\0' && graph->particle_count > 0) {
        uint32_t internal[MBS_MAX_INTERNAL_ID_COUNT], count = 0;
        MBS_TRY(mbs_blanket_resolve_internal_ids(config, graph->particle_count, internal, &count, error));
        return mbs_partition_around(graph, config->rule, internal, count, partition, error);
    }
    MBS_TRY(allocate_partition(graph->particle_count, config->rule, partition, error));
    const mbs_status status = config->method == MBS_METHOD_CELLS ? find_cell_roles(graph, config, partition, error)
                                                                 : find_roles(graph, config, partition, error);
    if (status != MBS_OK) {
        mbs_partition_free(partition);
    }
    return status;
}

mbs_status mbs_select_internal_subset(const mbs_graph *graph, const mbs_blanket_config *config, uint32_t *scratch,
                                      uint32_t *candidates, uint32_t *count, mbs_error *error) {
    qsort(candidates, *count, sizeof *candidates, mbs_compare_indices);
    mbs_graph subgraph;
    MBS_TRY(mbs_graph_restrict(graph, candidates, *count, scratch, &subgraph, error));
    mbs_partition partition;
    const mbs_blanket_config ranked_config = {config->internal, config->rule, config->window, config->ranking};
    const mbs_status status = mbs_partition_find(&subgraph, &ranked_config, &partition, error);
    *count = partition.count[MBS_ROLE_INTERNAL];
    for (uint32_t i = 0; i < *count; i++) {
        candidates[i] = candidates[partition.members[MBS_ROLE_INTERNAL][i]];
    }
    mbs_partition_free(&partition);
    mbs_graph_free(&subgraph);
    return status;
}

mbs_status mbs_blanket_find(const mbs_history *history, const mbs_blanket_config *config, mbs_blanket *blanket,
                            mbs_error *error) {
    *blanket = (mbs_blanket){};
    MBS_TRY(mbs_blanket_config_check(config, error));
    const size_t frame_count = mbs_history_get_count(history);
    const size_t window = (size_t)config->window;
    MBS_TRY(mbs_graph_create_for_method(history, frame_count, config, &blanket->graph, error));
    blanket->frame_count = frame_count < window ? frame_count : window;
    const mbs_status status = mbs_partition_find(&blanket->graph, config, &blanket->partition, error);
    if (status != MBS_OK) {
        mbs_blanket_free(blanket);
    } else if (frame_count == 0) {
        blanket->partition.outcome = MBS_BLANKET_NO_EDGES;
    }
    return status;
}

uint32_t mbs_count_flagged_by_role(const mbs_blanket *blanket, mbs_particle_flag flag, uint32_t count[MBS_ROLE_COUNT]) {
    const mbs_partition *partition = &blanket->partition;
    uint32_t total = 0;
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        count[role] = 0;
        for (uint32_t i = 0; i < partition->count[role]; i++) {
            count[role] += mbs_graph_has_flag(&blanket->graph, partition->members[role][i], flag);
        }
        total += count[role];
    }
    return total;
}

void mbs_blanket_free(mbs_blanket *blanket) {
    mbs_graph_free(&blanket->graph);
    mbs_partition_free(&blanket->partition);
    blanket->frame_count = 0;
}
