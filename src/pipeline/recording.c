#include "pipeline/recording.h"

#include "core/fail.h"
#include "core/params.h"
#include "io/output.h"
#include "io/released_settings.h"
#include "io/system.h"
#include "mbsoup/run_file.h"
#include "model/config.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

#define IDENTITY_FILE_NAME "identity"
#define IDENTITY_VERSION "0.1.0" // a seed gives the same soup in every release
#define CURRENT_PART_NAME "current.h5"
#define PART_PREFIX "part-"

constexpr int IDENTITY_LENGTH = 64;

struct mbs_recording {
    char *directory, *current_path;
    mbs_setup setup;
    int64_t first_frame, checkpoint_frame;
    FILE *lock;             // the identity file
    GPtrArray *parts;       // their paths, oldest first
    mbs_run_writer *writer; // of the frames since the last part, or nullptr
    bool finished;
};

static void update_checksum(GChecksum *checksum, const void *bytes, size_t size) {
    g_checksum_update(checksum, bytes, (gssize)size);
}

// Settings that release 0.1.0 lacked count only if they differ from their defaults, so that adding
// one does not change the identity of any checkpoint.
static char *format_dynamics(const mbs_soup_config *config) {
    json_auto_t *released = mbs_load_released_settings("friston2013");
    const mbs_soup_config defaults = mbs_soup_get_default_config();
    GString *text = g_string_new(nullptr);
    g_autoptr(GString) additions = g_string_new(nullptr);
    const char *previous_key = "";
    for (const mbs_param *param = mbs_soup_params; param->key != nullptr; param++) {
        char value[MBS_PARAM_TEXT_SIZE], default_value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(param, config, value);
        mbs_param_format(param, &defaults, default_value);
        if (json_object_get(released, param->key) != nullptr) {
            const size_t dot = strcspn(param->key, ".");
            if (strncmp(previous_key, param->key, dot + 1) != 0) {
                g_string_append_printf(text, "%s[%.*s]\n", text->len > 0 ? "\n" : "", (int)dot, param->key);
            }
            previous_key = param->key;
            g_string_append_printf(text, "%s = %s\n", param->key + dot + 1, value);
        } else if (strcmp(value, default_value) != 0) {
            g_string_append_printf(additions, "%s = %s\n", param->key, value);
        }
    }
    g_autofree char *model = mbs_params_format_model(mbs_soup_table, config);
    g_string_append(additions, model != nullptr ? model : "");
    return g_string_free(g_string_append(text, additions->str), FALSE);
}

