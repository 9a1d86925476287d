// The append-only log of a sweep's finished rows. Each process writes its own file, one checksummed
// line per row, so a torn write only leaves a row to run again. The row index is a temporary file,
// so memory use is constant. Not thread-safe.
#pragma once

#include "sweep/revisions.h"

#define MBS_SWEEP_JOURNAL_DIRECTORY "journal"

typedef struct mbs_journal mbs_journal;

// The location of a row in the journal's files.
typedef struct mbs_journal_line {
    uint64_t row, offset;  // `row` is in the current plan
    uint64_t revision;     // the index of the plan that the line was written under
    uint32_t file, length; // the length is 0 if there is no such line
} mbs_journal_line;

// Whether the journal directory has a row of the plan with `checksum`, or any line if that is nullptr.
bool mbs_journal_has_rows(const char *journal_directory, const char *checksum);

// Reads the journal of a claimed directory. Close `result` even on failure.
mbs_status mbs_journal_open(const mbs_sweep_plan *plan, GPtrArray *revisions, const char *directory,
                            mbs_journal **result, mbs_error *error);

void mbs_journal_close(mbs_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_journal, mbs_journal_close)

// The numbers of finished rows, and of torn or corrupt lines.
uint64_t mbs_journal_get_row_count(const mbs_journal *journal);
uint64_t mbs_journal_get_corrupt_count(const mbs_journal *journal);

// Whether the rows come from more than one build.
bool mbs_journal_mixes_builds(const mbs_journal *journal);

// Returns a few mbs_journal_line from each other build, spread across the conditions.
const GArray *mbs_journal_get_samples(const mbs_journal *journal);

mbs_journal_line mbs_journal_find(const mbs_journal *journal, uint64_t row);

// Returns the path of the file that contains `line`.
const char *mbs_journal_get_path(const mbs_journal *journal, const mbs_journal_line *line);

mbs_status mbs_journal_read(mbs_journal *journal, const mbs_journal_line *line, json_t **record, mbs_error *error);

mbs_status mbs_journal_append(mbs_journal *journal, uint64_t row, const json_t *record, mbs_error *error);

// Flushes appended rows to storage. Network file systems may not report a full disk earlier.
mbs_status mbs_journal_sync(const mbs_journal *journal, mbs_error *error);

// Returns the version of the definition of `column` in a row's record.
json_int_t mbs_record_get_version(const json_t *record, const char *column);
