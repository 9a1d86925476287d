// mbsoup generate: the manual page, shell completion and the reference page, from the declarations.
#include "cli/cli.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/parameters.h"
#include "core/fail.h"
#include "io/builtins.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

// A line of roff: the request, if any, and then escaped text.
static void print_roff(const char *request, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\"", "\\(dq", 0);
    g_string_replace(escaped, "\n", "\n.br\n\\&", 0);
    printf("%s\\&%s\n", request, escaped->str);
}

static void print_manual_command(const cli_command *command) {
    g_autofree char *synopsis = g_strjoin(" ", "mbsoup", command->name, command->operands, nullptr);
    g_autofree char *summary = g_strdup_printf("%c%s.", g_ascii_toupper(command->summary[0]), command->summary + 1);
    print_roff(".SS ", synopsis);
    print_roff("", summary);
    if (command->details != nullptr) {
        print_roff("", command->details);
    }
    g_autofree cli_option *options = cli_list_options(command);
    for (const cli_option *option = options; option->name != nullptr; option++) {
        g_autofree char *flag = g_strconcat("--", option->name, nullptr);
        g_autofree char *usage = g_strjoin(" ", flag, option->value, nullptr);
        print_roff(".TP\n.B ", usage);
        print_roff("", option->help);
    }
}

static void print_manual(const cli_setting *settings) {
    g_autofree char *presets = mbs_builtin_join_names("");
    puts(".TH MBSOUP 1 \"\" \"mbsoup " MBS_VERSION "\"\n.nh\n.ad l\n.SH NAME\nmbsoup \\- " CLI_TAGLINE
         "\n.SH SYNOPSIS\n.B mbsoup\n.I SUBCOMMAND\n.RI [ ARGUMENTS ]\n.SH DESCRIPTION\n"
         "Results go to standard output and to files, progress and messages to standard error.\n"
         "SETUP is an INI file or one of the presets:");
    print_roff("", presets);
    puts(".SH SUBCOMMANDS");
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        print_manual_command(*command);
    }
    puts(".SH SETTINGS");
    for (const cli_setting *setting = settings; setting->param.key != nullptr; setting++) {
        if (setting->title != nullptr) {
            print_roff(".SS ", setting->title);
        }
        g_autofree char *usage = g_strjoin(" = ", setting->param.key, setting->default_text, nullptr);
        g_autofree char *text = g_strdup_printf("%s (%s)", setting->param.help, setting->range_text);
        print_roff(".TP\n.B ", usage);
        print_roff("", text);
    }
    puts(".SH ENVIRONMENT\n.TP\n.B MBSOUP_ISA\nThe kernel to use: baseline, avx2 or avx512.\n"
         ".SH EXIT STATUS\n0 on success, 2 for bad input, 1 for any other failure.");
}

static void print_builtins(const char *directory) {
    for (const mbs_builtin *builtin = mbs_builtins; builtin->name != nullptr; builtin++) {
        if (strcmp(builtin->directory, directory) == 0) {
            printf(" %s", builtin->name);
        }
    }
}

static void print_bash_command(const cli_command *command) {
    g_autofree cli_option *options = cli_list_options(command);
    g_autoptr(GString) value_options = g_string_new(" ");
    printf("    %s)\n        options='", command->name);
    for (const cli_option *option = options; option->name != nullptr; option++) {
        printf(" --%s", option->name);
        if (option->value != nullptr) {
            g_string_append_printf(value_options, "--%s ", option->name);
        }
    }
    printf("'\n        valued='%s'\n        names='", value_options->str);
    if (command->operands != nullptr && strstr(command->operands, "SETUP") != nullptr) {
        print_builtins("");
    } else if (g_strcmp0(command->operands, "SWEEP") == 0) {
        print_builtins("sweeps");
    }
    puts("' ;;");
}

static void print_bash(const cli_setting *settings) {
    printf("_mbsoup() {\n    local word=$2 before=$3 options valued names\n    local commands='");
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        printf(" %s", (*command)->name);
    }
    printf("'\n    local keys='");
    for (const cli_setting *setting = settings; setting->param.key != nullptr; setting++) {
        printf(" %s=", setting->param.key);
    }
    puts("'\n    case ${COMP_WORDS[1]} in");
    for (const cli_command *const *command = cli_commands; *command != nullptr; command++) {
        print_bash_command(*command);
    }
    puts("    esac\n"
         "    COMPREPLY=()\n"
         "    if ((COMP_CWORD == 1)); then\n"
         "        COMPREPLY=($(compgen -W \"$commands --help --version\" -- \"$word\"))\n"
         "    elif [[ $before == --set ]]; then\n"
         "        compopt -o nospace 2>/dev/null\n"
         "        COMPREPLY=($(compgen -W \"$keys\" -- \"$word\"))\n"
         "    elif [[ $word == -* ]]; then\n"
         "        COMPREPLY=($(compgen -W \"$options\" -- \"$word\"))\n"
         "    elif [[ $valued != *\" $before \"* ]]; then\n"
         "        compopt -o filenames 2>/dev/null\n"
         "        local IFS=$'\\n'\n"
         "        COMPREPLY=($(compgen -f -W \"${names// /$IFS}\" -- \"$word\"))\n"
         "    fi\n"
         "}\n"
         "complete -o default -F _mbsoup mbsoup");
}

static void print_markdown(const cli_setting *settings) {
    puts("# Parameters\n\n"
         "Change any of these with `--set KEY=VALUE`, or in an [INI file](files.md#setups). A real\n"
         "number may be a fraction, such as `1/8`. `scripts/parameters-page` makes this page from the\n"
         "program's own table.");
    for (const cli_setting *setting = settings; setting->param.key != nullptr; setting++) {
        const char *key = setting->param.key;
        const size_t section = strcspn(key, ".");
        if (setting->title != nullptr) {
            printf("\n## %s\n", setting->title);
        }
        if (setting->title != nullptr || strncmp(key, setting[-1].param.key, section + 1) != 0) {
            printf("\n### %.*s\n\n| key | default | allowed | meaning |\n|---|---|---|---|\n", (int)section, key);
        }
        g_autoptr(GString) help = g_string_new(setting->param.help);
        g_string_replace(help, "|", "\\|", 0);
        printf("| `%s` | %s | %s | %s |\n", key, setting->default_text, setting->range_text, help->str);
    }
}

static mbs_status execute_generate(const cli_args *args, mbs_error *error) {
    static const struct {
        const char *name;
        void (*print)(const cli_setting *settings);
    } formats[] = {{"man", print_manual}, {"bash", print_bash}, {"markdown", print_markdown}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i].name, args->operands[0]) == 0) {
            g_autofree cli_setting *settings = cli_list_settings();
            formats[i].print(settings);
            return MBS_OK;
        }
    }
    return MBS_FAIL(error, MBS_BAD_INPUT, "the format must be man, bash or markdown, not '%.80s'", args->operands[0]);
}

const cli_command cli_generate_command = {
    .name = "generate",
    .operands = "man | bash | markdown",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the manual page, Bash completion or the settings' reference",
    .run = execute_generate,
};
