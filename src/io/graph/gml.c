// The Graph Modelling Language: nested lists of keys and values. A graph is undirected unless it has
// "directed 1".
#include "io/graph/builder.h"

#include <string.h>

typedef enum token_kind { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_VALUE } token_kind;

typedef struct gml_parser {
    mbs_graph_builder *builder;
    const char *cursor;
    GString *key, *value;
} gml_parser;

static bool matches_gml(const char *path, const char *text) {
    const char *start = mbs_skip_comments(text, "#");
    while (g_str_has_prefix(start, "Creator ") || g_str_has_prefix(start, "Creator\t") ||
           g_str_has_prefix(start, "Version")) {
        start = mbs_skip_comments(start + strcspn(start, "\n"), "#");
    }
    return (g_str_has_prefix(start, "graph") && *mbs_skip_comments(start + strlen("graph"), "#") == '[') ||
           mbs_path_has_extension(path, "gml");
}

// Appends one character of a string, which may be an entity such as &#233;. Returns its length.
static size_t append_character(GString *token, const char *text) {
    static const char *const entities[] = {"&&amp;", "\"&quot;", "<&lt;", ">&gt;"};
    for (size_t i = 0; i < G_N_ELEMENTS(entities) && text[0] == '&'; i++) {
        if (g_str_has_prefix(text, entities[i] + 1)) {
            g_string_append_c(token, entities[i][0]);
            return strlen(entities[i] + 1);
        }
    }
    if (g_str_has_prefix(text, "&#") && g_ascii_isalnum(text[2])) {
        char *end = nullptr;
        const guint64 code = g_ascii_strtoull(text + 2 + (text[2] == 'x'), &end, text[2] == 'x' ? 16 : 10);
        if (*end == ';' && code > 0 && code <= G_MAXUINT32 && g_unichar_validate((gunichar)code)) {
            g_string_append_unichar(token, (gunichar)code);
            return (size_t)(end + 1 - text);
        }
    }
    g_string_append_c(token, *text);
    return 1;
}

static token_kind read_token(gml_parser *parser, GString *token) {
    const char *start = parser->cursor, *cursor = mbs_skip_comments(start, "#");
    const token_kind kind = *cursor == '\0'  ? TOKEN_END
                            : *cursor == '[' ? TOKEN_OPEN
                            : *cursor == ']' ? TOKEN_CLOSE
                                             : TOKEN_VALUE;
    g_string_truncate(token, 0);
    if (*cursor == '"') {
        for (cursor++; *cursor != '"' && *cursor != '\0';) {
            cursor += append_character(token, cursor);
        }
        cursor += *cursor == '"';
    } else {
        const size_t length = kind == TOKEN_VALUE ? strcspn(cursor, " \t\n[]") : kind != TOKEN_END;
        g_string_append_len(token, cursor, (gssize)length);
        cursor += length;
    }
    for (; start < cursor; start++) {
        parser->builder->line_number += *start == '\n';
    }
    parser->cursor = cursor;
    return kind;
}

// Reads a key and the first token of its value. `kind` is TOKEN_CLOSE at the end of the list.
static mbs_status read_pair(gml_parser *parser, token_kind *kind, mbs_error *error) {
    const token_kind key_kind = *kind = read_token(parser, parser->key);
    if (key_kind == TOKEN_VALUE) {
        *kind = read_token(parser, parser->value);
    }
    if (*kind == TOKEN_END) {
        return MBS_GRAPH_FAIL(parser->builder, error, "the file ends before the ']' that closes 'graph ['");
    }
    return key_kind == TOKEN_OPEN || (key_kind == TOKEN_VALUE && *kind == TOKEN_CLOSE)
               ? MBS_GRAPH_FAIL(parser->builder, error, "expected a key and a value at '%.40s'", parser->key->str)
               : MBS_OK;
}

static mbs_status skip_list(gml_parser *parser, mbs_error *error) {
    for (size_t depth = 1; depth > 0;) {
        token_kind kind;
        MBS_TRY(read_pair(parser, &kind, error));
        depth = depth + (kind == TOKEN_OPEN) - (kind == TOKEN_CLOSE);
    }
    return MBS_OK;
}

