// Accessors of a subcommand's arguments.
#include "cli/command.h"

#include "cli/progress.h"
#include "core/fail.h"
#include "core/settings.h"
#include "core/text.h"
#include "io/output.h"
#include "mbsoup/run_file.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

const char *cli_get_value(const cli_args *args, const char *name) {
    for (size_t i = args->option_count; i-- > 0;) {
        if (strcmp(args->options[i].name, name) == 0) {
            return args->options[i].value;
        }
    }
    return nullptr;
}

mbs_status cli_parse_integer(const cli_args *args, const char *name, int64_t min, int64_t max, int64_t *value,
                             mbs_error *error) {
    const char *text = cli_get_value(args, name);
    if (text == nullptr) {
        return MBS_OK;
    }
    gint64 parsed = 0;
    if (!g_ascii_string_to_signed(text, 10, min, max, &parsed, nullptr)) {
        return MBS_FAIL(error, MBS_BAD_INPUT,
                        "--%s must be an integer between %" PRId64 " and %" PRId64 ", not '%.80s'", name, min, max,
                        text);
    }
    *value = parsed;
    return MBS_OK;
}

mbs_status cli_parse_number(const cli_args *args, const char *name, double min, double max, double *value,
                            mbs_error *error) {
    const char *text = cli_get_value(args, name);
    if (text == nullptr) {
        return MBS_OK;
    }
    double parsed = 0;
    if (!mbs_parse_number(text, &parsed) || parsed < min || parsed > max) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--%s must be a number between %g and %g, not '%.80s'", name, min, max,
                        text);
    }
    *value = parsed;
    return MBS_OK;
}

mbs_status cli_apply_settings(const cli_args *args, const mbs_param_group *table, void *values, mbs_error *error) {
    return mbs_params_apply(table, values, args->settings, error);
}

char *cli_get_setting_key(const char *setting) {
    return g_strstrip(g_ascii_strdown(setting, (gssize)strcspn(setting, "=")));
}

mbs_status cli_find_inputs(cli_args *args, mbs_error *error) {
    static const char *const output_options[] = {"out", "final-state", nullptr};
    GPtrArray *paths = g_ptr_array_new();
    for (int i = 0; i < args->operand_count; i++) {
        const char *operand = args->operands[i];
        // For other commands, a directory only shares its name with a built-in.
        const bool is_run_directory =
            g_file_test(operand, G_FILE_TEST_IS_DIR) && strstr(args->command->operands, "RUN.h5") != nullptr;
        g_ptr_array_add(paths, g_build_filename(operand, is_run_directory ? MBS_RUN_FILE_NAME : nullptr, nullptr));
    }
    for (size_t i = 0; i < args->option_count; i++) {
        if (!g_strv_contains(output_options, args->options[i].name)) {
            g_ptr_array_add(paths, g_strdup(args->options[i].value));
        }
    }
    g_ptr_array_add(paths, nullptr);
    args->input_paths = (char **)g_ptr_array_free(paths, FALSE);
    const char *path = cli_get_value(args, "out");
    return path != nullptr ? mbs_output_check_not_input(path, (const char *const *)args->input_paths, error) : MBS_OK;
}

mbs_status cli_open_result_directory(const cli_args *args, const char *stem, const char *const *entry_names,
                                     mbs_result_directory **output, mbs_error *error) {
    *output = nullptr;
    g_autofree char *directory = g_strdup(args->output_path);
    if (directory == nullptr && stem != nullptr) {
        g_autofree char *path = g_build_filename(CLI_RESULTS_DIRECTORY, stem, nullptr);
        MBS_TRY(mbs_output_create_unique_directory(path, &directory, error));
    }
    if (directory != nullptr) {
        const mbs_result_options options = {entry_names, (const char *const *)args->input_paths, args->force};
        MBS_TRY(mbs_result_directory_open(directory, options, output, error));
        (*output)->remove_if_empty = args->output_path == nullptr;
    }
    return MBS_OK;
}

mbs_status cli_commit_result(mbs_result_directory *output, mbs_error *error) {
    MBS_TRY(mbs_result_directory_commit(output, error));
    cli_clear_progress();
    fputs(output->notes->str, stderr);
    return MBS_OK;
}

void cli_remove_empty_directory(const cli_args *args, const char *directory) {
    if (directory != nullptr && args->output_path == nullptr) {
        g_rmdir(directory);
    }
}
