#include "experiment/small.h"

#include "support/support.h"

mbs_setup parse_test_setup(const char *const *settings) {
    mbs_error error;
    mbs_setup setup = mbs_setup_get_default();
    for (; *settings != nullptr; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        assert_ok(mbs_params_set(mbs_setup_params, &setup, parts[0], parts[1], &error));
    }
    return setup;
}

mbs_experiment *run_test_setup(mbs_setup setup, uint64_t seed) {
    mbs_error error;
    mbs_experiment *experiment = nullptr;
    assert_ok(mbs_experiment_create(&setup, seed, &experiment, &error));
    assert_ok(mbs_experiment_run(experiment, nullptr, &error));
    return experiment;
}
