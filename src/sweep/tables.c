// The rows are read twice, one at a time: to find the columns, and then to write them.
#include "sweep/tables.h"

#include "core/fail.h"
#include "core/text.h"
#include "io/csv_writer.h"
#include "io/output.h"

#include <math.h>
#include <string.h>

enum { RESULTS, SUMMARY, CONDITIONS, TABLE_COUNT };

// Measures to summarize if neither the sweep nor its subject lists any.
constexpr int FALLBACK_MEASURE_COUNT = 8;

typedef struct column {
    bool is_proportion;                     // its values are booleans
    mbs_sweep_accumulator total, condition; // over all rows, and over the current condition
    mbs_sweep_measure *measure;
    const char *name; // interned
} column;

typedef struct merge_state {
    const mbs_sweep_plan *plan;
    mbs_journal *journal;
    const mbs_progress *progress;
    mbs_sweep_summary *summary;
    GHashTable *columns_by_name;
    GPtrArray *columns;
    json_t *varied; // its keys are the axes, each followed by the settings that its levels change
    json_t *latest; // {"definitions": the latest version of each group of columns in any row}
    mbs_csv csv[TABLE_COUNT];
    uint64_t rows_read;
} merge_state;

// `record` stays nullptr if the row has not run.
static mbs_status read_record(merge_state *state, uint64_t row, json_t **record, mbs_error *error) {
    const mbs_journal_line line = mbs_journal_find(state->journal, row);
    return line.length > 0 ? mbs_journal_read(state->journal, &line, record, error) : MBS_OK;
}

// Moves each value of a superseded definition to its own column. Returns whether there was any. A
// definition is superseded if this build has a later one for the condition, and some row uses one.
static bool rename_superseded(const merge_state *state, size_t condition, json_t *record) {
    g_autoptr(json_t) current =
        json_pack("{s:o}", "definitions", mbs_sweep_plan_get_definitions(state->plan, condition));
    g_autoptr(json_t) renamed = json_object();
    const char *name = nullptr;
    json_t *value = nullptr;
    void *next = nullptr;
    json_object_foreach_safe(record, next, name, value) {
        const json_int_t version = mbs_record_get_version(record, name);
        if (version < mbs_record_get_version(state->latest, name) && version < mbs_record_get_version(current, name)) {
            g_autofree char *versioned = g_strdup_printf("%s@v%" JSON_INTEGER_FORMAT, name, version);
            json_object_set(renamed, versioned, value);
            json_object_del(record, name);
        }
    }
    json_object_update(record, renamed);
    return json_object_size(renamed) > 0;
}

static mbs_status find_latest_definitions(merge_state *state, mbs_error *error) {
    json_t *latest = json_object_get(state->latest, "definitions");
    for (uint64_t row = 0; row < state->plan->row_count; row++) {
        g_autoptr(json_t) record = nullptr;
        MBS_TRY(read_record(state, row, &record, error));
        const char *group = nullptr;
        json_t *version = nullptr;
        json_object_foreach(json_object_get(record, "definitions"), group, version) {
            if (json_integer_value(version) > mbs_record_get_version(state->latest, group)) {
                json_object_set(latest, group, version);
            }
        }
    }
    return MBS_OK;
}

static mbs_status read_row(merge_state *state, uint64_t row, json_t **record, mbs_error *error) {
    const bool is_first_pass = state->rows_read < state->plan->row_count;
    const double fraction = (double)state->rows_read++ / (2 * (double)state->plan->row_count);
    MBS_TRY(mbs_progress_report(state->progress, "merging", fraction, error));
    MBS_TRY(read_record(state, row, record, error));
    if (json_object_size(json_object_get(state->latest, "definitions")) > 0 &&
        rename_superseded(state, row % state->plan->condition_count, *record)) {
        state->summary->superseded_count += is_first_pass;
    }
    json_object_del(*record, "definitions");
    return MBS_OK;
}

static bool get_number(const json_t *value, double *number) {
    *number = json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
    return json_is_boolean(value) || json_is_number(value);
}

