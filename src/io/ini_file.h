// INI files, built in or on disk: setups, sweeps and lessons. docs/files.md gives the syntax.
#pragma once

#include "mbsoup/core.h"

#include <glib.h>

// Sections and names are lowercased. Continuation lines are joined by a space. The section [model] is
// one entry, whose key is "model" and whose value is its lines, verbatim.
typedef struct mbs_ini_entry {
    char *section; // "" before the first section header
    char *name;
    char *key; // "section.name", or the name alone if there is no section; unique
    char *value;
    int line;
} mbs_ini_entry;

typedef struct mbs_ini {
    char *origin;           // the path or built-in name, for messages
    char *name;             // `origin` without directory or extension
    char *directory;        // base directory for relative paths in the file; nullptr for a built-in
    mbs_ini_entry *entries; // in file order
    size_t count;
} mbs_ini;

// Loads a built-in from `builtin_directory` (see builtins.h), or else a file. `kind`, such as
// "setup", appears in the error message for an unknown name.
mbs_status mbs_ini_load(const char *builtin_directory, const char *kind, const char *name_or_path, mbs_ini *ini,
                        mbs_error *error);

mbs_status mbs_ini_parse(const char *origin, const char *text, mbs_ini *ini, mbs_error *error);

// Accepts a zeroed struct.
void mbs_ini_free(mbs_ini *ini);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mbs_ini, mbs_ini_free)

// Returns the entry with `key`, or nullptr.
const mbs_ini_entry *mbs_ini_find(const mbs_ini *ini, const char *key);

// Prefixes the error message with "FILE, line N".
void mbs_ini_prefix_error(const mbs_ini *ini, const mbs_ini_entry *entry, mbs_error *error);

// Sets a parameter from every entry.
mbs_status mbs_ini_apply(const mbs_ini *ini, const mbs_param_group *table, void *values, mbs_error *error);

// Serializes every parameter as text that round-trips exactly. Free with g_free.
char *mbs_ini_format(const mbs_param_group *table, const void *values);
