// Generates bytecode from a model's expressions.
#include "engine/interpreter/bytecode.h"

#include "core/fail.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

typedef struct generator {
    mbs_compiled_model *model;
    const mbs_node *nodes;
    mbs_bytecode *bytecode;
    bool is_noise_free, exceeds_limits;
    mbs_address homes[MBS_MAX_NODES];              // locations that hold in every program
    uint16_t self_columns[MBS_MAX_NODES];          // for particle values that pairs read; 0 if none
    mbs_node_id prepared[MBS_MAX_PROGRAM_COLUMNS]; // by column

    // The current program.
    mbs_program_kind kind;
    mbs_address locations[MBS_MAX_NODES];
    uint16_t use_counts[MBS_MAX_NODES];
    bool is_temporary[MBS_MAX_NODES];
    uint16_t free_registers[MBS_MAX_NODES];
    size_t free_count;
    int32_t accumulator_node;  // or -1
    mbs_instruction discarded; // written after an allocation failure
} generator;

static mbs_address make_register(size_t index) {
    return (mbs_address){MBS_SPACE_REGISTER, (uint16_t)index};
}

static mbs_address make_column(size_t index) {
    return (mbs_address){MBS_SPACE_COLUMN, (uint16_t)index};
}

static bool is_pair_program(const generator *self) {
    return self->kind == MBS_PROGRAM_PAIR || self->kind == MBS_PROGRAM_RECORD;
}

static mbs_instruction *get_last_instruction(generator *self) {
    const mbs_list *program = &self->bytecode->programs[self->kind];
    return program->count > 0 && !program->failed ? (mbs_instruction *)program->items + program->count - 1
                                                  : &self->discarded;
}

// Merges the instruction with a preceding load, or a multiplication with the addition after it.
static void append_instruction(generator *self, mbs_instruction instruction) {
    mbs_list *program = &self->bytecode->programs[self->kind];
    mbs_instruction *last = get_last_instruction(self);
    const bool may_merge =
        program->count > 0 && last->store.space == MBS_SPACE_NONE && instruction.load.space == MBS_SPACE_NONE;
    if (may_merge && last->code == MBS_CODE_NONE) {
        instruction.load = last->load;
        *last = instruction;
    } else if (may_merge && last->code == MBS_CODE_MULTIPLY && instruction.code == MBS_CODE_ADD) {
        last->code = MBS_CODE_MULTIPLY_ADD;
        last->b = instruction.a;
    } else if (mbs_list_reserve(program, 1, sizeof instruction)) {
        ((mbs_instruction *)program->items)[program->count++] = instruction;
    }
}

static void emit_store(generator *self, mbs_address destination) {
    if (get_last_instruction(self)->store.space != MBS_SPACE_NONE) {
        append_instruction(self, (mbs_instruction){});
    }
    get_last_instruction(self)->store = destination;
}

static bool is_stored(const generator *self, mbs_node_id id) {
    return self->locations[id].space != MBS_SPACE_NONE;
}

static mbs_address allocate_temporary(generator *self, mbs_node_id id) {
    self->is_temporary[id] = true;
    self->locations[id] = make_register(self->free_count > 0 ? self->free_registers[--self->free_count]
                                                             : self->bytecode->register_count++);
    return self->locations[id];
}

// Ends one use of a node, and returns its location.
static mbs_address consume_node(generator *self, mbs_node_id id) {
    if (--self->use_counts[id] == 0 && self->is_temporary[id]) {
        self->free_registers[self->free_count++] = self->locations[id].index;
    }
    return self->locations[id];
}

// NOLINTBEGIN(misc-no-recursion): the depth is that of the expression, at most MBS_MAX_NODES.
static void emit_node(generator *self, mbs_node_id id);

static void ensure_stored(generator *self, mbs_node_id id) {
    if (!is_stored(self, id)) {
        emit_node(self, id);
    }
    if (!is_stored(self, id)) {
        emit_store(self, allocate_temporary(self, id));
    }
}

static void emit_operand(generator *self, mbs_node_id id) {
    emit_node(self, id);
    consume_node(self, id);
}

