// Edge lists and adjacency matrices in tables.
#include "io/graph/builder.h"
#include "io/ids.h"

#include <math.h>

// Names at the same index form a pair.
#define SOURCE_NAMES                                                                                                   \
    "source", "from", "src", "source_id", "pre", "parent", "sender", "cause", "presynaptic", "origin", "from_id",      \
        "FromNodeId", "pre_root_id", "bodyId_pre"
#define TARGET_NAMES                                                                                                   \
    "target", "to", "dst", "target_id", "post", "child", "receiver", "effect", "postsynaptic", "destination", "to_id", \
        "ToNodeId", "post_root_id", "bodyId_post"

static const char *const source_names[] = {SOURCE_NAMES, nullptr};
static const char *const target_names[] = {TARGET_NAMES, nullptr};
static const char *const weight_names[] = {"weight", "weights", "strength", "value", "w", nullptr};
static const char *const type_names[] = {"directed", "type", "direction", "synapse_type", "edge_type", "kind", nullptr};

typedef struct graph_reader {
    mbs_table *table;
    mbs_graph_builder *builder;
} graph_reader;

static mbs_status read_weight(const mbs_table *table, size_t row, size_t column, double *weight, mbs_error *error) {
    MBS_TRY(mbs_table_parse_number(table, row, column, weight, error));
    if (fabs(*weight) > MBS_MAX_WEIGHT) {
        return MBS_TABLE_FAIL(table, row, error, "a weight must be at most %g in magnitude, not %g", MBS_MAX_WEIGHT,
                              *weight);
    }
    return MBS_OK;
}

// Gephi writes the type Undirected, and connectomes list a gap junction once.
static bool is_undirected(const mbs_table *table, size_t row, size_t column) {
    static const char *const types[] = {"undirected",   "electrical",  "gap", "gap junction",
                                        "gap_junction", "gapjunction", "ej"};
    const char *type = column != MBS_NO_COLUMN ? mbs_table_get_text(table, row, column) : nullptr;
    if (type != nullptr && g_ascii_strcasecmp(mbs_table_get_column_name(table, column), "directed") == 0) {
        return g_ascii_strcasecmp(type, "false") == 0 || g_ascii_strcasecmp(type, "no") == 0 || strcmp(type, "0") == 0;
    }
    for (size_t i = 0; type != nullptr && i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(type, types[i]) == 0) {
            return true;
        }
    }
    return false;
}

