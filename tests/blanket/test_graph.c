#include "blanket/graphs.h"

#include "core/random.h"

START_TEST(edges_are_sorted_and_merged) {
    static const mbs_edge edges[] = {{2, 0}, {1, 1}, {1, 0}, {2, 0}, {0, 2}, {1, 2}};
    static const double weights[] = {1, 5, 2, -3, 0, 4};
    mbs_error error;
    mbs_graph graph;
    assert_ok(mbs_graph_create(3, edges, weights, 6, &graph, &error));
    ck_assert(graph.row_offsets[1] == 2 && graph.row_offsets[2] == 2 && graph.row_offsets[3] == 3);
    ck_assert(graph.source[0] == 1 && graph.source[1] == 2 && graph.source[2] == 1);
    ck_assert(graph.weight[0] == 2 && graph.weight[1] == 3 && graph.weight[2] == 4);
    mbs_graph_free(&graph);
    ck_assert_int_eq(mbs_graph_create(2, edges, nullptr, 1, &graph, &error), MBS_BAD_INPUT);
    ck_assert_int_eq(mbs_graph_create(3, edges, (double[]){NAN}, 1, &graph, &error), MBS_BAD_INPUT);
}

constexpr int PARTICLE_COUNT = 12;
constexpr int FRAME_COUNT = 40;
constexpr int WINDOW = 7;

static void assert_union(mbs_graph *graph, int last_seen[PARTICLE_COUNT][PARTICLE_COUNT], int first_frame) {
    size_t count = 0;
    for (uint32_t target = 0; target < PARTICLE_COUNT; target++) {
        for (uint32_t source = 0; source < PARTICLE_COUNT; source++) {
            const bool expected = last_seen[target][source] >= MAX(first_frame, 1);
            count += expected;
            if (mbs_graph_has_edge(graph, source, target) != expected) {
                ck_abort_msg("%u to %u since frame %d", source, target, first_frame);
            }
        }
    }
    ck_assert_uint_eq(graph->edge_count, count);
    mbs_graph_free(graph);
}

START_TEST(union_covers_exactly_its_window) {
    mbs_error error;
    mbs_history *history = nullptr;
    mbs_influences *influences = nullptr;
    assert_ok(mbs_history_create(20, &history, &error));
    assert_ok(mbs_influences_create(WINDOW, &influences, &error));
    mbs_random random = mbs_random_create_stream(1, "edges", 0);
    int last_seen[PARTICLE_COUNT][PARTICLE_COUNT] = {};
    for (int frame_number = 1; frame_number <= FRAME_COUNT; frame_number++) {
        mbs_edge edges[PARTICLE_COUNT * PARTICLE_COUNT];
        mbs_frame frame = {.particle_count = PARTICLE_COUNT, .edges = edges};
        for (uint32_t pair = 0; pair < PARTICLE_COUNT * PARTICLE_COUNT && frame_number % 5 != 1; pair++) {
            const mbs_edge edge = {pair % PARTICLE_COUNT, pair / PARTICLE_COUNT};
            if (edge.source != edge.target && mbs_random_next_below(&random, 10) == 0) {
                edges[frame.edge_count++] = edge;
                last_seen[edge.target][edge.source] = frame_number;
            }
        }
        assert_ok(mbs_history_append(history, &frame, &error));
        assert_ok(mbs_influences_append(influences, &frame, &error));
        mbs_graph graph;
        assert_ok(mbs_influences_build_graph(influences, SIZE_MAX, &graph, &error));
        assert_union(&graph, last_seen, frame_number - WINDOW + 1);
        assert_ok(mbs_influences_build_graph(influences, 2, &graph, &error));
        assert_union(&graph, last_seen, frame_number - 1);
        assert_ok(mbs_graph_create_from_history(history, mbs_history_get_count(history), 9, &graph, &error));
        assert_union(&graph, last_seen, frame_number - 8);
        ck_assert_uint_eq(mbs_influences_get_frame_count(influences), MIN(frame_number, WINDOW));
    }
    mbs_influences_destroy(influences);
    mbs_history_destroy(history);
}

START_TEST(malformed_frame_is_rejected) {
    static const mbs_edge edges[] = {{0, 1}, {1, 0}};
    mbs_error error;
    mbs_influences *influences = nullptr;
    assert_ok(mbs_influences_create(WINDOW, &influences, &error));
    mbs_frame frame = {.particle_count = 2, .edges = edges, .edge_count = 2};
    ck_assert_int_eq(mbs_influences_append(influences, &frame, &error), MBS_BAD_INPUT);
    frame.edge_count = 1;
    assert_ok(mbs_influences_append(influences, &frame, &error));
    frame.particle_count = 3;
    ck_assert_int_eq(mbs_influences_append(influences, &frame, &error), MBS_BAD_INPUT);
    mbs_influences_clear(influences);
    assert_ok(mbs_influences_append(influences, &frame, &error));
    mbs_influences_destroy(influences);
}

START_TEST(empty_history_has_no_edges) {
    mbs_error error;
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(1, &history, &error));
    const mbs_blanket_config config = mbs_blanket_get_default_config();
    mbs_blanket blanket;
    assert_ok(mbs_blanket_find(history, &config, &blanket, &error));
    ck_assert_int_eq(blanket.partition.outcome, MBS_BLANKET_NO_EDGES);
    ck_assert_uint_eq(blanket.frame_count, 0);
    mbs_blanket_free(&blanket);
    mbs_history_destroy(history);
}

DEFINE_SUITE(graph, edges_are_sorted_and_merged, union_covers_exactly_its_window, malformed_frame_is_rejected,
             empty_history_has_no_edges)
