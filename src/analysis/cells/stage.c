// The descriptor of the stage `cells`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/cells/cells.h"

#include <glib.h>
#include <math.h>

static_assert(sizeof(mbs_cells_config) <= sizeof(mbs_stage_config));

const mbs_param mbs_cells_params[] = {
    {"cells.frames", MBS_PARAM_FIELD(INT, mbs_cells_config, frames), 2048, 1, 1e7,
     "Number of most recent frames in which cells are detected and tracked"},
    {"cells.min_count", MBS_PARAM_FIELD(INT, mbs_cells_config, min_count), 5, 1, 1e7,
     "Number of cells with all roles at which a population counts as formed"},
    {},
};

static uint32_t count_complete_cells(const mbs_cells *cells) {
    uint32_t count = 0;
    for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
        count += mbs_cells_get_members(cells, cell, MBS_ROLE_ACTIVE, MBS_ROLE_ACTIVE).count > 0 &&
                 mbs_cells_get_members(cells, cell, MBS_ROLE_SENSORY, MBS_ROLE_SENSORY).count > 0;
    }
    return count;
}

// The window starts no earlier than the history, so ages are known only if that starts at frame 0.
static void measure_lifetimes(mbs_cell_statistics *result, bool starts_at_zero) {
    const mbs_lineage *lineage = &result->series.lineage;
    const int64_t last_frame = (int64_t)result->frame[result->series.sample_count - 1];
    for (size_t id = 0; id < lineage->tracks.count; id++) {
        const mbs_cell_track *track = mbs_lineage_get_track(lineage, id);
        const int64_t required_frame = (MBS_LIFETIME_RATIO + 1) * track->first_frame;
        result->early_count += starts_at_zero && required_frame <= last_frame;
        result->long_lived_count += starts_at_zero && required_frame <= track->last_frame;
        result->fusion_count += track->fate == MBS_FATE_FUSED;
        result->division_count += track->parent != MBS_INVALID_INDEX;
    }
}

// Uses the frames after each window, which played no part in assigning its roles.
static double measure_exposure(const mbs_cell_series *series, const mbs_history *history) {
    double exposed_count = 0, internal_count = 0;
    for (size_t s = series->sample_count / 2; s + 1 < series->sample_count; s++) {
        const mbs_cells *cells = &series->samples[s].cells;
        for (size_t index = series->samples[s].index + 1; index <= series->samples[s + 1].index; index++) {
            const mbs_frame *frame = mbs_history_get_frame(history, index);
            uint32_t last_exposed = MBS_INVALID_INDEX;
            for (const mbs_edge *edge = frame->edges; edge < frame->edges + frame->edge_count; edge++) {
                if (cells->role[edge->target] == MBS_ROLE_INTERNAL && edge->target != last_exposed &&
                    cells->cell[edge->source] != cells->cell[edge->target]) {
                    last_exposed = edge->target;
                    exposed_count++;
                }
            }
            for (uint32_t cell = 0; cell < cells->cell_count; cell++) {
                internal_count += mbs_cells_get_members(cells, cell, MBS_ROLE_INTERNAL, MBS_ROLE_INTERNAL).count;
            }
        }
    }
    return exposed_count / internal_count;
}

static void measure_turnover(mbs_cell_statistics *result) {
    const mbs_cell_series *series = &result->series;
    const mbs_cell_sample *middle = &series->samples[series->sample_count / 2];
    const mbs_cell_sample *last = &series->samples[series->sample_count - 1];
    double counts[MBS_ROLE_COUNT] = {}, lost_counts[MBS_ROLE_COUNT] = {};
    for (uint32_t i = 0; i < middle->cells.particle_count; i++) {
        if (middle->cells.role[i] == MBS_ROLE_EXTERNAL) {
            continue;
        }
        const uint32_t id = middle->ids[middle->cells.cell[i]];
        if (mbs_lineage_get_track(&series->lineage, id)->fate == MBS_FATE_ALIVE) {
            counts[middle->cells.role[i]]++;
            lost_counts[middle->cells.role[i]] +=
                last->cells.role[i] == MBS_ROLE_EXTERNAL || last->ids[last->cells.cell[i]] != id;
        }
    }
    for (size_t role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        result->turnover[role] = lost_counts[role] / counts[role];
    }
}

// Compares the detected roles with the model's observable `layer`, if it has one. `layer` is scratch.
static void measure_agreement(const mbs_experiment *experiment, float *layer, mbs_cell_statistics *result) {
    const mbs_cell_series *series = &result->series;
    double agreeing_count = 0, member_count = 0, layered_count = 0;
    for (size_t s = series->sample_count / 2; s < series->sample_count && experiment->state.particle_count > 0; s++) {
        const mbs_frame *frame = mbs_history_get_frame(experiment->history, series->samples[s].index);
        if (mbs_soup_compute_observable(&experiment->setup.soup, &experiment->state, "layer", &frame, 1, layer,
                                        nullptr) != MBS_OK) {
            break;
        }
        for (uint32_t i = 0; i < frame->particle_count; i++) {
            const uint8_t role = series->samples[s].cells.role[i];
            member_count += role != MBS_ROLE_EXTERNAL;
            agreeing_count += role != MBS_ROLE_EXTERNAL && (float)role == layer[i];
            layered_count += layer[i] < (float)MBS_ROLE_EXTERNAL;
        }
    }
    result->role_agreement = agreeing_count / member_count;
    result->layer_recall = agreeing_count / layered_count;
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, cells)->frames;
}

