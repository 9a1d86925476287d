// One joint step of world, belief and action, by local linearisation. The linear system is block
// triangular: causes drive the world's higher orders, those drive the agent block (beliefs and
// actions), and action drives the world's state. So the full system is never factorised.
#include "agents/filter/exponential.h"
#include "agents/filter/work.h"
#include "numerics/linear_algebra.h"

// The decay rate of action: exp(-2).
constexpr double ACTION_DECAY = 0.1353352832366127;

// Propagates action through the orders of the world's motion to each order of sensation.
static void compute_action_jacobian(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t outputs = work->world.outputs;
    double *change = work->scratch;
    for (size_t action = 0; action < model->actions; action++) {
        mbs_vector_copy(change, work->world.jacobian + (work->source_size + action) * outputs, model->world_states);
        for (size_t order = 1; order < MBS_ORDERS; order++) {
            mbs_vector_fill(work->temporary, outputs, 0);
            for (size_t i = 0; i < model->world_states; i++) {
                mbs_vector_add_scaled(work->temporary, change[i], work->world.jacobian + i * outputs, outputs);
            }
            mbs_vector_copy(change, work->temporary, model->world_states);
            mbs_vector_copy(work->action_jacobian + (action * MBS_ORDERS + order) * model->senses,
                            work->temporary + model->world_states, model->senses);
        }
    }
}

// Adds to a row of the gain the contribution of one order of the weighted sensory errors.
static void add_gain(const mbs_filter *filter, size_t row, size_t order, double sign, const double *jacobian) {
    const size_t senses = filter->model.senses;
    for (size_t j = order % 2; j < MBS_ORDERS; j += 2) {
        mbs_vector_add_scaled(filter->work->gain + (row * MBS_ORDERS + j) * senses,
                              sign * mbs_order_precision[order][j], jacobian, senses);
    }
}

static void compute_gain(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    mbs_vector_fill(work->gain, work->agent_size * MBS_ORDERS * model->senses, 0);
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        for (size_t i = 0; i < mbs_get_order_size(model, order); i++) {
            add_gain(filter, mbs_get_order_offset(model, order) + i, order, -1,
                     work->weighted_jacobian + i * work->agent.outputs + model->states);
        }
        for (size_t action = 0; action < model->actions; action++) {
            const double *action_jacobian = work->action_jacobian + (action * MBS_ORDERS + order) * model->senses;
            for (size_t k = 0; k < model->senses; k++) {
                work->temporary[k] = action_jacobian[k] * filter->action_gain[k];
            }
            add_gain(filter, work->belief_size + action, order, 1, work->temporary);
        }
    }
}

// Returns `count` rows of the gain from `first`, for `orders` orders of sensation from `order`.
static mbs_matrix get_gain_block(const mbs_filter *filter, size_t first, size_t count, size_t order, size_t orders) {
    const size_t senses = filter->model.senses;
    return mbs_view_row_major(filter->work->gain + (first * MBS_ORDERS + order) * senses, count, orders * senses,
                              MBS_ORDERS * senses);
}

static void compute_drives(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t derivative_count = (MBS_ORDERS - 1) * model->senses;
    const size_t size = work->agent_size;
    mbs_matrix_multiply(1, get_gain_block(filter, 0, size, 0, MBS_ORDERS - 1),
                        mbs_view_column_major(work->sensation + model->senses, derivative_count, 1, derivative_count),
                        0, mbs_view_matrix(work->steady_drive, size, 1));
    const mbs_matrix sensory_jacobian = mbs_view_column_major(work->world.jacobian + model->world_states, model->senses,
                                                              work->source_size, work->world.outputs);
    for (size_t order = 0; order + 1 < MBS_ORDERS; order++) {
        mbs_matrix_multiply(1, get_gain_block(filter, 0, size, order, 1), sensory_jacobian, 0,
                            mbs_view_row_major(work->source_drive + order * work->source_size, size, work->source_size,
                                               (MBS_ORDERS - 1) * work->source_size));
    }
    for (size_t action = 0; action < model->actions; action++) {
        double *drift = &work->drift[work->belief_size + action];
        *drift = -ACTION_DECAY * filter->action[action];
        for (size_t order = 0; order < MBS_ORDERS; order++) {
            *drift -= mbs_vector_dot(get_gain_block(filter, work->belief_size + action, 1, order, 1).values,
                                     work->error + order * work->agent.outputs + model->states, model->senses);
        }
    }
}

static void compute_agent_jacobian(const mbs_filter *filter, double *jacobian) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t size = work->agent_size;
    for (size_t i = 0; i < work->belief_size; i++) {
        for (size_t j = 0; j < work->belief_size; j++) {
            jacobian[i * size + j] = -work->curvature[i * work->belief_size + j];
        }
    }
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        const size_t start = mbs_get_order_offset(model, order);
        const size_t count = mbs_get_order_size(model, order);
        for (size_t i = 0; i < count && order > 0; i++) {
            jacobian[(mbs_get_order_offset(model, order - 1) + i) * size + start + i] += 1;
        }
        mbs_matrix_multiply(
            1, get_gain_block(filter, work->belief_size, model->actions, order, 1),
            mbs_view_column_major(work->agent.jacobian + model->states, model->senses, count, work->agent.outputs), 0,
            mbs_view_row_major(jacobian + work->belief_size * size + start, model->actions, count, size));
    }
    const size_t length = MBS_ORDERS * model->senses;
    mbs_matrix_multiply(-1, get_gain_block(filter, 0, size, 0, MBS_ORDERS),
                        mbs_view_column_major(work->action_jacobian, length, model->actions, length), 0,
                        mbs_view_row_major(jacobian + work->belief_size, size, model->actions, size));
    for (size_t i = work->belief_size; i < size; i++) {
        jacobian[i * size + i] -= ACTION_DECAY;
    }
}

