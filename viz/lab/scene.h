// The scene interface. The shell provides the main loop, buttons, keys, sliders, lessons, video and
// the command log; a scene provides a model, its rendering and its own actions.
//
// To add a scene, embed mbs_scene as the first member of a struct, define an mbs_scene_kind and
// register it in scenes.c; flow_scene.c is an example. Lessons are files in runs/lessons.
//
// Every change to a scene is a text command, issued by a button, key, pointer event, lesson or log.
// A scene whose commands and `advance` are deterministic therefore replays exactly.
#pragma once

#include "lab/ui.h"
#include "mbsoup/core.h"

// One invocation of an action.
typedef struct mbs_action_call {
    int value;                 // mbs_action.value
    bool on;                   // false if invoked through `inverse_command`
    size_t token_count;        // number of argument tokens
    const char *const *tokens; // the arguments, nullptr-terminated
    GString *log_entry;        // initially the command; the action may rewrite it
    GString *reply;            // status line text; initially empty
} mbs_action_call;

// Parses the call's arguments as exactly `count` numbers.
mbs_status mbs_action_call_parse_numbers(const mbs_action_call *call, size_t count, double *numbers, mbs_error *error);

// Sets the reply to the absolute path of a saved file.
void mbs_action_call_report_saved(mbs_action_call *call, const char *path);

// Parses `token` as an integer in [min, max]. A nullptr token is an error.
mbs_status mbs_token_parse_integer(const char *token, int64_t min, int64_t max, int64_t *number, mbs_error *error);

mbs_status mbs_token_parse_seed(const char *token, uint64_t *seed, mbs_error *error);

// Appends `command` and `numbers` to `line`, formatted to round-trip exactly.
void mbs_command_format(GString *line, const char *command, size_t count, const double *numbers);

typedef enum mbs_action_policy {
    MBS_ACTION_LOGGED,
    MBS_ACTION_UNLOGGED,    // does not affect a replay
    MBS_ACTION_INTERACTIVE, // unlogged, and rejected in a lesson or log
} mbs_action_policy;

// A command with its button, key binding and help text. A nullptr `command` terminates a table.
typedef struct mbs_action {
    const char *command; // one or more tokens, such as "show trails"
    const char *group;   // button heading; a group's entries must be contiguous
    const char *label;   // about 11 characters; nullptr for no button
    const char *key;     // a digit, or a letter other than N and R
    const char *help;    // one line
    mbs_status (*run)(void *self, mbs_action_call *call, mbs_error *error); // `self` is the scene
    int value;                                                              // argument for actions that share `run`
    bool (*is_on)(const void *self, int value);                             // toggle state; may be nullptr
    const char *inverse_command;                                            // issued when on, such as "hide trails"
    mbs_action_policy policy;
    bool prompts;      // the button and key prompt for arguments
    bool display_only; // changes what is shown and not the model, so undo skips it
} mbs_action;

typedef struct mbs_pointer_event {
    enum { MBS_POINTER_PRESS, MBS_POINTER_DRAG, MBS_POINTER_RELEASE, MBS_POINTER_HOVER, MBS_POINTER_WHEEL } event;
    double x, y;           // in layout units
    double dx, dy;         // since the last event; for the wheel, dy is notches scrolled up
    bool secondary_button; // any button except the left
    bool playing;          // playback is running
} mbs_pointer_event;

// How far `update_analyses` must take a scene's background analyses before it returns.
typedef enum mbs_wait_mode {
    MBS_ANALYSE_POLL,      // collect finished jobs and start due ones, without blocking
    MBS_ANALYSE_WAIT,      // finish all due jobs, so that output does not depend on timing
    MBS_ANALYSE_RECOMPUTE, // after a jump: recompute the state that commands depend on
} mbs_wait_mode;

// A control of the first screen: an action's command or a setting's key, and its label there. A
// nullptr `name` terminates a table, and names that the scene lacks are skipped. A name such as "model."
// stands for the first sliders of that section.
typedef struct mbs_main_control {
    const char *name, *heading, *label;
} mbs_main_control;

constexpr size_t MBS_MAX_TIME_MARKS = 16;

typedef struct mbs_scene mbs_scene;

