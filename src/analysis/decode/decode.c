// Selects and runs the analyses of a decoding.
#include "analysis/decode/decode.h"

#include "analysis/decode/lag_selection.h"
#include "analysis/decode/null_simulation.h"
#include "analysis/decode/null_tests.h"
#include "analysis/decode/profiles.h"
#include "analysis/decode/published.h"
#include "analysis/decode/score.h"
#include "core/fail.h"
#include "core/random.h"

// The input is either two series or two systems.
typedef struct decode_job {
    const mbs_decode_config *config;
    mbs_series series[2]; // borrowed, or extracted from `inputs` for the current task and owned
    mbs_decode_input inputs[2];
    const mbs_simulation_spec *spec;
    size_t frames;
    mbs_decode_task tasks[1 + MBS_PROBE_COUNT];
} decode_job;

static bool has_plain_series(const decode_job *job) {
    return job->inputs[MBS_SOURCE].history == nullptr;
}

// Fills `series` with the source and target that `config` selects.
static mbs_status extract_series(decode_job *job, const mbs_decode_config *config, mbs_error *error) {
    for (mbs_decode_side side = MBS_SOURCE; side <= MBS_TARGET && !has_plain_series(job); side++) {
        mbs_series_free(&job->series[side]);
        MBS_TRY(mbs_decode_extract_series(job->inputs[side], config, side, &job->series[side], error));
    }
    return MBS_OK;
}

static mbs_status fit_task(decode_job *job, mbs_decode_task *task, mbs_error *error) {
    MBS_TRY(extract_series(job, &task->config, error));
    MBS_TRY(mbs_select_lags(&job->series[MBS_SOURCE], &job->series[MBS_TARGET], &task->plan, error));
    return mbs_regression_fit(&job->series[MBS_SOURCE], &job->series[MBS_TARGET], &task->plan, nullptr,
                              &task->regression, error);
}

static bool uses_soups(const decode_job *job) {
    return job->config->null == MBS_NULL_SOUPS && job->spec != nullptr && job->frames >= MBS_HELDOUT_MIN_FRAMES;
}

static mbs_status run_task(decode_job *job, mbs_decode_task *task, mbs_error *error) {
    MBS_TRY(fit_task(job, task, error));
    const mbs_series *target = &job->series[MBS_TARGET];
    MBS_TRY(mbs_regression_fill_result(&task->regression, target->first_frame, &task->result, error));
    if (task->result.outcome != MBS_DECODE_UNTESTED || job->config->null == MBS_NULL_NONE || uses_soups(job)) {
        return MBS_OK;
    }
    return mbs_test_by_shifts(&job->series[MBS_SOURCE], target, &task->plan, &task->result, error);
}

static mbs_status compute_profiles(decode_job *job, mbs_decoding *decoding, mbs_error *error) {
    const mbs_decode_task *main_task = &job->tasks[0];
    if (job->config->lead) {
        MBS_TRY(extract_series(job, job->config, error));
        // The profile covers the full range, whichever lags were selected.
        const mbs_decode_plan plan = mbs_decode_make_task(job->config, job->frames, has_plain_series(job)).plan;
        MBS_TRY(mbs_profile_lags(&job->series[MBS_SOURCE], &job->series[MBS_TARGET], &plan, decoding, error));
    }
    if (has_plain_series(job)) {
        return MBS_OK;
    }
    if (job->config->controls) {
        MBS_TRY(mbs_profile_added_value(job->inputs[MBS_TARGET], main_task, &decoding->added_value, error));
    }
    return mbs_profile_distances(job->inputs[MBS_TARGET], job->frames, decoding, error);
}

static mbs_status run_heldout(decode_job *job, mbs_decoding *decoding, mbs_error *error) {
    mbs_decode_task *tasks = job->tasks;
    tasks[0] = mbs_decode_make_task(job->config, job->frames, has_plain_series(job));
    MBS_TRY(run_task(job, &tasks[0], error));
    for (mbs_probe_kind kind = 0; (int)kind < MBS_PROBE_COUNT; kind++) {
        mbs_decode_task *probe = &tasks[1 + kind];
        if (mbs_decode_init_probe_task(job->config, job->frames, has_plain_series(job), kind, probe)) {
            MBS_TRY(run_task(job, probe, error));
            mbs_series_free(&probe->result.truth);
            mbs_series_free(&probe->result.predicted);
        }
    }
    if (uses_soups(job)) {
        mbs_series_free(&job->series[MBS_TARGET]); // the largest array, which the null does not read
        MBS_TRY(mbs_test_by_soups(job->spec, job->inputs[MBS_TARGET].history, tasks, 1 + MBS_PROBE_COUNT, error));
    }
    for (size_t kind = 0; kind < MBS_PROBE_COUNT; kind++) {
        const mbs_heldout *result = &tasks[1 + kind].result;
        if (result->outcome != MBS_DECODE_SKIPPED) {
            decoding->probes[kind] = (mbs_probe){result->outcome, result->score, result->p, result->excess};
        }
    }
    decoding->heldout = tasks[0].result;
    tasks[0].result = (mbs_heldout){};
    return decoding->heldout.signals != nullptr ? compute_profiles(job, decoding, error) : MBS_OK;
}

