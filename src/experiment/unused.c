#include "experiment/unused.h"

#include "experiment/registry.h"

#include <glib.h>
#include <string.h>

#define IS_ONE_OF(key, ...) g_strv_contains((const char *const[]){__VA_ARGS__, nullptr}, key)

const char *mbs_setup_explain_unused(const mbs_setup *setup, const char *key) {
    const mbs_soup_config *soup = &setup->soup;
    if (soup->boundary == MBS_BOUNDARY_WELL && IS_ONE_OF(key, "soup.density")) {
        return "soup.boundary = well";
    }
    if (soup->boundary == MBS_BOUNDARY_PERIODIC && IS_ONE_OF(key, "soup.well", "soup.spread")) {
        return "soup.boundary = periodic";
    }
    if (soup->rates == MBS_RATES_SKEWED && IS_ONE_OF(key, "chemistry.rate_min", "chemistry.rate_spread")) {
        return "chemistry.rates = skewed";
    }
    if (soup->gain == 0 && IS_ONE_OF(key, "force.decay", "force.component")) {
        return "force.gain = 0";
    }
    if (soup->decay == 0 && IS_ONE_OF(key, "force.component")) {
        return "force.decay = 0";
    }
    return g_str_has_prefix(key, "tracks.") ? "a simulated soup, since it describes external tracks" : nullptr;
}

static bool is_in_section(const char *key, const char *section) {
    return g_str_has_prefix(key, section) && key[strlen(section)] == '.';
}

const char *mbs_experiment_explain_unused(const mbs_setup *setup, const char *key) {
    bool selected[MBS_STAGE_COUNT];
    if (mbs_select_stages(setup, selected, nullptr) != MBS_OK) {
        return nullptr;
    }
    // Lesions can use the decoder.
    selected[MBS_STAGE_DECODE] |= selected[MBS_STAGE_LESION];
    for (size_t stage = 0; stage < MBS_STAGE_COUNT; stage++) {
        if (!selected[stage] && is_in_section(key, mbs_stages[stage]->name)) {
            return "experiment.stages, which omits its stage";
        }
    }
    return mbs_setup_explain_unused(setup, key);
}

bool mbs_setting_is_initial_condition(const char *key) {
    return IS_ONE_OF(key, "soup.closed", "soup.spread", "chemistry.rates", "chemistry.rate_min",
                     "chemistry.rate_spread");
}
