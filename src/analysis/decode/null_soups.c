// Each null soup provides either a source or a target. With the observed source and target they
// form a grid, whose cells are all fitted and scored identically. If the observed source and target
// are independent, rows are exchangeable and so are columns, so the observed cell's rank is
// uniform: an exact test with (a + 1)(b + 1) - 1 null scores from a + b soups.
//
// Soups are added in steps, each of which adds a row or a column. The order affects only how soon
// decode.stop_early can stop, and neither the complete grid nor the decision.
#include "analysis/decode/null_tests.h"

#include "analysis/decode/null_simulation.h"
#include "analysis/decode/score.h"
#include "core/fail.h"
#include "core/parallel.h"
#include "core/random.h"
#include "engine/batch.h"

#include <glib.h>

// A soup that diverges or lacks the task's particles is redrawn, up to this limit.
constexpr int MAX_ATTEMPTS = 12;

// A soup of at least this many particles uses every thread itself, and its target is too large to retain.
constexpr int MIN_LARGE_PARTICLE_COUNT = 4096;

// A null soup's row or column. Soups are added in parallel, so each has its own arena.
typedef struct grid_line {
    mbs_arena arena;
    bool filled;
    mbs_design design;     // of a source
    mbs_response response; // of a target
} grid_line;

typedef struct score_grid {
    mbs_decode_task *task;
    bool active;
    grid_line *lines;       // for each step
    double *mean_r, *max_r; // over all columns, and over signals; in the order of the steps
} score_grid;

typedef struct null_test {
    const mbs_simulation_spec *spec;
    int64_t last_frame;
    size_t frames;
    size_t soup_count;
    bool is_interleaved; // whether sources and targets alternate; otherwise the sources are first
    score_grid *grids;
    size_t grid_count;
    size_t first_step; // of the current batch
} null_test;

// Counts the sources among the first `step_count` steps.
static size_t count_sources(const null_test *test, size_t step_count) {
    return test->is_interleaved ? (step_count + 1) / 2 : MIN(step_count, (test->soup_count + 1) / 2);
}

static bool is_source(const null_test *test, size_t step) {
    return count_sources(test, step + 1) > count_sources(test, step);
}

// Soups are numbered with the sources first, in either order of steps.
static size_t get_soup_index(const null_test *test, size_t step) {
    const size_t source_count = count_sources(test, step);
    return is_source(test, step) ? source_count : count_sources(test, test->soup_count) + step - source_count;
}

// Counts the cells, including the observed one, that the first `step_count` steps fill.
static size_t count_cells(const null_test *test, size_t step_count) {
    const size_t source_count = count_sources(test, step_count);
    return (source_count + 1) * (step_count - source_count + 1);
}

static mbs_status score_cell(const score_grid *grid, size_t cell, const mbs_design *design,
                             const mbs_response *response, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    mbs_fit fit;
    MBS_TRY(mbs_fit_create(design, response, &arena, &fit, error));
    grid->mean_r[cell] = mbs_response_average(response, fit.r, 0, response->columns);
    grid->max_r[cell] = -1;
    for (uint32_t s = 0; s < response->signal_count; s++) {
        const mbs_signal signal = response->signals[s];
        grid->max_r[cell] =
            fmax(grid->max_r[cell], mbs_response_average(response, fit.r, signal.first_column, signal.width));
    }
    return MBS_OK;
}

// Pairs a step's line with the observed one of the other side, and then with those of earlier steps.
static mbs_status score_line(const null_test *test, const score_grid *grid, size_t step, mbs_error *error) {
    const grid_line *line = &grid->lines[step];
    const grid_line observed = {
        .filled = true, .design = grid->task->regression.design, .response = grid->task->regression.response};
    const bool is_row = is_source(test, step);
    size_t cell = count_cells(test, step);
    for (size_t i = 0; i <= step; i++) {
        const grid_line *other = i == 0 ? &observed : &grid->lines[i - 1];
        if (other->filled && (i == 0 || is_source(test, i - 1) != is_row)) {
            MBS_TRY(
                score_cell(grid, cell++, &(is_row ? line : other)->design, &(is_row ? other : line)->response, error));
        }
    }
    return MBS_OK;
}

