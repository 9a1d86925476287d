// Evaluates a model on states and frames: initial values and observables.
#include "model/model.h"

#include "core/fail.h"

#include <glib.h>
#include <string.h>

float *mbs_state_get_column_value(const mbs_soup_state *state, size_t particle, size_t column) {
    const mbs_soup_shape shape = state->shape;
    if (column < shape.dimension_count) {
        return &state->velocity[particle * shape.dimension_count + column];
    }
    if (column - MBS_COLUMN_STATES < shape.state_count) {
        return &state->chemistry[particle * shape.state_count + column - MBS_COLUMN_STATES];
    }
    return column - MBS_COLUMN_CONSTANTS < shape.constant_count
               ? &state->rate[particle * shape.constant_count + column - MBS_COLUMN_CONSTANTS]
               : nullptr;
}

// Species occupy consecutive indices, so their counts are within 1 of their fractions.
static size_t find_species(const mbs_compiled_model *model, double quantile) {
    size_t species = 0;
    while (species + 1 < model->layout.species_count && quantile >= model->species_fractions[species]) {
        quantile -= model->species_fractions[species++];
    }
    return species;
}

mbs_status mbs_model_sample_state(const mbs_compiled_model *model, mbs_soup_state *state, mbs_error *error) {
    g_autofree double *values = g_new0(double, model->graph.count);
    mbs_node_id roots[MBS_VARIABLE_COUNT];
    for (size_t k = 0; k < MBS_VARIABLE_COUNT; k++) {
        roots[k] = model->variables[k].initial;
    }
    mbs_schedule schedule;
    mbs_schedule_build(&model->graph, roots, MBS_VARIABLE_COUNT, true, &schedule);
    const size_t dimension_count = state->shape.dimension_count;
    double columns[MBS_COLUMN_COUNT] = {};
    for (size_t i = 0; i < state->particle_count; i++) {
        mbs_random random = mbs_random_create_stream(state->seed, "model", i);
        mbs_evaluation_input input = {.light = state->light[1], .columns = columns, .random = &random};
        double *position = state->position + i * dimension_count;
        memcpy(input.position, position, dimension_count * sizeof *position);
        columns[MBS_COLUMN_CONSTANTS] = (double)find_species(model, ((double)i + 0.5) / state->particle_count);
        columns[MBS_COLUMN_CLOSED] = state->closed[i];
        mbs_expressions_evaluate(&model->graph, schedule.nodes, schedule.count, &input, values);
        for (size_t k = 0; k < MBS_VARIABLE_COUNT; k++) {
            if (!model->variables[k].is_declared) {
                continue;
            }
            if (!(fabs(values[roots[k]]) < MBS_MAX_STATE_MAGNITUDE)) {
                char name[MBS_NAME_SIZE];
                mbs_model_get_variable_name(&model->layout, k, name);
                return MBS_FAIL(error, MBS_BAD_INPUT,
                                "the initial %s of particle %zu is %g; its magnitude must be below %g", name, i,
                                values[roots[k]], MBS_MAX_STATE_MAGNITUDE);
            }
            if (k >= MBS_VARIABLE_POSITION) {
                position[k - MBS_VARIABLE_POSITION] = values[roots[k]];
            } else {
                *mbs_state_get_column_value(state, i, k) = (float)values[roots[k]];
            }
        }
    }
    return MBS_OK;
}

void mbs_model_get_variable_name(const mbs_soup_layout *layout, size_t variable, char name[MBS_NAME_SIZE]) {
    if (variable >= MBS_VARIABLE_POSITION) {
        g_snprintf(name, MBS_NAME_SIZE, "%c", "xyz"[variable - MBS_VARIABLE_POSITION]);
    } else if (variable >= MBS_COLUMN_CONSTANTS) {
        g_strlcpy(name, layout->constant_names[variable - MBS_COLUMN_CONSTANTS], MBS_NAME_SIZE);
    } else if (variable >= MBS_COLUMN_STATES) {
        g_strlcpy(name, layout->state_names[variable - MBS_COLUMN_STATES], MBS_NAME_SIZE);
    } else {
        g_snprintf(name, MBS_NAME_SIZE, "v%c", "xyz"[variable]);
    }
}

