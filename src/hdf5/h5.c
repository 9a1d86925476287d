#include "hdf5/h5.h"

#include "hdf5/backend.h"

#include <errno.h>
#include <glib.h>
#include <string.h>

constexpr int MAX_TEXT_BYTES = 1 << 20;
constexpr int INDEX_CACHE_BYTES = 1 << 17;
constexpr size_t MAX_COMPACT_BYTES = 60'000; // an object header holds at most 64 KiB
constexpr size_t CHUNK_BYTES = 1 << 20;

mbs_status mbs_hdf5_check_available(mbs_error *) {
    return MBS_OK;
}

void mbs_hdf5_disable_exit_handler(void) {
    H5dont_atexit();
}

GRecMutexLocker *mbs_h5_lock(void) {
    static GRecMutex mutex;
    return g_rec_mutex_locker_new(&mutex);
}

static hid_t check_result(mbs_h5 *h5, const char *path, hid_t result) {
    if (result < 0 && h5->failed_path == nullptr) {
        h5->failed_path = path;
        h5->error_number = errno != 0 ? errno : EIO;
    }
    return result;
}

// Without timestamps, the same run gives the same bytes.
static hid_t create_untimed_list(hid_t list_class) {
    const hid_t list = H5Pcreate(list_class);
    H5Pset_obj_track_times(list, false);
    return list;
}

mbs_h5 mbs_h5_open(const char *path, bool create) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    // A partly transferred chunk stays cached, so that its checksum is computed once.
    H5Pset_cache(access, 0, 1, CHUNK_BYTES, 1);
    // By default the chunk index's cache grows with the file, by megabytes per gigabyte.
    H5AC_cache_config_t cache_config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(access, &cache_config);
    cache_config.initial_size = cache_config.min_size = cache_config.max_size = INDEX_CACHE_BYTES;
    H5Pset_mdc_config(access, &cache_config);
    // A completed file is never modified, and many cluster file systems do not support locks.
    H5Pset_file_locking(access, false, true);
    // The format of HDF5 1.10 has checksums on all metadata, and is the same in later libraries.
    if (create) {
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    }
    const hid_t creation = create_untimed_list(H5P_FILE_CREATE);
    mbs_h5 h5 = {};
    h5.file = check_result(
        &h5, "/", create ? H5Fcreate(path, H5F_ACC_TRUNC, creation, access) : H5Fopen(path, H5F_ACC_RDONLY, access));
    H5Pclose(creation);
    H5Pclose(access);
    return h5;
}

void mbs_h5_close(mbs_h5 *h5) {
    if (h5->file > 0) {
        check_result(h5, "/", H5Fclose(h5->file));
    }
    h5->file = H5I_INVALID_HID;
}

size_t mbs_h5_get_row_bytes(const mbs_h5_array *array) {
    size_t bytes = H5Tget_size(array->type);
    for (int axis = 1; axis < array->rank; axis++) {
        bytes *= (size_t)array->shape[axis];
    }
    return bytes;
}

bool mbs_h5_has_link(const mbs_h5 *h5, const char *path) {
    return H5Lexists(h5->file, path, H5P_DEFAULT) > 0;
}

bool mbs_h5_is_link_damaged(const mbs_h5 *h5, const char *path) {
    return H5Lexists(h5->file, path, H5P_DEFAULT) < 0;
}

// Creates the group `path` and its parents. Implicit creation would give them timestamps.
static void ensure_group(const mbs_h5 *h5, const char *path) {
    if (strcmp(path, "/") != 0 && !mbs_h5_has_link(h5, path)) {
        g_autofree char *parent = g_path_get_dirname(path);
        ensure_group(h5, parent);
        const hid_t options = create_untimed_list(H5P_GROUP_CREATE);
        H5Gclose(H5Gcreate2(h5->file, path, H5P_DEFAULT, options, H5P_DEFAULT));
        H5Pclose(options);
    }
}

