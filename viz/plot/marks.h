// Draws the marks of one layer.
#pragma once

#include "plot/canvas.h"
#include "plot/scale.h"

// The region within a panel's axes, and its scales.
typedef struct mbs_plot_area {
    mbs_rect box;
    mbs_scale x, y, colours;
    mbs_colour_map map;
} mbs_plot_area;

void mbs_marks_draw(const mbs_canvas *canvas, const mbs_plot_area *area, const mbs_stored_layer *layer);
