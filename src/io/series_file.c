#include "io/series_file.h"

#include "core/fail.h"
#include "io/series/join.h"
#include "io/series/recordings.h"
#include "io/series/sampling.h"
#include "mbsoup/data_file.h"

#include <math.h>
#include <string.h>

constexpr int MAX_DIMENSIONS = 3;

// Finds the position vector that contains `column`. Returns its dimension, or 0 if there is none.
static uint32_t find_axes(const mbs_timed_table *timed, size_t column, size_t axes[MAX_DIMENSIONS]) {
    const mbs_table *table = timed->table;
    g_autofree char *name = g_strdup(mbs_table_get_column_name(table, column));
    const size_t length = strlen(name);
    if (length < 3 || strchr("_ .-", name[length - 2]) == nullptr || strchr("xyzXYZ", name[length - 1]) == nullptr) {
        return 0;
    }
    for (int axis = 0; axis < MAX_DIMENSIONS; axis++) {
        name[length - 1] = (char)('x' + axis);
        const size_t found = mbs_table_find_column(table, name);
        axes[axis] = found != MBS_NO_COLUMN && timed->columns[found].kind == MBS_COLUMN_DATA ? found : MBS_NO_COLUMN;
    }
    if (axes[0] == MBS_NO_COLUMN || axes[1] == MBS_NO_COLUMN) {
        return 0;
    }
    return axes[2] == MBS_NO_COLUMN ? 2 : 3;
}

static void report_excluded_columns(const mbs_timed_table *timed, GString *notes) {
    static const char *const reasons[] = {[MBS_COLUMN_TEXT] = "holds no numbers",
                                          [MBS_COLUMN_SHARED] = "is in both tables",
                                          [MBS_COLUMN_COUNTER] = "is a counter",
                                          [MBS_COLUMN_TIME] = "is the time",
                                          [MBS_COLUMN_DATE] = "is the time"};
    for (const mbs_series_column *column = timed->columns; column < timed->columns + timed->column_count; column++) {
        if (column->kind != MBS_COLUMN_DATA) {
            g_string_append_printf(
                notes, "%s: column '%s' %s, and is not used as a series%s.\n", mbs_table_get_path(timed->table),
                column->name, reasons[column->kind],
                column->kind >= MBS_COLUMN_TIME && timed->clock == nullptr ? "; the rows keep the file's order" : "");
        }
    }
}

static mbs_status read_column(const mbs_timed_table *timed, const mbs_frame_grid *sampling, size_t column,
                              double *frame_values, mbs_error *error) {
    double *row_values = timed->scratch;
    for (size_t i = 0; i < timed->row_count; i++) {
        row_values[i] = timed->columns[column].values[timed->rows[i]];
        if (isnan(row_values[i])) {
            MBS_TRY(mbs_table_parse_number(timed->table, timed->rows[i], column, &row_values[i], error));
        }
    }
    mbs_frame_grid_apply(sampling, row_values, frame_values);
    return MBS_OK;
}

// Free `names` even on failure.
static mbs_status read_series(const mbs_timed_table *timed, const mbs_frame_grid *sampling, bool groups_positions,
                              mbs_series *series, char ***names, mbs_error *error) {
    const size_t width = mbs_table_get_column_count(timed->table);
    *names = g_new0(char *, width + 1);
    MBS_TRY(mbs_series_create(sampling->frame_count, (uint32_t)width, series, error));
    series->signal_count = 0;
    uint32_t column_count = 0;
    for (size_t column = 0; column < width; column++) {
        size_t axes[MAX_DIMENSIONS];
        const uint32_t dimensions = groups_positions ? find_axes(timed, column, axes) : 0;
        if (timed->columns[column].kind != MBS_COLUMN_DATA || (dimensions > 0 && column != axes[0])) {
            continue;
        }
        const mbs_signal signal = {series->signal_count++, column_count, MAX(dimensions, 1), dimensions > 0};
        series->signals[signal.id] = signal;
        for (uint32_t k = 0; k < signal.width; k++) {
            MBS_TRY(read_column(timed, sampling, signal.is_position ? axes[k] : column,
                                mbs_series_get_column(series, column_count++), error));
        }
        const char *name = timed->columns[column].name;
        (*names)[signal.id] = g_strndup(name, strlen(name) - (signal.is_position ? 2 : 0));
    }
    series->column_count = column_count;
    return column_count > 0
               ? MBS_OK
               : MBS_FAIL(error, MBS_BAD_INPUT,
                          "%s has no series: each column is text, a clock, a counter or also in the other table",
                          mbs_table_get_path(timed->table));
}

