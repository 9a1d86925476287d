// mbsoup sweep
#include "cli/sweep.h"

#include "cli/progress.h"
#include "cli/setup.h"
#include "core/fail.h"
#include "io/json_file.h"
#include "io/output.h"
#include "report/sweep.h"
#include "report/sweep_text.h"
#include "sweep/sweep.h"

#include <inttypes.h>

constexpr int MAX_SHARDS = 1'000'000;

// Shard 0 is shard N, so that job arrays may count from 0 or from 1.
static mbs_status parse_shard(const char *text, guint64 *index, guint64 *count, mbs_error *error) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (g_strv_length(parts) < 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, count, nullptr) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, *count, index, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "--shard takes I/N, such as 3/8, with I at most N and N at most %d, not "
                        "'%.80s'",
                        MAX_SHARDS, text);
    }
    *index = (*index + *count - 1) % *count;
    return MBS_OK;
}

static mbs_status merge_and_report(const cli_args *args, mbs_sweep *sweep, mbs_error *error) {
    MBS_TRY(mbs_sweep_merge_with_report(sweep, mbs_sweep_write_report,
                                        cli_is_interrupted() ? nullptr : &cli_progress_listener, error));
    g_autofree char *directory = g_path_get_dirname(mbs_sweep_get_results_path(sweep));
    cli_clear_progress();
    fputs(sweep->notes, stderr);
    if (sweep->summary.superseded_count > 0) {
        fprintf(stderr,
                "%" PRIu64 " rows use earlier definitions of some measures, which are in the columns named "
                "COLUMN@vVERSION; a new output directory gives every row the current ones.\n",
                sweep->summary.superseded_count);
    }
    if (args->json) {
        puts(mbs_sweep_get_summary_json(sweep));
        return MBS_OK;
    }
    g_autofree char *summary = mbs_sweep_format_summary(&sweep->summary);
    g_autofree char *report = g_build_filename(directory, "report.html", nullptr);
    printf("%s\nOpen %s for the figures; results.csv and summary.csv are beside it.\n", summary, report);
    return MBS_OK;
}

static void print_resume_status(const mbs_sweep *sweep) {
    const uint64_t finished_count = mbs_sweep_get_finished_count(sweep);
    const uint64_t total = mbs_sweep_get_experiment_count(sweep);
    const uint64_t corrupt_count = mbs_journal_get_corrupt_count(sweep->journal);
    cli_clear_progress();
    if (finished_count > 0 && finished_count < total) {
        fprintf(stderr, "%" PRIu64 " of %" PRIu64 " experiments are done already.\n", finished_count, total);
    }
    if (corrupt_count > 0 && finished_count < total) {
        fprintf(stderr, "Ignored incomplete or corrupt journal lines: %" PRIu64 ".\n", corrupt_count);
    }
}

static mbs_status run_and_report(const cli_args *args, mbs_sweep *sweep, uint64_t shard_index, uint64_t shard_count,
                                 mbs_error *error) {
    const char *shard = cli_get_value(args, "shard");
    print_resume_status(sweep);
    const mbs_status status = mbs_sweep_run(sweep, shard_index, shard_count, &cli_progress_listener, error);
    if (status == MBS_CANCELLED && shard == nullptr && mbs_sweep_get_finished_count(sweep) > 0) {
        (void)merge_and_report(args, sweep, nullptr);
    }
    MBS_TRY(status);
    if (shard == nullptr) {
        return merge_and_report(args, sweep, error);
    }
    cli_clear_progress();
    if (args->json) {
        json_auto_t *result =
            json_pack("{s:s, s:I}", "shard", shard, "experiments", (json_int_t)mbs_sweep_get_experiment_count(sweep));
        mbs_json_print(stdout, result);
    } else {
        printf("Shard %s is done. The same command without --shard merges the shards.\n", shard);
    }
    return MBS_OK;
}

static mbs_status run_sweep(const cli_args *args, mbs_sweep *sweep, uint64_t shard_index, uint64_t shard_count,
                            mbs_error *error) {
    const bool is_reanalysis = sweep->plan->source_directory != nullptr;
    g_autofree char *default_directory =
        g_strconcat(CLI_RESULTS_DIRECTORY "/", mbs_sweep_get_name(sweep), is_reanalysis ? "-analysis" : "", nullptr);
    g_autofree char *unique_directory = nullptr;
    const char *directory = args->output_path != nullptr ? args->output_path : default_directory;
    if (args->output_path == nullptr && is_reanalysis) {
        MBS_TRY(mbs_output_create_unique_directory(default_directory, &unique_directory, error));
        directory = unique_directory;
    }
    cli_catch_interrupts();
    MBS_TRY(mbs_sweep_open_directory(sweep, directory, &cli_progress_listener, error));
    if (cli_get_value(args, "so-far") != nullptr) {
        return merge_and_report(args, sweep, error);
    }
    const mbs_status status = run_and_report(args, sweep, shard_index, shard_count, error);
    if (status == MBS_BAD_INPUT && shard_count == 1) {
        cli_remove_empty_directory(args, directory);
    }
    if (status == MBS_OK || status == MBS_BAD_INPUT) {
        return status;
    }
    const mbs_error cause = *error;
    return MBS_FAIL(error, status,
                    "%.700s; %" PRIu64 " of %" PRIu64 " experiments are saved, and the same command%s%.200s resumes",
                    status == MBS_CANCELLED ? "interrupted" : cause.message, mbs_sweep_get_finished_count(sweep),
                    mbs_sweep_get_experiment_count(sweep), unique_directory != nullptr ? " with --out " : "",
                    unique_directory != nullptr ? directory : "");
}

static mbs_status execute_sweep(const cli_args *args, mbs_error *error) {
    guint64 shard_index = 0, shard_count = 1;
    if (cli_get_value(args, "shard") != nullptr) {
        MBS_TRY(parse_shard(cli_get_value(args, "shard"), &shard_index, &shard_count, error));
    }
    MBS_TRY(cli_check_builtin_name(args, "sweeps", error));
    g_autoptr(mbs_sweep) sweep = nullptr;
    MBS_TRY(mbs_sweep_load(args->operands[0], args->settings, &sweep, error));
    return run_sweep(args, sweep, shard_index, shard_count, error);
}

mbs_status cli_analyze_sweep(const cli_args *args, const char *source, mbs_error *error) {
    g_autoptr(mbs_sweep) sweep = nullptr;
    MBS_TRY(mbs_sweep_load_runs(source, args->settings, &sweep, error));
    return run_sweep(args, sweep, 0, 1, error);
}

const cli_command cli_sweep_command = {
    .name = "sweep",
    .operands = "SWEEP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "run many experiments, over settings and seeds",
    .details = "Runs every combination that a built-in sweep or an INI file varies, with every seed, and "
               "writes results.csv, summary.csv, conditions.csv and report.html into --out (runs/out/NAME "
               "by default). The same command resumes an interrupted sweep.\n\n"
               "--set changes a setting in every experiment, or a line of the file, as in --set "
               "sweep.seeds=1..20 or --set vary.soup.noise=0,1,2.",
    .shared_options = CLI_OUT | CLI_THREADS | CLI_JSON,
    .options =
        (const cli_option[]){
            {"shard", "I/N", "Run only shard I of N; without it, run the rest and merge"},
            {"so-far", nullptr, "Report on the finished experiments without running more"},
            {},
        },
    .run = execute_sweep,
};
