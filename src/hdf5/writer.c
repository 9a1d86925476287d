#include "mbsoup/run_file.h"

#include "core/fail.h"
#include "core/list.h"
#include "hdf5/layout.h"
#include "io/ini_file.h"
#include "io/output.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

constexpr int EDGE_CHUNK_MIN = 64;
constexpr int EDGE_CHUNK_MAX = 1 << 17;

struct mbs_run_writer {
    mbs_output output;
    mbs_h5 h5;
    mbs_soup_config config;
    mbs_soup_layout layout;
    mbs_h5_series series[MBS_RUN_SERIES_COUNT], edge_series, box_series;
    mbs_arena arena;
    mbs_run_batch batch;
    float *boxes; // a batch's rows of box_series, or nullptr in a well
    mbs_list edges;
    size_t buffered_count; // frames in `batch`
    int64_t frame_count, last_index;
};

static void write_h5md(mbs_h5 *h5, const mbs_soup_config *config) {
    mbs_h5_write_attribute(h5, "/h5md", &(mbs_h5_array){"version", H5T_NATIVE_INT, 1, {2}}, (const int[]){1, 1});
    mbs_h5_write_text_attribute(h5, "/h5md/author", "name", "unknown");
    mbs_h5_write_text_attribute(h5, "/h5md/creator", "name", "mbsoup");
    mbs_h5_write_text_attribute(h5, "/h5md/creator", "version", MBS_VERSION);

    static const char boundaries[3][3][sizeof "periodic"] = {
        {"none", "none", "none"}, {"periodic", "periodic", "none"}, {"periodic", "periodic", "periodic"}};
    const mbs_h5_array boundary = {"boundary", mbs_h5_create_string_type(sizeof "periodic"), 1, {3}};
    mbs_h5_write_attribute(h5, MBS_RUN_SOUP "/box", &boundary,
                           boundaries[config->boundary == MBS_BOUNDARY_PERIODIC ? config->dimensions - 1 : 0]);
    H5Tclose(boundary.type);
    mbs_h5_write_attribute(h5, MBS_RUN_SOUP "/box", &(mbs_h5_array){"dimension", H5T_NATIVE_INT}, &(int){3});
}

// The INI text is what mbsoup reads back; the attributes are more convenient for other programs.
static void write_setup(mbs_h5 *h5, const mbs_setup *setup) {
    const mbs_h5_array format = mbs_run_describe_format();
    mbs_h5_write(h5, &format, &(int32_t){MBS_RUN_FORMAT});
    g_autofree char *text = mbs_ini_format(mbs_setup_params, setup);
    mbs_h5_write_text(h5, MBS_RUN_SETUP, text);
    mbs_h5_write_text(h5, MBS_RUN_NAME, setup->name);
    mbs_h5_write_text(h5, MBS_RUN_VERSION, MBS_VERSION);
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(mbs_setup_params, setup, i, &param); i++) {
        const char *field = (const char *)setup + param.offset;
        if (param.type == MBS_PARAM_INT || param.type == MBS_PARAM_REAL) {
            const hid_t type = param.type == MBS_PARAM_INT ? H5T_NATIVE_INT32 : H5T_NATIVE_DOUBLE;
            mbs_h5_write_attribute(h5, MBS_RUN_PARAMETERS, &(mbs_h5_array){param.key, type}, field);
        } else {
            char value[MBS_PARAM_TEXT_SIZE];
            mbs_param_format(&param, setup, value);
            mbs_h5_write_text_attribute(h5, MBS_RUN_PARAMETERS, param.key, value);
        }
    }
}

static void write_names(mbs_h5 *h5, const char *attribute, const char (*names)[MBS_NAME_SIZE], uint32_t count) {
    if (count > 0) {
        const mbs_h5_array array = {attribute, mbs_h5_create_string_type(MBS_NAME_SIZE), 1, {count}};
        mbs_h5_write_attribute(h5, MBS_RUN_SOUP, &array, names);
        H5Tclose(array.type);
    }
}

// H5MD gives every series its steps and times, which here are links to those of the positions.
static void link_time_axis(mbs_run_writer *writer, const char *group) {
    mbs_h5_create_link(&writer->h5, writer->series[MBS_RUN_STEP].array.path, group, "step");
    mbs_h5_create_link(&writer->h5, writer->series[MBS_RUN_TIME].array.path, group, "time");
}

