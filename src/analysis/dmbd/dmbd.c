// The search over restarts, the time-shifted null and the comparison with an unmasked model.
#include "analysis/dmbd/model.h"

#include "analysis/common/tasks.h"
#include "core/fail.h"
#include "numerics/statistics.h"

const char *const mbs_dmbd_block_names[] = {"internal", "blanket", "external", nullptr};

constexpr size_t START_ITERATIONS = 25;
constexpr double TOLERANCE = 1e-6; // of the bound's increase, per element and frame
constexpr double MIN_OCCUPANCY = 0.01;
constexpr double ALPHA = 0.05;

typedef struct dmbd_search {
    const mbs_dmbd_data *data;
    const mbs_dmbd_config *config;
    uint64_t seed;
    mbs_dmbd *result;
    double *start_probabilities; // of the best unmasked start
    double start_bound;
    size_t start_index;

    mbs_dmbd_model candidates[MBS_DMBD_BLOCK_COUNT];
    const mbs_progress *progress;
    size_t finished_count;
} dmbd_search;

static void free_model(mbs_dmbd_model *model) {
    mbs_arena_free(&model->arena);
}

static void free_search(dmbd_search *search) {
    for (size_t block = 0; block < MBS_DMBD_BLOCK_COUNT; block++) {
        free_model(&search->candidates[block]);
    }
}

// Standardises each state over all elements and frames. A constant state is omitted, because it would
// favour whichever role is the largest.
static void load_data(const mbs_observations *observations, mbs_dmbd_data *data) {
    const size_t count = data->element_count, stride = observations->state_count,
                 sample_count = data->frame_count * count;
    size_t states[MBS_DMBD_MAX_STATES] = {}, state_count = 0;
    for (size_t a = 0; a < stride; a++) {
        states[state_count] = a;
        state_count += mbs_find_max(observations->values + a, stride, sample_count) >
                       mbs_find_min(observations->values + a, stride, sample_count);
    }
    data->state_count = state_count > 0 ? state_count : 1;
    for (size_t a = 0; a < state_count; a++) {
        const double *values = observations->values + states[a];
        const double mean = mbs_compute_mean(values, stride, sample_count);
        const double deviation = mbs_compute_standard_deviation(values, stride, sample_count);
        for (size_t k = 0; k < sample_count && deviation > 0; k++) {
            data->values[(k / count * state_count + a) * count + k % count] = (values[k * stride] - mean) / deviation;
        }
    }
    data->is_start[0] = true;
    for (size_t recording = 0, end = 0; recording < observations->recording_count; recording++) {
        end += observations->sample_counts[recording];
        data->is_start[end] = true;
    }
}

// Shifts each element circularly in time, within each recording.
static void shift_elements(const mbs_dmbd_data *data, const mbs_dmbd *result, mbs_random *random, double *shifted) {
    const size_t frame_length = data->state_count * data->element_count;
    const double *values = data->values;
    for (size_t recording = 0; recording < result->recording_count; recording++) {
        const size_t frame_count = result->frame_counts[recording];
        for (size_t i = 0; i < data->element_count; i++) {
            const size_t shift = mbs_random_next_below(random, (uint32_t)frame_count);
            for (size_t t = 0; t < frame_count; t++) {
                for (size_t k = i; k < frame_length; k += data->element_count) {
                    shifted[t * frame_length + k] = values[(t + shift) % frame_count * frame_length + k];
                }
            }
        }
        values += frame_count * frame_length;
        shifted += frame_count * frame_length;
    }
}

// Iterates until convergence or `max_count`, and returns the count. `history` may be null.
static size_t fit_model(mbs_dmbd_model *model, size_t max_count, double *history) {
    const double tolerance = TOLERANCE * (double)(model->data->frame_count * model->data->element_count);
    size_t count = 0;
    for (double increase = INFINITY; count < max_count && increase > tolerance; count++) {
        increase = mbs_dmbd_iterate(model);
        if (history != nullptr) {
            history[count] = model->bound;
        }
    }
    return count;
}

// Call with the mutex locked.
static mbs_status record_fit(dmbd_search *search, const mbs_dmbd_model *model, mbs_error *error) {
    search->result->max_bound_decrease = fmax(search->result->max_bound_decrease, model->max_bound_decrease);
    const int fit_count = search->config->starts + search->config->nulls + (int)MBS_DMBD_BLOCK_COUNT + 1;
    return mbs_progress_report(search->progress, "dmbd", (double)++search->finished_count / fit_count, error);
}

