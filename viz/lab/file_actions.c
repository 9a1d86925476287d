// Shell actions that open and save files. Saving never overwrites an existing file.
#include "lab/shell.h"

#include "core/fail.h"
#include "core/params.h"
#include "io/output.h"
#include "io/setup_seed.h"
#include "io/text_file.h"
#include "mbsoup/core.h"
#include "plot/png.h"

#include <inttypes.h>
#include <string.h>

constexpr int MAX_LOG_MIB = 64;
constexpr int MAX_LOG_LINES = 4000000; // enough for hours of pointer input

static void append_token(GString *line, const char *token) {
    g_autofree char *quoted = g_shell_quote(token);
    g_string_append_printf(line, " %s", strpbrk(token, " \t\n'\"\\#") != nullptr ? quoted : token);
}

// Includes every setting, so that the log does not depend on the original file or preset. Free with
// g_free.
static char *format_open_command(const mbs_scene *scene, const char *name) {
    GString *line = g_string_new("open");
    append_token(line, name);
    if (!scene->seedless) {
        g_string_append_printf(line, " seed=%" PRIu64, scene->seed);
    }
    g_autofree char *model = mbs_params_format_model(scene->params, scene->values);
    if (model != nullptr) {
        g_autofree char *escaped = g_strescape(model, nullptr); // a log has one command a line
        g_autofree char *setting = g_strconcat(MBS_PARAM_MODEL_KEY "=", escaped, nullptr);
        append_token(line, setting);
    }
    mbs_param param;
    for (size_t i = 0; mbs_params_get_active_row(scene->params, scene->values, i, &param); i++) {
        char value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, scene->values, value);
        g_autofree char *setting = g_strconcat(param.key, "=", value, nullptr);
        append_token(line, setting);
    }
    return g_string_free(line, FALSE);
}

static const char *get_logged_name(const mbs_scene *scene) {
    return scene->origin != nullptr ? scene->origin : scene->source;
}

static mbs_status open_scene(mbs_lab *lab, const char *name, const char *const *settings, mbs_error *error) {
    mbs_scene *scene = nullptr;
    MBS_TRY(mbs_scene_open(name, settings, &scene, error));
    lab->ui->invalidated = true; // the new scene's versions restart from 0
    mbs_scene_close(lab->scene);
    lab->scene = scene;
    lab->opened_by_script = lab->source == MBS_FROM_FILE;
    lab->playing = !lab->opened_by_script;
    lab->speed_exponent = 0;
    lab->scroll_offset = 0;
    lab->page = MBS_PAGE_SCENE;
    lab->scene_has_pointer_capture = false;
    g_autofree char *command = format_open_command(scene, get_logged_name(scene));
    mbs_lab_append_log(lab, command);
    lab->scene_log_offset = lab->log->len;
    g_free(lab->reopen_command);
    lab->reopen_command = format_open_command(scene, name);
    return MBS_OK;
}

static mbs_status replay_text(mbs_lab *lab, const char *origin, const char *text, mbs_error *error) {
    mbs_lab_end_lesson(lab);
    int line_number = 1;
    for (const char *next = text; *next != '\0'; line_number++) {
        const size_t length = strcspn(next, "\n");
        g_autofree char *line = g_strstrip(g_strndup(next, length));
        next += length + (next[length] != '\0');
        if (line[0] != '\0' && line[0] != '#') {
            mbs_script_add(&lab->script, line, g_strdup_printf("%s, line %d", origin, line_number));
        }
    }
    if (lab->script.lines.length == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no commands", origin);
    }
    return mbs_script_resume(lab, error);
}

static mbs_status open_log(mbs_lab *lab, const char *path, mbs_error *error) {
    g_autofree char *text = nullptr;
    MBS_TRY(mbs_text_file_read(path, MAX_LOG_MIB, &text, error));
    size_t line_count = 0;
    for (const char *c = text; *c != '\0'; c++) {
        line_count += *c == '\n';
    }
    if (line_count > MAX_LOG_LINES) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has %zu lines; the limit is %d", path, line_count, MAX_LOG_LINES);
    }
    return replay_text(lab, path, text, error);
}

static mbs_status open_any(mbs_lab *lab, const char *name, const char *const *settings, mbs_error *error) {
    const bool is_log = mbs_has_extension(name, ".log");
    if (!is_log && !mbs_is_lesson_file(name)) {
        MBS_TRY(open_scene(lab, name, settings, error));
        if (lab->source != MBS_FROM_FILE) {
            mbs_lab_end_lesson(lab);
        }
        return MBS_OK;
    }
    if (lab->source == MBS_FROM_FILE) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "a lesson or log cannot open another");
    }
    if (settings[0] != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s has its own seed and settings", name);
    }
    return is_log ? open_log(lab, name, error) : mbs_lab_start_lesson(lab, name, 1, error);
}

mbs_status mbs_lab_open(mbs_lab *lab, const char *name, const char *const *settings, mbs_error *error) {
    lab->source = MBS_FROM_OPTION;
    return open_any(lab, name, settings, error);
}

