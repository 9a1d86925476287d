// The options and output directory that `run` and `simulate` share.
#pragma once

#include "cli/command.h"
#include "mbsoup/run_file.h"

#define CLI_KEEP_OPTION {"keep", "FRAMES", "Store only the last FRAMES frames in " MBS_RUN_FILE_NAME}
#define CLI_CHECKPOINT_OPTION                                                                                          \
    {"checkpoint", "SECONDS", "Interval between checkpoints, from which the same command resumes (default 30)"}

// Completes `options` from the command line and calls mbs_run_execute. With options.analyze, it
// also writes the report and prints the result.
mbs_status cli_run_pipeline(const cli_args *args, const mbs_setup *setup, mbs_run_options options, mbs_error *error);
