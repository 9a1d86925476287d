// Saves and restores the laboratory's state as commands, which replay exactly.
#include "lab/front_end.h"

#include "core/fail.h"
#include "core/json.h"
#include "lab/shell.h"

#include <inttypes.h>
#include <string.h>

// Frames that precede a restart have no effect on the state, so they are not replayed.
static void append_log(GString *commands, const char *log) {
    const char *restart = log;
    for (const char *line = log; *line != '\0'; line += strcspn(line, "\n") + 1) {
        restart = g_str_has_prefix(line, "reset\n") || g_str_has_prefix(line, "seed ") ? line : restart;
    }
    for (const char *line = log; *line != '\0'; line += strcspn(line, "\n") + 1) {
        if (line >= restart || !(g_str_has_prefix(line, "play ") || g_str_has_prefix(line, "frame "))) {
            g_string_append_len(commands, line, (gssize)strcspn(line, "\n") + 1);
        }
    }
}

// The scene's toggles that the log omits, such as the selected tool.
static void append_unlogged_toggles(GString *commands, mbs_lab *lab) {
    mbs_bound_action bound;
    for (size_t i = 0; mbs_lab_get_action(lab, i, &bound) && bound.self != lab; i++) {
        const mbs_action *action = bound.action;
        if (action->policy == MBS_ACTION_UNLOGGED && action->is_on != nullptr &&
            action->is_on(bound.self, action->value)) {
            g_string_append_printf(commands, "%s\n", action->command);
        }
    }
}

static char *format_commands(mbs_lab *lab) {
    GString *commands = g_string_new(lab->reopen_command);
    append_log(g_string_append_c(commands, '\n'), lab->log->str + lab->scene_log_offset);
    const int64_t frame_count = lab->unlogged_frames + lab->script.pending_frames;
    if (frame_count > 0) {
        g_string_append_printf(commands, "play %" PRId64 "\n", frame_count);
    }
    append_unlogged_toggles(commands, lab);
    mbs_command_format(commands, "speed", 1, (const double[]){ldexp(1, lab->speed_exponent)});
    const bool pauses = lab->script.pending_frames > 0 && lab->script.pause_when_done;
    g_string_append(commands, lab->playing && !pauses ? "\nplay\n" : "\npause\n");
    mbs_script_format(&lab->script, commands);
    return g_string_free(commands, FALSE);
}

json_t *mbs_lab_save_session(mbs_lab *lab) {
    json_t *session = json_pack("{s:b, s:b, s:b}", "light", lab->theme == MBS_THEME_LIGHT, "controls",
                                lab->show_sidebar, "projector", lab->ui->style == MBS_STYLE_PROJECTOR);
    const mbs_ini *ini = &lab->lesson.ini;
    if (lab->lesson.step_count > 0) {
        json_object_set_new(session, "lesson",
                            mbs_json_encode_text(ini->directory != nullptr ? ini->origin : ini->name));
        json_object_set_new(session, "step", json_integer((json_int_t)lab->step_index + 1));
        json_t *predictions = json_array();
        for (size_t i = 0; i < lab->lesson.step_count; i++) {
            json_array_append_new(predictions, json_integer(lab->lesson.steps[i].prediction));
        }
        json_object_set_new(session, "predictions", predictions);
    }
    g_autofree char *commands = format_commands(lab);
    json_object_set_new(session, "commands", mbs_json_encode_text(commands));
    return session;
}

mbs_status mbs_lab_restore_scene(mbs_lab *lab, const json_t *session, mbs_error *error) {
    const char *commands = json_string_value(json_object_get(session, "commands"));
    const char *lesson_name = json_string_value(json_object_get(session, "lesson"));
    const json_int_t step = json_integer_value(json_object_get(session, "step"));
    if (commands == nullptr || !g_str_has_prefix(commands, "open ")) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the stored session has no commands");
    }
    const bool show_sidebar = lab->show_sidebar;
    mbs_lab_end_lesson(lab);
    lab->show_sidebar = show_sidebar;
    if (lesson_name != nullptr) {
        MBS_TRY(mbs_lesson_load(lesson_name, &lab->lesson, error));
        lab->step_index = (size_t)CLAMP(step, 1, (json_int_t)lab->lesson.step_count) - 1;
        lab->step_modified = true;
    }
    for (size_t i = 0; i < lab->lesson.step_count; i++) {
        const json_int_t prediction = json_integer_value(json_array_get(json_object_get(session, "predictions"), i));
        lab->lesson.steps[i].prediction = CLAMP(prediction, 0, lab->lesson.steps[i].choice_count);
    }
    g_auto(GStrv) lines = g_strsplit(commands, "\n", -1);
    for (char **line = lines; *line != nullptr; line++) {
        if (**line != '\0') {
            mbs_script_add(&lab->script, *line, g_strdup("the stored session"));
        }
    }
    mbs_lab_disable_pacing(lab);
    return mbs_script_resume(lab, error);
}

mbs_status mbs_lab_restore_session(mbs_lab *lab, const json_t *session, mbs_error *error) {
    lab->theme = json_is_true(json_object_get(session, "light")) ? MBS_THEME_LIGHT : MBS_THEME_DARK;
    lab->ui->style = json_is_true(json_object_get(session, "projector")) ? MBS_STYLE_PROJECTOR : MBS_STYLE_NORMAL;
    lab->show_sidebar = json_is_true(json_object_get(session, "controls"));
    return mbs_lab_restore_scene(lab, session, error);
}
