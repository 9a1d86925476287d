// The seed of a saved setup. It is stored in a comment, because a seed is not a setting: sweeps
// and the library choose their own.
#pragma once

#include <stdint.h>

// Returns `setup_text` preceded by the comment that records `seed`. Free with g_free.
char *mbs_setup_prepend_seed(const char *setup_text, uint64_t seed);

// Returns the seed that the INI file at `path` records, or `default_seed` if there is none.
uint64_t mbs_setup_read_seed(const char *path, uint64_t default_seed);
