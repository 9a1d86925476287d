// Nested blankets: each level's creatures, without their internal states and fast modes, are the
// units of the next level. docs/blankets-in-depth.md has the method.
#pragma once

#include "core/arena.h"
#include "graph/creatures.h"
#include "mbsoup/core.h"
#include "mbsoup/soup.h"

// A block-sparse Jacobian with the sparsity of a graph. Element [a][b] of a block is the
// derivative of the flow of the target's state a with respect to the source's state b.
typedef struct mbs_jacobian {
    uint32_t width;         // The row and column count of every block.
    uint32_t *state_counts; // The number in use, per particle; the remainder are zero.
    double *diagonal;       // One block per particle.
    double *coupling;       // One block per edge.
} mbs_jacobian;

// Allocates a zero Jacobian with every state in use.
mbs_status mbs_jacobian_create(const mbs_graph *graph, uint32_t width, mbs_jacobian *jacobian, mbs_error *error);

// A soup's analytic Jacobian, averaged over the frames of a blanket that was found from `history`.
// The states are those of mbs_soup_compute_flow, and `constants` is mbs_soup_state.rate.
mbs_status mbs_jacobian_average_soup(const mbs_soup_config *config, const float *constants, const mbs_history *history,
                                     const mbs_blanket *blanket, mbs_jacobian *jacobian, mbs_error *error);

// The diagonal blocks and the edges' blocks of a dense row-major Jacobian with `width` states a particle.
mbs_status mbs_jacobian_gather_blocks(const mbs_graph *graph, const double *matrix, uint32_t width,
                                      mbs_jacobian *jacobian, mbs_error *error);

// Accepts a zeroed struct.
void mbs_jacobian_free(mbs_jacobian *jacobian);

constexpr int MBS_MAX_NESTING_LEVELS = 12;

// mbs_nesting_params describes each field.
typedef struct mbs_nesting_config {
    int32_t levels, internal, modes;
    double decay, threshold;
} mbs_nesting_config;

// The units of the first level are particles; those of later levels are the previous level's
// groups.
typedef struct mbs_nesting_level {
    mbs_creatures creatures; // Of its units.
    uint32_t *unit;          // Its row of mbs_nesting.particle_unit.
    size_t edge_count;       // Between its units.
    size_t state_count;      // Summed over its units; 0 without a Jacobian.
    double rate;             // The mean real part of the diagonal blocks' eigenvalues, or NaN.
} mbs_nesting_level;

// The reason for termination.
typedef enum mbs_nesting_termination {
    MBS_NESTING_COMPLETE,    // The top level's creatures have no edges.
    MBS_NESTING_LEVEL_LIMIT, // nesting.levels was reached.
    MBS_NESTING_TOO_LARGE,   // A blanket exceeds MBS_MAX_BLANKET_STATES.
} mbs_nesting_termination;

// The Schur decomposition is cubic in a blanket's state count.
constexpr int MBS_MAX_BLANKET_STATES = 2048;

// The levels, finest first.
typedef struct mbs_nesting {
    uint32_t particle_count;
    uint32_t level_count; // 0 if the graph has no edges.
    mbs_nesting_level levels[MBS_MAX_NESTING_LEVELS];
    // A row per level and a column per particle: its unit, and that unit's group and mbs_role.
    uint32_t *particle_unit, *particle_group;
    uint8_t *particle_role;
    mbs_nesting_termination termination;
    mbs_arena arena; // Owns the arrays.
} mbs_nesting;

// Builds the levels of a graph. If `jacobian` is null or zeroed there are no modes, and the weight
// between two groups is the sum of their edges' weights. `progress` may be null.
mbs_status mbs_nesting_find(const mbs_graph *graph, const mbs_jacobian *jacobian, const mbs_blanket_config *blanket,
                            const mbs_nesting_config *config, const mbs_progress *progress, mbs_nesting *nesting,
                            mbs_error *error);

// Accepts a zeroed struct.
void mbs_nesting_free(mbs_nesting *nesting);
