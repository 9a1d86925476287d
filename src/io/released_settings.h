// The presets' settings in release 0.1.0, which identify the sweeps and checkpoints that it wrote.
#pragma once

#include <jansson.h>

// Returns a new object {key: text} in table order, which is empty if 0.1.0 had no such preset.
json_t *mbs_load_released_settings(const char *preset);
