// Canonical variates analysis in double precision. Matrices are column-major. Transforms are fitted
// on the first `train` rows and applied to all rows.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>
#include <stdint.h>

typedef struct mbs_row_counts {
    size_t total, train;
} mbs_row_counts;

// Centres and orthonormalises the columns, dropping linearly dependent ones. Returns the rank.
size_t mbs_canonical_orthonormalise(mbs_row_counts rows, double *columns, size_t count);

// Replaces the first column with the first uncentred principal component. `scratch` holds count
// (count + 1) + rows.total values.
mbs_status mbs_canonical_extract_component(mbs_row_counts rows, double *columns, size_t count, double *scratch,
                                           mbs_error *error);

typedef struct mbs_canonical {
    double chi2;    // Bartlett's statistic
    double r;       // the first canonical correlation
    double *target; // the first pair of variates, in caller-owned arrays of one value per row
    double *fitted;
} mbs_canonical;

// Correlates two orthonormal bases. `scratch` holds (x_count + y_count + 1) (y_count + 1) values.
mbs_status mbs_canonical_correlate(mbs_row_counts rows, const double *x, size_t x_count, const double *y,
                                   size_t y_count, double *scratch, mbs_canonical *result, mbs_error *error);
