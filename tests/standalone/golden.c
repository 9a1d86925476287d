// Prints two hashes of several soups' trajectories, influences and partitions. It needs few libraries, so
// that scripts/same-bits can build it with other compilers and for other processors.
#include "mbsoup/blanket.h"
#include "mbsoup/soup.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct hash_state {
    uint64_t hash;
    mbs_history *history;
} hash_state;

// FNV-1a
static void hash_bytes(hash_state *state, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        state->hash = (state->hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    }
}

static mbs_status hash_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    hash_state *state = context;
    hash_bytes(state, frame->position, sizeof(float) * frame->dimension_count * frame->particle_count);
    hash_bytes(state, frame->velocity, sizeof(float) * frame->dimension_count * frame->particle_count);
    hash_bytes(state, frame->chemistry, sizeof(float) * frame->state_count * frame->particle_count);
    hash_bytes(state, frame->edges, sizeof(mbs_edge) * frame->edge_count);
    // The hash covers the partition of the influences between particles.
    mbs_frame unlit = *frame;
    unlit.has_stimulus = false;
    return mbs_history_append(state->history, &unlit, error);
}

static void require_ok(mbs_status status, const mbs_error *error) {
    if (status != MBS_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static void hash_soup(hash_state *state, const mbs_soup_config *config, int64_t frame_count) {
    mbs_error error;
    mbs_soup *soup = nullptr;
    mbs_blanket_config blanket_config = mbs_blanket_get_default_config();
    require_ok(mbs_history_create((size_t)blanket_config.window, &state->history, &error), &error);
    require_ok(mbs_soup_create(config, 2013, &soup, &error), &error);
    require_ok(mbs_soup_run(soup, frame_count, hash_frame, state, &error), &error);
    for (blanket_config.rule = MBS_RULE_COPARENTS; blanket_config.rule <= MBS_RULE_SPM; blanket_config.rule++) {
        mbs_blanket blanket;
        require_ok(mbs_blanket_find(state->history, &blanket_config, &blanket, &error), &error);
        hash_bytes(state, blanket.partition.role, blanket.partition.particle_count);
        hash_bytes(state, blanket.partition.score, sizeof(double) * blanket.partition.particle_count);
        mbs_blanket_free(&blanket);
    }
    mbs_soup_destroy(soup);
    mbs_history_destroy(state->history);
}

int main(void) {
    hash_state state = {.hash = UINT64_C(0xcbf29ce484222325)};
    mbs_soup_config config = mbs_soup_get_default_config();
    hash_soup(&state, &config, 300);
    config.particles = 12345; // enough for three threads
    hash_soup(&state, &config, 4);

    // Enables every term that is zero by default.
    config.closure = MBS_CLOSURE_CHEMISTRY;
    config.boundary = MBS_BOUNDARY_PERIODIC;
    config.integrator = MBS_INTEGRATOR_LEAPFROG;
    config.rates = MBS_RATES_UNIFORM;
    config.light = 8;
    config.drive1 = config.drive23 = config.swell = 0.1;
    config.diffusion = 12;
    config.motility = 1.0 / 64;
    hash_soup(&state, &config, 4);
    config.particles = 77;
    hash_soup(&state, &config, 100);
    const uint64_t released_hash = state.hash;

    // The second hash is of the interpreter, with every operator.
    mbs_error error;
    config.dimensions = 3;
    hash_soup(&state, &config, 20);
    require_ok(mbs_soup_config_set_model(
                   &config,
                   "species a = 1, b = 2\nstate u ~ unit(vector(normal(0, 1)))\nstate w ~ uniform(1, 2)^0.3\n"
                   "dp/dt = u + sum_all(p_ij * table([1, 2], [-1, 3]) * (r - 0.8))\nnoise p = 0.2\n"
                   "du/dt = mean(cross(u, u_j)) - u * log(norm(u)) + vector(uniform(-1, 1))\n"
                   "dw/dt = sum(sin(w_ij) * exp(-r) if b) + tanh(atan2(uy, ux)) + cos(x + t) - min(floor(w), abs(w))",
                   &error),
               &error);
    config.particles = 6200;
    hash_soup(&state, &config, 1);
    printf("%016" PRIx64 "-%016" PRIx64 "\n", released_hash, state.hash);
    return EXIT_SUCCESS;
}
