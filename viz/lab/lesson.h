// A lesson is a list of steps, each with a caption and commands. See docs/teaching.md.
#pragma once

#include "io/ini_file.h"

#include <glib.h>

typedef struct mbs_lesson_step {
    const char *title, *caption;
    char **commands;  // nullptr-terminated
    int line;         // line number of the commands
    bool opens_scene; // starts with `open`, so it does not depend on earlier steps

    const char *question; // which the next step answers; nullptr if there is none
    char **choices;
    int64_t choice_count;
    int64_t answer, prediction; // 1-based choices; `prediction` is the user's, or 0
} mbs_lesson_step;

typedef struct mbs_lesson {
    mbs_ini ini;
    const char *title, *summary;
    mbs_lesson_step *steps;
    size_t step_count;
} mbs_lesson;

// Returns the name of built-in lesson `index`, or nullptr if `index` is out of range.
const char *mbs_lesson_get_builtin_name(size_t index);

// Loads a lesson by built-in name, by the numeric prefix of that name, or by path.
mbs_status mbs_lesson_load(const char *name, mbs_lesson *lesson, mbs_error *error);

// Returns the name of the first built-in lesson that starts in the scene, or nullptr.
const char *mbs_lesson_find_for_scene(const char *scene_name);

// Accepts a zero-initialised lesson.
void mbs_lesson_free(mbs_lesson *lesson);

// Returns whether `path` is an INI file that defines lesson.title.
bool mbs_is_lesson_file(const char *path);
