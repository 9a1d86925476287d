#include "sweep/directory.h"

#include "core/fail.h"
#include "io/json_file.h"
#include "io/output.h"
#include "io/result_directory.h"
#include "io/system.h"
#include "mbsoup/core.h"
#include "sweep/journal.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

constexpr char PLAN_FILE[] = "plan.json";

// plan.json is the first revision. Every revision is also in plan-CHECKSUM.json, so damage to one
// file loses nothing.
static bool is_plan_file(const char *name) {
    return g_pattern_match_simple("plan*.json", name);
}

static const char *get_checksum(const mbs_sweep_revision *revision) {
    return mbs_sweep_get_string(revision->record, "checksum");
}

static json_int_t get_revision_number(const mbs_sweep_revision *revision) {
    return json_integer_value(json_object_get(revision->record, "revision"));
}

static int compare_revisions(const void *a, const void *b) {
    const mbs_sweep_revision *first = *(void *const *)a, *second = *(void *const *)b;
    const json_int_t left = get_revision_number(first), right = get_revision_number(second);
    return left != right ? (left > right) - (left < right) : strcmp(get_checksum(first), get_checksum(second));
}

static bool contains_record(const GPtrArray *revisions, const json_t *record) {
    for (guint i = 0; i < revisions->len; i++) {
        if (strcmp(get_checksum(revisions->pdata[i]), mbs_sweep_get_string(record, "checksum")) == 0) {
            return true;
        }
    }
    return false;
}

// Skips a damaged or repeated record.
static void add_revision(GPtrArray *revisions, json_t *record) {
    mbs_sweep_revision *revision = contains_record(revisions, record) ? nullptr : mbs_sweep_revision_create(record);
    if (revision != nullptr) {
        g_ptr_array_add(revisions, revision);
        g_ptr_array_sort(revisions, compare_revisions);
    }
}

static GPtrArray *read_revisions(const char *journal) {
    GPtrArray *revisions = g_ptr_array_new_with_free_func(mbs_sweep_revision_destroy);
    g_autoptr(GDir) files = g_dir_open(journal, 0, nullptr);
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *path = g_build_filename(journal, name, nullptr);
        g_autoptr(json_t) record = is_plan_file(name) ? json_load_file(path, 0, nullptr) : nullptr;
        add_revision(revisions, record);
    }
    return revisions;
}

// Writes the file unless it holds an intact record.
static mbs_status store_record(const char *journal, const char *name, const json_t *record, mbs_error *error) {
    g_autofree char *path = g_build_filename(journal, name, nullptr);
    g_autoptr(json_t) stored = json_load_file(path, 0, nullptr);
    g_autofree char *checksum = mbs_sweep_hash_plan(json_object_get(stored, "plan"));
    if (strcmp(checksum, mbs_sweep_get_string(stored, "checksum")) != 0) {
        MBS_TRY(mbs_json_save(path, record, error));
        mbs_file_sync(path);
    }
    return MBS_OK;
}

mbs_status mbs_sweep_store_revisions(const char *directory, const GPtrArray *revisions, mbs_error *error) {
    g_autofree char *journal = g_build_filename(directory, MBS_SWEEP_JOURNAL_DIRECTORY, nullptr);
    for (guint i = 0; i < revisions->len; i++) {
        const mbs_sweep_revision *revision = revisions->pdata[i];
        g_autofree char *name = g_strdup_printf("plan-%s.json", get_checksum(revision));
        MBS_TRY(store_record(journal, name, revision->record, error));
        MBS_TRY(i == 0 ? store_record(journal, PLAN_FILE, revision->record, error) : MBS_OK);
    }
    return MBS_OK;
}

