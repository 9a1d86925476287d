// The interface between the readers of graph formats and the graph that they produce.
#pragma once

#include "core/fail.h"
#include "core/list.h"
#include "mbsoup/data_file.h"

#include <glib.h>

typedef struct mbs_edge_list {
    mbs_list edges, weights; // of mbs_edge and double
} mbs_edge_list;

typedef struct mbs_graph_builder {
    const char *path;
    mbs_graph_layout layout;
    bool forces_undirected; // every edge goes both ways
    GString *notes;
    size_t line_number; // for messages; 0 if unknown

    GHashTable *index_by_id;
    GPtrArray *ids, *labels; // labels replace the ids if every node has its own
    mbs_edge_list directed, undirected;
    bool is_weighted;
    bool is_matrix;      // whose orientation is given by `layout`
    bool has_sorted_ids; // `ids` was filled directly
} mbs_graph_builder;

// A reader may modify `text`.
typedef struct mbs_graph_format {
    const char *name;
    bool (*matches)(const char *path, const char *text);
    mbs_status (*read)(mbs_graph_builder *builder, char *text, mbs_error *error);
} mbs_graph_format;

extern const mbs_graph_format mbs_gml_format, mbs_graphml_format, mbs_matrix_market_format, mbs_networkx_format,
    mbs_pajek_format, mbs_sif_format, mbs_tetrad_format;

// Reads an edge list or a matrix from a table. Takes ownership of `text`.
mbs_status mbs_graph_table_read(mbs_graph_builder *builder, char *text, mbs_error *error);

void mbs_graph_builder_init(mbs_graph_builder *builder);
void mbs_graph_builder_free(mbs_graph_builder *builder);

// Returns the index of the node, which is added if it is new.
uint32_t mbs_graph_builder_add_node(mbs_graph_builder *builder, const char *id);

// Adds the nodes 1 to `count`, at the indices 0 to `count` - 1.
mbs_status mbs_graph_builder_add_numbered_nodes(mbs_graph_builder *builder, const char *count, mbs_error *error);

// Converts the number of such a node to its index. `token` may be nullptr, which is an error.
mbs_status mbs_graph_builder_parse_index(const mbs_graph_builder *builder, const char *token, uint32_t *index,
                                         mbs_error *error);

void mbs_graph_builder_set_label(mbs_graph_builder *builder, uint32_t index, const char *label);

// Gives 1 if `token` is nullptr.
mbs_status mbs_graph_builder_parse_weight(const mbs_graph_builder *builder, const char *token, double *weight,
                                          mbs_error *error);

void mbs_graph_builder_add_edge(mbs_graph_builder *builder, mbs_edge edge, double weight, bool is_undirected);

// Sorts the nodes, merges repeated edges, and fills every field of `file` but `notes`.
mbs_status mbs_graph_builder_finish(mbs_graph_builder *builder, mbs_graph_file *file, mbs_error *error);

#define MBS_GRAPH_FAIL(builder, error, ...)                                                                            \
    (mbs_error_set((error), MBS_BAD_INPUT, __VA_ARGS__),                                                               \
     mbs_error_prefix((error), "%s, line %zu", (builder)->path, (builder)->line_number), MBS_BAD_INPUT)

// Terminates and returns the next line that is not blank or a comment, or returns nullptr.
char *mbs_graph_builder_next_line(mbs_graph_builder *builder, char **cursor, const char *comment_marks);

// Terminates and returns the next token, without any quotation marks, or returns nullptr.
char *mbs_next_token(char **cursor, const char *delimiters);

// Returns the start of the first line that is not blank or a comment.
const char *mbs_skip_comments(const char *text, const char *comment_marks);

// Both ignore case.
bool mbs_has_prefix(const char *text, const char *prefix);
bool mbs_path_has_extension(const char *path, const char *extension);
