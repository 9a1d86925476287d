// Reads one table of time series, with the clock handling of mbs_series_files_read.
#pragma once

#include "mbsoup/decode.h"

typedef struct mbs_series_table {
    mbs_series series;        // one signal per column, evenly spaced, without clocks, counters or text
    char **names;             // by signal; nullptr-terminated
    double sampling_interval; // in the time column's unit, or seconds for dates; NaN if there is none
    char *notes;              // newline-terminated
    bool has_header;
    size_t recording_count;
    size_t *frame_counts; // of the recordings, which `series` concatenates
} mbs_series_table;

// MBS_NOT_APPLICABLE if the table has several rows per time, as tracks do. On failure, `table` is zeroed.
mbs_status mbs_series_table_read(const char *path, mbs_series_table *table, mbs_error *error);

// Accepts a zeroed struct.
void mbs_series_table_free(mbs_series_table *table);
