#include "lab/raster.h"

#include "plot/png.h"

#include <math.h>

mbs_raster mbs_raster_begin(const mbs_canvas *canvas, mbs_rect rect) {
    cairo_surface_t *image = cairo_get_target(canvas->cr);
    cairo_surface_flush(image);
    double corners[] = {rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
    int edge[4];
    cairo_user_to_device(canvas->cr, &corners[0], &corners[1]);
    cairo_user_to_device(canvas->cr, &corners[2], &corners[3]);
    for (size_t i = 0; i < 4; i++) {
        const int side = i % 2 == 0 ? cairo_image_surface_get_width(image) : cairo_image_surface_get_height(image);
        edge[i] = CLAMP((int)lround(corners[i]), 0, side);
    }
    const int stride = cairo_image_surface_get_stride(image) / 4;
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    return (mbs_raster){pixels + (size_t)edge[1] * (size_t)stride + edge[0], stride, edge[2] - edge[0],
                        edge[3] - edge[1]};
}

uint32_t mbs_pack_pixel(mbs_rgb rgb) {
    return (uint32_t)(lround(255 * rgb.r) << 16 | lround(255 * rgb.g) << 8 | lround(255 * rgb.b));
}

// `alpha` is in [0, 256]. Red and blue are blended in one multiplication.
static inline uint32_t blend(uint32_t background, uint32_t foreground, uint32_t alpha) {
    const uint32_t inverse_alpha = 256 - alpha;
    const uint32_t red_blue = ((foreground & 0xff00ff) * alpha + (background & 0xff00ff) * inverse_alpha) >> 8;
    const uint32_t green = ((foreground & 0xff00) * alpha + (background & 0xff00) * inverse_alpha) >> 8;
    return 0xff000000 | (red_blue & 0xff00ff) | (green & 0xff00);
}

static inline float clamp_float(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low; // NaN gives `low`
}

void mbs_raster_draw_line(const mbs_raster *raster, const float from[2], const float to[2], float width,
                          uint32_t colour, float opacity) {
    // Steps along the major axis, filling a short span on the minor axis.
    const int major = fabsf(to[0] - from[0]) >= fabsf(to[1] - from[1]) ? 0 : 1;
    const int minor = 1 - major;
    const float size[] = {(float)raster->width, (float)raster->height};
    const int step[] = {1, raster->stride};
    const float *low = from[major] < to[major] ? from : to;
    const float *high = low == from ? to : from;
    const float slope = (high[minor] - low[minor]) / (high[major] - low[major]);
    if (!(fabsf(slope) <= 1)) {
        return;
    }
    const float half_span = 0.5F * width * sqrtf(1 + slope * slope);
    const int end = (int)clamp_float(high[major] + 0.5F, 0, size[major]);
    for (int i = (int)clamp_float(low[major] + 0.5F, 0, size[major]); i < end; i++) {
        const float centre = low[minor] + slope * ((float)i + 0.5F - low[major]);
        const float first = clamp_float(centre - half_span, 0, size[minor]);
        const float last = clamp_float(centre + half_span, 0, size[minor]);
        for (int j = (int)first; (float)j < last; j++) {
            const float coverage = MIN(last, (float)j + 1) - MAX(first, (float)j);
            uint32_t *pixel = raster->pixels + i * step[major] + j * step[minor];
            *pixel = blend(*pixel, colour, (uint32_t)(256 * opacity * coverage));
        }
    }
}

void mbs_sprite_free(mbs_sprite *sprite) {
    for (size_t i = 0; i < G_N_ELEMENTS(sprite->masks); i++) {
        g_clear_pointer(&sprite->masks[i], cairo_surface_destroy);
    }
}

void mbs_sprite_set(mbs_sprite *sprite, mbs_shape shape, bool hollow, double radius) {
    radius = round(4 * radius) / 4;
    if (shape != sprite->shape || hollow != sprite->hollow || radius != sprite->radius) {
        mbs_sprite_free(sprite);
        const double extent = radius * (shape == MBS_SHAPE_CIRCLE ? 1 : 1.6);
        *sprite = (mbs_sprite){shape, hollow, radius, (int)ceil(2 * extent) + 1};
    }
}

static cairo_surface_t *draw_mask(const mbs_sprite *sprite, int phase_x, int phase_y) {
    cairo_surface_t *mask = mbs_image_new(CAIRO_FORMAT_A8, sprite->side, sprite->side);
    cairo_t *cr = cairo_create(mask);
    const double centre = (sprite->side - 1) / 2.0;
    const double line_width = sprite->hollow ? fmax(0.3 * sprite->radius, 0.6) : 0;
    mbs_append_shape_path(cr, sprite->shape, centre + (phase_x + 0.5) / MBS_SPRITE_PHASES,
                          centre + (phase_y + 0.5) / MBS_SPRITE_PHASES, sprite->radius - line_width / 2);
    cairo_set_line_width(cr, line_width);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    (sprite->hollow ? cairo_stroke : cairo_fill)(cr);
    cairo_destroy(cr);
    cairo_surface_flush(mask);
    return mask;
}

void mbs_raster_draw_sprite(const mbs_raster *raster, mbs_sprite *sprite, const float centre[2], uint32_t colour) {
    // The mask's corner, offset by `side` so that it is positive whenever the mask is visible.
    const int side = sprite->side;
    const float x = centre[0] + 0.5F * (float)(side + 1);
    const float y = centre[1] + 0.5F * (float)(side + 1);
    if (!(x > 0 && y > 0 && x < (float)(raster->width + side) && y < (float)(raster->height + side))) {
        return;
    }
    const int phase_x = (int)(x * MBS_SPRITE_PHASES) % MBS_SPRITE_PHASES;
    const int phase_y = (int)(y * MBS_SPRITE_PHASES) % MBS_SPRITE_PHASES;
    cairo_surface_t **mask = &sprite->masks[phase_y * MBS_SPRITE_PHASES + phase_x];
    if (*mask == nullptr) {
        *mask = draw_mask(sprite, phase_x, phase_y);
    }
    const uint8_t *coverage = cairo_image_surface_get_data(*mask);
    const int coverage_stride = (side + 3) / 4 * 4;
    const int left = (int)x - side;
    const int top = (int)y - side;
    const int columns = MIN(side, raster->width - left);
    const int rows = MIN(side, raster->height - top);
    for (int row = MAX(-top, 0); row < rows; row++) {
        uint32_t *row_pixels = raster->pixels + (top + row) * raster->stride;
        for (int column = MAX(-left, 0); column < columns; column++) {
            const uint32_t alpha = coverage[row * coverage_stride + column];
            row_pixels[left + column] = blend(row_pixels[left + column], colour, alpha + (alpha >> 7));
        }
    }
}
