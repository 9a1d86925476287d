// Validates a soup's settings. It compiles the model, which in turn uses config.c.
#include "model/config.h"

#include "core/fail.h"

constexpr int MAX_INITIAL_INFLUENCES = 200'000'000;

static mbs_status check_model(const mbs_soup_config *config, mbs_error *error) {
    if (config->model.text[0] == '\0') {
        return MBS_OK;
    }
    mbs_param param;
    for (size_t i = 0; mbs_soup_schema.get_row(config, i, &param); i++) {
        MBS_TRY(mbs_params_check((const mbs_param_group[]){{(const mbs_param[]){param, {}}, 0}, {}}, config, error));
    }
    mbs_soup_layout layout;
    return mbs_soup_get_layout(config, &layout, error);
}

mbs_status mbs_soup_config_check(const mbs_soup_config *config, mbs_error *error) {
    MBS_TRY(mbs_params_check((const mbs_param_group[]){{mbs_soup_params, 0}, {}}, config, error));
    MBS_TRY(check_model(config, error));
    const double box_size = mbs_soup_get_box_size(config);
    const double min_box_size = mbs_soup_is_interpreted(config) ? 2 * config->range : 4;
    if (box_size > 0 && box_size < min_box_size) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "a periodic box needs a side of at least %g, not %.3g: raise "
                        "soup.particles or lower soup.density",
                        min_box_size, box_size);
    }
    const double influence_count = mbs_soup_estimate_influence_count(config);
    if (influence_count > MAX_INITIAL_INFLUENCES) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "the estimated initial influence count %.2g exceeds the maximum of %.0g; "
                        "lower soup.particles, or %s",
                        influence_count, (double)MAX_INITIAL_INFLUENCES,
                        box_size > 0 ? "soup.density" : "raise soup.spread");
    }
    return MBS_OK;
}