// Every value is under a checksum: a chunk's, or for a small array its object header's.
static void select_layout(hid_t options, const mbs_h5_array *array, hsize_t chunk_rows) {
    const size_t row_bytes = mbs_h5_get_row_bytes(array);
    const size_t row_count = array->rank > 0 ? array->shape[0] : 1;
    if (chunk_rows == 0 && row_count * row_bytes <= MAX_COMPACT_BYTES) {
        H5Pset_layout(options, H5D_COMPACT);
    } else if (array->rank > 0) {
        const size_t chunk_count = row_count * row_bytes / CHUNK_BYTES + 1;
        const hsize_t rows = chunk_rows > 0 ? chunk_rows : (row_count + chunk_count - 1) / chunk_count;
        H5Pset_chunk(options, array->rank, (const hsize_t[]){rows, array->shape[1], array->shape[2]});
        H5Pset_fletcher32(options);
    }
}

static hid_t create_dataset(mbs_h5 *h5, const mbs_h5_array *array, hsize_t chunk_rows) {
    const hsize_t max_shape[] = {H5S_UNLIMITED, array->shape[1], array->shape[2]};
    const hid_t space = H5Screate_simple(array->rank, array->shape, chunk_rows > 0 ? max_shape : nullptr);
    g_autofree char *parent = g_path_get_dirname(array->path);
    ensure_group(h5, parent);
    const hid_t options = create_untimed_list(H5P_DATASET_CREATE);
    H5Pset_fill_time(options, H5D_FILL_TIME_NEVER);
    select_layout(options, array, chunk_rows);
    const hid_t dataset = check_result(
        h5, array->path, H5Dcreate2(h5->file, array->path, array->type, space, H5P_DEFAULT, options, H5P_DEFAULT));
    H5Pclose(options);
    H5Sclose(space);
    return dataset;
}