static mbs_status run_stage(const mbs_stage_context *context, void *output, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    mbs_cell_statistics *result = output;
    mbs_cell_series *series = &result->series;
    MBS_TRY(mbs_cell_series_find(experiment->history, &setup->blanket, count_frames(setup), 1, series, error));
    result->frame = MBS_NEW(&series->arena, double, series->sample_count);
    result->count = MBS_NEW(&series->arena, double, series->sample_count);
    float *layer = MBS_NEW(&series->arena, float, experiment->state.particle_count);
    if (series->arena.failed) {
        return MBS_OUT_OF_MEMORY(error);
    }
    result->formation_frame = NAN;
    for (size_t s = series->sample_count; s-- > 0;) {
        result->frame[s] = (double)mbs_history_get_frame(experiment->history, series->samples[s].index)->index;
        result->count[s] = count_complete_cells(&series->samples[s].cells);
        if (result->count[s] >= MBS_STAGE_CONFIG(setup, cells)->min_count) {
            result->formation_frame = result->frame[s];
        }
    }
    measure_lifetimes(result, result->frame[0] < (double)setup->blanket.window + (double)series->stride);
    measure_turnover(result);
    measure_agreement(experiment, layer, result);
    result->exposure = measure_exposure(series, experiment->history);
    return MBS_OK;
}

static json_t *serialize_id(uint32_t id) {
    return id != MBS_INVALID_INDEX ? json_integer(id) : json_null();
}

static json_t *serialize_lives(const mbs_lineage *lineage) {
    static const char *const fates[] = {"alive", "fused", "dissolved"};
    json_t *list = json_array();
    for (size_t id = 0; id < lineage->tracks.count; id++) {
        const mbs_cell_track *track = mbs_lineage_get_track(lineage, id);
        json_array_append_new(list,
                              json_pack("{s:I, s:I, s:I, s:s, s:o, s:o}", "id", (json_int_t)id, "first_frame",
                                        (json_int_t)track->first_frame, "last_frame", (json_int_t)track->last_frame,
                                        "fate", fates[track->fate], "parent", serialize_id(track->parent), "fused_into",
                                        serialize_id(track->successor)));
    }
    return list;
}

static json_t *serialize_members(const mbs_cell_sample *sample, const char *const *names) {
    json_auto_t *ids = mbs_ids_to_json(names, sample->cells.particle_count);
    json_t *list = json_array();
    for (uint32_t cell = 0; cell < sample->cells.cell_count; cell++) {
        json_t *object = json_pack("{s:o}", "id", serialize_id(sample->ids[cell]));
        for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
            const mbs_member_range members = mbs_cells_get_members(&sample->cells, cell, role, role);
            json_object_set_new(object, mbs_role_name(role),
                                mbs_members_to_json(ids, members.particles, members.count));
        }
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_cell_statistics *result = experiment->stage[MBS_STAGE_CELLS].result;
    const size_t last = result->series.sample_count - 1;
    json_t *object =
        json_pack("{s:i, s:b, s:i, s:i, s:i, s:i}", "count", (int)result->count[last], "formed",
                  result->count[last] >= MBS_STAGE_CONFIG(&experiment->setup, cells)->min_count, "early_count",
                  (int)result->early_count, "long_lived_count", (int)result->long_lived_count, "fusions",
                  (int)result->fusion_count, "divisions", (int)result->division_count);
    mbs_json_set_number(object, "formation_frame", result->formation_frame);
    mbs_json_set_number(object, "long_lived", (double)result->long_lived_count / result->early_count);
    mbs_json_set_number(object, "role_agreement", result->role_agreement);
    mbs_json_set_number(object, "layer_recall", result->layer_recall);
    mbs_json_set_number(object, "exposure", result->exposure);
    json_t *turnover = json_object();
    for (mbs_role role = 0; role < MBS_ROLE_EXTERNAL; role++) {
        mbs_json_set_number(turnover, mbs_role_name(role), result->turnover[role]);
    }
    json_object_set_new(object, "turnover", turnover);
    json_object_set_new(object, "members", serialize_members(&result->series.samples[last], experiment->names));
    json_object_set_new(object, "lives", serialize_lives(&result->series.lineage));
    return object;
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_cell_statistics *result = experiment->stage[MBS_STAGE_CELLS].result;
    arrays[0] = (mbs_array){"frame", MBS_FLOAT64, result->frame, 1, {result->series.sample_count}};
    arrays[1] = (mbs_array){"count", MBS_FLOAT64, result->count, 1, {result->series.sample_count}};
    return 2;
}

static void free_result(void *result) {
    mbs_cell_series_free(&((mbs_cell_statistics *)result)->series);
}

const mbs_stage_descriptor mbs_cells_stage = {
    .name = "cells",
    .json_key = "cells",
    .flags = MBS_STAGE_EXPLICIT,
    .result_size = sizeof(mbs_cell_statistics),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
