// mbsoup discover: blankets from series or tracks alone.
#include "analysis/discovery/discovery.h"
#include "analysis/dmbd/dmbd.h"
#include "analysis/stage.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "experiment/result.h"
#include "io/csv_writer.h"
#include "io/json_file.h"
#include "io/output.h"
#include "io/text_file.h"
#include "pipeline/observations_file.h"
#include "report/experiment.h"

typedef enum discovery_method : int32_t { METHOD_AUTO, METHOD_GRAPH, METHOD_DYNAMIC } discovery_method;

static void write_roles(mbs_csv *csv, const mbs_experiment *experiment) {
    const mbs_discovery *discovery = experiment->stage[MBS_STAGE_DISCOVERY].result;
    mbs_csv_write_row(csv, (const char *const[]){"particle", "role", "stability", nullptr});
    for (uint32_t i = 0; i < discovery->variable_count; i++) {
        mbs_csv_write_text(csv, experiment->names[i]);
        mbs_csv_write_text(csv, mbs_role_name(discovery->blanket.partition.role[i]));
        mbs_csv_write_double(csv, discovery->stability[i]);
        mbs_csv_end_row(csv);
    }
}

// `weight` makes the file an input of `mbsoup blanket`.
static void write_edges(mbs_csv *csv, const mbs_experiment *experiment) {
    const mbs_discovery *discovery = experiment->stage[MBS_STAGE_DISCOVERY].result;
    mbs_csv_write_row(csv,
                      (const char *const[]){"source", "target", "weight", "standard_error", "p", "stability", nullptr});
    for (size_t e = 0; e < discovery->blanket.graph.edge_count; e++) {
        const mbs_edge_estimate *edge = &discovery->edges[e];
        mbs_csv_write_text(csv, experiment->names[edge->source]);
        mbs_csv_write_text(csv, experiment->names[edge->target]);
        mbs_csv_write_double(csv, edge->drift);
        mbs_csv_write_double(csv, edge->standard_error);
        mbs_csv_write_double(csv, edge->p);
        mbs_csv_write_double(csv, edge->stability);
        mbs_csv_end_row(csv);
    }
}

static void write_dynamic_roles(mbs_csv *csv, const mbs_experiment *experiment) {
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    mbs_csv_write_row(csv, (const char *const[]){"recording", "frame", "particle", "role", "probability", nullptr});
    size_t index = 0;
    for (size_t recording = 0; recording < dmbd->recording_count; recording++) {
        for (size_t k = 0; k < dmbd->frame_counts[recording] * dmbd->element_count; k++, index++) {
            mbs_csv_write_integer(csv, (int64_t)recording);
            mbs_csv_write_integer(csv, (int64_t)(k / dmbd->element_count));
            mbs_csv_write_text(csv, experiment->names[k % dmbd->element_count]);
            mbs_csv_write_text(csv, mbs_dmbd_block_names[dmbd->blocks[index]]);
            mbs_csv_write_float(csv, dmbd->confidence[index]);
            mbs_csv_end_row(csv);
        }
    }
}

static mbs_status save_table(const mbs_experiment *experiment, const char *directory, const char *name,
                             void (*write_rows)(mbs_csv *, const mbs_experiment *), mbs_error *error) {
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    write_rows(&(mbs_csv){output.file}, experiment);
    return mbs_output_commit(&output, error);
}

static mbs_status save_files(const mbs_experiment *experiment, const json_t *result, const char *directory,
                             mbs_error *error) {
    const mbs_discovery *discovery = experiment->stage[MBS_STAGE_DISCOVERY].result;
    const mbs_dmbd *dmbd = experiment->stage[MBS_STAGE_DMBD].result;
    if (discovery != nullptr && mbs_discovery_has_graph(discovery)) {
        MBS_TRY(save_table(experiment, directory, "edges.csv", write_edges, error));
    }
    if (discovery != nullptr && discovery->outcome <= MBS_DISCOVERY_GIVEN) {
        MBS_TRY(save_table(experiment, directory, "roles.csv", write_roles, error));
    }
    if (dmbd != nullptr && mbs_dmbd_has_roles(dmbd)) {
        MBS_TRY(save_table(experiment, directory, "dynamic-roles.csv", write_dynamic_roles, error));
    }
    MBS_TRY(cli_save_result(result, directory, error));
    return mbs_experiment_report_write(experiment, directory, error);
}

static mbs_status report_result(const cli_args *args, const mbs_experiment *experiment, mbs_result_directory *output,
                                mbs_error *error) {
    json_auto_t *result = mbs_experiment_to_json(experiment);
    if (output != nullptr) {
        MBS_TRY(save_files(experiment, result, output->staging_path, error));
        MBS_TRY(cli_commit_result(output, error));
    }
    cli_clear_progress();
    if (args->json) {
        mbs_json_print(stdout, result);
        return MBS_OK;
    }
    puts(experiment->setup.name);
    cli_print_stage_findings(experiment, MBS_STAGE_DISCOVERY);
    if (output != nullptr) {
        cli_print_report_path(output->path);
    }
    return MBS_OK;
}