void mbs_h5_write(mbs_h5 *h5, const mbs_h5_array *array, const void *values) {
    const hid_t dataset = create_dataset(h5, array, 0);
    check_result(h5, array->path, H5Dwrite(dataset, array->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    check_result(h5, array->path, H5Dclose(dataset));
}

hid_t mbs_h5_create_string_type(size_t size) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    return type;
}

void mbs_h5_write_text(mbs_h5 *h5, const char *path, const char *text) {
    const mbs_h5_array array = {path, mbs_h5_create_string_type(strlen(text) + 1)};
    mbs_h5_write(h5, &array, text);
    H5Tclose(array.type);
}

void mbs_h5_create_link(mbs_h5 *h5, const char *target, const char *group, const char *name) {
    g_autofree char *path = g_strjoin("/", group, name, nullptr);
    check_result(h5, group, H5Lcreate_hard(h5->file, target, h5->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

void mbs_h5_write_attribute(mbs_h5 *h5, const char *group, const mbs_h5_array *array, const void *values) {
    ensure_group(h5, group);
    const hid_t owner = H5Gopen2(h5->file, group, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(array->rank, array->shape, nullptr);
    const hid_t attribute = H5Acreate2(owner, array->path, array->type, space, H5P_DEFAULT, H5P_DEFAULT);
    check_result(h5, group, H5Awrite(attribute, array->type, values));
    H5Aclose(attribute);
    H5Sclose(space);
    H5Gclose(owner);
}

void mbs_h5_write_text_attribute(mbs_h5 *h5, const char *group, const char *name, const char *text) {
    const mbs_h5_array array = {name, mbs_h5_create_string_type(strlen(text) + 1)};
    mbs_h5_write_attribute(h5, group, &array, text);
    H5Tclose(array.type);
}

mbs_h5_series mbs_h5_series_open(mbs_h5 *h5, mbs_h5_array array) {
    mbs_h5_series series = {array, H5Dopen2(h5->file, array.path, H5P_DEFAULT)};
    const hid_t space = H5Dget_space(series.dataset);
    hsize_t shape[3] = {};
    const bool shape_matches = H5Sget_simple_extent_ndims(space) == array.rank &&
                               H5Sget_simple_extent_dims(space, shape, nullptr) >= 0 && shape[1] == array.shape[1] &&
                               shape[2] == array.shape[2];
    H5Sclose(space);
    check_result(h5, array.path, shape_matches ? 0 : -1);
    series.array.shape[0] = shape[0];
    return series;
}

// By default, HDF5 clamps a stored value that the requested type cannot hold, and reads NaN as 0.
static H5T_conv_ret_t reject_lossy_conversion(H5T_conv_except_t exception, hid_t, hid_t, void *, void *, void *) {
    return exception == H5T_CONV_EXCEPT_PRECISION ? H5T_CONV_UNHANDLED : H5T_CONV_ABORT;
}

static herr_t read_values(const mbs_h5_series *series, hid_t memory_space, hid_t file_space, void *values) {
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_type_conv_cb(transfer, reject_lossy_conversion, nullptr);
    const herr_t result = H5Dread(series->dataset, series->array.type, memory_space, file_space, transfer, values);
    H5Pclose(transfer);
    return result;
}

void mbs_h5_read(mbs_h5 *h5, const mbs_h5_array *array, void *values) {
    const mbs_h5_series stored = mbs_h5_series_open(h5, *array);
    const bool shape_matches = h5->failed_path == nullptr && stored.array.shape[0] == array->shape[0];
    check_result(h5, array->path, shape_matches ? read_values(&stored, H5S_ALL, H5S_ALL, values) : -1);
    H5Dclose(stored.dataset);
}

char *mbs_h5_read_text(mbs_h5 *h5, const char *path) {
    const hid_t dataset = H5Dopen2(h5->file, path, H5P_DEFAULT);
    const hid_t stored = H5Dget_type(dataset);
    const size_t size = H5Tget_size(stored);
    H5Tclose(stored);
    H5Dclose(dataset);
    if (check_result(h5, path, size > 0 && size <= MAX_TEXT_BYTES ? 0 : -1) < 0) {
        return g_strdup("");
    }
    char *text = g_malloc0(size + 1);
    const mbs_h5_array array = {path, mbs_h5_create_string_type(size + 1)};
    mbs_h5_read(h5, &array, text);
    H5Tclose(array.type);
    return text;
}

mbs_h5_series mbs_h5_series_create(mbs_h5 *h5, mbs_h5_array array, hsize_t chunk_rows) {
    array.shape[0] = 0;
    return (mbs_h5_series){array, create_dataset(h5, &array, chunk_rows)};
}

// Writes rows from `source`, or reads them into `destination` if `source` is null.
static void transfer_rows(mbs_h5 *h5, const mbs_h5_series *series, hsize_t first_row, hsize_t row_count,
                          const void *source, void *destination) {
    const mbs_h5_array *array = &series->array;
    if (row_count == 0 || h5->failed_path != nullptr) {
        return;
    }
    const hsize_t start[] = {first_row, 0, 0};
    const hsize_t shape[] = {row_count, array->shape[1], array->shape[2]};
    const hid_t memory_space = H5Screate_simple(array->rank, shape, nullptr);
    const hid_t file_space = H5Dget_space(series->dataset);
    H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start, nullptr, shape, nullptr);
    check_result(h5, array->path,
                 source != nullptr
                     ? H5Dwrite(series->dataset, array->type, memory_space, file_space, H5P_DEFAULT, source)
                     : read_values(series, memory_space, file_space, destination));
    H5Sclose(memory_space);
    H5Sclose(file_space);
}

void mbs_h5_series_append(mbs_h5 *h5, mbs_h5_series *series, hsize_t row_count, const void *values) {
    mbs_h5_array *array = &series->array;
    if (row_count > 0 && h5->failed_path == nullptr) {
        array->shape[0] += row_count;
        check_result(h5, array->path, H5Dset_extent(series->dataset, array->shape));
        transfer_rows(h5, series, array->shape[0] - row_count, row_count, values, nullptr);
    }
}

void mbs_h5_series_read(mbs_h5 *h5, const mbs_h5_series *series, hsize_t first_row, hsize_t row_count, void *values) {
    transfer_rows(h5, series, first_row, row_count, nullptr, values);
}
