// The result of a stage as text, for both the printed summary and the report.
#pragma once

#include "mbsoup/experiment.h"

#include <glib.h>

typedef enum mbs_verdict {
    MBS_VERDICT_NONE,     // a descriptive or negative result
    MBS_VERDICT_DETECTED, // an effect was detected
    MBS_VERDICT_UNTESTED, // the test was not applicable
} mbs_verdict;

typedef struct mbs_finding {
    mbs_verdict verdict;
    char headline[256]; // one sentence
    char detail[2048];  // a few sentences; each newline starts a list item
} mbs_finding;

// The stage's label in the printed summary, such as "Lesions".
const char *mbs_stage_get_title(mbs_stage stage);

// Returns false if the stage was not selected. The finding of a skipped stage gives the reason.
bool mbs_stage_write_finding(const mbs_experiment *experiment, mbs_stage stage, mbs_finding *finding);

// Sets the verdict and the headline.
void mbs_finding_set_headline(mbs_finding *finding, mbs_verdict verdict, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Appends to the detail, truncating at its capacity.
void mbs_finding_append_detail(mbs_finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
