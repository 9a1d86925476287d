#pragma once

#include "mbsoup/blanket.h"

typedef struct mbs_eigenvalue {
    double value;
    bool tied;        // another connected component has the same eigenvalue
    bool unconverged; // the iteration limit was reached
} mbs_eigenvalue;

// Computes the principal eigenpair of a connected graph's blanket matrix, whose largest row sum is
// at most `max_row_sum`.
mbs_status mbs_lanczos_solve(const mbs_graph *graph, mbs_blanket_rule rule, double max_row_sum, double *vector,
                             mbs_eigenvalue *eigenvalue, mbs_error *error);
