// Searches a small dense graph for the blanket B that minimises |B| / (|I| |E|), and rewires graphs
// for its null distribution. An adjacency matrix has a row of 0s and 1s for each target.
#pragma once

#include "core/random.h"
#include "mbsoup/blanket.h"

typedef struct mbs_separator {
    double score; // infinite if no blanket separates two non-empty sets
    uint32_t internal_count;
    uint32_t *internal; // the caller's array, with capacity for every node
} mbs_separator;

// Searches the largest connected component. The smaller side is internal.
mbs_status mbs_find_separator(const uint8_t *adjacency, uint32_t node_count, mbs_blanket_rule rule,
                              mbs_separator *separator, mbs_error *error);

// Randomises a graph in place. Each node retains its numbers of incoming, outgoing and reciprocal
// edges; without the last, any symmetric graph would appear modular.
mbs_status mbs_rewire_graph(uint8_t *adjacency, uint32_t node_count, mbs_random *random, mbs_error *error);
