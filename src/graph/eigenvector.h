#pragma once

#include "graph/lanczos.h"

// Computes the principal eigenpair of any graph's blanket matrix. `vector` is zero outside one
// connected component. Its largest min(requested_count, component size) entries are accurate enough
// to rank.
mbs_status mbs_find_principal_eigenvector(const mbs_graph *graph, mbs_blanket_rule rule, uint32_t requested_count,
                                          double *vector, mbs_eigenvalue *eigenvalue, mbs_error *error);
