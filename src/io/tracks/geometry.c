// The periodic box and the length scale of tracks. Both estimates scale with the file's units.
#include "core/fail.h"
#include "core/text.h"
#include "io/tracks/index.h"
#include "numerics/statistics.h"

#include <math.h>
#include <string.h>

constexpr int MAX_SAMPLED_FRAMES = 32;
constexpr int MAX_QUERIES_PER_FRAME = 128;
constexpr int MAX_DISTANCES_PER_FRAME = 1 << 19;

static mbs_status parse_box(const mbs_track_rows *rows, double sides[3], mbs_error *error) {
    g_auto(GStrv) fields = g_strsplit(rows->config->box, ",", -1);
    const guint count = g_strv_length(fields);
    bool is_valid = count <= 3;
    for (guint i = 0; i < count && is_valid; i++) {
        is_valid = mbs_parse_number(g_strstrip(fields[i]), &sides[i]) && sides[i] >= 0 && sides[i] <= 1e20;
    }
    if (!is_valid || (count > 1 && count < rows->dimension_count)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "tracks.box must be one side length, or %u separated by commas, each from 0 (not "
                        "periodic) to 1e20; it is '%s'",
                        rows->dimension_count, rows->config->box);
    }
    if (count == 1) {
        sides[1] = sides[2] = sides[0];
    }
    return MBS_OK;
}

// Frame-to-frame steps along one axis, by their length relative to the extent of all positions.
typedef struct step_histogram {
    double extent;
    size_t short_count, middle_count, jump_count; // below 1/4; from 3/8 to 5/8; above 3/4
    double short_sum2, jump_shortfall;
    bool is_lattice;
} step_histogram;

static step_histogram count_steps(const mbs_track_rows *rows, const mbs_track_index *index, uint32_t axis) {
    const mbs_track_row *items = rows->rows.items;
    step_histogram steps = {.is_lattice = true};
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < rows->rows.count; i++) {
        const double value = items[i].position[axis];
        low = MIN(low, value);
        high = MAX(high, value);
        steps.is_lattice = steps.is_lattice && value == rint(value);
    }
    steps.extent = high - low;
    g_autoptr(GPtrArray) latest = g_ptr_array_new();
    g_ptr_array_set_size(latest, (gint)rows->names->len);
    for (size_t slot = 0; slot < index->start[index->frame_count]; slot++) {
        const mbs_track_row *row = mbs_track_index_get_row(index, rows, slot), *previous = latest->pdata[row->particle];
        latest->pdata[row->particle] = (void *)row;
        if (previous == nullptr || previous->time + 1 != row->time) {
            continue;
        }
        const double step = fabs(row->position[axis] - previous->position[axis]);
        if (step < steps.extent / 4) {
            steps.short_count++;
            steps.short_sum2 += step * step;
        } else if (step > 0.75 * steps.extent) {
            steps.jump_count++;
            steps.jump_shortfall += steps.extent - step;
        } else if (fabs(step - steps.extent / 2) < steps.extent / 8) {
            steps.middle_count++;
        }
    }
    return steps;
}

// Without wrapping, longer steps are rarer. With it, steps of nearly the whole extent outnumber those
// of half, and fall short of it by an ordinary step. Returns 0 if the axis is not wrapped.
static double infer_side(step_histogram steps) {
    if (steps.jump_count <= 2 * steps.middle_count || steps.short_count < 3 * steps.jump_count ||
        steps.short_sum2 == 0) {
        return 0;
    }
    const double shortfall = steps.jump_shortfall / (double)steps.jump_count;
    if (shortfall > 4 * sqrt(steps.short_sum2 / (double)steps.short_count)) {
        return 0;
    }
    // The extent underestimates the side by less, the more crossings there are.
    return steps.extent + (steps.is_lattice ? 1 : shortfall / (double)steps.jump_count);
}

