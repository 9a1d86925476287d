// Creates soups, and copies mbs_soup_state to and from their slots.
#include "engine/engine.h"

#include "core/fail.h"
#include "engine/interpreter/interpreter.h"
#include "model/config.h"

#include <stdlib.h>
#include <string.h>

static void allocate_arrays(mbs_soup *soup) {
    mbs_arena *arena = &soup->arena;
    const size_t capacity = soup->slot_count + MBS_PADDING;
    soup->slots = (mbs_slots){
        .x = MBS_NEW(arena, double, capacity),
        .y = MBS_NEW(arena, double, capacity),
        .vx = MBS_NEW(arena, float, capacity),
        .vy = MBS_NEW(arena, float, capacity),
        .q = {MBS_NEW(arena, float, capacity), MBS_NEW(arena, float, capacity), MBS_NEW(arena, float, capacity)},
        .rate = MBS_NEW(arena, float, capacity),
        .open = MBS_NEW(arena, float, capacity),
        .id = MBS_NEW(arena, uint32_t, capacity),
        .packed_position = MBS_NEW(arena, uint32_t, capacity),
        .reference_position = MBS_NEW(arena, uint32_t, capacity),
        .flags = MBS_NEW(arena, uint32_t, capacity),
    };
    mbs_edges_allocate(soup);
    mbs_neighbour_grid_allocate(soup);
    mbs_displaced_allocate(soup);
    mbs_workers_allocate(soup);
    mbs_pair_list_allocate(soup);
}

static mbs_status initialize_soup(mbs_soup *soup, const mbs_soup_state *state, bool computes_flow, mbs_error *error) {
    mbs_arena *arena = &soup->arena;
    const size_t n = soup->particle_count;
    if (mbs_soup_is_interpreted(&soup->config)) {
        MBS_TRY(mbs_interpreter_create(soup, computes_flow, error));
    } else {
        allocate_arrays(soup);
    }
    soup->edge_start = MBS_NEW(arena, uint32_t, n + 1);
    soup->view_position = MBS_NEW(arena, float, n * soup->shape.dimension_count);
    soup->view_velocity = MBS_NEW(arena, float, n * soup->shape.dimension_count);
    soup->view_chemistry = MBS_NEW(arena, float, n * soup->shape.state_count);
    soup->view_closed = MBS_NEW(arena, uint8_t, n);
    return arena->failed ? MBS_OUT_OF_MEMORY(error) : mbs_soup_load(soup, state, error);
}

mbs_status mbs_soup_restore(const mbs_soup_config *config, const mbs_soup_state *state, mbs_soup **soup,
                            mbs_error *error) {
    return mbs_soup_construct(config, state, false, soup, error);
}

