// A pool of threads that sleep when idle. OpenMP supplies only the thread count: its barriers spin
// for milliseconds and wait for every thread, which is many times slower on a busy machine. Here the
// caller runs any index that no other thread has started.
#include "core/parallel.h"

void mbs_mutex_lock(mbs_mutex *mutex) {
    pthread_mutex_lock(&mutex->handle);
}

void mbs_mutex_unlock(mbs_mutex *mutex) {
    pthread_mutex_unlock(&mutex->handle);
}

static void run_serially(size_t count, mbs_loop_body *body, void *context) {
    for (size_t index = 0; index < count; index++) {
        body(context, index);
    }
}

#ifdef _OPENMP
#include <omp.h>
#include <stdatomic.h>
#include <stdint.h>

constexpr size_t MAX_THREADS = 1024;

// About the cost of sleeping and waking.
constexpr double SPIN_SECONDS = 20e-6;

typedef struct parallel_loop {
    size_t count, thread_count;
    mbs_loop_body *body;
    void *context;
    bool is_static; // thread i prefers index i
    atomic_size_t next_index;
} parallel_loop;

typedef struct thread_pool {
    pthread_mutex_t mutex;
    pthread_cond_t loop_started, workers_finished;
    size_t worker_count;      // excluding the caller, which is thread 0
    parallel_loop *loop;      // that workers may join, or nullptr
    atomic_size_t generation; // the number of loops started
    atomic_size_t active_count;
    atomic_bool is_reserved;
    atomic_bool is_claimed[MAX_THREADS]; // by index of a static loop
} thread_pool;

#define POOL_INIT {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER}

static thread_pool pool = POOL_INIT;
static thread_local bool is_in_loop;

int mbs_get_processor_count(void) {
    return omp_get_num_procs();
}

int mbs_get_thread_count(void) {
    return is_in_loop || omp_in_parallel() ? 1 : omp_get_max_threads();
}

int mbs_set_thread_count(int thread_count) {
    const int previous = omp_get_max_threads();
    omp_set_num_threads(thread_count);
    return previous;
}

static void run_indices(parallel_loop *loop, size_t thread) {
    if (loop->is_static) {
        for (size_t i = 0; i < loop->count; i++) {
            const size_t index = (thread + i) % loop->count;
            if (!pool.is_claimed[index] && !atomic_exchange(&pool.is_claimed[index], true)) {
                loop->body(loop->context, index);
            }
        }
        return;
    }
    for (size_t index = loop->next_index++; index < loop->count; index = loop->next_index++) {
        loop->body(loop->context, index);
    }
}

static void spin_until(const atomic_size_t *counter, size_t expected) {
    const double deadline = omp_get_wtime() + SPIN_SECONDS;
    while (*counter != expected && omp_get_wtime() < deadline) {
    }
}

static void *run_worker(void *argument) {
    const size_t thread = (uintptr_t)argument;
    is_in_loop = true;
    for (size_t generation = 0;;) {
        spin_until(&pool.generation, generation + 1);
        pthread_mutex_lock(&pool.mutex);
        while (pool.generation == generation) {
            pthread_cond_wait(&pool.loop_started, &pool.mutex);
        }
        generation = pool.generation;
        parallel_loop *loop = pool.loop != nullptr && thread < pool.loop->thread_count ? pool.loop : nullptr;
        pool.active_count += loop != nullptr;
        pthread_mutex_unlock(&pool.mutex);
        if (loop != nullptr) {
            run_indices(loop, thread);
            if (--pool.active_count == 0) {
                pthread_mutex_lock(&pool.mutex);
                pthread_mutex_unlock(&pool.mutex);
                pthread_cond_signal(&pool.workers_finished);
            }
        }
    }
    return nullptr;
}

// A child of fork has no workers.
static void reset_pool(void) {
    pool = (thread_pool)POOL_INIT;
}

static void register_fork_handler(void) {
    pthread_atfork(nullptr, nullptr, reset_pool);
}

// If a thread cannot be created, the others run its indices.
static void create_workers(size_t worker_count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
    for (pthread_t thread; pool.worker_count < worker_count; pool.worker_count++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the argument is the thread's index.
        if (pthread_create(&thread, nullptr, run_worker, (void *)(pool.worker_count + 1)) != 0) {
            return;
        }
        pthread_detach(thread);
    }
}

static void run_on_pool(parallel_loop *loop) {
    create_workers(loop->thread_count - 1);
    for (size_t index = 0; loop->is_static && index < loop->count; index++) {
        pool.is_claimed[index] = false;
    }
    pthread_mutex_lock(&pool.mutex);
    pool.loop = loop;
    pthread_mutex_unlock(&pool.mutex);
    pool.generation++;
    pthread_mutex_lock(&pool.mutex); // orders the increment before any worker's wait
    pthread_mutex_unlock(&pool.mutex);
    pthread_cond_broadcast(&pool.loop_started);

    run_indices(loop, 0);

    pthread_mutex_lock(&pool.mutex);
    pool.loop = nullptr;
    pthread_mutex_unlock(&pool.mutex);
    spin_until(&pool.active_count, 0);
    if (pool.active_count > 0) {
        pthread_mutex_lock(&pool.mutex);
        while (pool.active_count > 0) {
            pthread_cond_wait(&pool.workers_finished, &pool.mutex);
        }
        pthread_mutex_unlock(&pool.mutex);
    }
}

// One loop uses the pool at a time; a concurrent or nested loop runs on its caller.
static void run_loop(size_t count, bool is_static, mbs_loop_body *body, void *context) {
    if (count <= 1 || is_in_loop) {
        run_serially(count, body, context);
        return;
    }
    size_t thread_count = is_static ? count : (size_t)mbs_get_thread_count();
    thread_count = thread_count < count ? thread_count : count;
    thread_count = thread_count < MAX_THREADS ? thread_count : MAX_THREADS;
    is_in_loop = true;
    if (thread_count > 1 && !atomic_exchange(&pool.is_reserved, true)) {
        run_on_pool(&(parallel_loop){count, thread_count, body, context, is_static && count <= MAX_THREADS});
        pool.is_reserved = false;
    } else {
        run_serially(count, body, context);
    }
    is_in_loop = false;
}
#else
int mbs_get_processor_count(void) {
    return 1;
}

int mbs_get_thread_count(void) {
    return 1;
}

int mbs_set_thread_count(int) {
    return 1;
}

static void run_loop(size_t count, bool, mbs_loop_body *body, void *context) {
    run_serially(count, body, context);
}
#endif

void mbs_parallel_for(size_t count, mbs_loop_body *body, void *context) {
    run_loop(count, false, body, context);
}

void mbs_parallel_for_static(size_t count, mbs_loop_body *body, void *context) {
    run_loop(count, true, body, context);
}
