// Writes synthetic series as tables with a clock, for the tests and bench/calibration.
#pragma once

#include "synthetic.h"

#include <glib.h>

typedef enum clock_kind { JITTERED_LABELS, JITTERED_SAMPLING, GAPS, WEEKDAYS, COUNTERS, CLOCK_KIND_COUNT } clock_kind;

static inline const char *clock_get_name(clock_kind kind) {
    return (const char *const[]){"jitter in the recorded times", "jitter in the sampling",
                                 "a tenth of the rows missing", "weekdays only", "run and step counters"}[kind];
}

// Tables written with equal `random` states have the same clock. Free the text with g_free.
static inline char *format_clocked_table(const mbs_series *series, const char *prefix, clock_kind kind,
                                         mbs_random random) {
    GString *text = g_string_new(kind == COUNTERS ? "[run number],[step]" : kind == WEEKDAYS ? "day" : "elapsed_s");
    for (uint32_t c = 0; c < series->column_count; c++) {
        g_string_append_printf(text, ",%s%u", prefix, c);
    }
    for (size_t t = 1; t + 1 < series->frame_count; t++) {
        const double draw = mbs_random_next_uniform(&random), jitter = 0.4 * (draw - 0.5);
        GDate date = {};
        g_date_set_julian(&date, (guint32)(730000 + t));
        if ((kind == GAPS && draw < 0.1) || (kind == WEEKDAYS && g_date_get_weekday(&date) >= G_DATE_SATURDAY)) {
            continue;
        }
        if (kind == WEEKDAYS) {
            g_string_append_printf(text, "\n%d/%d/%d", g_date_get_month(&date), g_date_get_day(&date),
                                   g_date_get_year(&date));
        } else if (kind == COUNTERS) {
            g_string_append_printf(text, "\n%zu,%zu", 1 + t / 50, t % 50);
        } else {
            g_string_append_printf(text, "\n%.4f", 0.1 * ((double)t + (kind == GAPS ? 0 : jitter)));
        }
        for (uint32_t c = 0; c < series->column_count; c++) {
            const double *value = mbs_series_get_column(series, c) + t;
            g_string_append_printf(text, ",%.9g",
                                   *value + (kind == JITTERED_SAMPLING ? jitter * (value[1] - value[-1]) / 2 : 0));
        }
    }
    return g_string_free(text, FALSE);
}
