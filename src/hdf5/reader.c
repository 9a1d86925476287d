#include "mbsoup/run_file.h"

#include "core/fail.h"
#include "core/list.h"
#include "hdf5/layout.h"
#include "hdf5/signature.h"
#include "io/ini_file.h"
#include "model/model.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct mbs_run_file {
    char *path;
    mbs_h5 h5;
    mbs_run_info info;
    mbs_h5_series series[MBS_RUN_SERIES_COUNT], edge_series;
    mbs_arena arena;
    mbs_run_batch batch;
    mbs_list edges;
    mbs_compiled_model *model;
    float *observables; // of one frame; they are computed, not stored
};

static mbs_status fail_damaged(const mbs_run_file *file, const char *object, mbs_error *error) {
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s is damaged: its %s is missing or invalid", file->path, object);
}

static mbs_status get_status(const mbs_run_file *file, mbs_error *error) {
    if (file->arena.failed || file->edges.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    return file->h5.failed_path == nullptr ? MBS_OK : fail_damaged(file, file->h5.failed_path, error);
}

static mbs_status open_and_check_format(mbs_run_file *file, mbs_error *error) {
    bool is_hdf5 = false;
    const int error_number = mbs_hdf5_read_signature(file->path, &is_hdf5);
    if (error_number != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "cannot read %s: %s", file->path, g_strerror(error_number));
    }
    if (!is_hdf5) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is not a run file: it is not HDF5", file->path);
    }
    file->h5 = mbs_h5_open(file->path, false);
    if (file->h5.failed_path != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is truncated or damaged; was it copied in full?", file->path);
    }
    const mbs_h5_array array = mbs_run_describe_format();
    if (mbs_h5_is_link_damaged(&file->h5, MBS_RUN_PARAMETERS) ||
        (mbs_h5_has_link(&file->h5, MBS_RUN_PARAMETERS) && mbs_h5_is_link_damaged(&file->h5, array.path))) {
        return fail_damaged(file, MBS_RUN_PARAMETERS, error);
    }
    if (!mbs_h5_has_link(&file->h5, array.path)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s is HDF5, but mbsoup did not write it; give other programs' "
                        "trajectories as a CSV file of tracks",
                        file->path);
    }
    int32_t format = 0;
    mbs_h5_read(&file->h5, &array, &format);
    if (format > MBS_RUN_FORMAT) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s has format %d, and this mbsoup reads up to %d; it needs a newer mbsoup", file->path, format,
                        MBS_RUN_FORMAT);
    }
    return format >= 1 ? MBS_OK : fail_damaged(file, array.path, error);
}

static void read_text_into(mbs_h5 *h5, const char *path, char *text, size_t size) {
    g_autofree char *stored = mbs_h5_read_text(h5, path);
    g_autofree char *valid = g_utf8_make_valid(stored, (gssize)strnlen(stored, size / 3 - 1));
    g_strlcpy(text, valid, size);
}

static mbs_status read_setup(mbs_run_file *file, mbs_error *error) {
    mbs_setup *setup = &file->info.setup;
    *setup = mbs_setup_get_default();
    read_text_into(&file->h5, MBS_RUN_NAME, setup->name, sizeof setup->name);
    read_text_into(&file->h5, MBS_RUN_VERSION, file->info.version, sizeof file->info.version);
    g_autofree char *text = mbs_h5_read_text(&file->h5, MBS_RUN_SETUP);
    MBS_TRY(get_status(file, error));
    g_autofree char *origin = g_strdup_printf("the setup in %s (from mbsoup %s)", file->path, file->info.version);
    mbs_ini ini;
    MBS_TRY(mbs_ini_parse(origin, text, &ini, error));
    const mbs_status status = mbs_ini_apply(&ini, mbs_setup_params, setup, error);
    mbs_ini_free(&ini);
    return status;
}

static mbs_status open_series(mbs_run_file *file, uint32_t particle_count, uint32_t state_count, mbs_error *error) {
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        mbs_h5_series *opened = &file->series[series];
        *opened = mbs_h5_series_open(&file->h5, mbs_run_describe_series(series, particle_count, state_count));
        const hsize_t row_count = opened->array.shape[0];
        if (row_count != file->series[0].array.shape[0] || row_count > INT32_MAX) {
            return fail_damaged(file, opened->array.path, error);
        }
    }
    file->edge_series = mbs_h5_series_open(&file->h5, mbs_run_describe_edges());
    file->info.frame_count = (int64_t)file->series[0].array.shape[0];
    return get_status(file, error);
}

