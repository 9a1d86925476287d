// The descriptor of the stage `dmbd`. docs/discovery.md lists the JSON fields.
#include "analysis/stage.h"

#include "analysis/blanket/json.h"
#include "analysis/common/agreement.h"
#include "analysis/dmbd/dmbd.h"

#include <glib.h>

static_assert(sizeof(mbs_dmbd_config) <= sizeof(mbs_stage_config));

#define FIELD(kind, field) MBS_PARAM_FIELD(kind, mbs_dmbd_config, field)

const mbs_param mbs_dmbd_params[] = {
    {"dmbd.latents", FIELD(INT, latents), 2, 1, MBS_DMBD_MAX_LATENTS, "Number of latent dimensions in each block"},
    {"dmbd.roles", FIELD(INT, roles), 1, 1, MBS_DMBD_MAX_BLOCK_ROLES, "Number of roles that observe each block"},
    {"dmbd.starts", FIELD(INT, starts), 12, 1, 100, "Number of random starts"},
    {"dmbd.iterations", FIELD(INT, iterations), 40, 1, 1000, "Maximum number of iterations for each choice of blanket"},
    {"dmbd.nulls", FIELD(INT, nulls), 19, 19, 999, "Number of time-shifted copies in the null distribution"},
    {"dmbd.frames", FIELD(INT, frames), 512, 2, 1e6, "Number of a soup's most recent frames that are analysed"},
    {"dmbd.observe", FIELD(CHOICE, observables), MBS_OBSERVABLES_AUTO, 0, 0,
     "What is observed of each particle; auto is its states if it has any, or else its motion", mbs_observables_names},
    {},
};

static const struct {
    const char *name, *description;
} outcomes[] = {
    {"found", "The data fit a Markov blanket with changing members."},
    {"direct_coupling", "No blanket: the data fit better with direct coupling between the two sides."},
    {"empty_role", "No blanket: one of the three roles is almost empty."},
    {"not_significant", "No blanket: the model fits about as well when the elements are shifted in time."},
    {"too_short", "No result: the data are too short."},
};

const char *mbs_dmbd_outcome_get_description(mbs_dmbd_outcome outcome) {
    return outcomes[outcome].description;
}

// One string per frame, with the initial letter of each element's role.
static json_t *serialize_roles(const mbs_dmbd *dmbd) {
    json_t *frames = json_array();
    char *letters = g_malloc(dmbd->element_count);
    for (size_t frame = 0; frame < dmbd->frame_count; frame++) {
        for (size_t i = 0; i < dmbd->element_count; i++) {
            letters[i] = mbs_dmbd_block_names[dmbd->blocks[frame * dmbd->element_count + i]][0];
        }
        json_array_append_new(frames, json_stringn(letters, dmbd->element_count));
    }
    g_free(letters);
    return frames;
}

static double compare_with_contacts(const mbs_dmbd *dmbd, const mbs_partition *partition) {
    uint8_t *roles = g_malloc(dmbd->element_count);
    for (size_t i = 0; i < dmbd->element_count; i++) {
        roles[i] = (uint8_t)mbs_dmbd_get_role(dmbd->modal_blocks[i]);
    }
    const double agreement = mbs_compute_role_agreement(roles, partition->role, dmbd->element_count);
    g_free(roles);
    return agreement;
}

static json_t *serialize_outcome(const mbs_dmbd *dmbd) {
    return json_pack("{s:s, s:s, s:s, s:o}", "method", "dynamic", "outcome", outcomes[dmbd->outcome].name, "summary",
                     outcomes[dmbd->outcome].description, "p", mbs_json_encode_number(dmbd->p));
}

