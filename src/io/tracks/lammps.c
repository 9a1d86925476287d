// The text output of LAMMPS's `dump atom` and `dump custom`: https://docs.lammps.org/dump.html
#include "core/fail.h"
#include "io/tracks/atom_stream.h"
#include "io/tracks/formats.h"

#include <math.h>
#include <string.h>

typedef struct dump_state {
    char *columns;   // the first snapshot's column names
    double timestep; // of the previous snapshot
} dump_state;

bool mbs_is_lammps_dump(const char *head) {
    return g_str_has_prefix(head + strspn(head, " \t\r\n"), "ITEM: ");
}

// A triclinic box is stored as its bounding box and tilt factors, or ("abc origin") as edge vectors.
static mbs_status read_box(mbs_atom_stream *stream, char *header, bool is_periodic[3], mbs_error *error) {
    const bool has_tilt = strstr(header, "xy") != nullptr, has_vectors = strstr(header, "abc") != nullptr;
    mbs_atom_stream_split(stream, header);
    const guint count = stream->fields->len;
    for (guint axis = 0; axis < 3; axis++) {
        // Old dumps have no boundary flags; LAMMPS's default is periodic.
        const char *flag = count >= 3 ? stream->fields->pdata[count - 3 + axis] : "pp";
        is_periodic[axis] = strchr("fsm", flag[0]) == nullptr;
    }
    double bounds[3][4] = {};
    for (size_t axis = 0; axis < 3; axis++) {
        MBS_TRY(mbs_atom_stream_parse_numbers(stream, mbs_atom_stream_read_line(stream), "BOX BOUNDS",
                                              has_vectors ? 4 : 2 + (size_t)has_tilt, bounds[axis], error));
    }
    if (has_vectors) {
        for (size_t axis = 0; axis < 3; axis++) {
            memcpy(stream->edges + 3 * axis, bounds[axis], 3 * sizeof(double));
            stream->origin[axis] = bounds[axis][3];
        }
        return MBS_OK;
    }
    const double xy = bounds[0][2], xz = bounds[1][2], yz = bounds[2][2];
    const double origin[3] = {bounds[0][0] - fmin(0, xy) - fmin(0, xz), bounds[1][0] - fmin(0, yz), bounds[2][0]};
    const double edges[3][3] = {{bounds[0][1] - fmax(0, xy) - fmax(0, xz) - origin[0], 0, 0},
                                {xy, bounds[1][1] - fmax(0, yz) - origin[1], 0},
                                {xz, yz, bounds[2][1] - origin[2]}};
    memcpy(stream->origin, origin, sizeof origin);
    memcpy(stream->edges, edges, sizeof edges);
    return MBS_OK;
}

static int find_field(const mbs_atom_stream *stream, const char *name) {
    guint field = 0;
    return g_ptr_array_find_with_equal_func(stream->fields, name, g_str_equal, &field) ? (int)field : MBS_NO_FIELD;
}

static mbs_status parse_columns(mbs_atom_stream *stream, char *header, mbs_error *error) {
    static const struct {
        const char *names[3];
        bool is_scaled, is_unwrapped;
    } styles[] = {{{"xu", "yu", "zu"}, false, true},
                  {{"xsu", "ysu", "zsu"}, true, true},
                  {{"x", "y", "z"}, false, false},
                  {{"xs", "ys", "zs"}, true, false}};
    static const char *const image_names[] = {"ix", "iy", "iz"};
    static const char *const reserved_names[] = {"id",  "element", "proc", "procp1", "x",  "y",    "z",
                                                 "xs",  "ys",      "zs",   "xu",     "yu", "zu",   "xsu",
                                                 "ysu", "zsu",     "ix",   "iy",     "iz", nullptr};
    mbs_atom_stream_split(stream, header);
    size_t style = 0;
    while (find_field(stream, styles[style].names[0]) < 0 || find_field(stream, styles[style].names[1]) < 0) {
        if (++style == G_N_ELEMENTS(styles)) {
            return MBS_TRACK_FAIL(stream->rows, stream->line, error,
                                  "the LAMMPS dump has no positions; it needs x y, xs ys, xu yu or xsu ysu");
        }
    }
    stream->id_field = find_field(stream, "id");
    if (stream->id_field == MBS_NO_FIELD) {
        return MBS_TRACK_FAIL(
            stream->rows, stream->line, error,
            "the LAMMPS dump has no column 'id', and LAMMPS reorders atoms; add id to the dump command");
    }
    stream->field_count = stream->fields->len;
    stream->is_scaled = styles[style].is_scaled;
    bool has_images = !styles[style].is_unwrapped;
    for (size_t axis = 0; axis < 3; axis++) {
        stream->position_fields[axis] = find_field(stream, styles[style].names[axis]);
        has_images &= stream->position_fields[axis] == MBS_NO_FIELD || find_field(stream, image_names[axis]) >= 0;
    }
    for (size_t axis = 0; axis < 3 && has_images; axis++) {
        stream->image_fields[axis] =
            stream->position_fields[axis] >= 0 ? find_field(stream, image_names[axis]) : MBS_NO_FIELD;
    }
    stream->rows->is_unwrapped = styles[style].is_unwrapped || has_images;
    for (guint field = 0; field < stream->field_count; field++) {
        if (!g_strv_contains(reserved_names, stream->fields->pdata[field])) {
            mbs_atom_stream_add_state(stream, (int)field, stream->fields->pdata[field]);
        }
    }
    return MBS_OK;
}

