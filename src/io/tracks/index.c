// Assigns rows to particles and frames.
#include "io/tracks/index.h"

#include "core/fail.h"
#include "core/sort.h"
#include "io/ids.h"

#include <math.h>

// A gap is filled with empty frames, so its length needs a bound.
constexpr int MAX_FRAMES_PER_OBSERVED_FRAME = 100;
constexpr int MIN_FRAME_LIMIT = 10000;

// Renumbers the particles in name order, without those that have no row.
static mbs_status sort_particles(mbs_track_rows *rows, mbs_error *error) {
    mbs_track_row *items = rows->rows.items;
    MBS_AUTO_ARENA scratch = {};
    uint32_t *ordinals = MBS_NEW(&scratch, uint32_t, rows->names->len);
    uint32_t *ranks = MBS_NEW(&scratch, uint32_t, rows->names->len);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    g_autoptr(GPtrArray) used_names = g_ptr_array_new();
    for (size_t i = 0; i < rows->rows.count; i++) {
        if (ordinals[items[i].particle] == 0) {
            g_ptr_array_add(used_names, rows->names->pdata[items[i].particle]);
            ordinals[items[i].particle] = used_names->len;
        }
    }
    g_auto(GStrv) sorted = mbs_ids_sort((const char *const *)used_names->pdata, used_names->len, ranks);
    for (size_t i = 0; i < rows->rows.count; i++) {
        items[i].particle = ranks[ordinals[items[i].particle] - 1];
    }
    g_hash_table_remove_all(rows->particles);
    g_ptr_array_set_size(rows->names, 0);
    for (char **name = sorted; *name != nullptr; name++) {
        mbs_track_rows_intern_name(rows, *name);
    }
    mbs_ids_report_near_duplicates(sorted, rows->notes);
    return MBS_OK;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static size_t remove_adjacent_duplicates(double *values, size_t count) {
    size_t unique_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (unique_count == 0 || values[i] != values[unique_count - 1]) {
            values[unique_count++] = values[i];
        }
    }
    return unique_count;
}

// Returns the mean of the intervals that span one frame, and their number. Rounded times jitter,
// but a missing frame doubles an interval.
static double estimate_interval(const double *times, size_t count, size_t *single_count) {
    double shortest = INFINITY;
    double sum = 0;
    for (size_t i = 1; i < count; i++) {
        shortest = fmin(shortest, times[i] - times[i - 1]);
    }
    *single_count = 0;
    for (size_t i = 1; i < count; i++) {
        if (times[i] - times[i - 1] <= 1.5 * shortest) {
            sum += times[i] - times[i - 1];
            ++*single_count;
        }
    }
    return sum / (double)MAX(*single_count, 1);
}

// Simulators also write the final step of a run, which may follow the previous frame early.
static bool has_early_last_frame(const double *times, size_t count) {
    size_t single_count = 0;
    return count > 3 &&
           1.5 * (times[count - 1] - times[count - 2]) < estimate_interval(times, count - 1, &single_count) &&
           single_count == count - 2;
}

// Writes the frame index of each of the sorted, distinct `times`.
static mbs_status number_frames(const mbs_track_rows *rows, const double *times, size_t count, uint32_t *frames,
                                mbs_error *error) {
    size_t single_count = 0;
    const double interval = estimate_interval(times, count, &single_count);
    const double max_frame =
        fmin(MBS_TRACKS_MAX_VALUES, MIN_FRAME_LIMIT + MAX_FRAMES_PER_OBSERVED_FRAME * (double)count);
    for (size_t i = 1; i < count; i++) {
        const double ratio = (times[i] - times[i - 1]) / interval, step = ratio <= 1.5 ? 1 : rint(ratio);
        const bool is_gap = 2 * single_count + 1 >= count && fabs(ratio - step) <= 0.15 * step;
        if (!(frames[i - 1] + step <= max_frame) || (step > 1 && !is_gap)) {
            const mbs_track_row *row = rows->rows.items;
            while (row->time != times[i]) {
                row++;
            }
            return MBS_TRACK_FAIL(rows, row->line, error,
                                  "frame %.15g follows %.15g, but other frames are %.6g apart; frames must be "
                                  "evenly spaced, apart from gaps",
                                  times[i], times[i - 1], interval);
        }
        frames[i] = frames[i - 1] + (uint32_t)step;
    }
    return MBS_OK;
}

