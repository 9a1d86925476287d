// mbsoup export
#include "hdf5/export.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "core/fail.h"
#include "io/output.h"

#include <glib.h>
#include <string.h>

#define FORMAT_NAMES "tracks, xyz, influences, setup or state"

static const struct {
    const char *name, *extension;
    mbs_export_format format;
} formats[] = {
    {"tracks", ".csv", MBS_EXPORT_TRACKS},          {"xyz", "xyz", MBS_EXPORT_XYZ},
    {"influences", nullptr, MBS_EXPORT_INFLUENCES}, {"setup", ".ini", MBS_EXPORT_SETUP},
    {"state", nullptr, MBS_EXPORT_STATE},
};

static mbs_status select_format(const cli_args *args, mbs_export_format *format, mbs_error *error) {
    const char *name = cli_get_value(args, "format");
    g_autofree char *path = g_ascii_strdown(args->output_path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const char *extension = formats[i].extension;
        if (name != nullptr ? g_ascii_strcasecmp(name, formats[i].name) == 0
                            : extension != nullptr && g_str_has_suffix(path, extension)) {
            *format = formats[i].format;
            return MBS_OK;
        }
    }
    return name != nullptr ? MBS_FAIL(error, MBS_BAD_INPUT, "--format must be " FORMAT_NAMES ", not '%.80s'", name)
                           : MBS_FAIL(error, MBS_BAD_INPUT, "%s does not end in .csv, .xyz or .ini; give --format",
                                      args->output_path);
}

static mbs_status execute_export(const cli_args *args, mbs_error *error) {
    if (args->output_path == nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--out is required, as in --out tracks.csv");
    }
    if (cli_get_value(args, "set") != nullptr) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--set does not apply to export, which writes the stored values");
    }
    mbs_export_options options = {.frame_count = INT32_MAX, .stride = 1};
    MBS_TRY(select_format(args, &options.format, error));
    MBS_TRY(cli_parse_integer(args, "last", 1, INT32_MAX, &options.frame_count, error));
    MBS_TRY(cli_parse_integer(args, "every", 1, INT32_MAX, &options.stride, error));
    MBS_TRY(mbs_output_check(args->output_path, args->force, error));
    mbs_run_file *file = nullptr;
    MBS_TRY(mbs_run_file_open(args->operands[0], &file, error));
    cli_catch_interrupts();
    const mbs_status status = mbs_export_write(file, options, args->output_path, &cli_progress_listener, error);
    mbs_run_file_close(file);
    return status;
}

const cli_command cli_export_command = {
    .name = "export",
    .operands = "RUN.h5",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "write a stored run as CSV or extended XYZ",
    .details = "The extension of --out selects the format: .csv for tracks, .xyz or .extxyz for "
               "extended XYZ, and .ini for the setup.",
    .shared_options = CLI_FORCE,
    .options =
        (const cli_option[]){
            {"out", "FILE", "The file to write"},
            {"format", "NAME", "The format, regardless of the extension: " FORMAT_NAMES},
            {"last", "FRAMES", "Export only the last FRAMES frames"},
            {"every", "N", "Write only every Nth frame"},
            {},
        },
    .run = execute_export,
};
