// Lesson navigation.
#include "lab/shell.h"

#include "core/fail.h"

#include <string.h>

static void queue_step(mbs_lab *lab, size_t index) {
    const mbs_lesson_step *step = &lab->lesson.steps[index];
    for (char **command = step->commands; *command != nullptr; command++) {
        if (**command != '\0') {
            mbs_script_add(&lab->script, *command, g_strdup_printf("%s, line %d", lab->lesson.ini.origin, step->line));
        }
    }
}

// The scene must match the step's caption. Unless `step` directly follows an unmodified step, the
// steps that it depends on are replayed without pacing.
mbs_status mbs_lab_go_to_step(mbs_lab *lab, size_t step, mbs_error *error) {
    size_t first = step;
    if (step != lab->step_index + 1 || lab->step_modified || lab->lesson.steps[step].opens_scene) {
        mbs_script_clear(&lab->script);
        while (!lab->lesson.steps[first].opens_scene) {
            first--;
        }
    }
    for (size_t earlier = first; earlier < step; earlier++) {
        queue_step(lab, earlier);
    }
    mbs_lab_disable_pacing(lab);
    queue_step(lab, step);
    lab->step_index = step;
    lab->step_modified = false;
    lab->page = MBS_PAGE_SCENE;
    return mbs_script_resume(lab, error);
}

void mbs_lab_end_lesson(mbs_lab *lab) {
    lab->show_sidebar |= lab->lesson.step_count > 0;
    mbs_lesson_free(&lab->lesson);
    mbs_script_clear(&lab->script);
}

// Reports misspelt commands at the start of a lesson instead of during it. Stops at the next
// `open`, because the available commands depend on the scene.
static mbs_status validate_later_steps(mbs_lab *lab, mbs_error *error) {
    for (size_t index = 0; index < lab->lesson.step_count; index++) {
        const mbs_lesson_step *step = &lab->lesson.steps[index];
        for (char **command = step->commands + (index == 0); *command != nullptr; command++) {
            if (g_ascii_strncasecmp(*command, "open ", strlen("open ")) == 0) {
                return MBS_OK;
            }
            if (**command != '\0' && mbs_lab_validate_command(lab, *command, error) != MBS_OK) {
                mbs_error_prefix(error, "%s, line %d", lab->lesson.ini.origin, step->line);
                return MBS_BAD_INPUT;
            }
        }
    }
    return MBS_OK;
}

mbs_status mbs_lab_start_lesson(mbs_lab *lab, const char *name, int64_t step, mbs_error *error) {
    mbs_lesson lesson;
    MBS_TRY(mbs_lesson_load(name, &lesson, error));
    const size_t count = lesson.step_count;
    if ((size_t)step > count) {
        mbs_lesson_free(&lesson);
        return MBS_FAIL(error, MBS_BAD_INPUT, "lesson %s has only %zu steps", name, count);
    }
    mbs_lesson_free(&lab->lesson);
    lab->lesson = lesson;
    lab->show_sidebar = false;
    lab->step_modified = true;
    MBS_TRY(mbs_lab_go_to_step(lab, (step > 0 ? (size_t)step : count) - 1, error));
    return step == 1 ? validate_later_steps(lab, error) : MBS_OK;
}

// Resumes the lesson that was left in this scene, or starts the scene's own. Inside a lesson it changes
// nothing, because a presentation remote's start button sends its key.
static mbs_status start_default_lesson(mbs_lab *lab, mbs_error *error) {
    if (lab->lesson.step_count > 0) {
        lab->page = MBS_PAGE_SCENE;
        return MBS_OK;
    }
    if (g_strcmp0(lab->resume_scene, lab->scene->name) == 0) {
        return mbs_lab_run_command(lab, lab->resume_command, lab->source, error);
    }
    const char *name = mbs_lesson_find_for_scene(lab->scene->name);
    // The numbered lessons on soups are a sequence.
    if (lab->scene->kind->saves_ini && (name == nullptr || g_ascii_isdigit(name[0]))) {
        name = "1";
    }
    return name != nullptr ? mbs_lab_start_lesson(lab, name, 1, error)
                           : mbs_lab_run_command(lab, "browse", lab->source, error);
}

static mbs_status run_lesson(void *self, mbs_action_call *call, mbs_error *error) {
    int64_t step = 1;
    if (call->token_count > 1) {
        MBS_TRY(mbs_token_parse_integer(call->tokens[1], 1, INT32_MAX, &step, error));
    }
    return call->token_count > 0 ? mbs_lab_start_lesson(self, call->tokens[0], step, error)
                                 : start_default_lesson(self, error);
}

