// The paths, types and shapes in a run file, shared by its writer and reader.
#pragma once

#include "core/arena.h"
#include "hdf5/h5.h"
#include "mbsoup/soup.h"

#define MBS_RUN_SOUP "/particles/soup"
#define MBS_RUN_PARAMETERS "/parameters"
#define MBS_RUN_SETUP MBS_RUN_PARAMETERS "/setup"
#define MBS_RUN_NAME MBS_RUN_PARAMETERS "/name"
#define MBS_RUN_VERSION MBS_RUN_PARAMETERS "/program_version"

// The series that have one row per frame.
typedef enum mbs_run_series {
    MBS_RUN_STEP,
    MBS_RUN_TIME,
    MBS_RUN_POSITION,
    MBS_RUN_VELOCITY,
    MBS_RUN_CHEMISTRY,
    MBS_RUN_CLOSED,
    MBS_RUN_LIGHT,
    MBS_RUN_FIRST_EDGE,
    MBS_RUN_EDGE_COUNT,
    MBS_RUN_SERIES_COUNT,
} mbs_run_series;

// Chemistry has at least one column, of zeros if the model has no state.
mbs_h5_array mbs_run_describe_series(mbs_run_series series, uint32_t particle_count, uint32_t state_count);
mbs_h5_array mbs_run_describe_edges(void);
mbs_h5_array mbs_run_describe_format(void);
mbs_h5_array mbs_run_describe_roles(uint32_t particle_count);

// Writes the arrays of `state` to the file, or reads into them.
void mbs_run_transfer_state(mbs_h5 *h5, mbs_soup_state *state, bool write);

// A buffer of frames, transferred with one HDF5 call per series.
typedef struct mbs_run_batch {
    size_t capacity;
    size_t row_bytes[MBS_RUN_SERIES_COUNT];
    char *rows[MBS_RUN_SERIES_COUNT];
} mbs_run_batch;

// Allocates about 1 MiB of frames, and at most `frame_count`.
mbs_run_batch mbs_run_batch_allocate(mbs_arena *arena, uint32_t particle_count, uint32_t state_count,
                                     int64_t frame_count);

static inline void *mbs_run_batch_get_row(const mbs_run_batch *batch, mbs_run_series series, size_t row) {
    return batch->rows[series] + row * batch->row_bytes[series];
}
