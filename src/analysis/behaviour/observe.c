// The measures that read the recorded frames alone.
#include "analysis/behaviour/anatomy.h"
#include "analysis/behaviour/behaviour.h"
#include "numerics/statistics.h"
#include "numerics/vectors.h"

#include <glib.h>
#include <math.h>

constexpr size_t MIN_ROW_COUNT = 8;

// Each array has an element per particle.
typedef struct neighbour_scratch {
    double *distances;
    size_t *order;
    uint32_t *particles;
} neighbour_scratch;

// Lists the external particles nearest to a cell, as many as it has internal particles.
static mbs_member_range find_neighbours(const mbs_cells *cells, mbs_member_range internal, const mbs_frame *frame,
                                        const neighbour_scratch *scratch) {
    const mbs_member_range external = mbs_cells_get_external(cells);
    double centre[2];
    mbs_members_find_centre(frame, internal, centre);
    for (uint32_t i = 0; i < external.count; i++) {
        double offset[2];
        mbs_frame_get_displacement(frame, external.particles[i], centre, offset);
        scratch->distances[i] = offset[0] * offset[0] + offset[1] * offset[1];
    }
    mbs_sort_indices(scratch->order, scratch->distances, external.count);
    const uint32_t count = MIN(internal.count, external.count);
    for (uint32_t i = 0; i < count; i++) {
        scratch->particles[i] = external.particles[scratch->order[i]];
    }
    return (mbs_member_range){scratch->particles, count};
}

static void append_row(const mbs_history *history, const mbs_cell_sample *sample, mbs_member_range internal,
                       const neighbour_scratch *scratch, mbs_nutrient_decoding *decoding) {
    const size_t row = decoding->row_count++, frame_count = MIN(MBS_SMOOTHING_FRAMES, sample->index + 1);
    for (size_t lag = 0; lag < frame_count; lag++) {
        const mbs_frame *frame = mbs_history_get_frame(history, sample->index - lag);
        const mbs_member_range neighbours = find_neighbours(&sample->cells, internal, frame, scratch);
        const double mean = mbs_members_compute_mean(neighbours, frame->chemistry, frame->state_count);
        decoding->predicted[MBS_SOURCE_SMOOTHED_NEIGHBOURS][row] += mean / (double)frame_count;
        if (lag == 0) {
            decoding->predicted[MBS_SOURCE_NEIGHBOURS][row] = mean;
            decoding->predicted[MBS_SOURCE_INSIDE][row] = decoding->predicted_motion[row] =
                mbs_members_compute_mean(internal, frame->chemistry, frame->state_count);
            decoding->motion[row] = frame->velocity != nullptr
                                        ? mbs_members_compute_mean(neighbours, frame->velocity, frame->dimension_count)
                                        : NAN;
        }
    }
}

// Replaces `x` by the prediction of `y` from a line fitted to the training rows. Returns the held-out r.
static double fit_decoder(const mbs_nutrient_decoding *decoding, double *x, const double *y) {
    const size_t first = decoding->training_count, test_count = decoding->row_count - first;
    if (MIN(first, test_count) < MIN_ROW_COUNT) {
        mbs_vector_fill(x, decoding->row_count, NAN);
        return NAN;
    }
    const double slope = mbs_compute_correlation(x, 1, y, 1, first) * mbs_compute_standard_deviation(y, 1, first) /
                         mbs_compute_standard_deviation(x, 1, first);
    const double intercept = mbs_compute_mean(y, 1, first) - slope * mbs_compute_mean(x, 1, first);
    for (size_t row = 0; row < decoding->row_count; row++) {
        x[row] = intercept + slope * x[row];
    }
    return mbs_compute_correlation(x + first, 1, y + first, 1, test_count);
}

mbs_status mbs_behaviour_observe(const mbs_experiment *experiment, const mbs_cell_series *series,
                                 mbs_behaviour *behaviour, mbs_error *error) {
    const mbs_setup *setup = &experiment->setup;
    const size_t particle_count = experiment->state.particle_count;
    mbs_nutrient_decoding *decoding = &behaviour->decoding;
    size_t capacity = 0;
    for (size_t s = 0; s < series->sample_count; s++) {
        capacity += series->samples[s].cells.cell_count;
    }
    decoding->motion = MBS_NEW(&behaviour->arena, double, capacity);
    decoding->predicted_motion = MBS_NEW(&behaviour->arena, double, capacity);
    decoding->nutrient = MBS_NEW(&behaviour->arena, double, capacity);
    for (size_t source = 0; source < MBS_NUTRIENT_SOURCE_COUNT; source++) {
        decoding->predicted[source] = MBS_NEW(&behaviour->arena, double, capacity);
    }
    MBS_AUTO_ARENA arena = {};
    float *nutrient = MBS_NEW(&arena, float, particle_count), *preference = MBS_NEW(&arena, float, particle_count);
    const neighbour_scratch scratch = {MBS_NEW(&arena, double, particle_count), MBS_NEW(&arena, size_t, particle_count),
                                       MBS_NEW(&arena, uint32_t, particle_count)};
    if (arena.failed || behaviour->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    const uint32_t *final_ids = series->samples[series->sample_count - 1].ids;
    double index_sum = 0;
    for (size_t s = 0; s < series->sample_count; s++) {
        const mbs_cell_sample *sample = &series->samples[s];
        const mbs_frame *frame = mbs_history_get_frame(experiment->history, sample->index);
        MBS_TRY(mbs_soup_compute_observable(&setup->soup, &experiment->state, "nutrient", &frame, 1, nutrient, error));
        MBS_TRY(
            mbs_soup_compute_observable(&setup->soup, &experiment->state, "preference", &frame, 1, preference, error));
        for (uint32_t cell = 0; cell < sample->cells.cell_count; cell++) {
            if (setup->blanket.cell == 0 || sample->ids[cell] == final_ids[setup->blanket.cell - 1]) {
                const mbs_member_range internal =
                    mbs_cells_get_members(&sample->cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL);
                decoding->nutrient[decoding->row_count] = mbs_members_compute_mean(internal, nutrient, 1);
                index_sum += mbs_members_compute_mean(internal, preference, 1);
                append_row(experiment->history, sample, internal, &scratch, decoding);
            }
        }
        decoding->training_count = s < series->sample_count / 2 ? decoding->row_count : decoding->training_count;
    }
    behaviour->chemotaxis_index = index_sum / (double)decoding->row_count;
    for (size_t source = 0; source < MBS_NUTRIENT_SOURCE_COUNT; source++) {
        decoding->r[source] = fit_decoder(decoding, decoding->predicted[source], decoding->nutrient);
    }
    decoding->motion_r = fit_decoder(decoding, decoding->predicted_motion, decoding->motion);
    return MBS_OK;
}
