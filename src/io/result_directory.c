// A commit has three steps: remove the old files, install the manifest, install the new files. The
// directory never mixes two results, and the next open completes an interrupted commit.
#include "io/result_directory.h"

#include "core/fail.h"
#include "io/output.h"
#include "io/system.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <string.h>

#define STAGING_PREFIX MBS_OUTPUT_TEMP_PREFIX "result-"

constexpr size_t RUN_HEADER_SIZE = 1 << 16;

// Returns "" for an unreadable file. A run file can be gigabytes, so only its size is compared.
static char *compute_fingerprint(const char *path) {
    GStatBuf stats;
    if (g_stat(path, &stats) != 0 || !S_ISREG(stats.st_mode)) {
        return g_strdup("");
    }
    if (g_str_has_suffix(path, ".h5")) {
        return g_strdup_printf("%jd bytes", (intmax_t)stats.st_size);
    }
    FILE *file = g_fopen(path, "rb");
    if (file == nullptr) {
        return g_strdup("");
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guchar block[BUFSIZ];
    while (!feof(file) && !ferror(file)) {
        g_checksum_update(checksum, block, (gssize)fread(block, 1, sizeof block, file));
    }
    fclose(file);
    return g_strdup(g_checksum_get_string(checksum));
}

static bool has_fingerprint(const char *path, const json_t *expected) {
    g_autofree char *actual = json_is_string(expected) ? compute_fingerprint(path) : nullptr;
    return actual != nullptr && actual[0] != '\0' && strcmp(actual, json_string_value(expected)) == 0;
}

// Adds the file `name`, or every file under the subdirectory `name`.
static void add_files(json_t *manifest, const char *directory, const char *name) {
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autoptr(GDir) entries = g_dir_open(path, 0, nullptr);
    for (const char *entry; entries != nullptr && (entry = g_dir_read_name(entries)) != nullptr;) {
        g_autofree char *child = g_build_filename(name, entry, nullptr);
        add_files(manifest, directory, child);
    }
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *fingerprint = compute_fingerprint(path);
        json_object_set_new(manifest, name, json_string(fingerprint));
    }
}

static bool is_mbsoup_run_file(const char *directory) {
    static const char marker[] = "mbsoup_format";
    g_autofree char *path = g_build_filename(directory, "run.h5", nullptr);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, nullptr);
    const size_t size = file != nullptr ? MIN(g_mapped_file_get_length(file), RUN_HEADER_SIZE) : 0;
    for (size_t offset = 0; offset + sizeof marker <= size; offset++) {
        if (memcmp(g_mapped_file_get_contents(file) + offset, marker, sizeof marker - 1) == 0) {
            return true;
        }
    }
    return false;
}

// Release 0.1.0 wrote no manifest. Its files are the run file, the report and what the report links
// to. A sweep's tables are omitted, because its manual advised adding rows to them.
static json_t *infer_manifest(const char *directory) {
    static const char link[] = "<a href=\"figures/";
    json_t *manifest = json_object();
    if (is_mbsoup_run_file(directory)) {
        add_files(manifest, directory, "run.h5");
    }
    g_autofree char *path = g_build_filename(directory, "report.html", nullptr);
    g_autofree char *page = nullptr;
    if (!g_file_get_contents(path, &page, nullptr, nullptr) ||
        !g_regex_match_simple("<footer>[^<]* by mbsoup [0-9]", page, G_REGEX_RAW, 0)) {
        return manifest;
    }
    add_files(manifest, directory, "report.html");
    add_files(manifest, directory, "result.json");
    for (const char *cursor = strstr(page, link); cursor != nullptr; cursor = strstr(cursor, link)) {
        cursor += strlen(link);
        const int length = (int)strspn(cursor, G_CSET_a_2_z G_CSET_DIGITS "-.");
        g_autofree char *name = g_strdup_printf("figures/%.*s", length, cursor);
        if (g_ascii_isalnum(cursor[length - 1])) {
            add_files(manifest, directory, name);
        }
    }
    return manifest;
}

// Returns {relative path: fingerprint}, or nullptr. Paths that leave `directory` are dropped.
static json_t *read_manifest(const char *directory) {
    g_autofree char *path = g_build_filename(directory, MBS_MANIFEST_NAME, nullptr);
    json_auto_t *manifest = json_load_file(path, 0, nullptr);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    void *next = nullptr;
    json_object_foreach_safe(manifest, next, name, fingerprint) {
        if (name[0] == '\0' || strstr(name, "..") != nullptr) {
            json_object_del(manifest, name);
        }
    }
    return json_is_object(manifest) ? json_incref(manifest) : nullptr;
}

