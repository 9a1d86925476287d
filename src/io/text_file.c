#include "io/text_file.h"

#include "core/fail.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static const char UTF8_BOM[] = "\xef\xbb\xbf";
static const char NO_BREAK_SPACE[] = "\xc2\xa0";

constexpr int MIB = 1 << 20;
constexpr int MIN_BUFFER_SIZE = 1 << 16;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

// The caller frees `bytes`, even on failure.
static mbs_status read_bytes(const char *path, size_t max_mib, char **bytes, size_t *size, mbs_error *error) {
    GStatBuf stats;
    const size_t expected_size = g_stat(path, &stats) == 0 ? (size_t)stats.st_size : 0, max_size = max_mib * MIB;
    g_autoptr(FILE) file = g_fopen(path, "rb");
    // A pipe has no size, so the buffer grows.
    for (size_t capacity = expected_size + MIN_BUFFER_SIZE;; capacity *= 2) {
        if (MAX(expected_size, *size) > max_size) {
            // NOLINTNEXTLINE(clang-analyzer-unix.Stream): the analyser does not model g_autoptr
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is larger than the limit of %zu MiB", path, max_mib);
        }
        if (file == nullptr || ferror(file)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        }
        if (feof(file)) {
            return MBS_OK;
        }
        capacity = MIN(capacity, max_size + 1);
        char *resized = g_try_realloc(*bytes, capacity + 1);
        if (resized == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
        *bytes = resized;
        *size += fread(resized + *size, 1, capacity - *size, file);
        resized[*size] = '\0';
    }
}

static size_t normalize_newlines(char *text, size_t size) {
    if (memchr(text, '\r', size) == nullptr) {
        return size;
    }
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\r' || text[i + 1] != '\n') {
            text[length++] = text[i] == '\r' ? '\n' : text[i];
        }
    }
    text[length] = '\0';
    return length;
}

static mbs_status validate_utf8(const char *path, const char *text, size_t size, mbs_error *error) {
    const char *invalid = nullptr;
    if (g_utf8_validate_len(text, size, &invalid)) {
        return MBS_OK;
    }
    size_t line = 1;
    for (const char *c = text; c < invalid; c++) {
        line += *c == '\n';
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "%s, line %zu: this is not %s", path, line,
                    memchr(text, '\0', size) != nullptr
                        ? "plain text; save it as text (from a spreadsheet, as CSV UTF-8)"
                        : "UTF-8; save it in that encoding (from a spreadsheet, as CSV UTF-8)");
}

// Text whose first non-ASCII bytes are valid UTF-8 is damaged UTF-8, and NUL bytes mean a binary file.
static bool is_single_byte_encoded(const char *text, size_t size) {
    const char *cursor = text;
    while (*cursor != '\0' && (unsigned char)*cursor < 0x80) {
        cursor++;
    }
    return *cursor != '\0' && strlen(text) == size && g_utf8_get_char_validated(cursor, -1) > 0x10ffff;
}

mbs_status mbs_text_file_read(const char *path, size_t max_mib, char **text, mbs_error *error) {
    *text = nullptr;
    g_autofree char *bytes = g_strdup("");
    size_t size = 0;
    MBS_TRY(read_bytes(path, max_mib, &bytes, &size, error));
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
        char *converted = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", nullptr, &size, nullptr);
        if (converted == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s starts as UTF-16 text, but is not", path);
        }
        g_free(bytes);
        bytes = converted;
    } else if (is_single_byte_encoded(bytes, size)) {
        char *converted = g_convert(bytes, (gssize)size, "UTF-8", "WINDOWS-1252", nullptr, nullptr, nullptr);
        if (converted != nullptr) {
            g_free(bytes);
            bytes = converted;
            size = strlen(bytes);
        }
    }
    if (size >= max_mib * MIB) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s reaches the limit of %zu MiB as UTF-8", path, max_mib);
    }
    if (g_str_has_prefix(bytes, UTF8_BOM)) {
        size -= strlen(UTF8_BOM);
        memmove(bytes, bytes + strlen(UTF8_BOM), size + 1);
    }
    MBS_TRY(validate_utf8(path, bytes, normalize_newlines(bytes, size), error));
    *text = g_steal_pointer(&bytes);
    return MBS_OK;
}

const char *mbs_text_skip_bom(const char *text) {
    return g_str_has_prefix(text, UTF8_BOM) ? text + strlen(UTF8_BOM) : text;
}

static bool is_no_break_space(const char *text) {
    return text[0] == NO_BREAK_SPACE[0] && text[1] == NO_BREAK_SPACE[1];
}

const char *mbs_text_trim(const char *text, size_t *length) {
    const char *end = text + *length;
    while (text < end && (g_ascii_isspace(*text) || (end - text > 1 && is_no_break_space(text)))) {
        text += g_ascii_isspace(*text) ? 1 : 2;
    }
    while (text < end && (g_ascii_isspace(end[-1]) || (end - text > 1 && is_no_break_space(end - 2)))) {
        end -= g_ascii_isspace(end[-1]) ? 1 : 2;
    }
    *length = (size_t)(end - text);
    return text;
}

char *mbs_path_get_stem(const char *path) {
    char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot != nullptr && dot != stem) {
        *dot = '\0';
    }
    return stem;
}