static char *compute_identity(const mbs_recording_plan *plan) {
    const mbs_soup_state *state = plan->initial_state;
    g_autofree char *settings = format_dynamics(&plan->setup->soup);
    g_autofree char *text =
        g_strdup_printf(IDENTITY_VERSION " %" PRIu64 " %" PRId64 " %s", state->seed, plan->first_frame, settings);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    update_checksum(checksum, text, strlen(text));
    mbs_array array;
    for (size_t i = 0; mbs_soup_state_get_array(state, i, &array); i++) {
        update_checksum(checksum, array.data, mbs_array_count_bytes(&array));
    }
    // Omitted when 0, so that checkpoints of release 0.1.0 keep their identity.
    if (state->stream != 0) {
        update_checksum(checksum, &state->stream, sizeof state->stream);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

static bool has_identity(FILE *file, const char *identity) {
    char stored[IDENTITY_LENGTH + 1] = {};
    return fseek(file, 0, SEEK_SET) == 0 && fread(stored, 1, IDENTITY_LENGTH, file) > 0 &&
           strcmp(stored, identity) == 0;
}

bool mbs_recording_is_resumable(const char *directory, const mbs_recording_plan *plan) {
    g_autofree char *path = g_build_filename(directory, IDENTITY_FILE_NAME, nullptr);
    FILE *file = g_fopen(path, "r+b");
    if (file == nullptr) {
        return false;
    }
    g_autofree char *identity = compute_identity(plan);
    const bool resumable = has_identity(file, identity) && mbs_file_lock(file);
    fclose(file);
    return resumable;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

// Also removes the incomplete files of a killed process.
static void list_parts(mbs_recording *recording) {
    g_autoptr(GDir) entries = g_dir_open(recording->directory, 0, nullptr);
    for (const char *name; entries != nullptr && (name = g_dir_read_name(entries)) != nullptr;) {
        g_autofree char *path = g_build_filename(recording->directory, name, nullptr);
        if (g_pattern_match_simple(PART_PREFIX "????????????.h5", name)) {
            g_ptr_array_add(recording->parts, g_steal_pointer(&path));
        } else if (g_str_has_prefix(name, MBS_OUTPUT_TEMP_PREFIX) || strcmp(name, CURRENT_PART_NAME) == 0) {
            g_remove(path);
        }
    }
    g_ptr_array_sort(recording->parts, compare_paths);
}

static void remove_parts_from(mbs_recording *recording, guint first_index) {
    while (recording->parts->len > first_index) {
        g_remove(recording->parts->pdata[recording->parts->len - 1]);
        g_ptr_array_remove_index(recording->parts, recording->parts->len - 1);
    }
}

static mbs_status ignore_frame(void *, const mbs_frame *, mbs_error *) {
    return MBS_OK;
}

// The frames after a part that is damaged or missing are simulated again.
static mbs_status validate_parts(mbs_recording *recording, mbs_error *error) {
    guint valid_count = 0;
    for (; valid_count < recording->parts->len; valid_count++) {
        mbs_run_file *part = nullptr;
        if (mbs_run_file_open(recording->parts->pdata[valid_count], &part, nullptr) == MBS_NO_MEMORY) {
            return MBS_OUT_OF_MEMORY(error);
        }
        const mbs_run_info *info = part != nullptr ? mbs_run_file_get_info(part) : nullptr;
        const int64_t next_frame = MAX(recording->first_frame, recording->checkpoint_frame + 1);
        const bool contiguous =
            info != nullptr && info->frame_count == MAX(info->state.frame + 1 - next_frame, 0) &&
            mbs_run_file_read(part, 0, info->frame_count, ignore_frame, nullptr, nullptr) != MBS_BAD_INPUT;
        recording->checkpoint_frame = contiguous ? info->state.frame : recording->checkpoint_frame;
        mbs_run_file_close(part);
        if (!contiguous) {
            break;
        }
    }
    remove_parts_from(recording, valid_count);
    return MBS_OK;
}

static mbs_status acquire_lock(mbs_recording *recording, const char *path, mbs_error *error) {
    MBS_TRY(mbs_output_create_directory(recording->directory, error));
    // Creates the file without truncating it, then reopens it for update.
    FILE *file = g_fopen(path, "ab");
    file = file != nullptr && fclose(file) == 0 ? g_fopen(path, "r+b") : nullptr;
    if (file == nullptr) {
        return mbs_output_report_errno(path, errno, error);
    }
    if (!mbs_file_lock(file)) {
        fclose(file);
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s is locked by another mbsoup process", recording->directory);
    }
    recording->lock = file;
    return MBS_OK;
}

static mbs_status claim_directory(mbs_recording *recording, const mbs_recording_plan *plan, bool overwrite,
                                  mbs_error *error) {
    g_autofree char *path = g_build_filename(recording->directory, IDENTITY_FILE_NAME, nullptr);
    MBS_TRY(acquire_lock(recording, path, error));
    list_parts(recording);
    g_autofree char *identity = compute_identity(plan);
    if (has_identity(recording->lock, identity)) {
        return validate_parts(recording, error);
    }
    if (recording->parts->len > 0 && !overwrite) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "%s holds a different run that is unfinished; repeat that run's command, "
                        "choose another output path, or replace it with --force",
                        recording->directory);
    }
    remove_parts_from(recording, 0);
    if (fseek(recording->lock, 0, SEEK_SET) != 0 || fputs(identity, recording->lock) == EOF ||
        fflush(recording->lock) != 0) {
        return mbs_output_report_errno(path, errno, error);
    }
    return MBS_OK;
}

mbs_status mbs_recording_open(const char *directory, const mbs_recording_plan *plan, bool overwrite,
                              mbs_recording **recording, mbs_error *error) {
    *recording = g_new(mbs_recording, 1);
    **recording = (mbs_recording){.directory = g_strdup(directory),
                                  .current_path = g_build_filename(directory, CURRENT_PART_NAME, nullptr),
                                  .setup = *plan->setup,
                                  .first_frame = plan->first_frame,
                                  .checkpoint_frame = -1,
                                  .parts = g_ptr_array_new_with_free_func(g_free)};
    const mbs_status status = claim_directory(*recording, plan, overwrite, error);
    if (status != MBS_OK) {
        mbs_recording_close(g_steal_pointer(recording), true);
    }
    return status;
}

int64_t mbs_recording_get_checkpoint_frame(const mbs_recording *recording) {
    return recording->checkpoint_frame;
}

mbs_status mbs_recording_restore(const mbs_recording *recording, int64_t first_frame, mbs_frame_callback callback,
                                 void *context, mbs_soup_state *state, mbs_error *error) {
    for (guint i = 0; i < recording->parts->len; i++) {
        mbs_run_file *part = nullptr;
        MBS_TRY(mbs_run_file_open(recording->parts->pdata[i], &part, error));
        const mbs_run_info *info = mbs_run_file_get_info(part);
        const int64_t count = CLAMP(info->state.frame + 1 - first_frame, 0, info->frame_count);
        const mbs_status status = mbs_run_file_read(part, info->frame_count - count, count, callback, context, error);
        if (state != nullptr) {
            mbs_soup_state_copy(&info->state, state);
        }
        mbs_run_file_close(part);
        MBS_TRY(status);
    }
    return MBS_OK;
}

static mbs_status ensure_writer(mbs_recording *recording, mbs_error *error) {
    return recording->writer != nullptr
               ? MBS_OK
               : mbs_run_writer_create(recording->current_path, &recording->setup, &recording->writer, error);
}

mbs_status mbs_recording_append(mbs_recording *recording, const mbs_frame *frame, mbs_error *error) {
    MBS_TRY(ensure_writer(recording, error));
    return mbs_run_writer_append(recording->writer, frame, error);
}

// Finishes the open file and renames it to `path`.
static mbs_status finish_current_part(mbs_recording *recording, const char *path, const mbs_soup_state *state,
                                      const uint8_t *roles, bool sync, mbs_error *error) {
    MBS_TRY(ensure_writer(recording, error));
    const mbs_status status = mbs_run_writer_finish(recording->writer, state, roles, error);
    g_clear_pointer(&recording->writer, mbs_run_writer_destroy);
    MBS_TRY(status);
    if (sync) {
        mbs_file_sync(recording->current_path);
    }
    return g_rename(recording->current_path, path) == 0 ? MBS_OK : mbs_output_report_errno(path, errno, error);
}

mbs_status mbs_recording_checkpoint(mbs_recording *recording, const mbs_soup_state *state, mbs_error *error) {
    if (state->frame == recording->checkpoint_frame || recording->finished) {
        return MBS_OK;
    }
    g_autofree char *path =
        g_strdup_printf("%s" G_DIR_SEPARATOR_S PART_PREFIX "%012" PRId64 ".h5", recording->directory, state->frame);
    MBS_TRY(finish_current_part(recording, path, state, nullptr, true, error));
    // Parts from before the first stored frame hold only a state, which this one supersedes.
    if (recording->checkpoint_frame < recording->first_frame) {
        remove_parts_from(recording, 0);
    }
    g_ptr_array_add(recording->parts, g_steal_pointer(&path));
    recording->checkpoint_frame = state->frame;
    return MBS_OK;
}

typedef struct merge_context {
    mbs_recording *recording;
    const mbs_progress *progress;
} merge_context;

static mbs_status merge_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const merge_context *merge = context;
    const int64_t first_frame = merge->recording->first_frame;
    const double fraction =
        (double)(frame->index - first_frame) / (double)(merge->recording->checkpoint_frame + 1 - first_frame);
    MBS_TRY(mbs_progress_report(merge->progress, "merging checkpoints", fraction, error));
    return mbs_recording_append(merge->recording, frame, error);
}

