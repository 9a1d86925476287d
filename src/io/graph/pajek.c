// Pajek's .net format. Arcs and matrices are directed, and edges are undirected.
#include "io/graph/builder.h"

#include <string.h>

static const char SPACES[] = " \t";

static bool matches_pajek(const char *, const char *text) {
    const char *start = mbs_skip_comments(text, "%");
    return mbs_has_prefix(start, "*vertices") || mbs_has_prefix(start, "*network");
}

static mbs_status read_matrix_entries(mbs_graph_builder *builder, char *line, size_t *entry_count, mbs_error *error) {
    const size_t size = builder->ids->len;
    for (const char *token; (token = mbs_next_token(&line, SPACES)) != nullptr; ++*entry_count) {
        double weight = 0;
        MBS_TRY(mbs_graph_builder_parse_weight(builder, token, &weight, error));
        if (*entry_count >= size * size) {
            return MBS_GRAPH_FAIL(builder, error, "the matrix has more than %zu entries", size * size);
        }
        if (weight != 0) {
            const mbs_edge edge = {(uint32_t)(*entry_count / size), (uint32_t)(*entry_count % size)};
            mbs_graph_builder_add_edge(builder, edge, weight, false);
        }
    }
    return MBS_OK;
}

// Drawing parameters after a label or a weight are ignored.
static mbs_status read_record(mbs_graph_builder *builder, const char *section, char *line, mbs_error *error) {
    mbs_edge edge = {};
    MBS_TRY(mbs_graph_builder_parse_index(builder, mbs_next_token(&line, SPACES), &edge.source, error));
    const char *token = mbs_next_token(&line, SPACES);
    if (mbs_has_prefix(section, "*vertices")) {
        if (token != nullptr) {
            mbs_graph_builder_set_label(builder, edge.source, token);
        }
        return MBS_OK;
    }
    const bool is_undirected = mbs_has_prefix(section, "*edges");
    if (mbs_has_prefix(section, "*arcslist") || mbs_has_prefix(section, "*edgeslist")) {
        for (; token != nullptr; token = mbs_next_token(&line, SPACES)) {
            MBS_TRY(mbs_graph_builder_parse_index(builder, token, &edge.target, error));
            mbs_graph_builder_add_edge(builder, edge, 1, is_undirected);
        }
        return MBS_OK;
    }
    MBS_TRY(mbs_graph_builder_parse_index(builder, token, &edge.target, error));
    token = mbs_next_token(&line, SPACES);
    double weight = 1;
    const bool has_weight = token != nullptr && !g_ascii_isalpha(token[0]) && token[0] != '[';
    MBS_TRY(mbs_graph_builder_parse_weight(builder, has_weight ? token : nullptr, &weight, error));
    mbs_graph_builder_add_edge(builder, edge, weight, is_undirected);
    return MBS_OK;
}

static mbs_status read_pajek(mbs_graph_builder *builder, char *text, mbs_error *error) {
    const char *section = "";
    size_t entry_count = 0;
    bool has_matrix = false;
    for (char *line; (line = mbs_graph_builder_next_line(builder, &text, "%")) != nullptr;) {
        if (line[0] != '*') {
            MBS_TRY(mbs_has_prefix(section, "*matrix") ? read_matrix_entries(builder, line, &entry_count, error)
                                                       : read_record(builder, section, line, error));
            continue;
        }
        section = mbs_next_token(&line, SPACES);
        if (mbs_has_prefix(section, "*partition") || mbs_has_prefix(section, "*vector")) {
            break;
        }
        if (mbs_has_prefix(section, "*matrix")) {
            has_matrix = true;
            entry_count = 0;
        } else if (mbs_has_prefix(section, "*vertices") && builder->ids->len == 0) {
            MBS_TRY(mbs_graph_builder_add_numbered_nodes(builder, mbs_next_token(&line, SPACES), error));
        } else if (!mbs_has_prefix(section, "*arcs") && !mbs_has_prefix(section, "*edges") &&
                   !(mbs_has_prefix(section, "*network") && builder->ids->len == 0)) {
            return MBS_GRAPH_FAIL(builder, error, "unexpected section '%.40s'; save one network a file", section);
        }
    }
    if (has_matrix && entry_count != (size_t)builder->ids->len * builder->ids->len) {
        return MBS_GRAPH_FAIL(builder, error, "the matrix has %zu entries, but must be %u by %u", entry_count,
                              builder->ids->len, builder->ids->len);
    }
    return MBS_OK;
}

const mbs_graph_format mbs_pajek_format = {"Pajek", matches_pajek, read_pajek};
