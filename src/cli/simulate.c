// mbsoup simulate
#include "cli/initial_state.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "cli/simulation.h"
#include "core/fail.h"
#include "io/json_file.h"

#include <glib.h>
#include <inttypes.h>

static void print_summary(const cli_args *args, const mbs_setup *setup, double seconds) {
    cli_clear_progress();
    if (args->json) {
        json_auto_t *result = json_pack("{s:s, s:o, s:I, s:i, s:i, s:f}", "version", MBS_VERSION, "name",
                                        mbs_json_encode_text(setup->name), "seed", (json_int_t)args->seed, "particles",
                                        setup->soup.particles, "frames", setup->soup.frames, "seconds", seconds);
        if (setup->about.state[0] != '\0') {
            json_object_set_new(result, "state", json_string(setup->about.state));
        }
        mbs_json_print(stdout, result);
        return;
    }
    fprintf(stderr, "Simulated %s, seed %" PRIu64 ": %d particles, %d frames, in %.3g s.\n", setup->name, args->seed,
            setup->soup.particles, setup->soup.frames, seconds);
    if (args->output_path != nullptr) {
        g_autofree char *run_path = g_build_filename(args->output_path, MBS_RUN_FILE_NAME, nullptr);
        fprintf(stderr, "Wrote %s.\n", run_path);
    }
    if (cli_get_value(args, "final-state") != nullptr) {
        fprintf(stderr, "Wrote %s.\n", cli_get_value(args, "final-state"));
    }
}

static mbs_status execute_simulate(const cli_args *args, mbs_error *error) {
    mbs_setup setup;
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(cli_load_setup_and_state(args, &setup, &state, error));
    mbs_run_options options = mbs_run_get_default_options();
    options.analyze = false;
    options.final_state_path = cli_get_value(args, "final-state");
    options.initial_state = state.particle_count > 0 ? &state : nullptr;
    g_autoptr(GTimer) timer = g_timer_new();
    MBS_TRY(cli_run_pipeline(args, &setup, options, error));
    print_summary(args, &setup, g_timer_elapsed(timer, nullptr));
    return MBS_OK;
}

const cli_command cli_simulate_command = {
    .name = "simulate",
    .operands = "[SETUP]",
    .max_operands = 1,
    .summary = "run the dynamics without analyses",
    .details = "Simulates a soup (" CLI_DEFAULT_SETUP " by default) and writes only the requested "
               "outputs: with --out, " MBS_RUN_FILE_NAME " in that directory. A state is a table with one row per "
               "particle and the columns x, y, vx, vy, q1, q2, q3, rate and closed.",
    .shared_options = CLI_SEED | CLI_OUT | CLI_THREADS | CLI_JSON | CLI_FORCE,
    .avoids_blas = true,
    .options =
        (const cli_option[]){
            CLI_STATE_OPTION,
            {"final-state", "FILE", "Write the final state to FILE, and the setup to FILE.setup.ini"},
            CLI_KEEP_OPTION,
            CLI_CHECKPOINT_OPTION,
            {},
        },
    .run = execute_simulate,
};
