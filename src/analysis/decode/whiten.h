// Autoregressive prewhitening.
#pragma once

#include "analysis/decode/columns.h"

// Computes each column's residuals under an autoregression fitted on the training frames of
// `split`. Positions are differenced first, and lose their position flag.
mbs_status mbs_prewhiten(const mbs_series *series, mbs_split split, mbs_series *residuals, mbs_error *error);

constexpr int MBS_MAX_LATTICE_ORDER = 24;

// Computes Burg's reflection coefficients, and returns the order that minimises the BIC. `forward` and
// `backward` both hold the centred series, and are overwritten.
size_t mbs_fit_lattice(size_t count, double min_residual_fraction, double *forward, double *backward,
                       double reflections[MBS_MAX_LATTICE_ORDER]);
