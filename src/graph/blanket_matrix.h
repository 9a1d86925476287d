// The Markov blanket matrix B = A + A' + A'A with a zero diagonal, where A[target][source] is an
// edge's weight. B is never formed, because one hub would make it dense. SPM's rule, with AA' for
// A'A, is the same matrix of the reversed graph. MBS_RULE_NEIGHBOURS omits A'A.
#pragma once

#include "mbsoup/blanket.h"

// The relative tolerance within which eigenvalues, or entries of an eigenvector, count as equal.
constexpr double MBS_TIE_TOLERANCE = 1e-9;

// product = B x
void mbs_blanket_matrix_multiply(const mbs_graph *graph, mbs_blanket_rule rule, const double *x, double *product);
