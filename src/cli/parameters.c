// mbsoup parameters
#include "cli/parameters.h"

#include "cli/help.h"
#include "cli/setup.h"
#include "core/fail.h"
#include "io/ini_file.h"
#include "io/json_file.h"
#include "lab/alarms_scene.h"
#include "mbsoup/agent.h"
#include "numerics/steady_flow.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *title;
    const mbs_param_group *table;
} tables[] = {
    {"Setups", mbs_setup_params},
    {"The scene false-alarms", mbs_alarms_params},
    {"Agents", mbs_agent_params},
    {"The scene flow", mbs_flow_params},
};

static cli_setting describe_setting(mbs_param param, const char *title) {
    param.offset = 0;
    cli_setting setting = {param, title, .range_text = "text"};
    // A buffer that can hold a value of any type.
    alignas(double) char value[MBS_PARAM_TEXT_SIZE];
    mbs_params_reset((const mbs_param_group[]){{(const mbs_param[]){param, {}}, 0}, {}}, value);
    mbs_param_format(&param, value, setting.default_text);
    if (param.type == MBS_PARAM_CHOICE) {
        g_autofree char *choices = g_strjoinv(", ", (char **)param.choices);
        g_strlcpy(setting.range_text, choices, sizeof setting.range_text);
    } else if (param.type != MBS_PARAM_TEXT) {
        g_snprintf(setting.range_text, sizeof setting.range_text, "%s%.10g to %.10g%s",
                   param.type == MBS_PARAM_INT ? "integer, " : "", param.min, param.max,
                   isnan(param.initial) ? ", or auto" : "");
    }
    return setting;
}

cli_setting *cli_list_settings(void) {
    GArray *settings = g_array_new(TRUE, TRUE, sizeof(cli_setting));
    for (size_t table = 0; table < G_N_ELEMENTS(tables); table++) {
        mbs_param param;
        for (size_t i = 0; mbs_params_get_row(tables[table].table, i, &param); i++) {
            const cli_setting setting = describe_setting(param, i == 0 ? tables[table].title : nullptr);
            g_array_append_vals(settings, &setting, 1);
        }
    }
    return (cli_setting *)(void *)g_array_free(settings, FALSE);
}

static void print_reference(void) {
    g_autofree cli_setting *settings = cli_list_settings();
    for (const cli_setting *setting = settings; setting->param.key != nullptr; setting++) {
        if (setting->title != nullptr) {
            printf("%s%s\n\n", setting == settings ? "" : "\n", setting->title);
        }
        g_autofree char *text = g_strdup_printf("%s (%s)", setting->param.help, setting->range_text);
        printf("%s = %s\n", setting->param.key, setting->default_text);
        cli_print_wrapped(text, printf("    "));
    }
}

static mbs_status execute_parameters(const cli_args *args, mbs_error *error) {
    if (args->operand_count == 0 && args->option_count == 0) {
        print_reference();
        return MBS_OK;
    }
    mbs_setup setup;
    MBS_TRY(cli_load_setup(args, &setup, error));
    if (args->json) {
        json_auto_t *values = mbs_json_encode_settings(mbs_setup_params, &setup);
        mbs_json_print(stdout, values);
    } else {
        g_autofree char *text = mbs_ini_format(mbs_setup_params, &setup);
        fputs(text, stdout);
    }
    return MBS_OK;
}

const cli_command cli_parameters_command = {
    .name = "parameters",
    .operands = "[SETUP]",
    .max_operands = 1,
    .summary = "list every setting, or print a setup as a file to edit",
    .details = "With no arguments, lists every setting with its default, meaning and range. Given a "
               "setup, prints all its values as an INI file: mbsoup parameters lantern > mine.ini",
    .shared_options = CLI_JSON,
    .run = execute_parameters,
};
