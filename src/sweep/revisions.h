// The plans that a sweep's directory has held. A sweep may gain seeds, values and settings, so each
// plan is stored as a revision, whose rows are mapped to those of the current plan.
#pragma once

#include "sweep/plan.h"

typedef struct mbs_sweep_revision {
    // {"version", "checksum", "revision", "about", "plan", "defaults", "numbers"}. Release 0.1.0
    // wrote no revision, defaults or numbers.
    json_t *record;
    mbs_sweep_plan *plan; // from mbs_sweep_plan_restore
    size_t *conditions;   // the current plan's index of each condition; set by mbs_sweep_merge_revisions
} mbs_sweep_revision;

// Returns nullptr if `record` is damaged. Does not take ownership.
mbs_sweep_revision *mbs_sweep_revision_create(json_t *record);
void mbs_sweep_revision_destroy(void *revision);

// Returns a new record of the current plan.
json_t *mbs_sweep_create_record(const mbs_sweep_plan *plan, size_t revision_number);

// Returns the record that release 0.1.0 would have written for the same sweep file.
json_t *mbs_sweep_create_released_record(const mbs_sweep_plan *plan);

// Checks that `plan` contains every experiment of each revision, oldest first, and maps their
// conditions. `plan` adopts their condition numbers, and their values of defaults that have changed.
mbs_status mbs_sweep_merge_revisions(mbs_sweep_plan *plan, const GPtrArray *revisions, mbs_error *error);

// Converts a revision's row to the current plan's. Returns UINT64_MAX if it is out of range.
uint64_t mbs_sweep_revision_map_row(const mbs_sweep_revision *revision, const mbs_sweep_plan *plan, uint64_t row);

// Sets the settings of `plan`'s setups from a revision, for reanalysis.
mbs_status mbs_sweep_revision_load_setups(const mbs_sweep_revision *revision, mbs_sweep_plan *plan, mbs_error *error);