// Whether the node is a product that one instruction can add to the accumulator.
static bool is_fusable_product(const generator *self, mbs_node_id id) {
    const mbs_node *node = &self->nodes[id];
    return node->op == MBS_OP_MULTIPLY && !is_stored(self, id) && self->use_counts[id] == 1 &&
           (!is_pair_program(self) || self->self_columns[id] == 0) && is_stored(self, node->operands[0]) &&
           is_stored(self, node->operands[1]);
}

static void emit_binary(generator *self, mbs_node node) {
    static const mbs_opcode codes[][2] = {
        [MBS_OP_ADD] = {MBS_CODE_ADD, MBS_CODE_ADD},
        [MBS_OP_MULTIPLY] = {MBS_CODE_MULTIPLY, MBS_CODE_MULTIPLY},
        [MBS_OP_MIN] = {MBS_CODE_MIN, MBS_CODE_MIN},
        [MBS_OP_MAX] = {MBS_CODE_MAX, MBS_CODE_MAX},
        [MBS_OP_EQUAL] = {MBS_CODE_EQUAL, MBS_CODE_EQUAL},
        [MBS_OP_SUBTRACT] = {MBS_CODE_SUBTRACT, MBS_CODE_SUBTRACT_FROM},
        [MBS_OP_DIVIDE] = {MBS_CODE_DIVIDE, MBS_CODE_DIVIDE_INTO},
        [MBS_OP_LESS] = {MBS_CODE_LESS, MBS_CODE_GREATER},
        [MBS_OP_LESS_EQUAL] = {MBS_CODE_LESS_EQUAL, MBS_CODE_GREATER_EQUAL},
        [MBS_OP_ATAN2] = {MBS_CODE_CALL, MBS_CODE_CALL},
    };
    const mbs_node_id *operands = node.operands;
    for (size_t k = 2; k-- > 0;) {
        if ((node.op == MBS_OP_ADD || (node.op == MBS_OP_SUBTRACT && k == 1)) &&
            is_fusable_product(self, operands[k])) {
            const mbs_node_id *factors = self->nodes[operands[k]].operands;
            emit_operand(self, operands[1 - k]);
            append_instruction(
                self, (mbs_instruction){node.op == MBS_OP_ADD ? MBS_CODE_ADD_PRODUCT : MBS_CODE_SUBTRACT_PRODUCT,
                                        .a = consume_node(self, factors[0]), .b = consume_node(self, factors[1])});
            return;
        }
    }
    const bool is_reversed = node.op != MBS_OP_ATAN2 && is_stored(self, operands[0]) &&
                             (!is_stored(self, operands[1]) || self->accumulator_node == operands[1]);
    ensure_stored(self, operands[!is_reversed]);
    emit_operand(self, operands[is_reversed]);
    append_instruction(
        self, (mbs_instruction){codes[node.op][is_reversed], node.op, .a = consume_node(self, operands[!is_reversed])});
}

// One instruction generates draws 2k and 2k + 1, and leaves the requested one in the accumulator.
static void emit_normal(generator *self, mbs_node node) {
    const mbs_node_id partner = mbs_build_leaf(&self->model->graph, MBS_OP_NORMAL, node.index ^ 1U);
    const bool is_partner_used = self->use_counts[partner] > 0 && self->nodes[partner].op == MBS_OP_NORMAL;
    append_instruction(self,
                       (mbs_instruction){MBS_CODE_CALL, node.op, node.index,
                                         .a = is_partner_used ? allocate_temporary(self, partner) : (mbs_address){}});
}

