// Tables of tracks: finds the columns, and reads those that have one row per particle and frame.
#include "core/arena.h"
#include "core/fail.h"
#include "io/text_file.h"
#include "io/tracks/columns.h"
#include "io/tracks/formats.h"

#include <math.h>
#include <string.h>

constexpr int MAX_EXTRA_HEADER_ROWS = 3; // TrackMate adds long names, short names and units

// Names as normalize_name returns them, by descending priority.
static const char *const frame_names[] = {"frame",    "frameidx", "frameindex", "frameid",   "framenumber", "framenum",
                                          "frameno",  "timestep", "step",       "timeindex", "timepoint",   "slice",
                                          "slicen",   "t",        "time",       "positiont", "imagenumber", "timestamp",
                                          "datetime", "birth",    nullptr};
static const char *const particle_names[] = {
    "particle",   "particleid", "trackid",           "track",        "trackn",       "trackno", "tracknumber",
    "trackletid", "tid",        "trackobjectslabel", "trajectory",   "trajectoryid", "id",      "individual",
    "identity",   "animal",     "animalid",          "fish",         "fishid",       "cell",    "cellid",
    "agent",      "agentid",    "objectid",          "pedestrianid", "label",        "spotid",  nullptr};
static const char *const axis_names[3][11] = {
    {"x", "xu", "positionx", "posx", "xpos", "xposition", "centroidx", "centroid1", "locationcenterx", "xbody",
     nullptr},
    {"y", "yu", "positiony", "posy", "ypos", "yposition", "centroidy", "centroid0", "locationcentery", "ybody",
     nullptr},
    {"z", "zu", "positionz", "posz", "zpos", "zposition", "centroidz", "centroid2", "locationcenterz", nullptr},
};
// Columns that only video and microscopy trackers write.
static const char *const tracker_names[] = {"quality", "ecc", "collection", "instancescore", nullptr};

// Returns the lowercase ASCII letters and digits before any unit: "Position X [um]" is "positionx".
static char *normalize_name(const char *name) {
    GString *key = g_string_new(nullptr);
    for (; *name != '\0' && strchr("([/", *name) == nullptr; name++) {
        if (g_ascii_isalnum(*name)) {
            g_string_append_c(key, g_ascii_tolower(*name));
        }
    }
    // CellProfiler appends its search radius to the track label, and Imaris a suffix to transformed positions.
    if (g_str_has_prefix(key->str, "trackobjectslabel")) {
        g_string_truncate(key, strcspn(key->str, G_CSET_DIGITS));
    } else if (g_str_has_prefix(key->str, "position") && g_str_has_suffix(key->str, "referenceframe")) {
        g_string_truncate(key, key->len - strlen("referenceframe"));
    }
    return g_string_free(key, FALSE);
}

static size_t find_column(const mbs_track_table *source, const char *const *candidates) {
    size_t best_column = MBS_NO_COLUMN;
    size_t best_rank = SIZE_MAX;
    for (size_t column = 0; column < source->names->len; column++) {
        g_autofree char *key = normalize_name(source->names->pdata[column]);
        for (size_t i = 0; candidates[i] != nullptr; i++) {
            const size_t rank = 2 * i + (strcmp(source->names->pdata[column], key) != 0); // "x" before "X (px)"
            if (rank < best_rank && strcmp(key, candidates[i]) == 0) {
                best_rank = rank;
                best_column = column;
            }
        }
    }
    return best_column;
}

static bool has_column(const mbs_track_table *source, const char *name) {
    return find_column(source, (const char *const[]){name, nullptr}) != MBS_NO_COLUMN;
}

// Replaces the column names with those in `text`, if there is one for each column.
static bool set_names(mbs_track_table *source, const char *text, const char *separators) {
    g_auto(GStrv) fields = g_strsplit_set(text, separators, -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **field = fields; *field != nullptr; field++) {
        if (g_strstrip(*field)[0] != '\0') {
            g_ptr_array_add(names, g_utf8_make_valid(*field, -1));
        }
    }
    if (names->len != source->names->len) {
        return false;
    }
    g_ptr_array_unref(source->names);
    source->names = g_steal_pointer(&names);
    return true;
}

