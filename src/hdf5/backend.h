// What later layers need to know of HDF5, without its types. disabled.c implements this header and
// the reader and writer of mbsoup/run_file.h in a build with MBSOUP_HDF5=OFF.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>
#include <stdint.h>

// Fails in a build without HDF5.
mbs_status mbs_hdf5_check_available(mbs_error *error);

// HDF5 1.10 crashes at exit if a file could not be closed, as on a full disk. A program calls this
// before any other use of HDF5.
void mbs_hdf5_disable_exit_handler(void);

// The size of one stored frame, without its influences.
size_t mbs_run_get_frame_bytes(uint32_t particle_count, uint32_t state_count);
