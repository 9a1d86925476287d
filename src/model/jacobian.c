// Contacts and conditions are held fixed, because their discontinuities have no derivative.
#include "model/jacobian.h"

#include "core/fail.h"

#include <glib.h>
#include <stdlib.h>

// The nodes that are evaluated together, in this order.
typedef enum phase : uint8_t {
    PHASE_OWN,       // of the particle, before its sums are known
    PHASE_NEIGHBOUR, // of the neighbour alone
    PHASE_TERMS,     // of the sums, for each pair
    PHASE_SUMS,
    PHASE_AFTER_SUMS,
    PHASE_COUPLING, // for each pair
    PHASE_COUNT,
} phase;

constexpr size_t MAX_ENTRIES = MBS_VARIABLE_COUNT * MBS_VARIABLE_COUNT;

struct mbs_soup_jacobian {
    const mbs_soup_config *config;
    mbs_compiled_model *model;
    uint32_t width;
    mbs_node_id entries[2][MAX_ENTRIES]; // of the diagonal block, and of a coupling block
    mbs_schedule phases[PHASE_COUNT];
    double values[MBS_MAX_NODES], neighbour_values[MBS_MAX_NODES];
};

typedef struct differentiation {
    mbs_expressions *graph;
    mbs_node variable;
    // By node: with respect to the particle's own variable, and to the neighbour's.
    mbs_node_id derivatives[2][MBS_MAX_NODES];
} differentiation;

#define ADD(a, b) mbs_build_binary(graph, MBS_OP_ADD, a, b)
#define SUBTRACT(a, b) mbs_build_binary(graph, MBS_OP_SUBTRACT, a, b)
#define MULTIPLY(a, b) mbs_build_binary(graph, MBS_OP_MULTIPLY, a, b)
#define DIVIDE(a, b) mbs_build_binary(graph, MBS_OP_DIVIDE, a, b)
#define LESS(a, b) mbs_build_binary(graph, MBS_OP_LESS, a, b)

static mbs_node_id apply_chain_rule(mbs_expressions *graph, mbs_node_id id, const mbs_node_id *derivatives) {
    const mbs_node node = graph->nodes[id];
    const mbs_node_id a = node.operands[0];
    const mbs_node_id b = node.operands[1];
    const mbs_node_id da = derivatives[a];
    const mbs_node_id db = derivatives[b];
    if (da == MBS_NODE_ZERO && db == MBS_NODE_ZERO && derivatives[node.operands[2]] == MBS_NODE_ZERO) {
        return MBS_NODE_ZERO;
    }
    switch (node.op) {
    case MBS_OP_ABS:
        return MULTIPLY(SUBTRACT(LESS(MBS_NODE_ZERO, a), LESS(a, MBS_NODE_ZERO)), da);
    case MBS_OP_SQRT: // 0 at 0, as for the norm of a zero vector
        return MULTIPLY(mbs_build_select(graph, a, DIVIDE(mbs_build_number(graph, 0.5), id), MBS_NODE_ZERO), da);
    case MBS_OP_EXP:
        return MULTIPLY(id, da);
    case MBS_OP_LOG:
        return mbs_build_select(graph, a, DIVIDE(da, a), MBS_NODE_ZERO);
    case MBS_OP_SIN:
        return MULTIPLY(mbs_build_unary(graph, MBS_OP_COS, a), da);
    case MBS_OP_COS:
        return MULTIPLY(mbs_build_scaled(graph, -1, mbs_build_unary(graph, MBS_OP_SIN, a)), da);
    case MBS_OP_TANH:
        return MULTIPLY(SUBTRACT(MBS_NODE_ONE, MULTIPLY(id, id)), da);
    case MBS_OP_ADD:
        return ADD(da, db);
    case MBS_OP_SUBTRACT:
        return SUBTRACT(da, db);
    case MBS_OP_MULTIPLY: {
        const mbs_node_id left = MULTIPLY(da, b);
        return ADD(left, MULTIPLY(a, db));
    }
    case MBS_OP_DIVIDE:
        return DIVIDE(SUBTRACT(da, MULTIPLY(id, db)), b);
    case MBS_OP_MIN:
        return mbs_build_select(graph, LESS(a, b), da, db);
    case MBS_OP_MAX:
        return mbs_build_select(graph, LESS(b, a), da, db);
    case MBS_OP_ATAN2: {
        const mbs_node_id length2 = ADD(MULTIPLY(a, a), MULTIPLY(b, b));
        return mbs_build_select(graph, length2, DIVIDE(SUBTRACT(MULTIPLY(b, da), MULTIPLY(a, db)), length2),
                                MBS_NODE_ZERO);
    }
    case MBS_OP_SELECT:
        return mbs_build_select(graph, a, db, derivatives[node.operands[2]]);
    default:
        return MBS_NODE_ZERO;
    }
}

