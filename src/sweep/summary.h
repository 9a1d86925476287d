// Statistics of the measures that a sweep reports.
#pragma once

#include "sweep/accumulator.h"
#include "sweep/plan.h"

constexpr int MBS_SWEEP_MAX_BINS = 24;

typedef struct mbs_sweep_measure {
    const char *name, *label;
    bool is_proportion;
    mbs_sweep_accumulator total;     // over all rows
    mbs_sweep_statistic *statistics; // by condition
    size_t bin_count;
    double bin_start, bin_width, histogram[MBS_SWEEP_MAX_BINS]; // over all rows
    const char *suggestion; // the closest column name if none matches `name`, or nullptr
} mbs_sweep_measure;

typedef struct mbs_sweep_summary {
    const mbs_sweep_plan *plan;
    uint64_t finished_count, diverged_count;
    uint64_t superseded_count; // rows with a column of an earlier definition, named COLUMN@vVERSION
    mbs_sweep_measure measures[MBS_SWEEP_MAX_MEASURES + 1]; // one extra for "blew_up"
    size_t measure_count;
} mbs_sweep_summary;

// Frees the measures and resets every field except `plan`.
void mbs_sweep_summary_clear(mbs_sweep_summary *summary);

// Adds a measure, with histogram bins that cover the range of `total`.
mbs_sweep_measure *mbs_sweep_summary_add(mbs_sweep_summary *summary, const char *name, const char *label,
                                         bool is_proportion, const mbs_sweep_accumulator *total);

json_t *mbs_sweep_summary_to_json(const mbs_sweep_summary *summary);
