#include "agents/agents.h"

#include <stdarg.h>

mbs_agent *create_configured_agent(const char *name, bool live, int seed, ...) {
    mbs_error error;
    mbs_agent_setup setup = {mbs_agent_kind_find(name), mbs_agent_default_config(), seed, nullptr, live};
    va_list settings;
    va_start(settings, seed);
    for (const char *setting; (setting = va_arg(settings, const char *)) != nullptr;) {
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
        assert_ok(mbs_params_set(setup.kind->table, &setup.config, parts[0], parts[1], &error));
    }
    va_end(settings);
    mbs_agent *agent = nullptr;
    assert_ok(mbs_agent_create(&setup, &agent, &error));
    return agent;
}

mbs_agent *finish_agent(mbs_agent *agent) {
    mbs_error error;
    assert_ok(mbs_agent_run(agent, nullptr, &error));
    return agent;
}

void step_agent(mbs_agent *agent, int steps) {
    mbs_error error;
    mbs_status status = MBS_OK;
    for (int i = 0; i < steps && status == MBS_OK; i++) {
        status = mbs_agent_step(agent, &error);
    }
    assert_ok(status);
}

void assert_all_near(const char *name, const double *values, const double *expected, size_t count, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        ck_assert_msg(fabs(values[i] - expected[i]) <= tolerance, "%s[%zu] is %.8g, not %.8g", name, i, values[i],
                      expected[i]);
    }
}

const double *get_step_row(const mbs_agent *agent, const char *name, int64_t step) {
    const double *row = mbs_agent_row(agent, name, step - 1);
    ck_assert_msg(row != nullptr, "no %s at step %d", name, (int)step);
    return row;
}
