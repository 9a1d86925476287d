// Creates the trials, runs them in parallel, and computes the effects.
#include "analysis/lesion/design.h"

#include "core/fail.h"
#include "engine/batch.h"

static mbs_status run_trial(void *context, mbs_batch_task *task, mbs_error *error) {
    const mbs_lesion_design *design = context;
    return mbs_lesion_trial_run(&design->context, &design->trials[task->index], error);
}

static mbs_status run_trials(mbs_lesion_design *design, const mbs_progress *progress, mbs_error *error) {
    const mbs_lesion_input *input = design->context.input;
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_restore(input->soup, input->snapshot, &soup, error));
    const mbs_status status =
        mbs_integrity_create(input->partition, mbs_soup_get_frame(soup), &design->lesions->cluster, error);
    mbs_soup_destroy(soup);
    MBS_TRY(status);

    MBS_TRY(mbs_lesion_design_create_trials(design, error));
    const mbs_batch batch = {.task_count = design->count,
                             .run_task = run_trial,
                             .context = design,
                             .progress = progress,
                             .label = "lesioning"};
    MBS_TRY(mbs_batch_run(&batch, error));
    return mbs_lesion_design_compute_effects(design, error);
}

mbs_status mbs_lesions_run(const mbs_lesion_input *input, const mbs_lesion_config *config, const mbs_progress *progress,
                           mbs_lesions *lesions, mbs_error *error) {
    const mbs_partition *partition = input->partition;
    const mbs_soup_state *snapshot = input->snapshot;
    *lesions = (mbs_lesions){.closure = input->soup->closure};
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_lesion_params, 0}, {}}, config, error));
    if (partition->particle_count != snapshot->particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the partition has %u particles but the snapshot has %u",
                        partition->particle_count, snapshot->particle_count);
    }
    if (config->replicates == 0) {
        return MBS_OK;
    }
    mbs_lesion_design design = {.context = {input, config, lesions}, .lesions = lesions};
    const mbs_status status = run_trials(&design, progress, error);
    mbs_arena_free(&design.scratch);
    lesions->memory = design.results.last;
    if (status != MBS_OK) {
        mbs_lesions_free(lesions);
    }
    return status;
}

void mbs_lesions_free(mbs_lesions *lesions) {
    mbs_integrity_free(&lesions->cluster);
    mbs_arena_free(&(mbs_arena){.last = lesions->memory});
    *lesions = (mbs_lesions){};
}
