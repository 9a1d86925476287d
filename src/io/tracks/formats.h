// The readers of text trajectories. `head` is the start of the file, past any byte-order mark.
#pragma once

#include "io/tracks/rows.h"

// Detects the format and reads it, or names a format that is not supported.
mbs_track_reader mbs_track_text_read;

bool mbs_is_lammps_dump(const char *head);
mbs_track_reader mbs_lammps_dump_read;

bool mbs_is_xyz(const char *head);
mbs_track_reader mbs_xyz_read;

mbs_status mbs_track_table_read(mbs_track_rows *rows, const char *head, mbs_error *error);