static json_t *list_result_files(const char *directory) {
    json_t *manifest = read_manifest(directory);
    return manifest != nullptr ? manifest : infer_manifest(directory);
}

static mbs_status move_aside(const mbs_result_directory *directory, const char *path, mbs_error *error) {
    const char *extension = strrchr(strrchr(path, G_DIR_SEPARATOR), '.');
    const int stem_length = (int)(extension != nullptr ? (size_t)(extension - path) : strlen(path));
    for (unsigned number = 1;; number++) {
        g_autofree char *saved = g_strdup_printf("%.*s.saved-%u%s", stem_length, path, number, path + stem_length);
        if (!g_file_test(saved, G_FILE_TEST_EXISTS)) {
            g_string_append_printf(directory->notes, "%s is not as mbsoup wrote it; it was renamed to %s.\n", path,
                                   saved);
            return g_rename(path, saved) == 0 ? MBS_OK : mbs_output_report_errno(saved, errno, error);
        }
    }
}

static void remove_file(const char *directory, const char *name) {
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autofree char *parent = g_path_get_dirname(path);
    g_remove(path);
    if (strchr(name, G_DIR_SEPARATOR) != nullptr) {
        g_rmdir(parent);
    }
}

// Clears the previous result and the new files' paths. An entry of `manifest` with no staged file
// is retained.
static mbs_status retire_files(const mbs_result_directory *directory, const char *staging_path, json_t *manifest,
                               mbs_error *error) {
    json_auto_t *previous = list_result_files(directory->path);
    json_auto_t *names = json_copy(previous);
    json_object_update_missing(names, manifest);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    json_object_foreach(names, name, fingerprint) {
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        g_autofree char *staged = g_build_filename(staging_path, name, nullptr);
        const json_t *replacement = json_object_get(manifest, name);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) ||
            (replacement != nullptr && !g_file_test(staged, G_FILE_TEST_EXISTS))) {
            continue;
        }
        if (has_fingerprint(path, fingerprint)) {
            remove_file(directory->path, name);
        } else {
            MBS_TRY(move_aside(directory, path, error));
        }
    }
    return MBS_OK;
}

static mbs_status install_file(const char *staging_path, const char *directory, const char *name, mbs_error *error) {
    g_autofree char *staged = g_build_filename(staging_path, name, nullptr);
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autofree char *parent = g_path_get_dirname(path);
    MBS_TRY(mbs_output_create_directory(parent, error));
    return g_rename(staged, path) == 0 ? MBS_OK : mbs_output_report_errno(path, errno, error);
}

// Idempotent. With `verify`, a staged file is installed only if it matches the manifest.
static mbs_status install_files(const mbs_result_directory *directory, const char *staging_path, bool verify,
                                mbs_error *error) {
    json_auto_t *staged_manifest = read_manifest(staging_path);
    if (staged_manifest != nullptr) {
        MBS_TRY(retire_files(directory, staging_path, staged_manifest, error));
        MBS_TRY(install_file(staging_path, directory->path, MBS_MANIFEST_NAME, error));
    }
    json_auto_t *manifest = read_manifest(directory->path);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    json_object_foreach(manifest, name, fingerprint) {
        g_autofree char *staged = g_build_filename(staging_path, name, nullptr);
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        if (verify ? !g_file_test(path, G_FILE_TEST_EXISTS) && has_fingerprint(staged, fingerprint)
                   : g_file_test(staged, G_FILE_TEST_EXISTS)) {
            MBS_TRY(install_file(staging_path, directory->path, name, error));
        }
    }
    return MBS_OK;
}

static mbs_status recover_commits(const mbs_result_directory *directory, mbs_error *error) {
    g_autoptr(GDir) entries = g_dir_open(directory->path, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        if (g_str_has_prefix(name, STAGING_PREFIX) && mbs_path_is_unlocked(path)) {
            MBS_TRY(install_files(directory, path, true, error));
        }
    }
    mbs_output_remove_abandoned(directory->path);
    return MBS_OK;
}

