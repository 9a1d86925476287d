#include "io/table/cell_grid.h"

#include "core/fail.h"
#include "core/list.h"
#include "io/text_file.h"

#include <csv.h>
#include <glib.h>
#include <string.h>

// Cells overwrite the part of the input that libcsv has already consumed.
typedef struct split_state {
    mbs_cell_grid *grid;
    size_t text_size;
    mbs_list cells, rows; // become the arrays of `grid`
    mbs_cell_row row;
    uint32_t line;
    bool is_quoted; // of the cell being parsed
} split_state;

// Composed and decomposed accents must compare equal.
static size_t normalize_nfc(char *cell, size_t length) {
    g_autofree char *composed = g_utf8_normalize(cell, (gssize)length, G_NORMALIZE_NFC);
    return composed != nullptr && strlen(composed) <= length ? g_strlcpy(cell, composed, length + 1) : length;
}

static void add_cell(void *bytes, size_t size, void *context) {
    split_state *state = context;
    mbs_cell_grid *grid = state->grid;
    const char *raw = bytes;
    const bool is_quoted = state->is_quoted;
    state->is_quoted = false;
    unsigned char bits = 0;
    for (size_t i = 0; i < size; i++) {
        state->line += raw[i] == '\n';
        grid->has_commas |= raw[i] == ',';
        bits |= (unsigned char)raw[i];
    }
    if (!mbs_list_reserve(&state->cells, 1, sizeof *grid->cells) ||
        (size == 0 && !is_quoted && grid->separator == ' ')) {
        return;
    }
    char *cell = grid->text + state->text_size;
    if (size > 0) {
        const char *start = mbs_text_trim(raw, &size);
        memcpy(cell, start, size);
    }
    cell[size] = '\0';
    ((mbs_cell *)state->cells.items)[state->cells.count++] = (mbs_cell){state->text_size & INT32_MAX, is_quoted};
    state->text_size += (bits > 127 ? normalize_nfc(cell, size) : size) + 1;
    if (size > 0) {
        state->row.width = (uint32_t)state->cells.count - state->row.first_cell;
    }
}

static void end_row(int, void *context) {
    split_state *state = context;
    if (state->row.width > 0 && mbs_list_reserve(&state->rows, 1, sizeof state->row)) {
        ((mbs_cell_row *)state->rows.items)[state->rows.count++] = state->row;
    }
    state->cells.count = state->row.first_cell + state->row.width;
    state->row = (mbs_cell_row){.first_cell = (uint32_t)state->cells.count, .line = ++state->line};
}

