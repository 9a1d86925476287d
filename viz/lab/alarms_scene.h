// The false-positive scene, which runs two significance tests on independent soups.
#pragma once

#include "lab/scene.h"

extern const mbs_scene_kind mbs_alarms_scene_kind;

extern const mbs_param_group mbs_alarms_params[];
