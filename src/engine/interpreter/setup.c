// Creates interpreters, and copies states to and from their slots.
#include "engine/interpreter/interpreter.h"

#include "core/fail.h"
#include "core/parallel.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

constexpr uint32_t MIN_SLOTS_PER_WORKER = 2048;
constexpr double SKIN_RANGES = 0.4;

static bool has_column(const mbs_interpreter *self, size_t column) {
    return column < self->dimension_count || column >= MBS_COLUMN_CLOSED || self->model->variables[column].is_declared;
}

static void allocate_slots(mbs_interpreter *self) {
    mbs_arena *arena = &self->soup->arena;
    const size_t count = self->slot_count;
    for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
        self->position[axis] = MBS_NEW(arena, double, count);
        self->reference[axis] = MBS_NEW(arena, double, count);
        self->fixed_position[axis] = MBS_NEW(arena, uint32_t, count);
        self->packed_position[axis / 2] = axis % 2 == 0 ? MBS_NEW(arena, uint32_t, count) : self->packed_position[0];
    }
    for (size_t column = 0; column < self->bytecode.column_count; column++) {
        self->columns[column] = has_column(self, column) ? MBS_NEW(arena, float, count) : nullptr;
    }
    self->record_shift = MAX(g_bit_storage(self->bytecode.word_count - 1), 2);
    self->records = MBS_NEW(arena, uint32_t, count << self->record_shift);
    self->travel = MBS_NEW(arena, float, count);
    self->id = MBS_NEW(arena, uint32_t, count);
    self->self_index = MBS_NEW(arena, uint32_t, count);
    self->reorder_buffer = MBS_NEW(arena, double, count);
    self->groups = MBS_NEW(arena, mbs_group, count / self->lane_count);
    const size_t cell_capacity = 4 * count + 512;
    self->grid = (mbs_wrapped_grid){.cell_capacity = cell_capacity,
                                    .start = MBS_NEW(arena, uint32_t, cell_capacity + 2),
                                    .cell = MBS_NEW(arena, uint32_t, count),
                                    .order = MBS_NEW(arena, uint32_t, count),
                                    .moved_head = MBS_NEW(arena, uint32_t, cell_capacity)};
    self->constants = MBS_NEW(arena, float, count * self->model->layout.shape.constant_count);
    self->observables = MBS_NEW(arena, float, count * self->model->layout.observable_count);
    self->table = MBS_NEW(arena, float, self->model->graph.table_size);
    self->uniform_values = MBS_NEW(arena, double, self->model->graph.count);
}

static void allocate_workers(mbs_interpreter *self) {
    mbs_arena *arena = &self->soup->arena;
    const uint32_t count = CLAMP(self->slot_count / MIN_SLOTS_PER_WORKER, 1, (uint32_t)mbs_get_thread_count());
    const uint64_t tile_count = (self->slot_count + MBS_SUM_TILE_SIZE - 1) / MBS_SUM_TILE_SIZE;
    self->workers = MBS_NEW(arena, mbs_interpreter_worker, count);
    self->worker_count = self->workers != nullptr ? count : 0;
    for (uint32_t w = 0; w < self->worker_count; w++) {
        mbs_interpreter_worker *worker = &self->workers[w];
        worker->begin = (uint32_t)(tile_count * w / count) * MBS_SUM_TILE_SIZE;
        worker->end = MIN((uint32_t)(tile_count * (w + 1) / count) * MBS_SUM_TILE_SIZE, self->slot_count);
        worker->registers = MBS_NEW(arena, float, self->bytecode.register_count * MBS_BLOCK_VECTORS * self->lane_count);
        worker->sums = MBS_NEW(arena, float, self->bytecode.sum_count *MBS_SUM_TILE_SIZE);
        worker->last_group = MBS_NEW(arena, uint32_t, self->slot_count);
        worker->displaced = MBS_NEW(arena, uint32_t, worker->end - worker->begin + MBS_PADDING);
        for (size_t kind = 0; kind < MBS_PROGRAM_COUNT; kind++) {
            worker->programs[kind] = MBS_NEW(arena, mbs_linked_instruction, self->bytecode.programs[kind].count);
        }
    }
}

static mbs_operand link_address(const mbs_interpreter *self, const mbs_interpreter_worker *worker,
                                mbs_address address) {
    switch (address.space) {
    case MBS_SPACE_REGISTER:
        return (mbs_operand){worker->registers + (size_t)address.index * MBS_BLOCK_VECTORS * self->lane_count, 0};
    case MBS_SPACE_COLUMN:
        return (mbs_operand){self->columns[address.index], SIZE_MAX};
    case MBS_SPACE_SUM:
        return (mbs_operand){worker->sums + (size_t)address.index * MBS_SUM_TILE_SIZE, MBS_SUM_TILE_SIZE - 1};
    default:
        return (mbs_operand){};
    }
}

