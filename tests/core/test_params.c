#include "support/support.h"

#include "mbsoup/soup.h"

static const mbs_param_group table[] = {{mbs_soup_params, 0}, {}};

START_TEST(parses_fractions_exponents_and_choices) {
    mbs_error error;
    mbs_soup_config config = mbs_soup_get_default_config();
    assert_ok(mbs_params_set(table, &config, "Soup.Noise", "1/8", &error));
    assert_ok(mbs_params_set(table, &config, "soup.particles", "1e3", &error));
    assert_ok(mbs_params_set(table, &config, "soup.closure", "Chemistry", &error));
    ck_assert_double_eq(config.noise, 0.125);
    ck_assert_int_eq(config.particles, 1000);
    ck_assert_int_eq(config.closure, MBS_CLOSURE_CHEMISTRY);
}

START_TEST(rejects_invalid_values_without_modifying_config) {
    static const char *const cases[][3] = {
        {"soup.nosie", "1", "did you mean 'soup.noise'"},
        {"noise", "1", "did you mean 'soup.noise'"},
        {"soup.frames", "1", "did you mean 'time.frames'"},
        {"soup.noise", "-1", "between 0 and 1000"},
        {"soup.noise", "nan", "must be a number"},
        {"soup.noise", "auto", "must be a number"},
        {"soup.noise", "1/0", "must be a number"},
        {"soup.noise", "", "must be a number"},
        {"soup.noise", "0,5", "with a point"},
        {"soup.particles", "1.5", "must be an integer"},
        {"soup.closure", "none", "one of all, chemistry"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_soup_config config = mbs_soup_get_default_config();
        ck_assert_int_eq(mbs_params_set(table, &config, cases[i][0], cases[i][1], &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
        ck_assert_double_eq(config.noise, 1);
        ck_assert_int_eq(config.particles, 128);
    }
}

START_TEST(defaults_round_trip_through_text) {
    mbs_error error;
    const mbs_soup_config config = mbs_soup_get_default_config();
    mbs_soup_config parsed = {};
    mbs_param param;
    for (size_t i = 0; mbs_params_get_row(table, i, &param); i++) {
        char text[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(&param, &config, text);
        assert_ok(mbs_params_set(table, &parsed, param.key, text, &error));
        const double value = mbs_param_get_number(&param, &parsed);
        ck_assert(value == param.initial || (isnan(value) && isnan(param.initial)));
    }
}

DEFINE_SUITE(params, parses_fractions_exponents_and_choices, rejects_invalid_values_without_modifying_config,
             defaults_round_trip_through_text)
