#include "io/tracks/atom_stream.h"

#include "core/arena.h"
#include "core/fail.h"
#include "io/table/number.h"
#include "io/text_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

char *mbs_atom_stream_read_line(mbs_atom_stream *stream) {
    if (getdelim(&stream->buffer, &stream->capacity, stream->line_terminator, stream->file) < 0) {
        stream->is_at_end = true;
        stream->buffer[0] = '\0';
    }
    stream->line++;
    return g_strstrip(stream->buffer + (mbs_text_skip_bom(stream->buffer) - stream->buffer));
}

void mbs_atom_stream_split(mbs_atom_stream *stream, char *text) {
    g_ptr_array_set_size(stream->fields, 0);
    for (bool is_in_field = false; *text != '\0'; text++) {
        const bool is_space = *text == ' ' || *text == '\t';
        if (is_space) {
            *text = '\0';
        } else if (!is_in_field) {
            g_ptr_array_add(stream->fields, text);
        }
        is_in_field = !is_space;
    }
}

static mbs_status parse_field(const mbs_atom_stream *stream, size_t field, const char *name, double *number,
                              mbs_error *error) {
    const char *text = stream->fields->pdata[field];
    const char *reason = mbs_cell_parse_number(text, (mbs_decimal_notation){}, number);
    return reason == nullptr
               ? MBS_OK
               : MBS_TRACK_FAIL(stream->rows, stream->line, error, "'%.80s' in %s %s", text, name, reason);
}

mbs_status mbs_atom_stream_parse_numbers(mbs_atom_stream *stream, char *text, const char *name, size_t count,
                                         double *numbers, mbs_error *error) {
    mbs_atom_stream_split(stream, text);
    if (stream->fields->len != count) {
        return MBS_TRACK_FAIL(stream->rows, stream->line, error, "%s has %u fields; expected %zu", name,
                              stream->fields->len, count);
    }
    for (size_t i = 0; i < count; i++) {
        MBS_TRY(parse_field(stream, i, name, &numbers[i], error));
    }
    return MBS_OK;
}

void mbs_atom_stream_add_state(mbs_atom_stream *stream, int field, const char *name) {
    g_array_append_vals(stream->state_fields, &field, 1);
    g_ptr_array_add(stream->rows->state_names, g_utf8_make_valid(name, -1));
}

static mbs_status parse_position(const mbs_atom_stream *stream, double position[3], mbs_error *error) {
    for (size_t axis = 0; axis < 3; axis++) {
        double value = 0;
        double multiple = 0; // of this axis's edge vector
        if (stream->position_fields[axis] != MBS_NO_FIELD) {
            MBS_TRY(parse_field(stream, (size_t)stream->position_fields[axis], "a position", &value, error));
        }
        if (stream->image_fields[axis] != MBS_NO_FIELD) {
            MBS_TRY(parse_field(stream, (size_t)stream->image_fields[axis], "an image flag", &multiple, error));
        }
        position[axis] += stream->is_scaled ? stream->origin[axis] : value;
        multiple += stream->is_scaled ? value : 0;
        for (size_t i = 0; i < 3; i++) {
            position[i] += multiple * stream->edges[3 * axis + i];
        }
    }
    return MBS_OK;
}

static mbs_status find_particle(const mbs_atom_stream *stream, uint32_t atom, uint32_t *particle, mbs_error *error) {
    mbs_track_rows *rows = stream->rows;
    if (stream->id_field != MBS_NO_FIELD) {
        const char *id = stream->fields->pdata[stream->id_field];
        if (!g_str_is_ascii(id)) {
            return MBS_TRACK_FAIL(rows, stream->line, error, "the id is not ASCII text");
        }
        *particle = mbs_track_rows_intern_name(rows, id);
    } else if (atom < rows->names->len) {
        *particle = atom;
    } else {
        g_autofree char *name = g_strdup_printf("%u", atom);
        *particle = mbs_track_rows_intern_name(rows, name);
    }
    return MBS_OK;
}

