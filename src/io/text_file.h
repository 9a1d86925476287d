// Reading text files as UTF-8.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>

// Reads at most `max_mib` MiB of UTF-8, Windows-1252, or UTF-16 with a byte-order mark. The result is
// NUL-terminated UTF-8 with \n line endings and no mark. Free with g_free.
mbs_status mbs_text_file_read(const char *path, size_t max_mib, char **text, mbs_error *error);

// Returns `path` without its directory or extension. Free with g_free.
char *mbs_path_get_stem(const char *path);

// Trims whitespace, including no-break spaces, from `length` bytes. Returns the new start and
// updates `length`.
const char *mbs_text_trim(const char *text, size_t *length);

// Returns `text` past its UTF-8 byte-order mark, if it has one.
const char *mbs_text_skip_bom(const char *text);
