// Atomic file output: write to a temporary file, then rename it.
#pragma once

#include "mbsoup/core.h"

#include <stdio.h>

// The name prefix of temporary files.
#define MBS_OUTPUT_TEMP_PREFIX ".unfinished-"

typedef struct mbs_output {
    FILE *file;
    char *path;
    char *temporary; // in the directory of `path`, with the same extension, for writers that need a
                     // name
    int lock;        // marks `temporary` as in use
} mbs_output;

// Rejects a path that is not writable, or that exists unless `overwrite` is set. Call it before
// long work; the functions below always overwrite. Also removes abandoned temporary files beside it.
mbs_status mbs_output_check(const char *path, bool overwrite, mbs_error *error);

// Whether `path` is a device or a pipe, such as /dev/stdout, which is written directly.
bool mbs_output_is_stream(const char *path);

// Rejects a path that exists.
mbs_status mbs_output_check_absent(const char *path, mbs_error *error);

// Rejects a path that is one of `input_paths`, which is null-terminated and may be nullptr.
mbs_status mbs_output_check_not_input(const char *path, const char *const *input_paths, mbs_error *error);

// Removes the temporary files and directories that killed processes left in `directory`.
void mbs_output_remove_abandoned(const char *directory);

// Creates a directory in `parent` that is in use until mbs_path_unlock(*lock). `prefix` must start
// with MBS_OUTPUT_TEMP_PREFIX. Free `path` with g_free.
mbs_status mbs_output_create_temporary_directory(const char *parent, const char *prefix, char **path, int *lock,
                                                 mbs_error *error);

// Removes a temporary file, or a temporary directory with its contents.
void mbs_output_remove_tree(const char *path);

// Creates missing parent directories. Follow with mbs_output_commit or mbs_output_discard.
mbs_status mbs_output_open(const char *path, mbs_output *output, mbs_error *error);

// Reports an earlier write error, so that a long job can stop early.
mbs_status mbs_output_check_writes(const mbs_output *output, mbs_error *error);

// Closes, reports any failed write, such as on a full disk, and renames.
mbs_status mbs_output_commit(mbs_output *output, mbs_error *error);

// Removes the temporary file. Accepts a zeroed or committed struct.
void mbs_output_discard(mbs_output *output);

// Commits if `status` is MBS_OK; otherwise discards and returns `status`.
mbs_status mbs_output_finish(mbs_output *output, mbs_status status, mbs_error *error);

// Writes a complete file atomically.
mbs_status mbs_output_write(const char *path, const void *bytes, size_t size, mbs_error *error);

// Creates a directory and its parents, and checks that it is writable.
mbs_status mbs_output_create_directory(const char *directory, mbs_error *error);

// Creates the first of `path`, `path`-2, `path`-3... that does not exist. Free `directory` with
// g_free.
mbs_status mbs_output_create_unique_directory(const char *path, char **directory, mbs_error *error);

// Reports an errno from writing to `path`: a full disk is a failure, a bad path is bad input.
mbs_status mbs_output_report_errno(const char *path, int error_number, mbs_error *error);
