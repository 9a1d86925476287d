#include "blanket/graphs.h"

#include "analysis/choices/choices.h"
#include "analysis/tracking/tracking.h"
#include "core/random.h"

constexpr int PARTICLE_COUNT = 200;
constexpr int FRAME_COUNT = 120;
constexpr int WINDOW = 10;
constexpr int INTERNAL_COUNT = 6;

static const mbs_blanket_config config = {INTERNAL_COUNT, MBS_RULE_COPARENTS, WINDOW};

typedef void (*edge_generator)(GArray *edges, uint32_t frame);

static mbs_history *create_history(edge_generator generate_edges, uint32_t frames) {
    mbs_error error;
    mbs_history *history = nullptr;
    assert_ok(mbs_history_create(FRAME_COUNT, &history, &error));
    for (uint32_t frame = 0; frame < frames; frame++) {
        GArray *edges = create_edge_list();
        generate_edges(edges, frame);
        mbs_graph graph = build_test_graph(PARTICLE_COUNT, edges);
        g_autoptr(GArray) sorted = create_edge_list();
        for (uint32_t target = 0; target < PARTICLE_COUNT; target++) {
            for (size_t e = graph.row_offsets[target]; e < graph.row_offsets[target + 1]; e++) {
                add_edge(sorted, graph.source[e], target);
            }
        }
        assert_ok(mbs_history_append(
            history, &(mbs_frame){frame, PARTICLE_COUNT, .edges = (mbs_edge *)sorted->data, sorted->len}, &error));
        mbs_graph_free(&graph);
    }
    return history;
}

static mbs_tracking run_tracking(edge_generator generate_edges, uint32_t frames, int32_t stride) {
    mbs_error error;
    mbs_history *history = create_history(generate_edges, frames);
    mbs_tracking tracking;
    assert_ok(mbs_tracking_find(history, &config, &(mbs_tracking_config){FRAME_COUNT, stride}, &tracking, &error));
    mbs_history_destroy(history);
    return tracking;
}

// One clique forms at frame 50; a larger one dissolves at frame 80.
static void generate_successive_cliques(GArray *edges, uint32_t frame) {
    if (frame >= 50) {
        add_clique(edges, 0, INTERNAL_COUNT);
    }
    if (frame < 80) {
        add_clique(edges, 100, 2 * INTERNAL_COUNT);
    }
}

START_TEST(tracking_ignores_denser_cluster_elsewhere) {
    mbs_tracking tracking = run_tracking(generate_successive_cliques, FRAME_COUNT, 1);
    ck_assert(tracking.alive);
    ck_assert_uint_eq(tracking.lifespan_count, 2);
    ck_assert_int_eq(tracking.frame[tracking.lifespans[0].first], 50);
    ck_assert_int_eq(tracking.lifespans[0].duration, FRAME_COUNT - 1 - 50);
    ck_assert_uint_eq(tracking.lifespans[1].first, 0);
    ck_assert_int_eq(tracking.role[100], MBS_ROLE_INTERNAL);
    ck_assert(tracking.member_turnover == 0 && tracking.internal_turnover == 0);
    ck_assert(tracking.member_overlap[0] == 0 && tracking.member_overlap[tracking.lifespans[0].first] == 1);
    mbs_tracking_free(&tracking);
}

// A clique that replaces one particle in every window.
static void generate_shifting_clique(GArray *edges, uint32_t frame) {
    add_clique(edges, frame / WINDOW, INTERNAL_COUNT);
    add_undirected_edge(edges, frame / WINDOW, 100);
    add_undirected_edge(edges, frame / WINDOW + INTERNAL_COUNT - 1, 101);
}

START_TEST(lifespan_continues_through_member_turnover) {
    mbs_tracking tracking = run_tracking(generate_shifting_clique, FRAME_COUNT, 5);
    ck_assert_uint_eq(tracking.lifespan_count, 1);
    ck_assert_uint_eq(tracking.lifespans[0].first, 0);
    ck_assert_double_eq_tol(tracking.internal_turnover, 1.0 / INTERNAL_COUNT, 0.01);
    ck_assert_double_eq(tracking.member_overlap[0], 2.0 / (INTERNAL_COUNT + 2));
    mbs_tracking_free(&tracking);
}

static void generate_random_contacts(GArray *edges, uint32_t frame) {
    mbs_random random = mbs_random_create_stream(1, "gas", frame);
    for (int contact = 0; contact < 20; contact++) {
        const uint32_t first = mbs_random_next_below(&random, PARTICLE_COUNT);
        add_undirected_edge(edges, first, mbs_random_next_below(&random, PARTICLE_COUNT));
    }
}

