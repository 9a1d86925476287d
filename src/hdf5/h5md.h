// Other programs' HDF5 files. disabled.c implements this header in a build with MBSOUP_HDF5=OFF.
#pragma once

#include "io/tracks/rows.h"

// Whether `path` is an intact HDF5 file that is not a run file.
bool mbs_is_foreign_hdf5(const char *path);

// Reads H5MD positions, or names a format that is not supported.
mbs_track_reader mbs_h5md_read;
