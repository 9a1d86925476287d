// Classifies the columns of a table of series, and finds the clock that orders its rows.
#pragma once

#include "core/arena.h"
#include "io/table.h"

#include <glib.h>

// Fewer rows than this may follow a pattern by chance.
constexpr size_t MBS_MIN_PATTERN_ROWS = 12;

// Later kinds are preferred as the table's clock.
typedef enum mbs_column_kind {
    MBS_COLUMN_DATA,
    MBS_COLUMN_TEXT,
    MBS_COLUMN_SHARED,  // also in the other table
    MBS_COLUMN_COUNTER, // a row number, trial number, month and so on
    MBS_COLUMN_TIME,
    MBS_COLUMN_DATE, // its values are seconds
} mbs_column_kind;

typedef struct mbs_series_column {
    const char *name;
    size_t index; // in the table; MBS_NO_COLUMN for the row labels
    mbs_column_kind kind;
    double *values; // in file order; NaN where a cell does not parse
} mbs_series_column;

typedef struct mbs_timed_table {
    mbs_arena arena;
    mbs_table *table;
    mbs_series_column *columns; // those of the table, then its row labels unless they are row numbers
    size_t column_count;
    const mbs_series_column *clock; // has distinct values; nullptr if there is none
    size_t *rows;                   // those in use, sorted by the clock or else in file order
    size_t row_count;
    double *scratch, *steps; // a number per row each; only mbs_compute_median_step uses `steps`
} mbs_timed_table;

// Free `timed` even on failure.
mbs_status mbs_timed_table_read(const char *path, mbs_timed_table *timed, mbs_error *error);

void mbs_timed_table_free(mbs_timed_table *timed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mbs_timed_table, mbs_timed_table_free)

// Returns the cell of `column` in the `i`-th row in use.
const char *mbs_timed_table_get_text(const mbs_timed_table *timed, const mbs_series_column *column, size_t i);

// Returns the clock's value in the `i`-th row in use.
static inline double mbs_timed_table_get_time(const mbs_timed_table *timed, size_t i) {
    return timed->clock->values[timed->rows[i]];
}

// Returns the median difference in `values` between successive rows in use, or NaN if there are fewer than 2.
double mbs_compute_median_step(const mbs_timed_table *timed, const double *values);

// Whether the values never decrease, or never increase.
bool mbs_is_monotonic(const double *values, size_t count);