static mbs_status read_roles(mbs_run_file *file, uint32_t particle_count, mbs_error *error) {
    const mbs_h5_array array = mbs_run_describe_roles(particle_count);
    if (!mbs_h5_has_link(&file->h5, array.path) && !mbs_h5_is_link_damaged(&file->h5, array.path)) {
        return MBS_OK;
    }
    uint8_t *roles = MBS_NEW(&file->arena, uint8_t, particle_count);
    MBS_TRY(get_status(file, error));
    mbs_h5_read(&file->h5, &array, roles);
    for (uint32_t i = 0; i < particle_count; i++) {
        if (roles[i] >= MBS_ROLE_COUNT) {
            return fail_damaged(file, array.path, error);
        }
    }
    file->info.roles = roles;
    return MBS_OK;
}

static bool are_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

static bool are_flags(const uint8_t *values, size_t count) {
    uint8_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= values[i];
    }
    return bits <= 1;
}

// Returns the path of an invalid array, or nullptr.
static const char *find_invalid_field(const mbs_soup_state *state, const mbs_soup_layout *layout, int64_t frame_count) {
    const size_t count = state->particle_count;
    bool has_valid_positions = true, has_valid_rates = are_finite(state->rate, state->shape.constant_count * count);
    for (size_t i = 0; i < state->shape.dimension_count * count; i++) {
        has_valid_positions &= isfinite(state->position[i]) != 0;
    }
    for (size_t i = 0; layout->extends_friston && state->shape.constant_count == 1 && i < count; i++) {
        has_valid_rates &= state->rate[i] >= 0;
    }
    const struct {
        const char *path;
        bool is_valid;
    } fields[] = {
        {"/restart/frame", state->frame >= MAX(frame_count - 1, 0) && state->frame <= INT64_MAX / 2},
        {"/restart/light", isfinite(state->light[0] + state->light[1])},
        {"/restart/position", has_valid_positions},
        {"/restart/velocity", are_finite(state->velocity, state->shape.dimension_count * count)},
        {"/restart/chemistry", are_finite(state->chemistry, state->shape.state_count * count)},
        {"/restart/rate", has_valid_rates},
        {"/restart/closed", are_flags(state->closed, count)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!fields[i].is_valid) {
            return fields[i].path;
        }
    }
    return nullptr;
}

static mbs_status read_metadata(mbs_run_file *file, mbs_error *error) {
    MBS_TRY(open_and_check_format(file, error));
    MBS_TRY(read_setup(file, error));
    const uint32_t particle_count = (uint32_t)file->info.setup.soup.particles;
    MBS_TRY(mbs_model_compile(&file->info.setup.soup, &file->model, error));
    const mbs_soup_shape shape = file->model->layout.shape;
    MBS_TRY(open_series(file, particle_count, shape.state_count, error));
    mbs_soup_state *state = &file->info.state;
    MBS_TRY(mbs_soup_state_allocate(particle_count, shape, state, error));
    mbs_run_transfer_state(&file->h5, state, false);
    MBS_TRY(get_status(file, error));
    const char *invalid_path = find_invalid_field(state, &file->model->layout, file->info.frame_count);
    if (invalid_path != nullptr) {
        return fail_damaged(file, invalid_path, error);
    }
    file->batch = mbs_run_batch_allocate(&file->arena, particle_count, shape.state_count, file->info.frame_count);
    file->observables = MBS_NEW(&file->arena, float, (size_t)particle_count * file->model->layout.observable_count);
    MBS_TRY(read_roles(file, particle_count, error));
    return get_status(file, error);
}

mbs_status mbs_run_file_open(const char *path, mbs_run_file **file, mbs_error *error) {
    MBS_H5_LOCK();
    *file = g_new0(mbs_run_file, 1);
    (*file)->path = g_strdup(path);
    const mbs_status status = read_metadata(*file, error);
    if (status != MBS_OK) {
        g_clear_pointer(file, mbs_run_file_close);
    }
    return status;
}

void mbs_run_file_close(mbs_run_file *file) {
    if (file == nullptr) {
        return;
    }
    MBS_H5_LOCK();
    mbs_h5_close(&file->h5);
    mbs_soup_state_free(&file->info.state);
    mbs_arena_free(&file->arena);
    free(file->edges.items);
    free(file->model);
    g_free(file->path);
    g_free(file);
}

const mbs_run_info *mbs_run_file_get_info(const mbs_run_file *file) {
    return &file->info;
}

static mbs_status read_edges(mbs_run_file *file, size_t row_count, mbs_error *error) {
    const uint64_t *first = mbs_run_batch_get_row(&file->batch, MBS_RUN_FIRST_EDGE, 0);
    const uint64_t *count = mbs_run_batch_get_row(&file->batch, MBS_RUN_EDGE_COUNT, 0);
    const uint64_t stored = file->edge_series.array.shape[0];
    uint64_t end = first[0];
    for (size_t row = 0; row < row_count; row++) {
        if (first[row] != end || end > stored || count[row] > stored - end) {
            return fail_damaged(file, file->series[MBS_RUN_EDGE_COUNT].array.path, error);
        }
        end += count[row];
    }
    if (!mbs_list_reserve(&file->edges, end - first[0] + 1, sizeof(mbs_edge))) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_h5_series_read(&file->h5, &file->edge_series, first[0], end - first[0], file->edges.items);
    return get_status(file, error);
}

