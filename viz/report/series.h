// The result of decoding one table of series from another.
#pragma once

#include "core/json.h"
#include "mbsoup/decode.h"

// The settings that apply; their offsets are into an mbs_decode_config.
extern const mbs_param_group mbs_series_params[];

typedef struct mbs_series_result {
    const mbs_decode_config *config;
    const mbs_decoding *decoding;
    const char *const *target_names;
} mbs_series_result;

json_t *mbs_series_result_to_json(const mbs_series_result *result);

// Writes report.html and figures/ into `directory`.
mbs_status mbs_series_report_write(const mbs_series_result *result, const char *source_path, const char *target_path,
                                   const char *directory, mbs_error *error);
