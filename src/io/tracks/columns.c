#include "io/tracks/columns.h"

#include "core/fail.h"
#include "io/series/dates.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Accepts a number, or a date that is the same in either order of day and month, such as an ISO timestamp.
static mbs_status parse_time(const mbs_table *table, size_t row, size_t column, double *time, mbs_error *error) {
    if (mbs_table_parse_number(table, row, column, time, nullptr) == MBS_OK) {
        return MBS_OK;
    }
    const char *text = mbs_table_get_text(table, row, column);
    *time = mbs_parse_date(text, false);
    return *time == mbs_parse_date(text, true) ? MBS_OK : mbs_table_parse_number(table, row, column, time, error);
}

mbs_status mbs_track_table_parse_row(const mbs_track_table *source, size_t index, const size_t axis_columns[3],
                                     mbs_track_row *row, mbs_error *error) {
    const mbs_table *table = source->table;
    *row = (mbs_track_row){.time = (double)index, .line = (uint32_t)mbs_table_get_line_number(table, index)};
    if (source->frame_column != MBS_NO_COLUMN) {
        MBS_TRY(parse_time(table, index, source->frame_column, &row->time, error));
    }
    for (size_t axis = 0; axis < 3 && axis_columns[axis] != MBS_NO_COLUMN; axis++) {
        const size_t column = axis_columns[axis];
        if (mbs_table_parse_number(table, index, column, &row->position[axis], nullptr) == MBS_OK) {
            continue;
        }
        const char *text = mbs_table_get_text(table, index, column);
        if (!mbs_table_is_missing(table, index, column) &&
            g_ascii_strncasecmp(text + (text[0] == '-'), "inf", 3) != 0) {
            return mbs_table_parse_number(table, index, column, &row->position[axis], error);
        }
        row->position[axis] = NAN;
    }
    return MBS_OK;
}

const char *mbs_track_table_get_id(const mbs_track_table *source, size_t index, char buffer[32]) {
    const char *text = mbs_table_get_text(source->table, index, source->particle_column);
    if (text[0] != '\0' && text[strspn(text, G_CSET_DIGITS)] == '\0') {
        return text;
    }
    // A spreadsheet's summary row would otherwise be a particle in a distant frame.
    if (index + 1 == mbs_table_get_row_count(source->table) &&
        g_regex_match_simple("^(totals?|sum|mean|average):?$", text, G_REGEX_CASELESS, 0)) {
        return nullptr;
    }
    int64_t number = 0;
    if ((g_ascii_isdigit(text[0]) || text[0] == '-') &&
        mbs_table_parse_integer(source->table, index, source->particle_column, &number, nullptr) == MBS_OK) {
        g_snprintf(buffer, 32, "%" PRId64, number);
        return buffer;
    }
    // "Na" and "Nan" are names. TrackMate 6 writes "None" for a spot that is in no track.
    const bool is_missing = mbs_table_is_missing(source->table, index, source->particle_column) &&
                            strcmp(text, "Na") != 0 && strcmp(text, "Nan") != 0;
    return is_missing || strcmp(text, "None") == 0 ? nullptr : text;
}