static mbs_node_id differentiate_node(const differentiation *self, mbs_node_id id, bool is_neighbours) {
    mbs_expressions *graph = self->graph;
    mbs_node node = graph->nodes[id];
    const bool is_position = self->variable.op == MBS_OP_POSITION;
    const double direction = is_neighbours ? 1 : -1;
    const mbs_node_id *derivatives = self->derivatives[is_neighbours];
    switch (node.op) {
    case MBS_OP_POSITION:
    case MBS_OP_COLUMN:
        return !is_neighbours && node.op == self->variable.op && node.index == self->variable.index;
    case MBS_OP_DELTA:
        return mbs_build_number(graph, is_position && node.index == self->variable.index ? direction : 0);
    case MBS_OP_DISTANCE2:
        return mbs_build_scaled(graph, is_position ? 2 * direction : 0,
                                mbs_build_leaf(graph, MBS_OP_DELTA, self->variable.index));
    case MBS_OP_NEIGHBOUR:
        return is_neighbours ? mbs_build_unary(graph, node.op, self->derivatives[false][node.operands[0]])
                             : MBS_NODE_ZERO;
    case MBS_OP_SUM:
        node.operands[0] = derivatives[node.operands[0]];
        if (is_neighbours && node.index == 0) {
            const mbs_node_id closed = mbs_build_leaf(graph, MBS_OP_COLUMN, MBS_COLUMN_CLOSED);
            return mbs_build_select(graph, mbs_build_unary(graph, MBS_OP_NEIGHBOUR, closed), MBS_NODE_ZERO,
                                    node.operands[0]);
        }
        return is_neighbours ? node.operands[0] : mbs_build_node(graph, node);
    default:
        return apply_chain_rule(graph, id, derivatives);
    }
}

static void build_entries(mbs_soup_jacobian *self) {
    mbs_compiled_model *model = self->model;
    mbs_node_id values[MBS_VARIABLE_COUNT];
    mbs_node_id flows[MBS_VARIABLE_COUNT];
    for (size_t k = 0; k < 3 + MBS_COLUMN_CONSTANTS; k++) {
        const mbs_variable *variable = &model->variables[k < 3 ? MBS_VARIABLE_POSITION + k : k - 3];
        values[self->width] = variable->value;
        flows[self->width] = variable->flow;
        self->width += variable->is_declared;
    }
    mbs_schedule *schedule = &self->phases[0];
    mbs_schedule_build(&model->graph, flows, self->width, false, schedule);
    for (size_t column = 0; column < self->width; column++) {
        differentiation context = {&model->graph, model->graph.nodes[values[column]]};
        for (size_t side = 0; side < 2; side++) {
            for (size_t n = 0; n < schedule->count; n++) {
                context.derivatives[side][schedule->nodes[n]] =
                    differentiate_node(&context, schedule->nodes[n], side != 0);
            }
            for (size_t row = 0; row < self->width; row++) {
                self->entries[side][row * self->width + column] = context.derivatives[side][flows[row]];
            }
        }
    }
}

// Keeps the nodes whose dependencies on pairs and sums are within `mask` equal to `expected`.
static void filter_schedule(const mbs_expressions *graph, const mbs_schedule *input, uint8_t mask, uint8_t expected,
                            mbs_schedule *output) {
    size_t count = 0;
    for (size_t n = 0; n < input->count; n++) {
        output->nodes[count] = input->nodes[n];
        count += (graph->nodes[input->nodes[n]].dependencies & mask) == expected;
    }
    output->count = count;
}

// Schedules the operands of the nodes in `input` that have the operator `op`.
static void schedule_operands(const mbs_expressions *graph, const mbs_schedule *input, mbs_operator op,
                              mbs_schedule *output) {
    mbs_node_id roots[MBS_MAX_NODES];
    size_t count = 0;
    for (size_t n = 0; n < input->count; n++) {
        roots[count] = graph->nodes[input->nodes[n]].operands[0];
        count += graph->nodes[input->nodes[n]].op == op;
    }
    mbs_schedule_build(graph, roots, count, true, output);
}

static void schedule_phases(mbs_soup_jacobian *self) {
    const mbs_expressions *graph = &self->model->graph;
    mbs_schedule *phases = self->phases;
    mbs_schedule *all = &phases[PHASE_SUMS];
    mbs_schedule_build(graph, (const mbs_node_id *)self->entries, 2 * MAX_ENTRIES, false, all);
    filter_schedule(graph, all, MBS_ON_PAIR | MBS_ON_SUM, 0, &phases[PHASE_OWN]);
    filter_schedule(graph, all, MBS_ON_PAIR | MBS_ON_SUM, MBS_ON_SUM, &phases[PHASE_AFTER_SUMS]);
    schedule_operands(graph, all, MBS_OP_NEIGHBOUR, &phases[PHASE_NEIGHBOUR]);
    schedule_operands(graph, all, MBS_OP_SUM, &phases[PHASE_TERMS]);
    mbs_schedule_build(graph, self->entries[1], MAX_ENTRIES, true, &phases[PHASE_COUPLING]);
    filter_schedule(graph, &phases[PHASE_TERMS], MBS_ON_PAIR, MBS_ON_PAIR, &phases[PHASE_TERMS]);
    filter_schedule(graph, &phases[PHASE_COUPLING], MBS_ON_PAIR, MBS_ON_PAIR, &phases[PHASE_COUPLING]);
    size_t sum_count = 0;
    for (size_t n = 0; n < all->count; n++) {
        all->nodes[sum_count] = all->nodes[n];
        sum_count += graph->nodes[all->nodes[n]].op == MBS_OP_SUM;
    }
    all->count = sum_count;
}

