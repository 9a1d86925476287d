// Tracks from arrays in memory.
#include "core/arena.h"
#include "core/fail.h"
#include "io/tracks/rows.h"

#include <string.h>

static mbs_status append_arrays(mbs_track_rows *rows, const mbs_track_arrays *arrays, mbs_error *error) {
    const uint32_t dimension_count = arrays->dimension_count, state_count = arrays->state_count;
    if (dimension_count < 2 || dimension_count > 3) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "dimension_count must be 2 or 3, not %u", dimension_count);
    }
    if ((double)arrays->frame_count * arrays->particle_count * ((double)dimension_count + state_count) >
        MBS_TRACKS_MAX_VALUES) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the arrays exceed the limit of %d numbers", MBS_TRACKS_MAX_VALUES);
    }
    rows->dimension_count = dimension_count;
    for (uint32_t i = 0; i < state_count; i++) {
        g_ptr_array_add(rows->state_names, arrays->state_names != nullptr ? g_strdup(arrays->state_names[i])
                                                                          : g_strdup_printf("state_%u", i));
    }
    for (uint32_t i = 0; i < arrays->particle_count; i++) {
        g_autofree char *name = arrays->names != nullptr ? g_strdup(arrays->names[i]) : g_strdup_printf("%u", i);
        if (mbs_track_rows_intern_name(rows, name) != i) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "names has '%s' twice", name);
        }
    }
    MBS_AUTO_ARENA scratch = {};
    float *states = MBS_NEW(&scratch, float, state_count);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t frame = 0, index = 0; frame < arrays->frame_count; frame++) {
        for (uint32_t particle = 0; particle < arrays->particle_count; particle++, index++) {
            mbs_track_row row = {.time = (double)frame, .particle = particle};
            memcpy(row.position, arrays->positions + index * dimension_count, dimension_count * sizeof(double));
            for (uint32_t i = 0; i < state_count; i++) {
                states[i] = mbs_track_narrow_state(arrays->states[index * state_count + i]);
            }
            MBS_TRY(mbs_track_rows_append(rows, row, states, error));
        }
    }
    return MBS_OK;
}

mbs_status mbs_tracks_create(const mbs_track_arrays *arrays, const mbs_tracks_config *config, mbs_tracks *tracks,
                             mbs_error *error) {
    *tracks = (mbs_tracks){};
    [[gnu::cleanup(mbs_track_rows_free)]] mbs_track_rows rows = mbs_track_rows_create("the array of positions", config);
    rows.has_named_states = arrays->state_count > 0;
    rows.frame_count = arrays->frame_count;
    MBS_TRY(append_arrays(&rows, arrays, error));
    return mbs_track_rows_convert(&rows, tracks, error);
}