// Replaces each row's time with its frame index, which is `frame_count` for an ignored row.
static mbs_status assign_frames(mbs_track_rows *rows, mbs_arena *arena, mbs_track_index *index, mbs_error *error) {
    mbs_track_row *items = rows->rows.items;
    MBS_AUTO_ARENA scratch = {};
    double *times = MBS_NEW(&scratch, double, rows->rows.count);
    uint32_t *frames = MBS_NEW(&scratch, uint32_t, rows->rows.count);
    if (scratch.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        times[i] = items[i].time;
    }
    size_t count = remove_adjacent_duplicates(times, rows->rows.count);
    qsort(times, count, sizeof *times, compare_times);
    count = remove_adjacent_duplicates(times, count);
    if (has_early_last_frame(times, count)) {
        g_string_append_printf(rows->notes, "The last frame, %.15g, is not evenly spaced and is not used.\n",
                               times[--count]);
    }
    MBS_TRY(number_frames(rows, times, count, frames, error));
    index->frame_count = (size_t)frames[count - 1] + 1;
    index->times = MBS_NEW(arena, double, index->frame_count);
    if (arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    index->times[frames[count - 1]] = times[count - 1];
    for (size_t i = 0; i + 1 < count; i++) {
        for (uint32_t frame = frames[i]; frame < frames[i + 1]; frame++) {
            index->times[frame] =
                times[i] + (times[i + 1] - times[i]) * (frame - frames[i]) / (frames[i + 1] - frames[i]);
        }
    }
    if (index->frame_count > count) {
        g_string_append_printf(rows->notes, "Frames with no particles: %zu.\n", index->frame_count - count);
    }
    for (size_t i = 0; i < rows->rows.count; i++) {
        const double *time = bsearch(&items[i].time, times, count, sizeof *times, compare_times);
        items[i].time = time != nullptr ? frames[time - times] : (double)index->frame_count;
    }
    return MBS_OK;
}

// A radix sort: by particle, and then stably by frame.
static mbs_status sort_rows(const mbs_track_rows *rows, mbs_arena *arena, mbs_track_index *index, mbs_error *error) {
    const mbs_track_row *items = rows->rows.items;
    const uint32_t count = (uint32_t)rows->rows.count;
    MBS_AUTO_ARENA scratch = {};
    uint32_t *keys = MBS_NEW(&scratch, uint32_t, count);
    uint32_t *by_particle = MBS_NEW(&scratch, uint32_t, count);
    uint32_t *particle_start = MBS_NEW(&scratch, uint32_t, (size_t)rows->names->len + 1);
    index->start = MBS_NEW(arena, uint32_t, index->frame_count + 2);
    index->order = MBS_NEW(arena, uint32_t, count);
    if (scratch.failed || arena->failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = items[i].particle;
    }
    mbs_counting_sort(keys, count, particle_start, rows->names->len, by_particle);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (uint32_t)items[by_particle[i]].time;
    }
    mbs_counting_sort(keys, count, index->start, index->frame_count + 1, index->order);
    for (uint32_t i = 0; i < count; i++) {
        index->order[i] = by_particle[index->order[i]];
    }
    return MBS_OK;
}

mbs_status mbs_track_rows_index(mbs_track_rows *rows, mbs_arena *arena, mbs_track_index *index, mbs_error *error) {
    if (rows->rows.count == 0) {
        return MBS_TRACK_FAIL(rows, 0, error, "no tracked particle has a position");
    }
    if (rows->frame_count > 0) {
        index->frame_count = rows->frame_count;
        index->times = MBS_NEW(arena, double, index->frame_count);
        for (size_t frame = 0; frame < index->frame_count && !arena->failed; frame++) {
            index->times[frame] = (double)frame;
        }
        return sort_rows(rows, arena, index, error);
    }
    MBS_TRY(sort_particles(rows, error));
    MBS_TRY(assign_frames(rows, arena, index, error));
    if (index->frame_count > 1 && rows->names->len == rows->rows.count && rows->rows.count > 2) {
        return MBS_TRACK_FAIL(rows, 0, error,
                              "no id appears in two frames, so these are detections; link them into tracks first");
    }
    MBS_TRY(sort_rows(rows, arena, index, error));
    return mbs_track_rows_split_lineages(rows, index, error);
}
