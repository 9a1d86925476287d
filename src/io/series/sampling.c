#include "io/series/sampling.h"

#include "core/fail.h"
#include "io/series/dates.h"
#include "io/series/irregularity.h"
#include "numerics/statistics.h"

#include <math.h>

// A gap may have this many frames, or this fraction of the rows if that is more.
constexpr double MAX_GAP_FRAMES = 10;
constexpr double MAX_GAP_FRACTION = 0.02;

constexpr double JITTER_TOLERANCE = 1e-3; // in frames
constexpr size_t DRIFT_RADIUS = 8;        // in rows

// Converts daily dates to a count of weekdays, unless one is a Saturday or Sunday.
static bool convert_to_weekdays(double *times, size_t count, double *weekdays) {
    // Day 0, 1 January 1970, was a Thursday.
    constexpr double DAYS_FROM_MONDAY = 3;
    for (size_t i = 0; i < count; i++) {
        const double day = floor(times[i] / MBS_SECONDS_PER_DAY) + DAYS_FROM_MONDAY, week = floor(day / 7);
        weekdays[i] = (day - 2 * week) * MBS_SECONDS_PER_DAY;
        if (day - 7 * week >= 5) {
            return false;
        }
    }
    memcpy(times, weekdays, count * sizeof *times);
    return true;
}

// A sample's offset is its delay relative to an even clock or, if the clock drifts, to the neighbouring rows.
static mbs_status fill_frames(mbs_frame_grid *sampling, const double *delays, bool has_jitter, mbs_arena *arena,
                              mbs_error *error) {
    sampling->is_missing = MBS_NEW(arena, bool, sampling->frame_count);
    sampling->offsets = has_jitter ? MBS_NEW(arena, double, sampling->frame_count) : nullptr;
    if (has_jitter || sampling->frame_count > sampling->row_count) {
        sampling->workspace = MBS_NEW(arena, double, MBS_IRREGULARITY_WORKSPACE_FACTOR * sampling->frame_count);
    }
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    memset(sampling->is_missing, true, sampling->frame_count * sizeof(bool));
    const double rate = delays[sampling->row_count - 1] / (double)(sampling->frame_count - 1);
    bool drifts = false;
    for (size_t i = 0; i < sampling->row_count; i++) {
        drifts |= fabs(delays[i] - rate * (double)sampling->frames[i]) > 1;
    }
    for (size_t i = 0; i < sampling->row_count; i++) {
        const size_t radius = MIN(DRIFT_RADIUS, MIN(i, sampling->row_count - 1 - i));
        sampling->is_missing[sampling->frames[i]] = false;
        if (has_jitter) {
            sampling->offsets[sampling->frames[i]] =
                delays[i] - (drifts ? mbs_compute_mean(delays + i - radius, 1, 2 * radius + 1)
                                    : rate * (double)sampling->frames[i]);
        }
    }
    return MBS_OK;
}

mbs_status mbs_frame_grid_create(mbs_timed_table *timed, mbs_frame_grid *sampling, GString *notes, mbs_error *error) {
    const size_t count = timed->row_count;
    *sampling = (mbs_frame_grid){count, count, MBS_NEW(&timed->arena, size_t, count), .interval = NAN};
    double *times = MBS_NEW(&timed->arena, double, count), *delays = MBS_NEW(&timed->arena, double, count);
    if (timed->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        sampling->frames[i] = i;
        times[i] = timed->clock != nullptr ? mbs_timed_table_get_time(timed, i) : 0;
    }
    if (timed->clock == nullptr || count < 2) {
        return MBS_OK;
    }
    const char *path = mbs_table_get_path(timed->table);
    const double interval = sampling->interval = mbs_compute_median_step(timed, timed->clock->values);
    if (timed->clock->kind == MBS_COLUMN_DATE && interval == MBS_SECONDS_PER_DAY && count > 5 &&
        convert_to_weekdays(times, count, timed->scratch)) {
        g_string_append_printf(notes, "%s: the dates are weekdays, so Monday follows Friday.\n", path);
    }
    bool has_jitter = false;
    const double max_gap = fmax(MAX_GAP_FRAMES, MAX_GAP_FRACTION * (double)count);
    for (size_t i = 1; i < count; i++) {
        const double step = (times[i] - times[i - 1]) / interval;
        // A late sample followed by an early one is jitter, not a missing row.
        const bool is_compensated = step < 2 && ((i + 1 < count && times[i + 1] - times[i - 1] < 2.5 * interval) &&
                                                 (i < 2 || times[i] - times[i - 2] < 3 * interval));
        const double frame_step = is_compensated ? 1 : fmax(1, round(step));
        if (!(frame_step - 1 <= max_gap) || (double)sampling->frames[i - 1] + frame_step > 2 * (double)count + 1) {
            return MBS_TABLE_FAIL(
                timed->table, timed->rows[i], error,
                "%.40s %.40s follows %.40s, but at most %.0f successive frames, and half of all, may be "
                "missing; use one continuous recording",
                timed->clock->name, mbs_timed_table_get_text(timed, timed->clock, i),
                mbs_timed_table_get_text(timed, timed->clock, i - 1), floor(max_gap));
        }
        sampling->frames[i] = sampling->frames[i - 1] + (size_t)frame_step;
        delays[i] = delays[i - 1] + step - frame_step;
        has_jitter |= fabs(step - frame_step) > JITTER_TOLERANCE;
    }
    sampling->frame_count = sampling->frames[count - 1] + 1;
    if (sampling->frame_count > count) {
        g_string_append_printf(notes, "%s: frames missing from '%s', which are imputed: %zu of %zu.\n", path,
                               timed->clock->name, sampling->frame_count - count, sampling->frame_count);
    }
    return fill_frames(sampling, delays, has_jitter, &timed->arena, error);
}

void mbs_frame_grid_apply(const mbs_frame_grid *sampling, const double *row_values, double *frame_values) {
    for (size_t i = 0; i < sampling->row_count; i++) {
        const size_t frame = sampling->frames[i], previous = i > 0 ? sampling->frames[i - 1] : 0;
        frame_values[frame] = row_values[i];
        for (size_t t = previous + 1; t < frame; t++) {
            const double weight = (double)(t - previous) / (double)(frame - previous);
            frame_values[t] = (1 - weight) * row_values[i - 1] + weight * row_values[i];
        }
    }
    if (sampling->frame_count > sampling->row_count) {
        mbs_impute_missing_frames(frame_values, sampling->is_missing, sampling->frame_count, sampling->workspace);
    }
    if (sampling->offsets != nullptr) {
        mbs_remove_jitter(frame_values, sampling->offsets, sampling->frame_count, sampling->workspace);
    }
}
