#include "io/series/columns.h"

#include "core/fail.h"
#include "core/text.h"
#include "io/series/dates.h"
#include "io/table/number.h"
#include "numerics/statistics.h"

#include <math.h>
#include <string.h>

// These names denote a clock whatever the values.
static const char *const clock_names[] = {"frame", "time", "timestamp", "datetime", "date", nullptr};
// These tokens occur in measurements' names too, such as "T" and "reaction time".
static const char *const time_tokens[] = {
    "t",       "time", "times", "timestamp", "timestep", "datetime", "date", "ts",   "elapsed", "clock",
    "seconds", "sec",  "s",     "ms",        "frame",    "frames",   "step", "tick", "ticks",   "minutes",
    "hours",   "days", "years", "year",      "month",    "week",     "day",  "hour", "minute",  nullptr};
// A name made of these tokens alone denotes a counter if its values are integers.
static const char *const counter_tokens[] = {
    "index",   "idx",     "id",        "row",     "sample",  "number",    "no",      "run",  "trial",
    "session", "block",   "epoch",     "episode", "step",    "iteration", "iter",    "tick", "frame",
    "year",    "quarter", "month",     "week",    "day",     "of",        "weekday", "hour", "minute",
    "second",  "subject", "replicate", "unnamed", "counter", nullptr};

static const char *get_cell(const mbs_table *table, size_t row, size_t column) {
    return column == MBS_NO_COLUMN ? mbs_table_get_row_label(table, row) : mbs_table_get_text(table, row, column);
}

const char *mbs_timed_table_get_text(const mbs_timed_table *timed, const mbs_series_column *column, size_t i) {
    return get_cell(timed->table, timed->rows[i], column->index);
}

// Splits at punctuation, digits and camel case. Returns how many tokens are in `list`.
static size_t count_listed_tokens(const char *name, const char *const *list, size_t *token_count) {
    size_t listed_count = 0;
    *token_count = 0;
    while (*name != '\0') {
        size_t length = strspn(name, G_CSET_A_2_Z);
        length += strspn(name + length, G_CSET_a_2_z);
        g_autofree char *token = g_ascii_strdown(name, (gssize)length);
        *token_count += length > 0;
        listed_count += g_strv_contains(list, token) ? 1 : 0;
        name += MAX(length, 1);
    }
    return listed_count;
}

static bool has_clock_name(const mbs_timed_table *timed, const mbs_series_column *column) {
    bool matches = false;
    for (const char *const *name = clock_names; *name != nullptr && column->index != MBS_NO_COLUMN; name++) {
        matches |= mbs_table_find_column(timed->table, *name) == column->index;
    }
    return matches;
}

// Sorts `rows` by finite `values`. Returns the index of the first repeated value, or 0 if there is none.
static size_t sort_rows(const double *values, size_t *rows, size_t count) {
    mbs_sort_indices(rows, values, count);
    for (size_t i = 1; i < count; i++) {
        if (values[rows[i]] == values[rows[i - 1]]) {
            return i;
        }
    }
    return 0;
}

double mbs_compute_median_step(const mbs_timed_table *timed, const double *values) {
    for (size_t i = 1; i < timed->row_count; i++) {
        timed->steps[i - 1] = values[timed->rows[i]] - values[timed->rows[i - 1]];
    }
    return timed->row_count < 2 ? NAN : mbs_select_median(timed->steps, 1, timed->row_count - 1);
}

// Returns the largest step between the sorted values over the median step.
static double measure_irregularity(const mbs_timed_table *timed, const double *values) {
    sort_rows(values, timed->rows, timed->row_count);
    double max_step = 0;
    for (size_t i = 1; i < timed->row_count; i++) {
        max_step = fmax(max_step, values[timed->rows[i]] - values[timed->rows[i - 1]]);
    }
    return max_step / mbs_compute_median_step(timed, values);
}

bool mbs_is_monotonic(const double *values, size_t count) {
    bool rises = false, falls = false;
    for (size_t i = 1; i < count && !(rises && falls); i++) {
        rises |= !(values[i] <= values[i - 1]);
        falls |= !(values[i] >= values[i - 1]);
    }
    return rises != falls;
}

