// The measures that continue the run after a lesion or a cut.
#include "analysis/behaviour/anatomy.h"
#include "analysis/behaviour/behaviour.h"
#include "core/elementary.h"
#include "core/random.h"
#include "engine/batch.h"
#include "numerics/statistics.h"

#include <glib.h>
#include <math.h>

// A cut opens 120°, and is closed when no gap in the sensory layer is half as wide.
constexpr double MAX_CLOSED_GAP = M_PI / 3;

typedef struct assay_context {
    const mbs_experiment *experiment;
    const mbs_cells *cells;
    mbs_behaviour *behaviour;
} assay_context;

// Follows the particles that were internal at the start, whether or not their cell survives.
static mbs_status measure_chemotaxis(const assay_context *context, mbs_soup *soup, mbs_assay_result *result,
                                     mbs_error *error) {
    const mbs_setup *setup = &context->experiment->setup;
    const size_t frame_count = (size_t)MBS_STAGE_CONFIG(setup, behaviour)->lesion_frames;
    MBS_AUTO_ARENA arena = {};
    float *preference = MBS_NEW(&arena, float, context->cells->particle_count);
    if (arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    size_t elapsed = 0;
    for (size_t sample = 0; sample <= MBS_ASSAY_SAMPLE_COUNT; sample++) {
        const size_t next = sample * frame_count / MBS_ASSAY_SAMPLE_COUNT;
        MBS_TRY(mbs_soup_run(soup, (int64_t)(next - elapsed), nullptr, nullptr, error));
        elapsed = next;
        const mbs_frame *frame = mbs_soup_get_frame(soup);
        MBS_TRY(mbs_soup_compute_observable(&setup->soup, &context->experiment->state, "preference", &frame, 1,
                                            preference, error));
        for (uint32_t cell = 0; cell < context->cells->cell_count; cell++) {
            if (mbs_cells_is_selected(&setup->blanket, cell)) {
                const mbs_member_range internal =
                    mbs_cells_get_members(context->cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL);
                result->index_series[sample] +=
                    mbs_members_compute_mean(internal, preference, 1) / context->behaviour->cell_count;
            }
        }
    }
    constexpr size_t count = MBS_ASSAY_SAMPLE_COUNT / 4;
    result->chemotaxis_index = mbs_compute_mean(result->index_series + MBS_ASSAY_SAMPLE_COUNT + 1 - count, 1, count);
    return MBS_OK;
}

static double measure_widest_gap(const mbs_cells *cells, uint32_t cell, const mbs_frame *frame) {
    const mbs_member_range sensory = mbs_cells_get_members(cells, cell, MBS_ROLE_SENSORY, MBS_ROLE_SENSORY);
    double centre[2], angles[MBS_MAX_CELL_SIZE];
    mbs_members_find_centre(frame, mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL), centre);
    for (uint32_t i = 0; i < sensory.count; i++) {
        double offset[2];
        mbs_frame_get_displacement(frame, sensory.particles[i], centre, offset);
        angles[i] = mbs_atan2(offset[1], offset[0]);
    }
    mbs_sort_doubles(angles, sensory.count);
    double gap = 2 * M_PI - (sensory.count > 0 ? angles[sensory.count - 1] - angles[0] : 0);
    for (uint32_t i = 1; i < sensory.count; i++) {
        gap = MAX(gap, angles[i] - angles[i - 1]);
    }
    return gap;
}

// Whether most of the formerly `internal` particles are internal to one cell with a closed sensory layer.
static bool is_repaired(mbs_member_range internal, const mbs_cells *cells, const mbs_frame *frame) {
    for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < internal.count; i++) {
            count +=
                cells->cell[internal.particles[i]] == cell && cells->role[internal.particles[i]] == MBS_ROLE_INTERNAL;
        }
        if (2 * count > internal.count) {
            return measure_widest_gap(cells, cell, frame) < MAX_CLOSED_GAP;
        }
    }
    return false;
}