static mbs_status leave_lesson(void *self, mbs_action_call *call, mbs_error *) {
    mbs_lab *lab = self;
    const mbs_ini *ini = &lab->lesson.ini;
    if (lab->lesson.step_count > 0) {
        g_autofree char *quoted = g_shell_quote(ini->directory != nullptr ? ini->origin : ini->name);
        g_free(lab->resume_command);
        g_free(lab->resume_scene);
        lab->resume_command = g_strdup_printf("lesson %s %zu", quoted, lab->step_index + 1);
        lab->resume_scene = g_strdup(lab->scene->name);
        g_string_printf(call->reply, "Lessons returns to step %zu", lab->step_index + 1);
        mbs_lab_end_lesson(lab);
    }
    return MBS_OK;
}

static mbs_status jump_to_step(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    int64_t step = 0;
    if (lab->lesson.step_count == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "goto requires an open lesson");
    }
    MBS_TRY(mbs_token_parse_integer(call->tokens[0], 1, (int64_t)lab->lesson.step_count, &step, error));
    return mbs_lab_go_to_step(lab, (size_t)step - 1, error);
}

// The first choice is final, since the next step reveals the answer.
static mbs_status commit_prediction(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    mbs_lesson_step *step = lab->lesson.step_count > 0 ? &lab->lesson.steps[lab->step_index] : nullptr;
    int64_t choice = 0;
    if (step == nullptr || step->question == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "predict requires a lesson step with a question");
    }
    MBS_TRY(mbs_token_parse_integer(call->tokens[0], 1, step->choice_count, &choice, error));
    step->prediction = step->prediction != 0 ? step->prediction : choice;
    return mbs_lab_go_to_step(lab, lab->step_index + 1, error);
}

char *mbs_lab_format_feedback(const mbs_lab *lab) {
    const mbs_lesson_step *step = lab->step_index > 0 ? &lab->lesson.steps[lab->step_index - 1] : nullptr;
    if (step == nullptr || step->prediction == 0) {
        return nullptr;
    }
    const char *predicted = step->choices[step->prediction - 1];
    return step->prediction == step->answer
               ? g_strdup_printf("You predicted “%s”, which is right.", predicted)
               : g_strdup_printf("You predicted “%s”. The answer is “%s”.", predicted, step->choices[step->answer - 1]);
}

static bool is_in_lesson(const void *self, int) {
    return ((const mbs_lab *)self)->lesson.step_count > 0;
}

// Returns the previous (direction < 0) or next numbered built-in lesson, or nullptr.
static const char *find_adjacent_lesson(const mbs_lesson *lesson, int direction) {
    for (size_t i = 0; lesson->ini.directory == nullptr && mbs_lesson_get_builtin_name(i) != nullptr; i++) {
        if (strcmp(mbs_lesson_get_builtin_name(i), lesson->ini.name) == 0 && (i > 0 || direction > 0)) {
            const char *name = mbs_lesson_get_builtin_name(direction > 0 ? i + 1 : i - 1);
            const bool numbered = name != nullptr && g_ascii_isdigit(name[0]) && g_ascii_isdigit(lesson->ini.name[0]);
            return numbered ? name : nullptr;
        }
    }
    return nullptr;
}

static mbs_status change_step(void *self, mbs_action_call *call, mbs_error *error) {
    mbs_lab *lab = self;
    const bool forwards = call->value > 0;
    if (lab->lesson.step_count == 0) {
        g_string_assign(call->reply, "Start a lesson first, with the Lessons button");
        return MBS_OK;
    }
    if (forwards ? lab->step_index + 1 < lab->lesson.step_count : lab->step_index > 0) {
        return mbs_lab_go_to_step(lab, forwards ? lab->step_index + 1 : lab->step_index - 1, error);
    }
    const char *name = find_adjacent_lesson(&lab->lesson, call->value);
    if (name != nullptr) {
        return mbs_lab_start_lesson(lab, name, forwards ? 1 : 0, error);
    }
    g_string_assign(call->reply, forwards ? "That was the last step. Leave ends the lesson, and Open lists others"
                                          : "This is the first step");
    return MBS_OK;
}

const mbs_action mbs_lesson_actions[] = {
    {"previous", MBS_GROUP_LESSON, "Back", "←", "The step before (also Page Up, for a clicker)", change_step, -1,
     .policy = MBS_ACTION_INTERACTIVE},
    {"next", MBS_GROUP_LESSON, "Next", "→", "The next step (also Page Down, for a clicker)", change_step, 1,
     .policy = MBS_ACTION_INTERACTIVE},
    {"leave lesson", MBS_GROUP_LESSON, "Leave", "End", "Leave the lesson, and keep this scene", leave_lesson,
     .policy = MBS_ACTION_INTERACTIVE},
    {"goto", .run = jump_to_step, .policy = MBS_ACTION_INTERACTIVE},
    {"predict", .run = commit_prediction, .policy = MBS_ACTION_INTERACTIVE},
    {"lesson", MBS_GROUP_WINDOW, "Lessons", "F5", "Start this scene's lesson, or return to the step that you left",
     run_lesson, .is_on = is_in_lesson, .policy = MBS_ACTION_INTERACTIVE},
    {},
};
