// Reads the `particles` group of H5MD 1.0 and 1.1, a frame at a time: https://www.nongnu.org/h5md/h5md.html
#include "hdf5/h5md.h"

#include "core/arena.h"
#include "core/fail.h"
#include "hdf5/layout.h"

#include <math.h>
#include <string.h>

// A time-dependent element (NAME/value, whose first axis is time) or a constant one (NAME).
typedef struct h5md_element {
    hid_t dataset; // negative if absent
    bool is_time_dependent;
    hsize_t frame_count;
    int rank;         // of one frame
    hsize_t shape[2]; // of one frame; unused axes are 1
} h5md_element;

// mbs_h5_close closes the dataset.
static h5md_element open_element(hid_t group, const char *name) {
    g_autofree char *value_path = g_strconcat(name, "/value", nullptr);
    // Other writers put many frames in one compressed chunk.
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 10007, 1 << 28, 1);
    h5md_element element = {.dataset = H5Dopen2(group, value_path, access), .frame_count = 1, .shape = {1, 1}};
    element.is_time_dependent = element.dataset >= 0;
    if (!element.is_time_dependent) {
        element.dataset = H5Dopen2(group, name, access);
    }
    H5Pclose(access);
    const hid_t space = H5Dget_space(element.dataset);
    hsize_t shape[H5S_MAX_RANK] = {};
    element.rank = H5Sget_simple_extent_dims(space, shape, nullptr) - element.is_time_dependent;
    H5Sclose(space);
    element.frame_count = element.is_time_dependent ? shape[0] : 1;
    for (int axis = 0; axis < MIN(element.rank, 2); axis++) {
        element.shape[axis] = shape[element.is_time_dependent + axis];
    }
    return element;
}

// Reads one frame, of rank 1 or 2.
static bool read_element(const h5md_element *element, hsize_t frame, double *values) {
    const hsize_t start[3] = {frame}, count[3] = {1, element->shape[0], element->shape[1]};
    const hid_t file_space = H5Dget_space(element->dataset);
    const hid_t memory_space =
        H5Screate_simple(element->rank + element->is_time_dependent, count + !element->is_time_dependent, nullptr);
    const bool is_read =
        (!element->is_time_dependent ||
         H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start, nullptr, count, nullptr) >= 0) &&
        H5Dread(element->dataset, H5T_NATIVE_DOUBLE, memory_space, file_space, H5P_DEFAULT, values) >= 0;
    H5Sclose(memory_space);
    H5Sclose(file_space);
    return is_read;
}

// The attribute `boundary` has one string per axis, of fixed or variable length.
static void read_boundary(hid_t group, size_t dimension_count, bool is_periodic[3]) {
    const hid_t attribute = H5Aopen_by_name(group, "box", "boundary", H5P_DEFAULT, H5P_DEFAULT);
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    const bool is_variable = H5Tis_variable_str(type) > 0;
    const size_t size = H5Tget_size(type);
    char *pointers[3] = {};
    char text[3 * 256] = {};
    if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == (hssize_t)dimension_count &&
        size <= 256 && H5Aread(attribute, type, is_variable ? (void *)pointers : text) >= 0) {
        for (size_t axis = 0; axis < dimension_count; axis++) {
            const char *value = is_variable ? pointers[axis] : text + axis * size;
            is_periodic[axis] = value != nullptr && value[0] == 'p';
            H5free_memory(pointers[axis]);
        }
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Aclose(attribute);
}

// Returns the id that marks an unused slot, or NaN.
static double read_id_fill_value(const h5md_element *id) {
    double fill_value = NAN;
    const hid_t properties = H5Dget_create_plist(id->dataset);
    H5D_fill_value_t kind = H5D_FILL_VALUE_UNDEFINED;
    if (H5Pfill_value_defined(properties, &kind) >= 0 && kind == H5D_FILL_VALUE_USER_DEFINED) {
        H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, &fill_value);
    }
    H5Pclose(properties);
    return fill_value;
}

typedef struct group_reader {
    mbs_track_rows *rows;
    const char *prefix; // of particle names
    h5md_element position, image, id, edges;
    bool is_periodic[3];
    bool records_box;
    double id_fill_value;
    double *steps, *positions, *images, *ids;
    double *named_ids; // the id for which each slot's entry of `particles` was looked up
    uint32_t *particles;
} group_reader;

static bool is_readable(const h5md_element *element, const h5md_element *position) {
    return element->rank >= 1 && element->rank <= 2 &&
           (!element->is_time_dependent || element->frame_count >= position->frame_count);
}

