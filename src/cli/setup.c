#include "cli/setup.h"

#include "core/fail.h"
#include "experiment/credit.h"
#include "experiment/unused.h"
#include "io/builtins.h"
#include "io/ini_file.h"
#include "io/text_file.h"
#include "mbsoup/setup_file.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *get_setup_operand(const cli_args *args) {
    return args->operand_count > 0 ? args->operands[0] : CLI_DEFAULT_SETUP;
}

mbs_status cli_check_builtin_name(const cli_args *args, const char *builtin_directory, mbs_error *error) {
    const char *name = args->operands[0];
    if (name != nullptr && mbs_builtin_find(builtin_directory, name) != nullptr &&
        g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "'%s' names both a built-in and a file; write ./%s for the file, or rename it", name, name);
    }
    return MBS_OK;
}

// Stored setups must open in every release, so this is no error. A saved setup lists every setting, used
// or not, so only a file that omits some is checked.
static void report_unused_settings(const char *path, const mbs_setup *loaded, const mbs_setup *setup) {
    g_auto(mbs_ini) ini = {};
    if (mbs_builtin_find("", path) != nullptr || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        mbs_ini_load("", "setup", path, &ini, nullptr) != MBS_OK || mbs_ini_find(&ini, "tracks.range") != nullptr) {
        return;
    }
    const mbs_soup_config defaults = mbs_soup_get_default_config();
    for (const mbs_param *param = mbs_soup_params; param->key != nullptr; param++) {
        char value[MBS_PARAM_TEXT_SIZE], default_value[MBS_PARAM_TEXT_SIZE];
        mbs_param_format(param, &loaded->soup, value);
        mbs_param_format(param, &defaults, default_value);
        const char *reason = mbs_setup_explain_unused(setup, param->key);
        if (reason != nullptr && mbs_setup_explain_unused(loaded, param->key) != nullptr &&
            strcmp(value, default_value) != 0) {
            (void)fprintf(stderr, "%s: %s has no effect with %s.\n", path, param->key, reason);
        }
    }
}

mbs_status cli_load_setup(const cli_args *args, mbs_setup *setup, mbs_error *error) {
    MBS_TRY(cli_check_builtin_name(args, "", error));
    MBS_TRY(mbs_setup_load(get_setup_operand(args), setup, error));
    setup->about.state[0] = '\0';
    const mbs_setup loaded = *setup;
    MBS_TRY(cli_modify_setup(args, setup, error));
    report_unused_settings(get_setup_operand(args), &loaded, setup);
    return MBS_OK;
}

mbs_status cli_modify_setup(const cli_args *args, mbs_setup *setup, mbs_error *error) {
    const mbs_setup original = *setup;
    MBS_TRY(cli_apply_settings(args, mbs_setup_params, setup, error));
    for (const char **setting = args->settings; *setting != nullptr; setting++) {
        g_autofree char *key = cli_get_setting_key(*setting);
        const char *reason = mbs_setup_explain_unused(setup, key);
        if (reason != nullptr) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "%s has no effect with %s", key, reason);
        }
    }
    mbs_setup_update_credit(setup, &original);
    return mbs_setup_check(setup, error);
}

char *cli_format_output_stem(const cli_args *args) {
    g_autofree char *name = mbs_path_get_stem(get_setup_operand(args));
    return g_strdup_printf("%s-seed%" PRIu64, name, args->seed);
}
