#include "io/table.h"

#include "core/fail.h"
#include "io/table/header.h"
#include "io/table/number.h"
#include "io/text_file.h"

#include <glib.h>
#include <math.h>
#include <string.h>

constexpr int MAX_COLUMNS = 100000;
constexpr int MAX_LISTED_NAMES = 12;

struct mbs_table {
    char *path;
    mbs_cell_grid grid; // only the data rows, after parsing
    GPtrArray *names;
    GHashTable *columns_by_stem; // name stem -> GArray of column indices
    uint32_t *grid_columns;      // each column's index in `grid`
    mbs_decimal_notation notation;
    bool has_header, has_labels;
    bool has_short_header; // it has no cell above the row labels
};

static bool column_is_empty(const mbs_cell_grid *grid, size_t first_row, size_t column) {
    for (size_t row = first_row; row < grid->row_count; row++) {
        if (mbs_cell_grid_get(grid, row, column)[0] != '\0') {
            return false;
        }
    }
    return true;
}

// Removes the apostrophe with which mbs_csv_write_text escapes a formula.
static const char *unescape_formula(const char *cell) {
    return cell + (cell[0] == '\'' && cell[1] != '\0' && strchr("=+-@", cell[1]) != nullptr);
}

// As in "(µm),(µm),[s]".
static bool is_unit_row(const mbs_cell_grid *grid, size_t row) {
    bool units = true;
    for (size_t column = 0; column < grid->rows[row].width; column++) {
        units &= mbs_column_name_matches(mbs_cell_grid_get(grid, row, column), "");
    }
    return units && row + 1 < grid->row_count &&
           mbs_cell_is_number(mbs_cell_grid_get(grid, row + 1, grid->rows[row].width - 1));
}

static void remove_comment_rows(mbs_cell_grid *grid, size_t first_row) {
    // A name such as "# of cars" starts no comment if it also occurs in the second column.
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = first_row; row < grid->row_count && grid->separator != ' '; row++) {
        const char *cell = mbs_cell_grid_get(grid, row, 1);
        if (cell[0] == '#' || cell[0] == '%') {
            g_hash_table_add(names, (char *)cell);
        }
    }
    size_t row_count = first_row;
    for (size_t row = first_row; row < grid->row_count; row++) {
        const bool is_comment =
            mbs_cell_grid_is_comment(grid, row) && !g_hash_table_contains(names, mbs_cell_grid_get(grid, row, 0));
        if (!is_comment && !(row == first_row && is_unit_row(grid, row))) {
            grid->rows[row_count++] = grid->rows[row];
        }
    }
    grid->row_count = row_count;
}

static mbs_status check_widths(const mbs_table *table, size_t start, mbs_error *error) {
    const mbs_cell_grid *grid = &table->grid;
    const mbs_cell_row *header = &grid->rows[start];
    if (header->width > MAX_COLUMNS) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "line %u: %u columns are more than the limit of %d", header->line,
                        header->width, MAX_COLUMNS);
    }
    for (size_t row = start; row < grid->row_count; row++) {
        if (grid->rows[row].width > header->width) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "line %u: there are %u cells here but %u on line %u",
                            grid->rows[row].line, grid->rows[row].width, header->width, header->line);
        }
    }
    return MBS_OK;
}

// Returns the lookup key that all matching names have in common.
static char *get_name_stem(const char *name) {
    name += strspn(name, "#");
    return g_strchomp(g_ascii_strdown(name, (gssize)strcspn(name, "([")));
}

static void add_column(mbs_table *table, uint32_t grid_column, char *name) {
    const uint32_t column = table->names->len;
    g_autofree char *stem = get_name_stem(name);
    GArray *columns = g_hash_table_lookup(table->columns_by_stem, stem);
    if (columns == nullptr) {
        columns = g_array_new(FALSE, FALSE, sizeof column);
        g_hash_table_insert(table->columns_by_stem, g_steal_pointer(&stem), columns);
    }
    g_array_append_vals(columns, &column, 1);
    table->grid_columns[column] = grid_column;
    g_ptr_array_add(table->names, name);
}