static void emit_operation(generator *self, mbs_node_id id) {
    const mbs_node node = self->nodes[id];
    const size_t arity = mbs_operator_get_arity(node.op);
    if (is_pair_program(self) && (node.dependencies & MBS_ON_PAIR) == 0) {
        const size_t column = node.op == MBS_OP_COLUMN ? node.index : self->self_columns[id];
        append_instruction(self, (mbs_instruction){MBS_CODE_LOAD_SELF, .a = make_column(column)});
    } else if (node.op == MBS_OP_NORMAL) {
        emit_normal(self, node);
    } else if (arity == 3) {
        ensure_stored(self, node.operands[1]);
        ensure_stored(self, node.operands[2]);
        emit_operand(self, node.operands[0]);
        append_instruction(self, (mbs_instruction){MBS_CODE_SELECT, .a = consume_node(self, node.operands[1]),
                                                   .b = consume_node(self, node.operands[2])});
    } else if (arity == 2) {
        emit_binary(self, node);
    } else {
        if (arity == 1) {
            emit_operand(self, node.operands[0]);
        }
        const mbs_opcode code = node.op == MBS_OP_SQRT ? MBS_CODE_SQRT : MBS_CODE_CALL;
        append_instruction(self, (mbs_instruction){node.op == MBS_OP_ABS ? MBS_CODE_ABS : code, node.op, node.index});
    }
    self->bytecode->has_draws[self->kind] |= !is_pair_program(self) && (node.dependencies & MBS_ON_RANDOM) != 0;
}

// Leaves the node's value in the accumulator.
static void emit_node(generator *self, mbs_node_id id) {
    if (self->accumulator_node == id) {
        return;
    }
    if (is_stored(self, id)) {
        append_instruction(self, (mbs_instruction){.load = self->locations[id]});
    } else {
        emit_operation(self, id);
        if (self->use_counts[id] > 1) {
            emit_store(self, allocate_temporary(self, id));
        }
    }
    self->accumulator_node = id;
}
// NOLINTEND(misc-no-recursion)

static mbs_address get_uniform_register(generator *self, mbs_node_id id) {
    mbs_list *uniforms = &self->bytecode->uniforms;
    if (self->homes[id].space == MBS_SPACE_NONE && mbs_list_reserve(uniforms, 1, sizeof(mbs_uniform))) {
        self->homes[id] = make_register(self->bytecode->register_count++);
        ((mbs_uniform *)uniforms->items)[uniforms->count++] = (mbs_uniform){id, self->homes[id].index};
    }
    return self->homes[id];
}

// Returns the column in which the prepare program stores a particle's value.
static uint16_t get_prepared_column(generator *self, mbs_node_id id) {
    if (self->nodes[id].op == MBS_OP_COLUMN) {
        return self->nodes[id].index;
    }
    if (self->self_columns[id] == 0) {
        self->exceeds_limits |= self->bytecode->column_count == MBS_MAX_PROGRAM_COLUMNS;
        self->self_columns[id] = (uint16_t)MIN(self->bytecode->column_count, MBS_MAX_PROGRAM_COLUMNS - 1);
        self->bytecode->column_count = self->self_columns[id] + 1U;
        self->prepared[self->self_columns[id]] = id;
    }
    return self->self_columns[id];
}

static mbs_address get_record_register(generator *self, mbs_node_id id) {
    mbs_bytecode *bytecode = self->bytecode;
    if (self->homes[id].space == MBS_SPACE_NONE) {
        self->exceeds_limits |= bytecode->word_count == MBS_MAX_RECORD_WORDS;
        const size_t word = MIN(bytecode->word_count, MBS_MAX_RECORD_WORDS - 1);
        bytecode->word_count = word + 1;
        bytecode->record_columns[word] = get_prepared_column(self, self->nodes[id].operands[0]);
        self->homes[id] = make_register(MBS_REGISTER_RECORD + word);
    }
    return self->homes[id];
}

// Sets the location of a node that the program does not compute. Returns false for any other.
static bool locate_input(generator *self, mbs_node_id id) {
    const mbs_node node = self->nodes[id];
    mbs_address *location = &self->locations[id];
    if ((node.dependencies & ~MBS_ON_TIME) == 0) {
        *location = get_uniform_register(self, id);
    } else if (node.op == MBS_OP_NEIGHBOUR) {
        *location = get_record_register(self, id);
    } else if (node.op == MBS_OP_DELTA || node.op == MBS_OP_DISTANCE2) {
        *location = make_register(node.op == MBS_OP_DELTA ? MBS_REGISTER_RECORD + node.index : MBS_REGISTER_DISTANCE2);
    } else if (is_pair_program(self) && (node.dependencies & MBS_ON_PAIR) == 0) {
        get_prepared_column(self, id);
    } else if (node.op == MBS_OP_COLUMN) {
        *location = make_column(node.index);
    } else if (self->is_noise_free && (node.op == MBS_OP_NORMAL || node.op == MBS_OP_UNIFORM)) {
        *location =
            get_uniform_register(self, mbs_build_number(&self->model->graph, node.op == MBS_OP_NORMAL ? 0 : 0.5));
    } else if (node.op == MBS_OP_SUM) {
        *location = self->homes[id];
    } else if (self->kind == MBS_PROGRAM_PARTICLE && self->self_columns[id] != 0) {
        *location = make_column(self->self_columns[id]);
    } else {
        return false;
    }
    return true;
}

