// The laboratory's internal state, shared by the files of its shell.
#pragma once

#include "lab/controls.h"
#include "lab/lesson.h"
#include "lab/screen.h"
#include "lab/video.h"

#include <jansson.h>

typedef enum mbs_command_source { MBS_FROM_USER, MBS_FROM_OPTION, MBS_FROM_FILE } mbs_command_source;
typedef enum mbs_page { MBS_PAGE_SCENE, MBS_PAGE_HELP, MBS_PAGE_OPEN } mbs_page;

// The command queue, and the frames requested by the command that ran last.
typedef struct mbs_script {
    GQueue lines;
    int64_t pending_frames; // to run before the next line
    bool unpaced;           // run them as fast as possible
    bool pause_when_done;
    bool needs_recompute; // a jump has invalidated the analyses
} mbs_script;

// A button on the Open page.
typedef struct mbs_browser_entry {
    const char *heading;
    char *label, *detail, *command;
    char *lesson_command;  // or nullptr
    const char *thumbnail; // or nullptr
} mbs_browser_entry;

// The state before a command. `session` is nullptr if the command needs no undo entry.
typedef struct mbs_undo_point {
    json_t *session;
    guint group_key;
} mbs_undo_point;

struct mbs_lab {
    mbs_lab_options options;
    const mbs_action *const *shell_actions; // nullptr-terminated list of tables
    // Called for a user's command. They are pointers because restoring an entry runs commands.
    mbs_undo_point (*prepare_undo)(mbs_lab *lab, const mbs_action *action, const mbs_action_call *call);
    void (*commit_undo)(mbs_lab *lab, mbs_undo_point point);
    mbs_scene *scene;
    bool opened_by_script; // by a command in a lesson or log
    bool playing, analysing;
    int speed_exponent; // playback speed is 2^speed_exponent
    double due_frames;
    mbs_script script;
    mbs_command_source source; // of the running command

    GString *log;
    char *reopen_command;    // opens the scene from its source, with its initial seed and settings
    size_t scene_log_offset; // of the first entry after the scene was opened
    int64_t unlogged_frames; // frames run since the last log entry

    json_t *undo_stack, *redo_stack; // arrays of sessions
    guint undo_group_key;            // of the last undoable command; see undo.c
    bool handling_pointer;           // the running command comes from a pointer event in the scene

    char *resume_command, *resume_scene; // returns to the lesson step that was left in that scene
    mbs_lesson lesson;                   // empty outside a lesson
    size_t step_index;
    bool step_modified; // the user has changed the scene during this step

    mbs_video *video;
    char *video_path;
    double video_seconds;

    mbs_ui *ui;
    mbs_theme theme;
    mbs_page page;
    bool show_sidebar;
    mbs_region sidebar_region;
    int scroll_offset;       // rows of the sidebar or page above the visible area
    bool has_more_rows;      // below the visible area
    GArray *browser_entries; // of mbs_browser_entry
    mbs_rect scene_area;
    GString *message;
    bool failed;     // the message is an error
    GString *prompt; // nullptr unless a command is being typed
    bool full_screen, quit;

    mbs_control slider; // the slider being dragged; owns `command`, nullptr if none
    double slider_value;
    bool scene_has_pointer_capture;
};

// Groups of shell actions that are laid out outside the sidebar.
#define MBS_GROUP_TIME "Time"
#define MBS_GROUP_WINDOW "Window"
#define MBS_GROUP_LESSON "Lesson"
#define MBS_GROUP_SIDEBAR "Sidebar"

// Headings of the other controls of a lesson.
#define MBS_GROUP_PREDICTION "Prediction"
#define MBS_GROUP_STEPS "Steps"

// The shell's action tables. Their `self` is the mbs_lab.
extern const mbs_action mbs_time_actions[], mbs_file_actions[], mbs_window_actions[], mbs_lesson_actions[],
    mbs_prompt_actions[], mbs_undo_actions[];

// An action and its target object.
typedef struct mbs_bound_action {
    const mbs_action *action;
    void *self;
} mbs_bound_action;

// Gets action `index`, counting the scene's before the shell's; returns false if out of range.
bool mbs_lab_get_action(mbs_lab *lab, size_t index, mbs_bound_action *bound);

// Returns the command that the action's button or key currently issues. Free with g_free.
char *mbs_action_get_command(mbs_bound_action bound);

mbs_status mbs_lab_run_command(mbs_lab *lab, const char *command, mbs_command_source source, mbs_error *error);

// Checks that a command, and the key of a `set`, exist in the open scene, without running it.
mbs_status mbs_lab_validate_command(mbs_lab *lab, const char *command, mbs_error *error);

// Logs any frames run since the last entry, then `command` unless it is nullptr.
void mbs_lab_append_log(mbs_lab *lab, const char *command);

// Takes ownership of `origin`, the command's file and line; nullptr for a command-line option.
void mbs_script_add(mbs_script *script, const char *command, char *origin);

void mbs_script_clear(mbs_script *script);

// Appends the queued commands to `text`, one per line.
void mbs_script_format(const mbs_script *script, GString *text);

// Runs queued commands until one requests frames.
mbs_status mbs_script_resume(mbs_lab *lab, mbs_error *error);

void mbs_lab_update_analyses(mbs_lab *lab, mbs_wait_mode wait_mode);

mbs_status mbs_lab_go_to_step(mbs_lab *lab, size_t step, mbs_error *error);

void mbs_lab_end_lesson(mbs_lab *lab);

// Compares the user's prediction in the previous step with the answer, or returns nullptr if there was
// none. Free with g_free.
char *mbs_lab_format_feedback(const mbs_lab *lab);

// Restores a session's scene and lesson step, but not its theme or sidebar.
mbs_status mbs_lab_restore_scene(mbs_lab *lab, const json_t *session, mbs_error *error);

mbs_undo_point mbs_undo_prepare(mbs_lab *lab, const mbs_action *action, const mbs_action_call *call);

// Takes ownership of `point`, once its command has succeeded.
void mbs_undo_commit(mbs_lab *lab, mbs_undo_point point);

mbs_status mbs_lab_stop_video(mbs_lab *lab, mbs_status status, mbs_error *error);

// Fills the Open page with the scenes, the lessons and the files in `directory`.
void mbs_lab_populate_browser(mbs_lab *lab, const char *directory);

// Layout of the window's regions.
void mbs_lay_out_window(void *context);
void mbs_lay_out_sidebar(mbs_lab *lab, mbs_rect area);
void mbs_lay_out_browser(mbs_lab *lab, mbs_rect area);
void mbs_lay_out_help(mbs_lab *lab, mbs_rect area);
