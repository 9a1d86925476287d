// A sweep's output directory. Many processes may use it at once.
#pragma once

#include "sweep/revisions.h"

#define MBS_SWEEP_PARTIAL_DIRECTORY "partial"

// Returns every mbs_sweep_revision of `directory`, oldest first, with `plan` as the last. Fails if
// `plan` lacks a stored experiment, or if the directory holds foreign results.
mbs_status mbs_sweep_claim_directory(mbs_sweep_plan *plan, const char *directory, GPtrArray **revisions,
                                     mbs_error *error);

// Writes the plan files that are missing or damaged. Call it before appending a row.
mbs_status mbs_sweep_store_revisions(const char *directory, const GPtrArray *revisions, mbs_error *error);

// Removes the plan from `directory` if no row has been written.
void mbs_sweep_release_directory(const char *directory);

// Fills and finalizes a new plan that reanalyses the stored runs of a finished sweep. `overrides`
// maps setting keys to values.
mbs_status mbs_sweep_plan_load_runs(mbs_sweep_plan *plan, const char *directory, json_t *overrides, mbs_error *error);

// Returns the path of a row's run file. Free with g_free.
char *mbs_sweep_get_run_path(const mbs_sweep_plan *plan, const char *directory, uint64_t row);

// Removes a finished sweep's partial results, and temporary files older than `start_time`.
void mbs_sweep_remove_stale_files(const mbs_sweep_plan *plan, const char *directory, time_t start_time);
