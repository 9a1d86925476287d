#include "pipeline/observations_file.h"

#include "core/fail.h"
#include "io/field_file.h"
#include "io/ids.h"
#include "io/series_file.h"
#include "mbsoup/data_file.h"

constexpr double INTERVAL_TOLERANCE = 0.02; // relative, between recordings

static mbs_status check_same_variables(const mbs_observation_files *files, const char *path, const char *const *names,
                                       const mbs_observations *addition, mbs_error *error) {
    const char *const *lists[] = {(const char *const *)files->names, names};
    for (size_t list = 0; list < 2 && !g_strv_equal(lists[0], lists[1]); list++) {
        for (const char *const *name = lists[list]; *name != nullptr; name++) {
            if (!g_strv_contains(lists[1 - list], *name)) {
                return MBS_FAIL(error, MBS_BAD_INPUT,
                                "%s %s '%s', unlike the first file; recordings must have the same variables", path,
                                list == 0 ? "lacks" : "has", *name);
            }
        }
    }
    const mbs_observations *existing = &files->observations;
    if (addition->state_count != existing->state_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has %u states per variable, but the first file has %u", path,
                        addition->state_count, existing->state_count);
    }
    if (addition->interval > 0 && existing->interval > 0 &&
        fabs(addition->interval / existing->interval - 1) > INTERVAL_TOLERANCE) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has a sampling interval of %g, but an earlier file has %g", path,
                        addition->interval, existing->interval);
    }
    return MBS_OK;
}

// A variable's states for one sample start at sample × strides[0] + variable × strides[1] in `addition`.
static mbs_status append_recordings(mbs_observation_files *files, const char *path, const mbs_observations *addition,
                                    const size_t strides[2], mbs_error *error) {
    const size_t count = addition->variable_count, width = addition->state_count;
    MBS_AUTO_ARENA scratch = {};
    uint32_t *ranks = MBS_NEW(&scratch, uint32_t, count);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    g_auto(GStrv) names = mbs_ids_sort(addition->names, addition->variable_count, ranks);
    if (g_strv_length(names) != count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has two variables with the same name", path);
    }
    if (files->names == nullptr) {
        files->names = g_steal_pointer(&names);
        files->observations = *addition;
    } else {
        MBS_TRY(check_same_variables(files, path, (const char *const *)names, addition, error));
    }
    const size_t sample_count = mbs_observations_count_samples(addition), start = files->values.count;
    if (start + sample_count * count * width > MBS_MAX_OBSERVATION_VALUES) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "with %s, the recordings exceed the limit of %d values", path,
                        MBS_MAX_OBSERVATION_VALUES);
    }
    if (!mbs_list_reserve(&files->values, sample_count * count * width, sizeof(double))) {
        return MBS_OUT_OF_MEMORY(error);
    }
    files->values.count += sample_count * count * width;
    g_array_append_vals(files->sample_counts, addition->sample_counts, (guint)addition->recording_count);
    double *values = files->values.items;
    for (size_t t = 0; t < sample_count; t++) {
        for (size_t i = 0; i < count; i++) {
            memcpy(values + start + (t * count + ranks[i]) * width, addition->values + t * strides[0] + i * strides[1],
                   width * sizeof *values);
        }
    }
    files->observations =
        (mbs_observations){addition->variable_count,
                           addition->state_count,
                           files->sample_counts->len,
                           &g_array_index(files->sample_counts, size_t, 0),
                           values,
                           (const char *const *)files->names,
                           files->observations.interval > 0 ? files->observations.interval : addition->interval};
    return MBS_OK;
}

static mbs_status append_series(mbs_observation_files *files, const char *path, const mbs_series_table *table,
                                mbs_error *error) {
    g_string_append(files->notes, table->notes);
    const mbs_observations addition = {table->series.column_count,
                                       1,
                                       table->recording_count,
                                       table->frame_counts,
                                       table->series.values,
                                       (const char *const *)table->names,
                                       fmax(table->sampling_interval, 0)};
    return append_recordings(files, path, &addition, (const size_t[]){1, table->series.frame_count}, error);
}

static mbs_status append_tracks(mbs_observation_files *files, const char *path, const mbs_tracks *tracks,
                                mbs_observables observables, mbs_error *error) {
    g_string_append(files->notes, tracks->notes);
    files->are_tracks = true;
    if (observables == MBS_OBSERVABLES_AUTO && !tracks->has_named_states) {
        observables = mbs_choose_observables_for_unnamed_states(g_strv_length(tracks->state_names));
        g_string_append_printf(
            files->notes, "Discovery observes the particles' motion%s; tracks.states selects states instead.\n",
            observables == MBS_OBSERVABLES_BOTH && tracks->state_names[0] != nullptr ? " and other numeric columns"
                                                                                     : "");
    }
    MBS_AUTO_ARENA arena = {};
    mbs_observations addition;
    const mbs_status status =
        mbs_observations_read_history(tracks->history, SIZE_MAX, observables, &arena, &addition, error);
    if (status != MBS_OK) {
        mbs_error_prefix(error, "%s", path);
        return status == MBS_NOT_APPLICABLE ? MBS_BAD_INPUT : status;
    }
    addition.names = (const char *const *)tracks->names;
    const size_t strides[] = {(size_t)addition.variable_count * addition.state_count, addition.state_count};
    return append_recordings(files, path, &addition, strides, error);
}

static mbs_status append_field(mbs_observation_files *files, const char *path, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    g_auto(GStrv) names = nullptr;
    mbs_observations addition;
    MBS_TRY(mbs_field_read(path, &arena, &addition, &names, error));
    files->are_tracks = true;
    const size_t strides[] = {(size_t)addition.variable_count * addition.state_count, addition.state_count};
    return append_recordings(files, path, &addition, strides, error);
}

