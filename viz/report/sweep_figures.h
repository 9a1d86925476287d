// A sweep's figures, selected by its axes.
#pragma once

#include "plot/document.h"
#include "sweep/summary.h"

// Adds a section of histograms, interval plots, curves or phase diagrams.
void mbs_sweep_add_figures(mbs_report *report, const mbs_sweep_summary *summary);
