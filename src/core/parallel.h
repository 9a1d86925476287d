// The only interface to threads. OpenMP sets their number; a build without OpenMP is serial.
#pragma once

#include <pthread.h>
#include <stddef.h>

int mbs_get_processor_count(void);

// The number of threads that a parallel loop started by this thread would use. Loops do not nest,
// so it is 1 inside a parallel loop.
int mbs_get_thread_count(void);

// Applies to loops started by the calling thread. Returns the previous count.
int mbs_set_thread_count(int thread_count);

typedef void mbs_loop_body(void *context, size_t index);

// Calls body(context, index) for each index in [0, count), starting them in increasing order as
// threads become idle. If count is 1, `body` may start a parallel loop of its own.
void mbs_parallel_for(size_t count, mbs_loop_body *body, void *context);

// As mbs_parallel_for, with one thread for each index. An index runs on the same thread in every
// call unless that thread is late, which keeps its data in that core's cache.
void mbs_parallel_for_static(size_t count, mbs_loop_body *body, void *context);

// Guards a critical section. Not recursive. Initialize with MBS_MUTEX_INIT; needs no destruction.
typedef struct mbs_mutex {
    pthread_mutex_t handle;
} mbs_mutex;

#define MBS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}

void mbs_mutex_lock(mbs_mutex *mutex);
void mbs_mutex_unlock(mbs_mutex *mutex);
