#include "analysis/behaviour/anatomy.h"

#include "core/random.h"
#include "mbsoup/lesion.h"

#include <glib.h>
#include <math.h>

void mbs_frame_get_displacement(const mbs_frame *frame, uint32_t particle, const double centre[2],
                                double displacement[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        displacement[axis] = mbs_apply_minimum_image(
            frame->box_size, frame->position[(size_t)particle * frame->dimension_count + axis] - centre[axis]);
    }
}

void mbs_members_find_centre(const mbs_frame *frame, mbs_member_range members, double centre[2]) {
    const float *first = frame->position + (size_t)members.particles[0] * frame->dimension_count;
    const double origin[2] = {first[0], first[1]};
    centre[0] = origin[0];
    centre[1] = origin[1];
    for (uint32_t i = 0; i < members.count; i++) {
        double displacement[2];
        mbs_frame_get_displacement(frame, members.particles[i], origin, displacement);
        centre[0] += displacement[0] / members.count;
        centre[1] += displacement[1] / members.count;
    }
}

double mbs_members_compute_mean(mbs_member_range members, const float *values, size_t stride) {
    double sum = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        sum += values[stride * members.particles[i]];
    }
    return sum / members.count;
}

uint32_t mbs_cell_cut(const mbs_cells *cells, uint32_t cell, const mbs_frame *frame, const double direction[2],
                      mbs_soup_state *state) {
    const mbs_member_range blanket = mbs_cells_get_members(cells, cell, MBS_ROLE_ACTIVE, MBS_ROLE_SENSORY);
    const mbs_member_range external = mbs_cells_get_external(cells);
    const size_t dimension_count = frame->dimension_count;
    const double direction2 = direction[0] * direction[0] + direction[1] * direction[1];
    mbs_random random = mbs_random_create_stream(state->seed, "cut", (uint64_t)state->frame << 24 | cell);
    double centre[2];
    mbs_members_find_centre(frame, mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL), centre);
    uint32_t count = 0;
    for (uint32_t i = 0; i < blanket.count && external.count > 0; i++) {
        double offset[2];
        mbs_frame_get_displacement(frame, blanket.particles[i], centre, offset);
        const double projection = offset[0] * direction[0] + offset[1] * direction[1];
        if (2 * projection > sqrt(direction2 * (offset[0] * offset[0] + offset[1] * offset[1]))) {
            double *own = state->position + dimension_count * blanket.particles[i];
            double *other =
                state->position + dimension_count * external.particles[mbs_random_next_below(&random, external.count)];
            for (size_t axis = 0; axis < dimension_count; axis++) {
                const double shift = mbs_apply_minimum_image(frame->box_size, other[axis] - own[axis]);
                own[axis] += shift;
                other[axis] -= shift;
            }
            count++;
        }
    }
    return count;
}

uint32_t mbs_cells_close_role(const mbs_cells *cells, const mbs_blanket_config *config, mbs_role role,
                              mbs_soup_state *state) {
    uint32_t counts[MBS_ROLE_COUNT] = {};
    for (uint32_t i = 0; i < cells->particle_count; i++) {
        if (cells->role[i] != MBS_ROLE_EXTERNAL && mbs_cells_is_selected(config, cells->cell[i])) {
            counts[cells->role[i]]++;
            state->closed[i] |= cells->role[i] == role;
        }
    }
    if (role != MBS_ROLE_EXTERNAL) {
        return counts[role];
    }
    const mbs_member_range external = mbs_cells_get_external(cells);
    const uint32_t largest = MAX(counts[MBS_ROLE_INTERNAL], MAX(counts[MBS_ROLE_ACTIVE], counts[MBS_ROLE_SENSORY]));
    return mbs_lesion_close_particles(state, external.particles, external.count, MIN(largest, external.count / 2), 0);
}