// A file that is not a table with one row per time is tracks or a field. So is a table without a header,
// if a comment or tracks.columns names its columns.
static mbs_status append_file(mbs_observation_files *files, const char *path, const mbs_tracks_config *tracks_config,
                              mbs_observables observables, mbs_error *error) {
    [[gnu::cleanup(mbs_series_table_free)]] mbs_series_table table = {};
    mbs_error series_error;
    const mbs_status series_status = mbs_series_table_read(path, &table, &series_error);
    if (series_status == MBS_OK && table.has_header) {
        return append_series(files, path, &table, error);
    }
    [[gnu::cleanup(mbs_tracks_free)]] mbs_tracks tracks = {};
    const mbs_status status = mbs_tracks_read(path, tracks_config, &tracks, error);
    if (status == MBS_OK) {
        return append_tracks(files, path, &tracks, observables, error);
    }
    if (series_status == MBS_OK) {
        return append_series(files, path, &table, error);
    }
    const mbs_status field_status = append_field(files, path, error);
    if (field_status == MBS_OK || (field_status != MBS_NOT_APPLICABLE && series_status == MBS_NOT_APPLICABLE)) {
        return field_status;
    }
    return series_status == MBS_NOT_APPLICABLE ? status : MBS_FAIL(error, series_status, "%s", series_error.message);
}

mbs_status mbs_observation_files_read(const char *const *paths, const mbs_tracks_config *tracks_config,
                                      mbs_observables observables, mbs_observation_files *files, mbs_error *error) {
    *files = (mbs_observation_files){.sample_counts = g_array_new(FALSE, FALSE, sizeof(size_t)),
                                     .notes = g_string_new(nullptr)};
    for (; *paths != nullptr; paths++) {
        MBS_TRY(append_file(files, *paths, tracks_config, observables, error));
    }
    return MBS_OK;
}

// "blanket" is accepted as sensory, since the test does not distinguish the two.
static mbs_status parse_role(const mbs_table *table, size_t row, size_t column, uint8_t *role, mbs_error *error) {
    const char *text = mbs_table_get_text(table, row, column);
    for (*role = 0; *role < MBS_ROLE_COUNT; ++*role) {
        if (g_ascii_strcasecmp(text, mbs_role_name(*role)) == 0 ||
            (*role == MBS_ROLE_SENSORY && g_ascii_strcasecmp(text, "blanket") == 0)) {
            return MBS_OK;
        }
    }
    return MBS_TABLE_FAIL(table, row, error, "role '%.40s' must be internal, active, sensory, blanket or external",
                          text);
}

// Matches a name exactly, or else as a number (7 and 7.0) or ignoring case.
static size_t find_variable(const mbs_observation_files *files, const mbs_table *table, size_t row, size_t column) {
    const char *text = mbs_table_get_text(table, row, column);
    int64_t number = 0;
    g_autofree char *canonical = mbs_table_parse_integer(table, row, column, &number, nullptr) == MBS_OK
                                     ? g_strdup_printf("%" G_GINT64_FORMAT, number)
                                     : g_strdup(text);
    size_t match = SIZE_MAX;
    for (size_t i = 0; files->names[i] != nullptr; i++) {
        if (strcmp(files->names[i], text) == 0) {
            return i;
        }
        match = g_ascii_strcasecmp(files->names[i], canonical) == 0 ? i : match;
    }
    return match;
}

static mbs_status assign_roles(const mbs_table *table, const char *const *id_headings, mbs_observation_files *files,
                               mbs_error *error) {
    size_t id_column = 0, role_column = 0;
    MBS_TRY(mbs_table_require_any_column(table, id_headings, &id_column, error));
    MBS_TRY(mbs_table_require_column(table, "role", &role_column, error));
    const uint32_t count = files->observations.variable_count;
    files->observations.roles = files->roles = memset(g_malloc(count), MBS_ROLE_COUNT, count);
    for (size_t row = 0; row < mbs_table_get_row_count(table); row++) {
        const size_t variable = find_variable(files, table, row, id_column);
        if (variable == SIZE_MAX || files->roles[variable] != MBS_ROLE_COUNT) {
            return MBS_TABLE_FAIL(table, row, error, "'%.80s' %s", mbs_table_get_text(table, row, id_column),
                                  variable == SIZE_MAX ? "is not a variable of the data" : "is listed twice");
        }
        MBS_TRY(parse_role(table, row, role_column, &files->roles[variable], error));
    }
    const uint8_t *missing = memchr(files->roles, MBS_ROLE_COUNT, count);
    return missing == nullptr ? MBS_OK
                              : MBS_FAIL(error, MBS_BAD_INPUT, "%s gives no role to '%s'; every variable requires one",
                                         mbs_table_get_path(table), files->names[missing - files->roles]);
}

mbs_status mbs_observation_files_read_roles(const char *path, mbs_observation_files *files, mbs_error *error) {
    static const char *const id_headings[] = {"particle", "variable", "name", "node", "id", nullptr};
    mbs_table *table = nullptr;
    MBS_TRY(mbs_table_read(path, (const char *const[]){"role", nullptr}, &table, error));
    const mbs_status status = assign_roles(table, id_headings, files, error);
    mbs_table_destroy(table);
    return status;
}

void mbs_observation_files_free(mbs_observation_files *files) {
    if (files->notes != nullptr) {
        free(files->values.items);
        g_array_unref(files->sample_counts);
        g_string_free(files->notes, TRUE);
    }
    g_strfreev(files->names);
    g_free(files->roles);
    *files = (mbs_observation_files){};
}
