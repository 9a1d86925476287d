// The descriptor of the stage `simulate`.
#include "analysis/stage.h"
#include "analysis/common/averages.h"
#include "analysis/simulate/simulation.h"

static json_t *to_json(const mbs_experiment *experiment) {
    const mbs_motion *motion = experiment->stage[MBS_STAGE_SIMULATE].result;
    json_t *object = json_object();
    mbs_json_set_number(object, "speed", motion->speed);
    mbs_json_set_number(object, "radius", motion->radius);
    mbs_json_set_number(object, "contacts", motion->contacts);
    return object;
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    size_t count = 0;
    while (mbs_soup_state_get_array(&experiment->state, count, &arrays[count])) {
        count++;
    }
    return count;
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)setup->blanket.window;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    const mbs_simulation_hooks hooks = {
        .progress = context->progress, .context = context->hooks->context, .on_frame = context->hooks->on_frame};
    MBS_TRY(mbs_simulation_run(&setup->soup, &experiment->state, experiment->history, &hooks, error));
    return mbs_motion_measure(experiment->history, (size_t)setup->blanket.window, result, error);
}

const mbs_stage_descriptor mbs_simulate_stage = {
    .name = "simulate",
    .json_key = "soup",
    .flags = MBS_STAGE_DEFAULT | MBS_STAGE_NEEDS_SOUP,
    .result_size = sizeof(mbs_motion),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = to_json,
    .list_arrays = list_arrays,
};
