// Runs a sweep's experiments in parallel.
#pragma once

#include "sweep/journal.h"

// One of `count` disjoint subsets of the rows; `index` is 0-based.
typedef struct mbs_shard {
    uint64_t index, count;
} mbs_shard;

bool mbs_shard_contains(mbs_shard shard, uint64_t row);

// Reruns a sample of the rows that other builds wrote, and fails if the results differ.
mbs_status mbs_sweep_verify_rows(const mbs_sweep_plan *plan, mbs_journal *journal, const mbs_progress *progress,
                                 mbs_error *error);

// Appends the shard's missing rows to the journal. A record is an object of scalars: "blew_up",
// "note", and the flattened result, with keys such as "blanket.edges".
mbs_status mbs_sweep_run_rows(const mbs_sweep_plan *plan, const char *directory, mbs_journal *journal, mbs_shard shard,
                              const mbs_progress *progress, mbs_error *error);
