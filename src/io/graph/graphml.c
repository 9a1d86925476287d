// GraphML. Nested graphs are flattened; ports and drawing data are ignored.
#include "io/graph/builder.h"

#include <string.h>

typedef enum text_use { TEXT_IGNORED, TEXT_DEFAULT_WEIGHT, TEXT_WEIGHT, TEXT_LABEL } text_use;

typedef struct graphml_parser {
    mbs_graph_builder *builder;
    mbs_error *error;
    mbs_status status;
    GHashTable *use_by_key; // key id -> text_use
    GArray *edge_defaults;  // of bool: whether each open graph is undirected
    GString *text;
    text_use use;
    bool is_in_weight_key, is_in_edge, is_undirected, has_graph;
    double default_weight, weight;
    mbs_edge edge;
    uint32_t labelled_node; // the open node if its id was generated, else MBS_INVALID_INDEX
} graphml_parser;

typedef struct attributes {
    const char **names, **values;
} attributes;

static bool matches_graphml(const char *, const char *text) {
    constexpr int PROLOG_LIMIT = 1 << 16;
    return *mbs_skip_comments(text, "") == '<' &&
           g_strstr_len(text, (gssize)strnlen(text, PROLOG_LIMIT), "<graphml") != nullptr;
}

// Returns "" if the attribute is absent.
static const char *get_attribute(attributes list, const char *name) {
    for (size_t i = 0; list.names[i] != nullptr; i++) {
        if (strcmp(list.names[i], name) == 0) {
            return list.values[i];
        }
    }
    return "";
}

static void start_key(graphml_parser *parser, attributes list) {
    g_autofree char *name = g_ascii_strdown(get_attribute(list, "attr.name"), -1);
    const char *domain = get_attribute(list, "for");
    parser->is_in_weight_key =
        strcmp(name, "weight") == 0 && strcmp(domain, "node") != 0 && strcmp(domain, "graph") != 0;
    const bool is_label = (strcmp(name, "name") == 0 || strcmp(name, "label") == 0) && strcmp(domain, "node") == 0;
    g_hash_table_insert(parser->use_by_key, g_strdup(get_attribute(list, "id")),
                        GINT_TO_POINTER(parser->is_in_weight_key ? TEXT_WEIGHT
                                        : is_label               ? TEXT_LABEL
                                                                 : TEXT_IGNORED));
}

static mbs_status add_node(graphml_parser *parser, attributes list, const char *attribute, uint32_t *index) {
    const char *id = get_attribute(list, attribute);
    if (id[0] == '\0' || parser->edge_defaults->len == 0) {
        return MBS_GRAPH_FAIL(parser->builder, parser->error, "expected the attribute '%s' on an element of a <graph>",
                              attribute);
    }
    *index = mbs_graph_builder_add_node(parser->builder, id);
    return MBS_OK;
}

static mbs_status start_element(graphml_parser *parser, const char *element, attributes list) {
    if (strcmp(element, "key") == 0) {
        start_key(parser, list);
    } else if (strcmp(element, "default") == 0 && parser->is_in_weight_key) {
        parser->use = TEXT_DEFAULT_WEIGHT;
    } else if (strcmp(element, "data") == 0) {
        parser->use = (text_use)GPOINTER_TO_INT(g_hash_table_lookup(parser->use_by_key, get_attribute(list, "key")));
    } else if (strcmp(element, "hyperedge") == 0 ||
               (strcmp(element, "graph") == 0 && parser->has_graph && parser->edge_defaults->len == 0)) {
        return MBS_GRAPH_FAIL(parser->builder, parser->error, "expected one graph, with no hyperedges");
    } else if (strcmp(element, "graph") == 0) {
        const bool is_undirected = strcmp(get_attribute(list, "edgedefault"), "undirected") == 0;
        g_array_append_vals(parser->edge_defaults, &is_undirected, 1);
        parser->has_graph = true;
        parser->labelled_node = MBS_INVALID_INDEX;
    } else if (strcmp(element, "node") == 0) {
        MBS_TRY(add_node(parser, list, "id", &parser->labelled_node));
        // igraph and Cytoscape generate ids such as n0 and 72, and store the names as data.
        const char *id = get_attribute(list, "id");
        if (id[strspn(id, "n" G_CSET_DIGITS)] != '\0') {
            parser->labelled_node = MBS_INVALID_INDEX;
        }
    } else if (strcmp(element, "edge") == 0) {
        MBS_TRY(add_node(parser, list, "source", &parser->edge.source));
        MBS_TRY(add_node(parser, list, "target", &parser->edge.target));
        const char *directed = get_attribute(list, "directed");
        parser->is_undirected = directed[0] == '\0'
                                    ? g_array_index(parser->edge_defaults, bool, parser->edge_defaults->len - 1)
                                    : strcmp(directed, "false") == 0 || strcmp(directed, "0") == 0;
        parser->weight = parser->default_weight;
        parser->is_in_edge = true;
    }
    return MBS_OK;
}

