// The descriptor of the stage `independence`.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/common/parts_json.h"
#include "analysis/independence/independence.h"

static_assert(sizeof(mbs_independence_config) <= sizeof(mbs_stage_config));

static json_t *serialize_separation(const mbs_separation *separation, const json_t *ids) {
    json_t *influences = json_object();
    for (mbs_role source = 0; source <= MBS_ROLE_EXTERNAL; source++) {
        json_t *row = json_object();
        for (mbs_role target = 0; target <= MBS_ROLE_EXTERNAL; target++) {
            json_object_set_new(row, mbs_role_name(target),
                                json_integer((json_int_t)separation->influence_counts[source][target]));
        }
        json_object_set_new(influences, mbs_role_name(source), row);
    }
    json_t *examples = json_array();
    for (uint32_t i = 0; i < separation->example_count; i++) {
        const mbs_edge edge = separation->examples[i];
        json_array_append_new(examples, mbs_members_to_json(ids, (const uint32_t[]){edge.source, edge.target}, 2));
    }
    return json_pack("{s:I, s:I, s:o, s:o}", "direct", (json_int_t)separation->direct_count, "pattern",
                     (json_int_t)separation->pattern_count, "examples", examples, "influences", influences);
}

static json_t *serialize_dependence(const mbs_dependence *dependence) {
    return json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "outcome", mbs_dependence_outcome_get_name(dependence->outcome),
        "information", mbs_json_encode_number(dependence->information), "statistic",
        mbs_json_encode_number(dependence->statistic), "threshold", mbs_json_encode_number(dependence->threshold), "p",
        mbs_json_encode_number(dependence->p), "modes", mbs_serialize_part_sizes(dependence->modes), "variance_kept",
        mbs_serialize_part_fractions(dependence->variance_fraction));
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_independence *result = experiment->stage[MBS_STAGE_INDEPENDENCE].result;
    json_auto_t *ids = mbs_ids_to_json(experiment->names, experiment->blanket.partition.particle_count);
    return json_pack("{s:I, s:s, s:o, s:o, s:o, s:o, s:o}", "frames", (json_int_t)result->frame_count, "states",
                     mbs_states_names[result->states], "particles", mbs_serialize_part_sizes(result->particles),
                     "own_graph", serialize_separation(&result->window_separation, ids), "overall_graph",
                     serialize_separation(&result->overall_separation, ids), "outright",
                     serialize_dependence(&result->marginal), "given_blanket",
                     serialize_dependence(&result->given_blanket));
}

// Empty if the test was not run.
static mbs_array view_null_distribution(const char *name, const mbs_dependence *dependence) {
    const size_t count = dependence->outcome == MBS_DEPENDENCE_TESTED ? MBS_DEPENDENCE_NULL_COUNT : 0;
    return (mbs_array){name, MBS_FLOAT32, dependence->null, 1, {count}};
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_independence *result = experiment->stage[MBS_STAGE_INDEPENDENCE].result;
    arrays[0] = view_null_distribution("outright_null", &result->marginal);
    arrays[1] = view_null_distribution("given_blanket_null", &result->given_blanket);
    return 2;
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, independence)->frames;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    return mbs_independence_run(experiment->history, &experiment->blanket,
                                MBS_STAGE_CONFIG(&experiment->setup, independence), result, error);
}

const mbs_stage_descriptor mbs_independence_stage = {
    .name = "independence",
    .json_key = "independence",
    .flags = MBS_STAGE_NEEDS_BLANKET,
    .result_size = sizeof(mbs_independence),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .list_arrays = list_arrays,
};
