// The targets for setups, sweeps and agents' models.
#include "agents/result.h"
#include "core/fail.h"
#include "fuzz/targets.h"
#include "io/ini_file.h"
#include "mbsoup/agent.h"
#include "mbsoup/setup_file.h"
#include "model/jacobian.h"
#include "sweep/sweep_file.h"

mbs_status fuzz_setup(const char *path, mbs_error *error) {
    mbs_setup setup;
    mbs_setup loaded;
    MBS_TRY(mbs_setup_load(path, &setup, error));
    g_assert_true(mbs_setup_save("saved.ini", &setup, error) == MBS_OK);
    g_assert_true(mbs_setup_load("saved.ini", &loaded, error) == MBS_OK);
    g_autofree char *before = mbs_ini_format(mbs_setup_params, &setup);
    g_autofree char *after = mbs_ini_format(mbs_setup_params, &loaded);
    g_assert_cmpstr(before, ==, after);
    MBS_TRY(mbs_setup_check(&setup, error));
    if ((int64_t)setup.soup.particles * setup.soup.substeps > 8192) {
        return MBS_OK;
    }
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_create(&setup.soup, 1, &soup, error));
    const mbs_status status = mbs_soup_run(soup, 2, nullptr, nullptr, error);
    mbs_soup_destroy(soup);
    return status;
}

static mbs_status differentiate_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const mbs_soup_config *config = context;
    mbs_soup_jacobian *jacobian = nullptr;
    if (mbs_soup_jacobian_create(config, &jacobian, error) == MBS_OK) {
        g_autofree double *blocks = g_new0(double, 2 * MBS_VARIABLE_COUNT * MBS_VARIABLE_COUNT);
        mbs_soup_jacobian_add(jacobian, (const float[2 * MBS_MAX_CONSTANTS]){}, frame, 0, &(uint32_t){1}, 1, blocks,
                              blocks + MBS_VARIABLE_COUNT * MBS_VARIABLE_COUNT);
        mbs_soup_jacobian_destroy(jacobian);
    }
    return MBS_OK;
}

// The file is the text of a [model] section. Its length selects the dimensions and the boundary.
mbs_status fuzz_equations(const char *path, mbs_error *error) {
    g_autofree char *text = nullptr;
    gsize length = 0;
    g_assert_true(g_file_get_contents(path, &text, &length, nullptr));
    mbs_soup_config config = mbs_soup_get_default_config();
    config.particles = 20;
    config.substeps = 3;
    config.spread = 1;
    config.dimensions = 2 + (int32_t)(length % 2);
    config.boundary = length % 4 < 2 ? MBS_BOUNDARY_WELL : MBS_BOUNDARY_PERIODIC;
    MBS_TRY(mbs_soup_config_set_model(&config, text, error));
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_create(&config, 1, &soup, error));
    const mbs_status status = mbs_soup_run(soup, 1, differentiate_frame, &config, error);
    mbs_soup_destroy(soup);
    return status;
}

mbs_status fuzz_sweep(const char *path, mbs_error *error) {
    g_autoptr(mbs_sweep_plan) plan = mbs_sweep_plan_create();
    g_autoptr(json_t) overrides = json_object();
    MBS_TRY(mbs_sweep_plan_load(plan, path, overrides, error));
    g_assert_cmpuint(plan->row_count, >, 0);
    g_assert_cmpuint(plan->row_count, <=, MBS_SWEEP_MAX_ROWS);
    g_assert_cmpuint(plan->row_count, ==, plan->seed_count * plan->condition_count);
    g_assert_cmpuint(mbs_sweep_plan_get_seed(plan, plan->seed_count - 1), <=, INT64_MAX);
    g_free(mbs_sweep_plan_format_command(plan, plan->condition_count - 1));
    g_free(mbs_sweep_plan_format_condition(plan, plan->condition_count - 1, 0));
    g_free(mbs_sweep_hash_plan(plan->json));
    json_decref(mbs_sweep_plan_get_settings(plan, plan->condition_count - 1));
    return MBS_OK;
}

mbs_status fuzz_model(const char *path, mbs_error *error) {
    mbs_agent_setup setup;
    mbs_agent_task *task = nullptr;
    mbs_agent *agent = nullptr;
    MBS_TRY(mbs_agent_setup_load(path, &setup, &task, error));
    mbs_status status = mbs_agent_create(&setup, &agent, error);
    for (int step = 0; step < 4 && status == MBS_OK && !agent->finished; step++) {
        status = mbs_agent_step(agent, error);
    }
    if (status == MBS_OK) {
        json_decref(mbs_agent_build_json(agent, "input", true));
    }
    mbs_agent_destroy(agent);
    mbs_agent_task_free(task);
    return status;
}