static void create_box_series(mbs_run_writer *writer, float side) {
    const mbs_h5_array array = {MBS_RUN_SOUP "/box/edges/value", H5T_NATIVE_FLOAT, 3, {0, 3, 3}};
    writer->box_series = mbs_h5_series_create(&writer->h5, array, writer->batch.capacity);
    link_time_axis(writer, MBS_RUN_SOUP "/box/edges");
    writer->boxes = MBS_NEW(&writer->arena, float, 9 * writer->batch.capacity);
    for (size_t row = 0; row < writer->batch.capacity && writer->boxes != nullptr; row++) {
        float *edges = writer->boxes + 9 * row;
        edges[0] = edges[4] = edges[8] = side;
    }
}

static void create_series(mbs_run_writer *writer) {
    const uint32_t particles = (uint32_t)writer->config.particles;
    const size_t rows = writer->batch.capacity;
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        const mbs_h5_array array = mbs_run_describe_series(series, particles, writer->layout.shape.state_count);
        // Few chunks keep the file's index, and so the memory, small.
        const size_t chunk = array.rank == 1 && rows < 64 ? 64 * rows : rows;
        writer->series[series] = mbs_h5_series_create(&writer->h5, array, chunk);
    }
    writer->edge_series = mbs_h5_series_create(&writer->h5, mbs_run_describe_edges(),
                                               CLAMP(rows * particles, EDGE_CHUNK_MIN, EDGE_CHUNK_MAX));
    link_time_axis(writer, MBS_RUN_SOUP "/velocity");
    link_time_axis(writer, MBS_RUN_SOUP "/chemistry");
    link_time_axis(writer, MBS_RUN_SOUP "/closed");
    link_time_axis(writer, "/observables/light");
    if (writer->config.boundary == MBS_BOUNDARY_PERIODIC) {
        create_box_series(writer, (float)mbs_soup_get_box_size(&writer->config));
    }
}

