// The INI files under runs/, embedded so that they load from any working directory.
#pragma once

#include <stddef.h>

typedef struct mbs_builtin {
    const char *directory; // "" for a preset, "sweeps" or "lessons"
    const char *name;      // the file's name without ".ini"
    const char *text;
} mbs_builtin;

// Sorted by path and terminated by a nullptr name.
extern const mbs_builtin mbs_builtins[];

// Looks up `name` in `directory`, ignoring case. Returns nullptr if there is no match.
const mbs_builtin *mbs_builtin_find(const char *directory, const char *name);

// Returns the comma-separated names in `directory`. Free with g_free.
char *mbs_builtin_join_names(const char *directory);

// Returns the name at `index` in `directory`, or nullptr if `index` is out of range.
const char *mbs_builtin_get_name(const char *directory, size_t index);
