#include "hdf5/layout.h"

#include "hdf5/backend.h"

constexpr int BATCH_BYTES = 1 << 20;

mbs_h5_array mbs_run_describe_series(mbs_run_series series, uint32_t particle_count, uint32_t state_count) {
    // Positions and velocities in a plane get z = 0, for H5MD readers that require three dimensions.
    const mbs_h5_array arrays[MBS_RUN_SERIES_COUNT] = {
        {MBS_RUN_SOUP "/position/step", H5T_NATIVE_INT64, 1},
        {MBS_RUN_SOUP "/position/time", H5T_NATIVE_DOUBLE, 1},
        {MBS_RUN_SOUP "/position/value", H5T_NATIVE_FLOAT, 3, {0, particle_count, 3}},
        {MBS_RUN_SOUP "/velocity/value", H5T_NATIVE_FLOAT, 3, {0, particle_count, 3}},
        {MBS_RUN_SOUP "/chemistry/value", H5T_NATIVE_FLOAT, 3, {0, particle_count, MAX(state_count, 1)}},
        {MBS_RUN_SOUP "/closed/value", H5T_NATIVE_UINT8, 2, {0, particle_count}},
        {"/observables/light/value", H5T_NATIVE_FLOAT, 1},
        {"/influences/first", H5T_NATIVE_UINT64, 1},
        {"/influences/count", H5T_NATIVE_UINT64, 1},
    };
    return arrays[series];
}

mbs_h5_array mbs_run_describe_edges(void) {
    return (mbs_h5_array){"/influences/pairs", H5T_NATIVE_UINT32, 2, {0, 2}};
}

mbs_h5_array mbs_run_describe_format(void) {
    return (mbs_h5_array){MBS_RUN_PARAMETERS "/mbsoup_format", H5T_NATIVE_INT32};
}

mbs_h5_array mbs_run_describe_roles(uint32_t particle_count) {
    return (mbs_h5_array){MBS_RUN_SOUP "/species", H5T_NATIVE_UINT8, 1, {particle_count}};
}

void mbs_run_transfer_state(mbs_h5 *h5, mbs_soup_state *state, bool write) {
    const hsize_t count = state->particle_count;
    const mbs_soup_shape shape = state->shape;
    const bool has_one_constant = shape.constant_count == 1;
    const struct {
        mbs_h5_array array;
        void *values;
    } fields[] = {
        {{MBS_RUN_PARAMETERS "/seed", H5T_NATIVE_UINT64}, &state->seed},
        {{"/restart/stream", H5T_NATIVE_UINT64}, &state->stream},
        {{"/restart/frame", H5T_NATIVE_INT64}, &state->frame},
        {{"/restart/light", H5T_NATIVE_DOUBLE, 1, {2}}, state->light},
        {{"/restart/position", H5T_NATIVE_DOUBLE, 2, {count, shape.dimension_count}}, state->position},
        {{"/restart/velocity", H5T_NATIVE_FLOAT, 2, {count, shape.dimension_count}}, state->velocity},
        {{"/restart/chemistry", H5T_NATIVE_FLOAT, 2, {count, shape.state_count}}, state->chemistry},
        {{"/restart/rate",
          H5T_NATIVE_FLOAT,
          has_one_constant ? 1 : 2,
          {count, has_one_constant ? 0 : shape.constant_count}},
         state->rate},
        {{"/restart/closed", H5T_NATIVE_UINT8, 1, {count}}, state->closed},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i].array.rank == 2 && fields[i].array.shape[1] == 0) {
            continue;
        }
        if (write) {
            mbs_h5_write(h5, &fields[i].array, fields[i].values);
        } else {
            mbs_h5_read(h5, &fields[i].array, fields[i].values);
        }
    }
}

size_t mbs_run_get_frame_bytes(uint32_t particle_count, uint32_t state_count) {
    MBS_H5_LOCK();
    size_t bytes = 0;
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        const mbs_h5_array array = mbs_run_describe_series(series, particle_count, state_count);
        bytes += mbs_h5_get_row_bytes(&array);
    }
    return bytes;
}

mbs_run_batch mbs_run_batch_allocate(mbs_arena *arena, uint32_t particle_count, uint32_t state_count,
                                     int64_t frame_count) {
    // Batches have equal sizes, because the last occupies a full chunk even if partly filled.
    const size_t total_rows = (size_t)MAX(frame_count, 1);
    const size_t batch_count = total_rows * mbs_run_get_frame_bytes(particle_count, state_count) / BATCH_BYTES + 1;
    mbs_run_batch batch = {.capacity = (total_rows + batch_count - 1) / batch_count};
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        const mbs_h5_array array = mbs_run_describe_series(series, particle_count, state_count);
        batch.row_bytes[series] = mbs_h5_get_row_bytes(&array);
        batch.rows[series] = mbs_arena_alloc(arena, batch.capacity, batch.row_bytes[series]);
    }
    return batch;
}
