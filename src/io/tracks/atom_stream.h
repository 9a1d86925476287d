// Streams the snapshots of a LAMMPS dump or an XYZ file, one whitespace-separated line at a time.
#pragma once

#include "io/tracks/rows.h"

#include <stdio.h>

constexpr int MBS_NO_FIELD = -1;

typedef struct mbs_atom_stream {
    mbs_track_rows *rows;
    FILE *file;
    char *buffer;
    size_t capacity;
    int line_terminator;
    uint32_t line;
    bool is_at_end;
    GPtrArray *fields; // of the current line, after mbs_atom_stream_split

    // The layout of an atom's line.
    uint32_t field_count;
    int id_field, position_fields[3], image_fields[3];
    GArray *state_fields; // int
    bool is_scaled;       // positions are fractions of the edges

    double origin[3], edges[9];
} mbs_atom_stream;

// Reads one snapshot, whose first line is `line`.
typedef mbs_status mbs_snapshot_reader(mbs_atom_stream *stream, char *line, void *context, mbs_error *error);

// Calls `read_snapshot` until the file ends. A truncated last snapshot is dropped, with a note.
mbs_status mbs_atom_stream_read(mbs_track_rows *rows, mbs_snapshot_reader *read_snapshot, void *context,
                                mbs_error *error);

// Returns the next line, trimmed, or "" with `is_at_end` set.
char *mbs_atom_stream_read_line(mbs_atom_stream *stream);

// Splits `text` in place into `fields`.
void mbs_atom_stream_split(mbs_atom_stream *stream, char *text);

// Parses `text` in place as exactly `count` finite numbers. `name` describes them in an error.
mbs_status mbs_atom_stream_parse_numbers(mbs_atom_stream *stream, char *text, const char *name, size_t count,
                                         double *numbers, mbs_error *error);

// Declares the field as a state.
void mbs_atom_stream_add_state(mbs_atom_stream *stream, int field, const char *name);

// Appends `count` atom lines. Without an id field, atoms are numbered from 0 in file order.
mbs_status mbs_atom_stream_read_atoms(mbs_atom_stream *stream, double time, double count, mbs_error *error);