// Whether most steps are equal, or the values stay within one step of a straight line.
static bool advances_uniformly(const double *values, size_t count) {
    if (count < MBS_MIN_PATTERN_ROWS) {
        return false;
    }
    const double mean_step = (values[count - 1] - values[0]) / (double)(count - 1);
    size_t repeat_count = 0, restart_count = 0;
    bool is_linear = true;
    for (size_t i = 2; i < count; i++) {
        const double step = values[i] - values[i - 1];
        repeat_count += fabs(step - (values[i - 1] - values[i - 2])) < 1e-6 * fabs(step);
        restart_count += step < 0;
        is_linear &= fabs(values[i] - values[0] - (double)i * mean_step) < fabs(mean_step);
    }
    // Only a counter of whole units may restart; a sawtooth of other values is a signal.
    size_t increment_count = 0;
    for (size_t i = 1; i < count; i++) {
        increment_count += values[i] == values[i - 1] + 1;
    }
    const bool is_cyclic = increment_count + restart_count + 1 >= count && 3 * restart_count < count;
    return is_linear || is_cyclic || (3 * repeat_count > count && mbs_is_monotonic(values, count));
}

static bool are_finite(const double *values, size_t count, bool integers) {
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]) || (integers && values[i] != floor(values[i]))) {
            return false;
        }
    }
    return true;
}

static bool parse_dates(const mbs_timed_table *timed, size_t column, bool is_day_first, double *values) {
    for (size_t row = 0; row < timed->row_count; row++) {
        values[row] = mbs_parse_date(get_cell(timed->table, row, column), is_day_first);
        if (isnan(values[row])) {
            return false;
        }
    }
    return true;
}

// If both orders of day and month are valid, the one that spaces the rows more evenly is meant.
static bool read_dates(const mbs_timed_table *timed, const mbs_series_column *column) {
    double *day_first = timed->scratch;
    const bool has_month_first = parse_dates(timed, column->index, false, column->values);
    if (!parse_dates(timed, column->index, true, day_first)) {
        return has_month_first;
    }
    if (!has_month_first || (memcmp(day_first, column->values, timed->row_count * sizeof *day_first) != 0 &&
                             measure_irregularity(timed, day_first) < measure_irregularity(timed, column->values))) {
        memcpy(column->values, day_first, timed->row_count * sizeof *day_first);
    }
    return true;
}

// Converts integers such as 20200131 or 202001 to seconds, if all are dates.
static bool convert_compact_dates(const mbs_timed_table *timed, double *values) {
    const size_t count = timed->row_count;
    double *seconds = timed->scratch;
    for (size_t i = 0; i < count; i++) {
        const double date = values[i] < 1e6 ? 100 * values[i] + 1 : values[i];
        seconds[i] = mbs_date_to_seconds(floor(date / 1e4), fmod(floor(date / 100), 100), fmod(date, 100));
        if (isnan(seconds[i]) || date < 1.5e7 || date != floor(date)) {
            return false;
        }
    }
    memcpy(values, seconds, count * sizeof *values);
    return true;
}

// Spreadsheets count days from 30 December 1899. Only the years 1954 to 2119 are recognised.
static bool convert_serial_dates(double *values, size_t count) {
    constexpr double MIN_SERIAL = 20000;
    constexpr double MAX_SERIAL = 80000;
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= MIN_SERIAL && values[i] <= MAX_SERIAL)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = mbs_date_to_seconds(1899, 12, 30) + round(values[i] * MBS_SECONDS_PER_DAY);
    }
    return true;
}

// A cell that starts like a number must parse as one, so that a damaged column is not dropped.
static bool is_text_column(const mbs_timed_table *timed, size_t column) {
    bool has_text = false;
    for (size_t row = 0; row < timed->row_count; row++) {
        const char *cell = mbs_table_get_text(timed->table, row, column);
        if (!g_ascii_isalpha(cell[0]) && strpbrk(cell, G_CSET_DIGITS) != nullptr) {
            return false;
        }
        has_text |= !mbs_table_is_missing(timed->table, row, column);
    }
    return has_text;
}

