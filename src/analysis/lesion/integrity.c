#include "mbsoup/lesion.h"

#include "core/fail.h"
#include "mbsoup/blanket.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <stdlib.h>

static double get_displacement(const mbs_frame *frame, uint32_t from, uint32_t to, size_t axis) {
    return (double)frame->position[frame->dimension_count * (size_t)to + axis] -
           frame->position[frame->dimension_count * (size_t)from + axis];
}

// A pair that is closer than this fraction of its reference distance has collapsed.
constexpr double MIN_DISTANCE_RATIO = 0.5;

static double compute_distance(const mbs_frame *frame, mbs_edge pair) {
    double distance2 = 0;
    for (size_t axis = 0; axis < frame->dimension_count; axis++) {
        const double delta =
            mbs_apply_minimum_image(frame->box_size, get_displacement(frame, pair.source, pair.target, axis));
        distance2 += delta * delta;
    }
    return sqrt(distance2);
}

// The centre is the median, which is robust to an ejected particle.
static double compute_radius(const mbs_integrity *integrity, const mbs_frame *frame) {
    const size_t count = integrity->member_count;
    if (count == 0) {
        return 0;
    }
    g_autofree double *squared_distances = g_new0(double, 3 * count);
    double *coordinates = squared_distances + count, *sorted = coordinates + count;
    for (size_t axis = 0; axis < frame->dimension_count; axis++) {
        for (size_t i = 0; i < count; i++) {
            coordinates[i] = sorted[i] =
                (double)frame->position[frame->dimension_count * (size_t)integrity->members[i] + axis] +
                integrity->unwrap_offset[frame->dimension_count * i + axis];
        }
        const double centre = mbs_select_median(sorted, 1, count);
        for (size_t i = 0; i < count; i++) {
            squared_distances[i] += (coordinates[i] - centre) * (coordinates[i] - centre);
        }
    }
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        mean += sqrt(squared_distances[i]) / (double)count;
    }

    return mean;
}

static mbs_status find_pairs(mbs_integrity *integrity, const mbs_frame *frame, mbs_error *error) {
    const size_t width = frame->dimension_count;
    g_autofree float *positions = g_new(float, width * integrity->member_count);
    for (size_t i = 0; i < width * integrity->member_count; i++) {
        positions[i] = frame->position[width * integrity->members[i / width] + i % width];
    }
    const mbs_frame cluster = {.particle_count = integrity->member_count,
                               .dimension_count = frame->dimension_count,
                               .box_size = frame->box_size,
                               .position = positions};
    size_t contact_count = 0;
    MBS_TRY(mbs_contacts_find(&cluster, integrity->range, SIZE_MAX, &integrity->pairs, &contact_count, error));
    integrity->pair_distance = calloc(contact_count + 1, sizeof(double));
    if (integrity->pair_distance == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < contact_count; i++) {
        const mbs_edge pair = {integrity->members[integrity->pairs[i].source],
                               integrity->members[integrity->pairs[i].target]};
        // Closed particles can overlap, and the pairs with one pile of them would dominate the retention.
        const bool has_closed = frame->closed != nullptr && (frame->closed[pair.source] || frame->closed[pair.target]);
        const double distance = compute_distance(frame, pair);
        if (pair.source < pair.target && !has_closed && distance < integrity->range) {
            integrity->pair_distance[integrity->pair_count] = distance;
            integrity->pairs[integrity->pair_count++] = pair;
        }
    }
    return MBS_OK;
}

mbs_status mbs_integrity_create(const mbs_partition *partition, const mbs_frame *frame, mbs_integrity *integrity,
                                mbs_error *error) {
    const uint32_t count = partition->particle_count - partition->count[MBS_ROLE_EXTERNAL];
    *integrity = (mbs_integrity){
        .range = MBS_NEIGHBOUR_RANGE * (frame->interaction_range > 0 ? frame->interaction_range : 1),
        .member_count = count,
        .members = calloc(count + 1, sizeof(uint32_t)),
        .unwrap_offset = calloc(count + 1, frame->dimension_count * sizeof(float)),
    };
    if (integrity->members == nullptr || integrity->unwrap_offset == nullptr) {
        mbs_integrity_free(integrity);
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        integrity->members[i] = partition->order[i];
        for (size_t axis = 0; axis < frame->dimension_count; axis++) {
            const double displacement = get_displacement(frame, partition->order[0], partition->order[i], axis);
            integrity->unwrap_offset[frame->dimension_count * i + axis] =
                (float)(mbs_apply_minimum_image(frame->box_size, displacement) - displacement);
        }
    }
    integrity->radius = compute_radius(integrity, frame);
    const mbs_status status = find_pairs(integrity, frame, error);
    if (status != MBS_OK) {
        mbs_integrity_free(integrity);
    }
    return status;
}

void mbs_integrity_free(mbs_integrity *integrity) {
    free(integrity->members);
    free(integrity->unwrap_offset);
    free(integrity->pairs);
    free(integrity->pair_distance);
    *integrity = (mbs_integrity){};
}

double mbs_integrity_measure_retention(const mbs_integrity *integrity, const mbs_frame *frame) {
    size_t retained_count = 0;
    for (size_t i = 0; i < integrity->pair_count; i++) {
        const double distance = compute_distance(frame, integrity->pairs[i]);
        retained_count += distance < integrity->range && distance >= MIN_DISTANCE_RATIO * integrity->pair_distance[i];
    }
    return integrity->pair_count > 0 ? (double)retained_count / (double)integrity->pair_count : NAN;
}

double mbs_integrity_measure_dispersion(const mbs_integrity *integrity, const mbs_frame *frame) {
    return integrity->radius > 0 ? compute_radius(integrity, frame) / integrity->radius : NAN;
}
