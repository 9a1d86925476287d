// Rows grouped by frame, and what is estimated from them.
#pragma once

#include "core/arena.h"
#include "io/tracks/rows.h"

typedef struct mbs_track_index {
    size_t frame_count;
    double *times;   // each frame's time in the file
    uint32_t *start; // frame f has the rows order[start[f]] up to order[start[f + 1]]
    uint32_t *order; // sorted by frame, and then by the id in the file
} mbs_track_index;

// Sorts the particles by name, assigns the rows to evenly spaced frames, and gives each branch of a
// dividing track its own particle.
mbs_status mbs_track_rows_index(mbs_track_rows *rows, mbs_arena *arena, mbs_track_index *index, mbs_error *error);

// The last step of mbs_track_rows_index. Afterwards a particle's rows in one frame are identical.
mbs_status mbs_track_rows_split_lineages(mbs_track_rows *rows, const mbs_track_index *index, mbs_error *error);

// Replaces `rows->boxes` with tracks.box if that is set, or with a box inferred from wrapped
// positions if the file has none. Leaves at least one box.
mbs_status mbs_track_rows_resolve_box(mbs_track_rows *rows, const mbs_track_index *index, mbs_error *error);

// Returns the side lengths of the box at `time`.
const double *mbs_track_rows_get_box(const mbs_track_rows *rows, double time);

// Returns the median distance to the nearest neighbour over a sample of rows, or NaN if no frame
// has two distinct positions.
double mbs_track_rows_estimate_spacing(const mbs_track_rows *rows, const mbs_track_index *index);

static inline mbs_track_row *mbs_track_index_get_row(const mbs_track_index *index, const mbs_track_rows *rows,
                                                     size_t slot) {
    return (mbs_track_row *)rows->rows.items + index->order[slot];
}

// `sides` may be nullptr for no box.
static inline double mbs_track_compute_distance2(const mbs_track_row *a, const mbs_track_row *b, const double *sides) {
    double sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double delta = a->position[axis] - b->position[axis];
        if (sides != nullptr && sides[axis] > 0) {
            delta = mbs_apply_minimum_image(sides[axis], delta);
        }
        sum += delta * delta;
    }
    return sum;
}
