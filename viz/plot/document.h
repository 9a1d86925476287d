// A report of headings, paragraphs, tables and figures, written as one self-contained HTML page.
// All strings are plain text and are escaped.
#pragma once

#include "plot/figure.h"

typedef struct mbs_report mbs_report;

// `subtitle` may be nullptr.
mbs_report *mbs_report_new(const char *title, const char *subtitle);

// Frees the report and its figures. Accepts nullptr.
void mbs_report_free(mbs_report *report);

// Sets whether figures are also saved as PDF. Must be called before any figure is added.
void mbs_report_set_pdf_output(mbs_report *report, bool enabled);

// Starts a section and adds it to the table of contents.
void mbs_report_add_section(mbs_report *report, const char *heading);

void mbs_report_add_text(mbs_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum mbs_tone {
    MBS_TONE_NEUTRAL,  // a descriptive or negative result
    MBS_TONE_POSITIVE, // an effect was detected
    MBS_TONE_CAUTION,  // an unreliable result
} mbs_tone;

// Adds a highlighted result: a bold headline followed by details.
void mbs_report_add_finding(mbs_report *report, mbs_tone tone, const char *headline, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// Starts a table. `headings` is nullptr-terminated. Unless `summary` is nullptr, the table is
// initially collapsed under that title.
void mbs_report_add_table(mbs_report *report, const char *summary, const char *const *headings);

// Appends a cell to the open table, in row-major order.
void mbs_report_add_cell(mbs_report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds a figure and takes ownership of it; does nothing if `figure` is nullptr. `name` is the stem
// of its file names (letters, digits and hyphens). `title` starts the caption, in bold.
void mbs_report_figure(mbs_report *report, mbs_figure *figure, const char *name, const char *title,
                       const char *caption_format, ...) G_GNUC_PRINTF(5, 6);

// Writes report.html and figures/NAME.{png,svg,csv} into `directory`, replacing any previous
// report.
mbs_status mbs_report_write(const mbs_report *report, const char *directory, mbs_error *error);