static mbs_column_kind classify_column(const mbs_timed_table *timed, const mbs_series_column *column) {
    const size_t count = timed->row_count;
    const bool is_label = column->index == MBS_NO_COLUMN, is_named_clock = has_clock_name(timed, column);
    double *values = column->values;
    if (!mbs_cell_is_number(get_cell(timed->table, 0, column->index)) && read_dates(timed, column)) {
        return MBS_COLUMN_DATE;
    }
    for (size_t row = 0; row < count; row++) {
        if (is_label ? !mbs_parse_number(get_cell(timed->table, row, column->index), &values[row])
                     : mbs_table_parse_number(timed->table, row, column->index, &values[row], nullptr) != MBS_OK) {
            values[row] = NAN;
        }
    }
    if (!is_label && mbs_table_find_column(timed->table, "date") == column->index &&
        convert_serial_dates(values, count)) {
        return MBS_COLUMN_DATE;
    }
    if (is_named_clock || is_label) {
        return convert_compact_dates(timed, values) ? MBS_COLUMN_DATE : is_label ? MBS_COLUMN_COUNTER : MBS_COLUMN_TIME;
    }
    if (!are_finite(values, count, false)) {
        return is_text_column(timed, column->index) ? MBS_COLUMN_TEXT : MBS_COLUMN_DATA;
    }
    size_t token_count = 0;
    const size_t time_count = count_listed_tokens(column->name, time_tokens, &token_count);
    if (time_count > 0 &&
        (mbs_is_monotonic(values, count) || (time_count == token_count && measure_irregularity(timed, values) < 1.5))) {
        return MBS_COLUMN_TIME;
    }
    const size_t counter_count = count_listed_tokens(column->name, counter_tokens, &token_count);
    const bool has_counter_name = counter_count > 0 && counter_count == token_count && are_finite(values, count, true);
    return has_counter_name || advances_uniformly(values, count) ? MBS_COLUMN_COUNTER : MBS_COLUMN_DATA;
}

// The default index of pandas or R carries no time.
static bool is_row_number(const mbs_series_column *column, size_t count) {
    bool is_consecutive = column->values[0] == 0 || column->values[0] == 1;
    for (size_t row = 1; row < count; row++) {
        is_consecutive &= column->values[row] == column->values[0] + (double)row;
    }
    return is_consecutive;
}

static const double *find_values(const mbs_timed_table *timed, const char *name) {
    const size_t column = mbs_table_find_column(timed->table, name);
    return column != MBS_NO_COLUMN && timed->columns[column].kind >= MBS_COLUMN_COUNTER ? timed->columns[column].values
                                                                                        : nullptr;
}

// Combines columns for the date and the time of day, or for the year, quarter, month, day and hour.
static void combine_calendar_columns(const mbs_timed_table *timed) {
    const size_t date = mbs_table_find_column(timed->table, "date"), time = mbs_table_find_column(timed->table, "time");
    if (date != MBS_NO_COLUMN && time != MBS_NO_COLUMN && timed->columns[date].kind == MBS_COLUMN_DATE &&
        timed->columns[time].kind == MBS_COLUMN_DATE && timed->columns[time].values[0] < MBS_SECONDS_PER_DAY) {
        for (size_t row = 0; row < timed->row_count; row++) {
            timed->columns[date].values[row] += timed->columns[time].values[row];
        }
        timed->columns[time].kind = MBS_COLUMN_TIME;
    }
    const double *year = find_values(timed, "year"), *quarter = find_values(timed, "quarter");
    const double *month = find_values(timed, "month"), *day = find_values(timed, "day"),
                 *hour = find_values(timed, "hour");
    if (year == nullptr || (month == nullptr && quarter == nullptr)) {
        return;
    }
    double *seconds = timed->scratch;
    for (size_t row = 0; row < timed->row_count; row++) {
        seconds[row] = mbs_date_to_seconds(year[row], month != nullptr ? month[row] : 3 * quarter[row] - 2,
                                           day != nullptr ? day[row] : 1) +
                       (hour != nullptr ? 3600 * hour[row] : 0);
    }
    if (are_finite(seconds, timed->row_count, false)) {
        mbs_series_column *column = &timed->columns[mbs_table_find_column(timed->table, "year")];
        memcpy(column->values, seconds, timed->row_count * sizeof *seconds);
        column->kind = MBS_COLUMN_DATE;
    }
}

static bool is_time(const char *cell) {
    return mbs_cell_is_number(cell) || !isnan(mbs_parse_date(cell, false)) || !isnan(mbs_parse_date(cell, true));
}

// One damaged cell must not make the rows fall back to the file's order.
static mbs_status check_clock_cells(const mbs_timed_table *timed, const mbs_series_column *column, mbs_error *error) {
    const bool holds_times = is_time(get_cell(timed->table, timed->row_count / 2, column->index));
    for (size_t row = 0; row < timed->row_count && holds_times; row++) {
        const char *cell = get_cell(timed->table, row, column->index);
        if (cell[0] != '\0' && !is_time(cell)) {
            return MBS_TABLE_FAIL(timed->table, row, error, "'%.40s' in column %.40s is not a time", cell,
                                  column->name);
        }
    }
    return MBS_OK;
}

