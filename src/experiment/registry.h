// The stage descriptors, and which of them a setup selects.
#pragma once

#include "analysis/stage.h"

extern const mbs_stage_descriptor *const mbs_stages[MBS_STAGE_COUNT];

// Parses experiment.stages, and adds the stages that the named ones depend on.
mbs_status mbs_select_stages(const mbs_setup *setup, bool selected[MBS_STAGE_COUNT], mbs_error *error);
