#include "io/table/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const char MINUS_SIGN[] = "\xe2\x88\x92";

constexpr int MAX_NUMBER_LENGTH = 400;
constexpr int MAX_EXACT_DIGITS = 15;

// Fast path for short decimals: one exact division, several times faster than strtod.
static bool parse_short_decimal(const char *cell, char mark, double *number) {
    uint64_t digits = 0;
    uint64_t scale = 0;
    int count = 0;
    for (const char *c = cell + (*cell == '-'); *c != '\0'; c++) {
        if (*c >= '0' && *c <= '9' && ++count <= MAX_EXACT_DIGITS) {
            digits = 10 * digits + (uint64_t)(*c - '0');
            scale *= 10;
        } else if (*c == mark && scale == 0) {
            scale = 1;
        } else {
            return false;
        }
    }
    const double magnitude = scale > 1 ? (double)digits / (double)scale : (double)digits;
    *number = *cell == '-' ? -magnitude : magnitude;
    return count > 0;
}

static bool parse_decimal(const char *cell, char mark, double *number) {
    if (parse_short_decimal(cell, mark, number)) {
        return true;
    }
    const bool minus = strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN)) == 0;
    const char *rest = minus ? cell + strlen(MINUS_SIGN) : cell;
    char normalized[MAX_NUMBER_LENGTH + 2] = "-";
    const size_t length = strspn(rest, mark == ',' ? "0123456789+-eE," : "0123456789+-eE.");
    if (length == 0 || length > MAX_NUMBER_LENGTH || rest[length] != '\0') {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        normalized[minus + i] = rest[i] == ',' ? '.' : rest[i];
    }
    char *end = nullptr;
    *number = g_ascii_strtod(normalized, &end);
    return *end == '\0' && isfinite(*number);
}

// Whether the mark could as well separate thousands, as in "12,345".
static bool could_be_grouped(const char *cell, char mark) {
    const char *digits = cell + strcspn(cell, G_CSET_DIGITS ".,");
    const size_t leading = strspn(digits, G_CSET_DIGITS);
    return leading >= 1 && leading <= 3 && digits[0] != '0' && digits[leading] == mark &&
           strspn(digits + leading + 1, G_CSET_DIGITS) == 3 && digits[leading + 4] == '\0';
}

static bool is_unambiguous_decimal(const char *cell, char mark) {
    double number = 0;
    return strchr(cell, mark) != nullptr && !could_be_grouped(cell, mark) && parse_decimal(cell, mark, &number);
}

void mbs_decimal_notation_update(mbs_decimal_notation *notation, const char *cell) {
    notation->has_point = notation->has_point || is_unambiguous_decimal(cell, '.');
    notation->has_comma = notation->has_comma || is_unambiguous_decimal(cell, ',');
}

bool mbs_cell_is_number(const char *cell) {
    double number = 0;
    return parse_decimal(cell, '.', &number) || parse_decimal(cell, ',', &number);
}

bool mbs_cell_is_missing(const char *cell) {
    static const char *const missing_tokens[] = {"", "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "null"};
    for (size_t i = 0; i < G_N_ELEMENTS(missing_tokens) && !g_ascii_isdigit(cell[0]); i++) {
        if (g_ascii_strcasecmp(cell, missing_tokens[i]) == 0) {
            return true;
        }
    }
    return false;
}

static const char *describe_parse_error(const char *cell, mbs_decimal_notation notation) {
    char *end = nullptr;
    if (mbs_cell_is_missing(cell)) {
        return "is a missing value";
    }
    if (!isfinite(g_ascii_strtod(cell, &end)) && *end == '\0') {
        return "is not finite";
    }
    if (could_be_grouped(cell, ',') || could_be_grouped(cell, '.')) {
        return "is ambiguous; save the file with decimal points and no thousands separators";
    }
    if (mbs_cell_is_number(cell) && notation.has_comma) {
        return "has one decimal mark, and other numbers have the other; use one throughout";
    }
    if (cell[strspn(cell + (*cell == '-'), G_CSET_DIGITS "., '") + (*cell == '-')] == '\0' &&
        strpbrk(cell, G_CSET_DIGITS) != nullptr) {
        return "is not a number; remove any thousands separators";
    }
    return "is not a number";
}

const char *mbs_cell_parse_number(const char *cell, mbs_decimal_notation notation, double *number) {
    const char mark = notation.has_comma && !notation.has_point ? ',' : '.';
    return parse_decimal(cell, mark, number) ? nullptr : describe_parse_error(cell, notation);
}
