// The laboratory's lifecycle and clock.
#include "lab/shell.h"

#include "core/fail.h"
#include "lab/job.h"

// Time budget for simulation between two images.
constexpr int PACED_BUDGET_MICROSECONDS = 9000;
constexpr int UNPACED_BUDGET_MICROSECONDS = 80000;

static const mbs_action *const shell_actions[] = {mbs_file_actions, mbs_time_actions,   mbs_prompt_actions,
                                                  mbs_undo_actions, mbs_lesson_actions, mbs_window_actions,
                                                  nullptr};

mbs_lab *mbs_lab_new(const mbs_lab_options *options) {
    mbs_job_configure_threads(!options->synchronous);
    mbs_lab *lab = g_new(mbs_lab, 1);
    *lab = (mbs_lab){.options = *options,
                     .shell_actions = shell_actions,
                     .prepare_undo = mbs_undo_prepare,
                     .commit_undo = mbs_undo_commit,
                     .undo_stack = json_array(),
                     .redo_stack = json_array(),
                     .sidebar_region = MBS_REGION_MAIN,
                     .log = g_string_new(nullptr),
                     .ui = mbs_ui_new(),
                     .theme = MBS_THEME_DARK,
                     .show_sidebar = true,
                     .message = g_string_new(nullptr)};
    lab->ui->synchronous = options->synchronous;
    return lab;
}

void mbs_lab_free(mbs_lab *lab) {
    mbs_error error;
    if (mbs_lab_stop_video(lab, MBS_OK, &error) != MBS_OK) {
        mbs_lab_show_error(lab, &error);
    }
    mbs_scene_close(lab->scene);
    mbs_script_clear(&lab->script);
    mbs_lesson_free(&lab->lesson);
    mbs_ui_free(lab->ui);
    g_clear_pointer(&lab->browser_entries, g_array_unref);
    g_string_free(lab->log, TRUE);
    g_free(lab->reopen_command);
    g_free(lab->resume_command);
    g_free(lab->resume_scene);
    json_decref(lab->undo_stack);
    json_decref(lab->redo_stack);
    g_string_free(lab->message, TRUE);
    if (lab->prompt != nullptr) {
        g_string_free(lab->prompt, TRUE);
    }
    g_free((char *)lab->slider.command);
    g_free(lab);
}

static mbs_status run_frame(mbs_lab *lab, mbs_error *error) {
    mbs_script *script = &lab->script;
    const bool scripted = script->pending_frames > 0;
    if (lab->scene->finished) {
        lab->playing = false;
        script->pending_frames = 0;
    } else {
        MBS_TRY(lab->scene->kind->advance(lab->scene, error));
        lab->scene->version++;
        lab->unlogged_frames++;
        lab->due_frames -= script->unpaced ? 0 : 1;
        script->pending_frames -= scripted;
    }
    if (scripted && script->pending_frames == 0) {
        lab->playing &= !script->pause_when_done;
        script->unpaced = false;
    }
    return MBS_OK;
}

static mbs_status run_due_frames(mbs_lab *lab, mbs_error *error) {
    const gint64 start = g_get_monotonic_time();
    MBS_TRY(mbs_script_resume(lab, error));
    // Rounding gives a steady one frame per image when the two rates are nearly equal.
    while (lab->script.unpaced || (lab->playing && lab->due_frames >= 0.5)) {
        if (lab->scene->stalled && !lab->options.synchronous) {
            mbs_lab_update_analyses(lab, MBS_ANALYSE_POLL);
            lab->due_frames = MIN(lab->due_frames, 1);
            break;
        }
        MBS_TRY(run_frame(lab, error));
        MBS_TRY(mbs_script_resume(lab, error));
        const gint64 budget = lab->script.unpaced ? UNPACED_BUDGET_MICROSECONDS : PACED_BUDGET_MICROSECONDS;
        if (!lab->options.synchronous && g_get_monotonic_time() - start > budget) {
            lab->due_frames = MIN(lab->due_frames, 0);
            break;
        }
    }
    return MBS_OK;
}

mbs_status mbs_lab_advance(mbs_lab *lab, double seconds, mbs_error *error) {
    lab->due_frames = lab->playing ? lab->due_frames + ldexp(seconds * lab->scene->frame_rate, lab->speed_exponent) : 0;
    lab->video_seconds += seconds;
    const mbs_status status = run_due_frames(lab, error);
    if (status != MBS_OK) {
        mbs_script_clear(&lab->script);
        lab->playing = false;
        mbs_lab_show_error(lab, error);
    }
    if (!lab->script.unpaced) {
        mbs_lab_update_analyses(lab, lab->options.synchronous ? MBS_ANALYSE_WAIT : MBS_ANALYSE_POLL);
    }
    return status;
}

cairo_surface_t *mbs_lab_paint(mbs_lab *lab, int width, int height, const GArray **damage) {
    mbs_ui_paint(lab->ui, width, height, lab->theme, mbs_lay_out_window, lab);
    if (lab->video != nullptr) {
        mbs_error error;
        const long frame_count = 1 + (long)(lab->video_seconds * MBS_VIDEO_FRAME_RATE);
        const mbs_status status = mbs_video_extend(lab->video, lab->ui->image, frame_count, false, &error);
        if (status != MBS_OK) {
            (void)mbs_lab_stop_video(lab, status, &error); // returns `status`
            mbs_lab_show_error(lab, &error);
        }
    }
    if (damage != nullptr) {
        *damage = lab->ui->damage;
    }
    return lab->ui->image;
}

mbs_lab_status mbs_lab_get_status(const mbs_lab *lab) {
    const bool in_lesson = lab->lesson.step_count > 0;
    const mbs_script *script = &lab->script;
    const bool due = script->unpaced || (script->pending_frames == 0 && script->lines.length > 0);
    return (mbs_lab_status){.scene = lab->scene,
                            .playing = lab->playing,
                            .opened_by_script = lab->opened_by_script,
                            .script_pending = script->pending_frames > 0 || script->lines.length > 0,
                            .busy = lab->playing || due || lab->analysing || lab->ui->has_deferred_tiles ||
                                    lab->video != nullptr,
                            .full_screen = lab->full_screen,
                            .quit = lab->quit,
                            .step = in_lesson ? lab->step_index + 1 : 0,
                            .step_count = lab->lesson.step_count,
                            .caption = in_lesson ? lab->lesson.steps[lab->step_index].caption : ""};
}
