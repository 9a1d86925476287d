// Header detection.
#pragma once

#include "io/table/cell_grid.h"

// Finds the table's first row, below any title, and whether it is a header. Strips the # from a
// header that NumPy wrote as a comment.
mbs_status mbs_cell_grid_find_start(mbs_cell_grid *grid, const char *const *hints, size_t *start, bool *is_header,
                                    mbs_error *error);

// Finds a header that has no cell above the row names, as R's write.table writes it.
bool mbs_cell_grid_find_short_header(const mbs_cell_grid *grid, const char *const *hints, size_t *start);

// Whether `name` equals `expected`, ignoring case, a unit suffix and a leading #: "X (µm)" and "#x"
// both match "x".
bool mbs_column_name_matches(const char *name, const char *expected);
