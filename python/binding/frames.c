// Gathers a result's frames on demand. An experiment retains only those that its stages read, so a
// soup's are simulated again, with the same bits, or read from its run file.
#include "binding.h"

typedef struct frame_collector {
    mbs_py_object *object;
    mbs_progress progress;
    size_t frame_count, collected_count;
    size_t particle_count, dimension_count, state_count;
    int64_t *indices;
    float *positions, *states;
} frame_collector;

static mbs_status collect_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    frame_collector *collector = context;
    const size_t row = collector->collected_count++;
    const size_t position_count = collector->particle_count * collector->dimension_count;
    const size_t state_count = collector->particle_count * collector->state_count;
    if (frame->particle_count != collector->particle_count || frame->dimension_count != collector->dimension_count ||
        frame->state_count != collector->state_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the run file has changed since it was analysed");
    }
    collector->indices[row] = frame->index;
    memcpy(collector->positions + row * position_count, frame->position, position_count * sizeof(float));
    if (state_count > 0) {
        memcpy(collector->states + row * state_count, frame->chemistry, state_count * sizeof(float));
    }
    return mbs_progress_report(&collector->progress, "loading frames", (double)row / (double)collector->frame_count,
                               error);
}

static mbs_status allocate_frames(frame_collector *collector, size_t frame_count, mbs_error *error) {
    mbs_arena *arena = &collector->object->arena;
    const size_t row_size = collector->particle_count * sizeof(float);
    collector->frame_count = frame_count;
    mbs_arena_free(arena); // of a cancelled attempt
    collector->indices = MBS_NEW(arena, int64_t, frame_count);
    collector->positions = mbs_arena_alloc(arena, frame_count, row_size * collector->dimension_count);
    collector->states = mbs_arena_alloc(arena, frame_count, row_size * collector->state_count);
    return arena->failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

static void close_run_file(mbs_run_file **file) {
    mbs_run_file_close(*file);
}

static void destroy_soup(mbs_soup **soup) {
    mbs_soup_destroy(*soup);
}

static mbs_status collect_frames(frame_collector *collector, mbs_error *error) {
    const mbs_experiment *experiment = collector->object->experiment;
    if (collector->object->run_path != nullptr) {
        [[gnu::cleanup(close_run_file)]] mbs_run_file *file = nullptr;
        MBS_TRY(mbs_run_file_open(collector->object->run_path, &file, error));
        const int64_t count = mbs_run_file_get_info(file)->frame_count;
        MBS_TRY(allocate_frames(collector, (size_t)count, error));
        return mbs_run_file_read(file, 0, count, collect_frame, collector, error);
    }
    if (experiment->state.particle_count > 0) {
        [[gnu::cleanup(destroy_soup)]] mbs_soup *soup = nullptr;
        MBS_TRY(allocate_frames(collector, (size_t)experiment->state.frame + 1, error));
        MBS_TRY(mbs_soup_create(&experiment->setup.soup, experiment->seed, &soup, error));
        MBS_TRY(collect_frame(collector, mbs_soup_get_frame(soup), error));
        return mbs_soup_run(soup, experiment->state.frame, collect_frame, collector, error);
    }
    MBS_TRY(allocate_frames(collector, mbs_history_get_count(experiment->history), error));
    for (size_t index = 0; index < collector->frame_count; index++) {
        MBS_TRY(collect_frame(collector, mbs_history_get_frame(experiment->history, index), error));
    }
    return MBS_OK;
}

static json_t *list_names(const char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, names != nullptr ? mbs_json_encode_text(names[i]) : json_integer((json_int_t)i));
    }
    return list;
}

static json_t *list_state_names(const mbs_py_object *object, size_t count) {
    if (object->tracks.state_names != nullptr) {
        return list_names((const char *const *)object->tracks.state_names, count);
    }
    json_t *list = json_array();
    mbs_soup_layout layout;
    const mbs_status status = mbs_soup_get_layout(&object->experiment->setup.soup, &layout, nullptr);
    for (size_t i = 0; i < count && status == MBS_OK; i++) {
        json_array_append_new(list, json_string(layout.state_names[i]));
    }
    return list;
}

mbs_status mbs_py_load_frames(mbs_py_call *call, mbs_py_object *object) {
    const mbs_experiment *experiment = object->experiment;
    if (mbs_py_get_text(object, "names") != nullptr) {
        return MBS_OK;
    }
    if (experiment == nullptr || object->recordings.names != nullptr ||
        mbs_history_get_count(experiment->history) == 0) {
        return MBS_FAIL(&call->error, MBS_BAD_INPUT, "only the result of a soup or of tracks has positions");
    }
    const mbs_frame *last = mbs_history_get_last_frame(experiment->history);
    frame_collector frames = {object, mbs_py_get_progress(call), .particle_count = last->particle_count,
                              .dimension_count = last->dimension_count, .state_count = last->state_count};
    MBS_TRY(collect_frames(&frames, &call->error));
    const size_t count = frames.frame_count;
    mbs_py_add_array(object, (mbs_array){"frames.indices", MBS_INT64, frames.indices, 1, {count}});
    mbs_py_add_array(object, (mbs_array){"frames.positions",
                                         MBS_FLOAT32,
                                         frames.positions,
                                         3,
                                         {count, frames.particle_count, frames.dimension_count}});
    mbs_py_add_array(
        object,
        (mbs_array){
            "frames.states", MBS_FLOAT32, frames.states, 3, {count, frames.particle_count, frames.state_count}});
    mbs_py_set_json(object, "names",
                    json_pack("{s:o, s:o}", "particles", list_names(experiment->names, frames.particle_count), "states",
                              list_state_names(object, frames.state_count)));
    return MBS_OK;
}
