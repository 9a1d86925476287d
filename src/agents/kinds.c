// The list of demonstrations, and the settings that several share.
#include "agents/demos/demo.h"

#include <glib.h>

const char *const mbs_switch_names[] = {"off", "on", nullptr};
const char *const mbs_scheme_names[] = {"plain", "spm", nullptr};

const mbs_param mbs_vision_params[] = {
    {"senses.vision", MBS_AGENT_PARAM(CHOICE, vision), MBS_ON, 0, 0, "Whether visual input is enabled",
     mbs_switch_names},
    {},
};

const mbs_param mbs_proprioception_params[] = {
    {"senses.proprioception", MBS_AGENT_PARAM(CHOICE, proprioception), MBS_ON, 0, 0,
     "Whether proprioceptive input is enabled", mbs_switch_names},
    {},
};

const mbs_param_group mbs_agent_params[] = {
    {mbs_vision_params},    {mbs_proprioception_params}, {mbs_reaching_params}, {mbs_writing_params},
    {mbs_observing_params}, {mbs_saccades_params},       {mbs_duet_params},     {mbs_weather_params},
    {mbs_tmaze_params},     {mbs_maze_params},           {mbs_model_params},    {},
};

const mbs_agent_kind *const mbs_agent_kinds[] = {
    &mbs_reaching_agent, &mbs_writing_agent, &mbs_observing_agent,
    &mbs_saccades_agent, &mbs_duet_agent,    &mbs_weather_agent,
    &mbs_tmaze_agent,    &mbs_maze_agent,    nullptr,
};

mbs_agent_config mbs_agent_default_config(void) {
    mbs_agent_config config = {};
    mbs_params_reset(mbs_agent_params, &config);
    return config;
}

const mbs_agent_kind *mbs_agent_kind_find(const char *name) {
    const mbs_agent_kind *const *kind = mbs_agent_kinds;
    while (*kind != nullptr && g_ascii_strcasecmp((*kind)->name, name) != 0) {
        kind++;
    }
    return *kind;
}
