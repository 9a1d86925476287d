// Executes bytecode on a block of particles, or on a block of rows of pairs.
#pragma once

#include "engine/interpreter/interpreter.h"
#include "engine/kernel/functions.h"
#include "engine/kernel/noise.h"

constexpr size_t BLOCK_SIZE = (size_t)MBS_BLOCK_VECTORS * LANES;

#define FOR_EACH_VECTOR _Pragma("GCC unroll 8") for (size_t k = 0; k < MBS_BLOCK_VECTORS; k++)

INLINE vfloat *get_register(const mbs_interpreter_worker *worker, size_t index) {
    return (vfloat *)(void *)worker->registers + index * MBS_BLOCK_VECTORS;
}

INLINE vfloat *resolve_operand(mbs_operand operand, size_t first_slot) {
    return (vfloat *)(void *)(operand.base + (first_slot & operand.mask));
}

INLINE vwide wrap_position(vwide position, double box_size) {
    if (box_size > 0) {
        const double rounding_bias = 0x1.8p52;
        position.low -= box_size * ((position.low * (1 / box_size) + rounding_bias) - rounding_bias);
        position.high -= box_size * ((position.high * (1 / box_size) + rounding_bias) - rounding_bias);
    }
    return position;
}

// The keys of one draw. Index 0 belongs to the hash of the particles' ids.
INLINE uint64_t get_draw_key(const mbs_interpreter *self, uint64_t index) {
    return mbs_random_mix(self->step_key + MBS_RANDOM_GAMMA * index);
}

static void generate_normals(const mbs_interpreter *self, const vuint *hash, uint32_t index, vfloat *requested,
                             vfloat *partner) {
    const uint64_t key = get_draw_key(self, 1 + (index & ~1U));
    vfloat unused[MBS_BLOCK_VECTORS];
    partner = partner != nullptr ? partner : unused;
    vfloat *even = index % 2 == 0 ? requested : partner;
    vfloat *odd = index % 2 == 0 ? partner : requested;
    vuint word[MBS_BLOCK_VECTORS];
    vfloat radius[MBS_BLOCK_VECTORS];
    FOR_EACH_VECTOR {
        word[k] = hash_u32(hash[k], (uint32_t)key);
    }
    compute_signed_radii(word, radius);
    compute_signed_radii(word + 4, radius + 4);
    FOR_EACH_VECTOR {
        const vfloat t = convert_to_float((vint)hash_u32(hash[k], (uint32_t)(key >> 32))) * 0x1p-31F;
        even[k] = compute_box_muller_cosine(radius[k], t, 1);
        odd[k] = compute_box_muller_sine(radius[k], t, 1);
    }
}

static void look_up_table(const float *table, vfloat *values) {
    for (size_t k = 0; k < MBS_BLOCK_VECTORS; k++) {
        const vint index = __builtin_convertvector(values[k], vint);
        vfloat entries = {};
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++) {
            entries[lane] = table[index[lane]];
        }
        values[k] = entries;
    }
}

#define APPLY(expression)                                                                                              \
    _Pragma("GCC unroll 2") for (size_t k = 0; k < MBS_BLOCK_VECTORS; k++) {                                           \
        values[k] = (expression);                                                                                      \
    }                                                                                                                  \
    break

[[gnu::noinline]] static void call_function(const mbs_interpreter *self, const mbs_interpreter_worker *worker,
                                            const mbs_linked_instruction *instruction, size_t first_slot,
                                            vfloat *values) {
    const vuint *hash = (const vuint *)get_register(worker, MBS_REGISTER_HASH);
    const uint32_t index = instruction->index;
    switch (instruction->function) {
    case MBS_OP_POSITION:
        APPLY(
            narrow_to_float(wrap_position(load_vwide(self->position[index] + first_slot + k * LANES), self->box_size)));
    case MBS_OP_NORMAL:
        generate_normals(self, hash, index, values, (vfloat *)(void *)instruction->a.base);
        break;
    case MBS_OP_UNIFORM: {
        const uint32_t key = (uint32_t)get_draw_key(self, 2 + 2 * index);
        APPLY(convert_to_float((vint)((hash_u32(hash[k], key) >> 8) | 1)) * 0x1p-24F);
    }
    case MBS_OP_LOOKUP:
        look_up_table(self->table + index, values);
        break;
    case MBS_OP_FLOOR:
        APPLY(compute_floor(values[k]));
    case MBS_OP_EXP:
        APPLY(compute_exp(values[k]));
    case MBS_OP_LOG:
        APPLY(compute_log(values[k]));
    case MBS_OP_SIN:
        APPLY(compute_sine(values[k], 0));
    case MBS_OP_COS:
        APPLY(compute_sine(values[k], 0.5F));
    case MBS_OP_TANH:
        APPLY(compute_tanh(values[k]));
    default:
        APPLY(compute_atan2(values[k], resolve_operand(instruction->a, first_slot)[k]));
    }
}

#undef APPLY

INLINE vfloat convert_mask_to_float(vint mask) {
    return (vfloat)(mask & (vint)broadcast_float(1));
}

#define A resolve_operand(instruction->a, first_slot)
#define B resolve_operand(instruction->b, first_slot)
#define UNARY(expression)                                                                                              \
    FOR_EACH_VECTOR {                                                                                                  \
        value[k] = (expression);                                                                                       \
    }                                                                                                                  \
    break
#define BINARY(expression)                                                                                             \
    {                                                                                                                  \
        const vfloat *a = A;                                                                                           \
        UNARY(expression);                                                                                             \
    }
