#include "plot/theme.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

// Indexed by colour and theme.
static const uint32_t palette[MBS_COLOUR_COUNT][2] = {
    [MBS_COLOUR_FOREGROUND] = {0x1c2430, 0xe8ecf2}, [MBS_COLOUR_MUTED] = {0x5f6b7a, 0x9aa6b6},
    [MBS_COLOUR_FAINT] = {0xc3cad4, 0x414b5a},      [MBS_COLOUR_GRID] = {0xeceff3, 0x232a35},
    [MBS_COLOUR_BACKGROUND] = {0xffffff, 0x12161d}, [MBS_COLOUR_BLUE] = {0x0068b0, 0x3f9bf0},
    [MBS_COLOUR_RED] = {0xc8401a, 0xf0603c},        [MBS_COLOUR_GREEN] = {0x009e73, 0x2cc69b},
    [MBS_COLOUR_AMBER] = {0xbf8500, 0xffc83d},      [MBS_COLOUR_PURPLE] = {0xb8609a, 0xe08fc2},
    [MBS_COLOUR_SKY] = {0x56b4e9, 0x9fd8f7},        [MBS_COLOUR_YELLOW] = {0xf0d830, 0xf7ee8a},
    [MBS_COLOUR_SLATE] = {0x9ba5b1, 0x737f8e},
};

// Samples of viridis, by van der Walt and Smith (CC0).
static const uint32_t viridis[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                   0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};

static mbs_rgb unpack_rgb(uint32_t hex) {
    return (mbs_rgb){(hex >> 16) / 255.0, (hex >> 8 & 255) / 255.0, (hex & 255) / 255.0};
}

static mbs_rgb interpolate_rgb(mbs_rgb from, mbs_rgb to, double weight) {
    return (mbs_rgb){from.r + weight * (to.r - from.r), from.g + weight * (to.g - from.g),
                     from.b + weight * (to.b - from.b)};
}

mbs_rgb mbs_theme_get_rgb(mbs_theme theme, mbs_colour colour) {
    return unpack_rgb(palette[colour][theme]);
}

static mbs_rgb sample_viridis(mbs_theme theme, double fraction) {
    // Skips the darkest samples, which are invisible on a dark background.
    const double start = theme == MBS_THEME_DARK ? 1.5 : 0;
    const size_t last = G_N_ELEMENTS(viridis) - 1;
    const double position = start + fraction * ((double)last - start);
    const size_t lower_index = MIN((size_t)position, last - 1);
    return interpolate_rgb(unpack_rgb(viridis[lower_index]), unpack_rgb(viridis[lower_index + 1]),
                           position - (double)lower_index);
}

mbs_rgb mbs_theme_sample_map(mbs_theme theme, mbs_colour_map map, mbs_colour colour, double fraction) {
    const double clamped = fmin(fmax(fraction, 0), 1);
    const mbs_rgb neutral = mbs_theme_get_rgb(theme, MBS_COLOUR_GRID);
    switch (map) {
    case MBS_MAP_SEQUENTIAL:
        return sample_viridis(theme, clamped);
    case MBS_MAP_DIVERGING:
        return interpolate_rgb(neutral, mbs_theme_get_rgb(theme, clamped < 0.5 ? MBS_COLOUR_BLUE : MBS_COLOUR_RED),
                               fabs(2 * clamped - 1));
    case MBS_MAP_SHADE:
        return interpolate_rgb(mbs_theme_get_rgb(theme, MBS_COLOUR_BACKGROUND), mbs_theme_get_rgb(theme, colour),
                               clamped);
    case MBS_MAP_GREY:
        return (mbs_rgb){clamped, clamped, clamped};
    case MBS_MAP_PALETTE:
        break;
    }
    return mbs_theme_get_rgb(theme, colour);
}

void mbs_theme_set_source(cairo_t *cr, mbs_theme theme, mbs_colour colour, double opacity) {
    const mbs_rgb rgb = mbs_theme_get_rgb(theme, colour);
    cairo_set_source_rgba(cr, rgb.r, rgb.g, rgb.b, opacity);
}

mbs_colour mbs_get_series_colour(size_t index) {
    static const mbs_colour order[] = {MBS_COLOUR_BLUE,   MBS_COLOUR_RED, MBS_COLOUR_GREEN,      MBS_COLOUR_AMBER,
                                       MBS_COLOUR_PURPLE, MBS_COLOUR_SKY, MBS_COLOUR_FOREGROUND, MBS_COLOUR_SLATE};
    return order[index % G_N_ELEMENTS(order)];
}

void mbs_append_shape_path(cairo_t *cr, mbs_shape shape, double x, double y, double radius) {
    // Vertices start at `rotation` turns and alternate between the `outer` and `inner` radius.
    static const struct {
        int vertex_count;
        double rotation, outer, inner;
    } outlines[] = {
        [MBS_SHAPE_SQUARE] = {4, 0.125, 1.25, 1.25}, [MBS_SHAPE_TRIANGLE] = {3, 0, 1.45, 1.45},
        [MBS_SHAPE_DIAMOND] = {4, 0, 1.4, 1.15},     [MBS_SHAPE_CROSS] = {8, 0.125, 1.6, 0.45},
        [MBS_SHAPE_STAR] = {10, 0, 1.6, 0.68},
    };
    cairo_new_sub_path(cr);
    if (shape == MBS_SHAPE_CIRCLE) {
        cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    }
    for (int i = 0; i < outlines[shape].vertex_count; i++) {
        const double angle = 2 * G_PI * (outlines[shape].rotation + i / (double)outlines[shape].vertex_count);
        const double distance = radius * (i % 2 == 0 ? outlines[shape].outer : outlines[shape].inner);
        cairo_line_to(cr, x + distance * sin(angle), y - distance * cos(angle));
    }
    cairo_close_path(cr);
}
