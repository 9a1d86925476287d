// Particle ids as JSON.
#pragma once

#include "mbsoup/blanket.h"

#include <jansson.h>

// Returns each particle's id: its index if `names` is nullptr, else its name. Names become JSON
// numbers if all are integers.
json_t *mbs_ids_to_json(const char *const *names, uint32_t particles);

// The ids of the particles listed.
json_t *mbs_members_to_json(const json_t *ids, const uint32_t *members, size_t count);
