// What each file in stages/ defines: the prose and the figures of one stage.
#pragma once

#include "plot/document.h"
#include "report/finding.h"

typedef struct mbs_stage_report {
    const char *title;   // in the printed summary; at most 12 characters
    const char *heading; // of the section in the report
    // Both are called only if the stage ran. `add_details` may be nullptr.
    void (*write_finding)(const mbs_experiment *experiment, mbs_finding *finding);
    void (*add_details)(mbs_report *report, const mbs_experiment *experiment);
} mbs_stage_report;

extern const mbs_stage_report mbs_simulate_report, mbs_blanket_report, mbs_decode_report, mbs_lesion_report;
#define MBS_STAGE(ID, name, input) extern const mbs_stage_report mbs_##name##_report;
#include "mbsoup/stages.def"

extern const mbs_stage_report *const mbs_stage_reports[MBS_STAGE_COUNT];
