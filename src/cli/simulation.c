#include "cli/simulation.h"

#include "cli/progress.h"
#include "cli/results.h"
#include "core/fail.h"
#include "io/output.h"
#include "report/experiment.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct run_context {
    const mbs_setup *setup;
} run_context;

static void print_resume_notice(void *context, int64_t frame) {
    const run_context *run = context;
    fprintf(stderr, "Resuming from frame %" PRId64 " of %d.\n", frame, run->setup->soup.frames);
}

static void print_notes(void *, const char *notes) {
    cli_clear_progress();
    fputs(notes, stderr);
}

static mbs_status write_report(void *, const mbs_experiment *experiment, const char *directory, mbs_error *error) {
    return mbs_experiment_report_write(experiment, directory, error);
}

// Returns the directory in which the same command was interrupted, or null.
static char *find_resumable_directory(const mbs_setup *setup, mbs_run_options options, const char *stem) {
    g_autoptr(GDir) entries = g_dir_open(CLI_RESULTS_DIRECTORY, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        g_autofree char *directory = g_build_filename(CLI_RESULTS_DIRECTORY, name, nullptr);
        options.output_directory = directory;
        if (g_str_has_prefix(name, stem) && mbs_run_is_resumable(setup, &options)) {
            return g_steal_pointer(&directory);
        }
    }
    return nullptr;
}

mbs_status cli_run_pipeline(const cli_args *args, const mbs_setup *setup, mbs_run_options options, mbs_error *error) {
    const bool stores_frames = options.analyze || args->output_path != nullptr;
    if (!stores_frames && cli_get_value(args, "keep") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--keep needs --out, without which no frames are stored");
    }
    MBS_TRY(cli_parse_number(args, "checkpoint", 0, 1e9, &options.checkpoint_interval, error));
    MBS_TRY(cli_parse_integer(args, "keep", 0, INT32_MAX, &options.max_stored_frames, error));
    options.seed = args->seed;
    options.overwrite = args->force;
    MBS_TRY(mbs_run_check(setup, &options, error));

    g_autofree char *directory = g_strdup(args->output_path);
    if (stores_frames && directory == nullptr) {
        g_autofree char *name = g_strdelimit(g_strdup(setup->name), "/\\", '-');
        g_autofree char *stem = g_strdup_printf("%s-seed%" PRIu64, name, args->seed);
        g_autofree char *path = g_build_filename(CLI_RESULTS_DIRECTORY, stem, nullptr);
        directory = find_resumable_directory(setup, options, stem);
        MBS_TRY(directory == nullptr ? mbs_output_create_unique_directory(path, &directory, error) : MBS_OK);
    }
    run_context context = {setup};
    options.input_paths = (const char *const *)args->input_paths;
    options.output_directory = directory;
    options.progress = cli_progress_listener;
    options.context = &context;
    options.on_resume = print_resume_notice;
    options.on_result = write_report;
    options.on_notes = print_notes;
    cli_catch_interrupts();
    mbs_experiment *experiment = nullptr;
    const mbs_status status = mbs_run_execute(setup, &options, &experiment, error);
    if (experiment != nullptr) {
        cli_print_experiment(args, experiment, directory);
        mbs_experiment_destroy(experiment);
    }
    cli_remove_empty_directory(args, directory);
    return status;
}
