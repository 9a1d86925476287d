// The settings and inputs that determine the internal set and its blanket.
#include "cli/shell.h"

#include "analysis/tracking/tracking.h"
#include "experiment/small.h"
#include "graph/creatures.h"
#include "mbsoup/setup_file.h"

static void write_chain(void) {
    write_file("chain.csv", "source,target\na,b\nb,a\nb,c\nc,b\nc,\"d, x\"\n\"d, x\",c\n\"d, x\",e\ne,\"d, x\"\n"
                            "e,f\nf,e\nf,g\ng,f\n");
}

START_TEST(neighbours_rule_gives_a_one_hop_blanket_around_named_nodes) {
    write_chain();
#define CHAIN "blanket chain.csv --set 'blanket.internal_ids=\"d, x\"' --set blanket.rule="
    assert_contains(assert_succeeds("", CHAIN "neighbours").out, "outer side  c, e\n");
    assert_contains(assert_succeeds("", CHAIN "coparents").out, "outer side  b, f\n");
    assert_contains(assert_succeeds("", "blanket chain.csv --set blanket.internal=1 --set blanket.rule=neighbours").out,
                    "outer side  c, e\n");
}

START_TEST(invalid_internal_ids_are_rejected) {
    write_chain();
    assert_fails("", "blanket chain.csv --set blanket.internal_ids=a,z", 2, "lists 'z', which is not among");
    assert_fails("", "blanket chain.csv --set blanket.internal_ids=a,a", 2, "lists 'a' twice");
    assert_fails("", "blanket chain.csv --set blanket.internal_ids=,", 2, "lists no id");
    assert_fails("", "blanket chain.csv --set blanket.internal=9", 2, "less than the particle count, 7");
    assert_fails("", "run --out out --set blanket.internal_ids=3,128", 2, "from 0 to 127, not '128'");
}

START_TEST(internal_ids_apply_to_every_stage_of_a_soup) {
    mbs_experiment *experiment = run_experiment(1, "soup.particles=64", "soup.closed=0", "time.frames=256",
                                                "blanket.window=32", "blanket.internal_ids= 40, 5.0",
                                                "decode.null_soups=7", "experiment.stages=decode,tracking,nesting");
    const mbs_partition *partition = &experiment->blanket.partition;
    ck_assert_uint_eq(partition->count[MBS_ROLE_INTERNAL], 2);
    ck_assert_mem_eq(partition->members[MBS_ROLE_INTERNAL], ((uint32_t[]){5, 40}), 2 * sizeof(uint32_t));
    ck_assert_int_eq(experiment->decoding.heldout.outcome, MBS_DECODE_DONE);
    const mbs_tracking *tracking = experiment->stage[MBS_STAGE_TRACKING].result;
    for (size_t i = 0; i < tracking->sample_count * 64; i++) {
        ck_assert_int_eq(tracking->role[i] == MBS_ROLE_INTERNAL, i % 64 == 5 || i % 64 == 40);
    }
    mbs_error error;
    mbs_creatures creatures;
    assert_ok(mbs_creatures_find(&experiment->blanket.graph, &experiment->setup.blanket, nullptr, &creatures, &error));
    for (uint32_t i = 0; i < 64; i++) {
        ck_assert_int_eq(creatures.group[i] == 0 ? creatures.role[i] : MBS_ROLE_EXTERNAL, partition->role[i]);
    }
    mbs_creatures_free(&creatures);
    mbs_experiment_destroy(experiment);
}

START_TEST(light_reaches_no_internal_or_active_particle) {
    mbs_error error;
    mbs_setup setup;
    assert_ok(mbs_setup_load("lantern", &setup, &error));
    g_strlcpy(setup.stages, "blanket", sizeof setup.stages);
    setup.soup.frames = 512;
    setup.blanket.internal = 32; // large enough to reach the light in most soups
    uint32_t lit_sensory_count = 0;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        mbs_experiment *experiment = run_test_setup(setup, seed);
        for (size_t t = 0; t < mbs_history_get_count(experiment->history); t++) {
            const mbs_frame *frame = mbs_history_get_frame(experiment->history, t);
            for (size_t i = 0; i < frame->particle_count; i++) {
                const mbs_role role = experiment->blanket.partition.role[i];
                if (frame->position[2 * i] > MBS_LIGHT_EDGE && role != MBS_ROLE_EXTERNAL) {
                    lit_sensory_count++;
                    if (role != MBS_ROLE_SENSORY) {
                        ck_abort_msg("particle %zu of seed %d is lit and %s", i, (int)seed, mbs_role_name(role));
                    }
                }
            }
        }
        mbs_experiment_destroy(experiment);
    }
    ck_assert_uint_gt(lit_sensory_count, 0);
}

START_TEST(open_ranking_ignores_a_pile_of_closed_particles) {
    // Particles 0 to 2 influence each other. Particles 3 and 4 influence the closed particles 5 to 15.
    mbs_edge edges[30] = {{0, 1}, {1, 0}, {1, 2}, {2, 1}, {0, 2}, {2, 0}, {2, 3}, {3, 4}};
    for (uint32_t i = 0; i < 22; i++) {
        edges[8 + i] = (mbs_edge){3 + i % 2, 5 + i / 2};
    }
    mbs_error error;
    mbs_graph graph;
    assert_ok(mbs_graph_create(16, edges, nullptr, 30, &graph, &error));
    memset(graph.flags + 5, MBS_PARTICLE_CLOSED, 11);
    mbs_blanket_config config = mbs_blanket_get_default_config();
    config.internal = 2;
    for (config.ranking = MBS_RANKING_ALL; config.ranking <= MBS_RANKING_OPEN; config.ranking++) {
        mbs_partition partition;
        assert_ok(mbs_partition_find(&graph, &config, &partition, &error));
        ck_assert_int_eq(partition.members[MBS_ROLE_INTERNAL][0] >= 3, config.ranking == MBS_RANKING_ALL);
        ck_assert_int_eq(partition.members[MBS_ROLE_INTERNAL][1] >= 3, config.ranking == MBS_RANKING_ALL);
        mbs_partition_free(&partition);
    }
    mbs_graph_free(&graph);
}

DEFINE_SUITE(internal_set, neighbours_rule_gives_a_one_hop_blanket_around_named_nodes,
             invalid_internal_ids_are_rejected, internal_ids_apply_to_every_stage_of_a_soup,
             light_reaches_no_internal_or_active_particle, open_ranking_ignores_a_pile_of_closed_particles)
