// The option --state, which continues from a stored state.
#pragma once

#include "cli/command.h"
#include "mbsoup/experiment.h"

#define CLI_STATE_OPTION {"state", "FILE", "Start from the state in FILE, a table or a run file, with its setup"}

// As cli_load_setup. With --state, also fills `state` and records its origin in about.state; the
// stored setup is then the default.
mbs_status cli_load_setup_and_state(const cli_args *args, mbs_setup *setup, mbs_soup_state *state, mbs_error *error);
