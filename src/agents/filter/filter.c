// Allocation of a filter, and its step.
#include "agents/filter/work.h"
#include "core/fail.h"
#include "numerics/vectors.h"

#include <inttypes.h>

static mbs_status check_model(const mbs_filter_model *model, mbs_error *error) {
    const size_t max_count = MBS_FILTER_MAX_STATES;
    if (model->world == nullptr || model->agent == nullptr || model->world_states == 0 || model->states == 0 ||
        model->senses == 0) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "a filter model needs world and agent equations, and nonzero world_states, "
                        "states and senses");
    }
    if (model->world_states > max_count || model->world_causes > max_count || model->actions > max_count ||
        model->states > max_count || model->causes > max_count || model->senses > MBS_FILTER_MAX_SENSES) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "a filter model may have at most %d states, causes or actions, and %d senses",
                        MBS_FILTER_MAX_STATES, MBS_FILTER_MAX_SENSES);
    }
    return MBS_OK;
}

static double *allocate_doubles(mbs_filter_work *work, size_t count) {
    return MBS_NEW(&work->arena, double, count);
}

static mbs_linearisation create_linearisation(mbs_filter_work *work, size_t inputs, size_t outputs) {
    return (mbs_linearisation){inputs, outputs, allocate_doubles(work, outputs),
                               allocate_doubles(work, inputs * outputs), allocate_doubles(work, inputs)};
}

static void allocate_work(const mbs_filter_model *model, mbs_filter_work *work) {
    const size_t inputs = model->states + model->causes;
    const size_t outputs = inputs + model->senses;
    work->world = create_linearisation(work, work->source_size + model->actions, model->world_states + model->senses);
    work->agent = create_linearisation(work, inputs, outputs);
    work->world_inputs = allocate_doubles(work, MBS_ORDERS * work->world.inputs);
    work->sensation = allocate_doubles(work, MBS_ORDERS * model->senses);
    work->belief = allocate_doubles(work, work->belief_size);
    work->error = allocate_doubles(work, MBS_ORDERS * outputs);
    work->precision = allocate_doubles(work, outputs);
    work->weighted = allocate_doubles(work, MBS_ORDERS * outputs);
    work->past_actions = allocate_doubles(work, 2 * model->actions);
    work->samples = allocate_doubles(work, MBS_ORDERS * (model->world_causes + model->actions));
    work->weighted_jacobian = allocate_doubles(work, inputs * outputs);
    work->gram = allocate_doubles(work, inputs * inputs);
    work->curvature = allocate_doubles(work, work->belief_size * work->belief_size);
    work->cholesky = allocate_doubles(work, work->belief_size * work->belief_size);

    work->action_jacobian = allocate_doubles(work, model->actions * MBS_ORDERS * model->senses);
    work->gain = allocate_doubles(work, work->agent_size * MBS_ORDERS * model->senses);
    work->drift = allocate_doubles(work, work->agent_size);
    work->steady_drive = allocate_doubles(work, work->agent_size);
    work->source_drive = allocate_doubles(work, work->agent_size * (MBS_ORDERS - 1) * work->source_size);
    work->world_inverse = allocate_doubles(work, model->world_states * model->world_states);
    work->agent_inverse = allocate_doubles(work, work->agent_size * work->agent_size);
    work->increment = allocate_doubles(work, mbs_get_increment_size(work));
    work->scratch = allocate_doubles(work, 2 * mbs_get_increment_size(work));
    work->temporary = allocate_doubles(work, work->world.outputs + work->agent_size);
    work->pivots = MBS_NEW(&work->arena, int, work->agent_size + model->world_states);
}

mbs_status mbs_filter_create(const mbs_filter_model *model, mbs_filter **filter, mbs_error *error) {
    *filter = nullptr;
    MBS_TRY(check_model(model, error));
    mbs_filter_work work = {.belief_size = mbs_get_order_offset(model, MBS_ORDERS),
                            .source_size = model->world_states + model->world_causes};
    work.agent_size = work.belief_size + model->actions;
    allocate_work(model, &work);
    double *action = allocate_doubles(&work, model->actions);
    double *action_gain = allocate_doubles(&work, model->senses);
    mbs_filter *result = MBS_NEW(&work.arena, mbs_filter, 1);
    mbs_filter_work *stored_work = MBS_NEW(&work.arena, mbs_filter_work, 1);
    if (work.arena.failed) {
        mbs_arena_free(&work.arena);
        return MBS_OUT_OF_MEMORY(error);
    }
    *stored_work = work;
    *result = (mbs_filter){.model = *model,
                           .world = work.world_inputs,
                           .action = action,
                           .belief = work.belief,
                           .motion_precision = work.precision,
                           .sense_precision = work.precision + model->states,
                           .cause_precision = work.precision + model->states + model->senses,
                           .action_gain = action_gain,
                           .sensation = work.sensation,
                           .sense_error = work.error + model->states,
                           .work = stored_work};
    *filter = result;
    return MBS_OK;
}

void mbs_filter_destroy(mbs_filter *filter) {
    if (filter != nullptr) {
        mbs_arena_free(&filter->work->arena);
    }
}

mbs_status mbs_filter_step(mbs_filter *filter, mbs_error *error) {
    if (filter->work->has_increment) {
        mbs_filter_apply_increment(filter);
    }
    filter->step++;
    mbs_filter_sense(filter);
    mbs_filter_perceive(filter);
    filter->work->has_increment = isfinite(filter->free_energy) && mbs_filter_compute_increment(filter);
    if (!filter->work->has_increment) {
        return MBS_FAIL(error, MBS_BLOWUP,
                        "the agent's beliefs or actions diverged at step %" PRId64
                        "; try settings closer to the defaults",
                        filter->step);
    }
    return MBS_OK;
}

void mbs_filter_reset_derivatives(mbs_filter *filter) {
    const size_t values = mbs_get_order_size(&filter->model, 0);
    mbs_vector_fill(filter->belief + values, filter->work->belief_size - values, 0);
    filter->work->has_increment = false;
}

double mbs_filter_get_error_norm(const mbs_filter *filter, size_t first, size_t count) {
    double sum = 0;
    for (size_t i = first; i < first + count; i++) {
        sum += filter->sense_precision[i] * filter->sense_error[i] * filter->sense_error[i];
    }
    return sqrt(sum);
}
