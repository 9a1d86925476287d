// A soup whose state Python edits in place. The engine sorts its particles, so each step loads the
// state and saves it again.
#include "binding.h"

// Particle-steps between reports of progress: a few milliseconds.
constexpr uint64_t CHUNK_WORK = 1 << 19;

mbs_status mbs_py_create_soup(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                              uint64_t seed) {
    mbs_error *error = &call->error;
    mbs_setup setup;
    MBS_TRY(mbs_py_load_setup(source, settings, &setup, error));
    mbs_soup_state *state = &object->state;
    MBS_TRY(mbs_soup_state_sample(&setup.soup, seed, state, error));
    MBS_TRY(mbs_soup_restore(&setup.soup, state, &object->soup, error));
    mbs_array array;
    for (size_t index = 0; mbs_soup_state_get_array(state, index, &array); index++) {
        mbs_py_add_array(object, array);
    }
    mbs_py_add_array(object, (mbs_array){"frame", MBS_INT64, &state->frame, 1, {1}});
    mbs_py_add_array(object, (mbs_array){"stream", MBS_INT64, &state->stream, 1, {1}});
    mbs_py_add_array(object, (mbs_array){"light", MBS_FLOAT64, state->light, 1, {2}});
    return MBS_OK;
}

mbs_status mbs_py_step_soup(mbs_py_call *call, mbs_py_object *object, uint64_t frame_count) {
    mbs_error *error = &call->error;
    const mbs_soup_config *config = mbs_soup_get_config(object->soup);
    const uint64_t chunk = 1 + CHUNK_WORK / ((uint64_t)config->particles * (uint64_t)config->substeps);
    const mbs_progress progress = mbs_py_get_progress(call);
    if (object->state.frame < 0 || frame_count > (uint64_t)(INT64_MAX - object->state.frame)) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the frame number must stay between 0 and 2^63 - 1");
    }
    MBS_TRY(mbs_soup_load(object->soup, &object->state, error));
    for (uint64_t done = 0; done < frame_count; done += chunk) {
        MBS_TRY(mbs_progress_report(&progress, "simulating", (double)done / (double)frame_count, error));
        MBS_TRY(mbs_soup_run(object->soup, (int64_t)MIN(chunk, frame_count - done), nullptr, nullptr, error));
        mbs_soup_save(object->soup, &object->state);
    }
    return MBS_OK;
}
