#include "io/builtins.h"

#include <glib.h>
#include <string.h>

const mbs_builtin mbs_builtins[] = {
#include "builtins.inc"
    {},
};

const mbs_builtin *mbs_builtin_find(const char *directory, const char *name) {
    for (const mbs_builtin *builtin = mbs_builtins; builtin->name != nullptr; builtin++) {
        if (strcmp(builtin->directory, directory) == 0 && g_ascii_strcasecmp(builtin->name, name) == 0) {
            return builtin;
        }
    }
    return nullptr;
}

char *mbs_builtin_join_names(const char *directory) {
    GString *names = g_string_new(mbs_builtin_get_name(directory, 0));
    for (size_t i = 1; mbs_builtin_get_name(directory, i) != nullptr; i++) {
        g_string_append_printf(names, ", %s", mbs_builtin_get_name(directory, i));
    }
    return g_string_free(names, FALSE);
}

const char *mbs_builtin_get_name(const char *directory, size_t index) {
    for (const mbs_builtin *builtin = mbs_builtins; builtin->name != nullptr; builtin++) {
        if (strcmp(builtin->directory, directory) == 0 && index-- == 0) {
            return builtin->name;
        }
    }
    return nullptr;
}
