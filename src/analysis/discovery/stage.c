// The descriptor of the stage `discovery`. docs/discovery.md lists the JSON fields.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/common/agreement.h"
#include "analysis/discovery/discovery.h"

static_assert(sizeof(mbs_discovery_config) <= sizeof(mbs_stage_config));

#define FIELD(kind, field) MBS_PARAM_FIELD(kind, mbs_discovery_config, field)

const mbs_param mbs_discovery_params[] = {
    {"discovery.alpha", FIELD(REAL, alpha), 0.05, 1e-4, 0.5,
     "Family-wise error rate of the edges, and significance level of the tests"},
    {"discovery.model", FIELD(CHOICE, model), MBS_DISCOVERY_MODEL_AUTO, 0, 0,
     "Whether the data sample a continuous-time system or iterate a map; auto takes the sparser graph",
     mbs_discovery_model_names},
    {"discovery.nulls", FIELD(INT, nulls), 199, 19, 99999, "Number of rewired graphs in the null distribution"},
    {"discovery.resamples", FIELD(INT, resamples), 100, 0, 10000, "Number of resamples for the stability of roles"},
    {"discovery.frames", FIELD(INT, frames), 2048, 2, 1e6, "Number of a soup's most recent frames that are analysed"},
    {"discovery.observe", FIELD(CHOICE, observables), MBS_OBSERVABLES_AUTO, 0, 0,
     "What is observed of each particle; auto is its states if it has any, or else its motion", mbs_observables_names},
    {},
};

static const struct {
    const char *name, *description;
} outcomes[] = {
    {"found", "The data contain a Markov blanket."},
    {"given", "The internal set was given, and this is its Markov blanket."},
    {"not_significant", "No blanket: the best partition is no better than those of randomly rewired graphs."},
    {"no_separator", "No blanket: no set of variables separates the influence graph."},
    {"no_edges", "No blanket: no variable significantly influences another."},
    {"too_short", "No result: the data are too short."},
    {"too_slowly_sampled", "No result: the data are too slowly sampled."},
    {"not_stationary", "No result: the data are not stationary."},
    {"collinear", "No result: a variable is a linear combination of others."},
};

const char *mbs_discovery_outcome_get_description(mbs_discovery_outcome outcome) {
    return outcomes[outcome].description;
}

static const mbs_discovery *get_result(const mbs_experiment *experiment) {
    return experiment->stage[MBS_STAGE_DISCOVERY].result;
}

static json_t *serialize_pairs(const mbs_edge_estimate *edges, size_t count, const json_t *ids) {
    json_t *pairs = json_array();
    for (size_t e = 0; e < count; e++) {
        json_array_append_new(pairs, mbs_members_to_json(ids, (const uint32_t[]){edges[e].source, edges[e].target}, 2));
    }
    return pairs;
}

static json_t *serialize_column(const mbs_edge_estimate *edges, size_t count, size_t offset) {
    json_t *column = json_array();
    for (size_t e = 0; e < count; e++) {
        json_array_append_new(
            column, mbs_json_encode_number(*(const double *)(const void *)((const char *)&edges[e] + offset)));
    }
    return column;
}

#define COLUMN(edges, count, field) serialize_column((edges), (count), offsetof(mbs_edge_estimate, field))

static json_t *serialize_graph(const mbs_discovery *discovery, json_t *ids) {
    const mbs_edge_estimate *edges = discovery->edges;
    const size_t count = discovery->blanket.graph.edge_count;
    return json_pack("{s:O, s:o, s:o, s:o, s:o, s:o, s:o}", "nodes", ids, "edges", serialize_pairs(edges, count, ids),
                     "strength", COLUMN(edges, count, drift), "standard_error", COLUMN(edges, count, standard_error),
                     "z", COLUMN(edges, count, z), "p", COLUMN(edges, count, p), "stability",
                     COLUMN(edges, count, stability));
}

static json_t *serialize_test(const mbs_partition_test *test, const json_t *ids) {
    return json_pack("{s:o, s:I, s:o, s:o}", "p", mbs_json_encode_number(test->pair_count > 0 ? test->p : NAN), "pairs",
                     (json_int_t)test->pair_count, "leaks", serialize_pairs(test->leaks, test->leak_count, ids),
                     "leak_p", COLUMN(test->leaks, test->leak_count, p));
}

static json_t *serialize_hypothesis(const mbs_discovery *discovery, const json_t *ids) {
    const mbs_partition_test *test = mbs_discovery_get_main_test(discovery);
    json_t *object = serialize_test(test, ids);
    json_object_set_new(object, "test",
                        json_string(test->pair_count == 0              ? "none"
                                    : test == &discovery->dynamic_test ? "dynamic"
                                                                       : "equal_time"));
    json_object_set_new(object, "equal_time", serialize_test(&discovery->equal_time_test, ids));
    return object;
}

// The format of the stage `blanket`. If there is no blanket, the outcome says why.
static json_t *serialize_blanket(const mbs_experiment *experiment) {
    const mbs_discovery *discovery = get_result(experiment);
    json_t *object =
        mbs_blanket_stage.to_json(&(mbs_experiment){.names = experiment->names, .blanket = discovery->blanket});
    if (discovery->outcome > MBS_DISCOVERY_GIVEN) {
        json_object_set_new(object, "outcome", json_string(outcomes[discovery->outcome].name));
        json_object_set_new(object, "summary", json_string(outcomes[discovery->outcome].description));
    }
    return object;
}