void mbs_model_read_particle(const mbs_compiled_model *model, const mbs_soup_config *config, const float *constants,
                             const mbs_frame *frame, size_t particle, mbs_evaluation_input *input,
                             double columns[MBS_COLUMN_COUNT]) {
    *input =
        (mbs_evaluation_input){.time = (double)frame->index * config->frame, .light = frame->light, .columns = columns};
    for (size_t axis = 0; axis < frame->dimension_count; axis++) {
        const size_t index = particle * frame->dimension_count + axis;
        input->position[axis] = mbs_apply_minimum_image(frame->box_size, frame->position[index]);
        columns[MBS_COLUMN_VELOCITY + axis] = frame->velocity != nullptr ? frame->velocity[index] : NAN;
    }
    for (size_t k = 0; k < frame->state_count; k++) {
        columns[MBS_COLUMN_STATES + k] = frame->chemistry[particle * frame->state_count + k];
    }
    const mbs_soup_layout *layout = &model->layout;
    for (size_t k = 0; k < layout->shape.constant_count; k++) {
        columns[MBS_COLUMN_CONSTANTS + k] = constants[particle * layout->shape.constant_count + k];
    }
    if (layout->species_count > 0) { // it indexes tables
        columns[MBS_COLUMN_CONSTANTS] = fmin(fmax(columns[MBS_COLUMN_CONSTANTS], 0), layout->species_count - 1);
    }
    columns[MBS_COLUMN_CLOSED] = frame->closed != nullptr && frame->closed[particle] != 0;
}

static void evaluate_on_frame(const mbs_compiled_model *model, const mbs_soup_config *config, const float *constants,
                              const mbs_frame *frame, const mbs_node_id *roots, size_t root_count, float *output) {
    mbs_schedule schedule;
    mbs_schedule_build(&model->graph, roots, root_count, true, &schedule);
    g_autofree double *values = g_new0(double, model->graph.count);
    double columns[MBS_COLUMN_COUNT] = {};
    for (size_t i = 0; i < frame->particle_count; i++) {
        mbs_evaluation_input input;
        mbs_model_read_particle(model, config, constants, frame, i, &input, columns);
        mbs_expressions_evaluate(&model->graph, schedule.nodes, schedule.count, &input, values);
        for (size_t k = 0; k < root_count; k++) {
            *output++ = (float)values[roots[k]];
        }
    }
}

void mbs_model_observe_frame(const mbs_compiled_model *model, const mbs_soup_config *config, const float *constants,
                             mbs_frame *frame, float *output) {
    frame->observable_count = model->layout.observable_count;
    if (frame->observable_count > 0) {
        evaluate_on_frame(model, config, constants, frame, model->observables, frame->observable_count, output);
        frame->observables = output;
    }
}

mbs_status mbs_soup_compute_observable(const mbs_soup_config *config, const mbs_soup_state *state, const char *name,
                                       const mbs_frame *const *frames, size_t frame_count, float *output,
                                       mbs_error *error) {
    MBS_AUTO_MODEL *model = nullptr;
    MBS_TRY(mbs_model_compile(config, &model, error));
    size_t index = 0;
    while (index < model->layout.observable_count && strcmp(model->layout.observable_names[index], name) != 0) {
        index++;
    }
    if (index == model->layout.observable_count) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "the model has no statement 'observe %.80s = ...'", name);
    }
    for (size_t t = 0; t < frame_count; t++) {
        const mbs_frame *frame = frames[t];
        if (frame->dimension_count != model->layout.shape.dimension_count ||
            frame->state_count != model->layout.shape.state_count ||
            state->shape.constant_count != model->layout.shape.constant_count ||
            (state->shape.constant_count > 0 && frame->particle_count > state->particle_count)) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "frame %zu or the state does not have the model's shape", t);
        }
        evaluate_on_frame(model, config, state->rate, frame, &model->observables[index], 1, output);
        output += frame->particle_count;
    }
    return MBS_OK;
}