static mbs_status read_atoms(mbs_atom_stream *stream, dump_state *dump, char *header, double timestep, double count,
                             mbs_error *error) {
    mbs_track_rows *rows = stream->rows;
    if (isnan(timestep) || isnan(count)) {
        return MBS_TRACK_FAIL(rows, stream->line, error, "ITEM: ATOMS must follow TIMESTEP and NUMBER OF ATOMS");
    }
    if (dump->columns == nullptr) {
        dump->columns = g_strdup(header);
        MBS_TRY(parse_columns(stream, header, error));
    } else if (strcmp(dump->columns, header) != 0) {
        return MBS_TRACK_FAIL(rows, stream->line, error, "the columns differ from the first snapshot's");
    }
    if (timestep < dump->timestep) {
        return MBS_TRACK_FAIL(rows, stream->line, error, "timestep %.15g follows %.15g; give each run its own file",
                              timestep, dump->timestep);
    }
    const size_t row_count = rows->rows.count;
    MBS_TRY(mbs_atom_stream_read_atoms(stream, timestep, count, error));
    // A run that appends to a dump repeats the last timestep.
    if (timestep == dump->timestep) {
        rows->rows.count = row_count;
        rows->states.count = row_count * rows->state_names->len;
    }
    dump->timestep = timestep;
    return MBS_OK;
}

static mbs_status read_snapshot(mbs_atom_stream *stream, char *line, void *context, mbs_error *error) {
    double timestep = NAN;
    double count = NAN;
    bool is_periodic[3] = {};
    for (; !g_str_has_prefix(line, "ITEM: ATOMS"); line = mbs_atom_stream_read_line(stream)) {
        if (g_str_has_prefix(line, "ITEM: TIMESTEP")) {
            MBS_TRY(mbs_atom_stream_parse_numbers(stream, mbs_atom_stream_read_line(stream), "TIMESTEP", 1, &timestep,
                                                  error));
        } else if (g_str_has_prefix(line, "ITEM: NUMBER OF ATOMS")) {
            MBS_TRY(mbs_atom_stream_parse_numbers(stream, mbs_atom_stream_read_line(stream), "NUMBER OF ATOMS", 1,
                                                  &count, error));
        } else if (g_str_has_prefix(line, "ITEM: BOX BOUNDS")) {
            MBS_TRY(read_box(stream, line + strlen("ITEM: BOX BOUNDS"), is_periodic, error));
        } else if (strcmp(line, "ITEM: TIME") == 0 || strcmp(line, "ITEM: UNITS") == 0) {
            mbs_atom_stream_read_line(stream);
        } else {
            return MBS_TRACK_FAIL(stream->rows, stream->line, error,
                                  "'%.60s' is not an item of a LAMMPS dump of style atom or custom", line);
        }
    }
    MBS_TRY(read_atoms(stream, context, line + strlen("ITEM: ATOMS"), timestep, count, error));
    mbs_track_rows_append_box(stream->rows, timestep, stream->edges, is_periodic);
    return MBS_OK;
}

mbs_status mbs_lammps_dump_read(mbs_track_rows *rows, mbs_error *error) {
    dump_state dump = {.timestep = -INFINITY};
    const mbs_status status = mbs_atom_stream_read(rows, read_snapshot, &dump, error);
    g_free(dump.columns);
    return status;
}
