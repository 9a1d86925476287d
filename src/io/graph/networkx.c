// NetworkX's write_edgelist: two nodes and a Python dictionary a line. It does not record direction.
#include "io/graph/builder.h"

#include <string.h>

static bool matches_networkx(const char *, const char *text) {
    const char *start = mbs_skip_comments(text, "#");
    g_autofree char *line = g_strchomp(g_strndup(start, strcspn(start, "\n")));
    const char *brace = strchr(line, '{');
    return brace != nullptr && brace > line && strchr(" \t,;|", brace[-1]) != nullptr &&
           (brace[1] == '}' || brace[1] == '\'') && g_str_has_suffix(line, "}");
}

// NumPy 2 writes its scalars as np.float64(0.5).
static const char *find_weight(char *attributes) {
    char *value = strstr(attributes, "'weight':");
    if (value == nullptr) {
        return nullptr;
    }
    value += strlen("'weight':");
    value[strcspn(value, ",})")] = '\0';
    char *parenthesis = strchr(value, '(');
    return g_strstrip(g_strdelimit(parenthesis != nullptr ? parenthesis + 1 : value, "'", ' '));
}

static mbs_status read_networkx(mbs_graph_builder *builder, char *text, mbs_error *error) {
    for (char *line; (line = mbs_graph_builder_next_line(builder, &text, "#")) != nullptr;) {
        char *brace = strchr(line, '{');
        if (brace == nullptr || brace == line || !g_str_has_suffix(brace, "}")) {
            return MBS_GRAPH_FAIL(builder, error, "expected two nodes and their edge's attributes in braces");
        }
        const char delimiter[] = {brace[-1], '\0'};
        brace[-1] = '\0';
        const char *source = mbs_next_token(&line, delimiter), *target = mbs_next_token(&line, delimiter);
        if (source == nullptr || target == nullptr || mbs_next_token(&line, delimiter) != nullptr) {
            return MBS_GRAPH_FAIL(builder, error,
                                  "expected two nodes; if names contain the delimiter, save with write_graphml");
        }
        double weight = 1;
        MBS_TRY(mbs_graph_builder_parse_weight(builder, find_weight(brace), &weight, error));
        const mbs_edge edge = {mbs_graph_builder_add_node(builder, source),
                               mbs_graph_builder_add_node(builder, target)};
        mbs_graph_builder_add_edge(builder, edge, weight, false);
    }
    return MBS_OK;
}

const mbs_graph_format mbs_networkx_format = {"a NetworkX edge list", matches_networkx, read_networkx};
