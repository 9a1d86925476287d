// Particle ids in a table, and column lookup by alternative names.
#pragma once

#include "io/table.h"

#include <glib.h>

// Sorts ids, numerically if all are numbers and otherwise bytewise, and writes each one's rank to
// `indices`. Returns the distinct ids, nullptr-terminated; free with g_strfreev.
char **mbs_ids_sort(const char *const *texts, uint32_t count, uint32_t *indices);

// Does the same for the cells of `count` columns; `indices` has `count` entries a row. 7 and 7.0
// are the same id.
mbs_status mbs_ids_read(const mbs_table *table, const size_t *columns, size_t count, uint32_t *indices, char ***ids,
                        mbs_error *error);

// Appends a note if two ids differ only in case, Unicode form or a trailing period.
void mbs_ids_report_near_duplicates(char *const *ids, GString *notes);

// Returns the column that matches the earliest of the nullptr-terminated `names`, or MBS_NO_COLUMN.
size_t mbs_table_find_any_column(const mbs_table *table, const char *const *names);

// Like mbs_table_find_any_column, but a missing column is an error.
mbs_status mbs_table_require_any_column(const mbs_table *table, const char *const *names, size_t *column,
                                        mbs_error *error);
