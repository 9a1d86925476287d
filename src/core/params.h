// Access to the model that a parameter table's values may hold.
#pragma once

#include "mbsoup/core.h"

// Returns the group that has a schema, or nullptr.
const mbs_param_group *mbs_params_find_model_group(const mbs_param_group *table);

// Returns the model's text with its current parameter values, for free(), or nullptr if there is none.
char *mbs_params_format_model(const mbs_param_group *table, const void *values);