static mbs_status read_edges(const graph_reader *reader, size_t source, size_t target, size_t weight,
                             mbs_error *error) {
    const mbs_table *table = reader->table;
    mbs_graph_builder *builder = reader->builder;
    const size_t row_count = mbs_table_get_row_count(table), type = mbs_table_find_any_column(table, type_names);
    g_autofree mbs_edge *edges = g_try_new(mbs_edge, row_count);
    if (edges == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    g_autofree char **ids = nullptr;
    MBS_TRY(mbs_ids_read(table, (const size_t[]){source, target}, 2, (uint32_t *)edges, &ids, error));
    for (char **id = ids; *id != nullptr; id++) {
        g_ptr_array_add(builder->ids, *id);
    }
    builder->has_sorted_ids = true;
    for (size_t row = 0; row < row_count; row++) {
        double value = 1;
        MBS_TRY(weight != MBS_NO_COLUMN ? read_weight(table, row, weight, &value, error) : MBS_OK);
        mbs_graph_builder_add_edge(builder, edges[row], value, is_undirected(table, row, type));
    }
    builder->is_weighted = weight != MBS_NO_COLUMN;
    for (size_t column = 0; column < mbs_table_get_column_count(table); column++) {
        if (column != source && column != target && column != weight &&
            (column != type || builder->undirected.edges.count == 0)) {
            g_string_append_printf(builder->notes, "Column '%s' is not used%s.\n",
                                   mbs_table_get_column_name(table, column),
                                   weight == MBS_NO_COLUMN ? "; weights go under 'weight'" : "");
        }
    }
    return MBS_OK;
}

// Whether the first row is 0, 1, 2 and so on, as pandas names unnamed columns.
static bool starts_with_column_numbers(const mbs_table *table) {
    bool matches = !mbs_table_has_header(table) && mbs_table_get_row_count(table) > 1;
    for (size_t column = 0; matches && column < mbs_table_get_column_count(table); column++) {
        matches =
            g_ascii_string_to_unsigned(mbs_table_get_text(table, 0, column), 10, column, column, nullptr, nullptr);
    }
    return matches;
}

// Decides whether a first row "0,1" is an edge or pandas' header.
static mbs_status resolve_numbered_header(const graph_reader *reader, mbs_error *error) {
    mbs_table *table = reader->table;
    bool has_numbers = false, has_node_zero = false;
    for (size_t cell = 2; cell < 2 * mbs_table_get_row_count(table); cell++) {
        has_numbers |= mbs_table_is_number(table, cell / 2, cell % 2);
        has_node_zero |= strcmp(mbs_table_get_text(table, cell / 2, cell % 2), "0") == 0;
    }
    if (!has_numbers) {
        mbs_table_remove_first_row(table);
    } else if (!has_node_zero) {
        return MBS_TABLE_FAIL(table, 0, error,
                              "the first row may be an edge from 0 to 1, or the column numbers that pandas writes; "
                              "name the columns 'source' and 'target', or give --layout edges if it is an edge");
    } else {
        g_string_append(reader->builder->notes, "Taking the first row as an edge from 0 to 1, not as a header.\n");
    }
    return MBS_OK;
}

// Whether the row that was parsed as a header is really an edge.
static bool header_is_edge(const mbs_table *table) {
    for (size_t cell = 0; cell < 2 * mbs_table_get_row_count(table); cell++) {
        const char *id = mbs_table_get_text(table, cell / 2, cell % 2);
        if (strcmp(id, mbs_table_get_column_name(table, 0)) == 0 ||
            strcmp(id, mbs_table_get_column_name(table, 1)) == 0) {
            return true;
        }
    }
    return false;
}

// Reads an edge list with no recognized column names.
static mbs_status read_positional_edges(graph_reader *reader, mbs_error *error) {
    const size_t column_count = mbs_table_get_column_count(reader->table);
    if (column_count < 2 || column_count > 3) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s has no columns 'source' and 'target', and with %zu rows and %zu columns "
                        "it is not a square matrix",
                        mbs_table_get_path(reader->table), mbs_table_get_row_count(reader->table), column_count);
    }
    // A pipe cannot be read again.
    if (mbs_table_has_header(reader->table) && column_count == 2 && header_is_edge(reader->table) &&
        g_file_test(mbs_table_get_path(reader->table), G_FILE_TEST_IS_REGULAR)) {
        mbs_table *headerless = nullptr;
        MBS_TRY(mbs_table_read_headerless(mbs_table_get_path(reader->table), &headerless, error));
        mbs_table_destroy(reader->table);
        reader->table = headerless;
    }
    const mbs_table *table = reader->table;
    if (mbs_table_has_header(table) && column_count == 2 && !mbs_table_is_number(table, 0, 0)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s starts with '%s' and '%s', which may be a header or an edge; name the "
                        "columns 'source' and 'target'",
                        mbs_table_get_path(table), mbs_table_get_column_name(table, 0),
                        mbs_table_get_column_name(table, 1));
    }
    g_string_append_printf(reader->builder->notes, "Taking '%s' as the source and '%s' as the target",
                           mbs_table_get_column_name(table, 0), mbs_table_get_column_name(table, 1));
    if (column_count == 3) {
        g_string_append_printf(reader->builder->notes, ", with '%s' as the weight",
                               mbs_table_get_column_name(table, 2));
    }
    g_string_append(reader->builder->notes, ".\n");
    return read_edges(reader, 0, 1, column_count == 3 ? 2 : MBS_NO_COLUMN, error);
}

