#include "blanket/graphs.h"

#include "core/random.h"
#include "graph/lineage.h"

constexpr uint32_t MEDIUM_COUNT = 200;

static void add_ring(GArray *edges, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        add_undirected_edge(edges, first + i, first + (i + 1) % count);
    }
}

static GArray *create_medium(uint64_t seed) {
    GArray *edges = create_edge_list();
    mbs_random random = mbs_random_create_stream(seed, "medium", 0);
    for (uint32_t i = 0; i < 3 * MEDIUM_COUNT; i++) {
        add_undirected_edge(edges, i % MEDIUM_COUNT, mbs_random_next_below(&random, MEDIUM_COUNT));
    }
    return edges;
}

// Adds a clique and `ring_count` concentric rings, each of `size` particles. The outermost layer
// touches the medium. Returns the index after the last particle.
static uint32_t plant_cell(GArray *edges, uint32_t first, uint32_t size, uint32_t ring_count) {
    add_clique(edges, first, size);
    for (uint32_t ring = 1; ring <= ring_count; ring++, first += size) {
        add_ring(edges, first + size, size);
        for (uint32_t i = 0; i < size; i++) {
            add_undirected_edge(edges, first + size + i, first + i);
            add_undirected_edge(edges, first + size + i, first + (i + 1) % size);
        }
    }
    for (uint32_t i = first; i < first + size; i++) {
        add_undirected_edge(edges, i, 7 * i % MEDIUM_COUNT);
    }
    return first + size;
}

static mbs_cells find_test_cells(uint32_t particle_count, GArray *edges, mbs_blanket_rule rule) {
    mbs_error error;
    mbs_blanket_config config = mbs_blanket_get_default_config();
    config.rule = rule;
    mbs_graph graph = build_test_graph(particle_count, edges);
    mbs_cells cells;
    assert_ok(mbs_cells_find(&graph, &config, &cells, &error));
    mbs_graph_free(&graph);
    return cells;
}

static void assert_layers(const mbs_cells *cells, uint32_t cell, uint32_t first, uint32_t size) {
    for (mbs_role role = 0; role <= MBS_ROLE_SENSORY; role++) {
        const mbs_member_range members = mbs_cells_get_members(cells, cell, role, role);
        ck_assert_uint_eq(members.count, size);
        ck_assert_uint_eq(members.particles[0], first + role * size);
        ck_assert_uint_eq(members.particles[size - 1], first + role * size + size - 1);
    }
}

START_TEST(cells_of_every_size_are_found_and_bare_clusters_are_not) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        GArray *edges = create_medium(seed);
        const uint32_t large = plant_cell(edges, MEDIUM_COUNT, 6, 2), bare = plant_cell(edges, large, 14, 2);
        const uint32_t touching = plant_cell(edges, bare, 20, 0), isolated = plant_cell(edges, touching, 9, 2);
        add_undirected_edge(edges, isolated - 1, bare - 1);
        add_undirected_edge(edges, isolated - 2, bare - 2);
        add_clique(edges, isolated, 12);
        mbs_cells cells = find_test_cells(isolated + 12, edges, MBS_RULE_COPARENTS);
        ck_assert_uint_eq(cells.cell_count, 3);
        assert_layers(&cells, 0, large, 14);
        assert_layers(&cells, 1, touching, 9);
        assert_layers(&cells, 2, MEDIUM_COUNT, 6);
        mbs_cells_free(&cells);
    }
}

START_TEST(one_ring_is_a_blanket_only_without_coparents) {
    static const mbs_blanket_rule rules[] = {MBS_RULE_COPARENTS, MBS_RULE_SPM, MBS_RULE_NEIGHBOURS};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        GArray *edges = create_medium(1);
        const uint32_t particle_count = plant_cell(edges, MEDIUM_COUNT, 10, 1);
        mbs_cells cells = find_test_cells(particle_count, edges, rules[i]);
        ck_assert_uint_eq(cells.cell_count, rules[i] == MBS_RULE_NEIGHBOURS);
        mbs_cells_free(&cells);
    }
}

START_TEST(lattices_and_random_graphs_have_no_cells) {
    constexpr uint32_t side = 40;
    for (uint32_t is_periodic = 0; is_periodic < 2; is_periodic++) {
        GArray *edges = create_edge_list();
        for (uint32_t i = 0; i < side * side; i++) {
            const uint32_t x = i % side, y = i / side;
            if (is_periodic || (x + 1 < side && y + 1 < side)) {
                add_undirected_edge(edges, i, y * side + (x + 1) % side);
                add_undirected_edge(edges, i, (y + 1) % side * side + x);
                add_undirected_edge(edges, i, (y + 1) % side * side + (x + 1) % side);
            }
        }
        mbs_cells cells = find_test_cells(side * side, edges, MBS_RULE_COPARENTS);
        ck_assert_uint_eq(cells.cell_count, 0);
        mbs_cells_free(&cells);
    }
    for (uint64_t seed = 0; seed < 20; seed++) {
        mbs_cells cells = find_test_cells(MEDIUM_COUNT, create_medium(seed), MBS_RULE_COPARENTS);
        ck_assert_uint_eq(cells.cell_count, 0);
        mbs_cells_free(&cells);
    }
}

