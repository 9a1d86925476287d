// A parallel loop whose iterations can fail.
#pragma once

#include "core/parallel.h"
#include "mbsoup/core.h"

// `mutex` is shared by all tasks, for their updates of `context`.
typedef mbs_status mbs_task(void *context, size_t index, mbs_mutex *mutex, mbs_error *error);

// Runs the tasks [0, count) in parallel. After a failure, it starts no more and returns that error.
mbs_status mbs_run_tasks(size_t count, mbs_task *task, void *context, mbs_error *error);