// Returns 1 if the row ids are in a named first column, and otherwise 0.
static size_t count_label_columns(const mbs_table *table) {
    return mbs_table_has_header(table) && mbs_table_get_column_count(table) == mbs_table_get_row_count(table) + 1;
}

static const char *get_row_label(const mbs_table *table, size_t row) {
    return count_label_columns(table) > 0 ? mbs_table_get_text(table, row, 0) : mbs_table_get_row_label(table, row);
}

// Returns the matrix column that matches a row's label, or MBS_NO_COLUMN.
static size_t find_column_for_row(const mbs_table *table, size_t row) {
    const char *label = get_row_label(table, row);
    const size_t column = label != nullptr ? mbs_table_find_column(table, label) : MBS_NO_COLUMN;
    const size_t skipped = count_label_columns(table);
    return column != MBS_NO_COLUMN && column >= skipped ? column - skipped : MBS_NO_COLUMN;
}

// Rows are matched to columns by label, or by position if no label matches.
static mbs_status index_rows(const graph_reader *reader, uint32_t size, const uint32_t *column_indices,
                             uint32_t *indices, mbs_error *error) {
    const mbs_table *table = reader->table;
    g_autofree bool *used = g_new0(bool, size);
    bool labelled = count_label_columns(table) > 0;
    size_t unmatched_row = SIZE_MAX;
    for (uint32_t row = 0; row < size; row++) {
        const size_t column = find_column_for_row(table, row);
        const bool matched = column != MBS_NO_COLUMN && !used[column];
        indices[row] = column_indices[matched ? column : row];
        if (matched) {
            used[column] = labelled = true;
        } else {
            unmatched_row = MIN(unmatched_row, row);
        }
    }
    if (unmatched_row != SIZE_MAX && labelled) {
        return MBS_TABLE_FAIL(table, unmatched_row, error, "the matrix's row '%s' has no unique matching column",
                              get_row_label(table, unmatched_row));
    }
    if (unmatched_row != SIZE_MAX && get_row_label(table, 0) != nullptr) {
        g_string_append(reader->builder->notes, "Taking the rows to be in the order of the columns.\n");
    }
    return MBS_OK;
}

static bool is_square(const mbs_table *table) {
    return mbs_table_get_column_count(table) == mbs_table_get_row_count(table) + count_label_columns(table);
}

static mbs_status read_matrix(const graph_reader *reader, mbs_graph_layout layout, mbs_error *error) {
    const mbs_table *table = reader->table;
    const size_t size = mbs_table_get_row_count(table);
    const size_t skipped = count_label_columns(table);
    if (!is_square(table)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is not square: it has %zu rows and %zu columns",
                        mbs_table_get_path(table), size, mbs_table_get_column_count(table));
    }
    g_autofree uint32_t *indices = g_new0(uint32_t, 2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        g_autofree char *id = mbs_table_has_header(table) ? g_strdup(mbs_table_get_column_name(table, skipped + i))
                                                          : g_strdup_printf("%zu", i);
        indices[i] = mbs_graph_builder_add_node(reader->builder, id);
    }
    reader->builder->is_matrix = true;
    MBS_TRY(index_rows(reader, (uint32_t)size, indices, indices + size, error));
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++) {
            const uint32_t column_particle = indices[column];
            const uint32_t row_particle = indices[size + row];
            if (column_particle == row_particle && mbs_table_is_missing(table, row, skipped + column)) {
                continue;
            }
            double weight = 0;
            MBS_TRY(read_weight(table, row, skipped + column, &weight, error));
            if (weight != 0) {
                const mbs_edge edge = layout == MBS_LAYOUT_SOURCE_ROWS ? (mbs_edge){row_particle, column_particle}
                                                                       : (mbs_edge){column_particle, row_particle};
                mbs_graph_builder_add_edge(reader->builder, edge, weight, false);
            }
        }
    }
    return MBS_OK;
}

