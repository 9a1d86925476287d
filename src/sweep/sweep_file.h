// Sweeps as built-in names and INI files.
#pragma once

#include "io/ini_file.h"
#include "sweep/plan.h"

// Fills and finalizes a new plan. `overrides` (may be nullptr) maps keys to values: settings, or
// entries of the file such as sweep.seeds and vary.soup.noise. They are merged into `ini`.
mbs_status mbs_sweep_plan_read(mbs_sweep_plan *plan, mbs_ini *ini, json_t *overrides, mbs_error *error);

// Like mbs_sweep_plan_read, for a built-in name or a path.
mbs_status mbs_sweep_plan_load(mbs_sweep_plan *plan, const char *name_or_path, json_t *overrides, mbs_error *error);