START_TEST(partition_selects_one_cell_or_all) {
    mbs_error error;
    GArray *edges = create_medium(2);
    const uint32_t particle_count = plant_cell(edges, plant_cell(edges, MEDIUM_COUNT, 6, 2), 9, 2);
    mbs_graph graph = build_test_graph(particle_count, edges);
    mbs_blanket_config config = mbs_blanket_get_default_config();
    config.method = MBS_METHOD_CELLS;
    static const uint32_t expected_counts[] = {15, 9, 6, 0};
    for (config.cell = 0; config.cell < 4; config.cell++) {
        mbs_partition partition;
        assert_ok(mbs_partition_find(&graph, &config, &partition, &error));
        ck_assert_uint_eq(partition.count[MBS_ROLE_INTERNAL], expected_counts[config.cell]);
        ck_assert_int_eq(partition.outcome, config.cell < 3 ? MBS_BLANKET_FOUND : MBS_BLANKET_NO_CELLS);
        const mbs_separation separation = mbs_separation_find(&graph, &partition);
        ck_assert_uint_eq(separation.direct_count + separation.pattern_count, 0);
        mbs_partition_free(&partition);
    }
    mbs_graph_free(&graph);
}

// Appends a sample with cells of the given layer sizes, consecutive from index `first`.
static void append_sample(mbs_lineage *lineage, int64_t frame, uint32_t first, const uint32_t *sizes) {
    mbs_error error;
    GArray *edges = create_medium(3);
    for (; *sizes > 0; sizes++) {
        first = plant_cell(edges, first, *sizes, 2);
    }
    mbs_cells cells = find_test_cells(MEDIUM_COUNT + 200, edges, MBS_RULE_COPARENTS);
    assert_ok(mbs_lineage_append(lineage, &cells, frame, &error));
    mbs_cells_free(&cells);
}

START_TEST(lineage_records_fusion_and_division) {
    mbs_lineage lineage = {.max_gap = 2};
    append_sample(&lineage, 0, MEDIUM_COUNT, (uint32_t[]){6, 10, 0});
    append_sample(&lineage, 1, MEDIUM_COUNT, (uint32_t[]){16, 0});
    ck_assert_uint_eq(lineage.ids[0], 0);
    ck_assert_int_eq(mbs_lineage_get_track(&lineage, 1)->fate, MBS_FATE_FUSED);
    ck_assert_uint_eq(mbs_lineage_get_track(&lineage, 1)->successor, 0);
    append_sample(&lineage, 2, MEDIUM_COUNT, (uint32_t[]){9, 7, 0});
    ck_assert_uint_eq(lineage.tracks.count, 3);
    ck_assert_uint_eq(lineage.ids[0], 0);
    ck_assert_uint_eq(mbs_lineage_get_track(&lineage, 2)->parent, 0);
    mbs_lineage_free(&lineage);
}

START_TEST(identity_survives_turnover_and_short_gaps_only) {
    mbs_lineage lineage = {.max_gap = 2};
    int64_t frame = 0;
    for (; frame < 10; frame++) {
        append_sample(&lineage, frame, MEDIUM_COUNT + 5 * (uint32_t)frame, (uint32_t[]){8, 0});
    }
    for (size_t gap = 1; gap <= 2; gap++) {
        for (size_t i = 0; i < gap; i++) {
            append_sample(&lineage, frame++, MEDIUM_COUNT, (uint32_t[]){0});
        }
        append_sample(&lineage, frame++, MEDIUM_COUNT + 45, (uint32_t[]){8, 0});
        ck_assert_uint_eq(lineage.tracks.count, gap);
    }
    ck_assert_int_eq(mbs_lineage_get_track(&lineage, 0)->fate, MBS_FATE_DISSOLVED);
    ck_assert_int_eq(mbs_lineage_get_track(&lineage, 0)->last_frame, 11);
    mbs_lineage_free(&lineage);
}

DEFINE_SUITE(cells, cells_of_every_size_are_found_and_bare_clusters_are_not,
             one_ring_is_a_blanket_only_without_coparents, lattices_and_random_graphs_have_no_cells,
             partition_selects_one_cell_or_all, lineage_records_fusion_and_division,
             identity_survives_turnover_and_short_gaps_only)
