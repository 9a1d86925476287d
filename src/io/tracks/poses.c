// Tables with several points in a row: SLEAP, DeepLabCut, idtracker.ai and the like.
#include "core/fail.h"
#include "io/tracks/columns.h"

#include <math.h>
#include <string.h>

constexpr int MAX_HEADER_ROWS = 4;
constexpr int MIN_GROUP_SIZE = 3; // fewer individuals cannot have a blanket between them

static const mbs_keypoint no_keypoint = {.axis_columns = {MBS_NO_COLUMN, MBS_NO_COLUMN, MBS_NO_COLUMN},
                                         .likelihood_column = MBS_NO_COLUMN};

static GArray *remove_incomplete_keypoints(GArray *keypoints) {
    for (guint i = keypoints->len; i-- > 0;) {
        const size_t *columns = g_array_index(keypoints, mbs_keypoint, i).axis_columns;
        if (columns[0] == MBS_NO_COLUMN || columns[1] == MBS_NO_COLUMN) {
            g_array_remove_index(keypoints, i);
        }
    }
    return keypoints;
}

GArray *mbs_keypoints_find(const mbs_track_table *source, GStringChunk *strings) {
    g_autoptr(GRegex) pattern = g_regex_new(
        "^(?:(?<name>.+)[._ -](?<axis>[xyz])|(?<axis>[xyz])(?:[._ ]|(?=\\d))(?<name>.+?))(?: ?[(\\[].*[)\\]])?$",
        G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, nullptr);
    g_autoptr(GHashTable) ordinals = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *keypoints = g_array_new(FALSE, FALSE, sizeof(mbs_keypoint));
    for (size_t column = 0; column < source->names->len; column++) {
        g_autoptr(GMatchInfo) match = nullptr;
        if (!g_regex_match(pattern, source->names->pdata[column], 0, &match)) {
            continue;
        }
        g_autofree char *name = g_match_info_fetch_named(match, "name");
        g_autofree char *axis = g_match_info_fetch_named(match, "axis");
        if (!g_hash_table_contains(ordinals, name)) {
            mbs_keypoint keypoint = no_keypoint;
            char *copy = g_string_chunk_insert(strings, name);
            keypoint.name = copy;
            g_hash_table_insert(ordinals, copy, GUINT_TO_POINTER(keypoints->len));
            g_array_append_vals(keypoints, &keypoint, 1);
        }
        g_array_index(keypoints, mbs_keypoint, GPOINTER_TO_UINT(g_hash_table_lookup(ordinals, name)))
            .axis_columns[g_ascii_tolower(axis[0]) - 'x'] = column;
    }
    return remove_incomplete_keypoints(keypoints);
}

