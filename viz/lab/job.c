#include "lab/job.h"

#include "core/parallel.h"
#include "numerics/linear_algebra.h"

#include <glib.h>

struct mbs_job {
    GThread *thread;
    void (*work)(void *context);
    void *context;
    gint done;
};

void mbs_job_configure_threads(bool reserve_core) {
    mbs_configure_numerics(); // BLAS threads can deadlock if SDL forks during an analysis
    if (reserve_core) {
        // Otherwise every simulation thread would wait for the one that shares a core with a job.
        mbs_set_thread_count(MIN(mbs_get_thread_count(), MAX(mbs_get_processor_count() - 1, 1)));
    }
}

static void *run_job(void *data) {
    mbs_job *job = data;
    mbs_set_thread_count(1); // leaves the other cores to the main thread
    job->work(job->context);
    g_atomic_int_set(&job->done, 1);
    return nullptr;
}

mbs_job *mbs_job_start(void (*work)(void *context), void *context) {
    mbs_job *job = g_new(mbs_job, 1);
    *job = (mbs_job){.work = work, .context = context};
    job->thread = g_thread_new("analysis", run_job, job);
    return job;
}

void *mbs_job_collect(mbs_job **job, bool wait) {
    if (*job == nullptr || !(wait || g_atomic_int_get(&(*job)->done))) {
        return nullptr;
    }
    g_autofree mbs_job *finished = g_steal_pointer(job);
    g_thread_join(finished->thread);
    return finished->context;
}

void mbs_job_discard(mbs_job **job, void (*destroy)(void *context)) {
    if (*job != nullptr) {
        destroy(mbs_job_collect(job, true));
    }
}
