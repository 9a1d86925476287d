// JSON objects with a value for each part.
#pragma once

#include "core/json.h"
#include "mbsoup/gaussian.h"

json_t *mbs_serialize_part_sizes(mbs_sizes sizes);

json_t *mbs_serialize_part_fractions(const double fractions[MBS_PART_COUNT]);