static mbs_status score_step(void *context, mbs_batch_task *batch_task, mbs_error *error) {
    const null_test *test = context;
    const size_t step = test->first_step + batch_task->index;
    for (size_t g = 0; g < test->grid_count; g++) {
        if (test->grids[g].active && test->grids[g].lines[step].filled) {
            MBS_TRY(score_line(test, &test->grids[g], step, error));
        }
    }
    return MBS_OK;
}

static mbs_status fill_line(const null_test *test, const score_grid *grid, size_t step, mbs_decode_input input,
                            mbs_error *error) {
    mbs_decode_config config = grid->task->config;
    config.frames = (int32_t)test->frames;
    grid_line *line = &grid->lines[step];
    const mbs_split split = grid->task->regression.design.split;
    mbs_arena_free(&line->arena);
    if (!is_source(test, step)) {
        MBS_TRY(mbs_decode_extract_response(input, &config, split, &line->arena, &line->response, error));
        line->filled = line->response.varying_count > 0;
        return MBS_OK;
    }
    [[gnu::cleanup(mbs_series_free)]] mbs_series series = {};
    MBS_TRY(mbs_decode_extract_series(input, &config, MBS_SOURCE, &series, error));
    if (series.column_count > 0) {
        MBS_TRY(mbs_design_create(&series, &grid->task->plan, split, &line->arena, &line->design, error));
        line->filled = line->design.basis_count > 0;
    }
    return MBS_OK;
}

static bool is_needed(const null_test *test, size_t step) {
    bool needed = false;
    for (size_t g = 0; g < test->grid_count; g++) {
        needed |= test->grids[g].active && !test->grids[g].lines[step].filled;
    }
    return needed;
}

static mbs_status fill_lines(const null_test *test, size_t step, mbs_decode_input input, mbs_error *error) {
    if (mbs_history_get_count(input.history) < test->frames) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "null soup %zu has %zu frames; expected %zu", get_soup_index(test, step),
                        mbs_history_get_count(input.history), test->frames);
    }
    for (size_t g = 0; g < test->grid_count; g++) {
        const score_grid *grid = &test->grids[g];
        if (grid->active && !grid->lines[step].filled) {
            MBS_TRY(fill_line(test, grid, step, input, error));
        }
    }
    return MBS_OK;
}

static mbs_status simulate_step(void *context, mbs_batch_task *batch_task, mbs_error *error) {
    const null_test *test = context;
    const size_t step = test->first_step + batch_task->index, soup = get_soup_index(test, step);
    const mbs_simulation_spec *spec = test->spec;
    if (spec->null_inputs != nullptr) {
        for (size_t i = soup; i < spec->null_input_count && is_needed(test, step); i += test->soup_count) {
            MBS_TRY(fill_lines(test, step, spec->null_inputs[i], error));
        }
        return MBS_OK;
    }
    mbs_random seeds = mbs_random_create_stream(spec->seed, "null soup", soup);
    for (int attempt = 0; attempt < MAX_ATTEMPTS && is_needed(test, step); attempt++) {
        [[gnu::cleanup(mbs_null_simulation_free)]] mbs_null_simulation simulation = {};
        const mbs_status status = mbs_null_simulation_run(spec, mbs_random_next_bits(&seeds), test->last_frame,
                                                          test->frames, &simulation, error);
        if (status != MBS_BLOWUP) {
            MBS_TRY(status);
            MBS_TRY(fill_lines(test, step, mbs_null_simulation_get_input(&simulation), error));
        }
    }
    return MBS_OK;
}

