#include "io/series/join.h"

#include "core/fail.h"

#include <math.h>
#include <string.h>

// The tables must match in at least 1 of this many rows of the shorter.
constexpr size_t MAX_ROWS_PER_MATCH = 4;

// Increments that correlate above this come from one quantity, rounded or in other units.
// Two smooth measurements can come close, so they need the higher one.
constexpr double MIN_CLOCK_CORRELATION = 0.999;
constexpr double MIN_COPY_CORRELATION = 1 - 1e-7;

static double get_median_step(const mbs_timed_table *timed) {
    return mbs_compute_median_step(timed, timed->clock->values);
}

static bool have_comparable_clocks(const mbs_timed_table *a, const mbs_timed_table *b) {
    if (a->clock == nullptr || b->clock == nullptr ||
        (a->clock->kind == MBS_COLUMN_DATE) != (b->clock->kind == MBS_COLUMN_DATE)) {
        return false;
    }
    // Clocks of different names may count in different units, or from different origins.
    return a->clock->kind == MBS_COLUMN_DATE || g_ascii_strcasecmp(a->clock->name, b->clock->name) == 0 ||
           (a->clock->kind == MBS_COLUMN_TIME && b->clock->kind == MBS_COLUMN_TIME &&
            fabs(get_median_step(a) / get_median_step(b) - 1) < 0.1);
}

static double measure_distance(const mbs_timed_table *a, size_t i, const mbs_timed_table *b, size_t k) {
    return i < a->row_count && k < b->row_count ? fabs(mbs_timed_table_get_time(a, i) - mbs_timed_table_get_time(b, k))
                                                : INFINITY;
}

static mbs_status join_on_time(mbs_timed_table *a, mbs_timed_table *b, GString *notes, mbs_error *error) {
    const double tolerance = fmax(fmin(get_median_step(a), get_median_step(b)) / 2, 0);
    g_autofree char *ranges = g_strdup_printf(
        "%s has %.40s from %.40s to %.40s, and %s has %.40s from %.40s to %.40s", mbs_table_get_path(a->table),
        a->clock->name, mbs_timed_table_get_text(a, a->clock, 0),
        mbs_timed_table_get_text(a, a->clock, a->row_count - 1), mbs_table_get_path(b->table), b->clock->name,
        mbs_timed_table_get_text(b, b->clock, 0), mbs_timed_table_get_text(b, b->clock, b->row_count - 1));
    size_t count = 0;
    for (size_t i = 0, k = 0; i < a->row_count && k < b->row_count;) {
        const double distance = measure_distance(a, i, b, k);
        if (distance <= tolerance && distance <= measure_distance(a, i + 1, b, k) &&
            distance <= measure_distance(a, i, b, k + 1)) {
            a->rows[count] = a->rows[i++];
            b->rows[count++] = b->rows[k++];
        } else if (mbs_timed_table_get_time(a, i) < mbs_timed_table_get_time(b, k)) {
            i++;
        } else {
            k++;
        }
    }
    if (count * MAX_ROWS_PER_MATCH < MIN(a->row_count, b->row_count)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the tables have only %zu times in common: %s", count, ranges);
    }
    if (count < MAX(a->row_count, b->row_count)) {
        g_string_append_printf(notes, "Using the %zu times that the tables have in common: %s.\n", count, ranges);
    }
    a->row_count = b->row_count = count;
    return MBS_OK;
}

static mbs_series_column *find_namesake(const mbs_timed_table *timed, const mbs_series_column *column) {
    const size_t index =
        column->index != MBS_NO_COLUMN ? mbs_table_find_column(timed->table, column->name) : MBS_NO_COLUMN;
    return index != MBS_NO_COLUMN ? &timed->columns[index] : nullptr;
}

static mbs_status check_row_order(const mbs_timed_table *a, const mbs_timed_table *b, mbs_error *error) {
    if (a->row_count != b->row_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s has %zu rows but %s has %zu; they need the same rows, or a time column of the same name",
                        mbs_table_get_path(a->table), a->row_count, mbs_table_get_path(b->table), b->row_count);
    }
    for (const mbs_series_column *column = a->columns; column < a->columns + a->column_count; column++) {
        const mbs_series_column *other = column->kind >= MBS_COLUMN_COUNTER ? find_namesake(b, column) : nullptr;
        for (size_t i = 0; other != nullptr && other->kind >= MBS_COLUMN_COUNTER && i < a->row_count; i++) {
            const char *expected = mbs_timed_table_get_text(a, column, i),
                       *actual = mbs_timed_table_get_text(b, other, i);
            if (column->values[a->rows[i]] != other->values[b->rows[i]] && strcmp(expected, actual) != 0) {
                return MBS_TABLE_FAIL(b->table, b->rows[i], error,
                                      "%.40s is %.40s here but %.40s in the same row of %s", other->name, actual,
                                      expected, mbs_table_get_path(a->table));
            }
        }
    }
    return MBS_OK;
}

static double correlate_increments(const mbs_timed_table *a, const double *x, const mbs_timed_table *b,
                                   const double *y) {
    const size_t last = a->row_count - 1;
    const double x_mean = (x[a->rows[last]] - x[a->rows[0]]) / (double)last;
    const double y_mean = (y[b->rows[last]] - y[b->rows[0]]) / (double)last;
    double xx = 0, yy = 0, xy = 0;
    for (size_t i = 1; i <= last; i++) {
        const double dx = x[a->rows[i]] - x[a->rows[i - 1]] - x_mean, dy = y[b->rows[i]] - y[b->rows[i - 1]] - y_mean;
        xx += dx * dx;
        yy += dy * dy;
        xy += dx * dy;
    }
    return xy / sqrt(xx * yy);
}

