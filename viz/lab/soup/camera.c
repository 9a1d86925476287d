// Projection from soup coordinates to viewport coordinates.
#include "lab/soup/soup_scene.h"

#include "numerics/statistics.h"

double mbs_camera_get_basis(const mbs_camera *camera, size_t view_axis, size_t axis) {
    const double right[] = {cos(camera->yaw), 0, sin(camera->yaw)};
    const double up[] = {sin(camera->pitch) * right[2], cos(camera->pitch), -sin(camera->pitch) * right[0]};
    return (view_axis == 0 ? right : up)[axis];
}

// Returns each particle's (x, y) in the view plane, in soup units. Free with g_free.
static float *project_to_plane(const mbs_camera *camera, const mbs_frame *frame) {
    float *positions = mbs_frame_project_positions(frame);
    double basis[2][3];
    for (size_t k = 0; k < 6; k++) {
        basis[k / 3][k % 3] = mbs_camera_get_basis(camera, k / 3, k % 3);
    }
    for (size_t i = 0; frame->dimension_count > 2 && i < frame->particle_count; i++) {
        const double x = positions[2 * i];
        const double y = positions[2 * i + 1];
        const double z = mbs_apply_minimum_image(frame->box_size, frame->position[i * frame->dimension_count + 2]);
        for (size_t axis = 0; axis < 2; axis++) {
            positions[2 * i + axis] = (float)(basis[axis][0] * x + basis[axis][1] * y + basis[axis][2] * z);
        }
    }
    return positions;
}

double mbs_camera_get_scale(const mbs_camera *camera, double width, double height) {
    return fmin(width, height) / (2 * camera->half_extent);
}

float *mbs_camera_project(const mbs_camera *camera, const mbs_frame *frame, double width, double height) {
    float *positions = project_to_plane(camera, frame);
    const double scale = mbs_camera_get_scale(camera, width, height);
    for (size_t i = 0; i < frame->particle_count; i++) {
        positions[2 * i] = (float)(width / 2 + scale * (positions[2 * i] - camera->x));
        positions[2 * i + 1] = (float)(height / 2 - scale * (positions[2 * i + 1] - camera->y));
    }
    return positions;
}

// Returns the range and centre of one coordinate, trimmed by 4% at each end so that outliers do not
// move the camera. Reorders `values`, which has a stride of 2.
static double compute_trimmed_range(float *values, size_t count, double *centre) {
    const double low = mbs_select_float_order_statistic(values, 2, count, count / 25);
    const double high = mbs_select_float_order_statistic(values, 2, count, count - 1 - count / 25);
    *centre = (low + high) / 2;
    return high - low;
}

// Moves `value` by `fraction` of its distance to the dead zone around `target`.
static double ease_towards(double value, double target, double dead_zone, double fraction) {
    return value + fraction * (CLAMP(value, target - dead_zone, target + dead_zone) - value);
}

void mbs_camera_follow(mbs_camera *camera, const mbs_frame *frame, double range) {
    constexpr int MAX_SAMPLES = 2048;
    constexpr int SETTLING_FRAMES = 24;
    if (!camera->following || (camera->initialised && camera->frame == frame->index)) {
        return;
    }
    mbs_frame sample = *frame;
    sample.particle_count = MIN(frame->particle_count, MAX_SAMPLES);
    g_autofree float *positions = project_to_plane(camera, &sample);
    double centre[2] = {0, 0};
    double half_extent = 0.52 * frame->box_size;
    if (frame->box_size == 0 || frame->dimension_count > 2) {
        const double width = compute_trimmed_range(positions, sample.particle_count, &centre[0]);
        half_extent = fmax(0.66 * fmax(width, compute_trimmed_range(positions + 1, sample.particle_count, &centre[1])),
                           2 * range);
    }
    half_extent = half_extent > 0 ? half_extent : 1;
    // Without a dead zone, the camera would track and so conceal oscillations in the soup's size.
    const double dead_zone = camera->initialised ? 0.1 * half_extent : 0;
    const double elapsed_frames = (double)ABS(frame->index - camera->frame);
    const double fraction = camera->initialised ? -expm1(-elapsed_frames / SETTLING_FRAMES) : 1;
    camera->x = ease_towards(camera->x, centre[0], dead_zone, fraction);
    camera->y = ease_towards(camera->y, centre[1], dead_zone, fraction);
    camera->half_extent = ease_towards(camera->half_extent, half_extent + 0.5 * dead_zone, dead_zone, fraction);
    camera->initialised = true;
    camera->frame = frame->index;
}
