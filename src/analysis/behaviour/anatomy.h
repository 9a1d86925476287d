// The geometry of a cell in the x-y plane, and the interventions on it.
#pragma once

#include "graph/cells.h"

// The members' mean position, in the periodic image of the first.
void mbs_members_find_centre(const mbs_frame *frame, mbs_member_range members, double centre[2]);

// The particle's displacement from `centre`, by the minimum-image convention.
void mbs_frame_get_displacement(const mbs_frame *frame, uint32_t particle, const double centre[2],
                                double displacement[2]);

// The mean of values[stride * particle] over the members.
double mbs_members_compute_mean(mbs_member_range members, const float *values, size_t stride);

static inline mbs_member_range mbs_cells_get_external(const mbs_cells *cells) {
    return mbs_cells_get_members(cells, cells->cell_count, MBS_ROLE_EXTERNAL, MBS_ROLE_EXTERNAL);
}

// Exchanges the positions of a cell's blanket particles within 60° of `direction` with those of
// random external particles, so that the medium fills the wound. Returns the number exchanged.
uint32_t mbs_cell_cut(const mbs_cells *cells, uint32_t cell, const mbs_frame *frame, const double direction[2],
                      mbs_soup_state *state);

// Closes the particles with `role` in the cells that config->cell selects. For MBS_ROLE_EXTERNAL,
// the sham, it closes as many as the largest lesion, but at most half, since cells sense through them.
uint32_t mbs_cells_close_role(const mbs_cells *cells, const mbs_blanket_config *config, mbs_role role,
                              mbs_soup_state *state);
