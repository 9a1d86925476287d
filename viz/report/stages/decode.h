// The parts of the decoding report, shared by the stage and the command `decode`. Each adds only
// what was computed, and none starts a section.
#pragma once

#include "mbsoup/decode.h"
#include "plot/document.h"
#include "report/finding.h"

// A decoding and its context. `frame` and `partition` are nullptr if the input was two tables.
typedef struct mbs_decoding_report_input {
    const mbs_decoding *decoding;
    const char *const *names; // of the target signals, by id; nullptr for particle indices
    const mbs_frame *frame;
    const mbs_partition *partition;
} mbs_decoding_report_input;

// Adds the held-out test: the prediction, the spatial map and the null distribution.
void mbs_report_add_heldout(mbs_report *report, const mbs_decoding_report_input *decoded);

// Adds the per-series table, the lag and distance curves, and the control analyses.
void mbs_report_add_probes(mbs_report *report, const mbs_decoding_report_input *decoded);

// Adds the published procedure, marked as not calibrated.
void mbs_report_add_published(mbs_report *report, const mbs_decoding_report_input *decoded);

// Adds in-sample and held-out scores for both variants of the published procedure.
void mbs_report_add_variants(mbs_report *report, const mbs_decoding_report_input *decoded);

// `unit` names the target signals, in the plural, such as "particles".
void mbs_write_decoding_finding(const mbs_decoding *decoding, const char *unit, mbs_finding *finding);