static void begin_program(generator *self, mbs_program_kind kind, const mbs_node_id *roots, size_t root_count) {
    const size_t node_count = self->model->graph.count;
    self->kind = kind;
    self->accumulator_node = -1;
    memset(self->locations, 0, node_count * sizeof *self->locations);
    memset(self->use_counts, 0, node_count * sizeof *self->use_counts);
    memset(self->is_temporary, 0, node_count * sizeof *self->is_temporary);
    for (size_t k = 0; k < root_count; k++) {
        self->use_counts[roots[k]]++;
    }
    for (size_t id = node_count; id-- > 0;) {
        if (self->use_counts[id] > 0 && !locate_input(self, (mbs_node_id)id)) {
            for (size_t k = 0; k < mbs_operator_get_arity(self->nodes[id].op); k++) {
                self->use_counts[self->nodes[id].operands[k]]++;
            }
        }
    }
}

static void generate_pair_program(generator *self, mbs_program_kind kind, const mbs_node_id *sums) {
    const size_t sum_count = self->bytecode->sum_count;
    mbs_node_id roots[MBS_MAX_SUMS + 1] = {};
    for (size_t k = 0; k < sum_count; k++) {
        roots[k] = self->nodes[sums[k]].operands[0];
    }
    roots[sum_count] = self->model->influence;
    begin_program(self, kind, roots, sum_count + (kind == MBS_PROGRAM_RECORD));
    for (size_t k = 0; k < sum_count; k++) {
        const bool masks_closed = self->model->has_sum_over_closed && self->nodes[sums[k]].index == 0;
        emit_operand(self, roots[k]);
        append_instruction(
            self, (mbs_instruction){MBS_CODE_ACCUMULATE, .a = self->homes[sums[k]],
                                    .b = make_register(masks_closed ? MBS_REGISTER_OPEN : MBS_REGISTER_IN_RANGE)});
    }
    if (kind == MBS_PROGRAM_RECORD) {
        emit_operand(self, roots[sum_count]);
        emit_store(self, make_register(MBS_REGISTER_INFLUENCE));
    }
}

static void generate_prepare_program(generator *self) {
    const mbs_node_id *roots = self->prepared + MBS_COLUMN_COUNT;
    const size_t count = self->bytecode->column_count - MBS_COLUMN_COUNT;
    begin_program(self, MBS_PROGRAM_PREPARE, roots, count);
    for (size_t k = 0; k < count; k++) {
        emit_operand(self, roots[k]);
        emit_store(self, make_column(MBS_COLUMN_COUNT + k));
    }
}

// The value that each variable receives, if any. Without a state v, the velocity is dp/dt.
static size_t list_outputs(const mbs_compiled_model *model, mbs_node_id *roots, size_t *targets) {
    size_t count = 0;
    for (size_t k = 0; k < MBS_VARIABLE_COUNT; k++) {
        const mbs_variable *variable = &model->variables[k];
        const bool is_drift = k < model->layout.shape.dimension_count && !model->layout.is_inertial;
        if (is_drift || (variable->is_declared && variable->update != variable->value)) {
            roots[count] = is_drift ? model->variables[MBS_VARIABLE_POSITION + k].flow : variable->update;
            targets[count++] = k;
        }
    }
    return count;
}

static void emit_output(generator *self, mbs_node_id root, size_t target) {
    emit_operand(self, root);
    if (target >= MBS_VARIABLE_POSITION) {
        append_instruction(self, (mbs_instruction){MBS_CODE_MOVE, .index = (uint16_t)(target - MBS_VARIABLE_POSITION)});
    } else {
        emit_store(self, make_column(target));
    }
}

