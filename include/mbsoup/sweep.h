/// Sweeps: many experiments over settings and seeds. docs/sweeps.md describes the file format.
///
/// Load a sweep, open its output directory, run it and merge it. Each finished experiment is
/// journaled in the directory, so the same calls resume an interrupted sweep. Many processes may
/// use one directory at once; a handle must be used by one thread at a time.
#pragma once

#include "mbsoup/core.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A validated sweep, and its output directory once that is open.
typedef struct mbs_sweep mbs_sweep;

/// Loads a built-in sweep by name, or else an INI file.
/// @param settings NULL, or a NULL-terminated array of "KEY=VALUE" strings. KEY is a setting, such
///   as soup.noise, or an entry of the file, such as sweep.seeds or vary.soup.noise.
/// @param sweep Receives the handle, or NULL on failure.
MBS_API mbs_status mbs_sweep_load(const char *name_or_path, const char *const *settings, mbs_sweep **sweep,
                                  mbs_error *error);

/// Like mbs_sweep_load, for UTF-8 INI text. Paths in it are relative to the working directory.
/// @param name The sweep's name in its summary and in error messages.
MBS_API mbs_status mbs_sweep_parse(const char *name, const char *text, const char *const *settings, mbs_sweep **sweep,
                                   mbs_error *error);

/// Creates a sweep that reanalyses stored runs instead of simulating.
/// @param directory The output of a finished sweep with sweep.keep_runs on.
/// @param settings As for mbs_sweep_load, but only analysis settings may change.
MBS_API mbs_status mbs_sweep_load_runs(const char *directory, const char *const *settings, mbs_sweep **sweep,
                                       mbs_error *error);

/// Frees the handle. Accepts NULL.
MBS_API void mbs_sweep_destroy(mbs_sweep *sweep);

/// Returns the built-in name, or the file name without directory or extension.
MBS_API const char *mbs_sweep_get_name(const mbs_sweep *sweep);

/// Returns the number of conditions times the number of seeds.
MBS_API uint64_t mbs_sweep_get_experiment_count(const mbs_sweep *sweep);

/// Creates or reopens the output directory and reads its journal. Call it again to see what other
/// processes have finished since. If another build wrote to the journal, a sample of its
/// experiments is rerun and compared.
/// @param progress May be NULL, here and below.
/// @return MBS_BAD_INPUT if the directory holds a different sweep or different results. After any
///   failure, no directory is open.
MBS_API mbs_status mbs_sweep_open_directory(mbs_sweep *sweep, const char *directory, const mbs_progress *progress,
                                            mbs_error *error);

/// Returns the number of finished experiments in the open directory, or 0 if none is open.
MBS_API uint64_t mbs_sweep_get_finished_count(const mbs_sweep *sweep);

/// Runs one shard's unfinished experiments in parallel. An experiment that diverges is recorded as
/// a result. Finished experiments stay in the journal after failure or cancellation.
/// @param shard_index In [0, shard_count).
/// @param shard_count The number of disjoint shards; 1 runs the complete sweep.
/// @return MBS_BAD_INPUT if an experiment rejects its settings. If the sweep is unsharded and has
/// no
///   finished experiment, the directory is then closed and released for a corrected sweep.
MBS_API mbs_status mbs_sweep_run(mbs_sweep *sweep, uint64_t shard_index, uint64_t shard_count,
                                 const mbs_progress *progress, mbs_error *error);

/// Writes results.csv, summary.csv and conditions.csv from the finished experiments: into the open
/// directory if all are finished, and otherwise into its subdirectory partial/.
MBS_API mbs_status mbs_sweep_merge(mbs_sweep *sweep, const mbs_progress *progress, mbs_error *error);

/// Returns the path of results.csv, or NULL unless the last merge succeeded. The string is valid
/// until the next open, merge or destroy.
MBS_API const char *mbs_sweep_get_results_path(const mbs_sweep *sweep);

/// Returns the JSON that `mbsoup sweep --json` prints, or NULL unless the last merge succeeded. The
/// string is valid until the next open, merge or destroy.
MBS_API const char *mbs_sweep_get_summary_json(const mbs_sweep *sweep);

#ifdef __cplusplus
}
#endif