mbs_status mbs_atom_stream_read_atoms(mbs_atom_stream *stream, double time, double count, mbs_error *error) {
    mbs_track_rows *rows = stream->rows;
    if (count < 0 || count > MBS_TRACKS_MAX_VALUES || count != floor(count)) {
        return MBS_TRACK_FAIL(rows, stream->line, error, "the number of atoms, %g, is invalid", count);
    }
    if (stream->id_field == MBS_NO_FIELD && rows->names->len > 0 && count > 0 && count != rows->names->len) {
        return MBS_TRACK_FAIL(rows, stream->line, error,
                              "the number of atoms changes from %u to %g, and there is no id column to identify them",
                              rows->names->len, count);
    }
    MBS_AUTO_ARENA scratch = {};
    float *states = MBS_NEW(&scratch, float, stream->state_fields->len);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t atom = 0; atom < (uint32_t)count; atom++) {
        mbs_atom_stream_split(stream, mbs_atom_stream_read_line(stream));
        if (stream->fields->len < stream->field_count) {
            return MBS_TRACK_FAIL(rows, stream->line, error, "atom %u of %g has %u fields; expected %u", atom + 1,
                                  count, stream->fields->len, stream->field_count);
        }
        mbs_track_row row = {.time = time, .line = stream->line};
        MBS_TRY(find_particle(stream, atom, &row.particle, error));
        MBS_TRY(parse_position(stream, row.position, error));
        for (guint i = 0; i < stream->state_fields->len; i++) {
            double value = 0;
            const char *text = stream->fields->pdata[g_array_index(stream->state_fields, int, i)];
            states[i] = mbs_cell_parse_number(text, (mbs_decimal_notation){}, &value) == nullptr
                            ? mbs_track_narrow_state(value)
                            : NAN;
        }
        MBS_TRY(mbs_track_rows_append(rows, row, states, error));
    }
    return MBS_OK;
}

static mbs_status read_snapshots(mbs_atom_stream *stream, mbs_snapshot_reader *read_snapshot, void *context,
                                 mbs_error *error) {
    mbs_track_rows *rows = stream->rows;
    for (char *line = mbs_atom_stream_read_line(stream); !stream->is_at_end; line = mbs_atom_stream_read_line(stream)) {
        const size_t row_count = rows->rows.count, first_line = stream->line;
        const mbs_status status = line[0] != '\0' ? read_snapshot(stream, line, context, error) : MBS_OK;
        // A simulation that is running or was killed leaves a partial snapshot.
        if (status == MBS_BAD_INPUT && feof(stream->file) && row_count > 0) {
            rows->rows.count = row_count;
            rows->states.count = row_count * rows->state_names->len;
            g_string_append_printf(rows->notes, "The last frame, from line %zu, is truncated and is not used.\n",
                                   first_line);
            break;
        }
        MBS_TRY(status);
    }
    return ferror(stream->file) ? MBS_TRACK_FAIL(rows, stream->line, error, "cannot read: %s", g_strerror(errno))
                                : MBS_OK;
}

// Returns CR if the first line ends in CR alone, and otherwise LF.
static int detect_line_terminator(FILE *file) {
    char head[256] = {};
    const bool is_read = pread(fileno(file), head, sizeof head - 1, 0) > 0;
    const char *end = head + strcspn(head, "\r\n");
    return is_read && *end == '\r' && end[strspn(end, "\r")] != '\n' ? '\r' : '\n';
}

mbs_status mbs_atom_stream_read(mbs_track_rows *rows, mbs_snapshot_reader *read_snapshot, void *context,
                                mbs_error *error) {
    FILE *file = g_fopen(rows->path, "rb");
    if (file == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "cannot read %s: %s", rows->path, g_strerror(errno));
    }
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GArray) state_fields = g_array_new(FALSE, FALSE, sizeof(int));
    mbs_atom_stream stream = {.rows = rows,
                              .file = file,
                              .buffer = g_malloc0(1),
                              .capacity = 1,
                              .line_terminator = detect_line_terminator(file),
                              .fields = fields,
                              .id_field = MBS_NO_FIELD,
                              .position_fields = {MBS_NO_FIELD, MBS_NO_FIELD, MBS_NO_FIELD},
                              .image_fields = {MBS_NO_FIELD, MBS_NO_FIELD, MBS_NO_FIELD},
                              .state_fields = state_fields};
    const mbs_status status = read_snapshots(&stream, read_snapshot, context, error);
    g_free(stream.buffer);
    fclose(file);
    return status;
}
