// The SETUP operand.
#pragma once

#include "cli/command.h"
#include "mbsoup/experiment.h"

#define CLI_DEFAULT_SETUP "friston2013"

// Loads the first operand, or else CLI_DEFAULT_SETUP, and applies every --set.
mbs_status cli_load_setup(const cli_args *args, mbs_setup *setup, mbs_error *error);

// Applies --set to a loaded setup and validates it. Rejects a setting that the dynamics would ignore.
mbs_status cli_modify_setup(const cli_args *args, mbs_setup *setup, mbs_error *error);

// Returns a name for the output directory, from the first operand (or CLI_DEFAULT_SETUP) and the seed.
// Free with g_free.
char *cli_format_output_stem(const cli_args *args);

// Rejects an operand that names both a file and a built-in (see io/builtins.h).
mbs_status cli_check_builtin_name(const cli_args *args, const char *builtin_directory, mbs_error *error);
