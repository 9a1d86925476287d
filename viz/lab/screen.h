// The shell's interface to the UI: painting and hit testing.
#pragma once

#include "lab/ui.h"

// A button or slider in the latest layout.
typedef struct mbs_control {
    mbs_rect rect;
    const char *command, *help;
    double min, max; // of a slider; equal for a button
    bool is_integer;
} mbs_control;

typedef struct mbs_tile {
    cairo_rectangle_int_t pixels;
    uint64_t version;
} mbs_tile;

struct mbs_ui {
    cairo_surface_t *image;
    double width, height;   // in layout units
    double scale;           // pixels per layout unit
    double requested_scale; // 0 to fit 1280 by 720 units
    mbs_theme theme;
    mbs_ui_style style; // set `invalidated` after a change
    double pointer[2];
    bool synchronous;        // never defer tiles
    bool invalidated;        // repaint every tile, regardless of version
    bool has_deferred_tiles; // a deferred tile is stale
    GArray *damage;          // cairo_rectangle_int_t regions changed by the latest paint

    cairo_t *cr;
    mbs_canvas canvas; // of the open tile; its `cr` is nullptr if there is none
    GArray *tiles;     // of mbs_tile
    GArray *controls;  // of mbs_control
    GStringChunk *strings;
    size_t tile_index;          // of the tile being laid out
    bool layout_changed;        // since the previous paint
    size_t first_eligible_tile; // earlier deferrable tiles wait in this paint
    size_t first_deferred_tile; // first tile to miss the deadline, or 0
    gint64 deadline;            // for deferrable tiles; 0 until one is painted
};

mbs_ui *mbs_ui_new(void);

void mbs_ui_free(mbs_ui *ui);

// Updates the image at `width` by `height` pixels. `layout_callback` must declare every tile.
void mbs_ui_paint(mbs_ui *ui, int width, int height, mbs_theme theme, void (*layout_callback)(void *context),
                  void *context);

// Returns the control at (x, y), valid until the next paint, or nullptr.
const mbs_control *mbs_ui_find_control(const mbs_ui *ui, double x, double y);

// Returns the number of a slider's steps per unit of its value.
double mbs_slider_get_resolution(double min, double max, bool is_integer);

// Returns the slider's value for pointer position `x`.
double mbs_control_get_value(const mbs_control *slider, double x);

// Hashes `text`, which may be nullptr, into a tile version.
uint64_t mbs_version_hash_text(uint64_t version, const char *text);
