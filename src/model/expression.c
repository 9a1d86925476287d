// Builds and simplifies expressions.
#include "model/expression.h"

#include <math.h>
#include <string.h>

static bool is_number(const mbs_expressions *graph, mbs_node_id id) {
    return graph->nodes[id].op == MBS_OP_NUMBER;
}

static void classify_node(const mbs_expressions *graph, mbs_node *node) {
    const size_t arity = mbs_operator_get_arity(node->op);
    bool are_operands_boolean = true;
    node->dependencies = 0;
    for (size_t k = 0; k < arity; k++) {
        const mbs_node *operand = &graph->nodes[node->operands[k]];
        node->dependencies |= operand->dependencies;
        are_operands_boolean &= operand->is_boolean || (node->op == MBS_OP_SELECT && k == 0);
    }
    static const uint8_t own_dependencies[MBS_OP_SELECT + 1] = {
        [MBS_OP_TIME] = MBS_ON_TIME,
        [MBS_OP_LIGHT] = MBS_ON_TIME,
        [MBS_OP_POSITION] = MBS_ON_PARTICLE,
        [MBS_OP_COLUMN] = MBS_ON_PARTICLE,
        [MBS_OP_NORMAL] = MBS_ON_PARTICLE | MBS_ON_RANDOM,
        [MBS_OP_UNIFORM] = MBS_ON_PARTICLE | MBS_ON_RANDOM,
        [MBS_OP_DELTA] = MBS_ON_PAIR,
        [MBS_OP_DISTANCE2] = MBS_ON_PAIR,
        [MBS_OP_NEIGHBOUR] = MBS_ON_PAIR,
        [MBS_OP_SUM] = MBS_ON_PARTICLE | MBS_ON_SUM,
    };
    if (node->op == MBS_OP_SUM || node->op == MBS_OP_NEIGHBOUR) {
        node->dependencies = 0;
    }
    node->dependencies |= own_dependencies[node->op];
    const mbs_operator op = node->op;
    const bool preserves_booleans =
        op == MBS_OP_MULTIPLY || op == MBS_OP_MIN || op == MBS_OP_MAX || op == MBS_OP_SELECT || op == MBS_OP_NEIGHBOUR;
    node->is_boolean = op == MBS_OP_EQUAL || op == MBS_OP_LESS || op == MBS_OP_LESS_EQUAL ||
                       (op == MBS_OP_NUMBER && (node->number == 0 || node->number == 1)) ||
                       (preserves_booleans && are_operands_boolean);
}

static uint64_t get_number_bits(const mbs_node *node) {
    uint64_t bits = 0;
    memcpy(&bits, &node->number, sizeof bits);
    return bits;
}

static uint64_t pack_operands(const mbs_node *node) {
    return node->operands[0] | (uint64_t)node->operands[1] << 16 | (uint64_t)node->operands[2] << 32 |
           (uint64_t)node->index << 48;
}

static mbs_node_id intern_node(mbs_expressions *graph, mbs_node node) {
    constexpr size_t bucket_count = 2 * MBS_MAX_NODES;
    size_t bucket =
        mbs_random_mix(mbs_random_mix(get_number_bits(&node) + node.op) ^ pack_operands(&node)) % bucket_count;
    for (; graph->buckets[bucket] != 0; bucket = (bucket + 1) % bucket_count) {
        const mbs_node_id id = (mbs_node_id)(graph->buckets[bucket] - 1);
        const mbs_node *existing = &graph->nodes[id];
        if (existing->op == node.op && pack_operands(existing) == pack_operands(&node) &&
            get_number_bits(existing) == get_number_bits(&node)) {
            return id;
        }
    }
    if (graph->count == MBS_MAX_NODES) {
        graph->is_full = true;
        return MBS_NODE_ZERO;
    }
    classify_node(graph, &node);
    graph->nodes[graph->count++] = node;
    graph->buckets[bucket] = (mbs_node_id)graph->count;
    return (mbs_node_id)(graph->count - 1);
}

void mbs_expressions_initialize(mbs_expressions *graph) {
    graph->count = graph->table_size = 0;
    graph->is_full = false;
    memset(graph->buckets, 0, sizeof graph->buckets);
    mbs_build_number(graph, 0);
    mbs_build_number(graph, 1);
}

mbs_node_id mbs_build_number(mbs_expressions *graph, double number) {
    return intern_node(graph, (mbs_node){.number = number == 0 ? 0 : number});
}

mbs_node_id mbs_build_leaf(mbs_expressions *graph, mbs_operator op, size_t index) {
    graph->is_full |= index > UINT16_MAX;
    return intern_node(graph, (mbs_node){.op = op, .index = (uint16_t)index});
}

// Splits a node into a numeric factor and the rest. Factors are always the first operand.
static double split_factor(const mbs_expressions *graph, mbs_node_id *id) {
    const mbs_node *node = &graph->nodes[*id];
    if (node->op != MBS_OP_MULTIPLY || !is_number(graph, node->operands[0])) {
        return 1;
    }
    *id = node->operands[1];
    return graph->nodes[node->operands[0]].number;
}

