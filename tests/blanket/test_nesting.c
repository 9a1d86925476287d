#include "blanket/graphs.h"

#include "analysis/nesting/nesting.h"

static mbs_creatures find_creatures(const mbs_graph *graph, int32_t internal, mbs_blanket_rule rule) {
    mbs_error error;
    mbs_creatures creatures;
    assert_ok(mbs_creatures_find(graph, &(mbs_blanket_config){internal, rule, 1}, nullptr, &creatures, &error));
    return creatures;
}

static void assert_creature_is_complete(const mbs_graph *graph, mbs_blanket_rule rule, const mbs_creatures *creatures,
                                        uint32_t group) {
    g_autofree uint32_t *internal = g_new(uint32_t, graph->particle_count);
    uint32_t count = 0;
    for (uint32_t i = creatures->group_offsets[group]; i < creatures->group_offsets[group + 1]; i++) {
        internal[count] = creatures->members[i];
        count += creatures->role[creatures->members[i]] == MBS_ROLE_INTERNAL;
    }
    ck_assert(count >= 1 && count <= 4);
    mbs_error error;
    mbs_partition expected;
    assert_ok(mbs_partition_around(graph, rule, internal, count, &expected, &error));
    for (uint32_t i = 0; i < graph->particle_count; i++) {
        if (expected.role[i] != (creatures->group[i] == group ? creatures->role[i] : MBS_ROLE_EXTERNAL)) {
            ck_abort_msg("particle %u in creature %u", i, group);
        }
    }
    mbs_partition_free(&expected);
}

START_TEST(each_creature_has_complete_blanket) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        const mbs_blanket_rule rule = seed % 2;
        mbs_graph graph = build_test_graph(400, create_geometric_edges(400, 3 + (double)seed, seed));
        mbs_creatures creatures = find_creatures(&graph, 4, rule);
        ck_assert_uint_ge(creatures.creature_count, 5);
        for (uint32_t group = 0; group < creatures.creature_count; group++) {
            assert_creature_is_complete(&graph, rule, &creatures, group);
        }
        ck_assert_uint_eq(
            creatures.group_offsets[creatures.creature_count] + creatures.group_count - creatures.creature_count, 400);
        mbs_partition first = find_test_partition(&graph, 4, rule);
        for (uint32_t i = 0; i < 400; i++) {
            ck_assert((first.role[i] != MBS_ROLE_EXTERNAL) == (creatures.group[i] == 0));
        }
        mbs_partition_free(&first);
        mbs_creatures_free(&creatures);
        mbs_graph_free(&graph);
    }
}

START_TEST(planted_creatures_are_all_found) {
    constexpr int EXTERNAL_COUNT = 600;
    constexpr int INTERNAL_COUNT = 10;
    constexpr int CREATURE_SIZE = 3 * INTERNAL_COUNT;
    constexpr int PLANTED_COUNT = 6;
    GArray *edges = create_geometric_edges(EXTERNAL_COUNT, 3, 1);
    for (uint32_t i = 0; i < PLANTED_COUNT; i++) {
        plant_creature(edges, EXTERNAL_COUNT + i * CREATURE_SIZE, INTERNAL_COUNT, EXTERNAL_COUNT, 1);
    }
    mbs_graph graph = build_test_graph(EXTERNAL_COUNT + PLANTED_COUNT * CREATURE_SIZE, edges);
    mbs_creatures creatures = find_creatures(&graph, INTERNAL_COUNT, MBS_RULE_COPARENTS);
    for (uint32_t i = 0; i < PLANTED_COUNT * CREATURE_SIZE; i++) {
        const uint32_t group = creatures.group[EXTERNAL_COUNT + i];
        ck_assert_int_eq(creatures.role[EXTERNAL_COUNT + i], i % CREATURE_SIZE / INTERNAL_COUNT);
        ck_assert_uint_eq(group, creatures.group[EXTERNAL_COUNT + i / CREATURE_SIZE * CREATURE_SIZE]);
        ck_assert_uint_eq(creatures.group_offsets[group + 1] - creatures.group_offsets[group], CREATURE_SIZE);
    }
    mbs_creatures_free(&creatures);
    mbs_graph_free(&graph);
}

// Two rows of three cells. A cell is a clique of four with a blanket of two ports. Ports couple the
// cells strongly within a row, and weakly between the rows.
constexpr int CLIQUE_SIZE = 4;
constexpr int CELL_SIZE = CLIQUE_SIZE + 2;
constexpr int CELL_COUNT = 6;

static uint32_t get_port_index(uint32_t cell, uint32_t side) {
    return cell * CELL_SIZE + CLIQUE_SIZE + side;
}

