// The interface between the trajectory readers, which append rows, and the conversion to frames.
#pragma once

#include "core/list.h"
#include "mbsoup/data_file.h"

#include <glib.h>

constexpr int MBS_TRACKS_MAX_VALUES = 1 << 29; // frames times particles times columns
constexpr double MBS_TRACKS_MAX_MAGNITUDE = 1e30;

// One particle in one frame.
typedef struct mbs_track_row {
    double time; // as in the file; the frame index after mbs_track_rows_index
    double position[3];
    uint32_t particle;
    uint32_t line; // 0 if the source has no lines
} mbs_track_row;

// The box from `time` until the next one. A side of 0 is not periodic.
typedef struct mbs_track_box {
    double time;
    double sides[3];
} mbs_track_box;

typedef struct mbs_track_rows {
    const char *path;
    const mbs_tracks_config *config;
    GString *notes;
    uint32_t dimension_count;
    mbs_list rows;          // mbs_track_row, in any order
    mbs_list states;        // float; `state_names->len` for each row, NaN if unusable
    GArray *boxes;          // mbs_track_box, in time order
    GPtrArray *names;       // by particle
    GHashTable *particles;  // name -> particle + 1
    GPtrArray *state_names; // complete before the first row
    size_t frame_count;     // if not 0, times are frame indices, and no particle is omitted or reordered
    bool is_unwrapped;      // positions already include their periodic images
    bool is_triclinic;
    bool has_named_states; // the states are not incidental columns
    bool is_aperiodic;     // the format rules out a periodic box, unless `boxes` has one
    bool has_lineages;     // one id may cover several branches from its first frame on
} mbs_track_rows;

// Appends the rows of `rows->path`.
typedef mbs_status mbs_track_reader(mbs_track_rows *rows, mbs_error *error);

mbs_track_rows mbs_track_rows_create(const char *path, const mbs_tracks_config *config);
void mbs_track_rows_free(mbs_track_rows *rows);

// Returns the particle with this name, adding it if it is new.
uint32_t mbs_track_rows_intern_name(mbs_track_rows *rows, const char *name);

// Appends `row` with its `states`, unless a coordinate is not finite, which marks an absence.
mbs_status mbs_track_rows_append(mbs_track_rows *rows, mbs_track_row row, const float *states, mbs_error *error);

// Records the box from `time` on. `edges` has one edge vector per row.
void mbs_track_rows_append_box(mbs_track_rows *rows, double time, const double edges[9], const bool is_periodic[3]);

// Returns `value` in single precision, or NaN if it is out of range.
float mbs_track_narrow_state(double value);

// Prefixes the error message with the path and, unless it is 0, `line`.
void mbs_track_rows_prefix_error(const mbs_track_rows *rows, size_t line, mbs_error *error);

#define MBS_TRACK_FAIL(rows, line, error, ...)                                                                         \
    (mbs_error_set((error), MBS_BAD_INPUT, __VA_ARGS__), mbs_track_rows_prefix_error((rows), (line), (error)),         \
     (mbs_status)MBS_BAD_INPUT)

// Converts the rows to frames with contacts. On failure, `tracks` is zeroed.
mbs_status mbs_track_rows_convert(mbs_track_rows *rows, mbs_tracks *tracks, mbs_error *error);