constexpr int32_t NO_MATCH = -1;

// NOLINTBEGIN(misc-no-recursion): each rewrite has fewer operators, or operands with lower ids.
static int32_t simplify_product(mbs_expressions *graph, mbs_node_id a, mbs_node_id b) {
    if (a == MBS_NODE_ZERO || a == MBS_NODE_ONE) {
        return a == MBS_NODE_ZERO ? a : b;
    }
    if (a == b && graph->nodes[a].op == MBS_OP_SQRT &&
        graph->nodes[graph->nodes[a].operands[0]].op == MBS_OP_DISTANCE2) {
        return graph->nodes[a].operands[0];
    }
    mbs_node_id rest = b;
    const double factor = split_factor(graph, &rest);
    return is_number(graph, a) && rest != b ? mbs_build_scaled(graph, graph->nodes[a].number * factor, rest) : NO_MATCH;
}

static int32_t simplify_difference(mbs_expressions *graph, mbs_node_id a, mbs_node_id b) {
    const mbs_node left = graph->nodes[a];
    const mbs_node right = graph->nodes[b];
    if (is_number(graph, b)) {
        return mbs_build_binary(graph, MBS_OP_ADD, a, mbs_build_number(graph, -right.number));
    }
    if (a == MBS_NODE_ZERO) {
        return mbs_build_scaled(graph, -1, b);
    }
    // p_j is p_i + delta, so these make p_j - p_i and p_i - p_j exact.
    for (size_t k = 0; k < 2; k++) {
        if (left.op == MBS_OP_ADD && left.operands[k] == b) {
            return left.operands[1 - k];
        }
        if (right.op == MBS_OP_ADD && right.operands[k] == a) {
            return mbs_build_scaled(graph, -1, right.operands[1 - k]);
        }
    }
    return NO_MATCH;
}

static int32_t simplify_sum(mbs_expressions *graph, mbs_node node) {
    const double factor = split_factor(graph, &node.operands[0]);
    if (factor != 1) {
        return mbs_build_scaled(graph, factor, mbs_build_node(graph, node));
    }
    return node.operands[0] == MBS_NODE_ZERO ? MBS_NODE_ZERO : NO_MATCH;
}

static int32_t apply_identities(mbs_expressions *graph, mbs_node node) {
    const mbs_node_id a = node.operands[0];
    const mbs_node_id b = node.operands[1];
    const mbs_node_id c = node.operands[2];
    switch (node.op) {
    case MBS_OP_NEIGHBOUR:
        return (graph->nodes[a].dependencies & MBS_ON_PARTICLE) == 0 ? a : NO_MATCH;
    case MBS_OP_SUM:
        return simplify_sum(graph, node);
    case MBS_OP_ADD:
        return a == MBS_NODE_ZERO ? b : NO_MATCH;
    case MBS_OP_MULTIPLY:
        return simplify_product(graph, a, b);
    case MBS_OP_SUBTRACT:
        return simplify_difference(graph, a, b);
    case MBS_OP_DIVIDE:
        if (is_number(graph, b)) {
            return mbs_build_scaled(graph, 1 / graph->nodes[b].number, a);
        }
        return a == MBS_NODE_ZERO ? a : NO_MATCH;
    case MBS_OP_SELECT:
        if (is_number(graph, a) || b == c) {
            return a != MBS_NODE_ZERO ? b : c;
        }
        return b == MBS_NODE_ONE && c == MBS_NODE_ZERO && graph->nodes[a].is_boolean ? a : NO_MATCH;
    default:
        return NO_MATCH;
    }
}

// Rewrites f(a_j, b_j) as (f(a, b))_j, which is then computed once per particle and not per pair.
static int32_t hoist_neighbour_term(mbs_expressions *graph, mbs_node node) {
    bool reads_neighbour = false;
    for (size_t k = 0; k < mbs_operator_get_arity(node.op); k++) {
        const mbs_node *operand = &graph->nodes[node.operands[k]];
        if (operand->op == MBS_OP_NEIGHBOUR) {
            reads_neighbour = true;
            node.operands[k] = operand->operands[0];
        } else if ((operand->dependencies & ~MBS_ON_TIME) != 0) {
            return NO_MATCH;
        }
    }
    return reads_neighbour ? mbs_build_unary(graph, MBS_OP_NEIGHBOUR, mbs_build_node(graph, node)) : NO_MATCH;
}

mbs_node_id mbs_build_node(mbs_expressions *graph, mbs_node node) {
    mbs_node_id *operands = node.operands;
    if (node.op >= MBS_OP_ABS && is_number(graph, operands[0]) && is_number(graph, operands[1]) &&
        is_number(graph, operands[2])) {
        return mbs_build_number(graph,
                                mbs_operator_apply(node.op, graph->nodes[operands[0]].number,
                                                   graph->nodes[operands[1]].number, graph->nodes[operands[2]].number));
    }
    const bool is_commutative = node.op >= MBS_OP_ADD && node.op <= MBS_OP_EQUAL;
    if (is_commutative && !is_number(graph, operands[0]) &&
        (is_number(graph, operands[1]) || operands[1] < operands[0])) {
        const mbs_node_id first = operands[1];
        operands[1] = operands[0];
        operands[0] = first;
    }
    int32_t simplified = apply_identities(graph, node);
    if (simplified == NO_MATCH && node.op >= MBS_OP_LOOKUP) {
        simplified = hoist_neighbour_term(graph, node);
    }
    return simplified != NO_MATCH ? (mbs_node_id)simplified : intern_node(graph, node);
}

