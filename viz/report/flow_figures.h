// Figures of the Helmholtz decomposition of a flow at steady state.
#pragma once

#include "numerics/steady_flow.h"
#include "plot/figure.h"

// Adds a panel with a heat map of the steady-state density.
mbs_panel *mbs_add_density_panel(mbs_figure *figure, const char *title, const mbs_flow_config *config);

// Two vector fields over the density: the gradient and the solenoidal component of the flow.
mbs_figure *mbs_create_flow_components_figure(const mbs_flow_config *config);
