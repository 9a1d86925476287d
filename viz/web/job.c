// Replaces lab/job.c. A page that opens from file:// or any static host cannot have SharedArrayBuffer,
// and so no threads. Each job is a fiber instead, which runs between frames.
#include "web/job.h"

#include "lab/job.h"
#include "numerics/linear_algebra.h"

#include <emscripten/emscripten.h>
#include <emscripten/fiber.h>
#include <glib.h>
#include <math.h>

constexpr size_t STACK_BYTES = 1 << 20;
constexpr size_t ASYNCIFY_BYTES = 1 << 16;
constexpr double SLICE_MILLISECONDS = 1;

struct mbs_job {
    alignas(16) char stack[STACK_BYTES];
    char asyncify_stack[ASYNCIFY_BYTES];
    emscripten_fiber_t fiber;
    void (*work)(void *context);
    void (*destroy)(void *context); // of a discarded job; otherwise nullptr
    void *context;
    bool done;
};

static emscripten_fiber_t main_fiber;
static GQueue unfinished_jobs;
static mbs_job *running_job;
static double slice_deadline;

void mbs_job_configure_threads(bool) {
    static char asyncify_stack[ASYNCIFY_BYTES];
    mbs_configure_numerics();
    emscripten_fiber_init_from_current_context(&main_fiber, asyncify_stack, sizeof asyncify_stack);
}

// A fiber's entry point must not return.
static void run_job(void *data) {
    mbs_job *job = data;
    job->work(job->context);
    job->done = true;
    emscripten_fiber_swap(&job->fiber, &main_fiber);
}

static void resume_job(mbs_job *job, double deadline) {
    g_queue_remove(&unfinished_jobs, job);
    running_job = job;
    slice_deadline = deadline;
    emscripten_fiber_swap(&main_fiber, &job->fiber);
    running_job = nullptr;
    if (!job->done) {
        g_queue_push_tail(&unfinished_jobs, job);
    } else if (job->destroy != nullptr) {
        job->destroy(job->context);
        g_aligned_free(job);
    }
}

void mbs_job_yield(void) {
    static unsigned call_count; // reading the clock costs as much as the shortest steps
    if (running_job != nullptr && ++call_count % 4 == 0 && emscripten_get_now() > slice_deadline) {
        emscripten_fiber_swap(&running_job->fiber, &main_fiber);
    }
}

bool mbs_jobs_run(double milliseconds) {
    const double deadline = emscripten_get_now() + milliseconds;
    while (unfinished_jobs.length > 0 && emscripten_get_now() < deadline) {
        resume_job(g_queue_peek_head(&unfinished_jobs), fmin(emscripten_get_now() + SLICE_MILLISECONDS, deadline));
    }
    return unfinished_jobs.length > 0;
}

mbs_job *mbs_job_start(void (*work)(void *context), void *context) {
    mbs_job *job = g_aligned_alloc(1, sizeof *job, alignof(mbs_job));
    job->work = work;
    job->destroy = nullptr;
    job->context = context;
    job->done = false;
    emscripten_fiber_init(&job->fiber, run_job, job, job->stack, STACK_BYTES, job->asyncify_stack, ASYNCIFY_BYTES);
    g_queue_push_head(&unfinished_jobs, job);
    return job;
}

void *mbs_job_collect(mbs_job **job, bool wait) {
    if (*job == nullptr || !(wait || (*job)->done)) {
        return nullptr;
    }
    if (!(*job)->done) {
        resume_job(*job, INFINITY);
    }
    void *context = (*job)->context;
    g_aligned_free(g_steal_pointer(job));
    return context;
}

void mbs_job_discard(mbs_job **job, void (*destroy)(void *context)) {
    if (*job != nullptr && (*job)->done) {
        destroy(mbs_job_collect(job, false));
    } else if (*job != nullptr) {
        g_steal_pointer(job)->destroy = destroy;
    }
}
