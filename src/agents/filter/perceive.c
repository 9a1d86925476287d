// Sensation in generalised coordinates, prediction errors, and the free energy's gradient and
// curvature.
#include "agents/filter/work.h"
#include "numerics/linear_algebra.h"

// The precision of a weak prior that keeps the curvature invertible: exp(-8).
constexpr double WEAK_PRIOR = 3.3546262790251185e-4;

const double mbs_order_precision[MBS_ORDERS][MBS_ORDERS] = {
    {15.0 / 8, 0, 5.0 / 8, 0, 1.0 / 32}, {0, 5.0 / 4, 0, 1.0 / 8, 0},           {5.0 / 8, 0, 1.0 / 2, 0, 1.0 / 32},
    {0, 1.0 / 8, 0, 1.0 / 48, 0},        {1.0 / 32, 0, 1.0 / 32, 0, 1.0 / 384},
};

typedef void (*evaluator)(const mbs_filter_model *model, const double *in, double *out);

static void evaluate_world(const mbs_filter_model *model, const double *in, double *out) {
    const double *cause = in + model->world_states;
    model->world(model->context,
                 &(mbs_filter_point){in, cause, cause + model->world_causes, out, out + model->world_states});
}

static void evaluate_agent(const mbs_filter_model *model, const double *in, double *out) {
    const double *cause = in + model->states;
    double *expected = out + model->states + model->senses;
    model->agent(model->context, &(mbs_filter_point){in, cause, nullptr, out, out + model->states, expected});
    mbs_vector_add_scaled(expected, -1, cause, model->causes);
}

// Evaluates the equations at `point`, and their Jacobian by forward differences.
static void linearise(const mbs_filter_model *model, evaluator evaluate, const double *point,
                      const mbs_linearisation *linear) {
    const double epsilon = exp(-8);
    mbs_vector_fill(linear->value, linear->outputs, 0);
    mbs_vector_fill(linear->jacobian, linear->inputs * linear->outputs, 0);
    mbs_vector_copy(linear->perturbed, point, linear->inputs);
    evaluate(model, point, linear->value);
    for (size_t i = 0; i < linear->inputs; i++) {
        double *jacobian = linear->jacobian + i * linear->outputs;
        linear->perturbed[i] = point[i] + epsilon;
        evaluate(model, linear->perturbed, jacobian);
        linear->perturbed[i] = point[i];
#pragma omp simd
        for (size_t j = 0; j < linear->outputs; j++) {
            jacobian[j] = (jacobian[j] - linear->value[j]) * (1 / epsilon);
        }
    }
}

// Converts samples at five steps to derivatives, from `column` in each order of `world_inputs`.
static void embed_samples(const mbs_filter_work *work, size_t column, size_t count) {
    static const double stencils[MBS_ORDERS][MBS_ORDERS] = {
        {0, 0, 1, 0, 0},
        {1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12},
        {-1.0 / 12, 16.0 / 12, -30.0 / 12, 16.0 / 12, -1.0 / 12},
        {-0.5, 1, 0, -1, 0.5},
        {1, -4, 6, -4, 1},
    };
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        double *values = work->world_inputs + order * work->world.inputs + column;
        mbs_vector_fill(values, count, 0);
        for (size_t i = 0; i < MBS_ORDERS; i++) {
            mbs_vector_add_scaled(values, stencils[order][i], work->samples + i * count, count);
        }
    }
}

static void embed_causes(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    double *samples = filter->work->samples;
    mbs_vector_fill(samples, MBS_ORDERS * model->world_causes, 0);
    for (size_t i = 0; i < MBS_ORDERS && model->script != nullptr; i++) {
        const int64_t step = filter->step + (int64_t)i - 2;
        model->script(model->context, step < 1 ? 1 : step, samples + i * model->world_causes);
    }
    embed_samples(filter->work, model->world_states, model->world_causes);
}

// Future actions are unknown, so they are taken to equal the current one.
static void embed_actions(const mbs_filter *filter) {
    const mbs_filter_work *work = filter->work;
    const size_t count = filter->model.actions;
    for (size_t i = 0; i < MBS_ORDERS; i++) {
        mbs_vector_copy(work->samples + i * count,
                        i < 2 && work->has_increment ? work->past_actions + i * count : filter->action, count);
    }
    mbs_vector_copy(work->past_actions, work->samples + count, 2 * count);
    embed_samples(work, work->source_size, count);
}

void mbs_filter_sense(mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const mbs_linearisation *world = &work->world;
    embed_causes(filter);
    embed_actions(filter);
    linearise(model, evaluate_world, work->world_inputs, world);
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        double *in = work->world_inputs + order * world->inputs;
        double *out = order == 0 ? world->value : work->temporary;
        mbs_vector_fill(work->temporary, world->outputs, 0);
        for (size_t i = 0; i < world->inputs && order > 0; i++) {
            mbs_vector_add_scaled(out, in[i], world->jacobian + i * world->outputs, world->outputs);
        }
        mbs_vector_copy(work->sensation + order * model->senses, out + model->world_states, model->senses);
        if (order + 1 < MBS_ORDERS) {
            mbs_vector_copy(in + world->inputs, out, model->world_states);
        }
    }
}

static void compute_errors(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t outputs = work->agent.outputs;
    mbs_vector_fill(work->error, MBS_ORDERS * outputs, 0);
    mbs_vector_add_scaled(work->error, -1, work->agent.value, outputs);
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        double *error = work->error + order * outputs;
        const double *belief = work->belief + mbs_get_order_offset(model, order);
        const size_t size = mbs_get_order_size(model, order);
        for (size_t i = 0; i < size && order > 0; i++) {
            mbs_vector_add_scaled(error, -belief[i], work->agent.jacobian + i * outputs, outputs);
        }
        mbs_vector_add_scaled(error + model->states, 1, work->sensation + order * model->senses, model->senses);
        if (order + 1 < MBS_ORDERS) {
            mbs_vector_add_scaled(error, 1, belief + size, model->states);
        } else {
            mbs_vector_fill(error, model->states, 0);
        }
    }
}

