// Derives the condition under which a neighbour influences a particle: it contributes to a sum that
// the particle's update uses. The condition is structural. A term that a conditional, a table entry
// or a clamp at 0 switches off does not contribute; one that merely evaluates to 0, such as
// q_j - q_i in synchrony, does.
#include "model/model.h"

typedef struct influence_analysis {
    mbs_expressions *graph;
    mbs_node_id support[MBS_MAX_NODES]; // 0 where the node is switched off
    mbs_node_id use[MBS_MAX_NODES];     // 0 where no update reads the node
} influence_analysis;

static mbs_node_id build_support(const influence_analysis *analysis, mbs_node_id id) {
    mbs_expressions *graph = analysis->graph;
    const mbs_node node = graph->nodes[id];
    const mbs_node_id a = analysis->support[node.operands[0]];
    const mbs_node_id b = analysis->support[node.operands[1]];
    // Conditions are evaluated with the terms of the sums, before any sum is known.
    const bool is_known = (node.dependencies & MBS_ON_SUM) == 0;
    const bool is_clamped = (node.op == MBS_OP_MAX || node.op == MBS_OP_MIN) && node.operands[0] == MBS_NODE_ZERO;
    const bool is_fixed = node.op == MBS_OP_NUMBER || node.op == MBS_OP_LOOKUP ||
                          (node.op == MBS_OP_COLUMN && node.index >= MBS_COLUMN_CONSTANTS);
    if (is_known && (node.is_boolean || is_clamped || is_fixed)) {
        return mbs_build_is_nonzero(graph, id);
    }
    switch (node.op) {
    case MBS_OP_NEIGHBOUR:
        return mbs_build_unary(graph, MBS_OP_NEIGHBOUR, a);
    case MBS_OP_ABS:
    case MBS_OP_SQRT:
    case MBS_OP_SIN:
    case MBS_OP_TANH:
    case MBS_OP_DIVIDE:
        return a;
    case MBS_OP_MULTIPLY:
        return mbs_build_and(graph, a, b);
    case MBS_OP_ADD:
    case MBS_OP_SUBTRACT:
        return mbs_build_or(graph, a, b);
    case MBS_OP_SELECT:
        return (graph->nodes[node.operands[0]].dependencies & MBS_ON_SUM) == 0
                   ? mbs_build_select(graph, node.operands[0], b, analysis->support[node.operands[2]])
                   : mbs_build_or(graph, b, analysis->support[node.operands[2]]);
    default:
        return MBS_NODE_ONE;
    }
}

// The condition under which `node` reads its operand k.
static mbs_node_id build_operand_condition(const influence_analysis *analysis, mbs_node node, size_t k) {
    mbs_expressions *graph = analysis->graph;
    if (node.op == MBS_OP_MULTIPLY || (node.op == MBS_OP_DIVIDE && k == 1)) {
        return analysis->support[node.operands[1 - k]];
    }
    if (node.op == MBS_OP_SELECT && (graph->nodes[node.operands[0]].dependencies & MBS_ON_SUM) == 0) {
        return k == 1 ? node.operands[0] : mbs_build_not(graph, node.operands[0]);
    }
    return MBS_NODE_ONE;
}

void mbs_model_derive_influence(mbs_compiled_model *model) {
    mbs_expressions *graph = &model->graph;
    influence_analysis analysis = {.graph = graph};
    mbs_node_id roots[MBS_VARIABLE_COUNT];
    for (size_t k = 0; k < MBS_VARIABLE_COUNT; k++) {
        roots[k] = model->variables[k].update;
        analysis.use[roots[k]] = MBS_NODE_ONE;
    }
    mbs_schedule schedule;
    mbs_schedule_build(graph, roots, MBS_VARIABLE_COUNT, false, &schedule);
    for (size_t n = 0; n < schedule.count; n++) {
        analysis.support[schedule.nodes[n]] = build_support(&analysis, schedule.nodes[n]);
    }
    mbs_node_id contributes[2] = {}; // to a sum over open neighbours, and to one over all
    for (size_t n = schedule.count; n-- > 0;) {
        const mbs_node node = graph->nodes[schedule.nodes[n]];
        const mbs_node_id use = analysis.use[schedule.nodes[n]];
        if (node.op == MBS_OP_SUM) {
            model->has_sum_over_closed |= node.index != 0;
            contributes[node.index] = mbs_build_or(graph, contributes[node.index],
                                                   mbs_build_and(graph, use, analysis.support[node.operands[0]]));
            continue;
        }
        for (size_t k = 0; k < mbs_operator_get_arity(node.op); k++) {
            const mbs_node_id operand = node.operands[k];
            if ((graph->nodes[operand].dependencies & MBS_ON_SUM) != 0) {
                analysis.use[operand] =
                    mbs_build_or(graph, analysis.use[operand],
                                 mbs_build_and(graph, use, build_operand_condition(&analysis, node, k)));
            }
        }
    }
    // Without a sum over closed neighbours, the neighbour search omits them.
    const mbs_node_id closed =
        mbs_build_unary(graph, MBS_OP_NEIGHBOUR, mbs_build_leaf(graph, MBS_OP_COLUMN, MBS_COLUMN_CLOSED));
    const mbs_node_id from_open =
        model->has_sum_over_closed ? mbs_build_select(graph, closed, MBS_NODE_ZERO, contributes[0]) : contributes[0];
    model->influence = mbs_build_or(graph, from_open, contributes[1]);
}