bool mbs_deeplabcut_remove_preamble(char *text) {
    g_autoptr(GRegex) pattern =
        g_regex_new("\\A((?:.*+\\n){0,20}?)(?:\\W?individuals\\W.*+\\s++)?\\W?bodyparts\\W.*+\\s++\\W?coords\\W",
                    G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    int preamble_length = 0;
    if (!g_regex_match(pattern, text, 0, &match) || !g_match_info_fetch_pos(match, 1, nullptr, &preamble_length)) {
        return false;
    }
    size_t line_count = 0;
    for (int i = 0; i < preamble_length; i++) {
        line_count += text[i] == '\n';
    }
    memset(text, '\n', line_count);
    memmove(text + line_count, text + preamble_length, strlen(text + preamble_length) + 1);
    return true;
}

static size_t find_header_row(const mbs_table *table, const char *label) {
    for (size_t row = 0; row < MIN(mbs_table_get_row_count(table), MAX_HEADER_ROWS); row++) {
        if (g_ascii_strcasecmp(mbs_table_get_text(table, row, 0), label) == 0) {
            return row;
        }
    }
    return SIZE_MAX;
}

GArray *mbs_keypoints_find_deeplabcut(mbs_track_table *source) {
    const mbs_table *table = source->table;
    const size_t individual_row = find_header_row(table, "individuals"), part_row = find_header_row(table, "bodyparts"),
                 axis_row = find_header_row(table, "coords");
    if (part_row == SIZE_MAX || axis_row == SIZE_MAX) {
        return nullptr;
    }
    source->first_row = axis_row + 1;
    // The index is a frame number, or an image's path in training data.
    const bool has_frames =
        source->first_row < mbs_table_get_row_count(table) && mbs_table_is_number(table, source->first_row, 0);
    source->frame_column = has_frames ? 0 : MBS_NO_COLUMN;
    GArray *keypoints = g_array_new(FALSE, FALSE, sizeof(mbs_keypoint));
    mbs_keypoint *current = nullptr;
    for (size_t column = 1; column < mbs_table_get_column_count(table); column++) {
        mbs_keypoint keypoint = no_keypoint;
        keypoint.individual = individual_row != SIZE_MAX ? mbs_table_get_text(table, individual_row, column) : nullptr;
        keypoint.name = mbs_table_get_text(table, part_row, column);
        if (current == nullptr || strcmp(current->name, keypoint.name) != 0 ||
            g_strcmp0(current->individual, keypoint.individual) != 0) {
            g_array_append_vals(keypoints, &keypoint, 1);
            current = &g_array_index(keypoints, mbs_keypoint, keypoints->len - 1);
        }
        const char *axis = mbs_table_get_text(table, axis_row, column);
        const char letter = g_ascii_tolower(axis[0]);
        if (letter >= 'x' && letter <= 'z' && axis[1] == '\0') {
            current->axis_columns[letter - 'x'] = column;
        } else if (g_ascii_strcasecmp(axis, "likelihood") == 0) {
            current->likelihood_column = column;
        }
    }
    return remove_incomplete_keypoints(keypoints);
}

// DeepLabCut reports a position even for a point that it does not see, with a likelihood near 0.
static bool is_unlikely(const mbs_track_table *source, const mbs_keypoint *keypoint, size_t row,
                        double min_likelihood) {
    double likelihood = 0;
    return keypoint->likelihood_column != MBS_NO_COLUMN &&
           mbs_table_parse_number(source->table, row, keypoint->likelihood_column, &likelihood, nullptr) == MBS_OK &&
           likelihood < min_likelihood;
}

// DeepLabCut assigns landmarks that belong to no animal to the individual "single".
static bool is_landmark(const mbs_keypoint *keypoint) {
    return g_strcmp0(keypoint->individual, "single") == 0;
}

static size_t count_individuals(const mbs_track_table *source, const GArray *keypoints) {
    g_autoptr(GHashTable) individuals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < keypoints->len; i++) {
        const mbs_keypoint *keypoint = &g_array_index(keypoints, mbs_keypoint, i);
        if (keypoint->individual != nullptr && !is_landmark(keypoint)) {
            g_hash_table_add(individuals, g_strdup(keypoint->individual));
        }
    }
    for (size_t row = source->first_row;
         source->particle_column != MBS_NO_COLUMN && row < mbs_table_get_row_count(source->table); row++) {
        char buffer[32];
        const char *id = mbs_track_table_get_id(source, row, buffer);
        if (id != nullptr && !g_hash_table_contains(individuals, id)) {
            g_hash_table_add(individuals, g_strdup(id));
        }
    }
    return g_hash_table_size(individuals);
}

// A mean of keypoints would jump whenever one is occluded, so the one that is seen most often is used.
static const char *find_most_visible(const mbs_track_table *source, const GArray *keypoints, double min_likelihood) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best_name = nullptr;
    size_t best_count = 0;
    for (guint i = 0; i < keypoints->len; i++) {
        const mbs_keypoint *keypoint = &g_array_index(keypoints, mbs_keypoint, i);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, keypoint->name));
        for (size_t row = source->first_row; row < mbs_table_get_row_count(source->table) && !is_landmark(keypoint);
             row++) {
            count += mbs_table_is_number(source->table, row, keypoint->axis_columns[0]) &&
                     !is_unlikely(source, keypoint, row, min_likelihood);
        }
        g_hash_table_insert(counts, (void *)keypoint->name, GSIZE_TO_POINTER(count));
        if (count > best_count) {
            best_count = count;
            best_name = keypoint->name;
        }
    }
    return best_name;
}

