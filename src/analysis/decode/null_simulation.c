#include "analysis/decode/null_simulation.h"

#include "core/fail.h"
#include "core/random.h"

#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mbs_influences, mbs_influences_destroy)

// Stores only what decoders read.
static mbs_status append_states(mbs_history *history, const mbs_frame *frame, mbs_error *error) {
    mbs_frame reduced = *frame;
    reduced.velocity = nullptr;
    reduced.closed = nullptr;
    reduced.edges = nullptr;
    reduced.edge_count = 0;
    return mbs_history_append(history, &reduced, error);
}

mbs_status mbs_record_decoder_frames(mbs_soup *soup, int64_t frame_count, mbs_history *history, mbs_error *error) {
    for (int64_t frame = 0; frame < frame_count; frame++) {
        MBS_TRY(mbs_soup_run(soup, 1, nullptr, nullptr, error));
        MBS_TRY(append_states(history, mbs_soup_get_frame(soup), error));
    }
    return MBS_OK;
}

typedef struct recorder {
    mbs_history *history;
    mbs_influences *influences;
} recorder;

static mbs_status record_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const recorder *sinks = context;
    MBS_TRY(mbs_influences_append(sinks->influences, frame, error));
    return append_states(sinks->history, frame, error);
}

// Collecting influences is slow, so it is limited to the partition's window.
static mbs_status run_and_record(mbs_soup *soup, int64_t last_frame, int64_t retained_frames, int64_t window,
                                 recorder *sinks, mbs_error *error) {
    const int64_t window_start = MAX(last_frame - window, 0);
    const int64_t record_start = MIN(last_frame - MAX(retained_frames, window), window_start);
    if (record_start > 0) {
        MBS_TRY(mbs_soup_run(soup, record_start, nullptr, nullptr, error));
    } else if (record_start < 0) {
        MBS_TRY(record_frame(sinks, mbs_soup_get_frame(soup), error));
    }
    MBS_TRY(mbs_record_decoder_frames(soup, window_start - MAX(record_start, 0), sinks->history, error));
    return mbs_soup_run(soup, last_frame - window_start, record_frame, sinks, error);
}

mbs_status mbs_null_simulation_run(const mbs_simulation_spec *spec, uint64_t seed, int64_t last_frame,
                                   size_t retained_frames, mbs_null_simulation *simulation, mbs_error *error) {
    *simulation = (mbs_null_simulation){};
    const size_t window = (size_t)spec->blanket->window;
    MBS_TRY(mbs_history_create(MIN(MAX(retained_frames, 1), (size_t)last_frame + 1), &simulation->history, error));
    g_autoptr(mbs_influences) influences = nullptr;
    MBS_TRY(mbs_influences_create(window, &influences, error));
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_create(spec->soup, seed, &soup, error));
    const mbs_status status = run_and_record(soup, last_frame, (int64_t)retained_frames, (int64_t)window,
                                             &(recorder){simulation->history, influences}, error);
    mbs_soup_destroy(soup);
    MBS_TRY(status);
    mbs_blanket *blanket = &simulation->blanket;
    blanket->frame_count = mbs_influences_get_frame_count(influences);
    MBS_TRY(mbs_influences_build_graph(influences, window, &blanket->graph, error));
    return mbs_partition_find(&blanket->graph, spec->blanket, &blanket->partition, error);
}

mbs_status mbs_null_simulation_run_pair(const mbs_simulation_spec *spec, size_t retained_frames,
                                        mbs_null_simulation *source, mbs_null_simulation *target, mbs_error *error) {
    mbs_random seeds = mbs_random_create_stream(spec->seed, "unrelated", 0);
    MBS_TRY(mbs_null_simulation_run(spec, mbs_random_next_bits(&seeds), spec->soup->frames, retained_frames, source,
                                    error));
    return mbs_null_simulation_run(spec, mbs_random_next_bits(&seeds), spec->soup->frames, retained_frames, target,
                                   error);
}

void mbs_null_simulation_free(mbs_null_simulation *simulation) {
    mbs_history_destroy(simulation->history);
    mbs_blanket_free(&simulation->blanket);
    *simulation = (mbs_null_simulation){};
}
