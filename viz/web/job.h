// Scheduling of the laboratory's jobs (lab/job.h), which run as coroutines in the browser.
#pragma once

// Runs the unfinished jobs in turn for about `milliseconds`. Returns whether any remains.
bool mbs_jobs_run(double milliseconds);

// Suspends the running job if its time slice has expired. Does nothing outside a job.
void mbs_job_yield(void);
