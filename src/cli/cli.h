#pragma once

#include "cli/command.h"

// Every subcommand, terminated by null.
extern const cli_command *const cli_commands[];

// Runs the subcommand that argv names, and returns the exit status.
int cli_main(int argc, char **argv);