static mbs_status measure_repair(const assay_context *context, mbs_soup *soup, mbs_history *history,
                                 mbs_assay_result *result, mbs_error *error) {
    const mbs_setup *setup = &context->experiment->setup;
    MBS_TRY(mbs_soup_run(soup, MBS_STAGE_CONFIG(setup, behaviour)->repair_frames, mbs_history_append, history, error));
    [[gnu::cleanup(mbs_cells_free)]] mbs_cells cells = {};
    MBS_TRY(mbs_cells_find_in_history(history, mbs_history_get_count(history), &setup->blanket, &cells, error));
    uint32_t count = 0;
    for (uint32_t cell = 0; cell < context->cells->cell_count; cell++) {
        count += mbs_cells_is_selected(&setup->blanket, cell) &&
                 is_repaired(mbs_cells_get_members(context->cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL), &cells,
                             mbs_history_get_last_frame(history));
    }
    result->repaired_fraction = (double)count / context->behaviour->cell_count;
    return MBS_OK;
}

static mbs_status create_assay_soup(const assay_context *context, size_t assay, mbs_soup **soup, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_blanket_config *config = &experiment->setup.blanket;
    [[gnu::cleanup(mbs_soup_state_free)]] mbs_soup_state state = {};
    MBS_TRY(mbs_soup_state_clone(&experiment->state, &state, error));
    if (assay <= MBS_ASSAY_SHAM || assay == MBS_ASSAY_CUT_WITH_LESION) {
        context->behaviour->assays[assay].closed_count = mbs_cells_close_role(
            context->cells, config, assay <= MBS_ASSAY_SHAM ? (mbs_role)assay : MBS_ROLE_ACTIVE, &state);
    }
    mbs_random random = mbs_random_create_stream(state.seed, "cut direction", 0);
    for (uint32_t cell = 0; cell < context->cells->cell_count && assay >= MBS_ASSAY_CUT; cell++) {
        const double angle = 2 * M_PI * mbs_random_next_uniform(&random);
        if (mbs_cells_is_selected(config, cell)) {
            mbs_cell_cut(context->cells, cell, mbs_history_get_last_frame(experiment->history),
                         (double[]){mbs_cos(angle), mbs_sin(angle)}, &state);
        }
    }
    return mbs_soup_restore(&experiment->setup.soup, &state, soup, error);
}

static mbs_status run_assay(void *data, mbs_batch_task *task, mbs_error *error) {
    const assay_context *context = data;
    const mbs_setup *setup = &context->experiment->setup;
    const mbs_behaviour_config *config = MBS_STAGE_CONFIG(setup, behaviour);
    const bool is_cut = task->index >= MBS_ASSAY_CUT;
    mbs_assay_result *result = &context->behaviour->assays[task->index];
    result->chemotaxis_index = result->repaired_fraction = NAN;
    if ((is_cut ? config->repair_frames : config->lesion_frames) == 0) {
        return MBS_OK;
    }
    mbs_history *history = nullptr;
    mbs_soup *soup = nullptr;
    MBS_TRY(mbs_history_create((size_t)setup->blanket.window, &history, error));
    mbs_status status = create_assay_soup(context, task->index, &soup, error);
    if (status == MBS_OK) {
        status = is_cut ? measure_repair(context, soup, history, result, error)
                        : measure_chemotaxis(context, soup, result, error);
    }
    mbs_soup_destroy(soup);
    mbs_history_destroy(history);
    return status;
}

mbs_status mbs_behaviour_run_assays(const mbs_experiment *experiment, const mbs_cells *cells,
                                    const mbs_progress *progress, mbs_behaviour *behaviour, mbs_error *error) {
    assay_context context = {experiment, cells, behaviour};
    return mbs_batch_run(&(mbs_batch){.task_count = MBS_ASSAY_COUNT,
                                      .run_task = run_assay,
                                      .context = &context,
                                      .progress = progress,
                                      .label = "lesioning and cutting"},
                         error);
}
