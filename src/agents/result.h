// An agent's run as JSON. docs/agents.md lists the fields.
#pragma once

#include "mbsoup/agent.h"

#include <jansson.h>

// Returns the settings and measures, and optionally every series.
json_t *mbs_agent_build_json(const mbs_agent *agent, const char *name, bool include_series);
