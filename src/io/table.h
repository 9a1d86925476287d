// Reads delimited text tables, detecting the dialect. docs/tables.md lists what it accepts.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>
#include <stdint.h>

#define MBS_NO_COLUMN SIZE_MAX

constexpr int MBS_MAX_TABLE_MIB = 2048;

// A rectangle of trimmed UTF-8 cells, with at least one row. Titles, comments, blank rows, empty
// unnamed columns and a pandas or R index column are not part of it.
typedef struct mbs_table mbs_table;

// `hints` (nullptr-terminated; may be nullptr) are column names that identify the header. Without a
// match, the first full-width row is the header unless it is all numbers.
mbs_status mbs_table_read(const char *path, const char *const *hints, mbs_table **table, mbs_error *error);

// Reads a table that has no header.
mbs_status mbs_table_read_headerless(const char *path, mbs_table **table, mbs_error *error);

// Parses text from mbs_text_file_read, and takes ownership of it. `path` is for messages.
mbs_status mbs_table_parse(const char *path, char *text, const char *const *hints, bool headerless, mbs_table **table,
                           mbs_error *error);

// Accepts nullptr.
void mbs_table_destroy(mbs_table *table);

// The table must have at least two rows.
void mbs_table_remove_first_row(mbs_table *table);

const char *mbs_table_get_path(const mbs_table *table);
size_t mbs_table_get_row_count(const mbs_table *table);
size_t mbs_table_get_column_count(const mbs_table *table);
bool mbs_table_has_header(const mbs_table *table);

// Returns the unique column name as written, or "column 1" and so on if there is no header.
const char *mbs_table_get_column_name(const mbs_table *table, size_t column);

// Looks up a column, ignoring case. Returns MBS_NO_COLUMN if there is no match.
size_t mbs_table_find_column(const mbs_table *table, const char *name);

// Like mbs_table_find_column, but a missing column is an error that lists the available ones.
mbs_status mbs_table_require_column(const mbs_table *table, const char *name, size_t *column, mbs_error *error);

// Returns a cell, which may be empty. The table owns it.
const char *mbs_table_get_text(const mbs_table *table, size_t row, size_t column);

// Returns the row's cell in the pandas or R index column, or nullptr if there is no such column.
const char *mbs_table_get_row_label(const mbs_table *table, size_t row);

// Returns the 1-based line number at which a row starts.
size_t mbs_table_get_line_number(const mbs_table *table, size_t row);

// Parses a finite number in the file's decimal notation. The error names the file, line, column and
// cause.
mbs_status mbs_table_parse_number(const mbs_table *table, size_t row, size_t column, double *number, mbs_error *error);

// Whether mbs_table_parse_number accepts a cell.
bool mbs_table_is_number(const mbs_table *table, size_t row, size_t column);

// Parses an integer, such as 7 or 7.0.
mbs_status mbs_table_parse_integer(const mbs_table *table, size_t row, size_t column, int64_t *integer,
                                   mbs_error *error);

// Parses a column into numbers[0], numbers[stride] and so on.
mbs_status mbs_table_parse_column(const mbs_table *table, size_t column, double *numbers, size_t stride,
                                  mbs_error *error);

// Whether a cell is empty or a missing-value token, such as NA or #N/A.
bool mbs_table_is_missing(const mbs_table *table, size_t row, size_t column);

bool mbs_table_is_quoted(const mbs_table *table, size_t row, size_t column);

// Prefixes the error message with "FILE, line N".
void mbs_table_prefix_error(const mbs_table *table, size_t row, mbs_error *error);

// return MBS_TABLE_FAIL(table, row, error, "particle %s appears twice", name);
#define MBS_TABLE_FAIL(table, row, error, ...)                                                                         \
    (mbs_error_set((error), MBS_BAD_INPUT, __VA_ARGS__), mbs_table_prefix_error((table), (row), (error)), MBS_BAD_INPUT)
