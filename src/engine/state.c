// Allocates, samples and copies mbs_soup_state.
#include "engine/engine.h"

#include "core/elementary.h"
#include "core/fail.h"
#include "model/model.h"

#include <stdlib.h>
#include <string.h>

// A state's arrays share one allocation, in order of decreasing alignment.
static size_t count_particle_bytes(mbs_soup_shape shape) {
    return shape.dimension_count * sizeof(double) +
           ((size_t)shape.dimension_count + shape.state_count + shape.constant_count) * sizeof(float) + sizeof(uint8_t);
}

mbs_status mbs_soup_state_allocate(uint32_t particle_count, mbs_soup_shape shape, mbs_soup_state *state,
                                   mbs_error *error) {
    const size_t n = particle_count;
    *state = (mbs_soup_state){
        .particle_count = particle_count, .position = calloc(n + 1, count_particle_bytes(shape)), .shape = shape};
    if (state->position == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    state->velocity = (void *)(state->position + shape.dimension_count * n);
    state->chemistry = state->velocity + shape.dimension_count * n;
    state->rate = state->chemistry + shape.state_count * n;
    state->closed = (void *)(state->rate + shape.constant_count * n);
    return MBS_OK;
}

mbs_status mbs_soup_state_create(uint32_t particle_count, mbs_soup_state *state, mbs_error *error) {
    return mbs_soup_state_allocate(particle_count, MBS_FRISTON_SHAPE, state, error);
}

mbs_status mbs_soup_state_clone(const mbs_soup_state *source, mbs_soup_state *state, mbs_error *error) {
    MBS_TRY(mbs_soup_state_allocate(source->particle_count, source->shape, state, error));
    mbs_soup_state_copy(source, state);
    return MBS_OK;
}

uint32_t mbs_soup_state_get_species(const mbs_soup_state *state, const mbs_soup_layout *layout, size_t particle) {
    const float species = layout->species_count > 0 ? state->rate[particle * state->shape.constant_count] : 0;
    return species > 0 && species < (float)layout->species_count ? (uint32_t)species : 0;
}

bool mbs_soup_state_get_array(const mbs_soup_state *state, size_t index, mbs_array *array) {
    const size_t n = state->particle_count;
    const mbs_soup_shape shape = state->shape;
    const mbs_array arrays[] = {
        {"position", MBS_FLOAT64, state->position, 2, {n, shape.dimension_count}},
        {"velocity", MBS_FLOAT32, state->velocity, 2, {n, shape.dimension_count}},
        {"chemistry", MBS_FLOAT32, state->chemistry, 2, {n, shape.state_count}},
        {"rate", MBS_FLOAT32, state->rate, shape.constant_count == 1 ? 1 : 2, {n, shape.constant_count}},
        {"closed", MBS_UINT8, state->closed, 1, {n}},
    };
    if (index >= sizeof arrays / sizeof *arrays) {
        return false;
    }
    *array = arrays[index];
    return true;
}

void mbs_soup_state_free(mbs_soup_state *state) {
    free(state->position);
    *state = (mbs_soup_state){};
}

void mbs_soup_state_copy(const mbs_soup_state *source, mbs_soup_state *destination) {
    const size_t n = source->particle_count;
    destination->seed = source->seed;
    destination->stream = source->stream;
    destination->frame = source->frame;
    memcpy(destination->light, source->light, sizeof destination->light);
    const mbs_soup_shape shape = source->shape;
    memcpy(destination->position, source->position, shape.dimension_count * n * sizeof(double));
    memcpy(destination->velocity, source->velocity, shape.dimension_count * n * sizeof(float));
    memcpy(destination->chemistry, source->chemistry, shape.state_count * n * sizeof(float));
    memcpy(destination->rate, source->rate, shape.constant_count * n * sizeof(float));
    memcpy(destination->closed, source->closed, n);
}

static void sample_friston_values(const mbs_soup_config *config, mbs_random *random, size_t i, mbs_soup_state *state) {
    const double u = mbs_random_next_uniform(random);
    state->rate[i] =
        (float)(config->rates == MBS_RATES_SKEWED ? 1 - mbs_exp(-4 * u) : config->rate_min + config->rate_spread * u);
    for (size_t c = 0; c < 3; c++) {
        state->chemistry[3 * i + c] = MBS_QUANTIZE((float)(mbs_random_next_normal(random) / 32));
    }
}

// Each particle has its own random stream, so changing one setting leaves other samples unchanged.
static void sample_particles(const mbs_soup_config *config, mbs_soup_state *state) {
    const size_t dimension_count = state->shape.dimension_count;
    const double box_size = mbs_soup_get_box_size(config);
    const double spread = mbs_soup_get_initial_spread(config);
    for (size_t i = 0; i < state->particle_count; i++) {
        mbs_random random = mbs_random_create_stream(state->seed, "start", i);
        state->closed[i] = mbs_random_next_uniform(&random) < config->closed_fraction;
        if (config->model.text[0] == '\0') {
            sample_friston_values(config, &random, i, state);
        }
        for (size_t d = 0; d < dimension_count; d++) {
            state->position[dimension_count * i + d] = box_size > 0
                                                           ? box_size * (mbs_random_next_uniform(&random) - 0.5)
                                                           : spread * mbs_random_next_normal(&random);
        }
    }
}

mbs_status mbs_soup_state_sample(const mbs_soup_config *config, uint64_t seed, mbs_soup_state *state,
                                 mbs_error *error) {
    *state = (mbs_soup_state){};
    MBS_TRY(mbs_soup_config_check(config, error));
    mbs_soup_shape shape = MBS_FRISTON_SHAPE;
    shape.dimension_count = (uint32_t)config->dimensions;
    MBS_AUTO_MODEL *model = nullptr;
    if (config->model.text[0] != '\0') {
        MBS_TRY(mbs_model_compile(config, &model, error));
        shape = model->layout.shape;
    }
    MBS_TRY(mbs_soup_state_allocate((uint32_t)config->particles, shape, state, error));
    state->seed = seed;
    mbs_random random = mbs_random_create_stream(seed, "light", 0);
    mbs_light_initialize(&random, state->light);
    sample_particles(config, state);
    const mbs_status status = model != nullptr ? mbs_model_sample_state(model, state, error) : MBS_OK;
    if (status != MBS_OK) {
        mbs_soup_state_free(state);
    }
    return status;
}
