// Divides a soup's slots among threads.
#include "engine/engine.h"

#include "core/fail.h"
#include "core/parallel.h"

#include <stdlib.h>

// Below this, synchronization costs more than a thread saves.
constexpr uint32_t MIN_SLOTS_PER_WORKER = 4096;

void mbs_workers_allocate(mbs_soup *soup) {
    const uint32_t slot_count = soup->slot_count;
    const uint32_t max_count = slot_count < MIN_SLOTS_PER_WORKER ? 1 : slot_count / MIN_SLOTS_PER_WORKER;
    const uint32_t thread_count = (uint32_t)mbs_get_thread_count();
    const uint32_t count = max_count < thread_count ? max_count : thread_count;
    const uint64_t tile_count = slot_count / MBS_TILE_SIZE + 1;
    soup->workers = MBS_NEW(&soup->arena, mbs_worker, count);
    soup->worker_count = soup->workers != nullptr ? count : 0;
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        mbs_worker *worker = &soup->workers[w];
        worker->begin = (uint32_t)(tile_count * w / count) * MBS_TILE_SIZE;
        worker->end = w + 1 < count ? (uint32_t)(tile_count * (w + 1) / count) * MBS_TILE_SIZE : slot_count;
        worker->deferred_head = MBS_NEW(&soup->arena, uint32_t, tile_count);
        worker->new_displaced = MBS_NEW(&soup->arena, uint32_t, worker->end - worker->begin + MBS_PADDING);
    }
}

void mbs_workers_free(mbs_soup *soup) {
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        mbs_arena_free(&soup->workers[w].ring_arena);
        free(soup->workers[w].deferred.items);
        free(soup->workers[w].contacts.items);
    }
}

typedef struct worker_job {
    const mbs_soup *soup;
    void (*run)(const mbs_soup *, mbs_worker *);
} worker_job;

static void run_worker_job(void *context, size_t index) {
    const worker_job *job = context;
    job->run(job->soup, &job->soup->workers[index]);
}

void mbs_workers_run(const mbs_soup *soup, void (*job)(const mbs_soup *, mbs_worker *)) {
    if (soup->worker_count == 1) {
        job(soup, soup->workers);
    } else {
        mbs_parallel_for_static(soup->worker_count, run_worker_job, &(worker_job){soup, job});
    }
}

mbs_status mbs_workers_check_memory(const mbs_soup *soup, mbs_error *error) {
    for (uint32_t w = 0; w < soup->worker_count; w++) {
        const mbs_worker *worker = &soup->workers[w];
        if (worker->ring_arena.failed || worker->deferred.failed || worker->contacts.failed) {
            return MBS_OUT_OF_MEMORY(error);
        }
    }
    return MBS_OK;
}