static mbs_status read_batch(mbs_run_file *file, int64_t first, size_t row_count, mbs_error *error) {
    MBS_H5_LOCK();
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        mbs_h5_series_read(&file->h5, &file->series[series], (hsize_t)first, row_count, file->batch.rows[series]);
    }
    MBS_TRY(get_status(file, error));
    return read_edges(file, row_count, error);
}

// Compacts (x, y, z) rows of a planar soup to (x, y), in place.
static const float *drop_z(float *vectors, const mbs_soup_state *state) {
    for (size_t i = 0; state->shape.dimension_count == 2 && i < state->particle_count; i++) {
        vectors[2 * i] = vectors[3 * i];
        vectors[2 * i + 1] = vectors[3 * i + 1];
    }
    return vectors;
}

static mbs_frame get_frame(const mbs_run_file *file, size_t row, const mbs_edge *edges) {
    const mbs_run_batch *batch = &file->batch;
    const mbs_soup_state *state = &file->info.state;
    return (mbs_frame){
        .index = *(const int64_t *)mbs_run_batch_get_row(batch, MBS_RUN_STEP, row),
        .particle_count = state->particle_count,
        .dimension_count = state->shape.dimension_count,
        .state_count = state->shape.state_count,
        .light = *(const float *)mbs_run_batch_get_row(batch, MBS_RUN_LIGHT, row),
        .box_size = (float)mbs_soup_get_box_size(&file->info.setup.soup),
        .position = drop_z(mbs_run_batch_get_row(batch, MBS_RUN_POSITION, row), state),
        .velocity = drop_z(mbs_run_batch_get_row(batch, MBS_RUN_VELOCITY, row), state),
        .chemistry = state->shape.state_count > 0 ? mbs_run_batch_get_row(batch, MBS_RUN_CHEMISTRY, row) : nullptr,
        .closed = mbs_run_batch_get_row(batch, MBS_RUN_CLOSED, row),
        .edges = edges,
        .interaction_range = (float)file->info.setup.soup.range,
        .has_stimulus = file->info.setup.soup.light != 0,
        .edge_count = *(const uint64_t *)mbs_run_batch_get_row(batch, MBS_RUN_EDGE_COUNT, row),
    };
}

// The analyses rely on the invariants of mbs_frame.
static bool is_valid_frame(const mbs_frame *frame) {
    const size_t particle_count = frame->particle_count;
    bool valid = are_finite(frame->position, frame->dimension_count * particle_count) &&
                 are_finite(frame->velocity, frame->dimension_count * particle_count) &&
                 are_finite(frame->chemistry, frame->state_count * particle_count) && isfinite(frame->light) &&
                 are_flags(frame->closed, particle_count);
    uint64_t previous_key = 0;
    for (size_t i = 0; i < frame->edge_count; i++) {
        const mbs_edge edge = frame->edges[i];
        const uint64_t sort_key = (uint64_t)edge.target << 32 | edge.source;
        valid &= edge.source < particle_count && edge.target < particle_count && edge.source != edge.target &&
                 sort_key > previous_key;
        previous_key = sort_key;
    }
    return valid;
}

mbs_status mbs_run_file_read(mbs_run_file *file, int64_t first, int64_t count, mbs_frame_callback callback,
                             void *context, mbs_error *error) {
    if (first < 0 || count < 0 || count > file->info.frame_count - first) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "first=%" PRId64 ", count=%" PRId64 " is outside the %" PRId64 " frames of %s", first, count,
                        file->info.frame_count, file->path);
    }
    const int64_t oldest_index = file->info.state.frame - (file->info.frame_count - 1);
    for (int64_t next = first; next < first + count;) {
        const size_t row_count = MIN(file->batch.capacity, (size_t)(first + count - next));
        MBS_TRY(read_batch(file, next, row_count, error));
        const mbs_edge *edges = file->edges.items;
        for (size_t row = 0; row < row_count; row++, next++) {
            mbs_frame frame = get_frame(file, row, edges);
            if (frame.index != oldest_index + next || !is_valid_frame(&frame)) {
                char object[64];
                g_snprintf(object, sizeof object, "frame %" PRId64, oldest_index + next);
                return fail_damaged(file, object, error);
            }
            mbs_model_observe_frame(file->model, &file->info.setup.soup, file->info.state.rate, &frame,
                                    file->observables);
            MBS_TRY(callback(context, &frame, error));
            edges += frame.edge_count;
        }
    }
    return MBS_OK;
}