static mbs_status get_status(const mbs_run_writer *writer, mbs_error *error) {
    if (writer->arena.failed || writer->edges.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    return writer->h5.failed_path == nullptr
               ? MBS_OK
               : mbs_output_report_errno(writer->output.path, writer->h5.error_number, error);
}

static mbs_status init_writer(mbs_run_writer *writer, const char *path, const mbs_setup *setup, mbs_error *error) {
    MBS_TRY(mbs_setup_check(setup, error));
    MBS_TRY(mbs_soup_get_layout(&setup->soup, &writer->layout, error));
    MBS_TRY(mbs_output_open(path, &writer->output, error));
    if (writer->output.temporary == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is not a regular file", path);
    }
    writer->config = setup->soup;
    writer->h5 = mbs_h5_open(writer->output.temporary, true);
    writer->batch = mbs_run_batch_allocate(&writer->arena, (uint32_t)setup->soup.particles,
                                           writer->layout.shape.state_count, (int64_t)setup->soup.frames + 1);
    write_h5md(&writer->h5, &setup->soup);
    write_setup(&writer->h5, setup);
    create_series(writer);
    const mbs_soup_layout *layout = &writer->layout;
    write_names(&writer->h5, "state_names", layout->state_names, layout->shape.state_count);
    write_names(&writer->h5, "constant_names", layout->constant_names, layout->shape.constant_count);
    write_names(&writer->h5, "species_names", layout->species_names, layout->species_count);
    return get_status(writer, error);
}

mbs_status mbs_run_writer_create(const char *path, const mbs_setup *setup, mbs_run_writer **writer, mbs_error *error) {
    MBS_H5_LOCK();
    *writer = g_new0(mbs_run_writer, 1);
    const mbs_status status = init_writer(*writer, path, setup, error);
    if (status != MBS_OK) {
        g_clear_pointer(writer, mbs_run_writer_destroy);
    }
    return status;
}

static void flush_batch(mbs_run_writer *writer) {
    MBS_H5_LOCK();
    for (mbs_run_series series = 0; series < MBS_RUN_SERIES_COUNT; series++) {
        mbs_h5_series_append(&writer->h5, &writer->series[series], writer->buffered_count, writer->batch.rows[series]);
    }
    mbs_h5_series_append(&writer->h5, &writer->box_series, writer->boxes != nullptr ? writer->buffered_count : 0,
                         writer->boxes);
    mbs_h5_series_append(&writer->h5, &writer->edge_series, writer->edges.count, writer->edges.items);
    writer->buffered_count = 0;
    writer->edges.count = 0;
}

static void buffer_row(const mbs_run_writer *writer, mbs_run_series series, const void *values) {
    memcpy(mbs_run_batch_get_row(&writer->batch, series, writer->buffered_count), values,
           writer->batch.row_bytes[series]);
}

// In a plane, the third coordinate keeps the zero that it was allocated with.
static void buffer_vectors(const mbs_run_writer *writer, mbs_run_series series, const float *vectors) {
    const size_t dimension_count = writer->layout.shape.dimension_count;
    float *xyz = mbs_run_batch_get_row(&writer->batch, series, writer->buffered_count);
    for (size_t i = 0; i < (size_t)writer->config.particles; i++) {
        for (size_t axis = 0; axis < dimension_count; axis++) {
            xyz[3 * i + axis] = vectors[dimension_count * i + axis];
        }
    }
}

mbs_status mbs_run_writer_append(void *context, const mbs_frame *frame, mbs_error *error) {
    mbs_run_writer *writer = context;
    if (frame->particle_count != (uint32_t)writer->config.particles ||
        frame->dimension_count != writer->layout.shape.dimension_count ||
        frame->state_count != writer->layout.shape.state_count || frame->velocity == nullptr ||
        frame->closed == nullptr || (writer->frame_count > 0 && frame->index != writer->last_index + 1)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "frame %" PRId64 " is not the next frame of a soup with soup.particles=%d", frame->index,
                        writer->config.particles);
    }
    buffer_row(writer, MBS_RUN_STEP, &frame->index);
    buffer_row(writer, MBS_RUN_TIME, &(double){(double)frame->index * writer->config.frame});
    buffer_vectors(writer, MBS_RUN_POSITION, frame->position);
    buffer_vectors(writer, MBS_RUN_VELOCITY, frame->velocity);
    if (frame->state_count > 0) {
        buffer_row(writer, MBS_RUN_CHEMISTRY, frame->chemistry);
    }
    buffer_row(writer, MBS_RUN_CLOSED, frame->closed);
    buffer_row(writer, MBS_RUN_LIGHT, &frame->light);
    buffer_row(writer, MBS_RUN_FIRST_EDGE, &(uint64_t){writer->edge_series.array.shape[0] + writer->edges.count});
    buffer_row(writer, MBS_RUN_EDGE_COUNT, &(uint64_t){frame->edge_count});
    if (frame->edge_count > 0 && mbs_list_reserve(&writer->edges, frame->edge_count, sizeof(mbs_edge))) {
        memcpy((mbs_edge *)writer->edges.items + writer->edges.count, frame->edges,
               frame->edge_count * sizeof(mbs_edge));
        writer->edges.count += frame->edge_count;
    }
    writer->frame_count++;
    writer->last_index = frame->index;
    if (++writer->buffered_count == writer->batch.capacity) {
        flush_batch(writer);
    }
    return get_status(writer, error);
}

mbs_status mbs_run_writer_finish(mbs_run_writer *writer, const mbs_soup_state *state, const uint8_t *roles,
                                 mbs_error *error) {
    if (memcmp(&state->shape, &writer->layout.shape, sizeof state->shape) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "state does not have the shape of the setup's model");
    }
    if (state->particle_count != (uint32_t)writer->config.particles ||
        (writer->frame_count > 0 && state->frame != writer->last_index)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "state has %u particles at frame %" PRId64 "; expected %d particles at frame %" PRId64,
                        state->particle_count, state->frame, writer->config.particles, writer->last_index);
    }
    MBS_H5_LOCK();
    flush_batch(writer);
    mbs_soup_state shallow_copy = *state;
    mbs_run_transfer_state(&writer->h5, &shallow_copy, true);
    if (roles != nullptr) {
        const mbs_h5_array array = mbs_run_describe_roles(state->particle_count);
        mbs_h5_write(&writer->h5, &array, roles);
    }
    mbs_h5_close(&writer->h5);
    return mbs_output_finish(&writer->output, get_status(writer, error), error);
}

void mbs_run_writer_destroy(mbs_run_writer *writer) {
    if (writer == nullptr) {
        return;
    }
    MBS_H5_LOCK();
    mbs_h5_close(&writer->h5);
    mbs_output_discard(&writer->output);
    mbs_arena_free(&writer->arena);
    free(writer->edges.items);
    g_free(writer);
}
