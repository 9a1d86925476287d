// A PNG encoder several times faster than cairo's own.
#pragma once

#include <cairo.h>
#include <glib.h>

// Encodes an RGB24 or ARGB32 image surface; the caller unrefs the bytes.
GBytes *mbs_png_encode(cairo_surface_t *image);

// Aborts if allocation fails, as GLib does. Cairo would return a surface that silently ignores
// drawing.
cairo_surface_t *mbs_image_new(cairo_format_t format, int width, int height);
