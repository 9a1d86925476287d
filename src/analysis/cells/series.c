#include "analysis/cells/series.h"

#include "core/fail.h"

#include <glib.h>
#include <string.h>

constexpr size_t MAX_SAMPLE_COUNT = 1024;

mbs_status mbs_cell_series_find(const mbs_history *history, const mbs_blanket_config *config, size_t frame_count,
                                size_t min_sample_count, mbs_cell_series *series, mbs_error *error) {
    const size_t end = mbs_history_get_count(history), window = (size_t)config->window;
    frame_count = MIN(frame_count, end);
    *series = (mbs_cell_series){.stride = MAX(window / 2, frame_count / MAX_SAMPLE_COUNT + 1)};
    series->lineage.max_gap = MBS_MAX_GAP_WINDOWS * (int64_t)MAX(window, series->stride);
    const size_t sample_count = frame_count >= window ? (frame_count - window) / series->stride + 1 : 0;
    if (sample_count < min_sample_count) {
        return MBS_FAIL(error, MBS_NOT_APPLICABLE,
                        "%zu frames give %zu positions of blanket.window=%zu; it requires %zu.", frame_count,
                        sample_count, window, min_sample_count);
    }
    series->samples = MBS_NEW(&series->arena, mbs_cell_sample, sample_count);
    while (!series->arena.failed && series->sample_count < sample_count) {
        mbs_cell_sample *sample = &series->samples[series->sample_count++];
        sample->index = end - 1 - (sample_count - series->sample_count) * series->stride;
        MBS_TRY(mbs_cells_find_in_history(history, sample->index + 1, config, &sample->cells, error));
        MBS_TRY(mbs_lineage_append(&series->lineage, &sample->cells,
                                   mbs_history_get_frame(history, sample->index)->index, error));
        sample->ids = MBS_NEW(&series->arena, uint32_t, sample->cells.cell_count);
        if (sample->ids != nullptr) {
            memcpy(sample->ids, series->lineage.ids, sample->cells.cell_count * sizeof *sample->ids);
        }
    }
    return series->arena.failed ? MBS_OUT_OF_MEMORY(error) : MBS_OK;
}

void mbs_cell_series_free(mbs_cell_series *series) {
    for (size_t i = 0; i < series->sample_count; i++) {
        mbs_cells_free(&series->samples[i].cells);
    }
    mbs_lineage_free(&series->lineage);
    mbs_arena_free(&series->arena);
    *series = (mbs_cell_series){};
}