// PeTrack and others name the columns in the last comment, with another separator than the data's.
static bool set_names_from_comment(mbs_track_table *source, const char *head) {
    g_autofree char *comment = nullptr;
    for (head += strspn(head, " \r\n"); *head == '#' || *head == '%'; head += strspn(head, " \r\n")) {
        const size_t length = strcspn(head, "\r\n");
        g_free(comment);
        comment = g_strndup(head + 1, length - 1);
        head += length;
    }
    return comment != nullptr && set_names(source, comment, " \t,;") &&
           find_column(source, axis_names[0]) != MBS_NO_COLUMN;
}

// Returns the mean distance between each row of 4 numbers and the previous row with the same `id_column`.
static double measure_mean_step(const double *values, size_t row_count, size_t id_column) {
    g_autoptr(GHashTable) previous_rows = g_hash_table_new(g_double_hash, g_double_equal);
    double sum = 0;
    double count = 0;
    for (const double *row = values; row < values + 4 * row_count; row += 4) {
        const double *previous = g_hash_table_lookup(previous_rows, row + id_column);
        if (previous != nullptr) {
            sum += hypot(row[2] - previous[2], row[3] - previous[3]);
            count++;
        }
        g_hash_table_insert(previous_rows, (void *)(row + id_column), (void *)row);
    }
    return sum / count;
}

// Four unnamed columns are two integer keys and a position. The id is the key within whose rows the
// position changes much less. `values` is workspace for every cell.
static bool infer_names(mbs_track_table *source, double *values, GString *notes) {
    const size_t row_count = mbs_table_get_row_count(source->table);
    for (size_t i = 0; i < 4 * row_count; i++) {
        if (mbs_table_parse_number(source->table, i / 4, i % 4, &values[i], nullptr) != MBS_OK ||
            (i % 4 < 2 && (values[i] != floor(values[i]) || values[i] < 0 || values[i] > INT32_MAX))) {
            return false;
        }
    }
    const double ratio = measure_mean_step(values, row_count, 0) / measure_mean_step(values, row_count, 1);
    const char *names = ratio > 4 ? "frame,particle,x,y" : ratio < 0.25 ? "particle,frame,x,y" : nullptr;
    if (names != nullptr) {
        g_string_append_printf(
            notes, "There is no header. Taking tracks.columns = %s, in which the tracks are continuous.\n", names);
    }
    return names != nullptr && set_names(source, names, ",");
}

static mbs_status name_columns(mbs_track_table *source, mbs_track_rows *rows, const char *head, mbs_error *error) {
    const bool has_header = mbs_table_has_header(source->table) || source->first_row > 0;
    for (size_t column = 0; column < mbs_table_get_column_count(source->table); column++) {
        g_ptr_array_add(source->names,
                        g_strdup(source->first_row > 0 ? mbs_table_get_text(source->table, 0, column)
                                                       : mbs_table_get_column_name(source->table, column)));
    }
    if (rows->config->columns[0] != '\0') {
        return set_names(source, rows->config->columns, ",")
                   ? MBS_OK
                   : MBS_TRACK_FAIL(rows, 0, error, "there are %u columns, and tracks.columns = %s must name each",
                                    source->names->len, rows->config->columns);
    }
    if (has_header || set_names_from_comment(source, head)) {
        return MBS_OK;
    }
    if (source->names->len == 4) {
        MBS_AUTO_ARENA scratch = {};
        double *values = MBS_NEW(&scratch, double, 4 * mbs_table_get_row_count(source->table));
        if (scratch.failed || infer_names(source, values, rows->notes)) {
            return scratch.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT,
                    "%s has no header; name its %u columns in order, as in --set tracks.columns=frame,particle,x,y "
                    "(an edge list is for 'mbsoup blanket')",
                    rows->path, source->names->len);
}

// Whether columns that share a name in row 0 have equal cells, as when trackpy saves `frame` as both
// the index and a column. False if no name repeats.
static bool has_only_equal_duplicates(const mbs_table *table) {
    g_autoptr(GHashTable) first_columns = g_hash_table_new(g_str_hash, g_str_equal);
    const size_t column_count = mbs_table_get_column_count(table);
    for (size_t column = 0; column < column_count; column++) {
        const char *name = mbs_table_get_text(table, 0, column);
        gpointer first = nullptr;
        if (!g_hash_table_lookup_extended(first_columns, name, nullptr, &first)) {
            g_hash_table_insert(first_columns, (void *)name, GSIZE_TO_POINTER(column));
            continue;
        }
        for (size_t row = 1; row < mbs_table_get_row_count(table); row++) {
            double values[2] = {};
            if (mbs_table_parse_number(table, row, column, &values[0], nullptr) != MBS_OK ||
                mbs_table_parse_number(table, row, GPOINTER_TO_SIZE(first), &values[1], nullptr) != MBS_OK ||
                values[0] != values[1]) {
                return false;
            }
        }
    }
    return g_hash_table_size(first_columns) < column_count;
}

static mbs_status fail_missing_column(const mbs_track_table *source, const mbs_track_rows *rows, const char *name,
                                      mbs_error *error) {
    constexpr guint MAX_LISTED_NAMES = 10;
    g_autoptr(GString) names = g_string_new(nullptr);
    for (guint i = 0; i < MIN(source->names->len, MAX_LISTED_NAMES); i++) {
        g_string_append_printf(names, "%s'%.30s'", i > 0 ? ", " : "", (char *)source->names->pdata[i]);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no column '%s' (tracks.columns renames columns); it has %s%s",
                    rows->path, name, names->str, source->names->len > MAX_LISTED_NAMES ? " and more" : "");
}

// Returns the columns that may be states: those that are not a key or a coordinate under any name.
static GArray *find_state_columns(const mbs_track_table *source, const size_t axis_columns[3], mbs_track_rows *rows) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t column = 0; column < source->names->len; column++) {
        const char *name = source->names->pdata[column];
        g_autofree char *key = normalize_name(name);
        bool is_used = column == source->frame_column || column == source->particle_column;
        bool is_reserved = g_strv_contains(frame_names, key) || g_strv_contains(particle_names, key);
        for (size_t axis = 0; axis < 3; axis++) {
            is_used |= column == axis_columns[axis];
            is_reserved |= g_strv_contains(axis_names[axis], key);
        }
        if (is_used || name[0] == '\0') {
            continue;
        }
        if (is_reserved && strstr(rows->config->states, name) == nullptr) {
            if (strcmp(name, source->names->pdata[source->frame_column]) != 0) {
                g_string_append_printf(rows->notes, "Column '%s' is not used.\n", name);
            }
        } else {
            g_array_append_vals(columns, &column, 1);
            g_ptr_array_add(rows->state_names, g_strdup(name));
        }
    }
    return columns;
}

