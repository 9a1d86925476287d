// Locale-independent CSV output. Write errors stay in the FILE, where mbs_output_commit detects
// them.
#pragma once

#include <stdint.h>
#include <stdio.h>

// Initialize as {file}.
typedef struct mbs_csv {
    FILE *file;
    char separator; // 0 selects a comma
    bool in_row;
} mbs_csv;

// Quotes where needed, and escapes spreadsheet formulas with a leading apostrophe.
void mbs_csv_write_text(mbs_csv *csv, const char *text);

// Numbers round-trip exactly. NaN is written as an empty cell.
void mbs_csv_write_double(mbs_csv *csv, double number);
void mbs_csv_write_float(mbs_csv *csv, float number);
void mbs_csv_write_integer(mbs_csv *csv, int64_t integer);

void mbs_csv_end_row(mbs_csv *csv);

// Writes a complete row from a nullptr-terminated array.
void mbs_csv_write_row(mbs_csv *csv, const char *const *names);