static column *find_or_add_column(merge_state *state, const char *name) {
    column *found = g_hash_table_lookup(state->columns_by_name, name);
    if (found == nullptr) {
        found = g_new0(column, 1);
        found->name = g_intern_string(name);
        g_ptr_array_add(state->columns, found);
        g_hash_table_insert(state->columns_by_name, (char *)found->name, found);
    }
    return found;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(column *const *)a)->name, (*(column *const *)b)->name);
}

static mbs_status find_columns(merge_state *state, mbs_error *error) {
    for (uint64_t row = 0; row < state->plan->row_count; row++) {
        g_autoptr(json_t) record = nullptr;
        MBS_TRY(read_row(state, row, &record, error));
        state->summary->finished_count += record != nullptr;
        state->summary->diverged_count += json_is_true(json_object_get(record, "blew_up"));
        const char *name = nullptr;
        json_t *value = nullptr;
        json_object_foreach(record, name, value) {
            column *found = find_or_add_column(state, name);
            double number = 0;
            if (get_number(value, &number)) {
                found->is_proportion = json_is_boolean(value);
                mbs_sweep_accumulate(&found->total, number);
            }
        }
    }
    g_ptr_array_sort(state->columns, compare_names);
    return MBS_OK;
}

static void find_varied(merge_state *state) {
    for (size_t a = 0; a < state->plan->axis_count; a++) {
        const mbs_sweep_axis *axis = &state->plan->axes[a];
        json_object_set_new(state->varied, axis->name, json_null());
        for (size_t level = 0; level < axis->level_count; level++) {
            json_object_update(state->varied, json_object_get(json_array_get(axis->levels, level), "set"));
        }
    }
}

static const char *suggest_column(const merge_state *state, const char *name) {
    const char *suggestion = nullptr;
    size_t min_distance = strlen(name) / 2; // a larger edit distance is not a typo
    for (size_t c = 0; c < state->columns->len; c++) {
        const column *current = state->columns->pdata[c];
        const size_t distance = mbs_compute_edit_distance(name, current->name);
        if (current->total.count > 0 && distance < min_distance) {
            suggestion = current->name;
            min_distance = distance;
        }
    }
    return suggestion;
}

// A `required` measure is added even with no values, so that a misspelt name is reported.
static void add_measure(merge_state *state, const char *name, const char *label, bool required) {
    column *found = g_hash_table_lookup(state->columns_by_name, name);
    if (state->summary->measure_count > MBS_SWEEP_MAX_MEASURES) {
        return;
    }
    if (found != nullptr && found->total.count > 0 && found->measure == nullptr) {
        found->measure = mbs_sweep_summary_add(state->summary, name, label, found->is_proportion, &found->total);
    } else if (required) {
        mbs_sweep_summary_add(state->summary, name, label, false, &(mbs_sweep_accumulator){})->suggestion =
            found == nullptr ? suggest_column(state, name) : nullptr;
    }
    g_autofree char *prefix = g_strconcat(name, "@v", nullptr);
    for (size_t c = 0; c < state->columns->len; c++) {
        const column *current = state->columns->pdata[c];
        if (g_str_has_prefix(current->name, prefix)) {
            g_autofree char *versioned = g_strdup_printf("%s (definition %s)", label, current->name + strlen(prefix));
            add_measure(state, current->name, g_intern_string(versioned), false);
        }
    }
}

// results.csv writes these two as its "status" and "note" columns.
static bool is_result(const column *candidate) {
    return strcmp(candidate->name, "blew_up") != 0 && strcmp(candidate->name, "note") != 0;
}

