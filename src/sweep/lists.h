// Parses the lists and ranges of a sweep file.
#pragma once

#include "sweep/plan.h"

// Appends the comma-separated items to `items`, which must free them with g_free.
mbs_status mbs_sweep_split_list(const char *text, GPtrArray *items, mbs_error *error);

// Like mbs_sweep_split_list, but expands "1..4", "0..1 by 0.25" and "1..64 times 2".
mbs_status mbs_sweep_expand_list(const char *text, GPtrArray *items, mbs_error *error);

// Parses "1..100, 205" into sorted, merged [first, last] pairs.
mbs_status mbs_sweep_parse_seeds(const char *text, json_t *ranges, mbs_error *error);
