#include "support/support.h"

#include "core/fail.h"
#include "core/parallel.h"
#include "engine/batch.h"

constexpr size_t TASK_COUNT = 40;

typedef struct batch_fixture {
    size_t first_failing_index;
    double cancel_fraction;
    double last_fraction;
    size_t finished_count;
    int finish_counts[TASK_COUNT];
} batch_fixture;

static mbs_status run_task(void *context, mbs_batch_task *task, mbs_error *error) {
    batch_fixture *fixture = context;
    if (task->index == fixture->first_failing_index) {
        g_usleep(20'000); // lets a later task fail first
    }
    MBS_TRY(mbs_progress_report(task->progress, "running a task", 0.5, error));
    if (task->index >= fixture->first_failing_index) {
        return MBS_FAIL(error, MBS_BLOWUP, "task %zu failed", task->index);
    }
    task->result = &fixture->finish_counts[task->index];
    return MBS_OK;
}

static mbs_status finish_task(void *context, mbs_batch_task *task, mbs_error *) {
    batch_fixture *fixture = context;
    fixture->finished_count++;
    ++*(int *)task->result;
    return MBS_OK;
}

static bool record_progress(void *context, const char *label, double fraction) {
    batch_fixture *fixture = context;
    ck_assert_str_eq(label, "testing");
    ck_assert_double_ge(fraction, fixture->last_fraction);
    fixture->last_fraction = fraction;
    return fraction < fixture->cancel_fraction;
}

static mbs_status run_batch(batch_fixture *fixture, int thread_count, mbs_error *error) {
    mbs_set_thread_count(thread_count);
    return mbs_batch_run(&(mbs_batch){.task_count = TASK_COUNT,
                                      .run_task = run_task,
                                      .finish_task = finish_task,
                                      .context = fixture,
                                      .progress = &(mbs_progress){record_progress, fixture},
                                      .label = "testing",
                                      .progress_offset = TASK_COUNT},
                         error);
}

START_TEST(each_task_finishes_once) {
    mbs_error error;
    batch_fixture fixture = {.first_failing_index = SIZE_MAX, .cancel_fraction = 2, .last_fraction = 0.5};
    assert_ok(run_batch(&fixture, 3, &error));
    ck_assert_double_eq(fixture.last_fraction, 1);
    for (size_t i = 0; i < TASK_COUNT; i++) {
        ck_assert_int_eq(fixture.finish_counts[i], 1);
    }
}

START_TEST(lowest_failing_index_determines_error) {
    for (int thread_count = 1; thread_count <= 3; thread_count++) {
        mbs_error error;
        batch_fixture fixture = {.first_failing_index = 7, .cancel_fraction = 2};
        ck_assert_int_eq(run_batch(&fixture, thread_count, &error), MBS_BLOWUP);
        ck_assert_str_eq(error.message, "task 7 failed");
        ck_assert_uint_eq(fixture.finished_count, 7);
    }
}

START_TEST(cancellation_skips_remaining_tasks) {
    mbs_error error;
    batch_fixture fixture = {.first_failing_index = SIZE_MAX, .cancel_fraction = 0.75};
    ck_assert_int_eq(run_batch(&fixture, 3, &error), MBS_CANCELLED);
    assert_contains(error.message, "testing");
    ck_assert_uint_ge(fixture.finished_count, TASK_COUNT / 2);
    ck_assert_uint_lt(fixture.finished_count, TASK_COUNT / 2 + 3);
}

DEFINE_SUITE(batch, each_task_finishes_once, lowest_failing_index_determines_error, cancellation_skips_remaining_tasks)
