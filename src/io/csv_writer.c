#include "io/csv_writer.h"

#include "core/text.h"

#include <csv.h>
#include <glib.h>
#include <math.h>
#include <string.h>

static void write_cell(mbs_csv *csv, const char *text) {
    if (csv->in_row) {
        putc(csv->separator != '\0' ? csv->separator : ',', csv->file);
    }
    csv->in_row = true;
    fputs(text, csv->file);
}

static bool is_formula(const char *text) {
    char *end = nullptr;
    const bool is_number = isfinite(g_ascii_strtod(text, &end)) && *end == '\0';
    const char first = text[strspn(text, " \t\r\n")];
    return first != '\0' && strchr("=+-@", first) != nullptr && !is_number;
}

void mbs_csv_write_text(mbs_csv *csv, const char *text) {
    g_autofree char *escaped = is_formula(text) ? g_strconcat("'", text, nullptr) : nullptr;
    const char *cell = escaped != nullptr ? escaped : text;
    // Spreadsheets in some locales split at semicolons and tabs.
    if (strpbrk(cell, ",;\t\"\r\n") != nullptr) {
        write_cell(csv, "");
        csv_fwrite(csv->file, cell, strlen(cell));
    } else {
        write_cell(csv, cell);
    }
}

// Writes `scaled` / 10^decimals.
static void write_fixed_point(mbs_csv *csv, int64_t scaled, int decimals) {
    char text[MBS_NUMBER_TEXT_SIZE] = {};
    char *start = text + sizeof text - 1;
    uint64_t remainder = scaled < 0 ? 0 - (uint64_t)scaled : (uint64_t)scaled;
    for (int digit_index = 0; remainder > 0 || digit_index <= decimals; digit_index++) {
        if (digit_index == decimals && digit_index > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + remainder % 10);
        remainder /= 10;
    }
    if (scaled < 0) {
        *--start = '-';
    }
    write_cell(csv, start);
}

void mbs_csv_write_double(mbs_csv *csv, double number) {
    char text[MBS_NUMBER_TEXT_SIZE];
    write_cell(csv, isnan(number) ? "" : mbs_format_number(number, text));
}

void mbs_csv_write_float(mbs_csv *csv, float number) {
    // Finds the fewest decimals that round-trip; several times faster than printf.
    if (fabsf(number) >= 1e-4F && fabsf(number) < 1e9F) {
        double scale = 1;
        for (int decimals = 0; decimals <= 13; decimals++) {
            const int64_t scaled = (int64_t)(number * scale + copysign(0.5, number));
            if ((float)((double)scaled / scale) == number) {
                write_fixed_point(csv, scaled, decimals);
                return;
            }
            scale *= 10;
        }
    }
    char text[MBS_NUMBER_TEXT_SIZE];
    write_cell(csv, isnan(number) ? "" : g_ascii_formatd(text, sizeof text, "%.9g", number));
}

void mbs_csv_write_integer(mbs_csv *csv, int64_t integer) {
    write_fixed_point(csv, integer, 0);
}

void mbs_csv_end_row(mbs_csv *csv) {
    putc('\n', csv->file);
    csv->in_row = false;
}

void mbs_csv_write_row(mbs_csv *csv, const char *const *names) {
    for (const char *const *name = names; *name != nullptr; name++) {
        mbs_csv_write_text(csv, *name);
    }
    mbs_csv_end_row(csv);
}
