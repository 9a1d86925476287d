// The selection of the particles that a lesion closes.
#pragma once

#include "mbsoup/lesion.h"

// Parses a list such as "3, 7, 20..25". Sets `listed[i]` to 1 for each, unless `listed` is nullptr.
mbs_status mbs_lesion_parse_particles(const char *text, uint32_t particle_count, uint8_t *listed, mbs_error *error);

uint32_t mbs_lesion_count_open(const mbs_soup_state *state, const uint32_t *candidates, uint32_t count);