// Without an intact plan file, the rows' checksums show which plan they belong to.
static mbs_status recover_revisions(const mbs_sweep_plan *plan, const char *journal, GPtrArray *revisions,
                                    mbs_error *error) {
    json_t *const records[] = {mbs_sweep_create_released_record(plan), mbs_sweep_create_record(plan, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        if (mbs_journal_has_rows(journal, mbs_sweep_get_string(records[i], "checksum"))) {
            add_revision(revisions, records[i]);
        }
        json_decref(records[i]);
    }
    if (revisions->len == 0 && mbs_journal_has_rows(journal, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s/%s is missing or damaged, and the rows beside it are not from this sweep; repeat the "
                        "command that wrote them, or choose another output directory",
                        journal, PLAN_FILE);
    }
    return MBS_OK;
}

static mbs_status check_no_foreign_results(const char *directory, const char *journal, mbs_error *error) {
    static const char *const names[] = {"results.csv", "summary.csv", "conditions.csv",
                                        "report.html", "figures",     MBS_SWEEP_PARTIAL_DIRECTORY};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(directory, names[i], nullptr);
        // Test the journal second, since another shard may create both between the tests.
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(journal, G_FILE_TEST_EXISTS)) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "%s is not from this sweep, and would be replaced; choose another output directory", path);
        }
    }
    return MBS_OK;
}

// Renaming onto a non-empty directory fails, so exactly one of several processes succeeds. This
// needs no locks, which network file systems may lack.
static mbs_status create_journal(const mbs_sweep_plan *plan, const char *directory, const char *journal,
                                 mbs_error *error) {
    g_autofree char *temporary = nullptr;
    int lock = -1;
    MBS_TRY(mbs_output_create_temporary_directory(directory, MBS_OUTPUT_TEMP_PREFIX, &temporary, &lock, error));
    g_autoptr(json_t) record = mbs_sweep_create_record(plan, 1);
    mbs_status status = store_record(temporary, PLAN_FILE, record, error);
    const int error_number = status == MBS_OK && g_rename(temporary, journal) != 0 ? errno : 0;
    // File systems differ in the errno for a lost race.
    if (error_number != 0 && !g_file_test(journal, G_FILE_TEST_IS_DIR)) {
        status = mbs_output_report_errno(journal, error_number, error);
    }
    mbs_output_remove_tree(temporary);
    mbs_path_unlock(lock);
    return status;
}

mbs_status mbs_sweep_claim_directory(mbs_sweep_plan *plan, const char *directory, GPtrArray **revisions,
                                     mbs_error *error) {
    g_autofree char *journal = g_build_filename(directory, MBS_SWEEP_JOURNAL_DIRECTORY, nullptr);
    // A stored sweep opens regardless.
    if (!g_file_test(journal, G_FILE_TEST_EXISTS) && plan->source_directory == nullptr) {
        MBS_TRY(mbs_sweep_plan_check_settings_used(plan, error));
    }
    MBS_TRY(mbs_output_create_directory(directory, error));
    MBS_TRY(check_no_foreign_results(directory, journal, error));
    if (!g_file_test(journal, G_FILE_TEST_EXISTS)) {
        MBS_TRY(create_journal(plan, directory, journal, error));
    }
    g_autoptr(GPtrArray) stored = read_revisions(journal);
    if (stored->len == 0) {
        MBS_TRY(recover_revisions(plan, journal, stored, error));
    }
    if (mbs_sweep_merge_revisions(plan, stored, error) != MBS_OK) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s %s", directory, error != nullptr ? error->message : "");
    }
    const json_int_t last_number = stored->len > 0 ? get_revision_number(stored->pdata[stored->len - 1]) : 0;
    g_autoptr(json_t) record = mbs_sweep_create_record(plan, (size_t)last_number + 1);
    if (!contains_record(stored, record)) {
        add_revision(stored, record);
        MBS_TRY(mbs_sweep_merge_revisions(plan, stored, error));
    }
    *revisions = g_steal_pointer(&stored);
    return MBS_OK;
}

void mbs_sweep_release_directory(const char *directory) {
    g_autofree char *journal = g_build_filename(directory, MBS_SWEEP_JOURNAL_DIRECTORY, nullptr);
    g_autoptr(GDir) files = mbs_journal_has_rows(journal, nullptr) ? nullptr : g_dir_open(journal, 0, nullptr);
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *path = g_build_filename(journal, name, nullptr);
        if (is_plan_file(name)) {
            g_remove(path);
        }
    }
    g_rmdir(journal);
}

