// The dispatcher: finds the subcommand, runs it, and converts its status to an exit status.
#include "cli/cli.h"

#include "cli/help.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/text.h"
#include "hdf5/backend.h"
#include "numerics/linear_algebra.h"
#include "pipeline/memory.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND(name) &cli_##name##_command,
#ifdef MBSOUP_WINDOW
#define WINDOW_COMMAND(name) COMMAND(name)
#else
static mbs_status fail_without_window(const cli_args *args, mbs_error *error) {
    return MBS_FAIL(error, MBS_FAILURE,
                    "'%s' needs SDL2, which this build omits; install it and configure with "
                    "-DMBSOUP_WINDOW=ON",
                    args->command->name);
}
#define WINDOW_COMMAND(token)                                                                                          \
    &(const cli_command){.name = #token, .summary = "(not in this build)", .run = fail_without_window},
#endif

const cli_command *const cli_commands[] = {
#include "cli/commands.def"
    nullptr};

static mbs_status find_command(const char *name, const cli_command **found, mbs_error *error) {
    const char *nearest = nullptr;
    size_t nearest_distance = 3;
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        if (strcmp((*command)->name, name) == 0) {
            *found = *command;
            return MBS_OK;
        }
        const size_t distance = mbs_compute_edit_distance((*command)->name, name);
        if (distance < nearest_distance) {
            nearest = (*command)->name;
            nearest_distance = distance;
        }
    }
    if (nearest != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "unknown subcommand '%.80s'; did you mean '%s'?", name, nearest);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "unknown subcommand '%.80s'; 'mbsoup --help' lists them", name);
}

static bool is_help_token(const char *token) {
    return strcmp(token, "--help") == 0 || strcmp(token, "-h") == 0 || strcmp(token, "help") == 0;
}

static mbs_status parse_and_run(const cli_command *command, int argc, char **argv, mbs_error *error) {
    [[gnu::cleanup(cli_free_args)]] cli_args args = {};
    MBS_TRY(cli_parse_args(command, argc, argv, &args, error));
    if (cli_get_value(&args, "help") != nullptr) {
        cli_print_help(command);
        return MBS_OK;
    }
    MBS_TRY(cli_find_inputs(&args, error));
    if (args.thread_count > 0) {
        mbs_set_thread_count(args.thread_count);
    }
    if ((command->shared_options & CLI_THREADS) && !command->avoids_blas &&
        mbs_memory_check(0, mbs_get_thread_count(), error) != MBS_OK) {
        return MBS_FAIL(error, MBS_NO_MEMORY, "%s; raise the limit, or lower --threads from %d", error->message,
                        mbs_get_thread_count());
    }
    return command->run(&args, error);
}

static mbs_status dispatch_command(int argc, char **argv, mbs_error *error) {
    if (argc < 2 || (argc == 2 && is_help_token(argv[1]))) {
        cli_print_overview();
        return MBS_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("mbsoup " MBS_VERSION);
        return MBS_OK;
    }
    const cli_command *command = nullptr;
    MBS_TRY(find_command(argv[is_help_token(argv[1]) ? 2 : 1], &command, error));
    if (command->operands == nullptr) {
        // The stub of a subcommand that this build omits fails regardless of its arguments.
        return command->run(&(cli_args){.command = command}, error);
    }
    if (is_help_token(argv[1])) {
        cli_print_help(command);
        return MBS_OK;
    }
    return parse_and_run(command, argc - 1, argv + 1, error);
}

// OpenBLAS sizes its pool when it is loaded, and counts the main thread as one member.
static int count_blas_pool_threads(void) {
    const char *requested = g_getenv("OPENBLAS_NUM_THREADS");
    const int count = requested != nullptr ? (int)g_ascii_strtoll(requested, nullptr, 10) : mbs_get_thread_count();
    const int processor_count = mbs_get_processor_count();
    return mbs_blas_has_thread_pool() ? (count > 0 ? MIN(count, processor_count) : processor_count) - 1 : 0;
}

static void init_process(void) {
    mbs_error error;
    if (mbs_memory_check(0, count_blas_pool_threads(), &error) != MBS_OK) {
        fprintf(stderr, "mbsoup: %s; raise the limit, or set OPENBLAS_NUM_THREADS=1\n", error.message);
        // exit() would wait for pool threads that retry their allocation forever.
        _Exit(EXIT_FAILURE);
    }
    mbs_hdf5_disable_exit_handler();
    // Aborts if memory runs out, where Jansson would omit a field from a result.
    json_set_alloc_funcs(g_malloc, g_free);
#ifdef SIGXFSZ
    // A quota on file size is then reported like a full disk.
    signal(SIGXFSZ, SIG_IGN);
#endif
}

int cli_main(int argc, char **argv) {
    init_process();
    mbs_error error = {.message = "failed"};
    mbs_status status = dispatch_command(argc, argv, &error);
    cli_clear_progress();
    if (status == MBS_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        status = MBS_FAIL(&error, MBS_FAILURE, "cannot write to standard output: %s", g_strerror(errno));
    }
    if (status == MBS_OK) {
        return 0;
    }
    fprintf(stderr, "mbsoup: %s\n", error.message);
    return status == MBS_BAD_INPUT ? 2 : 1;
}
