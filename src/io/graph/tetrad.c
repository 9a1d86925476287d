// The text form of a graph in Tetrad and causal-learn: a list of nodes, then lines such as "1. a --> b".
#include "io/graph/builder.h"

#include <string.h>

static bool matches_tetrad(const char *, const char *text) {
    return mbs_has_prefix(mbs_skip_comments(text, "#"), "Graph Nodes:");
}

// Latent variables are listed in parentheses.
static void read_nodes(mbs_graph_builder *builder, char *line) {
    const char *delimiters = strchr(line, ';') != nullptr ? ";" : ", ";
    for (char *name; (name = mbs_next_token(&line, delimiters)) != nullptr;) {
        if (name[0] == '(' && g_str_has_suffix(name, ")")) {
            name[strlen(name) - 1] = '\0';
            name++;
        }
        mbs_graph_builder_add_node(builder, g_strstrip(name));
    }
}

// Properties and bootstrap probabilities after the second node are ignored.
static mbs_status read_edge(mbs_graph_builder *builder, char *line, size_t *uncertain_count, mbs_error *error) {
    const size_t digit_count = strspn(line, G_CSET_DIGITS);
    line += digit_count > 0 && g_str_has_prefix(line + digit_count, ". ") ? digit_count + 1 : 0;
    const char *left = mbs_next_token(&line, " \t"), *marks = mbs_next_token(&line, " \t");
    const char *right = mbs_next_token(&line, " \t");
    if (right == nullptr || strlen(marks) != 3 || strchr("<o-", marks[0]) == nullptr || marks[1] != '-' ||
        strchr(">o-", marks[2]) == nullptr) {
        return MBS_GRAPH_FAIL(builder, error, "expected an edge such as '1. a --> b'");
    }
    const uint32_t a = mbs_graph_builder_add_node(builder, left), b = mbs_graph_builder_add_node(builder, right);
    const bool points_left = marks[0] == '<', points_right = marks[2] == '>', is_undirected = strcmp(marks, "---") == 0;
    *uncertain_count += points_left == points_right && !is_undirected;
    if (points_right || !points_left) {
        mbs_graph_builder_add_edge(builder, (mbs_edge){a, b}, 1, is_undirected);
    }
    if (points_left || (!points_right && !is_undirected)) {
        mbs_graph_builder_add_edge(builder, (mbs_edge){b, a}, 1, false);
    }
    return MBS_OK;
}

static mbs_status read_tetrad(mbs_graph_builder *builder, char *text, mbs_error *error) {
    const char *section = "";
    size_t uncertain_count = 0;
    for (char *line; (line = mbs_graph_builder_next_line(builder, &text, "#")) != nullptr;) {
        if (g_str_has_suffix(line, ":")) {
            section = line;
        } else if (mbs_has_prefix(section, "Graph Nodes:")) {
            read_nodes(builder, line);
        } else if (mbs_has_prefix(section, "Graph Edges:")) {
            MBS_TRY(read_edge(builder, line, &uncertain_count, error));
        }
    }
    if (uncertain_count > 0) {
        g_string_append_printf(builder->notes, "Bidirected or unoriented edges, which count both ways: %zu.\n",
                               uncertain_count);
    }
    return MBS_OK;
}

const mbs_graph_format mbs_tetrad_format = {"a Tetrad graph", matches_tetrad, read_tetrad};