mbs_status mbs_sweep_plan_load_runs(mbs_sweep_plan *plan, const char *directory, json_t *overrides, mbs_error *error) {
    g_autofree char *journal = g_build_filename(directory, MBS_SWEEP_JOURNAL_DIRECTORY, nullptr);
    g_autoptr(GPtrArray) revisions = read_revisions(journal);
    if (revisions->len == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s holds neither a run nor a sweep: %s/%s is missing or damaged",
                        directory, journal, PLAN_FILE);
    }
    const mbs_sweep_revision *latest = revisions->pdata[revisions->len - 1];
    const json_t *stored = latest->plan->json;
    g_autofree char *results = g_build_filename(directory, "results.csv", nullptr);
    if (!json_is_true(json_object_get(stored, "keep_runs"))) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the sweep in %s did not keep its runs; that requires 'keep_runs = on' under "
                        "[sweep]",
                        directory);
    }
    if (!g_file_test(results, G_FILE_TEST_EXISTS)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the sweep in %s is not finished", directory);
    }
    plan->source_directory = g_strdup(directory);
    json_object_update(plan->metadata, json_object_get(latest->record, "about"));
    json_object_set(plan->json, "seeds", json_object_get(stored, "seeds"));
    json_object_set(plan->json, "axes", json_object_get(stored, "axes"));
    plan->condition_numbers = json_incref(latest->plan->condition_numbers);
    MBS_TRY(mbs_sweep_revision_load_setups(latest, plan, error));
    const char *key = nullptr;
    json_t *text = nullptr;
    json_object_foreach(overrides, key, text) {
        MBS_TRY(mbs_sweep_plan_set(plan, key, json_string_value(text), true, error));
    }
    return mbs_sweep_plan_finalize(plan, error);
}

static char *get_runs_directory(const mbs_sweep_plan *plan, const char *directory, size_t condition) {
    g_autofree char *name = g_strdup_printf("condition-%zu", mbs_sweep_plan_get_condition_number(plan, condition));
    return g_build_filename(directory, "runs", name, nullptr);
}

char *mbs_sweep_get_run_path(const mbs_sweep_plan *plan, const char *directory, uint64_t row) {
    g_autofree char *runs = get_runs_directory(plan, directory, row % plan->condition_count);
    g_autofree char *name =
        g_strdup_printf("seed-%" PRIu64 ".h5", mbs_sweep_plan_get_seed(plan, row / plan->condition_count));
    return g_build_filename(runs, name, nullptr);
}

static void remove_temporary_files(const char *path, time_t start_time) {
    g_autoptr(GDir) files = g_dir_open(path, 0, nullptr);
    for (const char *name; files != nullptr && (name = g_dir_read_name(files)) != nullptr;) {
        g_autofree char *child = g_build_filename(path, name, nullptr);
        GStatBuf stats;
        if (g_str_has_prefix(name, MBS_OUTPUT_TEMP_PREFIX) && g_stat(child, &stats) == 0 &&
            stats.st_mtime < start_time) {
            mbs_output_remove_tree(child);
        }
    }
}

void mbs_sweep_remove_stale_files(const mbs_sweep_plan *plan, const char *directory, time_t start_time) {
    g_autofree char *partial = g_build_filename(directory, MBS_SWEEP_PARTIAL_DIRECTORY, nullptr);
    g_autofree char *figures = g_build_filename(directory, "figures", nullptr);
    mbs_result_directory_remove(partial);
    remove_temporary_files(directory, start_time);
    remove_temporary_files(figures, start_time);
    for (size_t condition = 0; plan->keep_runs && condition < plan->condition_count; condition++) {
        g_autofree char *runs = get_runs_directory(plan, directory, condition);
        remove_temporary_files(runs, start_time);
    }
}
