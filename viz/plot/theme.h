// Colours, colour maps and marker shapes, shared by saved figures and the window.
#pragma once

#include <cairo.h>
#include <stddef.h>

typedef enum mbs_theme {
    MBS_THEME_LIGHT, // for print and projectors
    MBS_THEME_DARK,
} mbs_theme;

// A palette entry; the theme determines its RGB value.
typedef enum mbs_colour {
    MBS_COLOUR_FOREGROUND, // text, and data by default
    MBS_COLOUR_MUTED,      // axes and reference data
    MBS_COLOUR_FAINT,      // background elements
    MBS_COLOUR_GRID,
    MBS_COLOUR_BACKGROUND,
    // Based on the colour-blind-safe palette of Okabe and Ito.
    MBS_COLOUR_BLUE,
    MBS_COLOUR_RED,
    MBS_COLOUR_GREEN,
    MBS_COLOUR_AMBER,
    MBS_COLOUR_PURPLE,
    MBS_COLOUR_SKY,
    MBS_COLOUR_YELLOW,
    MBS_COLOUR_SLATE,
    MBS_COLOUR_COUNT,

    MBS_COLOUR_INTERNAL = MBS_COLOUR_BLUE,
    MBS_COLOUR_SENSORY = MBS_COLOUR_AMBER,
    MBS_COLOUR_ACTIVE = MBS_COLOUR_RED,
    MBS_COLOUR_EXTERNAL = MBS_COLOUR_SLATE,
    MBS_COLOUR_LIGHT = MBS_COLOUR_YELLOW,
} mbs_colour;

// The number of distinct hues, which are consecutive from MBS_COLOUR_BLUE.
constexpr int MBS_HUE_COUNT = 7;

typedef enum mbs_colour_map {
    MBS_MAP_SEQUENTIAL, // viridis
    MBS_MAP_DIVERGING,  // blue to red; an automatic range is centred on zero
    MBS_MAP_SHADE,      // from the background to the layer's colour
    MBS_MAP_GREY,       // black to white in either theme, for images
    MBS_MAP_PALETTE,    // the value is an mbs_colour; no colour bar
} mbs_colour_map;

typedef enum mbs_shape {
    MBS_SHAPE_CIRCLE,
    MBS_SHAPE_SQUARE,
    MBS_SHAPE_TRIANGLE,
    MBS_SHAPE_DIAMOND,
    MBS_SHAPE_CROSS,
    MBS_SHAPE_STAR,

    MBS_SHAPE_INTERNAL = MBS_SHAPE_SQUARE,
    MBS_SHAPE_SENSORY = MBS_SHAPE_TRIANGLE,
    MBS_SHAPE_ACTIVE = MBS_SHAPE_DIAMOND,
    MBS_SHAPE_EXTERNAL = MBS_SHAPE_CIRCLE,
} mbs_shape;

typedef struct mbs_rgb {
    double r, g, b;
} mbs_rgb;

mbs_rgb mbs_theme_get_rgb(mbs_theme theme, mbs_colour colour);

// Samples `map` at `fraction`, clamped to [0, 1]. `colour` is the upper end of MBS_MAP_SHADE.
mbs_rgb mbs_theme_sample_map(mbs_theme theme, mbs_colour_map map, mbs_colour colour, double fraction);

// Sets cairo's source to a palette colour.
void mbs_theme_set_source(cairo_t *cr, mbs_theme theme, mbs_colour colour, double opacity);

// The colour of series `index`, from a cycle of eight.
mbs_colour mbs_get_series_colour(size_t index);

// Appends a marker's outline to the path. Its area is about that of a circle of `radius`.
void mbs_append_shape_path(cairo_t *cr, mbs_shape shape, double x, double y, double radius);
