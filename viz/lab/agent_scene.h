// Access to the agent of an agent scene, for tests.
#pragma once

#include "lab/scene.h"
#include "mbsoup/agent.h"

// Returns the scene's agent, valid until the scene restarts. `scene` must be an agent scene.
const mbs_agent *mbs_scene_get_agent(const mbs_scene *scene);