static mbs_status name_columns(mbs_table *table, size_t start, mbs_error *error) {
    const mbs_cell_grid *grid = &table->grid;
    const mbs_cell_row *header = &grid->rows[start];
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    table->grid_columns = g_new(uint32_t, header->width);
    for (uint32_t column = 0; column < header->width; column++) {
        const char *name = table->has_header && column >= table->has_short_header
                               ? unescape_formula(mbs_cell_grid_get(grid, start, column - table->has_short_header))
                               : "";
        // pandas calls an index that it has read and written again "Unnamed: 0".
        const bool is_saved_index = table->names->len == 0 && g_str_has_prefix(name, "Unnamed: 0");
        if (table->has_header && column == 0 && (name[0] == '\0' || is_saved_index)) {
            table->has_labels = !column_is_empty(grid, start + 1, 0);
            continue;
        }
        if (is_saved_index || (name[0] == '\0' && column_is_empty(grid, start, column))) {
            continue;
        }
        if (table->has_header && name[0] == '\0') {
            return MBS_FAIL(error, MBS_BAD_INPUT, "line %u: column %u has values but no name", header->line,
                            column + 1);
        }
        if (table->has_header && !g_hash_table_add(seen, g_strdup(name))) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "line %u: two columns are named '%.80s'", header->line, name);
        }
        add_column(table, column,
                   table->has_header ? g_strdup(name) : g_strdup_printf("column %u", table->names->len + 1));
    }
    return table->names->len > 0 ? MBS_OK
                                 : MBS_FAIL(error, MBS_BAD_INPUT, "line %u: there is only an index", header->line);
}

// Error messages start with the line number.
static mbs_status parse_table(mbs_table *table, char *text, const char *const *hints, bool headerless,
                              mbs_error *error) {
    mbs_cell_grid *grid = &table->grid;
    size_t start = 0;
    MBS_TRY(mbs_cell_grid_split(text, grid, error));
    if (!headerless && mbs_cell_grid_find_short_header(grid, hints, &start)) {
        table->has_header = table->has_short_header = true;
        grid->rows[start].width++;
    } else if (!headerless) {
        MBS_TRY(mbs_cell_grid_find_start(grid, hints, &start, &table->has_header, error));
    }
    const size_t first_row = start + table->has_header;
    remove_comment_rows(grid, first_row);
    if (first_row == grid->row_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "line %u: there are no rows of data",
                        table->has_header ? grid->rows[start].line : 1);
    }
    MBS_TRY(check_widths(table, start, error));
    MBS_TRY(name_columns(table, start, error));
    grid->row_count -= first_row;
    memmove(grid->rows, grid->rows + first_row, grid->row_count * sizeof *grid->rows);
    for (size_t row = 0; row < grid->row_count && grid->has_commas; row++) {
        for (size_t column = 0; column < grid->rows[row].width; column++) {
            mbs_decimal_notation_update(&table->notation, mbs_cell_grid_get(grid, row, column));
        }
    }
    return MBS_OK;
}

mbs_status mbs_table_parse(const char *path, char *text, const char *const *hints, bool headerless, mbs_table **table,
                           mbs_error *error) {
    *table = nullptr;
    mbs_table *result = g_new0(mbs_table, 1);
    result->path = g_strdup(path);
    result->names = g_ptr_array_new_with_free_func(g_free);
    result->columns_by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    mbs_error cause;
    const mbs_status status = parse_table(result, text, hints, headerless, &cause);
    if (status != MBS_OK) {
        mbs_table_destroy(result);
        return MBS_FAIL(error, status, "%s%c %s", path, status == MBS_BAD_INPUT ? ',' : ':', cause.message);
    }
    *table = result;
    return MBS_OK;
}

static mbs_status read_table(const char *path, const char *const *hints, bool headerless, mbs_table **table,
                             mbs_error *error) {
    *table = nullptr;
    char *text = nullptr;
    MBS_TRY(mbs_text_file_read(path, MBS_MAX_TABLE_MIB, &text, error));
    return mbs_table_parse(path, text, hints, headerless, table, error);
}

mbs_status mbs_table_read(const char *path, const char *const *hints, mbs_table **table, mbs_error *error) {
    return read_table(path, hints, false, table, error);
}

mbs_status mbs_table_read_headerless(const char *path, mbs_table **table, mbs_error *error) {
    return read_table(path, nullptr, true, table, error);
}

void mbs_table_destroy(mbs_table *table) {
    if (table == nullptr) {
        return;
    }
    mbs_cell_grid_free(&table->grid);
    g_ptr_array_unref(table->names);
    g_hash_table_unref(table->columns_by_stem);
    g_free(table->grid_columns);
    g_free(table->path);
    g_free(table);
}

void mbs_table_remove_first_row(mbs_table *table) {
    memmove(table->grid.rows, table->grid.rows + 1, --table->grid.row_count * sizeof *table->grid.rows);
}

const char *mbs_table_get_path(const mbs_table *table) {
    return table->path;
}

size_t mbs_table_get_row_count(const mbs_table *table) {
    return table->grid.row_count;
}

size_t mbs_table_get_column_count(const mbs_table *table) {
    return table->names->len;
}

bool mbs_table_has_header(const mbs_table *table) {
    return table->has_header;
}

const char *mbs_table_get_column_name(const mbs_table *table, size_t column) {
    return table->names->pdata[column];
}

