// The action of a stiff matrix exponential on one vector, without forming the exponential.
#pragma once

#include <stddef.h>

// A substep leaves a residual of at most 0.115 of a stiff mode, so eight leave 3e-8.
constexpr int MBS_EXPONENTIAL_SUBSTEPS = 8;

// 1 / (substeps x the fourth root of the eighth Laguerre polynomial): see exponential.c.
constexpr double MBS_EXPONENTIAL_SHIFT = 1 / (MBS_EXPONENTIAL_SUBSTEPS * 4.266700170287658);

// Replaces z by the solution x of (I - MBS_EXPONENTIAL_SHIFT J) x = z.
typedef void (*mbs_resolvent)(void *context, double *z);

// Replaces z by exp(J) z. `scratch` holds twice `size` numbers.
void mbs_exponential_apply(size_t size, double *z, mbs_resolvent resolvent, void *context, double *scratch);
