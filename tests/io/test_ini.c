#include "support/support.h"

#include "io/ini_file.h"
#include "mbsoup/setup_file.h"

START_TEST(syntax_variants_parse_identically) {
    static const char *const texts[] = {
        "[soup]\nnoise = 0.5\nparticles = 64\n",
        "\xef\xbb\xbf[Soup]\r\nNoise=1/2\r\nPARTICLES: 64",
        "; title\n[ soup ] ; ours\n\tnoise = 0.5 ; half\n\t\tparticles = \"64\" # few\n",
        "soup.noise\xc2\xa0= 0.5\n# comment\nsoup.particles = '64'\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        mbs_error error;
        mbs_setup setup;
        write_file("my soup.ini", texts[i]);
        assert_ok(mbs_setup_load("my soup.ini", &setup, &error));
        ck_assert_double_eq(setup.soup.noise, 0.5);
        ck_assert_int_eq(setup.soup.particles, 64);
        ck_assert_str_eq(setup.name, "my soup");
    }
}

START_TEST(long_values_and_continuation_lines_parse) {
    mbs_error error;
    mbs_ini ini;
    g_autofree char *long_value = g_strnfill(5000, 'w');
    g_autofree char *text = g_strdup_printf("[a]\nlong = %s\ncaption = See particle #3:\n  it is "
                                            "\"closed\"\n  [1] and so on\nnext = 1\n",
                                            long_value);
    assert_ok(mbs_ini_parse("text", text, &ini, &error));
    ck_assert_uint_eq(ini.count, 3);
    ck_assert(strcmp(mbs_ini_find(&ini, "a.long")->value, long_value) == 0);
    ck_assert_str_eq(ini.entries[1].value, "See particle #3: it is \"closed\" [1] and so on");
    ck_assert_int_eq(ini.entries[2].line, 6);
    mbs_ini_free(&ini);
}

START_TEST(section_names_have_no_length_limit) {
    mbs_error error;
    mbs_ini ini;
    g_autofree char *section = g_strnfill(300, 's');
    g_autofree char *text = g_strdup_printf("[%s]\nkey = 1\n", section);
    assert_ok(mbs_ini_parse("text", text, &ini, &error));
    ck_assert_str_eq(ini.entries[0].section, section);
    mbs_ini_free(&ini);
}

START_TEST(errors_report_the_line_number) {
    static const char *const cases[][2] = {
        {"[soup]\n\nnosie = 1\n", "s.ini, line 3: unknown key 'soup.nosie'; did you mean"},
        {"[soup]\nnoise = 1\n[Soup]\nNoise = 2\n", "line 4: soup.noise was set on line 2"},
        {"[soup]\nnoise 1\n", "line 2: expected 'name = value'"},
        {"[soup\nnoise = 1\n", "line 1: expected"},
        {"[soup]\nnoise = -1\n", "line 2: soup.noise must be between"},
        {"; nothing\n", "sets nothing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mbs_error error;
        mbs_setup setup;
        write_file("s.ini", cases[i][0]);
        ck_assert_int_eq(mbs_setup_load("s.ini", &setup, &error), MBS_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

START_TEST(unknown_preset_error_lists_the_presets) {
    mbs_error error;
    mbs_setup setup;
    ck_assert_int_eq(mbs_setup_load("lanten", &setup, &error), MBS_BAD_INPUT);
    assert_contains(error.message, "friston2013, friston2013-text, friston2019");
}

START_TEST(every_preset_saves_and_loads_unchanged) {
    size_t count = 0;
    for (; mbs_preset_get_name(count) != nullptr; count++) {
        mbs_error error;
        mbs_setup setup;
        mbs_setup loaded;
        assert_ok(mbs_setup_load(mbs_preset_get_name(count), &setup, &error));
        g_strlcpy(setup.about.summary, " \"A\" ; b # c = 'd' \";", sizeof setup.about.summary);
        setup.soup.frame = 0.1 + 0.2;
        assert_ok(mbs_setup_save("saved.ini", &setup, &error));
        assert_ok(mbs_setup_load("saved.ini", &loaded, &error));
        ck_assert_str_eq(loaded.about.summary, setup.about.summary);
        ck_assert_double_eq(loaded.soup.frame, setup.soup.frame);
        g_autofree char *formatted = mbs_ini_format(mbs_setup_params, &loaded);
        ck_assert(strcmp(formatted, read_file("saved.ini")) == 0);
    }
    ck_assert_uint_ge(count, 5);
}

DEFINE_SUITE(ini, syntax_variants_parse_identically, long_values_and_continuation_lines_parse,
             section_names_have_no_length_limit, errors_report_the_line_number, unknown_preset_error_lists_the_presets,
             every_preset_saves_and_loads_unchanged)