static mbs_status run_published(decode_job *job, mbs_decoding *decoding, mbs_error *error) {
    mbs_decode_config config = *job->config;
    config.frames = MBS_PUBLISHED_FRAMES;
    MBS_TRY(extract_series(job, &config, error));
    const mbs_series *source = &job->series[MBS_SOURCE];
    const mbs_series *target = &job->series[MBS_TARGET];
    MBS_TRY(mbs_published_run(source, target, MBS_VARIANT_SPM, &decoding->published, error));
    if (!config.variants) {
        return MBS_OK;
    }
    MBS_TRY(mbs_published_score_heldout(source, target, MBS_VARIANT_SPM, &decoding->published, error));
    MBS_TRY(mbs_published_run(source, target, MBS_VARIANT_PAPER, &decoding->paper, error));
    return mbs_published_score_heldout(source, target, MBS_VARIANT_PAPER, &decoding->paper, error);
}

static void free_job(decode_job *job) {
    for (size_t i = 0; i <= MBS_PROBE_COUNT; i++) {
        mbs_regression_free(&job->tasks[i].regression);
        mbs_heldout_free(&job->tasks[i].result);
    }
    if (!has_plain_series(job)) {
        mbs_series_free(&job->series[MBS_SOURCE]);
        mbs_series_free(&job->series[MBS_TARGET]);
    }
}

static mbs_decoding make_empty_decoding(void) {
    mbs_decoding decoding = {.heldout = mbs_heldout_make_empty(MBS_DECODE_SKIPPED),
                             .published = MBS_SKIPPED_PUBLISHED,
                             .paper = MBS_SKIPPED_PUBLISHED,
                             .added_value = {MBS_DECODE_SKIPPED, NAN, NAN, MBS_NO_SCORE}};
    for (size_t kind = 0; kind < MBS_PROBE_COUNT; kind++) {
        decoding.probes[kind] = (mbs_probe){MBS_DECODE_SKIPPED, MBS_NO_SCORE, NAN, MBS_NO_SCORE};
    }
    return decoding;
}

static mbs_status check_config(const mbs_decode_config *config, mbs_error *error) {
    return mbs_params_check((const mbs_param_group[]){{mbs_decode_params, 0}, {}}, config, error);
}

static mbs_status run_job(decode_job *job, size_t source_frames, mbs_decoding *decoding, mbs_error *error) {
    *decoding = make_empty_decoding();
    MBS_TRY(check_config(job->config, error));
    if (source_frames != job->frames) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the source has %zu frames but the target has %zu", source_frames,
                        job->frames);
    }
    const mbs_decode_method default_method = job->spec != nullptr ? MBS_DECODE_BOTH : MBS_DECODE_HELDOUT;
    const mbs_decode_method method = job->config->method == MBS_DECODE_AUTO ? default_method : job->config->method;
    mbs_status status = MBS_OK;
    if (method != MBS_DECODE_HELDOUT || job->config->variants) {
        status = run_published(job, decoding, error);
    }
    if (method != MBS_DECODE_PUBLISHED && status == MBS_OK) {
        status = run_heldout(job, decoding, error);
    }
    free_job(job);
    if (status != MBS_OK) {
        mbs_decoding_free(decoding);
    }
    return status;
}

void mbs_decoding_free(mbs_decoding *decoding) {
    mbs_heldout_free(&decoding->heldout);
    mbs_published_free(&decoding->published);
    mbs_published_free(&decoding->paper);
    *decoding = make_empty_decoding();
}

mbs_status mbs_decode_series(const mbs_series *source, const mbs_series *target, const mbs_decode_config *config,
                             mbs_decoding *decoding, mbs_error *error) {
    decode_job job = {.config = config, .series = {*source, *target}, .frames = target->frame_count};
    return run_job(&job, source->frame_count, decoding, error);
}

mbs_status mbs_decode_across(mbs_decode_input source, mbs_decode_input target, const mbs_simulation_spec *spec,
                             const mbs_decode_config *config, mbs_decoding *decoding, mbs_error *error) {
    decode_job job = {.config = config,
                      .inputs = {source, target},
                      .spec = spec,
                      .frames = mbs_decode_count_used_frames(target.history, config)};
    return run_job(&job, mbs_decode_count_used_frames(source.history, config), decoding, error);
}

mbs_status mbs_decode(mbs_decode_input input, const mbs_simulation_spec *spec, const mbs_decode_config *config,
                      mbs_decoding *decoding, mbs_error *error) {
    return mbs_decode_across(input, input, spec, config, decoding, error);
}

mbs_status mbs_decode_independent_soups(const mbs_simulation_spec *spec, const mbs_decode_config *config,
                                        mbs_decoding *decoding, mbs_error *error) {
    *decoding = make_empty_decoding();
    [[gnu::cleanup(mbs_null_simulation_free)]] mbs_null_simulation source = {}, target = {};
    MBS_TRY(mbs_null_simulation_run_pair(spec, mbs_decode_count_frames(config), &source, &target, error));
    return mbs_decode_across(mbs_null_simulation_get_input(&source), mbs_null_simulation_get_input(&target), spec,
                             config, decoding, error);
}

mbs_status mbs_decode_score(mbs_decode_input input, const mbs_decode_config *config, double *r, mbs_error *error) {
    MBS_TRY(check_config(config, error));
    decode_job job = {.config = config, .inputs = {input, input}};
    job.tasks[0] = mbs_decode_make_task(config, mbs_decode_count_used_frames(input.history, config), false);
    const mbs_status status = fit_task(&job, &job.tasks[0], error);
    *r = mbs_regression_get_mean_r(&job.tasks[0].regression);
    free_job(&job);
    return status;
}