mbs_status mbs_soup_jacobian_create(const mbs_soup_config *config, mbs_soup_jacobian **jacobian, mbs_error *error) {
    *jacobian = nullptr;
    MBS_AUTO_MODEL *model = nullptr;
    MBS_TRY(mbs_model_compile(config, &model, error));
    g_autofree mbs_soup_jacobian *self = g_try_new0(mbs_soup_jacobian, 1);
    if (self == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    self->config = config;
    self->model = model;
    build_entries(self);
    if (model->graph.is_full) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "the Jacobian of [model] exceeds the maximum of %zu operations",
                        MBS_MAX_NODES);
    }
    schedule_phases(self);
    self->model = g_steal_pointer(&model);
    *jacobian = g_steal_pointer(&self);
    return MBS_OK;
}

void mbs_soup_jacobian_destroy(mbs_soup_jacobian *jacobian) {
    free(jacobian->model);
    g_free(jacobian);
}

uint32_t mbs_soup_jacobian_get_width(const mbs_soup_jacobian *jacobian) {
    return jacobian->width;
}

static void evaluate_phase(mbs_soup_jacobian *self, phase index, const mbs_evaluation_input *input) {
    mbs_expressions_evaluate(&self->model->graph, self->phases[index].nodes, self->phases[index].count, input,
                             index == PHASE_NEIGHBOUR ? self->neighbour_values : self->values);
}

// Returns false if the neighbour is out of range.
static bool evaluate_pair(mbs_soup_jacobian *self, phase index, const float *constants, const mbs_frame *frame,
                          size_t particle, size_t neighbour) {
    mbs_evaluation_input pair = {.neighbour_values = self->neighbour_values};
    for (size_t axis = 0; axis < frame->dimension_count; axis++) {
        pair.delta[axis] = mbs_apply_minimum_image(frame->box_size,
                                                   (double)frame->position[neighbour * frame->dimension_count + axis] -
                                                       frame->position[particle * frame->dimension_count + axis]);
        pair.distance2 += pair.delta[axis] * pair.delta[axis];
    }
    const double range2 = self->config->range * self->config->range;
    if (!(pair.distance2 < range2)) {
        return false;
    }
    pair.distance2 = fmax(pair.distance2, MBS_MIN_DISTANCE2 * range2);
    mbs_evaluation_input input;
    double columns[MBS_COLUMN_COUNT];
    mbs_model_read_particle(self->model, self->config, constants, frame, neighbour, &input, columns);
    evaluate_phase(self, PHASE_NEIGHBOUR, &input);
    evaluate_phase(self, index, &pair);
    return true;
}

static void add_block(const mbs_soup_jacobian *self, const mbs_node_id *entries, double *block) {
    for (size_t k = 0; k < (size_t)self->width * self->width; k++) {
        block[k] += self->values[entries[k]];
    }
}

void mbs_soup_jacobian_add(mbs_soup_jacobian *jacobian, const float *constants, const mbs_frame *frame,
                           uint32_t particle, const uint32_t *neighbours, size_t count, double *diagonal,
                           double *coupling) {
    mbs_evaluation_input input;
    double columns[MBS_COLUMN_COUNT];
    mbs_model_read_particle(jacobian->model, jacobian->config, constants, frame, particle, &input, columns);
    evaluate_phase(jacobian, PHASE_OWN, &input);
    const mbs_schedule *sums = &jacobian->phases[PHASE_SUMS];
    for (size_t n = 0; n < sums->count; n++) {
        jacobian->values[sums->nodes[n]] = 0;
    }
    for (size_t k = 0; k < count; k++) {
        if (!evaluate_pair(jacobian, PHASE_TERMS, constants, frame, particle, neighbours[k])) {
            continue;
        }
        const bool is_open = frame->closed == nullptr || frame->closed[neighbours[k]] == 0;
        for (size_t n = 0; n < sums->count; n++) {
            const mbs_node *sum = &jacobian->model->graph.nodes[sums->nodes[n]];
            jacobian->values[sums->nodes[n]] += is_open || sum->index != 0 ? jacobian->values[sum->operands[0]] : 0;
        }
    }
    evaluate_phase(jacobian, PHASE_AFTER_SUMS, &input);
    add_block(jacobian, jacobian->entries[0], diagonal);
    for (size_t k = 0; k < count; k++) {
        if (evaluate_pair(jacobian, PHASE_COUPLING, constants, frame, particle, neighbours[k])) {
            add_block(jacobian, jacobian->entries[1], coupling + k * jacobian->width * jacobian->width);
        }
    }
}
