#include "blanket/graphs.h"

#include "core/random.h"

#include <lapacke.h>

// Builds the dense blanket matrix B from its definition.
static double *build_dense_matrix(const mbs_graph *graph, mbs_blanket_rule rule) {
    const size_t n = graph->particle_count;
    double *a = g_new0(double, n *n);
    for (size_t target = 0; target < n; target++) {
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            a[target * n + graph->source[e]] = graph->weight != nullptr ? graph->weight[e] : 1;
        }
    }
    double *b = g_new0(double, n *n);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            double sum = a[i * n + j] + a[j * n + i];
            for (size_t k = 0; k < n; k++) {
                sum += rule == MBS_RULE_SPM ? a[i * n + k] * a[j * n + k] : a[k * n + i] * a[k * n + j];
            }
            b[i * n + j] = b[j * n + i] = sum;
        }
    }
    g_free(a);
    return b;
}

static void assert_roles_match_definition(const double *b, const mbs_graph *graph, const mbs_partition *partition) {
    const uint32_t n = graph->particle_count;
    for (uint32_t i = 0; i < n; i++) {
        bool is_in_blanket = false;
        bool has_external_parent = false;
        for (uint32_t j = 0; j < n; j++) {
            is_in_blanket |= partition->role[j] == MBS_ROLE_INTERNAL && b[i * n + j] > 0;
            has_external_parent |= partition->role[j] == MBS_ROLE_EXTERNAL && mbs_graph_has_edge(graph, j, i);
        }
        const mbs_role expected = !is_in_blanket        ? MBS_ROLE_EXTERNAL
                                  : has_external_parent ? MBS_ROLE_SENSORY
                                                        : MBS_ROLE_ACTIVE;
        ck_assert(partition->role[i] == MBS_ROLE_INTERNAL || partition->role[i] == expected);
    }
}