// Weights the errors by their precision, and returns their energy.
static double weight_errors(const mbs_filter_work *work) {
    const size_t outputs = work->agent.outputs;
    mbs_vector_fill(work->weighted, MBS_ORDERS * outputs, 0);
    for (size_t i = 0; i < MBS_ORDERS; i++) {
        double *weighted = work->weighted + i * outputs;
        for (size_t j = i % 2; j < MBS_ORDERS; j += 2) {
            mbs_vector_add_scaled(weighted, mbs_order_precision[i][j], work->error + j * outputs, outputs);
        }
        for (size_t k = 0; k < outputs; k++) {
            weighted[k] *= work->precision[k];
        }
    }
    return mbs_vector_dot(work->weighted, work->error, MBS_ORDERS * outputs) / 2;
}

// The curvature between orders i and j. The error on an order's motion involves the next order
// too, whence the three terms after the first.
static void compute_curvature_block(const mbs_filter *filter, size_t i, size_t j) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t states = model->states;
    const size_t outputs = work->agent.outputs;
    const size_t columns = mbs_get_order_size(model, j);
    const double same = mbs_order_precision[i][j];
    const double row_lower = i > 0 ? mbs_order_precision[i - 1][j] : 0;
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): i and j are within the table
    const double column_lower = j > 0 ? mbs_order_precision[i][j - 1] : 0;
    const double both_lower = i > 0 && j > 0 ? mbs_order_precision[i - 1][j - 1] : 0;
    for (size_t a = 0; a < mbs_get_order_size(model, i); a++) {
        double *row =
            work->curvature + (mbs_get_order_offset(model, i) + a) * work->belief_size + mbs_get_order_offset(model, j);
        for (size_t b = 0; b < columns; b++) {
            row[b] = same * work->gram[a * work->agent.inputs + b] -
                     (a < states ? row_lower * work->weighted_jacobian[b * outputs + a] : 0) -
                     (b < states ? column_lower * work->weighted_jacobian[a * outputs + b] : 0);
        }
        if (a < columns) {
            row[a] += same * WEAK_PRIOR + (a < states ? both_lower * work->precision[a] : 0);
        }
    }
}

double mbs_filter_certainty(mbs_filter *filter, const double *belief) {
    const mbs_filter_work *work = filter->work;
    const size_t inputs = work->agent.inputs;
    const size_t outputs = work->agent.outputs;
    linearise(&filter->model, evaluate_agent, belief, &work->agent);
    for (size_t i = 0; i < inputs; i++) {
#pragma omp simd
        for (size_t k = 0; k < outputs; k++) {
            work->weighted_jacobian[i * outputs + k] = work->agent.jacobian[i * outputs + k] * work->precision[k];
        }
    }
    mbs_matrix_multiply(1, mbs_view_matrix(work->weighted_jacobian, inputs, outputs),
                        mbs_view_column_major(work->agent.jacobian, outputs, inputs, outputs), 0,
                        mbs_view_matrix(work->gram, inputs, inputs));
    for (size_t i = 0; i < MBS_ORDERS; i++) {
        for (size_t j = 0; j < MBS_ORDERS; j++) {
            compute_curvature_block(filter, i, j);
        }
    }
    const size_t size = work->belief_size;
    mbs_vector_copy(work->cholesky, work->curvature, size * size);
    if (mbs_matrix_factor_cholesky(mbs_view_column_major(work->cholesky, size, size, size), nullptr) != MBS_OK) {
        return NAN;
    }
    double certainty = 0;
    for (size_t i = 0; i < work->belief_size; i++) {
        certainty += log(work->cholesky[i * (work->belief_size + 1)]);
    }
    return certainty;
}

// The weak prior has mean zero, except for the causes, whose mean is eta.
static double compute_prior_gradient(const mbs_filter *filter, size_t order, size_t index) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    double gradient = 0;
    for (size_t j = 0; j < MBS_ORDERS && index < mbs_get_order_size(model, j); j++) {
        const double deviation = j == 0 && index >= model->states
                                     ? work->error[model->senses + index]
                                     : work->belief[mbs_get_order_offset(model, j) + index];
        gradient += WEAK_PRIOR * mbs_order_precision[order][j] * deviation;
    }
    return gradient;
}

// The drift of a belief is its next order minus the gradient of the free energy.
static void compute_drift(const mbs_filter *filter) {
    const mbs_filter_model *model = &filter->model;
    const mbs_filter_work *work = filter->work;
    const size_t outputs = work->agent.outputs;
    for (size_t order = 0; order < MBS_ORDERS; order++) {
        const size_t start = mbs_get_order_offset(model, order);
        const size_t size = mbs_get_order_size(model, order);
        for (size_t i = 0; i < size; i++) {
            double drift =
                mbs_vector_dot(work->agent.jacobian + i * outputs, work->weighted + order * outputs, outputs) -
                compute_prior_gradient(filter, order, i);
            if (order > 0 && i < model->states) {
                drift -= work->weighted[(order - 1) * outputs + i];
            }
            if (order + 1 < MBS_ORDERS && i < mbs_get_order_size(model, order + 1)) {
                drift += work->belief[start + size + i];
            }
            work->drift[start + i] = drift;
        }
    }
}

void mbs_filter_perceive(mbs_filter *filter) {
    const double certainty = mbs_filter_certainty(filter, filter->belief);
    compute_errors(filter);
    filter->free_energy = weight_errors(filter->work) + certainty;
    compute_drift(filter);
}
