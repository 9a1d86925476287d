// The laboratory: a scene with its controls, lessons and command log. It is independent of the
// windowing system; both the window and `mbsoup render` drive it.
#pragma once

#include "lab/scene.h"

typedef struct mbs_lab mbs_lab;

typedef struct mbs_lab_options {
    bool synchronous;                                // wait for every analysis, so that images do not depend on timing
    bool hide_controls;                              // omit the controls from the image
    bool scene_only;                                 // omit everything around the scene; see front_end.h
    void (*report_error)(const char *error_message); // also receives each error; may be nullptr
} mbs_lab_options;

// Creates an empty laboratory. Open a scene, log or lesson before painting it.
mbs_lab *mbs_lab_new(const mbs_lab_options *options);

// Also finishes any video that is being recorded.
void mbs_lab_free(mbs_lab *lab);

// Opens a scene (with `settings` as for mbs_scene_open), a log or a lesson file.
mbs_status mbs_lab_open(mbs_lab *lab, const char *name, const char *const *settings, mbs_error *error);

// Starts a lesson at the 1-based `step`; 0 selects the last step.
mbs_status mbs_lab_start_lesson(mbs_lab *lab, const char *name, int64_t step, mbs_error *error);

// Runs a command from the user, and displays its error if it fails.
void mbs_lab_execute_command(mbs_lab *lab, const char *command);

// Displays `error` until the next command from the user.
void mbs_lab_show_error(mbs_lab *lab, const mbs_error *error);

// Appends a command to the script.
void mbs_lab_queue_command(mbs_lab *lab, const char *command);

// Makes the queued commands run as fast as possible instead of in real time.
void mbs_lab_disable_pacing(mbs_lab *lab);

// Advances the clock by `seconds`, running queued commands, frames and analyses. Errors are
// displayed as well as returned.
mbs_status mbs_lab_advance(mbs_lab *lab, double seconds, mbs_error *error);

// Updates and returns the image. `damage` may be nullptr; it receives the cairo_rectangle_int_t
// regions that changed. Both are valid until the next call.
cairo_surface_t *mbs_lab_paint(mbs_lab *lab, int width, int height, const GArray **damage);

// Writes an image as a PNG file.
mbs_status mbs_image_save_png(cairo_surface_t *image, const char *path, mbs_error *error);

// Input events, with positions in pixels. A key is a character, or a name such as "F1" or "Ctrl+S".
void mbs_lab_handle_key(mbs_lab *lab, const char *key);
// As mbs_lab_handle_key, for a physical key. `position` is its name on a US keyboard, which a shortcut
// uses if `key` ends with a letter of another script. `repeated` marks a key that is being held.
void mbs_lab_handle_keystroke(mbs_lab *lab, const char *key, const char *position, bool repeated);
void mbs_lab_handle_pointer(mbs_lab *lab, mbs_pointer_event pointer);
void mbs_lab_handle_file_drop(mbs_lab *lab, const char *path);

typedef struct mbs_lab_status {
    const mbs_scene *scene;
    bool playing;
    bool opened_by_script; // the scene was opened by a lesson or log
    bool script_pending;   // queued commands or their frames remain
    bool busy;             // the image will change without input
    bool full_screen, quit;
    size_t step, step_count; // 1-based; both 0 outside a lesson
    const char *caption;     // of the current step
} mbs_lab_status;

mbs_lab_status mbs_lab_get_status(const mbs_lab *lab);