static void select_measures(merge_state *state) {
    json_t *requested = json_object_get(state->plan->metadata, "show");
    const char *name = nullptr;
    json_t *label = nullptr;
    json_object_foreach(requested, name, label) {
        // An entry for a varied setting only labels its axis.
        add_measure(state, name, mbs_sweep_get_string(requested, name),
                    json_object_get(state->varied, name) == nullptr);
    }
    const bool has_requested = state->summary->measure_count > 0;
    const mbs_sweep_config config = mbs_sweep_plan_create_config(state->plan, 0);
    g_free(config.values);
    for (const mbs_sweep_column *fallback = config.subject->default_measures;
         !has_requested && fallback->name != nullptr; fallback++) {
        add_measure(state, fallback->name, fallback->label, false);
    }
    const size_t fallback_count = state->summary->measure_count == 0 ? FALLBACK_MEASURE_COUNT : 0;
    for (size_t c = 0; c < state->columns->len && state->summary->measure_count < fallback_count; c++) {
        const column *current = state->columns->pdata[c];
        if (is_result(current) && current->total.min < current->total.max) {
            add_measure(state, current->name, current->name, false);
        }
    }
    if (state->summary->diverged_count > 0) {
        add_measure(state, "blew_up", "Run diverged", false);
    }
}

// Writes the condition's number and varied `values`, or their column names if `values` is nullptr.
static mbs_csv *start_row(merge_state *state, size_t table, size_t condition, const json_t *values) {
    mbs_csv *csv = &state->csv[table];
    if (values != nullptr) {
        mbs_csv_write_integer(csv, (int64_t)mbs_sweep_plan_get_condition_number(state->plan, condition));
    } else {
        mbs_csv_write_text(csv, "condition");
    }
    const char *name = nullptr;
    json_t *unused = nullptr;
    json_object_foreach(state->varied, name, unused) {
        mbs_csv_write_text(csv, values != nullptr ? mbs_sweep_get_string(values, name) : name);
    }
    return csv;
}

static void write_headers(merge_state *state) {
    mbs_csv *results = start_row(state, RESULTS, 0, nullptr);
    mbs_csv_write_text(results, "seed");
    mbs_csv_write_text(results, "status");
    for (size_t c = 0; c < state->columns->len; c++) {
        const column *current = state->columns->pdata[c];
        if (is_result(current)) {
            const bool collides = json_object_get(state->varied, current->name) != nullptr;
            g_autofree char *name = g_strconcat(collides ? "result." : "", current->name, nullptr);
            mbs_csv_write_text(results, name);
        }
    }
    mbs_csv_write_row(results, (const char *const[]){"note", nullptr});
    mbs_csv_write_row(
        start_row(state, SUMMARY, 0, nullptr),
        (const char *const[]){"measure", "kind", "n", "mean", "low", "high", "sd", "min", "max", nullptr});
    mbs_csv_write_row(start_row(state, CONDITIONS, 0, nullptr), (const char *const[]){"command", nullptr});
}

static void write_cell(mbs_csv *csv, column *target, const json_t *value) {
    double number = 0;
    if (get_number(value, &number)) {
        mbs_sweep_accumulate(&target->condition, number);
        mbs_sweep_measure *measure = target->measure;
        if (measure != nullptr) {
            const double bin = (number - measure->bin_start) / measure->bin_width;
            measure->histogram[(size_t)fmin(bin, (double)measure->bin_count - 1)]++;
        }
        if (is_result(target)) {
            mbs_csv_write_double(csv, number);
        }
    } else if (is_result(target)) {
        mbs_csv_write_text(csv, json_is_string(value) ? json_string_value(value) : "");
    }
}

static void write_result(merge_state *state, uint64_t seed, const json_t *record) {
    mbs_csv *csv = &state->csv[RESULTS];
    mbs_csv_write_integer(csv, (int64_t)seed);
    mbs_csv_write_text(csv, json_is_true(json_object_get(record, "blew_up")) ? "blew up" : "ok");
    for (size_t c = 0; c < state->columns->len; c++) {
        column *current = state->columns->pdata[c];
        write_cell(csv, current, json_object_get(record, current->name));
    }
    mbs_csv_write_text(csv, mbs_sweep_get_string(record, "note"));
    mbs_csv_end_row(csv);
}