// Replaces J by the inverse of I - shift J.
static bool invert_shifted(const mbs_filter_work *work, double *matrix, size_t size) {
    for (size_t i = 0; i < size * size; i++) {
        matrix[i] *= -MBS_EXPONENTIAL_SHIFT;
    }
    for (size_t i = 0; i < size; i++) {
        matrix[i * size + i] += 1;
    }
    return mbs_matrix_invert(mbs_view_matrix(matrix, size, size), work->pivots, work->scratch, nullptr) == MBS_OK;
}

// `constant` is the entry of z that carries the system's constant terms.
static void solve_world_order(const mbs_filter *filter, size_t order, double constant, double *source_values,
                              const double *action) {
    const mbs_filter_work *work = filter->work;
    const size_t states = filter->model.world_states;
    const size_t input_count = action != nullptr ? work->world.inputs : work->source_size;
    double *sum = work->temporary;
    mbs_vector_copy(sum, source_values, states);
    if (order + 1 < MBS_ORDERS) {
        mbs_vector_add_scaled(sum, MBS_EXPONENTIAL_SHIFT * constant,
                              work->world_inputs + (order + 1) * work->world.inputs, states);
    }
    for (size_t i = states; i < input_count; i++) {
        const double change = i < work->source_size ? source_values[i] : action[i - work->source_size];
        mbs_vector_add_scaled(sum, MBS_EXPONENTIAL_SHIFT * change, work->world.jacobian + i * work->world.outputs,
                              states);
    }
    for (size_t i = 0; i < states; i++) {
        source_values[i] = mbs_vector_dot(work->world_inverse + i * states, sum, states);
    }
}

static void apply_resolvent(void *context, double *z) {
    const mbs_filter *filter = context;
    const mbs_filter_work *work = filter->work;
    const double shift = MBS_EXPONENTIAL_SHIFT;
    double *source_values = z + 1;
    double *drive = source_values + MBS_ORDERS * work->source_size;
    double *agent_values = drive + work->agent_size;
    for (size_t order = MBS_ORDERS - 1; order > 0; order--) {
        double *order_sources = source_values + order * work->source_size;
        solve_world_order(filter, order, z[0], order_sources, nullptr);
        for (size_t i = filter->model.world_states; i < work->source_size; i++) {
            (order_sources - work->source_size)[i] +=
                shift * (z[0] * work->world_inputs[order * work->world.inputs + i] + order_sources[i]);
        }
    }
    const size_t size = work->agent_size;
    const size_t width = (MBS_ORDERS - 1) * work->source_size;
    mbs_vector_add_scaled(drive, shift * z[0], work->steady_drive, work->agent_size);
    mbs_matrix_multiply_vector(shift, mbs_view_matrix(work->source_drive, size, width),
                               source_values + work->source_size, 1, drive);
    for (size_t i = 0; i < work->agent_size; i++) {
        work->temporary[i] = agent_values[i] + shift * (z[0] * work->drift[i] - drive[i]);
    }
    mbs_matrix_multiply_vector(1, mbs_view_matrix(work->agent_inverse, size, size), work->temporary, 0, agent_values);
    solve_world_order(filter, 0, z[0], source_values, agent_values + work->belief_size);
}

bool mbs_filter_compute_increment(mbs_filter *filter) {
    const mbs_filter_work *work = filter->work;
    const size_t states = filter->model.world_states;
    compute_action_jacobian(filter);
    compute_gain(filter);
    compute_drives(filter);
    compute_agent_jacobian(filter, work->agent_inverse);
    for (size_t i = 0; i < states; i++) {
        for (size_t j = 0; j < states; j++) {
            work->world_inverse[i * states + j] = work->world.jacobian[j * work->world.outputs + i];
        }
    }
    if (!invert_shifted(work, work->agent_inverse, work->agent_size) ||
        !invert_shifted(work, work->world_inverse, states)) {
        return false;
    }
    const size_t size = mbs_get_increment_size(work);
    mbs_vector_fill(work->increment, size, 0);
    work->increment[0] = 1;
    mbs_exponential_apply(size, work->increment, apply_resolvent, filter, work->scratch);
    return isfinite(mbs_vector_dot(work->increment, work->increment, size));
}

void mbs_filter_apply_increment(mbs_filter *filter) {
    const mbs_filter_work *work = filter->work;
    const double *agent_values = work->increment + mbs_get_increment_size(work) - work->agent_size;
    mbs_vector_add_scaled(filter->world, 1, work->increment + 1, filter->model.world_states);
    mbs_vector_add_scaled(filter->belief, 1, agent_values, work->belief_size);
    mbs_vector_add_scaled(filter->action, 1, agent_values + work->belief_size, filter->model.actions);
}