// A repeated time is an error, unless a counter such as a trial number accounts for it.
static mbs_status check_unordered_clock(const mbs_timed_table *timed, const mbs_series_column *column, bool has_counter,
                                        mbs_error *error) {
    const bool is_parsed = are_finite(column->values, timed->row_count, false);
    for (size_t row = 0; row < timed->row_count && column->index != MBS_NO_COLUMN; row++) {
        if (mbs_table_is_missing(timed->table, row, column->index)) {
            return MBS_TABLE_FAIL(timed->table, row, error, "%s is missing", column->name);
        }
    }
    const size_t repeat = is_parsed && !has_counter ? sort_rows(column->values, timed->rows, timed->row_count) : 0;
    return repeat == 0 ? MBS_OK
                       : MBS_TABLE_FAIL(timed->table, timed->rows[repeat], error,
                                        "%s %s occurs twice, but each row must have its own time; to use the file's "
                                        "row order, remove that column",
                                        column->name, mbs_timed_table_get_text(timed, column, repeat));
}

static mbs_status select_clock(mbs_timed_table *timed, mbs_error *error) {
    bool has_counter = false;
    for (const mbs_series_column *column = timed->columns; column < timed->columns + timed->column_count; column++) {
        // An id that is distinct but not ascending does not order the rows.
        const bool may_be_clock =
            column->kind > MBS_COLUMN_COUNTER ||
            (column->kind == MBS_COLUMN_COUNTER && mbs_is_monotonic(column->values, timed->row_count) &&
             (column->index == MBS_NO_COLUMN || column->values[0] < column->values[timed->row_count - 1]));
        has_counter |=
            column->kind >= MBS_COLUMN_COUNTER && !has_clock_name(timed, column) && column->kind != MBS_COLUMN_DATE;
        if (may_be_clock && (timed->clock == nullptr || column->kind > timed->clock->kind) &&
            are_finite(column->values, timed->row_count, false) &&
            sort_rows(column->values, timed->rows, timed->row_count) == 0) {
            timed->clock = column;
        }
    }
    if (timed->clock != nullptr) {
        sort_rows(timed->clock->values, timed->rows, timed->row_count);
        return MBS_OK;
    }
    for (const mbs_series_column *column = timed->columns; column < timed->columns + timed->column_count; column++) {
        if (column->index == MBS_NO_COLUMN || has_clock_name(timed, column)) {
            MBS_TRY(check_clock_cells(timed, column, error));
        }
        if (column->kind == MBS_COLUMN_DATE || has_clock_name(timed, column)) {
            MBS_TRY(check_unordered_clock(timed, column, has_counter, error));
        }
    }
    for (size_t row = 0; row < timed->row_count; row++) {
        timed->rows[row] = row;
    }
    return MBS_OK;
}

mbs_status mbs_timed_table_read(const char *path, mbs_timed_table *timed, mbs_error *error) {
    *timed = (mbs_timed_table){};
    MBS_TRY(mbs_table_read(path, nullptr, &timed->table, error));
    const size_t width = mbs_table_get_column_count(timed->table);
    timed->row_count = mbs_table_get_row_count(timed->table);
    timed->column_count = width + (mbs_table_get_row_label(timed->table, 0) != nullptr);
    timed->rows = MBS_NEW(&timed->arena, size_t, timed->row_count);
    timed->scratch = MBS_NEW(&timed->arena, double, timed->row_count);
    timed->steps = MBS_NEW(&timed->arena, double, timed->row_count);
    timed->columns = MBS_NEW(&timed->arena, mbs_series_column, timed->column_count);
    double *values = MBS_NEW(&timed->arena, double, timed->column_count * timed->row_count);
    if (timed->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < timed->column_count; i++) {
        mbs_series_column *column = &timed->columns[i];
        *column = (mbs_series_column){i < width ? mbs_table_get_column_name(timed->table, i) : "index",
                                      i < width ? i : MBS_NO_COLUMN, .values = values + i * timed->row_count};
        column->kind = classify_column(timed, column);
    }
    if (timed->column_count > width && is_row_number(&timed->columns[width], timed->row_count)) {
        timed->column_count--;
    }
    combine_calendar_columns(timed);
    return select_clock(timed, error);
}

void mbs_timed_table_free(mbs_timed_table *timed) {
    mbs_table_destroy(timed->table);
    mbs_arena_free(&timed->arena);
    *timed = (mbs_timed_table){};
}
