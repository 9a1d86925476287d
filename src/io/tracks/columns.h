// A table of tracks, whose column names may come from its header, a comment or tracks.columns.
#pragma once

#include "io/table.h"
#include "io/tracks/rows.h"

typedef struct mbs_track_table {
    mbs_table *table;
    size_t first_row;                     // the first row of data
    GPtrArray *names;                     // by column
    size_t frame_column, particle_column; // or MBS_NO_COLUMN
} mbs_track_table;

// A named point whose coordinates are in separate columns. Absent columns are MBS_NO_COLUMN.
typedef struct mbs_keypoint {
    const char *individual; // nullptr if the particle column names it, or if there is only one
    const char *name;
    size_t axis_columns[3], likelihood_column;
} mbs_keypoint;

// Parses a row's time and coordinates. A missing or infinite coordinate is NaN.
mbs_status mbs_track_table_parse_row(const mbs_track_table *source, size_t index, const size_t axis_columns[3],
                                     mbs_track_row *row, mbs_error *error);

// Returns a row's id, with 7.0 written to `buffer` as 7, or nullptr if the row is in no track.
const char *mbs_track_table_get_id(const mbs_track_table *source, size_t index, char buffer[32]);

// Returns the mbs_keypoints of columns named like NAME.x, NAME_x, x_NAME or x1. `strings` owns their names.
GArray *mbs_keypoints_find(const mbs_track_table *source, GStringChunk *strings);

// If `text` has DeepLabCut's header rows, empties the lines above them (titles and the scorer) and
// returns true.
bool mbs_deeplabcut_remove_preamble(char *text);

// Returns the mbs_keypoints of DeepLabCut's header rows, and sets `first_row`; or nullptr if there are
// no such rows.
GArray *mbs_keypoints_find_deeplabcut(mbs_track_table *source);

// Appends the rows of a table of poses.
mbs_status mbs_keypoints_read(const mbs_track_table *source, const GArray *keypoints, mbs_track_rows *rows,
                              mbs_error *error);
