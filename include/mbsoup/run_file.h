/// Stored runs. mbs_run_execute takes a setup to a directory of results. A run file holds a soup's
/// frames, setup, seed, roles and final state, in HDF5 with the H5MD layout (see docs/files.md).
///
/// Different threads may use different files at once. In a build without HDF5, every call that
/// reads or writes a run file returns MBS_FAILURE.
#pragma once

#include "mbsoup/experiment.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The files that mbs_run_execute writes in its output directory.
#define MBS_RUN_FILE_NAME "run.h5"
#define MBS_RESULT_FILE_NAME "result.json"

/// The options of mbs_run_execute. Initialise them with mbs_run_get_default_options. Every pointer
/// may be NULL.
typedef struct mbs_run_options {
    uint64_t seed;                       ///< Default 1. Unused if `initial_state` is set.
    const mbs_soup_state *initial_state; ///< A state at frame 0, which is copied.
    bool analyze;                        ///< Whether to run experiment.stages. Default true.
    bool overwrite;                      ///< Whether to replace existing outputs and another run's checkpoints.
    /// Receives run.h5, result.json (with `analyze`) and the checkpoints. Created if missing. It always
    /// holds one complete result, and only files that mbsoup wrote are removed from it.
    const char *output_directory;
    const char *run_file_path;      ///< Instead of `output_directory`: writes the run file alone.
    const char *final_state_path;   ///< Receives the final state as CSV, with the setup beside it.
    int64_t max_stored_frames;      ///< How many of the last frames to store. Default all.
    double checkpoint_interval;     ///< In seconds. Default 30.
    const char *const *input_paths; ///< NULL-terminated; files that no output may replace or remove.
    mbs_progress progress;
    void *context; ///< Passed to the callbacks below, which run on the calling thread.
    /// Called when the run resumes from the checkpoint at `frame`.
    void (*on_resume)(void *context, int64_t frame);
    /// Called with `analyze` and `output_directory`. Files that it writes in `staging_directory` are
    /// installed with the rest of the result.
    mbs_status (*on_result)(void *context, const mbs_experiment *experiment, const char *staging_directory,
                            mbs_error *error);
    /// Receives a line for each modified or foreign file that was retained or renamed.
    void (*on_notes)(void *context, const char *notes);
} mbs_run_options;

/// Returns options that simulate and analyse seed 1, and write nothing.
MBS_API mbs_run_options mbs_run_get_default_options(void);

/// Validates a setup and options without touching a file. Returns MBS_NO_MEMORY if the soup and its
/// history cannot fit in physical memory, RLIMIT_AS or RLIMIT_DATA.
MBS_API mbs_status mbs_run_check(const mbs_setup *setup, const mbs_run_options *options, mbs_error *error);

/// Returns whether the output location holds this run, unfinished and unused by another process.
MBS_API bool mbs_run_is_resumable(const mbs_setup *setup, const mbs_run_options *options);

/// Simulates a soup with periodic checkpoints, analyses it, and writes the requested outputs. After
/// cancellation, a crash or any failure but MBS_BLOWUP, the same call resumes from the last
/// checkpoint and writes the same bytes. Analysis settings may change between the two calls.
/// @param experiment If not NULL, receives the results, for mbs_experiment_destroy. It receives
///                   NULL on failure, and without `analyze`.
MBS_API mbs_status mbs_run_execute(const mbs_setup *setup, const mbs_run_options *options, mbs_experiment **experiment,
                                   mbs_error *error);

/// The newest format that this library reads, and the one that it writes.
enum { MBS_RUN_FORMAT = 1 };

/// Streams frames to a run file in constant memory.
typedef struct mbs_run_writer mbs_run_writer;

/// Creates a writer. `path` is unchanged until mbs_run_writer_finish replaces it.
MBS_API mbs_status mbs_run_writer_create(const char *path, const mbs_setup *setup, mbs_run_writer **writer,
                                         mbs_error *error);

/// Appends the next frame of a soup. It is an mbs_frame_callback whose `context` is the writer.
MBS_API mbs_status mbs_run_writer_append(void *context, const mbs_frame *frame, mbs_error *error);

/// Completes the file and renames it to its path.
/// @param state The state after the last frame, which holds the seed.
/// @param roles An mbs_role for each particle, or NULL.
MBS_API mbs_status mbs_run_writer_finish(mbs_run_writer *writer, const mbs_soup_state *state, const uint8_t *roles,
                                         mbs_error *error);

/// Frees a writer, which may be NULL, and removes its file if that is unfinished.
MBS_API void mbs_run_writer_destroy(mbs_run_writer *writer);

/// A run file open for reading.
typedef struct mbs_run_file mbs_run_file;

/// The metadata of a run file.
typedef struct mbs_run_info {
    mbs_setup setup;
    mbs_soup_state state; ///< After the last frame, with the seed.
    int64_t frame_count;  ///< The number of stored frames; the last has the index `state.frame`.
    const uint8_t *roles; ///< An mbs_role for each particle, or NULL.
    char version[64];     ///< Of the program that wrote it.
} mbs_run_info;

/// Returns whether `path` has the extension or the signature of a run file.
MBS_API bool mbs_is_run_file(const char *path);

/// Opens a run file. Returns MBS_BAD_INPUT if it is truncated, foreign or of a newer format.
MBS_API mbs_status mbs_run_file_open(const char *path, mbs_run_file **file, mbs_error *error);

/// Closes a run file, which may be NULL.
MBS_API void mbs_run_file_close(mbs_run_file *file);

/// Returns the metadata, which is valid until the file is closed.
MBS_API const mbs_run_info *mbs_run_file_get_info(const mbs_run_file *file);

/// Passes `count` stored frames to `callback`.
/// @param first The position of the first; the oldest stored frame is at 0.
MBS_API mbs_status mbs_run_file_read(mbs_run_file *file, int64_t first, int64_t count, mbs_frame_callback callback,
                                     void *context, mbs_error *error);

/// Creates a history of the last `capacity` frames, or of all if there are fewer.
MBS_API mbs_status mbs_run_file_load_history(mbs_run_file *file, size_t capacity, mbs_history **history,
                                             mbs_error *error);

/// Creates an experiment from the stored frames and state.
/// @param setup The stored setup, in which only analysis settings may have changed.
MBS_API mbs_status mbs_run_file_load_experiment(mbs_run_file *file, const mbs_setup *setup, mbs_experiment **experiment,
                                                mbs_error *error);

#ifdef __cplusplus
}
#endif
