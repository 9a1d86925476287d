// Cytoscape's simple interaction format: a source, an interaction type and any number of targets a
// line, or a node alone. Spaces delimit only if the file has no tab.
#include "io/graph/builder.h"

#include <string.h>

static const char *const symmetric_types[] = {
    "pp",          "interacts with", "interacts-with", "interacts_with", "in-complex-with",
    "neighbor-of", "reacts-with",    nullptr};

static bool matches_sif(const char *path, const char *text) {
    const char *second = text + strcspn(text, " \t\n");
    const bool has_type = *second != '\0' && *second != '\n' && second[1] == 'p' &&
                          (second[2] == 'p' || second[2] == 'd') && second[3] == *second && g_ascii_isalpha(second[4]);
    return mbs_path_has_extension(path, "sif") || has_type;
}

static mbs_status read_sif(mbs_graph_builder *builder, char *text, mbs_error *error) {
    const char *delimiter = strchr(text, '\t') != nullptr ? "\t" : " ";
    for (char *line; (line = mbs_graph_builder_next_line(builder, &text, "#")) != nullptr;) {
        char *name = mbs_next_token(&line, delimiter);
        const uint32_t source = mbs_graph_builder_add_node(builder, g_strstrip(name));
        char *type = mbs_next_token(&line, delimiter), *target = mbs_next_token(&line, delimiter);
        if (type != nullptr && target == nullptr) {
            return MBS_GRAPH_FAIL(builder, error, "the interaction '%.40s' has no target", type);
        }
        for (; target != nullptr; target = mbs_next_token(&line, delimiter)) {
            mbs_graph_builder_add_edge(builder,
                                       (mbs_edge){source, mbs_graph_builder_add_node(builder, g_strstrip(target))}, 1,
                                       g_strv_contains(symmetric_types, g_strstrip(type)));
        }
    }
    return MBS_OK;
}

const mbs_graph_format mbs_sif_format = {"SIF", matches_sif, read_sif};