#define TERNARY(expression)                                                                                            \
    {                                                                                                                  \
        const vfloat *b = B;                                                                                           \
        BINARY(expression)                                                                                             \
    }

// @param row_slots For a pair program: the first slot of each row's group, in increasing order.
// NOLINTNEXTLINE(readability-function-cognitive-complexity): one flat switch keeps `value` in registers.
static void execute_program(const mbs_interpreter *self, const mbs_interpreter_worker *worker, mbs_program_kind kind,
                            size_t first_slot, const uint32_t *row_slots) {
    if (self->bytecode.has_draws[kind]) {
        const uint32_t key = (uint32_t)get_draw_key(self, 0);
        vfloat *hash = get_register(worker, MBS_REGISTER_HASH);
        FOR_EACH_VECTOR {
            hash[k] = (vfloat)fold_high_bits(hash_u32(load_vuint(self->id + first_slot + k * LANES), key));
        }
    }
    vfloat value[MBS_BLOCK_VECTORS] = {};
    const mbs_linked_instruction *end = worker->programs[kind] + self->bytecode.programs[kind].count;
    for (const mbs_linked_instruction *instruction = worker->programs[kind]; instruction < end; instruction++) {
        if (instruction->load.base != nullptr) {
            const vfloat *source = resolve_operand(instruction->load, first_slot);
            FOR_EACH_VECTOR {
                value[k] = source[k];
            }
        }
        // clang-format off
        switch (instruction->code) {
        case MBS_CODE_NONE: break;
        case MBS_CODE_ADD: BINARY(value[k] + a[k])
        case MBS_CODE_SUBTRACT: BINARY(value[k] - a[k])
        case MBS_CODE_SUBTRACT_FROM: BINARY(a[k] - value[k])
        case MBS_CODE_MULTIPLY: BINARY(value[k] * a[k])
        case MBS_CODE_DIVIDE: BINARY(value[k] / a[k])
        case MBS_CODE_DIVIDE_INTO: BINARY(a[k] / value[k])
        case MBS_CODE_ADD_PRODUCT: TERNARY(value[k] + a[k] * b[k])
        case MBS_CODE_SUBTRACT_PRODUCT: TERNARY(value[k] - a[k] * b[k])
        case MBS_CODE_MULTIPLY_ADD: TERNARY(value[k] * a[k] + b[k])
        case MBS_CODE_MIN: BINARY(select_lanes(a[k] < value[k], a[k], value[k]))
        case MBS_CODE_MAX: BINARY(select_lanes(a[k] > value[k], a[k], value[k]))
        case MBS_CODE_EQUAL: BINARY(convert_mask_to_float(value[k] == a[k]))
        case MBS_CODE_LESS: BINARY(convert_mask_to_float(value[k] < a[k]))
        case MBS_CODE_GREATER: BINARY(convert_mask_to_float(value[k] > a[k]))
        case MBS_CODE_LESS_EQUAL: BINARY(convert_mask_to_float(value[k] <= a[k]))
        case MBS_CODE_GREATER_EQUAL: BINARY(convert_mask_to_float(value[k] >= a[k]))
        case MBS_CODE_SELECT: TERNARY(select_lanes(value[k] != 0, a[k], b[k]))
        case MBS_CODE_ABS: UNARY(abs_vfloat(value[k]));
        case MBS_CODE_SQRT: UNARY(scalar_sqrt(value[k]));
        // clang-format on
        case MBS_CODE_LOAD_SELF: {
            const float *column = instruction->a.base;
            UNARY(load_vfloat(column + row_slots[k]));
        }
        case MBS_CODE_ACCUMULATE: {
            float *sums = instruction->a.base;
            const vfloat *mask = B;
            // In a dense soup the rows often belong to one group, whose sum can stay in a register.
            if (row_slots[0] == row_slots[MBS_BLOCK_VECTORS - 1]) {
                vfloat sum = load_vfloat(sums + row_slots[0] % MBS_SUM_TILE_SIZE);
                FOR_EACH_VECTOR {
                    sum += (vfloat)((vint)value[k] & (vint)mask[k]);
                }
                store_vfloat(sums + row_slots[0] % MBS_SUM_TILE_SIZE, sum);
                break;
            }
            FOR_EACH_VECTOR {
                vfloat *sum = (vfloat *)(void *)(sums + row_slots[k] % MBS_SUM_TILE_SIZE);
                *sum += (vfloat)((vint)value[k] & (vint)mask[k]);
            }
            break;
        }
        case MBS_CODE_CALL: {
            vfloat spilled[MBS_BLOCK_VECTORS];
            FOR_EACH_VECTOR {
                spilled[k] = value[k];
            }
            call_function(self, worker, instruction, first_slot, spilled);
            UNARY(spilled[k]);
        }
        case MBS_CODE_MOVE: {
            double *position = self->position[instruction->index] + first_slot;
            FOR_EACH_VECTOR {
                const vwide old = load_vwide(position + k * LANES);
                const vwide step = widen_to_double(value[k]);
                store_vwide(position + k * LANES, (vwide){old.low + step.low, old.high + step.high});
            }
            break;
        }
        default:
            __builtin_unreachable();
        }
        if (instruction->store.base != nullptr) {
            vfloat *destination = resolve_operand(instruction->store, first_slot);
            FOR_EACH_VECTOR {
                destination[k] = value[k];
            }
        }
    }
}

#undef A
#undef B
#undef UNARY
#undef BINARY
#undef TERNARY
