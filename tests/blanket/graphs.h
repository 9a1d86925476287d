// Graph fixtures.
#pragma once

#include "support/support.h"

#include "mbsoup/blanket.h"

GArray *create_edge_list(void);
void add_edge(GArray *edges, uint32_t source, uint32_t target);
void add_undirected_edge(GArray *edges, uint32_t a, uint32_t b);
void add_clique(GArray *edges, uint32_t first, uint32_t count);
void add_chain(GArray *edges, uint32_t first, uint32_t last);

// A random geometric graph in a square, in which each edge is retained with probability 0.8.
GArray *create_geometric_edges(uint32_t particle_count, double mean_degree, uint64_t seed);

// Adds a creature with indices from `first`: internal_count internal, active and sensory particles,
// in that order. It is connected to the external particles [0, external_count).
void plant_creature(GArray *edges, uint32_t first, uint32_t internal_count, uint32_t external_count, uint64_t seed);

// Frees `edges`.
mbs_graph build_test_graph(uint32_t particle_count, GArray *edges);

mbs_partition find_test_partition(const mbs_graph *graph, int32_t internal_count, mbs_blanket_rule rule);

// Returns one character per particle: i, a, s or e. Release with g_free.
char *format_roles(const mbs_partition *partition);
