#include "io/output.h"

#include "core/fail.h"
#include "io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

mbs_status mbs_output_report_errno(const char *path, int error_number, mbs_error *error) {
    // A staged file is reported by its final path.
    g_autoptr(GRegex) staging = g_regex_new("\\" MBS_OUTPUT_TEMP_PREFIX "[^/]*/", G_REGEX_RAW, 0, nullptr);
    g_autofree char *final_path = g_regex_replace_literal(staging, path, -1, 0, "", 0, nullptr);
    const bool bad_path = error_number == EACCES || error_number == EPERM || error_number == EROFS ||
                          error_number == ENOENT || error_number == ENOTDIR || error_number == EISDIR ||
                          error_number == EEXIST || error_number == ENAMETOOLONG || error_number == ELOOP;
    const char *reason = error_number == ENOSPC ? "the disk is full" : g_strerror(error_number);
    return MBS_FAIL(error, bad_path ? MBS_BAD_INPUT : MBS_FAILURE, "cannot write to %s: %s", final_path, reason);
}

mbs_status mbs_output_create_directory(const char *directory, mbs_error *error) {
    if (g_mkdir_with_parents(directory, 0777) != 0 || g_access(directory, W_OK) != 0) {
        return mbs_output_report_errno(directory, errno, error);
    }
    return MBS_OK;
}

mbs_status mbs_output_create_unique_directory(const char *path, char **directory, mbs_error *error) {
    *directory = nullptr;
    g_autofree char *parent = g_path_get_dirname(path);
    MBS_TRY(mbs_output_create_directory(parent, error));
    for (unsigned suffix = 1;; suffix++) {
        g_autofree char *name = suffix == 1 ? g_strdup(path) : g_strdup_printf("%s-%u", path, suffix);
        // mkdir is atomic, so two processes never get the same directory.
        if (g_mkdir(name, 0777) == 0) {
            *directory = g_steal_pointer(&name);
            return MBS_OK;
        }
        if (errno != EEXIST) {
            return mbs_output_report_errno(name, errno, error);
        }
    }
}

bool mbs_output_is_stream(const char *path) {
    return strcmp(path, "/dev/stdout") == 0 ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

mbs_status mbs_output_check_absent(const char *path, mbs_error *error) {
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s exists already; write somewhere else, or replace it with --force",
                        path);
    }
    return MBS_OK;
}

mbs_status mbs_output_check_not_input(const char *path, const char *const *input_paths, mbs_error *error) {
    for (; input_paths != nullptr && *input_paths != nullptr; input_paths++) {
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && mbs_paths_are_equivalent(path, *input_paths)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "the output %s would replace the input %s; write somewhere else",
                            path, *input_paths);
        }
    }
    return MBS_OK;
}

void mbs_output_remove_tree(const char *path) {
    g_autoptr(GDir) entries = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? nullptr : g_dir_open(path, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        g_autofree char *child = g_build_filename(path, name, nullptr);
        mbs_output_remove_tree(child);
    }
    g_remove(path);
}

void mbs_output_remove_abandoned(const char *directory) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        if (g_str_has_prefix(name, MBS_OUTPUT_TEMP_PREFIX)) {
            g_autofree char *path = g_build_filename(directory, name, nullptr);
            int lock = -1;
            // Held during removal, so that a process that has just created `path` notices.
            if (mbs_path_is_unlocked(path) && mbs_path_lock(path, false, &lock)) {
                mbs_output_remove_tree(path);
            }
            mbs_path_unlock(lock);
        }
    }
}

// Returns false if mbs_output_remove_abandoned removed `path` before it was locked.
static bool claim_temporary(const char *path, int *lock) {
    mbs_path_lock(path, true, lock);
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!exists) {
        mbs_path_unlock(*lock);
        *lock = -1;
    }
    return exists;
}

mbs_status mbs_output_create_temporary_directory(const char *parent, const char *prefix, char **path, int *lock,
                                                 mbs_error *error) {
    for (*path = nullptr; *path == nullptr;) {
        g_autofree char *name = g_strconcat(prefix, "XXXXXX", nullptr);
        g_autofree char *temporary = g_build_filename(parent, name, nullptr);
        if (g_mkdtemp_full(temporary, 0777) == nullptr) {
            return mbs_output_report_errno(parent, errno, error);
        }
        *path = claim_temporary(temporary, lock) ? g_steal_pointer(&temporary) : nullptr;
    }
    return MBS_OK;
}

