// mbsoup agent
#include "mbsoup/agent.h"
#include "agents/result.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "cli/setup.h"
#include "core/fail.h"
#include "io/json_file.h"
#include "io/text_file.h"
#include "report/agents/view_descriptor.h"

static mbs_status write_results(const cli_args *args, const mbs_agent *agent, mbs_result_directory *output,
                                mbs_error *error) {
    g_autofree char *name =
        agent->setup.task != nullptr ? mbs_path_get_stem(args->operands[0]) : g_strdup(agent->setup.kind->name);
    json_auto_t *result = mbs_agent_build_json(agent, name, true);
    MBS_TRY(cli_save_result(result, output->staging_path, error));
    MBS_TRY(mbs_agent_report_write(agent, name, output->staging_path, error));
    MBS_TRY(cli_commit_result(output, error));
    if (args->json) {
        mbs_json_print(stdout, result);
    } else {
        mbs_finding finding = {};
        mbs_finding_set_headline(&finding, MBS_VERDICT_NONE, "%s", agent->headline);
        mbs_finding_append_detail(&finding, "%s", agent->detail);
        printf("%s: %s\n", name, agent->setup.kind->credit);
        cli_print_finding("Result", &finding);
        cli_print_report_path(output->path);
    }
    return MBS_OK;
}

static mbs_status run_and_report(const cli_args *args, mbs_agent *agent, mbs_error *error) {
    g_autofree char *stem =
        agent->setup.kind->seeded ? cli_format_output_stem(args) : g_strdup(agent->setup.kind->name);
    static const char *const files[] = {CLI_RESULT_FILES, nullptr};
    g_autoptr(mbs_result_directory) output = nullptr;
    MBS_TRY(cli_open_result_directory(args, stem, files, &output, error));
    cli_catch_interrupts();
    MBS_TRY(mbs_agent_run(agent, &cli_progress_listener, error));
    return write_results(args, agent, output, error);
}

static mbs_status execute_agent(const cli_args *args, mbs_error *error) {
    mbs_agent_setup setup;
    mbs_agent_task *task = nullptr;
    mbs_agent *agent = nullptr;
    MBS_TRY(mbs_agent_setup_load(args->operands[0], &setup, &task, error));
    setup.seed = args->seed;
    mbs_status status = cli_apply_settings(args, setup.kind->table, &setup.config, error);
    status = status == MBS_OK ? mbs_agent_create(&setup, &agent, error) : status;
    status = status == MBS_OK ? run_and_report(args, agent, error) : status;
    mbs_agent_destroy(agent);
    mbs_agent_task_free(task);
    return status;
}

const cli_command cli_agent_command = {
    .name = "agent",
    .operands = "NAME | MODEL.json",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "run an active-inference agent",
    .details = "Runs reaching, writing, observing, saccades, duet, weather, tmaze or maze, or your "
               "own discrete model from a JSON file. It prints a summary, and writes "
               "result.json, report.html and the figures. 'mbsoup view NAME' shows the same agent "
               "live.",
    .shared_options = CLI_SEED | CLI_OUT | CLI_THREADS | CLI_JSON | CLI_FORCE,
    .run = execute_agent,
};
