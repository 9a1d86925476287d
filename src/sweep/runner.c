#include "sweep/runner.h"

#include "core/fail.h"
#include "core/json.h"
#include "core/random.h"
#include "engine/batch.h"
#include "sweep/directory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Single-precision linear algebra rounds differently on different processors.
constexpr double TOLERANCE = 1e-4;

// Bounds the memory for the list of pending rows.
constexpr size_t MAX_BATCH_ROWS = 1 << 16;

typedef struct run_context {
    const mbs_sweep_plan *plan;
    const char *run_directory; // where to store run files, or nullptr
    mbs_journal *journal;
    const GArray *lines; // an mbs_journal_line for each task
} run_context;

// Each block of `count` rows is rotated by a hash, so that no shard gets only one condition.
bool mbs_shard_contains(mbs_shard shard, uint64_t row) {
    return (row + mbs_random_mix(row / shard.count) % shard.count) % shard.count == shard.index;
}

static void add_scalars(json_t *record, const char *prefix, json_t *object) {
    static const char *const excluded[] = {"version", "name", "seed", "setup", nullptr};
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(object, key, value) {
        if (prefix[0] == '\0' && g_strv_contains(excluded, key)) {
            continue;
        }
        g_autofree char *name = g_strconcat(prefix, key, json_is_object(value) ? "." : "", nullptr);
        if (json_is_object(value)) {
            add_scalars(record, name, value);
        } else if (!json_is_array(value) && strcmp(key, "summary") != 0) {
            json_object_set(record, name, value);
        }
    }
}

static const mbs_journal_line *get_line(const run_context *context, const mbs_batch_task *task) {
    return &g_array_index(context->lines, mbs_journal_line, task->index);
}

static mbs_status run_row(void *data, mbs_batch_task *task, mbs_error *error) {
    const run_context *context = data;
    const mbs_sweep_plan *plan = context->plan;
    const uint64_t row = get_line(context, task)->row;
    const size_t condition = row % plan->condition_count;
    g_autofree char *output_path =
        context->run_directory ? mbs_sweep_get_run_path(plan, context->run_directory, row) : nullptr;
    g_autofree char *input_path =
        plan->source_directory ? mbs_sweep_get_run_path(plan, plan->source_directory, row) : nullptr;
    // A diverged run has no file, so it is simulated again.
    const bool has_input = input_path != nullptr && g_file_test(input_path, G_FILE_TEST_EXISTS);
    const mbs_sweep_job job = {.seed = mbs_sweep_plan_get_seed(plan, row / plan->condition_count),
                               .progress = *task->progress,
                               .output_run_path = output_path,
                               .input_run_path = has_input ? input_path : nullptr};
    const mbs_sweep_config config = mbs_sweep_plan_create_config(plan, condition);
    g_autoptr(json_t) result = nullptr;
    const mbs_status status = config.subject->run(&config, &job, &result, error);
    g_free(config.values);
    if (status != MBS_OK && status != MBS_BLOWUP) {
        g_autofree char *label = mbs_sweep_plan_format_condition(plan, condition, 0);
        mbs_error_prefix(error, "%s%sseed %" PRIu64, label, label[0] != '\0' ? ", " : "", job.seed);
        return status;
    }
    const bool has_diverged = status == MBS_BLOWUP;
    task->result = json_pack("{s:b, s:o}", "blew_up", has_diverged, "note",
                             mbs_json_encode_text(has_diverged ? error->message : ""));
    if (!has_diverged) {
        add_scalars(task->result, "", result);
        g_autoptr(json_t) definitions = mbs_sweep_plan_get_definitions(plan, condition);
        if (json_object_size(definitions) > 0) {
            json_object_set(task->result, "definitions", definitions);
        }
    }
    return MBS_OK;
}

static bool are_close(const json_t *actual, const json_t *expected) {
    return json_is_real(actual) && json_is_real(expected) ? fabs(json_real_value(actual) - json_real_value(expected)) <=
                                                                TOLERANCE * (1 + fabs(json_real_value(actual)))
                                                          : json_equal(actual, expected);
}

// Ignores new columns, columns whose definition has changed, and the wording of "note".
static const char *find_mismatch(json_t *stored, const json_t *actual) {
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(stored, key, value) {
        if (strcmp(key, "note") != 0 && !json_is_object(value) &&
            mbs_record_get_version(stored, key) == mbs_record_get_version(actual, key) &&
            !are_close(value, json_object_get(actual, key))) {
            return key;
        }
    }
    return nullptr;
}

static mbs_status compare_row(void *data, mbs_batch_task *task, mbs_error *error) {
    const run_context *context = data;
    const mbs_journal_line *line = get_line(context, task);
    g_autoptr(json_t) actual = task->result;
    g_autoptr(json_t) expected = nullptr;
    MBS_TRY(mbs_journal_read(context->journal, line, &expected, error));
    const char *key = find_mismatch(expected, actual);
    if (key != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s is from a build of mbsoup that gives other results (%s differs); use "
                        "that build, or choose another output directory",
                        mbs_journal_get_path(context->journal, line), key);
    }
    return MBS_OK;
}

mbs_status mbs_sweep_verify_rows(const mbs_sweep_plan *plan, mbs_journal *journal, const mbs_progress *progress,
                                 mbs_error *error) {
    run_context context = {plan, nullptr, journal, mbs_journal_get_samples(journal)};
    const mbs_batch batch = {.task_count = context.lines->len,
                             .run_task = run_row,
                             .finish_task = compare_row,
                             .context = &context,
                             .progress = progress,
                             .label = "verifying another build's rows"};
    // A sweep that one build finished has nothing to be consistent with.
    const bool may_mix = mbs_journal_mixes_builds(journal) || mbs_journal_get_row_count(journal) < plan->row_count;
    return may_mix && batch.task_count > 0 ? mbs_batch_run(&batch, error) : MBS_OK;
}

static mbs_status store_row(void *data, mbs_batch_task *task, mbs_error *error) {
    const run_context *context = data;
    g_autoptr(json_t) record = task->result;
    return mbs_journal_append(context->journal, get_line(context, task)->row, record, error);
}

static bool is_finished(const mbs_journal *journal, uint64_t row) {
    return mbs_journal_get_row_count(journal) > 0 && mbs_journal_find(journal, row).length > 0;
}

mbs_status mbs_sweep_run_rows(const mbs_sweep_plan *plan, const char *directory, mbs_journal *journal, mbs_shard shard,
                              const mbs_progress *progress, mbs_error *error) {
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(mbs_journal_line));
    run_context context = {plan, plan->keep_runs ? directory : nullptr, journal, pending};
    mbs_batch batch = {
        .run_task = run_row, .finish_task = store_row, .context = &context, .progress = progress, .label = "sweeping"};
    for (uint64_t row = 0; row < plan->row_count; row++) {
        if (mbs_shard_contains(shard, row)) {
            batch.progress_total++;
            batch.progress_offset += is_finished(journal, row);
        }
    }
    mbs_status status = MBS_OK;
    for (uint64_t row = 0; status == MBS_OK && batch.progress_offset < batch.progress_total;) {
        g_array_set_size(pending, 0);
        for (; row < plan->row_count && pending->len < MAX_BATCH_ROWS; row++) {
            if (mbs_shard_contains(shard, row) && !is_finished(journal, row)) {
                g_array_append_vals(pending, &(mbs_journal_line){.row = row}, 1);
            }
        }
        batch.task_count = pending->len;
        status = mbs_batch_run(&batch, error);
        batch.progress_offset += batch.task_count;
    }
    MBS_TRY(mbs_journal_sync(journal, error));
    return status;
}
