#include "core/settings.h"

#include "core/fail.h"

#include <glib.h>

mbs_status mbs_params_apply(const mbs_param_group *table, void *values, const char *const *settings, mbs_error *error) {
    for (; settings != nullptr && *settings != nullptr; settings++) {
        if (strchr(*settings, '=') == nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "a setting has the form KEY=VALUE, not '%.80s'", *settings);
        }
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        MBS_TRY(mbs_params_set(table, values, g_strstrip(parts[0]), g_strstrip(parts[1]), error));
    }
    return MBS_OK;
}
