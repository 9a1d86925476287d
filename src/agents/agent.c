// The lifecycle of an agent, and its recorded series and measures.
#include "agents/demos/demo.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// A live agent retains between this many rows and twice as many.
constexpr int LIVE_ROWS = 512;

mbs_status mbs_agent_create(const mbs_agent_setup *setup, mbs_agent **agent, mbs_error *error) {
    *agent = nullptr;
    MBS_TRY(mbs_params_check(setup->kind->table, &setup->config, error));
    mbs_arena arena = {};
    mbs_agent *result = MBS_NEW(&arena, mbs_agent, 1);
    mbs_agent_work *work = MBS_NEW(&arena, mbs_agent_work, 1);
    void *state = mbs_arena_alloc(&arena, 1, setup->kind->ops->state_size);
    if (arena.failed) {
        mbs_arena_free(&arena);
        return MBS_OUT_OF_MEMORY(error);
    }
    result->setup = *setup;
    result->work = work;
    *work = (mbs_agent_work){arena, state};
    mbs_status status = setup->kind->ops->init(result, state, error);
    status = status == MBS_OK ? mbs_agent_refresh(result, error) : status;
    if (status != MBS_OK) {
        mbs_agent_destroy(result);
        return status;
    }
    *agent = result;
    return MBS_OK;
}

void mbs_agent_destroy(mbs_agent *agent) {
    if (agent == nullptr) {
        return;
    }
    if (agent->setup.kind->ops->destroy != nullptr) {
        agent->setup.kind->ops->destroy(agent->work->state);
    }
    mbs_filter_destroy(agent->work->filter);
    for (size_t i = 0; i < agent->series_count; i++) {
        free(agent->work->buffers[i].items);
    }
    mbs_agent_task_free(agent->work->owned_task);
    g_free(agent->work->name);
    mbs_arena_free(&agent->work->arena);
}

void mbs_agent_task_free(mbs_agent_task *task) {
    if (task != nullptr) {
        mbs_discrete_destroy(task->world);
        mbs_discrete_destroy(task->model);
        g_strfreev(task->states);
        g_strfreev(task->outcomes);
        g_strfreev(task->actions);
        g_free(task->observations);
        g_free(task->actions_taken);
        g_free(task);
    }
}

mbs_status mbs_agent_refresh(mbs_agent *agent, mbs_error *error) {
    const mbs_agent_ops *ops = agent->setup.kind->ops;
    if (ops->refresh != nullptr) {
        MBS_TRY(ops->refresh(agent, agent->work->state, error));
    }
    agent->finished = agent->progress >= 1 && (ops->finishes_when_live || !agent->setup.live);
    return agent->work->failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

mbs_status mbs_agent_step(mbs_agent *agent, mbs_error *error) {
    if (agent->finished) {
        return MBS_OK;
    }
    agent->steps++;
    MBS_TRY(agent->setup.kind->ops->step(agent, agent->work->state, error));
    return mbs_agent_refresh(agent, error);
}

mbs_status mbs_agent_run(mbs_agent *agent, const mbs_progress *progress, mbs_error *error) {
    while (agent->progress < 1) {
        MBS_TRY(mbs_agent_step(agent, error));
        MBS_TRY(mbs_progress_report(progress, agent->setup.kind->name, agent->progress, error));
    }
    agent->measure_count = 0;
    agent->detail[0] = '\0';
    agent->setup.kind->ops->finalize(agent, agent->work->state);
    return mbs_agent_refresh(agent, error);
}

bool mbs_agent_is_touchable(const mbs_agent_kind *kind) {
    return kind->ops->touch != nullptr;
}

mbs_status mbs_agent_touch(mbs_agent *agent, double x, double y, bool is_drag, mbs_error *error) {
    const mbs_agent_ops *ops = agent->setup.kind->ops;
    if (ops->touch == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "agent '%s' does not accept pointer input", agent->setup.kind->name);
    }
    if (!(fabs(x) < 1e6 && fabs(y) < 1e6)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "point (%g, %g) is out of range; coordinates must be below 1e6 in magnitude", x, y);
    }
    ops->touch(agent, agent->work->state, x, y, is_drag);
    return mbs_agent_refresh(agent, error);
}

static size_t find_series_index(const mbs_agent *agent, const char *name) {
    size_t i = 0;
    while (i < agent->series_count && strcmp(agent->series[i].name, name) != 0) {
        i++;
    }
    return i;
}