// A column's values in the rows in use.
typedef struct column_view {
    const mbs_timed_table *timed;
    const double *values;
} column_view;

static guint hash_column(const void *key) {
    const column_view *view = key;
    guint hash = 0;
    for (size_t i = 0; i < view->timed->row_count; i++) {
        hash = 31 * hash + g_double_hash(&(double){view->values[view->timed->rows[i]] + 0.0}); // -0 becomes 0
    }
    return hash;
}

static gboolean are_identical(const void *first, const void *second) {
    const column_view *a = first, *b = second;
    size_t i = 0;
    while (i < a->timed->row_count && a->values[a->timed->rows[i]] == b->values[b->timed->rows[i]]) {
        i++;
    }
    return i == a->timed->row_count;
}

static void mark_as_shared(mbs_series_column *column) {
    column->kind = column->kind == MBS_COLUMN_DATA ? MBS_COLUMN_SHARED : column->kind;
}

// Marks the columns of `a` whose values are also in `b`. In a short table, the names must match too.
static void mark_identical_columns(const mbs_timed_table *a, const mbs_timed_table *b) {
    g_autoptr(GHashTable) views = g_hash_table_new_full(hash_column, are_identical, g_free, nullptr);
    for (size_t i = 0; i < b->column_count && b->row_count >= MBS_MIN_PATTERN_ROWS; i++) {
        const column_view view = {b, b->columns[i].values};
        // A column with a NaN equals no other, and would only collide.
        if (are_identical(&view, &view)) {
            g_hash_table_add(views, g_memdup2(&view, sizeof view));
        }
    }
    for (mbs_series_column *column = a->columns; column < a->columns + a->column_count; column++) {
        const column_view view = {a, column->values};
        const mbs_series_column *namesake = find_namesake(b, column);
        if (g_hash_table_contains(views, &view) ||
            (namesake != nullptr && are_identical(&view, &(column_view){b, namesake->values}))) {
            mark_as_shared(column);
        }
    }
}

static void mark_if_correlated(const mbs_timed_table *a, mbs_series_column *x, const mbs_timed_table *b,
                               mbs_series_column *y) {
    const double min_correlation =
        MAX(x->kind, y->kind) >= MBS_COLUMN_COUNTER ? MIN_CLOCK_CORRELATION : MIN_COPY_CORRELATION;
    if (MIN(x->kind, y->kind) == MBS_COLUMN_DATA &&
        fabs(correlate_increments(a, x->values, b, y->values)) > min_correlation) {
        mark_as_shared(x);
        mark_as_shared(y);
    }
}

// A column may be a rounded copy of its namesake, and a monotonic one the other table's clock in other units.
static void mark_rescaled_columns(const mbs_timed_table *a, const mbs_timed_table *b) {
    g_autoptr(GPtrArray) monotonic_columns = g_ptr_array_new();
    for (mbs_series_column *y = b->columns; y < b->columns + b->column_count; y++) {
        if (mbs_is_monotonic(y->values, mbs_table_get_row_count(b->table))) {
            g_ptr_array_add(monotonic_columns, y);
        }
    }
    for (mbs_series_column *x = a->columns; x < a->columns + a->column_count; x++) {
        mbs_series_column *namesake = find_namesake(b, x);
        if (namesake != nullptr) {
            mark_if_correlated(a, x, b, namesake);
        }
        const bool is_monotonic = mbs_is_monotonic(x->values, mbs_table_get_row_count(a->table));
        for (guint i = 0; i < monotonic_columns->len && is_monotonic; i++) {
            mark_if_correlated(a, x, b, monotonic_columns->pdata[i]);
        }
    }
}

mbs_status mbs_timed_tables_join(mbs_timed_table *a, mbs_timed_table *b, GString *notes, mbs_error *error) {
    if (have_comparable_clocks(a, b)) {
        MBS_TRY(join_on_time(a, b, notes, error));
    } else {
        MBS_TRY(check_row_order(a, b, error));
        if (a->clock != nullptr && b->clock != nullptr) {
            g_string_append_printf(notes,
                                   "'%s' and '%s' are not comparable, so the rows are paired in order of time.\n",
                                   a->clock->name, b->clock->name);
        }
        // Sorting one table alone would separate rows that were written side by side.
        mbs_timed_table *sorted = a->clock != nullptr ? a : b, *unsorted = a->clock != nullptr ? b : a;
        if (unsorted->clock == nullptr && sorted->clock != nullptr) {
            for (size_t i = 0; i < sorted->row_count; i++) {
                if (sorted->rows[i] != i) {
                    return MBS_FAIL(error, MBS_BAD_INPUT,
                                    "the rows of %s are not in order of '%s', and %s has no time column to match them; "
                                    "add one, or sort both tables oldest first",
                                    mbs_table_get_path(sorted->table), sorted->clock->name,
                                    mbs_table_get_path(unsorted->table));
                }
            }
        }
    }
    mark_identical_columns(a, b);
    mark_identical_columns(b, a);
    if (a->row_count >= MBS_MIN_PATTERN_ROWS) {
        mark_rescaled_columns(a, b);
    }
    return MBS_OK;
}
