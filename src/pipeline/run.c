// The path from a setup to a stored result: simulate, checkpoint, analyse and write.
#include "mbsoup/run_file.h"

#include "analysis/simulate/simulation.h"
#include "core/fail.h"
#include "experiment/result.h"
#include "hdf5/backend.h"
#include "io/json_file.h"
#include "io/output.h"
#include "io/result_directory.h"
#include "io/state_file.h"
#include "io/system.h"
#include "model/config.h"
#include "pipeline/memory.h"
#include "pipeline/recording.h"

#include <glib.h>
#include <inttypes.h>

#define CHECKPOINT_DIRECTORY "checkpoint"

// Lower bounds, so that no run that fits is rejected.
constexpr double SOUP_BYTES_PER_PARTICLE = 130;
constexpr double INTERPRETER_BYTES_PER_PARTICLE = 200;

typedef struct pipeline {
    const mbs_setup *setup;
    const mbs_run_options *options;
    char *run_path, *checkpoint_directory; // each may be null
    mbs_result_directory *output;          // with options->output_directory
    mbs_soup_state state;
    mbs_history *history;
    mbs_recording *recording;
    mbs_experiment *experiment;
    GTimer *checkpoint_timer;
} pipeline;

mbs_run_options mbs_run_get_default_options(void) {
    return (mbs_run_options){.seed = 1, .analyze = true, .max_stored_frames = INT64_MAX, .checkpoint_interval = 30};
}

static bool stores_frames(const mbs_run_options *options) {
    return options->output_directory != nullptr || options->run_file_path != nullptr;
}

static int64_t count_retained_frames(const mbs_setup *setup, const mbs_run_options *options) {
    const int64_t frame_count = (int64_t)setup->soup.frames + 1;
    return options->analyze ? MIN((int64_t)mbs_experiment_count_required_frames(setup), frame_count) : 0;
}

static mbs_recording_plan get_recording_plan(const pipeline *run) {
    const int64_t stored_count = stores_frames(run->options) ? run->options->max_stored_frames : 0;
    return (mbs_recording_plan){run->setup, &run->state, MAX((int64_t)run->setup->soup.frames + 1 - stored_count, 0)};
}

static double estimate_memory(const mbs_soup_config *config, int64_t retained_count) {
    // A dense start in a well may disperse, so only a box's influences are predictable.
    const double edge_count = config->boundary == MBS_BOUNDARY_PERIODIC ? mbs_soup_estimate_influence_count(config) : 0;
    mbs_soup_layout layout = {};
    (void)mbs_soup_get_layout(config, &layout, nullptr); // an invalid model is reported elsewhere
    const double value_count = 2 * layout.shape.dimension_count + layout.shape.state_count + layout.observable_count;
    const double soup_bytes =
        mbs_soup_is_interpreted(config) ? INTERPRETER_BYTES_PER_PARTICLE + 16 * value_count : SOUP_BYTES_PER_PARTICLE;
    const double frame_bytes = (value_count * sizeof(float) + 1) * config->particles + edge_count * sizeof(mbs_edge);
    return soup_bytes * config->particles + (double)retained_count * frame_bytes;
}

mbs_status mbs_run_check(const mbs_setup *setup, const mbs_run_options *options, mbs_error *error) {
    MBS_TRY(options->analyze ? mbs_experiment_check(setup, error) : mbs_setup_check(setup, error));
    MBS_TRY(mbs_soup_config_check(&setup->soup, error));
    const mbs_soup_state *state = options->initial_state;
    if (state != nullptr && (state->frame != 0 || state->particle_count != (uint32_t)setup->soup.particles)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "initial_state has %u particles at frame %" PRId64 "; expected soup.particles=%d at frame 0",
                        state->particle_count, state->frame, setup->soup.particles);
    }
    if (options->output_directory != nullptr && options->run_file_path != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "set output_directory or run_file_path, not both");
    }
    const int64_t retained_count = count_retained_frames(setup, options);
    if (options->max_stored_frames < retained_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the stored frame count (--keep) must be at least %" PRId64
                        ", the number that the analyses read, not %" PRId64,
                        retained_count, options->max_stored_frames);
    }
    if (stores_frames(options)) {
        MBS_TRY(mbs_hdf5_check_available(error));
    }
    return mbs_memory_check(estimate_memory(&setup->soup, retained_count), 0, error);
}

