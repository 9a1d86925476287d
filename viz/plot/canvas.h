// A cairo context scaled to figure units, with a theme and text drawing.
#pragma once

#include "plot/figure.h"

typedef struct mbs_rect {
    double x, y, width, height;
} mbs_rect;

typedef struct mbs_canvas {
    cairo_t *cr;
    mbs_theme theme;
    double width, height;
    bool is_vector;    // SVG or PDF
    double pixel_size; // pixel size in units; for vector output, that of its embedded images
} mbs_canvas;

// Saves cairo's state, clips to the viewport and moves the origin to its corner.
mbs_canvas mbs_canvas_begin(cairo_t *cr, const mbs_viewport *viewport);

void mbs_canvas_end(const mbs_canvas *canvas);

// Rounds a rectangle to pixel boundaries.
mbs_rect mbs_canvas_snap_rect(const mbs_canvas *canvas, mbs_rect rect);

// Clips to a rectangle, rounded to pixel boundaries.
void mbs_canvas_clip_rect(const mbs_canvas *canvas, mbs_rect rect);

// Draws a pixel-aligned horizontal or vertical line, about one unit thick.
void mbs_canvas_draw_hairline(const mbs_canvas *canvas, mbs_colour colour, double x, double y, double x2, double y2);

typedef struct mbs_font {
    double size;
    mbs_colour colour;
    mbs_align align;
    bool bold;
    double angle;     // anticlockwise, in radians
    double max_width; // 0 for no limit; wider text is shrunk by up to 20%, then truncated with an
                      // ellipsis
} mbs_font;

double mbs_canvas_measure_text(const mbs_canvas *canvas, const mbs_font *font, const char *text);

// Draws one line of text, vertically centred on `y`. Draws nothing if `text` is nullptr.
void mbs_canvas_draw_text(const mbs_canvas *canvas, const mbs_font *font, double x, double y, const char *text);

// Draws text wrapped to font->max_width, vertically centred on `y`.
void mbs_canvas_draw_paragraph(const mbs_canvas *canvas, const mbs_font *font, double x, double y, const char *text);
