// Soup fixtures.
#pragma once

#include "mbsoup/soup.h"

mbs_soup_config load_preset_config(const char *name);

// `text` is a setup file's content.
mbs_soup_config parse_config(const char *text);

mbs_soup *create_advanced_soup(const mbs_soup_config *config, uint64_t seed, int64_t frame_count);

// Release with mbs_soup_state_free.
mbs_soup_state save_state(const mbs_soup *soup);

bool states_are_identical(const mbs_soup_state *a, const mbs_soup_state *b);
