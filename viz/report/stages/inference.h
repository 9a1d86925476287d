// The part of the inference stage's figures that the laboratory uses.
#pragma once

#include "mbsoup/experiment.h"
#include "mbsoup/gaussian.h"
#include "plot/document.h"

// Plots free energy and surprisal against the frame index.
void mbs_plot_energy(mbs_panel *panel, const mbs_energy_series *series, double first_frame);
