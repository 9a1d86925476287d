// Each agent's charts and text, shared by the report and the window.
#pragma once

#include "mbsoup/agent.h"
#include "plot/figure.h"

// The input of a chart. The agent must have taken at least one step.
typedef struct mbs_agent_view {
    const mbs_agent *agent;
    double blend;      // interpolation weight from the previous step (0) to the last (1)
    size_t span;       // visible steps of a time series; 0 for all
    const char *title; // nullptr in a report, where the caption has the title
} mbs_agent_view;

typedef struct mbs_agent_chart {
    const char *name, *title, *caption;
    void (*plot)(mbs_figure *figure, const mbs_agent_view *view);
    mbs_figure_spec spec;
} mbs_agent_chart;

// The window shows the first charts: the world, one below it, and three beside it.
constexpr int MBS_WINDOW_CHART_COUNT = 5;

// The Markov blanket partition: external, sensory, internal and active states.
constexpr int MBS_AGENT_ROLE_COUNT = 4;

typedef struct mbs_agent_role_style {
    const char *name;
    mbs_colour colour;
    mbs_shape shape;
} mbs_agent_role_style;

extern const mbs_agent_role_style mbs_agent_role_styles[MBS_AGENT_ROLE_COUNT];

typedef struct mbs_agent_view_descriptor {
    const char *name; // of its kind
    const char *description;
    const char *role_descriptions[MBS_AGENT_ROLE_COUNT]; // the states in each role
    const mbs_agent_chart *const *charts;                // nullptr-terminated
    const char *hint;                                    // something to try in the window
    int frames_per_step;                                 // window frames per step
    size_t span;                                         // visible steps of a time series in the window
} mbs_agent_view_descriptor;

const mbs_agent_view_descriptor *mbs_agent_get_view_descriptor(const mbs_agent_kind *kind);

mbs_figure *mbs_agent_create_figure(const mbs_agent_chart *chart, const mbs_agent_view *view);

// Writes report.html and the figures of a finished run.
mbs_status mbs_agent_report_write(const mbs_agent *agent, const char *name, const char *directory, mbs_error *error);
