// mbsoup blanket: partition any graph.
#include "analysis/choices/choices.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "core/fail.h"
#include "experiment/result.h"
#include "io/csv_writer.h"
#include "io/json_file.h"
#include "io/output.h"
#include "io/text_file.h"
#include "mbsoup/data_file.h"
#include "pipeline/inputs.h"
#include "report/experiment.h"

constexpr int LIST_WIDTH = 44;

static mbs_status parse_layout(const cli_args *args, mbs_graph_layout *layout, mbs_error *error) {
    static const char *const names[] = {"auto", "edges", "target-rows", "source-rows", nullptr};
    static const mbs_param row[] = {{"--layout", MBS_PARAM_CHOICE, .choices = names}, {}};
    const char *text = cli_get_value(args, "layout");
    return mbs_params_set((const mbs_param_group[]){{row, 0}, {}}, layout, "--layout", text != nullptr ? text : "auto",
                          error);
}

static mbs_status write_roles(const mbs_experiment *experiment, const char *directory, mbs_error *error) {
    const mbs_partition *partition = &experiment->blanket.partition;
    const mbs_choices *choices = experiment->stage[MBS_STAGE_CHOICES].result;
    const double *confidence = choices != nullptr ? choices->confidence : nullptr;
    g_autofree char *path = g_build_filename(directory, "roles.csv", nullptr);
    mbs_output output;
    MBS_TRY(mbs_output_open(path, &output, error));
    mbs_csv csv = {output.file};
    mbs_csv_write_row(&csv, (const char *const[]){"particle", "role", "score",
                                                  confidence != nullptr ? "confidence" : nullptr, nullptr});
    for (uint32_t i = 0; i < partition->particle_count; i++) {
        mbs_csv_write_text(&csv, experiment->names[i]);
        mbs_csv_write_text(&csv, mbs_role_name(partition->role[i]));
        mbs_csv_write_double(&csv, partition->score[i]);
        if (confidence != nullptr) {
            mbs_csv_write_double(&csv, confidence[i]);
        }
        mbs_csv_end_row(&csv);
    }
    return mbs_output_commit(&output, error);
}

static void print_members(const uint32_t *members, uint32_t count, const char *const *names) {
    int width = 0;
    for (uint32_t i = 0; i < count; i++) {
        width += printf("%s", i > 0 ? ", " : "");
        if (width > LIST_WIDTH) {
            printf("...");
            break;
        }
        // A name must not break the line or contain terminal escapes.
        for (const char *cursor = names[members[i]]; *cursor != '\0'; cursor++, width++) {
            putchar(g_ascii_iscntrl(*cursor) ? ' ' : *cursor);
        }
    }
    putchar('\n');
}

static void print_summary(const mbs_experiment *experiment, const char *directory) {
    const mbs_graph *graph = &experiment->blanket.graph;
    printf("Particles: %u. Influences: %zu.\n", graph->particle_count, graph->edge_count);
    if (experiment->setup.blanket.rule == MBS_RULE_NEIGHBOURS) {
        puts("The blanket is the direct neighbours of the internal set (blanket.rule = neighbours).");
    }
    static const char *const descriptions[] = {"inside the blanket", "blanket, inner side", "blanket, outer side",
                                               "outside the blanket"};
    const mbs_partition *partition = &experiment->blanket.partition;
    puts(mbs_blanket_outcome_get_description(partition->outcome));
    const int count_width = snprintf(nullptr, 0, "%u", partition->particle_count);
    for (int role = 0; role < MBS_ROLE_COUNT; role++) {
        const uint32_t count = partition->count[role];
        printf("  %*u %-8s  %-*s", count_width, count, mbs_role_name((mbs_role)role), count > 0 ? 21 : 0,
               descriptions[role]);
        print_members(partition->members[role], count, experiment->names);
    }
    if (partition->tied) {
        puts("  Other particles tied for the internal set; the lowest ids were selected.");
    }
    if (partition->unconverged) {
        puts("  The leading eigenvector did not converge; the internal set is from its last estimate.");
    }
    cli_print_stage_findings(experiment, MBS_STAGE_BLANKET + 1);
    if (directory != nullptr) {
        printf("\nThe report and the table of roles are in %s.\n", directory);
    }
}