mbs_status mbs_soup_construct(const mbs_soup_config *config, const mbs_soup_state *state, bool computes_flow,
                              mbs_soup **soup, mbs_error *error) {
    *soup = nullptr;
    const mbs_kernel *kernel = nullptr;
    MBS_TRY(mbs_soup_config_check(config, error));
    MBS_TRY(mbs_kernel_select(&kernel, error));
    mbs_soup *result = malloc(sizeof *result);
    if (result == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const uint32_t particle_count = (uint32_t)config->particles;
    *result = (mbs_soup){
        .config = *config,
        .params = mbs_kernel_params_compute(config),
        .kernel = kernel,
        .shape = MBS_FRISTON_SHAPE,
        .particle_count = particle_count,
        .slot_count = (particle_count + MBS_MAX_LANES - 1) / MBS_MAX_LANES * MBS_MAX_LANES,
    };
    const mbs_status status = initialize_soup(result, state, computes_flow, error);
    if (status != MBS_OK) {
        mbs_soup_destroy(result);
        return status;
    }
    *soup = result;
    return MBS_OK;
}

mbs_status mbs_soup_create(const mbs_soup_config *config, uint64_t seed, mbs_soup **soup, mbs_error *error) {
    *soup = nullptr;
    mbs_soup_state state;
    MBS_TRY(mbs_soup_state_sample(config, seed, &state, error));
    const mbs_status status = mbs_soup_restore(config, &state, soup, error);
    mbs_soup_state_free(&state);
    return status;
}

void mbs_soup_destroy(mbs_soup *soup) {
    if (soup == nullptr) {
        return;
    }
    mbs_interpreter_destroy(soup->interpreter);
    mbs_soup_state_free(&soup->saved_state);
    mbs_workers_free(soup);
    free(soup->pair_list.blocks.items);
    free(soup->edges.items);
    free(soup->edge_scratch.items);
    mbs_arena_free(&soup->arena);
    free(soup);
}

const mbs_soup_config *mbs_soup_get_config(const mbs_soup *soup) {
    return &soup->config;
}

mbs_soup_shape mbs_soup_get_shape(const mbs_soup *soup) {
    return soup->shape;
}

mbs_status mbs_soup_get_array(mbs_soup *soup, size_t index, mbs_array *array, mbs_error *error) {
    if (soup->saved_state.position == nullptr) {
        MBS_TRY(mbs_soup_state_allocate(soup->particle_count, soup->shape, &soup->saved_state, error));
    }
    mbs_soup_save(soup, &soup->saved_state);
    return mbs_soup_state_get_array(&soup->saved_state, index, array)
               ? MBS_OK
               : MBS_FAIL(error, MBS_NOT_APPLICABLE, "a soup has no array with index %zu", index);
}

void mbs_soup_save(const mbs_soup *soup, mbs_soup_state *state) {
    const mbs_slots *slots = &soup->slots;
    state->seed = soup->seed;
    state->stream = soup->stream;
    state->frame = soup->frame;
    state->light[0] = soup->light[0];
    state->light[1] = soup->light[1];
    if (soup->interpreter != nullptr) {
        mbs_interpreter_save(soup->interpreter, state);
        return;
    }
    for (uint32_t slot = 0; slot < soup->particle_count; slot++) {
        const size_t i = slots->id[slot];
        state->position[2 * i] = slots->x[slot];
        state->position[2 * i + 1] = slots->y[slot];
        state->velocity[2 * i] = slots->vx[slot];
        state->velocity[2 * i + 1] = slots->vy[slot];
        for (size_t c = 0; c < 3; c++) {
            state->chemistry[3 * i + c] = slots->q[c][slot];
        }
        state->rate[i] = slots->rate[slot];
        state->closed[i] = slots->open[slot] == 0;
    }
}

static const char *find_out_of_range_field(const mbs_soup_state *state, size_t i) {
    const float *q = state->chemistry + 3 * i;
    if (!(fabs(state->position[2 * i]) + fabs(state->position[2 * i + 1]) <= 1e11)) {
        return "position";
    }
    if (!isfinite(state->velocity[2 * i]) || !isfinite(state->velocity[2 * i + 1])) {
        return "velocity";
    }
    if (!(fabsf(q[0] + q[1] + q[2]) < MBS_MAX_CHEMISTRY &&
          fmaxf(fabsf(q[0]), fmaxf(fabsf(q[1]), fabsf(q[2]))) < MBS_MAX_CHEMISTRY)) {
        return "chemistry";
    }
    return isfinite(state->rate[i]) ? nullptr : "rate";
}

static mbs_status check_state(const mbs_soup *soup, const mbs_soup_state *state, mbs_error *error) {
    if (state->particle_count != soup->particle_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the state has %u particles, but soup.particles is %u",
                        state->particle_count, soup->particle_count);
    }
    if (memcmp(&state->shape, &soup->shape, sizeof soup->shape) != 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the state has %u dimensions, %u states and %u constants, but the model has %u, %u and %u",
                        state->shape.dimension_count, state->shape.state_count, state->shape.constant_count,
                        soup->shape.dimension_count, soup->shape.state_count, soup->shape.constant_count);
    }
    if (soup->interpreter != nullptr) {
        return mbs_interpreter_check_state(soup->interpreter, state, error);
    }
    for (size_t i = 0; i < state->particle_count; i++) {
        const char *field = find_out_of_range_field(state, i);
        if (field != nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT,
                            "the %s of particle %zu is not finite or exceeds the divergence limit", field, i);
        }
    }
    return MBS_OK;
}

static void fill_slot(const mbs_slots *slots, size_t slot, const mbs_soup_state *state, size_t i) {
    slots->id[slot] = (uint32_t)i;
    slots->x[slot] = state->position[2 * i];
    slots->y[slot] = state->position[2 * i + 1];
    slots->vx[slot] = state->velocity[2 * i];
    slots->vy[slot] = state->velocity[2 * i + 1];
    for (size_t c = 0; c < 3; c++) {
        slots->q[c][slot] = MBS_QUANTIZE(state->chemistry[3 * i + c]);
    }
    slots->rate[slot] = state->rate[i];
    slots->open[slot] = state->closed[i] != 0 ? 0.0F : 1.0F;
}

mbs_status mbs_soup_load(mbs_soup *soup, const mbs_soup_state *state, mbs_error *error) {
    MBS_TRY(check_state(soup, state, error));
    soup->seed = state->seed;
    soup->stream = state->stream;
    soup->frame = state->frame;
    soup->light[0] = state->light[0];
    soup->light[1] = state->light[1];
    soup->is_view_valid = false;
    if (soup->interpreter != nullptr) {
        mbs_interpreter_load(soup->interpreter, state);
        soup->edges.count = 0;
        return MBS_OK;
    }
    soup->any_closed = false;
    for (size_t i = 0; i < state->particle_count; i++) {
        soup->any_closed |= state->closed[i] != 0;
    }
    // Padding slots hold non-interacting copies of particle 0, whose results are never read.
    for (size_t slot = 0; slot < soup->slot_count; slot++) {
        fill_slot(&soup->slots, slot, state, slot < soup->particle_count ? slot : 0);
    }
    mbs_edges_collect(soup); // discards contacts left by a diverged step
    soup->edges.count = 0;
    soup->kernel->pack_positions(soup);
    mbs_pair_list_reset(soup);
    mbs_neighbour_grid_rebuild(soup);
    return mbs_workers_check_memory(soup, error);
}