static mbs_status end_element(graphml_parser *parser, const char *element) {
    const text_use use = parser->use;
    const char *text = g_strstrip(parser->text->str);
    parser->use = TEXT_IGNORED;
    if (use == TEXT_DEFAULT_WEIGHT || (use == TEXT_WEIGHT && parser->is_in_edge)) {
        return mbs_graph_builder_parse_weight(
            parser->builder, text, use == TEXT_WEIGHT ? &parser->weight : &parser->default_weight, parser->error);
    }
    if (use == TEXT_LABEL && parser->labelled_node != MBS_INVALID_INDEX) {
        mbs_graph_builder_set_label(parser->builder, parser->labelled_node, text);
    } else if (strcmp(element, "edge") == 0) {
        mbs_graph_builder_add_edge(parser->builder, parser->edge, parser->weight, parser->is_undirected);
        parser->is_in_edge = false;
    } else if (strcmp(element, "node") == 0) {
        parser->labelled_node = MBS_INVALID_INDEX;
    } else if (strcmp(element, "graph") == 0) {
        g_array_set_size(parser->edge_defaults, parser->edge_defaults->len - 1);
    }
    return MBS_OK;
}

static void update_line_number(GMarkupParseContext *context, const graphml_parser *parser) {
    int line = 0;
    g_markup_parse_context_get_position(context, &line, nullptr);
    parser->builder->line_number = (size_t)line;
}

static void on_start(GMarkupParseContext *context, const char *element, const char **names, const char **values,
                     void *data, GError **) {
    graphml_parser *parser = data;
    update_line_number(context, parser);
    g_string_truncate(parser->text, 0);
    parser->status =
        parser->status == MBS_OK ? start_element(parser, element, (attributes){names, values}) : parser->status;
}

static void on_end(GMarkupParseContext *, const char *element, void *data, GError **) {
    graphml_parser *parser = data;
    parser->status = parser->status == MBS_OK ? end_element(parser, element) : parser->status;
}

static void on_text(GMarkupParseContext *, const char *text, gsize length, void *data, GError **) {
    const graphml_parser *parser = data;
    if (parser->use != TEXT_IGNORED) {
        g_string_append_len(parser->text, text, (gssize)length);
    }
}

static mbs_status read_graphml(mbs_graph_builder *builder, char *text, mbs_error *error) {
    g_autoptr(GHashTable) use_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GArray) edge_defaults = g_array_new(FALSE, FALSE, sizeof(bool));
    g_autoptr(GString) element_text = g_string_new(nullptr);
    graphml_parser parser = {builder,
                             error,
                             MBS_OK,
                             use_by_key,
                             edge_defaults,
                             element_text,
                             .default_weight = 1,
                             .labelled_node = MBS_INVALID_INDEX};
    static const GMarkupParser callbacks = {on_start, on_end, on_text};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, &parser, nullptr);
    g_autoptr(GError) cause = nullptr;
    if ((!g_markup_parse_context_parse(context, text, -1, &cause) ||
         !g_markup_parse_context_end_parse(context, &cause)) &&
        parser.status == MBS_OK) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is not well-formed XML: %s", builder->path,
                        g_strdelimit(cause->message, "\n", ' '));
    }
    return parser.status;
}

const mbs_graph_format mbs_graphml_format = {"GraphML", matches_graphml, read_graphml};
