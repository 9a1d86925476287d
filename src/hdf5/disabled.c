// Replaces h5.c, layout.c, reader.c and writer.c in a build with MBSOUP_HDF5=OFF.
#include "core/fail.h"
#include "hdf5/backend.h"
#include "hdf5/h5md.h"
#include "mbsoup/run_file.h"

mbs_status mbs_hdf5_check_available(mbs_error *error) {
    return MBS_FAIL(error, MBS_FAILURE,
                    "run files are unavailable, because mbsoup was built without HDF5; configure "
                    "with -DMBSOUP_HDF5=ON");
}

bool mbs_is_foreign_hdf5(const char *) {
    return false;
}

mbs_status mbs_h5md_read(mbs_track_rows *, mbs_error *error) {
    return mbs_hdf5_check_available(error);
}

void mbs_hdf5_disable_exit_handler(void) {}

size_t mbs_run_get_frame_bytes(uint32_t, uint32_t) {
    return 0;
}

mbs_status mbs_run_writer_create(const char *, const mbs_setup *, mbs_run_writer **writer, mbs_error *error) {
    *writer = nullptr;
    return mbs_hdf5_check_available(error);
}

mbs_status mbs_run_writer_append(void *, const mbs_frame *, mbs_error *error) {
    return mbs_hdf5_check_available(error);
}

mbs_status mbs_run_writer_finish(mbs_run_writer *, const mbs_soup_state *, const uint8_t *, mbs_error *error) {
    return mbs_hdf5_check_available(error);
}

void mbs_run_writer_destroy(mbs_run_writer *) {}

mbs_status mbs_run_file_open(const char *, mbs_run_file **file, mbs_error *error) {
    *file = nullptr;
    return mbs_hdf5_check_available(error);
}

void mbs_run_file_close(mbs_run_file *) {}

const mbs_run_info *mbs_run_file_get_info(const mbs_run_file *) {
    return nullptr;
}

mbs_status mbs_run_file_read(mbs_run_file *, int64_t, int64_t, mbs_frame_callback, void *, mbs_error *error) {
    return mbs_hdf5_check_available(error);
}