static mbs_status read_source_and_target(const char *source_path, const char *target_path, GString *notes,
                                         mbs_series_files *files, mbs_error *error) {
    g_auto(mbs_timed_table) source = {};
    g_auto(mbs_timed_table) target = {};
    MBS_TRY(mbs_timed_table_read(source_path, &source, error));
    MBS_TRY(mbs_timed_table_read(target_path, &target, error));
    MBS_TRY(mbs_timed_tables_join(&source, &target, notes, error));
    report_excluded_columns(&source, notes);
    report_excluded_columns(&target, notes);
    const bool uses_source_clock =
        source.clock != nullptr && (target.clock == nullptr || source.clock->kind >= target.clock->kind);
    mbs_frame_grid sampling;
    MBS_TRY(mbs_frame_grid_create(uses_source_clock ? &source : &target, &sampling, notes, error));
    g_auto(GStrv) source_names = nullptr;
    MBS_TRY(read_series(&source, &sampling, false, &files->source, &source_names, error));
    return read_series(&target, &sampling, true, &files->target, &files->names, error);
}

// Concatenates the recordings, whose frame counts are already in `table`.
static mbs_status join_recordings(const mbs_series *recordings, mbs_series_table *table, mbs_error *error) {
    size_t frame_count = 0;
    for (size_t i = 0; i < table->recording_count; i++) {
        frame_count += table->frame_counts[i];
    }
    MBS_TRY(mbs_series_create(frame_count, recordings[0].column_count, &table->series, error));
    for (size_t i = 0, start = 0; i < table->recording_count; start += table->frame_counts[i++]) {
        for (uint32_t column = 0; column < table->series.column_count; column++) {
            memcpy(mbs_series_get_column(&table->series, column) + start, mbs_series_get_column(&recordings[i], column),
                   table->frame_counts[i] * sizeof(double));
        }
    }
    return MBS_OK;
}

static void clear_series(void *series) {
    mbs_series_free(series);
}

static mbs_status read_single_table(const char *path, GString *notes, mbs_series_table *table, mbs_error *error) {
    g_auto(mbs_timed_table) timed = {};
    MBS_TRY(mbs_timed_table_read(path, &timed, error));
    g_autoptr(GArray) row_counts = g_array_new(FALSE, FALSE, sizeof(size_t));
    MBS_TRY(mbs_timed_table_split(&timed, row_counts, error));
    report_excluded_columns(&timed, notes);
    table->has_header = mbs_table_has_header(timed.table);
    table->recording_count = row_counts->len;
    table->frame_counts = g_new(size_t, row_counts->len);
    table->sampling_interval = NAN;
    g_autoptr(GArray) recordings = g_array_new(FALSE, TRUE, sizeof(mbs_series));
    g_array_set_clear_func(g_array_set_size(recordings, row_counts->len), clear_series);
    for (guint i = 0; i < row_counts->len; i++, timed.rows += timed.row_count) {
        timed.row_count = g_array_index(row_counts, size_t, i);
        mbs_frame_grid sampling;
        MBS_TRY(mbs_frame_grid_create(&timed, &sampling, notes, error));
        table->sampling_interval = isnan(table->sampling_interval) ? sampling.interval : table->sampling_interval;
        table->frame_counts[i] = sampling.frame_count;
        g_clear_pointer(&table->names, g_strfreev);
        MBS_TRY(read_series(&timed, &sampling, false, &g_array_index(recordings, mbs_series, i), &table->names, error));
    }
    if (row_counts->len > 1) {
        g_string_append_printf(notes, "%s has %u recordings.\n", path, row_counts->len);
    }
    return join_recordings(&g_array_index(recordings, mbs_series, 0), table, error);
}

mbs_status mbs_series_table_read(const char *path, mbs_series_table *table, mbs_error *error) {
    *table = (mbs_series_table){};
    GString *notes = g_string_new(nullptr);
    const mbs_status status = read_single_table(path, notes, table, error);
    table->notes = g_string_free(notes, FALSE);
    if (status != MBS_OK) {
        mbs_series_table_free(table);
    }
    return status;
}

void mbs_series_table_free(mbs_series_table *table) {
    mbs_series_free(&table->series);
    g_strfreev(table->names);
    g_free(table->notes);
    g_free(table->frame_counts);
    *table = (mbs_series_table){};
}

mbs_status mbs_series_files_read(const char *source_path, const char *target_path, mbs_series_files *files,
                                 mbs_error *error) {
    *files = (mbs_series_files){};
    GString *notes = g_string_new(nullptr);
    const mbs_status status = read_source_and_target(source_path, target_path, notes, files, error);
    files->notes = g_string_free(notes, FALSE);
    if (status != MBS_OK) {
        mbs_series_files_free(files);
    }
    return status;
}

void mbs_series_files_free(mbs_series_files *files) {
    mbs_series_free(&files->source);
    mbs_series_free(&files->target);
    g_strfreev(files->names);
    g_free(files->notes);
    *files = (mbs_series_files){};
}