const mbs_agent_series *mbs_agent_find_series(const mbs_agent *agent, const char *name) {
    static const mbs_agent_series empty = {"", 1};
    const size_t i = find_series_index(agent, name);
    return i < agent->series_count ? &agent->series[i] : &empty;
}

const double *mbs_agent_row(const mbs_agent *agent, const char *name, int64_t row) {
    const mbs_agent_series *series = mbs_agent_find_series(agent, name);
    const size_t index = (size_t)(row < 0 ? row + (int64_t)series->rows : row);
    return index < series->rows ? series->values + index * series->width : nullptr;
}

// Truncates a series to `retained_rows`, and appends the rows of `source`.
static void store_rows(mbs_agent *agent, const mbs_agent_series *source, size_t retained_rows) {
    const size_t i = find_series_index(agent, source->name);
    if (i == MBS_AGENT_MAX_SERIES) {
        agent->work->failed = true;
        return;
    }
    agent->series_count += i == agent->series_count;
    mbs_agent_series *series = &agent->series[i];
    mbs_list *buffer = &agent->work->buffers[i];
    const size_t added_count = source->rows * source->width;
    series->name = source->name;
    buffer->count = retained_rows * source->width;
    if (!mbs_list_reserve(buffer, added_count + 1, sizeof(double))) {
        agent->work->failed = true;
        return;
    }
    *series = (mbs_agent_series){source->name,    source->width, retained_rows + source->rows,
                                 series->dropped, buffer->items, source->display_only};
    mbs_vector_copy(series->values + buffer->count, source->values, added_count);
}

void mbs_agent_append_row(mbs_agent *agent, const char *name, size_t width, const double *row) {
    const size_t i = find_series_index(agent, name);
    if (agent->setup.live && i < agent->series_count && agent->series[i].rows == 2 * LIVE_ROWS) {
        mbs_agent_series *series = &agent->series[i];
        mbs_vector_copy(series->values, series->values + LIVE_ROWS * width, LIVE_ROWS * width);
        series->rows = LIVE_ROWS;
        series->dropped += LIVE_ROWS;
    }
    store_rows(agent, &(mbs_agent_series){name, width, 1, .values = (double *)row},
               mbs_agent_find_series(agent, name)->rows);
}

void mbs_agent_append_value(mbs_agent *agent, const char *name, double value) {
    mbs_agent_append_row(agent, name, 1, &value);
}

void mbs_agent_set_series(mbs_agent *agent, const char *name, size_t rows, size_t width, const double *values) {
    store_rows(agent, &(mbs_agent_series){name, width, rows, .values = (double *)values}, 0);
}

void mbs_agent_set_display_series(mbs_agent *agent, const char *name, size_t rows, size_t width, const double *values) {
    store_rows(agent, &(mbs_agent_series){name, width, rows, 0, (double *)values, true}, 0);
}

double mbs_agent_add_measure(mbs_agent *agent, const char *name, double value) {
    if (agent->measure_count < MBS_AGENT_MAX_SERIES) {
        agent->measures[agent->measure_count++] = (mbs_agent_measure){name, value};
    }
    return value;
}

double mbs_agent_get_measure(const mbs_agent *agent, const char *name) {
    for (size_t i = 0; i < agent->measure_count; i++) {
        if (strcmp(agent->measures[i].name, name) == 0) {
            return agent->measures[i].value;
        }
    }
    return NAN;
}

void mbs_agent_set_headline(mbs_agent *agent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(agent->headline, sizeof agent->headline, format, arguments);
    va_end(arguments);
}

void mbs_agent_append_detail(mbs_agent *agent, const char *format, ...) {
    const size_t length = strlen(agent->detail);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(agent->detail + length, sizeof agent->detail - length, format, arguments);
    va_end(arguments);
}

double mbs_agent_sum_series(const mbs_agent *agent, const char *name) {
    const mbs_agent_series *series = mbs_agent_find_series(agent, name);
    double sum = 0;
    for (size_t i = 0; i < series->rows * series->width; i++) {
        sum += series->values[i];
    }
    return sum;
}

double mbs_agent_correlate(const double *a, const double *b, size_t stride, size_t rows) {
    return rows < 3 ? NAN : mbs_compute_correlation(a, stride, b, stride, rows);
}
