// A thin wrapper of HDF5, private to this layer. The first failure is recorded, so callers check
// once.
#pragma once

#include <glib.h>
#include <hdf5.h>

// HDF5 may be built without thread safety, so every use of it holds this lock until its scope ends.
#define MBS_H5_LOCK() [[maybe_unused]] g_autoptr(GRecMutexLocker) h5_locker = mbs_h5_lock()
GRecMutexLocker *mbs_h5_lock(void);

typedef struct mbs_h5 {
    hid_t file;
    const char *failed_path; // the first object that could not be read or written, or nullptr
    int error_number;        // errno at that failure
} mbs_h5;

// An array of rank 0 (a scalar) to 3.
typedef struct mbs_h5_array {
    const char *path;
    hid_t type;
    int rank;
    hsize_t shape[3];
} mbs_h5_array;

// Creates a file for writing, or opens an existing one for reading.
mbs_h5 mbs_h5_open(const char *path, bool create);

// Closes the file and every object open in it. Idempotent.
void mbs_h5_close(mbs_h5 *h5);

size_t mbs_h5_get_row_bytes(const mbs_h5_array *array);

bool mbs_h5_has_link(const mbs_h5 *h5, const char *path);

// Whether the lookup of `path` fails, as it does if its parent is damaged or missing.
bool mbs_h5_is_link_damaged(const mbs_h5 *h5, const char *path);

// Writing creates any missing groups.
void mbs_h5_write(mbs_h5 *h5, const mbs_h5_array *array, const void *values);
void mbs_h5_write_text(mbs_h5 *h5, const char *path, const char *text);
void mbs_h5_create_link(mbs_h5 *h5, const char *target, const char *group, const char *name);

// `array->path` is the attribute's name.
void mbs_h5_write_attribute(mbs_h5 *h5, const char *group, const mbs_h5_array *array, const void *values);
void mbs_h5_write_text_attribute(mbs_h5 *h5, const char *group, const char *name, const char *text);

// A string type of `size` bytes, including the terminator. Close it with H5Tclose.
hid_t mbs_h5_create_string_type(size_t size);

// Fails unless the stored shape is the array's.
void mbs_h5_read(mbs_h5 *h5, const mbs_h5_array *array, void *values);

// Returns an empty string on failure. Free with g_free.
char *mbs_h5_read_text(mbs_h5 *h5, const char *path);

// An array that grows by rows; `array.shape[0]` counts them.
typedef struct mbs_h5_series {
    mbs_h5_array array;
    hid_t dataset;
} mbs_h5_series;

mbs_h5_series mbs_h5_series_create(mbs_h5 *h5, mbs_h5_array array, hsize_t chunk_rows);
void mbs_h5_series_append(mbs_h5 *h5, mbs_h5_series *series, hsize_t row_count, const void *values);

// Fails unless the stored rows have the array's shape.
mbs_h5_series mbs_h5_series_open(mbs_h5 *h5, mbs_h5_array array);
void mbs_h5_series_read(mbs_h5 *h5, const mbs_h5_series *series, hsize_t first_row, hsize_t row_count, void *values);
