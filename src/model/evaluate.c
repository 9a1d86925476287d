// Evaluates expressions in double precision, without libm's transcendental functions.
#include "model/expression.h"

#include "core/elementary.h"

#include <math.h>

void mbs_schedule_build(const mbs_expressions *graph, const mbs_node_id *roots, size_t root_count, bool is_shallow,
                        mbs_schedule *schedule) {
    bool is_live[MBS_MAX_NODES] = {};
    for (size_t k = 0; k < root_count; k++) {
        is_live[roots[k]] = true;
    }
    for (size_t id = graph->count; id-- > 0;) {
        const mbs_node *node = &graph->nodes[id];
        if (is_live[id] && (!is_shallow || node->op >= MBS_OP_LOOKUP)) {
            for (size_t k = 0; k < mbs_operator_get_arity(node->op); k++) {
                is_live[node->operands[k]] = true;
            }
        }
    }
    schedule->count = 0;
    for (size_t id = 0; id < graph->count; id++) {
        if (is_live[id]) {
            schedule->nodes[schedule->count++] = (mbs_node_id)id;
        }
    }
}

static double compute_exp(double x) {
    if (fabs(x) < 700) {
        return mbs_exp(x);
    }
    return x < 0 ? 0 : x * INFINITY;
}

static double compute_log(double x) {
    if (x > 0) {
        return isinf(x) ? x : mbs_log(x);
    }
    return x == 0 ? -INFINITY : NAN;
}

double mbs_operator_apply(mbs_operator op, double a, double b, double c) {
    switch (op) {
    case MBS_OP_ABS:
        return fabs(a);
    case MBS_OP_FLOOR:
        return floor(a);
    case MBS_OP_SQRT:
        return sqrt(a);
    case MBS_OP_EXP:
        return compute_exp(a);
    case MBS_OP_LOG:
        return compute_log(a);
    case MBS_OP_SIN:
        return mbs_sin(a);
    case MBS_OP_COS:
        return mbs_cos(a);
    case MBS_OP_TANH:
        return fabs(a) < 1e-4 ? a - a * a * a / 3 : 1 - 2 / (compute_exp(2 * a) + 1);
    case MBS_OP_ADD:
        return a + b;
    case MBS_OP_MULTIPLY:
        return a * b;
    case MBS_OP_MIN:
        return a < b ? a : b;
    case MBS_OP_MAX:
        return a > b ? a : b;
    case MBS_OP_EQUAL:
        return a == b;
    case MBS_OP_SUBTRACT:
        return a - b;
    case MBS_OP_DIVIDE:
        return a / b;
    case MBS_OP_LESS:
        return a < b;
    case MBS_OP_LESS_EQUAL:
        return a <= b;
    case MBS_OP_ATAN2:
        return mbs_atan2(a, b);
    default:
        return a != 0 ? b : c;
    }
}

static double evaluate_node(const mbs_expressions *graph, mbs_node_id id, const mbs_evaluation_input *input,
                            const double *values) {
    const mbs_node *node = &graph->nodes[id];
    const mbs_node_id *operands = node->operands;
    switch (node->op) {
    case MBS_OP_NUMBER:
        return node->number;
    case MBS_OP_TIME:
        return input->time;
    case MBS_OP_LIGHT:
        return input->light;
    case MBS_OP_POSITION:
        return input->position[node->index];
    case MBS_OP_COLUMN:
        return input->columns[node->index];
    case MBS_OP_NORMAL:
        return input->random != nullptr ? mbs_random_next_normal(input->random) : 0;
    case MBS_OP_UNIFORM:
        return input->random != nullptr ? mbs_random_next_uniform(input->random) : 0.5;
    case MBS_OP_DELTA:
        return input->delta[node->index];
    case MBS_OP_DISTANCE2:
        return input->distance2;
    case MBS_OP_NEIGHBOUR:
        return input->neighbour_values[operands[0]];
    case MBS_OP_SUM:
        return values[id];
    case MBS_OP_LOOKUP:
        return graph->table[node->index + (size_t)values[operands[0]]];
    case MBS_OP_ADD:
        return values[operands[0]] + values[operands[1]];
    case MBS_OP_MULTIPLY:
        return values[operands[0]] * values[operands[1]];
    default:
        return mbs_operator_apply(node->op, values[operands[0]], values[operands[1]], values[operands[2]]);
    }
}

void mbs_expressions_evaluate(const mbs_expressions *graph, const mbs_node_id *nodes, size_t count,
                              const mbs_evaluation_input *input, double *values) {
    for (size_t n = 0; n < count; n++) {
        values[nodes[n]] = evaluate_node(graph, nodes[n], input, values);
    }
}
