// Finds settings that have no effect on a run.
#pragma once

#include "mbsoup/experiment.h"

// Returns the condition that makes the dynamics ignore `key`, such as "soup.boundary = well", or
// nullptr if they use it.
const char *mbs_setup_explain_unused(const mbs_setup *setup, const char *key);

// As mbs_setup_explain_unused, and also for the settings of analyses that the setup does not run.
const char *mbs_experiment_explain_unused(const mbs_setup *setup, const char *key);

// Whether `key` affects only the sampled initial state.
bool mbs_setting_is_initial_condition(const char *key);
