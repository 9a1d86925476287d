// Matrix Market. A symmetric, skew-symmetric or Hermitian matrix stores one triangle; an array is
// listed by column.
#include "io/graph/builder.h"

#include <math.h>
#include <string.h>

static const char SPACES[] = " \t";

typedef struct matrix_header {
    bool is_array, is_pattern, is_complex, is_triangular, is_skew;
} matrix_header;

// Network Repository's files have a single percent sign.
static bool matches_matrix_market(const char *, const char *text) {
    return text[0] == '%' && mbs_has_prefix(text + strspn(text, "%"), "MatrixMarket");
}

static mbs_status read_banner(mbs_graph_builder *builder, char **text, matrix_header *header, mbs_error *error) {
    g_autofree char *banner = g_ascii_strdown(mbs_graph_builder_next_line(builder, text, ""), -1);
    *header = (matrix_header){strstr(banner, "array") != nullptr, strstr(banner, "pattern") != nullptr,
                              strstr(banner, "complex") != nullptr,
                              strstr(banner, "symmetric") != nullptr || strstr(banner, "hermitian") != nullptr,
                              strstr(banner, "skew") != nullptr};
    return header->is_array || strstr(banner, "coordinate") != nullptr
               ? MBS_OK
               : MBS_GRAPH_FAIL(builder, error, "the format must be 'coordinate' or 'array'");
}

static mbs_status read_size(mbs_graph_builder *builder, char *line, matrix_header header, guint64 *entry_count,
                            mbs_error *error) {
    const char *rows = line != nullptr ? mbs_next_token(&line, SPACES) : nullptr;
    if (rows == nullptr || g_strcmp0(rows, mbs_next_token(&line, SPACES)) != 0) {
        return MBS_GRAPH_FAIL(builder, error, "expected the size of a square matrix");
    }
    MBS_TRY(mbs_graph_builder_add_numbered_nodes(builder, rows, error));
    const guint64 size = builder->ids->len;
    *entry_count = !header.is_triangular ? size * size : size * (header.is_skew ? size - 1 : size + 1) / 2;
    const char *declared = mbs_next_token(&line, SPACES);
    return header.is_array || (declared != nullptr &&
                               g_ascii_string_to_unsigned(declared, 10, 0, G_MAXUINT64, entry_count, nullptr))
               ? MBS_OK
               : MBS_GRAPH_FAIL(builder, error, "expected the number of entries after the size");
}

static mbs_status read_value(const mbs_graph_builder *builder, char *line, matrix_header header, double *value,
                             mbs_error *error) {
    *value = 1;
    for (int part = 0; part <= header.is_complex && !header.is_pattern; part++) {
        const char *token = mbs_next_token(&line, SPACES);
        double number = 0;
        MBS_TRY(mbs_graph_builder_parse_weight(builder, token != nullptr ? token : "", &number, error));
        *value = part == 0 ? number : fmin(hypot(*value, number), MBS_MAX_WEIGHT);
    }
    return MBS_OK;
}

static mbs_status read_matrix_market(mbs_graph_builder *builder, char *text, mbs_error *error) {
    matrix_header header;
    guint64 expected_count = 0, entry_count = 0;
    MBS_TRY(read_banner(builder, &text, &header, error));
    MBS_TRY(read_size(builder, mbs_graph_builder_next_line(builder, &text, "%"), header, &expected_count, error));
    builder->is_matrix = builder->layout != MBS_LAYOUT_EDGES;
    uint32_t row = header.is_skew, column = 0;
    for (char *line; (line = mbs_graph_builder_next_line(builder, &text, "%")) != nullptr;) {
        if (++entry_count > expected_count) {
            return MBS_GRAPH_FAIL(builder, error, "there are more entries than the %zu declared",
                                  (size_t)expected_count);
        }
        if (!header.is_array) {
            MBS_TRY(mbs_graph_builder_parse_index(builder, mbs_next_token(&line, SPACES), &row, error));
            MBS_TRY(mbs_graph_builder_parse_index(builder, mbs_next_token(&line, SPACES), &column, error));
        }
        double value = 0;
        MBS_TRY(read_value(builder, line, header, &value, error));
        if (value != 0) {
            const mbs_edge edge =
                builder->layout == MBS_LAYOUT_TARGET_ROWS ? (mbs_edge){column, row} : (mbs_edge){row, column};
            mbs_graph_builder_add_edge(builder, edge, value, header.is_triangular);
        }
        if (header.is_array && ++row == builder->ids->len) {
            column++;
            row = header.is_triangular ? column + header.is_skew : 0;
        }
    }
    return entry_count == expected_count ? MBS_OK
                                         : MBS_GRAPH_FAIL(builder, error, "the file ends after %zu of its %zu entries",
                                                          (size_t)entry_count, (size_t)expected_count);
}

const mbs_graph_format mbs_matrix_market_format = {"Matrix Market", matches_matrix_market, read_matrix_market};
