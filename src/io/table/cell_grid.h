// Text split into rows of uninterpreted cells.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>
#include <stdint.h>

// Rows sampled to detect the separator and the header.
constexpr int MBS_SAMPLE_ROW_COUNT = 100;

typedef struct mbs_cell_row {
    uint32_t first_cell, width, line;
} mbs_cell_row;

typedef struct mbs_cell {
    uint32_t offset : 31; // into the grid's text
    uint32_t is_quoted : 1;
} mbs_cell;

// Blank rows and trailing empty cells are omitted.
typedef struct mbs_cell_grid {
    char *text; // the cells, each NUL-terminated
    mbs_cell *cells;
    mbs_cell_row *rows;
    size_t row_count;
    char separator;
    bool has_commas; // whether any cell contains a comma
} mbs_cell_grid;

// Detects the separator and splits `text`. Takes ownership of `text`, even on failure.
mbs_status mbs_cell_grid_split(char *text, mbs_cell_grid *grid, mbs_error *error);

void mbs_cell_grid_free(mbs_cell_grid *grid);

// Returns "" past the end of the row.
static inline const char *mbs_cell_grid_get(const mbs_cell_grid *grid, size_t row, size_t column) {
    const mbs_cell_row *cells = &grid->rows[row];
    return column < cells->width ? grid->text + grid->cells[cells->first_cell + column].offset : "";
}

static inline bool mbs_cell_grid_is_quoted(const mbs_cell_grid *grid, size_t row, size_t column) {
    const mbs_cell_row *cells = &grid->rows[row];
    return column < cells->width && grid->cells[cells->first_cell + column].is_quoted;
}

// "# text" is a comment; "#name" or a quoted cell followed by cells is data, and "#" may be a column name.
bool mbs_cell_grid_is_comment(const mbs_cell_grid *grid, size_t row);

// Returns the most frequent width among the sampled rows, and its frequency in `count`.
size_t mbs_cell_grid_find_modal_width(const mbs_cell_grid *grid, size_t *count);