mbs_status mbs_recording_finish(mbs_recording *recording, const char *path, const mbs_soup_state *state,
                                const uint8_t *roles, const mbs_progress *progress, mbs_error *error) {
    if (recording->checkpoint_frame >= recording->first_frame) {
        MBS_TRY(mbs_recording_checkpoint(recording, state, error));
        merge_context merge = {recording, progress};
        MBS_TRY(mbs_recording_restore(recording, 0, merge_frame, &merge, nullptr, error));
    }
    MBS_TRY(finish_current_part(recording, path, state, roles, recording->parts->len > 0, error));
    recording->finished = true;
    return MBS_OK;
}

void mbs_recording_close(mbs_recording *recording, bool retain_parts) {
    if (recording == nullptr) {
        return;
    }
    mbs_run_writer_destroy(recording->writer);
    if (recording->lock != nullptr) {
        g_remove(recording->current_path);
        remove_parts_from(recording, retain_parts ? recording->parts->len : 0);
        fclose(recording->lock);
        if (recording->parts->len == 0 && !(retain_parts && recording->finished)) {
            g_autofree char *path = g_build_filename(recording->directory, IDENTITY_FILE_NAME, nullptr);
            g_remove(path);
            g_rmdir(recording->directory);
        }
    }
    g_ptr_array_unref(recording->parts);
    g_free(recording->directory);
    g_free(recording->current_path);
    g_free(recording);
}
