#include "analysis/common/tasks.h"

#include "core/fail.h"

typedef struct task_loop {
    mbs_task *task;
    void *context;
    mbs_mutex mutex;
    mbs_error failure;
} task_loop;

static void run_unless_failed(void *context, size_t index) {
    task_loop *loop = context;
    mbs_mutex_lock(&loop->mutex);
    const bool has_failed = loop->failure.status != MBS_OK;
    mbs_mutex_unlock(&loop->mutex);
    mbs_error error;
    if (!has_failed && loop->task(loop->context, index, &loop->mutex, &error) != MBS_OK) {
        mbs_mutex_lock(&loop->mutex);
        loop->failure = error;
        mbs_mutex_unlock(&loop->mutex);
    }
}

mbs_status mbs_run_tasks(size_t count, mbs_task *task, void *context, mbs_error *error) {
    task_loop loop = {task, context, MBS_MUTEX_INIT};
    mbs_parallel_for(count, run_unless_failed, &loop);
    return loop.failure.status == MBS_OK ? MBS_OK : MBS_FAIL(error, loop.failure.status, "%s", loop.failure.message);
}
