// Advances an interpreted soup by one step.
#include "engine/interpreter/interpreter.h"

#include "core/fail.h"

#include <inttypes.h>

static double get_variable(const mbs_interpreter *self, size_t variable, uint32_t slot) {
    return variable >= MBS_VARIABLE_POSITION ? self->position[variable - MBS_VARIABLE_POSITION][slot]
                                             : self->columns[variable][slot];
}

// Reports the diverged particle with the lowest id, which does not depend on the slots' order.
static mbs_status check_divergence(const mbs_interpreter *self, mbs_error *error) {
    bool has_diverged = false;
    for (uint32_t w = 0; w < self->worker_count; w++) {
        has_diverged |= self->workers[w].has_diverged;
    }
    uint32_t first_id = UINT32_MAX;
    size_t first_variable = 0;
    double value = 0;
    for (size_t variable = 0; has_diverged && variable < MBS_VARIABLE_POSITION + self->dimension_count; variable++) {
        const bool is_position = variable >= MBS_VARIABLE_POSITION;
        const double limit = is_position ? self->max_coordinate : MBS_MAX_STATE_MAGNITUDE;
        for (uint32_t slot = 0; (is_position || self->columns[variable] != nullptr) && slot < self->particle_count;
             slot++) {
            if (!(fabs(get_variable(self, variable, slot)) < limit) && self->id[slot] < first_id) {
                first_id = self->id[slot];
                first_variable = variable;
                value = get_variable(self, variable, slot);
            }
        }
    }
    if (first_id == UINT32_MAX) {
        return MBS_OK;
    }
    char name[MBS_NAME_SIZE];
    mbs_model_get_variable_name(&self->model->layout, first_variable, name);
    return MBS_FAIL(error, MBS_BLOWUP,
                    "the soup diverged in frame %" PRId64
                    " at particle %u, whose %s is %.3g: raise time.substeps above "
                    "%d, or look for a division by 0, or a logarithm or root of a negative number",
                    self->soup->frame + 1, first_id, name, isnan(value) ? NAN : value, self->soup->config.substeps);
}

static void update_time_uniforms(mbs_interpreter *self, int32_t substep) {
    const mbs_soup *soup = self->soup;
    const mbs_expressions *graph = &self->model->graph;
    const mbs_evaluation_input input = {.time = ((double)soup->frame + (double)substep / soup->config.substeps) *
                                                soup->config.frame,
                                        .light = soup->light[1]};
    mbs_expressions_evaluate(graph, self->time_schedule.nodes, self->time_schedule.count, &input, self->uniform_values);
    const size_t block_size = (size_t)MBS_BLOCK_VECTORS * self->lane_count;
    const mbs_uniform *uniforms = self->bytecode.uniforms.items;
    for (size_t k = 0; k < self->bytecode.uniforms.count; k++) {
        for (uint32_t w = 0; graph->nodes[uniforms[k].node].dependencies != 0 && w < self->worker_count; w++) {
            for (size_t lane = 0; lane < block_size; lane++) {
                self->workers[w].registers[uniforms[k].register_index * block_size + lane] =
                    (float)self->uniform_values[uniforms[k].node];
            }
        }
    }
}

mbs_status mbs_interpreter_step(mbs_interpreter *self, int32_t substep, uint64_t key, bool is_recording,
                                mbs_error *error) {
    const mbs_interpreter_kernel *kernel = self->soup->kernel->interpreter;
    self->step_key = key;
    if (self->time_schedule.count > 0) {
        update_time_uniforms(self, substep);
    }
    if (self->bytecode.sum_count > 0) {
        mbs_interpreter_run_workers(self, kernel->prepare);
        MBS_TRY(check_divergence(self, error));
        mbs_interpreter_update_lists(self);
        for (uint32_t w = 0; w < self->worker_count; w++) {
            if (self->workers[w].pool.failed || self->workers[w].candidates.failed) {
                return MBS_OUT_OF_MEMORY(error);
            }
        }
    }
    self->is_recording = is_recording;
    self->has_recorded |= is_recording;
    mbs_interpreter_run_workers(self, kernel->advance);
    return MBS_OK;
}

mbs_status mbs_interpreter_finish_frame(mbs_interpreter *self, mbs_error *error) {
    mbs_interpreter_collect_edges(self);
    mbs_interpreter_run_workers(self, self->soup->kernel->interpreter->check_divergence);
    return check_divergence(self, error);
}
