#include "mbsoup/setup_file.h"

#include "core/fail.h"
#include "io/builtins.h"
#include "io/ini_file.h"
#include "io/output.h"

#include <glib.h>
#include <string.h>

const char *mbs_preset_get_name(size_t index) {
    return mbs_builtin_get_name("", index);
}

// Sweeps and lessons are INI files too.
static mbs_status check_is_setup(const mbs_ini *ini, mbs_error *error) {
    for (size_t i = 0; i < ini->count; i++) {
        const char *section = ini->entries[i].section;
        if (strcmp(section, "sweep") == 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is a sweep, for 'mbsoup sweep', not a setup", ini->origin);
        }
        if (strcmp(section, "lesson") == 0) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s is a lesson, for 'mbsoup view --lesson', not a setup",
                            ini->origin);
        }
    }
    return MBS_OK;
}

static mbs_status apply_file(const mbs_ini *ini, mbs_setup *setup, mbs_error *error) {
    mbs_setup loaded = mbs_setup_get_default();
    g_autofree char *name = g_utf8_make_valid(ini->name, -1);
    g_strlcpy(loaded.name, name, sizeof loaded.name);
    MBS_TRY(check_is_setup(ini, error));
    MBS_TRY(mbs_ini_apply(ini, mbs_setup_params, &loaded, error));
    *setup = loaded;
    return MBS_OK;
}

mbs_status mbs_setup_load(const char *name_or_path, mbs_setup *setup, mbs_error *error) {
    g_auto(mbs_ini) ini = {};
    MBS_TRY(mbs_ini_load("", "setup", name_or_path, &ini, error));
    return apply_file(&ini, setup, error);
}

mbs_status mbs_setup_parse(const char *name, const char *text, mbs_setup *setup, mbs_error *error) {
    g_auto(mbs_ini) ini = {};
    MBS_TRY(mbs_ini_parse(name, text, &ini, error));
    return apply_file(&ini, setup, error);
}

mbs_status mbs_setup_save(const char *path, const mbs_setup *setup, mbs_error *error) {
    g_autofree char *text = mbs_ini_format(mbs_setup_params, setup);
    return mbs_output_write(path, text, strlen(text), error);
}
