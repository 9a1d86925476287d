// The descriptor of the stage `blanket`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "graph/graph_internal.h"

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)setup->blanket.window;
}

static mbs_status run_stage(const mbs_stage_context *context, void *, mbs_error *error) {
    mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    mbs_blanket *blanket = &experiment->blanket;
    if (blanket->graph.particle_count > 0) {
        MBS_TRY(mbs_partition_find(&blanket->graph, &setup->blanket, &blanket->partition, error));
    } else {
        MBS_TRY(mbs_blanket_find(experiment->history, &setup->blanket, blanket, error));
    }
    const uint32_t particle_count = blanket->graph.particle_count;
    return particle_count > 0 ? mbs_check_internal_set(&setup->blanket, particle_count, error) : MBS_OK;
}

// docs/blanket.md lists the fields.
static json_t *to_json(const mbs_experiment *experiment) {
    const mbs_blanket *blanket = &experiment->blanket;
    const mbs_partition *partition = &blanket->partition;
    json_t *object = json_pack("{s:s, s:s, s:I, s:I, s:I, s:f, s:b, s:b}", "outcome",
                               mbs_blanket_outcome_get_name(partition->outcome), "summary",
                               mbs_blanket_outcome_get_description(partition->outcome), "particles",
                               (json_int_t)partition->particle_count, "edges", (json_int_t)blanket->graph.edge_count,
                               "frames", (json_int_t)blanket->frame_count, "eigenvalue", partition->eigenvalue, "tied",
                               partition->tied, "unsettled", partition->unconverged);
    json_auto_t *ids = mbs_ids_to_json(experiment->names, partition->particle_count);
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        json_object_set_new(object, mbs_role_name((mbs_role)role),
                            mbs_members_to_json(ids, partition->members[role], partition->count[role]));
    }
    if (experiment->state.particle_count > 0) {
        uint32_t closed_count[MBS_ROLE_COUNT];
        mbs_count_flagged_by_role(blanket, MBS_PARTICLE_CLOSED, closed_count);
        json_t *closed = json_object();
        for (int role = 0; role < MBS_ROLE_COUNT; role++) {
            json_object_set_new(closed, mbs_role_name((mbs_role)role), json_integer(closed_count[role]));
        }
        json_object_set_new(object, "closed", closed);
    }
    return object;
}

// The graph is in compressed sparse row form, with a row for each target.
static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_partition *partition = &experiment->blanket.partition;
    const mbs_graph *graph = &experiment->blanket.graph;
    constexpr mbs_element_type offset_type = sizeof *graph->row_offsets == 8 ? MBS_INT64 : MBS_UINT32;
    size_t count = 0;
    arrays[count++] = (mbs_array){"roles", MBS_UINT8, partition->role, 1, {partition->particle_count}};
    arrays[count++] = (mbs_array){"scores", MBS_FLOAT64, partition->score, 1, {partition->particle_count}};
    arrays[count++] =
        (mbs_array){"edge_offsets", offset_type, graph->row_offsets, 1, {(size_t)graph->particle_count + 1}};
    arrays[count++] = (mbs_array){"edge_sources", MBS_UINT32, graph->source, 1, {graph->edge_count}};
    if (graph->weight != nullptr) {
        arrays[count++] = (mbs_array){"edge_weights", MBS_FLOAT64, graph->weight, 1, {graph->edge_count}};
    }
    return count;
}

// Version 2 counts the light as an external influence.
static uint32_t get_version(const mbs_setup *setup) {
    return setup->soup.light != 0 ? 2 : 1;
}

const mbs_stage_descriptor mbs_blanket_stage = {
    .name = "blanket",
    .json_key = "blanket",
    .flags = MBS_STAGE_DEFAULT,
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = to_json,
    .list_arrays = list_arrays,
    .get_version = get_version,
};
