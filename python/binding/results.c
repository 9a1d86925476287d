// The calls whose result is not an mbs_experiment: decoding two tables, sweeps and agents.
#include "binding.h"

#include "agents/result.h"
#include "io/text_file.h"
#include "report/agents/view_descriptor.h"
#include "report/series.h"
#include "report/stages/decode.h"
#include "report/sweep.h"
#include "report/sweep_text.h"
#include "sweep/sweep.h"

static void set_finding(mbs_py_object *object, const char *title, const char *headline, const char *detail) {
    mbs_py_set_json(object, "findings",
                    json_pack("[[s, o, o]]", title, mbs_json_encode_text(headline), mbs_json_encode_text(detail)));
}

static mbs_status write_decoding_report(const mbs_py_object *object, const char *directory, mbs_error *error) {
    const mbs_series_result result = {&object->decode_config, &object->decoding,
                                      (const char *const *)object->series.names};
    return mbs_series_report_write(&result, object->names[0], object->names[1], directory, error);
}

mbs_status mbs_py_decode(mbs_py_call *call, mbs_py_object *object, const char *source_path, const char *target_path,
                         mbs_py_strings settings) {
    mbs_error *error = &call->error;
    mbs_series_files *files = &object->series;
    object->decode_config = mbs_decode_get_default_config();
    MBS_TRY(mbs_params_apply(mbs_series_params, &object->decode_config, settings, error));
    MBS_TRY(mbs_series_files_read(source_path, target_path, files, error));
    MBS_TRY(mbs_decode_series(&files->source, &files->target, &object->decode_config, &object->decoding, error));
    object->names = g_strdupv((char *[]){(char *)source_path, (char *)target_path, nullptr});
    mbs_finding finding = {};
    mbs_write_decoding_finding(&object->decoding, "series", &finding);
    set_finding(object, "Decoding", finding.headline, finding.detail);
    mbs_py_set_json(object, "json",
                    mbs_series_result_to_json(&(mbs_series_result){&object->decode_config, &object->decoding,
                                                                   (const char *const *)files->names}));
    mbs_py_set_text(object, "notes", files->notes);
    const mbs_heldout *heldout = &object->decoding.heldout;
    const mbs_series *truth = &heldout->truth;
    mbs_py_add_array(
        object, (mbs_array){"decode.truth", MBS_FLOAT64, truth->values, 2, {truth->column_count, truth->frame_count}});
    mbs_py_add_array(
        object,
        (mbs_array){
            "decode.prediction", MBS_FLOAT64, heldout->predicted.values, 2, {truth->column_count, truth->frame_count}});
    mbs_py_add_array(object,
                     (mbs_array){"decode.null_scores", MBS_FLOAT64, heldout->null_scores, 1, {heldout->null_count}});
    object->write_report = write_decoding_report;
    return MBS_OK;
}

static mbs_status write_sweep_report(const mbs_py_object *object, const char *directory, mbs_error *error) {
    return mbs_sweep_write_report(&object->sweep->summary, directory, error);
}

mbs_status mbs_py_sweep(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                        const char *output_directory) {
    mbs_error *error = &call->error;
    const mbs_progress progress = mbs_py_get_progress(call);
    MBS_TRY(mbs_sweep_load(source, settings, &object->sweep, error));
    mbs_sweep *sweep = object->sweep;
    g_autofree char *default_directory = g_build_filename("runs", "out", mbs_sweep_get_name(sweep), nullptr);
    MBS_TRY(mbs_sweep_open_directory(sweep, output_directory != nullptr ? output_directory : default_directory,
                                     &progress, error));
    MBS_TRY(mbs_sweep_run(sweep, 0, 1, &progress, error));
    MBS_TRY(mbs_sweep_merge_with_report(sweep, mbs_sweep_write_report, &progress, error));
    g_autofree char *table = nullptr;
    if (!g_file_get_contents(mbs_sweep_get_results_path(sweep), &table, nullptr, nullptr)) {
        return MBS_FAIL(error, MBS_FAILURE, "cannot read %s", mbs_sweep_get_results_path(sweep));
    }
    g_autofree char *summary = mbs_sweep_format_summary(&sweep->summary);
    set_finding(object, "Sweep", mbs_sweep_get_name(sweep), summary);
    mbs_py_set_text(object, "json", mbs_sweep_get_summary_json(sweep));
    mbs_py_set_text(object, "table", table);
    mbs_py_set_text(object, "notes", sweep->notes);
    object->write_report = write_sweep_report;
    return MBS_OK;
}

static mbs_status write_agent_report(const mbs_py_object *object, const char *directory, mbs_error *error) {
    return mbs_agent_report_write(object->agent, mbs_py_get_text(object, "name"), directory, error);
}

mbs_status mbs_py_run_agent(mbs_py_call *call, mbs_py_object *object, const char *source, mbs_py_strings settings,
                            uint64_t seed) {
    const mbs_progress progress = mbs_py_get_progress(call);
    MBS_TRY(mbs_agent_load(source, seed, settings, &object->agent, &call->error));
    MBS_TRY(mbs_agent_run(object->agent, &progress, &call->error));
    g_autofree char *name = mbs_path_get_stem(source);
    mbs_py_set_text(object, "name", name);
    mbs_py_set_json(object, "json", mbs_agent_build_json(object->agent, name, true));
    set_finding(object, "Result", object->agent->headline, object->agent->detail);
    mbs_array array;
    for (size_t index = 0; mbs_agent_get_array(object->agent, index, &array); index++) {
        mbs_py_add_array(object, array);
    }
    object->write_report = write_agent_report;
    return MBS_OK;
}