typedef struct mbs_scene_info {
    const char *name;
    char summary[128];
} mbs_scene_info;

typedef struct mbs_scene_kind {
    const char *heading; // section title on the Open page
    // Describes the kind's scene `index`; returns false if `index` is out of range.
    bool (*get_info)(size_t index, mbs_scene_info *info);
    // Allocates a scene and initialises its mbs_scene. The shell then applies the settings and
    // seed, and calls `restart`.
    mbs_status (*create)(const char *name, mbs_scene **scene, mbs_error *error);
    void (*destroy)(mbs_scene *scene);
    // Resets to the initial state for `values` and `seed`. On failure, a previously drawable scene
    // must remain drawable.
    mbs_status (*restart)(mbs_scene *scene, mbs_error *error);
    // Runs one frame and increments `current_frame`. Not called once `finished` is set.
    mbs_status (*advance)(mbs_scene *scene, mbs_error *error);
    // Lays out tiles in `area`. May be called twice per image.
    void (*draw)(mbs_scene *scene, mbs_ui *ui, mbs_rect area);

    // The remaining members are optional.

    // Applies a changed setting to the running scene. If nullptr, a change restarts the scene.
    mbs_status (*apply_setting)(mbs_scene *scene, const char *key, mbs_error *error);
    // Returns whether a setting has a control in the sidebar. If nullptr, all settings do.
    bool (*is_adjustable)(const mbs_scene *scene, const char *key);
    // Shows a frame in [first_frame, last_frame]. If set, the scene has a seek bar.
    mbs_status (*seek)(mbs_scene *scene, int64_t frame, mbs_error *error);
    // Translates a pointer event into a command, if any. Returns whether to redraw regardless.
    bool (*handle_pointer)(mbs_scene *scene, const mbs_pointer_event *pointer, GString *command);
    // Collects and starts background jobs (see job.h). Returns whether any is still running.
    bool (*update_analyses)(mbs_scene *scene, mbs_wait_mode wait_mode);
    // Lowercase extension of the files that this kind opens. The soup kind opens all others.
    const char *extension;
    bool saves_ini; // `save setup` writes an INI file instead of a one-command log
} mbs_scene_kind;

struct mbs_scene {
    // Set by the scene.
    const char *credit;            // attribution, displayed beside the name
    const char *hint;              // default status line text
    const mbs_action *actions;     // may be nullptr
    const mbs_param_group *params; // settings, shown as sliders
    void *values;
    const char *origin; // name to log instead of the scene's, or nullptr
    double frame_rate;  // frames per second at normal speed
    int64_t current_frame;
    int64_t first_frame, last_frame; // range of `seek`
    int64_t frame_count;             // number of frames that `mbsoup render` runs
    bool finished;                   // there is no next frame
    bool seedless;                   // the seed has no effect
    bool stalled;                    // `advance` would block on a background job
    const char *frame_label;         // displayed instead of "frame"; may be nullptr

    const mbs_main_control *main_controls; // if nullptr, the first sliders and the scene's actions
    double marks[MBS_MAX_TIME_MARKS];      // frames to mark on the time bar, such as those of lesions
    size_t mark_count;

    // Set by the shell.
    const mbs_scene_kind *kind;
    char *name;
    char *source;     // the name or path that was opened
    uint64_t seed;    // defaults to 1
    uint64_t version; // tile version; incremented by every frame and command, or by the scene
};

// The registry of scene kinds, nullptr-terminated.
extern const mbs_scene_kind *const mbs_scene_kinds[];

// Opens a scene by name or path. `settings` is a nullptr-terminated list of "KEY=VALUE" or
// "seed=N".
mbs_status mbs_scene_open(const char *name, const char *const *settings, mbs_scene **scene, mbs_error *error);

// Accepts nullptr.
void mbs_scene_close(mbs_scene *scene);

// Returns the credit and the seed. Free with g_free.
char *mbs_scene_format_subtitle(const mbs_scene *scene);

// Returns whether `path` ends with the lowercase `extension`, ignoring the case of `path`.
bool mbs_has_extension(const char *path, const char *extension);

// Returns an unused file name in the working directory, built from the scene's name, seed and
// frame. Free with g_free.
char *mbs_scene_make_file_name(const mbs_scene *scene, const char *extension);
