#include "io/series/recordings.h"

#include "core/fail.h"
#include "io/ids.h"

#include <math.h>

static const char *const recording_names[] = {"recording", "trial",   "run",   "session",     "subject",
                                              "replicate", "episode", "epoch", "participant", nullptr};
static const char *const particle_names[] = {"particle", "track_id", "trackid", "track", "element",
                                             "cell",     "site",     "id",      nullptr};

// A column that changes more often than this, in rows, is a counter of samples.
constexpr size_t MIN_MEAN_RECORDING_LENGTH = 3;

// Numbers the combinations of the recording columns in sorted order. Returns their count. `labels` has
// two entries per row, of which the second half is workspace.
static size_t label_recordings(const mbs_timed_table *timed, uint32_t *labels) {
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (const char *const *name = recording_names; *name != nullptr; name++) {
        const size_t column = mbs_table_find_column(timed->table, *name);
        if (column != MBS_NO_COLUMN && timed->columns[column].kind != MBS_COLUMN_DATA) {
            g_array_append_val(columns, column);
        }
    }
    if (columns->len == 0) {
        return 1;
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new(nullptr);
    for (size_t row = 0; row < timed->row_count; row++) {
        g_string_truncate(key, 0);
        for (guint i = 0; i < columns->len; i++) {
            g_string_append_printf(key, "%s%s", i > 0 ? "\n" : "",
                                   mbs_table_get_text(timed->table, row, g_array_index(columns, size_t, i)));
        }
        if (!g_hash_table_contains(indices, key->str)) {
            g_ptr_array_add(keys, g_strdup(key->str));
            g_hash_table_insert(indices, keys->pdata[keys->len - 1], GUINT_TO_POINTER(keys->len - 1));
        }
        labels[row] = GPOINTER_TO_UINT(g_hash_table_lookup(indices, key->str));
    }
    uint32_t *ranks = labels + timed->row_count;
    g_auto(GStrv) ids = mbs_ids_sort((const char *const *)keys->pdata, keys->len, ranks);
    for (size_t row = 0; row < timed->row_count; row++) {
        labels[row] = ranks[labels[row]];
    }
    const size_t count = g_strv_length(ids);
    if (count * MIN_MEAN_RECORDING_LENGTH > timed->row_count) {
        memset(labels, 0, timed->row_count * sizeof *labels);
        return 1;
    }
    return count;
}

// The first time column whose cells all parse, or nullptr.
static const mbs_series_column *find_time_column(const mbs_timed_table *timed) {
    for (const mbs_series_column *column = timed->columns; column < timed->columns + timed->column_count; column++) {
        bool is_parsed = column->kind >= MBS_COLUMN_TIME;
        for (size_t row = 0; row < timed->row_count && is_parsed; row++) {
            is_parsed = !isnan(column->values[row]);
        }
        if (is_parsed) {
            return column;
        }
    }
    return nullptr;
}

typedef struct row_keys {
    const uint32_t *labels;
    const mbs_series_column *clock;
} row_keys;

static int compare_rows(const void *first, const void *second, void *context) {
    const row_keys *keys = context;
    const size_t a = *(const size_t *)first, b = *(const size_t *)second;
    const double difference = keys->labels[a] != keys->labels[b] ? (double)keys->labels[a] - keys->labels[b]
                              : keys->clock != nullptr           ? keys->clock->values[a] - keys->clock->values[b]
                                                                 : 0;
    return (difference > 0) - (difference < 0);
}

mbs_status mbs_timed_table_split(mbs_timed_table *timed, GArray *row_counts, mbs_error *error) {
    // A row number is the clock only because the time repeats.
    if (timed->clock != nullptr && timed->clock->kind == MBS_COLUMN_COUNTER && find_time_column(timed) != nullptr) {
        timed->clock = nullptr;
    }
    const size_t particle_column = mbs_table_find_any_column(timed->table, particle_names);
    if (timed->clock == nullptr && particle_column != MBS_NO_COLUMN) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "%s has a row per particle and frame",
                        mbs_table_get_path(timed->table));
    }
    uint32_t *labels = MBS_NEW(&timed->arena, uint32_t, 2 * timed->row_count);
    if (labels == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const size_t label_count = label_recordings(timed, labels);
    if (timed->clock == nullptr) {
        timed->clock = find_time_column(timed);
        for (size_t row = 1; timed->clock != nullptr && label_count == 1 && row < timed->row_count; row++) {
            labels[row] = labels[row - 1] + (timed->clock->values[row] < timed->clock->values[row - 1]);
        }
    }
    g_qsort_with_data(timed->rows, (gint)timed->row_count, sizeof *timed->rows, compare_rows,
                      &(row_keys){labels, timed->clock});
    for (size_t i = 1, start = 0; i <= timed->row_count; i++) {
        if (i == timed->row_count || labels[timed->rows[i]] != labels[timed->rows[start]]) {
            g_array_append_vals(row_counts, &(size_t){i - start}, 1);
            start = i;
        } else if (timed->clock != nullptr &&
                   mbs_timed_table_get_time(timed, i) == mbs_timed_table_get_time(timed, i - 1)) {
            return MBS_FAIL(error, MBS_NOT_APPLICABLE, "%s: %s %s occurs twice in one recording",
                            mbs_table_get_path(timed->table), timed->clock->name,
                            mbs_timed_table_get_text(timed, timed->clock, i));
        }
    }
    return MBS_OK;
}