// Without an output directory, checkpoints go beside the file that the run will write.
static char *build_checkpoint_path(const mbs_run_options *options) {
    if (options->output_directory != nullptr) {
        return g_build_filename(options->output_directory, CHECKPOINT_DIRECTORY, nullptr);
    }
    const char *path = options->run_file_path;
    // A checkpoint without frames could not restore the history that the analyses read.
    if (path == nullptr && !options->analyze) {
        path = options->final_state_path;
    }
    if (path == nullptr || mbs_output_is_stream(path) || mbs_hdf5_check_available(nullptr) != MBS_OK) {
        return nullptr;
    }
    g_autofree char *target = mbs_file_resolve_symlink(path);
    return g_strconcat(target, "." CHECKPOINT_DIRECTORY, nullptr);
}

static mbs_status init_pipeline(pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    const char *directory = options->output_directory;
    MBS_TRY(mbs_run_check(run->setup, options, error));
    run->checkpoint_directory = build_checkpoint_path(options);
    run->run_path = directory != nullptr ? g_build_filename(directory, MBS_RUN_FILE_NAME, nullptr)
                                         : g_strdup(options->run_file_path);
    if (options->initial_state == nullptr) {
        return mbs_soup_state_sample(&run->setup->soup, options->seed, &run->state, error);
    }
    MBS_TRY(mbs_soup_state_clone(options->initial_state, &run->state, error));
    return MBS_OK;
}

static void clear_pipeline(pipeline *run) {
    g_free(run->run_path);
    mbs_result_directory_close(run->output);
    g_free(run->checkpoint_directory);
    mbs_soup_state_free(&run->state);
    mbs_history_destroy(run->history);
    mbs_experiment_destroy(run->experiment);
    g_clear_pointer(&run->checkpoint_timer, g_timer_destroy);
}

static bool has_unfinished_recording(const pipeline *run) {
    const mbs_recording_plan plan = get_recording_plan(run);
    return run->checkpoint_directory != nullptr && mbs_recording_is_resumable(run->checkpoint_directory, &plan);
}

bool mbs_run_is_resumable(const mbs_setup *setup, const mbs_run_options *options) {
    // Drawing the initial state is slow for a large soup, so it is skipped where possible.
    g_autofree char *directory = build_checkpoint_path(options);
    if (directory == nullptr || !g_file_test(directory, G_FILE_TEST_IS_DIR)) {
        return false;
    }
    [[gnu::cleanup(clear_pipeline)]] pipeline run = {setup, options};
    return init_pipeline(&run, nullptr) == MBS_OK && has_unfinished_recording(&run);
}

// Returns -1 if there is no checkpoint.
static int64_t get_checkpoint_frame(const pipeline *run) {
    return run->recording != nullptr ? mbs_recording_get_checkpoint_frame(run->recording) : -1;
}

static mbs_status check_disk_space(const pipeline *run, int64_t next_frame, mbs_error *error) {
    const double required = (double)MAX(run->setup->soup.frames - next_frame + 1, 0) *
                            (double)mbs_run_get_frame_bytes(run->state.particle_count, run->state.shape.state_count);
    const double available = mbs_get_free_disk_space(run->checkpoint_directory);
    if (required <= available) {
        return MBS_OK;
    }
    g_autofree char *required_text = g_format_size((guint64)required);
    g_autofree char *available_text = g_format_size((guint64)available);
    return MBS_FAIL(error, MBS_FAILURE,
                    "%s requires over %s, and its disk has %s free; free some space, or store "
                    "fewer frames with --keep",
                    run->run_path, required_text, available_text);
}

static const char *const simulation_entries[] = {MBS_RUN_FILE_NAME, nullptr};
static const char *const experiment_entries[] = {MBS_RUN_FILE_NAME, MBS_RESULT_FILE_NAME, "report.html", nullptr};

