// The one table of all settings.
#include "mbsoup/experiment.h"

#include "core/fail.h"
#include "experiment/registry.h"
#include "mbsoup/discover.h"
#include "model/config.h"

#include <stdlib.h>

#define TEXT(field) MBS_PARAM_FIELD(TEXT, mbs_setup, field), 0, 0, 0

static const mbs_param general_params[] = {
    {"about.credit", TEXT(about.credit), "Attribution of the model"},
    {"about.summary", TEXT(about.summary), "One-line description"},
    {"about.state", TEXT(about.state), "File and hash of the initial state; --state records it"},
    {"experiment.stages", TEXT(stages),
     "Analyses to run, such as blanket, decode; or all; empty selects the usual ones"},
    {"experiment.pdf", MBS_PARAM_FIELD(CHOICE, mbs_setup, pdf), MBS_DECODE_OFF, 0, 0,
     "Also save the report's figures as PDF", (const char *const[]){"off", "on", nullptr}},
    {},
};

#define GROUP(name) {mbs_##name##_params, offsetof(mbs_setup, name)},

// clang-format off
const mbs_param_group mbs_setup_params[] = {
    {general_params, 0}, {mbs_soup_params, offsetof(mbs_setup, soup), &mbs_soup_schema}, GROUP(tracks) GROUP(blanket)
#define MBS_STAGE(ID, name, input) GROUP(name)
#include "mbsoup/stages.def"
    GROUP(decode) GROUP(lesion) {}};

#define TRACKS_GROUP_GRAPH GROUP
#define TRACKS_GROUP_FRAMES GROUP
#define TRACKS_GROUP_SOUP(name)
const mbs_param_group mbs_setup_params_for_tracks[] = {
    {general_params, 0}, GROUP(tracks) GROUP(blanket)
#define MBS_STAGE(ID, name, input) TRACKS_GROUP_##input(name)
#include "mbsoup/stages.def"
    GROUP(decode) {}};

#define GRAPH_GROUP_GRAPH GROUP
#define GRAPH_GROUP_FRAMES(name)
#define GRAPH_GROUP_SOUP(name)
const mbs_param_group mbs_setup_params_for_graph[] = {
    GROUP(blanket)
#define MBS_STAGE(ID, name, input) GRAPH_GROUP_##input(name)
#include "mbsoup/stages.def"
    {}};

const mbs_param_group mbs_setup_params_for_recordings[] = {
    {general_params, 0}, GROUP(tracks) GROUP(blanket) GROUP(discovery) GROUP(dmbd) GROUP(nesting) {}};
// clang-format on

mbs_setup mbs_setup_get_default(void) {
    mbs_setup setup = {};
    mbs_params_reset(mbs_setup_params, &setup);
    return setup;
}

mbs_status mbs_setup_create(mbs_setup **setup, mbs_error *error) {
    *setup = malloc(sizeof **setup);
    if (*setup == nullptr) {
        return MBS_OUT_OF_MEMORY(error);
    }
    **setup = mbs_setup_get_default();
    return MBS_OK;
}

void mbs_setup_destroy(mbs_setup *setup) {
    free(setup);
}

const char *mbs_setup_get_key(size_t index) {
    return mbs_setup_get_active_key(nullptr, index);
}

const char *mbs_setup_get_active_key(const mbs_setup *setup, size_t index) {
    mbs_param param;
    return mbs_params_get_active_row(mbs_setup_params, setup, index, &param) ? param.key : nullptr;
}

mbs_status mbs_setup_set_value(mbs_setup *setup, const char *key, const char *value, mbs_error *error) {
    return mbs_params_set(mbs_setup_params, setup, key, value, error);
}

mbs_status mbs_setup_get_value(const mbs_setup *setup, const char *key, char value[MBS_PARAM_TEXT_SIZE],
                               mbs_error *error) {
    mbs_param param;
    MBS_TRY(mbs_params_find_active(mbs_setup_params, setup, key, &param, error));
    mbs_param_format(&param, setup, value);
    return MBS_OK;
}

mbs_status mbs_setup_check(const mbs_setup *setup, mbs_error *error) {
    MBS_TRY(mbs_params_check(mbs_setup_params, setup, error));
    MBS_TRY(mbs_select_stages(setup, (bool[MBS_STAGE_COUNT]){}, error));
    return mbs_lesion_config_check(&setup->lesion, (uint32_t)setup->soup.particles, error);
}
