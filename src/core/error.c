#include "mbsoup/core.h"

#include <stdarg.h>
#include <stdio.h>

// Returns the length in bytes of the UTF-8 sequence at `c`, or 0 if it is invalid. GLib's version
// is not used because the engine must link with libc alone.
static size_t get_utf8_length(const unsigned char *c) {
    const size_t size = *c < 0x80 ? 1 : *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++) {
        if ((c[i] & 0xc0) != 0x80) {
            return 0;
        }
    }
    return size;
}

// Replaces control characters and invalid UTF-8, which quoted or truncated input may contain, so
// that the message is one line of plain text.
static void sanitize_message(char *message) {
    for (char *c = message; *c != '\0';) {
        const size_t size = get_utf8_length((const unsigned char *)c);
        if (size == 0 || (unsigned char)*c < ' ') {
            *c = size == 0 ? '?' : ' ';
        }
        c += size > 0 ? size : 1;
    }
}

void mbs_error_set(mbs_error *error, mbs_status status, const char *format, ...) {
    if (error == nullptr) {
        return;
    }
    mbs_error result = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.message, sizeof result.message, format, arguments);
    va_end(arguments);
    sanitize_message(result.message);
    *error = result;
}

void mbs_error_prefix(mbs_error *error, const char *format, ...) {
    if (error == nullptr) {
        return;
    }
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    mbs_error_set(error, error->status, "%s: %s", context, error->message);
}
