#include "report/series.h"

#include "analysis/decode/json.h"
#include "report/experiment.h"
#include "report/stages/decode.h"

const mbs_param_group mbs_series_params[] = {{mbs_decode_params, 0}, {}};

json_t *mbs_series_result_to_json(const mbs_series_result *result) {
    return json_pack("{s:o, s:o}", "decoding", mbs_decoding_to_json(result->decoding, result->target_names), "settings",
                     mbs_json_encode_settings(mbs_series_params, result->config));
}

mbs_status mbs_series_report_write(const mbs_series_result *result, const char *source_path, const char *target_path,
                                   const char *directory, mbs_error *error) {
    const mbs_decoding_report_input decoded = {result->decoding, result->target_names};
    mbs_finding finding = {};
    mbs_write_decoding_finding(result->decoding, "series", &finding);
    g_autofree char *internal_name = g_filename_display_basename(source_path);
    g_autofree char *external_name = g_filename_display_basename(target_path);
    g_autofree char *subtitle =
        g_strdup_printf("Internal series: %s. External series: %s.", internal_name, external_name);
    mbs_report *report = mbs_report_new("Decoding of external from internal series", subtitle);
    mbs_report_add_section(report, "Decoding");
    mbs_report_add_finding(report, finding.verdict == MBS_VERDICT_DETECTED ? MBS_TONE_POSITIVE : MBS_TONE_NEUTRAL,
                           finding.headline, "%s", finding.detail);
    mbs_report_add_heldout(report, &decoded);
    mbs_report_add_probes(report, &decoded);
    mbs_report_add_published(report, &decoded);
    mbs_report_add_variants(report, &decoded);
    mbs_report_add_section(report, "Setup");
    mbs_report_add_settings(report, mbs_series_params, result->config);
    const mbs_status status = mbs_report_write(report, directory, error);
    mbs_report_free(report);
    return status;
}
