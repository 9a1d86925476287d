// The part of GLib that golden.c reaches, for ASCII text and the C locale, so that scripts/same-bits
// needs no GLib for the other processor.
#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
static const guint16 ascii_table[256] = {
    ['0' ... '9'] = G_ASCII_DIGIT | G_ASCII_ALNUM,
    ['A' ... 'Z'] = G_ASCII_ALPHA | G_ASCII_ALNUM,
    ['a' ... 'z'] = G_ASCII_ALPHA | G_ASCII_ALNUM,
};
static const gchar utf8_skip[256] = {[0 ... 255] = 1};
const guint16 *const g_ascii_table = ascii_table;
const gchar *const g_utf8_skip = utf8_skip;

void (g_free)(gpointer memory) { free(memory); }
gpointer g_malloc0_n(gsize count, gsize size) { return calloc(count, size); }
gpointer g_try_malloc(gsize size) { return malloc(size); }
gpointer g_try_malloc0(gsize size) { return calloc(1, size); }
gpointer g_memdup2(gconstpointer memory, gsize size) { return memcpy(malloc(size), memory, size); }
gchar *g_strndup(const gchar *text, gsize length) { return strndup(text, length); }
gsize g_strlcpy(gchar *destination, const gchar *source, gsize size) { return snprintf(destination, size, "%s", source); }
gdouble g_ascii_strtod(const gchar *text, gchar **end) { return strtod(text, end); }
gchar g_ascii_tolower(gchar c) { return tolower(c); }
gboolean g_unichar_isspace(gunichar c) { return isspace(c); }
gunichar g_utf8_get_char(const gchar *text) { return *text; }
gboolean g_utf8_validate(const gchar *, gssize, const gchar **) { return TRUE; }
gboolean (g_str_has_prefix)(const gchar *text, const gchar *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }
// clang-format on

gboolean(g_str_has_suffix)(const gchar *text, const gchar *suffix) {
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

gboolean g_strv_contains(const gchar *const *list, const gchar *text) {
    while (*list != nullptr && strcmp(*list, text) != 0) {
        list++;
    }
    return *list != nullptr;
}

gint g_snprintf(gchar *text, gulong size, const gchar *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
