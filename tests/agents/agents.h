// Agents for tests.
#pragma once

#include "mbsoup/agent.h"
#include "support/support.h"

// create_agent("tmaze", 1, "tmaze.trials=4"): a name, a seed, and any settings.
#define create_agent(name, ...) create_configured_agent(name, false, __VA_ARGS__, nullptr)
#define create_live_agent(name, ...) create_configured_agent(name, true, __VA_ARGS__, nullptr)
#define run_agent(...) finish_agent(create_agent(__VA_ARGS__))

mbs_agent *create_configured_agent(const char *name, bool live, int seed, ...);
mbs_agent *finish_agent(mbs_agent *agent);
void step_agent(mbs_agent *agent, int steps);

// Compares an array with the numbers that follow the tolerance.
#define assert_near(values, tolerance, ...)                                                                            \
    assert_all_near(#values, (values), (const double[]){__VA_ARGS__},                                                  \
                    sizeof((const double[]){__VA_ARGS__}) / sizeof(double), (tolerance))

void assert_all_near(const char *name, const double *values, const double *expected, size_t count, double tolerance);

// Returns a series' row at a 1-based step; 0 is the last, and -1 the one before.
const double *get_step_row(const mbs_agent *agent, const char *name, int64_t step);