static mbs_status read_frame(const group_reader *reader, hsize_t frame, mbs_error *error) {
    const size_t dimension_count = (size_t)reader->position.shape[1];
    double stored_edges[9] = {};
    if (!read_element(&reader->position, frame, reader->positions) ||
        (reader->image.rank > 0 && !read_element(&reader->image, frame, reader->images)) ||
        (reader->id.rank > 0 && !read_element(&reader->id, frame, reader->ids)) ||
        (reader->edges.rank > 0 && !read_element(&reader->edges, frame, stored_edges))) {
        return MBS_TRACK_FAIL(reader->rows, 0, error,
                              "cannot read H5MD frame %zu: it is damaged, or needs an HDF5 filter plugin",
                              (size_t)frame);
    }
    double edges[9] = {};
    for (size_t i = 0; i < dimension_count; i++) {
        for (size_t j = 0; j < dimension_count; j++) {
            edges[3 * i + j] = reader->edges.rank == 2 ? stored_edges[i * dimension_count + j]
                               : i == j                ? stored_edges[i]
                                                       : 0;
        }
    }
    if (reader->records_box) {
        mbs_track_rows_append_box(reader->rows, reader->steps[frame], edges, reader->is_periodic);
    }
    for (size_t slot = 0; slot < reader->position.shape[0]; slot++) {
        const double id = reader->id.rank > 0 ? reader->ids[slot] : (double)slot;
        if (id == reader->id_fill_value) {
            continue;
        }
        if (frame == 0 || id != reader->named_ids[slot] || reader->particles[slot] == 0) {
            g_autofree char *name = g_strdup_printf("%s%.0f", reader->prefix, id);
            reader->particles[slot] = mbs_track_rows_intern_name(reader->rows, name);
            reader->named_ids[slot] = id;
        }
        mbs_track_row row = {.time = reader->steps[frame], .particle = reader->particles[slot]};
        for (size_t axis = 0; axis < dimension_count; axis++) {
            row.position[axis] += reader->positions[slot * dimension_count + axis];
            for (size_t i = 0; i < dimension_count && reader->is_periodic[axis]; i++) {
                row.position[i] += reader->images[slot * dimension_count + axis] * edges[3 * axis + i];
            }
        }
        MBS_TRY(mbs_track_rows_append(reader->rows, row, nullptr, error));
    }
    return MBS_OK;
}

// `step` may be a scalar increment. Unless it is an increasing array, frames are numbered in order.
static void read_steps(hid_t group, hsize_t frame_count, double *steps) {
    const h5md_element step = open_element(group, "position/step");
    bool is_increasing =
        step.rank == 1 && step.shape[0] == frame_count && read_element(&step, 0, steps) && isfinite(steps[0]);
    for (size_t i = 1; i < frame_count && is_increasing; i++) {
        is_increasing = steps[i] > steps[i - 1];
    }
    for (size_t i = 0; i < frame_count && !is_increasing; i++) {
        steps[i] = (double)i;
    }
}

static mbs_status open_elements(group_reader *reader, hid_t group, mbs_error *error) {
    const h5md_element *position = &reader->position;
    reader->position = open_element(group, "position");
    reader->image = open_element(group, "image");
    reader->id = open_element(group, "id");
    reader->edges = open_element(group, "box/edges");
    const hsize_t count = position->shape[0], dimension_count = position->shape[1];
    if (position->rank != 2 || dimension_count < 2 || dimension_count > 3 || position->frame_count == 0 ||
        (double)position->frame_count * (double)MAX(count, 1) * (double)dimension_count > MBS_TRACKS_MAX_VALUES) {
        return MBS_TRACK_FAIL(reader->rows, 0, error,
                              "H5MD positions must have the shape [frames][particles][2 or 3], and 1 to %d numbers",
                              MBS_TRACKS_MAX_VALUES);
    }
    read_boundary(group, (size_t)dimension_count, reader->is_periodic);
    if (!reader->is_periodic[0] && !reader->is_periodic[1] && !reader->is_periodic[2]) {
        reader->edges.rank = reader->image.rank = 0;
    }
    const h5md_element *edges = &reader->edges, *image = &reader->image, *id = &reader->id;
    const char *invalid =
        edges->rank > 0 && !(is_readable(edges, position) && edges->shape[0] == dimension_count &&
                             (edges->rank == 1 || edges->shape[1] == dimension_count))
            ? "box/edges"
        : image->rank > 0 &&
                !(is_readable(image, position) && image->shape[0] == count && image->shape[1] == dimension_count)
            ? "image"
        : id->rank > 0 && !(is_readable(id, position) && id->shape[0] == count && id->shape[1] == 1) ? "id"
                                                                                                     : nullptr;
    if (invalid != nullptr) {
        return MBS_TRACK_FAIL(reader->rows, 0, error, "the shape of the H5MD element '%s' does not match 'position'",
                              invalid);
    }
    reader->id_fill_value = id->rank > 0 ? read_id_fill_value(id) : NAN;
    return MBS_OK;
}

