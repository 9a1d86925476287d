#include "analysis/simulate/simulation.h"

#include "core/fail.h"

#include <glib.h>

// Particle-steps between progress reports: a few milliseconds.
constexpr int64_t CHUNK_PARTICLE_STEPS = 1 << 20;

typedef struct frame_sinks {
    mbs_history *history;
    const mbs_simulation_hooks *hooks;
    int64_t first_retained, first_reported; // frame indices; INT64_MAX for an absent sink
} frame_sinks;

static mbs_status dispatch_frame(void *context, const mbs_frame *frame, mbs_error *error) {
    const frame_sinks *sinks = context;
    if (frame->index >= sinks->first_retained) {
        MBS_TRY(mbs_history_append(sinks->history, frame, error));
    }
    if (sinks->hooks->on_frame != nullptr && frame->index >= sinks->first_reported) {
        MBS_TRY(sinks->hooks->on_frame(sinks->hooks->context, frame, error));
    }
    return MBS_OK;
}

static mbs_status run_chunks(mbs_soup *soup, mbs_soup_state *state, frame_sinks *sinks, mbs_error *error) {
    const mbs_soup_config *config = mbs_soup_get_config(soup);
    const mbs_simulation_hooks *hooks = sinks->hooks;
    const int64_t chunk_frames = 1 + CHUNK_PARTICLE_STEPS / ((int64_t)config->particles * config->substeps);
    const int64_t first_observed = MIN(sinks->first_retained, sinks->first_reported);
    if (state->frame == 0 && first_observed <= 0 &&
        (sinks->history == nullptr || mbs_history_get_count(sinks->history) == 0)) {
        MBS_TRY(dispatch_frame(sinks, mbs_soup_get_frame(soup), error));
    }
    mbs_status status = MBS_OK;
    for (int64_t frame = state->frame; frame < config->frames && status == MBS_OK;) {
        // Unobserved frames run faster, because their influences are not collected.
        const bool observed = frame + 1 >= first_observed;
        const int64_t last = observed ? config->frames : MIN(config->frames, first_observed - 1);
        const int64_t count = MIN(chunk_frames, last - frame);
        MBS_TRY(mbs_soup_run(soup, count, observed ? dispatch_frame : nullptr, sinks, error));
        frame += count;
        if (hooks->on_chunk != nullptr) {
            MBS_TRY(hooks->on_chunk(hooks->context, soup, error));
        }
        status = mbs_progress_report(hooks->progress, "simulating", (double)frame / (double)config->frames, error);
    }
    mbs_soup_save(soup, state);
    return status;
}

mbs_status mbs_simulation_run(const mbs_soup_config *config, mbs_soup_state *state, mbs_history *history,
                              const mbs_simulation_hooks *hooks, mbs_error *error) {
    frame_sinks sinks = {
        .history = history,
        .hooks = hooks,
        .first_retained =
            history != nullptr ? config->frames - (int64_t)mbs_history_get_capacity(history) + 1 : INT64_MAX,
        .first_reported = hooks->on_frame != nullptr ? hooks->first_frame : INT64_MAX,
    };
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_soup_restore(config, state, &soup, error));
    const mbs_status status = run_chunks(soup, state, &sinks, error);
    mbs_soup_destroy(soup);
    return status;
}