// The first tasks are unmasked starts on the data, and the others repeat start 0 on shifted copies.
static mbs_status run_start(void *context, size_t index, mbs_mutex *mutex, mbs_error *error) {
    dmbd_search *search = context;
    const size_t start_count = (size_t)search->config->starts;
    const bool is_null = index >= start_count;
    mbs_dmbd_data data = *search->data;
    [[gnu::cleanup(free_model)]] mbs_dmbd_model model = {};
    MBS_TRY(mbs_dmbd_model_create(&data, search->config, &model, error));
    if (is_null) {
        data.values = MBS_NEW(&model.arena, double, (data.frame_count * data.state_count * data.element_count));
        if (data.values == nullptr) {
            return MBS_OUT_OF_MEMORY(error);
        }
        mbs_random shifts = mbs_random_create_stream(search->seed, "dmbd shift", index - start_count);
        shift_elements(search->data, search->result, &shifts, data.values);
    }
    mbs_random random = mbs_random_create_stream(search->seed, "dmbd start", is_null ? 0 : index);
    mbs_dmbd_start_randomly(&model, &random);
    fit_model(&model, START_ITERATIONS, nullptr);
    mbs_mutex_lock(mutex);
    if (is_null) {
        search->result->null_statistics[index - start_count] = model.bound;
    } else if (model.bound > search->start_bound ||
               (model.bound == search->start_bound && index < search->start_index)) {
        search->start_bound = model.bound;
        search->start_index = index;
        mbs_vector_copy(search->start_probabilities, model.probabilities,
                        data.frame_count * model.role_count * data.element_count);
    }
    search->result->statistic = index == 0 ? model.bound : search->result->statistic;
    const mbs_status status = record_fit(search, &model, error);
    mbs_mutex_unlock(mutex);
    return status;
}

static mbs_status run_candidate(void *context, size_t block, mbs_mutex *mutex, mbs_error *error) {
    dmbd_search *search = context;
    mbs_dmbd_model *model = &search->candidates[block];
    MBS_TRY(mbs_dmbd_model_create(search->data, search->config, model, error));
    MBS_TRY(mbs_dmbd_start_from_roles(model, search->start_probabilities, block, error));
    fit_model(model, (size_t)search->config->iterations, nullptr);
    mbs_mutex_lock(mutex);
    const mbs_status status = record_fit(search, model, error);
    mbs_mutex_unlock(mutex);
    return status;
}

// The model is symmetric in its two sides, so the less occupied one is called internal.
static void assign_blocks(const mbs_dmbd_model *model, mbs_dmbd *result) {
    const size_t count = result->element_count, sample_count = result->frame_count * count;
    size_t totals[MBS_DMBD_BLOCK_COUNT] = {};
    for (size_t k = 0; k < sample_count; k++) {
        double probabilities[MBS_DMBD_BLOCK_COUNT] = {};
        for (size_t role = 0; role < model->role_count; role++) {
            probabilities[role / model->roles_per_block] +=
                model->probabilities[(k / count * model->role_count + role) * count + k % count];
        }
        result->blocks[k] = (uint8_t)mbs_vector_find_argmax(probabilities, MBS_DMBD_BLOCK_COUNT);
        result->confidence[k] = (float)probabilities[result->blocks[k]];
        totals[result->blocks[k]]++;
    }
    const bool swaps_sides = totals[MBS_DMBD_INTERNAL] > totals[MBS_DMBD_EXTERNAL];
    for (size_t i = 0; i < count; i++) {
        double frame_counts[MBS_DMBD_BLOCK_COUNT] = {};
        for (size_t k = i; k < sample_count; k += count) {
            result->blocks[k] = swaps_sides ? MBS_DMBD_EXTERNAL - result->blocks[k] : result->blocks[k];
            frame_counts[result->blocks[k]]++;
        }
        result->modal_blocks[i] = (uint8_t)mbs_vector_find_argmax(frame_counts, MBS_DMBD_BLOCK_COUNT);
        mbs_vector_add_scaled(result->occupancy, 1 / (double)sample_count, frame_counts, MBS_DMBD_BLOCK_COUNT);
    }
}

