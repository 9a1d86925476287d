// Lists of settings, as --set gives them.
#pragma once

#include "mbsoup/core.h"

// Applies a nullptr-terminated list of KEY=VALUE in order. `settings` may be nullptr.
mbs_status mbs_params_apply(const mbs_param_group *table, void *values, const char *const *settings, mbs_error *error);
