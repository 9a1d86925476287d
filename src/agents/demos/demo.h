// The interface that a demonstration implements, and the calls with which it records.
#pragma once

#include "core/arena.h"
#include "core/fail.h"
#include "core/list.h"
#include "mbsoup/agent.h"
#include "numerics/vectors.h"

typedef struct mbs_agent_work {
    mbs_arena arena; // holds the agent, this struct and `state`
    void *state;
    mbs_filter *filter;                     // of a continuous demonstration; destroyed with the agent
    mbs_list buffers[MBS_AGENT_MAX_SERIES]; // storage of each series
    bool failed;                            // an allocation failed
    // Set by mbs_agent_load, and freed with the agent.
    mbs_agent_task *owned_task;
    char *name;
} mbs_agent_work;

// Each callback receives the demonstration's state, initially `state_size` zero bytes.
typedef struct mbs_agent_ops {
    size_t state_size;
    mbs_status (*init)(mbs_agent *agent, void *state, mbs_error *error);
    void (*destroy)(void *state); // optional; also called after a failed init
    // `agent->steps` already includes this step. Sets the agent's progress.
    mbs_status (*step)(mbs_agent *agent, void *state, mbs_error *error);
    void (*finalize)(mbs_agent *agent, void *state);
    // Optional. `refresh` runs after init, every step and every change of settings.
    mbs_status (*refresh)(mbs_agent *agent, void *state, mbs_error *error);
    void (*touch)(mbs_agent *agent, void *state, double x, double y, bool is_drag);
    bool finishes_when_live;
} mbs_agent_ops;

#define MBS_AGENT_PARAM(type, field) MBS_PARAM_FIELD(type, mbs_agent_config, field)

extern const char *const mbs_switch_names[];
extern const char *const mbs_scheme_names[];

extern const mbs_param mbs_vision_params[], mbs_proprioception_params[], mbs_reaching_params[], mbs_writing_params[],
    mbs_observing_params[], mbs_saccades_params[], mbs_duet_params[], mbs_weather_params[], mbs_tmaze_params[],
    mbs_maze_params[], mbs_model_params[];

extern const mbs_agent_kind mbs_reaching_agent, mbs_writing_agent, mbs_observing_agent, mbs_saccades_agent,
    mbs_duet_agent, mbs_weather_agent, mbs_tmaze_agent, mbs_maze_agent;

// Appends a row. `name` must be static. An allocation failure is reported after the step.
void mbs_agent_append_row(mbs_agent *agent, const char *name, size_t width, const double *row);

void mbs_agent_append_value(mbs_agent *agent, const char *name, double value);

// Replaces every row.
void mbs_agent_set_series(mbs_agent *agent, const char *name, size_t rows, size_t width, const double *values);

// Like mbs_agent_set_series, for a series that is excluded from the result.
void mbs_agent_set_display_series(mbs_agent *agent, const char *name, size_t rows, size_t width, const double *values);

// Returns `value`.
double mbs_agent_add_measure(mbs_agent *agent, const char *name, double value);

[[gnu::format(printf, 2, 3)]] void mbs_agent_set_headline(mbs_agent *agent, const char *format, ...);

[[gnu::format(printf, 2, 3)]] void mbs_agent_append_detail(mbs_agent *agent, const char *format, ...);

// Returns the sum of every value in a series.
double mbs_agent_sum_series(const mbs_agent *agent, const char *name);

// Returns Pearson's r between two strided columns; NaN for fewer than three rows.
double mbs_agent_correlate(const double *a, const double *b, size_t stride, size_t rows);
