// The principal eigenvector of a long, narrow graph, on which Lanczos needs about one step per node.
#pragma once

#include "graph/lanczos.h"

// Solves a connected graph in time linear in its size. Returns false, and writes nothing, if its
// bandwidth is too large or memory is short.
bool mbs_band_solve(const mbs_graph *graph, mbs_blanket_rule rule, double max_row_sum, double *vector,
                    double *eigenvalue);
