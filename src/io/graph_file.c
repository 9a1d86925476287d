// Detects a graph file's format, and runs its reader.
#include "io/graph/builder.h"
#include "io/table.h"
#include "io/text_file.h"

#include <string.h>

static const mbs_graph_format *const formats[] = {
    &mbs_matrix_market_format, &mbs_graphml_format,  &mbs_pajek_format, &mbs_tetrad_format,
    &mbs_gml_format,           &mbs_networkx_format, &mbs_sif_format};

#define VIA_NETWORKX(call) "convert it with NetworkX: nx.write_graphml(" call ", 'graph.graphml')"

typedef struct unsupported_format {
    const char *name, *extension;
    const char *signature; // occurs at the start of the text, or in an XML prolog; may be nullptr
    const char *advice;
} unsupported_format;

static const unsupported_format unsupported_formats[] = {
    {"GEXF", "gexf", "<gexf", VIA_NETWORKX("nx.read_gexf(path)")},
    {"XGMML", "xgmml", "XGMML", "export it from Cytoscape as GraphML"},
    {"Graphviz DOT", "dot", "digraph ", "convert it with Graphviz: gv2gml FILE > graph.gml"},
    {"Graphviz DOT", "gv", "graph {", "convert it with Graphviz: gv2gml FILE > graph.gml"},
    {"JSON", "json", "{", VIA_NETWORKX("nx.node_link_graph(json.load(file))")},
    {"Cytoscape JSON", "cyjs", nullptr, VIA_NETWORKX("nx.cytoscape_graph(json.load(file))")},
    {"an adjacency list", "adjlist", nullptr, VIA_NETWORKX("nx.read_adjlist(path)")},
    {"LGL", "lgl", nullptr, "convert it with igraph: igraph.Graph.Read_Lgl(path).write_graphml('graph.graphml')"},
    {"graph6", "g6", ">>graph6<<", VIA_NETWORKX("nx.read_graph6(path)")},
    {"LEDA", "gw", "LEDA.GRAPH", VIA_NETWORKX("nx.read_leda(path)")},
    {"UCINET DL", "dl", "dl n", "export it from UCINET or Gephi as Pajek"},
    {"GDF", "gdf", "nodedef>", "export it from Gephi as GraphML"},
    {"BIF", "bif", "network unknown",
     "save its arcs as a table, as with write.csv(bnlearn::arcs(bnlearn::read.bif(path)))"},
    {"a NumPy array", "npy", nullptr, "save it with numpy.savetxt"},
    {"a NumPy archive", "npz", nullptr, "save the matrix with scipy.io.mmwrite"},
    {"a MATLAB file", "mat", nullptr, "save the matrix with writematrix"},
    {"compressed", "gz", nullptr, "decompress it with gunzip"},
};

// `text` is nullptr if the file is not text.
static mbs_status reject_unsupported_format(const char *path, const char *text, mbs_error *error) {
    constexpr size_t PROLOG_LIMIT = 2048;
    const char *start = text != nullptr ? mbs_skip_comments(text, "#/") : "";
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported_formats); i++) {
        const unsupported_format *format = &unsupported_formats[i];
        const bool has_signature =
            format->signature != nullptr &&
            (start[0] == '<' ? g_strstr_len(start, (gssize)strnlen(start, PROLOG_LIMIT), format->signature) != nullptr
                             : mbs_has_prefix(start, format->signature));
        // FSL writes text matrices with the extension .mat.
        const bool may_be_text = format->signature != nullptr || strcmp(format->extension, "adjlist") == 0 ||
                                 strcmp(format->extension, "lgl") == 0;
        if (has_signature || (mbs_path_has_extension(path, format->extension) && (text == nullptr || may_be_text))) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is %s, which mbsoup does not read; %s", path, format->name,
                            format->advice);
        }
    }
    return MBS_OK;
}

static mbs_status read_any_format(mbs_graph_builder *builder, mbs_error *error) {
    g_autofree char *text = nullptr;
    const mbs_status status = mbs_text_file_read(builder->path, MBS_MAX_TABLE_MIB, &text, error);
    if (status != MBS_OK) {
        MBS_TRY(g_file_test(builder->path, G_FILE_TEST_EXISTS)
                    ? reject_unsupported_format(builder->path, nullptr, error)
                    : MBS_OK);
        return status;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i]->matches(builder->path, text)) {
            g_string_append_printf(builder->notes, "Reading %s as %s.\n", builder->path, formats[i]->name);
            return formats[i]->read(builder, text, error);
        }
    }
    MBS_TRY(reject_unsupported_format(builder->path, text, error));
    return mbs_graph_table_read(builder, g_steal_pointer(&text), error);
}

static mbs_status read_graph(const char *path, mbs_graph_layout layout, bool is_undirected, mbs_graph_file *file,
                             mbs_error *error) {
    *file = (mbs_graph_file){};
    mbs_graph_builder builder = {path, layout, is_undirected, g_string_new(nullptr)};
    mbs_graph_builder_init(&builder);
    mbs_status status = read_any_format(&builder, error);
    status = status == MBS_OK ? mbs_graph_builder_finish(&builder, file, error) : status;
    file->notes = g_string_free(builder.notes, FALSE);
    mbs_graph_builder_free(&builder);
    if (status != MBS_OK) {
        mbs_graph_file_free(file);
    }
    return status;
}

mbs_status mbs_graph_file_read(const char *path, mbs_graph_layout layout, mbs_graph_file *file, mbs_error *error) {
    return read_graph(path, layout, false, file, error);
}

mbs_status mbs_graph_file_read_undirected(const char *path, mbs_graph_layout layout, mbs_graph_file *file,
                                          mbs_error *error) {
    return read_graph(path, layout, true, file, error);
}

void mbs_graph_file_free(mbs_graph_file *file) {
    mbs_graph_free(&file->graph);
    g_strfreev(file->names);
    g_free(file->notes);
    *file = (mbs_graph_file){};
}
