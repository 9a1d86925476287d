#include "experiment/registry.h"

#include "core/fail.h"

#include <glib.h>

const mbs_stage_descriptor *const mbs_stages[MBS_STAGE_COUNT] = {
    &mbs_simulate_stage,
    &mbs_blanket_stage,
    &mbs_decode_stage,
    &mbs_lesion_stage,
#define MBS_STAGE(ID, name, input) &mbs_##name##_stage,
#include "mbsoup/stages.def"
};

const char *mbs_stage_get_name(mbs_stage stage) {
    return mbs_stages[stage]->name;
}

static mbs_status fail_unknown_stage(const char *token, mbs_error *error) {
    g_autoptr(GString) names = g_string_new("usual, all");
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        g_string_append_printf(names, ", %s", mbs_stages[stage]->name);
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "experiment.stages has no stage '%s'; choose from %s", token, names->str);
}

static bool select_by_token(const char *token, bool selected[MBS_STAGE_COUNT]) {
    bool known = false;
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        const mbs_stage_descriptor *descriptor = mbs_stages[stage];
        if (g_ascii_strcasecmp(token, descriptor->name) == 0 ||
            (g_ascii_strcasecmp(token, "all") == 0 && !(descriptor->flags & MBS_STAGE_EXPLICIT)) ||
            (g_ascii_strcasecmp(token, "usual") == 0 && (descriptor->flags & MBS_STAGE_DEFAULT))) {
            selected[stage] = known = true;
            selected[MBS_STAGE_BLANKET] |=
                (descriptor->flags & (MBS_STAGE_NEEDS_BLANKET | MBS_STAGE_NEEDS_PARTITION | MBS_STAGE_NEEDS_EDGES)) !=
                0;
        }
    }
    return known;
}

mbs_status mbs_select_stages(const mbs_setup *setup, bool selected[MBS_STAGE_COUNT], mbs_error *error) {
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        selected[stage] = stage == MBS_STAGE_SIMULATE;
    }
    g_auto(GStrv) tokens = g_strsplit_set(setup->stages[0] ? setup->stages : "usual", ", +\t", -1);
    for (char **token = tokens; *token != nullptr; token++) {
        if (**token != '\0' && !select_by_token(*token, selected)) {
            return fail_unknown_stage(*token, error);
        }
    }
    selected[MBS_STAGE_LESION] &= setup->lesion.replicates > 0;
    return MBS_OK;
}
