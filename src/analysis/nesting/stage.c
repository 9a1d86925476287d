// The descriptor of the stage `nesting`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/discovery/discovery.h"
#include "analysis/nesting/nesting.h"

static_assert(sizeof(mbs_nesting_config) <= sizeof(mbs_stage_config));

static json_t *serialize_level(const mbs_nesting_level *level, uint32_t particles, const json_t *particle_ids,
                               const json_t *unit_ids) {
    const mbs_creatures *creatures = &level->creatures;
    json_t *list = json_array();
    for (uint32_t i = 0; i < creatures->creature_count; i++) {
        json_array_append_new(list,
                              json_pack("{s:[], s:[], s:[], s:[]}", "internal", "active", "sensory", "particles"));
    }
    json_t *unassigned = json_array();
    for (uint32_t unit = 0; unit < creatures->particle_count; unit++) {
        const json_t *creature = json_array_get(list, creatures->group[unit]);
        json_array_append(creature != nullptr ? json_object_get(creature, mbs_role_name(creatures->role[unit]))
                                              : unassigned,
                          json_array_get(unit_ids, unit));
    }
    for (uint32_t i = 0; i < particles; i++) {
        const json_t *creature = json_array_get(list, creatures->group[level->unit[i]]);
        if (creature != nullptr) {
            json_array_append(json_object_get(creature, "particles"), json_array_get(particle_ids, i));
        }
    }
    return json_pack("{s:I, s:I, s:I, s:o, s:o, s:o}", "units", (json_int_t)creatures->particle_count, "edges",
                     (json_int_t)level->edge_count, "states", (json_int_t)level->state_count, "rate",
                     mbs_json_encode_number(level->rate), "creatures", list, "loose", unassigned);
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    static const char *const termination_names[] = {"complete", "level_limit", "too_large"};
    const mbs_nesting *nesting = experiment->stage[MBS_STAGE_NESTING].result;
    json_auto_t *ids = mbs_ids_to_json(experiment->names, nesting->particle_count);
    json_auto_t *unit_ids = mbs_ids_to_json(nullptr, nesting->levels[0].creatures.group_count);
    json_t *levels = json_array();
    for (uint32_t i = 0; i < nesting->level_count; i++) {
        json_array_append_new(
            levels, serialize_level(&nesting->levels[i], nesting->particle_count, ids, i == 0 ? ids : unit_ids));
    }
    return json_pack("{s:s, s:o}", "end", termination_names[nesting->termination], "levels", levels);
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_nesting *result = experiment->stage[MBS_STAGE_NESTING].result;
    const size_t levels = result->level_count, particles = result->particle_count;
    arrays[0] = (mbs_array){"unit", MBS_UINT32, result->particle_unit, 2, {levels, particles}};
    arrays[1] = (mbs_array){"group", MBS_UINT32, result->particle_group, 2, {levels, particles}};
    arrays[2] = (mbs_array){"role", MBS_UINT8, result->particle_role, 2, {levels, particles}};
    return 3;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    [[gnu::cleanup(mbs_jacobian_free)]] mbs_jacobian jacobian = {};
    mbs_blanket_config blanket = setup->blanket;
    const mbs_discovery *discovery = mbs_get_primary_discovery(experiment);
    if (discovery != nullptr) {
        MBS_TRY(mbs_jacobian_gather_blocks(&experiment->blanket.graph, discovery->drift, discovery->state_count,
                                           &jacobian, error));
        const uint32_t internal_count = discovery->blanket.partition.count[MBS_ROLE_INTERNAL];
        blanket.internal = internal_count > 0 ? (int32_t)internal_count : blanket.internal;
    } else if (experiment->state.particle_count > 0) {
        MBS_TRY(mbs_jacobian_average_soup(&setup->soup, experiment->state.rate, experiment->history,
                                          &experiment->blanket, &jacobian, error));
    }
    return mbs_nesting_find(&experiment->blanket.graph, &jacobian, &blanket, MBS_STAGE_CONFIG(setup, nesting),
                            context->progress, result, error);
}

static void free_result(void *result) {
    mbs_nesting_free(result);
}

const mbs_stage_descriptor mbs_nesting_stage = {
    .name = "nesting",
    .json_key = "nesting",
    .flags = MBS_STAGE_NEEDS_EDGES,
    .result_size = sizeof(mbs_nesting),
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
