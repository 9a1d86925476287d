#include "blanket/graphs.h"

#include "io/table.h"
#include "mbsoup/data_file.h"

#include <jansson.h>

static json_t *parse_blanket_json(program_result result) {
    ck_assert_msg(result.status == 0, "%s", result.err);
    json_t *root = json_loads(result.out, 0, nullptr);
    json_t *blanket = json_incref(json_object_get(root, "blanket"));
    json_decref(root);
    ck_assert_ptr_nonnull(blanket);
    return blanket;
}

static void assert_reference(const char *preset, const char *rule, const char *roles) {
    g_autofree char *edges = g_strdup_printf(DATA_DIR "/spm/%s/edges.csv", preset);
    g_autofree char *path = g_strdup_printf(DATA_DIR "/spm/%s/%s", preset, roles);
    json_t *blanket = parse_blanket_json(run_program("blanket", edges, "--json", "--set", rule));
    mbs_error error;
    mbs_table *table = nullptr;
    assert_ok(mbs_table_read(path, nullptr, &table, &error));
    ck_assert_uint_eq(mbs_table_get_row_count(table), 128);
    for (size_t row = 0; row < 128; row++) {
        json_t *members = json_object_get(blanket, mbs_table_get_text(table, row, 1));
        ck_assert_int_eq(json_integer_value(json_array_get(members, 0)), row);
        ck_assert_int_eq(json_array_remove(members, 0), 0);
    }
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        ck_assert_uint_eq(json_array_size(json_object_get(blanket, mbs_role_name(role))), 0);
    }
    mbs_table_destroy(table);
    json_decref(blanket);
}

START_TEST(partitions_match_the_reference) {
    assert_reference("friston2013", "blanket.rule=spm", "roles-spm.csv");
    assert_reference("friston2013", "blanket.rule=coparents", "roles.csv");
    assert_reference("friston2019", "blanket.rule=spm", "roles-spm.csv");
    assert_reference("friston2019", "blanket.rule=coparents", "roles.csv");
}

// The ids, then every edge as "source>target:weight".
static char *format_graph(const mbs_graph_file *file) {
    g_autofree char *ids = g_strjoinv(" ", file->names);
    GString *text = g_string_new(ids);
    for (uint32_t target = 0; target < file->graph.particle_count; target++) {
        for (size_t e = file->graph.row_offsets[target]; e < file->graph.row_offsets[target + 1]; e++) {
            g_string_append_printf(text, " %s>%s", file->names[file->graph.source[e]], file->names[target]);
            if (file->graph.weight != nullptr) {
                g_string_append_printf(text, ":%g", file->graph.weight[e]);
            }
        }
    }
    return g_string_free(text, FALSE);
}

