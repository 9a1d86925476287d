// Locale-independent parsing and formatting of numbers, and edit distance.
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr int MBS_NUMBER_TEXT_SIZE = 32;

// Parses all of `text` as a finite decimal number or a fraction such as 1/8.
bool mbs_parse_number(const char *text, double *number);

// Writes the shortest text that reads back as `number`, and returns `text`.
const char *mbs_format_number(double number, char text[MBS_NUMBER_TEXT_SIZE]);

// Parses an id that is an integer in canonical form: 7, but not 007.
bool mbs_parse_integer_id(const char *id, int64_t *number);

// Case-insensitive Levenshtein distance between the first 63 bytes of each string.
size_t mbs_compute_edit_distance(const char *a, const char *b);