static mbs_status split_at(char separator, char *text, mbs_cell_grid *grid, mbs_error *error) {
    *grid = (mbs_cell_grid){.separator = separator};
    grid->text = text;
    split_state state = {.grid = grid, .row.line = 1, .line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 14);
    bool is_parsed = true;
    // libcsv exposes whether a cell is quoted only between calls, so each call ends at a quotation mark.
    for (const char *chunk = text, *end = text + strlen(text); chunk < end && is_parsed;) {
        const char *quote = memchr(chunk, '"', (size_t)(end - chunk));
        const size_t size = (size_t)((quote != nullptr ? quote + 1 : end) - chunk);
        is_parsed = csv_parse(&parser, chunk, size, add_cell, end_row, &state) == size;
        state.is_quoted = parser.quoted;
        chunk += size;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const bool closed = csv_fini(&parser, add_cell, end_row, &state) == 0;
    csv_free(&parser);
    grid->cells = state.cells.items;
    grid->rows = state.rows.items;
    grid->row_count = state.rows.count;
    if (!is_parsed || state.cells.failed || state.rows.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    return closed ? MBS_OK : MBS_FAIL(error, MBS_BAD_INPUT, "line %u: a quotation mark is never closed", state.line);
}

bool mbs_cell_grid_is_comment(const mbs_cell_grid *grid, size_t row) {
    const char *first = mbs_cell_grid_get(grid, row, 0);
    if (first[0] != '#' && first[0] != '%') {
        return false;
    }
    const bool single_cell = grid->rows[row].width == 1;
    if (!single_cell && mbs_cell_grid_is_quoted(grid, row, 0)) {
        return false;
    }
    // Spreadsheet error values, such as #N/A, have no lowercase letters.
    return first[1] == '\0' ? single_cell || grid->separator == ' '
                            : first[1] == ' ' || (single_cell && strpbrk(first, G_CSET_a_2_z) != nullptr);
}

size_t mbs_cell_grid_find_modal_width(const mbs_cell_grid *grid, size_t *count) {
    uint32_t widths[MBS_SAMPLE_ROW_COUNT];
    size_t sample_count = 0;
    size_t modal_width = 0;
    *count = 0;
    for (size_t row = 0; row < grid->row_count && sample_count < MBS_SAMPLE_ROW_COUNT; row++) {
        if (mbs_cell_grid_is_comment(grid, row)) {
            continue;
        }
        widths[sample_count++] = grid->rows[row].width;
        size_t match_count = 0;
        for (size_t i = 0; i < sample_count; i++) {
            match_count += widths[i] == grid->rows[row].width;
        }
        // Later rows win ties, because titles come first.
        if (match_count >= *count) {
            *count = match_count;
            modal_width = grid->rows[row].width;
        }
    }
    return modal_width;
}

static size_t measure_sample(const char *text) {
    const char *end = text;
    for (size_t lines = 0; lines < MBS_SAMPLE_ROW_COUNT && *end != '\0';) {
        lines += strchr("#%\n", *end) == nullptr;
        end += strcspn(end, "\n");
        end += *end == '\n';
    }
    return (size_t)(end - text);
}

// Counts the sample rows that `separator` splits into the same number (at least 2) of cells.
static size_t score_separator(char separator, const char *text, size_t size) {
    mbs_cell_grid grid;
    // The sample may end inside a quoted cell; the rows before that still count.
    (void)split_at(separator, g_strndup(text, size), &grid, nullptr);
    size_t count = 0;
    size_t max_width = 0;
    if (mbs_cell_grid_find_modal_width(&grid, &count) < 2) {
        // A small table may have more lines of title than of data.
        for (count = 0; count < grid.row_count; count++) {
            const size_t width = grid.rows[grid.row_count - 1 - count].width;
            max_width = MAX(max_width, width);
            if (width < 2 || width < max_width) {
                break;
            }
        }
        count = count > 1 ? count : 0;
    }
    mbs_cell_grid_free(&grid);
    return count;
}

// Honors and removes Excel's "sep=;" line.
static char detect_separator(char *text) {
    if (g_str_has_prefix(text, "sep=") && text[4] != '\0' && text[5] == '\n') {
        const char declared = text[4];
        memmove(text, text + 5, strlen(text + 5) + 1);
        return declared;
    }
    const size_t size = measure_sample(text);
    char best = ',';
    size_t best_count = 0;
    // Earlier ones win ties: commas inside "1,5;2,5" are decimal. Spaces are the last resort.
    for (const char *separator = "\t;,| "; *separator != '\0'; separator++) {
        if (memchr(text, *separator, size) == nullptr || (*separator == ' ' && best_count > 0)) {
            continue;
        }
        const size_t count = score_separator(*separator, text, size);
        if (count > best_count) {
            best = *separator;
            best_count = count;
        }
    }
    return best;
}

mbs_status mbs_cell_grid_split(char *text, mbs_cell_grid *grid, mbs_error *error) {
    return split_at(detect_separator(text), text, grid, error);
}

void mbs_cell_grid_free(mbs_cell_grid *grid) {
    g_free(grid->text);
    free(grid->cells);
    free(grid->rows);
    *grid = (mbs_cell_grid){};
}