static mbs_status read_long_table(const mbs_track_table *source, const size_t axis_columns[3], mbs_track_rows *rows,
                                  mbs_error *error) {
    g_autoptr(GArray) state_columns = find_state_columns(source, axis_columns, rows);
    MBS_AUTO_ARENA scratch = {};
    float *states = MBS_NEW(&scratch, float, state_columns->len);
    bool *is_invalid = MBS_NEW(&scratch, bool, state_columns->len);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    size_t untracked_count = 0;
    for (size_t index = source->first_row; index < mbs_table_get_row_count(source->table); index++) {
        mbs_track_row row;
        MBS_TRY(mbs_track_table_parse_row(source, index, axis_columns, &row, error));
        char buffer[32];
        const char *id = mbs_track_table_get_id(source, index, buffer);
        if (id == nullptr || isnan(row.position[0] + row.position[1] + row.position[2])) {
            untracked_count += id == nullptr;
            continue;
        }
        row.particle = mbs_track_rows_intern_name(rows, id);
        // One invalid value excludes a state, so the rest of its column is not parsed.
        for (guint i = 0; i < state_columns->len; i++) {
            double value = 0;
            is_invalid[i] =
                is_invalid[i] || mbs_table_parse_number(source->table, index, g_array_index(state_columns, size_t, i),
                                                        &value, nullptr) != MBS_OK;
            states[i] = is_invalid[i] ? NAN : mbs_track_narrow_state(value);
        }
        MBS_TRY(mbs_track_rows_append(rows, row, states, error));
    }
    if (untracked_count > 0) {
        g_string_append_printf(rows->notes, "Rows in no track, which are not used: %zu.\n", untracked_count);
    }
    return MBS_OK;
}

static void skip_extra_header_rows(mbs_track_table *source) {
    const size_t end = MIN(source->first_row + MAX_EXTRA_HEADER_ROWS, mbs_table_get_row_count(source->table));
    for (; source->first_row < end; source->first_row++) {
        for (size_t column = 0; column < source->names->len; column++) {
            if (mbs_table_is_number(source->table, source->first_row, column)) {
                return;
            }
        }
    }
}

