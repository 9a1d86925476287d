// The contents of result.json (see docs/experiment.md). They include no timings, so a setup and a
// seed determine them.
#pragma once

#include "mbsoup/experiment.h"

#include <jansson.h>

json_t *mbs_experiment_to_json(const mbs_experiment *experiment);