size_t mbs_table_find_column(const mbs_table *table, const char *name) {
    size_t found = MBS_NO_COLUMN;
    g_autofree char *stem = get_name_stem(name);
    const GArray *columns = g_hash_table_lookup(table->columns_by_stem, stem);
    for (size_t i = columns != nullptr ? columns->len : 0; i-- > 0;) {
        const size_t column = g_array_index(columns, uint32_t, i);
        if (strcmp(mbs_table_get_column_name(table, column), name) == 0) {
            return column;
        }
        if (mbs_column_name_matches(mbs_table_get_column_name(table, column), name)) {
            found = column;
        }
    }
    return found;
}

mbs_status mbs_table_require_column(const mbs_table *table, const char *name, size_t *column, mbs_error *error) {
    *column = mbs_table_find_column(table, name);
    if (*column != MBS_NO_COLUMN) {
        return MBS_OK;
    }
    if (!table->has_header) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s needs a header that names a column '%s'", table->path, name);
    }
    g_autoptr(GString) names = g_string_new(nullptr);
    for (size_t i = 0; i < MIN(mbs_table_get_column_count(table), MAX_LISTED_NAMES); i++) {
        g_string_append_printf(names, "%s'%.40s'", i > 0 ? ", " : "", mbs_table_get_column_name(table, i));
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no column '%s'; it has %s%s", table->path, name, names->str,
                    mbs_table_get_column_count(table) > MAX_LISTED_NAMES ? " and more" : "");
}

const char *mbs_table_get_text(const mbs_table *table, size_t row, size_t column) {
    return unescape_formula(mbs_cell_grid_get(&table->grid, row, table->grid_columns[column]));
}

const char *mbs_table_get_row_label(const mbs_table *table, size_t row) {
    return table->has_labels ? unescape_formula(mbs_cell_grid_get(&table->grid, row, 0)) : nullptr;
}

size_t mbs_table_get_line_number(const mbs_table *table, size_t row) {
    return table->grid.rows[row].line;
}

static mbs_status reject_cell(const mbs_table *table, size_t row, size_t column, const char *reason, mbs_error *error) {
    const char *cell = mbs_table_get_text(table, row, column);
    const char *name = mbs_table_get_column_name(table, column);
    const char *prefix = table->has_header ? "column " : "";
    return cell[0] == '\0' ? MBS_TABLE_FAIL(table, row, error, "%s%.80s has no value", prefix, name)
                           : MBS_TABLE_FAIL(table, row, error, "'%.80s' in %s%.80s %s", cell, prefix, name, reason);
}

mbs_status mbs_table_parse_number(const mbs_table *table, size_t row, size_t column, double *number, mbs_error *error) {
    const char *reason = mbs_cell_parse_number(mbs_table_get_text(table, row, column), table->notation, number);
    return reason == nullptr ? MBS_OK : reject_cell(table, row, column, reason, error);
}

bool mbs_table_is_number(const mbs_table *table, size_t row, size_t column) {
    return mbs_table_parse_number(table, row, column, &(double){}, nullptr) == MBS_OK;
}

mbs_status mbs_table_parse_integer(const mbs_table *table, size_t row, size_t column, int64_t *integer,
                                   mbs_error *error) {
    double number = 0;
    MBS_TRY(mbs_table_parse_number(table, row, column, &number, error));
    if (fabs(number) >= 0x1p53) {
        gint64 exact = 0;
        const bool fits =
            g_ascii_string_to_signed(mbs_table_get_text(table, row, column), 10, INT64_MIN, INT64_MAX, &exact, nullptr);
        *integer = exact;
        return fits ? MBS_OK : reject_cell(table, row, column, "is too large", error);
    }
    *integer = (int64_t)number;
    return (double)*integer == number ? MBS_OK : reject_cell(table, row, column, "is not an integer", error);
}

mbs_status mbs_table_parse_column(const mbs_table *table, size_t column, double *numbers, size_t stride,
                                  mbs_error *error) {
    for (size_t row = 0; row < mbs_table_get_row_count(table); row++) {
        MBS_TRY(mbs_table_parse_number(table, row, column, &numbers[row * stride], error));
    }
    return MBS_OK;
}

bool mbs_table_is_missing(const mbs_table *table, size_t row, size_t column) {
    return mbs_cell_is_missing(mbs_table_get_text(table, row, column));
}

bool mbs_table_is_quoted(const mbs_table *table, size_t row, size_t column) {
    return mbs_cell_grid_is_quoted(&table->grid, row, table->grid_columns[column]);
}

void mbs_table_prefix_error(const mbs_table *table, size_t row, mbs_error *error) {
    mbs_error_prefix(error, "%s, line %zu", table->path, mbs_table_get_line_number(table, row));
}
