// Recognises an HDF5 file without the HDF5 library.
#pragma once

// Returns an errno, or 0 with `is_hdf5` set.
int mbs_hdf5_read_signature(const char *path, bool *is_hdf5);
