// Runs independent tasks, typically one soup each, in parallel.
#pragma once

#include "mbsoup/core.h"

#include <stddef.h>

typedef struct mbs_batch_task {
    size_t index; // in [0, task_count)
    // For long tasks to pass to their callees. It reports the batch's progress, not the task's, and
    // cancels the task if the batch is cancelled or a task with a lower index has failed.
    const mbs_progress *progress;
    void *result; // initially null; run_task may set it for finish_task
} mbs_batch_task;

// `error` is never null.
typedef mbs_status mbs_batch_callback(void *context, mbs_batch_task *task, mbs_error *error);

typedef struct mbs_batch {
    size_t task_count;
    // Called concurrently. Tasks start in order of index. A single task may use every thread.
    mbs_batch_callback *run_task;
    // Optional. Called after every run_task that returns MBS_OK, even if the batch has failed
    // since, so it can store and free task->result. Calls overlap neither each other nor progress
    // reports.
    mbs_batch_callback *finish_task;
    void *context;

    const mbs_progress *progress; // optional; called at the start and after each task
    const char *label;            // the task name given to `progress`
    // If the batch is part of a larger job: the number of tasks completed before it, and the number
    // in the job. A progress_total of 0 means progress_offset + task_count.
    size_t progress_offset, progress_total;
} mbs_batch;

// Returns MBS_CANCELLED if `progress` cancels. Otherwise returns the error of the failed task with
// the lowest index, for any thread count; tasks after that one may be skipped.
mbs_status mbs_batch_run(const mbs_batch *batch, mbs_error *error);