mbs_status mbs_output_check(const char *path, bool overwrite, mbs_error *error) {
    if (mbs_output_is_stream(path)) {
        return MBS_OK;
    }
    mbs_output probe;
    MBS_TRY(mbs_output_open(path, &probe, error));
    g_autofree char *parent = g_path_get_dirname(probe.path);
    mbs_output_discard(&probe);
    mbs_output_remove_abandoned(parent);
    return overwrite ? MBS_OK : mbs_output_check_absent(path, error);
}

static mbs_status open_temporary(const char *path, mbs_output *output, mbs_error *error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/")) {
        return mbs_output_report_errno(path, EISDIR, error);
    }
    g_autofree char *parent = g_path_get_dirname(path);
    MBS_TRY(mbs_output_create_directory(parent, error));
    g_autofree char *base = g_path_get_basename(path);
    const char *extension = strrchr(base, '.');
    g_autofree char *name = g_strconcat(MBS_OUTPUT_TEMP_PREFIX "XXXXXX", extension, nullptr);
    g_autofree char *temporary = g_build_filename(parent, name, nullptr);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY, 0666);
    if (descriptor < 0) {
        return mbs_output_report_errno(path, errno, error);
    }
    if (!claim_temporary(temporary, &output->lock)) {
        g_close(descriptor, nullptr);
        return open_temporary(path, output, error);
    }
    output->temporary = g_steal_pointer(&temporary);
    output->file = fdopen(descriptor, "wb");
    return MBS_OK;
}

mbs_status mbs_output_open(const char *path, mbs_output *output, mbs_error *error) {
    *output = (mbs_output){};
    g_autofree char *target = mbs_file_resolve_symlink(path);
    if (mbs_output_is_stream(path)) {
        output->file = g_fopen(path, "ab");
    } else {
        MBS_TRY(open_temporary(target, output, error));
    }
    if (output->file == nullptr) {
        return mbs_output_finish(output, mbs_output_report_errno(path, errno, error), error);
    }
    output->path = g_steal_pointer(&target);
    return MBS_OK;
}

// The errno of the failed write is lost, so retry a write to reproduce it.
static int get_write_errno(FILE *file) {
    return fputc('\n', file) == EOF || fflush(file) != 0 ? errno : EIO;
}

mbs_status mbs_output_check_writes(const mbs_output *output, mbs_error *error) {
    return ferror(output->file) ? mbs_output_report_errno(output->path, get_write_errno(output->file), error) : MBS_OK;
}

mbs_status mbs_output_commit(mbs_output *output, mbs_error *error) {
    g_assert(output->file != nullptr);
    int error_number = fflush(output->file) == 0 && !ferror(output->file) ? 0 : get_write_errno(output->file);
    if (fclose(output->file) != 0 && error_number == 0) {
        error_number = errno;
    }
    output->file = nullptr;
    if (error_number == 0 && output->temporary != nullptr) {
        if (g_rename(output->temporary, output->path) == 0) {
            g_clear_pointer(&output->temporary, g_free);
            mbs_path_unlock(output->lock);
        } else {
            error_number = errno;
        }
    }
    const mbs_status status = error_number == 0 ? MBS_OK : mbs_output_report_errno(output->path, error_number, error);
    mbs_output_discard(output);
    return status;
}

void mbs_output_discard(mbs_output *output) {
    if (output->file != nullptr) {
        fclose(output->file);
    }
    if (output->temporary != nullptr) {
        g_remove(output->temporary);
        mbs_path_unlock(output->lock);
    }
    g_free(output->temporary);
    g_free(output->path);
    *output = (mbs_output){};
}

mbs_status mbs_output_finish(mbs_output *output, mbs_status status, mbs_error *error) {
    if (status == MBS_OK) {
        return mbs_output_commit(output, error);
    }
    mbs_output_discard(output);
    return status;
}

mbs_status mbs_output_write(const char *path, const void *bytes, size_t size, mbs_error *error) {
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    fwrite(bytes, 1, size, output.file);
    return mbs_output_commit(&output, error);
}
