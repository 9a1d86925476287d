// Fonts and text shaping. text.c holds all use of Pango and of the system's fonts, so another
// platform replaces that one file.
#pragma once

#include <cairo.h>

// Selects DejaVu Sans for cairo's own text calls, which place one glyph per character, left to right.
void mbs_text_select_font(cairo_t *cr, double size, bool bold);

// These two shape one line of UTF-8 in any script, with bidirectional reordering and font fallback.
double mbs_text_measure_shaped(cairo_t *cr, double size, bool bold, const char *text);

// The baseline starts at (x, y).
void mbs_text_draw_shaped(cairo_t *cr, double size, bool bold, double x, double y, const char *text);