// Sets `selected` to the keypoint that stands for each individual, or nullptr for every keypoint.
static mbs_status select_keypoint(const mbs_track_table *source, const GArray *keypoints, size_t individual_count,
                                  mbs_track_rows *rows, const char **selected, mbs_error *error) {
    const char *requested = rows->config->keypoint;
    bool is_found = false;
    bool has_several = false;
    for (guint i = 0; i < keypoints->len; i++) {
        const char *name = g_array_index(keypoints, mbs_keypoint, i).name;
        is_found |= strcmp(name, requested) == 0;
        has_several |= strcmp(name, g_array_index(keypoints, mbs_keypoint, 0).name) != 0;
    }
    *selected = is_found ? requested : nullptr;
    if (requested[0] == '\0' && (individual_count >= MIN_GROUP_SIZE || !has_several)) {
        *selected = find_most_visible(source, keypoints, rows->config->min_likelihood);
    } else if (requested[0] != '\0' && !is_found && strcmp(requested, "all") != 0) {
        return MBS_TRACK_FAIL(rows, 0, error, "tracks.keypoint is '%s', but must be 'all' or a keypoint, such as '%s'",
                              requested, g_array_index(keypoints, mbs_keypoint, 0).name);
    }
    if (*selected != nullptr) {
        g_string_append_printf(rows->notes,
                               "Each individual is one particle, at its keypoint '%s' (tracks.keypoint).\n", *selected);
    } else {
        g_string_append(rows->notes, "Each named point is one particle (tracks.keypoint).\n");
    }
    return MBS_OK;
}

mbs_status mbs_keypoints_read(const mbs_track_table *source, const GArray *keypoints, mbs_track_rows *rows,
                              mbs_error *error) {
    if (keypoints->len == 0) {
        return MBS_TRACK_FAIL(rows, 0, error, "no body part has both x and y");
    }
    const size_t individual_count = count_individuals(source, keypoints);
    const char *selected = nullptr;
    MBS_TRY(select_keypoint(source, keypoints, individual_count, rows, &selected, error));
    g_autoptr(GString) name = g_string_new(nullptr);
    size_t unlikely_count = 0;
    size_t untracked_count = 0;
    for (size_t index = source->first_row; index < mbs_table_get_row_count(source->table); index++) {
        char buffer[32];
        const char *id =
            source->particle_column != MBS_NO_COLUMN ? mbs_track_table_get_id(source, index, buffer) : nullptr;
        if (id == nullptr && source->particle_column != MBS_NO_COLUMN && individual_count > 0) {
            untracked_count++;
            continue;
        }
        for (guint i = 0; i < keypoints->len; i++) {
            const mbs_keypoint *keypoint = &g_array_index(keypoints, mbs_keypoint, i);
            if (selected != nullptr && strcmp(selected, keypoint->name) != 0) {
                continue;
            }
            if (is_unlikely(source, keypoint, index, rows->config->min_likelihood)) {
                unlikely_count++;
                continue;
            }
            const char *individual = id != nullptr ? id : keypoint->individual;
            g_string_assign(name, individual != nullptr ? individual : keypoint->name);
            if (individual != nullptr && selected == nullptr) {
                g_string_append(g_string_append_c(name, '.'), keypoint->name);
            }
            mbs_track_row row;
            MBS_TRY(mbs_track_table_parse_row(source, index, keypoint->axis_columns, &row, error));
            row.particle = mbs_track_rows_intern_name(rows, name->str);
            MBS_TRY(mbs_track_rows_append(rows, row, nullptr, error));
        }
    }
    if (unlikely_count > 0) {
        g_string_append_printf(rows->notes, "Points below tracks.min_likelihood = %g, which count as absent: %zu.\n",
                               rows->config->min_likelihood, unlikely_count);
    }
    if (untracked_count > 0) {
        g_string_append_printf(rows->notes, "Rows in no track, which are not used: %zu.\n", untracked_count);
    }
    return MBS_OK;
}