static mbs_status parse_method(const cli_args *args, const mbs_setup *setup, discovery_method *method,
                               mbs_error *error) {
    static const char *const names[] = {"auto", "graph", "dynamic", nullptr};
    static const mbs_param row[] = {{"--method", MBS_PARAM_CHOICE, .choices = names}, {}};
    const char *text = cli_get_value(args, "method");
    MBS_TRY(mbs_params_set((const mbs_param_group[]){{row, 0}, {}}, method, "--method", text != nullptr ? text : "auto",
                           error));
    const bool requires_graph = cli_get_value(args, "roles") != nullptr || cli_get_value(args, "nesting") != nullptr ||
                                setup->blanket.internal_ids[0] != '\0';
    if (requires_graph && *method == METHOD_DYNAMIC) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "--roles, --nesting and blanket.internal_ids require --method graph");
    }
    *method = requires_graph ? METHOD_GRAPH : *method;
    return MBS_OK;
}

static mbs_status read_input(const cli_args *args, const mbs_setup *setup, discovery_method method,
                             mbs_observation_files *files, mbs_error *error) {
    double interval = 0;
    MBS_TRY(cli_parse_number(args, "interval", 1e-30, 1e30, &interval, error));
    const mbs_observables observables = method == METHOD_GRAPH ? MBS_STAGE_CONFIG(setup, discovery)->observables
                                                               : MBS_STAGE_CONFIG(setup, dmbd)->observables;
    MBS_TRY(mbs_observation_files_read((const char *const *)args->operands, &setup->tracks, observables, files, error));
    files->observations.interval = interval > 0 ? interval : files->observations.interval;
    (void)fputs(files->notes->str, stderr);
    const char *roles_path = cli_get_value(args, "roles");
    return roles_path != nullptr ? mbs_observation_files_read_roles(roles_path, files, error) : MBS_OK;
}

static mbs_status execute_discover(const cli_args *args, mbs_error *error) {
    static const char *const entry_names[] = {CLI_RESULT_FILES, "roles.csv", "edges.csv", "dynamic-roles.csv", nullptr};
    mbs_setup setup = mbs_setup_get_default();
    g_autofree char *name = mbs_path_get_stem(args->operands[0]);
    g_strlcpy(setup.name, name, sizeof setup.name);
    MBS_TRY(cli_apply_settings(args, mbs_setup_params_for_recordings, &setup, error));
    discovery_method method = METHOD_AUTO;
    MBS_TRY(parse_method(args, &setup, &method, error));
    [[gnu::cleanup(mbs_observation_files_free)]] mbs_observation_files files = {};
    MBS_TRY(read_input(args, &setup, method, &files, error));
    if (setup.stages[0] == '\0') {
        const bool is_dynamic = method == METHOD_DYNAMIC || (method == METHOD_AUTO && files.are_tracks);
        g_strlcpy(setup.stages, is_dynamic ? "dmbd" : "discovery", sizeof setup.stages);
    }
    if (cli_get_value(args, "nesting") != nullptr) {
        g_strlcat(setup.stages, ", nesting", sizeof setup.stages);
    }
    g_autoptr(mbs_result_directory) output = nullptr;
    MBS_TRY(cli_open_result_directory(args, nullptr, entry_names, &output, error));
    cli_catch_interrupts();
    mbs_experiment *experiment = nullptr;
    MBS_TRY(mbs_discover(&setup, &files.observations, args->seed, &(mbs_experiment_hooks){cli_progress_listener},
                         &experiment, error));
    const mbs_status status = report_result(args, experiment, output, error);
    mbs_experiment_destroy(experiment);
    return status;
}

const cli_command cli_discover_command = {
    .name = "discover",
    .operands = "SERIES.csv... | TRACKS...",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "find a blanket from time series or tracks alone",
    .details = "For series, with one row per sample and one column per variable, estimates the influence graph, "
               "finds its best partition and tests it against rewired graphs. For tracks, runs dynamic Markov "
               "blanket detection, which is exploratory and assigns roles that change over time. Several files "
               "are recordings of one system. With --out it also writes result.json, tables and a report.",
    .shared_options = CLI_JSON | CLI_OUT | CLI_FORCE | CLI_THREADS | CLI_SEED,
    .options =
        (const cli_option[]){
            {"method", "NAME", "graph or dynamic (graph for series, dynamic for tracks)"},
            {"roles", "ROLES.csv", "Also test this partition, with columns particle and role"},
            {"interval", "TIME", "The sampling interval (from the time column, or 1)"},
            {"nesting", nullptr, "Find nested blankets in the estimated drift"},
            {},
        },
    .run = execute_discover,
};
