// Background jobs. job.c holds all of the laboratory's threading, so a platform without threads
// replaces that one file.
#pragma once

typedef struct mbs_job mbs_job;

// Configures the thread pools for use with jobs. With `reserve_core`, the simulation leaves one
// core free for them.
void mbs_job_configure_threads(bool reserve_core);

// Starts work(context). The job owns `context` until it is collected.
[[nodiscard]] mbs_job *mbs_job_start(void (*work)(void *context), void *context);

// If *job has finished, frees it, sets *job to nullptr and returns its context. Returns nullptr if
// *job is nullptr, or if it is still running and `wait` is false.
void *mbs_job_collect(mbs_job **job, bool wait);

// Drops *job, which may be nullptr, and calls destroy(context) once it has finished. That may be
// after this returns, so the work must use nothing but `context`.
void mbs_job_discard(mbs_job **job, void (*destroy)(void *context));