enum { KEY_ID, KEY_LABEL, KEY_NAME, KEY_SOURCE, KEY_TARGET, KEY_WEIGHT, KEY_VALUE, KEY_COUNT };

// Reads the rest of a list, and retains the values of the keys above.
static mbs_status read_record(gml_parser *parser, char **values, mbs_error *error) {
    static const char *const keys[KEY_COUNT] = {"id", "label", "name", "source", "target", "weight", "value"};
    for (token_kind kind = TOKEN_VALUE; kind != TOKEN_CLOSE;) {
        MBS_TRY(read_pair(parser, &kind, error));
        MBS_TRY(kind == TOKEN_OPEN ? skip_list(parser, error) : MBS_OK);
        for (size_t i = 0; i < KEY_COUNT && kind == TOKEN_VALUE; i++) {
            if (values[i] == nullptr && strcmp(parser->key->str, keys[i]) == 0) {
                values[i] = g_strdup(parser->value->str);
            }
        }
    }
    return MBS_OK;
}

static mbs_status add_record(mbs_graph_builder *builder, bool is_node, char *const *values, mbs_error *error) {
    if (is_node ? values[KEY_ID] == nullptr : values[KEY_SOURCE] == nullptr || values[KEY_TARGET] == nullptr) {
        return MBS_GRAPH_FAIL(builder, error, "%s",
                              is_node ? "a node has no id" : "an edge has no source or no target");
    }
    if (is_node) {
        const uint32_t index = mbs_graph_builder_add_node(builder, values[KEY_ID]);
        const char *label = values[values[KEY_LABEL] != nullptr ? KEY_LABEL : KEY_NAME];
        if (label != nullptr) {
            mbs_graph_builder_set_label(builder, index, label);
        }
        return MBS_OK;
    }
    double weight = 1;
    MBS_TRY(mbs_graph_builder_parse_weight(builder, values[values[KEY_WEIGHT] != nullptr ? KEY_WEIGHT : KEY_VALUE],
                                           &weight, error));
    const mbs_edge edge = {mbs_graph_builder_add_node(builder, values[KEY_SOURCE]),
                           mbs_graph_builder_add_node(builder, values[KEY_TARGET])};
    mbs_graph_builder_add_edge(builder, edge, weight, true);
    return MBS_OK;
}

static mbs_status read_graph_list(gml_parser *parser, mbs_error *error) {
    mbs_graph_builder *builder = parser->builder;
    bool is_directed = false;
    for (token_kind kind = TOKEN_VALUE; kind != TOKEN_CLOSE;) {
        MBS_TRY(read_pair(parser, &kind, error));
        const bool is_node = strcmp(parser->key->str, "node") == 0;
        is_directed |= strcmp(parser->key->str, "directed") == 0 && strcmp(parser->value->str, "0") != 0;
        if (kind == TOKEN_OPEN && (is_node || strcmp(parser->key->str, "edge") == 0)) {
            char *values[KEY_COUNT] = {};
            mbs_status status = read_record(parser, values, error);
            status = status == MBS_OK ? add_record(builder, is_node, values, error) : status;
            for (size_t i = 0; i < KEY_COUNT; i++) {
                g_free(values[i]);
            }
            MBS_TRY(status);
        } else if (kind == TOKEN_OPEN) {
            MBS_TRY(skip_list(parser, error));
        }
    }
    // The key "directed" may follow the edges.
    if (is_directed && !builder->forces_undirected) {
        builder->directed = builder->undirected;
        builder->undirected = (mbs_edge_list){};
    }
    return MBS_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of mbs_graph_format
static mbs_status read_gml(mbs_graph_builder *builder, char *text, mbs_error *error) {
    g_autoptr(GString) key = g_string_new(nullptr);
    g_autoptr(GString) value = g_string_new(nullptr);
    gml_parser parser = {builder, text, key, value};
    builder->line_number = 1;
    for (;;) {
        token_kind kind;
        MBS_TRY(read_pair(&parser, &kind, error));
        if (kind == TOKEN_OPEN && strcmp(key->str, "graph") == 0) {
            return read_graph_list(&parser, error);
        }
        MBS_TRY(kind == TOKEN_OPEN ? skip_list(&parser, error) : MBS_OK);
    }
}

const mbs_graph_format mbs_gml_format = {"GML", matches_gml, read_gml};