START_TEST(random_contacts_give_no_persistent_creature) {
    mbs_tracking tracking = run_tracking(generate_random_contacts, FRAME_COUNT, 1);
    size_t persistent_count = 0;
    for (size_t i = 0; i < tracking.lifespan_count; i++) {
        persistent_count += tracking.lifespans[i].duration >= WINDOW;
    }
    ck_assert_uint_ge(tracking.lifespan_count, 10);
    ck_assert_uint_eq(persistent_count, 0);
    mbs_tracking_free(&tracking);
}

static void generate_no_edges(GArray *, uint32_t) {}

START_TEST(short_and_empty_histories_have_no_lifespans) {
    ck_assert_uint_eq(run_tracking(generate_successive_cliques, WINDOW - 1, 0).sample_count, 0);
    mbs_tracking tracking = run_tracking(generate_no_edges, FRAME_COUNT, 3 * WINDOW);
    ck_assert(tracking.sample_count == 4 && tracking.lifespan_count == 0 && !tracking.alive);
    mbs_tracking_free(&tracking);
}

static mbs_choices run_sensitivity_analysis(const mbs_history *history, const mbs_blanket *blanket) {
    mbs_error error;
    mbs_choices choices;
    assert_ok(mbs_choices_find(history, blanket, &config, &choices, &error));
    return choices;
}

// The larger clique appears only in windows of more than 12 frames.
static void generate_recent_change(GArray *edges, uint32_t frame) {
    generate_successive_cliques(edges, frame - MIN(frame, FRAME_COUNT - 12 - 80));
}

START_TEST(confidence_is_fraction_of_agreeing_settings) {
    mbs_error error;
    mbs_history *history = create_history(generate_recent_change, FRAME_COUNT);
    mbs_blanket blanket;
    assert_ok(mbs_blanket_find(history, &config, &blanket, &error));
    mbs_choices choices = run_sensitivity_analysis(history, &blanket);
    // Sizes 3, 4, 6, 8 and 12 with windows 5, 7, 10, 14 and 20, excluding the configured pair.
    ck_assert_uint_eq(choices.alternative_count, 24);
    ck_assert_double_eq(choices.confidence[0], 14.0 / 24);
    ck_assert_double_eq(choices.confidence[5], 8.0 / 24);
    ck_assert_double_eq(choices.confidence[100], 14.0 / 24);
    ck_assert_double_eq(choices.confidence[199], 1);
    ck_assert_uint_eq(choices.windows.value[choices.windows.count - 1], 4 * WINDOW);
    ck_assert(choices.suggested_internal == INTERNAL_COUNT && choices.gap_is_dominant);
    mbs_choices_free(&choices);
    mbs_blanket_free(&blanket);
    mbs_history_destroy(history);
}

START_TEST(planted_internal_set_is_suggested_and_recovered) {
    for (uint32_t internal = 0; internal <= 36; internal += 12) {
        GArray *edges = create_geometric_edges(PARTICLE_COUNT, internal > 0 ? 5 : 12, 1000 + internal);
        plant_creature(edges, PARTICLE_COUNT, internal, PARTICLE_COUNT, 1000);
        mbs_blanket blanket = {build_test_graph(PARTICLE_COUNT + 3 * internal, edges)};
        blanket.partition = find_test_partition(&blanket.graph, INTERNAL_COUNT, MBS_RULE_COPARENTS);
        mbs_choices choices = run_sensitivity_analysis(nullptr, &blanket);
        ck_assert_int_eq(choices.gap_is_dominant, internal > 0);
        ck_assert_mem_eq(choices.sizes.role + (INTERNAL_COUNT - 1) * choices.particle_count, blanket.partition.role,
                         choices.particle_count);
        if (internal > 0) {
            ck_assert_uint_eq(choices.suggested_internal, internal);
            mbs_partition found = find_test_partition(&blanket.graph, (int32_t)internal, MBS_RULE_COPARENTS);
            for (uint32_t i = 0; i < found.particle_count; i++) {
                ck_assert_int_eq(found.role[i],
                                 i < PARTICLE_COUNT ? MBS_ROLE_EXTERNAL : (i - PARTICLE_COUNT) / internal);
            }
            mbs_partition_free(&found);
        }
        mbs_choices_free(&choices);
        mbs_blanket_free(&blanket);
    }
}

DEFINE_SUITE(tracking, tracking_ignores_denser_cluster_elsewhere, lifespan_continues_through_member_turnover,
             random_contacts_give_no_persistent_creature, short_and_empty_histories_have_no_lifespans,
             confidence_is_fraction_of_agreeing_settings, planted_internal_set_is_suggested_and_recovered)
