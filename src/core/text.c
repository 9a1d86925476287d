#include "core/text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const char *parse_prefix(const char *text, double *number) {
    char *end = nullptr;
    *number = g_ascii_strtod(text, &end);
    return end == text ? nullptr : end + strspn(end, " \t");
}

bool mbs_parse_number(const char *text, double *number) {
    const char *rest = parse_prefix(text, number);
    if (rest != nullptr && *rest == '/') {
        double divisor = 1;
        rest = parse_prefix(rest + 1, &divisor);
        *number /= divisor;
    }
    return rest != nullptr && *rest == '\0' && isfinite(*number);
}

const char *mbs_format_number(double number, char text[MBS_NUMBER_TEXT_SIZE]) {
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(text, MBS_NUMBER_TEXT_SIZE, formats[i], number);
        if (g_ascii_strtod(text, nullptr) == number) {
            break;
        }
    }
    return text;
}

size_t mbs_compute_edit_distance(const char *a, const char *b) {
    constexpr size_t MAX_LENGTH = 63;
    const size_t a_length = strnlen(a, MAX_LENGTH);
    const size_t b_length = strnlen(b, MAX_LENGTH);
    size_t row[MAX_LENGTH + 1] = {};
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t substitution_cost = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            const size_t indel_cost = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(substitution_cost, indel_cost);
        }
    }
    return row[b_length];
}

bool mbs_parse_integer_id(const char *id, int64_t *number) {
    constexpr size_t max_digits = 15; // most JSON readers round longer integers
    const char *digits = id + (id[0] == '-');
    const size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > max_digits || digits[length] != '\0' || (digits[0] == '0' && length > 1)) {
        return false;
    }
    *number = g_ascii_strtoll(id, nullptr, 10);
    return true;
}
