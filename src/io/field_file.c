#include "io/field_file.h"

#include "core/fail.h"
#include "io/ids.h"
#include "numerics/statistics.h"

static const char *const time_names[] = {"frame", "timestep", "step", "t", "time", nullptr};
static const char *const id_names[] = {"particle", "element", "cell", "site", "id", nullptr};
static const char *const axis_names[] = {"x", "y", "z"};

typedef struct field_columns {
    size_t time, keys[3], key_count;
    size_t states[MBS_MAX_DISCOVERY_COLUMNS], state_count;
} field_columns;

static bool find_columns(const mbs_table *table, field_columns *columns) {
    columns->time = mbs_table_find_any_column(table, time_names);
    for (size_t axis = 0; axis < 3 && mbs_table_find_column(table, axis_names[axis]) != MBS_NO_COLUMN; axis++) {
        columns->keys[columns->key_count++] = mbs_table_find_column(table, axis_names[axis]);
    }
    const size_t id = mbs_table_find_any_column(table, id_names);
    if (columns->time == MBS_NO_COLUMN || (id == MBS_NO_COLUMN ? columns->key_count == 0 : columns->key_count > 1)) {
        return false;
    }
    if (id != MBS_NO_COLUMN) {
        columns->keys[0] = id;
        columns->key_count = 1;
    }
    for (size_t column = 0;
         column < mbs_table_get_column_count(table) && columns->state_count < G_N_ELEMENTS(columns->states); column++) {
        bool is_state = column != columns->time && mbs_table_is_number(table, 0, column);
        for (size_t k = 0; k < columns->key_count; k++) {
            is_state &= column != columns->keys[k];
        }
        columns->states[columns->state_count] = column;
        columns->state_count += is_state;
    }
    return columns->state_count > 0;
}

// Writes each row's cell index. A cell without an id is named by its coordinates, as in 3_7.
static char **index_cells(const mbs_table *table, const field_columns *columns, uint32_t *cells) {
    const size_t row_count = mbs_table_get_row_count(table);
    g_auto(GStrv) keys = g_new0(char *, row_count + 1);
    for (size_t row = 0; row < row_count; row++) {
        char *parts[4] = {};
        for (size_t k = 0; k < columns->key_count; k++) {
            parts[k] = (char *)(uintptr_t)mbs_table_get_text(table, row, columns->keys[k]);
        }
        keys[row] = g_strjoinv("_", parts);
    }
    return mbs_ids_sort((const char *const *)keys, (uint32_t)row_count, cells);
}

static mbs_status read_table(const mbs_table *table, mbs_arena *arena, mbs_observations *observations, char ***names,
                             mbs_error *error) {
    field_columns columns = {};
    if (!find_columns(table, &columns)) {
        return MBS_NOT_APPLICABLE;
    }
    const size_t row_count = mbs_table_get_row_count(table);
    uint32_t *cells = MBS_NEW(arena, uint32_t, row_count);
    double *times = MBS_NEW(arena, double, row_count),
           *values = MBS_NEW(arena, double, (row_count * columns.state_count));
    size_t *order = MBS_NEW(arena, size_t, row_count), *frame_count = MBS_NEW(arena, size_t, 1);
    bool *is_filled = MBS_NEW(arena, bool, row_count);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    MBS_TRY(mbs_table_parse_column(table, columns.time, times, 1, error));
    *names = index_cells(table, &columns, cells);
    const uint32_t cell_count = g_strv_length(*names);
    mbs_sort_indices(order, times, row_count);
    *frame_count = row_count / cell_count;
    const double interval = *frame_count > 1 ? times[order[cell_count]] - times[order[0]] : 0;
    for (size_t i = 0; i < row_count; i++) {
        const size_t row = order[i], frame = i / cell_count, index = frame * cell_count + cells[row];
        const double step = frame > 0 ? times[row] - times[order[i - cell_count]] : interval;
        if (frame == *frame_count || times[row] != times[order[frame * cell_count]] || is_filled[index] ||
            fabs(step - interval) > interval / 2) {
            return MBS_TABLE_FAIL(
                table, row, error,
                "a field requires evenly spaced times, with one row for each of its %u cells at each time", cell_count);
        }
        is_filled[index] = true;
        for (size_t k = 0; k < columns.state_count; k++) {
            MBS_TRY(
                mbs_table_parse_number(table, row, columns.states[k], &values[index * columns.state_count + k], error));
        }
    }
    *observations = (mbs_observations){cell_count, (uint32_t)columns.state_count, 1,       frame_count,
                                       values,     (const char *const *)*names,   interval};
    return MBS_OK;
}

mbs_status mbs_field_read(const char *path, mbs_arena *arena, mbs_observations *observations, char ***names,
                          mbs_error *error) {
    mbs_table *table = nullptr;
    if (mbs_table_read(path, time_names, &table, nullptr) != MBS_OK) {
        return MBS_NOT_APPLICABLE;
    }
    const mbs_status status = read_table(table, arena, observations, names, error);
    mbs_table_destroy(table);
    return status;
}
