// Conversions to JSON values.
#pragma once

#include "mbsoup/core.h"

#include <jansson.h>

// JSON null if `number` is not finite.
json_t *mbs_json_encode_number(double number);

void mbs_json_set_number(json_t *object, const char *key, double number);

json_t *mbs_json_encode_numbers(const double *numbers, size_t count);

// Replaces invalid UTF-8, as a file name may contain, with U+FFFD.
json_t *mbs_json_encode_text(const char *text);

// An object with the value of every parameter in `table`, by key.
json_t *mbs_json_encode_settings(const mbs_param_group *table, const void *values);
