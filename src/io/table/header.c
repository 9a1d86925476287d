#include "io/table/header.h"

#include "core/fail.h"
#include "io/table/number.h"

#include <glib.h>
#include <string.h>

bool mbs_column_name_matches(const char *name, const char *expected) {
    const size_t length = strlen(expected);
    name += name[0] == '#' && g_ascii_isalpha(name[1]);
    if (g_ascii_strncasecmp(name, expected, length) != 0) {
        return false;
    }
    const char *unit = name + length + strspn(name + length, " ");
    return *unit == '\0' || (*unit == '(' && g_str_has_suffix(unit, ")")) ||
           (*unit == '[' && g_str_has_suffix(unit, "]"));
}

static size_t count_hints(const mbs_cell_grid *grid, size_t row, const char *const *hints) {
    size_t count = 0;
    for (const char *const *hint = hints; hint != nullptr && *hint != nullptr; hint++) {
        bool found = false;
        for (size_t column = 0; column < grid->rows[row].width && !found; column++) {
            found = mbs_column_name_matches(mbs_cell_grid_get(grid, row, column), *hint);
        }
        count += found;
    }
    return count;
}

static size_t count_numbers(const mbs_cell_grid *grid, size_t row) {
    size_t count = 0;
    for (size_t column = 0; column < grid->rows[row].width; column++) {
        count += mbs_cell_is_number(mbs_cell_grid_get(grid, row, column));
    }
    return count;
}

static bool is_text(const char *cell) {
    return !mbs_cell_is_number(cell) && !mbs_cell_is_missing(cell) &&
           g_ascii_strcasecmp(cell + (cell[0] == '-'), "inf") != 0;
}

static bool is_all_names(const mbs_cell_grid *grid, size_t row) {
    bool has_text = false;
    for (size_t column = 0; column < grid->rows[row].width; column++) {
        has_text |= is_text(mbs_cell_grid_get(grid, row, column));
    }
    return has_text && count_numbers(grid, row) == 0;
}

// pandas names unnamed columns 0, 1, 2...; non-integers in the next row distinguish that from data.
static bool is_range_index_header(const mbs_cell_grid *grid, size_t row) {
    for (uint32_t column = 0; column < grid->rows[row].width; column++) {
        char count[16];
        g_snprintf(count, sizeof count, "%u", column);
        if (strcmp(mbs_cell_grid_get(grid, row, column), count) != 0) {
            return false;
        }
    }
    const char *below = mbs_cell_grid_get(grid, row + 1, 0);
    return grid->rows[row].width > 1 && strpbrk(below, ".,") != nullptr && mbs_cell_is_number(below);
}

static bool looks_like_header(const mbs_cell_grid *grid, size_t row) {
    if (is_all_names(grid, row) || mbs_cell_grid_get(grid, row, 0)[0] == '\0') {
        return true;
    }
    if (row + 1 == grid->row_count) {
        return false;
    }
    for (size_t column = 0; column < grid->rows[row].width; column++) {
        const char *cell = mbs_cell_grid_get(grid, row, column);
        if (is_text(cell) && !g_ascii_isdigit(cell[0]) &&
            mbs_cell_is_number(mbs_cell_grid_get(grid, row + 1, column))) {
            return true;
        }
    }
    return is_range_index_header(grid, row);
}

static bool is_mostly_numeric(size_t number_count, size_t width) {
    return 2 * number_count > width;
}

// A title may be as wide as the table. It is then identified by what follows: a narrow or blank
// row, then a row of names above numbers.
static size_t find_first_full_row(const mbs_cell_grid *grid, size_t width) {
    size_t first = SIZE_MAX;
    bool gap = false;
    for (size_t row = 0; row < grid->row_count; row++) {
        gap |= row > 0 && grid->rows[row].line > grid->rows[row - 1].line + 1;
        if (grid->rows[row].width < width || mbs_cell_grid_is_comment(grid, row)) {
            gap = true;
            continue;
        }
        const size_t number_count = count_numbers(grid, row);
        const bool precedes_numbers =
            number_count == 0 && row + 1 < grid->row_count && is_mostly_numeric(count_numbers(grid, row + 1), width);
        if (first == SIZE_MAX || (gap && precedes_numbers)) {
            first = row;
        }
        if (is_mostly_numeric(number_count, width) || row - first >= MBS_SAMPLE_ROW_COUNT) {
            break;
        }
        gap = false;
    }
    return first;
}

