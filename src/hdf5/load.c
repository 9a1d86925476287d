// Loads a run file as a history or an experiment.
#include "mbsoup/run_file.h"

#include "core/fail.h"
#include "model/config.h"

#include <glib.h>
#include <string.h>

mbs_status mbs_run_file_load_history(mbs_run_file *file, size_t capacity, mbs_history **history, mbs_error *error) {
    const int64_t stored_count = mbs_run_file_get_info(file)->frame_count;
    const size_t count = MIN(capacity, (size_t)stored_count);
    MBS_TRY(mbs_history_create(capacity, history, error));
    const mbs_status status =
        mbs_run_file_read(file, stored_count - (int64_t)count, (int64_t)count, mbs_history_append, *history, error);
    if (status != MBS_OK) {
        g_clear_pointer(history, mbs_history_destroy);
    }
    return status;
}

// Null simulations and lesions are simulated anew, and must have the stored dynamics.
static mbs_status check_same_dynamics(const mbs_soup_config *stored, const mbs_soup_config *requested,
                                      mbs_error *error) {
    const char *key = mbs_soup_find_difference(stored, requested, nullptr);
    mbs_param param;
    if (key != nullptr && mbs_params_find_active(mbs_soup_table, stored, key, &param, nullptr) == MBS_OK) {
        char text[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, stored, text);
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the stored run was simulated with %s = %s; changing it requires a new run", key, text);
    }
    if (key != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the stored run was simulated with another [model]; changing it requires a new run");
    }
    return MBS_OK;
}

mbs_status mbs_run_file_load_experiment(mbs_run_file *file, const mbs_setup *setup, mbs_experiment **experiment,
                                        mbs_error *error) {
    *experiment = nullptr;
    const mbs_run_info *info = mbs_run_file_get_info(file);
    MBS_TRY(mbs_experiment_check(setup, error));
    MBS_TRY(check_same_dynamics(&info->setup.soup, &setup->soup, error));
    const int64_t required_count = MIN((int64_t)mbs_experiment_count_required_frames(setup), info->state.frame);
    // Fewer frames would silently give a different result from a new run of the same setup.
    if (info->frame_count < MAX(required_count, 1)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the analyses read the last %d frames, but the run was stored with only %d; "
                        "shorten their windows, or rerun with a larger --keep",
                        (int)MAX(required_count, 1), (int)info->frame_count);
    }
    mbs_history *history = nullptr;
    MBS_TRY(mbs_run_file_load_history(file, MIN(mbs_experiment_count_required_frames(setup), (size_t)info->frame_count),
                                      &history, error));
    return mbs_experiment_resume(setup, history, &info->state, experiment, error);
}