// Prefers a matched pair, since "source" may hold the provenance of an edge between "from" and "to".
static void find_endpoint_columns(const mbs_table *table, size_t *source, size_t *target) {
    for (size_t i = 0; source_names[i] != nullptr; i++) {
        *source = mbs_table_find_column(table, source_names[i]);
        *target = mbs_table_find_column(table, target_names[i]);
        if (*source != MBS_NO_COLUMN && *target != MBS_NO_COLUMN) {
            return;
        }
    }
    *source = mbs_table_find_any_column(table, source_names + 1);
    *source = *source != MBS_NO_COLUMN ? *source : mbs_table_find_column(table, source_names[0]);
    *target = mbs_table_find_any_column(table, target_names);
}

static mbs_status read_table(graph_reader *reader, bool is_comma_separated, mbs_error *error) {
    mbs_table *table = reader->table;
    const mbs_graph_layout layout = reader->builder->layout;
    const bool has_matrix_layout = layout == MBS_LAYOUT_TARGET_ROWS || layout == MBS_LAYOUT_SOURCE_ROWS;
    const size_t column_count = mbs_table_get_column_count(table);
    if (layout != MBS_LAYOUT_EDGES && (has_matrix_layout || column_count > 3) &&
        mbs_table_get_row_count(table) == column_count + 1 && starts_with_column_numbers(table)) {
        mbs_table_remove_first_row(table);
    }
    const bool may_be_matrix = layout == MBS_LAYOUT_AUTO && is_square(table) && mbs_table_get_row_count(table) > 1;
    if (has_matrix_layout || (may_be_matrix && find_column_for_row(table, 0) != MBS_NO_COLUMN)) {
        return read_matrix(reader, layout, error);
    }
    size_t source = MBS_NO_COLUMN, target = MBS_NO_COLUMN;
    find_endpoint_columns(table, &source, &target);
    if (source != MBS_NO_COLUMN || target != MBS_NO_COLUMN) {
        MBS_TRY(source == MBS_NO_COLUMN ? mbs_table_require_column(table, source_names[0], &source, error) : MBS_OK);
        MBS_TRY(target == MBS_NO_COLUMN ? mbs_table_require_column(table, target_names[0], &target, error) : MBS_OK);
        return read_edges(reader, source, target, mbs_table_find_any_column(table, weight_names), error);
    }
    if (may_be_matrix && mbs_table_get_column_count(table) > 3) {
        return read_matrix(reader, layout, error);
    }
    if (may_be_matrix && count_label_columns(table) == 0 && mbs_table_is_number(table, 0, 0)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s could be a matrix or a list of %zu edges; specify --layout",
                        mbs_table_get_path(table), mbs_table_get_row_count(table));
    }
    if (layout == MBS_LAYOUT_AUTO && is_comma_separated && column_count >= 2 && column_count <= 3 &&
        starts_with_column_numbers(table)) {
        MBS_TRY(resolve_numbered_header(reader, error));
    }
    return read_positional_edges(reader, error);
}

// SNAP's files start with "# Undirected graph", and KONECT's with "% sym".
static bool declares_undirected(const char *text) {
    g_autofree char *comments = g_ascii_strdown(text, mbs_skip_comments(text, "#%") - text);
    return g_str_has_prefix(comments, "% sym ") || g_str_has_prefix(comments, "% bip ") ||
           (strstr(comments, "undirected") != nullptr && strstr(comments, " directed") == nullptr &&
            strstr(comments, "not undirected") == nullptr);
}

mbs_status mbs_graph_table_read(mbs_graph_builder *builder, char *text, mbs_error *error) {
    builder->forces_undirected |= declares_undirected(text);
    const bool is_comma_separated = g_str_has_prefix(text, "0,") || g_str_has_prefix(text, "0;");
    graph_reader reader = {.builder = builder};
    MBS_TRY(mbs_table_parse(builder->path, text, (const char *const[]){SOURCE_NAMES, TARGET_NAMES, nullptr}, false,
                            &reader.table, error));
    const mbs_status status = read_table(&reader, is_comma_separated, error);
    mbs_table_destroy(reader.table);
    return status;
}
