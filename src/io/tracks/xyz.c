// XYZ, and extended XYZ: https://github.com/libAtoms/extxyz
#include "core/fail.h"
#include "io/tracks/atom_stream.h"
#include "io/tracks/formats.h"

#include <string.h>

constexpr int MAX_PROPERTY_WIDTH = 1000;

typedef struct xyz_state {
    char *properties; // the first frame's
    size_t frame_count;
} xyz_state;

// An atom count, any comment line, and then a line with at least three whitespace-separated fields.
bool mbs_is_xyz(const char *head) {
    return g_regex_match_simple(
        "\\A\\s*\\d+[ \\t]*\\r?\\n(?:[^\\n]*Properties=|[^\\n]*\\n[ \\t]*[^\\s,;]+(?:[ \\t]+[^\\s,;]+){2})", head,
        G_REGEX_RAW, 0);
}

// Returns the value of `key`, with array punctuation replaced by spaces, or nullptr. Free with g_free.
static char *find_value(const char *comment, const char *key) {
    const size_t length = strlen(key);
    bool is_quoted = false;
    for (const char *start = comment; *start != '\0'; start++) {
        is_quoted ^= *start == '"' && (start == comment || start[-1] != '\\');
        if (is_quoted || (start > comment && !g_ascii_isspace(start[-1])) ||
            g_ascii_strncasecmp(start, key, length) != 0) {
            continue;
        }
        const char *value = start + length + strspn(start + length, " ");
        if (*value++ != '=') {
            continue;
        }
        value += strspn(value, " ");
        const char *end = *value == '"'    ? "\""
                          : *value == '\'' ? "'"
                          : *value == '{'  ? "}"
                          : *value != '['  ? " \t"
                                           : "]";
        const char *nested_end = g_str_has_prefix(value, "[[") ? strstr(value, "]]") : nullptr;
        value += *end != ' ';
        return g_strdelimit(
            g_strndup(value, nested_end != nullptr ? (size_t)(nested_end - value) : strcspn(value, end)), "[],", ' ');
    }
    return nullptr;
}

static mbs_status read_box(mbs_atom_stream *stream, const char *comment, double time, mbs_error *error) {
    g_autofree char *lattice = find_value(comment, "Lattice");
    g_autofree char *flags = find_value(comment, "pbc");
    bool is_periodic[3] = {true, true, true};
    if (flags != nullptr) {
        mbs_atom_stream_split(stream, flags);
        for (guint axis = 0; axis < 3 && stream->fields->len > 0; axis++) {
            const char *flag = stream->fields->pdata[MIN(axis, stream->fields->len - 1)];
            is_periodic[axis] = strchr("Tt1", flag[0]) != nullptr;
        }
        stream->rows->is_aperiodic |= !is_periodic[0] && !is_periodic[1] && !is_periodic[2];
    }
    if (lattice != nullptr) {
        MBS_TRY(mbs_atom_stream_parse_numbers(stream, lattice, "Lattice", 9, stream->edges, error));
        mbs_track_rows_append_box(stream->rows, time, stream->edges, is_periodic);
    }
    return MBS_OK;
}

// `properties` is a list of NAME:TYPE:WIDTH.
static mbs_status parse_properties(mbs_atom_stream *stream, const char *properties, mbs_error *error) {
    g_auto(GStrv) parts = g_strsplit(properties, ":", -1);
    const guint part_count = g_strv_length(parts);
    int field = 0;
    for (guint i = 0; i < part_count; i += 3) {
        gint64 width = 0;
        if (i + 3 > part_count || !g_ascii_string_to_signed(parts[i + 2], 10, 1, MAX_PROPERTY_WIDTH, &width, nullptr) ||
            field > MAX_PROPERTY_WIDTH) {
            return MBS_TRACK_FAIL(stream->rows, stream->line, error,
                                  "Properties must be a list of NAME:TYPE:WIDTH with at most %d fields",
                                  MAX_PROPERTY_WIDTH);
        }
        const bool is_position =
            g_ascii_strcasecmp(parts[i], "pos") == 0 || g_ascii_strcasecmp(parts[i], "positions") == 0;
        for (int component = 0; component < width; component++, field++) {
            if (is_position && component < 3) {
                stream->position_fields[component] = field;
            } else if (g_ascii_strcasecmp(parts[i], "id") == 0) {
                stream->id_field = field;
            } else if (strcmp(parts[i + 1], "R") == 0 || strcmp(parts[i + 1], "I") == 0) {
                g_autofree char *name =
                    width > 1 ? g_strdup_printf("%s_%d", parts[i], component + 1) : g_strdup(parts[i]);
                mbs_atom_stream_add_state(stream, field, name);
            }
        }
    }
    stream->field_count = (uint32_t)field;
    return stream->position_fields[1] != MBS_NO_FIELD
               ? MBS_OK
               : MBS_TRACK_FAIL(stream->rows, stream->line, error, "Properties has no 'pos' of width 2 or 3");
}

static mbs_status read_snapshot(mbs_atom_stream *stream, char *line, void *context, mbs_error *error) {
    xyz_state *xyz = context;
    double count = 0;
    MBS_TRY(mbs_atom_stream_parse_numbers(stream, line, "the XYZ atom count", 1, &count, error));
    const char *comment = mbs_atom_stream_read_line(stream);
    g_autofree char *declared = find_value(comment, "Properties");
    const char *properties = declared != nullptr ? declared : "species:S:1:pos:R:3";
    if (xyz->properties == nullptr) {
        xyz->properties = g_strdup(properties);
        MBS_TRY(parse_properties(stream, properties, error));
    } else if (declared != nullptr && strcmp(xyz->properties, declared) != 0) {
        return MBS_TRACK_FAIL(stream->rows, stream->line, error, "Properties differs from the first frame's");
    }
    const double time = (double)xyz->frame_count++;
    MBS_TRY(read_box(stream, comment, time, error));
    return mbs_atom_stream_read_atoms(stream, time, count, error);
}

mbs_status mbs_xyz_read(mbs_track_rows *rows, mbs_error *error) {
    xyz_state xyz = {};
    const mbs_status status = mbs_atom_stream_read(rows, read_snapshot, &xyz, error);
    g_free(xyz.properties);
    return status;
}