static void assert_matches_lapack(const mbs_graph *graph, mbs_blanket_rule rule) {
    const int n = (int)graph->particle_count;
    ck_assert_int_gt(n, 1);
    mbs_partition partition = find_test_partition(graph, 8, rule);
    double *b = build_dense_matrix(graph, rule);
    assert_roles_match_definition(b, graph, &partition);
    double *values = g_new(double, n);
    ck_assert_int_eq(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', n, b, n, values), 0);
    ck_assert_double_eq_tol(partition.eigenvalue / values[n - 1], 1, 1e-12);
    double max_error = 0;
    for (int i = 0; i < n; i++) {
        ck_assert_double_finite(partition.score[i]); // fmax ignores NaN
        max_error = fmax(max_error, fabs(partition.score[i] - fabs(b[(n - 1) * n + i])));
    }
    ck_assert_double_lt(max_error, 1e-11 * values[n - 1] / (values[n - 1] - values[n - 2]));
    ck_assert(!partition.unconverged);
    g_free(values);
    g_free(b);
    mbs_partition_free(&partition);
}

START_TEST(scores_and_roles_match_dense_algebra) {
    mbs_error error;
    for (uint64_t seed = 0; seed < 12; seed++) {
        g_autoptr(GArray) edges = create_geometric_edges(70, 3 + (double)seed, seed);
        mbs_random random = mbs_random_create_stream(seed, "weights", 0);
        g_autofree double *weights = g_new(double, edges->len);
        for (guint e = 0; e < edges->len; e++) {
            weights[e] = exp((double)seed * mbs_random_next_normal(&random) / 2);
        }
        mbs_graph graph;
        assert_ok(
            mbs_graph_create(70, (mbs_edge *)edges->data, seed % 2 ? weights : nullptr, edges->len, &graph, &error));
        assert_matches_lapack(&graph, MBS_RULE_COPARENTS);
        assert_matches_lapack(&graph, MBS_RULE_SPM);
        mbs_graph_free(&graph);
    }
}

static void assert_roles(mbs_graph graph, int32_t internal, const char *role_codes, mbs_blanket_outcome outcome,
                         bool tied) {
    mbs_partition partition = find_test_partition(&graph, internal, MBS_RULE_COPARENTS);
    g_autofree char *actual = format_roles(&partition);
    ck_assert_str_eq(actual, role_codes);
    ck_assert_int_eq(partition.outcome, outcome);
    ck_assert_int_eq(partition.tied, tied);
    mbs_partition_free(&partition);
    mbs_graph_free(&graph);
}

START_TEST(degenerate_graphs_report_outcomes) {
    assert_roles(build_test_graph(0, create_edge_list()), 8, "", MBS_BLANKET_TOO_FEW, false);
    assert_roles(build_test_graph(1, create_edge_list()), 8, "e", MBS_BLANKET_TOO_FEW, false);
    assert_roles(build_test_graph(4, create_edge_list()), 2, "eeee", MBS_BLANKET_NO_EDGES, false);
    GArray *edges = create_edge_list();
    add_edge(edges, 1, 0);
    assert_roles(build_test_graph(2, edges), 8, "ii", MBS_BLANKET_TOO_FEW, false);
    add_clique(edges = create_edge_list(), 0, 5);
    assert_roles(build_test_graph(5, edges), 2, "iiaaa", MBS_BLANKET_NO_EXTERNAL, true);
    // Particles of other components are not added to reach blanket.internal.
    add_clique(edges = create_edge_list(), 4, 3);
    add_edge(edges, 0, 1);
    assert_roles(build_test_graph(8, edges), 4, "eeeeiiie", MBS_BLANKET_NO_BLANKET, false);
}

START_TEST(ties_resolve_to_lowest_index) {
    GArray *edges = create_edge_list();
    add_chain(edges, 0, 9);
    add_undirected_edge(edges, 9, 0);
    assert_roles(build_test_graph(10, edges), 2, "iiaseeeesa", MBS_BLANKET_FOUND, true);
    add_clique(edges = create_edge_list(), 1, 3);
    add_clique(edges, 4, 3);
    assert_roles(build_test_graph(7, edges), 3, "eiiieee", MBS_BLANKET_NO_BLANKET, true);
}

// Two cliques joined by a long chain, distinguished only by one leaf on the chain.
START_TEST(nearly_degenerate_eigenvalues_are_resolved) {
    GArray *edges = create_edge_list();
    add_clique(edges, 0, 6);
    add_chain(edges, 5, 46);
    add_clique(edges, 46, 6);
    add_undirected_edge(edges, 41, 52);
    mbs_graph graph = build_test_graph(53, edges);
    mbs_partition partition = find_test_partition(&graph, 6, MBS_RULE_COPARENTS);
    ck_assert_uint_eq(partition.members[MBS_ROLE_INTERNAL][0], 46);
    ck_assert_double_lt(partition.score[0], 1e-4);
    assert_matches_lapack(&graph, MBS_RULE_COPARENTS);
    mbs_partition_free(&partition);
    mbs_graph_free(&graph);
}

START_TEST(long_chain_has_internal_centre) {
    GArray *edges = create_edge_list();
    add_chain(edges, 0, 1500);
    mbs_graph graph = build_test_graph(1501, edges);
    mbs_partition partition = find_test_partition(&graph, 4, MBS_RULE_COPARENTS);
    g_autofree char *role_codes = format_roles(&partition);
    ck_assert(g_str_has_prefix(role_codes + 745, "esaiiiiase"));
    ck_assert(partition.tied && !partition.unconverged);
    mbs_partition_free(&partition);
    mbs_graph_free(&graph);
}

// B has 2.5e9 entries here.
START_TEST(hub_cost_is_linear_in_edges) {
    constexpr int leaf_count = 50000;
    GArray *edges = create_edge_list();
    for (uint32_t i = 1; i <= leaf_count; i++) {
        add_edge(edges, i, 0);
    }
    mbs_graph graph = build_test_graph(leaf_count + 1, edges);
    mbs_partition partition = find_test_partition(&graph, 3, MBS_RULE_COPARENTS);
    ck_assert_double_eq_tol(partition.eigenvalue, leaf_count, 1e-6);
    ck_assert_uint_eq(partition.members[MBS_ROLE_INTERNAL][2], 2);
    mbs_partition_free(&partition);
    mbs_graph_free(&graph);
}

// The scores at the end of the chain are below the rounding error of those in the clique.
START_TEST(tail_scores_are_ranked) {
    GArray *edges = create_edge_list();
    add_chain(edges, 0, 30);
    add_clique(edges, 30, 30);
    mbs_graph graph = build_test_graph(60, edges);
    mbs_partition partition = find_test_partition(&graph, 55, MBS_RULE_COPARENTS);
    g_autofree char *role_codes = format_roles(&partition);
    ck_assert_msg(g_str_has_prefix(role_codes, "eeesaiii"), "%s", role_codes);
    mbs_partition_free(&partition);
    mbs_graph_free(&graph);
}

START_TEST(partition_is_permutation_equivariant) {
    constexpr int particle_count = 300;
    int compared_count = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint32_t label[particle_count];
        for (uint32_t i = 0; i < particle_count; i++) {
            label[i] = i;
        }
        mbs_random random = mbs_random_create_stream(seed, "labels", 0);
        mbs_random_shuffle(&random, label, particle_count);
        GArray *edges = create_geometric_edges(particle_count, 7, seed);
        GArray *permuted = create_edge_list();
        for (guint e = 0; e < edges->len; e++) {
            const mbs_edge edge = g_array_index(edges, mbs_edge, e);
            add_edge(permuted, label[edge.source], label[edge.target]);
        }
        mbs_graph graphs[] = {build_test_graph(particle_count, edges), build_test_graph(particle_count, permuted)};
        mbs_partition before = find_test_partition(&graphs[0], 1 + (int32_t)seed, seed % 2);
        mbs_partition after = find_test_partition(&graphs[1], 1 + (int32_t)seed, seed % 2);
        ck_assert_int_eq(before.tied, after.tied);
        compared_count += !before.tied;
        for (uint32_t i = 0; i < particle_count && !before.tied; i++) {
            ck_assert_int_eq(before.role[i], after.role[label[i]]);
        }
        mbs_partition_free(&before);
        mbs_partition_free(&after);
        mbs_graph_free(&graphs[0]);
        mbs_graph_free(&graphs[1]);
    }
    ck_assert_int_ge(compared_count, 15);
}

