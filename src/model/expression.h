// A hash-consed graph of scalar expressions: the one representation of a model, from which the
// bytecode, the influence condition and the Jacobian are derived. Operands precede their users.
#pragma once

#include "core/random.h"

#include <stddef.h>
#include <stdint.h>

typedef uint16_t mbs_node_id;

constexpr size_t MBS_MAX_NODES = 8192;
constexpr size_t MBS_MAX_TABLE_ENTRIES = 4096;
constexpr mbs_node_id MBS_NODE_ZERO = 0;
constexpr mbs_node_id MBS_NODE_ONE = 1;

// Grouped by operand count; see mbs_operator_get_arity.
typedef enum mbs_operator : uint8_t {
    MBS_OP_NUMBER,
    MBS_OP_TIME,
    MBS_OP_LIGHT,
    MBS_OP_POSITION, // index: axis; wrapped into a periodic box
    MBS_OP_COLUMN,   // index: a per-particle column (model.h)
    MBS_OP_NORMAL,   // index: the draw
    MBS_OP_UNIFORM,  // index: the draw; on (0, 1)
    MBS_OP_DELTA,    // index: axis of the displacement to the neighbour
    MBS_OP_DISTANCE2,

    MBS_OP_NEIGHBOUR, // the operand's value at the neighbour
    MBS_OP_SUM,       // index: 1 if closed neighbours contribute
    MBS_OP_LOOKUP,    // table[index + operand]
    MBS_OP_ABS,
    MBS_OP_FLOOR,
    MBS_OP_SQRT,
    MBS_OP_EXP,
    MBS_OP_LOG,
    MBS_OP_SIN,
    MBS_OP_COS,
    MBS_OP_TANH,

    MBS_OP_ADD,
    MBS_OP_MULTIPLY,
    MBS_OP_MIN,
    MBS_OP_MAX,
    MBS_OP_EQUAL, // the last commutative operator; comparisons give 0 or 1
    MBS_OP_SUBTRACT,
    MBS_OP_DIVIDE,
    MBS_OP_LESS,
    MBS_OP_LESS_EQUAL,
    MBS_OP_ATAN2,

    MBS_OP_SELECT, // a != 0 ? b : c
} mbs_operator;

// What a node's value depends on. A node without dependencies is a number.
constexpr uint8_t MBS_ON_TIME = 1;
constexpr uint8_t MBS_ON_PARTICLE = 2;
constexpr uint8_t MBS_ON_PAIR = 4;
constexpr uint8_t MBS_ON_SUM = 8;
constexpr uint8_t MBS_ON_RANDOM = 16;

typedef struct mbs_node {
    double number;
    mbs_node_id operands[3];
    uint16_t index;
    mbs_operator op;
    uint8_t dependencies;
    bool is_boolean; // the value is 0 or 1
} mbs_node;

// Initialize with mbs_expressions_initialize. Once full, builders return MBS_NODE_ZERO.
typedef struct mbs_expressions {
    size_t count, table_size;
    bool is_full;
    mbs_node_id buckets[2 * MBS_MAX_NODES]; // one-based
    mbs_node nodes[MBS_MAX_NODES];
    double table[MBS_MAX_TABLE_ENTRIES];
} mbs_expressions;

static inline size_t mbs_operator_get_arity(mbs_operator op) {
    return (size_t)(op >= MBS_OP_NEIGHBOUR) + (op >= MBS_OP_ADD) + (op >= MBS_OP_SELECT);
}

// expression.c. The builders fold constants, apply identities and hoist per-particle terms.
void mbs_expressions_initialize(mbs_expressions *graph);
mbs_node_id mbs_build_number(mbs_expressions *graph, double number);
mbs_node_id mbs_build_leaf(mbs_expressions *graph, mbs_operator op, size_t index);
mbs_node_id mbs_build_node(mbs_expressions *graph, mbs_node node);
mbs_node_id mbs_build_unary(mbs_expressions *graph, mbs_operator op, mbs_node_id a);
mbs_node_id mbs_build_binary(mbs_expressions *graph, mbs_operator op, mbs_node_id a, mbs_node_id b);
mbs_node_id mbs_build_select(mbs_expressions *graph, mbs_node_id condition, mbs_node_id if_true, mbs_node_id if_false);
mbs_node_id mbs_build_scaled(mbs_expressions *graph, double factor, mbs_node_id a);
mbs_node_id mbs_build_not(mbs_expressions *graph, mbs_node_id a);
mbs_node_id mbs_build_is_nonzero(mbs_expressions *graph, mbs_node_id a);
mbs_node_id mbs_build_and(mbs_expressions *graph, mbs_node_id a, mbs_node_id b);
mbs_node_id mbs_build_or(mbs_expressions *graph, mbs_node_id a, mbs_node_id b);
mbs_node_id mbs_build_power(mbs_expressions *graph, mbs_node_id base, mbs_node_id exponent);

// Rebuilds `root` with each from[k] replaced by to[k]. The terms of sums are left unchanged.
mbs_node_id mbs_build_substitution(mbs_expressions *graph, mbs_node_id root, const mbs_node_id *from,
                                   const mbs_node_id *to, size_t count);

// evaluate.c: double-precision evaluation, with the same bits on every machine.

// Nodes in evaluation order.
typedef struct mbs_schedule {
    size_t count;
    mbs_node_id nodes[MBS_MAX_NODES];
} mbs_schedule;

// Lists the nodes that `roots` depend on.
// @param is_shallow Whether to omit the operands of MBS_OP_SUM and MBS_OP_NEIGHBOUR.
void mbs_schedule_build(const mbs_expressions *graph, const mbs_node_id *roots, size_t root_count, bool is_shallow,
                        mbs_schedule *schedule);

typedef struct mbs_evaluation_input {
    double time, light;
    double position[3], delta[3], distance2;
    const double *columns;
    const double *neighbour_values; // by node, for MBS_OP_NEIGHBOUR
    mbs_random *random;             // if null, each draw takes its mean
} mbs_evaluation_input;

// Applies an arithmetic operator, from MBS_OP_ABS onwards.
double mbs_operator_apply(mbs_operator op, double a, double b, double c);

// Writes values[id] for each of `nodes`, except for sums, whose values the caller stores.
void mbs_expressions_evaluate(const mbs_expressions *graph, const mbs_node_id *nodes, size_t count,
                              const mbs_evaluation_input *input, double *values);
