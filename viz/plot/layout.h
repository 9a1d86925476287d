// Figure layout: the rectangles of panels, axes, legends and titles.
#pragma once

#include "plot/marks.h"

constexpr double MBS_TICK_LENGTH = 4;
constexpr double MBS_TICK_GAP = 7; // between an axis and its tick labels
constexpr double MBS_TITLE_HEIGHT = 20;
constexpr double MBS_LABEL_HEIGHT = 18;
constexpr double MBS_COLOUR_BAR_GAP = 10;
constexpr double MBS_COLOUR_BAR_WIDTH = 10;

// The rotation of category labels that would otherwise overlap, in radians.
constexpr double MBS_TICK_LABEL_ANGLE = 0.6;

extern const mbs_font mbs_title_font;

typedef struct mbs_panel_layout {
    mbs_rect cell; // the panel's grid cell
    mbs_plot_area area;
    mbs_font tick_font;
    mbs_ticks x_ticks, y_ticks, colour_ticks;
    double x_depth, y_depth,
        colour_depth; // size of the ticks and their labels, perpendicular to the axis
    bool rotate_x_labels;
    mbs_rect header; // the title, and the legend below it
} mbs_panel_layout;

typedef struct mbs_layout {
    mbs_rect legend;          // the shared legend
    mbs_panel_layout *panels; // the caller frees it with g_free
} mbs_layout;

mbs_layout mbs_layout_compute(const mbs_canvas *canvas, const mbs_figure *figure);
