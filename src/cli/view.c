// mbsoup view: the window.
#include "cli/lab_options.h"
#include "core/fail.h"
#include "window/window.h"

#include <stdio.h>

static void print_error(const char *message) {
    fprintf(stderr, "mbsoup: %s\n", message);
}

static mbs_status run_event_loop(const cli_args *args, mbs_lab *lab, mbs_error *error) {
    int size[2] = {0, 0};
    MBS_TRY(cli_parse_lab_size(args, size, error));
    MBS_TRY(cli_open_lab(args, "protocell", lab, error));
    cli_queue_lab_commands(args, lab);
    mbs_window *window = nullptr;
    MBS_TRY(mbs_window_open(size[0], size[1], &window, error));
    mbs_status status = MBS_OK;
    while (status == MBS_OK && !mbs_lab_get_status(lab).quit) {
        status = mbs_window_update(window, lab, true, error);
    }
    mbs_window_close(window);
    return status;
}

static mbs_status execute_view(const cli_args *args, mbs_error *error) {
    mbs_lab *lab = mbs_lab_new(&(mbs_lab_options){.report_error = print_error});
    const mbs_status status = run_event_loop(args, lab, error);
    mbs_lab_free(lab);
    return status;
}

const cli_command cli_view_command = {
    .name = "view",
    .operands = CLI_LAB_OPERANDS,
    .max_operands = 1,
    .summary = "watch and experiment in a window",
    .details = "Opens a soup (protocell by default), an agent, a stored run, tracks or an action "
               "log. In the window, F1 lists the keys and F5 starts the guided lessons.",
    .shared_options = CLI_SEED | CLI_THREADS,
    .options = (const cli_option[]){CLI_LAB_OPTIONS, {}},
    .run = execute_view,
};
