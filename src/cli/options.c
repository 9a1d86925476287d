#include "cli/options.h"

#include "core/fail.h"
#include "core/text.h"
#include "io/setup_seed.h"

#include <getopt.h>
#include <glib.h>
#include <string.h>

constexpr int MAX_THREADS = 1024;
constexpr int OPERAND_CODE = 1;
constexpr int FIRST_OPTION_CODE = 256;

static const struct {
    unsigned flag; // 0 for an option of every subcommand
    cli_option option;
} shared_options[] = {
    {CLI_SEED, {"seed", "N", "The seed of all random numbers (default 1, or a saved setup's)"}},
    {CLI_OUT, {"out", "DIR", "The output directory"}},
    {CLI_FORCE, {"force", nullptr, "Overwrite existing results"}},
    {CLI_THREADS, {"threads", "N", "The number of threads (default: one per core)"}},
    {CLI_JSON, {"json", nullptr, "Print only the result, as JSON"}},
    {0, {"set", "KEY=VALUE", "Change a setting; repeatable ('mbsoup parameters' lists them)"}},
    {0, {"help", nullptr, "Show this help"}},
};

cli_option *cli_list_options(const cli_command *command) {
    GArray *options = g_array_new(TRUE, TRUE, sizeof(cli_option));
    for (const cli_option *option = command->options; option != nullptr && option->name != nullptr; option++) {
        g_array_append_vals(options, option, 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++) {
        if ((command->shared_options & shared_options[i].flag) == shared_options[i].flag) {
            g_array_append_vals(options, &shared_options[i].option, 1);
        }
    }
    return (cli_option *)(void *)g_array_free(options, FALSE);
}

static struct option *build_getopt_table(const cli_option *options) {
    GArray *table = g_array_new(TRUE, TRUE, sizeof(struct option));
    for (int i = 0; options[i].name != nullptr; i++) {
        const struct option row = {options[i].name, options[i].value != nullptr ? required_argument : no_argument,
                                   nullptr, FIRST_OPTION_CODE + i};
        g_array_append_vals(table, &row, 1);
    }
    return (struct option *)(void *)g_array_free(table, FALSE);
}

static mbs_status fail_invalid_option(const cli_command *command, const cli_option *options, int code,
                                      const char *token, mbs_error *error) {
    if (code >= FIRST_OPTION_CODE) {
        const cli_option *option = &options[code - FIRST_OPTION_CODE];
        return option->value != nullptr ? MBS_FAIL(error, MBS_BAD_INPUT, "--%s needs a value: --%s %s", option->name,
                                                   option->name, option->value)
                                        : MBS_FAIL(error, MBS_BAD_INPUT, "--%s takes no value", option->name);
    }
    const char *undashed = token + strspn(token, "-");
    g_autofree char *name = g_strndup(undashed, strcspn(undashed, "="));
    for (const cli_option *option = options; option->name != nullptr; option++) {
        if (mbs_compute_edit_distance(option->name, name) <= strlen(name) / 2) {
            return MBS_FAIL(error, MBS_BAD_INPUT, "unknown option '%.80s'; did you mean '--%s'?", token, option->name);
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "unknown option '%.80s'; 'mbsoup %s --help' lists them", token,
                    command->name);
}

static mbs_status parse_tokens(int argc, char **argv, cli_args *args, mbs_error *error) {
    g_autofree cli_option *options = cli_list_options(args->command);
    g_autofree struct option *table = build_getopt_table(options);
    opterr = 0;
    while (optind < argc) {
        const char *token = argv[optind];
        // The leading dash keeps the tokens in order, regardless of POSIXLY_CORRECT.
        const int code = getopt_long(argc, argv, "-h", table, nullptr);
        if (code == -1) {
            break;
        }
        if (code == OPERAND_CODE) {
            args->operands[args->operand_count++] = optarg;
        } else if (code == 'h') {
            args->options[args->option_count++] = (cli_parsed_option){"help", ""};
            break;
        } else if (code < FIRST_OPTION_CODE) {
            return fail_invalid_option(args->command, options, optopt, token, error);
        } else if (optarg != nullptr && (optarg[0] == '\0' || g_str_has_prefix(optarg, "--"))) {
            return fail_invalid_option(args->command, options, code, token, error);
        } else {
            args->options[args->option_count++] =
                (cli_parsed_option){options[code - FIRST_OPTION_CODE].name, optarg != nullptr ? optarg : ""};
        }
    }
    while (optind < argc) {
        args->operands[args->operand_count++] = argv[optind++];
    }
    return MBS_OK;
}

static mbs_status check_operands(const cli_args *args, mbs_error *error) {
    const cli_command *command = args->command;
    if (args->operand_count < command->min_operands) {
        return MBS_FAIL(error, MBS_BAD_INPUT, "too few arguments; usage: mbsoup %s %s", command->name,
                        command->operands);
    }
    if (args->operand_count > command->max_operands) {
        const char *extra = args->operands[command->max_operands];
        return MBS_FAIL(error, MBS_BAD_INPUT, "unexpected argument '%.80s'%s; usage: mbsoup %s %s", extra,
                        strchr(extra, '=') != nullptr ? " (each setting needs --set)" : "", command->name,
                        command->operands);
    }
    return MBS_OK;
}

static mbs_status parse_shared_options(cli_args *args, mbs_error *error) {
    int64_t seed =
        args->operand_count > 0 ? (int64_t)mbs_setup_read_seed(args->operands[0], CLI_DEFAULT_SEED) : CLI_DEFAULT_SEED;
    int64_t thread_count = 0;
    MBS_TRY(cli_parse_integer(args, "seed", 0, INT64_MAX, &seed, error));
    MBS_TRY(cli_parse_integer(args, "threads", 1, MAX_THREADS, &thread_count, error));
    for (size_t i = 0, count = 0; i < args->option_count; i++) {
        if (strcmp(args->options[i].name, "set") == 0) {
            args->settings[count++] = args->options[i].value;
        }
    }
    args->thread_count = (int)thread_count;
    args->seed = (uint64_t)seed;
    args->output_path = cli_get_value(args, "out");
    args->json = cli_get_value(args, "json") != nullptr;
    args->force = cli_get_value(args, "force") != nullptr;
    return MBS_OK;
}

mbs_status cli_parse_args(const cli_command *command, int argc, char **argv, cli_args *args, mbs_error *error) {
    *args = (cli_args){.command = command,
                       .operands = g_new0(char *, (size_t)argc + 1),
                       .options = g_new0(cli_parsed_option, (size_t)argc),
                       .settings = g_new0(const char *, (size_t)argc)};
    MBS_TRY(parse_tokens(argc, argv, args, error));
    if (cli_get_value(args, "help") != nullptr) {
        return MBS_OK;
    }
    MBS_TRY(check_operands(args, error));
    return parse_shared_options(args, error);
}

void cli_free_args(cli_args *args) {
    g_strfreev(args->input_paths);
    g_free(args->operands);
    g_free(args->options);
    g_free(args->settings);
}
