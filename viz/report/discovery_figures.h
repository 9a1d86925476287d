// Figures of discovered blankets. `names` may be nullptr for indices.
#pragma once

#include "analysis/discovery/discovery.h"
#include "plot/figure.h"

// A variable's name on one line, abbreviated if it is long. Free with g_free.
char *mbs_format_variable_name(const char *const *names, uint32_t variable);

// The graph, laid out by role.
mbs_figure *mbs_create_influence_figure(const mbs_discovery *discovery, const char *const *names);

// The edges' standardised drift coefficients, as a matrix sorted by role.
mbs_figure *mbs_create_drift_figure(const mbs_discovery *discovery, const char *const *names);

// A histogram of the finite `null_values`, with a line at `observed`.
mbs_figure *mbs_create_null_figure(const double *null_values, size_t count, double observed, const char *axis_label,
                                   const char *null_label);
