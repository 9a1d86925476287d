// The part of the tracking stage's figures that the laboratory uses.
#pragma once

#include "analysis/tracking/tracking.h"
#include "mbsoup/experiment.h"
#include "plot/document.h"

// Adds a role chart against time, with a line at the onset of each cluster.
mbs_panel *mbs_add_tracking_panel(mbs_figure *figure, const char *title, const mbs_tracking *tracking,
                                  const char *const *names);
