// A directory that holds one complete result. Files are written to a staging directory and then
// installed together. A manifest records them, so that only files that mbsoup wrote are removed.
#pragma once

#include "mbsoup/core.h"

#include <glib.h>

#define MBS_MANIFEST_NAME ".mbsoup-files.json"

// Both arrays are null-terminated, may be nullptr, and must outlive the mbs_result_directory.
typedef struct mbs_result_options {
    const char *const *entry_names; // of the new result, to reject conflicts before any work
    const char *const *input_paths; // never replaced or removed
    bool overwrite;                 // whether an existing result may be replaced
    bool wait;                      // whether to wait for another writer, instead of failing
    bool repeats_previous;          // the result equals the previous one, which may have no manifest
} mbs_result_options;

typedef struct mbs_result_directory {
    char *path;
    char *staging_path;   // write the new result here
    GString *notes;       // a line for each modified or foreign file that the commit retained
    bool remove_if_empty; // whether closing removes an empty `path`
    mbs_result_options options;
    int lock, staging_lock;
} mbs_result_directory;

// Creates and locks `path`, and completes or discards what a killed process left in it.
mbs_status mbs_result_directory_open(const char *path, mbs_result_options options, mbs_result_directory **result,
                                     mbs_error *error);

// Replaces the previous result by the staged files. A modified or foreign file stays if the new
// result would not change it, and is otherwise renamed to NAME.saved-N.EXTENSION.
mbs_status mbs_result_directory_commit(mbs_result_directory *directory, mbs_error *error);

// Discards uncommitted files and releases the lock. Accepts nullptr.
void mbs_result_directory_close(mbs_result_directory *directory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_result_directory, mbs_result_directory_close)

// Removes the unmodified files of the result in `path`, and then `path` if it is empty.
void mbs_result_directory_remove(const char *path);
