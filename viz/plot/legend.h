// Legends. They occupy a strip above the axes, so they never cover data.
#pragma once

#include "plot/canvas.h"

// Wraps the labels of `count` panels, starting at panel `first`, into rows within `bounds`, and
// returns the rectangle that they occupy. Only measures unless `draw` is true.
mbs_rect mbs_layout_legend(const mbs_canvas *canvas, const mbs_figure *figure, size_t first, size_t count,
                           mbs_rect bounds, bool draw);
