// A figure with every kind of mark and axis.
#pragma once

#include "plot/figure.h"

mbs_figure *create_gallery_figure(void);