static void write_statistics(merge_state *state, size_t condition, const json_t *values) {
    for (size_t c = 0; c < state->columns->len; c++) {
        column *current = state->columns->pdata[c];
        if (current->total.count == 0) {
            continue;
        }
        const mbs_sweep_statistic value = mbs_sweep_compute_statistic(&current->condition, current->is_proportion);
        current->condition = (mbs_sweep_accumulator){};
        if (current->measure != nullptr) {
            current->measure->statistics[condition] = value;
        }
        mbs_csv *csv = start_row(state, SUMMARY, condition, values);
        mbs_csv_write_text(csv, current->name);
        mbs_csv_write_text(csv, current->is_proportion ? "share" : "mean");
        mbs_csv_write_integer(csv, (int64_t)value.count);
        const double numbers[] = {value.mean, value.low, value.high, value.sd, value.min, value.max};
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            mbs_csv_write_double(csv, numbers[i]);
        }
        mbs_csv_end_row(csv);
    }
}

static mbs_status write_condition(merge_state *state, size_t condition, mbs_error *error) {
    const mbs_sweep_plan *plan = state->plan;
    g_autoptr(json_t) values = mbs_sweep_plan_get_settings(plan, condition);
    for (uint64_t seed = 0; seed < plan->seed_count; seed++) {
        g_autoptr(json_t) record = nullptr;
        MBS_TRY(read_row(state, seed * plan->condition_count + condition, &record, error));
        if (record != nullptr) {
            start_row(state, RESULTS, condition, values);
            write_result(state, mbs_sweep_plan_get_seed(plan, seed), record);
        }
    }
    write_statistics(state, condition, values);
    g_autofree char *command = mbs_sweep_plan_format_command(plan, condition);
    mbs_csv_write_row(start_row(state, CONDITIONS, condition, values), (const char *const[]){command, nullptr});
    return MBS_OK;
}

static int compare_condition_numbers(const void *a, const void *b, void *context) {
    const mbs_sweep_plan *plan = ((const merge_state *)context)->plan;
    return (int)mbs_sweep_plan_get_condition_number(plan, *(const size_t *)a) -
           (int)mbs_sweep_plan_get_condition_number(plan, *(const size_t *)b);
}

mbs_status mbs_sweep_write_tables(mbs_journal *journal, const char *directory, const mbs_progress *progress,
                                  mbs_sweep_summary *summary, mbs_error *error) {
    g_autoptr(GHashTable) columns_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) varied = json_object();
    g_autoptr(json_t) latest = json_pack("{s:{}}", "definitions");
    merge_state state = {summary->plan, journal, progress, summary, columns_by_name, columns, varied, latest};
    if (mbs_journal_mixes_builds(journal)) {
        MBS_TRY(find_latest_definitions(&state, error));
    }
    MBS_TRY(find_columns(&state, error));
    find_varied(&state);
    select_measures(&state);
    static const char *const names[TABLE_COUNT] = {"results.csv", "summary.csv", "conditions.csv"};
    mbs_output outputs[TABLE_COUNT] = {};
    mbs_status status = MBS_OK;
    for (size_t table = 0; table < TABLE_COUNT && status == MBS_OK; table++) {
        g_autofree char *path = g_build_filename(directory, names[table], nullptr);
        status = mbs_output_open(path, &outputs[table], error);
        state.csv[table].file = outputs[table].file;
    }
    if (status == MBS_OK) {
        write_headers(&state);
    }
    g_autofree size_t *order = g_new(size_t, state.plan->condition_count);
    for (size_t condition = 0; condition < state.plan->condition_count; condition++) {
        order[condition] = condition;
    }
    g_qsort_with_data(order, (int)state.plan->condition_count, sizeof *order, compare_condition_numbers, &state);
    for (size_t i = 0; i < state.plan->condition_count && status == MBS_OK; i++) {
        status = write_condition(&state, order[i], error);
    }
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        status = mbs_output_finish(&outputs[table], status, error);
    }
    return status;
}