static mbs_graph create_cell_graph(void) {
    GArray *edges = create_edge_list();
    for (uint32_t cell = 0; cell < CELL_COUNT; cell++) {
        add_clique(edges, cell * CELL_SIZE, CLIQUE_SIZE);
        add_edge(edges, get_port_index(cell, 0), cell * CELL_SIZE);
        add_edge(edges, get_port_index(cell, 1), cell * CELL_SIZE + 1);
        add_undirected_edge(edges, get_port_index(cell, 0), get_port_index(cell, 1));
        if (cell > 0) {
            add_edge(edges, get_port_index(cell - 1, 1), get_port_index(cell, 0));
        }
    }
    return build_test_graph(CELL_COUNT * CELL_SIZE, edges);
}

// Each pair of ports has the modes (1, 1) at rate -1 and (1, -1) at rate -19.
static mbs_jacobian create_cell_jacobian(const mbs_graph *graph, double between_rows) {
    mbs_error error;
    mbs_jacobian jacobian;
    assert_ok(mbs_jacobian_create(graph, 1, &jacobian, &error));
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        jacobian.diagonal[target] = target % CELL_SIZE < CLIQUE_SIZE ? 5 : -10;
        for (size_t e = graph->row_offsets[target]; e < graph->row_offsets[target + 1]; e++) {
            const bool within = graph->source[e] / CELL_SIZE == target / CELL_SIZE;
            jacobian.coupling[e] = within ? 9 : target / CELL_SIZE == 3 ? between_rows : 1;
        }
    }
    return jacobian;
}

static mbs_nesting find_nesting(const mbs_graph *graph, const mbs_jacobian *jacobian, int32_t levels) {
    mbs_error error;
    mbs_nesting nesting;
    assert_ok(mbs_nesting_find(graph, jacobian, &(mbs_blanket_config){CLIQUE_SIZE, MBS_RULE_COPARENTS, 1},
                               &(mbs_nesting_config){levels, 1, 8, 8, 1.0 / 64}, nullptr, &nesting, &error));
    return nesting;
}

START_TEST(slow_modes_determine_next_level) {
    mbs_graph graph = create_cell_graph();
    // Projection on the slow modes halves a coupling, so these bracket the threshold.
    const double weak_couplings[] = {1 / 33.0, 1 / 31.0};
    for (size_t i = 0; i < 2; i++) {
        mbs_jacobian jacobian = create_cell_jacobian(&graph, weak_couplings[i]);
        mbs_nesting nesting = find_nesting(&graph, &jacobian, 6);
        const mbs_nesting_level *second = &nesting.levels[1];
        ck_assert_uint_eq(nesting.levels[0].creatures.creature_count, CELL_COUNT);
        ck_assert_uint_eq(second->state_count, CELL_COUNT);
        ck_assert_double_eq_tol(second->rate, -1, 1e-12);
        ck_assert_uint_eq(second->edge_count, 4 + i);
        ck_assert_uint_eq(nesting.level_count, 2 + i);
        ck_assert_int_eq(nesting.termination, MBS_NESTING_COMPLETE);
        for (uint32_t particle = 0; i == 0 && particle < graph.particle_count; particle++) {
            const uint32_t unit = second->unit[particle];
            ck_assert_uint_eq(nesting.particle_role[graph.particle_count + particle], second->creatures.role[unit]);
            ck_assert((second->creatures.group[unit] == second->creatures.group[second->unit[0]]) ==
                      (particle < 3 * CELL_SIZE));
            ck_assert((second->creatures.role[unit] == MBS_ROLE_INTERNAL) == (particle / CELL_SIZE % 3 == 1));
        }
        mbs_nesting_free(&nesting);
        mbs_jacobian_free(&jacobian);
    }
    mbs_graph_free(&graph);
}

START_TEST(graph_without_jacobian_is_nested) {
    mbs_graph graph = create_cell_graph();
    mbs_nesting nesting = find_nesting(&graph, nullptr, 2);
    ck_assert_uint_eq(nesting.levels[1].edge_count, CELL_COUNT - 1);
    ck_assert_uint_eq(nesting.levels[1].state_count, 0);
    ck_assert_int_eq(nesting.termination, MBS_NESTING_LEVEL_LIMIT);
    mbs_nesting_free(&nesting);
    mbs_graph_free(&graph);
    graph = build_test_graph(3, create_edge_list());
    nesting = find_nesting(&graph, nullptr, 2);
    ck_assert_uint_eq(nesting.level_count, 0);
    mbs_nesting_free(&nesting);
    mbs_graph_free(&graph);
}

DEFINE_SUITE(nesting, each_creature_has_complete_blanket, planted_creatures_are_all_found,
             slow_modes_determine_next_level, graph_without_jacobian_is_nested)