static void link_programs(const mbs_interpreter *self, mbs_interpreter_worker *worker) {
    for (size_t kind = 0; kind < MBS_PROGRAM_COUNT; kind++) {
        const mbs_instruction *instructions = self->bytecode.programs[kind].items;
        for (size_t n = 0; n < self->bytecode.programs[kind].count; n++) {
            const mbs_instruction instruction = instructions[n];
            worker->programs[kind][n] = (mbs_linked_instruction){instruction.code,
                                                                 instruction.function,
                                                                 instruction.index,
                                                                 link_address(self, worker, instruction.load),
                                                                 link_address(self, worker, instruction.a),
                                                                 link_address(self, worker, instruction.b),
                                                                 link_address(self, worker, instruction.store)};
        }
    }
    const mbs_uniform *uniforms = self->bytecode.uniforms.items;
    const size_t block_size = (size_t)MBS_BLOCK_VECTORS * self->lane_count;
    for (size_t k = 0; k < self->bytecode.uniforms.count; k++) {
        for (size_t lane = 0; lane < block_size; lane++) {
            worker->registers[uniforms[k].register_index * block_size + lane] =
                (float)self->model->graph.nodes[uniforms[k].node].number;
        }
    }
}

static void schedule_time_uniforms(mbs_interpreter *self) {
    const mbs_uniform *uniforms = self->bytecode.uniforms.items;
    mbs_node_id roots[MBS_MAX_NODES];
    size_t count = 0;
    for (size_t k = 0; k < self->bytecode.uniforms.count; k++) {
        roots[count] = uniforms[k].node;
        count += self->model->graph.nodes[uniforms[k].node].dependencies != 0;
    }
    mbs_schedule_build(&self->model->graph, roots, count, true, &self->time_schedule);
}