static mbs_status run_open(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    if (call->token_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "open requires a scene or file name, as in 'open lantern'");
    }
    // Paths in a lesson are relative to the lesson file.
    const char *directory = lab->source == MBS_FROM_FILE ? lab->lesson.ini.directory : nullptr;
    g_autofree char *relative_path = g_build_filename(directory != nullptr ? directory : "", call->tokens[0], nullptr);
    const bool exists = directory != nullptr && g_file_test(relative_path, G_FILE_TEST_IS_REGULAR);
    return open_any(lab, exists ? relative_path : call->tokens[0], call->tokens + 1, error);
}

static mbs_status save_text(mbs_lab *lab, const char *extension, const char *text, mbs_action_call *call,
                            mbs_error *error) {
    g_autofree char *path = mbs_scene_make_file_name(lab->scene, extension);
    MBS_TRY(mbs_output_write(path, text, strlen(text), error));
    mbs_action_call_report_saved(call, path);
    return MBS_OK;
}

static mbs_status save_setup(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    if (!lab->scene->kind->saves_ini) {
        g_autofree char *line = format_open_command(lab->scene, get_logged_name(lab->scene));
        g_autofree char *log = g_strconcat(line, "\n", nullptr);
        return save_text(lab, "log", log, call, error);
    }
    g_autofree char *settings = mbs_ini_format(lab->scene->params, lab->scene->values);
    g_autofree char *text = mbs_setup_prepend_seed(settings, lab->scene->seed);
    return save_text(lab, "ini", text, call, error);
}

static mbs_status save_log(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    mbs_lab_append_log(lab, nullptr);
    g_autofree char *text = g_strconcat("# Actions in mbsoup " MBS_VERSION ". To replay them: mbsoup view THIS_FILE\n",
                                        lab->log->str, nullptr);
    return save_text(lab, "log", text, call, error);
}

static mbs_status replay_log(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    mbs_lab_append_log(lab, nullptr);
    const char *last_open = g_strrstr(lab->log->str, "\nopen ");
    g_autofree char *text = g_strdup(last_open != nullptr ? last_open : lab->log->str);
    g_string_assign(call->reply, "Replaying everything since this scene was opened");
    return replay_text(lab, "the log", text, error);
}

mbs_status mbs_image_save_png(cairo_surface_t *image, const char *path, mbs_error *error) {
    g_autoptr(GBytes) png = mbs_png_encode(image);
    return mbs_output_write(path, g_bytes_get_data(png, nullptr), g_bytes_get_size(png), error);
}

static mbs_status require_image(const mbs_lab *lab, mbs_error *error) {
    return lab->ui->image != nullptr ? MBS_OK
                                     : MBS_FAIL(error, MBS_BAD_INPUT, "nothing has been drawn yet; use mbsoup render");
}

static mbs_status save_screenshot(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    MBS_TRY(require_image(lab, error));
    g_autofree char *path = mbs_scene_make_file_name(lab->scene, "png");
    MBS_TRY(mbs_image_save_png(lab->ui->image, path, error));
    mbs_action_call_report_saved(call, path);
    return MBS_OK;
}

static mbs_status start_video(mbs_lab *lab, mbs_error *error) {
    MBS_TRY(require_image(lab, error));
    g_free(lab->video_path);
    lab->video_path = mbs_scene_make_file_name(lab->scene, "mp4");
    lab->video_seconds = 0;
    return mbs_video_start(lab->video_path, cairo_image_surface_get_width(lab->ui->image),
                           cairo_image_surface_get_height(lab->ui->image), &lab->video, error);
}

mbs_status mbs_lab_stop_video(mbs_lab *lab, mbs_status status, mbs_error *error) {
    g_clear_pointer(&lab->video_path, g_free);
    return lab->video != nullptr ? mbs_video_finish(g_steal_pointer(&lab->video), status, error) : status;
}

static mbs_status toggle_recording(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    if (call->on) {
        return lab->video == nullptr ? start_video(lab, error) : MBS_OK;
    }
    if (lab->video != nullptr) {
        mbs_action_call_report_saved(call, lab->video_path);
    }
    return mbs_lab_stop_video(lab, MBS_OK, error);
}

static bool is_recording(const void *self, int) {
    return ((const mbs_lab *)self)->video != nullptr;
}

#define SAVE_ACTION(command, label, key, help, ...)                                                                    \
    {command, "Save", label, key, help, .policy = MBS_ACTION_INTERACTIVE, .run = __VA_ARGS__}

const mbs_action mbs_file_actions[] = {
    {"open", .run = run_open, .policy = MBS_ACTION_UNLOGGED},
    SAVE_ACTION("save picture", "Picture", "F12", "Save a screenshot", save_screenshot),
    SAVE_ACTION("record", "Film", "F9", "Start or stop recording a film", toggle_recording, .is_on = is_recording,
                .inverse_command = "stop recording"),
    SAVE_ACTION("save setup", "Setup", "Ctrl+S", "Save the settings and seed as a file to open or run", save_setup),
    SAVE_ACTION("save log", "Log", "Ctrl+L", "Save all that was done, as a file that replays", save_log),
    SAVE_ACTION("replay", "Replay", "Ctrl+R", "Replay all that was done in this scene", replay_log),
    {},
};
