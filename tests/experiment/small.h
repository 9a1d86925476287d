// Experiments for tests, from lists of KEY=VALUE.
#pragma once

#include "mbsoup/experiment.h"

// A soup that takes a few milliseconds to partition and lesion.
#define SMALL                                                                                                          \
    "soup.particles=64", "time.frames=128", "blanket.window=32", "blanket.internal=4", "lesion.frames=16",             \
        "experiment.stages=lesion"

#define make_test_setup(...) parse_test_setup((const char *const[]){__VA_ARGS__, nullptr})
#define run_experiment(seed, ...) run_test_setup(make_test_setup(__VA_ARGS__), seed)

mbs_setup parse_test_setup(const char *const *settings);

mbs_experiment *run_test_setup(mbs_setup setup, uint64_t seed);
