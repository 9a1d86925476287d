// Numbers in cells, with a decimal point or a decimal comma.
#pragma once

// Which decimal marks a file is known to use.
typedef struct mbs_decimal_notation {
    bool has_point, has_comma;
} mbs_decimal_notation;

// Records the decimal mark of an unambiguous cell: "1,5" is unambiguous, and "1,500" is not.
void mbs_decimal_notation_update(mbs_decimal_notation *notation, const char *cell);

// Returns nullptr on success, or a predicate for an error message, such as "is not finite".
const char *mbs_cell_parse_number(const char *cell, mbs_decimal_notation notation, double *number);

// Whether `cell` is a finite number in either notation.
bool mbs_cell_is_number(const char *cell);

bool mbs_cell_is_missing(const char *cell);
