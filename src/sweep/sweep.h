// The fields of the public sweep handle, for reports.
#pragma once

#include "mbsoup/sweep.h"
#include "sweep/journal.h"
#include "sweep/summary.h"

struct mbs_sweep {
    mbs_sweep_plan *plan;
    // Set by mbs_sweep_open_directory.
    char *directory;
    mbs_journal *journal;
    time_t open_time;
    bool was_complete; // when it was opened
    // Set by mbs_sweep_merge.
    mbs_sweep_summary summary;
    char *results_path, *summary_json;
    char *notes; // lines about retained files
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_sweep, mbs_sweep_destroy)

typedef mbs_status mbs_sweep_report_writer(const mbs_sweep_summary *summary, const char *directory, mbs_error *error);

// As mbs_sweep_merge. `write_report`, if not nullptr, adds files to the same result.
mbs_status mbs_sweep_merge_with_report(mbs_sweep *sweep, mbs_sweep_report_writer *write_report,
                                       const mbs_progress *progress, mbs_error *error);
