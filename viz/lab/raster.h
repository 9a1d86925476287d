// Antialiased markers and lines, blended directly into the pixel buffer. Cairo is too slow for tens
// of thousands of them per image.
#pragma once

#include "plot/canvas.h"

#include <stdint.h>

// A rectangular region of a canvas. Positions are in pixels from its top left corner.
typedef struct mbs_raster {
    uint32_t *pixels;
    int stride, width, height;
} mbs_raster;

// Call cairo_surface_mark_dirty on the target before drawing with cairo again.
mbs_raster mbs_raster_begin(const mbs_canvas *canvas, mbs_rect rect);

uint32_t mbs_pack_pixel(mbs_rgb rgb);

void mbs_raster_draw_line(const mbs_raster *raster, const float from[2], const float to[2], float width,
                          uint32_t colour, float opacity);

// Number of subpixel offsets per axis at which a marker is prerendered.
constexpr int MBS_SPRITE_PHASES = 4;

// A marker of one shape and size. Zero-initialise before use.
typedef struct mbs_sprite {
    mbs_shape shape;
    bool hollow;
    double radius;
    int side;
    cairo_surface_t *masks[MBS_SPRITE_PHASES * MBS_SPRITE_PHASES]; // created lazily
} mbs_sprite;

// Discards the cached masks only if a parameter has changed.
void mbs_sprite_set(mbs_sprite *sprite, mbs_shape shape, bool hollow, double radius);

void mbs_sprite_free(mbs_sprite *sprite);

void mbs_raster_draw_sprite(const mbs_raster *raster, mbs_sprite *sprite, const float centre[2], uint32_t colour);