static json_t *serialize_candidate(const mbs_partition *candidate, const json_t *ids) {
    if (candidate->count[MBS_ROLE_INTERNAL] == 0) {
        return json_null();
    }
    json_t *object = json_object();
    for (mbs_role role = 0; role <= MBS_ROLE_EXTERNAL; role++) {
        json_object_set_new(object, mbs_role_name(role),
                            mbs_members_to_json(ids, candidate->members[role], candidate->count[role]));
    }
    return object;
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    static const char *const causes[] = {nullptr, "unit_root", "mean", "variance", "coupling"};
    const mbs_discovery *discovery = get_result(experiment);
    const bool has_candidate = discovery->candidate.count[MBS_ROLE_INTERNAL] > 0;
    json_auto_t *ids = mbs_ids_to_json(experiment->names, discovery->variable_count);
    json_t *object = json_pack(
        "{s:s, s:s, s:s, s:o, s:o, s:I, s:I, s:I, s:I, s:f, s:s?, s:s?, s:O?, s:b, s:b, s:o, s:o}", "method", "graph",
        "outcome", outcomes[discovery->outcome].name, "summary", outcomes[discovery->outcome].description, "p",
        mbs_json_encode_number(discovery->p), "score", mbs_json_encode_number(discovery->score), "nulls",
        (json_int_t)discovery->null_count, "seed", (json_int_t)experiment->seed, "samples",
        (json_int_t)discovery->sample_count, "recordings", (json_int_t)discovery->recording_count, "interval",
        discovery->interval, "model",
        mbs_discovery_has_graph(discovery) ? mbs_discovery_model_names[discovery->model] : nullptr, "nonstationarity",
        causes[discovery->nonstationarity], "offending_variable", json_array_get(ids, discovery->offending_variable),
        "centred_separately", discovery->centred_separately, "residuals_autocorrelated",
        discovery->residuals_autocorrelated, "candidate", serialize_candidate(&discovery->candidate, ids), "stability",
        has_candidate ? mbs_json_encode_numbers(discovery->stability, discovery->variable_count) : json_null());
    json_object_set_new(object, "spikes_removed", json_integer((json_int_t)discovery->spike_count));
    if (mbs_get_primary_discovery(experiment) == nullptr) {
        json_object_set_new(object, "blanket", serialize_blanket(experiment));
        mbs_json_set_number(object, "contact_agreement",
                            mbs_compute_role_agreement(discovery->blanket.partition.role,
                                                       experiment->blanket.partition.role, discovery->variable_count));
    }
    return object;
}

static void add_fields(const mbs_experiment *experiment, json_t *result) {
    const mbs_discovery *discovery = get_result(experiment);
    json_auto_t *ids = mbs_ids_to_json(experiment->names, discovery->variable_count);
    if (mbs_get_primary_discovery(experiment) != nullptr) {
        json_object_set_new(result, "blanket", serialize_blanket(experiment));
    }
    json_object_set_new(result, "graph", serialize_graph(discovery, ids));
    if (discovery->has_hypothesis) {
        json_object_set_new(result, "independence", serialize_hypothesis(discovery, ids));
    }
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_discovery *discovery = get_result(experiment);
    const size_t count = discovery->variable_count, size = count * discovery->state_count;
    arrays[0] = (mbs_array){"roles", MBS_UINT8, discovery->blanket.partition.role, 1, {count}};
    if (!mbs_discovery_has_graph(discovery)) {
        return 1;
    }
    arrays[1] = (mbs_array){"stability", MBS_FLOAT64, discovery->stability, 1, {count}};
    arrays[2] = (mbs_array){"standardised_drift", MBS_FLOAT64, discovery->drift, 2, {size, size}};
    arrays[3] = (mbs_array){"scales", MBS_FLOAT64, discovery->scales, 1, {size}};
    arrays[4] = (mbs_array){"null_scores", MBS_FLOAT64, discovery->null_scores, 1, {discovery->null_count}};
    return 5;
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, discovery)->frames;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    mbs_experiment *experiment = context->experiment;
    const mbs_setup *setup = &experiment->setup;
    const mbs_discovery_config *config = MBS_STAGE_CONFIG(setup, discovery);
    mbs_discovery *discovery = result;
    MBS_AUTO_ARENA arena = {};
    mbs_observations observations;
    MBS_TRY(mbs_experiment_read_observations(experiment, count_frames(setup), config->observables, &arena,
                                             &observations, error));
    MBS_TRY(mbs_discovery_run(&observations, config, &setup->blanket, experiment->seed, context->progress, discovery,
                              error));
    if (experiment->stage[MBS_STAGE_BLANKET].ran) {
        return MBS_OK;
    }
    return mbs_discovery_copy_blanket(discovery, &experiment->blanket, error);
}

static void free_result(void *result) {
    mbs_discovery_free(result);
}

const mbs_stage_descriptor mbs_discovery_stage = {
    .name = "discovery",
    .json_key = "discovery",
    .flags = MBS_STAGE_EXPLICIT,
    .result_size = sizeof(mbs_discovery),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .add_fields = add_fields,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