// Variables are updated in place, so a store waits until the old value has no uses left.
static void generate_particle_program(generator *self, const mbs_node_id *roots, const size_t *targets, size_t count) {
    begin_program(self, MBS_PROGRAM_PARTICLE, roots, count);
    bool is_deferred[MBS_VARIABLE_COUNT] = {};
    for (size_t k = 0; k < count; k++) {
        const mbs_variable *variable = &self->model->variables[targets[k]];
        emit_node(self, roots[k]);
        is_deferred[k] = variable->is_declared && self->use_counts[variable->value] > 0;
        if (!is_deferred[k]) {
            emit_output(self, roots[k], targets[k]);
        } else if (!self->is_temporary[roots[k]]) {
            emit_store(self, allocate_temporary(self, roots[k]));
        }
    }
    for (size_t k = 0; k < count; k++) {
        if (is_deferred[k]) {
            emit_output(self, roots[k], targets[k]);
        }
    }
}

static void generate_programs(generator *self) {
    mbs_compiled_model *model = self->model;
    mbs_bytecode *bytecode = self->bytecode;
    mbs_node_id roots[MBS_VARIABLE_COUNT];
    size_t targets[MBS_VARIABLE_COUNT];
    const size_t output_count = list_outputs(model, roots, targets);
    mbs_schedule schedule;
    mbs_schedule_build(&model->graph, roots, output_count, true, &schedule);
    mbs_node_id sums[MBS_MAX_SUMS] = {};
    for (size_t n = 0; n < schedule.count; n++) {
        if (self->nodes[schedule.nodes[n]].op == MBS_OP_SUM) {
            if (bytecode->sum_count == MBS_MAX_SUMS) {
                self->exceeds_limits = true;
                return;
            }
            self->homes[schedule.nodes[n]] = (mbs_address){MBS_SPACE_SUM, (uint16_t)bytecode->sum_count};
            sums[bytecode->sum_count++] = schedule.nodes[n];
        }
    }
    if (model->has_sum_over_closed) {
        const mbs_node_id closed = mbs_build_leaf(&model->graph, MBS_OP_COLUMN, MBS_COLUMN_CLOSED);
        bytecode->closed_word =
            get_record_register(self, mbs_build_unary(&model->graph, MBS_OP_NEIGHBOUR, closed)).index;
    }
    generate_pair_program(self, MBS_PROGRAM_PAIR, sums);
    generate_pair_program(self, MBS_PROGRAM_RECORD, sums);
    generate_prepare_program(self);
    generate_particle_program(self, roots, targets, output_count);
}

mbs_status mbs_bytecode_generate(mbs_compiled_model *model, bool is_noise_free, mbs_bytecode *bytecode,
                                 mbs_error *error) {
    *bytecode = (mbs_bytecode){.register_count = MBS_FIXED_REGISTER_COUNT,
                               .column_count = MBS_COLUMN_COUNT,
                               .word_count = model->layout.shape.dimension_count};
    g_autofree generator *self = g_try_new0(generator, 1);
    if (self == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    self->model = model;
    self->nodes = model->graph.nodes;
    self->bytecode = bytecode;
    self->is_noise_free = is_noise_free;
    generate_programs(self);
    if (self->exceeds_limits || model->graph.is_full) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the model exceeds a maximum: %zu sums, %zu distinct terms of the neighbour and %zu of the "
                        "particle itself in them, or %zu operations",
                        MBS_MAX_SUMS, MBS_MAX_RECORD_WORDS - 4,
                        MBS_MAX_PROGRAM_COLUMNS - MBS_COLUMN_COUNT - MBS_MAX_RECORD_WORDS, MBS_MAX_NODES);
    }
    bool failed = bytecode->uniforms.failed;
    for (size_t kind = 0; kind < MBS_PROGRAM_COUNT; kind++) {
        failed |= bytecode->programs[kind].failed;
    }
    return failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

void mbs_bytecode_free(mbs_bytecode *bytecode) {
    for (size_t kind = 0; kind < MBS_PROGRAM_COUNT; kind++) {
        free(bytecode->programs[kind].items);
    }
    free(bytecode->uniforms.items);
}
