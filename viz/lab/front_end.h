// For a front end that has controls of its own, as the browser page has: the laboratory's state as
// data, links, and sessions. Create the laboratory with mbs_lab_options.scene_only.
#pragma once

#include "lab/lab.h"

#include <jansson.h>

// description.c

// Returns everything that the window would show around the scene. viz/web/page/types.d.ts declares
// the fields.
[[nodiscard]] json_t *mbs_lab_describe(mbs_lab *lab);

// Sets the number of pixels in a layout unit; 0 fits 1280 by 720 units to the image.
void mbs_lab_set_scale(mbs_lab *lab, double scale);

// link.c

// Formats a URL fragment, without the '#': "lesson=2&step=3", or "preset=lantern&seed=7" and the
// settings that differ from the preset's. A user's own file is included, compressed. Free with g_free.
mbs_status mbs_lab_format_link(const mbs_lab *lab, char **link, mbs_error *error);

// Opens a URL fragment; an empty one opens the default scene. A file in it is written to `directory`.
mbs_status mbs_lab_open_link(mbs_lab *lab, const char *link, const char *directory, mbs_error *error);

// Returns the open scene's setup as INI text, or nullptr if it has none. It is the original text,
// with its comments, unless a setting has been changed. Free with g_free.
char *mbs_lab_format_setup(const mbs_lab *lab);

// Writes `text` to `path` and opens it with the current seed. The scene is unchanged on failure.
mbs_status mbs_lab_open_setup_text(mbs_lab *lab, const char *text, const char *path, mbs_error *error);

// session.c

// Returns the lesson step and the commands that reproduce the open scene. Files are referenced by path.
[[nodiscard]] json_t *mbs_lab_save_session(mbs_lab *lab);

// Queues the session's commands, which run without pacing.
mbs_status mbs_lab_restore_session(mbs_lab *lab, const json_t *session, mbs_error *error);
