#include "blanket/graphs.h"

#include "core/random.h"

GArray *create_edge_list(void) {
    return g_array_new(FALSE, FALSE, sizeof(mbs_edge));
}

void add_edge(GArray *edges, uint32_t source, uint32_t target) {
    const mbs_edge edge = {source, target};
    g_array_append_val(edges, edge);
}

void add_undirected_edge(GArray *edges, uint32_t a, uint32_t b) {
    add_edge(edges, a, b);
    add_edge(edges, b, a);
}

void add_clique(GArray *edges, uint32_t first, uint32_t count) {
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            add_undirected_edge(edges, first + a, first + b);
        }
    }
}

void add_chain(GArray *edges, uint32_t first, uint32_t last) {
    for (uint32_t i = first; i < last; i++) {
        add_undirected_edge(edges, i, i + 1);
    }
}

GArray *create_geometric_edges(uint32_t particle_count, double mean_degree, uint64_t seed) {
    mbs_random random = mbs_random_create_stream(seed, "scatter", 0);
    double *position = g_new0(double, 2 * particle_count);
    for (uint32_t i = 0; i < 2 * particle_count; i++) {
        position[i] = mbs_random_next_uniform(&random);
    }
    GArray *edges = create_edge_list();
    for (uint32_t a = 0; a < particle_count; a++) {
        for (uint32_t b = 0; b < particle_count; b++) {
            const double dx = position[2 * a] - position[2 * b];
            const double dy = position[2 * a + 1] - position[2 * b + 1];
            if (a != b && (dx * dx + dy * dy) * G_PI * particle_count < mean_degree &&
                mbs_random_next_uniform(&random) < 0.8) {
                add_edge(edges, a, b);
            }
        }
    }
    g_free(position);
    return edges;
}

void plant_creature(GArray *edges, uint32_t first, uint32_t internal_count, uint32_t external_count, uint64_t seed) {
    mbs_random random = mbs_random_create_stream(seed, "plant", first);
    add_clique(edges, first, internal_count);
    for (uint32_t i = 0; i < internal_count; i++) {
        const uint32_t active = first + internal_count + i;
        const uint32_t sensory = active + internal_count;
        add_edge(edges, first + i, active);
        add_edge(edges, sensory, first + mbs_random_next_below(&random, internal_count));
        add_edge(edges, active, sensory);
        for (int link = 0; link < 2; link++) {
            add_edge(edges, active, mbs_random_next_below(&random, external_count));
            add_edge(edges, mbs_random_next_below(&random, external_count), sensory);
        }
    }
}

mbs_graph build_test_graph(uint32_t particle_count, GArray *edges) {
    mbs_error error;
    mbs_graph graph;
    assert_ok(mbs_graph_create(particle_count, (mbs_edge *)edges->data, nullptr, edges->len, &graph, &error));
    g_array_unref(edges);
    return graph;
}

mbs_partition find_test_partition(const mbs_graph *graph, int32_t internal_count, mbs_blanket_rule rule) {
    mbs_error error;
    mbs_blanket_config config = mbs_blanket_get_default_config();
    config.internal = internal_count;
    config.rule = rule;
    mbs_partition partition;
    assert_ok(mbs_partition_find(graph, &config, &partition, &error));
    return partition;
}

char *format_roles(const mbs_partition *partition) {
    char *codes = g_malloc0(partition->particle_count + 1);
    for (uint32_t i = 0; i < partition->particle_count; i++) {
        codes[i] = mbs_role_name(partition->role[i])[0];
    }
    return codes;
}