// Strips the # from a comment that names every column of the numbers right below it.
static bool uncomment_header(mbs_cell_grid *grid, size_t row, const char *const *hints) {
    mbs_cell_row *cells = &grid->rows[row];
    const mbs_cell_row comment = *cells;
    const mbs_cell first = grid->cells[comment.first_cell];
    grid->cells[comment.first_cell].offset = (first.offset + strspn(grid->text + first.offset, "#% ")) & INT32_MAX;
    if (mbs_cell_grid_get(grid, row, 0)[0] == '\0') {
        cells->first_cell++;
        cells->width--;
    }
    if (cells->width == grid->rows[row + 1].width && count_numbers(grid, row) == 0 &&
        (hints == nullptr || count_hints(grid, row, hints) > 0)) {
        return true;
    }
    *cells = comment;
    grid->cells[comment.first_cell] = first;
    return false;
}

bool mbs_cell_grid_find_short_header(const mbs_cell_grid *grid, const char *const *hints, size_t *start) {
    size_t header = 0;
    while (header < grid->row_count && mbs_cell_grid_is_comment(grid, header)) {
        header++;
    }
    if (header + 1 >= grid->row_count || grid->rows[header + 1].width != grid->rows[header].width + 1) {
        return false;
    }
    // With quote = FALSE, only the row names distinguish the header from a title.
    bool is_quoted = mbs_cell_grid_is_quoted(grid, header, 0);
    bool is_numbered = grid->rows[header].width > 1 && is_all_names(grid, header) &&
                       (hints == nullptr || count_hints(grid, header, hints) > 1);
    bool is_matrix = grid->row_count - header - 1 == grid->rows[header].width;
    for (size_t row = header + 1; row < grid->row_count && (is_quoted || is_numbered || is_matrix); row++) {
        const char *label = mbs_cell_grid_get(grid, row, 0);
        is_quoted &= mbs_cell_grid_is_quoted(grid, row, 0);
        is_numbered &= g_ascii_string_to_unsigned(label, 10, row - header, row - header, nullptr, nullptr);
        is_matrix &= strcmp(label, mbs_cell_grid_get(grid, header, row - header - 1)) == 0;
    }
    // A file whose every cell is quoted may have a title above its header.
    is_quoted &= count_hints(grid, header + 1, hints) < 2 &&
                 (grid->separator == ' ' || grid->rows[header].width > 1 || !is_all_names(grid, header + 1));
    if (is_quoted || is_numbered || is_matrix) {
        *start = header;
        return true;
    }
    return false;
}

mbs_status mbs_cell_grid_find_start(mbs_cell_grid *grid, const char *const *hints, size_t *start, bool *is_header,
                                    mbs_error *error) {
    size_t max_hint_count = 1;
    for (size_t row = 0; row < MIN(grid->row_count, MBS_SAMPLE_ROW_COUNT); row++) {
        const size_t count = mbs_cell_grid_is_comment(grid, row) ? 0 : count_hints(grid, row, hints);
        if (count > max_hint_count) {
            max_hint_count = count;
            *start = row;
        }
    }
    *is_header = true;
    if (max_hint_count > 1) {
        return MBS_OK;
    }
    size_t match_count = 0;
    const size_t width = mbs_cell_grid_find_modal_width(grid, &match_count);
    const size_t first = find_first_full_row(grid, width);
    *start = first == SIZE_MAX ? grid->row_count : first;
    *is_header = first != SIZE_MAX && looks_like_header(grid, first);
    if (*is_header || first == 0 || first == SIZE_MAX) {
        return MBS_OK;
    }
    if (mbs_cell_grid_is_comment(grid, first - 1)) {
        *is_header = uncomment_header(grid, first - 1, hints);
        *start -= *is_header;
        return MBS_OK;
    }
    // Directly above numeric rows, a short row may be a header or data with missing cells.
    const bool is_title = grid->rows[first - 1].width == 1 && count_numbers(grid, first - 1) == 0 &&
                          (width > 2 || strchr(mbs_cell_grid_get(grid, first - 1, 0), ' ') != nullptr);
    const mbs_cell_row *row = &grid->rows[first], *previous = row - 1;
    return is_title ? MBS_OK
                    : MBS_FAIL(error, MBS_BAD_INPUT,
                               "line %u: there are %u cells here but %u on line %u; name every column, or start a "
                               "title with '# '",
                               row->line, row->width, previous->width, previous->line);
}
