#include "sweep/subject.h"

#include "core/fail.h"

#include <glib.h>

static const mbs_sweep_subject *const subjects[] = {
    &mbs_soup_subject,
    &mbs_agent_subject,
};

mbs_status mbs_sweep_config_load(const char *name, const char *directory, mbs_sweep_config *config, mbs_error *error) {
    g_autoptr(GString) preset_names = g_string_new(nullptr);
    for (size_t s = 0; s < G_N_ELEMENTS(subjects); s++) {
        for (size_t i = 0; subjects[s]->get_preset_name(i) != nullptr; i++) {
            const char *preset = subjects[s]->get_preset_name(i);
            if (g_ascii_strcasecmp(preset, name) == 0) {
                config->subject = subjects[s];
                return subjects[s]->load(preset, config, error);
            }
            g_string_append_printf(preset_names, "%s%s", preset_names->len > 0 ? ", " : "", preset);
        }
    }
    g_autofree char *path =
        directory == nullptr || g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, nullptr);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "'%.200s' is not a built-in setup, and there is no file %.200s; the "
                        "built-in ones are %s",
                        name, path, preset_names->str);
    }
    config->subject = &mbs_soup_subject;
    return mbs_soup_subject.load(path, config, error);
}