static void infer_box(const mbs_track_rows *rows, const mbs_track_index *index, double sides[3]) {
    double longest = 0;
    size_t jump_count = 0;
    for (uint32_t axis = 0; axis < rows->dimension_count; axis++) {
        const step_histogram steps = count_steps(rows, index, axis);
        sides[axis] = infer_side(steps);
        longest = fmax(longest, sides[axis]);
        jump_count += sides[axis] > 0 ? steps.jump_count : 0;
    }
    for (uint32_t axis = 0; axis < rows->dimension_count; axis++) {
        sides[axis] = sides[axis] > 0.998 * longest ? longest : sides[axis];
    }
    if (jump_count > 0) {
        g_string_append_printf(rows->notes,
                               "Positions jump across their whole extent %zu times, so they are wrapped in a periodic "
                               "box. Its sides are estimated; set tracks.box to the exact ones, or to 0 for no box.\n",
                               jump_count);
    }
}

mbs_status mbs_track_rows_resolve_box(mbs_track_rows *rows, const mbs_track_index *index, mbs_error *error) {
    mbs_track_box box = {};
    if (rows->config->box[0] != '\0') {
        MBS_TRY(parse_box(rows, box.sides, error));
        g_array_set_size(rows->boxes, 0);
    } else if (rows->is_triclinic) {
        return MBS_TRACK_FAIL(
            rows, 0, error,
            "the periodic box is triclinic, and only orthogonal boxes are supported; export "
            "unwrapped coordinates and use --set tracks.box=0 to ignore contacts across the boundary");
    } else if (!rows->is_aperiodic) {
        infer_box(rows, index, box.sides);
    }
    if (rows->boxes->len == 0) {
        g_array_append_vals(rows->boxes, &box, 1);
    }
    return MBS_OK;
}

const double *mbs_track_rows_get_box(const mbs_track_rows *rows, double time) {
    guint low = 0;
    for (guint high = rows->boxes->len; high - low > 1;) {
        const guint middle = low + (high - low) / 2;
        *(g_array_index(rows->boxes, mbs_track_box, middle).time <= time ? &low : &high) = middle;
    }
    return g_array_index(rows->boxes, mbs_track_box, low).sides;
}

double mbs_track_rows_estimate_spacing(const mbs_track_rows *rows, const mbs_track_index *index) {
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t frame = 0; frame < index->frame_count; frame++) {
        if (index->start[frame + 1] - index->start[frame] > 1) {
            g_array_append_vals(frames, &frame, 1);
        }
    }
    double distances[MAX_SAMPLED_FRAMES * MAX_QUERIES_PER_FRAME];
    size_t distance_count = 0;
    const size_t sample_count = MIN(frames->len, MAX_SAMPLED_FRAMES);
    for (size_t sample = 0; sample < sample_count; sample++) {
        const size_t frame = g_array_index(frames, size_t, (2 * sample + 1) * frames->len / (2 * sample_count));
        const size_t first = index->start[frame], count = index->start[frame + 1] - first;
        const size_t query_count = MIN(count, CLAMP(MAX_DISTANCES_PER_FRAME / count, 4, MAX_QUERIES_PER_FRAME));
        const double *sides = mbs_track_rows_get_box(rows, index->times[frame]);
        for (size_t query = 0; query < query_count; query++) {
            const size_t offset = (query * sample_count + sample) * count / (query_count * sample_count);
            const mbs_track_row *row = mbs_track_index_get_row(index, rows, first + offset);
            double nearest2 = INFINITY;
            for (size_t slot = first; slot < first + count; slot++) {
                const double distance2 =
                    mbs_track_compute_distance2(row, mbs_track_index_get_row(index, rows, slot), sides);
                nearest2 = distance2 > 0 && distance2 < nearest2 ? distance2 : nearest2;
            }
            if (isfinite(nearest2)) {
                distances[distance_count++] = sqrt(nearest2);
            }
        }
    }
    return distance_count > 0 ? mbs_select_median(distances, 1, distance_count) : NAN;
}
