// mbsoup analyze
#include "cli/progress.h"
#include "cli/results.h"
#include "cli/sweep.h"
#include "core/fail.h"
#include "experiment/result.h"
#include "mbsoup/data_file.h"
#include "mbsoup/run_file.h"
#include "pipeline/inputs.h"
#include "report/experiment.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

static mbs_status run_and_report(const cli_args *args, mbs_experiment *experiment, mbs_result_directory *output,
                                 mbs_error *error) {
    cli_catch_interrupts();
    MBS_TRY(mbs_experiment_run(experiment, &(mbs_experiment_hooks){cli_progress_listener}, error));
    json_auto_t *result = mbs_experiment_to_json(experiment);
    MBS_TRY(cli_save_result(result, output->staging_path, error));
    MBS_TRY(mbs_experiment_report_write(experiment, output->staging_path, error));
    MBS_TRY(cli_commit_result(output, error));
    cli_print_experiment(args, experiment, output->path);
    return MBS_OK;
}

// Takes ownership of `experiment`.
static mbs_status run_experiment(const cli_args *args, mbs_experiment *experiment, mbs_error *error) {
    static const char *const files[] = {CLI_RESULT_FILES, nullptr};
    g_autofree char *name = g_strdelimit(g_strdup(experiment->setup.name), "/\\", '-');
    g_autofree char *stem = experiment->state.particle_count > 0
                                ? g_strdup_printf("%s-seed%" PRIu64 "-analysis", name, experiment->seed)
                                : g_strconcat(name, "-analysis", nullptr);
    g_autoptr(mbs_result_directory) output = nullptr;
    mbs_status status = cli_open_result_directory(args, stem, files, &output, error);
    if (status == MBS_OK) {
        status = run_and_report(args, experiment, output, error);
    }
    mbs_experiment_destroy(experiment);
    return status;
}

static mbs_status analyze_run_file(const cli_args *args, const char *path, mbs_error *error) {
    mbs_experiment *experiment = nullptr;
    MBS_TRY(mbs_experiment_create_from_run(path, args->settings, &experiment, error));
    return run_experiment(args, experiment, error);
}

static mbs_status analyze_tracks(const cli_args *args, const char *path, mbs_error *error) {
    mbs_setup setup;
    MBS_TRY(mbs_setup_create_for_input(path, mbs_setup_params_for_tracks, args->settings, &setup, error));
    [[gnu::cleanup(mbs_tracks_free)]] mbs_tracks tracks = {};
    MBS_TRY(mbs_tracks_read(path, &setup.tracks, &tracks, error));
    fputs(tracks.notes, stderr);
    mbs_experiment *experiment = nullptr;
    MBS_TRY(mbs_experiment_create_from_tracks(setup, args->settings, &tracks, &experiment, error));
    return run_experiment(args, experiment, error);
}

static mbs_status execute_analyze(const cli_args *args, mbs_error *error) {
    const char *path = args->operands[0];
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *run_path = g_build_filename(path, MBS_RUN_FILE_NAME, nullptr);
        return g_file_test(run_path, G_FILE_TEST_EXISTS) ? analyze_run_file(args, run_path, error)
                                                         : cli_analyze_sweep(args, path, error);
    }
    return mbs_is_stored_run(path) ? analyze_run_file(args, path, error) : analyze_tracks(args, path, error);
}

const cli_command cli_analyze_command = {
    .name = "analyze",
    .operands = "RUN.h5 | SWEEP_DIR | TRACKS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "analyse a stored run, a sweep's runs, or external trajectories",
    .details = "Repeats the analyses of a stored run, with any analysis settings changed by --set; "
               "lesions start from the stored state. TRACKS is a table with the columns frame, particle, x, y "
               "and optionally z; a TrackMate, Imaris, trackpy, SLEAP or DeepLabCut table; a LAMMPS dump; XYZ; or "
               "H5MD. tracks.range is the contact distance. Writes result.json, report.html and the figures.",
    .shared_options = CLI_OUT | CLI_THREADS | CLI_JSON | CLI_FORCE,
    .run = execute_analyze,
};