START_TEST(all_layouts_parse) {
    static const struct {
        const char *text, *graph, *note;
        mbs_graph_layout layout;
    } cases[] = {
        {"source,target\n10,2\n2,7\n", "2 7 10 10>2 2>7", ""},
        {"\xef\xbb\xbfMy graph\r\n\r\nTarget;SOURCE\r\n7;2\r\n\r\n\"2\";10\r\n", "2 7 10 10>2 2>7", ""},
        {",from,to\n0,10.0,2\n1,2.0,7\n2,1e1,2\n", "2 7 10 10>2 2>7", "Repeated edges, which count once: 1"},
        {"10 2\n2 7\n5 5\n", "2 5 7 10 10>2 2>7", "Self-loops"},
        {"i,j\n10,2\n2,7\n7,10\n", "2 7 10 10>2 2>7 7>10", "'i' as the source"},
        {"b a\na c\n", "a b c b>a a>c", ""},
        {"b,a,2\na,c,3\n", "a b c b>a:2 a>c:3", "as the weight"},
        {"source,target\n007,7\nNa,7\n", "007 7 Na 007>7 Na>7", ""},
        {"weight;source;target\n-0,5;a;b\n0;b;c\n", "a b c a>b:0.5", "Negative weights"},
        {"source,target,year\na,b,1999\n", "a b a>b", "'year' is not used"},
        {"Source,Target,Type,Weight\na,b,Undirected,2\nb,c,Directed,3\n", "a b c b>a:2 a>b:2 b>c:3",
         "Undirected edges, which count both ways: 1"},
        {"source,target,type\na,b,synapse\n", "a b a>b", "'type' is not used"},
        {"0,1,0,0\n0,0,0,0\n1,0,0,0\n0,0,0,0\n", "0 1 2 3 1>0 0>2", "", MBS_LAYOUT_TARGET_ROWS},
        {"0,2,0,0\n2,0,0,0\n0,0,0,0\n0,0,0,0\n", "0 1 2 3 1>0:2 0>1:2", ""},
        {"2,-1,3e-17,0\n-1,2,0,0\n-1e-16,0,2,1e-15\n0,0,1e-15,1e-28\n", "0 1 2 3 1>0:1 0>1:1 3>2:1e-15 2>3:1e-15",
         "rounding errors: 2"},
        {"0,1\n0,0\n", "0 1 0>1", "", MBS_LAYOUT_SOURCE_ROWS},
        {",b,a\na,3,\nb,0,0\n", "a b b>a:3", "", MBS_LAYOUT_TARGET_ROWS},
        {",B,A\na,1,0\nb,0,0\n", "A B B>A", "", MBS_LAYOUT_TARGET_ROWS},
        {",source,target\nsource,0,0\ntarget,1,0\n", "source target source>target", "", MBS_LAYOUT_TARGET_ROWS},
        {"source,target\nAda,b\nada.,b\n", "Ada ada. b Ada>b ada.>b", "'Ada' and 'ada.' as different"},
        {"node,b,a\nb,0,1\na,0,0\n", "a b a>b", "", MBS_LAYOUT_TARGET_ROWS},
        {",0,1,2\n0,0,1,0\n1,0,0,0\n2,0,1,0\n", "0 1 2 1>0 1>2", "", MBS_LAYOUT_TARGET_ROWS},
        {"\"\",V1,V2,V3,V4\n1,0,1,0,0\n2,0,0,0,0\n3,0,0,0,0\n4,0,0,0,0\n", "V1 V2 V3 V4 V2>V1", "order of the columns",
         MBS_LAYOUT_TARGET_ROWS},
        {"0,1\n1,2\n", "0 1 2 0>1 1>2", "", MBS_LAYOUT_EDGES},
        {"0,1\na,b\nb,c\n", "a b c a>b b>c", "No edge has a reverse edge"},
        {"0,1,2,3\n0,1,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n", "0 1 2 3 0>1", "", MBS_LAYOUT_SOURCE_ROWS},
        {"from,to,source\na,b,pubmed\n", "a b a>b", "'source' is not used"},
        {"\"Cause\",\"Effect\"\na,b\n", "a b a>b", ""},
        {"source,target\n\"# of cars\",b\n", "# of cars b # of cars>b", ""},
        {"source,target\n# of cars,b\nb,# of cars\n# b,c\n", "# of cars b b># of cars # of cars>b", ""},
        {"source,target\n1.0,a\na,1\n", "1 a a>1 1>a", ""},
        {"source,target\n\"NA\",\"US\"\n", "NA US NA>US", ""},
        {"\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n", "a b c a>b b>c", ""},
        {"source,target,weight\na,b,3\na,b,-1\n", "a b a>b:4", "weights are summed: 1"},
        {"pre,post,type,weight\na,b,chemical,2\na,b,electrical,5\nb,a,electrical,5\nb,c,electrical,1\n",
         "a b c b>a:5 a>b:7 c>b:1 b>c:1", ""},
        {"# Undirected graph\n1 2\n", "1 2 2>1 1>2", ""},
        {"# Directed graph, not undirected\n1 2\n", "1 2 1>2", ""},
        {"%%MatrixMarket matrix array real general\n2 2\n0\n5\n0\n0\n", "1 2 1>2:5", "", MBS_LAYOUT_TARGET_ROWS},
        {"%%MatrixMarket matrix array real skew-symmetric\n3 3\n0\n0\n2\n", "1 2 3 3>2:2 2>3:2", ""},
        {"*Vertices 3\n*Arcslist\n1 2 3\n", "1 2 3 1>2 1>3", ""},
        {"*Vertices 2\n*Matrix\n0 4\n0 0\n", "1 2 1>2:4", ""},
        {"graph [ edge [ source 1 target 2 ] ]", "1 2 2>1 1>2", ""},
        {"a pd b c\n", "a b c a>b a>c", "SIF"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        write_file("graph.csv", cases[i].text);
        mbs_graph_file file;
        ck_assert_msg(mbs_graph_file_read("graph.csv", cases[i].layout, &file, &error) == MBS_OK, "case %zu: %s", i,
                      error.message);
        g_autofree char *graph = format_graph(&file);
        ck_assert_str_eq(graph, cases[i].graph);
        assert_contains(file.notes, cases[i].note);
        mbs_graph_file_free(&file);
    }
}

START_TEST(invalid_or_ambiguous_files_are_rejected) {
    static const char *const cases[][2] = {
        {"source,target\n1,2\n3,\n", "graph.csv, line 3: the id in 'target' is missing"},
        {"source,target\n1,2\nNA,4\n", "line 3: the id in 'source' is missing"},
        {"source,target,weight\n1,2,inf\n", "line 2: 'inf' in column weight is not finite"},
        {"source,target,weight\n1,2,1e200\n", "line 2: a weight must be at most"},
        {"0,1\n1,2\n2,3\n", "the column numbers that pandas writes"},
        {"source,target\n\"NA\",b\nNA,c\n", "line 3: the id in 'source' is missing"},
        {"<?xml version=\"1.0\"?>\n<gexf/>", "is GEXF, which mbsoup does not read; convert it"},
        {"digraph G { a -> b }", "gv2gml"},
        {"<graphml><graph><edge source='a'/></graph></graphml>", "the attribute 'target'"},
        {"<graphml><graph><node id='a'/>", "not well-formed"},
        {"graph [ node [ id 1 ]\n", "line 2: the file ends"},
        {"*Vertices 2\n*Arcs\n1 3\n", "line 3: expected a node number from 1 to 2"},
        {"*Vertices 99999999999\n", "from 1 to 10000000"},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 2\n", "after 1 of its 2 entries"},
        {"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n", "ambiguous orientation"},
        {"Graph Nodes:\na;b\nGraph Edges:\n1. a => b\n", "line 4: expected an edge"},
        {"new york boston {}\n", "expected two nodes"},
        {"source,tagret\n1,2\n2,3\n3,4\n", "no column 'target'"},
        {"0,1\n1,0\n", "specify --layout"},
        {",a,b\na,0,1\nb,0,0\n", "ambiguous orientation"},
        {",a,b\na,0,1\nb,2,0\n", "ambiguous orientation"},
        {"regulator,gene\na,b\nb,c\n", "a header or an edge"},
        {"1,2,3,4\n5,6,7,8\n", "not a square matrix"},
        {",a,b,c,d\na,0,0,0,0\nb,0,0,0,0\nc,0,0,0,0\nx,0,0,0,0\n", "line 5: the matrix's row 'x'"},
        {",a,b\na,0,\nb,1,0\n", "line 2: column b has no value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        write_file("graph.csv", cases[i][0]);
        mbs_graph_file file;
        ck_assert_int_eq(mbs_graph_file_read("graph.csv", MBS_LAYOUT_AUTO, &file, &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

START_TEST(each_format_gives_its_graph) {
    static const char weighted[] = "a b c d a>b:2 c>b:3 b>c:3", unweighted[] = "a b c d a>b c>b b>c";
    static const char *const cases[][2] = {
        {"weighted.graphml", weighted},
        {"weighted.gml", weighted},
        {"weighted.net", weighted},
        {"weighted.edgelist", weighted},
        {"mixed.sif", unweighted},
        {"tetrad.txt", unweighted},
        {"symmetric.mtx", "1 2 3 4 2>1:2 1>2:2 3>2:3 2>3:3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_graph_file file;
        g_autofree char *path = g_build_filename(DATA_DIR "/graphs", cases[i][0], nullptr);
        assert_ok(mbs_graph_file_read(path, MBS_LAYOUT_AUTO, &file, &error));
        g_autofree char *graph = format_graph(&file);
        ck_assert_str_eq(graph, cases[i][1]);
        ck_assert(file.is_undirected == g_str_has_suffix(path, ".mtx"));
        mbs_graph_file_free(&file);
    }
}

START_TEST(undirected_graphs_default_to_the_neighbours_rule) {
    static const char chain[] = "from,to\na,b\nb,c\nc,d\nd,e\ne,f\nf,g\n";
    static const char matrix[] =
        ",a,b,c,d,e\na,2,-1,0,0,0\nb,-1,2,-1,0,0\nc,0,-1,2,-1,0\nd,0,0,-1,2,-1\ne,0,0,0,-1,2\n";
    static const struct {
        const char *text, *option;
        size_t blanket_size;
    } cases[] = {
        {chain, "--undirected", 2},
        {matrix, "--layout=auto", 2},
        {matrix, "--layout=target-rows", 4},
        {matrix, "--set=blanket.rule=coparents", 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("graph.csv", cases[i].text);
        json_auto_t *blanket = parse_blanket_json(
            run_program("blanket", "graph.csv", cases[i].option, "--json", "--set", "blanket.internal=1"));
        ck_assert_uint_eq(json_array_size(json_object_get(blanket, "active")) +
                              json_array_size(json_object_get(blanket, "sensory")),
                          cases[i].blanket_size);
    }
}

START_TEST(names_appear_in_summary_and_json) {
    write_file("web.csv", "source,target\n\"fox\n<b>\",hare\nhare,grass\nhare,lynx\ngrass,sun\n"
                          "sun,moon\n");
    const program_result result = run_program("blanket", "web.csv", "--set", "blanket.internal=1");
    assert_contains(result.out, "fox <b>");
    json_t *blanket = parse_blanket_json(run_program("blanket", "web.csv", "--json", "--set", "blanket.internal=1"));
    ck_assert_str_eq(json_string_value(json_array_get(json_object_get(blanket, "internal"), 0)), "hare");
    json_decref(blanket);
    assert_contains(run_program("blanket", "web.csv").out, "too few particles");
    ck_assert_int_eq(run_program("blanket", "web.csv", "--layout", "sideways").status, 2);
}

START_TEST(optional_stages_write_escaped_output) {
    write_file("web.csv", "source,target\n=A1,<i>\n<i>,c\nc,d\nd,e\ne,f\nf,g\ng,h\n<i>,=A1\n");
    const program_result result =
        run_program("blanket", "web.csv", "--set", "blanket.internal=1", "--choices", "--nesting", "--out", "web");
    ck_assert_msg(result.status == 0, "%s", result.err);
    assert_contains(read_file("web/roles.csv"), "\n'=A1,active,");
    assert_contains(read_file("web/figures/choices.csv"), "'=A1");
    assert_contains(read_file("web/report.html"), "&lt;i&gt;");
    ck_assert_ptr_null(strstr(read_file("web/report.html"), "<i>"));
    json_auto_t *root = json_load_file("web/result.json", 0, nullptr);
    const char *internal_id = nullptr;
    json_t *confidence = nullptr;
    ck_assert_int_eq(json_unpack(root, "{s:{s:[{s:[{s:[s]}]}]}, s:{s:o}}", "nesting", "levels", "creatures", "internal",
                                 &internal_id, "choices", "confidence", &confidence),
                     0);
    ck_assert_str_eq(internal_id, "<i>");
    ck_assert_uint_eq(json_array_size(confidence), 8);
    ck_assert_int_eq(run_program("blanket", "web.csv", "--out", "web").status, 2);
}

DEFINE_SUITE(graph_file, each_format_gives_its_graph, undirected_graphs_default_to_the_neighbours_rule,
             partitions_match_the_reference, all_layouts_parse, invalid_or_ambiguous_files_are_rejected,
             names_appear_in_summary_and_json, optional_stages_write_escaped_output)
