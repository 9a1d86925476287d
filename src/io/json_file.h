// Writing JSON.
#pragma once

#include "core/json.h"

#include <stdio.h>

// Write errors stay in the FILE.
void mbs_json_print(FILE *file, const json_t *json);

// Replaces the file atomically.
mbs_status mbs_json_save(const char *path, const json_t *json, mbs_error *error);
