// Times `mbsoup blanket`, from file to JSON, on graphs of several shapes. It needs GNU time.
//   build/bench/blanket build/mbsoup 0.25 1 4    (millions of edges)
#include "bench.h"

#include "core/random.h"
#include "mbsoup/blanket.h"

#include <glib/gstdio.h>

constexpr uint64_t SEED = 777;
constexpr uint32_t DEGREE = 6;

typedef void (*graph_writer)(FILE *file, uint32_t edge_count, mbs_random *random);

// A random geometric graph with random indices, as in a large soup.
static void write_contacts(FILE *file, uint32_t edge_count, mbs_random *random) {
    const uint32_t particle_count = edge_count / DEGREE;
    const float box = (float)sqrt(G_PI * particle_count / DEGREE);
    g_autofree float *position = g_new(float, 2 * (size_t)particle_count);
    for (size_t i = 0; i < 2 * (size_t)particle_count; i++) {
        position[i] = box * (float)mbs_random_next_uniform(random);
    }
    g_autofree mbs_edge *contacts = nullptr;
    size_t count = 0;
    require(mbs_contacts_find(&(mbs_frame){0, particle_count, 2, .box_size = box, .position = position}, 1, SIZE_MAX,
                              &contacts, &count, &bench_error));
    fputs("source,target\n", file);
    for (size_t e = 0; e < count; e++) {
        fprintf(file, "%u,%u\n", contacts[e].source, contacts[e].target);
    }
}

static void write_random(FILE *file, uint32_t edge_count, mbs_random *random) {
    fputs("source,target\n", file);
    for (uint32_t e = 0; e < edge_count; e++) {
        const uint32_t source = mbs_random_next_below(random, edge_count / DEGREE);
        fprintf(file, "%u,%u\n", source, mbs_random_next_below(random, edge_count / DEGREE));
    }
}

// A heavy-tailed in-degree distribution. Each weight is a function of the edge's endpoints.
static void write_hubs(FILE *file, uint32_t edge_count, mbs_random *random) {
    const uint32_t particle_count = edge_count / DEGREE;
    fputs("source,target,weight\n", file);
    for (uint32_t e = 0; e < edge_count; e++) {
        const uint32_t source = mbs_random_next_below(random, particle_count);
        const uint32_t target = (uint32_t)(particle_count * pow(mbs_random_next_uniform(random), 6));
        fprintf(file, "gene%u,gene%u,0.%u\n", source, target, 1 + (source + target) % 99);
    }
}

// The slowest case: the largest eigenvalues are closely spaced.
static void write_lattice(FILE *file, uint32_t edge_count, mbs_random *) {
    const uint32_t side = (uint32_t)sqrt(edge_count / 4.0) + 1;
    fputs("source,target\n", file);
    for (uint32_t i = 0; i < side * side; i++) {
        if ((i + 1) % side != 0) {
            fprintf(file, "%u,%u\n%u,%u\n", i, i + 1, i + 1, i);
        }
        if (i + side < side * side) {
            fprintf(file, "%u,%u\n%u,%u\n", i, i + side, i + side, i);
        }
    }
}

static void time_program(const char *program, const char *path, const char *shape, double millions) {
    const char *arguments[] = {"time", "-f", "%e s  %M kB", program, "blanket", path, "--json", nullptr};
    g_autofree char *standard_error = nullptr;
    int status = 0;
    if (!g_spawn_sync(nullptr, (char **)arguments, nullptr, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, nullptr,
                      nullptr, nullptr, &standard_error, &status, nullptr) ||
        status != 0) {
        g_error("could not time %s: %s", program, standard_error != nullptr ? standard_error : "no GNU time");
    }
    const char *last_line = strrchr(g_strchomp(standard_error), '\n');
    printf("%-22s %5.2f million edges  %s\n", shape, millions, last_line != nullptr ? last_line + 1 : standard_error);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        graph_writer write;
    } shapes[] = {{"contacts in the plane", write_contacts},
                  {"random", write_random},
                  {"hubs, names, weights", write_hubs},
                  {"square lattice", write_lattice}};
    if (argc < 3) {
        fputs("usage: blanket PROGRAM MILLIONS...\n", stderr);
        return EXIT_FAILURE;
    }
    for (size_t shape = 0; shape < G_N_ELEMENTS(shapes); shape++) {
        for (int argument = 2; argument < argc; argument++) {
            const double millions = g_ascii_strtod(argv[argument], nullptr);
            g_autofree char *path = nullptr;
            FILE *file = fdopen(g_file_open_tmp("edges-XXXXXX.csv", &path, nullptr), "w");
            if (file == nullptr) {
                g_error("could not create a temporary file");
            }
            mbs_random random = mbs_random_create_stream(SEED, shapes[shape].name, 0);
            shapes[shape].write(file, (uint32_t)(1e6 * millions), &random);
            fclose(file);
            time_program(argv[1], path, shapes[shape].name, millions);
            g_unlink(path);
        }
    }
    return EXIT_SUCCESS;
}