mbs_node_id mbs_build_unary(mbs_expressions *graph, mbs_operator op, mbs_node_id a) {
    return mbs_build_node(graph, (mbs_node){.op = op, .operands = {a}});
}

mbs_node_id mbs_build_binary(mbs_expressions *graph, mbs_operator op, mbs_node_id a, mbs_node_id b) {
    return mbs_build_node(graph, (mbs_node){.op = op, .operands = {a, b}});
}

mbs_node_id mbs_build_scaled(mbs_expressions *graph, double factor, mbs_node_id a) {
    return mbs_build_binary(graph, MBS_OP_MULTIPLY, mbs_build_number(graph, factor), a);
}
// NOLINTEND(misc-no-recursion)

mbs_node_id mbs_build_select(mbs_expressions *graph, mbs_node_id condition, mbs_node_id if_true, mbs_node_id if_false) {
    return mbs_build_node(graph, (mbs_node){.op = MBS_OP_SELECT, .operands = {condition, if_true, if_false}});
}

mbs_node_id mbs_build_not(mbs_expressions *graph, mbs_node_id a) {
    return mbs_build_binary(graph, MBS_OP_EQUAL, MBS_NODE_ZERO, a);
}

mbs_node_id mbs_build_is_nonzero(mbs_expressions *graph, mbs_node_id a) {
    return graph->nodes[a].is_boolean ? a : mbs_build_not(graph, mbs_build_not(graph, a));
}

mbs_node_id mbs_build_and(mbs_expressions *graph, mbs_node_id a, mbs_node_id b) {
    a = mbs_build_is_nonzero(graph, a);
    b = mbs_build_is_nonzero(graph, b);
    return a == b ? a : mbs_build_binary(graph, MBS_OP_MULTIPLY, a, b);
}

mbs_node_id mbs_build_or(mbs_expressions *graph, mbs_node_id a, mbs_node_id b) {
    a = mbs_build_is_nonzero(graph, a);
    b = mbs_build_is_nonzero(graph, b);
    if (a == b || a == MBS_NODE_ONE || b == MBS_NODE_ZERO) {
        return a;
    }
    return b == MBS_NODE_ONE || a == MBS_NODE_ZERO ? b : mbs_build_binary(graph, MBS_OP_MAX, a, b);
}

// Integer and half-integer exponents use multiplication, which also admits a negative base.
mbs_node_id mbs_build_power(mbs_expressions *graph, mbs_node_id base, mbs_node_id exponent) {
    const double power = graph->nodes[exponent].number;
    if (!is_number(graph, exponent) || !(fabs(power) <= 1024) || 2 * power != floor(2 * power)) {
        const mbs_node_id logarithm = mbs_build_unary(graph, MBS_OP_LOG, base);
        const mbs_node_id result =
            mbs_build_unary(graph, MBS_OP_EXP, mbs_build_binary(graph, MBS_OP_MULTIPLY, exponent, logarithm));
        return mbs_build_select(graph, exponent, result, MBS_NODE_ONE);
    }
    mbs_node_id result = power != floor(power) ? mbs_build_unary(graph, MBS_OP_SQRT, base) : MBS_NODE_ONE;
    for (uint32_t bits = (uint32_t)fabs(power); bits != 0; bits /= 2) {
        if (bits % 2 != 0) {
            result = mbs_build_binary(graph, MBS_OP_MULTIPLY, result, base);
        }
        if (bits > 1) {
            base = mbs_build_binary(graph, MBS_OP_MULTIPLY, base, base);
        }
    }
    return power < 0 ? mbs_build_binary(graph, MBS_OP_DIVIDE, MBS_NODE_ONE, result) : result;
}

mbs_node_id mbs_build_substitution(mbs_expressions *graph, mbs_node_id root, const mbs_node_id *from,
                                   const mbs_node_id *to, size_t count) {
    mbs_schedule schedule;
    mbs_node_id replacement[MBS_MAX_NODES];
    mbs_schedule_build(graph, &root, 1, true, &schedule);
    mbs_node_id result = root;
    for (size_t n = 0; n < schedule.count; n++) {
        const mbs_node_id id = schedule.nodes[n];
        mbs_node node = graph->nodes[id];
        result = id;
        if (node.op >= MBS_OP_LOOKUP) {
            for (size_t k = 0; k < mbs_operator_get_arity(node.op); k++) {
                node.operands[k] = replacement[node.operands[k]];
            }
            result = mbs_build_node(graph, node);
        }
        for (size_t k = 0; k < count; k++) {
            result = from[k] == id ? to[k] : result;
        }
        replacement[id] = result;
    }
    return result;
}
