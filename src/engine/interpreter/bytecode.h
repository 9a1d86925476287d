// Bytecode for an accumulator machine. The accumulator is a block of vectors that stays in the
// processor's registers, so most instructions make one load per vector and no store.
#pragma once

#include "core/list.h"
#include "model/model.h"

constexpr size_t MBS_MAX_RECORD_WORDS = 64; // a position, and the values that neighbours read
constexpr size_t MBS_MAX_SUMS = 256;
constexpr size_t MBS_MAX_PROGRAM_COLUMNS = MBS_COLUMN_COUNT + 256;

typedef enum mbs_opcode : uint8_t {
    MBS_CODE_NONE,
    MBS_CODE_ADD,
    MBS_CODE_SUBTRACT,
    MBS_CODE_SUBTRACT_FROM,
    MBS_CODE_MULTIPLY,
    MBS_CODE_DIVIDE,
    MBS_CODE_DIVIDE_INTO,
    MBS_CODE_ADD_PRODUCT,
    MBS_CODE_SUBTRACT_PRODUCT,
    MBS_CODE_MULTIPLY_ADD, // accumulator * a + b
    MBS_CODE_MIN,
    MBS_CODE_MAX,
    MBS_CODE_EQUAL,
    MBS_CODE_LESS,
    MBS_CODE_GREATER,
    MBS_CODE_LESS_EQUAL,
    MBS_CODE_GREATER_EQUAL,
    MBS_CODE_SELECT,
    MBS_CODE_ABS,
    MBS_CODE_SQRT,
    MBS_CODE_LOAD_SELF,  // in the pair program: each row's own particles, from column a
    MBS_CODE_ACCUMULATE, // adds each row, masked by b, to its particles' sum a
    MBS_CODE_CALL,       // `function`, which is too long to unroll
    MBS_CODE_MOVE,       // adds the accumulator to axis `index` of the position
} mbs_opcode;

typedef enum mbs_address_space : uint8_t {
    MBS_SPACE_NONE,
    MBS_SPACE_REGISTER, // one block
    MBS_SPACE_COLUMN,   // every slot
    MBS_SPACE_SUM,      // one tile
} mbs_address_space;

typedef struct mbs_address {
    mbs_address_space space;
    uint16_t index;
} mbs_address;

// Loads the accumulator from `load`, applies `code`, and copies the accumulator to `store`.
typedef struct mbs_instruction {
    mbs_opcode code;
    mbs_operator function;
    uint16_t index; // the axis, draw or table offset
    mbs_address load, a, b, store;
} mbs_instruction;

// Registers that the kernel fills for the pair program.
constexpr uint16_t MBS_REGISTER_RECORD = 0; // the displacement, then the neighbour's values
constexpr uint16_t MBS_REGISTER_DISTANCE2 = MBS_MAX_RECORD_WORDS;
constexpr uint16_t MBS_REGISTER_IN_RANGE = MBS_REGISTER_DISTANCE2 + 1; // a mask
constexpr uint16_t MBS_REGISTER_OPEN = MBS_REGISTER_IN_RANGE + 1;      // IN_RANGE, without closed neighbours
constexpr uint16_t MBS_REGISTER_INFLUENCE = MBS_REGISTER_OPEN + 1;     // an output
constexpr uint16_t MBS_REGISTER_HASH = MBS_REGISTER_INFLUENCE + 1;     // of each particle and the step
constexpr uint16_t MBS_FIXED_REGISTER_COUNT = MBS_REGISTER_HASH + 1;

typedef enum mbs_program_kind : uint8_t {
    MBS_PROGRAM_PREPARE,  // per particle: the values that the pair program reads
    MBS_PROGRAM_PAIR,     // per pair: the sums
    MBS_PROGRAM_RECORD,   // as MBS_PROGRAM_PAIR, and the influence condition
    MBS_PROGRAM_PARTICLE, // per particle: the updates
    MBS_PROGRAM_COUNT,
} mbs_program_kind;

// A register that holds one value in every lane.
typedef struct mbs_uniform {
    mbs_node_id node;
    uint16_t register_index;
} mbs_uniform;

typedef struct mbs_bytecode {
    mbs_list programs[MBS_PROGRAM_COUNT]; // of mbs_instruction
    bool has_draws[MBS_PROGRAM_COUNT];
    mbs_list uniforms; // of mbs_uniform
    size_t register_count, column_count, sum_count;
    size_t word_count;                             // of a record, including the position
    uint16_t record_columns[MBS_MAX_RECORD_WORDS]; // by word; unused for the position
    size_t closed_word;                            // or 0 if the lists omit closed neighbours
} mbs_bytecode;

// @param is_noise_free Whether each draw takes its mean.
mbs_status mbs_bytecode_generate(mbs_compiled_model *model, bool is_noise_free, mbs_bytecode *bytecode,
                                 mbs_error *error);

void mbs_bytecode_free(mbs_bytecode *bytecode);