mbs_status mbs_interpreter_create(mbs_soup *soup, bool computes_flow, mbs_error *error) {
    mbs_interpreter *self = soup->interpreter = MBS_NEW(&soup->arena, mbs_interpreter, 1);
    if (self == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const mbs_soup_config *config = &soup->config;
    MBS_TRY(mbs_model_compile(config, &self->model, error));
    for (size_t k = 0; computes_flow && k < MBS_VARIABLE_COUNT; k++) {
        self->model->variables[k].update = self->model->variables[k].flow;
    }
    MBS_TRY(mbs_bytecode_generate(self->model, computes_flow, &self->bytecode, error));
    soup->shape = self->model->layout.shape;
    self->soup = soup;
    self->dimension_count = soup->shape.dimension_count;
    self->particle_count = soup->particle_count;
    self->lane_count = soup->kernel->lane_count;
    const uint32_t block_size = MBS_BLOCK_VECTORS * self->lane_count;
    self->slot_count = (soup->particle_count + block_size - 1) / block_size * block_size;
    self->range = config->range;
    self->skin = SKIN_RANGES * config->range;
    self->box_size = mbs_soup_get_box_size(config);
    const double max_period = MBS_PERIOD_RANGES * config->range;
    self->units_per_length =
        0x1p32 / (self->box_size > 0 ? self->box_size / fmax(1, floor(self->box_size / max_period)) : max_period);
    // The kernel rounds to fixed point through a double's 52-bit significand.
    self->max_coordinate = self->box_size > 0 ? MBS_MAX_STATE_MAGNITUDE : 0x1p50 / self->units_per_length;
    allocate_slots(self);
    allocate_workers(self);
    if (soup->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t k = 0; k < self->model->graph.table_size; k++) {
        self->table[k] = (float)self->model->graph.table[k];
    }
    for (uint32_t w = 0; w < self->worker_count; w++) {
        link_programs(self, &self->workers[w]);
    }
    schedule_time_uniforms(self);
    return MBS_OK;
}

void mbs_interpreter_destroy(mbs_interpreter *self) {
    if (self == nullptr) {
        return;
    }
    for (uint32_t w = 0; w < self->worker_count; w++) {
        free(self->workers[w].pool.items);
        free(self->workers[w].candidates.items);
    }
    free(self->grid.moved.items);
    mbs_bytecode_free(&self->bytecode);
    free(self->model);
}

mbs_status mbs_interpreter_check_state(const mbs_interpreter *self, const mbs_soup_state *state, mbs_error *error) {
    const mbs_soup_layout *layout = &self->model->layout;
    for (size_t variable = 0; variable < MBS_VARIABLE_POSITION + self->dimension_count; variable++) {
        const bool is_position = variable >= MBS_VARIABLE_POSITION;
        const bool is_species = variable == MBS_COLUMN_CONSTANTS && layout->species_count > 0;
        for (size_t i = 0;
             (is_position || mbs_state_get_column_value(state, 0, variable) != nullptr) && i < state->particle_count;
             i++) {
            const double value = is_position
                                     ? state->position[i * self->dimension_count + variable - MBS_VARIABLE_POSITION]
                                     : *mbs_state_get_column_value(state, i, variable);
            if (is_species && !(value >= 0 && value < layout->species_count && value == floor(value))) {
                return MBS_FAIL(error, MBS_BAD_INPUT,
                                "the species of particle %zu must be an integer from 0 to %u, not %g", i,
                                layout->species_count - 1, value);
            }
            if (!(fabs(value) < (is_position ? self->max_coordinate : MBS_MAX_STATE_MAGNITUDE))) {
                char name[MBS_NAME_SIZE];
                mbs_model_get_variable_name(layout, variable, name);
                return MBS_FAIL(error, MBS_BAD_INPUT,
                                "the %s of particle %zu is not finite or exceeds the divergence limit", name, i);
            }
        }
    }
    return MBS_OK;
}

void mbs_interpreter_load(mbs_interpreter *self, const mbs_soup_state *state) {
    mbs_interpreter_collect_edges(self); // discards those left by a diverged step
    memcpy(self->constants, state->rate, sizeof(float) * state->particle_count * state->shape.constant_count);
    for (uint32_t i = 0; i < self->particle_count; i++) {
        self->id[i] = i;
        self->columns[MBS_COLUMN_CLOSED][i] = state->closed[i] != 0;
        for (uint32_t axis = 0; axis < self->dimension_count; axis++) {
            self->position[axis][i] = state->position[(size_t)i * self->dimension_count + axis];
        }
    }
    for (size_t column = 0; column < MBS_COLUMN_CLOSED; column++) {
        for (uint32_t i = 0; self->columns[column] != nullptr && i < self->particle_count; i++) {
            self->columns[column][i] = *mbs_state_get_column_value(state, i, column);
        }
    }
    if (self->bytecode.sum_count > 0) {
        mbs_interpreter_rebuild(self);
    }
}

// Copies `width` columns from `first_column` into rows ordered by particle id.
static void scatter_columns(const mbs_interpreter *self, size_t first_column, size_t width, float *rows) {
    for (size_t k = 0; k < width; k++) {
        const float *column = self->columns[first_column + k];
        for (uint32_t slot = 0; slot < self->particle_count; slot++) {
            rows[self->id[slot] * width + k] = column[slot];
        }
    }
}

void mbs_interpreter_save(const mbs_interpreter *self, mbs_soup_state *state) {
    const mbs_soup_shape shape = self->soup->shape;
    scatter_columns(self, MBS_COLUMN_VELOCITY, shape.dimension_count, state->velocity);
    scatter_columns(self, MBS_COLUMN_STATES, shape.state_count, state->chemistry);
    scatter_columns(self, MBS_COLUMN_CONSTANTS, shape.constant_count, state->rate);
    for (uint32_t slot = 0; slot < self->particle_count; slot++) {
        for (uint32_t axis = 0; axis < shape.dimension_count; axis++) {
            state->position[(size_t)self->id[slot] * shape.dimension_count + axis] = self->position[axis][slot];
        }
        state->closed[self->id[slot]] = self->columns[MBS_COLUMN_CLOSED][slot] != 0;
    }
}

void mbs_interpreter_fill_view(const mbs_interpreter *self) {
    const mbs_soup *soup = self->soup;
    const uint32_t dimension_count = self->dimension_count;
    scatter_columns(self, MBS_COLUMN_VELOCITY, dimension_count, soup->view_velocity);
    scatter_columns(self, MBS_COLUMN_STATES, soup->shape.state_count, soup->view_chemistry);
    for (uint32_t slot = 0; slot < self->particle_count; slot++) {
        for (uint32_t axis = 0; axis < dimension_count; axis++) {
            soup->view_position[(size_t)self->id[slot] * dimension_count + axis] = (float)self->position[axis][slot];
        }
        soup->view_closed[self->id[slot]] = self->columns[MBS_COLUMN_CLOSED][slot] != 0;
    }
}
