#include "analysis/common/averages.h"

#include "core/fail.h"
#include "numerics/statistics.h"

mbs_averages mbs_averages_allocate(mbs_arena *arena, uint32_t particles) {
    return (mbs_averages){.distance = MBS_NEW(arena, double, particles),
                          .last_state = MBS_NEW(arena, double, particles),
                          .scratch = MBS_NEW(arena, double, particles)};
}

static void update_mean(double *mean, double value, size_t count) {
    *mean += (value - *mean) / (double)count;
}

static double compute_length(const float *vector, size_t dimension_count, double box_size) {
    double length2 = 0;
    for (size_t axis = 0; axis < dimension_count; axis++) {
        const double component = mbs_apply_minimum_image(box_size, vector[axis]);
        length2 += component * component;
    }
    return sqrt(length2);
}

void mbs_averages_add_frame(mbs_averages *averages, const mbs_frame *frame) {
    const size_t frame_count = ++averages->frame_count, particles = frame->particle_count;
    double *values = averages->scratch;
    for (size_t i = 0; i < particles; i++) {
        values[i] =
            compute_length(frame->position + i * frame->dimension_count, frame->dimension_count, frame->box_size);
        update_mean(&averages->distance[i], values[i], frame_count);
        update_mean(&averages->last_state[i],
                    frame->state_count > 0 ? frame->chemistry[(i + 1) * frame->state_count - 1] : NAN, frame_count);
    }
    update_mean(&averages->motion.radius, mbs_select_median(values, 1, particles), frame_count);
    for (size_t i = 0; i < particles; i++) {
        values[i] = compute_length(frame->velocity + i * frame->dimension_count, frame->dimension_count, 0);
    }
    update_mean(&averages->motion.speed, mbs_select_median(values, 1, particles), frame_count);
    update_mean(&averages->motion.contacts, (double)frame->edge_count / (double)particles, frame_count);
}

void mbs_averages_add_history(mbs_averages *averages, const mbs_history *history, size_t end, size_t frame_count) {
    for (size_t offset = 0; offset < frame_count && offset < end; offset += MBS_AVERAGES_STRIDE) {
        mbs_averages_add_frame(averages, mbs_history_get_frame(history, end - 1 - offset));
    }
}

mbs_status mbs_motion_measure(const mbs_history *history, size_t frames, mbs_motion *motion, mbs_error *error) {
    *motion = (mbs_motion){NAN, NAN, NAN};
    if (mbs_history_get_count(history) == 0) {
        return MBS_OK;
    }
    const mbs_frame *last = mbs_history_get_last_frame(history);
    if (last->velocity == nullptr) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE, "measuring motion needs a soup's velocities");
    }
    MBS_AUTO_ARENA arena = {};
    mbs_averages averages = mbs_averages_allocate(&arena, last->particle_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    mbs_averages_add_history(&averages, history, mbs_history_get_count(history), frames);
    *motion = averages.motion;
    return MBS_OK;
}
