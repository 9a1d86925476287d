#include "sweep/sweep.h"

#include "core/fail.h"
#include "io/result_directory.h"
#include "sweep/directory.h"
#include "sweep/runner.h"
#include "sweep/sweep_file.h"
#include "sweep/tables.h"

#include <inttypes.h>
#include <string.h>

constexpr uint64_t MAX_SHARD_COUNT = UINT32_MAX;

// Creates a sweep with an empty plan, and parses `settings` into `overrides`.
static mbs_status create_sweep(const char *const *settings, json_t *overrides, mbs_sweep **sweep, mbs_error *error) {
    *sweep = g_new0(mbs_sweep, 1);
    (*sweep)->summary.plan = (*sweep)->plan = mbs_sweep_plan_create();
    for (; settings != nullptr && *settings != nullptr; settings++) {
        g_autofree char *setting = g_utf8_make_valid(*settings, -1);
        char *separator = strchr(setting, '=');
        if (separator == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "a setting must be KEY=VALUE, not '%.80s'", setting);
        }
        *separator = '\0';
        json_object_set_new(overrides, g_strstrip(setting), json_string(g_strstrip(separator + 1)));
    }
    return MBS_OK;
}

typedef mbs_status plan_loader(mbs_sweep_plan *plan, const char *source, json_t *overrides, mbs_error *error);

static mbs_status load_sweep(plan_loader *load_plan, const char *source, const char *const *settings, mbs_sweep **sweep,
                             mbs_error *error) {
    *sweep = nullptr;
    g_autoptr(json_t) overrides = json_object();
    g_autoptr(mbs_sweep) created = nullptr;
    MBS_TRY(create_sweep(settings, overrides, &created, error));
    MBS_TRY(load_plan(created->plan, source, overrides, error));
    *sweep = g_steal_pointer(&created);
    return MBS_OK;
}

mbs_status mbs_sweep_load(const char *name_or_path, const char *const *settings, mbs_sweep **sweep, mbs_error *error) {
    return load_sweep(mbs_sweep_plan_load, name_or_path, settings, sweep, error);
}

mbs_status mbs_sweep_load_runs(const char *directory, const char *const *settings, mbs_sweep **sweep,
                               mbs_error *error) {
    return load_sweep(mbs_sweep_plan_load_runs, directory, settings, sweep, error);
}