static json_t *serialize_result(const mbs_experiment *experiment) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    json_t *object = serialize_outcome(dmbd);
    if (dmbd->outcome == MBS_DMBD_TOO_SHORT) {
        return object;
    }
    json_object_update_new(object,
                           json_pack("{s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "seed",
                                     (json_int_t)experiment->seed, "frames", (json_int_t)dmbd->frame_count, "gain",
                                     mbs_json_encode_number(dmbd->gain), "bound", mbs_json_encode_number(dmbd->bound),
                                     "unmasked_bound", mbs_json_encode_number(dmbd->unmasked_bound), "candidate_bounds",
                                     mbs_json_encode_numbers(dmbd->candidate_bounds, MBS_DMBD_BLOCK_COUNT), "bounds",
                                     mbs_json_encode_numbers(dmbd->bounds, dmbd->iteration_count), "elements",
                                     mbs_ids_to_json(experiment->names, dmbd->element_count), "roles",
                                     mbs_dmbd_has_roles(dmbd) ? serialize_roles(dmbd) : json_null()));
    if (experiment->stage[MBS_STAGE_BLANKET].ran) {
        mbs_json_set_number(object, "contact_agreement", compare_with_contacts(dmbd, &experiment->blanket.partition));
    }
    return object;
}

// Supplies `discovery` and `blanket` if no other stage does. An element is listed under its most frequent role.
static void add_fields(const mbs_experiment *experiment, json_t *result) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    json_auto_t *ids = mbs_ids_to_json(experiment->names, dmbd->element_count);
    json_t *blanket =
        json_pack("{s:s, s:s, s:I, s:I, s:[], s:[], s:[], s:[]}", "outcome", outcomes[dmbd->outcome].name, "summary",
                  outcomes[dmbd->outcome].description, "particles", (json_int_t)dmbd->element_count, "frames",
                  (json_int_t)dmbd->frame_count, "internal", "active", "sensory", "external");
    for (size_t i = 0; i < dmbd->element_count; i++) {
        const mbs_role role =
            dmbd->outcome == MBS_DMBD_FOUND ? mbs_dmbd_get_role(dmbd->modal_blocks[i]) : MBS_ROLE_EXTERNAL;
        json_array_append(json_object_get(blanket, mbs_role_name(role)), json_array_get(ids, i));
    }
    json_object_update_missing_new(result,
                                   json_pack("{s:o, s:o}", "discovery", serialize_outcome(dmbd), "blanket", blanket));
}

static size_t list_arrays(const mbs_experiment *experiment, mbs_array arrays[MBS_MAX_STAGE_ARRAYS]) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    arrays[0] = (mbs_array){"bounds", MBS_FLOAT64, dmbd->bounds, 1, {dmbd->iteration_count}};
    arrays[1] = (mbs_array){"blocks", MBS_UINT8, dmbd->blocks, 2, {dmbd->frame_count, dmbd->element_count}};
    arrays[2] = (mbs_array){"confidence", MBS_FLOAT32, dmbd->confidence, 2, {dmbd->frame_count, dmbd->element_count}};
    return mbs_dmbd_has_roles(dmbd) ? 3 : dmbd->iteration_count > 0;
}

static size_t count_frames(const mbs_setup *setup) {
    return (size_t)MBS_STAGE_CONFIG(setup, dmbd)->frames;
}

static mbs_status run_stage(const mbs_stage_context *context, void *result, mbs_error *error) {
    const mbs_experiment *experiment = context->experiment;
    const mbs_dmbd_config *config = MBS_STAGE_CONFIG(&experiment->setup, dmbd);
    MBS_AUTO_ARENA arena = {};
    mbs_observations observations;
    MBS_TRY(mbs_experiment_read_observations(experiment, (size_t)config->frames, config->observables, &arena,
                                             &observations, error));
    return mbs_dmbd_run(&observations, config, experiment->seed, context->progress, result, error);
}

static void free_result(void *result) {
    mbs_arena_free(&((mbs_dmbd *)result)->arena);
}

const mbs_stage_descriptor mbs_dmbd_stage = {
    .name = "dmbd",
    .json_key = "dmbd",
    .flags = MBS_STAGE_EXPLICIT,
    .result_size = sizeof(mbs_dmbd),
    .count_frames = count_frames,
    .run = run_stage,
    .to_json = serialize_result,
    .add_fields = add_fields,
    .list_arrays = list_arrays,
    .free_result = free_result,
};