// Continues the best candidate without the mask on the dynamics, and then with it again. Otherwise the
// unmasked model could win merely by having had more iterations.
static mbs_status select_candidate(dmbd_search *search, mbs_error *error) {
    mbs_dmbd *result = search->result;
    for (size_t block = 0; block < MBS_DMBD_BLOCK_COUNT; block++) {
        result->candidate_bounds[block] = -search->candidates[block].bound;
    }
    size_t order[MBS_DMBD_BLOCK_COUNT];
    mbs_sort_indices(order, result->candidate_bounds, MBS_DMBD_BLOCK_COUNT);
    for (size_t rank = 0; rank < MBS_DMBD_BLOCK_COUNT; rank++) {
        result->candidate_bounds[rank] = search->candidates[order[rank]].bound;
    }
    mbs_dmbd_model *model = &search->candidates[order[0]];
    const size_t max_count = (size_t)search->config->iterations;
    model->masks_dynamics = false;
    model->bound = -INFINITY;
    fit_model(model, max_count, nullptr);
    result->unmasked_bound = model->bound;
    model->masks_dynamics = true;
    model->bound = -INFINITY;
    result->iteration_count = fit_model(model, max_count, result->bounds);
    result->bound = model->bound;
    assign_blocks(model, result);
    return record_fit(search, model, error);
}

static void classify_outcome(mbs_dmbd *result) {
    size_t rank = 1;
    for (size_t i = 0; i < result->null_count; i++) {
        rank += !(result->null_statistics[i] < result->statistic);
    }
    result->p = (double)rank / (double)(result->null_count + 1);
    result->gain = (result->statistic - mbs_find_max(result->null_statistics, 1, result->null_count)) /
                   (double)(result->frame_count * result->element_count);
    result->outcome = result->p > ALPHA || !(result->gain >= MBS_DMBD_MIN_GAIN) ? MBS_DMBD_NOT_SIGNIFICANT
                      : mbs_find_min(result->occupancy, 1, MBS_DMBD_BLOCK_COUNT) < MIN_OCCUPANCY ? MBS_DMBD_EMPTY_BLOCK
                      : result->unmasked_bound > result->bound ? MBS_DMBD_DIRECT_COUPLING
                                                               : MBS_DMBD_FOUND;
}

mbs_status mbs_dmbd_run(const mbs_observations *observations, const mbs_dmbd_config *config, uint64_t seed,
                        const mbs_progress *progress, mbs_dmbd *dmbd, mbs_error *error) {
    const size_t frame_count = mbs_observations_count_samples(observations);
    const size_t sample_count = frame_count * observations->variable_count, role_count = (size_t)config->roles;
    *dmbd = (mbs_dmbd){MBS_DMBD_TOO_SHORT, observations->variable_count,  observations->state_count,
                       frame_count,        observations->recording_count, .p = NAN};
    if (observations->state_count > MBS_DMBD_MAX_STATES || sample_count * role_count > MBS_DMBD_MAX_SAMPLES) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "The data have %u states per element, and elements × frames × dmbd.roles is %zu; the limits "
                        "of dmbd are %d and %d",
                        observations->state_count, sample_count * role_count, MBS_DMBD_MAX_STATES,
                        MBS_DMBD_MAX_SAMPLES);
    }
    if (frame_count < MBS_DMBD_MIN_FRAMES) {
        return MBS_OK;
    }
    MBS_AUTO_ARENA arena = {};
    mbs_dmbd_data data = {frame_count, dmbd->element_count, dmbd->state_count,
                          MBS_NEW(&arena, double, (sample_count * dmbd->state_count)),
                          MBS_NEW(&arena, bool, frame_count + 1)};
    [[gnu::cleanup(free_search)]] dmbd_search search = {
        &data,
        config,
        seed,
        dmbd,
        MBS_NEW(&arena, double, (sample_count * MBS_DMBD_BLOCK_COUNT * role_count)),
        -INFINITY,

        .progress = progress};
    dmbd->frame_counts = MBS_NEW(&dmbd->arena, size_t, dmbd->recording_count);
    dmbd->blocks = MBS_NEW(&dmbd->arena, uint8_t, sample_count);
    dmbd->confidence = MBS_NEW(&dmbd->arena, float, sample_count);
    dmbd->modal_blocks = MBS_NEW(&dmbd->arena, uint8_t, dmbd->element_count);
    dmbd->bounds = MBS_NEW(&dmbd->arena, double, (size_t)config->iterations);
    dmbd->null_count = (size_t)config->nulls;
    dmbd->null_statistics = MBS_NEW(&dmbd->arena, double, dmbd->null_count);
    if (arena.failed || dmbd->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    memcpy(dmbd->frame_counts, observations->sample_counts, dmbd->recording_count * sizeof *dmbd->frame_counts);
    load_data(observations, &data);
    MBS_TRY(mbs_run_tasks((size_t)config->starts + dmbd->null_count, run_start, &search, error));
    MBS_TRY(mbs_run_tasks(MBS_DMBD_BLOCK_COUNT, run_candidate, &search, error));
    MBS_TRY(select_candidate(&search, error));
    classify_outcome(dmbd);
    return MBS_OK;
}
