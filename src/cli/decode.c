// mbsoup decode: test any two sets of time series.
#include "report/stages/decode.h"
#include "cli/results.h"
#include "core/fail.h"
#include "io/json_file.h"
#include "mbsoup/data_file.h"
#include "report/series.h"

static mbs_status execute_decode(const cli_args *args, mbs_error *error) {
    mbs_decode_config config = mbs_decode_get_default_config();
    MBS_TRY(cli_apply_settings(args, mbs_series_params, &config, error));
    [[gnu::cleanup(mbs_series_files_free)]] mbs_series_files files = {};
    MBS_TRY(mbs_series_files_read(args->operands[0], args->operands[1], &files, error));
    static const char *const entries[] = {CLI_RESULT_FILES, nullptr};
    g_autoptr(mbs_result_directory) output = nullptr;
    MBS_TRY(cli_open_result_directory(args, nullptr, entries, &output, error));
    (void)fputs(files.notes, stderr);
    [[gnu::cleanup(mbs_decoding_free)]] mbs_decoding decoding = {};
    MBS_TRY(mbs_decode_series(&files.source, &files.target, &config, &decoding, error));

    const mbs_series_result decoded = {&config, &decoding, (const char *const *)files.names};
    mbs_finding finding = {};
    mbs_write_decoding_finding(&decoding, "series", &finding);
    json_auto_t *result = mbs_series_result_to_json(&decoded);
    if (output != nullptr) {
        MBS_TRY(cli_save_result(result, output->staging_path, error));
        MBS_TRY(mbs_series_report_write(&decoded, args->operands[0], args->operands[1], output->staging_path, error));
        MBS_TRY(cli_commit_result(output, error));
    }
    if (args->json) {
        mbs_json_print(stdout, result);
        return MBS_OK;
    }
    printf("%u internal and %u external series, over %zu frames.\n", files.source.signal_count,
           files.target.signal_count, files.target.frame_count);
    cli_print_finding("Decoding", &finding);
    if (output != nullptr) {
        cli_print_report_path(output->path);
    }
    return MBS_OK;
}

const cli_command cli_decode_command = {
    .name = "decode",
    .operands = "INTERNAL.csv EXTERNAL.csv",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "test any two sets of time series",
    .details = "Tests whether the first table's series predict the second's, on frames that the "
               "decoder was not trained on. Each has one row per frame and one column per series. In "
               "EXTERNAL.csv, NAME_x and NAME_y are a position, whose motion is decoded. With "
               "--out it also writes result.json and a report.",
    .shared_options = CLI_JSON | CLI_OUT | CLI_FORCE | CLI_THREADS,
    .run = execute_decode,
};
