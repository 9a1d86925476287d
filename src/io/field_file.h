// Reads a field: a table with one row per time and cell, whose cells are fixed. A cell is identified by
// an id column, or else by its coordinates, and every other numeric column is a state.
#pragma once

#include "analysis/common/observations.h"

#include <glib.h>

// `arena` owns the arrays. Free `names` with g_strfreev, even on failure. MBS_NOT_APPLICABLE if the
// table lacks the columns of a field, or has both ids and coordinates as tracks do.
mbs_status mbs_field_read(const char *path, mbs_arena *arena, mbs_observations *observations, char ***names,
                          mbs_error *error);