static mbs_status run_and_report(const cli_args *args, mbs_experiment *experiment, mbs_result_directory *output,
                                 mbs_error *error) {
    MBS_TRY(mbs_experiment_run(experiment, &(mbs_experiment_hooks){cli_progress_listener}, error));
    cli_clear_progress();
    if (output == nullptr && !args->json) {
        print_summary(experiment, nullptr);
        return MBS_OK;
    }
    json_auto_t *result = mbs_experiment_to_json(experiment);
    json_object_del(json_object_get(result, "skipped"), "soup");
    if (output != nullptr) {
        MBS_TRY(cli_save_result(result, output->staging_path, error));
        MBS_TRY(write_roles(experiment, output->staging_path, error));
        MBS_TRY(mbs_experiment_report_write(experiment, output->staging_path, error));
        MBS_TRY(cli_commit_result(output, error));
    }
    if (args->json) {
        mbs_json_print(stdout, result);
    } else {
        print_summary(experiment, args->output_path);
    }
    return MBS_OK;
}

// Moves the graph into an experiment that has no frames.
static mbs_status analyze_graph(const cli_args *args, const mbs_setup *setup, mbs_graph_file *file, mbs_error *error) {
    static const char *const files[] = {CLI_RESULT_FILES, "roles.csv", nullptr};
    g_autoptr(mbs_result_directory) output = nullptr;
    MBS_TRY(cli_open_result_directory(args, nullptr, files, &output, error));
    (void)fputs(file->notes, stderr);
    mbs_experiment *experiment = nullptr;
    MBS_TRY(mbs_experiment_create_from_graph(*setup, args->settings, file, &experiment, error));
    const mbs_status status = run_and_report(args, experiment, output, error);
    mbs_experiment_destroy(experiment);
    return status;
}

static mbs_status execute_blanket(const cli_args *args, mbs_error *error) {
    mbs_setup setup;
    MBS_TRY(mbs_setup_create_for_input(args->operands[0], mbs_setup_params_for_graph, args->settings, &setup, error));
    g_snprintf(setup.stages, sizeof setup.stages, "blanket%s%s",
               cli_get_value(args, "choices") != nullptr ? ", choices" : "",
               cli_get_value(args, "nesting") != nullptr ? ", nesting" : "");
    mbs_graph_layout layout = MBS_LAYOUT_AUTO;
    MBS_TRY(parse_layout(args, &layout, error));
    [[gnu::cleanup(mbs_graph_file_free)]] mbs_graph_file file = {};
    MBS_TRY((cli_get_value(args, "undirected") != nullptr ? mbs_graph_file_read_undirected : mbs_graph_file_read)(
        args->operands[0], layout, &file, error));
    return analyze_graph(args, &setup, &file, error);
}

const cli_command cli_blanket_command = {
    .name = "blanket",
    .operands = "GRAPH",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "partition any graph",
    .details = "Partitions a graph's nodes into internal, active, sensory and external. The file is a "
               "list of edges, with columns source, target and optionally weight, a square matrix, "
               "or GraphML, GML, Pajek, Matrix Market, SIF or Tetrad. "
               "With --out it also writes result.json, roles.csv and a report.",
    .shared_options = CLI_JSON | CLI_OUT | CLI_FORCE | CLI_THREADS,
    .options =
        (const cli_option[]){
            {"layout", "KIND", "edges, or a matrix with target-rows or source-rows (auto)"},
            {"undirected", nullptr, "Take every listed edge both ways"},
            {"choices", nullptr, "Vary the number of internal particles, and suggest one"},
            {"nesting", nullptr, "Find every blanket, and blankets at coarser scales"},
            {},
        },
    .run = execute_blanket,
};
