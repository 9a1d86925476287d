// The stage `census`. It costs one further simulation, that of the twin.
#include "analysis/stage.h"

#include "analysis/census/census.h"
#include "analysis/common/averages.h"
#include "core/random.h"
#include "graph/cells.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <string.h>

// Bounds the history's size for long runs.
constexpr int MAX_WINDOW = 2048;

static size_t get_window_length(int64_t frames) {
    return (size_t)MIN(frames / 4, MAX_WINDOW);
}

static size_t count_frames(const mbs_setup *setup) {
    return MAX(MBS_CENSUS_MIN_FRAMES, 2 * MAX(get_window_length(setup->soup.frames), (size_t)setup->blanket.window));
}

static mbs_status create_twin(const mbs_experiment *experiment, mbs_soup **twin, mbs_error *error) {
    const mbs_soup_state *original = &experiment->state;
    mbs_random random = mbs_random_create_stream(original->seed, "twin", 0);
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_sample(&experiment->setup.soup, mbs_random_next_bits(&random), &state, error));
    memcpy(state.rate, original->rate,
           (size_t)original->particle_count * state.shape.constant_count * sizeof *state.rate);
    memcpy(state.closed, original->closed, original->particle_count);
    return mbs_soup_restore(&experiment->setup.soup, &state, twin, error);
}

// Samples the same frames as the history's last window.
static mbs_status run_twin(mbs_soup *twin, int64_t end, int64_t window, const mbs_progress *progress,
                           mbs_averages *averages, mbs_error *error) {
    for (int64_t frame = 0; frame < end;) {
        const int64_t step = (end - frame - 1) % MBS_AVERAGES_STRIDE + 1;
        MBS_TRY(mbs_soup_run(twin, step, nullptr, nullptr, error));
        frame += step;
        if (end - frame < window) {
            mbs_averages_add_frame(averages, mbs_soup_get_frame(twin));
        }
        MBS_TRY(mbs_progress_report(progress, "running a twin", (double)frame / (double)end, error));
    }
    return MBS_OK;
}

static double compute_memory_ratio(const double *last, const double *previous, const double *twin, size_t count) {
    double between = 0, within = 0;
    for (size_t i = 0; i < count; i++) {
        between += fabs(last[i] - twin[i]);
        within += fabs(last[i] - previous[i]);
    }
    return between / within;
}

static void locate_closed(const mbs_soup_state *state, mbs_averages *last, mbs_census *census) {
    memcpy(last->scratch, last->distance, state->particle_count * sizeof(double));
    const double median = mbs_select_median(last->scratch, 1, state->particle_count);
    double outer_count = 0;
    for (size_t i = 0; i < state->particle_count; i++) {
        census->closed_count += state->closed[i];
        outer_count += state->closed[i] && last->distance[i] > median;
    }
    census->closed_outer = census->closed_count > 0 ? outer_count / census->closed_count : NAN;
}

static mbs_status compare_windows(const mbs_experiment *experiment, mbs_soup *twin_soup, const mbs_progress *progress,
                                  mbs_census *census, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    const uint32_t particles = experiment->state.particle_count;
    mbs_averages last = mbs_averages_allocate(&arena, particles);
    mbs_averages previous = mbs_averages_allocate(&arena, particles);
    mbs_averages twin = mbs_averages_allocate(&arena, particles);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const size_t end = mbs_history_get_count(experiment->history);
    const size_t window = MIN(get_window_length(experiment->state.frame), end / 2);
    mbs_averages_add_history(&last, experiment->history, end, window);
    mbs_averages_add_history(&previous, experiment->history, end - window, window);
    MBS_TRY(run_twin(twin_soup, experiment->state.frame, (int64_t)window, progress, &twin, error));
    census->speed_drift = last.motion.speed / previous.motion.speed - 1;
    census->radius_drift = last.motion.radius / previous.motion.radius - 1;
    census->position_memory = compute_memory_ratio(last.distance, previous.distance, twin.distance, particles);
    census->chemistry_memory = compute_memory_ratio(last.last_state, previous.last_state, twin.last_state, particles);
    locate_closed(&experiment->state, &last, census);
    return MBS_OK;
}

static mbs_status count_closed_internal(const mbs_experiment *experiment, mbs_blanket_rule rule, mbs_census *census,
                                        mbs_error *error) {
    mbs_blanket_config blanket_config = experiment->setup.blanket;
    blanket_config.rule = rule;
    mbs_partition partition;
    MBS_TRY(mbs_partition_find(&experiment->blanket.graph, &blanket_config, &partition, error));
    for (uint32_t i = 0; i < partition.count[MBS_ROLE_INTERNAL]; i++) {
        census->closed_internal[rule] += experiment->state.closed[partition.members[MBS_ROLE_INTERNAL][i]];
    }
    mbs_partition_free(&partition);
    return MBS_OK;
}

