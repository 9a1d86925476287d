// Explains why a particle has its role.
#include "mbsoup/blanket.h"

#include "graph/blanket_matrix.h"
#include "graph/graph_internal.h"

#include <stdio.h>

constexpr int LABEL_SIZE = 64;

typedef struct label {
    char text[LABEL_SIZE];
} label;

static label format_label(const char *const *names, uint32_t particle) {
    label result;
    if (names == nullptr) {
        (void)snprintf(result.text, LABEL_SIZE, "%u", particle);
    } else if (snprintf(result.text, LABEL_SIZE, "%s", names[particle]) >= LABEL_SIZE) {
        // Truncate at a UTF-8 character boundary.
        size_t end = LABEL_SIZE - 1;
        while (end > 0 && (names[particle][end] & 0xc0) == 0x80) {
            end--;
        }
        result.text[end] = '\0';
    }
    return result;
}

static uint32_t find_parent_with_role(const mbs_graph *graph, const mbs_partition *partition, uint32_t particle,
                                      mbs_role role) {
    for (size_t e = graph->row_offsets[particle]; e < graph->row_offsets[particle + 1]; e++) {
        if (partition->role[graph->source[e]] == role) {
            return graph->source[e];
        }
    }
    return MBS_INVALID_INDEX;
}

static uint32_t find_internal_child(const mbs_graph *graph, const mbs_partition *partition, uint32_t particle) {
    for (uint32_t i = 0; i < partition->count[MBS_ROLE_INTERNAL]; i++) {
        if (mbs_graph_has_edge(graph, particle, partition->members[MBS_ROLE_INTERNAL][i])) {
            return partition->members[MBS_ROLE_INTERNAL][i];
        }
    }
    return MBS_INVALID_INDEX;
}

// Describes how a blanket particle is connected to the internal set.
static void describe_link(const mbs_graph *graph, const mbs_partition *partition, uint32_t particle,
                          const char *const *names, char *text, size_t size) {
    const uint32_t parent = find_parent_with_role(graph, partition, particle, MBS_ROLE_INTERNAL);
    const uint32_t child = find_internal_child(graph, partition, particle);
    if (parent != MBS_INVALID_INDEX || child != MBS_INVALID_INDEX) {
        (void)snprintf(text, size, "it %s internal particle %s",
                       parent != MBS_INVALID_INDEX ? "is influenced by" : "influences",
                       format_label(names, parent != MBS_INVALID_INDEX ? parent : child).text);
        return;
    }
    const bool spm = partition->rule == MBS_RULE_SPM;
    for (uint32_t intermediate = 0; intermediate < graph->particle_count; intermediate++) {
        if (!mbs_graph_has_edge(graph, spm ? intermediate : particle, spm ? particle : intermediate)) {
            continue;
        }
        const uint32_t relative = spm ? find_internal_child(graph, partition, intermediate)
                                      : find_parent_with_role(graph, partition, intermediate, MBS_ROLE_INTERNAL);
        if (relative != MBS_INVALID_INDEX) {
            (void)snprintf(text, size, "it and internal particle %s %s particle %s", format_label(names, relative).text,
                           spm ? "are both influenced by" : "both influence", format_label(names, intermediate).text);
            return;
        }
    }
}

static void explain_internal(const mbs_partition *partition, uint32_t particle, char *text) {
    if (partition->eigenvalue == 0) {
        (void)snprintf(text, MBS_REASON_SIZE, "Internal: it was given as part of the inside.");
        return;
    }
    uint32_t rank = 1;
    for (uint32_t i = 0; i < partition->count[MBS_ROLE_INTERNAL]; i++) {
        rank += partition->score[partition->members[MBS_ROLE_INTERNAL][i]] >
                partition->score[particle] * (1 + MBS_TIE_TOLERANCE);
    }
    (void)snprintf(text, MBS_REASON_SIZE, "Internal: it is number %u of the %u most tightly joined particles.", rank,
                   partition->count[MBS_ROLE_INTERNAL]);
}

void mbs_partition_reason(const mbs_graph *graph, const mbs_partition *partition, uint32_t particle,
                          const char *const *names, char text[MBS_REASON_SIZE]) {
    const mbs_role role = partition->role[particle];
    if (role == MBS_ROLE_INTERNAL) {
        explain_internal(partition, particle, text);
        return;
    }
    if (role == MBS_ROLE_EXTERNAL && partition->rule == MBS_RULE_NEIGHBOURS) {
        (void)snprintf(text, MBS_REASON_SIZE, "External: no influence passes between it and an internal particle.");
        return;
    }
    if (role == MBS_ROLE_EXTERNAL) {
        (void)snprintf(text, MBS_REASON_SIZE,
                       "External: no influence passes between it and an internal particle, and it "
                       "shares no %s with one.",
                       partition->rule == MBS_RULE_SPM ? "source of influence" : "target");
        return;
    }
    char link[MBS_REASON_SIZE / 2] = "";
    describe_link(graph, partition, particle, names, link, sizeof link);
    if (role == MBS_ROLE_ACTIVE) {
        (void)snprintf(text, MBS_REASON_SIZE, "Active: %s, and no external particle influences it.", link);
    } else if (mbs_graph_has_flag(graph, particle, MBS_PARTICLE_STIMULATED)) {
        (void)snprintf(text, MBS_REASON_SIZE, "Sensory: %s, and the light stimulus influences it.", link);
    } else {
        const uint32_t external_parent = find_parent_with_role(graph, partition, particle, MBS_ROLE_EXTERNAL);
        (void)snprintf(text, MBS_REASON_SIZE, "Sensory: %s, and external particle %s influences it.", link,
                       format_label(names, external_parent).text);
    }
}
