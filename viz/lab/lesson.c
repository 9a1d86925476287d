#include "lab/lesson.h"

#include "core/fail.h"
#include "io/builtins.h"
#include "lab/scene.h"

#include <string.h>

constexpr int MAX_CHOICES = 4;

static const char lesson_directory[] = "lessons";

const char *mbs_lesson_get_builtin_name(size_t index) {
    return mbs_builtin_get_name(lesson_directory, index);
}

static mbs_status read_header(mbs_lesson *lesson, const mbs_ini_entry *entry, mbs_error *error) {
    if (strcmp(entry->name, "title") == 0) {
        lesson->title = entry->value;
    } else if (strcmp(entry->name, "summary") == 0) {
        lesson->summary = entry->value;
    } else {
        return MBS_FAIL(error, MBS_BAD_INPUT, "unknown key '%s' in [lesson]; expected title or summary", entry->name);
    }
    return MBS_OK;
}

static char **split_list(const char *text, const char *separator) {
    char **items = g_strsplit(text, separator, -1);
    for (char **item = items; *item != nullptr; item++) {
        g_strstrip(*item);
    }
    return items;
}

static mbs_status read_step(mbs_lesson_step *step, const mbs_ini_entry *entry, mbs_error *error) {
    if (strcmp(entry->name, "title") == 0) {
        step->title = entry->value;
    } else if (strcmp(entry->name, "say") == 0) {
        step->caption = entry->value;
    } else if (strcmp(entry->name, "do") == 0) {
        g_strfreev(step->commands);
        step->commands = split_list(entry->value, ",");
        step->line = entry->line;
        step->opens_scene = g_str_has_prefix(entry->value, "open ");
    } else if (strcmp(entry->name, "ask") == 0) {
        step->question = entry->value;
    } else if (strcmp(entry->name, "choices") == 0) {
        g_strfreev(step->choices);
        step->choices = split_list(entry->value, "|");
        step->choice_count = g_strv_length(step->choices);
    } else if (strcmp(entry->name, "answer") == 0) {
        return mbs_token_parse_integer(entry->value, 1, MAX_CHOICES, &step->answer, error);
    } else {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "unknown key '%s' in a step; expected title, say, do, ask, choices or answer", entry->name);
    }
    return MBS_OK;
}

static mbs_status validate_questions(const mbs_lesson *lesson, mbs_error *error) {
    for (size_t i = 0; i < lesson->step_count; i++) {
        const mbs_lesson_step *step = &lesson->steps[i];
        const bool is_absent = step->question == nullptr && step->choices == nullptr && step->answer == 0;
        const bool is_complete = step->question != nullptr && step->choice_count >= 2 &&
                                 step->choice_count <= MAX_CHOICES && step->answer >= 1 &&
                                 step->answer <= step->choice_count && i + 1 < lesson->step_count;
        if (!is_absent && !is_complete) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "%s, step %zu: a question needs 'ask', 2 to %d 'choices' separated by |, the number of "
                            "one as 'answer', and a later step that reveals it",
                            lesson->ini.origin, i + 1, MAX_CHOICES);
        }
    }
    return MBS_OK;
}

static mbs_status read_entries(mbs_lesson *lesson, mbs_error *error) {
    const mbs_ini *ini = &lesson->ini;
    lesson->steps = g_new0(mbs_lesson_step, ini->count);
    for (size_t i = 0; i < ini->count; i++) {
        const mbs_ini_entry *entry = &ini->entries[i];
        const bool is_header = strcmp(entry->section, "lesson") == 0;
        if (!is_header && (i == 0 || strcmp(entry->section, entry[-1].section) != 0)) {
            lesson->steps[lesson->step_count++] = (mbs_lesson_step){"", "", g_new0(char *, 1)};
        }
        const mbs_status status = is_header ? read_header(lesson, entry, error)
                                            : read_step(&lesson->steps[lesson->step_count - 1], entry, error);
        if (status != MBS_OK) {
            mbs_ini_prefix_error(ini, entry, error);
            return status;
        }
    }
    if (lesson->title == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s: a lesson needs a title under [lesson]", ini->origin);
    }
    if (lesson->step_count == 0 || !lesson->steps[0].opens_scene) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "%s: the first step must open a scene, as in 'do = open lantern'",
                        ini->origin);
    }
    return validate_questions(lesson, error);
}

mbs_status mbs_lesson_load(const char *name, mbs_lesson *lesson, mbs_error *error) {
    *lesson = (mbs_lesson){.summary = ""};
    g_autofree char *number_prefix = g_strconcat(name, "-", nullptr);
    for (size_t i = 0; g_ascii_isdigit(name[0]) && mbs_lesson_get_builtin_name(i) != nullptr; i++) {
        if (g_str_has_prefix(mbs_lesson_get_builtin_name(i), number_prefix)) {
            name = mbs_lesson_get_builtin_name(i);
        }
    }
    MBS_TRY(mbs_ini_load(lesson_directory, "lesson", name, &lesson->ini, error));
    const mbs_status status = read_entries(lesson, error);
    if (status != MBS_OK) {
        mbs_lesson_free(lesson);
    }
    return status;
}

const char *mbs_lesson_find_for_scene(const char *scene_name) {
    const char *found = nullptr;
    for (size_t i = 0; found == nullptr && mbs_lesson_get_builtin_name(i) != nullptr; i++) {
        mbs_lesson lesson;
        if (mbs_lesson_load(mbs_lesson_get_builtin_name(i), &lesson, nullptr) == MBS_OK) {
            g_auto(GStrv) tokens = g_strsplit(lesson.steps[0].commands[0], " ", 3);
            found = g_strcmp0(tokens[1], scene_name) == 0 ? mbs_lesson_get_builtin_name(i) : nullptr;
            mbs_lesson_free(&lesson);
        }
    }
    return found;
}

void mbs_lesson_free(mbs_lesson *lesson) {
    for (size_t i = 0; i < lesson->step_count; i++) {
        g_strfreev(lesson->steps[i].commands);
        g_strfreev(lesson->steps[i].choices);
    }
    g_free(lesson->steps);
    mbs_ini_free(&lesson->ini);
    *lesson = (mbs_lesson){};
}

bool mbs_is_lesson_file(const char *path) {
    mbs_ini ini;
    if (!mbs_has_extension(path, ".ini") || mbs_ini_load(lesson_directory, "lesson", path, &ini, nullptr) != MBS_OK) {
        return false;
    }
    const bool has_title = mbs_ini_find(&ini, "lesson.title") != nullptr;
    mbs_ini_free(&ini);
    return has_title;
}
