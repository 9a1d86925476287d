// The "decoding" object of every JSON result.
#pragma once

#include "mbsoup/decode.h"

#include <jansson.h>

// Identifies targets by `names[id]`, or by id if `names` is nullptr. NaN becomes null.
json_t *mbs_decoding_to_json(const mbs_decoding *decoding, const char *const *names);
