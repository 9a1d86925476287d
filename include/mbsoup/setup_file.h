/// Setups as built-in presets and INI files.
#pragma once

#include "mbsoup/experiment.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns the name of preset `index`, or NULL if `index` is out of range.
MBS_API const char *mbs_preset_get_name(size_t index);

/// Loads a preset by name, or else an INI file. Omitted settings take their defaults. On failure,
/// `setup` is unchanged.
MBS_API mbs_status mbs_setup_load(const char *name_or_path, mbs_setup *setup, mbs_error *error);

/// As mbs_setup_load, for the text of an INI file.
/// @param name Names the setup, and the text in error messages.
MBS_API mbs_status mbs_setup_parse(const char *name, const char *text, mbs_setup *setup, mbs_error *error);

/// Writes every setting to an INI file that loads as the same setup. Overwrites `path`.
MBS_API mbs_status mbs_setup_save(const char *path, const mbs_setup *setup, mbs_error *error);

#ifdef __cplusplus
}
#endif