START_TEST(no_edge_connects_internal_and_external) {
    mbs_error error;
    for (uint64_t seed = 0; seed < 20; seed++) {
        mbs_graph graph = build_test_graph(200, create_geometric_edges(200, 2 + (double)seed, seed));
        const uint32_t given[] = {seed, 50 + seed, 199};
        mbs_partition partitions[2] = {find_test_partition(&graph, 8, seed % 2)};
        assert_ok(mbs_partition_around(&graph, seed % 2, given, 3, &partitions[1], &error));
        ck_assert_int_eq(partitions[1].role[50 + seed], MBS_ROLE_INTERNAL);
        for (mbs_partition *p = partitions; p < partitions + 2; p++) {
            for (uint32_t target = 0; target < 200; target++) {
                for (size_t e = graph.row_offsets[target]; e < graph.row_offsets[target + 1]; e++) {
                    if (abs(p->role[target] - p->role[graph.source[e]]) == MBS_ROLE_EXTERNAL) {
                        ck_abort_msg("%u influences %u", graph.source[e], target);
                    }
                }
            }
            mbs_partition_free(p);
        }
        mbs_graph_free(&graph);
    }
}

START_TEST(reasons_name_determining_particles) {
    static const char *const names[] = {"core", "child", "partner", "stranger", "parent", "sibling"};
    static const mbs_edge edges[] = {{0, 1}, {2, 1}, {3, 2}, {4, 0}, {4, 5}};
    static const struct {
        mbs_blanket_rule rule;
        uint32_t particle;
        const char *reason;
    } cases[] = {
        {MBS_RULE_COPARENTS, 0, "Internal: it was given"},
        {MBS_RULE_COPARENTS, 1, "Active: it is influenced by internal particle core"},
        {MBS_RULE_COPARENTS, 2, "core both influence particle child, and external particle stranger"},
        {MBS_RULE_COPARENTS, 4, "Active: it influences internal particle core"},
        {MBS_RULE_COPARENTS, 5, "External"},
        {MBS_RULE_SPM, 1, "Sensory"},
        {MBS_RULE_SPM, 5, "core are both influenced by particle parent"},
    };
    mbs_error error;
    mbs_graph graph;
    assert_ok(mbs_graph_create(6, edges, nullptr, G_N_ELEMENTS(edges), &graph, &error));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_partition partition;
        assert_ok(mbs_partition_around(&graph, cases[i].rule, (uint32_t[]){0}, 1, &partition, &error));
        char reason[MBS_REASON_SIZE];
        mbs_partition_reason(&graph, &partition, cases[i].particle, names, reason);
        assert_contains(reason, cases[i].reason);
        mbs_partition_free(&partition);
    }
    mbs_graph_free(&graph);
}

DEFINE_SUITE(partition, scores_and_roles_match_dense_algebra, degenerate_graphs_report_outcomes,
             ties_resolve_to_lowest_index, nearly_degenerate_eigenvalues_are_resolved, long_chain_has_internal_centre,
             hub_cost_is_linear_in_edges, tail_scores_are_ranked, partition_is_permutation_equivariant,
             no_edge_connects_internal_and_external, reasons_name_determining_particles)