static void compare_blankets(const mbs_partition *previous, const mbs_blanket *current, uint8_t *exposed,
                             mbs_census *census) {
    const mbs_graph *graph = &current->graph;
    for (uint32_t target = 0; target < graph->particle_count; target++) {
        for (size_t edge = graph->row_offsets[target]; edge < graph->row_offsets[target + 1]; edge++) {
            exposed[target] |= previous->role[graph->source[edge]] == MBS_ROLE_EXTERNAL;
            exposed[graph->source[edge]] |= previous->role[target] == MBS_ROLE_EXTERNAL;
        }
    }
    const uint32_t count = previous->count[MBS_ROLE_INTERNAL];
    double retained_count = 0, screened_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t particle = previous->members[MBS_ROLE_INTERNAL][i];
        retained_count += current->partition.role[particle] == MBS_ROLE_INTERNAL;
        screened_count += !exposed[particle];
    }
    census->internal_retained = retained_count / count;
    census->internal_screened = screened_count / count;
}

static mbs_status measure_blanket_persistence(const mbs_experiment *experiment, mbs_census *census, mbs_error *error) {
    MBS_AUTO_ARENA arena = {};
    const size_t end = mbs_history_get_count(experiment->history), window = (size_t)experiment->setup.blanket.window;
    uint8_t *exposed = MBS_NEW(&arena, uint8_t, experiment->state.particle_count);
    if (exposed == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    if (end < 2 * window) {
        return MBS_OK;
    }
    [[gnu::cleanup(mbs_blanket_free)]] mbs_blanket earlier = {};
    MBS_TRY(mbs_graph_create_for_method(experiment->history, end - window, &experiment->setup.blanket, &earlier.graph,
                                        error));
    MBS_TRY(mbs_partition_find(&earlier.graph, &experiment->setup.blanket, &earlier.partition, error));
    if (earlier.partition.outcome == MBS_BLANKET_FOUND) {
        compare_blankets(&earlier.partition, &experiment->blanket, exposed, census);
    }
    return MBS_OK;
}

static json_t *closed_internal_to_json(const mbs_census *census, mbs_blanket_rule rule) {
    return census->closed_count > 0 ? json_boolean(census->closed_internal[rule] > 0) : json_null();
}

static json_t *to_json(const mbs_experiment *experiment) {
    const mbs_census *census = experiment->stage[MBS_STAGE_CENSUS].result;
    json_t *object = json_pack("{s:i, s:o, s:o}", "closed", (int)census->closed_count, "closed_internal",
                               closed_internal_to_json(census, MBS_RULE_COPARENTS), "closed_internal_spm",
                               closed_internal_to_json(census, MBS_RULE_SPM));
    mbs_json_set_number(object, "closed_outer", census->closed_outer);
    mbs_json_set_number(object, "speed_drift", census->speed_drift);
    mbs_json_set_number(object, "radius_drift", census->radius_drift);
    mbs_json_set_number(object, "place_memory", census->position_memory);
    mbs_json_set_number(object, "chemistry_memory", census->chemistry_memory);
    mbs_json_set_number(object, "internal_kept", census->internal_retained);
    mbs_json_set_number(object, "internal_screened", census->internal_screened);
    return object;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    if (mbs_history_get_count(experiment->history) < MBS_CENSUS_MIN_FRAMES) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "The history has %zu frames; the minimum is %d.",
                        mbs_history_get_count(experiment->history), MBS_CENSUS_MIN_FRAMES);
    }
    mbs_census *census = result;
    *census = (mbs_census){.internal_retained = NAN, .internal_screened = NAN};
    MBS_TRY(count_closed_internal(experiment, MBS_RULE_COPARENTS, census, error));
    MBS_TRY(count_closed_internal(experiment, MBS_RULE_SPM, census, error));
    MBS_TRY(measure_blanket_persistence(experiment, census, error));
    mbs_soup *twin = nullptr;
    MBS_TRY(create_twin(experiment, &twin, error));
    const mbs_status status = compare_windows(experiment, twin, context->progress, census, error);
    mbs_soup_destroy(twin);
    return status;
}

const mbs_param mbs_census_params[] = {{}};

const mbs_stage_descriptor mbs_census_stage = {
    .name = "census",
    .json_key = "census",
    .flags = MBS_STAGE_NEEDS_PARTITION | MBS_STAGE_NEEDS_SOUP,
    .result_size = sizeof(mbs_census),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = to_json,
};
