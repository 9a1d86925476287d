// An immediate-mode UI of non-overlapping tiles. The layout is declared in full for every image,
// but a tile is repainted only when its version changes.
//
// Lengths are in layout units; the window is at least 1280 by 720 units at any resolution.
#pragma once

#include "plot/canvas.h"

#include <stdint.h>

typedef enum mbs_rect_side { MBS_LEFT, MBS_RIGHT, MBS_TOP, MBS_BOTTOM } mbs_rect_side;

// Spacing between adjacent cards.
constexpr int MBS_GAP = 8;

// Removes a strip of `size`, and a `gap`, from one side of `rect`, and returns the strip.
mbs_rect mbs_rect_cut(mbs_rect *rect, mbs_rect_side side, double size, double gap);

// Returns cell `index` of a row-major grid that fills `rect`.
mbs_rect mbs_rect_get_cell(mbs_rect rect, size_t columns, size_t rows, size_t index, double gap);

mbs_rect mbs_rect_inset(mbs_rect rect, double dx, double dy);

// Whether a scene should stack its panels, as on a phone.
static inline bool mbs_rect_is_portrait(mbs_rect rect) {
    return rect.height > rect.width;
}

bool mbs_rect_contains(mbs_rect rect, double x, double y);

typedef struct mbs_ui mbs_ui;

typedef enum mbs_tile_kind {
    MBS_TILE_PLAIN,      // on the window's background
    MBS_TILE_CARD,       // on a rounded card
    MBS_TILE_DEFERRABLE, // a card whose repaint may be deferred to maintain the frame rate
} mbs_tile_kind;

// Declares a tile. Returns nullptr if it needs no repaint; otherwise a cleared canvas with its
// origin at the top left of `rect`, valid until the next tile.
const mbs_canvas *mbs_ui_begin_tile(mbs_ui *ui, mbs_rect rect, mbs_tile_kind kind, uint64_t version);

// Creates a figure, which the UI frees after drawing it.
typedef mbs_figure *(*mbs_figure_factory)(const void *context);

// Declares a figure tile. `create_figure` is called only when the tile is repainted.
void mbs_ui_add_figure(mbs_ui *ui, mbs_rect rect, mbs_tile_kind kind, uint64_t version,
                       mbs_figure_factory create_figure, const void *context);

// Returns the viewport that mbs_ui_add_figure uses within `rect`. Its scale grows with `rect`.
mbs_viewport mbs_ui_get_viewport(const mbs_ui *ui, mbs_rect rect);

typedef enum mbs_ui_style {
    MBS_STYLE_NORMAL,
    MBS_STYLE_PROJECTOR, // a scene shows at most one plot, with large type and thick lines
    MBS_STYLE_THUMBNAIL, // a scene shows no plot
} mbs_ui_style;

mbs_ui_style mbs_ui_get_style(const mbs_ui *ui);

// Returns the rectangle that covers `canvas`.
mbs_rect mbs_ui_get_bounds(const mbs_canvas *canvas);

// Draws a marker at the centre of `rect`.
void mbs_ui_draw_marker(const mbs_canvas *canvas, mbs_rect rect, mbs_shape shape, mbs_colour colour, double radius,
                        bool hollow);

// Draws one line of text aligned in `rect`, and returns its width. Text that does not fit is scaled
// down, then truncated.
double mbs_ui_draw_text(const mbs_canvas *canvas, mbs_rect rect, mbs_font font, const char *text);

// Draws wrapped text in `rect`, reducing the font size if necessary.
void mbs_ui_draw_paragraph(const mbs_canvas *canvas, mbs_rect rect, mbs_font font, const char *text);

// Appends a rounded rectangle to the current path.
void mbs_append_rounded_rect(cairo_t *cr, mbs_rect rect, double radius);

// Declares a tile with one line of text.
void mbs_ui_add_label(mbs_ui *ui, mbs_rect rect, mbs_font font, const char *text);

typedef struct mbs_button {
    const char *label, *command;
    const char *key, *help; // may be nullptr
    const char *detail;     // a second line, or nullptr
    bool on;
    const char *thumbnail;      // a name for mbs_thumbnail_find, or nullptr
    const char *lesson_command; // starts the lesson on the scene that this button opens, or nullptr
} mbs_button;

void mbs_ui_add_button(mbs_ui *ui, mbs_rect rect, const mbs_button *button);

// Dragging a slider runs `command` with the value as its argument.
typedef struct mbs_slider {
    const char *label, *value_text; // both nullptr for a track without text
    const char *command;            // nullptr for a progress bar
    const char *help;
    double min, max, value;
    bool is_integer;
    const double *marks; // values to mark on the track
    size_t mark_count;
} mbs_slider;

void mbs_ui_add_slider(mbs_ui *ui, mbs_rect rect, const mbs_slider *slider);