static mbs_status read_group(mbs_track_rows *rows, hid_t group, const char *prefix, mbs_error *error) {
    group_reader reader = {.rows = rows, .prefix = prefix, .records_box = rows->boxes->len == 0};
    MBS_TRY(open_elements(&reader, group, error));
    const size_t count = (size_t)reader.position.shape[0], frame_count = (size_t)reader.position.frame_count;
    MBS_AUTO_ARENA arena = {};
    reader.steps = MBS_NEW(&arena, double, frame_count);
    reader.positions = MBS_NEW(&arena, double, 3 * count);
    reader.images = MBS_NEW(&arena, double, 3 * count);
    reader.ids = MBS_NEW(&arena, double, count);
    reader.named_ids = MBS_NEW(&arena, double, count);
    reader.particles = MBS_NEW(&arena, uint32_t, count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    rows->is_unwrapped = reader.image.rank > 0 && (reader.records_box || rows->is_unwrapped);
    read_steps(group, frame_count, reader.steps);
    for (size_t frame = 0; frame < frame_count; frame++) {
        MBS_TRY(read_frame(&reader, frame, error));
    }
    return MBS_OK;
}

static herr_t collect_group(hid_t particles, const char *name, const H5L_info_t *, void *names) {
    g_autofree char *path = g_strconcat(name, "/position", nullptr);
    if (g_utf8_validate(name, -1, nullptr) && H5Lexists(particles, path, H5P_DEFAULT) > 0) {
        g_ptr_array_add(names, g_strdup(name));
    }
    return 0;
}

static mbs_status reject_other_format(const mbs_h5 *h5, const char *path, mbs_error *error) {
    static const char *const formats[][3] = {
        {"track_occupancy", "a SLEAP analysis file", "export it with 'sleap-convert --format analysis.csv'"},
        {"pred_points", "a SLEAP project", "export it with 'sleap-convert --format analysis.csv'"},
        {"df_with_missing", "a DeepLabCut file", "convert it with deeplabcut.analyze_videos_converth5_to_csv"},
        {"tracks/table", "a DeepLabCut file", "convert it with deeplabcut.analyze_videos_converth5_to_csv"},
        {"DataSetInfo", "an Imaris file", "export the statistic Position as CSV"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (mbs_h5_has_link(h5, formats[i][0])) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is %s in HDF5, which mbsoup does not read; %s", path,
                            formats[i][1], formats[i][2]);
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT,
                    "%s is HDF5, but mbsoup did not write it, and it has no H5MD particles/*/position; save the tracks "
                    "as CSV (from pandas, trackpy or DeepLabCut: pandas.read_hdf(FILE).to_csv)",
                    path);
}

static mbs_status read_groups(const mbs_h5 *h5, mbs_track_rows *rows, mbs_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const hid_t particles = H5Gopen2(h5->file, "particles", H5P_DEFAULT);
    // Groups may overlap, so one that has every particle is read alone.
    collect_group(particles, "all", nullptr, names);
    if (names->len == 0) {
        H5Literate(particles, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_group, names);
    }
    if (names->len == 0) {
        return reject_other_format(h5, rows->path, error);
    }
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *prefix = names->len > 1 ? g_strconcat(name, ".", nullptr) : g_strdup("");
        g_string_append_printf(rows->notes, "Reading the H5MD group particles/%s.\n", name);
        MBS_TRY(read_group(rows, H5Gopen2(particles, name, H5P_DEFAULT), prefix, error));
    }
    return MBS_OK;
}

mbs_status mbs_h5md_read(mbs_track_rows *rows, mbs_error *error) {
    MBS_H5_LOCK();
    [[gnu::cleanup(mbs_h5_close)]] mbs_h5 h5 = mbs_h5_open(rows->path, false);
    return h5.failed_path == nullptr ? read_groups(&h5, rows, error)
                                     : MBS_TRACK_FAIL(rows, 0, error, "the HDF5 file is truncated or damaged");
}

bool mbs_is_foreign_hdf5(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return false;
    }
    MBS_H5_LOCK();
    [[gnu::cleanup(mbs_h5_close)]] mbs_h5 h5 = mbs_h5_open(path, false);
    return h5.failed_path == nullptr && !mbs_h5_has_link(&h5, mbs_run_describe_format().path);
}