static mbs_status read_named_columns(mbs_track_table *source, mbs_track_rows *rows, mbs_error *error) {
    skip_extra_header_rows(source);
    source->frame_column = find_column(source, frame_names);
    source->particle_column = find_column(source, particle_names);
    // Imaris 7 calls the track "Parent"; its "ID" identifies a spot.
    if (has_column(source, "collection") && has_column(source, "parent") && !has_column(source, "trackid")) {
        source->particle_column = find_column(source, (const char *const[]){"parent", nullptr});
    }
    rows->is_aperiodic = find_column(source, tracker_names) != MBS_NO_COLUMN;
    rows->has_lineages = has_column(source, "trackid") && (has_column(source, "id") || has_column(source, "spotid"));
    size_t axis_columns[3];
    for (size_t axis = 0; axis < 3; axis++) {
        axis_columns[axis] = find_column(source, axis_names[axis]);
    }
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) keypoints = mbs_keypoints_find(source, strings);
    const bool has_ids = source->particle_column != MBS_NO_COLUMN, has_frames = source->frame_column != MBS_NO_COLUMN;
    if ((axis_columns[0] == MBS_NO_COLUMN || has_column(source, "instancescore")) &&
        (has_ids ? has_frames && keypoints->len > 0 : keypoints->len > 1)) {
        return mbs_keypoints_read(source, keypoints, rows, error);
    }
    if (!has_frames) {
        (void)fail_missing_column(source, rows, "frame", error);
        mbs_error_prefix(error, "these are not tracks (an edge list is for 'mbsoup blanket', and a "
                                "saved state for 'mbsoup simulate --state')");
        return MBS_BAD_INPUT;
    }
    if (!has_ids || axis_columns[0] == MBS_NO_COLUMN || axis_columns[1] == MBS_NO_COLUMN) {
        return fail_missing_column(source, rows,
                                   !has_ids                           ? "particle"
                                   : axis_columns[0] == MBS_NO_COLUMN ? "x"
                                                                      : "y",
                                   error);
    }
    // A z column without values is 2-D data.
    size_t row = source->first_row;
    while (axis_columns[2] != MBS_NO_COLUMN &&
           mbs_table_is_missing(source->table, MIN(row, mbs_table_get_row_count(source->table) - 1), axis_columns[2])) {
        if (++row >= mbs_table_get_row_count(source->table)) {
            axis_columns[2] = MBS_NO_COLUMN;
        }
    }
    return read_long_table(source, axis_columns, rows, error);
}

static mbs_status read_table(mbs_track_table *source, mbs_track_rows *rows, const char *head, mbs_error *error) {
    // TrackMate's first header row must match more of these than its other rows do.
    static const char *const hints[] = {"frame",      "timestep",   "step",       "t",          "time",
                                        "particle",   "track_id",   "trackid",    "track",      "id",
                                        "x",          "y",          "position_x", "position_y", "position_z",
                                        "position_t", "position x", "position y", "frame_idx",  nullptr};
    char *text = nullptr;
    MBS_TRY(mbs_text_file_read(rows->path, MBS_MAX_TABLE_MIB, &text, error));
    const bool is_deeplabcut = mbs_deeplabcut_remove_preamble(text);
    const mbs_status status = mbs_table_parse(rows->path, text, hints, is_deeplabcut, &source->table, error);
    // A header with repeated names is readable only as a row of data.
    if (status != MBS_OK &&
        (status != MBS_BAD_INPUT || is_deeplabcut || !g_file_test(rows->path, G_FILE_TEST_IS_REGULAR) ||
         mbs_table_read_headerless(rows->path, &source->table, nullptr) != MBS_OK)) {
        return status;
    }
    g_autoptr(GArray) keypoints = mbs_keypoints_find_deeplabcut(source);
    if (keypoints != nullptr) {
        rows->is_aperiodic = true;
        return mbs_keypoints_read(source, keypoints, rows, error);
    }
    if (status != MBS_OK && !has_only_equal_duplicates(source->table)) {
        return status;
    }
    source->first_row = status != MBS_OK || is_deeplabcut;
    MBS_TRY(name_columns(source, rows, head, error));
    return read_named_columns(source, rows, error);
}

mbs_status mbs_track_table_read(mbs_track_rows *rows, const char *head, mbs_error *error) {
    mbs_track_table source = {.names = g_ptr_array_new_with_free_func(g_free), .particle_column = MBS_NO_COLUMN};
    const mbs_status status = read_table(&source, rows, head, error);
    g_ptr_array_unref(source.names);
    mbs_table_destroy(source.table);
    return status;
}