static bool is_in_result(const pipeline *run, const char *path) {
    static const char *const reserved[] = {MBS_RESULT_FILE_NAME, "report.html",     "figures",
                                           CHECKPOINT_DIRECTORY, MBS_MANIFEST_NAME, "."};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved) && run->options->output_directory != nullptr; i++) {
        g_autofree char *entry = g_build_filename(run->options->output_directory, reserved[i], nullptr);
        if (mbs_paths_are_equivalent(path, entry)) {
            return true;
        }
    }
    return run->run_path != nullptr && mbs_paths_are_equivalent(path, run->run_path);
}

static mbs_status check_final_state_path(const pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    const char *path = options->final_state_path;
    g_autofree char *target = mbs_file_resolve_symlink(path);
    if (is_in_result(run, target)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the final state would replace another output, %s; write it elsewhere",
                        path);
    }
    g_autofree char *setup_path = mbs_state_file_get_setup_path(path);
    MBS_TRY(mbs_output_check_not_input(path, options->input_paths, error));
    MBS_TRY(mbs_output_check_not_input(setup_path, options->input_paths, error));
    return mbs_output_check(path, options->overwrite, error);
}

static mbs_status open_outputs(pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    if (options->final_state_path != nullptr) {
        MBS_TRY(check_final_state_path(run, error));
    }
    // An unfinished run may have written its outputs already.
    const bool overwrite = options->overwrite || has_unfinished_recording(run);
    if (options->output_directory != nullptr) {
        const mbs_result_options result_options = {options->analyze ? experiment_entries : simulation_entries,
                                                   options->input_paths, overwrite};
        MBS_TRY(mbs_result_directory_open(options->output_directory, result_options, &run->output, error));
    } else if (run->run_path != nullptr) {
        MBS_TRY(mbs_output_check_not_input(run->run_path, options->input_paths, error));
        MBS_TRY(overwrite ? MBS_OK : mbs_output_check_absent(run->run_path, error));
    }
    if (run->checkpoint_directory == nullptr) {
        return run->run_path == nullptr ? MBS_OK
                                        : MBS_FAIL(error, MBS_BAD_INPUT, "%s is not a regular file", run->run_path);
    }
    const mbs_recording_plan plan = get_recording_plan(run);
    return mbs_recording_open(run->checkpoint_directory, &plan, options->overwrite, &run->recording, error);
}

static mbs_status record_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const pipeline *run = context;
    return mbs_recording_append(run->recording, frame, error);
}

static mbs_status checkpoint_if_due(void *context, const mbs_soup *soup, mbs_error *error) {
    pipeline *run = context;
    if (run->recording != nullptr &&
        g_timer_elapsed(run->checkpoint_timer, nullptr) >= run->options->checkpoint_interval) {
        mbs_soup_save(soup, &run->state);
        MBS_TRY(mbs_recording_checkpoint(run->recording, &run->state, error));
        g_timer_start(run->checkpoint_timer);
    }
    return MBS_OK;
}

static mbs_status simulate_soup(pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    const mbs_soup_config *config = &run->setup->soup;
    const int64_t next_frame = MAX(get_recording_plan(run).first_frame, get_checkpoint_frame(run) + 1);
    if (run->run_path != nullptr) {
        MBS_TRY(check_disk_space(run, next_frame, error));
    }
    const int64_t retained_count = count_retained_frames(run->setup, options);
    if (retained_count > 0) {
        MBS_TRY(mbs_history_create((size_t)retained_count, &run->history, error));
    }
    if (get_checkpoint_frame(run) >= 0) {
        MBS_TRY(mbs_recording_restore(run->recording, config->frames - retained_count + 1, mbs_history_append,
                                      run->history, &run->state, error));
        if (options->on_resume != nullptr) {
            options->on_resume(options->context, run->state.frame);
        }
    }
    run->checkpoint_timer = g_timer_new();
    const mbs_simulation_hooks hooks = {
        .progress = &options->progress,
        .context = run,
        .on_frame = run->run_path != nullptr ? record_frame : nullptr,
        .first_frame = next_frame,
        .on_chunk = checkpoint_if_due,
    };
    return mbs_simulation_run(config, &run->state, run->history, &hooks, error);
}

