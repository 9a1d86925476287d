// mbsoup run
#include "cli/initial_state.h"
#include "cli/setup.h"
#include "cli/simulation.h"
#include "core/fail.h"

#include <glib.h>

static mbs_status execute_run(const cli_args *args, mbs_error *error) {
    mbs_setup setup;
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(cli_load_setup_and_state(args, &setup, &state, error));
    if (cli_get_value(args, "finer") != nullptr) {
        g_strlcat(setup.stages, setup.stages[0] != '\0' ? ", finer" : "usual, finer", sizeof setup.stages);
    }
    mbs_run_options options = mbs_run_get_default_options();
    options.initial_state = state.particle_count > 0 ? &state : nullptr;
    return cli_run_pipeline(args, &setup, options, error);
}

const cli_command cli_run_command = {
    .name = "run",
    .operands = "[SETUP]",
    .max_operands = 1,
    .summary = "simulate a soup, find its blanket, decode it, lesion it, and report",
    .details = "Runs the full experiment on a preset or an INI file (" CLI_DEFAULT_SETUP
               " by default), prints a summary, and writes run.h5, result.json, report.html "
               "and the figures. The setting experiment.stages selects the analyses.",
    .shared_options = CLI_SEED | CLI_OUT | CLI_THREADS | CLI_JSON | CLI_FORCE,
    .options =
        (const cli_option[]){
            {"finer", nullptr, "Rerun with a smaller time step, and compare the conclusions"},
            CLI_STATE_OPTION,
            CLI_KEEP_OPTION,
            CLI_CHECKPOINT_OPTION,
            {},
        },
    .run = execute_run,
};
