// The queue of commands from options, lessons and logs.
#include "lab/shell.h"

#include "core/fail.h"

typedef struct script_line {
    char *command, *origin;
    bool unpaced;
} script_line;

static void free_line(void *data) {
    script_line *line = data;
    g_free(line->command);
    g_free(line->origin);
    g_free(line);
}

void mbs_script_add(mbs_script *script, const char *command, char *origin) {
    script_line *line = g_new0(script_line, 1);
    line->command = g_strdup(command);
    line->origin = origin;
    g_queue_push_tail(&script->lines, line);
}

void mbs_script_clear(mbs_script *script) {
    g_queue_clear_full(&script->lines, free_line);
    *script = (mbs_script){};
}

void mbs_script_format(const mbs_script *script, GString *text) {
    for (const GList *link = script->lines.head; link != nullptr; link = link->next) {
        g_string_append_printf(text, "%s\n", ((const script_line *)link->data)->command);
    }
}

void mbs_lab_queue_command(mbs_lab *lab, const char *command) {
    mbs_script_add(&lab->script, command, nullptr);
}

void mbs_lab_disable_pacing(mbs_lab *lab) {
    lab->script.unpaced = lab->script.pending_frames > 0;
    for (GList *link = lab->script.lines.head; link != nullptr; link = link->next) {
        ((script_line *)link->data)->unpaced = true;
    }
}

void mbs_lab_update_analyses(mbs_lab *lab, mbs_wait_mode wait_mode) {
    lab->analysing =
        lab->scene->kind->update_analyses != nullptr && lab->scene->kind->update_analyses(lab->scene, wait_mode);
}

// A line may start a lesson or log, whose commands are inserted before the remaining lines.
static mbs_status run_line(mbs_lab *lab, const script_line *line, mbs_error *error) {
    GQueue remaining = lab->script.lines;
    g_queue_init(&lab->script.lines);
    const mbs_status status =
        mbs_lab_run_command(lab, line->command, line->origin != nullptr ? MBS_FROM_FILE : MBS_FROM_OPTION, error);
    if (status != MBS_OK && line->origin != nullptr) {
        mbs_error_prefix(error, "%s", line->origin);
    }
    if (line->unpaced) {
        mbs_lab_disable_pacing(lab);
    }
    while (lab->script.lines.length > 0) {
        g_queue_push_head(&remaining, g_queue_pop_tail(&lab->script.lines));
    }
    lab->script.lines = remaining;
    return status;
}

mbs_status mbs_script_resume(mbs_lab *lab, mbs_error *error) {
    mbs_script *script = &lab->script;
    while (script->pending_frames == 0) {
        if (script->needs_recompute) {
            script->needs_recompute = false;
            mbs_lab_update_analyses(lab, MBS_ANALYSE_RECOMPUTE);
        }
        script_line *line = g_queue_pop_head(&script->lines);
        if (line == nullptr) {
            break;
        }
        const mbs_status status = run_line(lab, line, error);
        free_line(line);
        if (status != MBS_OK) {
            mbs_script_clear(script);
            return status;
        }
    }
    return MBS_OK;
}