// Deactivates a grid that is complete, lacks a soup, or meets the early stopping rule.
static mbs_status update_test(const null_test *test, score_grid *grid, size_t soup_count, mbs_error *error) {
    mbs_heldout *result = &grid->task->result;
    result->null = MBS_NULL_SOUPS;
    result->null_soup_count = (uint32_t)soup_count;
    if (!grid->lines[soup_count - 1].filled) {
        grid->active = false;
        result->outcome = MBS_DECODE_NO_NULL;
        return MBS_OK;
    }
    const double r = mbs_regression_get_mean_r(&grid->task->regression);
    const size_t null_count = count_cells(test, soup_count) - 1;
    double p = mbs_compute_rank_p(r, grid->mean_r + 1, null_count);
    if (soup_count < test->soup_count) {
        const double total_cells = (double)count_cells(test, test->soup_count);
        const double rank = round(p * (double)(null_count + 1));
        const double critical_rank = floor(MBS_DECODE_ALPHA * total_cells + 1e-9);
        if (grid->task->config.stop_early != MBS_DECODE_ON || rank <= critical_rank) {
            return MBS_OK;
        }
        // The sequential p-value of Besag and Clifford (1991).
        p = fmin(1, fmax(critical_rank / (double)count_cells(test, soup_count - 1), rank / total_cells));
    }
    for (uint32_t s = 0; s < result->signal_count && soup_count == test->soup_count; s++) {
        mbs_heldout_test_signal(result, s, result->signals[s].r, grid->max_r + 1, null_count);
    }
    grid->active = false;
    return mbs_heldout_finalize(result, r, p, grid->mean_r + 1, null_count, error);
}

// Steps are evaluated in order, so the result does not depend on `batch_size`.
static mbs_status fill_grids(null_test *test, size_t batch_size, mbs_error *error) {
    for (size_t first = 0; first < test->soup_count && is_needed(test, first); first += batch_size) {
        test->first_step = first;
        const size_t end = MIN(first + batch_size, test->soup_count);
        const mbs_batch batch = {.task_count = end - first,
                                 .run_task = simulate_step,
                                 .context = test,
                                 .progress = test->spec->progress,
                                 .label = "decoding null soups",
                                 .progress_offset = first,
                                 .progress_total = test->soup_count};
        MBS_TRY(mbs_batch_run(&batch, error));
        MBS_TRY(mbs_batch_run(&(mbs_batch){end - first, score_step, .context = test}, error));
        for (score_grid *grid = test->grids; grid < test->grids + test->grid_count; grid++) {
            for (size_t step = first; step < end && grid->active; step++) {
                MBS_TRY(update_test(test, grid, step + 1, error));
                if (!test->is_interleaved && !is_source(test, step)) {
                    mbs_arena_free(&grid->lines[step].arena);
                }
            }
        }
    }
    return MBS_OK;
}

mbs_status mbs_test_by_soups(const mbs_simulation_spec *spec, const mbs_history *history, mbs_decode_task *tasks,
                             size_t count, mbs_error *error) {
    const mbs_decode_config *config = &tasks[0].config;
    const size_t soup_count = (size_t)config->null_soups;
    const mbs_frame *last_frame = mbs_history_get_last_frame(history);
    const bool is_large = last_frame->particle_count >= MIN_LARGE_PARTICLE_COUNT;
    MBS_AUTO_ARENA arena = {};
    null_test test = {.spec = spec,
                      .last_frame = last_frame->index,
                      .frames = mbs_decode_count_used_frames(history, config),
                      .soup_count = soup_count,
                      .is_interleaved = config->stop_early == MBS_DECODE_ON && !is_large,
                      .grids = MBS_NEW(&arena, score_grid, count),
                      .grid_count = count};
    for (size_t g = 0; g < count && !arena.failed; g++) {
        test.grids[g] = (score_grid){&tasks[g], tasks[g].regression.outcome == MBS_DECODE_UNTESTED,
                                     MBS_NEW(&arena, grid_line, soup_count),
                                     MBS_NEW(&arena, double, count_cells(&test, soup_count)),
                                     MBS_NEW(&arena, double, count_cells(&test, soup_count))};
    }
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_status status = fill_grids(&test, is_large ? 1 : (size_t)mbs_get_thread_count(), error);
    for (size_t g = 0; g < test.grid_count; g++) {
        for (size_t step = 0; step < soup_count; step++) {
            mbs_arena_free(&test.grids[g].lines[step].arena);
        }
    }
    return status;
}