mbs_status mbs_sweep_parse(const char *name, const char *text, const char *const *settings, mbs_sweep **sweep,
                           mbs_error *error) {
    *sweep = nullptr;
    if (!g_utf8_validate(text, -1, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the text of sweep %s is not UTF-8", name);
    }
    g_autoptr(json_t) overrides = json_object();
    g_autoptr(mbs_sweep) created = nullptr;
    MBS_TRY(create_sweep(settings, overrides, &created, error));
    g_auto(mbs_ini) ini = {};
    MBS_TRY(mbs_ini_parse(name, text, &ini, error));
    MBS_TRY(mbs_sweep_plan_read(created->plan, &ini, overrides, error));
    *sweep = g_steal_pointer(&created);
    return MBS_OK;
}

static void clear_results(mbs_sweep *sweep) {
    mbs_sweep_summary_clear(&sweep->summary);
    g_clear_pointer(&sweep->results_path, g_free);
    g_clear_pointer(&sweep->summary_json, free);
    g_clear_pointer(&sweep->notes, g_free);
}

static void close_directory(mbs_sweep *sweep) {
    clear_results(sweep);
    g_clear_pointer(&sweep->journal, mbs_journal_close);
    g_clear_pointer(&sweep->directory, g_free);
}

void mbs_sweep_destroy(mbs_sweep *sweep) {
    if (sweep != nullptr) {
        close_directory(sweep);
        mbs_sweep_plan_destroy(sweep->plan);
        g_free(sweep);
    }
}

const char *mbs_sweep_get_name(const mbs_sweep *sweep) {
    return mbs_sweep_get_string(sweep->plan->metadata, "name");
}

uint64_t mbs_sweep_get_experiment_count(const mbs_sweep *sweep) {
    return sweep->plan->row_count;
}

mbs_status mbs_sweep_open_directory(mbs_sweep *sweep, const char *directory, const mbs_progress *progress,
                                    mbs_error *error) {
    close_directory(sweep);
    sweep->open_time = time(nullptr);
    g_autoptr(mbs_journal) journal = nullptr;
    g_autoptr(GPtrArray) revisions = nullptr;
    MBS_TRY(mbs_sweep_claim_directory(sweep->plan, directory, &revisions, error));
    MBS_TRY(mbs_journal_open(sweep->plan, revisions, directory, &journal, error));
    MBS_TRY(mbs_sweep_verify_rows(sweep->plan, journal, progress, error));
    MBS_TRY(mbs_sweep_store_revisions(directory, revisions, error));
    sweep->was_complete =
        mbs_journal_get_row_count(journal) == sweep->plan->row_count && !mbs_journal_mixes_builds(journal);
    sweep->journal = g_steal_pointer(&journal);
    sweep->directory = g_strdup(directory);
    return MBS_OK;
}

uint64_t mbs_sweep_get_finished_count(const mbs_sweep *sweep) {
    return sweep->journal != nullptr ? mbs_journal_get_row_count(sweep->journal) : 0;
}

static mbs_status check_open(const mbs_sweep *sweep, mbs_error *error) {
    return sweep->journal != nullptr
               ? MBS_OK
               : MBS_FAIL(error, MBS_BAD_INPUT, "the sweep has no open directory; call mbs_sweep_open_directory");
}

mbs_status mbs_sweep_run(mbs_sweep *sweep, uint64_t shard_index, uint64_t shard_count, const mbs_progress *progress,
                         mbs_error *error) {
    MBS_TRY(check_open(sweep, error));
    if (shard_index >= shard_count || shard_count > MAX_SHARD_COUNT) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "shard_index=%" PRIu64 " must be less than shard_count=%" PRIu64
                        ", which must be at most %" PRIu64,
                        shard_index, shard_count, MAX_SHARD_COUNT);
    }
    const mbs_status status = mbs_sweep_run_rows(sweep->plan, sweep->directory, sweep->journal,
                                                 (mbs_shard){shard_index, shard_count}, progress, error);
    // Corrected settings are a different plan, which a claimed directory would reject. Other shards
    // may still need the claim.
    if (status == MBS_BAD_INPUT && shard_count == 1 && mbs_sweep_get_finished_count(sweep) == 0) {
        mbs_sweep_release_directory(sweep->directory);
        close_directory(sweep);
    }
    return status;
}

mbs_status mbs_sweep_merge(mbs_sweep *sweep, const mbs_progress *progress, mbs_error *error) {
    return mbs_sweep_merge_with_report(sweep, nullptr, progress, error);
}

mbs_status mbs_sweep_merge_with_report(mbs_sweep *sweep, mbs_sweep_report_writer *write_report,
                                       const mbs_progress *progress, mbs_error *error) {
    MBS_TRY(check_open(sweep, error));
    clear_results(sweep);
    const bool is_complete = mbs_sweep_get_finished_count(sweep) == sweep->plan->row_count;
    g_autofree char *directory =
        g_build_filename(sweep->directory, is_complete ? nullptr : MBS_SWEEP_PARTIAL_DIRECTORY, nullptr);
    g_autoptr(mbs_result_directory) output = nullptr;
    const mbs_result_options options = {.overwrite = true, .wait = true, .repeats_previous = sweep->was_complete};
    MBS_TRY(mbs_result_directory_open(directory, options, &output, error));
    MBS_TRY(mbs_sweep_write_tables(sweep->journal, output->staging_path, progress, &sweep->summary, error));
    MBS_TRY(write_report != nullptr ? write_report(&sweep->summary, output->staging_path, error) : MBS_OK);
    MBS_TRY(mbs_result_directory_commit(output, error));
    sweep->notes = g_strdup(output->notes->str);
    if (is_complete) {
        mbs_sweep_remove_stale_files(sweep->plan, sweep->directory, sweep->open_time);
    }
    g_autoptr(json_t) summary = mbs_sweep_summary_to_json(&sweep->summary);
    sweep->summary_json = json_dumps(summary, JSON_INDENT(2));
    if (sweep->summary_json == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    sweep->results_path = g_build_filename(directory, "results.csv", nullptr);
    return MBS_OK;
}

const char *mbs_sweep_get_results_path(const mbs_sweep *sweep) {
    return sweep->results_path;
}

const char *mbs_sweep_get_summary_json(const mbs_sweep *sweep) {
    return sweep->summary_json;
}
