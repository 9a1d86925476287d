#include "engine/batch.h"

#include "core/fail.h"
#include "core/parallel.h"

typedef struct batch_state {
    const mbs_batch *batch;
    mbs_mutex mutex; // guards the fields below, finish_task and the progress callback
    size_t completed_count;
    size_t stop_index; // tasks at or above it are skipped or cancelled; 0 after cancellation
    mbs_error error;
} batch_state;

typedef struct task_state {
    batch_state *shared;
    size_t index;
} task_state;

static void record_failure(batch_state *state, size_t index, mbs_status status, const mbs_error *error) {
    if (status != MBS_OK && index < state->stop_index) {
        state->stop_index = index;
        mbs_error_set(&state->error, status, "%s", error->message);
    }
}

static void report_progress(batch_state *state) {
    if (state->stop_index == 0) {
        return;
    }
    const mbs_batch *batch = state->batch;
    const size_t total = batch->progress_total > 0 ? batch->progress_total : batch->progress_offset + batch->task_count;
    const double fraction = (double)(batch->progress_offset + state->completed_count) / (double)total;
    mbs_error error;
    record_failure(state, 0, mbs_progress_report(batch->progress, batch->label, fraction, &error), &error);
}

static bool poll_cancellation(void *context, const char *, double) {
    const task_state *task = context;
    mbs_mutex_lock(&task->shared->mutex);
    report_progress(task->shared);
    const bool should_continue = task->index < task->shared->stop_index;
    mbs_mutex_unlock(&task->shared->mutex);
    return should_continue;
}

static void execute_task(void *context, size_t index) {
    batch_state *state = context;
    const mbs_batch *batch = state->batch;
    mbs_mutex_lock(&state->mutex);
    const bool is_skipped = index >= state->stop_index;
    mbs_mutex_unlock(&state->mutex);
    if (is_skipped) {
        return;
    }

    const mbs_progress progress = {poll_cancellation, &(task_state){state, index}};
    mbs_batch_task task = {.index = index, .progress = &progress};
    mbs_error error = {};
    mbs_status status = batch->run_task(batch->context, &task, &error);

    mbs_mutex_lock(&state->mutex);
    if (status == MBS_OK && batch->finish_task != nullptr) {
        status = batch->finish_task(batch->context, &task, &error);
    }
    record_failure(state, index, status, &error);
    if (status == MBS_OK) {
        state->completed_count++;
        report_progress(state);
    }
    mbs_mutex_unlock(&state->mutex);
}

mbs_status mbs_batch_run(const mbs_batch *batch, mbs_error *error) {
    batch_state state = {.batch = batch, .mutex = MBS_MUTEX_INIT, .stop_index = batch->task_count};
    report_progress(&state);
    mbs_parallel_for(state.stop_index, execute_task, &state);
    return state.error.status == MBS_OK ? MBS_OK : MBS_FAIL(error, state.error.status, "%s", state.error.message);
}