static mbs_status check_conflicts(const mbs_result_directory *directory, mbs_error *error) {
    const mbs_result_options *options = &directory->options;
    for (const char *const *name = options->entry_names; name != nullptr && *name != nullptr; name++) {
        g_autofree char *path = g_build_filename(directory->path, *name, nullptr);
        MBS_TRY(mbs_output_check_not_input(path, options->input_paths, error));
        MBS_TRY(options->overwrite ? MBS_OK : mbs_output_check_absent(path, error));
    }
    json_auto_t *previous = options->overwrite ? nullptr : list_result_files(directory->path);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    json_object_foreach(previous, name, fingerprint) {
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        if (mbs_output_check_not_input(path, options->input_paths, nullptr) == MBS_OK) {
            MBS_TRY(mbs_output_check_absent(path, error));
        }
    }
    return MBS_OK;
}

mbs_status mbs_result_directory_open(const char *path, mbs_result_options options, mbs_result_directory **result,
                                     mbs_error *error) {
    *result = nullptr;
    MBS_TRY(mbs_output_create_directory(path, error));
    g_autoptr(mbs_result_directory) directory = g_new(mbs_result_directory, 1);
    *directory = (mbs_result_directory){
        .path = g_strdup(path), .notes = g_string_new(nullptr), .options = options, .lock = -1, .staging_lock = -1};
    if (!mbs_path_lock(path, options.wait, &directory->lock)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is locked by another mbsoup process", path);
    }
    MBS_TRY(recover_commits(directory, error));
    MBS_TRY(check_conflicts(directory, error));
    MBS_TRY(mbs_output_create_temporary_directory(path, STAGING_PREFIX, &directory->staging_path,
                                                  &directory->staging_lock, error));
    *result = g_steal_pointer(&directory);
    return MBS_OK;
}

// Unstages each file that would only undo a modification, and adds the inputs to `manifest`.
static mbs_status retain_files(const mbs_result_directory *directory, json_t *manifest, mbs_error *error) {
    json_auto_t *previous = list_result_files(directory->path);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    json_object_foreach(manifest, name, fingerprint) {
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        MBS_TRY(mbs_output_check_not_input(path, directory->options.input_paths, error));
        const json_t *recorded = json_object_get(previous, name);
        const bool is_repeated = recorded != nullptr
                                     ? json_equal(recorded, fingerprint) && !g_str_has_suffix(name, ".h5")
                                     : directory->options.repeats_previous;
        if (is_repeated && g_file_test(path, G_FILE_TEST_IS_REGULAR) && !has_fingerprint(path, fingerprint)) {
            g_string_append_printf(directory->notes, "%s was modified and is retained; delete it to regenerate it.\n",
                                   path);
            remove_file(directory->staging_path, name);
        }
    }
    json_object_foreach(previous, name, fingerprint) {
        g_autofree char *path = g_build_filename(directory->path, name, nullptr);
        if (mbs_output_check_not_input(path, directory->options.input_paths, nullptr) != MBS_OK) {
            json_object_set(manifest, name, fingerprint);
        }
    }
    return MBS_OK;
}

mbs_status mbs_result_directory_commit(mbs_result_directory *directory, mbs_error *error) {
    json_auto_t *manifest = json_object();
    add_files(manifest, directory->staging_path, "");
    MBS_TRY(retain_files(directory, manifest, error));
    g_autofree char *path = g_build_filename(directory->staging_path, MBS_MANIFEST_NAME, nullptr);
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    (void)json_dumpf(manifest, output.file, JSON_INDENT(1) | JSON_SORT_KEYS);
    MBS_TRY(mbs_output_commit(&output, error));
    const mbs_status status = install_files(directory, directory->staging_path, false, error);
    if (status != MBS_OK) {
        g_clear_pointer(&directory->staging_path, g_free); // so that the next open can complete the commit
    }
    return status;
}

void mbs_result_directory_close(mbs_result_directory *directory) {
    if (directory == nullptr) {
        return;
    }
    if (directory->staging_path != nullptr) {
        mbs_output_remove_tree(directory->staging_path);
    }
    if (directory->remove_if_empty) {
        g_rmdir(directory->path);
    }
    mbs_path_unlock(directory->staging_lock);
    mbs_path_unlock(directory->lock);
    g_string_free(directory->notes, TRUE);
    g_free(directory->staging_path);
    g_free(directory->path);
    g_free(directory);
}

void mbs_result_directory_remove(const char *path) {
    json_auto_t *manifest = list_result_files(path);
    const char *name = nullptr;
    json_t *fingerprint = nullptr;
    json_object_foreach(manifest, name, fingerprint) {
        g_autofree char *file = g_build_filename(path, name, nullptr);
        if (has_fingerprint(file, fingerprint)) {
            remove_file(path, name);
        }
    }
    remove_file(path, MBS_MANIFEST_NAME);
    mbs_output_remove_abandoned(path);
    g_rmdir(path);
}
