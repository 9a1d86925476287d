// Finds cells in an influence graph, with no species and no internal count. docs/protocell.md
// describes the method.
#pragma once

#include "core/arena.h"
#include "mbsoup/blanket.h"

// The maximum number of particles in one cell, which bounds the cost of each search. A cell also
// has at most half of all particles.
constexpr uint32_t MBS_MAX_CELL_SIZE = 2048;

// Disjoint cells, each with internal particles and a blanket, in descending order of size.
typedef struct mbs_cells {
    uint32_t particle_count, cell_count;
    uint32_t *cell;         // per particle: the index of its cell, or cell_count if it has none
    uint8_t *role;          // per particle: its mbs_role
    uint32_t *members;      // sorted by cell, then by role, then by index
    uint32_t *role_offsets; // into `members`, at MBS_ROLE_COUNT * cell + role
    mbs_arena arena;        // Owns the arrays.
} mbs_cells;

typedef struct mbs_member_range {
    const uint32_t *particles;
    uint32_t count;
} mbs_member_range;

// The members of `cell` whose roles are in [first_role, last_role].
static inline mbs_member_range mbs_cells_get_members(const mbs_cells *cells, uint32_t cell, mbs_role first_role,
                                                     mbs_role last_role) {
    const uint32_t *offsets = cells->role_offsets + (size_t)MBS_ROLE_COUNT * cell;
    return (mbs_member_range){cells->members + offsets[first_role], offsets[last_role + 1] - offsets[first_role]};
}

// Whether blanket.cell includes the cell with this index.
static inline bool mbs_cells_is_selected(const mbs_blanket_config *config, uint32_t cell) {
    return config->cell == 0 || cell + 1 == (uint32_t)config->cell;
}

// Reads config->rule and config->tolerance. Release the result with mbs_cells_free.
mbs_status mbs_cells_find(const mbs_graph *graph, const mbs_blanket_config *config, mbs_cells *cells, mbs_error *error);

// Finds the cells of up to config->window frames before index `end`.
mbs_status mbs_cells_find_in_history(const mbs_history *history, size_t end, const mbs_blanket_config *config,
                                     mbs_cells *cells, mbs_error *error);

// Accepts a zeroed struct.
void mbs_cells_free(mbs_cells *cells);

// Builds the graph that config->method reads from up to config->window frames before index `end`.
// For cells, an edge's weight is the number of frames that contain it.
mbs_status mbs_graph_create_for_method(const mbs_history *history, size_t end, const mbs_blanket_config *config,
                                       mbs_graph *graph, mbs_error *error);