static mbs_status analyze_soup(pipeline *run, mbs_error *error) {
    // A run that was long enough to checkpoint has long analyses too.
    if (get_checkpoint_frame(run) >= 0) {
        MBS_TRY(mbs_recording_checkpoint(run->recording, &run->state, error));
    }
    MBS_TRY(mbs_experiment_resume(run->setup, g_steal_pointer(&run->history), &run->state, &run->experiment, error));
    return mbs_experiment_run(run->experiment, &(mbs_experiment_hooks){run->options->progress}, error);
}

static mbs_status stage_analyses(const pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    const char *directory = run->output->staging_path;
    g_autofree char *path = g_build_filename(directory, MBS_RESULT_FILE_NAME, nullptr);
    json_auto_t *result = mbs_experiment_to_json(run->experiment);
    MBS_TRY(mbs_json_save(path, result, error));
    return options->on_result != nullptr ? options->on_result(options->context, run->experiment, directory, error)
                                         : MBS_OK;
}

static mbs_status write_outputs(const pipeline *run, mbs_error *error) {
    const mbs_run_options *options = run->options;
    const mbs_experiment *experiment = run->experiment;
    if (run->run_path != nullptr) {
        const uint8_t *roles = experiment != nullptr ? experiment->blanket.partition.role : nullptr;
        g_autofree char *path = run->output != nullptr
                                    ? g_build_filename(run->output->staging_path, MBS_RUN_FILE_NAME, nullptr)
                                    : g_strdup(run->run_path);
        MBS_TRY(mbs_recording_finish(run->recording, path, &run->state, roles, &options->progress, error));
    }
    if (run->output != nullptr && experiment != nullptr) {
        MBS_TRY(stage_analyses(run, error));
    }
    if (options->final_state_path != nullptr) {
        MBS_TRY(mbs_state_file_write(options->final_state_path, &run->state, run->setup, error));
    }
    if (run->output != nullptr) {
        MBS_TRY(mbs_result_directory_commit(run->output, error));
        if (run->output->notes->len > 0 && options->on_notes != nullptr) {
            options->on_notes(options->context, run->output->notes->str);
        }
    }
    return MBS_OK;
}

static mbs_status run_steps(pipeline *run, mbs_error *error) {
    MBS_TRY(init_pipeline(run, error));
    MBS_TRY(open_outputs(run, error));
    MBS_TRY(simulate_soup(run, error));
    if (run->options->analyze) {
        MBS_TRY(analyze_soup(run, error));
    }
    return write_outputs(run, error);
}

// Retains the checkpoints after any failure but divergence, which a retry would repeat.
static mbs_status close_recording(const pipeline *run, mbs_status status, mbs_error *error) {
    if (run->recording != nullptr && status == MBS_CANCELLED) {
        const mbs_status saved = mbs_recording_checkpoint(run->recording, &run->state, error);
        status = saved == MBS_OK ? status : saved;
    }
    const bool retryable = status != MBS_OK && status != MBS_BLOWUP;
    if (retryable && error != nullptr && get_checkpoint_frame(run) >= 0) {
        mbs_error_set(error, status, "%s; the same command resumes from frame %" PRId64, error->message,
                      get_checkpoint_frame(run));
    }
    mbs_recording_close(run->recording, retryable);
    return status;
}

mbs_status mbs_run_execute(const mbs_setup *setup, const mbs_run_options *options, mbs_experiment **experiment,
                           mbs_error *error) {
    [[gnu::cleanup(clear_pipeline)]] pipeline run = {setup, options};
    const mbs_status status = close_recording(&run, run_steps(&run, error), error);
    if (experiment != nullptr) {
        *experiment = status == MBS_OK ? g_steal_pointer(&run.experiment) : nullptr;
    }
    return status;
}
