#include "mbsoup/blanket.h"

mbs_violation mbs_classify_violation(mbs_role source, mbs_role target) {
    static const mbs_violation violations[MBS_ROLE_COUNT][MBS_ROLE_COUNT] = {
        [MBS_ROLE_INTERNAL][MBS_ROLE_EXTERNAL] = MBS_VIOLATION_DIRECT,
        [MBS_ROLE_EXTERNAL][MBS_ROLE_INTERNAL] = MBS_VIOLATION_DIRECT,
        [MBS_ROLE_INTERNAL][MBS_ROLE_SENSORY] = MBS_VIOLATION_PATTERN,
        [MBS_ROLE_EXTERNAL][MBS_ROLE_ACTIVE] = MBS_VIOLATION_PATTERN,
    };
    return violations[source][target];
}

// Adds the edges of one `kind` to `separation`, and returns their count.
static size_t count_edges(const mbs_graph *graph, const uint8_t *role, mbs_violation kind, mbs_separation *separation) {
    size_t count = 0;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const uint32_t source = graph->source[e];
            if (mbs_classify_violation(role[source], role[target]) != kind) {
                continue;
            }
            count++;
            separation->influence_counts[role[source]][role[target]]++;
            if (kind != MBS_VIOLATION_NONE && separation->example_count < MBS_MAX_VIOLATION_EXAMPLES) {
                separation->examples[separation->example_count++] = (mbs_edge){source, target};
            }
        }
    }
    return count;
}

mbs_separation mbs_separation_find(const mbs_graph *graph, const mbs_partition *partition) {
    mbs_separation separation = {};
    count_edges(graph, partition->role, MBS_VIOLATION_NONE, &separation);
    separation.direct_count = count_edges(graph, partition->role, MBS_VIOLATION_DIRECT, &separation);
    separation.pattern_count = count_edges(graph, partition->role, MBS_VIOLATION_PATTERN, &separation);
    return separation;
}
