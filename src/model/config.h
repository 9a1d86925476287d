// The soup's settings as a group of the parameter table.
#pragma once

#include "mbsoup/soup.h"

// Gives mbs_soup_params the parameters of the configuration's model.
extern const mbs_param_schema mbs_soup_schema;

// Whether the soup runs on the interpreter, and not on the kernel written for Friston's equations.
bool mbs_soup_is_interpreted(const mbs_soup_config *config);

// The table whose values are an mbs_soup_config.
extern const mbs_param_group mbs_soup_table[];

// Returns the key of the first setting that differs, MBS_PARAM_MODEL_KEY if the equations differ,
// or nullptr. `ignored_key` may be nullptr.
const char *mbs_soup_find_difference(const mbs_soup_config *a, const mbs_soup_config *b, const char *ignored_key);
