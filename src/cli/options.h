// Parses a command line into cli_args.
#pragma once

#include "cli/command.h"

// Returns a subcommand's own and shared options, terminated by a null name. Free with g_free.
cli_option *cli_list_options(const cli_command *command);

// argv[0] is the subcommand's name. With --help, nothing else is validated. Call cli_free_args
// afterwards, even on failure.
mbs_status cli_parse_args(const cli_command *command, int argc, char **argv, cli_args *args, mbs_error *error);

void cli_free_args(cli_args *args);
