// Presents the soup as an mbs_frame, with arrays ordered by particle id.
#include "engine/interpreter/interpreter.h"

// Serial, because the scattered writes would cause false sharing between threads.
static void fill_view(const mbs_soup *soup) {
    const mbs_slots slots = soup->slots;
    float *position = soup->view_position;
    float *velocity = soup->view_velocity;
    float *chemistry = soup->view_chemistry;
    uint8_t *closed = soup->view_closed;
    const uint32_t count = soup->particle_count;
    for (uint32_t slot = 0; slot < count; slot++) {
        const size_t i = slots.id[slot];
        position[2 * i] = (float)slots.x[slot];
        position[2 * i + 1] = (float)slots.y[slot];
        velocity[2 * i] = slots.vx[slot];
        velocity[2 * i + 1] = slots.vy[slot];
        chemistry[3 * i] = slots.q[0][slot];
        chemistry[3 * i + 1] = slots.q[1][slot];
        chemistry[3 * i + 2] = slots.q[2][slot];
        closed[i] = slots.open[slot] < 1;
    }
}

const mbs_frame *mbs_soup_get_frame(mbs_soup *soup) {
    if (!soup->is_view_valid && soup->interpreter != nullptr) {
        mbs_interpreter_fill_view(soup->interpreter);
    } else if (!soup->is_view_valid) {
        fill_view(soup);
    }
    soup->is_view_valid = true;
    soup->view = (mbs_frame){
        .index = soup->frame,
        .particle_count = soup->particle_count,
        .dimension_count = soup->shape.dimension_count,
        .state_count = soup->shape.state_count,
        .interaction_range = (float)soup->config.range,
        .light = (float)soup->light[1],
        .has_stimulus = soup->config.light != 0,
        .box_size = (float)soup->params.box_size,
        .position = soup->view_position,
        .velocity = soup->view_velocity,
        .chemistry = soup->shape.state_count > 0 ? soup->view_chemistry : nullptr,
        .closed = soup->view_closed,
        .edges = soup->edges.items,
        .edge_count = soup->edges.count,
    };
    const mbs_interpreter *interpreter = soup->interpreter;
    if (interpreter != nullptr) {
        mbs_model_observe_frame(interpreter->model, &soup->config, interpreter->constants, &soup->view,
                                interpreter->observables);
    }
    return &soup->view;
}
